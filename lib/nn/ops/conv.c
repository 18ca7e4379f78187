#include "conv.h"

#include "base/vec.h"

#include <string.h>

gr_pass gr_pass_of(const gr_step *step, bool backward)
{
    gr_pass pass = {.step = step, .from = backward ? step : step->in[0], .backward = backward};
    pass.in_channels = pass.from->shape.channels;
    pass.to_shape = backward ? step->in[0]->shape : step->shape;
    pass.to_shape.channels = gr_padded(pass.to_shape.channels);
    return pass;
}

void gr_pass_split(gr_pass *pass, int units, int most, int threads)
{
    pass->blocks = GR_DIV_UP(units, most);
    pass->slices = 1;
    if (pass->blocks >= threads)
        pass->blocks = GR_MIN(GR_ROUND_UP(pass->blocks, threads), units);
    else
        pass->slices =
            GR_MIN(GR_DIV_UP(threads, pass->blocks), pass->to_shape.channels / GR_NN_BLOCK);
}

void gr_pass_bind(gr_pass *pass, const gr_run *run)
{
    const gr_step *step = pass->step;
    pass->run = run;
    if (pass->backward) {
        pass->packed = step->back_packed;
        pass->to = step->in[0]->has_gradient ? gr_gradient(run, step->in[0]) : NULL;
        pass->add = step->adds[0];
    } else {
        pass->packed = step->packed;
        pass->to = gr_value(run, step);
        pass->bias = gr_weights(run->plan, step->node->bias);
        pass->moments = step->moment_blocks ? gr_state(run, step) : NULL;
    }
}

gr_share gr_pass_share(const gr_pass *pass, int units, int task)
{
    int block = task / pass->slices, slice = task % pass->slices;
    int channels = pass->to_shape.channels, panels = channels / GR_NN_BLOCK;
    gr_share share = {.first = gr_part(units, pass->blocks, block),
                      .end = gr_part(units, pass->blocks, block + 1),
                      .channel = gr_part(panels, pass->slices, slice) * GR_NN_BLOCK};
    share.channels = gr_part(panels, pass->slices, slice + 1) * GR_NN_BLOCK - share.channel;
    if (pass->moments) {
        share.moments = pass->moments + (ptrdiff_t)block * 2 * channels + share.channel;
        memset(share.moments, 0, share.channels * sizeof(float));
        memset(share.moments + channels, 0, share.channels * sizeof(float));
    }
    return share;
}

void gr_conv_reserve(gr_step *step, const gr_pass *forward, int taps)
{
    int inputs = forward->in_channels, outputs = step->shape.channels;
    if (step->reader->node->op == GR_OP_NORM || gr_meets(step->reader))
        step->moment_blocks = forward->blocks;
    step->state.size = (size_t)step->moment_blocks * 2 * outputs;
    step->packed_size = step->sum_size = (size_t)taps * inputs * outputs;
    if (step->in[0]->has_gradient)
        step->back_packed_size = (size_t)taps * gr_padded(inputs) * outputs;
}

/* Four by four, with the vectors that every CPU has. */
static void transpose(float *to, ptrdiff_t to_pitch, const float *from, ptrdiff_t from_pitch)
{
    vf rows[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        rows[i] = vf_load(from + i * from_pitch);
    UNROLL
    for (int half = 0; half < 2; half++) {
        vf a = half ? vf_shuffle(rows[0], rows[1], 2, 6, 3, 7)
                    : vf_shuffle(rows[0], rows[1], 0, 4, 1, 5);
        vf b = half ? vf_shuffle(rows[2], rows[3], 2, 6, 3, 7)
                    : vf_shuffle(rows[2], rows[3], 0, 4, 1, 5);
        vf_store(to + 2 * half * to_pitch, vf_shuffle(a, b, 0, 1, 4, 5));
        vf_store(to + (2 * half + 1) * to_pitch, vf_shuffle(a, b, 2, 3, 6, 7));
    }
}

void gr_conv_gather(const gr_plan *plan, const gr_pass *pass, int input, int channel, float *to,
                    ptrdiff_t tap_pitch)
{
    const gr_node *node = pass->step->node;
    ptrdiff_t taps = (ptrdiff_t)node->kernel * node->kernel,
              inputs = pass->step->in[0]->shape.channels;
    const float *from =
        gr_weights(plan, node->weight) +
        taps * (pass->backward ? input * inputs + channel : channel * inputs + input);
    ptrdiff_t pitch = pass->backward ? taps : taps * inputs;
    int lanes = pass->backward ? GR_MIN((int)inputs - channel, GR_NN_BLOCK) : GR_NN_BLOCK;
    int tap = 0;
    for (; lanes == GR_NN_BLOCK && tap + 4 <= taps; tap += 4, to += 4 * tap_pitch)
        for (int lane = 0; lane < GR_NN_BLOCK; lane += 4)
            transpose(to + lane, tap_pitch, from + lane * pitch + tap, pitch);
    for (; tap < taps; tap++, to += tap_pitch) {
        for (int lane = 0; lane < lanes; lane++)
            to[lane] = from[lane * pitch + tap];
        for (int lane = lanes; lane < GR_NN_BLOCK; lane++)
            to[lane] = 0;
    }
}

void gr_conv_scatter(const gr_step *step, int input, int channel, const float *from,
                     ptrdiff_t tap_pitch, float *weights)
{
    ptrdiff_t taps = (ptrdiff_t)step->node->kernel * step->node->kernel,
              inputs = step->in[0]->shape.channels;
    for (int lane = 0; lane < GR_NN_BLOCK; lane++)
        for (int tap = 0; tap < taps; tap++)
            weights[((channel + lane) * inputs + input) * taps + tap] =
                from[tap * tap_pitch + lane];
}

/* With one tap, a filter's inputs lie side by side. Returns how many of them it packed. */
static int pack_points(float *to, const float *filters, ptrdiff_t inputs)
{
    int input = 0;
    for (; input + 4 <= inputs; input += 4, to += 4 * (ptrdiff_t)GR_NN_BLOCK)
        for (int lane = 0; lane < GR_NN_BLOCK; lane += 4)
            transpose(to + lane, GR_NN_BLOCK, filters + lane * inputs + input, inputs);
    return input;
}

void gr_conv_pack_taps(const gr_plan *plan, const gr_step *step)
{
    ptrdiff_t taps = (ptrdiff_t)step->node->kernel * step->node->kernel;
    for (int backward = 0; backward <= (step->back_packed_size > 0); backward++) {
        gr_pass pass = gr_pass_of(step, backward);
        float *packed = backward ? step->back_packed : step->packed;
        ptrdiff_t inputs = pass.in_channels;
        const float *weights = gr_weights(plan, step->node->weight);
        for (int channel = 0; channel < pass.to_shape.channels; channel += GR_NN_BLOCK) {
            float *to = packed + channel * taps * inputs;
            int input =
                taps == 1 && !backward ? pack_points(to, weights + channel * inputs, inputs) : 0;
            for (; input < inputs; input++)
                gr_conv_gather(plan, &pass, input, channel, to + input * GR_NN_BLOCK,
                               inputs * GR_NN_BLOCK);
        }
    }
}

void gr_conv_unpack_taps(const gr_plan *plan, const gr_step *step, const float *sum,
                         float *gradient)
{
    (void)plan;
    ptrdiff_t inputs = step->in[0]->shape.channels, outputs = step->shape.channels;
    for (int channel = 0; channel < outputs; channel += GR_NN_BLOCK)
        for (int input = 0; input < inputs; input++)
            gr_conv_scatter(step, input, channel, sum + input * outputs + channel, inputs * outputs,
                            gradient);
}

static void sum_bias_chunk(const gr_run *run, const gr_step *step, int first, int count,
                           float *spare)
{
    ptrdiff_t channels = step->shape.channels;
    float *sum = run->sums + step->bias_sum;
    memset(spare, 0, 2 * channels * sizeof *spare);
    run->kernels->moments(spare, channels, gr_gradient(run, step) + first * channels, channels,
                          count, (int)channels);
    run->kernels->mix(sum, sum, 1, spare, 1, channels);
}

void gr_conv_bias_backward(const gr_run *run, const gr_step *step)
{
    if (step->node->bias != GR_NONE)
        gr_each_chunk(run, step, step, sum_bias_chunk);
}
