/* Frames as they are drawn, and the loops over their pixels. */
#ifndef GRABAR_PANO_WARP_H
#define GRABAR_PANO_WARP_H

#include "base/dispatch.h"
#include "surface.h"

typedef struct {
    int frame;
    gr_image picture;  /* from an album; NULL pixels give only weights */
    float from_ray[9]; /* to the picture's points */
    gr_rect place;     /* as gr_frame_place gives it */
    float gain[3];
} gr_print;

/* A gain over 1 would burn highlights out, so it bends to leave white where it is:
 * v gain / (1 + shoulder (v / 255)^8)^(1/8). */
static inline float gr_gain_shoulder(float gain)
{
    float fourth = gain * gain * gain * gain;
    return GR_MAX(fourth * fourth - 1, 0);
}

/* `picture` is the frame at any size. */
gr_print gr_print_make(const gr_canvas *canvas, const gr_mosaic *mosaic, int frame,
                       gr_image picture);

/* Whether the rectangle of a canvas this wide meets a place, which may wrap around it. */
static inline bool gr_place_meets(gr_rect place, gr_rect rect, int width)
{
    return rect.y < place.y + place.height && place.y < rect.y + rect.height &&
           ((rect.x < place.x + place.width && place.x < rect.x + rect.width) ||
            rect.x + width < place.x + place.width);
}

enum { GR_STRIP = 128, GR_MOST_IN_MEDIAN = 31 };

/* A part of one row. A frame's weight falls from 1 in its middle, and is 0 only outside it. */
typedef struct {
    float color[3][GR_STRIP], weight[GR_STRIP];
} gr_strip;

typedef struct {
    const float *across, *ahead;
    float down;
    int count;
} gr_rays;

static inline gr_rays gr_rays_at(const gr_columns *columns, float down, int x, int end)
{
    return (gr_rays){columns->across + x, columns->ahead + x, down, GR_MIN(end - x, GR_STRIP)};
}

/* These work on whole vectors, and so somewhat past `count`. */
typedef struct {
    /* Bilinear, times the gain. False if all of it lies outside. Colours there are those of the
     * nearest edge with `extend`, and else any finite ones. */
    bool (*warp)(gr_strip *out, const gr_print *print, const gr_rays *rays, bool extend);
    /* Adds the weighted colours and the weights. With an opacity, lays them over instead. */
    void (*add)(gr_strip *sum, const gr_strip *strip, float opacity, int count);
    /* Of each channel, with a weight of 1 or 0. */
    void (*median)(gr_strip *out, const gr_strip *strips, int strip_count, int count);
    /* Divides by the weights, and writes `count` pixels of 3 or 4 channels. */
    void (*store)(uint8_t *out, int channels, const gr_strip *sum, int count);
} gr_warp_kernels;

GR_DECLARE_ISAS(gr_warp_kernels, gr_warp_kernels_of, (void));

static inline gr_warp_kernels gr_warp_kernels_best(void)
{
    return GR_BEST(gr_warp_kernels_of)();
}

#endif
