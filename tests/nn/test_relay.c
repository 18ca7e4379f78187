/* What leaves a rank, and when. tests/cmd/ranks.bats trains over MPI itself. */
#include "nn/relay.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { SIDE = 6, RUNS = 3, WIDE = 96, LAYERS = 4 };

/* It keeps what it is given, as it is at that moment. */
typedef struct {
    gr_ranks ranks;
    const float *gradient;
    float *sent;
    size_t unsent; /* the weights before all that have gone */
    int sums, advances_between;
} recorder;

static void begin_sum(gr_ranks *ranks, float *values, size_t count)
{
    recorder *r = (recorder *)ranks;
    assert_ptr_equal(values + count, r->gradient + r->unsent);
    r->unsent -= count;
    memcpy(r->sent + r->unsent, values, count * sizeof *values);
    r->sums++;
}

static void advance(gr_ranks *ranks, bool wait)
{
    recorder *r = (recorder *)ranks;
    r->advances_between += !wait && r->sums > 0 && r->unsent > 0;
}

typedef struct {
    gr_run *runs[RUNS];
    float inputs[RUNS][SIDE * SIDE * 3];
} batch;

static void learn(void *context, int index, int thread)
{
    (void)thread;
    batch *b = context;
    gr_run_forward(b->runs[index], b->inputs[index], 0, NULL);
    memcpy(gr_run_output_gradient(b->runs[index], 0), b->inputs[index], sizeof b->inputs[index]);
    gr_run_backward(b->runs[index]);
}

static void test_the_gradient_leaves_whole_during_the_backward_pass(void **state)
{
    (void)state;
    static gr_net net;
    gr_error err;
    gr_rng rng = gr_rng_make(1, 0);
    int x = gr_nn_input(&net, 3);
    for (int i = 0; i < LAYERS; i++)
        x = gr_nn_norm(&net, "norm", gr_nn_conv(&net, "conv", x, (gr_conv){.channels = WIDE}), 4,
                       0);
    gr_nn_output(&net, gr_nn_classify(&net, "classes", x, 3));
    size_t count = net.weight_count;
    float *weights = calloc(4 * count, sizeof(float)), *wanted = weights + count,
          *gradient = wanted + count;
    gr_net_randomise(&net, weights, 0, &rng);
    gr_plan *plan =
        gr_plan_new(&net, (gr_plan_options){SIDE, SIDE, gr_isa_best(), .training = true}, &err);
    gr_plan_load(plan, weights, NULL);
    batch b;
    for (int i = 0; i < RUNS; i++) {
        b.runs[i] = gr_run_new(plan, &err);
        for (size_t j = 0; j < GR_COUNT(b.inputs[i]); j++)
            b.inputs[i][j] = gr_rng_normal(&rng);
    }
    gr_pool_run(NULL, RUNS, learn, &b);
    gr_runs_collect(b.runs, RUNS, wanted, NULL);

    for (int threads = 1; threads <= RUNS; threads++) {
        recorder r = {{0, 2, .begin_sum = begin_sum, .advance = advance},
                      gradient,
                      gradient + count,
                      .unsent = count};
        gr_pool *pool = gr_pool_new(threads, &err);
        gr_relay *relay = gr_relay_new(&r.ranks, &err);
        memset(gradient, 0, count * sizeof *gradient);
        gr_relay_add(relay, b.runs, RUNS, gradient);
        for (int i = 0; i < RUNS; i++)
            gr_relay_arm(relay, b.runs[i]);
        gr_pool_run(pool, RUNS, learn, &b);
        assert_true(threads > 1 || (r.sums >= LAYERS - 1 && r.advances_between >= LAYERS));
        gr_relay_finish(relay, pool);
        assert_int_equal(r.unsent, 0);
        assert_memory_equal(r.sent, wanted, count * sizeof *wanted);
        gr_relay_free(relay);
        gr_pool_free(pool);
    }
    for (int i = 0; i < RUNS; i++)
        gr_run_free(b.runs[i]);
    gr_plan_free(plan);
    free(weights);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_gradient_leaves_whole_during_the_backward_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
