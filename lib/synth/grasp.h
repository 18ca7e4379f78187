/* Closing a hand on an object, and choosing where to look at them from. */
#ifndef GRABAR_SYNTH_GRASP_H
#define GRABAR_SYNTH_GRASP_H

#include "skeleton.h"
#include "solid.h"

typedef struct {
    hand_skeleton hand;
    const solid *object;
    gr_pose object_pose; /* in the hand's frame; mirrored for a left hand, as that frame will be */
    gr_pose grip;        /* the grip's centre, with x up, y to the fingers and z from the palm */
    float slack; /* how far the skin stays from the object, as in a mimed grip; or goes in */
    bool left;
} hand_grasp;

/* The room between the object, grown by the slack, and a ball in the hand's frame. */
static inline float grasp_clearance(const hand_grasp *grasp, gr_vec3 centre, float radius)
{
    gr_vec3 local = gr_pose_inner(&grasp->object_pose, centre);
    return gr_solid_distance(grasp->object, local) - radius - grasp->slack;
}

/* One random try. Returns false if the hand went into the object or failed to hold it. A
 * tight grasp has a negative slack. */
bool gr_grasp_try(hand_grasp *grasp, const solid *object, bool tight, gr_rng *rng);
/* Its two steps, given the object, side and skeleton: the object is put on the open hand, and then
 * the digits close. */
bool gr_grasp_open(hand_grasp *grasp, bool tight, gr_rng *rng);
bool gr_grasp_close(hand_grasp *grasp, bool tight, gr_rng *rng);
const char *gr_grip_name(grip_kind kind);

/* A random frame for a grip: in the object's, left-handed for a left hand, and in the hand's, held
 * well above the palm unless it is a pinch. */
gr_pose gr_grip_in_object(const solid_grip *grip, bool left, gr_rng *rng);
gr_pose gr_grip_in_hand(grip_kind kind, const hand_shape *shape, gr_rng *rng);

/* For a hand whose pose is given. */

/* Whether the fingers are too straight to hold anything. */
bool gr_hand_is_open(const hand_skeleton *hand);
/* The middle of the room that the fingers close round. */
gr_vec3 gr_hand_hollow(const hand_skeleton *hand);

typedef struct {
    float sink;   /* how far the object may go into the skin */
    bool resting; /* it need only lie on the inner side, and not be held from two sides */
} hold_rules;

/* One random try at settling `grasp->object` in the hand, which does not move. */
bool gr_grasp_settle(hand_grasp *grasp, hold_rules rules, gr_rng *rng);

/* The least clearance of a digit's moving links. */
float gr_digit_clearance(const hand_grasp *grasp, int digit);
/* Bends a finger's joints at these rates until its links touch or it has gone `travel` far. */
void gr_digit_close(hand_grasp *grasp, int digit, const float rates[ANGLES], float travel);
/* Brings a digit's tip near a target, clear of the object and of the other digits. */
void gr_digit_reach(hand_grasp *grasp, int digit, gr_vec3 target, gr_rng *rng);

typedef struct {
    gr_camera camera;
    gr_pose hand_pose; /* in the camera's space; mirrored for a left hand */
} grasp_view;

/* Favours views where the hand is partly before the object and partly behind it. */
grasp_view gr_choose_view(const hand_grasp *grasp, int width, int height, gr_rng *rng);
/* Whether a point of the hand's frame is in the picture. */
bool gr_view_shows(const grasp_view *view, gr_vec3 point);
/* The camera is clear of the arm, and does not see its end, where a body would be. */
bool gr_view_suits_arm(const grasp_view *view, const hand_skeleton *hand);

typedef struct {
    hand_skeleton skeleton;
    gr_pose view; /* as a grasp_view's hand_pose */
    bool holds;
} second_hand;

/* Finds a place in the picture for the person's other hand, if a few tries can. */
bool gr_place_second_hand(second_hand *second, const hand_grasp *first, const grasp_view *view,
                          gr_rng *rng);

#endif
