/* Between a canvas's points and the rays that they show. */
#ifndef GRABAR_PANO_SURFACE_H
#define GRABAR_PANO_SURFACE_H

#include <grabar/pano.h>

#include "algebra.h"

typedef struct {
    double low[2], high[2];
} gr_bounds;

#define GR_NO_BOUNDS ((gr_bounds){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}})

/* From the points of a frame, as in image.h, to rays. */
gr_mat3 gr_frame_to_ray(const gr_canvas *canvas, const gr_pano_frame *frame);
/* The bounds of a frame's places on the surface, before `radius` and `origin`. Longitudes are kept
 * together, and so may pass half a turn. False if it has no place. */
bool gr_frame_bounds(gr_bounds *out, const gr_canvas *canvas, const gr_pano_frame *frame);
/* The pixels that hold it, of width 0 if none. On a canvas that wraps, x is within the canvas but
 * the rectangle may run past its right side. */
gr_rect gr_frame_place(const gr_canvas *canvas, const gr_pano_frame *frame);

/* In every projection, the point (x, y) shows the ray (across(x), down(y), ahead(x)). */
typedef struct {
    float *across, *ahead;
} gr_columns;

enum { GR_COLUMN_SLACK = 16 };

/* For x = first + i step, with i up to count + GR_COLUMN_SLACK. Free `across`. */
int gr_columns_new(gr_columns *out, const gr_canvas *canvas, double first, double step, int count,
                   gr_error *err);
float gr_canvas_down(const gr_canvas *canvas, double y);

/* crop.c. Shrinks the canvas to the largest rectangle that the used frames fill. */
int gr_canvas_crop(gr_canvas *canvas, const gr_mosaic *mosaic, gr_error *err);

#endif
