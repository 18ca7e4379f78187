/* The paper's recipe: the segmenter first, then both nets together. */
#include "feed.h"

#include <libdeflate.h>
#include <math.h>
#include <stdlib.h>

#define MOST_STEPS 1e9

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
    gr_lesson lesson;
} course;

static int find_gradient(void *context, gr_position at, float *gradient, double *losses,
                         gr_error *err)
{
    course *c = context;
    const gr_hand_recipe *recipe = c->feed.recipe;
    gr_rng dropout = gr_rng_make(~recipe->seed, at.step);
    c->feed.step = at.step;
    c->feed.stage = (gr_hand_stage)at.stage;
    gr_batch batch = {.count = recipe->batch,
                      .fetch = gr_feed_fetch,
                      .context = &c->feed,
                      .stage = c->feed.stage,
                      .weights = recipe->losses,
                      .progress =
                          (float)(at.stage_step + 1) / (float)c->lesson.stages[at.stage].steps,
                      .seed = gr_rng_next(&dropout)};
    return gr_learner_step(c->learner, &batch, gradient, losses, err);
}

static int validate(void *context, gr_position at, cJSON *line, gr_error *err)
{
    const course *c = context;
    int rc = gr_hand_validate(c->model, c->feed.data->validation, c->pool, line, err);
    if (at.stage == GR_STAGE_SEGMENTER && c->feed.recipe->segmenter_steps < c->feed.recipe->steps)
        cJSON_DeleteItemFromObjectCaseSensitive(line, "val_odsc"); /* of a net yet to be trained */
    return rc;
}

static int settle_steps(gr_hand_recipe *recipe, const gr_feed *feed, bool fine_tune, gr_error *err)
{
    if (!recipe->steps) {
        double share = feed->main_count && feed->real_count ? 1 - recipe->real_share : 1;
        double samples = (double)(feed->main_count ? feed->main_count : feed->real_count);
        double steps = ceil(recipe->epochs * samples / (share * recipe->batch) - 1e-9);
        if (!(steps <= MOST_STEPS))
            return gr_fail(err, "%g epochs would take over %g steps; give --steps", recipe->epochs,
                           MOST_STEPS);
        recipe->steps = (int)GR_MAX(steps, 1);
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
    static const char *const augmentations[] = {"none", "paper", "strong"};
    static const char *const methods[] = {"sgd", "adamw", "muon"};
    const gr_hand_recipe *r = c->feed.recipe;
    const gr_dataset *backgrounds = c->feed.data->backgrounds;
    gr_error err;
    char *text = gr_format(
        &err,
        "{\"arch\":\"%s\",\"size\":%d,\"steps\":%d,\"segmenter_steps\":%d,\"occlusion_steps\":%d,"
        "\"batch\":%d,"
        "\"samples\":%zu,\"real_samples\":%zu,\"keys_crc\":%u,\"real_share\":%g,\"backgrounds\":%"
        "zu,"
        "\"augment\":\"%s\",\"optimiser\":\"%s\",\"rate\":%g,\"momentum\":%g,\"weight_decay\":%g,"
        "\"clip_norm\":%g,\"warm_up\":%d,\"deep_loss\":%g,\"focus_loss\":%g,\"smooth_loss\":%g,"
        "\"focus_alpha\":%g,\"overlap_weight\":%g,\"parts_loss\":%g,\"deviation\":%g,\"seed\":\"%"
        "llu\",\"first_"
        "weights_crc\":%u}",
        gr_arch_name(c->model->design.arch), c->model->design.size, r->steps, r->segmenter_steps,
        r->occlusion_steps, r->batch, c->feed.main_count, c->feed.real_count, c->feed.fingerprint,
        r->real_share, backgrounds ? gr_dataset_count(backgrounds) : 0,
        augmentations[r->augmentation], methods[r->optimiser.method], r->optimiser.rate,
        r->optimiser.momentum, r->optimiser.weight_decay, r->optimiser.clip_norm,
        r->optimiser.warm_up, r->losses.deep, r->losses.focus, r->losses.smooth, r->losses.alpha,
        r->losses.overlap, r->losses.parts, r->deviation, (unsigned long long)r->seed,
        has_weights
            ? libdeflate_crc32(0, c->model->weights[0], c->model->weight_count * sizeof(float))
            : 0);
    cJSON *json = cJSON_Parse(text);
    free(text);
    if (r->losses.dice > 0)
        cJSON_AddNumberToObject(json, "dice_loss", round(r->losses.dice * 1e6) / 1e6);
    if (c->model->design.no_gc)
        cJSON_AddStringToObject(json, "gc", "off");
    if (c->model->design.no_de)
        cJSON_AddStringToObject(json, "de", "off");
    return json;
}

static int keep_recipe(gr_hand_model *model, cJSON *recipe, gr_error *err)
{
    cJSON_AddItemToObject(recipe, "init", cJSON_Parse(model->recipe));
    free(model->recipe);
    model->recipe = cJSON_PrintUnformatted(recipe);
    return model->recipe ? 0 : gr_fail(err, "out of memory");
}

int gr_hand_train(gr_hand_model *model, gr_hand_start start, const gr_hand_data *data,
                  gr_hand_recipe recipe, gr_training training, gr_error *err)
{
    course c = {.model = model, .pool = training.pool};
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
        .validate = data->validation ? validate : NULL};
    cJSON *description = describe(&c, start != GR_FROM_NOTHING);
    if (!description)
        return gr_fail(err, "out of memory");
    training.optimiser = recipe.optimiser;
    training.recipe = description;
    gr_learner_options options = {model->design.size, model->design.size,
                                  .most_tuples = recipe.batch};
    c.learner = gr_learner_new(model, options, training.pool, err);
    int rc = c.learner && gr_train(&c.lesson, &training, err) == 0
                 ? keep_recipe(model, description, err)
                 : -1;
    gr_learner_free(c.learner);
    cJSON_Delete(description);
    return rc;
}
