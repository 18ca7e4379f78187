/* Telling formats apart, and reading them as pictures, labels or maps. */
#include "codecs.h"

#include <stdlib.h>
#include <string.h>

static bool has_magic(const void *data, size_t size, size_t offset, const char *magic)
{
    size_t length = strlen(magic);
    return size >= offset + length && memcmp((const char *)data + offset, magic, length) == 0;
}

static bool is_png(const void *data, size_t size)
{
    return has_magic(data, size, 0, GR_PNG_SIGNATURE);
}

static bool is_pfm(const void *data, size_t size)
{
    return has_magic(data, size, 0, "Pf") || has_magic(data, size, 0, "PF");
}

static int refuse_foreign(const void *data, size_t size, gr_error *err)
{
    static const struct {
        size_t offset;
        const char *magic, *name;
    } formats[] = {{0, "GIF8", "GIF"}, {8, "WEBP", "WebP"},    {0, "II*", "TIFF"},
                   {0, "MM", "TIFF"},  {4, "ftypavi", "AVIF"}, {4, "ftyphei", "HEIC"},
                   {0, "v/1", "EXR"},  {4, "ftypmif1", "HEIF"}};
    if (size == 0)
        return gr_fail(err, "the file is empty");
    for (size_t i = 0; i < GR_COUNT(formats); i++)
        if (has_magic(data, size, formats[i].offset, formats[i].magic))
            return gr_fail(err, "%s is not read; convert it to PNG or JPEG", formats[i].name);
    return 0;
}

static int read_picture(gr_image *out, gr_image_info *info, const void *data, size_t size,
                        int channels, gr_error *err)
{
    if (is_png(data, size)) {
        gr_png png;
        if (gr_png_open(&png, data, size, err) < 0)
            return -1;
        *info = png.info;
        return out ? gr_png_decode(out, &png, err) : 0;
    }
    if (has_magic(data, size, 0, "\xff\xd8\xff"))
        return gr_jpeg_read(out, info, data, size, channels, err);
    if (is_pfm(data, size))
        return out ? gr_fail(err, "a PFM holds floats, where a picture is needed")
                   : gr_pfm_read(NULL, info, data, size, err);
    return refuse_foreign(data, size, err) < 0 ? -1 : gr_bitmap_read(out, info, data, size, err);
}

int gr_image_probe(gr_image_info *info, const void *data, size_t size, gr_error *err)
{
    return read_picture(NULL, info, data, size, 0, err);
}

int gr_image_decode(gr_image *out, const void *data, size_t size, int channels, gr_error *err)
{
    gr_image_info info;
    *out = (gr_image){0};
    if (read_picture(out, &info, data, size, channels, err) < 0)
        return -1;
    return channels ? gr_image_set_channels(out, channels, err) : 0;
}

static void narrow_labels(gr_image *image)
{
    size_t count = gr_image_area(image);
    uint8_t high = 0;
    for (size_t i = 0; i < count; i++)
        high |= image->pixels[2 * i];
    for (size_t i = 0; i < count; i++)
        image->pixels[i] = image->pixels[2 * i + !high];
}

/* 0xRRGGBBAA, with one value for everything invisible. */
static uint32_t color_code(const uint8_t *pixel, int channels)
{
    uint32_t alpha = channels == 4 ? pixel[3] : 255;
    return alpha ? (uint32_t)pixel[0] << 24 | pixel[1] << 16 | pixel[2] << 8 | alpha : 0;
}

/* The place of `code` among sorted codes. */
static int rank_of(const uint32_t *codes, int count, uint32_t code)
{
    int low = 0;
    while (low < count) {
        int middle = (low + count) / 2;
        if (codes[middle] < code)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* The count of distinct colours, sorted into `codes`. */
static int list_colors(uint32_t codes[256], const gr_image *image, gr_error *err)
{
    int count = 0, at = 0;
    for (size_t i = 0; i < gr_image_bytes(image); i += (size_t)image->channels) {
        uint32_t code = color_code(image->pixels + i, image->channels);
        if (count && codes[at] == code)
            continue;
        at = rank_of(codes, count, code);
        if (at < count && codes[at] == code)
            continue;
        if (count == 256)
            return gr_fail(err, "over 256 colours, where labels are needed; save masks as PNG, "
                                "without smoothing");
        memmove(codes + at + 1, codes + at, (size_t)(count++ - at) * sizeof *codes);
        codes[at] = code;
    }
    return count;
}

/* Grey is seen over black; but a black shape on nothing is its own alpha. */
static bool grey_levels(uint8_t levels[256], const gr_palette *palette)
{
    bool black = true, opaque = true;
    for (int i = 0; i < palette->count; i++) {
        gr_color c = palette->colors[i];
        if (c.r != c.g || c.g != c.b)
            return false;
        black = black && c.r == 0;
        opaque = opaque && c.a == 255;
    }
    for (int i = 0; i < palette->count; i++) {
        gr_color c = palette->colors[i];
        levels[i] = black && !opaque ? c.a : (uint8_t)(c.r * c.a / 255);
    }
    return true;
}

static int index_colors(gr_image *image, gr_palette *palette, gr_error *err)
{
    uint32_t codes[256] = {0};
    int count = list_colors(codes, image, err);
    if (count < 0)
        return -1;
    for (size_t i = 0, at = 0; i < gr_image_area(image); i++) {
        uint32_t code = color_code(image->pixels + i * (size_t)image->channels, image->channels);
        if (codes[at] != code)
            at = (size_t)rank_of(codes, count, code);
        image->pixels[i] = (uint8_t)at;
    }
    image->channels = 1;
    palette->count = count;
    for (int i = 0; i < count; i++)
        palette->colors[i] = (gr_color){(uint8_t)(codes[i] >> 24), (uint8_t)(codes[i] >> 16),
                                        (uint8_t)(codes[i] >> 8), (uint8_t)codes[i]};
    uint8_t levels[256] = {0};
    if (grey_levels(levels, palette)) {
        gr_image_lookup(image, image, levels);
        palette->count = 0;
    }
    return 0;
}

int gr_image_decode_labels(gr_image *out, gr_palette *palette, const void *data, size_t size,
                           gr_error *err)
{
    gr_palette unwanted;
    palette = palette ? palette : &unwanted;
    palette->count = 0;
    *out = (gr_image){0};
    gr_png png = {0};
    if (is_png(data, size) && gr_png_open(&png, data, size, err) < 0)
        return -1;
    if (png.samples == 1) {
        uint8_t *samples = gr_png_samples(&png, err);
        if (!samples)
            return -1;
        *out = (gr_image){png.info.width, png.info.height, 1, samples};
        *palette = png.palette;
        if (png.info.bits == 16)
            narrow_labels(out);
        return 0;
    }
    if (gr_image_decode(out, data, size, 0, err) < 0)
        return -1;
    if (out->channels == 1 || index_colors(out, palette, err) == 0)
        return 0;
    gr_image_free(out);
    return -1;
}

int gr_map_decode(gr_map *out, const void *data, size_t size, gr_error *err)
{
    *out = (gr_map){0};
    gr_png png = {0};
    if (is_pfm(data, size))
        return gr_pfm_read(out, &png.info, data, size, err);
    if (is_png(data, size) && gr_png_open(&png, data, size, err) < 0)
        return -1;
    if (png.samples != 1 || png.info.indexed)
        return gr_fail(err, "a map of numbers must be a PFM or a grey PNG");
    uint8_t *samples = gr_png_samples(&png, err);
    if (!samples)
        return -1;
    int rc = gr_map_new(out, png.info.width, png.info.height, err);
    for (size_t i = 0; i < (size_t)out->width * (size_t)out->height; i++)
        out->values[i] =
            (float)(png.info.bits == 16 ? samples[2 * i] << 8 | samples[2 * i + 1] : samples[i]);
    free(samples);
    return rc;
}
