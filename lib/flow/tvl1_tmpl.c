/* The steps of TV-L1. With the residual r(u) = a u + b v + c, and theta and tau as in the paper:
 *
 *     flow <- flow - limit(r / (a a + b b), lambda theta) (a, b) + theta div p
 *     p    <- p + tau / theta grad flow, held within the unit disc, or within the ties
 */
#include "kernels.h"
#include "lanes.h"

/* Slopes of the flow under this are smoothed as by a square, so slanted ground gets no stairs. */
#define GENTLE_SLOPE 0.02f
/* Texture much steeper than this has no more say than its slope warrants. */
#define FULL_SLOPE (4.0f / 255)
/* A neighbour's flow is tried if it differs by this many pixels, and taken at this share of the
 * cost. */
#define OTHER_MOTION 2.0f
#define CLEARLY_BETTER 0.8f
#define SAME_SURFACE (16.0f / 255)

typedef float quad __attribute__((vector_size(16), aligned(4)));

/* Keys' cubic with a = -0.75, which keeps more of fine texture than -0.5. */
INLINE void cubic_weights(float weights[4][LANES], vf t)
{
    const float a = -0.75f;
    vf s = 1 - t, before = a * t * s * s, after = a * s * t * t;
    vf near = ((a + 2) * t - (a + 3)) * t * t + 1;
    vf_store(weights[0], before);
    vf_store(weights[1], near);
    vf_store(weights[2], 1 - before - near - after);
    vf_store(weights[3], after);
}

INLINE vf within_columns(vf x, const gr_plane *plane)
{
    float width = (float)plane->width;
    if (plane->wraps)
        x += vf_select(x < 0, vf_splat(width), vf_select(x >= width, vf_splat(-width), (vf){0}));
    return vf_min(vf_max(x, (vf){0}), vf_splat(plane->wraps ? width : width - 1));
}

/* The sums of the lanes of four quads. */
INLINE quad quad_sums(const quad q[4])
{
    quad low =
        (quad){q[0][0], q[1][0], q[0][1], q[1][1]} + (quad){q[0][2], q[1][2], q[0][3], q[1][3]};
    quad high =
        (quad){q[2][0], q[3][0], q[2][1], q[3][1]} + (quad){q[2][2], q[3][2], q[2][3], q[3][3]};
    return (quad){low[0], low[1], high[0], high[1]} + (quad){low[2], low[3], high[2], high[3]};
}

void ISA(gr_tvl1_warp)(const void *context, int first, int end)
{
    const gr_tvl1 *s = context;
    const gr_plane in = s->to->texture;
    const float *corner = in.values - in.stride - 1;
    for (int y = first; y < end; y++) {
        const float *u = gr_plane_row(&s->flow[0], y), *v = gr_plane_row(&s->flow[1], y);
        float *out = gr_plane_row(&s->spare[0], y);
        for (int x = 0; x < in.width; x += LANES) {
            vf to_x = within_columns(vf_columns(x) + vf_load(u + x), &in);
            vf to_y = vf_min(vf_max((float)y + vf_load(v + x), (vf){0}),
                             vf_splat((float)(in.height - 1)));
            vi column = __builtin_convertvector(to_x, vi), row = __builtin_convertvector(to_y, vi);
            vi place = row * (int)in.stride + column;
            float across[4][LANES], down[4][LANES];
            cubic_weights(across, to_x - __builtin_convertvector(column, vf));
            cubic_weights(down, to_y - __builtin_convertvector(row, vf));
            /* In smooth flow the lanes read side by side, and whole vectors can be loaded. */
            if (!vi_any((place - vi_lanes() - place[0]) & (vi_lanes() < in.width - x))) {
                vf sum = {0};
                UNROLL
                for (int j = 0; j < 4; j++) {
                    const float *at = corner + place[0] + j * in.stride;
                    vf line = vf_load(at) * vf_load(across[0]);
                    UNROLL
                    for (int i = 1; i < 4; i++)
                        line += vf_load(at + i) * vf_load(across[i]);
                    sum += line * vf_load(down[j]);
                }
                vf_store(out + x, sum);
                continue;
            }
            UNROLL
            for (int group = 0; group < LANES; group += 4) {
                quad sums[4];
                UNROLL
                for (int i = 0, lane = group; i < 4; i++, lane++) {
                    const float *at = corner + place[lane];
                    quad sum = *(const quad *)at * down[0][lane];
                    UNROLL
                    for (int j = 1; j < 4; j++)
                        sum += *(const quad *)(at + j * in.stride) * down[j][lane];
                    sums[i] = sum * (quad){across[0][lane], across[1][lane], across[2][lane],
                                           across[3][lane]};
                }
                *(quad *)(out + x + group) = quad_sums(sums);
            }
        }
    }
    gr_plane_pad(&s->spare[0], first, end);
}

/* The mean slope of two pictures, each from five points. */
INLINE vf slope(const float *a, const float *b, ptrdiff_t step)
{
    vf near = vf_load(a + step) - vf_load(a - step) + vf_load(b + step) - vf_load(b - step);
    vf far = vf_load(a + 2 * step) - vf_load(a - 2 * step) + vf_load(b + 2 * step) -
             vf_load(b - 2 * step);
    return near * (8.0f / 24) - far * (1.0f / 24);
}

void ISA(gr_tvl1_linearise)(const void *context, int first, int end)
{
    const gr_tvl1 s = *(const gr_tvl1 *)context;
    const gr_plane own = s.from->texture;
    float right = (float)own.width - 0.5f, bottom = (float)own.height - 0.5f;
    for (int y = first; y < end; y++) {
        for (ptrdiff_t x = 0, at = y * own.stride; x < own.width; x += LANES, at += LANES) {
            const float *here = own.values + at, *there = s.spare[0].values + at;
            vf u = vf_load(s.flow[0].values + at), v = vf_load(s.flow[1].values + at);
            vf a = slope(here, there, 1), b = slope(here, there, own.stride);
            vf c = vf_load(there) - vf_load(here) - a * u - b * v;
            vf to_x = vf_columns((int)x) + u, to_y = (float)y + v;
            vi seen = (to_y > -0.5f) & (to_y < bottom);
            if (!own.wraps)
                seen &= (to_x > -0.5f) & (to_x < right);
            vf weight = vf_splat(1);
            if (!s.plain)
                weight /= vf_sqrt(1 + (a * a + b * b) * (1 / (FULL_SLOPE * FULL_SLOPE)));
            weight = (vf)((vi)weight & seen);
            vf_store(s.data[0].values + at, a * weight);
            vf_store(s.data[1].values + at, b * weight);
            vf_store(s.data[2].values + at, c * weight);
        }
    }
}

static void step_flow(const gr_tvl1 *s, int y)
{
    const int width = s->flow[0].width;
    const ptrdiff_t down = s->flow[0].stride, at = y * down;
    float *u = s->flow[0].values + at, *v = s->flow[1].values + at;
    const float *ux = s->dual[0][0].values + at, *uy = s->dual[0][1].values + at;
    const float *vx = s->dual[1][0].values + at, *vy = s->dual[1][1].values + at;
    const float *as = s->data[0].values + at, *bs = s->data[1].values + at;
    const float *cs = s->data[2].values + at;
    const vf most = vf_splat(s->lambda * s->theta), theta = vf_splat(s->theta);
    for (int x = 0; x < width; x += LANES) {
        vf a = vf_load(as + x), b = vf_load(bs + x), old_u = vf_load(u + x), old_v = vf_load(v + x);
        vf residual = a * old_u + (b * old_v + vf_load(cs + x));
        vf pull = vf_limit(residual / (a * a + (b * b + 1e-12f)), most);
        vf div_u = vf_load(ux + x) - vf_load(ux + x - 1) + vf_load(uy + x) - vf_load(uy + x - down);
        vf div_v = vf_load(vx + x) - vf_load(vx + x - 1) + vf_load(vy + x) - vf_load(vy + x - down);
        vf_store(u + x, old_u + theta * div_u - pull * a);
        vf_store(v + x, old_v + theta * div_v - pull * b);
    }
    int beyond = s->flow[0].wraps ? 0 : width - 1;
    u[width] = u[beyond];
    v[width] = v[beyond];
}

INLINE void step_dual_as(const gr_tvl1 *s, int y, bool plain)
{
    const int width = s->flow[0].width;
    const ptrdiff_t at = y * s->flow[0].stride;
    const ptrdiff_t down = y + 1 < s->flow[0].height ? s->flow[0].stride : 0;
    const float *flow[] = {s->flow[0].values + at, s->flow[1].values + at};
    float *px[] = {s->dual[0][0].values + at, s->dual[1][0].values + at};
    float *py[] = {s->dual[0][1].values + at, s->dual[1][1].values + at};
    const float *across = s->from->across.values + at, *ties_down = s->from->down.values + at;
    const float rate = s->tau / s->theta, kept = 1 / (1 + rate * GENTLE_SLOPE);
    for (int x = 0; x < width; x += LANES) {
        UNROLL
        for (int c = 0; c < 2; c++) {
            vf own = vf_load(flow[c] + x);
            vf dx = vf_load(flow[c] + x + 1) - own, dy = vf_load(flow[c] + x + down) - own;
            vf new_x = vf_load(px[c] + x) + rate * dx, new_y = vf_load(py[c] + x) + rate * dy;
            if (plain) {
                vf shrink = 1 / (1 + rate * vf_sqrt(dx * dx + dy * dy));
                vf_store(px[c] + x, new_x * shrink);
                vf_store(py[c] + x, new_y * shrink);
            } else {
                vf_store(px[c] + x, vf_limit(new_x * kept, vf_load(across + x)));
                vf_store(py[c] + x, vf_limit(new_y * kept, vf_load(ties_down + x)));
            }
        }
    }
    for (int c = 0; c < 2 && s->flow[0].wraps; c++)
        px[c][-1] = px[c][width - 1];
}

static void step_dual(const gr_tvl1 *s, int y)
{
    if (s->plain)
        step_dual_as(s, y, true);
    else
        step_dual_as(s, y, false);
}

/* A wave runs down the band, with each iteration one row behind the one before it. */
void ISA(gr_tvl1_iterate)(const void *context, int first, int end)
{
    const gr_tvl1 *s = context;
    int height = s->flow[0].height;
    for (int front = first; front < end + s->steps; front++) {
        for (int step = 0; step < s->steps; step++) {
            int y = front - step, top = first ? first + step : 0;
            int bottom = end < height ? end - step : height;
            if (y >= top && y < bottom)
                step_flow(s, y);
            if (y > top && (y < bottom || y == height) && y <= bottom)
                step_dual(s, y - 1);
        }
    }
}

void ISA(gr_tvl1_mend)(const gr_tvl1 *state, int row)
{
    for (int step = 0; step < state->steps; step++) {
        for (int y = row - step; y < row + step; y++)
            step_flow(state, y);
        for (int y = row - step - 1; y < row + step; y++)
            step_dual(state, y);
    }
}

enum { RADIUS = 2, SIDE = 2 * RADIUS + 1, PARTS = GR_DIV_UP(SIDE, LANES) };

/* The pixels round one, each weighed by how like that one it is. */
typedef struct {
    vf grey[SIDE][PARTS], weights[SIDE][PARTS];
} patch;

static void cut_patch(patch *out, const gr_plane *grey, int x, int y)
{
    float own = gr_plane_row(grey, y)[x];
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < PARTS; i++) {
            vf values = vf_load(gr_plane_row(grey, y + j - RADIUS) + x - RADIUS + i * LANES);
            vf unlike = (values - own) * (1 / SAME_SURFACE);
            out->grey[j][i] = values;
            out->weights[j][i] =
                (vf)((vi)(1 / (1 + unlike * unlike)) & (vi_lanes() + i * LANES < SIDE));
        }
}

/* Negative outside the frame. */
INLINE float misfit(const patch *own, const gr_plane *grey, float to_x, float to_y)
{
    float width = (float)grey->width;
    to_x += 0.5f, to_y += 0.5f;
    to_x += !grey->wraps ? 0 : to_x < 0 ? width : to_x >= width ? -width : 0;
    if (!(to_x >= 0 && to_x < width && to_y >= 0 && to_y < (float)grey->height))
        return -1;
    const float *corner = gr_plane_row(grey, (int)to_y - RADIUS) + (int)to_x - RADIUS;
    vf sum = {0};
    UNROLL
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < PARTS; i++)
            sum += own->weights[j][i] *
                   vf_abs(vf_load(corner + j * grey->stride + i * LANES) - own->grey[j][i]);
    float total = 0;
    UNROLL
    for (int i = 0; i < GR_MIN(SIDE, LANES); i++)
        total += sum[i];
    return total;
}

static void snap_pixel(const gr_tvl1 *s, int x, int y, const ptrdiff_t around[4])
{
    ptrdiff_t at = y * s->flow[0].stride + x;
    const float *u = s->flow[0].values + at, *v = s->flow[1].values + at;
    patch own;
    cut_patch(&own, &s->from->grey, x, y);
    float best = CLEARLY_BETTER * misfit(&own, &s->to->grey, (float)x + *u, (float)y + *v);
    for (int i = 0; i < 4; i++) {
        float other_u = u[around[i]], other_v = v[around[i]];
        if (fabsf(other_u - *u) + fabsf(other_v - *v) <= OTHER_MOTION)
            continue;
        float cost = misfit(&own, &s->to->grey, (float)x + other_u, (float)y + other_v);
        if (cost >= 0 && cost < best) {
            best = cost;
            s->spare[0].values[at] = other_u;
            s->spare[1].values[at] = other_v;
        }
    }
}

void ISA(gr_tvl1_snap)(const void *context, int first, int end)
{
    const gr_tvl1 *s = context;
    const ptrdiff_t down = GR_PAD * s->flow[0].stride;
    const ptrdiff_t around[4] = {-GR_PAD, GR_PAD, -down, down};
    const int width = s->flow[0].width;
    for (int y = first; y < end; y++) {
        const float *us = gr_plane_row(&s->flow[0], y), *vs = gr_plane_row(&s->flow[1], y);
        for (int x = 0; x < width; x += LANES) {
            vf u = vf_load(us + x), v = vf_load(vs + x);
            vi differs = {0};
            /* Steps count, and slopes do not. */
            for (ptrdiff_t i = 0, step = GR_PAD; i < 2; i++, step = down)
                differs |= vf_abs(vf_load(us + x + step) + vf_load(us + x - step) - 2 * u) +
                               vf_abs(vf_load(vs + x + step) + vf_load(vs + x - step) - 2 * v) >
                           OTHER_MOTION;
            vf_store(gr_plane_row(&s->spare[0], y) + x, u);
            vf_store(gr_plane_row(&s->spare[1], y) + x, v);
            for (int i = 0; vi_any(differs) && i < LANES && x + i < width; i++)
                if (differs[i])
                    snap_pixel(s, x + i, y, around);
        }
    }
    gr_plane_pad(&s->spare[0], first, end);
    gr_plane_pad(&s->spare[1], first, end);
}
