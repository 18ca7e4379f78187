#include "route.h"

#include <grabar/json.h>
#include <grabar/space.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Poses that the frames mostly contradict are refused after this many moves, or at a clip's end. */
enum { ENOUGH_MOVES = 10 };

bool gr_open_route(gr_cli *cli, gr_route *route, const gr_io *io)
{
    if (!!route->path + (route->speed != 0) + (route->step != 0) > 1)
        return !gr_misuse(cli, "give only one of --poses, --speed and --step");
    if (route->has_start && !route->path)
        return !gr_misuse(cli, "--pose-start needs --poses");
    if (route->exact && route->speed + route->step != 0)
        return !gr_misuse(cli, "--exact-poses needs poses, and not a speed");
    gr_error err;
    if (route->path && io->output.path && gr_same_file(route->path, io->output.path) &&
        gr_refuse_input(route->path, &err))
        return !gr_report(cli, &err);
    route->facts.numbered = io->input.frame_from;
    route->facts.start_time = route->has_start ? route->facts.start_time : NAN;
    struct stat status;
    route->by_folder = route->path && stat(route->path, &status) == 0 && S_ISDIR(status.st_mode);
    if (route->path && !route->by_folder &&
        gr_trajectory_read(&route->trajectory, route->path, &err) < 0)
        return !gr_report(cli, &err);
    return true;
}

void gr_route_free(gr_route *route)
{
    gr_trajectory_free(&route->trajectory);
}

static bool is_steady(const gr_route *route)
{
    return route->speed + route->step != 0;
}

static bool is_oriented(const gr_route *route)
{
    return route->path ? route->trajectory.oriented : !is_steady(route);
}

static int locate(const gr_route *route, gr_sample *sample, gr_waypoint *out, gr_error *err)
{
    if (route->path)
        return gr_trajectory_find(out, &route->trajectory, sample, route->pairing, &route->facts,
                                  err);
    gr_pose pose = gr_pose_at(gr_v3(0, 0, 0));
    if (is_steady(route)) {
        const cJSON *json = gr_sample_json(sample, err);
        double when = gr_number_in(json, route->speed != 0 ? "time" : "frame");
        *out = (gr_waypoint){.position = {0, 0, when * (route->speed + route->step)}, .axes = pose};
        return isfinite(when) ? 0
                              : gr_fail(err, "it has no time for --speed: give --fps, or --step");
    }
    int found = gr_sample_pose(sample, "camera_pose", &pose, err);
    *out = (gr_waypoint){.position = {pose.origin.x, pose.origin.y, pose.origin.z},
                         .axes = gr_pose_aim(gr_v3(0, 0, 0), pose.y, pose.z)};
    if (!found)
        return gr_fail(err, "the camera's motion is not known: give --poses, --speed or --step");
    return found < 0 ? -1 : 0;
}

static int read_clips_poses(gr_route *route, gr_sample *sample, gr_error *err)
{
    char *clip = gr_sample_field(sample, "clip", err);
    char *path = clip ? gr_format(err, "%s/%s.txt", route->path, clip) : NULL;
    gr_trajectory_free(&route->trajectory);
    int rc = path ? gr_trajectory_read(&route->trajectory, path, err) : -1;
    free(clip);
    free(path);
    return rc;
}

/* The samples' own poses stay as they are. */
static int set_pose(const gr_route *route, gr_sample *sample, gr_error *err)
{
    bool own = !route->path && !is_steady(route);
    return own ? 0 : gr_sample_set_pose(sample, "camera_pose", &route->travelled, err);
}

int gr_route_start(gr_route *route, gr_sample *sample, gr_error *err)
{
    if (route->by_folder && read_clips_poses(route, sample, err) < 0)
        return -1;
    if (route->path && !route->by_folder && route->used)
        return gr_fail(err,
                       "it starts a second clip, and '%s' is for one: give --poses a folder "
                       "with a CLIP.txt for each",
                       route->path);
    if (route->path && route->exact && !route->trajectory.oriented)
        return gr_fail(err, "--exact-poses needs rotations, and '%s' has none",
                       route->trajectory.path);
    if ((route->path && gr_trajectory_pairing(&route->pairing, &route->trajectory, sample,
                                              &route->facts, err) < 0) ||
        locate(route, sample, &route->first, err) < 0)
        return -1;
    route->used = true;
    route->last = route->first;
    route->travelled = gr_pose_at(gr_v3(0, 0, 0));
    route->judged = route->contradicted = 0;
    return set_pose(route, sample, err);
}

int gr_route_move(gr_route *route, gr_sample *sample, gr_move *out, gr_error *err)
{
    gr_waypoint here;
    if (locate(route, sample, &here, err) < 0)
        return -1;
    *out = (gr_move){.pose = gr_waypoint_move(&route->last, &here),
                     .known = !is_oriented(route) ? GR_KNOWN_DISTANCE
                              : route->exact      ? GR_KNOWN_EXACTLY
                                                  : GR_KNOWN_ROUGHLY};
    route->last = here;
    return 0;
}

int gr_route_end(const gr_route *route, gr_error *err)
{
    if (2 * route->contradicted <= route->judged)
        return 0;
    return gr_fail(
        err,
        "the frames contradict %s%s%s in %d of %d moves: poses are camera to world, with "
        "x right, y down and z forward; check that and the camera, or give the "
        "positions alone",
        route->path ? "'" : "", route->path ? route->trajectory.path : "camera_pose",
        route->path ? "'" : "", route->contradicted, route->judged);
}

int gr_route_arrive(gr_route *route, gr_sample *sample, const gr_move *move, gr_error *err)
{
    route->judged += move->judged;
    route->contradicted += move->contradicted;
    if (route->judged >= ENOUGH_MOVES && gr_route_end(route, err) < 0)
        return -1;
    gr_pose chained = gr_pose_chain(route->travelled, move->pose);
    route->travelled = is_oriented(route) ? gr_waypoint_move(&route->first, &route->last)
                                          : gr_pose_aim(chained.origin, chained.y, chained.z);
    return set_pose(route, sample, err);
}
