/* Giving the skeleton the shape and pose of a real hand's landmarks. */
#ifndef GRABAR_SYNTH_FIT_H
#define GRABAR_SYNTH_FIT_H

#include "skeleton.h"

/* Landmarks that are missed by more than this are not those of a hand. */
#define WORST_FIT 0.008f

typedef struct {
    hand_skeleton hand;
    gr_pose view; /* the hand's frame in the camera's; mirrored for a left hand */
    bool left;
    float error;                    /* the root mean square miss across the line of sight */
    gr_vec3 misses[GR_HAND_JOINTS]; /* from each joint to its landmark's ray, in the hand's frame */
} hand_fit;

/* The camera matters only to landmarks that are not measured. The arm is left straight. */
hand_fit gr_fit_hand(const gr_landmarks *landmarks, const gr_camera *camera);
/* Moves the joints most of the way to their rays, whatever that does to the bones: no real hand is
 * quite ours. The pose's angles no longer tell where the digits are. */
void gr_fit_pin(hand_fit *fit);

#endif
