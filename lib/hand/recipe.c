/* The paper's recipe: the segmenter first, then both nets together. */
#include "feed.h"

#include <grabar/recipe.h>

#include <math.h>
#include <stdlib.h>

gr_hand_recipe gr_hand_default_recipe(gr_arch arch)
{
    gr_hand_recipe recipe = {.batch = 16,
                             .segmenter_steps = -1,
                             .real_share = 1.0 / 9,
                             .losses = GR_PAPER_LOSS,
                             .seed = 1};
    if (arch == GR_ARCH_PAPER) {
        recipe.epochs = 50;
        recipe.augmentation = GR_AUGMENT_PAPER;
        recipe.optimiser = gr_default_optimiser(GR_SGD);
        recipe.deviation = 0.1f;
    } else {
        recipe.epochs = 5;
        recipe.augmentation = GR_AUGMENT_STRONG;
        recipe.optimiser = gr_default_optimiser(GR_MUON);
        recipe.losses.overlap = 8;
        recipe.losses.parts = 1;
        recipe.losses.dice = 0.3f;
    }
    return recipe;
}

typedef struct {
    gr_hand_model *model;
    gr_feed feed;
    gr_learner *learner;
    gr_pool *pool;
    gr_ranks *ranks;
    gr_lesson lesson;
    int *order;
} course;

static int find_gradient(void *context, gr_position at, float *gradient, double *losses,
                         gr_error *err)
{
    course *c = context;
    const gr_hand_recipe *recipe = c->feed.recipe;
    gr_rng dropout = gr_rng_make(~recipe->seed, at.step);
    c->feed.step = at.step;
    c->feed.stage = (gr_hand_stage)at.stage;
    gr_feed_order(&c->feed, c->order);
    gr_batch batch = {.count = recipe->batch,
                      .fetch = gr_feed_fetch,
                      .context = &c->feed,
                      .stage = c->feed.stage,
                      .weights = recipe->losses,
                      .progress =
                          (float)(at.stage_step + 1) / (float)c->lesson.stages[at.stage].steps,
                      .seed = gr_rng_next(&dropout),
                      .order = c->order};
    return gr_learner_step(c->learner, &batch, gradient, losses, err);
}

static int validate(void *context, gr_position at, cJSON *line, gr_error *err)
{
    const course *c = context;
    int rc = gr_hand_validate(c->model, c->feed.data->validation, c->pool, c->ranks, line, err);
    if (at.stage == GR_STAGE_SEGMENTER && c->feed.recipe->segmenter_steps < c->feed.recipe->steps)
        cJSON_DeleteItemFromObjectCaseSensitive(line, "val_odsc"); /* of a net yet to be trained */
    return rc;
}

static int settle_steps(gr_hand_recipe *recipe, const gr_feed *feed, bool fine_tune, gr_error *err)
{
    if (!recipe->steps) {
        double share = feed->main_count && feed->real_count ? 1 - recipe->real_share : 1;
        size_t samples = feed->main_count ? feed->main_count : feed->real_count;
        recipe->steps = gr_epoch_steps(recipe->epochs, samples, share * recipe->batch, err);
        if (recipe->steps < 0)
            return -1;
    }
    int shared = recipe->steps - recipe->occlusion_steps;
    if (GR_MAX(recipe->segmenter_steps, 0) > shared)
        return gr_fail(err, "--segmenter-steps and --occlusion-steps exceed the run's %d steps",
                       recipe->steps);
    if (recipe->occlusion_steps && !feed->occlusion_count)
        return gr_fail(err, "--occlusion-steps needs samples with a mask");
    if (!feed->occlusion_count)
        recipe->segmenter_steps = recipe->steps;
    else if (recipe->segmenter_steps < 0)
        recipe->segmenter_steps = fine_tune ? 0 : shared / 5;
    return 0;
}

/* Everything that decides the result, but no file's name: models get shared. */
static cJSON *describe(const course *c, bool has_weights)
{
    const gr_hand_recipe *r = c->feed.recipe;
    const gr_dataset *backgrounds = c->feed.data->backgrounds;
    cJSON *json = gr_recipe_json(
        (gr_recipe_basis){r->augmentation, r->optimiser, r->seed,
                          has_weights ? c->model->weights[0] : NULL, c->model->weight_count},
        "\"arch\":\"%s\",\"size\":%d,\"steps\":%d,\"segmenter_steps\":%d,\"occlusion_steps\":%d,"
        "\"batch\":%d,\"samples\":%zu,\"real_samples\":%zu,\"keys_crc\":%u,\"real_share\":%g,"
        "\"backgrounds\":%zu,\"deep_loss\":%g,\"focus_loss\":%g,\"smooth_loss\":%g,"
        "\"focus_alpha\":%g,\"overlap_weight\":%g,\"parts_loss\":%g,\"deviation\":%g",
        gr_arch_name(c->model->design.arch), c->model->design.size, r->steps, r->segmenter_steps,
        r->occlusion_steps, r->batch, c->feed.main_count, c->feed.real_count, c->feed.fingerprint,
        r->real_share, backgrounds ? gr_dataset_count(backgrounds) : 0, r->losses.deep,
        r->losses.focus, r->losses.smooth, r->losses.alpha, r->losses.overlap, r->losses.parts,
        r->deviation);
    if (r->losses.dice > 0)
        cJSON_AddNumberToObject(json, "dice_loss", round(r->losses.dice * 1e6) / 1e6);
    if (c->model->design.no_gc)
        cJSON_AddStringToObject(json, "gc", "off");
    if (c->model->design.no_de)
        cJSON_AddStringToObject(json, "de", "off");
    return json;
}

int gr_hand_train(gr_hand_model *model, gr_hand_start start, const gr_hand_data *data,
                  gr_hand_recipe recipe, gr_training training, gr_error *err)
{
    course c = {.model = model, .pool = training.pool, .ranks = training.ranks};
    if (gr_feed_open(&c.feed, data, &recipe, err) < 0 ||
        settle_steps(&recipe, &c.feed, start == GR_FROM_MODEL, err) < 0 ||
        (data->validation && gr_check_training_layers(data->validation, err) < 0))
        return -1;
    c.feed.has_window = gr_arch_has_window(model->design.arch);
    if (start == GR_FROM_NOTHING)
        gr_hand_model_randomise(model, recipe.deviation, recipe.seed);
    size_t split = model->nets[GR_SEGMENTER].weight_count;
    c.lesson = (gr_lesson){
        .nets = model->nets,
        .net_count = GR_HAND_NETS,
        .weights = model->weights[0],
        .weight_count = model->weight_count,
        .stages = {{"segmenter", recipe.segmenter_steps, 0, split},
                   {"occlusion", recipe.occlusion_steps, split, model->weight_count},
                   {"joint", recipe.steps - recipe.segmenter_steps - recipe.occlusion_steps, 0,
                    model->weight_count}},
        .loss_names = {"loss", "hand", "deep", "focus", "smooth", "parts", "dice"},
        .context = &c,
        .gradient = find_gradient,
        .validate = data->validation ? validate : NULL,
        .validation_crc = data->validation ? gr_keys_crc(0, data->validation) : 0};
    training.optimiser = recipe.optimiser;
    gr_learner_options options = {model->design.size, model->design.size,
                                  .most_tuples = recipe.batch, .ranks = training.ranks};
    c.order = gr_alloc(recipe.batch, sizeof *c.order, err);
    c.learner = c.order ? gr_learner_new(model, options, training.pool, err) : NULL;
    int rc = c.learner ? gr_train_by(&c.lesson, training, describe(&c, start != GR_FROM_NOTHING),
                                     &model->recipe, err)
                       : -1;
    gr_learner_free(c.learner);
    free(c.order);
    return rc;
}
