/* The passes over the planes of a nonlinear scale space. */
#include "diffusion.h"

#include "lanes.h"

INLINE const float *row_of(const float *plane, const gr_level *level, int y)
{
    return plane + (ptrdiff_t)GR_CLAMP(y, 0, level->height - 1) * level->stride;
}

INLINE void pad_row(float *row, int width, int pad)
{
    vf first = vf_splat(row[0]), last = vf_splat(row[width - 1]);
    for (int x = 0; x < pad; x += LANES) {
        vf_store(row - LANES - x, first);
        vf_store(row + GR_ROUND_UP(width, 16) + x, last);
    }
    for (int x = 0; x < 16; x += LANES)
        vf_store(row + width + x, last);
}

/* One of the padded rows in a thread's scratch. */
INLINE float *scratch_row(float *scratch, const gr_level *level, int index)
{
    return scratch + index * (ptrdiff_t)(level->stride + 2 * GR_MAX_REACH) + GR_MAX_REACH;
}

INLINE void blur_rows(const gr_plane_pass *pass, int from, int to, float *scratch, int radius)
{
    const gr_level level = *pass->level;
    float weights[5], total = -1, *column_sums = scratch_row(scratch, &level, 0);
    for (int i = 0; i <= radius; i++) {
        weights[i] = expf(-(float)(i * i) / (2 * pass->amount * pass->amount));
        total += 2 * weights[i];
    }
    for (int i = 0; i <= radius; i++)
        weights[i] /= i ? total : 2 * total;
    for (int y = from; y < to; y++) {
        const float *in = pass->in;
        float *out = pass->out + (ptrdiff_t)y * level.stride;
        for (int x = 0; x < level.width; x += LANES) {
            vf sum = {0};
            UNROLL
            for (int i = 0; i <= radius; i++)
                sum += weights[i] * (vf_load(row_of(in, &level, y - i) + x) +
                                     vf_load(row_of(in, &level, y + i) + x));
            vf_store(column_sums + x, sum);
        }
        pad_row(column_sums, level.width, GR_PLANE_PAD);
        for (int x = 0; x < level.width; x += LANES) {
            vf sum = {0};
            UNROLL
            for (int i = 0; i <= radius; i++)
                sum += weights[i] * (vf_load(column_sums + x - i) + vf_load(column_sums + x + i));
            vf_store(out + x, sum);
        }
        pad_row(out, level.width, GR_PLANE_PAD);
    }
}

void ISA(gr_plane_blur)(const gr_plane_pass *pass, int from, int to, float *scratch)
{
    if (pass->amount <= 1)
        blur_rows(pass, from, to, scratch, 2);
    else
        blur_rows(pass, from, to, scratch, 4);
}

/* Scharr's filter along one axis: 3 10 3 smooths, and -1 0 1 differentiates. */
typedef struct {
    vf smooth, slope;
} scharr;

INLINE scharr scharr_of(vf before, vf middle, vf after)
{
    return (scharr){(3 / 16.0f) * (before + after) + (10 / 16.0f) * middle,
                    0.5f * (after - before)};
}

void ISA(gr_plane_conductance)(const gr_plane_pass *pass, int from, int to, float *scratch)
{
    (void)scratch;
    const gr_level level = *pass->level;
    float squared = pass->amount * pass->amount;
    for (int y = from; y < to; y++) {
        const float *above = row_of(pass->in, &level, y - 1), *row = row_of(pass->in, &level, y);
        const float *below = row_of(pass->in, &level, y + 1);
        float *out = pass->out + (ptrdiff_t)y * level.stride;
        for (int x = 0; x < level.width; x += LANES) {
            scharr down[3];
            UNROLL
            for (int i = 0; i < 3; i++)
                down[i] = scharr_of(vf_load(above + x + i - 1), vf_load(row + x + i - 1),
                                    vf_load(below + x + i - 1));
            vf dx = scharr_of(down[0].smooth, down[1].smooth, down[2].smooth).slope;
            vf dy = scharr_of(down[0].slope, down[1].slope, down[2].slope).smooth;
            vf_store(out + x, squared / (squared + dx * dx + dy * dy));
        }
        pad_row(out, level.width, GR_PLANE_PAD);
    }
}

void ISA(gr_plane_step)(const gr_plane_pass *pass, int from, int to, float *scratch)
{
    (void)scratch;
    const gr_level level = *pass->level;
    float half_time = pass->amount / 2;
    for (int y = from; y < to; y++) {
        const float *in = row_of(pass->in, &level, y), *ease = row_of(pass->second, &level, y);
        float *out = pass->out + (ptrdiff_t)y * level.stride;
        const int sides[4] = {-1, 1, y > 0 ? -level.stride : 0,
                              y + 1 < level.height ? level.stride : 0};
        for (int x = 0; x < level.width; x += LANES) {
            vf value = vf_load(in + x), own = vf_load(ease + x), inflow = {0};
            UNROLL
            for (int i = 0; i < 4; i++)
                inflow +=
                    (own + vf_load(ease + x + sides[i])) * (vf_load(in + x + sides[i]) - value);
            vf_store(out + x, value + half_time * inflow);
        }
        pad_row(out, level.width, GR_PLANE_PAD);
    }
}

enum { BLOCK_VECTORS = GR_LINE_BLOCK / LANES };

/* Element i of LANES lines, from line `first` on. */
INLINE vf read_lines(const float *plane, const gr_level *level, int first, int i, bool rows)
{
    if (!rows)
        return vf_load(plane + (ptrdiff_t)i * level->stride + first);
    vi past = vi_lanes() + (first - level->height + 1);
    return (vf)vu_gather(plane + i,
                         (level->height - 1 + (past & (past < 0))) * (4 * level->stride));
}

/* Thomas's algorithm for (1 - 2 time A) x = in, on a block of lines. Leaves x / 2 in `scratch`. */
INLINE void solve_lines(const gr_plane_pass *pass, int first, float *scratch, bool rows)
{
    const gr_level level = *pass->level;
    const float *in = pass->in, *conductance = pass->second;
    int length = rows ? level.width : level.height;
    float *carries = scratch + (ptrdiff_t)length * GR_LINE_BLOCK, amount = pass->amount;
    vf ease[BLOCK_VECTORS], link[BLOCK_VECTORS] = {0}, carry[BLOCK_VECTORS] = {0};
    vf value[BLOCK_VECTORS] = {0};
    for (int v = 0; v < BLOCK_VECTORS; v++)
        ease[v] = read_lines(conductance, &level, first + v * LANES, 0, rows);
    for (int i = 0; i < length; i++) {
        float time = i + 1 < length ? amount : 0;
        UNROLL
        for (int v = 0; v < BLOCK_VECTORS; v++) {
            int line = first + v * LANES, at = i * GR_LINE_BLOCK + v * LANES;
            vf next = read_lines(conductance, &level, line, GR_MIN(i + 1, length - 1), rows);
            vf onward = time * (ease[v] + next);
            vf pivot = 1 / (1 + onward + link[v] - link[v] * carry[v]);
            value[v] = (0.5f * read_lines(in, &level, line, i, rows) + link[v] * value[v]) * pivot;
            carry[v] = onward * pivot;
            link[v] = onward;
            ease[v] = next;
            vf_store(scratch + at, value[v]);
            vf_store(carries + at, carry[v]);
        }
    }
    for (int i = length - 2; i >= 0; i--) {
        UNROLL
        for (int v = 0; v < BLOCK_VECTORS; v++) {
            int at = i * GR_LINE_BLOCK + v * LANES;
            value[v] = vf_load(scratch + at) + vf_load(carries + at) * value[v];
            vf_store(scratch + at, value[v]);
        }
    }
}

void ISA(gr_plane_solve_columns)(const gr_plane_pass *pass, int from, int to, float *scratch)
{
    for (int x = from; x < to; x += GR_LINE_BLOCK) {
        solve_lines(pass, x, scratch, false);
        for (ptrdiff_t y = 0; y < pass->level->height; y++)
            memcpy(pass->out + y * pass->level->stride + x, scratch + y * GR_LINE_BLOCK,
                   GR_LINE_BLOCK * sizeof *scratch);
    }
}

void ISA(gr_plane_solve_rows)(const gr_plane_pass *pass, int from, int to, float *scratch)
{
    int width = pass->level->width;
    for (int y = from; y < to; y++) {
        int line = (y - from) % GR_LINE_BLOCK;
        if (line == 0)
            solve_lines(pass, y, scratch, true);
        float *out = pass->out + (ptrdiff_t)y * pass->level->stride;
        for (int x = 0; x < width; x += LANES)
            vf_store(out + x,
                     vf_load(out + x) +
                         (vf)vu_gather(scratch + line, (vi_lanes() + x) * (4 * GR_LINE_BLOCK)));
        pad_row(out, width, GR_PLANE_PAD);
    }
}

/* Taps need not be a whole number of pixels apart. With rounded gaps the response would jump from
 * level to level, and peaks would gather at a few scales. */
typedef struct {
    int whole;
    float part;
} tap_gap;

INLINE tap_gap gap_of(float amount)
{
    return (tap_gap){(int)amount, amount - (float)(int)amount};
}

INLINE vf between(const float *near, const float *far, tap_gap gap)
{
    return (1 - gap.part) * vf_load(near) + gap.part * vf_load(far);
}

INLINE scharr scharr_across(const float *at, tap_gap gap)
{
    return scharr_of(between(at - gap.whole, at - gap.whole - 1, gap), vf_load(at),
                     between(at + gap.whole, at + gap.whole + 1, gap));
}

/* `smooth` may be NULL. */
INLINE void scharr_down(float *smooth, float *slope, const float *plane, const gr_level *level,
                        int y, tap_gap gap)
{
    const float *rows[5] = {row_of(plane, level, y - gap.whole),
                            row_of(plane, level, y - gap.whole - 1), row_of(plane, level, y),
                            row_of(plane, level, y + gap.whole),
                            row_of(plane, level, y + gap.whole + 1)};
    for (int x = 0; x < level->width; x += LANES) {
        scharr down = scharr_of(between(rows[0] + x, rows[1] + x, gap), vf_load(rows[2] + x),
                                between(rows[3] + x, rows[4] + x, gap));
        if (smooth)
            vf_store(smooth + x, down.smooth);
        vf_store(slope + x, down.slope);
    }
    if (smooth)
        pad_row(smooth, level->width, GR_MAX_REACH);
    pad_row(slope, level->width, GR_MAX_REACH);
}

INLINE vu packed_slope(vf slope)
{
    return (vu)vf_truncate(vf_within(8 * slope + 1024.5f, 0, 2047)) ^ 1024;
}

void ISA(gr_plane_gradient)(const gr_plane_pass *pass, int from, int to, float *scratch)
{
    const gr_plane_pass own = *pass;
    const gr_level level = *pass->level;
    tap_gap gap = gap_of(pass->amount);
    float *smooth = scratch_row(scratch, &level, 0), *slope = scratch_row(scratch, &level, 1);
    for (int y = from; y < to; y++) {
        scharr_down(smooth, slope, own.in, &level, y, gap);
        ptrdiff_t at = (ptrdiff_t)y * level.stride;
        for (int x = 0; x < level.width; x += LANES, at += LANES) {
            vf dx = scharr_across(smooth + x, gap).slope, dy = scharr_across(slope + x, gap).smooth;
            vf_store(own.out + at, dx);
            vf_store(own.out_y + at, dy);
            vu words = packed_slope(dx) << 21 | packed_slope(dy) << 10 |
                       (vu)vf_truncate(vf_within(4 * vf_load(own.second + at), 0, 1023));
            memcpy(level.samples + at, &words, sizeof words);
        }
    }
}

void ISA(gr_plane_hessian)(const gr_plane_pass *pass, int from, int to, float *scratch)
{
    const gr_level level = *pass->level;
    tap_gap gap = gap_of(pass->amount);
    float *dx = scratch_row(scratch, &level, 0), *dx_down = scratch_row(scratch, &level, 1);
    float *dy_down = scratch_row(scratch, &level, 2);
    for (int y = from; y < to; y++) {
        scharr_down(dx, dx_down, pass->in, &level, y, gap);
        scharr_down(NULL, dy_down, pass->second, &level, y, gap);
        float *out = pass->out + (ptrdiff_t)y * level.stride;
        for (int x = 0; x < level.width; x += LANES) {
            vf xx = scharr_across(dx + x, gap).slope, xy = scharr_across(dx_down + x, gap).smooth;
            vf_store(out + x, xx * scharr_across(dy_down + x, gap).smooth - xy * xy);
        }
        pad_row(out, level.width, GR_PLANE_PAD);
    }
}

void ISA(gr_plane_halve)(const gr_plane_pass *pass, int from, int to, float *scratch)
{
    (void)scratch;
    ptrdiff_t stride = (ptrdiff_t)pass->amount, width = pass->level->width;
    for (ptrdiff_t y = from; y < to; y++) {
        const float *in = pass->in + 2 * y * stride;
        float *restrict out = pass->out + y * pass->level->stride;
        for (ptrdiff_t x = 0; x < width; x++)
            out[x] = (in[2 * x] + in[2 * x + 1] + in[stride + 2 * x] + in[stride + 2 * x + 1]) / 4;
        pad_row(out, (int)width, GR_PLANE_PAD);
    }
}
