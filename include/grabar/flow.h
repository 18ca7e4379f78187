/* Dense optical flow: TV-L1 (Zach, Pock and Bischof 2007) on a pyramid, started from matched
 * patches. grabar-flow(1) describes the method and its settings. */
#ifndef GRABAR_FLOW_H
#define GRABAR_FLOW_H

#include <grabar/flow_layer.h>

enum { GR_FLOW_MAX_LEVELS = 64, GR_FLOW_MAX_PIXELS = 1 << 25 };

typedef struct {
    float lambda; /* the weight of the data term, for intensities from 0 to 1 */
    float theta, tau;
    float scale;    /* of a level against the one below it, 0.25 to 0.9 */
    int levels;     /* 0 chooses by the frame's size */
    int warps;      /* on each level; 0 chooses by the level, and so for the next */
    int iterations; /* of each warp */
    bool plain;     /* Zach's method alone: no matches, texture, edge weights or median */
    bool wraps;     /* the left and right edges meet, as on a 360 frame */
} gr_flow_settings;

gr_flow_settings gr_flow_defaults(void);
/* Those of the outdoor occlusion paper. */
gr_flow_settings gr_flow_paper_settings(void);

/* Follows frames of one size, and keeps what it has worked out for the last two. The result does
 * not depend on the count of threads. `pool` is borrowed, and may be NULL. */
typedef struct gr_flow_solver gr_flow_solver;

gr_flow_solver *gr_flow_solver_new(int width, int height, const gr_flow_settings *settings,
                                   gr_pool *pool, gr_error *err);
void gr_flow_solver_free(gr_flow_solver *solver);
/* Takes in the next frame: grey, RGB or RGBA. */
void gr_flow_push(gr_flow_solver *solver, const gr_image *frame);
/* Fills in the flow from the frame before the last to the last, and back. Either may be NULL. */
void gr_flow_solve(gr_flow_solver *solver, const gr_flow *forward, const gr_flow *backward);

/* Colours an RGB picture of the flow's size: hue is the direction, and white is rest. Colours are
 * full at a length of `full`, and darken beyond it; unknown vectors are black. A negative `full`
 * shows the opposite motion. */
void gr_flow_draw(gr_image *out, const gr_flow *flow, float full);
/* The length that 95% of the known vectors stay within, to about a tenth. */
float gr_flow_usual_length(const gr_flow *flow);

#endif
