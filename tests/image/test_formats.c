/* JPEG, BMP, TGA and PFM, and colour pictures as labels. */
#include "pictures.h"

#include <stdio.h>

#include <jpeglib.h>

/* Flat blocks of 8x8, which JPEG keeps exactly: 3 across and 2 down, numbered by rows. */
static void write_jpeg(unsigned char **file, unsigned long *size, int orientation, bool cmyk)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    *file = NULL;
    jpeg_mem_dest(&jpeg, file, size);
    jpeg.image_width = 24;
    jpeg.image_height = 16;
    jpeg.input_components = cmyk ? 4 : 1;
    jpeg.in_color_space = cmyk ? JCS_CMYK : JCS_GRAYSCALE;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 100, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    uint8_t exif[] = "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0\0";
    exif[25] = (uint8_t)orientation;
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, exif, sizeof exif - 1);
    for (int y = 0; y < 16; y++) {
        uint8_t row[24 * 4];
        for (int i = 0; i < 24 * 4; i++)
            row[i] =
                cmyk ? (const uint8_t[]){255, 100, 0, 153}[i % 4] : (uint8_t)(y / 8 * 3 + i / 8);
        jpeg_write_scanlines(&jpeg, (JSAMPROW[]){row}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
}

static void jpeg_is_turned_upright(void **state)
{
    (void)state;
    static const char *const blocks[] = {"012345", "210543", "543210", "345012",
                                         "031425", "304152", "524130", "251403"};
    for (int orientation = 1; orientation <= 8; orientation++) {
        unsigned char *file;
        unsigned long size;
        write_jpeg(&file, &size, orientation, false);
        gr_image image;
        gr_image_info info;
        int across = orientation < 5 ? 3 : 2;
        assert_ok(gr_image_decode(&image, file, size, 3, &err));
        assert_ok(gr_image_probe(&info, file, size, &err));
        assert_true(image.width == 8 * across && info.width == image.width &&
                    info.height == image.height);
        for (int y = 0; y < image.height; y++)
            for (int x = 0; x < image.width; x++)
                assert_int_equal(gr_image_at(&image, x, y)[2],
                                 blocks[orientation - 1][y / 8 * across + x / 8] - '0');
        gr_image_free(&image);
        free(file);
    }
}

static void jpeg_inks_become_rgb(void **state)
{
    (void)state;
    unsigned char *file;
    unsigned long size;
    gr_image image;
    write_jpeg(&file, &size, 1, true);
    assert_ok(gr_image_decode(&image, file, size, 0, &err));
    assert_int_equal(image.channels, 3);
    assert_memory_equal(gr_image_at(&image, 23, 15), ((uint8_t[]){153, 60, 0}), 3);
    gr_image_free(&image);
    free(file);
}

static void jpeg_round_trips_and_a_cut_is_an_error(void **state)
{
    (void)state;
    gr_image image = flat_picture(40, 30, 4, 0), back;
    for (size_t i = 0; i < gr_image_bytes(&image); i++)
        image.pixels[i] = (uint8_t)(i % 4 * 50 + i / 4 % 40);
    size_t size;
    void *file = gr_jpeg_encode(&image, 95, &size, &err);
    assert_ok(gr_image_decode(&back, file, size, 0, &err));
    for (size_t i = 0; i < gr_image_bytes(&back); i++)
        assert_true(abs(back.pixels[i] - image.pixels[i / 3 * 4 + i % 3]) <= 3);
    gr_image_free(&back);
    for (size_t cut = 3; cut < size - 2; cut += 7)
        assert_fails(gr_image_decode(&back, file, cut, 0, &err), "cut short");
    free(file);
    gr_image_free(&image);
}

static void reads_bmp_and_tga(void **state)
{
    (void)state;
    /* Both hold blue, green, red from the bottom row up. */
    uint8_t bmp[62] = {'B',      'M',      62,        [10] = 54, [14] = 40, [18] = 1,
                       [22] = 2, [26] = 1, [28] = 24, [54] = 6,  5,         4,
                       0,        3,        2,         1,         0};
    uint8_t tga[24] = {[2] = 2, [12] = 1, [14] = 2, [16] = 24, [18] = 6, 5, 4, 3, 2, 1};
    gr_image want = {1, 2, 3, (uint8_t[]){1, 2, 3, 4, 5, 6}}, got;
    assert_ok(gr_image_decode(&got, bmp, sizeof bmp, 0, &err));
    assert_same_picture(&got, &want);
    gr_image_free(&got);
    assert_ok(gr_image_decode(&got, tga, sizeof tga, 0, &err));
    assert_same_picture(&got, &want);
    gr_image_free(&got);
    assert_fails(gr_image_decode(&got, bmp, sizeof bmp - 3, 0, &err), "cut short");
    assert_fails(gr_image_decode(&got, tga, sizeof tga - 1, 0, &err), "cut short");
    bmp[20] = 1;
    assert_fails(gr_image_decode(&got, bmp, sizeof bmp, 0, &err), "too large");
}

static void run_length_bmp_may_skip_pixels(void **state)
{
    (void)state;
    /* From the bottom left: one red, a move right and up, two red of which one fits, and the end.
     */
    uint8_t bmp[] = {'B',      'M',      [10] = 62, [14] = 40, [18] = 3, [22] = 2, [26] = 1,
                     [28] = 8, [30] = 1, [54] = 9,  0,         0,        0,        0,
                     0,        255,      0,         1,         1,        0,        2,
                     1,        1,        2,         1,         0,        1};
    gr_image got,
        want = {3, 2, 3, (uint8_t[]){0, 0, 9, 0, 0, 9, 255, 0, 0, 255, 0, 0, 0, 0, 9, 0, 0, 9}};
    assert_ok(gr_image_decode(&got, bmp, sizeof bmp, 0, &err));
    assert_same_picture(&got, &want);
    gr_image_free(&got);
    for (size_t cut = 54; cut < sizeof bmp - 2; cut++)
        assert_fails(gr_image_decode(&got, bmp, cut, 0, &err), "cut short");
}

static void names_what_it_cannot_read(void **state)
{
    (void)state;
    gr_image got;
    assert_fails(gr_image_decode(&got, "", 0, 0, &err), "empty");
    assert_fails(gr_image_decode(&got, "RIFF....WEBPVP8 ", 16, 0, &err), "WebP is not read");
    assert_fails(gr_image_decode(&got, "<html>not found</html>", 22, 0, &err), "not a PNG");
}

static void pfm_runs_bottom_up_in_either_byte_order(void **state)
{
    (void)state;
    static const char little[] = "Pf\n1 2\n-1.0\n\0\0\0\x40\0\0\x80\x3f";
    static const char big[] = "Pf\r\n1 2\r\n1\r\n\x40\0\0\0\x3f\x80\0\0";
    gr_map map;
    assert_ok(gr_map_decode(&map, big, sizeof big - 1, &err));
    assert_true(map.width == 1 && map.values[0] == 1 && map.values[1] == 2);
    size_t size;
    void *file = gr_pfm_encode(&map, &size, &err);
    assert_int_equal(size, sizeof little - 1);
    assert_memory_equal(file, little, size);
    gr_map_free(&map);
    assert_ok(gr_map_decode(&map, file, size, &err));
    assert_true(map.values[0] == 1 && map.values[1] == 2);
    gr_map_free(&map);
    for (size_t cut = 2; cut < size; cut++)
        assert_fails(gr_map_decode(&map, file, cut, &err), "PFM");
    assert_fails(gr_map_decode(&map, "PF\n1 1\n-1\n", 10, &err), "three channels");
    free(file);
}

static int as_labels(gr_image *labels, gr_palette *palette, const gr_image *picture)
{
    size_t size;
    void *file = gr_png_encode(picture, NULL, GR_PNG_STORED, &size, &err);
    int rc = gr_image_decode_labels(labels, palette, file, size, &err);
    free(file);
    return rc;
}

static void colour_pictures_read_as_labels(void **state)
{
    (void)state;
    static struct {
        int channels, colors;
        uint8_t pixels[12], want[3];
    } cases[] = {
        {3, 0, {128, 128, 128, 0, 0, 0, 255, 255, 255}, {128, 0, 255}},
        {3, 3, {255, 0, 0, 0, 0, 0, 0, 0, 255}, {2, 0, 1}},
        {4, 0, {255, 255, 255, 255, 255, 9, 255, 0, 1, 1, 1, 255}, {255, 0, 1}},
        {4, 0, {0, 0, 0, 255, 0, 0, 0, 0, 0, 0, 0, 255}, {255, 0, 255}},
    };
    gr_image labels;
    gr_palette palette;
    for (size_t i = 0; i < GR_COUNT(cases); i++) {
        assert_ok(
            as_labels(&labels, &palette, &(gr_image){3, 1, cases[i].channels, cases[i].pixels}));
        assert_same_picture(&labels, &(gr_image){3, 1, 1, cases[i].want});
        assert_int_equal(palette.count, cases[i].colors);
        gr_image_free(&labels);
    }
    gr_rng rng = gr_rng_make(1, 0);
    gr_image photo = noise(&rng, 20, 20, 3);
    assert_fails(as_labels(&labels, NULL, &photo), "over 256 colours");
    gr_image_free(&photo);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jpeg_is_turned_upright),
        cmocka_unit_test(jpeg_inks_become_rgb),
        cmocka_unit_test(jpeg_round_trips_and_a_cut_is_an_error),
        cmocka_unit_test(reads_bmp_and_tga),
        cmocka_unit_test(run_length_bmp_may_skip_pixels),
        cmocka_unit_test(names_what_it_cannot_read),
        cmocka_unit_test(pfm_runs_bottom_up_in_either_byte_order),
        cmocka_unit_test(colour_pictures_read_as_labels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
