/* The work of synth | infer | odsc with no streams: MODEL COUNT WIDTH HEIGHT THREADS. */
#include "worker.h"

#include <grabar/infer.h>
#include <grabar/score.h>
#include <grabar/synth.h>

typedef struct {
    gr_synth_worker *synth;
    gr_predictor *predictor;
} lane;

static void process(void *lanes, int index, int thread)
{
    const lane *own = (lane *)lanes + thread;
    gr_error err;
    gr_score score;
    gr_score_layers layers;
    gr_prediction prediction;
    gr_sample *sample = gr_sample_new("tuple", &err);
    require(sample && gr_synth_sample(own->synth, (uint64_t)index, sample, &err) == 0, &err);
    const gr_image *frame = gr_sample_rgb(sample, "image", &err);
    require(frame && gr_score_read(&layers, sample, &err) == 0, &err);
    require(gr_predict(own->predictor, frame, layers.object, NULL, &prediction, &err) == 0, &err);
    layers.pred = &prediction.occlusion;
    layers.pred_hand = &prediction.hand;
    require(gr_score_sample(&score, &layers, &err) == 0, &err);
    gr_prediction_free(&prediction);
    gr_sample_free(sample);
}

int main(int argc, char **argv)
{
    gr_error err = {"usage: compute MODEL COUNT WIDTH HEIGHT THREADS"};
    require(argc == 6, &err);
    int threads = number(argv[5]);
    gr_synth_options options = {
        .seed = 1, .width = number(argv[3]), .height = number(argv[4]), GR_SYNTH_USUAL_SHARES};
    gr_synth *synth = gr_synth_new(&options, &err);
    gr_hand_model *model = gr_hand_model_load(argv[1], &err);
    gr_pool *pool = gr_pool_new(threads, &err);
    lane *lanes = gr_alloc((size_t)threads, sizeof *lanes, &err);
    require(synth && model && pool && lanes, &err);
    for (lane *own = lanes; own < lanes + threads; own++) {
        own->synth = gr_synth_worker_new(synth, &err);
        own->predictor = gr_predictor_new(model, GR_PREDICT_DEFAULTS, NULL, &err);
        require(own->synth && own->predictor, &err);
    }
    gr_pool_run(pool, number(argv[2]), process, lanes);
    free(lanes);
}
