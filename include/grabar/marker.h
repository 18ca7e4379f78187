/* ArUco markers: dictionaries, printing, finding them in pictures, and following their poses.
 *
 * All conventions are OpenCV's. Corners run top left, top right, bottom right, bottom left of the
 * upright marker, and are those of its black square; the centre of the top left pixel is (0, 0). A
 * marker's frame has its origin at the centre, x right, y UP and z out of the printed face, so the
 * corners are (-h, h, 0), (h, h, 0), (h, -h, 0) and (-h, -h, 0), with h half its size. */
#ifndef GRABAR_MARKER_H
#define GRABAR_MARKER_H

#include <grabar/geom.h>
#include <grabar/sample.h>

typedef struct {
    int side;  /* bits across, 4 to 7; a black border of one cell surrounds them */
    int count; /* 50, 100, 250 or 1000 */
} gr_dictionary;

/* "6x6_250" or "DICT_6X6_250", in any case. */
int gr_dictionary_parse(gr_dictionary *out, const char *name, gr_error *err);
/* The bits of an id below the count, row by row, with the last in bit 0; 1 is white. */
uint64_t gr_marker_code(gr_dictionary dictionary, int id);
/* A new grey picture of side + 2 + 2 margin cells across, each of `cell` pixels. The margin is
 * white, and a marker needs about one cell of it to be found. */
int gr_marker_draw(gr_image *out, gr_dictionary dictionary, int id, int cell, int margin,
                   gr_error *err);
/* Writes a .pdf, .svg or .png, in which the black square prints `size` metres wide. */
int gr_marker_print(const char *path, gr_dictionary dictionary, int id, float size, gr_error *err);

typedef struct {
    int id;
    gr_vec2 corners[4];
} gr_marker;

/* Keeps its buffers from frame to frame, and nothing else. One thread at a time. */
typedef struct gr_marker_finder gr_marker_finder;

gr_marker_finder *gr_marker_finder_new(gr_dictionary dictionary, gr_error *err);
void gr_marker_finder_free(gr_marker_finder *finder);
/* Gives the number of markers in a picture of any channels, or -1. They come by rising id, the
 * larger first where two share one, and last until the next call. */
int gr_find_markers(gr_marker_finder *finder, const gr_image *image, const gr_marker **markers,
                    gr_error *err);
/* Sets `markers: [{id, corners: [[x, y], ...]}]` in the sample's JSON. */
int gr_sample_set_markers(gr_sample *sample, const gr_marker *markers, int count, gr_error *err);

/* Poses take the marker's frame to the camera's. `size` is the side of the black square. */

gr_vec3 gr_marker_corner(float size, int corner);

typedef struct {
    gr_pose pose;
    float error; /* the corners' root mean square distance from where it puts them, in pixels */
} gr_marker_fit;

/* A flat square fits two poses, mirrored about the line of sight. Gives both, the better first,
 * for any kind of camera; false if the corners are no view of a square's front. */
bool gr_marker_poses(gr_marker_fit fits[2], const gr_marker *marker, float size,
                     const gr_camera *camera);

/* Following a pose through a clip. Each result uses only the frames so far. `time` is in seconds;
 * if it does not rise, the track starts afresh. */

typedef enum {
    GR_TRACK_LOST,    /* no pose: *out is untouched */
    GR_TRACK_SEEN,    /* smoothed */
    GR_TRACK_BRIDGED, /* carried over a dropout of up to half a second */
} gr_track_state;

/* The standard deviations of a source of poses; within a factor of two will do. */
typedef struct {
    float across, along; /* the line of sight, in metres */
    float angle;
} gr_pose_noise;

typedef struct gr_tracker gr_tracker;

gr_tracker *gr_tracker_new(gr_error *err);
void gr_tracker_free(gr_tracker *tracker);
/* Call it between clips, and for every still photo. */
void gr_tracker_reset(gr_tracker *tracker);
/* Call one of these for every frame, with a NULL `marker` or `measured` where there was none. */
gr_track_state gr_track_marker(gr_tracker *tracker, double time, const gr_marker *marker,
                               float size, const gr_camera *camera, gr_pose *out);
/* For any other source, such as hand landmarks. The axes are orthonormal. */
gr_track_state gr_track_pose(gr_tracker *tracker, double time, const gr_pose *measured,
                             gr_pose_noise noise, gr_pose *out);

#endif
