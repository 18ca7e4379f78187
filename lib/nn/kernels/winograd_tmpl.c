/* The transforms of F(4x4, 3x3) at the points 0, 1, -1, 2, -2 and infinity (Lavin and Gray, 2016):
 * Y = A' [(G g G') * (B' d B)] A. Each is one short rule, applied to columns and then to rows.
 *
 * Shorter filters need fewer points, with B and G of their own: two taps do without -2, and one tap
 * without infinity as well. A stays the same, so their products can be summed before it. */
#include "base/vec.h"
#include "nn/kernels.h"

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

INLINE void apply_one_tap_b(vf *t, const vf *d)
{
    vf odd = d[3] - d[1], even = d[1] - d[2];
    t[0] = 2 * (d[0] - d[2]) + odd;
    t[1] = odd - d[1] - d[2];
    t[2] = odd + 3 * even;
    t[3] = odd;
}

INLINE void apply_two_tap_b(vf *t, const vf *d)
{
    apply_one_tap_b(t, d);
    t[4] = (d[4] - d[2]) - 2 * t[3];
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

INLINE void apply_two_tap_g(vf *u, const vf *g)
{
    u[0] = g[0] * 0.5f;
    u[1] = (g[0] + g[1]) * -0.5f;
    u[2] = (g[1] - g[0]) * (1.0f / 6);
    u[3] = (g[0] + 2 * g[1]) * (1.0f / 6);
    u[4] = g[1];
}

INLINE void apply_one_tap_g(vf *u, const vf *g)
{
    apply_two_tap_g(u, (vf[]){g[0], {0}});
}

INLINE void apply_g_transposed(vf *g, const vf *u)
{
    vf even1 = (u[1] + u[2]) * (-1.0f / 6), even2 = (u[3] + u[4]) * (1.0f / 24);
    g[0] = u[0] * 0.25f + even1 + even2;
    g[1] = (u[1] - u[2]) * (-1.0f / 6) + (u[3] - u[4]) * (1.0f / 12);
    g[2] = even1 + 4 * even2 + u[5];
}

typedef enum { B, G, A, A_TRANSPOSED, G_TRANSPOSED } matrix;

/* A constant in every copy of the loops below. */
typedef struct {
    matrix matrix;
    int taps, from, to;
} rule;

INLINE void apply(const rule r, vf *to, const vf *from)
{
    if (r.matrix == A)
        apply_a(to, from);
    else if (r.matrix == A_TRANSPOSED)
        apply_a_transposed(to, from);
    else if (r.matrix == G_TRANSPOSED)
        apply_g_transposed(to, from);
    else if (r.taps == 3)
        r.matrix == B ? apply_b(to, from) : apply_g(to, from);
    else if (r.taps == 2)
        r.matrix == B ? apply_two_tap_b(to, from) : apply_two_tap_g(to, from);
    else
        r.matrix == B ? apply_one_tap_b(to, from) : apply_one_tap_g(to, from);
}

/* The first half: half[i][x] is item i of the rule applied to column x. */
INLINE void columns(vf half[6][6], const rule down, const int width, const float *from,
                    ptrdiff_t row_pitch, ptrdiff_t pitch)
{
    UNROLL
    for (int x = 0; x < width; x++, from += pitch) {
        vf column[6], result[6];
        UNROLL
        for (int y = 0; y < down.from; y++)
            column[y] = vf_load(from + y * row_pitch);
        apply(down, result, column);
        UNROLL
        for (int i = 0; i < down.to; i++)
            half[i][x] = result[i];
    }
}

INLINE void transform(const rule down, const rule across, gr_spectrum to, gr_tile from)
{
    for (int c = 0; c < to.channels; c += LANES) {
        vf half[6][6], row[6];
        columns(half, down, across.from, from.pixels + c, from.row_pitch, from.pixel_pitch);
        float *next = to.values + c;
        UNROLL
        for (int y = 0; y < down.to; y++) {
            apply(across, row, half[y]);
            UNROLL
            for (int x = 0; x < across.to; x++, next += to.pitch)
                vf_store(next, row[x]);
        }
    }
}

/* The tile has `more` rows and columns than the filter has taps. */
INLINE void transform_for_any_taps(const matrix m, const int more, gr_spectrum to, gr_tile from)
{
    UNROLL
    for (int i = 8; i >= 0; i--) {
        const int down = i / 3 + 1, across = i % 3 + 1;
        if (from.rows == down + more && from.columns == across + more)
            transform((rule){m, down, down + more, down + 3},
                      (rule){m, across, across + more, across + 3}, to, from);
    }
}

static void input(const gr_spectrum *to, const gr_tile *from)
{
    transform_for_any_taps(B, 3, *to, *from);
}

static void filter(const gr_spectrum *to, const gr_tile *from)
{
    transform_for_any_taps(G, 0, *to, *from);
}

static void gradient(const gr_spectrum *to, const gr_tile *from)
{
    const rule r = {A_TRANSPOSED, 3, 4, 6};
    transform(r, r, *to, *from);
}

static void unfilter(float *taps, const gr_spectrum *from)
{
    const rule r = {G_TRANSPOSED, 3, 6, 3};
    transform(r, r, (gr_spectrum){taps, from->channels, from->channels},
              (gr_tile){from->values, 6 * from->pitch, from->pitch, 6, 6});
}

INLINE void write_tile(gr_tile tile, gr_spectrum from, bool add, float *moments,
                       ptrdiff_t moments_pitch)
{
    for (int c = 0; c < from.channels; c += LANES) {
        vf half[6][6], row[4], sum = {0}, squares = {0};
        columns(half, (rule){A, 3, 6, 4}, 6, from.values + c, 6 * from.pitch, from.pitch);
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

static void output(const gr_tile *to, const gr_spectrum *from, bool add, float *moments,
                   ptrdiff_t moments_pitch)
{
    /* The same call twice: in the usual case the compiler drops the tests of each pixel. */
    if (to->rows == 4 && to->columns == 4 && !add)
        write_tile((gr_tile){to->pixels, to->row_pitch, to->pixel_pitch, 4, 4}, *from, false,
                   moments, moments_pitch);
    else
        write_tile(*to, *from, add, moments, moments_pitch);
}

void ISA(gr_winograd_kernels)(gr_kernels *kernels)
{
    kernels->winograd_input = input;
    kernels->winograd_output = output;
    kernels->winograd_gradient = gradient;
    kernels->winograd_filter = filter;
    kernels->winograd_unfilter = unfilter;
}
