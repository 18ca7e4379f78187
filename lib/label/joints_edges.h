/* Bringing the fitted hand's outlines to those of the photo. All pictures have one size. */
#ifndef GRABAR_LABEL_JOINTS_EDGES_H
#define GRABAR_LABEL_JOINTS_EDGES_H

#include <grabar/standin.h>

/* The cost of a pixel that takes no part in a spread. */
#define WALL (-1.0f)

typedef struct {
    gr_image photo;       /* RGB, with its noise smoothed */
    float millimetres;    /* across a pixel, at the hand's distance */
    gr_map depth;         /* the stand-in's */
    gr_image arm;         /* 255 on the stand-in's arm */
    gr_map values, costs; /* working memory */
} hand_view;

/* Each pixel takes the value of the one that reaches it most cheaply, and the cost of that path. A
 * path costs what it starts with, 1 for each millimetre, and `per_level` for each level by which
 * the colour changes on the way. */
void gr_spread(gr_map *values, gr_map *costs, const hand_view *view, float per_level);
/* Sets `costs` to the millimetres from each pixel to the nearest of another value, up to `most`.
 * Pixels of value 0 are walls, and have no neighbours. */
void gr_distance_to_change(hand_view *view, float most);

/* `doubt` is how many millimetres the stand-in's outlines may be off. */

/* Cuts the hand and bare arm out of the photo, and leaves the stand-in drawn in the view. `guess`
 * is a model's probability of hand, as 0..255, or NULL. */
int gr_cut_out_hand(gr_image *hand, hand_view *view, gr_standin *standin, const gr_image *guess,
                    float doubt, gr_error *err);
/* Gives depth to the hand's pixels that the stand-in missed, if they are near it. */
void gr_extend_depth(hand_view *view, const gr_image *hand);
/* Sets `front` to 255 where the hand is before the object, with the boundary moved from where depth
 * puts it to the photo's edges. It reaches a little past their overlap, so that it can be enlarged.
 */
void gr_decide_occlusion(gr_image *front, hand_view *view, const gr_image *hand,
                         const gr_image *object, const gr_map *object_depth, float doubt);

#endif
