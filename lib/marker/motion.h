/* A moving pose, as several Kalman filters at once: one for each pace from rest to a quick swing,
 * weighed by how well each has been predicting (the interacting multiple models of Blom and
 * Bar-Shalom, 1988). So it smooths hard at rest, and follows at once when the hand moves. */
#ifndef GRABAR_MOTION_H
#define GRABAR_MOTION_H

#include "sighting.h"

enum { GR_PACES = 4, GR_STATES = 2 * GR_DOF };

/* A change from the motion's pose, and then its rate. */
typedef struct {
    double weight, mean[GR_STATES], covariance[GR_STATES][GR_STATES];
} gr_belief;

typedef struct {
    gr_pose pose; /* the best estimate */
    gr_belief beliefs[GR_PACES];
} gr_motion;

typedef struct {
    gr_pose pose;
    double offset[GR_DOF]; /* what was measured is `pose` nudged by this */
    double covariance[GR_DOF][GR_DOF];
} gr_measurement;

void gr_motion_start(gr_motion *motion, const gr_measurement *first);
/* With `coasting`, no measurement will follow, and the motion dies away. */
void gr_motion_predict(gr_motion *motion, double seconds, bool coasting);
/* The paces together. */
gr_belief gr_motion_belief(const gr_motion *motion);
/* False, with no change, if no pace could have led to the measurement. */
bool gr_motion_correct(gr_motion *motion, const gr_measurement *measurement);

#endif
