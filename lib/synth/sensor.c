/* From clean layers to a camera's picture. */
#include "blend.h"
#include "look.h"

#include <string.h>

static void lay_over(gr_image *image, const gr_image *layer)
{
    size_t area = gr_image_area(image);
    const uint8_t *top = layer->pixels;
    uint8_t *out = image->pixels;
    for (size_t i = 0; i < area; i++, top += 4, out += 3) {
        int alpha = top[3];
        if (alpha == 255)
            memcpy(out, top, 3);
        else if (alpha)
            for (int channel = 0; channel < 3; channel++)
                out[channel] =
                    (uint8_t)((top[channel] * alpha + out[channel] * (255 - alpha)) / 255);
    }
}

/* `strength` is the deviation in eighths of a level; `lift` raises black, as glare does. */
static void add_noise(uint8_t *restrict bytes, const int8_t *restrict noise, size_t count,
                      int16_t strength, uint16_t lift)
{
    for (size_t i = 0; i < count; i++) {
        int16_t glare = (int16_t)((uint16_t)((255 - bytes[i]) * lift) >> 8);
        int16_t value = (int16_t)(bytes[i] + glare + ((int16_t)(noise[i] * strength + 128) >> 8));
        bytes[i] = (uint8_t)GR_CLAMP(value, 0, 255);
    }
}

int gr_photograph(gr_image *image, const gr_image *layer, const pattern_set *patterns, gr_rng *rng,
                  gr_error *err)
{
    lay_over(image, layer);
    float scale = (float)GR_MIN(image->width, image->height) / 320;
    float sigma = between(rng, 0.2f, gr_rng_chance(rng, 0.75f) ? 0.9f : 1.7f) * scale;
    if (sigma > 0.35f && gr_image_blur(image, sigma, err) < 0)
        return -1;
    int16_t strength = (int16_t)between(rng, 2, gr_rng_chance(rng, 0.75f) ? 20 : 50);
    uint16_t lift = (uint16_t)(gr_rng_chance(rng, 0.3f) ? between(rng, 0, 30) : 0);
    size_t row_bytes = 3 * (size_t)image->width;
    for (int row = 0; row < image->height; row++)
        add_noise(gr_image_at(image, 0, row), patterns->noise + gr_rng_below(rng, NOISE_BYTES),
                  row_bytes, strength, lift);
    return 0;
}
