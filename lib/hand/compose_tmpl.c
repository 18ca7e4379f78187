/* The pixel loops of compositing. */
#include "compose_kernels.h"

#include "base/vec.h"

/* The edge fades inside the hand: a fade outside it would uncover a halo of background. */
static const float FADE_FROM = 0.4F, FADE_TO = 0.9F;

void ISA(gr_cut_matte)(gr_matte *matte, float strength)
{
    uint8_t *restrict alpha = matte->alpha.pixels;
    const uint8_t *front = matte->front.pixels, *votes = matte->votes.pixels;
    const uint8_t *weights = matte->weights.pixels;
    for (size_t i = 0, count = gr_image_area(&matte->alpha); i < count; i++) {
        /* A pixel's own word counts for a little, which decides where nothing else is near. */
        float share =
            ((float)votes[i] + (float)front[i] * (0.5F / 255)) / ((float)weights[i] + 0.5F);
        float hidden = (share - FADE_FROM) * (1 / (FADE_TO - FADE_FROM));
        hidden = GR_CLAMP(hidden, 0.0F, 1.0F);
        alpha[i] = (uint8_t)(int)((float)alpha[i] * (1 - strength * hidden) + 0.5F);
    }
}

INLINE void blend(uint8_t *restrict rgb, const uint8_t *colors, size_t step, const uint8_t *alpha,
                  size_t count)
{
    for (size_t i = 0; i < count; i++) {
        UNROLL
        for (size_t c = 0; c < 3; c++) {
            uint16_t sum = (uint16_t)(colors[step * i + c] * alpha[i] +
                                      rgb[3 * i + c] * (255 - alpha[i]) + 127);
            rgb[3 * i + c] = (uint8_t)(sum / 255);
        }
    }
}

void ISA(gr_blend_row)(uint8_t *rgb, const uint8_t *rgba, const gr_color *flat,
                       const uint8_t *alpha, size_t count)
{
    if (flat)
        blend(rgb, (const uint8_t[]){flat->r, flat->g, flat->b}, 0, alpha, count);
    else
        blend(rgb, rgba, 4, alpha, count);
}
