/* A worker that predicts and composites a frame: MODEL FRAME OBJECT THREADS. */
#include "pictures.h"

#include <grabar/compose.h>
#include <grabar/infer.h>

typedef struct {
    gr_predictor *predictor;
    gr_image frame, object, composite;
} scene;

static void draw(void *context)
{
    scene *s = context;
    gr_error err;
    gr_prediction prediction;
    require(gr_predict(s->predictor, &s->frame, &s->object, NULL, &prediction, &err) == 0, &err);
    gr_compose_layers layers = {&s->frame, &s->object, .occlusion = &prediction.occlusion};
    gr_compose_style style = gr_compose_defaults();
    require(gr_compose(&s->composite, &layers, &style, &err) == 0, &err);
    gr_prediction_free(&prediction);
}

int main(int argc, char **argv)
{
    gr_error err = {"usage: frame MODEL FRAME OBJECT THREADS"};
    require(argc == 5, &err);
    gr_hand_model *model = gr_hand_model_load(argv[1], &err);
    gr_pool *pool = gr_pool_new(number(argv[4]), &err);
    require(model && pool, &err);
    scene s = {gr_predictor_new(model, GR_PREDICT_DEFAULTS, pool, &err), read_picture(argv[2], 3),
               read_picture(argv[3], 4), read_picture(argv[2], 3)};
    require(s.predictor, &err);
    serve(&(worker_task){"run", draw, &s}, 1);
}
