/* What a tuple looks like: its background, sharpness and colours. */
#include "augment.h"

enum { SAMPLING_STRIDE = 37 };

/* Moves each pixel's colour by a 3x3 matrix, then each channel through a curve. */
typedef struct {
    float matrix[3][3];
    float gain[3], gamma, contrast, noise;
} grading;

/* A turn about the grey axis, and a stretch away from it. */
static void set_colour(grading *g, float saturation, float hue)
{
    float along = saturation * cosf(hue), across = saturation * sinf(hue) / sqrtf(3);
    for (int c = 0; c < 3; c++) {
        g->matrix[c][c] = (1 - along) / 3 + along;
        g->matrix[c][(c + 1) % 3] = (1 - along) / 3 - across;
        g->matrix[c][(c + 2) % 3] = (1 - along) / 3 + across;
    }
}

static grading choose_grading(bool strong, gr_rng *rng)
{
    float brightness = factor(rng, strong ? 1.4f : 1.3f);
    grading g = {.gamma = strong ? factor(rng, 1.4f) : 1, .contrast = factor(rng, 1.3f)};
    float saturation = strong ? 0.9f * factor(rng, 1.6f) : 1;
    set_colour(&g, saturation, strong ? gr_rng_normal(rng) * 8 * DEGREES : 0);
    for (int c = 0; c < 3; c++)
        g.gain[c] = brightness * (strong ? factor(rng, c == 1 ? 1.05f : 1.14f) : 1);
    g.noise = strong && gr_rng_chance(rng, 0.3f) ? gr_rng_uniform(rng, 0, 12) : 0;
    return g;
}

static float mean_level(const gr_image *image)
{
    size_t sum = 0, bytes = gr_image_bytes(image), count = GR_DIV_UP(bytes, SAMPLING_STRIDE);
    for (size_t i = 0; i < bytes; i += SAMPLING_STRIDE)
        sum += image->pixels[i];
    return (float)sum / (float)count / 255;
}

static void grade(gr_image *image, grading g, gr_rng *rng)
{
    enum { ONE = 256, BELOW = 256, LEVELS = 768 }; /* the curves also clamp */
    uint8_t curves[3][LEVELS];
    int matrix[3][3], noise = (int)(2 * g.noise);
    float mean = mean_level(image);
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

/* image = other + share * (image - other), the share being `amount` times a one-channel matte. */
static void blend(gr_image *image, const gr_image *other, const gr_image *matte, float amount)
{
    uint8_t *restrict to = image->pixels;
    const uint8_t *restrict from = other->pixels;
    size_t bytes = gr_image_bytes(image);
    if (matte) {
        for (size_t i = 0; i < bytes; i++)
            to[i] = (uint8_t)((to[i] * matte->pixels[i / 3] +
                               from[i] * (255 - matte->pixels[i / 3]) + 127) /
                              255);
        return;
    }
    int16_t share = (int16_t)(amount * 32);
    for (size_t i = 0; i < bytes; i++) {
        int16_t level = (int16_t)(from[i] + (int16_t)((to[i] - from[i]) * share) / 32);
        to[i] = (uint8_t)GR_CLAMP(level, 0, 255);
    }
}

/* Wood, card and faces have nearly the colours of skin, and few pictures of rooms show them close
 * up. So enlarge a piece of any picture, perhaps drawn out into a grain, and dye it. */
static void show_lookalike(gr_image *to, const gr_image *from, const gr_tuple *tuple, gr_rng *rng)
{
    gr_window v = {.side = 0.3f * factor(rng, 3) * sqrtf((float)gr_image_area(from))};
    v.x = (float)gr_rng_below(rng, from->width);
    v.y = (float)gr_rng_below(rng, from->height);
    v.angle = gr_rng_uniform(rng, 0, 360) * DEGREES;
    gr_warp warp = gr_window_warp(v, to);
    float stretch = gr_rng_chance(rng, 0.5f) ? 0.1f * factor(rng, 3) : 1;
    warp.m[0] *= stretch;
    warp.m[3] *= stretch;
    warp.reflect = true;
    gr_image_warp(to, from, &warp);

    float skin[3] = {200, 150, 120}, count = 1; /* in case no hand is in view */
    for (size_t i = 0; i < gr_image_area(&tuple->truth); i += SAMPLING_STRIDE)
        if (tuple->truth.pixels[i] & GR_IN_HAND) {
            count++;
            for (int c = 0; c < 3; c++)
                skin[c] += tuple->image.pixels[3 * i + c];
        }
    grading g = {.gamma = 1, .contrast = gr_rng_uniform(rng, 0.15f, 0.8f)};
    set_colour(&g, gr_rng_uniform(rng, 0, 0.5f), 0);
    float gain = factor(rng, 1.6f) / (255 * count * (mean_level(to) + 0.01f));
    for (int c = 0; c < 3; c++)
        g.gain[c] = gain * skin[c] * (c == 2 ? 0.88f * factor(rng, 1.25f) : factor(rng, 1.08f));
    grade(to, g, rng);
}

static int cast_shadow(gr_image *on, const gr_image *matte, gr_rng *rng, gr_error *err)
{
    gr_image shadow;
    if (gr_image_new(&shadow, on->width, on->height, 1, err) < 0)
        return -1;
    float side = (float)on->width;
    gr_warp shift = {{1, 0, 0, 0, 1, 0}, .nearest = true, .reflect = true};
    shift.m[2] = gr_rng_normal(rng) * 0.07f * side;
    shift.m[5] = gr_rng_normal(rng) * 0.07f * side;
    gr_image_warp(&shadow, matte, &shift);
    int rc = gr_image_blur(&shadow, 0.015f * side * factor(rng, 2.5f), err);
    int depth = (int)gr_rng_uniform(rng, 30, 150);
    for (size_t i = 0; i < gr_image_bytes(on); i++)
        on->pixels[i] -= on->pixels[i] * shadow.pixels[i / 3] * depth >> 16;
    gr_image_free(&shadow);
    return rc;
}

static int show_background(gr_image *to, const gr_image *from, const gr_tuple *tuple, gr_rng *rng,
                           gr_error *err)
{
    if (gr_rng_chance(rng, 0.4f)) {
        show_lookalike(to, from, tuple, rng);
        return 0;
    }
    gr_window v =
        gr_view_whole(from, (gr_tuple_style){.augmentation = GR_AUGMENT_STRONG}, true, rng);
    if (gr_window_show(to, from, v, (gr_warp){.reflect = true}, err) < 0)
        return -1;
    grade(to, choose_grading(true, rng), rng);
    return 0;
}

static int replace_background(gr_tuple *tuple, const gr_image *background, gr_image *spare,
                              gr_rng *rng, gr_error *err)
{
    gr_image matte;
    if (show_background(spare, background, tuple, rng, err) < 0 ||
        gr_image_copy(&matte, &tuple->truth, err) < 0)
        return -1;
    uint8_t table[256];
    for (int bits = 0; bits < 256; bits++)
        table[bits] = bits & GR_IN_HAND ? 255 : 0;
    gr_image_lookup(&matte, &matte, table);
    int rc = gr_rng_chance(rng, 0.5f) ? cast_shadow(spare, &matte, rng, err) : 0;
    /* The soft edge lies inside the hand, or a rim of the old background would give it away. */
    if (rc == 0)
        rc = gr_image_blur(&matte, gr_rng_uniform(rng, 0.7f, 1.5f), err);
    for (int level = 0; level < 256; level++)
        table[level] = (uint8_t)GR_CLAMP((level - 100) * 255 / 155, 0, 255);
    gr_image_lookup(&matte, &matte, table);
    blend(&tuple->image, spare, &matte, 0);
    gr_image_free(&matte);
    return rc;
}

static int change_sharpness(gr_image *image, gr_image *spare, bool strong, gr_rng *rng,
                            gr_error *err)
{
    gr_image_convert(spare, image);
    if (gr_image_blur(spare, strong ? gr_rng_uniform(rng, 0.6f, 1.4f) : 0.8f, err) < 0)
        return -1;
    blend(image, spare, NULL, gr_rng_uniform(rng, 0, strong ? 1.6f : 2));
    return 0;
}

int gr_change_looks(gr_tuple *out, gr_augmentation augmentation, const gr_image *background,
                    gr_rng *rng, gr_error *err)
{
    gr_image spare;
    if (gr_image_new(&spare, out->image.width, out->image.height, 3, err) < 0)
        return -1;
    int rc = background ? replace_background(out, background, &spare, rng, err) : 0;
    if (rc == 0 && augmentation != GR_AUGMENT_NONE) {
        rc = change_sharpness(&out->image, &spare, augmentation == GR_AUGMENT_STRONG, rng, err);
        grade(&out->image, choose_grading(augmentation == GR_AUGMENT_STRONG, rng), rng);
    }
    gr_image_free(&spare);
    return rc;
}
