/* The pixel loops that are built per instruction set. */
#ifndef GRABAR_IMAGE_KERNELS_H
#define GRABAR_IMAGE_KERNELS_H

#include <grabar/image.h>

#include "base/dispatch.h"

/* Scratch rows end in this many spare elements, so that loops need no tails. */
enum { GR_SLACK = 64 };

/* Along one axis, output i is the sum over t < taps of weights[i * taps + t] * in[first[i] + t]. */
typedef struct {
    int count, taps;
    int32_t *first;
    float *weights;
} gr_axis;

typedef struct {
    gr_axis across, down;
    int width, channels; /* of the source */
    bool floats;         /* else bytes, in and out */
    const void *in;
    size_t stride; /* between the source's rows, in elements */
    void *out;
    float *scratch; /* three rows of `row_room` */
    size_t row_room;
} gr_resampling;

GR_DECLARE_ISAS(void, gr_convert_pixels, (gr_image * out, const gr_image *in));
GR_DECLARE_ISAS(void, gr_pick_channel, (gr_image * out, const gr_image *in, int channel));
GR_DECLARE_ISAS(void, gr_lookup_bytes,
                (uint8_t * out, const uint8_t *in, size_t count, const uint8_t *table));
GR_DECLARE_ISAS(void, gr_threshold_bytes,
                (uint8_t * out, const uint8_t *in, size_t count, uint8_t level));
GR_DECLARE_ISAS(void, gr_resample, (const gr_resampling *job));
/* `in` has taps - 1 more rows than `out`; `row` holds a row with taps - 1 more pixels. */
GR_DECLARE_ISAS(void, gr_convolve,
                (gr_image * out, const gr_image *in, const float *weights, int taps, float *row));
GR_DECLARE_ISAS(void, gr_warp_pixels, (gr_image * out, const gr_image *in, const gr_warp *warp));
/* Sets the pixels whose window holds at least `needed` set ones. `rows` is three zeroed rows of
 * width + side + GR_SLACK. */
GR_DECLARE_ISAS(void, gr_count_windows,
                (gr_image * out, const gr_image *in, int side, int needed, uint16_t *rows));

#endif
