/* A shuffle with no table and no state, so that any step of a run can be computed on its own: a
 * Feistel network permutes the next power of four, and is repeated until it lands in range. */
#include <grabar/train.h>

enum { ROUNDS = 6 };

size_t gr_epoch_order(size_t count, uint64_t draw, uint64_t seed)
{
    gr_rng epoch = gr_rng_make(seed, draw / count);
    uint64_t key = gr_rng_next(&epoch), index = draw % count;
    int half = 1;
    while ((count - 1) >> half >> half)
        half++;
    uint64_t mask = ((uint64_t)1 << half) - 1;
    do {
        for (int round = 0; round < ROUNDS; round++) {
            gr_rng mixer = gr_rng_make(key + round, index & mask);
            index = (index & mask) << half | ((index >> half ^ gr_rng_next(&mixer)) & mask);
        }
    } while (index >= count);
    return index;
}
