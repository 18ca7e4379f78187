#include "inference.h"

#include <grabar/clip.h>

#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    gr_inference *asked;
    gr_hand_model *model;
    bool hands_only;
    gr_error why; /* it is so */
    atomic_bool told;
    gr_predictor **predictors;
    int predictor_count;
    gr_clip_cursor clip;
    gr_smoother smoother;
} hands;

static int begin(gr_job *job, int64_t count, gr_error *err)
{
    hands *run = job->context;
    gr_take_fingerprint(run->asked, run->model->weights[0], run->model->weight_count);
    if (gr_share_threads(run->asked, job, count, err) < 0)
        return -1;
    run->predictors = gr_alloc(job->threads, sizeof(gr_predictor *), err);
    for (; run->predictors && run->predictor_count < job->threads; run->predictor_count++) {
        run->predictors[run->predictor_count] =
            gr_predictor_new(run->model, run->asked->hand.options, run->asked->pool, err);
        if (!run->predictors[run->predictor_count])
            return -1;
    }
    return run->predictors ? 0 : -1;
}

/* An earlier model's layer must not pass for this one's. */
static int set_or_drop(gr_sample *sample, const char *layer, gr_image *picture, gr_error *err)
{
    if (picture->pixels)
        return gr_sample_set(sample, layer, picture, err);
    gr_sample_drop(sample, layer);
    return 0;
}

static int add_layers(const hands *run, gr_sample *sample, gr_odds *odds, gr_error *err)
{
    gr_prediction found;
    bool set = gr_odds_decide(odds, run->asked->hand.options, &found, err) == 0 &&
               set_or_drop(sample, "pred-hand", &found.hand, err) == 0 &&
               set_or_drop(sample, "pred", &found.occlusion, err) == 0 &&
               set_or_drop(sample, "pred-prob", &found.probability, err) == 0;
    gr_prediction_free(&found);
    return set ? gr_sign_prediction(run->asked, sample, err) : -1;
}

/* A frame of a clip leaves its odds as its result, to be smoothed in order. */
static int infer(const gr_item *item, gr_error *err)
{
    hands *run = item->context;
    gr_sample *sample = item->sample;
    bool has_object = gr_sample_has(sample, "object");
    if (has_object && run->hands_only && !atomic_exchange(&run->told, true))
        gr_note(&run->asked->cli, "no 'pred' is added: %s", run->why.message);
    has_object &= !run->hands_only;
    const gr_image *frame = gr_sample_rgb(sample, "image", err);
    const gr_image *object = frame && has_object ? gr_sample_object(sample, err) : NULL;
    if (!frame || (has_object && !object))
        return -1;
    const gr_image *hand = run->asked->hand.use_hand ? gr_sample_binary(sample, "hand", err) : NULL;
    if ((run->asked->hand.use_hand && !hand) ||
        gr_predict_odds(run->predictors[item->thread], frame, object, hand, item->result, err) < 0)
        return -1;
    return !run->asked->no_smooth && gr_in_clip(sample)
               ? 0
               : add_layers(run, sample, item->result, err);
}

static int smooth(const gr_item *item, gr_error *err)
{
    hands *run = item->context;
    gr_odds *odds = item->result;
    if (!odds->hand.pixels)
        return 0;
    if (!gr_clip_follows(&run->clip, item->sample))
        gr_smoother_clear(&run->smoother);
    const gr_image *frame = gr_sample_rgb(item->sample, "image", err);
    if (!frame || gr_smooth(&run->smoother, frame, odds, err) < 0)
        return -1;
    return add_layers(run, item->sample, odds, err);
}

static void release(void *odds)
{
    gr_odds_free(odds);
}

int gr_infer_hands(gr_inference *asked, gr_error *err)
{
    hands run = {asked, .model = gr_hand_model_load(asked->model, err)};
    run.hands_only = run.model && gr_check_occlusion_net(run.model, asked->model, &run.why) < 0;
    gr_job job = {.context = &run,
                  .begin = begin,
                  .apply = infer,
                  .collect = smooth,
                  .release = release,
                  .result_size = sizeof(gr_odds),
                  .remembers_clips = !asked->no_smooth,
                  .needs = GR_NEEDS(IMAGE)};
    int rc = run.model ? gr_run_filter(&asked->cli, &asked->io, &job, err) : -1;
    for (int i = 0; i < run.predictor_count; i++)
        gr_predictor_free(run.predictors[i]);
    free(run.predictors);
    gr_smoother_clear(&run.smoother);
    gr_hand_model_free(run.model);
    return rc;
}
