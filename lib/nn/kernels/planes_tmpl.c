/* Kernels over planes: a vector holds neighbouring pixels. */
#include "base/vec.h"
#include "nn/kernels.h"

#include <math.h>

/* For x <= 0. Results stop at e^-60, so that their products are not slow subnormal numbers. */
INLINE vf vf_exp(vf x)
{
    x = vf_max(vf_splat(-60), x); /* in this order a NaN passes */
    vi power = __builtin_convertvector(x * (float)M_LOG2E - 0.5f, vi);
    vf r = x - __builtin_convertvector(power, vf) * (float)M_LN2;
    vf series = vf_splat(1.0f / 720);
    series =
        (((((series * r + 1.0f / 120) * r + 1.0f / 24) * r + 1.0f / 6) * r + 0.5f) * r + 1) * r + 1;
    return series * (vf)((vu)(power + 127) << 23);
}

/* For normal x > 0: x = m 2^e with m near 1, and log m = 2 atanh((m - 1) / (m + 1)). */
INLINE vf vf_log(vf x)
{
    vi power = ((vi)x - (vi)vf_splat((float)M_SQRT1_2)) >> 23;
    vf m = (vf)((vu)x - ((vu)power << 23));
    vf s = (m - 1) / (m + 1), s2 = s * s;
    vf series = ((s2 * (2.0f / 7) + 2.0f / 5) * s2 + 2.0f / 3) * s2 + 2;
    return s * series + __builtin_convertvector(power, vf) * (float)M_LN2;
}

/* One vector of pixels of a softmax, before its division. */
typedef struct {
    vf largest, total;
    vf powers[GR_MAX_CLASSES];
} exponentials;

INLINE void exponentiate(exponentials *e, const float *logits, size_t count, size_t left,
                         int classes, float sharpness)
{
    e->largest = vf_load_some(logits, left);
    for (int k = 1; k < classes; k++)
        e->largest = vf_max(e->largest, vf_load_some(logits + k * count, left));
    e->total = (vf){0};
    for (int k = 0; k < classes; k++) {
        e->powers[k] = vf_exp((vf_load_some(logits + k * count, left) - e->largest) * sharpness);
        e->total += e->powers[k];
    }
}

static void softmax(float *to, const float *logits, size_t count, int classes, float sharpness)
{
    exponentials e;
    for (size_t i = 0; i < count; i += LANES) {
        exponentiate(&e, logits + i, count, count - i, classes, sharpness);
        vf share = 1 / e.total;
        for (int k = 0; k < classes; k++)
            vf_store_some(to + k * count + i, e.powers[k] * share, count - i);
    }
}

static void doubt(float *to, const float *logits, size_t count, int classes)
{
    exponentials e;
    for (size_t i = 0; i < count; i += LANES) {
        exponentiate(&e, logits + i, count, count - i, classes, 1);
        vf_store_some(to + i, 2 - 1.5f / e.total, count - i);
    }
}

static void summarise(float *best, float *squares, const float *shares, size_t count, int classes)
{
    for (size_t i = 0; i < count; i += LANES) {
        vf largest = {0}, chosen = {0}, sum = {0};
        for (int k = 0; k < classes; k++) {
            vf share = vf_load_some(shares + k * count + i, count - i);
            chosen = vf_select(share > largest, vf_splat((float)k), chosen);
            largest = vf_max(largest, share);
            sum += share * share;
        }
        vf_store_some(best + i, chosen, count - i);
        vf_store_some(squares + i, sum, count - i);
    }
}

static void logarithm(float *to, const float *from, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        vf_store_some(to + i, vf_log(vf_load_some(from + i, count - i)), count - i);
}

static double cross_entropy(float *gradient, const float *logits, const float *labels,
                            const float *weights, size_t count, int classes)
{
    exponentials e;
    double loss = 0;
    for (size_t i = 0; i < count; i += LANES) {
        size_t left = count - i;
        exponentiate(&e, logits + i, count, left, classes, 1);
        vf label = vf_load_some(labels + i, left), weight = vf_load_some(weights + i, left);
        vf share = weight / e.total, chosen = {0};
        for (int k = 0; k < classes; k++) {
            vi is_label = label == (float)k;
            chosen = vf_select(is_label, vf_load_some(logits + k * count + i, left), chosen);
            vf_store_some(gradient + k * count + i,
                          e.powers[k] * share - vf_select(is_label, weight, (vf){0}), left);
        }
        loss += vf_sum(weight * (vf_log(e.total) + (e.largest - chosen)));
    }
    return loss;
}

static void mix(float *to, const float *a, float weight_a, const float *b, float weight_b,
                size_t count)
{
    for (size_t i = 0; i < count; i += LANES) {
        size_t left = count - i;
        vf_store_some(to + i,
                      vf_load_some(a + i, left) * weight_a + vf_load_some(b + i, left) * weight_b,
                      left);
    }
}

static void double_row(float *restrict to, const float *restrict from, int count)
{
    to[0] = from[0];
    for (ptrdiff_t i = 1; i < count; i++) {
        to[2 * i - 1] = 0.75f * from[i - 1] + 0.25f * from[i];
        to[2 * i] = 0.25f * from[i - 1] + 0.75f * from[i];
    }
    to[2 * count - 1] = from[count - 1];
}

void ISA(gr_plane_kernels)(gr_kernels *kernels)
{
    kernels->double_row = double_row;
    kernels->mix = mix;
    kernels->softmax = softmax;
    kernels->doubt = doubt;
    kernels->summarise = summarise;
    kernels->logarithm = logarithm;
    kernels->cross_entropy = cross_entropy;
}
