/* Sums, gates and dropout. */
#include "nn/operator.h"

#include <string.h>

/* Hands the step's gradient, times a gate if there is one, to an input of the same shape. */
static void pass_gradient(const gr_run *run, const gr_step *step, int input, const float *gate)
{
    float *to = gr_gradient(run, step->in[input]);
    int channels = step->shape.channels;
    if (gate || to != gr_gradient(run, step))
        gr_read_stored(run, gr_gradient(run, step), channels,
                       (gr_span){0, 1, gr_pixels(step), to, channels, step->adds[input], gate});
}

static int prepare_add(gr_plan *plan, gr_step *step, gr_error *err)
{
    (void)plan;
    if (!gr_same_size(step, step->in[1]) || step->shape.channels != step->in[1]->shape.channels)
        return gr_fail(err, "its inputs differ in shape");
    return 0;
}

static void read_add(const gr_run *run, const gr_step *step, gr_span span)
{
    gr_read(run, step->in[0], span);
    span.add = true;
    gr_read(run, step->in[1], span);
}

static void add_backward(gr_run *run, const gr_step *step)
{
    pass_gradient(run, step, 1, NULL);
    pass_gradient(run, step, 0, NULL);
}

const gr_operator gr_add = {.algorithm = "stored",
                            .in_place = true,
                            .prepare = prepare_add,
                            .read = read_add,
                            .backward = add_backward};

static int prepare_broadcast(gr_plan *plan, gr_step *step, gr_error *err)
{
    (void)plan;
    if (gr_pixels(step->in[1]) != 1 || step->shape.channels != step->in[1]->shape.channels)
        return gr_fail(err, "input 1 must be one pixel of %d channels", step->shape.channels);
    return 0;
}

static void read_broadcast(const gr_run *run, const gr_step *step, gr_span span)
{
    gr_read(run, step->in[0], span);
    gr_read(run, step->in[1], (gr_span){0, 0, span.count, span.to, span.pitch, .add = true});
}

static void broadcast_backward(gr_run *run, const gr_step *step)
{
    int channels = step->shape.channels;
    float *sums = memset(gr_scratch(run, 0), 0, 2 * sizeof(float) * channels);
    run->kernels->moments(sums, channels, gr_gradient(run, step), channels, gr_pixels(step),
                          channels);
    gr_read_stored(run, sums, channels,
                   (gr_span){0, 1, 1, gr_gradient(run, step->in[1]), .add = step->adds[1]});
    pass_gradient(run, step, 0, NULL);
}

const gr_operator gr_broadcast = {.algorithm = "stored",
                                  .in_place = true,
                                  .prepare = prepare_broadcast,
                                  .read = read_broadcast,
                                  .backward = broadcast_backward};

static int prepare_gate(gr_plan *plan, gr_step *step, gr_error *err)
{
    if (!gr_same_size(step, step->in[1]) || step->in[1]->shape.channels != 1)
        return gr_fail(err, "input 1 must be one plane of the size of input 0");
    gr_need_scratch(plan, (size_t)gr_chunk(step) * (step->shape.channels + 1));
    return 0;
}

static void read_gate(const gr_run *run, const gr_step *step, gr_span span)
{
    span.gate = gr_value(run, step->in[1]);
    gr_read(run, step->in[0], span);
}

static void gate_chunk_backward(const gr_run *run, const gr_step *step, int first, int count,
                                float *spare)
{
    int channels = step->shape.channels;
    float *dots = spare + (ptrdiff_t)count * channels;
    run->kernels->dots(dots, gr_dense(run, step->in[0], first, count, spare),
                       gr_gradient(run, step) + (ptrdiff_t)first * channels, channels, count,
                       channels, 0);
    float *to = gr_plane_gradient(run, step, 1, first, count);
    run->kernels->mix(to, to, 1, dots, 1, count);
}

static void gate_backward(gr_run *run, const gr_step *step)
{
    gr_each_chunk(run, step, step, gate_chunk_backward);
    pass_gradient(run, step, 0, gr_value(run, step->in[1]));
}

const gr_operator gr_gate = {.algorithm = "stored",
                             .in_place = true,
                             .prepare = prepare_gate,
                             .read = read_gate,
                             .backward = gate_backward};

/* The choice depends on the place alone, so that every reading of a pixel makes the same one. */
static void drop(const gr_run *run, const gr_step *step, gr_span span)
{
    const gr_plan_options *options = &run->plan->options;
    if (options->training ? options->no_dropout : !options->sampling)
        return;
    gr_rng rng = gr_rng_make(run->seed, step - run->plan->steps);
    uint32_t key = (uint32_t)gr_rng_next(&rng);
    ptrdiff_t channels = step->shape.channels;
    int together = span.step == 1 && span.pitch == channels ? span.count : 1;
    for (int i = 0; i < span.count; i += together)
        run->kernels->dropout(span.to + i * span.pitch, together * channels,
                              key + (uint32_t)((span.first + i * span.step) * channels),
                              step->node->rate);
}

static void read_dropout(const gr_run *run, const gr_step *step, gr_span span)
{
    gr_read(run, step->in[0], span);
    drop(run, step, span);
}

static void dropout_backward(gr_run *run, const gr_step *step)
{
    drop(run, step,
         (gr_span){0, 1, gr_pixels(step), gr_gradient(run, step), .pitch = step->shape.channels});
    pass_gradient(run, step, 0, NULL);
}

const gr_operator gr_dropout = {
    .algorithm = "stored", .in_place = true, .read = read_dropout, .backward = dropout_backward};
