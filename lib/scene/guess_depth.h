#ifndef GRABAR_SCENE_GUESS_DEPTH_H
#define GRABAR_SCENE_GUESS_DEPTH_H

#include <grabar/outdoor.h>

/* Guesses the unknown depths in `box`, for the classes that are `wanted`. A hole takes the
 * geometric mean of what borders it in its own class, anywhere in the frame. Makes `out` if there
 * is any hole; a value there is a guess if it is above 0. */
int gr_guess_depth(gr_map *out, const gr_outdoor_layers *in, const bool wanted[GR_CLASS_IDS],
                   gr_rect box, gr_error *err);

#endif
