#include <grabar/looks.h>

enum { SAMPLING_STRIDE = 37 };

void gr_grading_set_colour(gr_grading *g, float saturation, float hue)
{
    float along = saturation * cosf(hue), across = saturation * sinf(hue) / sqrtf(3);
    for (int c = 0; c < 3; c++) {
        g->matrix[c][c] = (1 - along) / 3 + along;
        g->matrix[c][(c + 1) % 3] = (1 - along) / 3 - across;
        g->matrix[c][(c + 2) % 3] = (1 - along) / 3 + across;
    }
}

gr_grading gr_grading_choose(bool strong, gr_rng *rng)
{
    float brightness = gr_rng_factor(rng, strong ? 1.4f : 1.3f);
    gr_grading g = {.gamma = strong ? gr_rng_factor(rng, 1.4f) : 1,
                    .contrast = gr_rng_factor(rng, 1.3f)};
    float saturation = strong ? 0.9f * gr_rng_factor(rng, 1.6f) : 1;
    gr_grading_set_colour(&g, saturation, strong ? gr_rng_normal(rng) * 8 * GR_DEGREES : 0);
    for (int c = 0; c < 3; c++)
        g.gain[c] = brightness * (strong ? gr_rng_factor(rng, c == 1 ? 1.05f : 1.14f) : 1);
    g.noise = strong && gr_rng_chance(rng, 0.3f) ? gr_rng_uniform(rng, 0, 12) : 0;
    return g;
}

float gr_mean_level(const gr_image *image)
{
    size_t sum = 0, bytes = gr_image_bytes(image), count = GR_DIV_UP(bytes, SAMPLING_STRIDE);
    for (size_t i = 0; i < bytes; i += SAMPLING_STRIDE)
        sum += image->pixels[i];
    return (float)sum / (float)count / 255;
}

void gr_grade(gr_image *image, gr_grading g, gr_rng *rng)
{
    enum { ONE = 256, BELOW = 256, LEVELS = 768 }; /* the curves also clamp */
    uint8_t curves[3][LEVELS];
    int matrix[3][3], noise = (int)(2 * g.noise);
    float mean = gr_mean_level(image);
    for (int c = 0; c < 3; c++) {
        for (int i = 0; i < LEVELS; i++) {
            float level = powf((float)GR_CLAMP(i - BELOW, 0, 255) / 255, g.gamma);
            level = 255 * g.gain[c] * (mean + (level - mean) * g.contrast) + 0.5f;
            curves[c][i] = (uint8_t)GR_CLAMP(level, 0, 255);
        }
        for (int from = 0; from < 3; from++)
            matrix[c][from] = (int)lroundf(g.matrix[c][from] * ONE);
    }
    uint64_t bits = gr_rng_next(rng);
    for (uint8_t *pixel = image->pixels, *end = pixel + gr_image_bytes(image); pixel < end;
         pixel += 3) {
        int red = pixel[0], green = pixel[1], blue = pixel[2];
        bits = bits * 6364136223846793005 + 1; /* Knuth's generator is enough for grain */
        int grain = ((int)(bits >> 56) - 128) * noise + BELOW * ONE + ONE / 2;
        for (int c = 0; c < 3; c++)
            pixel[c] = curves[c][(unsigned)(matrix[c][0] * red + matrix[c][1] * green +
                                            matrix[c][2] * blue + grain) /
                                 ONE];
    }
}

static int change_sharpness(gr_image *image, bool strong, gr_rng *rng, gr_error *err)
{
    gr_image soft;
    if (gr_image_copy(&soft, image, err) < 0)
        return -1;
    int rc = gr_image_blur(&soft, strong ? gr_rng_uniform(rng, 0.6f, 1.4f) : 0.8f, err);
    int16_t share = (int16_t)(gr_rng_uniform(rng, 0, strong ? 1.6f : 2) * 32);
    uint8_t *restrict to = image->pixels;
    const uint8_t *restrict from = soft.pixels;
    for (size_t i = 0, bytes = gr_image_bytes(image); i < bytes; i++) {
        int16_t level = (int16_t)(from[i] + (int16_t)((to[i] - from[i]) * share) / 32);
        to[i] = (uint8_t)GR_CLAMP(level, 0, 255);
    }
    gr_image_free(&soft);
    return rc;
}

int gr_vary_looks(gr_image *image, gr_augmentation augmentation, gr_rng *rng, gr_error *err)
{
    bool strong = augmentation == GR_AUGMENT_STRONG;
    if (augmentation == GR_AUGMENT_NONE)
        return 0;
    if (change_sharpness(image, strong, rng, err) < 0)
        return -1;
    gr_grade(image, gr_grading_choose(strong, rng), rng);
    return 0;
}
