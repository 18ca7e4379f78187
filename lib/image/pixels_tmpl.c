/* Operations on single pixels, as loops that the compiler vectorises for each count of channels. */
#include "kernels.h"

#include "bytes.h"

typedef uint8_t bytes __attribute__((vector_size(4 * LANES)));

INLINE void convert(uint8_t *restrict out, size_t to, const uint8_t *restrict in, size_t from,
                    size_t count)
{
    for (size_t i = 0; i < count; i++, in += from, out += to) {
        if (to == 1) {
            out[0] = (uint8_t)((19595U * in[0] + 38470U * in[1] + 7471U * in[2] + 32768) >> 16);
            continue;
        }
        out[0] = in[0];
        out[1] = in[from == 1 ? 0 : 1];
        out[2] = in[from == 1 ? 0 : 2];
        if (to == 4)
            out[3] = 255;
    }
}

/* The compiler's own way to part three channels takes several times as long. */
INLINE void rgb_to_grey(uint8_t *restrict out, const uint8_t *restrict in, size_t count)
{
    size_t i = 0;
#if defined __AVX2__ && !defined GR_EMULATE_512
    const __m256i red_green = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, -1, 1, -1, 3, -1, 4, -1, 6, -1, 7, -1, 9, -1, 10, -1));
    const __m256i blue_green = _mm256_add_epi8(red_green, _mm256_set1_epi32(2));
    for (; i + 34 <= count; i += 32) { /* the last load reads into two more pixels */
        __m256i sums[4];
        __builtin_prefetch(in + GR_MIN(3 * i + 2048, 3 * count));
        __builtin_prefetch(in + GR_MIN(3 * i + 2112, 3 * count));
        UNROLL
        for (size_t k = 0; k < 4; k++) {
            const __m128i_u *four = (const __m128i_u *)(in + 3 * (i + 4 * k));
            __m256i pixels = _mm256_loadu2_m128i(four + 3, four);
            __m256i a = _mm256_madd_epi16(_mm256_shuffle_epi8(pixels, red_green),
                                          _mm256_set1_epi32(38470 / 2 << 16 | 19595));
            __m256i b = _mm256_madd_epi16(_mm256_shuffle_epi8(pixels, blue_green),
                                          _mm256_set1_epi32(38470 / 2 << 16 | 7471));
            sums[k] = _mm256_srli_epi32(_mm256_add_epi32(a, b), 15);
        }
        const __m256i zero = _mm256_setzero_si256();
        *(__m256i_u *)(out + i) =
            _mm256_packus_epi16(_mm256_avg_epu16(_mm256_packs_epi32(sums[0], sums[1]), zero),
                                _mm256_avg_epu16(_mm256_packs_epi32(sums[2], sums[3]), zero));
    }
#endif
    convert(out + i, 1, in + 3 * i, 3, count - i);
}

void ISA(gr_convert_pixels)(gr_image *out, const gr_image *in)
{
    size_t count = gr_image_area(in);
    if (in->channels == 1 && out->channels == 3)
        convert(out->pixels, 3, in->pixels, 1, count);
    else if (in->channels == 1)
        convert(out->pixels, 4, in->pixels, 1, count);
    else if (in->channels == 3 && out->channels == 1)
        rgb_to_grey(out->pixels, in->pixels, count);
    else if (in->channels == 3)
        convert(out->pixels, 4, in->pixels, 3, count);
    else if (out->channels == 1)
        convert(out->pixels, 1, in->pixels, 4, count);
    else
        convert(out->pixels, 3, in->pixels, 4, count);
}

INLINE void pick(uint8_t *restrict out, const uint8_t *restrict in, size_t step, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = in[i * step];
}

void ISA(gr_pick_channel)(gr_image *out, const gr_image *in, int channel)
{
    if (in->channels == 4)
        pick(out->pixels, in->pixels + channel, 4, gr_image_area(in));
    else if (in->channels == 3)
        pick(out->pixels, in->pixels + channel, 3, gr_image_area(in));
    else
        pick(out->pixels, in->pixels, 1, gr_image_area(in));
}

/* Masks are mostly flat, and a flat run needs one look-up. */
void ISA(gr_lookup_bytes)(uint8_t *out, const uint8_t *in, size_t count, const uint8_t *table)
{
    enum { WORDS = 4, RUN = 8 * WORDS };
    size_t i = 0;
    for (; i + RUN <= count; i += RUN) {
        uint64_t flat = in[i] * 0x0101010101010101U, differences = 0;
        UNROLL
        for (size_t w = 0; w < WORDS; w++) {
            uint64_t word;
            memcpy(&word, in + i + 8 * w, sizeof word);
            differences |= word ^ flat;
        }
        if (!differences) {
            memset(out + i, table[in[i]], RUN);
            continue;
        }
        UNROLL
        for (size_t j = 0; j < RUN; j++)
            out[i + j] = table[in[i + j]];
    }
    for (; i < count; i++)
        out[i] = table[in[i]];
}

void ISA(gr_threshold_bytes)(uint8_t *out, const uint8_t *in, size_t count, uint8_t level)
{
    size_t i = 0;
    for (; i + sizeof(bytes) <= count; i += sizeof(bytes)) {
        bytes some;
        memcpy(&some, in + i, sizeof some);
        some = (bytes)(some >= level);
        memcpy(out + i, &some, sizeof some);
    }
    for (; i < count; i++)
        out[i] = in[i] >= level ? 255 : 0;
}
