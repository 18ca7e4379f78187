/* Vector arithmetic for shaders, in *_tmpl.c files. Displayed colour is taken to be the square root
 * of linear light. */
#ifndef GRABAR_RENDER_SHADING_H
#define GRABAR_RENDER_SHADING_H

#include "base/vec_math.h"
#include "geom/vec3.h"

#include <grabar/render.h>

/* The place of a struct's field among its floats. */
#define FIELD(type, field) (offsetof(type, field) / sizeof(float))

/* 1 / sqrt(value) to 0.2%: halving the exponent's bits, then one step of Newton's method. */
INLINE vf rough_rsqrt(vf value)
{
    vf guess = (vf)(0x5f375a86 - ((vi)value >> 1));
    return guess * (1.5f - 0.5f * value * guess * guess);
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

/* `mask` is the result of a comparison. */
INLINE vi vf_round_down(vf value)
{
    vi whole = __builtin_convertvector(value, vi);
    return whole + (__builtin_convertvector(whole, vf) > value);
}

INLINE vf vf_fraction(vf value)
{
    return value - __builtin_convertvector(vf_round_down(value), vf);
}

typedef float quad __attribute__((vector_size(16), aligned(4)));

/* Shuffle indices that do the same in every group of four lanes; 4 to 7 are the second vector's. */
#define IN_GROUP(group, i) (4 * (group) + (i) % 4 + (i) / 4 * LANES)
#define GROUP(g, a, b, c, d) IN_GROUP(g, a), IN_GROUP(g, b), IN_GROUP(g, c), IN_GROUP(g, d)
#define QUAD(q) (q)[0], (q)[1], (q)[2], (q)[3]
#if LANES == 16
#define GROUPS(...) \
    GROUP(0, __VA_ARGS__), GROUP(1, __VA_ARGS__), GROUP(2, __VA_ARGS__), GROUP(3, __VA_ARGS__)
#define JOIN(q)                                                 \
    {                                                           \
        QUAD((q)[0]), QUAD((q)[4]), QUAD((q)[8]), QUAD((q)[12]) \
    }
#elif LANES == 8
#define GROUPS(...) GROUP(0, __VA_ARGS__), GROUP(1, __VA_ARGS__)
#define JOIN(q) _mm256_set_m128((q)[4], (q)[0])
#else
#define GROUPS(...) GROUP(0, __VA_ARGS__)
#define JOIN(q)      \
    {                \
        QUAD((q)[0]) \
    }
#endif

/* Transposes each group of four lanes of four vectors. */
INLINE void transpose(vf v[4])
{
    vf low01 = vf_shuffle(v[0], v[1], GROUPS(0, 4, 1, 5)),
       high01 = vf_shuffle(v[0], v[1], GROUPS(2, 6, 3, 7));
    vf low23 = vf_shuffle(v[2], v[3], GROUPS(0, 4, 1, 5)),
       high23 = vf_shuffle(v[2], v[3], GROUPS(2, 6, 3, 7));
    v[0] = vf_shuffle(low01, low23, GROUPS(0, 1, 4, 5));
    v[1] = vf_shuffle(low01, low23, GROUPS(2, 3, 6, 7));
    v[2] = vf_shuffle(high01, high23, GROUPS(0, 1, 4, 5));
    v[3] = vf_shuffle(high01, high23, GROUPS(2, 3, 6, 7));
}

/* From four floats for each lane to a vector for each of the four. */
INLINE void spread_quads(vf out[4], const quad quads[LANES])
{
    UNROLL
    for (int i = 0; i < 4; i++)
        out[i] = (vf)JOIN(quads + i);
    transpose(out);
}

/* The first `count` floats, a multiple of 4, of LANES records that are `stride` bytes apart. */
INLINE void load_records(vf *out, int count, const void *first, size_t stride)
{
    UNROLL
    for (int field = 0; field < count; field += 4) {
        quad quads[LANES];
        UNROLL
        for (int i = 0; i < LANES; i++)
            __builtin_memcpy(
                &quads[i], (const char *)first + (size_t)i * stride + (size_t)field * sizeof(float),
                sizeof(quad));
        spread_quads(out + field, quads);
    }
}

/* The reverse of load_records. It overwrites the values. */
INLINE void store_records(void *first, size_t stride, vf *values, int count)
{
    UNROLL
    for (int field = 0; field < count; field += 4) {
        transpose(values + field);
        UNROLL
        for (int i = 0; i < LANES; i++)
            __builtin_memcpy((char *)first + (size_t)i * stride + (size_t)field * sizeof(float),
                             (float *)&values[field + i % 4] + (i & ~3), sizeof(quad));
    }
}

INLINE vf3 vf3_from(const vf *values)
{
    return (vf3){values[0], values[1], values[2]};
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
