/* Kernels over pixels of features: a vector holds neighbouring channels. */
#include "base/vec.h"
#include "nn/kernels.h"

enum { BLOCK_VECTORS = GR_NN_BLOCK / LANES };

#define EACH_VECTOR(v) \
    UNROLL             \
    for (int v = 0; v < BLOCK_VECTORS; v++)

INLINE void transfer_as(gr_transfer t, const bool normalise, const bool gated, const bool add)
{
    for (int p = 0; p < t.count; p++, t.from += t.from_pitch, t.to += t.to_pitch) {
        float gate = gated ? t.gate[p * t.gate_pitch] : 1;
        for (ptrdiff_t block = 0; block < t.channels; block += GR_NN_BLOCK) {
            EACH_VECTOR (v) {
                ptrdiff_t c = block + v * LANES;
                vf value = vf_load(t.from + c);
                if (normalise) {
                    value = value * vf_load(t.scale + c) + vf_load(t.shift + c);
                    value = vf_max(value, value * t.slope);
                }
                if (gated)
                    value *= gate;
                vf_store(t.to + c, add ? value + vf_load(t.to + c) : value);
            }
        }
    }
}

static void transfer(const gr_transfer *t)
{
    int wanted = (t->scale ? 1 : 0) | (t->gate ? 2 : 0) | (t->add ? 4 : 0);
    UNROLL
    for (int variant = 0; variant < 8; variant++)
        if (variant == wanted)
            transfer_as(*t, variant & 1, variant & 2, variant & 4);
}

INLINE void add_to(float *to, vf value)
{
    vf_store(to, vf_load(to) + value);
}

static void moments(float *sums, ptrdiff_t moments_pitch, const float *pixels, ptrdiff_t pitch,
                    int count, int channels)
{
    for (int c = 0; c < channels; c += GR_NN_BLOCK) {
        /* Two pixels at a time hide the latency of the additions. */
        vf sum[2][BLOCK_VECTORS] = {0}, squares[2][BLOCK_VECTORS] = {0};
        for (int p = 0; p < count; p += 2) {
            UNROLL
            for (int i = 0; i < 2; i++) {
                if (p + i == count)
                    break;
                EACH_VECTOR (v) {
                    vf value = vf_load(pixels + (p + i) * pitch + c + v * LANES);
                    sum[i][v] += value;
                    squares[i][v] += value * value;
                }
            }
        }
        EACH_VECTOR (v) {
            add_to(sums + c + v * LANES, sum[0][v] + sum[1][v]);
            add_to(sums + moments_pitch + c + v * LANES, squares[0][v] + squares[1][v]);
        }
    }
}

INLINE vf before_activation(const gr_activation *a, ptrdiff_t pixel, int c, vf x)
{
    vf gradient = vf_load(a->gradient + pixel + c);
    vi passed = x * vf_load(a->scale + c) + vf_load(a->shift + c) > 0;
    return vf_select(passed, gradient, gradient * a->slope);
}

static void activation_sums(float *sums, const gr_activation *activation)
{
    const gr_activation a = *activation;
    for (int c = 0; c < a.channels; c += GR_NN_BLOCK) {
        vf sum[BLOCK_VECTORS] = {0}, products[BLOCK_VECTORS] = {0};
        for (ptrdiff_t pixel = 0; pixel < (ptrdiff_t)a.count * a.channels; pixel += a.channels) {
            EACH_VECTOR (v) {
                vf x = vf_load(a.x + pixel + c + v * LANES);
                vf d = before_activation(&a, pixel, c + v * LANES, x);
                sum[v] += d;
                products[v] += d * x;
            }
        }
        EACH_VECTOR (v) {
            add_to(sums + c + v * LANES, sum[v]);
            add_to(sums + a.channels + c + v * LANES, products[v]);
        }
    }
}

static void activation_backward(float *to, const gr_activation *activation, const float *x_factor,
                                const float *offset)
{
    const gr_activation a = *activation;
    for (ptrdiff_t pixel = 0; pixel < (ptrdiff_t)a.count * a.channels; pixel += a.channels)
        for (int block = 0; block < a.channels; block += GR_NN_BLOCK) {
            EACH_VECTOR (v) {
                int c = block + v * LANES;
                vf x = vf_load(a.x + pixel + c);
                vf rest = x * vf_load(x_factor + c) + vf_load(offset + c);
                vf_store(to + pixel + c,
                         before_activation(&a, pixel, c, x) * vf_load(a.scale + c) + rest);
            }
        }
}

INLINE vf some_dots(const float *a, const float *b, ptrdiff_t b_pitch, int count, int channels)
{
    vf sums[LANES] = {0};
    for (int c = 0; c < channels; c += LANES) {
        UNROLL
        for (int p = 0; p < LANES; p++)
            if (p < count)
                sums[p] += vf_load(a + p * channels + c) * vf_load(b + p * b_pitch + c);
    }
    return vf_sums(sums);
}

static void dots(float *to, const float *a, const float *b, ptrdiff_t b_pitch, int count,
                 int channels, float bias)
{
    for (ptrdiff_t p = 0; p < count; p += LANES) {
        int left = count - (int)p;
        vf sums = left >= LANES && b_pitch == 0
                      ? some_dots(a + p * channels, b, 0, LANES, channels)
                      : some_dots(a + p * channels, b + p * b_pitch, b_pitch, left, channels);
        vf_store_some(to + p, sums + bias, left);
    }
}

static void dropout(float *values, size_t count, uint32_t key, float rate)
{
    const int32_t threshold = (int32_t)(rate * 0x1p24f);
    const float boost = 1 / (1 - rate);
    for (size_t i = 0; i < count; i += LANES) {
        /* MurmurHash3's finaliser. */
        vu bits = (vu)vi_lanes() + (key + (uint32_t)i);
        bits = (bits ^ bits >> 16) * 0x85ebca6b;
        bits = (bits ^ bits >> 13) * 0xc2b2ae35;
        vi kept = (vi)(bits >> 8) >= threshold;
        vf_store(values + i, vf_select(kept, vf_load(values + i) * boost, (vf){0}));
    }
}

static void sparse(float *to, const float *from, const gr_sparse *matrix)
{
    const gr_sparse m = *matrix;
    for (const gr_sparse_row *row = m.rows; row < m.rows + m.count; row++)
        for (int c = 0; c < m.channels; c += GR_NN_BLOCK) {
            vf sum[3][BLOCK_VECTORS] = {0};
            for (const gr_term *term = m.terms + row->first; term < m.terms + row[1].first;
                 term++) {
                UNROLL
                for (int set = 0; set < 3; set++) {
                    EACH_VECTOR (v)
                        sum[set][v] += term->weight * vf_load(from + term->offset +
                                                              set * m.from_set + c + v * LANES);
                }
            }
            UNROLL
            for (int set = 0; set < 3; set++) {
                EACH_VECTOR (v)
                    vf_store(to + row->offset + set * m.to_set + c + v * LANES, sum[set][v]);
            }
        }
}

INLINE void mix_rows(float *to, ptrdiff_t to_pitch, const float *const *rows, const float *weights,
                     const int row_count, int count, int channels)
{
    for (ptrdiff_t at = 0; at < (ptrdiff_t)count * channels; at += channels, to += to_pitch)
        for (int c = 0; c < channels; c += GR_NN_BLOCK) {
            vf sum[BLOCK_VECTORS] = {0};
            _Pragma("GCC unroll 6")
            for (int r = 0; r < row_count; r++) {
                EACH_VECTOR (v)
                    sum[v] += weights[r] * vf_load(rows[r] + at + c + v * LANES);
            }
            EACH_VECTOR (v)
                vf_store(to + c + v * LANES, sum[v]);
        }
}

static void mix_pixels(float *restrict to, ptrdiff_t to_pitch, const float *const *restrict rows,
                       const float *restrict weights, int row_count, int count, int channels)
{
    if (row_count == 6 && channels == GR_NN_BLOCK) /* the inner rows of an up-convolution */
        mix_rows(to, to_pitch, rows, weights, 6, count, GR_NN_BLOCK);
    else
        mix_rows(to, to_pitch, rows, weights, row_count, count, channels);
}

void ISA(gr_feature_kernels)(gr_kernels *kernels)
{
    kernels->transfer = transfer;
    kernels->moments = moments;
    kernels->activation_sums = activation_sums;
    kernels->activation_backward = activation_backward;
    kernels->dots = dots;
    kernels->dropout = dropout;
    kernels->sparse = sparse;
    kernels->mix_pixels = mix_pixels;
}
