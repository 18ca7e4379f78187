/* Convolution by Winograd's F(4x4, 3x3): 36 matrix products for each 4x4 tile, where the direct
 * method needs 144. A block of tiles goes through all three stages while it is in cache.
 *
 * A dilated convolution is a plain one on each phase of the picture. A convolution of stride 2 is
 * the sum of four plain ones, each a part of the filter (its even or odd rows and columns) on the
 * like part of the input: 81 products for 3x3, 100 for 4x4 and 121 for 5x5. */
#include "conv.h"

#include <string.h>

enum {
    POSITIONS = 36,
    CONSTANT_POSITION = 7, /* (1, 1), which reaches every output with weight 1 */
    MAX_KERNEL = 5,
    BLOCK_FLOATS = 56 << 10,   /* both spectra of a block stay in the second-level cache */
    CACHED_WEIGHTS = 64 << 10, /* floats; more are fetched again for every block */
    WIDE = 128 * 128,          /* pairs of channels; more are fetched from main memory */
};

typedef struct {
    gr_pass pass;
    int dilation, across, down, tiles; /* across and down one phase; in all phases */
    int most_tiles;                    /* in a block */
    ptrdiff_t in_tile, out_tile; /* the spectra are [position][tile][channel], with these pitches */
    ptrdiff_t in_position, out_position;
} winograd;

typedef struct {
    int x, y;          /* its first tap */
    int columns, rows; /* of taps */
    int first;         /* the products of the parts before it */
} filter_part;

static int products_of(filter_part part)
{
    return (part.rows + 3) * (part.columns + 3);
}

static filter_part part_of(const gr_node *node, int index)
{
    filter_part part = {0};
    for (int i = 0; i <= index; i++) {
        int x = i % node->stride, y = i / node->stride;
        part = (filter_part){x, y, GR_DIV_UP(node->kernel - x, node->stride),
                             GR_DIV_UP(node->kernel - y, node->stride),
                             i ? part.first + products_of(part) : 0};
    }
    return part;
}

static int count_products(const gr_node *node)
{
    filter_part last = part_of(node, node->stride * node->stride - 1);
    return last.first + products_of(last);
}

/* Where a part's product belongs among the 36. Two taps skip the fifth point. */
static int position_of(filter_part part, int product)
{
    int y = product / (part.columns + 3), x = product % (part.columns + 3);
    return 6 * (y + (part.rows == 2 && y == 4)) + x + (part.columns == 2 && x == 4);
}

static winograd lay_tiles(const gr_step *step, bool backward)
{
    winograd w = {.pass = gr_pass_of(step, backward), .dilation = step->node->dilation};
    w.across = GR_DIV_UP(step->shape.width, 4 * w.dilation);
    w.down = GR_DIV_UP(step->shape.height, 4 * w.dilation);
    w.tiles = w.across * w.down * w.dilation * w.dilation;
    return w;
}

bool gr_winograd_pays(const gr_step *step, bool training)
{
    const gr_node *node = step->node;
    int inputs = step->in[0]->shape.channels, pairs = inputs * node->channels;
    bool plain = node->kernel == 3 && node->stride == 1;
    /* It saves less with a stride, which narrow layers spend on transforms; nor can it go back. */
    bool strided = node->kernel >= 3 && node->kernel <= MAX_KERNEL && node->stride == 2 &&
                   node->dilation == 1 && !training && node->channels >= 64;
    if (inputs % GR_NN_BLOCK || !(plain || strided))
        return false;
    /* Fetching a weight takes as long as using it this many times. Inference may pack it, too, for
     * the sake of one picture. */
    int fetch = strided ? 30 : pairs > WIDE ? 20 : training ? 4 : 16;
    double cost = (double)count_products(node) * GR_MAX(lay_tiles(step, false).tiles, fetch);
    return cost <= 0.6 * node->kernel * node->kernel * gr_pixels(step);
}

static winograd describe(const gr_step *step, bool backward, int threads)
{
    winograd w = lay_tiles(step, backward);
    int inputs = w.pass.in_channels, outputs = w.pass.to_shape.channels;
    int tiles = GR_MAX(BLOCK_FLOATS / (POSITIONS * (inputs + outputs)) / 6 * 6, 12);
    if (count_products(step->node) * inputs * outputs > CACHED_WEIGHTS)
        tiles = GR_MAX(tiles, inputs * outputs > WIDE ? 54 : 24);
    gr_pass_split(&w.pass, w.tiles, tiles, threads);
    w.most_tiles = GR_DIV_UP(w.tiles, w.pass.blocks);
    w.in_tile = gr_spread(inputs);
    w.out_tile = gr_spread(outputs);
    /* An odd number of cache lines apart, a tile's positions fall into different cache sets. */
    w.in_position = (w.most_tiles * w.in_tile) | GR_NN_BLOCK;
    w.out_position = (w.most_tiles * w.out_tile) | GR_NN_BLOCK;
    return w;
}

/* Tiles side by side, and the output pixel at their top left. */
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
    int column = tile % w->across, row = tile / w->across % w->down;
    int phase = tile / (w->across * w->down);
    return (tile_row){4 * column * w->dilation + phase % w->dilation,
                      4 * row * w->dilation + phase / w->dilation,
                      GR_MIN(w->across - column, most)};
}

static gr_spectrum input_spectra(const winograd *w, float *scratch)
{
    return (gr_spectrum){scratch, w->in_position, w->pass.in_channels};
}

static gr_spectrum output_spectra(const winograd *w, float *scratch, int channels)
{
    return (gr_spectrum){scratch + POSITIONS * w->in_position, w->out_position, channels};
}

/* The spectra of what a part of the filter meets in a block; with none, of its outputs' gradient.
 */
static void transform_block(const winograd *w, gr_share share, const filter_part *part,
                            float *scratch)
{
    const gr_run *run = w->pass.run;
    const gr_step *step = w->pass.step;
    int stride = step->node->stride, padding = (step->node->kernel - 1) / 2;
    gr_spectrum spectrum =
        part ? input_spectra(w, scratch) : output_spectra(w, scratch, step->shape.channels);
    gr_patch patch = {.of = part ? w->pass.from : step,
                      .gradient = !part || w->pass.backward,
                      .rows = part ? part->rows + 3 : 4,
                      .step = stride * w->dilation,
                      .pitch = spectrum.channels};
    gr_tile tile = {
        .pixel_pitch = patch.pitch, .rows = patch.rows, .columns = part ? part->columns + 3 : 4};
    for (int next = share.first; next < share.end;) {
        tile_row row = row_at(w, next, GR_MIN(share.end - next, longest_row(spectrum.channels)));
        patch.x = stride * row.x + (part ? (part->x - padding) * w->dilation : 0);
        patch.y = stride * row.y + (part ? (part->y - padding) * w->dilation : 0);
        patch.columns = 4 * (row.count - 1) + tile.columns;
        tile.pixels = scratch + POSITIONS * (w->in_position + w->out_position);
        tile.row_pitch = patch.columns * patch.pitch;
        gr_read_patch(run, patch, tile.pixels);
        for (int end = next + row.count; next < end; next++) {
            (part ? run->kernels->winograd_input : run->kernels->winograd_gradient)(&spectrum,
                                                                                    &tile);
            spectrum.values += part ? w->in_tile : w->out_tile;
            tile.pixels += 4 * patch.pitch;
        }
    }
}

static void write_block(const winograd *w, gr_share share, gr_spectrum spectrum)
{
    const gr_pass *pass = &w->pass;
    gr_shape to = pass->to_shape;
    ptrdiff_t pixel_pitch = (ptrdiff_t)w->dilation * to.channels;
    for (int next = share.first; next < share.end;) {
        tile_row row = row_at(w, next, share.end - next);
        int rows = GR_DIV_UP(to.height - row.y, w->dilation);
        int columns = GR_DIV_UP(to.width - row.x, w->dilation);
        ptrdiff_t at = ((ptrdiff_t)row.y * to.width + row.x) * to.channels + share.channel;
        for (int end = next + row.count; next < end; next++, columns -= 4, at += 4 * pixel_pitch) {
            if (rows > 0 && columns > 0)
                pass->run->kernels->winograd_output(
                    &(gr_tile){pass->to + at, pixel_pitch * to.width, pixel_pitch, GR_MIN(rows, 4),
                               GR_MIN(columns, 4)},
                    &spectrum, pass->add, share.moments, to.channels);
            spectrum.values += w->out_tile;
        }
    }
}

static void multiply_part(const winograd *w, gr_share share, filter_part part, gr_spectrum in,
                          gr_spectrum out)
{
    const gr_pass *pass = &w->pass;
    ptrdiff_t inputs = in.channels, filter_size = inputs * pass->to_shape.channels;
    gr_gemm product = {.rows = share.end - share.first,
                       .columns = share.channels,
                       .depth = in.channels,
                       .segments = 1,
                       .a_rows.step = w->in_tile,
                       .a_step = 1,
                       .b_step = GR_NN_BLOCK,
                       .b_panel = inputs * GR_NN_BLOCK,
                       .c_rows.step = w->out_tile,
                       .add = part.first > 0};
    for (int i = 0; i < products_of(part); i++) {
        int position = position_of(part, i);
        product.a = in.values + i * in.pitch;
        product.b = pass->packed + (part.first + i) * filter_size + share.channel * inputs;
        product.next_b = i + 1 < products_of(part) ? product.b + filter_size : NULL;
        product.c = out.values + position * out.pitch;
        product.bias = pass->bias && position == CONSTANT_POSITION && !product.add
                           ? pass->bias + share.channel
                           : NULL;
        pass->run->kernels->gemm(&product);
    }
}

static void convolve_block(void *context, int task, int thread)
{
    const winograd *w = context;
    const gr_node *node = w->pass.step->node;
    gr_share share = gr_pass_share(&w->pass, w->tiles, task);
    float *scratch = gr_scratch(w->pass.run, thread);
    gr_spectrum out = output_spectra(w, scratch, share.channels);
    /* The first part is the largest, and sets every position that the others add to. */
    for (int position = 0; position < POSITIONS && part_of(node, 0).rows < 3; position++)
        if (position / 6 == 4 || position % 6 == 4)
            memset(out.values + position * out.pitch, 0, out.pitch * sizeof(float));
    for (int i = 0; i < node->stride * node->stride; i++) {
        filter_part part = part_of(node, i);
        transform_block(w, share, &part, scratch);
        multiply_part(w, share, part, input_spectra(w, scratch), out);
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
    filter_part whole = part_of(step->node, 0);
    float *scratch = gr_scratch(run, 0);
    gr_spectrum in = input_spectra(&w, scratch),
                out = output_spectra(&w, scratch, step->shape.channels);
    for (int block = 0; block < w.pass.blocks; block++) {
        gr_share share = gr_pass_share(&w.pass, w.tiles, block);
        transform_block(&w, share, &whole, scratch);
        transform_block(&w, share, NULL, scratch);
        for (ptrdiff_t position = 0; position < POSITIONS; position++)
            run->kernels->gemm(&(gr_gemm){.rows = in.channels,
                                          .columns = out.channels,
                                          .depth = share.end - share.first,
                                          .segments = 1,
                                          .a = in.values + position * in.pitch,
                                          .a_rows.step = 1,
                                          .a_step = w.in_tile,
                                          .b = out.values + position * out.pitch,
                                          .b_step = w.out_tile,
                                          .b_panel = GR_NN_BLOCK,
                                          .c = run->sums + step->weight_sum +
                                               position * in.channels * out.channels,
                                          .c_rows.step = out.channels,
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

/* One panel of outputs and one block of inputs, which makes long, even writes. Backward, the
 * filters are turned half a turn. */
static void pack_square(const gr_plan *plan, const gr_pass *pass, int input, int channel, float *to)
{
    enum { RUN = GR_NN_BLOCK * GR_NN_BLOCK };
    const gr_node *node = pass->step->node;
    float taps[MAX_KERNEL * MAX_KERNEL][RUN];
    ptrdiff_t pitch = (ptrdiff_t)pass->in_channels * pass->to_shape.channels,
              step = (ptrdiff_t)node->stride * RUN;
    for (ptrdiff_t i = 0; i < GR_NN_BLOCK; i++)
        gr_conv_gather(plan, pass, input + (int)i, channel,
                       &taps[pass->backward ? 8 : 0][i * GR_NN_BLOCK], pass->backward ? -RUN : RUN);
    for (int i = 0; i < node->stride * node->stride; i++) {
        filter_part part = part_of(node, i);
        plan->kernels.winograd_filter(&(gr_spectrum){to + part.first * pitch, pitch, RUN},
                                      &(gr_tile){taps[part.y * node->kernel + part.x],
                                                 step * node->kernel, step, part.rows,
                                                 part.columns});
    }
}

/* As [product][panel of outputs][input][16]. */
static void pack(const gr_plan *plan, const gr_step *step)
{
    for (int back = 0; back <= (step->back_packed_size > 0); back++) {
        gr_pass pass = gr_pass_of(step, back);
        float *to = back ? step->back_packed : step->packed;
        for (int channel = 0; channel < pass.to_shape.channels; channel += GR_NN_BLOCK)
            for (int input = 0; input < pass.in_channels; input += GR_NN_BLOCK)
                pack_square(plan, &pass, input, channel,
                            to + (ptrdiff_t)channel * pass.in_channels +
                                (ptrdiff_t)input * GR_NN_BLOCK);
    }
}

static void unpack(const gr_plan *plan, const gr_step *step, const float *sum, float *gradient)
{
    float taps[9 * GR_NN_BLOCK];
    gr_spectrum spectrum = {(float *)sum, (ptrdiff_t)step->sum_size / POSITIONS, GR_NN_BLOCK};
    for (int input = 0; input < step->in[0]->shape.channels; input++)
        for (int channel = 0; channel < step->shape.channels; channel += GR_NN_BLOCK) {
            plan->kernels.winograd_unfilter(taps, &spectrum);
            gr_conv_scatter(step, input, channel, taps, GR_NN_BLOCK, gradient);
            spectrum.values += GR_NN_BLOCK;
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
    gr_conv_reserve(step, &w.pass, count_products(step->node));
    need_scratch(plan, w);
    if (step->has_gradient) {
        need_scratch(plan, describe(step, false, 1));
        need_scratch(plan, describe(step, true, 1));
    }
    return 0;
}

const gr_operator gr_winograd_conv = {.algorithm = "winograd",
                                      .prepare = prepare,
                                      .pack = pack,
                                      .unpack = unpack,
                                      .forward = forward,
                                      .backward = backward};
