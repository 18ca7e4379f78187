/* From a sample to a training tuple. */
#include "window.h"

#include <grabar/hand_train.h>

#include <math.h>

#define DEGREES ((float)M_PI / 180)

/* As likely to divide as to multiply, by up to `most`. */
static float factor(gr_rng *rng, float most)
{
    return powf(most, gr_rng_uniform(rng, -1, 1));
}

static int read_parts(gr_image *truth, gr_sample *sample, gr_error *err)
{
    const gr_image *parts = gr_sample_grey(sample, "parts", err);
    if (!parts)
        return -1;
    uint8_t *restrict bits = truth->pixels, highest = 0;
    const uint8_t *restrict part = parts->pixels;
    for (size_t i = 0, pixels = gr_image_area(parts); i < pixels; i++) {
        bits[i] |= (uint8_t)(part[i] * GR_PART_UNIT);
        highest = GR_MAX(highest, part[i]);
    }
    if (highest > GR_HAND_PARTS)
        return gr_fail(
            err, "the parts layer of '%s' holds %d, but parts end at %d; see grabar-sample(5)",
            gr_sample_key(sample), highest, GR_HAND_PARTS);
    return 0;
}

static int read_truth(gr_image *truth, bool *has_occlusion, gr_sample *sample, gr_error *err)
{
    const gr_image *hand = gr_sample_binary(sample, "hand", err);
    if (!hand || gr_image_new(truth, hand->width, hand->height, 1, err) < 0)
        return -1;
    size_t pixels = gr_image_area(hand);
    uint8_t *restrict bits = truth->pixels;
    const uint8_t *restrict in_hand = hand->pixels;
    for (size_t i = 0; i < pixels; i++)
        bits[i] = in_hand[i] & GR_IN_HAND;
    *has_occlusion = gr_sample_has(sample, "mask");
    if (!*has_occlusion)
        return 0;
    const gr_image *object = gr_sample_object(sample, err);
    const gr_image *mask = object ? gr_sample_occlusion(sample, "mask", err) : NULL;
    if (!mask || gr_sample_check_truth(sample, err) < 0)
        return -1;
    const uint8_t *restrict rgba = object->pixels, *restrict classes = mask->pixels;
    for (size_t i = 0; i < pixels; i++)
        bits[i] |= (rgba[4 * i + 3] >= 128 ? GR_IN_OBJECT : 0) |
                   (classes[i] == GR_HAND ? GR_HAND_SEEN : 0);
    return gr_sample_has(sample, "parts") ? read_parts(truth, sample, err) : 0;
}

/* Unchanged, it covers the picture's area, as in inference. */
static gr_window view_whole(const gr_image *from, gr_augmentation augmentation, bool wide,
                            gr_rng *rng)
{
    float width = (float)from->width, height = (float)from->height, zoom = 1;
    gr_window v = {width / 2, height / 2, .side = sqrtf(width * height)};
    if (augmentation == GR_AUGMENT_NONE)
        return v;
    bool strong = augmentation == GR_AUGMENT_STRONG;
    v.flip = gr_rng_chance(rng, 0.5f);
    v.angle = gr_rng_uniform(rng, -30, 30) * DEGREES;
    if (strong) {
        v.angle += gr_rng_chance(rng, 0.5f) ? (float)gr_rng_below(rng, 4) * 90 * DEGREES : 0;
        zoom = wide ? factor(rng, 1.7f) : 1.05f * factor(rng, 1.2f);
    }
    v.side /= zoom;
    /* A square sees a long picture's ends only by sliding along it. */
    float jitter = strong ? 0.06f : 0;
    v.x += gr_rng_uniform(rng, -1, 1) * (GR_MAX(0, width - v.side) / 2 + jitter * width);
    v.y += gr_rng_uniform(rng, -1, 1) * (GR_MAX(0, height - v.side) / 2 + jitter * height);
    return v;
}

/* About as far as the segmenter's mistakes move the window. With no object it holds the whole arm,
 * and is brought as close as a grasp would bring it. */
static gr_window shake(gr_window v, bool has_object, gr_rng *rng)
{
    v.flip = gr_rng_chance(rng, 0.5f);
    v.angle += gr_rng_normal(rng) * 12 * DEGREES;
    v.x += gr_rng_normal(rng) * v.side * (has_object ? 0.03f : 0.1f);
    v.y += gr_rng_normal(rng) * v.side * (has_object ? 0.03f : 0.1f);
    v.side *= has_object ? factor(rng, 1.15f) : 0.7f * factor(rng, 1.6f);
    return v;
}

static int show_tuple(gr_tuple *out, const gr_image *image, const gr_image *truth,
                      gr_tuple_style style, gr_rng *rng, gr_error *err)
{
    gr_window v;
    bool whole = !style.window || !gr_window_on_grasp(&v, (gr_region){truth, GR_IN_HAND},
                                                      (gr_region){truth, GR_IN_OBJECT});
    if (whole)
        v = view_whole(image, style.augmentation, !out->has_occlusion, rng);
    else if (style.augmentation != GR_AUGMENT_NONE)
        v = shake(v, out->has_occlusion, rng);
    if (gr_window_show(&out->truth, truth, v, (gr_warp){.nearest = true, .reflect = whole}, err) <
        0)
        return -1;
    return gr_window_show(&out->image, image, v,
                          (gr_warp){.reflect = whole, .fill = GR_BEYOND_FRAME}, err);
}

/* Moves each pixel's colour by a 3x3 matrix, then each channel through a curve. */
typedef struct {
    float matrix[3][3];
    float gain[3], gamma, contrast, noise;
} grading;

static grading choose_grading(bool strong, gr_rng *rng)
{
    float brightness = factor(rng, strong ? 1.4f : 1.3f);
    grading g = {.gamma = strong ? factor(rng, 1.4f) : 1, .contrast = factor(rng, 1.3f)};
    float saturation = strong ? 0.9f * factor(rng, 1.6f) : 1,
          hue = strong ? gr_rng_normal(rng) * 8 * DEGREES : 0;
    for (int c = 0; c < 3; c++) {
        /* A turn about the grey axis, and a stretch away from it. */
        float along = saturation * cosf(hue), across = saturation * sinf(hue) / sqrtf(3);
        g.matrix[c][c] = (1 - along) / 3 + along;
        g.matrix[c][(c + 1) % 3] = (1 - along) / 3 - across;
        g.matrix[c][(c + 2) % 3] = (1 - along) / 3 + across;
        g.gain[c] = brightness * (strong ? factor(rng, c == 1 ? 1.05f : 1.14f) : 1);
    }
    g.noise = strong && gr_rng_chance(rng, 0.3f) ? gr_rng_uniform(rng, 0, 12) : 0;
    return g;
}

static float mean_level(const gr_image *image)
{
    enum { STRIDE = 37 };
    size_t sum = 0, bytes = gr_image_bytes(image), count = GR_DIV_UP(bytes, STRIDE);
    for (size_t i = 0; i < bytes; i += STRIDE)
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

static int replace_background(gr_tuple *tuple, const gr_image *background, gr_image *spare,
                              gr_rng *rng, gr_error *err)
{
    gr_image matte;
    if (gr_window_show(spare, background, view_whole(background, GR_AUGMENT_STRONG, true, rng),
                       (gr_warp){.reflect = true}, err) < 0 ||
        gr_image_copy(&matte, &tuple->truth, err) < 0)
        return -1;
    grade(spare, choose_grading(true, rng), rng);
    uint8_t table[256];
    for (int bits = 0; bits < 256; bits++)
        table[bits] = bits & GR_IN_HAND ? 255 : 0;
    gr_image_lookup(&matte, &matte, table);
    /* The soft edge lies inside the hand, or a rim of the old background would give it away. */
    int rc = gr_image_blur(&matte, gr_rng_uniform(rng, 0.7f, 1.5f), err);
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

static int change_looks(gr_tuple *out, gr_augmentation augmentation, const gr_image *background,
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

int gr_tuple_fill(gr_tuple *out, gr_sample *sample, gr_tuple_style style, gr_rng *rng,
                  gr_error *err)
{
    gr_image truth = {0};
    const gr_image *image = gr_sample_rgb(sample, "image", err);
    int rc = image ? read_truth(&truth, &out->has_occlusion, sample, err) : -1;
    if (rc == 0)
        rc = show_tuple(out, image, &truth, style, rng, err);
    gr_image_free(&truth);
    return rc < 0 ? -1 : change_looks(out, style.augmentation, style.background, rng, err);
}
