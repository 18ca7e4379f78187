/* Writing 8-bit PNG. */
#include "codecs.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum {
    STORED_BLOCK = 65535,
    OTHER_CHUNKS = 1200, /* signature, IHDR, PLTE, tRNS, IDAT's frame and IEND, at most */
};

static uint8_t *put32(uint8_t *at, size_t value)
{
    for (int shift = 24; shift >= 0; shift -= 8)
        *at++ = (uint8_t)(value >> shift);
    return at;
}

static uint8_t *put_chunk(uint8_t *at, const char *type, const void *data, size_t size)
{
    uint8_t *start = put32(at, size);
    at = mempcpy(mempcpy(start, type, 4), data, size);
    return put32(at, libdeflate_crc32(0, start, 4 + size));
}

static uint8_t *put_palette(uint8_t *at, const gr_palette *palette)
{
    uint8_t rgb[3 * 256] = {0}, alpha[256] = {0};
    size_t count = (size_t)palette->count, translucent = 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(rgb + 3 * i, &palette->colors[i], 3);
        alpha[i] = palette->colors[i].a;
        if (alpha[i] < 255)
            translucent = i + 1;
    }
    at = put_chunk(at, "PLTE", rgb, 3 * count);
    return translucent ? put_chunk(at, "tRNS", alpha, translucent) : at;
}

static uint8_t *put_header(uint8_t *at, const gr_image *image, const gr_palette *palette)
{
    static const uint8_t types[] = {[1] = GR_PNG_GREY, [3] = GR_PNG_RGB, [4] = GR_PNG_RGBA};
    uint8_t header[13] = {[8] = 8, [9] = palette ? GR_PNG_INDEXED : types[image->channels]};
    put32(put32(header, (size_t)image->width), (size_t)image->height);
    at = put_chunk(mempcpy(at, GR_PNG_SIGNATURE, 8), "IHDR", header, sizeof header);
    return palette ? put_palette(at, palette) : at;
}

static size_t row_size(const gr_image *image)
{
    return (size_t)image->width * (size_t)image->channels;
}

static size_t filtered_size(const gr_image *image)
{
    return gr_image_bytes(image) + (size_t)image->height;
}

static size_t stored_size(const gr_image *image)
{
    return 2 + filtered_size(image) + 5 * GR_DIV_UP(filtered_size(image), STORED_BLOCK) + 4;
}

/* Both checksums take each block while it is still in the cache. */
static uint8_t *put_stored(uint8_t *at, const gr_image *image)
{
    uint8_t *unsummed = put32(at, stored_size(image));
    at = mempcpy(unsummed, "IDAT\x78\x01", 6);
    const uint8_t *from = image->pixels;
    uint32_t crc = 0, adler = 1;
    for (size_t left = filtered_size(image), row_left = 0; left;) {
        size_t block = GR_MIN(left, STORED_BLOCK);
        left -= block;
        const uint8_t header[] = {left == 0, (uint8_t)block, (uint8_t)(block >> 8), (uint8_t)~block,
                                  (uint8_t)(~block >> 8)};
        at = mempcpy(at, header, sizeof header);
        for (const uint8_t *end = at + block; at < end;) {
            if (!row_left) {
                *at++ = GR_FILTER_NONE;
                row_left = row_size(image);
            }
            size_t count = GR_MIN(row_left, (size_t)(end - at));
            at = mempcpy(at, from, count);
            from += count;
            row_left -= count;
        }
        adler = libdeflate_adler32(adler, at - block, block);
        if (!left)
            at = put32(at, adler);
        crc = libdeflate_crc32(crc, unsummed, (size_t)(at - unsummed));
        unsummed = at;
    }
    return put32(at, crc);
}

static void subtract(uint8_t *restrict out, const uint8_t *row, const uint8_t *above, size_t size)
{
    for (size_t i = 0; i < size; i++)
        out[i] = (uint8_t)(row[i] - above[i]);
}

/* Up is the only filter that vectorises in both directions. */
static void filter_rows(uint8_t *out, const gr_image *image)
{
    size_t size = row_size(image);
    *out++ = GR_FILTER_NONE;
    out = mempcpy(out, image->pixels, size);
    for (int y = 1; y < image->height; y++, out += size) {
        *out++ = GR_FILTER_UP;
        subtract(out, gr_image_at(image, 0, y), gr_image_at(image, 0, y - 1), size);
    }
}

/* NULL when there is no memory, or the data would not shrink. */
static uint8_t *put_compressed(uint8_t *at, const gr_image *image)
{
    uint8_t *rows = malloc(filtered_size(image));
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(1);
    size_t size = 0;
    if (rows && deflater) {
        filter_rows(rows, image);
        size = libdeflate_zlib_compress(deflater, rows, filtered_size(image), at + 8,
                                        stored_size(image));
    }
    libdeflate_free_compressor(deflater);
    free(rows);
    if (!size)
        return NULL;
    uint8_t *data = mempcpy(put32(at, size), "IDAT", 4);
    return put32(data + size, libdeflate_crc32(0, data - 4, 4 + size));
}

void *gr_png_encode(const gr_image *image, const gr_palette *palette, gr_png_mode mode,
                    size_t *size, gr_error *err)
{
    uint8_t *file = gr_alloc_plain(OTHER_CHUNKS + stored_size(image), err);
    if (!file)
        return NULL;
    uint8_t *data = put_header(file, image, palette);
    uint8_t *end = mode == GR_PNG_FAST ? put_compressed(data, image) : NULL;
    if (!end)
        end = put_stored(data, image);
    *size = (size_t)(put_chunk(end, "IEND", "", 0) - file);
    uint8_t *shrunk = mode == GR_PNG_FAST ? realloc(file, *size) : NULL;
    return shrunk ? shrunk : file;
}
