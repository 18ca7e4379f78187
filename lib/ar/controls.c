/* Buttons, sliders and dials. */
#include "react.h"

#define TOUCH_SECONDS 0.06f
#define LIFT_SECONDS 0.09f
/* The shares of a button that press it, and that keep it pressed. */
#define PRESSING 0.6f
#define KEEPING 0.25f
/* A fingertip may overhang a slider's ends by this much, with its middle on them. */
#define OVERHANG 0.009f
/* The least length of a slider that a fingertip covers, and the least move that counts. */
#define LEAST_COVER 0.006f
#define LEAST_SLIDE 0.001f
#define WAKING_SLIDE 0.005f
#define LEAST_TURN 0.01f

enum { STATIONS = 48 };

static bool is_enabled(const gr_control *control, const gr_gadget_state *state)
{
    return control->needs < 0 || state->values[control->needs] > 0.5f;
}

/* Gives whether `touched` has changed. A finger that is there from the start only rests. */
static bool follow_finger(control_state *c, bool present, float seconds)
{
    if (!c->known) {
        c->known = true;
        c->touched = c->resting = present;
        return false;
    }
    if (!gather(&c->evidence, present != c->touched, seconds,
                c->touched ? LIFT_SECONDS : TOUCH_SECONDS))
        return false;
    c->touched = present;
    return true;
}

static void lift(control_state *c, gr_gadget_state *state, const gr_gadget *gadget, int index)
{
    if (gadget->controls[index].kind == GR_BUTTON && c->touched && !c->resting)
        gr_gadget_apply(state, gadget, GR_LIFT, index, 0);
    *c = (control_state){0};
}

static void work_button(control_state *c, gr_gadget_state *state, const gr_gadget *gadget,
                        int index, const contact_map *map, float seconds)
{
    const gr_control *button = &gadget->controls[index];
    float cover = gr_contact_touch(map, button->from, button->radius);
    if (!follow_finger(c, cover >= (c->touched || !c->known ? KEEPING : PRESSING), seconds))
        return;
    if (!c->resting)
        gr_gadget_apply(state, gadget, c->touched ? GR_PRESS : GR_LIFT, index, 0);
    c->resting = false;
}

/* The value follows the position once that is well into another step, or `least` away. */
static void move(control_state *c, gr_gadget_state *state, const gr_gadget *gadget, int index,
                 float position, float least)
{
    const gr_control *control = &gadget->controls[index];
    c->position = GR_CLAMP(position, 0.0f, 1.0f);
    least = control->steps ? 0.65f / (float)(control->steps - 1) : least;
    if (fabsf(c->position - state->values[index]) >= least || c->position != position)
        gr_gadget_apply(state, gadget, control->kind == GR_DIAL ? GR_TURN : GR_SLIDE, index,
                        c->position);
}

/* The middle of the longest stretch of a slider that is covered, from 0 at `from` to 1 at `to`. */
static bool find_finger(float *place, const gr_control *slider, const contact_map *map)
{
    float length = gr_distance(slider->from, slider->to);
    float first = -OVERHANG / length, step = (1 - 2 * first) / STATIONS;
    float cover = 0, moment = 0, most = 0;
    for (int i = 0; i <= STATIONS; i++) {
        float at = first + step * (float)i;
        float share = gr_contact_touch(map, gr_mix(slider->from, slider->to, at), slider->radius);
        bool goes_on = share >= KEEPING;
        cover = goes_on ? cover + share : 0;
        moment = goes_on ? moment + share * at : 0;
        if (cover > most) {
            most = cover;
            *place = moment / cover;
        }
    }
    return most * step * length >= LEAST_COVER;
}

static void work_slider(control_state *c, gr_gadget_state *state, const gr_gadget *gadget,
                        int index, const contact_map *map, float seconds)
{
    const gr_control *slider = &gadget->controls[index];
    float place = 0, length = gr_distance(slider->from, slider->to);
    bool present = find_finger(&place, slider, map), was_touched = c->touched;
    if (follow_finger(c, present, seconds))
        c->resting = false;
    if (!present || !c->touched)
        return;
    if (!was_touched) {
        c->finger = place;
        c->position = state->values[index];
    }
    c->resting &= fabsf(place - c->finger) * length < WAKING_SLIDE;
    if (c->resting)
        return;
    move(c, state, gadget, index, slider->scroll ? c->position + place - c->finger : place,
         LEAST_SLIDE / length);
    c->finger = place;
}

void gr_react_to_touch(control_state *controls, gr_gadget_state *state, const gr_gadget *gadget,
                       const contact_map *map, float seconds)
{
    for (int i = 0; i < gadget->control_count; i++) {
        const gr_control *control = &gadget->controls[i];
        if (!is_enabled(control, state))
            lift(&controls[i], state, gadget, i);
        else if (control->kind == GR_BUTTON)
            work_button(&controls[i], state, gadget, i, map, seconds);
        else if (control->kind == GR_SLIDER)
            work_slider(&controls[i], state, gadget, i, map, seconds);
    }
}

void gr_react_to_turn(control_state *controls, gr_gadget_state *state, const gr_gadget *gadget,
                      gr_vec3 turn)
{
    for (int i = 0; i < gadget->control_count; i++) {
        const gr_control *dial = &gadget->controls[i];
        control_state *c = &controls[i];
        if (dial->kind != GR_DIAL || !is_enabled(dial, state))
            continue;
        float from = c->known ? c->position : state->values[i];
        c->known = true;
        move(c, state, gadget, i, from + gr_dot(turn, dial->axis) / dial->span,
             LEAST_TURN / dial->span);
    }
}

void gr_react_to_release(control_state *controls, gr_gadget_state *state, const gr_gadget *gadget)
{
    for (int i = 0; i < gadget->control_count; i++)
        lift(&controls[i], state, gadget, i);
}
