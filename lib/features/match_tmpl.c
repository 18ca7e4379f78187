/* Distances between descriptors, a few of one set against vectors of the other. */
#include "match.h"

#include "base/vec_bytes.h"

enum { ROWS = GR_SEARCH_ROWS, BLOCK = GR_SEARCH_BLOCK, COLUMNS = 2, NUMBERS = 64 };

INLINE const uint8_t *descriptor_of(const gr_features *features, int point)
{
    return features->descriptors +
           (size_t)GR_MIN(point, features->count - 1) * features->descriptor_bytes;
}

/* A nibble is kept in the form that counts its differences from others soonest. */
#ifdef vb_lookup
INLINE void prepare_nibble(uint8_t prepared[16], int nibble)
{
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    const vb nibbles = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    vb table = vb_lookup(counts, nibbles ^ (uint8_t)nibble);
    memcpy(prepared, &table, 16);
}
#define bits_apart vb_lookup
#else
INLINE void prepare_nibble(uint8_t prepared[16], int nibble)
{
    memset(prepared, nibble, 16);
}

INLINE vb bits_apart(const uint8_t prepared[16], vb others)
{
    vu bits = (vu)(others ^ (BYTES == 16 ? vb_read(prepared) : (vb){0} + prepared[0]));
    bits -= bits >> 1 & 0x05050505;
    return (vb)((bits & 0x03030303) + (bits >> 2 & 0x03030303));
}
#endif

typedef uint8_t nibble_row[ROWS][16];

/* Sums stop at 255, which no `second` is over. Inlined, they would not stay in registers. */
static __attribute__((noinline)) void count_bits(uint8_t out[ROWS][COLUMNS * BYTES],
                                                 nibble_row *nibbles, const uint8_t *others,
                                                 size_t parts)
{
    vb sums[ROWS * COLUMNS] = {0};
    do {
        UNROLL
        for (size_t i = 0; i < GR_COUNT(sums); i++)
            sums[i] = vb_add(sums[i], bits_apart((*nibbles)[i / COLUMNS],
                                                 vb_read(others + i % COLUMNS * BYTES)));
        nibbles++;
        others += BLOCK;
    } while (--parts);
    UNROLL
    for (size_t i = 0; i < GR_COUNT(sums); i++)
        vb_write(out[i / COLUMNS] + i % COLUMNS * BYTES, sums[i]);
}

INLINE void offer_bytes(gr_nearest *nearest, const gr_features *b, int first, const uint8_t *lanes)
{
    uint64_t nearer = vb_bits((vb)(vb_read(lanes) < (uint8_t)nearest->second));
    for (; nearer; nearer &= nearer - 1) {
        int lane = __builtin_ctzll(nearer);
        if (first + lane < b->count)
            gr_nearest_offer(nearest, b->points, first + lane, lanes[lane]);
    }
}

void ISA(gr_search_bits)(const gr_search *search, int from, int to)
{
    size_t parts = 2 * search->a->descriptor_bytes;
    for (int point = from; point < to; point += ROWS) {
        nibble_row nibbles[2 * NUMBERS];
        for (int r = 0; r < ROWS; r++) {
            const uint8_t *descriptor = descriptor_of(search->a, point + r);
            for (size_t part = 0; part < parts; part++)
                prepare_nibble(nibbles[part][r], descriptor[part / 2] >> part % 2 * 4 & 15);
        }
        for (int first = 0; first < search->b->count; first += COLUMNS * BYTES) {
            const uint8_t *others = (const uint8_t *)search->blocks +
                                    (size_t)(first - first % BLOCK) * parts + first % BLOCK;
            uint8_t sums[ROWS][COLUMNS * BYTES];
            count_bits(sums, nibbles, others, parts);
            for (int r = 0; r < ROWS; r++)
                for (int lane = 0; lane < COLUMNS * BYTES; lane += BYTES)
                    offer_bytes(&search->nearest[point + r], search->b, first + lane,
                                sums[r] + lane);
        }
    }
}

INLINE void offer_floats(gr_nearest *nearest, const gr_features *b, int first, vf distances)
{
    if (!vi_any(distances < (float)nearest->second))
        return;
    float lanes[LANES];
    vf_store(lanes, distances);
    for (int lane = 0; lane < GR_MIN(LANES, b->count - first); lane++)
        gr_nearest_offer(nearest, b->points, first + lane, (int)lanes[lane]);
}

/* |a - b|^2 = |a|^2 + |b|^2 - 2 a.b, in whole numbers small enough for floats to be exact. */
void ISA(gr_search_numbers)(const gr_search *search, int from, int to)
{
    for (int point = from; point < to; point += ROWS) {
        float numbers[NUMBERS][ROWS], squares[ROWS] = {0};
        for (int r = 0; r < ROWS; r++) {
            const int8_t *descriptor = (const int8_t *)descriptor_of(search->a, point + r);
            for (int part = 0; part < NUMBERS; part++) {
                numbers[part][r] = (float)(-2 * descriptor[part]);
                squares[r] += (float)(descriptor[part] * descriptor[part]);
            }
        }
        for (int first = 0; first < search->b->count; first += COLUMNS * LANES) {
            const float *others = (const float *)search->blocks +
                                  (size_t)(first - first % BLOCK) * NUMBERS + first % BLOCK;
            vf sums[ROWS * COLUMNS] = {0}, their_squares[COLUMNS] = {0};
            for (size_t part = 0; part < NUMBERS; part++, others += BLOCK) {
                UNROLL
                for (size_t i = 0; i < GR_COUNT(sums); i++) {
                    vf other = vf_load(others + i % COLUMNS * LANES);
                    sums[i] += numbers[part][i / COLUMNS] * other;
                    if (i < COLUMNS)
                        their_squares[i] += other * other;
                }
            }
            UNROLL
            for (int i = 0; i < ROWS * COLUMNS; i++)
                offer_floats(&search->nearest[point + i / COLUMNS], search->b,
                             first + i % COLUMNS * LANES,
                             sums[i] + their_squares[i % COLUMNS] + squares[i / COLUMNS]);
        }
    }
}

INLINE int distance_between(const uint8_t *a, const uint8_t *b, gr_detector detector)
{
    int sum = 0;
    if (detector == GR_DETECTOR_KAZE) {
        for (int i = 0; i < NUMBERS; i++) {
            int16_t difference = (int16_t)((int8_t)a[i] - (int8_t)b[i]);
            sum += difference * difference;
        }
        return sum;
    }
    for (int i = 0; i < (detector == GR_DETECTOR_ORB ? 32 : 64); i += 8) {
        uint64_t x, y;
        memcpy(&x, a + i, sizeof x);
        memcpy(&y, b + i, sizeof y);
        sum += __builtin_popcountll(x ^ y);
    }
    return sum;
}

void ISA(gr_search_among)(const gr_search *search, int point, const int *others, int count)
{
    const uint8_t *own = descriptor_of(search->a, point);
    for (int i = 0; i < count; i++)
        gr_nearest_offer(
            &search->nearest[point], search->b->points, others[i],
            distance_between(own, descriptor_of(search->b, others[i]), search->a->detector));
}
