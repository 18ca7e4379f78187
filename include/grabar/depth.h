/* Depth from one moving camera, of any model. grabar-depth(1) describes the method. */
#ifndef GRABAR_DEPTH_H
#define GRABAR_DEPTH_H

#include <grabar/flow_layer.h>

typedef enum {
    GR_KNOWN_DISTANCE, /* only the length of the origin counts */
    GR_KNOWN_ROUGHLY,  /* the frames may correct the rotation and the direction */
    GR_KNOWN_EXACTLY,
} gr_knowledge;

/* How the camera moved from one frame to the next. */
typedef struct {
    gr_pose pose; /* of the later camera, in the earlier one's frame */
    gr_knowledge known;
    /* Set by gr_ranger_step. */
    bool judged;       /* the frames show clearly how the camera moved */
    bool contradicted; /* and the given pose is far from that */
} gr_move;

typedef struct {
    int fused;       /* about how many measurements a depth averages; 1 leaves the past out */
    float tolerance; /* a depth whose expected error is a larger share of it is unknown */
} gr_depth_settings;

gr_depth_settings gr_depth_defaults(void);

/* Follows one clip, in memory that does not grow. `pool` is borrowed, and may be NULL. Frames are
 * RGB; they, the flows and the maps have the camera's size. Depths are metres: z for a pinhole or
 * a fisheye, range for a 360 camera, and 0 where unknown. */
typedef struct gr_ranger gr_ranger;

gr_ranger *gr_ranger_new(const gr_camera *camera, const gr_image *first_frame,
                         const gr_depth_settings *settings, gr_pool *pool, gr_error *err);
void gr_ranger_free(gr_ranger *ranger);
/* Takes in the next frame, with the flow to it and back, and fills in the depth of the frame before
 * it. `move` becomes the move that was used. */
void gr_ranger_step(gr_ranger *ranger, const gr_image *frame, const gr_flow *forward,
                    const gr_flow *backward, gr_move *move, const gr_map *earlier_depth);
/* The depth of the last frame taken in, from the past alone. */
void gr_ranger_depth(const gr_ranger *ranger, const gr_map *depth);

#endif
