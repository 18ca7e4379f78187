/* Objects that work: parts to draw, and the buttons, sliders and dials that change them.
 * grabar-object(5) describes the files, and the fields that a sample's JSON gets.
 *
 * A gadget's frame is a mesh file's and a marker's: x right, y UP, and z out of its front. */
#ifndef GRABAR_GADGET_H
#define GRABAR_GADGET_H

#include <grabar/render.h>

#include <cjson/cJSON.h>

enum { GR_MAX_CONTROLS = 16, GR_MAX_EVENTS = 2 * GR_MAX_CONTROLS + 2 };

/* How far ahead of the camera an object waits to be grabbed. */
#define GR_WAITING_DISTANCE 0.4f

/* Turned by these degrees about the outer x, y and z axes, in that order. */
gr_pose gr_pose_of(gr_vec3 at, gr_vec3 degrees);
/* Upright at a point of a camera's space, with its front towards -z, then turned by these degrees
 * about its x, y and z axes. */
gr_pose gr_pose_upright(gr_vec3 at, gr_vec3 degrees);

typedef enum { GR_BUTTON, GR_SLIDER, GR_DIAL } gr_control_kind;

/* Every control has a value from 0 to 1. */
typedef struct {
    const char *name;
    gr_control_kind kind;
    gr_vec3 from, to; /* a slider's ends, on the surface; both are a button's centre */
    float radius;     /* of a button, or half a slider's width */
    gr_vec3 axis;     /* a dial rises as the hand turns right-handedly about this, */
    float span;       /* and takes this angle to go from 0 to 1 */
    float start;      /* its first value */
    int steps;        /* how many values it can have, or 0 for any */
    int needs;        /* the control that must be on for this one to work, or -1 */
    bool toggle;      /* a button that each press turns over; else it is 1 while pressed */
    bool scroll;      /* a slider that moves by as much as the finger; else it goes to the finger */
    bool photo;       /* a button that takes the picture for the screens that show "photo" */
    float rise, fall; /* the seconds that the parts take to follow it, up and down */
} gr_control;

/* Safe from any thread. */
typedef struct {
    char *name;
    gr_control controls[GR_MAX_CONTROLS];
    int control_count;
    bool anchored;   /* it stays where it is when it is grabbed */
    bool has_screen; /* it shows the camera's picture */
    struct gr_gadget_body *body;
} gr_gadget;

/* `name` is a built-in object, a description (.json), or a mesh, which has no controls. `size` is
 * the longest side in metres, or 0 for its own, as in gr_prop_load. */
gr_gadget *gr_gadget_load(const char *name, float size, gr_error *err);
/* Takes the prop, even on failure. */
gr_gadget *gr_gadget_of_prop(const char *name, gr_prop *prop, gr_error *err);
void gr_gadget_free(gr_gadget *gadget);
/* The index of a control, or -1. */
int gr_gadget_control(const gr_gadget *gadget, const char *name);

/* "grab" and "release" are of the whole object, "press" and "lift" of a button, "slide" of a slider
 * and "turn" of a dial. */
typedef enum { GR_GRAB, GR_RELEASE, GR_PRESS, GR_LIFT, GR_SLIDE, GR_TURN } gr_event_type;

typedef struct {
    gr_event_type type;
    int control; /* -1 for a grab or a release */
    float value; /* the control's, after the event */
} gr_event;

typedef struct {
    bool held;
    float values[GR_MAX_CONTROLS];
    float shown[GR_MAX_CONTROLS];   /* what the parts are drawn from */
    gr_event events[GR_MAX_EVENTS]; /* of this frame */
    int event_count;
} gr_gadget_state;

gr_gadget_state gr_gadget_start(const gr_gadget *gadget);
/* Starts the next frame: forgets the events, and moves `shown` towards `values`. */
void gr_gadget_advance(gr_gadget_state *state, const gr_gadget *gadget, float seconds);
/* Lists an event and does what it says. Only a slide or a turn uses `value`; it is rounded to the
 * control's steps, and is no event if that changes nothing. */
void gr_gadget_apply(gr_gadget_state *state, const gr_gadget *gadget, gr_event_type type,
                     int control, float value);
/* Sets `object`, `held`, `controls` and `events` in a sample's JSON, such as
 *     "object": "phone", "held": true, "controls": {"fade": 0.5, "filter": 0, "power": 1},
 *     "events": [{"type": "grab"}, {"type": "slide", "control": "fade", "value": 0.5}] */
int gr_gadget_write(cJSON *json, const gr_gadget *gadget, const gr_gadget_state *state,
                    gr_error *err);
/* The start, with the values that the JSON's `controls` gives. */
gr_gadget_state gr_gadget_read(const cJSON *json, const gr_gadget *gadget);

/* Replaces `out` with the gadget's surface, in its own frame. Its texture numbers are private. */
int gr_gadget_mesh(gr_mesh *out, const gr_gadget *gadget, const gr_gadget_state *state,
                   gr_error *err);

/* Draws one gadget, for one thread at a time. It keeps nothing but buffers between frames. */
typedef struct gr_painter gr_painter;

gr_painter *gr_painter_new(const gr_gadget *gadget, gr_error *err);
void gr_painter_free(gr_painter *painter);

typedef struct {
    const gr_camera *camera; /* of any model */
    gr_pose pose;            /* from the gadget's frame to the camera's */
    /* The rest may be NULL. */
    const gr_gadget_state *state;
    const gr_lighting *lighting;
    const gr_image *scene, *photo; /* RGB at the camera's size, for screens */
} gr_shot;

/* The result lasts until the next call. Its depth is a range for a 360 camera. */
const gr_frame *gr_painter_draw(gr_painter *painter, const gr_shot *shot, gr_error *err);
/* If the gadget has scenery, which is always behind the hand, sets *out to the last result's
 * colour without it, and else to that colour itself. */
int gr_painter_foreground(gr_painter *painter, const gr_image **out, gr_error *err);

#endif
