/* SplitMix64 (Steele, Lea and Flood, 2014). */
#include <grabar/base.h>

#include <math.h>

uint64_t gr_rng_next(gr_rng *rng)
{
    uint64_t bits = rng->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

gr_rng gr_rng_make(uint64_t seed, uint64_t stream)
{
    gr_rng rng = {seed};
    rng.state = gr_rng_next(&rng) ^ stream;
    rng.state = gr_rng_next(&rng);
    return rng;
}

uint64_t gr_rng_below(gr_rng *rng, uint64_t bound)
{
    return gr_rng_next(rng) % bound;
}

float gr_rng_uniform(gr_rng *rng, float low, float high)
{
    return low + (high - low) * ((float)(gr_rng_next(rng) >> 40) * 0x1p-24f);
}

float gr_rng_normal(gr_rng *rng)
{
    float radius = sqrtf(-2 * logf(1 - gr_rng_uniform(rng, 0, 1)));
    return radius * cosf(gr_rng_uniform(rng, 0, 2 * (float)M_PI));
}

bool gr_rng_chance(gr_rng *rng, float probability)
{
    return gr_rng_uniform(rng, 0, 1) < probability;
}
