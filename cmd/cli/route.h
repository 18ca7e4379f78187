/* The options that say how the camera moves, and its way through a clip; see grabar-depth(1). */
#ifndef GRABAR_CLI_ROUTE_H
#define GRABAR_CLI_ROUTE_H

#include "cli.h"

#include <grabar/depth.h>
#include <grabar/trajectory.h>

/* {0} before parsing. */
typedef struct {
    const char *path;
    double speed, step;
    bool exact, has_start;
    gr_frame_facts facts;
    /* Of the clip in hand. */
    gr_trajectory trajectory;
    gr_pairing pairing;
    gr_waypoint first, last;
    gr_pose travelled; /* from the last camera to the first */
    int judged, contradicted;
    bool by_folder, used;
} gr_route;

#define GR_ROUTE_OPTIONS(route)                                                         \
    GR_PATH(0, "poses", &(route)->path,                                                 \
            "a KITTI or TUM file, positions, or a folder of CLIP.txt"),                 \
        GR_DOUBLE(0, "pose-start", &(route)->facts.start_time,                          \
                  "the file's time at the clip's 0 s", .value = "SECONDS",              \
                  .given = &(route)->has_start),                                        \
        GR_FLAG(0, "exact-poses", &(route)->exact,                                      \
                "neither correct nor check them by the frames"),                        \
        GR_DOUBLE(0, "speed", &(route)->speed, "or a steady speed, in metres a second", \
                  .min = 1e-6, .max = 1e4),                                             \
        GR_DOUBLE(0, "step", &(route)->step, "or in metres a frame", .min = 1e-6, .max = 1e4)

/* Call it after gr_parse. On false, it has said why: exit with cli->status. */
bool gr_open_route(gr_cli *cli, gr_route *route, const gr_io *io);
void gr_route_free(gr_route *route);

/* For each clip: start at its first sample. For each later one, ask what is known of the move to
 * it, and arrive by the move that was found. Starting and arriving set `camera_pose`. */
int gr_route_start(gr_route *route, gr_sample *sample, gr_error *err);
int gr_route_move(gr_route *route, gr_sample *sample, gr_move *out, gr_error *err);
int gr_route_arrive(gr_route *route, gr_sample *sample, const gr_move *move, gr_error *err);
int gr_route_end(const gr_route *route, gr_error *err);

#endif
