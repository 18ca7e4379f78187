#include "segment_feed.h"

#include <grabar/window.h>

#include <string.h>

#define AIMED_SHARE 0.6f /* of the crops */
#define AIM_SPREAD 0.35f /* of a crop's side, each way */
#define FAR_SHARE 0.15f  /* of the crops: seen as small as a 360 frame shows things */

/* Random streams. */
enum { ORDER = 1, LOOKS = 3 };

/* A class's chance is this sample's share of all its pixels in the set, so that over an epoch the
 * rare classes are aimed at about as often as the common ones. GR_NONE if it has no class. */
static int choose_class(const gr_crop_feed *feed, const int64_t *counts, gr_rng *rng)
{
    double total = 0;
    int chosen = GR_NONE;
    for (int id = 0; id < GR_CLASS_IDS; id++) {
        if (!counts[id] || feed->weights[id] == 0)
            continue;
        double share = (double)counts[id] / (double)GR_MAX(feed->data->census->pixels[id], 1);
        total += share;
        chosen = gr_rng_chance(rng, (float)(share / total)) ? id : chosen;
    }
    return chosen;
}

static void aim(gr_window *view, const gr_crop_feed *feed, const gr_image *classes, gr_rng *rng)
{
    int64_t counts[GR_CLASS_IDS];
    gr_count_ids(counts, classes);
    int id = choose_class(feed, counts, rng);
    if (id == GR_NONE)
        return;
    size_t at = 0;
    for (int64_t left = (int64_t)gr_rng_below(rng, counts[id]) + 1; left > 0; at++)
        left -= classes->pixels[at] == id;
    size_t column = (at - 1) % classes->width, row = (at - 1) / classes->width;
    view->x = (float)column + view->side * gr_rng_uniform(rng, -AIM_SPREAD, AIM_SPREAD);
    view->y = (float)row + view->side * gr_rng_uniform(rng, -AIM_SPREAD, AIM_SPREAD);
}

/* A view that is too long for the frame is centred on it. */
static float keep_inside(float centre, float side, int length)
{
    float half = GR_MIN(side, (float)length) / 2;
    return GR_CLAMP(centre, half, (float)length - half);
}

static gr_window choose_view(const gr_crop_feed *feed, const gr_image *classes, int crop,
                             gr_rng *rng)
{
    gr_augmentation augmentation = feed->recipe->augmentation;
    gr_window view = {.side = (float)crop * sqrtf((float)gr_image_area(classes)) /
                              (float)feed->design->size};
    view.x = gr_rng_uniform(rng, 0, (float)classes->width);
    view.y = gr_rng_uniform(rng, 0, (float)classes->height);
    view.flip = augmentation != GR_AUGMENT_NONE && gr_rng_chance(rng, 0.5f);
    if (augmentation == GR_AUGMENT_STRONG) {
        float far = gr_rng_chance(rng, FAR_SHARE) ? 1.6f : 1;
        view.side *= far * gr_rng_factor(rng, 1.45f);
        view.angle = 2 * GR_DEGREES * gr_rng_normal(rng);
        if (gr_rng_chance(rng, AIMED_SHARE))
            aim(&view, feed, classes, rng);
    }
    view.x = keep_inside(view.x, view.side, classes->width);
    view.y = keep_inside(view.y, view.side, classes->height);
    return view;
}

static int fill_crop(const gr_crop_feed *feed, gr_sample *sample, gr_crop *crop, gr_rng *rng,
                     gr_error *err)
{
    const gr_image *image = gr_sample_rgb(sample, "image", err);
    const gr_image *classes = image ? gr_sample_grey(sample, "classes", err) : NULL;
    if (!classes)
        return -1;
    gr_window view = choose_view(feed, classes, crop->image.width, rng);
    for (int i = 0; i < crop->output_count; i++)
        if (gr_window_show(&crop->classes[i], classes, view,
                           (gr_warp){.nearest = true, .reflect = true}, err) < 0)
            return -1;
    if (gr_window_show(&crop->image, image, view, (gr_warp){.reflect = true}, err) < 0)
        return -1;
    return gr_vary_looks(&crop->image, feed->recipe->augmentation, rng, err);
}

int gr_crop_fetch(void *context, int index, gr_crop *crop, gr_error *err)
{
    const gr_crop_feed *feed = context;
    const gr_dataset *samples = feed->data->data;
    uint64_t draw = (uint64_t)feed->step * feed->recipe->batch + index,
             seed = 4 * feed->recipe->seed;
    gr_rng rng = gr_rng_make(seed + LOOKS, draw);
    gr_sample *sample = gr_dataset_load(
        samples, gr_epoch_order(gr_dataset_count(samples), draw, seed + ORDER), err);
    int rc = sample ? fill_crop(feed, sample, crop, &rng, err) : -1;
    gr_sample_free(sample);
    return rc;
}
