/* Vectors of bytes, for *_tmpl.c files. */
#ifndef GRABAR_VEC_BYTES_H
#define GRABAR_VEC_BYTES_H

#include "vec.h"

#include <string.h>

enum { BYTES = 4 * LANES };
typedef uint8_t vb __attribute__((vector_size(BYTES)));

INLINE vb vb_read(const uint8_t *from)
{
    vb bytes;
    memcpy(&bytes, from, sizeof bytes);
    return bytes;
}

INLINE void vb_write(uint8_t *to, vb bytes)
{
    memcpy(to, &bytes, sizeof bytes);
}

/* The mean rounds up, and sums and differences stop at 255 and 0. The bits are one from each byte
 * of a comparison's result. vb_lookup takes indices under 16; not every CPU has it. */
#if LANES == 16 && defined __AVX512BW__
#define VB_OP(name, a, b) ((vb)_mm512_##name((__m512i)(a), (__m512i)(b)))
#define vb_bits(a) _mm512_movepi8_mask((__m512i)(a))
#define vb_lookup(table, indices) \
    VB_OP(shuffle_epi8, _mm512_broadcast_i32x4(_mm_loadu_si128((const void *)(table))), indices)
#elif LANES == 8 && defined __AVX2__
#define VB_OP(name, a, b) ((vb)_mm256_##name((__m256i)(a), (__m256i)(b)))
#define vb_bits(a) (uint32_t) _mm256_movemask_epi8((__m256i)(a))
#define vb_lookup(table, indices)                                                            \
    VB_OP(shuffle_epi8, _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(table))), \
          indices)
#else
INLINE uint64_t vb_bits(vb mask)
{
    uint64_t words[BYTES / 8], bits = 0;
    memcpy(words, &mask, sizeof mask);
    UNROLL
    for (size_t i = 0; i < GR_COUNT(words); i++)
        bits |= (words[i] & 0x8040201008040201U) * 0x0101010101010101U >> 56 << 8 * i;
    return bits;
}
#endif

#ifdef VB_OP
#define vb_mean(a, b) VB_OP(avg_epu8, a, b)
#define vb_min(a, b) VB_OP(min_epu8, a, b)
#define vb_max(a, b) VB_OP(max_epu8, a, b)
#define vb_add(a, b) VB_OP(adds_epu8, a, b)
#define vb_subtract(a, b) VB_OP(subs_epu8, a, b)
#elif defined GR_ISA_neon
#define vb_mean vrhaddq_u8
#define vb_min vminq_u8
#define vb_max vmaxq_u8
#define vb_add vqaddq_u8
#define vb_subtract vqsubq_u8
#define vb_lookup(table, indices) vqtbl1q_u8(vld1q_u8(table), indices)
#else
INLINE vb vb_mean(vb a, vb b)
{
    return (a | b) - ((a ^ b) >> 1);
}

INLINE vb vb_subtract(vb a, vb b)
{
    return (a - b) & (vb)(a >= b);
}

INLINE vb vb_min(vb a, vb b)
{
    return a - vb_subtract(a, b);
}

INLINE vb vb_max(vb a, vb b)
{
    return b + vb_subtract(a, b);
}

INLINE vb vb_add(vb a, vb b)
{
    return ~vb_subtract(~a, b);
}
#endif

#endif
