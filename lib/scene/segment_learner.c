/* One training step. Batch norm looks across the crops, so each has a run of its own; the result
 * does not depend on the number of threads. */
#include "base/tasks.h"
#include "nn/kernels.h"
#include "nn/relay.h"

#include <grabar/scene_train.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COARSE_SHARE 0.25f

typedef struct {
    gr_crop crop;
    float *planes; /* the input, and then a label and a weight for each pixel of an output */
    double losses[GR_SCENE_LOSSES];
} place;

struct gr_scene_learner {
    gr_scene_model *model;
    gr_pool *pool;
    gr_kernels kernels;
    gr_plan *plan;
    gr_run **runs;
    const float **inputs;
    const gr_crop_batch *batch;
    gr_ranks *ranks;
    gr_relay *relay;
    int whole, share; /* the crops of a batch, and those of this rank */
    int count, finest;
    place places[];
};

static int equip_place(gr_scene_learner *learner, int index, gr_crop_options options, gr_error *err)
{
    const gr_net *net = &learner->model->net;
    place *p = &learner->places[index];
    learner->runs[index] = gr_run_new(learner->plan, err);
    learner->inputs[index] = p->planes =
        gr_alloc_aligned((size_t)options.width * options.height, (3 + 2) * sizeof(float), err);
    if (!learner->runs[index] || !p->planes ||
        gr_image_new(&p->crop.image, options.width, options.height, 3, err) < 0)
        return -1;
    p->crop.output_count = net->output_count;
    for (int i = 0; i < net->output_count; i++) {
        gr_shape shape = gr_plan_shape(learner->plan, net->outputs[i]);
        if (gr_image_new(&p->crop.classes[i], shape.width, shape.height, 1, err) < 0)
            return -1;
        if (shape.width > p->crop.classes[learner->finest].width)
            learner->finest = i;
    }
    return 0;
}

static int equip(gr_scene_learner *learner, gr_crop_options options, gr_error *err)
{
    gr_plan_options plan = {options.width, options.height, gr_isa_best(), .training = true,
                            .no_dropout = options.no_dropout};
    learner->plan = gr_plan_new(&learner->model->net, plan, err);
    int places = GR_MAX(learner->share, 1);
    learner->runs = gr_alloc(places, sizeof(gr_run *), err);
    learner->inputs = gr_alloc(places, sizeof *learner->inputs, err);
    learner->relay = gr_relay_new(options.ranks, err);
    if (!learner->plan || !learner->runs || !learner->inputs || !learner->relay)
        return -1;
    gr_plan_share(learner->plan, options.ranks);
    double needed = (double)gr_run_bytes(learner->plan) * places,
           memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (needed > memory)
        return gr_fail(err,
                       "a batch needs %.1f GB of memory, and this machine has %.1f; give a smaller "
                       "--batch or --crop",
                       needed / 1e9, memory / 1e9);
    while (learner->count < places)
        if (equip_place(learner, learner->count++, options, err) < 0)
            return -1;
    return 0;
}

gr_scene_learner *gr_scene_learner_new(gr_scene_model *model, gr_crop_options options,
                                       gr_pool *pool, gr_error *err)
{
    gr_scene_learner *learner = gr_alloc(1, sizeof *learner + options.count * sizeof(place), err);
    if (!learner)
        return NULL;
    learner->model = model;
    learner->pool = pool;
    learner->ranks = options.ranks;
    learner->whole = options.count;
    learner->share = (int)gr_ranks_share(options.ranks, options.count);
    learner->kernels = gr_kernels_for(gr_isa_best());
    if (equip(learner, options, err) == 0)
        return learner;
    gr_scene_learner_free(learner);
    return NULL;
}

void gr_scene_learner_free(gr_scene_learner *learner)
{
    if (!learner)
        return;
    for (int i = 0; i < learner->count; i++) {
        place *p = &learner->places[i];
        gr_run_free(learner->runs[i]);
        gr_image_free(&p->crop.image);
        for (int output = 0; output < p->crop.output_count; output++)
            gr_image_free(&p->crop.classes[output]);
        free(p->planes);
    }
    gr_plan_free(learner->plan);
    gr_relay_free(learner->relay);
    free(learner->runs);
    free(learner->inputs);
    free(learner);
}

static int fetch(void *context, int index, int thread, gr_error *err)
{
    (void)thread;
    gr_scene_learner *learner = context;
    place *p = &learner->places[index];
    int item = (int)gr_ranks_item(learner->ranks, index);
    if (learner->batch->fetch(learner->batch->context, item, &p->crop, err) < 0)
        return -1;
    gr_rgb_features(p->planes, p->crop.image.pixels, gr_image_area(&p->crop.image));
    return 0;
}

static void find_losses(void *context, int index, int thread)
{
    (void)thread;
    gr_scene_learner *learner = context;
    place *p = &learner->places[index];
    gr_run *run = learner->runs[index];
    memset(p->losses, 0, sizeof p->losses);
    for (int output = 0; output < p->crop.output_count; output++) {
        const uint8_t *ids = p->crop.classes[output].pixels;
        size_t pixels = gr_image_area(&p->crop.classes[output]);
        bool fine = output == learner->finest;
        float *labels = p->planes + 3 * gr_image_area(&p->crop.image), *weights = labels + pixels;
        float share = (fine ? 1 : COARSE_SHARE) / (float)(pixels * learner->whole);
        for (size_t i = 0; i < pixels; i++) {
            labels[i] = ids[i];
            weights[i] = share * learner->batch->weights[ids[i]];
        }
        p->losses[fine ? GR_SCENE_LOSS_FINE : GR_SCENE_LOSS_COARSE] +=
            learner->kernels.cross_entropy(gr_run_output_gradient(run, output),
                                           gr_run_output(run, output), labels, weights, pixels,
                                           learner->model->design.classes.count);
    }
}

int gr_scene_learner_step(gr_scene_learner *learner, const gr_crop_batch *batch, float *gradient,
                          double losses[GR_SCENE_LOSSES], gr_error *err)
{
    int share = learner->share;
    learner->batch = batch;
    if (gr_ranks_agree(learner->ranks, gr_pool_try(learner->pool, share, fetch, learner, err),
                       err) < 0)
        return -1;
    gr_plan_load(learner->plan, learner->model->weights, learner->pool);
    gr_runs_forward(learner->runs, share, learner->inputs, batch->seed, learner->pool);
    gr_pool_run(learner->pool, share, find_losses, learner);
    gr_relay_add(learner->relay, learner->runs, share, gradient);
    for (int i = 0; i < share; i++)
        gr_relay_arm(learner->relay, learner->runs[i]);
    gr_runs_backward(learner->runs, share, learner->pool);
    gr_relay_finish(learner->relay, learner->pool);
    memset(losses, 0, GR_SCENE_LOSSES * sizeof *losses);
    for (const place *p = learner->places; p < learner->places + share; p++)
        for (int term = GR_SCENE_LOSS_FINE; term < GR_SCENE_LOSSES; term++) {
            losses[term] += p->losses[term];
            losses[GR_SCENE_LOSS_TOTAL] += p->losses[term];
        }
    return 0;
}

void gr_scene_learner_track(gr_scene_learner *learner)
{
    gr_runs_track(learner->runs, learner->model->weights);
}
