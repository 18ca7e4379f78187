/* What a tuple looks like: its background, sharpness and colours. */
#include "augment.h"

enum { SAMPLING_STRIDE = 37 };

static void lay_over(gr_image *image, const gr_image *behind, const gr_image *matte)
{
    uint8_t *restrict to = image->pixels;
    const uint8_t *restrict from = behind->pixels, *restrict share = matte->pixels;
    for (size_t i = 0, bytes = gr_image_bytes(image); i < bytes; i++)
        to[i] = (uint8_t)((to[i] * share[i / 3] + from[i] * (255 - share[i / 3]) + 127) / 255);
}

/* Wood, card and faces have nearly the colours of skin, and few pictures of rooms show them close
 * up. So enlarge a piece of any picture, perhaps drawn out into a grain, and dye it. */
static void show_lookalike(gr_image *to, const gr_image *from, const gr_tuple *tuple, gr_rng *rng)
{
    gr_window v = {.side = 0.3f * gr_rng_factor(rng, 3) * sqrtf((float)gr_image_area(from))};
    v.x = (float)gr_rng_below(rng, from->width);
    v.y = (float)gr_rng_below(rng, from->height);
    v.angle = gr_rng_uniform(rng, 0, 360) * GR_DEGREES;
    gr_warp warp = gr_window_warp(v, to);
    float stretch = gr_rng_chance(rng, 0.5f) ? 0.1f * gr_rng_factor(rng, 3) : 1;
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
    gr_grading g = {.gamma = 1, .contrast = gr_rng_uniform(rng, 0.15f, 0.8f)};
    gr_grading_set_colour(&g, gr_rng_uniform(rng, 0, 0.5f), 0);
    float gain = gr_rng_factor(rng, 1.6f) / (255 * count * (gr_mean_level(to) + 0.01f));
    for (int c = 0; c < 3; c++)
        g.gain[c] = gain * skin[c] *
                    (c == 2 ? 0.88f * gr_rng_factor(rng, 1.25f) : gr_rng_factor(rng, 1.08f));
    gr_grade(to, g, rng);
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
    int rc = gr_image_blur(&shadow, 0.015f * side * gr_rng_factor(rng, 2.5f), err);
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
    gr_grade(to, gr_grading_choose(true, rng), rng);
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
    lay_over(&tuple->image, spare, &matte);
    gr_image_free(&matte);
    return rc;
}

int gr_change_looks(gr_tuple *out, gr_augmentation augmentation, const gr_image *background,
                    gr_rng *rng, gr_error *err)
{
    gr_image spare = {0};
    int rc = background ? gr_image_new(&spare, out->image.width, out->image.height, 3, err) : 0;
    if (rc == 0 && background)
        rc = replace_background(out, background, &spare, rng, err);
    gr_image_free(&spare);
    return rc < 0 ? -1 : gr_vary_looks(&out->image, augmentation, rng, err);
}
