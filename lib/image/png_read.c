/* The PNG container: chunks, decompression, interlacing and bit packing. Inflating all of the data
 * in one libdeflate call is several times faster than libpng's row at a time. */
#include "codecs.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_FRAME = 12, BEST_DEFLATE_RATIO = 1032 };

typedef struct {
    const uint8_t *type, *data;
    size_t size;
} chunk;

static uint32_t big32(const uint8_t *at)
{
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static bool is_chunk(const chunk *c, const char *type)
{
    return memcmp(c->type, type, 4) == 0;
}

static int next_chunk(chunk *c, const uint8_t **at, const uint8_t *end, gr_error *err)
{
    size_t left = (size_t)(end - *at);
    if (left < CHUNK_FRAME || big32(*at) > left - CHUNK_FRAME)
        return gr_fail(err, "the PNG is cut short");
    *c = (chunk){*at + 4, *at + 8, big32(*at)};
    *at += CHUNK_FRAME + c->size;
    return 0;
}

static int verify(const chunk *c, gr_error *err)
{
    if (libdeflate_crc32(0, c->type, 4 + c->size) != big32(c->data + c->size))
        return gr_fail(err, "the PNG is damaged (a checksum is wrong)");
    return 0;
}

static int read_header(gr_png *png, const chunk *c, gr_error *err)
{
    static const struct {
        int samples, channels, depths;
    } types[] = {
        [GR_PNG_GREY] = {1, 1, 1 | 2 | 4 | 8 | 16},
        [GR_PNG_RGB] = {3, 3, 8 | 16},
        [GR_PNG_INDEXED] = {1, 3, 1 | 2 | 4 | 8},
        [GR_PNG_GREY_ALPHA] = {2, 4, 8 | 16},
        [GR_PNG_RGBA] = {4, 4, 8 | 16},
    };
    if (!is_chunk(c, "IHDR") || c->size != 13)
        return gr_fail(err, "the PNG does not start with a standard header");
    if (verify(c, err) < 0 || gr_check_size(big32(c->data), big32(c->data + 4), err) < 0)
        return -1;
    int bits = c->data[8];
    size_t type = c->data[9];
    if (type >= GR_COUNT(types) || !(types[type].depths & bits) || (bits & (bits - 1)) ||
        c->data[10] || c->data[11] || c->data[12] > 1)
        return gr_fail(err, "the PNG has an invalid header (colour type %zu, %d bits)", type, bits);
    png->width = (int)big32(c->data);
    png->height = (int)big32(c->data + 4);
    png->samples = types[type].samples;
    png->interlaced = c->data[12];
    png->info = (gr_image_info){
        .channels = types[type].channels, .bits = bits, .indexed = type == GR_PNG_INDEXED};
    return 0;
}

static void read_palette(gr_png *png, const chunk *c)
{
    png->palette.count = (int)GR_MIN(c->size / 3, GR_COUNT(png->palette.colors));
    const uint8_t *rgb = c->data;
    for (int i = 0; i < png->palette.count; i++, rgb += 3)
        png->palette.colors[i] = (gr_color){rgb[0], rgb[1], rgb[2], 255};
}

static void read_transparency(gr_png *png, const chunk *c)
{
    if (png->info.indexed) {
        for (size_t i = 0; i < GR_MIN(c->size, (size_t)png->palette.count); i++)
            png->palette.colors[i].a = c->data[i];
        png->info.channels = 4;
    } else if (png->info.channels < 4 && c->size == 2 * (size_t)png->samples) {
        for (size_t i = 0; i < c->size / 2; i++)
            png->key[i] = (unsigned)c->data[2 * i] << 8 | c->data[2 * i + 1];
        png->keyed = true;
        png->info.channels = 4;
    }
}

int gr_png_open(gr_png *png, const uint8_t *data, size_t size, gr_error *err)
{
    *png = (gr_png){.orientation = 1, .end = data + size};
    const uint8_t *at = data + strlen(GR_PNG_SIGNATURE);
    chunk c;
    if (next_chunk(&c, &at, png->end, err) < 0 || read_header(png, &c, err) < 0)
        return -1;
    for (;;) {
        png->data = at;
        if (next_chunk(&c, &at, png->end, err) < 0)
            return -1;
        if (is_chunk(&c, "IDAT"))
            break;
        if (is_chunk(&c, "IEND"))
            return gr_fail(err, "the PNG has no pixel data");
        if (is_chunk(&c, "PLTE") && png->info.indexed)
            read_palette(png, &c);
        else if (is_chunk(&c, "tRNS"))
            read_transparency(png, &c);
        else if (is_chunk(&c, "eXIf"))
            png->orientation = gr_exif_orientation(c.data, c.size);
        else
            continue;
        if (verify(&c, err) < 0)
            return -1;
    }
    if (png->info.indexed && png->palette.count == 0)
        return gr_fail(err, "the PNG lacks its palette");
    gr_orient_size(&png->info, png->width, png->height, png->orientation);
    return 0;
}

/* The zlib stream, which is copied only when it lies in several chunks. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    uint8_t *joined;
} stream;

static int gather_stream(stream *s, const gr_png *png, gr_error *err)
{
    *s = (stream){0};
    for (const uint8_t *at = png->data;;) {
        chunk c;
        if (next_chunk(&c, &at, png->end, err) < 0)
            return -1;
        if (!is_chunk(&c, "IDAT"))
            return 0;
        if (verify(&c, err) < 0)
            return -1;
        if (s->size && !s->joined) {
            s->joined = gr_alloc_plain((size_t)(png->end - png->data), err);
            if (!s->joined)
                return -1;
            s->bytes = memcpy(s->joined, s->bytes, s->size);
        }
        if (s->joined)
            memcpy(s->joined + s->size, c.data, c.size);
        else
            s->bytes = c.data;
        s->size += c.size;
    }
}

/* The pixels (x + i dx, y + j dy): the whole picture, or one of Adam7's seven parts. */
typedef struct {
    int x, y, dx, dy;
    size_t width, height, row_size;
} pass;

static int list_passes(pass passes[7], const gr_png *png)
{
    static const int grids[8][4] = {{0, 0, 1, 1}, {0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8},
                                    {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    int count = 0;
    for (int i = png->interlaced; i < (png->interlaced ? 8 : 1); i++) {
        pass p = {.x = grids[i][0], .y = grids[i][1], .dx = grids[i][2], .dy = grids[i][3]};
        p.width = (size_t)GR_DIV_UP(png->width - p.x, p.dx);
        p.height = (size_t)GR_DIV_UP(png->height - p.y, p.dy);
        p.row_size = GR_DIV_UP(p.width * (size_t)png->samples * (size_t)png->info.bits, 8);
        if (p.width && p.height)
            passes[count++] = p;
    }
    return count;
}

static size_t pixel_size(const gr_png *png)
{
    return (size_t)png->samples * (png->info.bits == 16 ? 2 : 1);
}

static size_t filtered_size(const pass *p)
{
    return (1 + p->row_size) * p->height;
}

/* Copies rows straight out of uncompressed blocks. False if any is compressed or filtered. */
static bool copy_stored(uint8_t *out, const stream *s, const pass *p)
{
    size_t at = 2, left = filtered_size(p), row_left = 0;
    while (left) {
        if (at + 5 > s->size || (s->bytes[at] & 6))
            return false;
        size_t block = s->bytes[at + 1] | (size_t)s->bytes[at + 2] << 8;
        at += 5;
        if (block > s->size - at || block > left)
            return false;
        left -= block;
        for (size_t end = at + block; at < end;) {
            if (!row_left) {
                if (s->bytes[at++] != GR_FILTER_NONE)
                    return false;
                row_left = p->row_size;
            }
            size_t count = GR_MIN(row_left, end - at);
            out = mempcpy(out, s->bytes + at, count);
            at += count;
            row_left -= count;
        }
    }
    return true;
}

static int inflate_all(uint8_t *out, size_t size, const stream *s, gr_error *err)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        return gr_fail(err, "out of memory");
    enum libdeflate_result result =
        libdeflate_zlib_decompress(inflater, s->bytes, s->size, out, size, NULL);
    libdeflate_free_decompressor(inflater);
    if (result != LIBDEFLATE_SUCCESS)
        return gr_fail(err, "the PNG is damaged (its data does not unpack to its size)");
    return 0;
}

/* Undoes the filters and closes up the rows over their filter bytes. */
static int unfilter(uint8_t *rows, const pass *p, size_t step, gr_error *err)
{
    uint8_t *zeros = gr_alloc(p->row_size, 1, err);
    if (!zeros)
        return -1;
    const uint8_t *above = zeros;
    bool known = true;
    for (size_t y = 0; y < p->height && known; y++) {
        uint8_t *row = rows + y * (1 + p->row_size) + 1;
        known = gr_png_unfilter(row[-1], row, above, p->row_size, step);
        above = memmove(rows + y * p->row_size, row, p->row_size);
    }
    free(zeros);
    return known ? 0 : gr_fail(err, "the PNG is damaged (a row has an unknown filter)");
}

static inline void unpack_bits(uint8_t *to, const uint8_t *from, const pass *p, unsigned bits)
{
    size_t per_byte = 8 / bits, dx = (size_t)p->dx, x = 0;
    unsigned mask = (1U << bits) - 1;
    if (dx == 1)
        for (; x + per_byte <= p->width; x += per_byte) {
            unsigned byte = from[x / per_byte];
#pragma GCC unroll 8
            for (size_t i = 0; i < per_byte; i++)
                to[x + i] = (uint8_t)(byte >> (8 - bits - i * bits) & mask);
        }
    for (; x < p->width; x++)
        to[x * dx] = (uint8_t)(from[x / per_byte] >> (8 - bits - x % per_byte * bits) & mask);
}

static void place(gr_image *out, const uint8_t *rows, const pass *p, int bits)
{
    size_t pixel = (size_t)out->channels;
    for (size_t y = 0; y < p->height; y++, rows += p->row_size) {
        uint8_t *to = gr_image_at(out, p->x, p->y + (int)y * p->dy);
        if (bits == 1)
            unpack_bits(to, rows, p, 1);
        else if (bits == 2)
            unpack_bits(to, rows, p, 2);
        else if (bits == 4)
            unpack_bits(to, rows, p, 4);
        else
            for (size_t x = 0; x < p->width; x++)
                memcpy(to + x * (size_t)p->dx * pixel, rows + x * pixel, pixel);
    }
}

/* On failure the caller frees `out`. */
static int unpack(gr_image *out, const gr_png *png, const stream *s, gr_error *err)
{
    pass passes[7] = {0};
    int count = list_passes(passes, png);
    size_t size = 0, pixel = pixel_size(png);
    for (int i = 0; i < count; i++)
        size += filtered_size(&passes[i]);
    if (size / BEST_DEFLATE_RATIO >= s->size)
        return gr_fail(err, "the PNG has too little data for %dx%d", png->width, png->height);
    uint8_t *rows = gr_alloc_plain(size, err);
    if (!rows)
        return -1;

    if (!png->interlaced && png->info.bits >= 8) {
        *out = (gr_image){png->width, png->height, (int)pixel, rows};
        if (copy_stored(rows, s, passes))
            return 0;
        return inflate_all(rows, size, s, err) < 0 ? -1 : unfilter(rows, passes, pixel, err);
    }
    int rc = inflate_all(rows, size, s, err);
    if (rc == 0)
        rc = gr_image_new(out, png->width, png->height, (int)pixel, err);
    uint8_t *at = rows;
    for (int i = 0; i < count && rc == 0; at += filtered_size(&passes[i++])) {
        rc = unfilter(at, &passes[i], pixel, err);
        place(out, at, &passes[i], png->info.bits);
    }
    free(rows);
    return rc;
}

uint8_t *gr_png_samples(const gr_png *png, gr_error *err)
{
    stream s;
    gr_image samples = {0};
    if (gather_stream(&s, png, err) < 0 || unpack(&samples, png, &s, err) < 0 ||
        gr_orient(&samples, png->orientation, err) < 0)
        gr_image_free(&samples);
    free(s.joined);
    return samples.pixels;
}

bool gr_png_is_stored(const void *data, size_t size)
{
    gr_png png;
    gr_error ignored;
    if (size < 8 || memcmp(data, GR_PNG_SIGNATURE, 8) != 0 ||
        gr_png_open(&png, data, size, &ignored) < 0)
        return false;
    pass passes[7] = {0};
    list_passes(passes, &png);
    /* zlib's header says how hard the writer tried, and the first block's type follows it. */
    const uint8_t *zlib = png.data + 8;
    return big32(png.data) > 2 && !(zlib[1] >> 6) && !(zlib[2] & 6) && size > filtered_size(passes);
}
