/* Running a plan forward and backward. */
#include "operator.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

gr_run *gr_run_new(const gr_plan *plan, gr_error *err)
{
    gr_run *run = gr_alloc(1, sizeof *run, err);
    if (!run)
        return NULL;
    size_t scratch_size = plan->scratch_size * plan->options.threads;
    size_t sums_size = plan->options.training ? plan->sums_size : 0;
    run->plan = plan;
    run->kernels = &plan->kernels;
    run->arena = gr_alloc_aligned(plan->arena_size + scratch_size + sums_size, sizeof(float), err);
    if (!run->arena) {
        free(run);
        return NULL;
    }
    run->scratch = run->arena + plan->arena_size;
    run->sums = memset(run->scratch + scratch_size, 0, sums_size * sizeof(float));
    return run;
}

void gr_run_free(gr_run *run)
{
    if (run)
        free(run->arena);
    free(run);
}

static void store_chunk(const gr_run *run, const gr_step *step, int first, int count, float *spare)
{
    (void)spare;
    int channels = step->shape.channels;
    float *to = gr_value(run, step) + (ptrdiff_t)first * channels;
    step->op->read(run, step, (gr_span){first, 1, count, to, .pitch = channels});
}

void gr_run_forward(gr_run *run, const float *input, uint64_t seed, gr_pool *pool)
{
    const gr_plan *plan = run->plan;
    assert(gr_pool_threads(pool) <= plan->options.threads);
    run->input = input;
    run->seed = seed;
    run->pool = pool;
    double start = gr_now();
    for (int i = 0; i < plan->net->node_count; i++) {
        const gr_step *step = &plan->steps[i];
        if (!step->readers)
            continue;
        if (step->op->forward)
            step->op->forward(run, step);
        if (step->op->read && !step->fused)
            gr_each_chunk(run, step, step, store_chunk);
        double end = gr_now();
        run->seconds[i] = end - start;
        start = end;
    }
    run->pool = NULL;
}

static const gr_step *output_step(const gr_run *run, int output)
{
    return &run->plan->steps[run->plan->net->outputs[output]];
}

const float *gr_run_output(const gr_run *run, int output)
{
    return gr_value(run, output_step(run, output));
}

double gr_run_seconds(const gr_run *run, int node)
{
    return run->seconds[node];
}

float *gr_run_output_gradient(gr_run *run, int output)
{
    return gr_gradient(run, output_step(run, output));
}

void gr_run_backward(gr_run *run)
{
    for (const gr_step *step = &run->plan->steps[run->plan->net->node_count - 1]; step->in[0];
         step--)
        if (step->readers && step->has_gradient)
            step->op->backward(run, step);
}

const float *gr_run_input_gradient(const gr_run *run)
{
    return gr_gradient(run, &run->plan->steps[0]);
}

typedef struct {
    gr_run *const *runs;
    int count;
    float *gradient;
} collection;

static void collect_param(const collection *job, const gr_step *step, int index, size_t at,
                          size_t size)
{
    const gr_plan *plan = job->runs[0]->plan;
    const gr_param *param = &plan->net->params[index];
    float *gradient = job->gradient + param->offset, *sum = job->runs[0]->sums + at;
    if (!step->readers) {
        memset(gradient, 0, param->count * sizeof *gradient);
        return;
    }
    for (int i = 1; i < job->count; i++)
        plan->kernels.mix(sum, sum, 1, job->runs[i]->sums + at, 1, size);
    if (step->op->unpack && index == step->node->weight)
        step->op->unpack(plan, step, sum, gradient);
    else
        memcpy(gradient, sum, param->count * sizeof *gradient);
    for (int i = 0; i < job->count; i++)
        memset(job->runs[i]->sums + at, 0, size * sizeof *sum);
}

static void collect_step(void *context, int index, int thread)
{
    (void)thread;
    const collection *job = context;
    const gr_step *step = &job->runs[0]->plan->steps[index];
    if (step->node->weight != GR_NONE)
        collect_param(job, step, step->node->weight, step->weight_sum, step->sum_size);
    if (step->node->bias != GR_NONE)
        collect_param(job, step, step->node->bias, step->bias_sum, step->shape.channels);
}

void gr_runs_collect(gr_run *const *runs, int count, float *gradient, gr_pool *pool)
{
    collection job = {runs, count, gradient};
    gr_pool_run(pool, runs[0]->plan->net->node_count, collect_step, &job);
}
