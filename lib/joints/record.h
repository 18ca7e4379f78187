/* One picture's landmarks, from JSON or from text. Messages give the cause; the caller adds the
 * file. Both parsers give 1, 0 if no hand was seen, or -1. */
#ifndef GRABAR_JOINTS_RECORD_H
#define GRABAR_JOINTS_RECORD_H

#include <grabar/joints.h>

int gr_landmarks_from_json(gr_landmarks *out, const cJSON *record, gr_error *err);
int gr_landmarks_from_text(gr_landmarks *out, const char *text, gr_error *err);

#define GR_MAX_JOINT_COORDINATE 1e6

/* From m, cm or mm, whichever makes them a hand. Gives 1 or -1. */
int gr_joints_to_metres(gr_vec3 points[GR_HAND_JOINTS], gr_error *err);

/* The length of all the bones of an adult's hand, between its landmarks. */
#define USUAL_BONES 0.76f

float gr_bones_length(const gr_vec3 points[GR_HAND_JOINTS]);

#endif
