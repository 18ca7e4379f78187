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

void ISA(gr_convert_pixels)(gr_image *out, const gr_image *in)
{
    size_t count = gr_image_area(in);
    if (in->channels == 1 && out->channels == 3)
        convert(out->pixels, 3, in->pixels, 1, count);
    else if (in->channels == 1)
        convert(out->pixels, 4, in->pixels, 1, count);
    else if (in->channels == 3 && out->channels == 1)
        convert(out->pixels, 1, in->pixels, 3, count);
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
