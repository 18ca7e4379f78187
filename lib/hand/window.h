/* A turned part of a frame, and the one that frames a grasp. */
#ifndef GRABAR_HAND_WINDOW_H
#define GRABAR_HAND_WINDOW_H

#include <grabar/image.h>

typedef struct {
    float x, y;  /* its centre, in the frame's pixels */
    float side;  /* the root of its area */
    float angle; /* clockwise, in radians */
    bool flip;
} gr_window;

/* A model with a window sees the whole frame this many times larger than its size, since it has
 * learnt mostly from hands that fill the window. */
#define GR_FIRST_LOOK 1.4

/* What the nets are shown where a window lies outside the frame. */
#define GR_BEYOND_FRAME ((gr_color){128, 128, 128, 0})

/* The pixels of a one-channel picture that have a bit set. No picture means no pixels. */
typedef struct {
    const gr_image *picture;
    uint8_t bit;
} gr_region;

/* A square that holds all of the overlap, or the hand if there is none, with the hand at a usual
 * size and its arm pointing down. grabar-model(5) gives the method. False if there is no hand. */
bool gr_window_on_grasp(gr_window *window, gr_region hand, gr_region object);

/* From the pixels of `view`, a picture of the window, to those of the frame. */
gr_warp gr_window_warp(gr_window window, const gr_image *view);
/* Fills `view`. `how` gives all but the matrix; unless it is nearest, detail too fine for the view
 * is averaged. */
int gr_window_show(gr_image *view, const gr_image *frame, gr_window window, gr_warp how,
                   gr_error *err);
/* Adds the view's levels, less 128, to the frame's. Both have one channel. */
int gr_window_add(gr_image *frame, const gr_image *view, gr_window window, gr_error *err);

#endif
