/* The loops over every pixel and every code, written for the compiler to vectorise. */
#include "stages.h"

#include "base/vec.h"

#include <string.h>

enum { REACH = 3, SIDE = 2 * REACH + 1, WINDOW = SIDE * SIDE };
/* A pixel is dark below these percentages of the mean of its window. */
enum { FAINT_PERCENT = 94, STRONG_PERCENT = 72 };

/* One bit from each of 64 bytes, which are 0 or 255. */
INLINE uint64_t pack(const uint8_t *bytes)
{
#if defined GR_ISA_avx512
    return _mm512_movepi8_mask(_mm512_loadu_si512(bytes));
#elif defined GR_ISA_avx2 && LANES == 8
    const __m256i_u *halves = (const __m256i_u *)bytes;
    return (uint32_t)_mm256_movemask_epi8(halves[0]) |
           (uint64_t)(uint32_t)_mm256_movemask_epi8(halves[1]) << 32;
#else
    uint64_t bits = 0;
    UNROLL
    for (size_t i = 0; i < 8; i++) {
        uint64_t word;
        memcpy(&word, bytes + 8 * i, sizeof word);
        bits |= (word & 0x8040201008040201U) * 0x0101010101010101U >> 56 << 8 * i;
    }
    return bits;
#endif
}

INLINE void slide(int16_t *restrict columns, const uint8_t *entering, const uint8_t *leaving,
                  int width)
{
    for (int x = 0; x < width; x++)
        columns[x] = (int16_t)(columns[x] + entering[x] - leaving[x]);
}

INLINE void compare(uint8_t *restrict faint, uint8_t *restrict strong, const int16_t *columns,
                    const uint8_t *row, int width, int16_t margin)
{
    for (int x = 0; x < width; x++) {
        int16_t sum = (int16_t)-margin;
        UNROLL
        for (int i = -REACH; i <= REACH; i++)
            sum = (int16_t)(sum + columns[x + i]);
        faint[x] = (int16_t)(row[x] * (100 * WINDOW / FAINT_PERCENT)) < sum ? 255 : 0;
        strong[x] = (int16_t)(row[x] * (100 * WINDOW / STRONG_PERCENT)) < sum ? 255 : 0;
    }
}

void ISA(gr_mark_dark)(const gr_bit_plane planes[GR_PLANES], const gr_image *grey, int noise,
                       void *scratch)
{
    int width = grey->width, last = grey->height - 1, padded = GR_ROUND_UP(width, 64);
    uint8_t *marks = memset(scratch, 0, GR_DARK_SCRATCH(width));
    int16_t *columns = (int16_t *)scratch + padded + 32;
    for (int y = -REACH - 1; y < REACH; y++)
        slide(columns, gr_image_at(grey, 0, GR_CLAMP(y, 0, last)), marks, width);
    for (int y = 0; y <= last; y++) {
        slide(columns, gr_image_at(grey, 0, GR_MIN(y + REACH, last)),
              gr_image_at(grey, 0, GR_MAX(y - REACH - 1, 0)), width);
        for (int i = 1; i <= REACH; i++) {
            columns[-i] = columns[0];
            columns[width - 1 + i] = columns[width - 1];
        }
        compare(marks, marks + padded, columns, gr_image_at(grey, 0, y), width,
                (int16_t)(noise * WINDOW));
        for (int plane = 0; plane < GR_PLANES; plane++) {
            uint64_t *words = gr_plane_row(&planes[plane], y);
            for (int x = 0; x < padded; x += 64)
                *words++ = pack(marks + plane * padded + x);
        }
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
