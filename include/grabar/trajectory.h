/* Where a camera was: KITTI and TUM files, or positions alone. grabar-poses(5) has the formats, and
 * the rules that pair them with frames. */
#ifndef GRABAR_TRAJECTORY_H
#define GRABAR_TRAJECTORY_H

#include <grabar/clip.h>
#include <grabar/geom.h>

/* Positions are doubles, as a map's coordinates are millions of metres. */
typedef struct {
    double time;
    double position[3];
    gr_pose axes; /* with no origin; the identity if the file has only positions */
} gr_waypoint;

typedef struct {
    char *path;
    gr_waypoint *points;
    size_t count;
    bool timed, oriented;
} gr_trajectory;

/* Leaves *out empty on failure. */
int gr_trajectory_read(gr_trajectory *out, const char *path, gr_error *err);
void gr_trajectory_free(gr_trajectory *trajectory);

typedef enum {
    GR_PAIR_BY_LINE,
    GR_PAIR_BY_LINE_IF_NAMED_SO, /* a frame whose name means another line is an error */
    GR_PAIR_BY_NAME,
    GR_PAIR_BY_TIME,
} gr_pairing;

/* What is known of the frames that a trajectory is for. */
typedef struct {
    gr_input_place first;
    bool numbered;     /* the user has said what numbers them */
    double start_time; /* the file's time at a `time` of 0; NAN if not given */
} gr_frame_facts;

/* Decides from a clip's first frame. It fails where a guess could pair them wrongly. */
int gr_trajectory_pairing(gr_pairing *out, const gr_trajectory *trajectory, gr_sample *first,
                          const gr_frame_facts *facts, gr_error *err);
int gr_trajectory_find(gr_waypoint *out, const gr_trajectory *trajectory, gr_sample *sample,
                       gr_pairing pairing, const gr_frame_facts *facts, gr_error *err);

/* The pose of the camera at `to`, in the frame of the one at `from`. */
gr_pose gr_waypoint_move(const gr_waypoint *from, const gr_waypoint *to);

#endif
