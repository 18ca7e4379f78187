/* Small blending and sampling functions that all of lib/synth uses. */
#ifndef GRABAR_SYNTH_BLEND_H
#define GRABAR_SYNTH_BLEND_H

#include <grabar/geom.h>

static inline float mix(float a, float b, float share_of_b)
{
    return a + (b - a) * share_of_b;
}

/* Goes smoothly from 0 at `from` to 1 at `to`, which may be the lower of the two. */
static inline float ramp(float from, float to, float x)
{
    float t = (x - from) / (to - from);
    t = GR_CLAMP(t, 0.0f, 1.0f);
    return t * t * (3 - 2 * t);
}

static inline float between(gr_rng *rng, float low, float high)
{
    return gr_rng_uniform(rng, low, high);
}

/* From -reach to reach, and most often near 0. */
static inline float jitter(gr_rng *rng, float reach)
{
    float first = between(rng, 0, reach);
    return first - between(rng, 0, reach);
}

static inline gr_vec3 jitter3(gr_rng *rng, float reach)
{
    float x = jitter(rng, reach), y = jitter(rng, reach);
    return gr_v3(x, y, jitter(rng, reach));
}

static inline gr_vec3 grey(float level)
{
    return gr_v3(level, level, level);
}

#endif
