/* The parts of the grab scene: what happens, and the things round the hand. */
#ifndef GRABAR_SYNTH_GRAB_H
#define GRABAR_SYNTH_GRAB_H

#include "worker.h"

#include <grabar/gadget.h>
#include <grabar/marker.h>

typedef struct {
    hand_skeleton open, holding;
    float hovering[ANGLES], pressing[ANGLES]; /* the thumb's angles over the button, and on it */
    gr_pose phone;                            /* in the hand's frame, once it is held */
    int button;
} grab_script;

typedef struct {
    const char *phase;
    hand_skeleton hand;
    gr_pose hand_pose, phone_pose; /* in the camera's space */
    gr_gadget_state state;
} grab_moment;

int gr_grab_script_make(grab_script *script, const gr_gadget *phone, gr_error *err);
grab_moment gr_grab_moment(const grab_script *script, const gr_gadget *phone, int frame, float fps);

#define WRIST_DICTIONARY ((gr_dictionary){6, 250})
#define WRIST_MARKER_SIZE 0.05f
enum { WRIST_MARKER_ID = 0 };

typedef struct {
    gr_mesh band;   /* with its white card, in the hand's frame */
    gr_mesh ink;    /* the black cells, in the marker's frame */
    gr_pose marker; /* in the hand's frame */
} wristband;

int gr_wristband_make(wristband *out, const hand_skeleton *hand, gr_error *err);
/* Fills an RGB picture of the camera's size with a desk and the things on it, out of focus. */
int gr_draw_desk(gr_image *canvas, const gr_camera *camera, const gr_lighting *lighting,
                 gr_error *err);

#endif
