/* Undoing PNG's row filters. Three of them depend on the pixel to the left, so they go a pixel at
 * a time, and leap over the runs of zeros that make up most of a mask. */
#include "codecs.h"

#include "base/vec.h"

#include <endian.h>
#include <string.h>

enum { RUN = 16 }; /* pixels */

typedef int16_t wide_pixel __attribute__((vector_size(16)));
typedef uint8_t narrow_pixel __attribute__((vector_size(8)));

INLINE bool is_zero_run(const uint8_t *at, size_t step)
{
    uint64_t any = 0;
    for (size_t i = 0; i < RUN * step; i += sizeof any) {
        uint64_t word;
        memcpy(&word, at + i, sizeof word);
        any |= word;
    }
    return !any;
}

INLINE narrow_pixel load_pixel(const uint8_t *at, size_t step)
{
    uint64_t word = 0;
    UNROLL
    for (size_t i = 0; i < step; i++)
        word |= (uint64_t)at[i] << 8 * i;
    return (narrow_pixel)htole64(word);
}

INLINE wide_pixel widen(narrow_pixel pixel)
{
    return __builtin_convertvector(pixel, wide_pixel);
}

INLINE wide_pixel magnitude(wide_pixel v)
{
    wide_pixel sign = v >> 15;
    return (v ^ sign) - sign;
}

INLINE wide_pixel predict(int filter, wide_pixel left, wide_pixel up, wide_pixel corner)
{
    if (filter == GR_FILTER_AVERAGE)
        return (left + up) >> 1;
    wide_pixel to_left = magnitude(up - corner), to_up = magnitude(left - corner);
    wide_pixel to_corner = magnitude(left + (up - corner - corner));
    wide_pixel corner_wins = to_up > to_corner;
    wide_pixel left_loses = (to_left > to_up) | (to_left > to_corner);
    wide_pixel other = (corner_wins & corner) | (~corner_wins & up);
    return (left_loses & other) | (~left_loses & left);
}

/* Fills a run of zero residuals whose prediction is plain: Sub repeats the left pixel, and Paeth
 * repeats the row above once the two rows agree. */
INLINE bool leap(int filter, uint8_t *at, const uint8_t *above, size_t step)
{
    if (filter == GR_FILTER_AVERAGE || !is_zero_run(at, step))
        return false;
    if (filter == GR_FILTER_PAETH) {
        if (memcmp(at - step, above - step, step) != 0)
            return false;
        memcpy(at, above, RUN * step);
        return true;
    }
    uint8_t pixel[8];
    memcpy(pixel, at - step, step);
    UNROLL
    for (size_t i = 0; i < RUN; i++)
        memcpy(at + i * step, pixel, step);
    return true;
}

INLINE void add_left(uint8_t *row, size_t start, size_t end, size_t step)
{
    uint8_t left[8];
    UNROLL
    for (size_t c = 0; c < step; c++)
        left[c] = row[start - step + c];
    for (size_t i = start; i < end; i += step) {
        UNROLL
        for (size_t c = 0; c < step; c++)
            row[i + c] = left[c] += row[i + c];
    }
}

INLINE void undo(int filter, uint8_t *row, const uint8_t *above, size_t size, size_t step)
{
    for (size_t start = 0; start < size; start += RUN * step) {
        size_t end = GR_MIN(start + RUN * step, size);
        if (start && end - start == RUN * step && leap(filter, row + start, above + start, step))
            continue;
        if (filter == GR_FILTER_SUB) {
            add_left(row, GR_MAX(start, step), end, step);
            continue;
        }
        wide_pixel left = {0}, corner = {0};
        if (start) {
            left = widen(load_pixel(row + start - step, step));
            corner = widen(load_pixel(above + start - step, step));
        }
        for (size_t i = start; i < end; i += step) {
            wide_pixel up = widen(load_pixel(above + i, step));
            left = (widen(load_pixel(row + i, step)) + predict(filter, left, up, corner)) & 255;
            corner = up;
            narrow_pixel result = __builtin_convertvector(left, narrow_pixel);
            memcpy(row + i, &result, step);
        }
    }
}

INLINE void undo_by_step(int filter, uint8_t *row, const uint8_t *above, size_t size, size_t step)
{
    if (step == 1)
        undo(filter, row, above, size, 1);
    else if (step == 2)
        undo(filter, row, above, size, 2);
    else if (step == 3)
        undo(filter, row, above, size, 3);
    else if (step == 4)
        undo(filter, row, above, size, 4);
    else if (step == 6)
        undo(filter, row, above, size, 6);
    else
        undo(filter, row, above, size, 8);
}

static void undo_up(uint8_t *restrict row, const uint8_t *restrict above, size_t size)
{
    for (size_t i = 0; i < size; i++)
        row[i] += above[i];
}

bool gr_png_unfilter(int filter, uint8_t *row, const uint8_t *above, size_t size, size_t step)
{
    if (filter == GR_FILTER_SUB)
        undo_by_step(GR_FILTER_SUB, row, above, size, step);
    else if (filter == GR_FILTER_UP)
        undo_up(row, above, size);
    else if (filter == GR_FILTER_AVERAGE)
        undo_by_step(GR_FILTER_AVERAGE, row, above, size, step);
    else if (filter == GR_FILTER_PAETH)
        undo_by_step(GR_FILTER_PAETH, row, above, size, step);
    return filter <= GR_FILTER_PAETH;
}
