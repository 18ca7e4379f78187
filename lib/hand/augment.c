/* From a sample to a training tuple. */
#include <grabar/hand_train.h>

#include <math.h>

#define DEGREES ((float)M_PI / 180)

/* As likely to divide as to multiply, by up to `most`. */
static float factor(gr_rng *rng, float most)
{
    return powf(most, gr_rng_uniform(rng, -1, 1));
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
    return 0;
}

/* A view of a picture, whatever its resolution. */
typedef struct {
    float zoom; /* at 1 it covers the picture's area, as in inference */
    float angle;
    float x, y; /* its centre, as shares of the picture's sides */
    bool flip;
} view;

static view choose_view(const gr_image *from, gr_augmentation augmentation, bool wide, gr_rng *rng)
{
    view v = {1, 0, 0.5f, 0.5f, false};
    if (augmentation == GR_AUGMENT_NONE)
        return v;
    bool strong = augmentation == GR_AUGMENT_STRONG;
    v.flip = gr_rng_chance(rng, 0.5f);
    v.angle = gr_rng_uniform(rng, -30, 30) * DEGREES;
    if (strong) {
        v.angle += gr_rng_chance(rng, 0.5f) ? (float)gr_rng_below(rng, 4) * 90 * DEGREES : 0;
        v.zoom = wide ? 1.15f * factor(rng, 1.6f) : 1.05f * factor(rng, 1.2f);
    }
    /* A square sees a long picture's ends only by sliding along it. */
    float aspect = sqrtf((float)from->width / (float)from->height), jitter = strong ? 0.06f : 0;
    v.x += gr_rng_uniform(rng, -1, 1) * (GR_MAX(0, 1 - 1 / (aspect * v.zoom)) / 2 + jitter);
    v.y += gr_rng_uniform(rng, -1, 1) * (GR_MAX(0, 1 - aspect / v.zoom) / 2 + jitter);
    return v;
}

/* Pixels of `from` for each one of `to`. */
static float step_of(view v, const gr_image *to, const gr_image *from)
{
    return sqrtf((float)gr_image_area(from) / (float)gr_image_area(to)) / v.zoom;
}

static void show(gr_image *to, const gr_image *from, view v, bool labels)
{
    float step = step_of(v, to, from), cosine = step * cosf(v.angle), sine = step * sinf(v.angle);
    float mirror = v.flip ? -1 : 1, x = (float)to->width / 2, y = (float)to->height / 2;
    gr_warp warp = {
        {mirror * cosine, -sine, 0, mirror * sine, cosine, 0}, .nearest = labels, .reflect = true};
    warp.m[2] = v.x * (float)from->width - warp.m[0] * x - warp.m[1] * y;
    warp.m[5] = v.y * (float)from->height - warp.m[3] * x - warp.m[4] * y;
    gr_image_warp(to, from, &warp);
}

/* A large photograph is shrunk first, as in inference, so that it does not alias. */
static int show_picture(gr_image *to, const gr_image *from, view v, gr_error *err)
{
    float step = step_of(v, to, from);
    gr_image small = {0};
    if (step > 1.6f && (gr_image_new(&small, (int)ceilf((float)from->width / step),
                                     (int)ceilf((float)from->height / step), 3, err) < 0 ||
                        gr_image_resize(&small, from, NULL, err) < 0)) {
        gr_image_free(&small);
        return -1;
    }
    show(to, small.pixels ? &small : from, v, false);
    gr_image_free(&small);
    return 0;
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
    if (show_picture(spare, background, choose_view(background, GR_AUGMENT_STRONG, true, rng),
                     err) < 0 ||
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
    if (gr_image_blur(spare, strong ? gr_rng_uniform(rng, 0.7f, 2) : 0.8f, err) < 0)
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

int gr_tuple_fill(gr_tuple *out, gr_sample *sample, gr_augmentation augmentation,
                  const gr_image *background, gr_rng *rng, gr_error *err)
{
    gr_image truth = {0};
    const gr_image *image = gr_sample_rgb(sample, "image", err);
    int rc = image ? read_truth(&truth, &out->has_occlusion, sample, err) : -1;
    if (rc == 0) {
        view v = choose_view(image, augmentation, !out->has_occlusion, rng);
        show(&out->truth, &truth, v, true);
        rc = show_picture(&out->image, image, v, err);
    }
    gr_image_free(&truth);
    return rc < 0 ? -1 : change_looks(out, augmentation, background, rng, err);
}
