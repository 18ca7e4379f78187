/* Whether flow is borne out by the frames. A blank sky has only noise, which no flow lines up, and
 * neither does wrong flow line up texture. */
#ifndef GRABAR_SCENE_LIKENESS_H
#define GRABAR_SCENE_LIKENESS_H

#include "depth_kernels.h"

/* What is kept of a frame: its slightly blurred grey, and that one's grain. */
typedef struct {
    gr_plane soft, grain;
} gr_looks;

/* The planes have a value for each cell. */
typedef struct {
    const gr_optics *optics;
    gr_pool *pool;
    const gr_flow *flow;
    const gr_looks *own, *other;
    gr_plane likeness;
    gr_plane far[2]; /* the flow of what is infinitely far: that of the rotation alone */
    gr_plane product, power, spare;
} gr_comparison;

/* Fills `likeness` with the correlation of the frames' grain along the flow, round each cell. */
void gr_measure_likeness(const gr_comparison *c);
/* Fills `far`, which the next two need. `other` is the other camera, in this one's frame. */
void gr_find_far_flow(const gr_comparison *c, const gr_camera *camera, gr_pose other);
/* Lowers the likeness where less parallax fits about as well, as on an edge that points to where
 * the camera is going. */
void gr_doubt_parallax(const gr_comparison *c);
/* Makes `change` negative at the pixels whose flow has parallax, though they look as they would if
 * they were infinitely far. Such is the sky beside a roof. `spare` has the frame's size too. */
void gr_measure_change(const gr_comparison *c, gr_plane change, gr_plane spare);
/* Makes their depth unknown. */
void gr_clear_unchanged(const gr_map *depth, const gr_plane *change);

#endif
