/* The `camera` and `pose` of a sample's JSON; see grabar-camera(5). */
#ifndef GRABAR_SPACE_H
#define GRABAR_SPACE_H

#include <grabar/calibration.h>
#include <grabar/json.h>
#include <grabar/sample.h>

/* Both give 1, or 0 if the field is missing or null, or -1. */

/* `camera`, fitted to frames of this size. */
int gr_sample_camera(gr_sample *sample, int width, int height, gr_camera *out, gr_error *err);
/* `field`, usually "pose": the rows of a 4x4 or 3x4 matrix, nested or flat. */
int gr_sample_pose(gr_sample *sample, const char *field, gr_pose *out, gr_error *err);

/* Set or replace a field. A NULL pose removes it. */
int gr_sample_set_camera(gr_sample *sample, const gr_camera *camera, gr_error *err);
int gr_sample_set_pose(gr_sample *sample, const char *field, const gr_pose *pose, gr_error *err);

#endif
