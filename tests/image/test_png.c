/* Our PNG reader against libpng's writer, and our writer against libpng's reader. */
#include "pictures.h"

#include <libdeflate.h>
#include <png.h>
#include <stdio.h>

typedef struct {
    int type, samples, bits, width, height;
    bool transparent;
    uint16_t values[80 * 20 * 4];
    png_color colors[256];
    png_byte alphas[256];
    char *file;
    size_t size;
} specimen;

/* Runs of equal pixels and of equal rows, as in a mask, among noise. */
static void invent_values(specimen *s, gr_rng *rng)
{
    int row = s->width * s->samples;
    float change = gr_rng_chance(rng, 0.5F) ? 0.03F : 1;
    for (int y = 0; y < s->height; y++) {
        int back = y && gr_rng_chance(rng, 0.5F) ? row : s->samples;
        for (int i = y * row; i < (y + 1) * row; i++)
            s->values[i] = i < back || gr_rng_chance(rng, change)
                               ? (uint16_t)gr_rng_below(rng, 1U << s->bits)
                               : s->values[i - back];
    }
    for (int i = 0; i < 256; i++) {
        uint64_t r = gr_rng_next(rng);
        s->colors[i] = (png_color){(png_byte)r, (png_byte)(r >> 8), (png_byte)(r >> 16)};
        s->alphas[i] = (png_byte)(r >> 24);
    }
}

static void write_rows(png_structp png, const specimen *s)
{
    int count = s->width * s->samples;
    for (int pass = png_set_interlace_handling(png); pass > 0; pass--)
        for (int y = 0; y < s->height; y++) {
            png_byte row[80 * 8], *at = row;
            for (int i = y * count; i < (y + 1) * count; i++) {
                if (s->bits == 16)
                    *at++ = (png_byte)(s->values[i] >> 8);
                *at++ = (png_byte)s->values[i];
            }
            png_write_row(png, row);
        }
}

static void write_with_libpng(specimen *s, gr_rng *rng)
{
    FILE *file = open_memstream(&s->file, &s->size);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, s->width, s->height, s->bits, s->type, between(rng, 0, 3) == 0, 0, 0);
    png_set_filter(
        png, 0, gr_rng_chance(rng, 0.2F) ? PNG_ALL_FILTERS : PNG_FILTER_NONE << between(rng, 0, 4));
    png_set_compression_level(png, between(rng, 0, 2));
    png_set_compression_buffer_size(png, between(rng, 10, 2000));
    if (s->type == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, s->colors, 1 << s->bits);
    png_color_16 key = {0, s->values[0], s->values[1], s->values[2], s->values[0]};
    if (s->transparent && s->type == PNG_COLOR_TYPE_PALETTE)
        png_set_tRNS(png, info, s->alphas, 1 << s->bits, NULL);
    else if (s->transparent)
        png_set_tRNS(png, info, NULL, 1, &key);
    png_write_info(png, info);
    png_set_packing(png);
    write_rows(png, s);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    assert_int_equal(fclose(file), 0);
}

static void invent(specimen *s, gr_rng *rng)
{
    static const int kinds[][3] = {{0, 1, 1}, {0, 1, 2},  {0, 1, 4},  {0, 1, 8}, {0, 1, 16},
                                   {2, 3, 8}, {2, 3, 16}, {3, 1, 1},  {3, 1, 2}, {3, 1, 4},
                                   {3, 1, 8}, {4, 2, 8},  {4, 2, 16}, {6, 4, 8}, {6, 4, 16}};
    const int *kind = kinds[gr_rng_below(rng, GR_COUNT(kinds))];
    *s = (specimen){.type = kind[0], .samples = kind[1], .bits = kind[2]};
    s->width = between(rng, 1, 80);
    s->height = between(rng, 1, 20);
    s->transparent = s->type < 4 && gr_rng_chance(rng, 0.3F);
    invent_values(s, rng);
    write_with_libpng(s, rng);
}

static gr_color color_at(const specimen *s, size_t pixel)
{
    const uint16_t *v = s->values + pixel * (size_t)s->samples;
    if (s->type == PNG_COLOR_TYPE_PALETTE) {
        png_color c = s->colors[*v];
        return (gr_color){c.red, c.green, c.blue, s->transparent ? s->alphas[*v] : 255};
    }
    uint8_t b[4] = {0}, alpha = 255;
    for (int i = 0; i < s->samples; i++)
        b[i] = (uint8_t)(s->bits == 16 ? v[i] / 256 : v[i] * 255 / ((1 << s->bits) - 1));
    if (s->type & PNG_COLOR_MASK_ALPHA)
        alpha = b[s->samples - 1];
    if (s->transparent && memcmp(v, s->values, sizeof *v * (size_t)s->samples) == 0)
        alpha = 0;
    return s->samples > 2 ? (gr_color){b[0], b[1], b[2], alpha} : (gr_color){*b, *b, *b, alpha};
}

static void check_numbers(const specimen *s)
{
    gr_image labels;
    gr_palette palette;
    gr_map map;
    bool indexed = s->type == PNG_COLOR_TYPE_PALETTE;
    assert_ok(gr_image_decode_labels(&labels, &palette, s->file, s->size, &err));
    assert_int_equal(palette.count, indexed ? 1 << s->bits : 0);
    assert_int_equal(gr_map_decode(&map, s->file, s->size, &err), indexed ? -1 : 0);
    bool wide = false;
    for (size_t i = 0; i < gr_image_area(&labels); i++)
        wide |= s->values[i] > 255;
    for (size_t i = 0; i < gr_image_area(&labels); i++) {
        assert_int_equal(labels.pixels[i], wide ? s->values[i] / 256 : s->values[i]);
        assert_true(indexed || map.values[i] == (float)s->values[i]);
    }
    gr_image_free(&labels);
    gr_map_free(&map);
}

static void reads_every_kind(void **state)
{
    (void)state;
    static specimen s;
    gr_rng rng = gr_rng_make(1, 0);
    for (int trial = 0; trial < 1500; trial++) {
        invent(&s, &rng);
        gr_image image;
        assert_ok(gr_image_decode(&image, s.file, s.size, 4, &err));
        assert_true(image.width == s.width && image.height == s.height);
        for (size_t i = 0; i < gr_image_area(&image); i++) {
            gr_color want = color_at(&s, i);
            if (memcmp(image.pixels + 4 * i, &want, 4) != 0)
                fail_msg("trial %d (type %d, %d bits): pixel %zu", trial, s.type, s.bits, i);
        }
        if (s.samples == 1)
            check_numbers(&s);
        gr_image_free(&image);
        free(s.file);
    }
}

static void assert_libpng_reads(const void *file, size_t size, const gr_image *want)
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&png, file, size));
    png.format = want->channels == 1   ? PNG_FORMAT_GRAY
                 : want->channels == 3 ? PNG_FORMAT_RGB
                                       : PNG_FORMAT_RGBA;
    gr_image got = flat_picture((int)png.width, (int)png.height, want->channels, 0);
    assert_true(png_image_finish_read(&png, NULL, got.pixels, 0, NULL));
    assert_int_equal(png.warning_or_error, 0);
    assert_same_picture(&got, want);
    gr_image_free(&got);
}

static void writes_what_libpng_reads(void **state)
{
    (void)state;
    /* Rows that end a stored block exactly, that straddle one, and that span several. */
    static const int sizes[][3] = {{1, 1, 1}, {254, 514, 1}, {200, 150, 3}, {40000, 2, 4}};
    gr_rng rng = gr_rng_make(2, 0);
    for (size_t i = 0; i < 2 * GR_COUNT(sizes); i++) {
        gr_png_mode mode = i % 2 ? GR_PNG_FAST : GR_PNG_STORED;
        gr_image image = noise(&rng, sizes[i / 2][0], sizes[i / 2][1], sizes[i / 2][2]), back;
        memset(image.pixels, 9, gr_image_bytes(&image) / 2);
        size_t size;
        void *file = gr_png_encode(&image, NULL, mode, &size, &err);
        assert_libpng_reads(file, size, &image);
        assert_ok(gr_image_decode(&back, file, size, 0, &err));
        assert_same_picture(&back, &image);
        if (image.width > 1)
            assert_int_equal(gr_png_is_stored(file, size), mode == GR_PNG_STORED);
        free(file);
        gr_image_free(&image);
        gr_image_free(&back);
    }
}

static void writes_palettes(void **state)
{
    (void)state;
    gr_palette palette = {3, {{1, 2, 3, 255}, {4, 5, 6, 7}, {8, 9, 10, 255}}};
    size_t size;
    void *file = gr_png_encode(&(gr_image){3, 1, 1, (uint8_t[]){2, 0, 1}}, &palette, GR_PNG_FAST,
                               &size, &err);
    assert_libpng_reads(file, size,
                        &(gr_image){3, 1, 4, (uint8_t[]){8, 9, 10, 255, 1, 2, 3, 255, 4, 5, 6, 7}});
    free(file);
}

static void refuses_cut_and_damaged_files(void **state)
{
    (void)state;
    gr_image image = flat_picture(9, 7, 3, 50), out;
    for (gr_png_mode mode = GR_PNG_STORED; mode <= GR_PNG_FAST; mode++) {
        size_t size;
        uint8_t *file = gr_png_encode(&image, NULL, mode, &size, &err);
        for (size_t cut = 8; cut < size; cut++)
            assert_fails(gr_image_decode(&out, file, cut, 0, &err), "cut short");
        for (size_t at = 8; at < size - 12; at++) {
            file[at] ^= 16;
            assert_fails(gr_image_decode(&out, file, size, 0, &err), "PNG");
            assert_null(out.pixels);
            file[at] ^= 16;
        }
        free(file);
    }
    gr_image_free(&image);
}

static void checks_sizes_before_allocating(void **state)
{
    (void)state;
    static const struct {
        uint32_t side;
        const char *cause;
    } cases[] = {{0, "no pixels"},
                 {3, "damaged"},
                 {16000, "too little data"},
                 {17000, "too large"},
                 {~0U, "too large"}};
    size_t size;
    gr_image out;
    uint8_t *file =
        gr_png_encode(&(gr_image){1, 1, 1, (uint8_t[]){0}}, NULL, GR_PNG_STORED, &size, &err);
    for (size_t i = 0; i < GR_COUNT(cases); i++) {
        png_save_uint_32(file + 16, cases[i].side);
        png_save_uint_32(file + 20, cases[i].side);
        png_save_uint_32(file + 29, libdeflate_crc32(0, file + 12, 17));
        assert_fails(gr_image_decode(&out, file, size, 0, &err), cases[i].cause);
    }
    free(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_kind),
        cmocka_unit_test(writes_what_libpng_reads),
        cmocka_unit_test(writes_palettes),
        cmocka_unit_test(refuses_cut_and_damaged_files),
        cmocka_unit_test(checks_sizes_before_allocating),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
