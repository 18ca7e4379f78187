/* Attention pooling. Its state is the softmax of the scores over all positions. */
#include "nn/operator.h"

#include <math.h>

static int prepare(gr_plan *plan, gr_step *step, gr_error *err)
{
    if (!gr_same_size(step->in[0], step->in[1]) || step->in[1]->shape.channels != 1)
        return gr_fail(err, "input 1 must be one plane of the size of input 0");
    step->state.size = gr_pixels(step->in[0]);
    gr_need_scratch(plan, (size_t)gr_chunk(step) * (step->shape.channels + 1));
    return 0;
}

static void softmax(float *shares, const float *scores, int count)
{
    float largest = scores[0];
    double total = 0;
    for (int i = 1; i < count; i++)
        largest = GR_MAX(largest, scores[i]);
    for (int i = 0; i < count; i++)
        total += shares[i] = expf(GR_MAX(-60, scores[i] - largest));
    for (int i = 0; i < count; i++)
        shares[i] *= (float)(1 / total);
}

static void forward(gr_run *run, const gr_step *step)
{
    int pixels = gr_pixels(step->in[0]), channels = step->shape.channels;
    float *shares = gr_state(run, step);
    softmax(shares, gr_value(run, step->in[1]), pixels);
    for (int first = 0; first < pixels; first += gr_chunk(step)) {
        int count = GR_MIN(gr_chunk(step), pixels - first);
        run->kernels->gemm(
            &(gr_gemm){.rows = 1,
                       .columns = channels,
                       .depth = count,
                       .segments = 1,
                       .a = shares + first,
                       .a_step = 1,
                       .b = gr_dense(run, step->in[0], first, count, gr_scratch(run, 0)),
                       .b_step = channels,
                       .b_panel = GR_NN_BLOCK,
                       .c = gr_value(run, step),
                       .add = first > 0});
    }
}

/* A score's gradient is its share times (its pixel - the average) . the gradient. */
static void chunk_backward(const gr_run *run, const gr_step *step, int first, int count,
                           float *spare)
{
    int channels = step->shape.channels;
    const float *gradient = gr_gradient(run, step), *shares = gr_state(run, step) + first;
    float average, *dots = spare + (ptrdiff_t)count * channels;
    run->kernels->dots(&average, gr_value(run, step), gradient, 0, 1, channels, 0);
    run->kernels->dots(dots, gr_dense(run, step->in[0], first, count, spare), gradient, 0, count,
                       channels, -average);
    float *scores = gr_plane_gradient(run, step, 1, first, count);
    for (int i = 0; i < count; i++)
        scores[i] += shares[i] * dots[i];
    run->kernels->transfer(
        &(gr_transfer){.from = gradient,
                       .to = gr_gradient(run, step->in[0]) + (ptrdiff_t)first * channels,
                       .to_pitch = channels,
                       .count = count,
                       .channels = channels,
                       .gate = shares,
                       .gate_pitch = 1,
                       .add = step->adds[0]});
}

static void backward(gr_run *run, const gr_step *step)
{
    gr_each_chunk(run, step, step->in[0], chunk_backward);
}

const gr_operator gr_attend = {
    .algorithm = "softmax", .prepare = prepare, .forward = forward, .backward = backward};
