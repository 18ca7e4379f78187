/* A scale and a shift for each channel, then LeakyReLU. GroupNorm finds them from the moments that
 * the convolution before it left, and BatchNorm from those of all the batch's runs, or else from
 * its running statistics. An affine step has them as its weights. */
#include "nn/operator.h"

#include <math.h>
#include <string.h>

#define EPSILON 1e-5

/* Per channel. */
typedef struct {
    float *scale, *shift, *mean, *inverse_deviation;
} norm_state;

static norm_state state_of(const gr_run *run, const gr_step *step)
{
    float *state = gr_state(run, step);
    ptrdiff_t channels = step->shape.channels;
    return (norm_state){state, state + channels, state + 2 * channels, state + 3 * channels};
}

static int prepare(gr_plan *plan, gr_step *step, gr_error *err)
{
    (void)plan;
    if (!step->in[0]->moment_blocks || step->in[0]->readers != 1)
        return gr_fail(err, "a norm must be the only reader of a convolution");
    if (step->node->groups < 1 || step->shape.channels % step->node->groups)
        return gr_fail(err, "%d channels do not make %d groups", step->shape.channels,
                       step->node->groups);
    step->state.size = (size_t)4 * step->shape.channels;
    return 0;
}

/* Adds a block's two sums for each channel to totals that must not lose the small ones. */
static void add_sums(double *restrict totals, const float *restrict sums, int channels)
{
    for (int c = 0; c < 2 * channels; c++)
        totals[c] += sums[c];
}

static double *clear_totals(const gr_run *run, int channels)
{
    return memset(gr_scratch(run, 0), 0, 2 * sizeof(double) * channels);
}

static void add_moments(double *totals, const gr_run *run, const gr_step *conv)
{
    int channels = conv->shape.channels;
    for (ptrdiff_t block = 0; block < conv->moment_blocks; block++)
        add_sums(totals, gr_state(run, conv) + block * 2 * channels, channels);
}

static void standardise(const gr_run *run, const gr_step *step, int c, double mean, double variance)
{
    norm_state state = state_of(run, step);
    double inverse_deviation = 1 / sqrt(GR_MAX(0, variance) + EPSILON);
    state.scale[c] = (float)(gr_weights(run->plan, step->node->weight)[c] * inverse_deviation);
    state.shift[c] = (float)(gr_weights(run->plan, step->node->bias)[c] - mean * state.scale[c]);
    state.mean[c] = (float)mean;
    state.inverse_deviation[c] = (float)inverse_deviation;
}

static void forward(gr_run *run, const gr_step *step)
{
    int channels = step->shape.channels, width = channels / step->node->groups;
    double *totals = clear_totals(run, channels), count = (double)gr_pixels(step) * width;
    add_moments(totals, run, step->in[0]);
    for (int first = 0; first < channels; first += width) {
        double mean = 0, square = 0;
        for (int c = first; c < first + width; c++) {
            mean += totals[c] / count;
            square += totals[channels + c] / count;
        }
        for (int c = first; c < first + width; c++)
            standardise(run, step, c, mean, square - mean * mean);
    }
}

static void read_span(const gr_run *run, const gr_step *step, gr_span span)
{
    norm_state state = state_of(run, step);
    gr_transfer transfer = gr_span_transfer(span, gr_value(run, step->in[0]), step->shape.channels);
    transfer.scale = state.scale;
    transfer.shift = state.shift;
    transfer.slope = step->node->slope;
    run->kernels->transfer(&transfer);
}

static gr_activation activation_at(const gr_run *run, const gr_step *step, int first, int count)
{
    norm_state state = state_of(run, step);
    ptrdiff_t at = (ptrdiff_t)first * step->shape.channels;
    return (gr_activation){gr_value(run, step->in[0]) + at,
                           gr_gradient(run, step) + at,
                           state.scale,
                           state.shift,
                           step->node->slope,
                           count,
                           step->shape.channels};
}

/* For each channel: the sum of the gradient before the activation, then of that times the input.
 * The scratch after these totals is free. */
static double *sum_activation(const gr_run *run, const gr_step *step)
{
    int channels = step->shape.channels, pixels = gr_pixels(step);
    double *totals = clear_totals(run, channels);
    float *sums = (float *)(totals + 2 * channels);
    for (int first = 0; first < pixels; first += gr_chunk(step)) {
        gr_activation part =
            activation_at(run, step, first, GR_MIN(gr_chunk(step), pixels - first));
        run->kernels->activation_sums(memset(sums, 0, 2 * sizeof *sums * channels), &part);
        add_sums(totals, sums, channels);
    }
    return totals;
}

/* With n the normalised input and d the gradient before the activation, the input's gradient is
 * (gain d - mean(gain d) - n mean(gain d n)) / deviation, the means taken over the group. */
static void backward(gr_run *run, const gr_step *step)
{
    norm_state state = state_of(run, step);
    const float *gain = gr_weights(run->plan, step->node->weight);
    int channels = step->shape.channels, width = channels / step->node->groups,
        pixels = gr_pixels(step);
    double *totals = sum_activation(run, step), count = (double)pixels * width;
    float *x_factor = (float *)(totals + 2 * channels), *offset = x_factor + channels;
    for (int first = 0; first < channels; first += width) {
        double mean = state.mean[first], inverse = state.inverse_deviation[first], plain = 0,
               tilted = 0;
        for (int c = first; c < first + width; c++) {
            double gain_gradient = (totals[channels + c] - mean * totals[c]) * inverse;
            run->sums[step->weight_sum + c] += (float)gain_gradient;
            run->sums[step->bias_sum + c] += (float)totals[c];
            plain += gain[c] * totals[c] / count;
            tilted += gain[c] * gain_gradient / count;
        }
        for (int c = first; c < first + width; c++) {
            x_factor[c] = (float)(-inverse * inverse * tilted);
            offset[c] = (float)(inverse * (inverse * tilted * mean - plain));
        }
    }
    gr_activation whole = activation_at(run, step, 0, pixels);
    run->kernels->activation_backward(gr_gradient(run, step->in[0]), &whole, x_factor, offset);
}

const gr_operator gr_norm = {.algorithm = "fused",
                             .in_place = true,
                             .prepare = prepare,
                             .forward = forward,
                             .read = read_span,
                             .backward = backward};

static int prepare_affine(gr_plan *plan, gr_step *step, gr_error *err)
{
    (void)plan;
    if (step->in[0]->op->read || step->in[0]->readers != 1)
        return gr_fail(err, "an affine step must be the only reader of a convolution");
    step->state.size = (size_t)4 * step->shape.channels;
    return 0;
}

static void affine_forward(gr_run *run, const gr_step *step)
{
    norm_state state = state_of(run, step);
    size_t size = step->shape.channels * sizeof(float);
    memcpy(state.scale, gr_weights(run->plan, step->node->weight), size);
    memcpy(state.shift, gr_weights(run->plan, step->node->bias), size);
}

static void affine_backward(gr_run *run, const gr_step *step)
{
    int channels = step->shape.channels;
    const double *totals = sum_activation(run, step);
    for (int c = 0; c < channels; c++) {
        run->sums[step->weight_sum + c] += (float)totals[channels + c];
        run->sums[step->bias_sum + c] += (float)totals[c];
    }
    const float *zeros = (const float *)clear_totals(run, channels);
    gr_activation whole = activation_at(run, step, 0, gr_pixels(step));
    run->kernels->activation_backward(gr_gradient(run, step->in[0]), &whole, zeros, zeros);
}

const gr_operator gr_affine = {.algorithm = "fused",
                               .in_place = true,
                               .prepare = prepare_affine,
                               .forward = affine_forward,
                               .read = read_span,
                               .backward = affine_backward};

/* After its norm_state, a batch norm has two more values for each channel: the run's sums of
 * sum_activation, which the meeting replaces with the x_factor and offset of the whole batch. */
static float *exchange_of(const gr_run *run, const gr_step *step)
{
    return gr_state(run, step) + (ptrdiff_t)4 * step->shape.channels;
}

static int prepare_batch(gr_plan *plan, gr_step *step, gr_error *err)
{
    (void)plan;
    gr_op source = step->in[0]->node->op;
    if ((source != GR_OP_CONV && source != GR_OP_UP_CONV) || step->in[0]->readers != 1)
        return gr_fail(err, "a norm must be the only reader of a convolution");
    step->state.size = (size_t)6 * step->shape.channels;
    return 0;
}

/* Adds the other ranks' totals to these, and returns the pixels of the whole batch. */
static double pool_ranks(double *totals, const gr_plan *plan, const gr_step *step, int count)
{
    ptrdiff_t last = (ptrdiff_t)2 * step->shape.channels;
    totals[last] = (double)gr_pixels(step) * count;
    gr_ranks_sum(plan->ranks, totals, (int)last + 1);
    return totals[last];
}

static void batch_meet_forward(gr_run *const *runs, int count, const gr_step *step)
{
    int channels = step->shape.channels;
    double *totals = clear_totals(runs[0], channels);
    float *seen = runs[0]->sums + step->statistics;
    for (int i = 0; i < count; i++)
        add_moments(totals, runs[i], step->in[0]);
    double pixels = pool_ranks(totals, runs[0]->plan, step, count);
    for (int c = 0; c < channels; c++) {
        double mean = totals[c] / pixels, variance = totals[channels + c] / pixels - mean * mean;
        for (int i = 0; i < count; i++)
            standardise(runs[i], step, c, mean, variance);
        seen[c] = (float)mean;
        seen[channels + c] = (float)(GR_MAX(0, variance) * pixels / GR_MAX(pixels - 1, 1));
    }
}

static void batch_forward(gr_run *run, const gr_step *step)
{
    const float *running = gr_weights(run->plan, step->node->statistics);
    for (int c = 0, channels = step->shape.channels; !gr_meets(step) && c < channels; c++)
        standardise(run, step, c, running[c], running[channels + c]);
}

static void batch_tally(gr_run *run, const gr_step *step)
{
    norm_state state = state_of(run, step);
    int channels = step->shape.channels;
    const double *totals = sum_activation(run, step);
    float *sums = exchange_of(run, step);
    for (int c = 0; c < channels; c++) {
        sums[c] = (float)totals[c];
        sums[channels + c] = (float)((totals[channels + c] - state.mean[c] * totals[c]) *
                                     state.inverse_deviation[c]);
        run->sums[step->bias_sum + c] += sums[c];
        run->sums[step->weight_sum + c] += sums[channels + c];
    }
}

/* As GroupNorm's backward step, with the means taken over one channel of the whole batch. */
static void batch_meet_backward(gr_run *const *runs, int count, const gr_step *step)
{
    norm_state state = state_of(runs[0], step);
    int channels = step->shape.channels;
    double *totals = clear_totals(runs[0], channels);
    for (int i = 0; i < count; i++)
        add_sums(totals, exchange_of(runs[i], step), channels);
    double pixels = pool_ranks(totals, runs[0]->plan, step, count);
    for (int i = 0; i < count; i++) {
        float *x_factor = exchange_of(runs[i], step), *offset = x_factor + channels;
        for (int c = 0; c < channels; c++) {
            double tilt = state.inverse_deviation[c] * totals[channels + c];
            x_factor[c] = (float)(-state.scale[c] * tilt / pixels);
            offset[c] = (float)(state.scale[c] * (tilt * state.mean[c] - totals[c]) / pixels);
        }
    }
}

static void batch_backward(gr_run *run, const gr_step *step)
{
    const float *x_factor = exchange_of(run, step);
    gr_activation whole = activation_at(run, step, 0, gr_pixels(step));
    run->kernels->activation_backward(gr_gradient(run, step->in[0]), &whole, x_factor,
                                      x_factor + step->shape.channels);
}

const gr_operator gr_batch_norm = {.algorithm = "fused",
                                   .in_place = true,
                                   .prepare = prepare_batch,
                                   .forward = batch_forward,
                                   .read = read_span,
                                   .backward = batch_backward,
                                   .meet_forward = batch_meet_forward,
                                   .tally = batch_tally,
                                   .meet_backward = batch_meet_backward};
