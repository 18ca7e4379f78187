/* Bundle adjustment: Levenberg-Marquardt on the matched points of all the links at once. */
#ifndef GRABAR_PANO_ADJUST_H
#define GRABAR_PANO_ADJUST_H

#include "graph.h"

typedef enum {
    GR_FIT_RIGID, /* each frame is a rotation and a focal length */
    GR_FIT_FREE,  /* each is a homography */
    GR_FIT_FLEX,  /* the same, but held near where it starts */
} gr_fit_model;

/* Only the relative maps mean anything. For GR_FIT_RIGID, a map is R diag(1, 1, focal). */
typedef struct {
    gr_mat3 *maps; /* of each node: from its unit coordinates to rays */
    bool *active;  /* of each link */
} gr_fit;

/* Errors past `knee` pixels count less than their square. */
int gr_fit_adjust(gr_fit *fit, const gr_graph *graph, gr_fit_model model, double knee,
                  gr_error *err);
/* The median distance, in the matched pixels of b, between a link's points under this map. */
double gr_link_error(const gr_graph *graph, const gr_link *link, gr_mat3 a_to_b);

static inline gr_mat3 gr_fit_relative(const gr_fit *fit, int from, int to)
{
    return gr_mat3_times(gr_mat3_inverse(fit->maps[to]), fit->maps[from]);
}

static inline double gr_rigid_focal(const gr_mat3 *map)
{
    return gr_mat3_determinant(map);
}

#endif
