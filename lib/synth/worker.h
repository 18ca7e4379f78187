/* The generator's state, and the steps that ordinary samples, stand-ins and scenes share. */
#ifndef GRABAR_SYNTH_WORKER_H
#define GRABAR_SYNTH_WORKER_H

#include "catalogue.h"
#include "grasp.h"
#include "look.h"

struct gr_synth {
    gr_synth_options options;
    gr_isa isa;
    hand_skin own_skin, *skins; /* the user's, if there are any */
    object_catalogue catalogue;
    photo_set *photos;
    pattern_set patterns;
};

/* A hand in the scene's mesh. */
typedef struct {
    hand_skeleton skeleton;
    gr_pose view;
    size_t first_vertex, triangles_end;
} shown_hand;

struct gr_synth_worker {
    const gr_synth *synth;
    gr_rng rng;
    const hand_skin *skin;
    solid object;
    hand_grasp grasp;
    gr_synth_scene scene;
    gr_mesh object_mesh; /* a procedural object's, in its own frame */
    shown_hand hands[MOST_HANDS];
    int hand_count;
    uint8_t *parts; /* of the scene's skin triangles */
    size_t parts_capacity;
    gr_mesh worn;
    gr_image print, spare;
    gr_raster *raster;
    gr_frame hand_frame, object_frame;
};

/* For frames of another size than the generator's. */
gr_synth_worker *gr_worker_of_size(const gr_synth *synth, int width, int height, gr_error *err);

/* These work on the worker's grasp and scene, and draw on its random stream. */

/* Settles some object of the catalogue in the hand as it is; NULL if none would stay. */
const catalogue_entry *gr_worker_fill_hand(gr_synth_worker *worker, hold_rules rules);
/* Names the object, chooses the light, and draws `object_frame`. */
int gr_worker_draw_object(gr_synth_worker *worker, const catalogue_entry *entry,
                          const grasp_view *view, gr_error *err);
/* Makes the scene's joints and hand. `second` may be NULL. Dressed hands may wear sleeves, watches
 * and rings. */
int gr_worker_pose_hands(gr_synth_worker *worker, const gr_pose *view, const second_hand *second,
                         bool dressed, gr_error *err);

typedef struct {
    skin_look skin, cloth;
    float softness;
    gr_vec3 falloff;
} hand_look;

/* Draws `hand_frame`. */
int gr_worker_draw_hands(gr_synth_worker *worker, const hand_look *look, gr_error *err);

typedef struct {
    gr_image image, object, hand, mask;
} tuple;

/* Fills `image`, `hand` and `mask`, which have been made, and the worker's frames and scene. */
typedef int tuple_painter(gr_synth_worker *worker, tuple *out, const void *context, gr_error *err);

/* Paints a tuple, and gives the sample its layers and JSON. */
int gr_worker_fill_sample(gr_synth_worker *worker, tuple_painter *paint, const void *context,
                          gr_sample *sample, gr_error *err);

#endif
