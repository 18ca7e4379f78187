/* The loops over every pixel of a pyramid, and the search for peaks. */
#include "stages.h"

#include "base/vec_bytes.h"

INLINE vb extreme(vb a, vb b, bool lowest)
{
    return lowest ? vb_min(a, b) : vb_max(a, b);
}

/* The highest of the lowest values of all arcs of 9, or the reverse. Two arcs share each run of 8,
 * and runs are made by doubling. */
INLINE vb best_arc(const vb ring[16], bool bright)
{
    vb twos[8], fours[8], best = bright ? (vb){0} : ~(vb){0};
    UNROLL
    for (size_t i = 0; i < 8; i++)
        twos[i] = extreme(ring[2 * i], ring[2 * i + 1], bright);
    UNROLL
    for (size_t i = 0; i < 8; i++)
        fours[i] = extreme(twos[i], twos[(i + 1) % 8], bright);
    UNROLL
    for (size_t i = 0; i < 8; i++) {
        vb run = extreme(fours[i], fours[(i + 2) % 8], bright);
        vb end = extreme(ring[(2 * i + 15) % 16], ring[(2 * i + 8) % 16], !bright);
        best = extreme(best, extreme(run, end, bright), !bright);
    }
    return best;
}

void ISA(gr_corner_scores)(uint8_t *out, const uint8_t *in, ptrdiff_t stride, size_t count)
{
    static const int sine[16] = {0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};
    for (size_t x = 0; x < count; x += BYTES) {
        vb ring[16], centre = vb_read(in + x);
        UNROLL
        for (int i = 0; i < 16; i++)
            ring[i] = vb_read(in + x + sine[i] * stride + sine[(i + 4) % 16]);
        vb score = vb_max(vb_subtract(best_arc(ring, true), centre),
                          vb_subtract(centre, best_arc(ring, false)));
        vb_write(out + x, score);
    }
}

#define TENT(p, s)                                                                 \
    (uint16_t)((p)[-3 * (s)] + (p)[3 * (s)] + 2 * ((p)[-2 * (s)] + (p)[2 * (s)]) + \
               3 * ((p)[-(s)] + (p)[s]) + 4 * (p)[0])

void ISA(gr_smooth_bytes)(uint8_t *restrict out, const uint8_t *in, ptrdiff_t stride, size_t count)
{
    enum { CHUNK = 2048 };
    uint16_t columns[CHUNK + 64] = {0};
    for (size_t done = 0; done < count; done += CHUNK) {
        size_t size = GR_MIN(count - done, (size_t)CHUNK);
        for (size_t x = 0; x < size + 64; x++)
            columns[x] = TENT(in + done + x - 3, stride);
        for (size_t x = 0; x < size; x++)
            out[done + x] = (uint8_t)((uint16_t)(TENT(columns + x + 3, 1) + 128) >> 8);
    }
}

enum { HALVED_RUN = 1024 };

/* `count` pixels from column `first` on, out of four rows of this width. */
INLINE void halve_run(uint8_t *restrict out, const uint8_t *const from[4], size_t width,
                      size_t first, size_t count)
{
    uint16_t row[2 * HALVED_RUN + 2]; /* from the column before 2 * first */
    size_t start = 2 * first - (first > 0), end = GR_MIN(2 * (first + count) + 1, width);
    uint16_t *sums = row + (first == 0);
    for (size_t x = start; x < end; x++)
        sums[x - start] = (uint16_t)(from[0][x] + from[3][x] + 3 * (from[1][x] + from[2][x]));
    row[0] = sums[0]; // NOLINT(clang-analyzer-core.uninitialized.Assign): start < end
    row[2 * count + 1] = sums[end - start - 1];
    for (size_t x = 0; x < count; x++) {
        uint32_t left, right; /* two sums each */
        memcpy(&left, row + 2 * x, sizeof left);
        memcpy(&right, row + 2 * x + 2, sizeof right);
        out[first + x] = (uint8_t)(((left & 65535) + (right >> 16) +
                                    3 * ((left >> 16) + (right & 65535)) + 32) >>
                                   6);
    }
}

void ISA(gr_halve_level)(const gr_level *out, const gr_level *in)
{
    size_t width = (size_t)in->width, half = (size_t)out->width;
    for (int y = 0; y < out->height; y++) {
        const uint8_t *from[4];
        for (int i = 0; i < 4; i++)
            from[i] = in->pixels + (size_t)GR_CLAMP(2 * y - 1 + i, 0, in->height - 1) * width;
        for (size_t x = 0; x < half; x += HALVED_RUN)
            halve_run(out->pixels + (size_t)y * half, from, width, x,
                      GR_MIN(half - x, (size_t)HALVED_RUN));
    }
}

/* Of equal neighbours, the first in reading order is the peak. */
INLINE uint64_t byte_peaks(const uint8_t *at, ptrdiff_t stride, uint8_t floor)
{
    vb before = vb_max(vb_read(at - 1), (vb){0} + floor), after = vb_read(at + 1);
    UNROLL
    for (int i = -1; i <= 1; i++) {
        before = vb_max(before, vb_read(at - stride + i));
        after = vb_max(after, vb_read(at + stride + i));
    }
    return vb_bits((vb)((vb_read(at) > before) & (vb_read(at) >= after)));
}

/* The lowest of every four bits. */
INLINE uint64_t float_peaks(const float *at, ptrdiff_t stride, float floor)
{
    vf before = vf_max(vf_load(at - 1), vf_splat(floor)), after = vf_load(at + 1);
    UNROLL
    for (int i = -1; i <= 1; i++) {
        before = vf_max(before, vf_load(at - stride + i));
        after = vf_max(after, vf_load(at + stride + i));
    }
    return vb_bits((vb)((vf_load(at) > before) & (vf_load(at) >= after))) & 0x1111111111111111U;
}

INLINE int row_peaks(uint16_t *columns, const gr_level *level, int y, float floor, bool floats)
{
    ptrdiff_t stride = level->stride;
    int count = 0, end = level->width - level->margin;
    for (int x = level->margin; x < end; x += floats ? LANES : BYTES) {
        uint64_t bits = floats
                            ? float_peaks(level->response + y * stride + x, stride, floor)
                            : byte_peaks(level->corners + y * stride + x, stride, (uint8_t)floor);
        for (; bits; bits &= bits - 1) {
            int column = x + __builtin_ctzll(bits) / (floats ? 4 : 1);
            columns[count] = (uint16_t)column;
            count += column < end;
        }
    }
    return count;
}

int ISA(gr_row_peaks)(uint16_t *columns, const gr_level *level, int y, float floor)
{
    return level->response ? row_peaks(columns, level, y, floor, true)
                           : row_peaks(columns, level, y, floor, false);
}
