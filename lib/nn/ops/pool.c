/* Max-pooling and unpooling, each the other's backward pass. A pool's state has a byte for each of
 * its values: which corner of the 2x2 square held it. */
#include "nn/operator.h"

#include <string.h>

typedef struct {
    const gr_run *run;
    const gr_step *step;
} job;

/* One row of a pool, and the two rows of its input (or the last one alone) that lie under it. */
typedef struct {
    uint8_t *corners;
    ptrdiff_t channels, small, large; /* the last two are where they start, in pixels */
    int small_width, width, rows;
} strip;

static strip strip_at(const gr_run *run, const gr_step *pool, ptrdiff_t y)
{
    gr_shape small = pool->shape, large = pool->in[0]->shape;
    return (strip){(uint8_t *)gr_state(run, pool) + y * small.width * small.channels,
                   small.channels,
                   y * small.width,
                   2 * y * large.width,
                   small.width,
                   large.width,
                   GR_MIN(large.height - 2 * (int)y, 2)};
}

static void find_maxima(strip s, float *small, const float *large)
{
    for (int y = 0; y < s.rows; y++)
        for (int x = 0; x < s.width; x++, large += s.channels) {
            float *restrict best = small + x / 2 * s.channels;
            uint8_t *restrict corners = s.corners + x / 2 * s.channels, corner = 2 * y + x % 2;
            for (ptrdiff_t c = 0; c < s.channels; c++) {
                bool wins = (corner == 0) | (large[c] > best[c]);
                corners[c] = wins ? corner : corners[c];
                best[c] = wins ? large[c] : best[c];
            }
        }
}

static void scatter(strip s, float *restrict large, const float *small, bool add)
{
    if (!add)
        memset(large, 0, sizeof *large * s.rows * s.width * s.channels);
    for (int y = 0; y < s.rows; y++)
        for (int x = 0; x < s.width; x++, large += s.channels) {
            const uint8_t *corners = s.corners + x / 2 * s.channels, corner = 2 * y + x % 2;
            const float *values = small + x / 2 * s.channels;
            for (ptrdiff_t c = 0; c < s.channels; c++)
                large[c] += values[c] * (float)(corners[c] == corner);
        }
}

static void gather(strip s, float *small, const float *large, bool add)
{
    for (ptrdiff_t x = 0, i = 0; x < s.small_width; x++)
        for (ptrdiff_t c = 0; c < s.channels; c++, i++) {
            ptrdiff_t pixel = (ptrdiff_t)(s.corners[i] / 2) * s.width + 2 * x + s.corners[i] % 2;
            small[i] = large[pixel * s.channels + c] + (add ? small[i] : 0);
        }
}

static int prepare_pool(gr_plan *plan, gr_step *step, gr_error *err)
{
    (void)err;
    step->state.size = (size_t)gr_pixels(step) * step->shape.channels / sizeof(float);
    gr_need_scratch(plan, (size_t)2 * step->in[0]->shape.width * step->shape.channels);
    return 0;
}

static void pool_row(void *context, int y, int thread)
{
    const job *j = context;
    strip s = strip_at(j->run, j->step, y);
    find_maxima(s, gr_value(j->run, j->step) + s.small * s.channels,
                gr_dense(j->run, j->step->in[0], (int)s.large, s.rows * s.width,
                         gr_scratch(j->run, thread)));
}

static void pool_forward(gr_run *run, const gr_step *step)
{
    gr_pool_run(run->pool, step->shape.height, pool_row, &(job){run, step});
}

static void pool_backward(gr_run *run, const gr_step *step)
{
    for (int y = 0; y < step->shape.height; y++) {
        strip s = strip_at(run, step, y);
        scatter(s, gr_gradient(run, step->in[0]) + s.large * s.channels,
                gr_gradient(run, step) + s.small * s.channels, step->adds[0]);
    }
}

const gr_operator gr_max_pool = {.algorithm = "direct",
                                 .prepare = prepare_pool,
                                 .forward = pool_forward,
                                 .backward = pool_backward};

static int prepare_unpool(gr_plan *plan, gr_step *step, gr_error *err)
{
    (void)plan;
    if (step->in[1]->node->op != GR_OP_MAX_POOL || !gr_same_size(step->in[0], step->in[1]) ||
        step->shape.channels != step->in[1]->shape.channels)
        return gr_fail(err, "input 1 must be a pool of the shape of input 0");
    return 0;
}

static void unpool_row(void *context, int y, int thread)
{
    const job *j = context;
    strip s = strip_at(j->run, j->step->in[1], y);
    scatter(
        s, gr_value(j->run, j->step) + s.large * s.channels,
        gr_dense(j->run, j->step->in[0], (int)s.small, s.small_width, gr_scratch(j->run, thread)),
        false);
}

static void unpool_forward(gr_run *run, const gr_step *step)
{
    gr_pool_run(run->pool, step->in[1]->shape.height, unpool_row, &(job){run, step});
}

static void unpool_backward(gr_run *run, const gr_step *step)
{
    const gr_step *pool = step->in[1];
    if (!step->adds[1]) /* its places have no gradient */
        memset(gr_gradient(run, pool), 0, sizeof(float) * gr_pixels(pool) * pool->shape.channels);
    for (int y = 0; y < pool->shape.height; y++) {
        strip s = strip_at(run, pool, y);
        gather(s, gr_gradient(run, step->in[0]) + s.small * s.channels,
               gr_gradient(run, step) + s.large * s.channels, step->adds[0]);
    }
}

const gr_operator gr_unpool = {.algorithm = "direct",
                               .prepare = prepare_unpool,
                               .forward = unpool_forward,
                               .backward = unpool_backward};
