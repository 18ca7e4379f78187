#include "likeness.h"

#include "flow/tvl1.h"

/* The grain that rounding to 8 bits alone leaves, in grey levels. */
#define LEAST_GRAIN 0.1f

typedef struct {
    const gr_optics *optics;
    const gr_flow *flow;
    const gr_plane *grain, *other_grain;
    gr_plane product, power, likeness;
    bool first;
} comparing;

static float grain_at(const gr_plane *grain, gr_vec2 at)
{
    int x = (int)at.x, y = (int)at.y;
    const float *above = gr_plane_row(grain, y) + x, *below = above + grain->stride;
    float across = at.x - (float)x, top = above[0] + (above[1] - above[0]) * across;
    return top + (below[0] + (below[1] - below[0]) * across - top) * (at.y - (float)y);
}

/* One pixel in each row and each column of a cell. */
static void compare(const void *context, int first, int end)
{
    static const int COLUMNS[GR_CELL] = {1, 3, 0, 2};
    const comparing c = *(const comparing *)context;
    const gr_optics optics = *c.optics;
    for (int row = first; row < end; row++)
        for (int column = 0; column < c.product.width; column++) {
            float product = 0, power = 0;
            for (int i = 0; i < GR_CELL; i++) {
                int x = GR_MIN(GR_CELL * column + COLUMNS[i], optics.width - 1);
                int y = GR_MIN(GR_CELL * row + i, optics.height - 1);
                gr_vec2 to, flow = c.flow->vectors[(ptrdiff_t)y * optics.width + x];
                if (!gr_follow_flow(&optics, x, y, flow, &to))
                    continue;
                float own = gr_plane_row(c.grain, y)[x], other = grain_at(c.other_grain, to);
                product += 2 * own * other;
                power += own * own + other * other;
            }
            gr_plane_row(&c.product, row)[column] = product;
            gr_plane_row(&c.power, row)[column] = power + 2 * GR_CELL * LEAST_GRAIN * LEAST_GRAIN;
        }
    gr_plane_pad(&c.product, first, end);
    gr_plane_pad(&c.power, first, end);
}

static void divide(const void *context, int first, int end)
{
    const comparing c = *(const comparing *)context;
    for (int row = first; row < end; row++) {
        const float *product = gr_plane_row(&c.product, row), *power = gr_plane_row(&c.power, row);
        float *out = gr_plane_row(&c.likeness, row);
        for (int x = 0; x < c.product.width; x++)
            out[x] = GR_MIN(product[x] / power[x], c.first ? 1 : out[x]);
    }
}

static void blur(gr_plane *plane, gr_plane *spare, int reach, gr_pool *pool)
{
    gr_plane in = *plane;
    gr_filter_run(pool, GR_BEST(gr_filter_blur),
                  (gr_filter){*spare, in, .amount = 0.3f, .reach = reach});
    *plane = *spare;
    *spare = in;
}

/* The lesser of two windows: the narrow one keeps an edge from vouching for the sky beside it, and
 * the wide one is not fooled by chance. */
gr_plane gr_measure_likeness(const gr_optics *optics, const gr_flow *flow, const gr_plane *grain,
                             const gr_plane *other_grain, const gr_plane cells[GR_LIKENESS_PLANES],
                             gr_pool *pool)
{
    comparing c = {optics, flow, grain, other_grain, cells[0], cells[1], cells[2], true};
    gr_plane spare = cells[3];
    gr_each_band(pool, spare.height, GR_LEAST_BAND, compare, &c);
    for (int reach = 1; reach <= 2; reach++, c.first = false) {
        blur(&c.product, &spare, reach, pool);
        blur(&c.power, &spare, reach, pool);
        gr_each_band(pool, spare.height, GR_LEAST_BAND, divide, &c);
    }
    return c.likeness;
}
