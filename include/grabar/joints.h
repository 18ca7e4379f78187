/* Hand landmarks: reading them, and putting them in a camera's space. grabar-joints(5) describes
 * the files. */
#ifndef GRABAR_JOINTS_H
#define GRABAR_JOINTS_H

#include <grabar/calibration.h>
#include <grabar/sample.h>

/* In MediaPipe's order: the wrist, then four from base to tip for each digit, thumb first. */
enum { GR_HAND_JOINTS = 21 };
enum { GR_MAX_JOINTS_BYTES = 1 << 30 };

/* For a photo whose camera is unknown: 60 degrees. */
#define GR_USUAL_FIELD_OF_VIEW (GR_PI / 3)

typedef enum { GR_SIDE_UNKNOWN, GR_SIDE_LEFT, GR_SIDE_RIGHT } gr_side;

/* One hand in one picture. */
typedef struct {
    /* If set, `space` is in the camera's space. If not, the hand was seen in `image`, and its
     * distance is only as good as a guess of its size. */
    bool measured;
    gr_vec3 space[GR_HAND_JOINTS]; /* metres; if not measured, about any origin, or all 0 */
    gr_vec3 image[GR_HAND_JOINTS]; /* shares of the frame's width, its height, and its width */
    gr_side side;
    gr_calibration calibration; /* what the file says; the size and fx are 0 where it is silent */
} gr_landmarks;

/* Landmarks for many samples. Safe from any thread. */
typedef struct gr_joints gr_joints;

/* A file, a folder, or the word "own" for the field `joints` of each sample's JSON. */
gr_joints *gr_joints_open(const char *path, gr_error *err);
void gr_joints_free(gr_joints *joints);
/* Gives 1 and the sample's landmarks, 0 if it has none or no hand was seen in it, or -1. */
int gr_joints_find(const gr_joints *joints, gr_sample *sample, gr_landmarks *out, gr_error *err);
/* The pictures that the files speak of, in order of name; "own" has none. The result is as above,
 * and *name, which lasts as long as `joints`, is always set. */
size_t gr_joints_count(const gr_joints *joints);
int gr_joints_at(const gr_joints *joints, size_t index, gr_landmarks *out, const char **name,
                 gr_error *err);

/* Replaces *camera, the caller's best knowledge of a frame's, with the landmarks' own if they have
 * one, scaled to that frame. Fails if they were made for a frame of another shape. */
int gr_landmarks_camera(const gr_landmarks *landmarks, gr_camera *camera, gr_error *err);
/* For a frame whose camera is unknown: the landmarks' own, or else the usual one. Measured
 * landmarks would show in the wrong place through a guess, so they must have their own. */
int gr_landmarks_guess_camera(const gr_landmarks *landmarks, int width, int height, gr_camera *out,
                              gr_error *err);
/* The landmarks in the camera's space. */
void gr_landmarks_locate(const gr_landmarks *landmarks, const gr_camera *camera,
                         gr_vec3 joints[GR_HAND_JOINTS]);
/* The side that the file gives, or else the one that the bend of the digits suggests. */
gr_side gr_landmarks_side(const gr_landmarks *landmarks, const gr_vec3 joints[GR_HAND_JOINTS]);
/* The palm in the camera's space, unsmoothed. The origin is the palm's centre, y points to the
 * fingers and z out of the palm. The frame is right-handed for either hand, so x points to the
 * thumb's side of a right hand and away from that of a left one. */
gr_pose gr_palm_pose(const gr_landmarks *landmarks, const gr_camera *camera);

#endif
