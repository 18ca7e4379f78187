#include "feed.h"

#include <grabar/recipe.h>

#include <math.h>

/* Random streams. */
enum { MAIN_ORDER = 1, REAL_ORDER, LOOKS };

int64_t gr_check_training_layers(const gr_dataset *samples, gr_error *err)
{
    static const char *const needed[] = {"image", "hand", "object"};
    int64_t with_occlusion = 0;
    for (size_t i = 0; i < gr_dataset_count(samples); i++) {
        bool has_mask = gr_dataset_has(samples, i, "mask");
        for (int layer = 0; layer < (has_mask ? 3 : 2); layer++)
            if (!gr_dataset_has(samples, i, needed[layer]))
                return gr_fail(err,
                               "sample '%s' has no %s layer; training needs image and hand, and "
                               "object beside a mask",
                               gr_dataset_key(samples, i), needed[layer]);
        with_occlusion += has_mask;
    }
    return with_occlusion;
}

static int count_samples(gr_feed *feed, const gr_dataset *samples, size_t *count, gr_error *err)
{
    int64_t with_occlusion = gr_check_training_layers(samples, err);
    if (with_occlusion < 0)
        return -1;
    feed->occlusion_count += with_occlusion;
    *count += gr_dataset_count(samples);
    feed->fingerprint = gr_keys_crc(feed->fingerprint, samples);
    return 0;
}

int gr_feed_open(gr_feed *feed, const gr_hand_data *data, const gr_hand_recipe *recipe,
                 gr_error *err)
{
    *feed = (gr_feed){.data = data, .recipe = recipe};
    for (int i = 0; i < data->real_count; i++)
        if (count_samples(feed, data->real[i], &feed->real_count, err) < 0)
            return -1;
    feed->real_occlusion_count = feed->occlusion_count;
    if (data->data && count_samples(feed, data->data, &feed->main_count, err) < 0)
        return -1;
    return feed->main_count + feed->real_count ? 0
                                               : gr_fail(err, "there are no samples to train on");
}

/* How many of the first `draws` are real. */
static uint64_t real_draws(const gr_feed *feed, uint64_t draws)
{
    if (!feed->main_count)
        return draws;
    if (!(feed->stage == GR_STAGE_OCCLUSION ? feed->real_occlusion_count : feed->real_count))
        return 0;
    return (uint64_t)floor((double)draws * feed->recipe->real_share + 0.5);
}

typedef struct {
    const gr_dataset *set;
    size_t sample;
    gr_rng rng;
    bool window, has_occlusion;
} item;

/* The real samples come first in a batch. */
static item choose_sample(const gr_feed *feed, int index)
{
    uint64_t first = (uint64_t)feed->step * feed->recipe->batch, seed = 4 * feed->recipe->seed;
    uint64_t real_before = real_draws(feed, first),
             real_after = real_draws(feed, first + feed->recipe->batch);
    if (real_before + index >= real_after)
        return (item){feed->data->data,
                      .sample = gr_epoch_order(feed->main_count, first + index - real_after,
                                               seed + MAIN_ORDER)};
    size_t chosen = gr_epoch_order(feed->real_count, real_before + index, seed + REAL_ORDER);
    const gr_dataset *const *set = feed->data->real;
    for (; chosen >= gr_dataset_count(*set); set++)
        chosen -= gr_dataset_count(*set);
    return (item){*set, .sample = chosen};
}

/* With a window, the segmenter sees each frame twice, so it learns both views. */
static bool choose_window(const gr_feed *feed, bool has_mask, gr_rng *rng)
{
    if (!feed->has_window || feed->stage == GR_STAGE_OCCLUSION)
        return feed->has_window;
    bool teaches_both = feed->stage == GR_STAGE_JOINT && has_mask;
    return gr_rng_chance(rng, teaches_both ? 0.8f : 0.4f);
}

static item choose_item(const gr_feed *feed, int index)
{
    item it = choose_sample(feed, index);
    bool has_mask = gr_dataset_has(it.set, it.sample, "mask");
    it.rng = gr_rng_make(4 * feed->recipe->seed + LOOKS,
                         (uint64_t)feed->step * feed->recipe->batch + index);
    it.window = choose_window(feed, has_mask, &it.rng);
    it.has_occlusion = has_mask && it.window == feed->has_window;
    return it;
}

void gr_feed_order(const gr_feed *feed, int *order)
{
    int *costly = order, *cheap = order + feed->recipe->batch;
    for (int index = 0; index < feed->recipe->batch; index++)
        *(choose_item(feed, index).has_occlusion ? costly++ : --cheap) = index;
}

static int fill_tuple(const gr_feed *feed, item it, gr_sample *sample, gr_tuple *tuple,
                      gr_error *err)
{
    gr_rng *rng = &it.rng;
    const gr_dataset *backgrounds = feed->data->backgrounds;
    gr_tuple_style style = {feed->recipe->augmentation, .window = it.window,
                            .closer = feed->has_window};
    gr_sample *scene = NULL;
    int rc = 0;
    if (backgrounds && feed->stage != GR_STAGE_OCCLUSION && gr_rng_chance(rng, 0.5f)) {
        scene = gr_dataset_load(backgrounds, gr_rng_below(rng, gr_dataset_count(backgrounds)), err);
        style.background = scene ? gr_sample_rgb(scene, "image", err) : NULL;
        style.no_hand = gr_rng_chance(rng, 0.08f); /* or it would find one in every frame */
        rc = style.background ? 0 : -1;
    }
    if (rc == 0)
        rc = gr_tuple_fill(tuple, sample, style, rng, err);
    tuple->has_occlusion &= it.has_occlusion;
    gr_sample_free(scene);
    return rc;
}

int gr_feed_fetch(void *context, int index, gr_tuple *tuple, gr_error *err)
{
    const gr_feed *feed = context;
    item it = choose_item(feed, index);
    gr_sample *sample = gr_dataset_load(it.set, it.sample, err);
    int rc = sample ? fill_tuple(feed, it, sample, tuple, err) : -1;
    gr_sample_free(sample);
    return rc;
}
