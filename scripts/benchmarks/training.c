/* A worker for a joint training step with an optimiser that PyTorch has too: MODEL TUPLES THREADS.
 */
#include "../../tests/parity/tuples.h"

typedef struct {
    gr_learner *learner;
    gr_batch batch;
    gr_optimiser *optimiser;
    gr_update update;
    float *gradient;
    gr_pool *pool;
} trainer;

static void step(void *context)
{
    trainer *t = context;
    gr_error err;
    double losses[GR_LOSS_COUNT];
    require(gr_learner_step(t->learner, &t->batch, t->gradient, losses, &err) == 0, &err);
    t->update.length = gr_gradient_length(t->gradient, t->update.end, t->pool);
    gr_optimiser_update(t->optimiser, t->update);
    t->batch.seed = (uint64_t)++t->update.step;
}

int main(int argc, char **argv)
{
    gr_error err = {"usage: training MODEL TUPLES THREADS"};
    require(argc == 4, &err);
    tuples all;
    trainer t = {.batch = read_tuples(&all, argv[2]), .pool = gr_pool_new(number(argv[3]), &err)};
    gr_hand_model *model = gr_hand_model_load(argv[1], &err);
    require(t.pool && model, &err);
    gr_optimiser_settings settings =
        gr_default_optimiser(model->design.arch == GR_ARCH_PAPER ? GR_SGD : GR_ADAMW);
    t.learner = gr_learner_new(model, all.shape, t.pool, &err);
    t.gradient = gr_alloc_aligned(model->weight_count, sizeof *t.gradient, &err);
    require(t.learner && t.gradient, &err);
    t.optimiser = gr_optimiser_new(settings, model->nets, GR_HAND_NETS, t.pool, &err);
    require(t.optimiser, &err);
    t.update = (gr_update){model->weights[0], t.gradient, 0, model->weight_count, .rate = 1e-4f};
    serve(&(worker_task){"run", step, &t}, 1);
}
