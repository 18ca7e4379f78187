/* Separable filters: resizing and blurring, a row at a time through floats. */
#include "kernels.h"

#include "bytes.h"

typedef float quad __attribute__((vector_size(16), aligned(4)));

/* Rows of bytes or of floats. */
typedef struct {
    const void *first;
    ptrdiff_t stride;
    const float *weights;
    int count;
} row_mix;

INLINE void mix_vectors(void *out, bool floats_out, const row_mix *rows, bool floats_in, size_t i,
                        size_t vectors)
{
    vf sums[4] = {0};
    for (int t = 0; t < rows->count; t++) {
        ptrdiff_t at = t * rows->stride + (ptrdiff_t)i;
        UNROLL
        for (size_t v = 0; v < vectors; v++, at += LANES)
            sums[v] += rows->weights[t] *
                       (floats_in ? vf_load((const float *)rows->first + at)
                                  : vi_to_float(vi_load_bytes((const uint8_t *)rows->first + at)));
    }
    UNROLL
    for (size_t v = 0; v < vectors; v++, i += LANES) {
        if (floats_out)
            vf_store((float *)out + i, sums[v]);
        else
            vi_store_bytes((uint8_t *)out + i, vf_truncate(sums[v] + 0.5F));
    }
}

/* The weighted sum of the rows. It touches nothing past `size` elements. */
INLINE void mix(void *out, bool floats_out, row_mix rows, bool floats_in, size_t size)
{
    if (size >= LANES) {
        size_t i = 0;
        for (; i + 4 * (size_t)LANES <= size; i += 4 * (size_t)LANES)
            mix_vectors(out, floats_out, &rows, floats_in, i, 4);
        for (; i < size; i += LANES)
            mix_vectors(out, floats_out, &rows, floats_in, GR_MIN(i, size - LANES), 1);
        return;
    }
    for (size_t i = 0; i < size; i++) {
        float sum = 0;
        for (ptrdiff_t t = 0, at = (ptrdiff_t)i; t < rows.count; t++, at += rows.stride)
            sum += rows.weights[t] * (floats_in ? ((const float *)rows.first)[at]
                                                : (float)((const uint8_t *)rows.first)[at]);
        if (floats_out)
            ((float *)out)[i] = sum;
        else
            ((uint8_t *)out)[i] = (uint8_t)(sum + 0.5F);
    }
}

/* A pixel is one short vector; with three channels its last lane is overwritten by the next. */
INLINE void filter_colors(float *out, const float *in, const gr_axis *axis, size_t channels,
                          size_t taps)
{
    const float *weights = axis->weights;
    const int32_t *first = axis->first;
    for (size_t x = 0, count = (size_t)axis->count; x < count; x++, weights += taps) {
        const float *from = in + (size_t)first[x] * channels;
        quad sum = weights[0] * *(const quad *)from;
#pragma GCC unroll 4
        for (size_t t = 1; t < taps; t++)
            sum += weights[t] * *(const quad *)(from + t * channels);
        *(quad *)(out + x * channels) = sum;
    }
}

INLINE void filter_grey(float *restrict out, const float *in, const gr_axis *axis, size_t taps)
{
    const float *weights = axis->weights;
    const int32_t *first = axis->first;
    for (size_t x = 0, count = (size_t)axis->count; x < count; x++) {
        const float *w = weights + x * taps, *from = in + first[x];
        quad sums = {0};
        size_t t = 0;
        for (; t + 4 <= taps; t += 4)
            sums += *(const quad *)(w + t) * *(const quad *)(from + t);
        float sum = t ? (sums[0] + sums[2]) + (sums[1] + sums[3]) : 0;
        UNROLL
        for (size_t rest = 0; rest < 3; rest++)
            if (t + rest < taps)
                sum += w[t + rest] * from[t + rest];
        out[x] = sum;
    }
}

INLINE void filter_taps(float *out, const float *in, const gr_resampling *job, size_t taps)
{
    if (job->channels == 1)
        filter_grey(out, in, &job->across, taps);
    else if (job->channels == 3)
        filter_colors(out, in, &job->across, 3, taps);
    else
        filter_colors(out, in, &job->across, 4, taps);
}

static void filter_across(float *out, const float *in, const gr_resampling *job)
{
    if (job->across.taps == 2)
        filter_taps(out, in, job, 2);
    else if (job->across.taps == 3)
        filter_taps(out, in, job, 3);
    else if (job->across.taps == 4)
        filter_taps(out, in, job, 4);
    else
        filter_taps(out, in, job, (size_t)job->across.taps);
}

/* Mixes source rows from `y` on, and filters the result to the output's width. */
static void read_rows(float *out, const gr_resampling *job, int y, const float *weights, int count)
{
    size_t size = (size_t)job->width * (size_t)job->channels, at = (size_t)y * job->stride;
    row_mix rows = {(const uint8_t *)job->in + at * (job->floats ? sizeof(float) : 1),
                    (ptrdiff_t)job->stride, weights, count};
    if (job->floats)
        mix(job->scratch, true, rows, true, size);
    else
        mix(job->scratch, true, rows, false, size);
    filter_across(out, job->scratch, job);
}

static void write_row(const gr_resampling *job, int y, row_mix rows)
{
    size_t size = (size_t)job->across.count * (size_t)job->channels;
    if (job->floats)
        mix((float *)job->out + (size_t)y * size, true, rows, true, size);
    else
        mix((uint8_t *)job->out + (size_t)y * size, false, rows, true, size);
}

/* The pass across is the slow one, so it runs on whichever side has fewer rows. */
void ISA(gr_resample)(const gr_resampling *job)
{
    static const float one = 1;
    const gr_axis *down = &job->down;
    float *upper = job->scratch + job->row_room, *lower = upper + job->row_room;
    bool grows = down->taps == 2 && down->first[down->count - 1] < down->count;
    int held = -2; /* the source row in `upper` */
    for (int y = 0; y < down->count; y++) {
        const float *weights = down->weights + (size_t)y * (size_t)down->taps;
        int first = down->first[y];
        if (!grows) {
            read_rows(upper, job, first, weights, down->taps);
            write_row(job, y, (row_mix){upper, 0, &one, 1});
            continue;
        }
        if (first == held + 1) {
            float *spare = upper;
            upper = lower;
            lower = spare;
        } else if (first != held) {
            read_rows(upper, job, first, &one, 1);
        }
        if (first != held)
            read_rows(lower, job, first + 1, &one, 1);
        held = first;
        write_row(job, y, (row_mix){upper, lower - upper, weights, 2});
    }
}

void ISA(gr_convolve)(gr_image *out, const gr_image *in, const float *weights, int taps, float *row)
{
    ptrdiff_t channels = in->channels, size = in->width * channels, margin = taps / 2 * channels;
    float *middle = row + margin;
    for (int y = 0; y < out->height; y++) {
        mix(middle, true, (row_mix){gr_image_at(in, 0, y), size, weights, taps}, false,
            (size_t)size);
        for (ptrdiff_t i = 0; i < margin; i++) {
            middle[-1 - i] = middle[channels - 1 - i];
            middle[size + i] = middle[size + i - channels];
        }
        mix(gr_image_at(out, 0, y), false, (row_mix){row, channels, weights, taps}, true,
            (size_t)size);
    }
}
