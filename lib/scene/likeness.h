/* Whether flow is borne out by the frames. A blank sky has only noise, which no flow lines up, and
 * neither does wrong flow line up texture. */
#ifndef GRABAR_SCENE_LIKENESS_H
#define GRABAR_SCENE_LIKENESS_H

#include "depth_kernels.h"

enum { GR_LIKENESS_PLANES = 4 };

/* The correlation of two frames' grain along the flow, round each cell. `cells` are planes with a
 * value for each cell; the result is one of them. */
gr_plane gr_measure_likeness(const gr_optics *optics, const gr_flow *flow, const gr_plane *grain,
                             const gr_plane *other_grain, const gr_plane cells[GR_LIKENESS_PLANES],
                             gr_pool *pool);

#endif
