/* From clean layers to a camera's picture. */
#include "base/vec.h"
#include "blend.h"
#include "look.h"

#include <stdlib.h>
#include <string.h>

enum { SHADOW_CELLS = 20 };

/* In this form it compiles to a vector minimum and maximum. */
INLINE uint8_t to_byte(int16_t value)
{
    int16_t positive = (int16_t)GR_MAX(value, (int16_t)0);
    int16_t held = (int16_t)GR_MIN(positive, (int16_t)255);
    return (uint8_t)held;
}

static void darken(uint8_t *restrict bytes, const uint8_t *restrict shade, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)((uint16_t)(bytes[i] * (256 - shade[i])) >> 8);
}

/* The layer's outline, coarse and shifted, falls on the backdrop as a soft shadow. */
static int cast_shadow(gr_image *image, const gr_image *layer, gr_image *spare, gr_rng *rng,
                       gr_error *err)
{
    uint8_t cells[SHADOW_CELLS][SHADOW_CELLS][3];
    gr_vec3 shift = jitter3(rng, 0.2f);
    float depth = between(rng, 0.15f, 0.6f);
    for (int row = 0; row < SHADOW_CELLS; row++)
        for (int column = 0; column < SHADOW_CELLS; column++) {
            int x = (int)((((float)column + 0.5f) / SHADOW_CELLS + shift.x) * (float)layer->width);
            int y = (int)((((float)row + 0.5f) / SHADOW_CELLS + shift.y) * (float)layer->height);
            uint8_t alpha = gr_image_at(layer, GR_CLAMP(x, 0, layer->width - 1),
                                        GR_CLAMP(y, 0, layer->height - 1))[3];
            memset(cells[row][column], (int)(depth * (float)alpha), 3);
        }
    gr_image shadow = {SHADOW_CELLS, SHADOW_CELLS, 3, (uint8_t *)cells};
    if (gr_image_blur(&shadow, between(rng, 0.6f, 1.4f), err) < 0 ||
        gr_image_resize(spare, &shadow, NULL, err) < 0)
        return -1;
    darken(image->pixels, spare->pixels, gr_image_bytes(image));
    return 0;
}

static void blend_pixels(uint8_t *restrict out, const uint8_t *restrict top, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint16_t alpha = (uint16_t)(top[4 * i + 3] + (top[4 * i + 3] >> 7));
        UNROLL
        for (size_t channel = 0; channel < 3; channel++)
            out[3 * i + channel] = (uint8_t)((uint16_t)(top[4 * i + channel] * alpha +
                                                        out[3 * i + channel] * (256 - alpha)) >>
                                             8);
    }
}

/* Each byte moves `share` 128ths of the way to the other's; a negative share moves it away. */
static void pull(uint8_t *restrict bytes, const uint8_t *restrict other, size_t count,
                 int16_t share)
{
    for (size_t i = 0; i < count; i++) {
        int16_t value = (int16_t)(bytes[i] + ((int16_t)((other[i] - bytes[i]) * share + 64) >> 7));
        bytes[i] = to_byte(value);
    }
}

/* Motion: averages the picture with copies of itself, moved equally both ways. */
static void smear(gr_image *image, gr_image *spare, float length, gr_rng *rng)
{
    float angle = between(rng, 0, GR_PI);
    memcpy(spare->pixels, image->pixels, gr_image_bytes(image));
    for (int copy = 0; copy < 4; copy++) {
        float shift = length * (copy < 2 ? 0.25f : 0.5f) * (copy % 2 ? -1.0f : 1.0f);
        int dx = (int)lroundf(shift * cosf(angle)), dy = (int)lroundf(shift * sinf(angle));
        for (int row = GR_MAX(-dy, 0); row < image->height - GR_MAX(dy, 0); row++)
            pull(gr_image_at(image, GR_MAX(-dx, 0), row),
                 gr_image_at(spare, GR_MAX(dx, 0), row + dy), 3 * (size_t)(image->width - abs(dx)),
                 (int16_t)(128 / (copy + 2)));
    }
}

/* Either soft focus, motion, or the halos of a camera that sharpens. */
static int defocus(gr_image *image, gr_image *spare, gr_rng *rng, gr_error *err)
{
    float scale = (float)GR_MIN(image->width, image->height) / 320, choice = between(rng, 0, 1);
    if (choice < 0.5f)
        return gr_image_blur(image, between(rng, 0.4f, choice < 0.3f ? 1 : 2.2f) * scale, err);
    if (choice < 0.65f) {
        smear(image, spare, between(rng, 2, 7) * scale, rng);
    } else if (choice < 0.75f) {
        memcpy(spare->pixels, image->pixels, gr_image_bytes(image));
        if (gr_image_blur(spare, 1.2f * scale, err) < 0)
            return -1;
        pull(image->pixels, spare->pixels, gr_image_bytes(image), (int16_t)between(rng, -120, -30));
    }
    return 0;
}

/* `strength` is the deviation in eighths of a level. `lift` raises black, as glare does, or if it
 * is negative crushes the shadows. */
static void add_noise(uint8_t *restrict bytes, const int8_t *restrict noise, size_t count,
                      int16_t strength, int16_t lift)
{
    for (size_t i = 0; i < count; i++) {
        int16_t change = (int16_t)((255 - bytes[i]) * lift + noise[i] * strength + 128);
        int16_t value = (int16_t)(bytes[i] + (change >> 8));
        bytes[i] = to_byte(value);
    }
}

static int compress(gr_image *image, int quality, gr_error *err)
{
    size_t size;
    gr_image decoded;
    void *jpeg = gr_jpeg_encode(image, quality, &size, err);
    int status = jpeg ? gr_image_decode(&decoded, jpeg, size, 3, err) : -1;
    free(jpeg);
    if (status < 0)
        return -1;
    memcpy(image->pixels, decoded.pixels, gr_image_bytes(image));
    gr_image_free(&decoded);
    return 0;
}

int ISA(gr_photograph)(gr_image *image, const gr_image *layer, gr_image *spare,
                       const pattern_set *patterns, gr_rng *rng, gr_error *err)
{
    if (gr_rng_chance(rng, 0.3f) && cast_shadow(image, layer, spare, rng, err) < 0)
        return -1;
    blend_pixels(image->pixels, layer->pixels, gr_image_area(image));
    if (defocus(image, spare, rng, err) < 0)
        return -1;
    int16_t strength = (int16_t)between(rng, 1, gr_rng_chance(rng, 0.75f) ? 18 : 50);
    int16_t lift = (int16_t)(gr_rng_chance(rng, 0.06f) ? between(rng, 20, 55) : jitter(rng, 36));
    for (int row = 0; row < image->height; row++)
        add_noise(gr_image_at(image, 0, row), patterns->noise + gr_rng_below(rng, NOISE_BYTES),
                  3 * (size_t)image->width, strength, lift);
    return gr_rng_chance(rng, 0.15f) ? compress(image, (int)between(rng, 25, 80), err) : 0;
}
