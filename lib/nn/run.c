/* Running a plan forward and backward. */
#include "operator.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define MOMENTUM 0.1f /* of running statistics; PyTorch's */

static size_t sums_size_of(const gr_plan *plan)
{
    return plan->options.training ? plan->sums_size : 0;
}

size_t gr_run_bytes(const gr_plan *plan)
{
    return sizeof(float) *
           (plan->arena_size + plan->scratch_size * plan->options.threads + sums_size_of(plan));
}

gr_run *gr_run_new(const gr_plan *plan, gr_error *err)
{
    gr_run *run = gr_alloc(1, sizeof *run, err);
    if (!run)
        return NULL;
    run->plan = plan;
    run->kernels = &plan->kernels;
    run->arena = gr_alloc_aligned(gr_run_bytes(plan), 1, err);
    if (!run->arena) {
        free(run);
        return NULL;
    }
    run->scratch = run->arena + plan->arena_size;
    run->sums = memset(run->scratch + plan->scratch_size * plan->options.threads, 0,
                       sums_size_of(plan) * sizeof(float));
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

static void go_forward(gr_run *run, int first, int end)
{
    double start = gr_now();
    for (int i = first; i < end; i++) {
        const gr_step *step = &run->plan->steps[i];
        if (!step->readers)
            continue;
        if (step->op->forward)
            step->op->forward(run, step);
        if (step->op->read && !step->fused)
            gr_each_chunk(run, step, step, store_chunk);
        double now = gr_now();
        run->seconds[i] = now - start;
        start = now;
    }
}

/* The steps that each run of a batch takes alone, from one meeting to the next. */
typedef struct {
    gr_run *const *runs;
    int first, end;
} leg;

static void forward_leg(void *context, int index, int thread)
{
    (void)thread;
    const leg *l = context;
    go_forward(l->runs[index], l->first, l->end);
}

static void forward_together(gr_run *const *runs, int count, int first, gr_pool *pool)
{
    const gr_plan *plan = runs[0]->plan;
    for (int i = first; i < plan->net->node_count; i++) {
        if (!gr_meets(&plan->steps[i]))
            continue;
        gr_pool_run(pool, count, forward_leg, &(leg){runs, first, i});
        plan->steps[i].op->meet_forward(runs, count, &plan->steps[i]);
        first = i;
    }
    gr_pool_run(pool, count, forward_leg, &(leg){runs, first, plan->net->node_count});
}

static void forward_alone(gr_run *run, int first, uint64_t seed, gr_pool *pool)
{
    assert(gr_pool_threads(pool) <= run->plan->options.threads);
    run->seed = seed;
    run->pool = pool;
    forward_together(&run, 1, first, NULL);
    run->pool = NULL;
}

void gr_run_forward(gr_run *run, const float *input, uint64_t seed, gr_pool *pool)
{
    run->input = input;
    forward_alone(run, 0, seed, pool);
}

void gr_run_resample(gr_run *run, uint64_t seed, gr_pool *pool)
{
    forward_alone(run, run->plan->first_sampled, seed, pool);
}

void gr_runs_forward(gr_run *const *runs, int count, const float *const *inputs, uint64_t seed,
                     gr_pool *pool)
{
    for (int i = 0; i < count; i++) {
        gr_rng rng = gr_rng_make(seed, gr_ranks_item(runs[0]->plan->ranks, i));
        runs[i]->input = inputs[i];
        runs[i]->seed = gr_rng_next(&rng);
    }
    forward_together(runs, count, 0, pool);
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

static void backward_leg(void *context, int index, int thread)
{
    (void)thread;
    const leg *l = context;
    gr_run *run = l->runs[index];
    const gr_step *steps = run->plan->steps;
    for (int i = l->first; i > l->end; i--) {
        if (steps[i].readers && steps[i].has_gradient)
            steps[i].op->backward(run, &steps[i]);
        gr_relay_passed(run, i);
    }
    if (l->end == 0)
        gr_relay_passed(run, 0);
    if (gr_meets(&steps[l->end]))
        steps[l->end].op->tally(run, &steps[l->end]);
}

void gr_runs_backward(gr_run *const *runs, int count, gr_pool *pool)
{
    const gr_plan *plan = runs[0]->plan;
    int first = plan->net->node_count - 1;
    for (int i = first; i > 0; i--) {
        if (!gr_meets(&plan->steps[i]))
            continue;
        gr_pool_run(pool, count, backward_leg, &(leg){runs, first, i});
        plan->steps[i].op->meet_backward(runs, count, &plan->steps[i]);
        first = i;
    }
    gr_pool_run(pool, count, backward_leg, &(leg){runs, first, 0});
}

void gr_run_backward(gr_run *run)
{
    gr_runs_backward(&run, 1, NULL);
}

void gr_runs_track(gr_run *const *runs, float *weights)
{
    const gr_plan *plan = runs[0]->plan;
    for (const gr_step *step = plan->steps; step < plan->steps + plan->net->node_count; step++) {
        if (!gr_meets(step))
            continue;
        float *running = weights + plan->net->params[step->node->statistics].offset;
        plan->kernels.mix(running, running, 1 - MOMENTUM, runs[0]->sums + step->statistics,
                          MOMENTUM, (size_t)2 * step->shape.channels);
    }
}

const float *gr_run_input_gradient(const gr_run *run)
{
    return gr_gradient(run, &run->plan->steps[0]);
}

static void collect_param(const gr_collection *job, const gr_step *step, int index, size_t at,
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
    const gr_collection *job = context;
    const gr_step *step = &job->runs[0]->plan->steps[job->first + index];
    if (step->node->weight != GR_NONE)
        collect_param(job, step, step->node->weight, step->weight_sum, step->sum_size);
    if (step->node->bias != GR_NONE)
        collect_param(job, step, step->node->bias, step->bias_sum, step->shape.channels);
    if (step->node->statistics != GR_NONE)
        memset(job->gradient + job->runs[0]->plan->net->params[step->node->statistics].offset, 0,
               2 * sizeof(float) * step->shape.channels);
}

void gr_collect(gr_collection nodes, gr_pool *pool)
{
    gr_pool_run(pool, nodes.end - nodes.first, collect_step, &nodes);
}

void gr_runs_collect(gr_run *const *runs, int count, float *gradient, gr_pool *pool)
{
    gr_collect((gr_collection){runs, count, gradient, 0, runs[0]->plan->net->node_count}, pool);
}
