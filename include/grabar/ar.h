/* The grab loop: draw the object, find what the hand covers of it, and react. grabar-track(1) and
 * grabar-object(5) describe how it behaves. */
#ifndef GRABAR_AR_H
#define GRABAR_AR_H

#include <grabar/gadget.h>
#include <grabar/infer.h>
#include <grabar/sample.h>

/* Sets `object` and `object-depth`, and drops what was predicted for the object before. Gives
 * whether any of the object shows, or -1. */
int gr_sample_set_drawing(gr_sample *sample, const gr_frame *frame, gr_error *err);

typedef struct {
    gr_pose waiting; /* where the object is at the start of a clip */
    /* Whether the occlusion decides; a cue always does. */
    bool detect_grab, detect_release;
} gr_hold_options;

typedef enum { GR_CUE_NONE, GR_CUE_GRAB, GR_CUE_RELEASE } gr_cue;

typedef struct {
    gr_camera camera;
    double time;         /* seconds */
    const gr_pose *hand; /* any frame that moves with the hand; NULL if it is not known */
    gr_cue cue;
    float marker_size; /* of a marker at that frame's origin, to keep it off screens; or 0 */
} gr_hold_input;

/* For one thread at a time. */
typedef struct gr_hold gr_hold;

/* The gadget and the predictor must outlive it. With no predictor, each sample's own `hand` and
 * `mask` are taken as the prediction. */
gr_hold *gr_hold_new(const gr_gadget *gadget, gr_predictor *predictor, gr_hold_options options,
                     gr_error *err);
void gr_hold_free(gr_hold *hold);
/* Forgets everything: call it between clips. */
void gr_hold_reset(gr_hold *hold);
/* Takes the next frame. It needs `image`, and sets `object`, `object-depth`, `pred`, `pred-hand`,
 * the object's `pose`, and the fields of gr_gadget_write. */
int gr_hold_frame(gr_hold *hold, gr_sample *sample, const gr_hold_input *input, gr_error *err);
/* As of the last frame. */
const gr_gadget_state *gr_hold_state(const gr_hold *hold);
bool gr_hold_shows(const gr_hold *hold);

#endif
