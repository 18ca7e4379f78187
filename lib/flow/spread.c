/* From scattered matches to a whole field. A seed with no match gets the affine motion that fits
 * the matches round it, each weighed less with distance and with every edge on the way. That
 * carries the ground's motion on to where it leaves the frame. */
#include "match.h"

#include <stdlib.h>
#include <string.h>

/* The weighted sums of 1, x, y, xx, xy, yy, u, ux, uy, v, vx and vy. */
enum { MOMENTS = 12 };

/* What is left of a weight one seed further on, and the step in brightness that halves that. */
#define DECAY 0.85f
#define EDGE (20.0f / 255)
#define STIFFNESS 2.0 /* square seeds */

enum {
    AGREEMENT = 2,     /* pixels, between a match and its reverse */
    SAME_ISLAND = 3,   /* pixels, between neighbours */
    LEAST_ISLAND = 12, /* seeds */
};

typedef struct {
    double sums[MOMENTS];
} moments;

typedef struct {
    const gr_grid *grid;
    bool wraps;
    moments *own, *spread;
    float *trust, *grey;
    int *queue;
    bool *visited;
} field;

size_t gr_spread_bytes(const gr_grid *grid)
{
    return (size_t)(grid->columns * grid->rows) *
           (2 * sizeof(moments) + 2 * sizeof(float) + sizeof(int) + sizeof(bool));
}

/* Keeps the seeds that the reverse match leads back to. */
static void check_both_ways(const field *f, const gr_grid *reverse, const gr_plane *grey)
{
    const gr_grid *grid = f->grid;
    for (int row = 0, i = 0; row < grid->rows; row++)
        for (int column = 0; column < grid->columns; column++, i++) {
            const gr_seed *seed = &grid->seeds[i];
            int x = gr_seed_pixel(column, grid->columns, grey->width);
            int y = gr_seed_pixel(row, grid->rows, grey->height);
            const float *at = gr_plane_row(grey, y) + x;
            f->grey[i] = (at[-1] + at[1] + at[-grey->stride] + at[grey->stride]) / 4;
            f->trust[i] = 0;
            if (seed->trust == 0)
                continue;
            x = gr_pixel_seed(gr_wrap_column(x + seed->u, grey->width), grid->columns, grey->width);
            y = gr_pixel_seed(y + seed->v, grid->rows, grey->height);
            const gr_seed *back = &reverse->seeds[y * grid->columns + x];
            if (abs(seed->u + back->u) + abs(seed->v + back->v) <= AGREEMENT)
                f->trust[i] = seed->trust;
        }
}

/* Queues the trusted seeds that move with this one and are joined to it, and counts them. */
static int flood(const field *f, int first)
{
    const gr_grid *grid = f->grid;
    int count = 1;
    f->queue[0] = first;
    f->visited[first] = true;
    for (int done = 0; done < count; done++) {
        const gr_seed *seed = &grid->seeds[f->queue[done]];
        int column = f->queue[done] % grid->columns, row = f->queue[done] / grid->columns;
        for (int y = GR_MAX(row - 1, 0); y <= GR_MIN(row + 1, grid->rows - 1); y++)
            for (int x = column - 1; x <= column + 1; x++) {
                int inside = gr_wrap_column(x, grid->columns), i = y * grid->columns + inside;
                if (f->visited[i] || f->trust[i] == 0 || (inside != x && !f->wraps) ||
                    abs(grid->seeds[i].u - seed->u) + abs(grid->seeds[i].v - seed->v) > SAME_ISLAND)
                    continue;
                f->visited[i] = true;
                f->queue[count++] = i;
            }
    }
    return count;
}

static void sink_islands(const field *f, int count)
{
    memset(f->visited, 0, (size_t)count);
    for (int i = 0; i < count; i++) {
        int size = f->trust[i] > 0 && !f->visited[i] ? flood(f, i) : 0;
        for (int k = 0; size < LEAST_ISLAND && k < size; k++)
            f->trust[f->queue[k]] = 0;
    }
}

/* The same sums about an origin that lies `dx` and `dy` further on, times `share`. */
static inline moments carry(const moments *from, double dx, double dy, double share)
{
    const double *m = from->sums;
    double x = m[1] - dx * m[0], y = m[2] - dy * m[0];
    moments out = {{m[0], x, y, m[3] - dx * (m[1] + x), m[4] - dx * m[2] - dy * x,
                    m[5] - dy * (m[2] + y), m[6], m[7] - dx * m[6], m[8] - dy * m[6], m[9],
                    m[10] - dx * m[9], m[11] - dy * m[9]}};
    for (int k = 0; k < MOMENTS; k++)
        out.sums[k] *= share;
    return out;
}

static inline void add(moments *restrict to, const moments *restrict more)
{
    for (int k = 0; k < MOMENTS; k++)
        to->sums[k] += more->sums[k];
}

static double passage(const field *f, int from, int to)
{
    float step = (f->grey[to] - f->grey[from]) * (1 / EDGE);
    return DECAY / (1 + GR_MIN(step * step, 8.0f));
}

/* Adds to each seed of a line the sums of those before it. A ring takes a lap to fill up. */
static inline void pass_on(const field *f, moments *out, const moments *in, int first, int count,
                           int dx, int dy)
{
    int step = dx + dy * f->grid->columns, laps = dx && f->wraps ? 2 : 1;
    moments running = {{0}};
    for (int lap = 1, before = first; lap <= laps; lap++)
        for (int k = 0, i = first; k < count; k++, before = i, i += step) {
            running = carry(&running, dx, dy, passage(f, before, i));
            if (lap == laps)
                add(&out[i], &running);
            add(&running, &in[i]);
        }
}

static void spread_moments(const field *f)
{
    int columns = f->grid->columns, rows = f->grid->rows;
    size_t bytes = (size_t)(columns * rows) * sizeof(moments);
    memcpy(f->spread, f->own, bytes);
    for (int row = 0; row < rows; row++) {
        pass_on(f, f->spread, f->own, row * columns, columns, 1, 0);
        pass_on(f, f->spread, f->own, (row + 1) * columns - 1, columns, -1, 0);
    }
    memcpy(f->own, f->spread, bytes);
    for (int column = 0; column < columns; column++) {
        pass_on(f, f->own, f->spread, column, rows, 0, 1);
        pass_on(f, f->own, f->spread, (rows - 1) * columns + column, rows, 0, -1);
    }
}

/* The fitted motion at the origin. Slopes are held back where the matches lie close together. */
static gr_vec2 fit(const moments *sums)
{
    const double *m = sums->sums;
    if (!(m[0] > 1e-200))
        return (gr_vec2){0, 0};
    double share = 1 / m[0], x = m[1] * share, y = m[2] * share, at_origin[2];
    double xx = m[3] * share - x * x + STIFFNESS, yy = m[5] * share - y * y + STIFFNESS;
    double xy = m[4] * share - x * y, inverse = 1 / (xx * yy - xy * xy);
    for (int c = 0; c < 2; c++) {
        const double *of = m + 6 + 3 * c;
        double mean = of[0] * share, with_x = of[1] * share - mean * x;
        double with_y = of[2] * share - mean * y;
        at_origin[c] =
            mean - inverse * (x * (yy * with_x - xy * with_y) + y * (xx * with_y - xy * with_x));
    }
    return (gr_vec2){(float)at_origin[0], (float)at_origin[1]};
}

void gr_spread_matches(const gr_plane out[2], const gr_grid *grid, const gr_grid *reverse,
                       const gr_plane *grey, void *room)
{
    int count = grid->columns * grid->rows;
    field f = {.grid = grid, .wraps = grey->wraps, .own = room};
    f.spread = f.own + count;
    f.trust = (float *)(f.spread + count);
    f.grey = f.trust + count;
    f.queue = (int *)(f.grey + count);
    f.visited = (bool *)(f.queue + count);
    check_both_ways(&f, reverse, grey);
    sink_islands(&f, count);
    for (int i = 0; i < count; i++) {
        double trust = f.trust[i];
        f.own[i] =
            (moments){{trust, [6] = trust * grid->seeds[i].u, [9] = trust * grid->seeds[i].v}};
    }
    spread_moments(&f);
    float across = (float)grid->columns / (float)grey->width;
    float down = (float)grid->rows / (float)grey->height;
    for (int row = 0, i = 0; row < grid->rows; row++)
        for (int column = 0; column < grid->columns; column++, i++) {
            gr_vec2 flow = f.trust[i] > 0
                               ? (gr_vec2){(float)grid->seeds[i].u, (float)grid->seeds[i].v}
                               : fit(&f.own[i]);
            gr_plane_row(&out[0], row)[column] = flow.x * across;
            gr_plane_row(&out[1], row)[column] = flow.y * down;
        }
    for (int c = 0; c < 2; c++)
        gr_plane_pad(&out[c], 0, grid->rows);
}
