/* Direct convolution: a band of the input is laid out with its zero padding, and each filter tap
 * is one segment of a matrix product over it.
 *
 * Both directions walk a grid. Forward, it is the output, and steps through the input by the
 * stride. Backward, each phase of the input (even or odd rows and columns) is a grid of its own,
 * which steps through the output's gradient by one and meets only some of the taps. */
#include "conv.h"

enum {
    MAX_KERNEL = 7,
    MAX_TAPS = MAX_KERNEL * MAX_KERNEL,
    BAND_FLOATS = 48 << 10, /* a band and its result stay in the second-level cache */
    LEAST_PIXELS = 100,     /* in a band, to pay for fetching the weights */
    DEEP = 256,             /* from this many channels on, go tap by tap and skip the padding */
};

typedef struct {
    gr_pass pass;
    int stride, phases; /* through the source; along each axis of the result */
    int width, height;  /* of the largest grid */
    int low, high;      /* the range of the taps' shifts */
    int columns, pitch; /* of a band */
    size_t band_size, most_pixels;
} direct;

typedef struct {
    int count;
    int x[MAX_TAPS], y[MAX_TAPS];     /* shifts in the source */
    int32_t a[MAX_TAPS], b[MAX_TAPS]; /* offsets in the band, and in a panel of weights */
} tap_list;

/* Whether a tap on one axis meets that phase, and how far it then shifts the source. */
static bool tap_shift(const direct *d, int tap, int phase, int *shift)
{
    const gr_node *node = d->pass.step->node;
    int reach = (tap - (node->kernel - 1) / 2) * node->dilation;
    *shift = d->pass.backward ? (phase - reach) / node->stride : reach;
    return !d->pass.backward || (phase - reach) % node->stride == 0;
}

static direct describe(const gr_step *step, bool backward, int threads)
{
    const gr_node *node = step->node;
    direct d = {.pass = gr_pass_of(step, backward),
                .stride = backward ? 1 : node->stride,
                .phases = backward ? node->stride : 1};
    d.width = GR_DIV_UP(d.pass.to_shape.width, d.phases);
    d.height = GR_DIV_UP(d.pass.to_shape.height, d.phases);
    for (int i = 0, shift; i < node->kernel * d.phases; i++)
        if (tap_shift(&d, i / d.phases, i % d.phases, &shift)) {
            d.low = GR_MIN(d.low, shift);
            d.high = GR_MAX(d.high, shift);
        }
    d.columns = (d.width - 1) * d.stride + d.high - d.low + 1;
    d.pitch = gr_spread(d.pass.in_channels);
    int row_floats =
        d.columns * d.pitch * d.stride + d.width * d.phases * d.phases * d.pass.to_shape.channels;
    int rows = GR_MAX(BAND_FLOATS / row_floats, GR_DIV_UP(LEAST_PIXELS, d.width));
    gr_pass_split(&d.pass, d.height, rows, threads);
    rows = GR_DIV_UP(d.height, d.pass.blocks);
    d.band_size = (size_t)((rows - 1) * d.stride + d.high - d.low + 1) * d.columns * d.pitch;
    d.most_pixels = (size_t)rows * d.width;
    return d;
}

static tap_list list_taps(const direct *d, int phase_x, int phase_y)
{
    tap_list taps = {0};
    int kernel = d->pass.step->node->kernel;
    for (int tap = 0, x, y; tap < kernel * kernel; tap++) {
        if (!tap_shift(d, tap % kernel, phase_x, &x) || !tap_shift(d, tap / kernel, phase_y, &y))
            continue;
        taps.x[taps.count] = x;
        taps.y[taps.count] = y;
        taps.a[taps.count] = ((y - d->low) * d->columns + x - d->low) * d->pitch;
        taps.b[taps.count++] = tap * d->pass.in_channels * GR_NN_BLOCK;
    }
    return taps;
}

static void read_band(const direct *d, gr_share share, float *band)
{
    gr_patch patch = {.of = d->pass.from,
                      .gradient = d->pass.backward,
                      .x = d->low,
                      .y = share.first * d->stride + d->low,
                      .columns = d->columns,
                      .rows = (share.end - share.first - 1) * d->stride + d->high - d->low + 1,
                      .step = 1,
                      .pitch = d->pitch};
    gr_read_patch(d->pass.run, patch, band);
}

typedef struct {
    int left, right, top, bottom;
} box;

/* Lists where the grid's pixels in the box lie in the band, and in the result. */
static int list_pixels(const direct *d, box area, int first_row, int32_t *a, int32_t *c)
{
    gr_shape to = d->pass.to_shape;
    int count = 0;
    for (int y = area.top; y < area.bottom; y++)
        for (int x = area.left; x < area.right; x++, count++) {
            a[count] = ((y - first_row) * d->columns + x) * d->stride * d->pitch;
            c[count] = (y * to.width + x) * d->phases * to.channels;
        }
    return count;
}

/* The part of the box for which a tap falls inside the source. */
static box without_padding(const direct *d, box area, int shift_x, int shift_y)
{
    gr_shape from = d->pass.from->shape;
    return (box){GR_MAX(area.left, GR_DIV_UP(-shift_x, d->stride)),
                 GR_MIN(area.right, GR_DIV_UP(from.width - shift_x, d->stride)),
                 GR_MAX(area.top, GR_DIV_UP(-shift_y, d->stride)),
                 GR_MIN(area.bottom, GR_DIV_UP(from.height - shift_y, d->stride))};
}

static void convolve_phase(const direct *d, gr_share share, float *band, int phase_x, int phase_y)
{
    const gr_pass *pass = &d->pass;
    const gr_node *node = pass->step->node;
    gr_shape to = pass->to_shape;
    tap_list taps = list_taps(d, phase_x, phase_y);
    box area = {0, GR_DIV_UP(to.width - phase_x, d->phases), share.first,
                GR_MIN(share.end, GR_DIV_UP(to.height - phase_y, d->phases))};
    int32_t *a_rows = (int32_t *)(band + d->band_size), *c_rows = a_rows + d->most_pixels;
    ptrdiff_t filter_size = (ptrdiff_t)node->kernel * node->kernel * pass->in_channels;
    gr_gemm product = {.rows = list_pixels(d, area, share.first, a_rows, c_rows),
                       .columns = share.channels,
                       .depth = pass->in_channels,
                       .segments = taps.count,
                       .a = band,
                       .a_rows.list = a_rows,
                       .a_segments.list = taps.a,
                       .a_step = 1,
                       .b = pass->packed + share.channel * filter_size,
                       .b_segments.list = taps.b,
                       .b_step = GR_NN_BLOCK,
                       .b_panel = filter_size * GR_NN_BLOCK,
                       .c = pass->to + (phase_y * to.width + phase_x) * to.channels + share.channel,
                       .c_rows.list = c_rows,
                       .bias = pass->bias ? pass->bias + share.channel : NULL,
                       .add = pass->add};
    bool deep = pass->in_channels >= DEEP && taps.count > 1;
    if (deep) {
        product.segments = 0; /* only the bias */
    } else if (!pass->backward && node->dilation == 1 && d->pitch == pass->in_channels) {
        /* The taps of a filter's row lie side by side, in the band and in the weights. */
        product.depth *= node->kernel;
        product.segments = node->kernel;
        product.a_segments = (gr_offsets){.step = (ptrdiff_t)d->columns * d->pitch};
        product.b_segments = (gr_offsets){.step = (ptrdiff_t)product.depth * GR_NN_BLOCK};
    }
    pass->run->kernels->gemm(&product);
    for (int i = 0; deep && i < taps.count; i++) {
        gr_gemm part = product;
        part.rows = list_pixels(d, without_padding(d, area, taps.x[i], taps.y[i]), share.first,
                                a_rows, c_rows);
        part.segments = 1;
        part.a_segments.list = taps.a + i;
        part.b_segments = (gr_offsets){0};
        part.b += taps.b[i];
        part.next_b = product.b + taps.b[(i + 1) % taps.count];
        part.bias = NULL;
        part.add = true;
        pass->run->kernels->gemm(&part);
    }
}

static void convolve_band(void *context, int task, int thread)
{
    const direct *d = context;
    const gr_pass *pass = &d->pass;
    gr_share share = gr_pass_share(pass, d->height, task);
    float *band = gr_scratch(pass->run, thread);
    read_band(d, share, band);
    for (int phase = 0; phase < d->phases * d->phases; phase++)
        convolve_phase(d, share, band, phase % d->phases, phase / d->phases);
    ptrdiff_t channels = pass->to_shape.channels;
    if (share.moments)
        pass->run->kernels->moments(share.moments, channels,
                                    pass->to + channels * share.first * d->width + share.channel,
                                    channels, (share.end - share.first) * d->width, share.channels);
}

static void convolve(gr_run *run, const gr_step *step, bool backward)
{
    direct d = describe(step, backward, backward ? 1 : run->plan->options.threads);
    gr_pass_bind(&d.pass, run);
    gr_pool_run(run->pool, d.pass.blocks * d.pass.slices, convolve_band, &d);
}

static void forward(gr_run *run, const gr_step *step)
{
    convolve(run, step, false);
}

static size_t filter_rows(const gr_step *step)
{
    return (size_t)step->node->kernel * step->node->kernel * step->in[0]->shape.channels;
}

/* Each row of the product is a tap of an input channel, and each segment a row of pixels. */
static void sum_weight_gradient(const gr_run *run, const gr_step *step)
{
    direct d = describe(step, false, 1);
    d.pass.run = run;
    int inputs = d.pass.in_channels, outputs = step->shape.channels, pitch = gr_spread(outputs);
    float *band = gr_scratch(run, 0), *gradient = band + GR_ROUND_UP(d.band_size, GR_NN_BLOCK);
    int32_t *a_rows = (int32_t *)(gradient + d.most_pixels * pitch);
    tap_list taps = list_taps(&d, 0, 0);
    for (int tap = 0; tap < taps.count; tap++)
        for (int input = 0; input < inputs; input++)
            a_rows[tap * inputs + input] = taps.a[tap] + input;
    for (int block = 0; block < d.pass.blocks; block++) {
        gr_share share = gr_pass_share(&d.pass, d.height, block);
        int rows = share.end - share.first;
        read_band(&d, share, band);
        gr_read_patch(run, (gr_patch){step, true, 0, share.first, d.width, rows, 1, pitch},
                      gradient);
        /* A few rows at a time, so that the sums being updated lie together in memory. */
        enum { ROWS = 48 };
        for (int row = 0; row < taps.count * inputs; row += ROWS)
            run->kernels->gemm(
                &(gr_gemm){.rows = GR_MIN(ROWS, taps.count * inputs - row),
                           .columns = outputs,
                           .depth = d.width,
                           .segments = rows,
                           .a = band,
                           .a_rows.list = a_rows + row,
                           .a_segments.step = (ptrdiff_t)d.stride * d.columns * d.pitch,
                           .a_step = (ptrdiff_t)d.stride * d.pitch,
                           .b = gradient,
                           .b_segments.step = (ptrdiff_t)d.width * pitch,
                           .b_step = pitch,
                           .b_panel = GR_NN_BLOCK,
                           .c = run->sums + step->weight_sum + (ptrdiff_t)row * outputs,
                           .c_rows.step = outputs,
                           .add = true});
    }
}

static void backward(gr_run *run, const gr_step *step)
{
    gr_conv_bias_backward(run, step);
    sum_weight_gradient(run, step);
    if (step->in[0]->has_gradient)
        convolve(run, step, true);
}

static int prepare(gr_plan *plan, gr_step *step, gr_error *err)
{
    if (step->node->kernel > MAX_KERNEL)
        return gr_fail(err, "a kernel of %d is over the limit of %d", step->node->kernel,
                       MAX_KERNEL);
    direct d = describe(step, false, plan->options.threads);
    gr_conv_reserve(step, &d.pass, step->node->kernel * step->node->kernel);
    gr_need_scratch(plan, d.band_size + 2 * d.most_pixels);
    if (step->has_gradient) {
        d = describe(step, false, 1);
        gr_need_scratch(plan, d.band_size + GR_NN_BLOCK +
                                  d.most_pixels * gr_spread(step->shape.channels) +
                                  filter_rows(step));
        d = describe(step, true, 1);
        gr_need_scratch(plan, d.band_size + 2 * d.most_pixels);
    }
    return 0;
}

const gr_operator gr_direct_conv = {.algorithm = "direct",
                                    .prepare = prepare,
                                    .pack = gr_conv_pack_taps,
                                    .unpack = gr_conv_unpack_taps,
                                    .forward = forward,
                                    .backward = backward};
