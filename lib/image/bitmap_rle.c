/* Run-length encoded BMP, which stb_image does not read. */
#include "codecs.h"

#include <endian.h>
#include <string.h>

/* Where the fields lie, in bytes. The palette follows the header, whose size counts from HEADER. */
enum { DATA = 10, HEADER = 14, WIDTH = 18, HEIGHT = 22, BITS = 28, METHOD = 30, LEAST_SIZE = 54 };
enum { RLE8 = 1, RLE4 = 2 };
enum { END_OF_ROW, END_OF_PICTURE, MOVE };

typedef struct {
    gr_image *image;
    const uint8_t *palette; /* blue, green, red and an unused byte for each colour */
    size_t colors;
    bool nibbles, top_down;
    int64_t x, y;
} painter;

static uint32_t field(const uint8_t *data, int offset)
{
    uint32_t value;
    memcpy(&value, data + offset, sizeof value);
    return le32toh(value);
}

bool gr_bmp_is_rle(const uint8_t *data, size_t size)
{
    return size >= LEAST_SIZE && !memcmp(data, "BM", 2) &&
           field(data, HEADER) >= LEAST_SIZE - HEADER &&
           ((field(data, METHOD) == RLE8 && data[BITS] == 8) ||
            (field(data, METHOD) == RLE4 && data[BITS] == 4));
}

static void set_pixel(const painter *p, uint8_t *pixel, size_t index)
{
    for (size_t c = 0; c < 3; c++)
        pixel[c] = index < p->colors ? p->palette[4 * index + 2 - c] : 0;
}

/* `step` is 0 to repeat a byte. Writers pad rows, so what passes the edge is dropped. */
static void paint(painter *p, const uint8_t *bytes, int step, int count)
{
    const gr_image *image = p->image;
    int row = (int)(p->top_down ? p->y : image->height - 1 - p->y);
    for (int i = 0; i < count && p->x < image->width; i++, p->x++) {
        unsigned byte = bytes[step * (p->nibbles ? i / 2 : i)];
        set_pixel(p, gr_image_at(image, (int)p->x, row),
                  !p->nibbles ? byte
                  : i % 2     ? byte & 15
                              : byte >> 4);
    }
}

/* Pairs of a count and a value. A count of 0 starts a command, or pixels that stand as they are. */
static bool paint_all(painter *p, const uint8_t *at, const uint8_t *end)
{
    while (p->y < p->image->height) {
        if (end - at < 2)
            return p->y == p->image->height - 1 && p->x == p->image->width;
        int count = at[0], code = at[1];
        int stored = count || code < MOVE ? 0
                     : code == MOVE       ? 2
                                          : GR_ROUND_UP(p->nibbles ? (code + 1) / 2 : code, 2);
        at += 2;
        if (end - at < stored)
            return false;
        if (count) {
            paint(p, at - 1, 0, count);
        } else if (code == END_OF_PICTURE) {
            break;
        } else if (code > MOVE) {
            paint(p, at, 1, code);
        } else {
            p->x = code == MOVE ? p->x + at[0] : 0;
            p->y += code == MOVE ? at[1] : 1;
        }
        at += stored;
    }
    return true;
}

int gr_bmp_rle_read(gr_image *out, gr_image_info *info, const uint8_t *data, size_t size,
                    gr_error *err)
{
    int64_t width = (int32_t)field(data, WIDTH), height = (int32_t)field(data, HEIGHT);
    int64_t rows = height < 0 ? -height : height;
    size_t start = field(data, DATA), palette = HEADER + (size_t)field(data, HEADER);
    if (gr_check_size(width, rows, err) < 0 || gr_check_data(width, rows, size, err) < 0)
        return -1;
    if (start > size || palette > start)
        return gr_fail(err, "the BMP is cut short or damaged");
    *info = (gr_image_info){(int)width, (int)rows, 3, 8, false};
    if (!out)
        return 0;
    if (gr_image_new(out, info->width, info->height, 3, err) < 0)
        return -1;
    painter p = {out, data + palette, (start - palette) / 4, data[BITS] == 4, height < 0, 0, 0};
    for (size_t i = 0; i < gr_image_bytes(out); i += 3)
        set_pixel(&p, out->pixels + i, 0);
    if (paint_all(&p, data + start, data + size))
        return 0;
    gr_image_free(out);
    return gr_fail(err, "the picture is cut short");
}
