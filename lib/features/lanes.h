/* For the kernels that give each point a lane. */
#ifndef GRABAR_FEATURES_LANES_H
#define GRABAR_FEATURES_LANES_H

#include "stages.h"

#include "base/vec_math.h"
#include "image/bytes.h"

typedef struct {
    vf x, y;
} vxy;

INLINE vf byte_of(vu words, int byte)
{
    return vi_to_float((vi)(words >> 8 * byte & 255));
}

/* Zero becomes the x axis. */
INLINE vxy unit_of(vxy v)
{
    v.x += 1e-12f;
    vf inverse = 1 / vf_sqrt(v.x * v.x + v.y * v.y + 1e-30f);
    return (vxy){v.x * inverse, v.y * inverse};
}

/* Where (x, y) lies in a frame with this origin and this x axis. */
INLINE vxy place_in(vxy origin, vxy axis, float x, float y)
{
    return (vxy){origin.x + axis.x * x - axis.y * y, origin.y + axis.y * x + axis.x * y};
}

INLINE vxy batch_points(const gr_batch *batch, int lane)
{
    return (vxy){vf_load(batch->x + lane), vf_load(batch->y + lane)};
}

INLINE void batch_set_axis(gr_batch *batch, int lane, vxy axis)
{
    vf_store(batch->cos + lane, axis.x);
    vf_store(batch->sin + lane, axis.y);
}

INLINE void batch_set_word(gr_batch *batch, int lane, int word, vu bits)
{
    memcpy(batch->words[word] + lane, &bits, sizeof bits);
}

/* Shifts a test's outcome into `bits`, and stores them after every 32nd. */
INLINE vu batch_add_bit(gr_batch *batch, int lane, int test, vu bits, vi outcome)
{
    bits = bits + bits - (vu)outcome;
    if (test % 32 == 31)
        batch_set_word(batch, lane, test / 32, bits);
    return bits;
}

#endif
