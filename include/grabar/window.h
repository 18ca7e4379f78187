/* A turned part of a frame, as a net is shown it. */
#ifndef GRABAR_WINDOW_H
#define GRABAR_WINDOW_H

#include <grabar/image.h>

typedef struct {
    float x, y;  /* its centre, in the frame's pixels */
    float side;  /* the root of its area */
    float angle; /* clockwise, in radians */
    bool flip;
} gr_window;

/* From the pixels of `view`, a picture of the window, to those of the frame. */
gr_warp gr_window_warp(gr_window window, const gr_image *view);
/* Fills `view`. `how` gives all but the matrix; unless it is nearest, detail too fine for the view
 * is averaged. */
int gr_window_show(gr_image *view, const gr_image *frame, gr_window window, gr_warp how,
                   gr_error *err);
/* Adds the view's levels, less 128, to the frame's. Both have one channel. */
int gr_window_add(gr_image *frame, const gr_image *view, gr_window window, gr_error *err);

#endif
