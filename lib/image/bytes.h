/* Vectors of floats to and from bytes, for *_tmpl.c files. */
#ifndef GRABAR_IMAGE_BYTES_H
#define GRABAR_IMAGE_BYTES_H

#include "base/vec.h"

#include <string.h>

#if LANES == 16 && defined __AVX512F__
#define vi_load_bytes(from) ((vi)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)(from))))
#define vi_store_bytes(to, v) _mm_storeu_si128((void *)(to), _mm512_cvtepi32_epi8((__m512i)(v)))
#define vu_gather(base, offsets) ((vu)_mm512_i32gather_epi32((__m512i)(offsets), base, 1))
#elif LANES == 8 && defined __AVX2__
#define vi_load_bytes(from) ((vi)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)(from))))
#define vu_gather(base, offsets) \
    ((vu)_mm256_i32gather_epi32((const void *)(base), (__m256i)(offsets), 1))

INLINE void vi_store_bytes(uint8_t *to, vi value)
{
    __m128i halves = _mm_packus_epi32(_mm256_castsi256_si128((__m256i)value),
                                      _mm256_extracti128_si256((__m256i)value, 1));
    _mm_storel_epi64((void *)to, _mm_packus_epi16(halves, halves));
}
#else
typedef uint8_t vi_bytes __attribute__((vector_size(LANES)));
typedef uint16_t vi_shorts __attribute__((vector_size(2 * LANES)));

INLINE vi vi_load_bytes(const uint8_t *from)
{
    vi_bytes bytes;
    memcpy(&bytes, from, sizeof bytes);
    return __builtin_convertvector(__builtin_convertvector(bytes, vi_shorts), vi);
}

/* The lanes are 0..255. */
INLINE void vi_store_bytes(uint8_t *to, vi value)
{
    vi_bytes bytes = __builtin_convertvector(__builtin_convertvector(value, vi_shorts), vi_bytes);
    memcpy(to, &bytes, sizeof bytes);
}

/* The four bytes at each byte offset. */
INLINE vu vu_gather(const void *base, vi offsets)
{
    vu words = {0};
    UNROLL
    for (int i = 0; i < LANES; i++) {
        uint32_t word;
        memcpy(&word, (const char *)base + offsets[i], sizeof word);
        words[i] = word;
    }
    return words;
}
#endif

INLINE vf vi_to_float(vi value)
{
    return __builtin_convertvector(value, vf);
}

INLINE vi vf_truncate(vf value)
{
    return __builtin_convertvector(value, vi);
}

#endif
