/* The window that frames a grasp. */
#ifndef GRABAR_HAND_WINDOW_H
#define GRABAR_HAND_WINDOW_H

#include <grabar/window.h>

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

#endif
