/* The loops of the visibility predictor. */
#include "visibility_kernels.h"

#include "base/vec_math.h"

enum { ROUNDS = 8 };

#define POOLING 4.5f

/* A quadrature mirror filter, from its centre. The high-pass negates the odd places. */
static const float LOW_PASS[REACH + 1] = {0.7973934f, 0.41472545f, -0.073386624f, -0.060944743f,
                                          0.02807382f};
/* How much each orientation of a scale masks another. */
static const float MASKING[ORIENTATIONS][ORIENTATIONS] = {
    {0.3943f, 0.3529f, 0.2528f}, {0.3208f, 0.3585f, 0.3208f}, {0.2528f, 0.3529f, 0.3943f}};

static void lightness(float *out, const uint8_t *rgb, const float linear[256], int count)
{
    for (int x = 0; x < count; x++, rgb += 3)
        out[x] = 0.2126f * linear[rgb[0]] + 0.7152f * linear[rgb[1]] + 0.0722f * linear[rgb[2]];
    for (size_t x = 0; x < (size_t)count; x += LANES) {
        vf y = vf_load_some(out + x, (size_t)count - x);
        vf l = vf_select(y > 216.0f / 24389, 1.16f * vf_power(y, 1.0f / 3) - 0.16f, 9.033f * y);
        vf_store_some(out + x, l, (size_t)count - x);
    }
}

static void filter_down(float *restrict out, const float *const *rows, bool high, int count)
{
    float sign = high ? -1 : 1;
    for (int x = 0; x < count; x++) {
        float sum = LOW_PASS[0] * rows[REACH][x];
        UNROLL
        for (int i = 1; i <= REACH; i++)
            sum += (i % 2 ? sign : 1) * LOW_PASS[i] * (rows[REACH - i][x] + rows[REACH + i][x]);
        out[x] = sum;
    }
}

static void filter_across(float *restrict out, const float *row, bool high, int count)
{
    float sign = high ? -1 : 1;
    for (size_t x = 0; x < (size_t)count; x += LANES) {
        vf halves[2];
        UNROLL
        for (size_t half = 0; half < 2; half++) {
            const float *at = row + 2 * x + half * LANES;
            halves[half] = LOW_PASS[0] * vf_load(at);
            UNROLL
            for (int i = 1; i <= REACH; i++)
                halves[half] +=
                    (i % 2 ? sign : 1) * LOW_PASS[i] * (vf_load(at - i) + vf_load(at + i));
        }
        vf_store_some(out + x, vf_shuffle(halves[0], halves[1], EVERY_OTHER(0)), (size_t)count - x);
    }
}

static void mix(float *restrict out, const float *a, const float *b, float share_a, float share_b,
                int count)
{
    for (int x = 0; x < count; x++)
        out[x] = a[x] * share_a + b[x] * share_b;
}

static void stretch(float *restrict out, const float *row, int count)
{
    for (size_t x = 0; x < (size_t)count; x++) {
        out[2 * x] = row[x];
        out[2 * x + 1] = 0.5f * (row[x] + row[x + 1]);
    }
}

/* Some neighbouring places. The transform is linear, so a blend's bands are the blend of theirs. */
typedef struct {
    vf real[BANDS], change[BANDS], responses[RESIDUE];
    const float *saturations;
} patch;

INLINE void respond(vf out[ORIENTATIONS], const patch *p, int scale, vf opacity)
{
    vf contrasts[ORIENTATIONS], powers[ORIENTATIONS];
    UNROLL
    for (int o = 0; o < ORIENTATIONS; o++) {
        int band = scale * ORIENTATIONS + o;
        contrasts[o] = p->real[band] + opacity * p->change[band];
        powers[o] = vf_power(contrasts[o], EXCITATION);
    }
    UNROLL
    for (int o = 0; o < ORIENTATIONS; o++)
        out[o] = vf_copysign(powers[o], contrasts[o]) /
                 (p->saturations[scale * ORIENTATIONS + o] + MASKING[o][0] * powers[0] +
                  MASKING[o][1] * powers[1] + MASKING[o][2] * powers[2]);
}

static void load_patch(patch *p, const band_rows *rows, size_t x)
{
    p->saturations = rows->saturations;
    for (int band = 0; band < BANDS; band++) {
        p->real[band] = vf_load(rows->real[band] + x);
        p->change[band] = vf_load(rows->changed[band] + x) - p->real[band];
    }
    for (int scale = 0; scale < SCALES; scale++)
        respond(p->responses + scale * ORIENTATIONS, p, scale, vf_splat(0));
}

/* |x|^POOLING, kept above the slow subnormal numbers. */
INLINE vf pooled(vf x)
{
    x = vf_max(vf_abs(x), vf_splat(1e-7f));
    return x * x * (x * x) * vf_sqrt(x);
}

/* (V / 2)^POOLING */
static vf pooled_difference(const patch *p, vf opacity)
{
    vf sum = pooled(opacity * p->change[RESIDUE]);
    UNROLL
    for (int scale = 0; scale < SCALES; scale++) {
        vf responses[ORIENTATIONS];
        respond(responses, p, scale, opacity);
        UNROLL
        for (int o = 0; o < ORIENTATIONS; o++)
            sum += pooled(responses[o] - p->responses[scale * ORIENTATIONS + o]);
    }
    return sum;
}

static void measure(float *out, const band_rows *rows)
{
    for (size_t x = 0, count = (size_t)rows->count; x < count; x += LANES) {
        patch p;
        load_patch(&p, rows, x);
        vf root = vf_sqrt(vf_sqrt(pooled_difference(&p, vf_splat(1))));
        vf_store_some(out + x, 2 * vf_power(root, 4 / POOLING), count - x);
    }
}

static vf bisect(const patch *p, vf target)
{
    vf goal = pooled(target / 2), opacity = vf_splat(0.5f), step = vf_splat(0.25f);
    vi open = (pooled_difference(p, vf_splat(1)) > goal) & (target > 0);
    for (int round = 0; round < ROUNDS && vi_any(open); round++, step /= 2)
        opacity += vf_select(pooled_difference(p, opacity) > goal, -step, step);
    return vf_select(open, opacity, vf_select(target > 0, vf_splat(1), vf_splat(0)));
}

static void solve(float *out, const band_rows *rows, const float *target)
{
    for (size_t x = 0, count = (size_t)rows->count; x < count; x += LANES) {
        vf wanted = vf_load_some(target + x, count - x), opacity = vf_splat(0);
        if (vi_any(wanted > 0)) {
            patch p;
            load_patch(&p, rows, x);
            opacity = bisect(&p, wanted);
        }
        vf_store_some(out + x, opacity, count - x);
    }
}

visibility_kernels ISA(gr_visibility_kernels)(void)
{
    return (visibility_kernels){lightness, filter_down, filter_across, mix,
                                stretch,   measure,     solve};
}
