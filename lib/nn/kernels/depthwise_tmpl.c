/* Depthwise convolution of one row: a vector holds neighbouring channels. */
#include "base/vec.h"
#include "nn/kernels.h"

enum { TOGETHER = 5 }; /* pixels that share each load of a tap */

INLINE void filter_pixels(float *to, const gr_depthwise *d, const float *from, const float *taps,
                          const int count)
{
    ptrdiff_t channels = d->channels, step = d->stride * channels;
    vf sums[TOGETHER] = {0};
    for (int y = 0; y < d->kernel; y++, from += d->row_pitch)
        for (int x = 0; x < d->kernel; x++, taps += channels) {
            vf tap = vf_load(taps);
            UNROLL
            for (int p = 0; p < count; p++)
                sums[p] += tap * vf_load(from + x * channels + p * step);
        }
    UNROLL
    for (int p = 0; p < count; p++)
        vf_store(to + p * channels, sums[p]);
}

static void depthwise(float *to, const gr_depthwise *row)
{
    const gr_depthwise d = *row;
    for (ptrdiff_t p = 0; p < d.count; p += TOGETHER) {
        /* The last group overlaps the one before it. */
        ptrdiff_t first = GR_MAX(GR_MIN(p, d.count - TOGETHER), 0);
        const float *from = d.pixels + first * d.stride * d.channels;
        for (int c = 0; c < d.channels && d.count >= TOGETHER; c += LANES)
            filter_pixels(to + first * d.channels + c, &d, from + c, d.taps + c, TOGETHER);
    }
    for (ptrdiff_t p = 0; d.count < TOGETHER && p < d.count; p++)
        for (int c = 0; c < d.channels; c += LANES)
            filter_pixels(to + p * d.channels + c, &d, d.pixels + p * d.stride * d.channels + c,
                          d.taps + c, 1);
}

static void depthwise_backward(float *pixel_sums, float *tap_sums, const float *gradient,
                               const gr_depthwise *row)
{
    const gr_depthwise d = *row;
    ptrdiff_t channels = d.channels, step = d.stride * channels;
    for (ptrdiff_t tap = 0; tap < (ptrdiff_t)d.kernel * d.kernel; tap++) {
        ptrdiff_t corner = tap / d.kernel * d.row_pitch + tap % d.kernel * channels;
        for (ptrdiff_t c = 0; c < channels; c += LANES) {
            vf weight = vf_load(d.taps + tap * channels + c),
               sum = vf_load(tap_sums + tap * channels + c);
            for (ptrdiff_t p = 0, at = corner + c; p < d.count; p++, at += step) {
                vf slope = vf_load(gradient + p * channels + c);
                sum += slope * vf_load(d.pixels + at);
                vf_store(pixel_sums + at, vf_load(pixel_sums + at) + slope * weight);
            }
            vf_store(tap_sums + tap * channels + c, sum);
        }
    }
}

void ISA(gr_depthwise_kernels)(gr_kernels *kernels)
{
    kernels->depthwise = depthwise;
    kernels->depthwise_backward = depthwise_backward;
}
