/* The pixel loops of depth from motion. */
#ifndef GRABAR_SCENE_DEPTH_KERNELS_H
#define GRABAR_SCENE_DEPTH_KERNELS_H

#include <grabar/depth.h>

#include "flow/kernels.h"

enum { GR_CELL = 4 };

/* The variance of what is not known at all. */
#define GR_NO_IDEA 1e12f

/* Flow with no more likeness may be noise lined up by chance, and is not measured. */
#define GR_UNLIKE 0.45f

/* A pixel's unit ray, and the angle to the next row's. */
typedef float gr_sight __attribute__((vector_size(16)));

/* Inverse ranges, in 1/m, with their variances. Far things are then near 0, and errors even. */
typedef struct {
    gr_plane nearness, variance;
} gr_belief;

typedef struct {
    int width, height;
    bool wraps;
    gr_sight *sights; /* (width + 1) x (height + 1): the extra ones are for interpolating */
    gr_depth_settings settings;
} gr_optics;

/* Where flow leads, within the other frame. False if it leaves that frame, or is unknown. */
static inline bool gr_follow_flow(const gr_optics *optics, int x, int y, gr_vec2 flow, gr_vec2 *to)
{
    float width = (float)optics->width;
    *to = (gr_vec2){(float)x + flow.x, (float)y + flow.y};
    if (optics->wraps)
        to->x += to->x < 0 ? width : to->x >= width ? -width : 0;
    else if (to->x > width - 1)
        return false;
    return to->x >= 0 && to->x < width && to->y >= 0 && to->y <= (float)(optics->height - 1);
}

static inline gr_sight gr_sight_at(const gr_optics *optics, gr_vec2 at)
{
    int x = (int)at.x, y = (int)at.y;
    const gr_sight *above = optics->sights + (ptrdiff_t)y * (optics->width + 1) + x;
    const gr_sight *below = above + optics->width + 1;
    float across = at.x - (float)x, down = at.y - (float)y;
    gr_sight top = above[0] + (above[1] - above[0]) * across;
    return top + (below[0] + (below[1] - below[0]) * across - top) * down;
}

/* The squared pixels by which `flow` and the other frame's flow at `to` fail to cancel. */
static inline float gr_round_trip(const gr_optics *optics, const gr_flow *reverse, gr_vec2 flow,
                                  gr_vec2 to)
{
    long x = lrintf(to.x), y = lrintf(to.y);
    gr_vec2 back = reverse->vectors[y * optics->width + (x < optics->width ? x : 0)];
    float miss = (flow.x + back.x) * (flow.x + back.x) + (flow.y + back.y) * (flow.y + back.y);
    return miss < 1e6f ? miss : 1e6f;
}

/* One frame's look at another. */
typedef struct {
    const gr_optics *optics;
    const gr_flow *flow, *reverse;
    gr_pose other;     /* the other camera, in this one's frame */
    gr_plane likeness; /* by cells, up to 1: how well the flow lines the two frames' grain up */
    gr_belief known;
    /* One of these. For `belief`, what is known is of the other frame; for `depth`, of this one. */
    const gr_belief *belief;
    const gr_map *depth; /* with no `flow`, from what is known alone */
} gr_triangulation;

GR_DECLARE_BAND_TASK(gr_triangulate);

/* The context is a gr_filter, from a slightly blurred grey frame to its grain: a band pass, in grey
 * levels, that is cut off so that no edge outweighs much else. */
GR_DECLARE_BAND_TASK(gr_filter_grain);

#endif
