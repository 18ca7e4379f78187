/* The pyramids of two frames, and the memory that solving takes. */
#include "match.h"
#include "tvl1.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_MATCHED_PIXELS = 200000, /* on the finest level that is matched */
    LEAST_MATCHED_SIDE = 48,      /* a frame is matched at its own size if half is under this */
    TOP_SIDE = 96,                /* the pyramid ends when its longer side is no more than this */
    LEAST_SIDE = 8,
    ALIGNMENT = 64,
};

typedef struct {
    gr_level levels[GR_FLOW_MAX_LEVELS];
    gr_patches patches[GR_FLOW_MAX_LEVELS];
} pyramid;

/* What matching from one frame to the other takes and gives. */
typedef struct {
    gr_grid grids[GR_FLOW_MAX_LEVELS];
    gr_plane start[2];
    void *room;
    bool wanted;
} direction;

struct gr_flow_solver {
    gr_flow_settings settings;
    gr_pool *pool;
    int height_of_pyramid, solved_levels, first_matched;
    pyramid frames[2];
    int last;                /* the index of the last frame */
    direction directions[2]; /* from each frame */
    float *room;
    char *memory;
    size_t used;
};

gr_flow_settings gr_flow_defaults(void)
{
    return (gr_flow_settings){.lambda = 160, .theta = 0.3f, .tau = 0.25f, .scale = 0.5f};
}

gr_flow_settings gr_flow_paper_settings(void)
{
    return (gr_flow_settings){.lambda = 100,
                              .theta = 0.3f,
                              .tau = 0.25f,
                              .scale = 0.5f,
                              .levels = 6,
                              .warps = 1,
                              .iterations = 115,
                              .plain = true};
}

/* Sizes the levels, and decides which are matched and which solved. */
static void plan(gr_flow_solver *s, int width, int height)
{
    gr_level *levels = s->frames[0].levels;
    int count = 0, matched = 0;
    while (count < GR_FLOW_MAX_LEVELS) {
        double scale = pow(s->settings.scale, count);
        int across = (int)lround(width * scale), down = (int)lround(height * scale);
        if (count && GR_MIN(across, down) < LEAST_SIDE)
            break;
        levels[count++].grey = (gr_plane){.width = across, .height = down};
        if (across * down > MOST_MATCHED_PIXELS ||
            (scale > 0.51 && GR_MIN(across, down) >= 2 * LEAST_MATCHED_SIDE))
            matched = count;
        if (GR_MAX(across, down) <= (s->settings.plain ? TOP_SIDE / 3 : TOP_SIDE) &&
            count >= s->settings.levels)
            break;
    }
    s->height_of_pyramid = count;
    s->first_matched = s->settings.plain ? count : GR_MIN(matched, count - 1);
    /* TV-L1 takes over at half the size of the last matches. */
    int levels_to_half = (int)lroundf(logf(0.5f) / logf(s->settings.scale));
    int wanted = s->settings.levels ? s->settings.levels : s->first_matched + levels_to_half + 1;
    s->solved_levels = GR_MIN(wanted, count);
}

/* Until there is memory, this only counts. */
static void *take(gr_flow_solver *s, size_t bytes)
{
    s->used += GR_ROUND_UP(bytes, ALIGNMENT);
    return s->memory ? s->memory + s->used - GR_ROUND_UP(bytes, ALIGNMENT) : NULL;
}

static gr_plane take_plane(gr_flow_solver *s, int width, int height)
{
    float *room = take(s, gr_plane_room(width, height) * sizeof *room);
    return room ? gr_plane_in(room, width, height, s->settings.wraps)
                : (gr_plane){.width = width, .height = height};
}

static void lay_out_frame(gr_flow_solver *s, pyramid *frame, direction *from)
{
    for (int i = 0; i < s->height_of_pyramid; i++) {
        int width = s->frames[0].levels[i].grey.width, height = s->frames[0].levels[i].grey.height;
        gr_plane grey = take_plane(s, width, height);
        gr_level *level = &frame->levels[i];
        *level = (gr_level){grey, grey, grey, grey};
        if (i < s->solved_levels && !s->settings.plain) {
            level->texture = take_plane(s, width, height);
            level->across = take_plane(s, width, height);
            level->down = take_plane(s, width, height);
        }
        if (i < s->first_matched)
            continue;
        frame->patches[i] =
            (gr_patches){width, height, s->settings.wraps,
                         take(s, gr_patches_words(width, height) * sizeof(uint32_t))};
        gr_grid *grid = &from->grids[i];
        *grid = (gr_grid){gr_seed_count(width), gr_seed_count(height), NULL};
        grid->seeds = take(s, (size_t)(grid->columns * grid->rows) * sizeof(gr_seed));
        if (i > s->first_matched)
            continue;
        from->room = take(s, gr_spread_bytes(grid));
        for (int c = 0; c < 2; c++)
            from->start[c] = take_plane(s, grid->columns, grid->rows);
    }
}

static void lay_out(gr_flow_solver *s, int width, int height)
{
    s->used = 0;
    s->room = take(s, GR_TVL1_PLANES * gr_plane_room(width, height) * sizeof(float));
    for (int i = 0; i < 2; i++)
        lay_out_frame(s, &s->frames[i], &s->directions[i]);
}

gr_flow_solver *gr_flow_solver_new(int width, int height, const gr_flow_settings *settings,
                                   gr_pool *pool, gr_error *err)
{
    if (GR_MIN(width, height) < 1 || (int64_t)width * height > GR_FLOW_MAX_PIXELS) {
        gr_error_set(err, "flow takes frames of up to %d pixels, and not %dx%d", GR_FLOW_MAX_PIXELS,
                     width, height);
        return NULL;
    }
    gr_flow_solver *s = gr_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    s->settings = *settings;
    s->pool = pool;
    plan(s, width, height);
    lay_out(s, width, height);
    if (!(s->memory = gr_alloc_aligned(s->used, 1, err))) {
        free(s);
        return NULL;
    }
    memset(s->memory, 0, s->used);
    lay_out(s, width, height);
    return s;
}

void gr_flow_solver_free(gr_flow_solver *solver)
{
    if (solver)
        free(solver->memory);
    free(solver);
}

static void shrink(const gr_flow_solver *s, gr_plane out, gr_plane in)
{
    gr_plane soft = gr_plane_in(s->room, in.width, in.height, in.wraps);
    gr_plane scratch =
        gr_plane_in(s->room + gr_plane_room(in.width, in.height), in.width, in.height, false);
    float scale = s->settings.scale, side = (1 / (scale * scale) - 1) / 12;
    gr_filter_run(s->pool, GR_BEST(gr_filter_blur),
                  (gr_filter){soft, in, .amount = GR_MIN(side, 1 / 3.0f), .reach = 1});
    gr_filter_run(s->pool, GR_BEST(gr_filter_resize),
                  (gr_filter){out, soft, .scratch = scratch, .amount = 1});
}

/* A slight blur keeps noise out of the texture. */
static void take_grey(const gr_flow_solver *s, gr_plane out, const gr_image *frame)
{
    gr_plane sharp =
        s->settings.plain ? out : gr_plane_in(s->room, out.width, out.height, out.wraps);
    gr_filter_run(s->pool, GR_BEST(gr_filter_grey), (gr_filter){sharp, .frame = frame});
    if (!s->settings.plain)
        gr_filter_run(s->pool, GR_BEST(gr_filter_blur),
                      (gr_filter){out, sharp, .amount = 0.1f, .reach = 1});
}

void gr_flow_push(gr_flow_solver *solver, const gr_image *frame)
{
    solver->last = !solver->last;
    const pyramid *p = &solver->frames[solver->last];
    take_grey(solver, p->levels[0].grey, frame);
    for (int i = 0; i < solver->height_of_pyramid; i++) {
        const gr_level *level = &p->levels[i];
        if (i)
            shrink(solver, level->grey, level[-1].grey);
        if (i < solver->solved_levels && !solver->settings.plain)
            gr_each_band(solver->pool, level->grey.height, GR_LEAST_BAND,
                         GR_BEST(gr_level_describe), level);
        if (i >= solver->first_matched)
            gr_patches_describe(&p->patches[i], &level->grey, solver->room, solver->pool);
    }
}

static void match(void *context, int from, int thread)
{
    (void)thread;
    const gr_flow_solver *s = context;
    int first = s->first_matched;
    gr_match_levels(s->directions[from].grids + first, s->frames[from].patches + first,
                    s->frames[!from].patches + first, s->height_of_pyramid - first);
}

static void spread(void *context, int from, int thread)
{
    (void)thread;
    const gr_flow_solver *s = context;
    const direction *d = &s->directions[from];
    int first = s->first_matched;
    if (d->wanted)
        gr_spread_matches(d->start, &d->grids[first], &s->directions[!from].grids[first],
                          &s->frames[from].levels[first].grey, d->room);
}

void gr_flow_solve(gr_flow_solver *solver, const gr_flow *forward, const gr_flow *backward)
{
    const gr_flow *out[2];
    out[solver->last] = backward;
    out[!solver->last] = forward;
    bool matched = !solver->settings.plain;
    for (int from = 0; from < 2; from++)
        solver->directions[from].wanted = out[from];
    if (matched) {
        gr_pool_run(solver->pool, 2, match, solver);
        gr_pool_run(solver->pool, 2, spread, solver);
    }
    for (int from = 0; from < 2; from++)
        if (out[from])
            gr_tvl1_solve(out[from], solver->frames[from].levels, solver->frames[!from].levels,
                          solver->solved_levels, matched ? solver->directions[from].start : NULL,
                          &solver->settings, solver->room, solver->pool);
}
