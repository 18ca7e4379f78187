/* A net with random weights and input, and the checks of it against reference.h. */
#ifndef TESTS_NN_PROBLEM_H
#define TESTS_NN_PROBLEM_H

#include "nn/kernels.h"
#include "reference.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    gr_net net;
    int width, height;
    float *weights, *input;
    double *exact_weights;
    tensor values[GR_NET_MAX_NODES];
    double loss; /* a fixed random weighting of the outputs */
} problem;

static problem *problem_new(int width, int height, int channels)
{
    problem *p = calloc(1, sizeof *p);
    assert_non_null(p);
    p->width = width;
    p->height = height;
    gr_nn_input(&p->net, channels);
    return p;
}

static void problem_free(problem *p)
{
    for (int i = 0; i < p->net.node_count; i++)
        free(p->values[i].values);
    free(p->weights);
    free(p->input);
    free(p->exact_weights);
    free(p);
}

static void randomise(problem *p, gr_rng *rng)
{
    int channels = p->net.nodes[0].channels;
    p->weights = calloc(p->net.weight_count, sizeof(float));
    p->exact_weights = calloc(p->net.weight_count, sizeof(double));
    p->input = calloc((size_t)p->width * p->height * channels, sizeof(float));
    gr_net_randomise(&p->net, p->weights, 0, rng);
    for (const gr_param *q = p->net.params; q < p->net.params + p->net.param_count; q++)
        for (size_t i = q->offset; i < q->offset + q->count; i++)
            p->exact_weights[i] = p->weights[i] +=
                q->fill == GR_FILL_RANDOM ? 0 : gr_rng_uniform(rng, -0.3f, 0.3f);
    p->values[0] = tensor_new(p->width, p->height, channels);
    EACH_VALUE (p->values[0], c, y, x)
        *at(p->values[0], c, y, x) = p->input[(y * p->width + x) * channels + c] =
            gr_rng_uniform(rng, -1, 1);
}

static float loss_weight(int output, int index)
{
    gr_rng rng = gr_rng_make(output, index);
    return gr_rng_uniform(&rng, -1, 1);
}

static int size_of(tensor t)
{
    return t.width * t.height * t.channels;
}

static double reference_loss(problem *p)
{
    double loss = 0;
    reference_forward(&p->net, p->exact_weights, p->values, true);
    for (int o = 0; o < p->net.output_count; o++)
        for (int i = 0; i < size_of(p->values[p->net.outputs[o]]); i++)
            loss += p->values[p->net.outputs[o]].values[i] * loss_weight(o, i);
    return loss;
}

/* The slope of the loss when each value moves by its loss_weight(direction, ...). */
static double finite_difference(problem *p, double *values, int count, int direction)
{
    const double step = 1e-8;
    double *saved = memcpy(calloc(count, sizeof *saved), values, count * sizeof *saved);
    for (int i = 0; i < count; i++)
        values[i] += step * loss_weight(direction, i);
    double slope = (reference_loss(p) - p->loss) / step;
    memcpy(values, saved, count * sizeof *saved);
    free(saved);
    return slope;
}

static void check_slope(const float *gradient, int count, int direction, double wanted,
                        const char *what, gr_isa isa)
{
    double slope = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        slope += (double)gradient[i] * loss_weight(direction, i);
        squares += (double)gradient[i] * gradient[i];
    }
    if (!(fabs(slope - wanted) <= 5e-4 * sqrt(squares) + 2e-4))
        fail_msg("%s: the slope along %s is %g, not %g", gr_isa_name(isa), what, slope, wanted);
}

static void check_outputs(const problem *p, const gr_run *run, int count, gr_isa isa)
{
    for (int o = 0; o < count; o++) {
        tensor wanted = p->values[p->net.outputs[o]];
        for (int i = 0; i < size_of(wanted); i++)
            if (!(fabs(gr_run_output(run, o)[i] - wanted.values[i]) <=
                  2e-4 * (1 + fabs(wanted.values[i]))))
                fail_msg("%s, %dx%d: output %d [%d] is %g, not %g", gr_isa_name(isa), p->width,
                         p->height, o, i, gr_run_output(run, o)[i], wanted.values[i]);
    }
}

static gr_run *start(const problem *p, gr_plan_options options, gr_plan **plan, gr_pool *pool)
{
    gr_error err;
    options.width = p->width;
    options.height = p->height;
    *plan = gr_plan_new(&p->net, options, &err);
    if (!*plan)
        fail_msg("%s", err.message);
    gr_plan_load(*plan, p->weights, pool);
    gr_run *run = gr_run_new(*plan, &err);
    assert_non_null(run);
    return run;
}

static void check_inference(const problem *p, gr_isa isa, int threads)
{
    gr_error err;
    gr_plan *plan;
    gr_pool *pool = gr_pool_new(threads, &err);
    gr_run *run = start(p, (gr_plan_options){.isa = isa, .threads = threads}, &plan, pool);
    for (int repeat = 0; repeat < 2; repeat++) /* the second finds its memory dirty */
        gr_run_forward(run, p->input, 0, pool);
    check_outputs(p, run, 1, isa);
    gr_run_free(run);
    gr_plan_free(plan);
    gr_pool_free(pool);
}

static void go_backward(const problem *p, gr_run *run)
{
    for (int o = 0; o < p->net.output_count; o++)
        for (int i = 0; i < size_of(p->values[p->net.outputs[o]]); i++)
            gr_run_output_gradient(run, o)[i] = loss_weight(o, i);
    gr_run_backward(run);
}

static void check_training(const problem *p, gr_isa isa, const double *slopes)
{
    gr_plan *plan;
    gr_error err;
    gr_plan_options options = {
        .isa = isa, .training = true, .input_gradient = true, .no_dropout = true};
    gr_run *runs[] = {start(p, options, &plan, NULL), NULL};
    runs[1] = gr_run_new(plan, &err);
    tensor in = p->values[0];
    float *gradient = calloc(GR_MAX(p->net.weight_count, (size_t)size_of(in)), sizeof *gradient);
    /* One sample is collected and dropped; then three are summed over two runs. */
    for (int sample = 0; sample < 4; sample++) {
        gr_run_forward(runs[sample % 2], p->input, 0, NULL);
        check_outputs(p, runs[sample % 2], p->net.output_count, isa);
        go_backward(p, runs[sample % 2]);
        if (sample % 3 == 0)
            gr_runs_collect(runs, 2, gradient, NULL);
    }
    for (int i = 0; i < p->net.param_count; i++) {
        const gr_param *q = &p->net.params[i];
        check_slope(gradient + q->offset, (int)q->count, 100 + i, 3 * slopes[i], q->name, isa);
    }
    in.channels = p->net.frozen_nodes ? 0 : in.channels; /* its gradient does not get that far */
    EACH_VALUE (in, c, y, x)
        gradient[at(in, c, y, x) - in.values] = gr_run_input_gradient(
            runs[1])[(y * in.width + x) * GR_ROUND_UP(in.channels, GR_NN_BLOCK) + c];
    check_slope(gradient, size_of(in), 99, slopes[p->net.param_count], "the input", isa);
    free(gradient);
    gr_run_free(runs[0]);
    gr_run_free(runs[1]);
    gr_plan_free(plan);
}

static bool has_batch_norm(const gr_net *net)
{
    for (int i = 0; i < net->node_count; i++)
        if (net->nodes[i].op == GR_OP_BATCH_NORM)
            return true;
    return false;
}

/* A parameter with no pace must get no gradient. */
static void check(problem *p, uint64_t seed)
{
    gr_rng rng = gr_rng_make(seed, 0);
    double slopes[2 * GR_NET_MAX_NODES + 1] = {0};
    randomise(p, &rng);
    p->loss = reference_loss(p);
    for (int i = 0; i < p->net.param_count; i++)
        if (p->net.params[i].brake < 1)
            slopes[i] = finite_difference(p, p->exact_weights + p->net.params[i].offset,
                                          (int)p->net.params[i].count, 100 + i);
    if (!p->net.frozen_nodes)
        slopes[p->net.param_count] =
            finite_difference(p, p->values[0].values, size_of(p->values[0]), 99);
    for (int training = 0; training < 2; training++) {
        if (!training || has_batch_norm(&p->net))
            reference_forward(&p->net, p->exact_weights, p->values, training);
        for (gr_isa isa = 0; isa < GR_ISA_COUNT; isa++) {
            if (gr_isa_supported(isa) && training)
                check_training(p, isa, slopes);
            else if (gr_isa_supported(isa))
                check_inference(p, isa, 1 + (int)(seed % 3));
        }
    }
    problem_free(p);
}

static int widen(problem *p, int channels)
{
    return gr_nn_conv(&p->net, "widen", 0, (gr_conv){channels, .kernel = 1});
}

/* A slope of 1 has no kink, at which floats and doubles could take different sides. */
static void finish(problem *p, int x)
{
    gr_nn_output(&p->net,
                 gr_nn_classify(&p->net, "logits", gr_nn_norm(&p->net, "norm", x, 2, 1), 3));
}

static void assert_algorithm(const problem *p, int node, const char *wanted)
{
    gr_error err;
    gr_plan *plan =
        gr_plan_new(&p->net, (gr_plan_options){.width = p->width, .height = p->height}, &err);
    assert_non_null(plan);
    assert_string_equal(gr_plan_algorithm(plan, node), wanted);
    gr_plan_free(plan);
}

#endif
