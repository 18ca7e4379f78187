/* The kernels: they only compute. Lengths, offsets and pitches count floats. Unless a kernel says
 * otherwise, channel counts are multiples of GR_NN_BLOCK, and any alignment will do. */
#ifndef GRABAR_NN_KERNELS_H
#define GRABAR_NN_KERNELS_H

#include "base/dispatch.h"

#include <grabar/nn.h>

/* Where item i lies: at list[i], or at i * step when there is no list. */
typedef struct {
    ptrdiff_t step;
    const int32_t *list;
} gr_offsets;

/* C[row][column] = bias[column] + the sum over segment and k < depth of
 *     a[a_rows(row) + a_segments(segment) + k * a_step] *
 *     b[b_segments(segment) + k * b_step + column / 16 * b_panel + column % 16]
 * The free strides let this one kernel convolve (a segment is a filter tap) and transpose. */
typedef struct {
    int rows, columns, depth, segments;
    const float *a;
    gr_offsets a_rows, a_segments;
    ptrdiff_t a_step;
    const float *b;
    gr_offsets b_segments;
    ptrdiff_t b_step, b_panel;
    float *c;
    gr_offsets c_rows;
    const float *bias;   /* or NULL */
    bool add;            /* to what C holds */
    const float *next_b; /* a hint: the packed panel that will be wanted next, or NULL */
} gr_gemm;

/* A few pixels of features. */
typedef struct {
    float *pixels;
    ptrdiff_t row_pitch, pixel_pitch;
    int rows, columns;
} gr_tile;

/* A transformed tile: its positions, row by row, are `pitch` apart. */
typedef struct {
    float *values;
    ptrdiff_t pitch;
    int channels;
} gr_spectrum;

/* The dense, padded pixels under `count` outputs of a row, and a filter as [tap][channel]. */
typedef struct {
    const float *pixels, *taps;
    ptrdiff_t row_pitch;
    int kernel, stride, count, channels;
} gr_depthwise;

/* to[p] = gate[p] * leaky_relu(from[p] * scale + shift), for each of `count` pixels. */
typedef struct {
    const float *from;
    float *to;
    ptrdiff_t from_pitch, to_pitch;
    int count, channels;
    const float *scale, *shift; /* per channel; NULL for no scale, shift or activation */
    float slope;
    const float *gate; /* per pixel, gate_pitch apart, or NULL */
    ptrdiff_t gate_pitch;
    bool add;
} gr_transfer;

/* Dense pixels that entered a norm, with the gradient that left its activation. */
typedef struct {
    const float *x, *gradient, *scale, *shift;
    float slope;
    int count, channels;
} gr_activation;

/* A sparse matrix: output i is the weighted sum of terms[rows[i].first .. rows[i + 1].first). */
typedef struct {
    int32_t offset;
    float weight;
} gr_term;

typedef struct {
    int32_t offset, first;
} gr_sparse_row;

typedef struct {
    const gr_sparse_row *rows;
    const gr_term *terms;
    int count, channels;
    ptrdiff_t from_set, to_set; /* it is applied to three sets of pixels, this far apart */
} gr_sparse;

enum { GR_MAX_CLASSES = 256 };

typedef struct {
    void (*gemm)(const gr_gemm *gemm);

    /* Winograd's F(4x4, 3x3), and its kin for filters of 1 to 3 taps each way. With t taps an axis
     * has t + 3 inputs and t + 3 positions. */
    void (*winograd_input)(const gr_spectrum *to, const gr_tile *pixels);
    void (*winograd_filter)(const gr_spectrum *to, const gr_tile *taps);
    /* From all 36 positions to 4x4 pixels, or the top left of them. `moments`, unless NULL, gains
     * each channel's sum and, moments_pitch later, its sum of squares. */
    void (*winograd_output)(const gr_tile *to, const gr_spectrum *from, bool add, float *moments,
                            ptrdiff_t moments_pitch);
    /* The transposes of winograd_output, and of winograd_filter for 3x3 taps. */
    void (*winograd_gradient)(const gr_spectrum *to, const gr_tile *pixels);
    void (*winograd_unfilter)(float *taps, const gr_spectrum *from);

    void (*depthwise)(float *to, const gr_depthwise *row);
    /* Adds to the gradients of the row's pixels and taps, which are laid out like those. */
    void (*depthwise_backward)(float *pixel_sums, float *tap_sums, const float *gradient,
                               const gr_depthwise *row);

    void (*transfer)(const gr_transfer *transfer);
    /* Adds each channel's sum to moments[], and its sum of squares moments_pitch later. */
    void (*moments)(float *moments, ptrdiff_t moments_pitch, const float *pixels, ptrdiff_t pitch,
                    int count, int channels);
    /* With d the gradient before the activation: sums[] gains each channel's sum of d, and then of
     * d * x; `to` becomes d * scale + x * x_factor + offset, and may be the gradient itself. */
    void (*activation_sums)(float *sums, const gr_activation *activation);
    void (*activation_backward)(float *to, const gr_activation *activation, const float *x_factor,
                                const float *offset);
    /* to[p] = bias + the dot product of pixel p of a (dense) and of b. */
    void (*dots)(float *to, const float *a, const float *b, ptrdiff_t b_pitch, int count,
                 int channels, float bias);
    /* Zeroes a share `rate` of the values and scales up the rest; the choice depends on key + i. */
    void (*dropout)(float *values, size_t count, uint32_t key, float rate);
    void (*sparse)(float *to, const float *from, const gr_sparse *matrix);
    /* to[p] = the sum of weights[r] * pixel p of rows[r], which are dense. */
    void (*mix_pixels)(float *to, ptrdiff_t to_pitch, const float *const *rows,
                       const float *weights, int row_count, int count, int channels);

    /* These take planes of any size. */
    /* Bilinear enlargement of a row to twice its length. */
    void (*double_row)(float *to, const float *from, int count);
    /* to = from_a * weight_a + from_b * weight_b; `to` may be either. */
    void (*mix)(float *to, const float *a, float weight_a, const float *b, float weight_b,
                size_t count);
    /* Across planes, of the logits times `sharpness`. */
    void (*softmax)(float *to, const float *logits, size_t count, int classes, float sharpness);
    /* to = 2 - 1.5 * the largest softmax probability. */
    void (*doubt)(float *to, const float *logits, size_t count, int classes);
    /* Across planes of probabilities: the likeliest class, and the sum of their squares. */
    void (*summarise)(float *best, float *squares, const float *shares, size_t count, int classes);
    /* Of positive values; `to` may be `from`. */
    void (*logarithm)(float *to, const float *from, size_t count);
    /* Returns the sum of weights * -log softmax[label], and writes its gradient. */
    double (*cross_entropy)(float *gradient, const float *logits, const float *labels,
                            const float *weights, size_t count, int classes);
} gr_kernels;

gr_kernels gr_kernels_for(gr_isa isa);

GR_DECLARE_ISAS(void, gr_gemm_kernels, (gr_kernels * kernels));
GR_DECLARE_ISAS(void, gr_winograd_kernels, (gr_kernels * kernels));
GR_DECLARE_ISAS(void, gr_depthwise_kernels, (gr_kernels * kernels));
GR_DECLARE_ISAS(void, gr_feature_kernels, (gr_kernels * kernels));
GR_DECLARE_ISAS(void, gr_plane_kernels, (gr_kernels * kernels));

#endif
