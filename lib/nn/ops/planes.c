/* Operators that make planes: logits, their enlargement, and the doubt in them. */
#include "bilinear.h"
#include "nn/operator.h"

#include <string.h>

float *gr_plane_gradient(const gr_run *run, const gr_step *step, int input, size_t first,
                         size_t count)
{
    float *gradient = gr_gradient(run, step->in[input]) + first;
    return step->adds[input] ? gradient : memset(gradient, 0, count * sizeof *gradient);
}

static void classify_chunk(const gr_run *run, const gr_step *step, int first, int count,
                           float *spare)
{
    const float *x = gr_dense(run, step->in[0], first, count, spare);
    const float *weights = gr_weights(run->plan, step->node->weight),
                *bias = gr_weights(run->plan, step->node->bias);
    int inputs = step->in[0]->shape.channels;
    for (ptrdiff_t k = 0; k < step->shape.channels; k++)
        run->kernels->dots(gr_value(run, step) + k * gr_pixels(step) + first, x,
                           weights + k * inputs, 0, count, inputs, bias[k]);
}

static void classify_forward(gr_run *run, const gr_step *step)
{
    gr_each_chunk(run, step, step->in[0], classify_chunk);
}

static float sum_of(const float *values, int count)
{
    float sums[GR_NN_BLOCK] = {0}, sum = 0;
    int whole = count - count % GR_NN_BLOCK;
    for (int i = 0; i < whole; i += GR_NN_BLOCK)
        for (int lane = 0; lane < GR_NN_BLOCK; lane++)
            sums[lane] += values[i + lane];
    for (int i = whole; i < count; i++)
        sum += values[i];
    for (int lane = 0; lane < GR_NN_BLOCK; lane++)
        sum += sums[lane];
    return sum;
}

static void classify_chunk_backward(const gr_run *run, const gr_step *step, int first, int count,
                                    float *spare)
{
    const float *gradient = gr_gradient(run, step) + first;
    int inputs = step->in[0]->shape.channels, classes = step->shape.channels;
    for (ptrdiff_t k = 0; k < classes; k++)
        run->sums[step->bias_sum + k] += sum_of(gradient + k * gr_pixels(step), count);
    run->kernels->gemm(&(gr_gemm){.rows = classes,
                                  .columns = inputs,
                                  .depth = count,
                                  .segments = 1,
                                  .a = gradient,
                                  .a_rows.step = gr_pixels(step),
                                  .a_step = 1,
                                  .b = gr_dense(run, step->in[0], first, count, spare),
                                  .b_step = inputs,
                                  .b_panel = GR_NN_BLOCK,
                                  .c = run->sums + step->weight_sum,
                                  .c_rows.step = inputs,
                                  .add = true});
    run->kernels->gemm(&(gr_gemm){.rows = count,
                                  .columns = inputs,
                                  .depth = classes,
                                  .segments = 1,
                                  .a = gradient,
                                  .a_rows.step = 1,
                                  .a_step = gr_pixels(step),
                                  .b = gr_weights(run->plan, step->node->weight),
                                  .b_step = inputs,
                                  .b_panel = GR_NN_BLOCK,
                                  .c = gr_gradient(run, step->in[0]) + (ptrdiff_t)first * inputs,
                                  .c_rows.step = inputs,
                                  .add = step->adds[0]});
}

static void classify_backward(gr_run *run, const gr_step *step)
{
    gr_each_chunk(run, step, step->in[0], classify_chunk_backward);
}

const gr_operator gr_classify = {.algorithm = "dot products",
                                 .makes_planes = true,
                                 .forward = classify_forward,
                                 .backward = classify_backward};

/* Its table is the gr_lerp of each column. */
static int prepare_resize(gr_plan *plan, gr_step *step, gr_error *err)
{
    gr_shape from = step->in[0]->shape;
    gr_lerp *columns = step->tables = gr_alloc(step->shape.width, sizeof *columns, err);
    if (!columns)
        return -1;
    for (int x = 0; x < step->shape.width; x++)
        columns[x] = gr_lerp_at(x, from.width, step->shape.width);
    gr_need_scratch(plan, (size_t)from.height * step->shape.width);
    return 0;
}

typedef struct {
    const gr_run *run;
    const gr_step *step;
} resize_job;

static void resize_plane(void *context, int plane, int thread)
{
    const resize_job *job = context;
    const gr_step *step = job->step;
    const gr_lerp *columns = step->tables;
    gr_shape from = step->in[0]->shape;
    ptrdiff_t width = step->shape.width;
    const float *source =
        gr_value(job->run, step->in[0]) + (ptrdiff_t)plane * gr_pixels(step->in[0]);
    float *wide = gr_scratch(job->run, thread),
          *to = gr_value(job->run, step) + (ptrdiff_t)plane * gr_pixels(step);
    for (int y = 0; y < from.height; y++, source += from.width) {
        if (width == 2 * (ptrdiff_t)from.width)
            job->run->kernels->double_row(wide + y * width, source, from.width);
        else
            for (int x = 0; x < width; x++)
                wide[y * width + x] = source[columns[x].at[0]] * columns[x].weight[0] +
                                      source[columns[x].at[1]] * columns[x].weight[1];
    }
    for (int y = 0; y < step->shape.height; y++) {
        gr_lerp row = gr_lerp_at(y, from.height, step->shape.height);
        job->run->kernels->mix(to + y * width, wide + row.at[0] * width, row.weight[0],
                               wide + row.at[1] * width, row.weight[1], width);
    }
}

static void resize_forward(gr_run *run, const gr_step *step)
{
    gr_pool_run(run->pool, step->shape.channels, resize_plane, &(resize_job){run, step});
}

static void resize_backward(gr_run *run, const gr_step *step)
{
    const gr_lerp *columns = step->tables;
    gr_shape from = step->in[0]->shape;
    ptrdiff_t width = step->shape.width;
    const float *gradient = gr_gradient(run, step);
    float *to = gr_plane_gradient(run, step, 0, 0, (size_t)gr_pixels(step->in[0]) * from.channels);
    for (int plane = 0; plane < from.channels; plane++) {
        float *wide = memset(gr_scratch(run, 0), 0, sizeof(float) * width * from.height);
        for (int y = 0; y < step->shape.height; y++, gradient += width) {
            gr_lerp row = gr_lerp_at(y, from.height, step->shape.height);
            for (int i = 0; i < 2; i++)
                run->kernels->mix(wide + row.at[i] * width, wide + row.at[i] * width, 1, gradient,
                                  row.weight[i], width);
        }
        /* Down the columns, so that no addition waits for the one before it. */
        for (int x = 0; x < width; x++)
            for (int i = 0; i < 2; i++)
                for (ptrdiff_t y = 0; y < from.height; y++)
                    to[y * from.width + columns[x].at[i]] +=
                        wide[y * width + x] * columns[x].weight[i];
        to += gr_pixels(step->in[0]);
    }
}

const gr_operator gr_resize = {.algorithm = "separable",
                               .makes_planes = true,
                               .prepare = prepare_resize,
                               .forward = resize_forward,
                               .backward = resize_backward};

static int prepare_doubt(gr_plan *plan, gr_step *step, gr_error *err)
{
    (void)err;
    if (step->has_gradient)
        gr_need_scratch(plan, (size_t)gr_pixels(step) * step->in[0]->shape.channels);
    return 0;
}

static void doubt_forward(gr_run *run, const gr_step *step)
{
    run->kernels->doubt(gr_value(run, step), gr_value(run, step->in[0]), gr_pixels(step),
                        step->in[0]->shape.channels);
}

static void doubt_backward(gr_run *run, const gr_step *step)
{
    size_t count = gr_pixels(step), size = count * step->in[0]->shape.channels;
    float *shares = gr_scratch(run, 0), *to = gr_plane_gradient(run, step, 0, 0, size);
    run->kernels->softmax(shares, gr_value(run, step->in[0]), count, step->in[0]->shape.channels,
                          1);
    for (size_t i = 0; i < count; i++) {
        size_t best = i;
        for (size_t at = i + count; at < size; at += count)
            best = shares[at] > shares[best] ? at : best;
        float pull = -1.5f * shares[best] * gr_gradient(run, step)[i];
        for (size_t at = i; at < size; at += count)
            to[at] -= pull * shares[at];
        to[best] += pull;
    }
}

const gr_operator gr_doubt = {.algorithm = "softmax",
                              .makes_planes = true,
                              .prepare = prepare_doubt,
                              .forward = doubt_forward,
                              .backward = doubt_backward};
