/* From contacts and poses to events. Masks are never perfect, so every decision needs evidence that
 * lasts, and takes more to make than to keep. {0} is the start of each state here. */
#ifndef GRABAR_AR_REACT_H
#define GRABAR_AR_REACT_H

#include "contact.h"

/* Adds to, or takes from, the seconds of evidence. Gives true, and empties it, at `needed`. One
 * frame is never enough, however long it lasts. */
static inline bool gather(float *evidence, bool present, float seconds, float needed)
{
    seconds = GR_MIN(seconds, 0.6f * needed);
    *evidence = GR_MAX(*evidence + (present ? seconds : -seconds), 0.0f);
    if (*evidence < needed)
        return false;
    *evidence = 0;
    return true;
}

typedef struct {
    float evidence;
    bool must_open; /* after a cued release, the same closed hand is no new grab */
    /* Where the hand last came to rest, or grabbed. */
    gr_vec3 centre;
    float overlap;
    /* Areas of its outline: the last, and the largest about where it is now. */
    float last_hand, widest;
    gr_vec3 widest_at;
    /* While it holds: the area of the fingers at the grab, and an outline that counts as open. */
    float held_fingers, open_hand;
} grip_state;

/* Whether a hand has closed round the object and come to rest. */
bool gr_grip_closes(grip_state *grip, const contact_map *map, bool anchored, float seconds);
/* Call it at a grab, whether that was detected or cued. */
void gr_grip_take(grip_state *grip, const contact_map *map);
/* Whether the hand has let go in this frame, and whether it has done so for long enough. */
bool gr_grip_is_loose(const grip_state *grip, const contact_map *map, bool anchored);
bool gr_grip_opens(grip_state *grip, const contact_map *map, bool anchored, float seconds);

typedef struct {
    bool known;   /* it has been looked at since the grab */
    bool touched; /* by a fingertip */
    bool resting; /* that finger was there before the control could work, and has not moved */
    float evidence;
    float finger;   /* on a slider, where it was last */
    float position; /* the value, before it is rounded to a step */
} control_state;

/* Each is for a held gadget, and `controls` starts afresh at every grab. */
void gr_react_to_touch(control_state *controls, gr_gadget_state *state, const gr_gadget *gadget,
                       const contact_map *map, float seconds);
/* `turn` is the hand's since the last frame, as an axis times an angle in the gadget's frame. */
void gr_react_to_turn(control_state *controls, gr_gadget_state *state, const gr_gadget *gadget,
                      gr_vec3 turn);
/* Lifts the buttons that are pressed. */
void gr_react_to_release(control_state *controls, gr_gadget_state *state, const gr_gadget *gadget);

#endif
