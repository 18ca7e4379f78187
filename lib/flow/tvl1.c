#include "tvl1.h"

#include <string.h>

/* The rows that so many iterations touch at once should fit in a core's cache. */
enum { STEPS_PER_PASS = 6 };
_Static_assert(2 * STEPS_PER_PASS <= GR_LEAST_BAND, "seams must not meet");

static void run(gr_pool *pool, gr_band_task *kernel, const gr_tvl1 *state)
{
    gr_each_band(pool, state->flow[0].height, GR_LEAST_BAND, kernel, state);
}

static void swap_flow(gr_tvl1 *s)
{
    for (int c = 0; c < 2; c++) {
        gr_plane old = s->flow[c];
        s->flow[c] = s->spare[c];
        s->spare[c] = old;
    }
}

typedef struct {
    const gr_tvl1 *state;
    int bands;
} seams;

static void mend(void *context, int index, int thread)
{
    (void)thread;
    const seams *s = context;
    GR_BEST(gr_tvl1_mend)(s->state, gr_band_start(s->state->flow[0].height, index + 1, s->bands));
}

static void iterate(gr_tvl1 *s, int iterations, gr_pool *pool)
{
    seams between = {s, gr_band_count(pool, s->flow[0].height, GR_LEAST_BAND)};
    for (; iterations > 0; iterations -= s->steps) {
        s->steps = GR_DIV_UP(iterations, GR_DIV_UP(iterations, STEPS_PER_PASS));
        run(pool, GR_BEST(gr_tvl1_iterate), s);
        gr_pool_run(pool, between.bands - 1, mend, &between);
    }
    for (int c = 0; c < 2; c++)
        gr_plane_pad(&s->flow[c], 0, s->flow[c].height);
}

static void take_median(gr_tvl1 *s, gr_pool *pool)
{
    for (int c = 0; c < 2; c++)
        gr_filter_run(pool, GR_BEST(gr_filter_median),
                      (gr_filter){s->spare[c], s->flow[c], .scratch = s->data[0]});
    swap_flow(s);
}

static void clear_rows(const gr_plane *plane, int first, int end)
{
    memset(gr_plane_row(plane, first) - GR_SPARE, 0,
           (size_t)(plane->stride * (end - first)) * sizeof(float));
}

/* The row above the first stands for the edge, through which nothing flows. */
static void clear_duals(const void *context, int first, int end)
{
    const gr_tvl1 *s = context;
    for (int i = 0; i < 4; i++)
        clear_rows(&s->dual[i / 2][i % 2], first ? first : -1, end);
}

/* Lays the planes out for a level. The flow's two swap places with the spare ones. */
static void enter_level(gr_tvl1 *s, float *room, size_t each, bool swapped)
{
    gr_plane *planes[GR_TVL1_PLANES] = {
        &s->flow[0],    &s->flow[1],    &s->spare[0], &s->spare[1], &s->dual[0][0], &s->dual[0][1],
        &s->dual[1][0], &s->dual[1][1], &s->data[0],  &s->data[1],  &s->data[2]};
    const gr_plane *like = &s->from->grey;
    for (size_t i = 0; i < GR_TVL1_PLANES; i++)
        *planes[i] = gr_plane_in(room + i * each, like->width, like->height, like->wraps);
    if (swapped)
        swap_flow(s);
}

static void begin_flow(gr_tvl1 *s, const gr_plane *start, gr_plane scratch, gr_pool *pool)
{
    for (int c = 0; c < 2; c++) {
        gr_plane out = s->flow[c];
        if (!start) {
            clear_rows(&out, -GR_PAD, out.height + GR_PAD);
            continue;
        }
        float gain = c ? (float)out.height / (float)start[c].height
                       : (float)out.width / (float)start[c].width;
        gr_filter_run(pool, GR_BEST(gr_filter_resize),
                      (gr_filter){out, start[c], .scratch = scratch, .amount = gain});
    }
}

/* Small levels cost little, and are where motion has far to spread. */
static void refine(gr_tvl1 *s, const gr_flow_settings *settings, float shrinking, gr_pool *pool)
{
    int warps = shrinking < 1.5f ? 2 : shrinking < 3 ? 3 : 4;
    int iterations = shrinking < 3 ? 12 : 24;
    warps = settings->warps ? settings->warps : warps;
    if (!s->plain) {
        run(pool, GR_BEST(gr_tvl1_snap), s);
        swap_flow(s);
    }
    run(pool, clear_duals, s);
    for (int warp = 0; warp < warps; warp++) {
        run(pool, GR_BEST(gr_tvl1_warp), s);
        run(pool, GR_BEST(gr_tvl1_linearise), s);
        iterate(s, settings->iterations ? settings->iterations : iterations, pool);
        if (!s->plain)
            take_median(s, pool);
    }
}

typedef struct {
    const gr_flow *out;
    const gr_plane *flow;
} result;

static void interleave(const void *context, int first, int end)
{
    const result *r = context;
    for (int y = first; y < end; y++) {
        gr_vec2 *restrict out = r->out->vectors + (size_t)y * (size_t)r->out->width;
        const float *u = gr_plane_row(&r->flow[0], y), *v = gr_plane_row(&r->flow[1], y);
        for (int x = 0; x < r->out->width; x++)
            out[x] = (gr_vec2){u[x], v[x]};
    }
}

void gr_tvl1_solve(const gr_flow *out, const gr_level *from, const gr_level *to, int levels,
                   const gr_plane *start, const gr_flow_settings *settings, float *room,
                   gr_pool *pool)
{
    gr_tvl1 s = {.lambda = settings->lambda,
                 .theta = settings->theta,
                 .tau = settings->tau,
                 .plain = settings->plain};
    size_t each = gr_plane_room(out->width, out->height);
    gr_plane scratch = gr_plane_in(room + (GR_TVL1_PLANES - 1) * each, out->width, out->height, 0);
    gr_plane coarser[2];
    for (int level = levels - 1; level >= 0; level--) {
        s.from = &from[level];
        s.to = &to[level];
        enter_level(&s, room, each, s.flow[0].values && s.flow[0].values < room + each);
        begin_flow(&s, start, scratch, pool);
        refine(&s, settings, (float)out->width / (float)s.flow[0].width, pool);
        start = memcpy(coarser, s.flow, sizeof coarser);
    }
    gr_each_band(pool, out->height, GR_LEAST_BAND, interleave, &(result){out, s.flow});
}
