/* The vector header. A file named *_tmpl.c is compiled once per instruction set, and names what
 * it exports with ISA(). The compiler's vector types give the arithmetic: a * b + c is fused. */
#ifndef GRABAR_VEC_H
#define GRABAR_VEC_H

#include <grabar/base.h>

#if defined GR_ISA_avx512
#define ISA(name) name##_avx512
#elif defined GR_ISA_avx2
#define ISA(name) name##_avx2
#elif defined GR_ISA_neon
#define ISA(name) name##_neon
#else
#define ISA(name) name##_portable
#endif

/* GR_EMULATE_512 gives the AVX2 build AVX-512's shape, so that any CI machine can test it. */
#if defined GR_ISA_avx512 || (defined GR_ISA_avx2 && defined GR_EMULATE_512)
#pragma GCC diagnostic ignored "-Wpsabi"
#define LANES 16
#define VECTOR_REGISTERS 32
#define EVERY_OTHER(i)                                                                             \
    i, i + 2, i + 4, i + 6, i + 8, i + 10, i + 12, i + 14, i + 16, i + 18, i + 20, i + 22, i + 24, \
        i + 26, i + 28, i + 30
#elif defined GR_ISA_avx2
#define LANES 8
#define VECTOR_REGISTERS 16
#define EVERY_OTHER(i) i, i + 2, i + 4, i + 6, i + 8, i + 10, i + 12, i + 14
#else
#define LANES 4
#ifdef GR_ISA_neon
#define VECTOR_REGISTERS 32
#else
#define VECTOR_REGISTERS 16
#endif
#define EVERY_OTHER(i) i, i + 2, i + 4, i + 6
#endif

#define INLINE static inline __attribute__((always_inline, unused))
#define UNROLL _Pragma("GCC unroll 32")

typedef float vf __attribute__((vector_size(4 * LANES)));
typedef int32_t vi __attribute__((vector_size(4 * LANES)));
typedef uint32_t vu __attribute__((vector_size(4 * LANES)));
typedef float vf_unaligned __attribute__((vector_size(4 * LANES), aligned(4)));

INLINE vf vf_load(const float *from)
{
    return *(const vf_unaligned *)from;
}

INLINE void vf_store(float *to, vf value)
{
    *(vf_unaligned *)to = value;
}

INLINE vf vf_splat(float value)
{
    return value - (vf){0};
}

/* The first `count` lanes, or all when there are more; the others read as zero. */
INLINE vf vf_load_some(const float *from, size_t count)
{
    if (count >= LANES)
        return vf_load(from);
    float lanes[LANES] = {0};
    __builtin_memcpy(lanes, from, count * sizeof *from);
    return vf_load(lanes);
}

INLINE void vf_store_some(float *to, vf value, size_t count)
{
    if (count >= LANES) {
        vf_store(to, value);
        return;
    }
    float lanes[LANES];
    vf_store(lanes, value);
    __builtin_memcpy(to, lanes, count * sizeof *to);
}

/* `mask` is the result of a comparison. */
INLINE vf vf_select(vi mask, vf yes, vf no)
{
    return (vf)((mask & (vi)yes) | (~mask & (vi)no));
}

/* 0, 1, 2, ... */
INLINE vi vi_lanes(void)
{
    vi lanes = {0};
    UNROLL
    for (int i = 0; i < LANES; i++)
        lanes[i] = i;
    return lanes;
}

INLINE float vf_sum(vf value)
{
    float sum = 0;
    UNROLL
    for (int i = 0; i < LANES; i++)
        sum += value[i];
    return sum;
}

#ifdef __clang__
#define vf_shuffle(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define vf_shuffle(a, b, ...) __builtin_shuffle(a, b, (vi){__VA_ARGS__})
#endif

/* Lane i is the sum of the lanes of values[i]. Overwrites the values. */
INLINE vf vf_sums(vf values[LANES])
{
    UNROLL
    for (int i = 0; i < LANES - 1; i++) {
        /* A tournament, each winner going to the back of a circular queue. */
        vf a = values[2 * i % LANES], b = values[(2 * i + 1) % LANES];
        values[i] = vf_shuffle(a, b, EVERY_OTHER(0)) + vf_shuffle(a, b, EVERY_OTHER(1));
    }
    return values[LANES - 2];
}

/* The operations that vector types cannot spell. */
#if LANES == 16 && defined __AVX512F__
#include <immintrin.h>
#define vf_max _mm512_max_ps
#define vf_min _mm512_min_ps
#define vf_sqrt _mm512_sqrt_ps
#define vi_any(bits) (_mm512_test_epi32_mask((__m512i)(bits), (__m512i)(bits)) != 0)
#elif LANES == 8 && defined __AVX2__
#include <immintrin.h>
#define vf_max _mm256_max_ps
#define vf_min _mm256_min_ps
#define vf_sqrt _mm256_sqrt_ps
#define vi_any(bits) (!_mm256_testz_si256((__m256i)(bits), (__m256i)(bits)))
#elif defined GR_ISA_neon
#include <arm_neon.h>
#define vf_max vmaxq_f32
#define vf_min vminq_f32
#define vf_sqrt vsqrtq_f32
#define vi_any(bits) (vmaxvq_u32((uint32x4_t)(bits)) != 0)
#else
INLINE vf vf_max(vf a, vf b)
{
    return vf_select(a > b, a, b);
}

INLINE vf vf_min(vf a, vf b)
{
    return vf_select(a < b, a, b);
}

/* Whether any bit is set. */
INLINE bool vi_any(vi bits)
{
    uint64_t pairs[LANES / 2], any = 0;
    __builtin_memcpy(pairs, &bits, sizeof pairs);
    UNROLL
    for (int i = 0; i < LANES / 2; i++)
        any |= pairs[i];
    return any;
}

INLINE vf vf_sqrt(vf value)
{
    for (int i = 0; i < LANES; i++)
        value[i] = __builtin_sqrtf(value[i]);
    return value;
}
#endif

#endif
