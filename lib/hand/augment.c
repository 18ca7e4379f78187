/* From a sample to a training tuple: its truth, and where it is seen from. */
#include "augment.h"

#include <string.h>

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
        bits[i] |= (rgba[4 * i + 3] >= GR_COVERED ? GR_IN_OBJECT : 0) |
                   (classes[i] == GR_HAND ? GR_HAND_SEEN : 0);
    return gr_sample_has(sample, "parts") ? read_parts(truth, sample, err) : 0;
}

gr_window gr_view_whole(const gr_image *from, gr_tuple_style style, bool wide, gr_rng *rng)
{
    float width = (float)from->width, height = (float)from->height, zoom = 1;
    gr_window v = {width / 2, height / 2, .side = sqrtf(width * height)};
    if (style.augmentation == GR_AUGMENT_NONE)
        return v;
    bool strong = style.augmentation == GR_AUGMENT_STRONG;
    v.flip = gr_rng_chance(rng, 0.5f);
    v.angle = gr_rng_uniform(rng, -30, 30) * GR_DEGREES;
    if (strong) {
        v.angle += gr_rng_chance(rng, 0.5f) ? (float)gr_rng_below(rng, 4) * 90 * GR_DEGREES : 0;
        zoom = wide ? gr_rng_factor(rng, 1.7f) : 1.05f * gr_rng_factor(rng, 1.2f);
    }
    v.side /= zoom * (style.closer ? (float)GR_FIRST_LOOK : 1);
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
    v.angle += gr_rng_normal(rng) * 12 * GR_DEGREES;
    v.x += gr_rng_normal(rng) * v.side * (has_object ? 0.03f : 0.1f);
    v.y += gr_rng_normal(rng) * v.side * (has_object ? 0.03f : 0.1f);
    v.side *= has_object ? gr_rng_factor(rng, 1.15f) : 0.7f * gr_rng_factor(rng, 1.6f);
    return v;
}

static int show_tuple(gr_tuple *out, const gr_image *image, const gr_image *truth,
                      gr_tuple_style style, gr_rng *rng, gr_error *err)
{
    gr_window v;
    bool whole = !style.window || !gr_window_on_grasp(&v, (gr_region){truth, GR_IN_HAND},
                                                      (gr_region){truth, GR_IN_OBJECT});
    if (whole)
        v = gr_view_whole(image, style, !out->has_occlusion, rng);
    else if (style.augmentation != GR_AUGMENT_NONE)
        v = shake(v, out->has_occlusion, rng);
    if (gr_window_show(&out->truth, truth, v, (gr_warp){.nearest = true, .reflect = whole}, err) <
        0)
        return -1;
    return gr_window_show(&out->image, image, v,
                          (gr_warp){.reflect = whole, .fill = GR_BEYOND_FRAME}, err);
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
    if (style.background && style.no_hand) {
        memset(out->truth.pixels, 0, gr_image_area(&out->truth));
        out->has_occlusion = false;
    }
    return rc < 0 ? -1 : gr_change_looks(out, style.augmentation, style.background, rng, err);
}
