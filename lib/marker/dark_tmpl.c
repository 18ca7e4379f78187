/* The loops over every pixel and every code. */
#include "stages.h"

#include "base/vec_bytes.h"

#include <string.h>

/* Lanes past `count` are white, and so never dark. */
INLINE vb vb_load(const uint8_t *from, int count)
{
    vb some = ~(vb){0};
    memcpy(&some, from, (size_t)count);
    return some;
}

INLINE vb mean_of_four(const uint8_t *const from[4], int x, int count)
{
    return vb_mean(vb_mean(vb_load(from[0] + x, count), vb_load(from[1] + x, count)),
                   vb_mean(vb_load(from[2] + x, count), vb_load(from[3] + x, count)));
}

INLINE void average_rows(uint8_t *out, const uint8_t *const rows[4], int x, int count)
{
    vb mean = mean_of_four(rows, x, count);
    memcpy(out + x, &mean, sizeof mean);
}

INLINE void compare(uint8_t *out, const uint8_t *columns, const uint8_t *row, vb noise, int x,
                    int count)
{
    vb mean = mean_of_four((const uint8_t *[]){columns - 3, columns - 1, columns + 1, columns + 3},
                           x, BYTES);
    vb pixels = vb_load(row + x, count), margin = (mean >> 5) + noise;
    uint64_t bits = vb_bits((vb)((mean > pixels) & (mean - pixels > margin)));
    memcpy(out + (unsigned)x / 8, &bits, BYTES / 8);
}

/* The surroundings are every other pixel of a 7x7 window, whose mean needs no more than bytes. */
void ISA(gr_mark_dark)(const gr_bit_plane *plane, const gr_image *grey, int noise, uint8_t *scratch)
{
    int width = grey->width, rest = width % BYTES, whole = width - rest;
    uint8_t *columns = (uint8_t *)memset(scratch, 0, GR_DARK_SCRATCH(width)) + 64;
    vb noises = (vb){0} + (uint8_t)noise;
    for (int y = 0; y < grey->height; y++) {
        const uint8_t *rows[4], *row = gr_image_at(grey, 0, y);
        for (int i = 0; i < 4; i++)
            rows[i] = gr_image_at(grey, 0, GR_CLAMP(y - 3 + 2 * i, 0, grey->height - 1));
        for (int x = 0; x < whole; x += BYTES)
            average_rows(columns, rows, x, BYTES);
        /* A last vector that overlaps the one before is much quicker than a part of one. */
        if (whole)
            average_rows(columns, rows, width - BYTES, BYTES);
        else
            average_rows(columns, rows, 0, rest);
        memset(columns - 3, columns[0], 3);
        memset(columns + width, columns[width - 1], 3);
        uint8_t *out = (uint8_t *)gr_plane_row(plane, y);
        for (int x = 0; x < whole; x += BYTES)
            compare(out, columns, row, noises, x, BYTES);
        if (rest)
            compare(out, columns, row, noises, whole, rest);
    }
}

INLINE void halve_row(uint8_t *restrict out, const uint8_t *upper, const uint8_t *lower, int width)
{
    for (int x = 0; x < width; x++) {
        uint16_t a, b;
        memcpy(&a, upper + 2 * (size_t)x, sizeof a);
        memcpy(&b, lower + 2 * (size_t)x, sizeof b);
        out[x] = (uint8_t)((uint16_t)((a & 255) + (a >> 8) + (b & 255) + (b >> 8) + 2) >> 2);
    }
}

void ISA(gr_halve)(gr_image *out, const gr_image *in)
{
    for (int y = 0; y < out->height; y++)
        halve_row(gr_image_at(out, 0, y), gr_image_at(in, 0, 2 * y), gr_image_at(in, 0, 2 * y + 1),
                  out->width);
}

int ISA(gr_nearest_code)(const uint64_t *codes, int count, uint64_t bits, int *differences)
{
    int best = 0, fewest = 64;
    for (int i = 0; i < count; i++) {
        int wrong = __builtin_popcountll(codes[i] ^ bits);
        if (__builtin_expect_with_probability(wrong < fewest, 0, 0.999)) {
            fewest = wrong;
            best = i;
        }
    }
    *differences = fewest;
    return best;
}
