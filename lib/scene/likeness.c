#include "likeness.h"

#include <string.h>

/* The grain that rounding to 8 bits alone leaves, in grey levels. */
#define LEAST_GRAIN 0.1f
/* With this many pixels less of parallax, the likeness must fall by this much. */
#define SLIP 3.0f
#define LEAST_LEAD 0.1f
/* These pixels of parallax must bring a change of these grey levels. */
#define LEAST_PARALLAX 0.5f
#define LEAST_CHANGE 0.4f

typedef struct {
    gr_comparison of;
    bool slips, first;
} comparing;

static float grain_at(const gr_plane *grain, gr_vec2 at)
{
    int x = (int)at.x, y = (int)at.y;
    const float *above = gr_plane_row(grain, y) + x, *below = above + grain->stride;
    float across = at.x - (float)x, top = above[0] + (above[1] - above[0]) * across;
    return top + (below[0] + (below[1] - below[0]) * across - top) * (at.y - (float)y);
}

static inline gr_vec2 far_flow(const gr_comparison *c, int column, int row)
{
    return (gr_vec2){gr_plane_row(&c->far[0], row)[column], gr_plane_row(&c->far[1], row)[column]};
}

static inline int middle_of(int cell, int side)
{
    return GR_MIN(GR_CELL * cell + GR_CELL / 2, side - 1);
}

/* The part of a cell's flow that the rotation does not explain. */
static inline gr_vec2 parallax_of(const gr_comparison *c, int column, int row)
{
    int x = middle_of(column, c->flow->width), y = middle_of(row, c->flow->height);
    gr_vec2 flow = c->flow->vectors[(ptrdiff_t)y * c->flow->width + x];
    gr_vec2 far = far_flow(c, column, row);
    return (gr_vec2){flow.x - far.x, flow.y - far.y};
}

static inline gr_vec2 slip_of(const gr_comparison *c, int column, int row)
{
    gr_vec2 parallax = parallax_of(c, column, row);
    float share = SLIP / GR_MAX(sqrtf(parallax.x * parallax.x + parallax.y * parallax.y), SLIP);
    return (gr_vec2){parallax.x * share, parallax.y * share};
}

/* One pixel in each row and each column of a cell. */
static void compare(const void *context, int first, int end)
{
    static const int COLUMNS[GR_CELL] = {1, 3, 0, 2};
    const comparing *job = context;
    const gr_comparison c = job->of;
    const gr_optics optics = *c.optics;
    for (int row = first; row < end; row++)
        for (int column = 0; column < c.product.width; column++) {
            float product = 0, power = 0;
            gr_vec2 slip = job->slips ? slip_of(&c, column, row) : (gr_vec2){0, 0};
            for (int i = 0; i < GR_CELL; i++) {
                int x = GR_MIN(GR_CELL * column + COLUMNS[i], optics.width - 1);
                int y = GR_MIN(GR_CELL * row + i, optics.height - 1);
                gr_vec2 to, flow = c.flow->vectors[(ptrdiff_t)y * optics.width + x];
                if (!gr_follow_flow(&optics, x, y, (gr_vec2){flow.x - slip.x, flow.y - slip.y},
                                    &to))
                    continue;
                float own = gr_plane_row(&c.own->grain, y)[x];
                float other = grain_at(&c.other->grain, to);
                product += 2 * own * other;
                power += own * own + other * other;
            }
            gr_plane_row(&c.product, row)[column] = product;
            gr_plane_row(&c.power, row)[column] = power + 2 * GR_CELL * LEAST_GRAIN * LEAST_GRAIN;
        }
    gr_plane_pad(&c.product, first, end);
    gr_plane_pad(&c.power, first, end);
}

/* Flow in doubt is not measured. It is still followed, unless it fits clearly worse. */
static inline float doubted(float likeness, float slipped)
{
    float lead = likeness - slipped;
    return lead >= LEAST_LEAD ? likeness : lead > -LEAST_LEAD ? GR_MIN(likeness, GR_UNLIKE) : 0;
}

static void divide(const void *context, int first, int end)
{
    const comparing job = *(const comparing *)context;
    for (int row = first; row < end; row++) {
        const float *product = gr_plane_row(&job.of.product, row);
        const float *power = gr_plane_row(&job.of.power, row);
        float *out = gr_plane_row(&job.of.likeness, row);
        for (int x = 0; x < job.of.product.width; x++) {
            float found = product[x] / power[x];
            out[x] = job.slips ? doubted(out[x], found) : GR_MIN(found, job.first ? 1 : out[x]);
        }
    }
}

static void correlate(comparing job, int windows)
{
    gr_comparison *c = &job.of;
    gr_each_band(c->pool, c->spare.height, GR_LEAST_BAND, compare, &job);
    for (int reach = 1; reach <= windows; reach++) {
        job.first = reach == 1;
        gr_filter_soften(c->pool, &c->product, &c->spare, reach);
        gr_filter_soften(c->pool, &c->power, &c->spare, reach);
        gr_each_band(c->pool, c->spare.height, GR_LEAST_BAND, divide, &job);
    }
}

/* The lesser of two windows: the narrow one keeps an edge from vouching for the sky beside it, and
 * the wide one is not fooled by chance. */
void gr_measure_likeness(const gr_comparison *c)
{
    correlate((comparing){.of = *c}, 2);
}

void gr_doubt_parallax(const gr_comparison *c)
{
    correlate((comparing){.of = *c, .slips = true}, 1);
}

typedef struct {
    const gr_comparison *of;
    const gr_camera *camera;
    gr_pose turn;
} turning;

static void turn_cells(const void *context, int first, int end)
{
    const turning *t = context;
    const gr_optics *optics = t->of->optics;
    for (int row = first; row < end; row++)
        for (int column = 0; column < t->of->likeness.width; column++) {
            int x = middle_of(column, optics->width), y = middle_of(row, optics->height);
            gr_sight ray = optics->sights[(ptrdiff_t)y * (optics->width + 1) + x];
            gr_vec2 to;
            if (!gr_camera_pixel(t->camera, gr_pose_inner(&t->turn, gr_v3(ray[0], ray[1], ray[2])),
                                 &to))
                to = (gr_vec2){GR_UNKNOWN_FLOW, GR_UNKNOWN_FLOW};
            float across = to.x - (float)x, width = (float)optics->width;
            gr_plane_row(&t->of->far[0], row)[column] =
                across - (optics->wraps ? width * rintf(across / width) : 0);
            gr_plane_row(&t->of->far[1], row)[column] = to.y - (float)y;
        }
}

void gr_find_far_flow(const gr_comparison *c, const gr_camera *camera, gr_pose other)
{
    other.origin = gr_v3(0, 0, 0);
    gr_each_band(c->pool, c->likeness.height, GR_LEAST_BAND, turn_cells,
                 &(turning){c, camera, other});
}

typedef float cell_row __attribute__((vector_size(GR_CELL * sizeof(float))));

/* What lies `across` to the right of a cell's row. */
static inline cell_row row_at(const float *at, float across)
{
    cell_row left, right;
    memcpy(&left, at, sizeof left);
    memcpy(&right, at + 1, sizeof right);
    return left + (right - left) * across;
}

typedef struct {
    const gr_comparison *of;
    gr_plane out;
} changing;

/* A cell that starts within the frame ends within its margin. */
static void change_cell(const gr_comparison *c, const gr_plane *out, int column, int row)
{
    _Static_assert((int)GR_CELL <= (int)GR_PAD, "the margin must hold a cell");
    int x = GR_CELL * column, top = GR_CELL * row;
    gr_vec2 to, parallax = parallax_of(c, column, row);
    bool tells =
        parallax.x * parallax.x + parallax.y * parallax.y > LEAST_PARALLAX * LEAST_PARALLAX &&
        gr_follow_flow(c->optics, x, top, far_flow(c, column, row), &to);
    to = tells ? to : (gr_vec2){0, 0};
    const float *other = gr_plane_row(&c->other->soft, (int)to.y) + (int)to.x;
    float across = to.x - (float)(int)to.x, down = to.y - (float)(int)to.y;
    cell_row above = row_at(other, across);
    for (int y = top; y < GR_MIN(top + GR_CELL, out->height); y++) {
        cell_row below = row_at(other += c->other->soft.stride, across);
        cell_row gap =
            above + (below - above) * down - row_at(gr_plane_row(&c->own->soft, y) + x, 0);
        float *change = gr_plane_row(out, y) + x;
        for (int i = 0; i < GR_CELL; i++)
            change[i] = tells ? 255 * fabsf(gap[i]) - LEAST_CHANGE : 255;
        above = below;
    }
}

static void change_cells(const void *context, int first, int end)
{
    const changing *job = context;
    for (int row = first; row < end; row++)
        for (int column = 0; column < job->of->likeness.width; column++)
            change_cell(job->of, &job->out, column, row);
    gr_plane_pad(&job->out, GR_CELL * first, GR_MIN(GR_CELL * end, job->out.height));
}

void gr_measure_change(const gr_comparison *c, gr_plane change, gr_plane spare)
{
    gr_each_band(c->pool, c->likeness.height, GR_LEAST_BAND, change_cells, &(changing){c, spare});
    gr_filter_soften(c->pool, &spare, &change, 1);
}

void gr_clear_unchanged(const gr_map *depth, const gr_plane *change)
{
    for (int y = 0; y < depth->height; y++) {
        float *restrict out = depth->values + (ptrdiff_t)y * depth->width;
        const float *in = gr_plane_row(change, y);
        for (int x = 0; x < depth->width; x++)
            out[x] = in[x] < 0 ? 0 : out[x];
    }
}
