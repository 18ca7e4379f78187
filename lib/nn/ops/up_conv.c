/* Bilinear enlargement, then a 3x3 convolution, without ever making the enlarged picture.
 *
 * Enlarging commutes with mixing channels. So each of the nine taps mixes the channels at the small
 * size, a quarter of the work, and what remains is to enlarge, shift and add the nine results:
 * first along each row, then across rows. */
#include "bilinear.h"
#include "conv.h"

#include <assert.h>

enum {
    TAPS = 9,
    CENTRE = 4, /* the tap that never meets the padding, and so carries the bias */
    MAX_RATIO = 3,
    LEAST_PIXELS = 96, /* in one product, to pay for fetching the weights */
};

typedef struct {
    gr_pass pass;
    gr_shape small, large;
    int rows;                /* small ones, per product */
    int ring;                /* widened rows that are kept */
    int pitch;               /* of the small input, once read */
    int channels, tap_pitch; /* handled at a time; of a small pixel's nine results */
    gr_sparse widen;
} up_conv;

static size_t table_size(gr_shape small, gr_shape large)
{
    return sizeof(gr_term) * 6 * large.width +
           sizeof(gr_sparse_row) * (GR_MAX(3 * small.width, large.width) + 1);
}

static up_conv describe(const gr_step *step, bool backward, int threads)
{
    up_conv u = {
        .pass = gr_pass_of(step, backward), .small = step->in[0]->shape, .large = step->shape};
    u.rows = GR_MIN(GR_DIV_UP(LEAST_PIXELS, u.small.width), u.small.height);
    u.ring = u.rows + 3;
    u.pitch = gr_spread(u.small.channels);
    u.channels = backward ? u.large.channels : GR_NN_BLOCK;
    u.tap_pitch = gr_spread(TAPS * u.channels);
    /* Each block repeats two small rows, so there are as few as keep the threads even. */
    u.pass.slices = u.large.channels / GR_NN_BLOCK;
    u.pass.blocks = GR_MIN(u.pass.slices % threads ? threads : 1, u.large.height);
    ptrdiff_t wide_row = (ptrdiff_t)u.large.width * u.channels, tap_row = 3 * (ptrdiff_t)u.channels;
    u.widen = (gr_sparse){.count = backward ? 3 * u.small.width : u.large.width,
                          .channels = u.channels,
                          .from_set = backward ? wide_row : tap_row,
                          .to_set = backward ? tap_row : wide_row};
    if (step->tables) {
        u.widen.terms =
            (const gr_term *)((const char *)step->tables + backward * table_size(u.small, u.large));
        u.widen.rows = (const gr_sparse_row *)(u.widen.terms + 6 * u.large.width);
    }
    return u;
}

/* The large pixels, at most 2 * MAX_RATIO + 1, that take a small one through a tap. */
typedef struct {
    int count, at[4 * MAX_RATIO];
    float weight[4 * MAX_RATIO];
} takers;

static takers takers_of(int pixel, int tap, int small, int large)
{
    takers found = {0};
    int end = GR_MIN(gr_part(large, small, pixel + 2) + 1, large);
    for (int shifted = gr_part(large, small, GR_MAX(pixel - 1, 0)); shifted < end; shifted++) {
        gr_lerp lerp = gr_lerp_at(shifted, small, large);
        float weight =
            (lerp.at[0] == pixel ? lerp.weight[0] : 0) + (lerp.at[1] == pixel ? lerp.weight[1] : 0);
        int output = shifted - (tap - 1);
        if (weight > 0 && output >= 0 && output < large) {
            found.at[found.count] = output;
            found.weight[found.count++] = weight;
        }
    }
    return found;
}

static void fill_forward_table(const up_conv *u, gr_term *terms, gr_sparse_row *rows)
{
    int count = 0;
    for (int x = 0; x < u->large.width; x++) {
        *rows++ = (gr_sparse_row){x * u->channels, count};
        for (int tap = x == 0; tap < 3 && x + tap - 1 < u->large.width; tap++) {
            gr_lerp lerp = gr_lerp_at(x + tap - 1, u->small.width, u->large.width);
            for (int i = 0; i < 2; i++)
                terms[count++] =
                    (gr_term){lerp.at[i] * u->tap_pitch + tap * u->channels, lerp.weight[i]};
        }
    }
    rows->first = count;
}

static void fill_backward_table(const up_conv *u, gr_term *terms, gr_sparse_row *rows)
{
    int count = 0;
    for (int x = 0; x < u->small.width; x++)
        for (int tap = 0; tap < 3; tap++) {
            *rows++ = (gr_sparse_row){x * u->tap_pitch + tap * u->channels, count};
            takers found = takers_of(x, tap, u->small.width, u->large.width);
            for (int i = 0; i < found.count; i++)
                terms[count++] = (gr_term){found.at[i] * u->channels, found.weight[i]};
        }
    rows->first = count;
}

typedef struct {
    float *input, *taps, *wide;
    ptrdiff_t wide_size; /* of one small row, widened for each row of the filter */
} workspace;

static workspace carve(const up_conv *u, float *scratch)
{
    ptrdiff_t pixels = (ptrdiff_t)u->rows * u->small.width;
    return (workspace){scratch, scratch + pixels * u->pitch,
                       scratch + pixels * (u->pitch + u->tap_pitch),
                       (ptrdiff_t)3 * u->large.width * u->channels};
}

static void read_rows(const up_conv *u, int first, int count, float *to)
{
    gr_patch patch = {u->pass.step->in[0], false, 0, first, u->small.width, count, 1, u->pitch};
    gr_read_patch(u->pass.run, patch, to);
}

static void widen_rows(const up_conv *u, workspace space, int channel, int first, int count)
{
    const gr_pass *pass = &u->pass;
    float bias[TAPS * GR_NN_BLOCK] = {0};
    for (int i = 0; pass->bias && i < GR_NN_BLOCK; i++)
        bias[CENTRE * GR_NN_BLOCK + i] = pass->bias[channel + i];
    read_rows(u, first, count, space.input);
    pass->run->kernels->gemm(
        &(gr_gemm){.rows = count * u->small.width,
                   .columns = TAPS * GR_NN_BLOCK,
                   .depth = u->small.channels,
                   .segments = 1,
                   .a = space.input,
                   .a_rows.step = u->pitch,
                   .a_step = 1,
                   .b = pass->packed + (ptrdiff_t)channel * TAPS * u->small.channels,
                   .b_step = GR_NN_BLOCK,
                   .b_panel = (ptrdiff_t)u->small.channels * GR_NN_BLOCK,
                   .c = space.taps,
                   .c_rows.step = u->tap_pitch,
                   .bias = pass->bias ? bias : NULL});
    for (ptrdiff_t i = 0; i < count; i++)
        pass->run->kernels->sparse(space.wide + (first + i) % u->ring * space.wide_size,
                                   space.taps + i * u->small.width * u->tap_pitch, &u->widen);
}

static gr_lerp lerp_row(const up_conv *u, int y)
{
    return gr_lerp_at(GR_CLAMP(y, 0, u->large.height - 1), u->small.height, u->large.height);
}

static void enlarge_block(void *context, int task, int thread)
{
    const up_conv *u = context;
    const gr_kernels *kernels = u->pass.run->kernels;
    gr_share share = gr_pass_share(&u->pass, u->large.height, task);
    workspace space = carve(u, gr_scratch(u->pass.run, thread));
    ptrdiff_t channels = u->large.channels;
    int next = lerp_row(u, share.first - 1).at[0], end = lerp_row(u, share.end).at[1] + 1;
    for (int y = share.first; y < share.end; y++) {
        for (; next <= lerp_row(u, y + 1).at[1]; next += u->rows)
            widen_rows(u, space, share.channel, next, GR_MIN(u->rows, end - next));
        const float *rows[6];
        float weights[6];
        int count = 0;
        for (int tap = y == 0; tap < 3 && y + tap - 1 < u->large.height; tap++) {
            gr_lerp lerp = lerp_row(u, y + tap - 1);
            for (int i = 0; i < 2; i++) {
                rows[count] =
                    space.wide + lerp.at[i] % u->ring * space.wide_size + tap * u->widen.to_set;
                weights[count++] = lerp.weight[i];
            }
        }
        float *to = u->pass.to + y * channels * u->large.width + share.channel;
        kernels->mix_pixels(to, channels, rows, weights, count, u->large.width, GR_NN_BLOCK);
        if (share.moments)
            kernels->moments(share.moments, channels, to, channels, u->large.width, GR_NN_BLOCK);
    }
}

static void forward(gr_run *run, const gr_step *step)
{
    up_conv u = describe(step, false, run->plan->options.threads);
    gr_pass_bind(&u.pass, run);
    gr_pool_run(run->pool, u.pass.blocks * u.pass.slices, enlarge_block, &u);
}

/* The gradient of the nine results of one small row. */
static void narrow_row(const up_conv *u, workspace space, int y, float *to)
{
    const gr_run *run = u->pass.run;
    for (int tap = 0; tap < 3; tap++) {
        takers found = takers_of(y, tap, u->small.height, u->large.height);
        const float *rows[GR_COUNT(found.at)];
        for (int i = 0; i < found.count; i++)
            rows[i] = gr_gradient(run, u->pass.step) + found.at[i] * u->widen.from_set;
        run->kernels->mix_pixels(space.wide + tap * u->widen.from_set, u->channels, rows,
                                 found.weight, found.count, u->large.width, u->channels);
    }
    run->kernels->sparse(to, space.wide, &u->widen);
}

static void backward(gr_run *run, const gr_step *step)
{
    up_conv u = describe(step, true, 1);
    gr_pass_bind(&u.pass, run);
    gr_conv_bias_backward(run, step);
    workspace space = carve(&u, gr_scratch(run, 0));
    ptrdiff_t inputs = u.small.channels, outputs = u.large.channels;
    for (int first = 0; first < u.small.height; first += u.rows) {
        int rows = GR_MIN(u.rows, u.small.height - first), pixels = rows * u.small.width;
        for (int i = 0; i < rows; i++)
            narrow_row(&u, space, first + i,
                       space.taps + (ptrdiff_t)i * u.small.width * u.tap_pitch);
        read_rows(&u, first, rows, space.input);
        for (int tap = 0; tap < TAPS; tap++)
            run->kernels->gemm(
                &(gr_gemm){.rows = (int)inputs,
                           .columns = (int)outputs,
                           .depth = pixels,
                           .segments = 1,
                           .a = space.input,
                           .a_rows.step = 1,
                           .a_step = u.pitch,
                           .b = space.taps + tap * outputs,
                           .b_step = u.tap_pitch,
                           .b_panel = GR_NN_BLOCK,
                           .c = run->sums + step->weight_sum + tap * inputs * outputs,
                           .c_rows.step = outputs,
                           .add = true});
        run->kernels->gemm(&(gr_gemm){.rows = pixels,
                                      .columns = (int)inputs,
                                      .depth = (int)(TAPS * outputs),
                                      .segments = 1,
                                      .a = space.taps,
                                      .a_rows.step = u.tap_pitch,
                                      .a_step = 1,
                                      .b = u.pass.packed,
                                      .b_step = GR_NN_BLOCK,
                                      .b_panel = TAPS * outputs * GR_NN_BLOCK,
                                      .c = u.pass.to + first * inputs * u.small.width,
                                      .c_rows.step = inputs,
                                      .add = u.pass.add});
    }
}

static bool enlarges(int small, int large)
{
    return large >= small && large <= MAX_RATIO * small;
}

static int prepare(gr_plan *plan, gr_step *step, gr_error *err)
{
    const gr_node *node = step->node;
    gr_shape small = step->in[0]->shape, large = step->shape;
    if (node->kernel != 3 || node->stride != 1 || node->dilation != 1)
        return gr_fail(err, "only a plain 3x3 convolution can follow an enlargement");
    if (!enlarges(small.width, large.width) || !enlarges(small.height, large.height))
        return gr_fail(err, "%dx%d to %dx%d is not an enlargement by 1 to %d", small.width,
                       small.height, large.width, large.height, MAX_RATIO);
    step->tables = gr_alloc(2, table_size(small, large), err);
    if (!step->tables)
        return -1;
    for (int back = 0; back <= step->has_gradient; back++) {
        up_conv u = describe(step, back, plan->options.threads);
        assert(u.widen.rows);
        (back ? fill_backward_table : fill_forward_table)(&u, (gr_term *)u.widen.terms,
                                                          (gr_sparse_row *)u.widen.rows);
        gr_need_scratch(plan, (size_t)u.rows * small.width * (u.pitch + u.tap_pitch) +
                                  (size_t)(back ? 1 : u.ring) * 3 * large.width * u.channels);
        if (!back)
            gr_conv_reserve(step, &u.pass, TAPS);
    }
    return 0;
}

const gr_operator gr_up_conv = {.algorithm = "mixed small",
                                .prepare = prepare,
                                .pack = gr_conv_pack_taps,
                                .unpack = gr_conv_unpack_taps,
                                .forward = forward,
                                .backward = backward};
