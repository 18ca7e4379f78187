/* Calibrations, trajectories and head poses, in files and as the words of an option. After
 * FILE_MARK come the key and the JSON of a frame to look up. */
#include "fuzz.h"

#include <grabar/headset.h>
#include <grabar/space.h>
#include <grabar/trajectory.h>

static bool read_camera(const char *text, gr_sample *frame)
{
    gr_calibration calibration;
    gr_camera camera;
    if (!SUCCEEDS(gr_calibration_read(&calibration, text, fuzz_error())) ||
        !SUCCEEDS(gr_calibration_fit(&camera, &calibration, 64, 32, fuzz_error())))
        return false;
    REQUIRE(isfinite(camera.fx) && isfinite(camera.fy) && isfinite(camera.cx + camera.cy));
    for (int i = 0; i < GR_DISTORTION_TERMS; i++)
        REQUIRE(isfinite(camera.distortion[i]));
    REQUIRE(gr_sample_set_camera(frame, &camera, fuzz_error()) == 0);
    return true;
}

static bool read_trajectory(const char *path, gr_sample *frame, const char *options)
{
    gr_trajectory trajectory;
    if (!SUCCEEDS(gr_trajectory_read(&trajectory, path, fuzz_error())))
        return false;
    REQUIRE(trajectory.count > 0);
    gr_frame_facts facts = {{number_in(options, "--count ", 9) - 1, 0},
                            strstr(options, "--frame-from"),
                            strstr(options, "--pose-start") ? trajectory.points->time : NAN};
    gr_pairing pairing;
    gr_waypoint point;
    if (SUCCEEDS(gr_trajectory_pairing(&pairing, &trajectory, frame, &facts, fuzz_error())) &&
        SUCCEEDS(gr_trajectory_find(&point, &trajectory, frame, pairing, &facts, fuzz_error()))) {
        gr_pose move = gr_waypoint_move(trajectory.points, &point);
        REQUIRE(isfinite(gr_dot(move.x, move.y)) && isfinite(move.origin.x));
    }
    gr_trajectory_free(&trajectory);
    return true;
}

static bool read_head(const char *text, gr_sample *frame)
{
    gr_head_track *track = gr_head_track_read(text, 90, fuzz_error());
    gr_head head;
    bool good = accepted(track);
    if (good && SUCCEEDS(gr_head_track_at(&head, track, frame, 1, fuzz_error()))) {
        REQUIRE(head.field_of_view > 0 && head.field_of_view < 180);
        REQUIRE(isfinite(gr_head_pose(&head).z.x));
    }
    gr_head_track_free(track);
    return good;
}

bool fuzz_geometry(const uint8_t *data, size_t size)
{
    slice rest = {data, size}, content = take_until(&rest, FILE_MARK);
    char *text = text_of(content), *key = take_line(&rest), *json = take_line(&rest);
    char *options = text_of(rest);
    gr_sample *named = gr_sample_new(key, fuzz_error());
    gr_sample *frame = make_sample(named ? key : "a", json, 2, 1);
    const char *path = put_file("in.txt", content);
    bool good = read_camera(path, frame);
    good |= read_trajectory(path, frame, options);
    good |= read_head(path, frame);
    if (gr_calibration_is_inline(text))
        read_camera(text, frame);
    if (gr_head_track_is_inline(text))
        read_head(text, frame);
    gr_sample_free(frame);
    gr_sample_free(named);
    free(options);
    free(json);
    free(key);
    free(text);
    return good;
}
