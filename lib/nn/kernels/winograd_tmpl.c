/* The transforms of F(4x4, 3x3) at the points 0, 1, -1, 2, -2 and infinity (Lavin and Gray, 2016):
 * Y = A' [(G g G') * (B' d B)] A. Each is one short rule, applied to columns and then to rows. */
#include "base/vec.h"
#include "nn/kernels.h"

typedef void rule(vf *to, const vf *from);

INLINE void apply_b(vf *t, const vf *d)
{
    vf even1 = d[4] - 4 * d[2], odd1 = d[3] - 4 * d[1], even2 = d[4] - d[2], odd2 = d[3] - d[1];
    t[0] = 4 * (d[0] - d[2]) + even2;
    t[1] = even1 + odd1;
    t[2] = even1 - odd1;
    t[3] = even2 + 2 * odd2;
    t[4] = even2 - 2 * odd2;
    t[5] = (d[5] - d[3]) - 4 * odd2;
}

INLINE void apply_a(vf *y, const vf *m)
{
    vf even1 = m[1] + m[2], odd1 = m[1] - m[2], even2 = m[3] + m[4], odd2 = m[3] - m[4];
    y[0] = m[0] + even1 + even2;
    y[1] = odd1 + 2 * odd2;
    y[2] = even1 + 4 * even2;
    y[3] = odd1 + 8 * odd2 + m[5];
}

INLINE void apply_a_transposed(vf *m, const vf *y)
{
    vf even1 = y[0] + y[2], odd1 = y[1] + y[3], even2 = y[0] + 4 * y[2], odd2 = y[1] + 4 * y[3];
    m[0] = y[0];
    m[1] = even1 + odd1;
    m[2] = even1 - odd1;
    m[3] = even2 + 2 * odd2;
    m[4] = even2 - 2 * odd2;
    m[5] = y[3];
}

INLINE void apply_g(vf *u, const vf *g)
{
    vf even1 = g[0] + g[2], even2 = g[0] + 4 * g[2];
    u[0] = g[0] * 0.25f;
    u[1] = (even1 + g[1]) * (-1.0f / 6);
    u[2] = (even1 - g[1]) * (-1.0f / 6);
    u[3] = (even2 + 2 * g[1]) * (1.0f / 24);
    u[4] = (even2 - 2 * g[1]) * (1.0f / 24);
    u[5] = g[2];
}

INLINE void apply_g_transposed(vf *g, const vf *u)
{
    vf even1 = (u[1] + u[2]) * (-1.0f / 6), even2 = (u[3] + u[4]) * (1.0f / 24);
    g[0] = u[0] * 0.25f + even1 + even2;
    g[1] = (u[1] - u[2]) * (-1.0f / 6) + (u[3] - u[4]) * (1.0f / 12);
    g[2] = even1 + 4 * even2 + u[5];
}

/* The first half: half[i][x] is item i of the rule applied to column x of a square. */
INLINE void columns(vf half[6][6], rule *apply, const int from_side, const int to_side,
                    const float *from, ptrdiff_t row_pitch, ptrdiff_t pitch)
{
    UNROLL
    for (int x = 0; x < from_side; x++, from += pitch) {
        vf column[6], result[6];
        UNROLL
        for (int y = 0; y < from_side; y++)
            column[y] = vf_load(from + y * row_pitch);
        apply(result, column);
        UNROLL
        for (int i = 0; i < to_side; i++)
            half[i][x] = result[i];
    }
}

INLINE void transform(rule *apply, const int from_side, const int to_side, float *to,
                      ptrdiff_t to_pitch, const float *from, ptrdiff_t row_pitch, ptrdiff_t pitch,
                      int channels)
{
    for (int c = 0; c < channels; c += LANES) {
        vf half[6][6], row[6];
        columns(half, apply, from_side, to_side, from + c, row_pitch, pitch);
        float *next = to + c;
        UNROLL
        for (int y = 0; y < to_side; y++) {
            apply(row, half[y]);
            UNROLL
            for (int x = 0; x < to_side; x++, next += to_pitch)
                vf_store(next, row[x]);
        }
    }
}

static void input(float *spectrum, ptrdiff_t pitch, const float *from, ptrdiff_t row_pitch,
                  int channels)
{
    transform(apply_b, 6, 6, spectrum, pitch, from, row_pitch, channels, channels);
}

static void gradient(float *spectrum, ptrdiff_t pitch, const float *from, ptrdiff_t row_pitch,
                     int channels)
{
    transform(apply_a_transposed, 4, 6, spectrum, pitch, from, row_pitch, channels, channels);
}

static void filter(float *spectrum, ptrdiff_t pitch, const float *taps, int channels)
{
    transform(apply_g, 3, 6, spectrum, pitch, taps, 3 * channels, channels, channels);
}

static void unfilter(float *taps, const float *spectrum, ptrdiff_t pitch, int channels)
{
    transform(apply_g_transposed, 6, 3, taps, channels, spectrum, 6 * pitch, pitch, channels);
}

INLINE void write_tile(gr_tile tile, const float *spectrum, ptrdiff_t pitch, int channels, bool add,
                       float *moments, ptrdiff_t moments_pitch)
{
    for (int c = 0; c < channels; c += LANES) {
        vf half[6][6], row[4], sum = {0}, squares = {0};
        columns(half, apply_a, 6, 4, spectrum + c, 6 * pitch, pitch);
        UNROLL
        for (int y = 0; y < 4; y++) {
            apply_a(row, half[y]);
            vf row_sum = {0}, row_squares = {0};
            UNROLL
            for (int x = 0; x < 4; x++) {
                if (y >= tile.rows || x >= tile.columns)
                    continue;
                float *to = tile.pixels + y * tile.row_pitch + x * tile.pixel_pitch + c;
                vf_store(to, add ? row[x] + vf_load(to) : row[x]);
                row_sum = x ? row_sum + row[x] : row[x];
                row_squares += row[x] * row[x];
            }
            sum += row_sum;
            squares += row_squares;
        }
        if (moments) {
            vf_store(moments + c, vf_load(moments + c) + sum);
            vf_store(moments + moments_pitch + c, vf_load(moments + moments_pitch + c) + squares);
        }
    }
}

static void output(gr_tile tile, const float *spectrum, ptrdiff_t pitch, int channels, bool add,
                   float *moments, ptrdiff_t moments_pitch)
{
    /* The same call twice: in the usual case the compiler drops the tests of each pixel. */
    if (tile.rows == 4 && tile.columns == 4 && !add)
        write_tile((gr_tile){tile.pixels, tile.row_pitch, tile.pixel_pitch, 4, 4}, spectrum, pitch,
                   channels, false, moments, moments_pitch);
    else
        write_tile(tile, spectrum, pitch, channels, add, moments, moments_pitch);
}

void ISA(gr_winograd_kernels)(gr_kernels *kernels)
{
    kernels->winograd_input = input;
    kernels->winograd_output = output;
    kernels->winograd_gradient = gradient;
    kernels->winograd_filter = filter;
    kernels->winograd_unfilter = unfilter;
}
