/* One training step. Each thread takes whole tuples, from decoding to the backward pass, so its
 * working set stays its own and the threads meet only once a step. */
#include "inputs.h"
#include "loss.h"
#include "nn/relay.h"

#include <stdlib.h>
#include <string.h>

enum { INPUT_PLANES = 3 + 2 + 6 };

/* The tuples go to the workers in turn, whichever thread runs them: the sums keep their order. */
typedef struct {
    gr_run *runs[GR_HAND_NETS];
    gr_tuple tuple;
    float *planes;
    double losses[GR_LOSS_COUNT];
    int status;
    gr_error err;
} worker;

struct gr_learner {
    const gr_hand_model *model;
    gr_pool *pool;
    gr_kernels kernels;
    gr_plan *plans[GR_HAND_NETS];
    gr_run **runs; /* each net's, to collect */
    gr_ranks *ranks;
    gr_relay *relay;
    const gr_batch *batch;
    int worker_count;
    worker workers[];
};

static int equip(gr_learner *learner, gr_learner_options options, gr_error *err)
{
    for (int net = 0; net < GR_HAND_NETS; net++) {
        gr_plan_options plan = {options.width,
                                options.height,
                                gr_isa_best(),
                                .training = true,
                                .input_gradient = net == GR_OCCLUSION,
                                .no_dropout = options.no_dropout};
        learner->plans[net] = gr_plan_new(&learner->model->nets[net], plan, err);
        if (!learner->plans[net])
            return -1;
    }
    for (worker *w = learner->workers; w < learner->workers + learner->worker_count; w++) {
        for (int net = 0; net < GR_HAND_NETS; net++) {
            w->runs[net] = gr_run_new(learner->plans[net], err);
            if (!w->runs[net])
                return -1;
        }
        w->planes = gr_alloc_aligned((size_t)options.width * options.height,
                                     (INPUT_PLANES + GR_LOSS_PLANES) * sizeof(float), err);
        if (!w->planes ||
            gr_image_new(&w->tuple.image, options.width, options.height, 3, err) < 0 ||
            gr_image_new(&w->tuple.truth, options.width, options.height, 1, err) < 0)
            return -1;
    }
    learner->runs = gr_alloc(learner->worker_count, GR_HAND_NETS * sizeof(gr_run *), err);
    learner->relay = gr_relay_new(options.ranks, err);
    return learner->runs && learner->relay ? 0 : -1;
}

gr_learner *gr_learner_new(const gr_hand_model *model, gr_learner_options options, gr_pool *pool,
                           gr_error *err)
{
    int share = (int)gr_ranks_share(options.ranks, options.most_tuples);
    int workers = GR_CLAMP(share, 1, gr_pool_threads(pool));
    gr_learner *learner = gr_alloc(1, sizeof *learner + workers * sizeof(worker), err);
    if (!learner)
        return NULL;
    learner->model = model;
    learner->pool = pool;
    learner->ranks = options.ranks;
    learner->kernels = gr_kernels_for(gr_isa_best());
    learner->worker_count = workers;
    if (equip(learner, options, err) == 0)
        return learner;
    gr_learner_free(learner);
    return NULL;
}

void gr_learner_free(gr_learner *learner)
{
    if (!learner)
        return;
    for (worker *w = learner->workers; w < learner->workers + learner->worker_count; w++) {
        for (int net = 0; net < GR_HAND_NETS; net++)
            gr_run_free(w->runs[net]);
        gr_image_free(&w->tuple.image);
        gr_image_free(&w->tuple.truth);
        free(w->planes);
    }
    for (int net = 0; net < GR_HAND_NETS; net++)
        gr_plan_free(learner->plans[net]);
    gr_relay_free(learner->relay);
    free(learner->runs);
    free(learner);
}

static gr_loss_input weighted(const gr_learner *learner, const worker *w, float weight)
{
    return (gr_loss_input){&learner->kernels, &w->tuple.truth,
                           weight / (float)learner->batch->count, learner->batch->weights.overlap,
                           w->planes + INPUT_PLANES * gr_image_area(&w->tuple.truth)};
}

static void occlusion_losses(const gr_learner *learner, worker *w)
{
    const gr_batch *batch = learner->batch;
    const gr_net *net = &learner->model->nets[GR_OCCLUSION];
    gr_run *run = w->runs[GR_OCCLUSION];
    const float *logits = gr_run_output(run, 0);
    float *gradient = gr_run_output_gradient(run, 0);
    w->losses[GR_LOSS_FOCUS] +=
        gr_focus_loss(weighted(learner, w, batch->weights.focus), batch->progress,
                      batch->weights.alpha, logits, gradient);
    if (batch->weights.smooth > 0)
        w->losses[GR_LOSS_SMOOTH] +=
            gr_smoothness_loss(weighted(learner, w, batch->weights.smooth), logits, gradient);
    if (batch->weights.dice > 0)
        w->losses[GR_LOSS_DICE] +=
            gr_overlap_dice_loss(weighted(learner, w, batch->weights.dice), logits, gradient);
    for (int i = 1; i < net->output_count; i++) {
        gr_shape shape = gr_plan_shape(learner->plans[GR_OCCLUSION], net->outputs[i]);
        logits = gr_run_output(run, i);
        gradient = gr_run_output_gradient(run, i);
        if (shape.channels == GR_HAND_PARTS)
            w->losses[GR_LOSS_PARTS] +=
                gr_parts_loss(weighted(learner, w, batch->weights.parts), shape, logits, gradient);
        else
            w->losses[GR_LOSS_DEEP] +=
                gr_deep_loss(weighted(learner, w, batch->weights.deep), shape, logits, gradient);
    }
}

/* A worker's planes start with the picture, the probabilities of background and hand, and then
 * the occlusion net's input. */
static float *hand_plane(const worker *w)
{
    return w->planes + 4 * gr_image_area(&w->tuple.truth);
}

static void learn_occlusion(const gr_learner *learner, worker *w, gr_rng *rng)
{
    size_t pixels = gr_image_area(&w->tuple.truth);
    float *matted = hand_plane(w) + pixels;
    gr_occlusion_input(matted, w->planes, hand_plane(w), w->tuple.truth.pixels, GR_IN_OBJECT,
                       pixels);
    gr_run_forward(w->runs[GR_OCCLUSION], matted, gr_rng_next(rng), NULL);
    occlusion_losses(learner, w);
    gr_run_backward(w->runs[GR_OCCLUSION]);
}

static void learn_tuple(const gr_learner *learner, worker *w, gr_rng *rng)
{
    size_t pixels = gr_image_area(&w->tuple.truth);
    const uint8_t *truth = w->tuple.truth.pixels;
    float *picture = w->planes, *hand = hand_plane(w);
    gr_rgb_features(picture, w->tuple.image.pixels, pixels);
    if (learner->batch->stage == GR_STAGE_OCCLUSION) {
        for (size_t i = 0; i < pixels; i++)
            hand[i] = (float)(truth[i] & GR_IN_HAND);
        if (w->tuple.has_occlusion)
            learn_occlusion(learner, w, rng);
        return;
    }
    gr_run *segmenter = w->runs[GR_SEGMENTER];
    gr_run_forward(segmenter, picture, gr_rng_next(rng), NULL);
    float *gradient = gr_run_output_gradient(segmenter, 0);
    w->losses[GR_LOSS_HAND] +=
        gr_hand_loss(weighted(learner, w, 1), gr_run_output(segmenter, 0), gradient);
    if (learner->batch->weights.dice > 0)
        w->losses[GR_LOSS_DICE] +=
            gr_hand_dice_loss(weighted(learner, w, learner->batch->weights.dice),
                              gr_run_output(segmenter, 0), gradient);
    if (learner->batch->stage == GR_STAGE_JOINT && w->tuple.has_occlusion) {
        learner->kernels.softmax(hand - pixels, gr_run_output(segmenter, 0), pixels, 2, 1);
        learn_occlusion(learner, w, rng);
        gr_occlusion_input_backward(gradient, gr_run_input_gradient(w->runs[GR_OCCLUSION]), picture,
                                    hand, truth, GR_IN_OBJECT, pixels);
    }
    gr_relay_skip(w->runs[GR_OCCLUSION]);
    gr_run_backward(segmenter);
}

static void learn_share(void *context, int index, int thread)
{
    (void)thread;
    gr_learner *learner = context;
    const gr_batch *batch = learner->batch;
    worker *w = &learner->workers[index];
    memset(w->losses, 0, sizeof w->losses);
    w->status = 0;
    int share = (int)gr_ranks_share(learner->ranks, batch->count);
    for (int i = index; i < share; i += learner->worker_count) {
        int place = (int)gr_ranks_item(learner->ranks, i),
            item = batch->order ? batch->order[place] : place;
        gr_rng rng = gr_rng_make(batch->seed, item);
        w->status = batch->fetch(batch->context, item, &w->tuple, &w->err);
        if (w->status < 0)
            return;
        for (int net = 0; net < GR_HAND_NETS && i + learner->worker_count >= share; net++)
            gr_relay_arm(learner->relay, w->runs[net]);
        learn_tuple(learner, w, &rng);
    }
    gr_relay_skip(w->runs[GR_OCCLUSION]);
}

int gr_learner_step(gr_learner *learner, const gr_batch *batch, float *gradient,
                    double losses[GR_LOSS_COUNT], gr_error *err)
{
    const gr_hand_model *model = learner->model;
    int first = batch->stage == GR_STAGE_OCCLUSION ? GR_OCCLUSION : GR_SEGMENTER;
    int last = batch->stage == GR_STAGE_SEGMENTER ? GR_SEGMENTER : GR_OCCLUSION;
    learner->batch = batch;
    for (int net = last; net >= first; net--) {
        gr_run **runs = learner->runs + (ptrdiff_t)net * learner->worker_count;
        for (int i = 0; i < learner->worker_count; i++)
            runs[i] = learner->workers[i].runs[net];
        gr_plan_load(learner->plans[net], model->weights[net], learner->pool);
        gr_relay_add(learner->relay, runs, learner->worker_count,
                     gradient + (model->weights[net] - model->weights[0]));
    }
    gr_pool_run(learner->pool, learner->worker_count, learn_share, learner);
    gr_relay_finish(learner->relay, learner->pool);
    memset(losses, 0, GR_LOSS_COUNT * sizeof *losses);
    for (const worker *w = learner->workers; w < learner->workers + learner->worker_count; w++) {
        if (w->status < 0)
            return gr_fail(err, "%s", w->err.message);
        for (int term = GR_LOSS_HAND; term < GR_LOSS_COUNT; term++) {
            losses[term] += w->losses[term];
            losses[GR_LOSS_TOTAL] += w->losses[term];
        }
    }
    return 0;
}
