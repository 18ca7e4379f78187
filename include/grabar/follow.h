/* Following a marker, or a hand's landmarks, through the samples of clips. */
#ifndef GRABAR_FOLLOW_H
#define GRABAR_FOLLOW_H

#include <grabar/joints.h>
#include <grabar/marker.h>

enum { GR_MAX_SIGHTED = 64 };

/* What one frame shows, which can be found for many frames at once. */
typedef struct {
    gr_camera camera;
    bool has_camera; /* without one there is no pose */
    bool has_palm;
    gr_pose palm;
    gr_marker markers[GR_MAX_SIGHTED];
    int marker_count;
} gr_sight;

/* Each fills its part of a sight. The first sets the sample's `markers` to all that it finds, and
 * keeps those with this id, or all for -1. */
int gr_sight_markers(gr_sight *sight, gr_marker_finder *finder, int id, gr_sample *sample,
                     gr_error *err);
/* If `own_camera` is set, the sight's camera is replaced as gr_landmarks_guess_camera does. */
int gr_sight_palm(gr_sight *sight, const gr_joints *joints, bool own_camera, gr_sample *sample,
                  gr_error *err);

typedef struct {
    bool starts_clip; /* as does every sample that is in no clip */
    int64_t frame;    /* its `frame`, or else its place in the clip */
    double time;      /* its `time`, or else as at 30 frames a second */
    gr_camera camera;
    gr_track_state state;
    gr_pose pose; /* unless it is lost */
} gr_followed;

typedef struct gr_follower gr_follower;

gr_follower *gr_follower_new(float marker_size, gr_error *err);
void gr_follower_free(gr_follower *follower);
/* Takes the samples in order. With a camera it sets their `camera`, `tracking`, and the pose as
 * `field`. It follows the largest marker until that is lost, or with `keep_marker` even then. */
int gr_follow(gr_follower *follower, gr_sample *sample, const gr_sight *sight, const char *field,
              bool keep_marker, gr_followed *out, gr_error *err);

#endif
