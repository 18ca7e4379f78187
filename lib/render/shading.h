/* Vector arithmetic for shaders, in *_tmpl.c files. Displayed colour is taken to be the square root
 * of linear light. */
#ifndef GRABAR_RENDER_SHADING_H
#define GRABAR_RENDER_SHADING_H

#include "base/vec.h"

#include <grabar/render.h>

typedef struct {
    vf x, y, z;
} vf3;

INLINE vf3 vf3_splat(gr_vec3 v)
{
    return (vf3){vf_splat(v.x), vf_splat(v.y), vf_splat(v.z)};
}

INLINE vf3 vf3_sub(vf3 a, vf3 b)
{
    return (vf3){a.x - b.x, a.y - b.y, a.z - b.z};
}

INLINE vf3 vf3_mul(vf3 a, vf3 b)
{
    return (vf3){a.x * b.x, a.y * b.y, a.z * b.z};
}

INLINE vf3 vf3_scale(vf3 a, vf factor)
{
    return (vf3){a.x * factor, a.y * factor, a.z * factor};
}

INLINE vf3 vf3_along(vf3 from, vf3 direction, vf amount)
{
    return (vf3){from.x + direction.x * amount, from.y + direction.y * amount,
                 from.z + direction.z * amount};
}

INLINE vf3 vf3_mix(vf3 a, vf3 b, vf share_of_b)
{
    return vf3_along(a, vf3_sub(b, a), share_of_b);
}

INLINE vf vf3_dot(vf3 a, vf3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE vf3 vf3_unit(vf3 a)
{
    return vf3_scale(a, 1 / vf_sqrt(vf3_dot(a, a) + 1e-20f));
}

INLINE vf vf_positive(vf value)
{
    return vf_max(value, vf_splat(0));
}

/* Held between 0 and 1. */
INLINE vf vf_saturate(vf value)
{
    return vf_min(vf_positive(value), vf_splat(1));
}

INLINE vf vf_magnitude(vf value)
{
    return (vf)((vi)value & 0x7fffffff);
}

/* `mask` is the result of a comparison. */
INLINE bool vi_any(vi mask)
{
    uint64_t pairs[LANES / 2], any = 0;
    __builtin_memcpy(pairs, &mask, sizeof pairs);
    UNROLL
    for (int i = 0; i < LANES / 2; i++)
        any |= pairs[i];
    return any;
}

INLINE vi vf_round_down(vf value)
{
    vi whole = __builtin_convertvector(value, vi);
    return whole + (__builtin_convertvector(whole, vf) > value);
}

INLINE vf vf_fraction(vf value)
{
    return value - __builtin_convertvector(vf_round_down(value), vf);
}

/* The same float field of LANES records that are `stride` bytes apart. */
INLINE vf vf_field(const float *first, size_t stride)
{
    vf lanes = {0};
    UNROLL
    for (int i = 0; i < LANES; i++)
        lanes[i] = *(const float *)((const char *)first + (size_t)i * stride);
    return lanes;
}

INLINE vf varying(const gr_varyings *fragments, int index)
{
    return vf_field(&fragments->values[index], sizeof *fragments);
}

INLINE vf3 varying3(const gr_varyings *fragments, int index)
{
    return (vf3){varying(fragments, index), varying(fragments, index + 1),
                 varying(fragments, index + 2)};
}

/* Schlick's stand-in for a power of the cosine to the half-way vector. */
INLINE vf highlight(vf3 normal, vf3 ray, gr_vec3 to_light, vf sharpness)
{
    vf cosine = vf_saturate(vf3_dot(normal, vf3_unit(vf3_sub(vf3_splat(to_light), ray))));
    vf lobe = cosine / (sharpness - sharpness * cosine + cosine);
    return lobe * lobe;
}

INLINE vf3 ambient_light(const gr_lighting *lighting, vf3 normal)
{
    return vf3_mix(vf3_splat(lighting->ground), vf3_splat(lighting->sky),
                   0.5f + 0.5f * vf3_dot(normal, vf3_splat(lighting->up)));
}

/* The three low bytes of each lane. */
INLINE vf3 unpack_bytes(vi packed)
{
    return (vf3){__builtin_convertvector(packed & 255, vf),
                 __builtin_convertvector(packed >> 8 & 255, vf),
                 __builtin_convertvector(packed >> 16 & 255, vf)};
}

INLINE vu display_byte(vf light)
{
    return (vu) __builtin_convertvector(vf_sqrt(vf_saturate(light)) * 255 + 0.5f, vi);
}

INLINE void store_colors(uint32_t *colors, vf3 light)
{
    vu packed = display_byte(light.x) | display_byte(light.y) << 8 | display_byte(light.z) << 16;
    __builtin_memcpy(colors, &packed, sizeof packed);
}

#endif
