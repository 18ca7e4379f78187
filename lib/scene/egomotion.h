/* The camera's rotation and direction of travel, from points that two frames both see. */
#ifndef GRABAR_SCENE_EGOMOTION_H
#define GRABAR_SCENE_EGOMOTION_H

#include <grabar/depth.h>

enum { GR_MOST_RAY_PAIRS = 2048 };

/* Unit rays, each in its own camera's frame. */
typedef struct {
    gr_vec3 earlier, later;
} gr_ray_pair;

/* Completes or corrects `move`, as far as its `known` allows. `pixel` is the angle of one pixel,
 * and `heading` the direction of the move before, for frames that show nothing. A camera that is
 * seen to stand gets an origin of zero. */
void gr_find_move(gr_move *move, const gr_ray_pair *pairs, int count, float pixel, gr_vec3 heading);

#endif
