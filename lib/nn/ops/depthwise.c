/* Depthwise convolution, over bands of the input laid out with their zero padding. */
#include "nn/operator.h"

#include <string.h>

enum { BAND_FLOATS = 48 << 10 }; /* stays in the second-level cache */

typedef struct {
    const gr_run *run;
    const gr_step *step;
    int bands;
} job;

static int span_of(const gr_step *step, int outputs)
{
    return (outputs - 1) * step->node->stride + step->node->kernel;
}

static ptrdiff_t row_pitch(const gr_step *step)
{
    return (ptrdiff_t)span_of(step, step->shape.width) * step->shape.channels;
}

static int count_bands(const gr_step *step, int threads)
{
    int rows = GR_MAX((int)(BAND_FLOATS / row_pitch(step)) / step->node->stride, 4);
    return GR_MIN(GR_ROUND_UP(GR_DIV_UP(step->shape.height, rows), threads), step->shape.height);
}

static size_t band_size(const gr_step *step, int bands)
{
    return (size_t)span_of(step, GR_DIV_UP(step->shape.height, bands)) * row_pitch(step);
}

/* The part of the input under the output's rows from `first` to `end`. */
static gr_patch patch_under(const gr_step *step, int first, int end)
{
    int padding = (step->node->kernel - 1) / 2;
    return (gr_patch){.of = step->in[0],
                      .x = -padding,
                      .y = first * step->node->stride - padding,
                      .columns = span_of(step, step->shape.width),
                      .rows = span_of(step, end - first),
                      .step = 1,
                      .pitch = step->shape.channels};
}

static gr_depthwise row_of(const gr_step *step, const float *band, int row)
{
    return (gr_depthwise){band + row_pitch(step) * row * step->node->stride,
                          step->packed,
                          row_pitch(step),
                          step->node->kernel,
                          step->node->stride,
                          step->shape.width,
                          step->shape.channels};
}

static void filter_band(void *context, int index, int thread)
{
    const job *j = context;
    gr_shape shape = j->step->shape;
    int first = gr_part(shape.height, j->bands, index),
        end = gr_part(shape.height, j->bands, index + 1);
    float *band = gr_scratch(j->run, thread);
    gr_read_patch(j->run, patch_under(j->step, first, end), band);
    for (int y = first; y < end; y++) {
        gr_depthwise row = row_of(j->step, band, y - first);
        j->run->kernels->depthwise(
            gr_value(j->run, j->step) + (ptrdiff_t)y * shape.width * shape.channels, &row);
    }
}

static void forward(gr_run *run, const gr_step *step)
{
    job j = {run, step, count_bands(step, run->plan->options.threads)};
    gr_pool_run(run->pool, j.bands, filter_band, &j);
}

/* Adds what is not padding to the input's gradient. */
static void return_band(const gr_run *run, gr_patch patch, const float *sums)
{
    gr_shape shape = patch.of->shape;
    int count = GR_MIN(shape.width, patch.columns + patch.x);
    for (int y = GR_MAX(patch.y, 0); y < GR_MIN(patch.y + patch.rows, shape.height); y++) {
        float *to = gr_gradient(run, patch.of) + (ptrdiff_t)y * shape.width * shape.channels;
        gr_read_stored(run, sums, shape.channels,
                       (gr_span){(ptrdiff_t)(y - patch.y) * patch.columns - patch.x, 1, count, to,
                                 shape.channels, .add = true});
    }
}

static void backward(gr_run *run, const gr_step *step)
{
    gr_shape shape = step->shape;
    const gr_step *input = step->in[0];
    int bands = count_bands(step, 1);
    size_t size = band_size(step, bands);
    float *band = gr_scratch(run, 0), *sums = band + size;
    if (input->has_gradient && !step->adds[0])
        memset(gr_gradient(run, input), 0, sizeof(float) * gr_pixels(input) * shape.channels);
    for (int i = 0; i < bands; i++) {
        int first = gr_part(shape.height, bands, i), end = gr_part(shape.height, bands, i + 1);
        gr_patch patch = patch_under(step, first, end);
        gr_read_patch(run, patch, band);
        memset(sums, 0, size * sizeof *sums);
        for (int y = first; y < end; y++) {
            gr_depthwise row = row_of(step, band, y - first);
            run->kernels->depthwise_backward(
                sums + (row.pixels - band), run->sums + step->weight_sum,
                gr_gradient(run, step) + (ptrdiff_t)y * shape.width * shape.channels, &row);
        }
        if (input->has_gradient)
            return_band(run, patch, sums);
    }
}

static void transpose(float *to, const float *from, ptrdiff_t rows, ptrdiff_t columns)
{
    for (ptrdiff_t row = 0; row < rows; row++)
        for (ptrdiff_t column = 0; column < columns; column++)
            to[column * rows + row] = from[row * columns + column];
}

static int taps_of(const gr_step *step)
{
    return step->node->kernel * step->node->kernel;
}

static void pack(const gr_plan *plan, const gr_step *step)
{
    transpose(step->packed, gr_weights(plan, step->node->weight), step->shape.channels,
              taps_of(step));
}

static void unpack(const gr_plan *plan, const gr_step *step, const float *sum, float *gradient)
{
    (void)plan;
    transpose(gradient, sum, taps_of(step), step->shape.channels);
}

static int prepare(gr_plan *plan, gr_step *step, gr_error *err)
{
    (void)err;
    step->packed_size = (size_t)taps_of(step) * step->shape.channels;
    gr_need_scratch(plan, (step->has_gradient ? 2 : 1) * band_size(step, count_bands(step, 1)));
    return 0;
}

const gr_operator gr_depthwise_conv = {.algorithm = "direct",
                                       .prepare = prepare,
                                       .pack = pack,
                                       .unpack = unpack,
                                       .forward = forward,
                                       .backward = backward};
