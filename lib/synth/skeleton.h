/* The bones of a right hand. In its frame the wrist is the origin, x points to the thumb's side,
 * y along the fingers and z out of the palm. A left hand is its mirror image. */
#ifndef GRABAR_SYNTH_SKELETON_H
#define GRABAR_SYNTH_SKELETON_H

#include <grabar/synth.h>

enum { THUMB, INDEX, MIDDLE, RING, LITTLE, DIGITS };

/* Bones 1 to 20 end at the MediaPipe joint of the same number. */
enum { FOREARM = 0, UPPER_ARM = GR_HAND_JOINTS, BONES };

/* Link 0 lies in the palm; links 1 to 3 move. The thumb's link 1 is its metacarpal. */
enum { LINKS = 4 };

static inline int bone_of(int digit, int link)
{
    return 1 + LINKS * digit + link;
}

/* A digit's angles: sideways, then one for the base of each moving link. The thumb's BASE angle is
 * its opposition, and its SPREAD takes it away from the index finger. */
enum { SPREAD, BASE, MID, END, ANGLES };

typedef struct {
    float low, high;
} angle_range;

typedef struct {
    gr_vec3 palm;                  /* scales */
    float length[DIGITS];          /* scales */
    float girth, taper, arm_girth; /* scales */
} hand_shape;

typedef struct {
    float digits[DIGITS][ANGLES];
    float cupping, wrist_flexion, wrist_deviation, elbow_flexion, elbow_direction;
} hand_pose;

/* A rounded cone from the frame's origin along its y axis; z points to the pad's side. */
typedef struct {
    gr_pose frame;
    float length, base_radius, tip_radius;
} hand_bone;

typedef struct {
    hand_shape shape;
    hand_pose pose;
    hand_bone bones[BONES];
} hand_skeleton;

static inline gr_vec3 bone_point(const hand_bone *bone, float share)
{
    return gr_along(bone->frame.origin, bone->frame.y, bone->length * share);
}

static inline float bone_radius(const hand_bone *bone, float share)
{
    return bone->base_radius + (bone->tip_radius - bone->base_radius) * share;
}

/* Signed, from the bone's cone. */
static inline float bone_distance(const hand_bone *bone, gr_vec3 point)
{
    float share = gr_dot(gr_sub(point, bone->frame.origin), bone->frame.y) / bone->length;
    share = GR_CLAMP(share, 0.0f, 1.0f);
    return gr_distance(point, bone_point(bone, share)) - bone_radius(bone, share);
}

angle_range gr_joint_range(int digit, int angle);
/* The average hand with its digits straight and apart, in which the skin is modelled. */
void gr_skeleton_rest(hand_skeleton *hand);
/* An open hand of random proportions, on a randomly turned arm. */
void gr_skeleton_random(hand_skeleton *hand, gr_rng *rng);
void gr_skeleton_random_like(hand_skeleton *hand, const hand_shape *shape, gr_rng *rng);
/* Makes all the bones from the shape and the pose. */
void gr_skeleton_build(hand_skeleton *hand);
void gr_skeleton_move_arm(hand_skeleton *hand);
/* Holds a digit's angles within their ranges, and moves its bones to match them. */
void gr_skeleton_move_digit(hand_skeleton *hand, int digit);
void gr_skeleton_joints(const hand_skeleton *hand, gr_vec3 joints[GR_HAND_JOINTS]);

#endif
