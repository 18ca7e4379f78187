/* A scene model's whole training, and its validation. */
#include "segment_feed.h"

#include <grabar/confusion.h>
#include <grabar/recipe.h>
#include <grabar/space.h>

#include <stdlib.h>

gr_scene_recipe gr_scene_default_recipe(gr_scene_arch arch)
{
    gr_scene_recipe recipe = {.balance = 1, .seed = 1};
    if (arch == GR_SCENE_SEGNET) {
        recipe.batch = 4;
        recipe.steps = 10000;
        recipe.crop = 360;
        recipe.optimiser = gr_default_optimiser(GR_SGD);
        recipe.optimiser.rate = 0.001f;
    } else {
        recipe.batch = 6;
        recipe.steps = 3000;
        recipe.crop = 320;
        recipe.augmentation = GR_AUGMENT_STRONG;
        recipe.optimiser = gr_default_optimiser(GR_MUON);
    }
    return recipe;
}

/* The light nets answer at a quarter of their input's size, so thin things gain from a larger one.
 */
int gr_scene_default_size(gr_scene_arch arch, const gr_census *census)
{
    double side = census->side * (arch == GR_SCENE_SEGNET ? 1 : 4.0 / 3);
    return GR_CLAMP((int)lround(side), 2 * GR_SCENE_MIN_SIZE, gr_scene_arch_size(arch));
}

typedef struct {
    gr_scene_model *model;
    gr_crop_feed feed;
    gr_scene_learner *learner;
    gr_pool *pool;
    gr_ranks *ranks;
    float weights[GR_CLASS_IDS];
} course;

static int find_gradient(void *context, gr_position at, float *gradient, double *losses,
                         gr_error *err)
{
    course *c = context;
    gr_rng dropout = gr_rng_make(~c->feed.recipe->seed, at.step);
    gr_crop_batch batch = {gr_crop_fetch, &c->feed, c->weights, gr_rng_next(&dropout)};
    c->feed.step = at.step;
    return gr_scene_learner_step(c->learner, &batch, gradient, losses, err);
}

static void track(void *context)
{
    gr_scene_learner_track(((course *)context)->learner);
}

static int score_sample(gr_confusion *confusion, gr_scene_segmenter *segmenter,
                        const gr_scene_design *design, gr_sample *sample, gr_error *err)
{
    gr_segmentation found;
    const gr_image *frame = gr_sample_rgb(sample, "image", err);
    const gr_image *truth = frame ? gr_sample_grey(sample, "classes", err) : NULL;
    int wraps = truth ? gr_sample_wraps(sample, frame, err) : -1;
    if (wraps < 0 || gr_segment(segmenter, frame, wraps, &found, err) < 0)
        return -1;
    gr_confusion_count(confusion, truth, &found.classes, design->classes.count, design->ignored);
    gr_segmentation_free(&found);
    return 0;
}

/* Doubles count exactly up to 2^53. */
static void sum_counts(gr_ranks *ranks, int64_t counts[GR_CLASS_IDS])
{
    double sums[GR_CLASS_IDS];
    for (int id = 0; id < GR_CLASS_IDS; id++)
        sums[id] = (double)counts[id];
    gr_ranks_sum(ranks, sums, GR_CLASS_IDS);
    for (int id = 0; id < GR_CLASS_IDS; id++)
        counts[id] = (int64_t)sums[id];
}

/* Exactly as grabar-infer and grabar-odsc would score it. */
static int validate(void *context, gr_position at, cJSON *line, gr_error *err)
{
    (void)at;
    const course *c = context;
    const gr_scene_design *design = &c->model->design;
    const gr_dataset *samples = c->feed.data->validation;
    gr_confusion confusion = {0};
    gr_scene_segmenter *segmenter =
        gr_scene_segmenter_new(c->model, GR_SEGMENT_DEFAULTS, c->pool, err);
    int rc = segmenter ? 0 : -1;
    for (size_t i = 0; rc == 0 && i < gr_ranks_share(c->ranks, gr_dataset_count(samples)); i++) {
        gr_sample *sample = gr_dataset_load(samples, gr_ranks_item(c->ranks, i), err);
        rc = sample ? score_sample(&confusion, segmenter, design, sample, err) : -1;
        gr_sample_free(sample);
    }
    gr_scene_segmenter_free(segmenter);
    if (gr_ranks_agree(c->ranks, rc, err) < 0)
        return -1;
    sum_counts(c->ranks, confusion.truth);
    sum_counts(c->ranks, confusion.predicted);
    sum_counts(c->ranks, confusion.agreed);
    cJSON_AddNumberToObject(line, "val_miou",
                            gr_confusion_miou(&confusion, design->classes.count, design->ignored));
    cJSON_AddNumberToObject(line, "val_accuracy", gr_confusion_accuracy(&confusion));
    return 0;
}

static int check_labels(const course *c, gr_error *err)
{
    const gr_scene_data *data = c->feed.data;
    gr_census census;
    if (gr_census_check(data->census, data->data, &c->model->design, err) < 0)
        return -1;
    if (data->validation &&
        (gr_census_take(&census, data->validation, c->pool, err) < 0 ||
         gr_census_check(&census, data->validation, &c->model->design, err) < 0))
        return gr_wrap(err, "--val");
    return 0;
}

/* They are scaled so that the mean labelled pixel weighs 1, and one rate suits any weights. */
static int settle_weights(course *c, gr_error *err)
{
    const gr_scene_design *design = &c->model->design;
    const gr_scene_recipe *recipe = c->feed.recipe;
    const int64_t *pixels = c->feed.data->census->pixels;
    double weighted = 0, all = 0;
    gr_median_frequency_weights(c->weights, c->feed.data->census, design);
    for (int id = 0; id < design->classes.count; id++) {
        float weight =
            recipe->weights && id != design->ignored ? recipe->weights[id] : c->weights[id];
        c->weights[id] = weight > 0 ? powf(weight, recipe->balance) : 0;
        weighted += c->weights[id] * (double)pixels[id];
        all += weight > 0 ? (double)pixels[id] : 0;
    }
    if (!(weighted > 0))
        return gr_fail(err, "every class in the samples has the weight 0");
    for (int id = 0; id < design->classes.count; id++)
        c->weights[id] = (float)(c->weights[id] * all / weighted);
    return 0;
}

/* Everything that decides the result, but no file's name: models get shared. */
static cJSON *describe(const course *c)
{
    const gr_scene_recipe *r = c->feed.recipe;
    const gr_scene_design *design = &c->model->design;
    const gr_dataset *data = c->feed.data->data;
    cJSON *json = gr_recipe_json(
        (gr_recipe_basis){r->augmentation, r->optimiser, r->seed, c->model->weights,
                          c->model->net.weight_count},
        "\"arch\":\"%s\",\"size\":%d,\"steps\":%d,\"batch\":%d,\"crop\":%d,\"samples\":%zu,"
        "\"keys_crc\":%u,\"ignore\":%d",
        gr_scene_arch_name(design->arch), design->size, r->steps, r->batch, r->crop,
        gr_dataset_count(data), gr_keys_crc(0, data), design->ignored);
    cJSON *weights = gr_json_floats(c->weights, design->classes.count);
    if (cJSON_AddItemToObject(json, "class_weights", weights))
        return json;
    cJSON_Delete(weights);
    cJSON_Delete(json);
    return NULL;
}

int gr_scene_train(gr_scene_model *model, const gr_scene_data *data, gr_scene_recipe recipe,
                   gr_training training, gr_error *err)
{
    course c = {model,
                {data, &recipe, &model->design, .weights = c.weights},
                .pool = training.pool,
                .ranks = training.ranks};
    int grain = gr_scene_grain(model->design.arch);
    recipe.crop = GR_MAX(GR_MIN(recipe.crop, model->design.size) / grain, 1) * grain;
    if (!recipe.steps)
        recipe.steps =
            gr_epoch_steps(recipe.epochs, gr_dataset_count(data->data), recipe.batch, err);
    if (recipe.steps < 0 || check_labels(&c, err) < 0 || settle_weights(&c, err) < 0)
        return -1;
    gr_lesson lesson = {.nets = &model->net,
                        .net_count = 1,
                        .weights = model->weights,
                        .weight_count = model->net.weight_count,
                        .stages = {{"scene", recipe.steps, 0, model->net.weight_count}},
                        .loss_names = {"loss", "fine", "coarse"},
                        .context = &c,
                        .gradient = find_gradient,
                        .updated = track,
                        .validate = data->validation ? validate : NULL,
                        .validation_crc = data->validation ? gr_keys_crc(0, data->validation) : 0};
    gr_crop_options options = {recipe.crop, recipe.crop, .count = recipe.batch,
                               .ranks = training.ranks};
    training.optimiser = recipe.optimiser;
    c.learner = gr_scene_learner_new(model, options, training.pool, err);
    int rc = c.learner ? gr_train_by(&lesson, training, describe(&c), &model->recipe, err) : -1;
    gr_scene_learner_free(c.learner);
    return rc;
}
