/* 3x3 convolution by Winograd's F(4x4, 3x3): 36 matrix products for each 4x4 tile, where the
 * direct method needs 144. A block of tiles goes through all three stages while it is in cache.
 * A dilated convolution is a plain one on each phase of the picture. */
#include "conv.h"

enum {
    POSITIONS = 36,
    CONSTANT_POSITION = 7,    /* (1, 1), which reaches every output with weight 1 */
    BLOCK_FLOATS = 56 << 10,  /* both spectra of a block stay in the second-level cache */
    CACHED_WEIGHTS = 64 << 10 /* floats; more are fetched again for every block */
};

typedef struct {
    gr_pass pass;
    int dilation, across, down, tiles; /* across and down one phase; in all phases */
    int most_tiles;                    /* in a block */
    ptrdiff_t in_tile, out_tile; /* the spectra are [position][tile][channel], with these pitches */
    ptrdiff_t in_position, out_position;
} winograd;

static winograd lay_tiles(const gr_step *step, bool backward)
{
    winograd w = {.pass = gr_pass_of(step, backward), .dilation = step->node->dilation};
    w.across = GR_DIV_UP(step->shape.width, 4 * w.dilation);
    w.down = GR_DIV_UP(step->shape.height, 4 * w.dilation);
    w.tiles = w.across * w.down * w.dilation * w.dilation;
    return w;
}

bool gr_winograd_pays(const gr_step *step)
{
    const gr_node *node = step->node;
    int inputs = step->in[0]->shape.channels;
    if (node->kernel != 3 || node->stride != 1 || inputs % GR_NN_BLOCK)
        return false;
    /* Fetching a weight takes as long as using it this many times. */
    int fetch = inputs * node->channels > 128 * 128 ? 20 : 4;
    return 2 * POSITIONS * GR_MAX(lay_tiles(step, false).tiles, fetch) <= 9 * gr_pixels(step);
}

static winograd describe(const gr_step *step, bool backward, int threads)
{
    winograd w = lay_tiles(step, backward);
    int inputs = w.pass.in_channels, outputs = w.pass.to_shape.channels;
    int tiles = GR_MAX(BLOCK_FLOATS / (POSITIONS * (inputs + outputs)) / 6 * 6, 12);
    if (POSITIONS * inputs * outputs > CACHED_WEIGHTS)
        tiles = GR_MAX(tiles, inputs * outputs > 128 * 128 ? 54 : 24);
    gr_pass_split(&w.pass, w.tiles, tiles, threads);
    w.most_tiles = GR_DIV_UP(w.tiles, w.pass.blocks);
    w.in_tile = gr_spread(inputs);
    w.out_tile = gr_spread(outputs);
    /* An odd number of cache lines apart, the positions of a tile fall into different cache sets.
     */
    w.in_position = (w.most_tiles * w.in_tile) | GR_NN_BLOCK;
    w.out_position = w.most_tiles * w.out_tile | GR_NN_BLOCK;
    return w;
}

/* Tiles side by side, and the pixel at their top left. */
typedef struct {
    int x, y, count;
} tile_row;

/* As many tiles as are read at once: their pixels stay in the first-level cache. */
static int longest_row(int channels)
{
    return GR_MAX(192 / channels, 2);
}

static tile_row row_at(const winograd *w, int tile, int most)
{
    int column = tile % w->across, row = tile / w->across % w->down,
        phase = tile / (w->across * w->down);
    return (tile_row){4 * column * w->dilation + phase % w->dilation,
                      4 * row * w->dilation + phase / w->dilation,
                      GR_MIN(w->across - column, most)};
}

/* With a margin of 1, the spectra of a block's inputs; with none, those of its outputs' gradient.
 */
static void transform_block(const winograd *w, gr_share share, int margin, float *spectra,
                            float *pixels)
{
    const gr_run *run = w->pass.run;
    const gr_step *from = margin ? w->pass.from : w->pass.step;
    ptrdiff_t channels = from->shape.channels;
    for (int tile = share.first; tile < share.end;) {
        tile_row row = row_at(w, tile, GR_MIN(share.end - tile, longest_row((int)channels)));
        gr_window window = {.of = from,
                            .gradient = from == w->pass.step,
                            .x = row.x - margin * w->dilation,
                            .y = row.y - margin * w->dilation,
                            .columns = 4 * row.count + 2 * margin,
                            .rows = 4 + 2 * margin,
                            .step = w->dilation,
                            .pitch = channels};
        gr_read_window(run, window, pixels);
        for (int i = 0; i < row.count; i++, spectra += margin ? w->in_tile : w->out_tile)
            (margin ? run->kernels->winograd_input : run->kernels->winograd_gradient)(
                spectra, margin ? w->in_position : w->out_position, pixels + 4 * channels * i,
                window.columns * channels, (int)channels);
        tile += row.count;
    }
}

static void write_block(const winograd *w, gr_share share, const float *spectra)
{
    const gr_pass *pass = &w->pass;
    gr_shape to = pass->to_shape;
    ptrdiff_t pixel_pitch = (ptrdiff_t)w->dilation * to.channels;
    for (int tile = share.first; tile < share.end;) {
        tile_row row = row_at(w, tile, share.end - tile);
        int rows = GR_DIV_UP(to.height - row.y, w->dilation),
            columns = GR_DIV_UP(to.width - row.x, w->dilation);
        ptrdiff_t at = ((ptrdiff_t)row.y * to.width + row.x) * to.channels + share.channel;
        for (int i = 0; i < row.count && 4 * i < columns && rows > 0; i++)
            pass->run->kernels->winograd_output(
                (gr_tile){pass->to + at + 4 * pixel_pitch * i, pixel_pitch * to.width, pixel_pitch,
                          GR_MIN(rows, 4), GR_MIN(columns - 4 * i, 4)},
                spectra + i * w->out_tile, w->out_position, share.channels, pass->add,
                share.moments, to.channels);
        spectra += row.count * w->out_tile;
        tile += row.count;
    }
}

static void convolve_block(void *context, int task, int thread)
{
    const winograd *w = context;
    const gr_pass *pass = &w->pass;
    gr_share share = gr_pass_share(pass, w->tiles, task);
    float *in = gr_scratch(pass->run, thread), *out = in + POSITIONS * w->in_position;
    ptrdiff_t inputs = pass->in_channels, position_size = inputs * pass->to_shape.channels;
    transform_block(w, share, 1, in, out + POSITIONS * w->out_position);
    gr_gemm product = {.rows = share.end - share.first,
                       .columns = share.channels,
                       .depth = pass->in_channels,
                       .segments = 1,
                       .a_rows.step = w->in_tile,
                       .a_step = 1,
                       .b_step = GR_NN_BLOCK,
                       .b_panel = inputs * GR_NN_BLOCK,
                       .c_rows.step = w->out_tile};
    for (ptrdiff_t position = 0; position < POSITIONS; position++) {
        product.a = in + position * w->in_position;
        product.b = pass->packed + position * position_size + share.channel * inputs;
        product.next_b = position + 1 < POSITIONS ? product.b + position_size : NULL;
        product.c = out + position * w->out_position;
        product.bias =
            pass->bias && position == CONSTANT_POSITION ? pass->bias + share.channel : NULL;
        pass->run->kernels->gemm(&product);
    }
    write_block(w, share, out);
}

static void convolve(gr_run *run, const gr_step *step, bool backward)
{
    winograd w = describe(step, backward, backward ? 1 : run->plan->options.threads);
    gr_pass_bind(&w.pass, run);
    gr_pool_run(run->pool, w.pass.blocks * w.pass.slices, convolve_block, &w);
}

static void forward(gr_run *run, const gr_step *step)
{
    convolve(run, step, false);
}

/* The gradient of the filters' spectra, as [position][input][output]. */
static void sum_weight_gradient(const gr_run *run, const gr_step *step)
{
    winograd w = describe(step, false, 1);
    w.pass.run = run;
    ptrdiff_t inputs = w.pass.in_channels, outputs = step->shape.channels;
    float *in = gr_scratch(run, 0), *out = in + POSITIONS * w.in_position;
    float *pixels = out + POSITIONS * w.out_position;
    for (int block = 0; block < w.pass.blocks; block++) {
        gr_share share = gr_pass_share(&w.pass, w.tiles, block);
        transform_block(&w, share, 1, in, pixels);
        transform_block(&w, share, 0, out, pixels);
        for (ptrdiff_t position = 0; position < POSITIONS; position++)
            run->kernels->gemm(
                &(gr_gemm){.rows = (int)inputs,
                           .columns = (int)outputs,
                           .depth = share.end - share.first,
                           .segments = 1,
                           .a = in + position * w.in_position,
                           .a_rows.step = 1,
                           .a_step = w.in_tile,
                           .b = out + position * w.out_position,
                           .b_step = w.out_tile,
                           .b_panel = GR_NN_BLOCK,
                           .c = run->sums + step->weight_sum + position * inputs * outputs,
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

/* As [position][panel of outputs][input][16]. Backward, the filters are turned half a turn. */
static void pack(const gr_plan *plan, const gr_step *step)
{
    enum { RUN = GR_NN_BLOCK * GR_NN_BLOCK }; /* a block of inputs makes long, even writes */
    float taps[9][RUN];
    for (int back = 0; back <= (step->back_packed_size > 0); back++) {
        gr_pass pass = gr_pass_of(step, back);
        float *to = back ? step->back_packed : step->packed;
        for (int channel = 0; channel < pass.to_shape.channels; channel += GR_NN_BLOCK)
            for (int input = 0; input < pass.in_channels; input += GR_NN_BLOCK, to += RUN) {
                for (int i = 0; i < GR_NN_BLOCK; i++)
                    gr_conv_gather(plan, &pass, input + i, channel,
                                   &taps[back ? 8 : 0][i * GR_NN_BLOCK], back ? -RUN : RUN);
                plan->kernels.winograd_filter(to, (ptrdiff_t)step->packed_size / POSITIONS, taps[0],
                                              RUN);
            }
    }
}

static void unpack(const gr_plan *plan, const gr_step *step, const float *sum, float *gradient)
{
    float taps[9 * GR_NN_BLOCK];
    for (int input = 0; input < step->in[0]->shape.channels; input++)
        for (int channel = 0; channel < step->shape.channels;
             channel += GR_NN_BLOCK, sum += GR_NN_BLOCK) {
            plan->kernels.winograd_unfilter(taps, sum, (ptrdiff_t)step->sum_size / POSITIONS,
                                            GR_NN_BLOCK);
            gr_conv_scatter(step, input, channel, taps, GR_NN_BLOCK, gradient);
        }
}

static void need_scratch(gr_plan *plan, winograd w)
{
    int counts[] = {w.pass.in_channels, w.pass.to_shape.channels};
    for (int i = 0; i < 2; i++)
        gr_need_scratch(plan, POSITIONS * (w.in_position + w.out_position) +
                                  (size_t)6 * (4 * longest_row(counts[i]) + 2) * counts[i]);
}

static int prepare(gr_plan *plan, gr_step *step, gr_error *err)
{
    (void)err;
    winograd w = describe(step, false, plan->options.threads);
    gr_conv_reserve(step, &w.pass, POSITIONS);
    need_scratch(plan, w);
    if (step->has_gradient)
        need_scratch(plan, describe(step, true, 1));
    return 0;
}

const gr_operator gr_winograd_conv = {.algorithm = "winograd",
                                      .prepare = prepare,
                                      .pack = pack,
                                      .unpack = unpack,
                                      .forward = forward,
                                      .backward = backward};
