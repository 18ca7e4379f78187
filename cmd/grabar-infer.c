#include "cli/cli.h"

#include <grabar/clip.h>
#include <grabar/infer.h>

#include <stdlib.h>

typedef struct {
    const char *model_name;
    gr_predict_options options;
    bool use_hand, no_smooth;
    int threads;
    gr_hand_model *model;
    gr_pool *pool;
    gr_predictor **predictors;
    int predictor_count;
    gr_clip_cursor clip;
    gr_smoother smoother;
} inference;

/* A frame to each thread is the quickest way through many. A few, or a live stream, are quicker
 * with all threads on each frame. */
static int begin(gr_job *job, int64_t count, gr_error *err)
{
    inference *run = job->context;
    if (count < 4 * (int64_t)run->threads) {
        job->threads = 1;
        run->pool = gr_pool_new(run->threads, err);
        if (!run->pool)
            return -1;
    }
    run->predictors = gr_alloc(job->threads, sizeof(gr_predictor *), err);
    for (; run->predictors && run->predictor_count < job->threads; run->predictor_count++) {
        run->predictors[run->predictor_count] =
            gr_predictor_new(run->model, run->options, run->pool, err);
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

static int add_layers(const inference *run, gr_sample *sample, gr_odds *odds, gr_error *err)
{
    gr_prediction found;
    bool set = gr_odds_decide(odds, run->options, &found, err) == 0 &&
               set_or_drop(sample, "pred-hand", &found.hand, err) == 0 &&
               set_or_drop(sample, "pred", &found.occlusion, err) == 0 &&
               set_or_drop(sample, "pred-prob", &found.probability, err) == 0;
    gr_prediction_free(&found);
    return set ? 0 : -1;
}

/* A frame of a clip leaves its odds as its result, to be smoothed in order. */
static int infer(const gr_item *item, gr_error *err)
{
    const inference *run = item->context;
    gr_sample *sample = item->sample;
    bool has_object = gr_sample_has(sample, "object");
    const gr_image *frame = gr_sample_rgb(sample, "image", err);
    const gr_image *object = frame && has_object ? gr_sample_object(sample, err) : NULL;
    if (!frame || (has_object && !object))
        return -1;
    const gr_image *hand = run->use_hand ? gr_sample_binary(sample, "hand", err) : NULL;
    if ((run->use_hand && !hand) ||
        gr_predict_odds(run->predictors[item->thread], frame, object, hand, item->result, err) < 0)
        return -1;
    return !run->no_smooth && gr_in_clip(sample) ? 0 : add_layers(run, sample, item->result, err);
}

static int smooth(const gr_item *item, gr_error *err)
{
    inference *run = item->context;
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

int main(int argc, char **argv)
{
    gr_cli cli = {
        .name = "infer",
        .usage = "[OPTION...] [INPUT...]",
        .summary = "Add a model's predictions to each sample: pred-hand, the whole hand, and if\n"
                   "there is an object layer, pred, which of hand and object is seen.",
        .examples =
            "grabar-infer --image photo.jpg --object can.png | grabar-compose -o grabbed.png\n"
            "grabar-synth -n 500 --seed 2 | grabar-infer -m my.safetensors | grabar-odsc\n"
            "grabar-infer photos/ --keep pred-hand -o masks/\n"};
    inference run = {.model_name = "hand", .options = GR_PREDICT_DEFAULTS};
    gr_io io = {0};
    const gr_option options[] = {
        GR_TEXT('m', "model", &run.model_name, "a built-in model or a file", .value = "MODEL"),
        GR_FLAG(0, "use-hand", &run.use_hand,
                "take each sample's hand layer instead of finding the hand"),
        GR_FLAG(0, "probability", &run.options.probability, "also write the soft layer pred-prob"),
        GR_FLAG(0, "no-smooth", &run.no_smooth, "judge each frame of a clip alone"),
        GR_FLAG(0, "no-refine", &run.options.no_refine,
                "do not fit the outline to the full-size frame"),
        GR_INT(0, "median", &run.options.median, "the median filter's side at 320x320; 1 is off",
               .min = 1, .max = 31),
        GR_INT(0, "closing", &run.options.closing, "the closing filter's side at 320x320; 1 is off",
               .min = 1, .max = 31),
        GR_INPUT_OPTIONS(&io),
        GR_OUTPUT_OPTIONS(&io),
        GR_END,
    };
    if (!gr_parse(&cli, argc, argv, options))
        return cli.status;

    gr_error err;
    gr_job job = {.context = &run,
                  .begin = begin,
                  .apply = infer,
                  .collect = smooth,
                  .release = release,
                  .result_size = sizeof(gr_odds),
                  .remembers_clips = !run.no_smooth,
                  .needs = GR_NEEDS(IMAGE)};
    run.threads = cli.threads;
    run.model = gr_hand_model_load(run.model_name, &err);
    int rc = run.model ? gr_run_filter(&cli, &io, &job, &err) : -1;
    for (int i = 0; i < run.predictor_count; i++)
        gr_predictor_free(run.predictors[i]);
    free(run.predictors);
    gr_smoother_clear(&run.smoother);
    gr_pool_free(run.pool);
    gr_hand_model_free(run.model);
    return gr_finish(&cli, rc, &err);
}
