#include "paths.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static gr_error err;

static float angle_between(const gr_pose *a, const gr_pose *b)
{
    return gr_length(gr_pose_turn_between(*a, *b));
}

static void exact_corners_give_the_pose_through_any_lens(void **state)
{
    (void)state;
    const gr_camera cameras[] = {
        {640, 480, 500, 520, 330, 235, GR_PINHOLE, {-0.3f, 0.1f, 0.002f}},
        {640, 480, 250, 250, 320, 240, GR_FISHEYE, {0.02f}},
        gr_camera_360(4096, 2048),
    };
    gr_rng rng = gr_rng_make(1, 0);
    for (size_t i = 0; i < 150; i++) {
        const gr_camera *camera = &cameras[i % 3];
        path_luck luck = draw_luck(&rng);
        path p = {.distance = 0.3f, .tilt = gr_rng_uniform(&rng, 0, 55 * DEGREE), .sway = 0.06f};
        gr_pose pose = pose_on(&p, &luck, 0), aside = gr_pose_at(gr_v3(0, 0, 0));
        if (camera->model == GR_EQUIRECTANGULAR)
            pose = gr_pose_chain(gr_pose_turn(aside, gr_v3(0, 1, 0), (float)i), pose);
        gr_marker marker = see_marker(camera, &pose, 0, &rng);
        gr_marker_fit fits[2];
        assert_true(gr_marker_poses(fits, &marker, MARKER_SIZE, camera));
        assert_true(fits[0].error < 0.002f && fits[0].error <= fits[1].error);
        assert_true(gr_distance(fits[0].pose.origin, pose.origin) < 2e-5f);
        assert_true(angle_between(&fits[0].pose, &pose) < 0.1f * DEGREE);
        gr_marker behind = {
            0, {marker.corners[1], marker.corners[0], marker.corners[3], marker.corners[2]}};
        assert_false(gr_marker_poses(fits, &behind, MARKER_SIZE, camera));
    }
}

/* It prints the table of grabar-camera(5). */
static void tracks_are_steady_and_prompt_and_do_not_flip(void **state)
{
    (void)state;
    const struct {
        const char *name;
        path path;
        double jitter; /* at most, as a share of single frames' */
    } cases[] = {
        {"at rest, 0.4 m", {.distance = 0.4f, .tilt = 30 * DEGREE}, 0.2},
        {"at rest, 1 m", {.distance = 1, .tilt = 30 * DEGREE}, 0.05},
        {"slow, 0.5 m",
         {.distance = 0.5f,
          .tilt = 20 * DEGREE,
          .sway = 0.08f,
          .swing = 25 * DEGREE,
          .hertz = 0.2f},
         0.3},
        {"halting, 0.6 m",
         {.distance = 0.6f,
          .tilt = 20 * DEGREE,
          .sway = 0.1f,
          .swing = 30 * DEGREE,
          .hertz = 0.4f,
          .halting = true},
         0.5},
        {"quick, 0.5 m",
         {.distance = 0.5f,
          .tilt = 20 * DEGREE,
          .sway = 0.12f,
          .swing = 35 * DEGREE,
          .hertz = 1.2f},
         0.9},
        {"through head-on, 0.8 m",
         {.distance = 0.8f, .sway = 0.03f, .swing = 40 * DEGREE, .hertz = 0.3f},
         0.2},
    };
    for (size_t i = 0; i < GR_COUNT(cases); i++) {
        tally tracked, single;
        path p = cases[i].path;
        p.noise = 0.2f;
        assert_int_equal(follow_path(&tracked, &single, &p, 10, 7), 0);
        print_message("%s: %.1f (%.1f) mm, %.1f (%.1f) degrees, jitter %.1f (%.1f) mm, %d (%d) "
                      "flips, lag %.0f ms\n",
                      cases[i].name, 1e3 * tracked.place, 1e3 * single.place, tracked.turn / DEGREE,
                      single.turn / DEGREE, 1e3 * tracked.jitter, 1e3 * single.jitter,
                      tracked.flips, single.flips, 1e3 * tracked.lag);
        assert_int_equal(tracked.flips, 0);
        assert_true(tracked.place < single.place && tracked.turn < single.turn);
        assert_true(tracked.jitter < cases[i].jitter * single.jitter);
        assert_true(fabs(tracked.lag) < 0.5 / 30);
    }
}

static void short_dropouts_are_bridged_and_long_ones_lost(void **state)
{
    (void)state;
    path p = {0.5f, 30 * DEGREE, 0.08f, 20 * DEGREE, 0.3f, .noise = 0.2f, .dropout = 6};
    tally tracked, single;
    assert_int_equal(follow_path(&tracked, &single, &p, 3, 1), 0);
    assert_true(tracked.place < 0.005 && tracked.flips == 0);
    p.dropout = 20; /* 15 frames are half a second */
    assert_int_equal(follow_path(&tracked, &single, &p, 1, 1), 6 * 5);
}

static void corners_that_are_always_a_little_out_cause_no_flips(void **state)
{
    (void)state;
    path p = {.distance = 0.7f, .tilt = 30 * DEGREE, .noise = 0.05f, .bias = 0.2f};
    tally tracked, single;
    assert_int_equal(follow_path(&tracked, &single, &p, 8, 1), 0);
    assert_true(tracked.flips == 0 && tracked.turn < 2 * DEGREE);
}

static void a_wrong_start_is_put_right_and_a_leap_is_followed(void **state)
{
    (void)state;
    gr_tracker *tracker = gr_tracker_new(&err);
    gr_camera camera = gr_camera_make(640, 480, 60 * DEGREE);
    gr_rng rng = gr_rng_make(2, 0);
    path_luck luck = draw_luck(&rng);
    gr_pose got, want = pose_on(&(path){.distance = 0.7f, .tilt = 30 * DEGREE}, &luck, 0);
    gr_marker_fit fits[2];
    gr_marker marker = see_marker(&camera, &want, 0, &rng);
    assert_true(gr_marker_poses(fits, &marker, MARKER_SIZE, &camera));
    for (int frame = 0; frame <= 16; frame++) {
        want.origin.x += frame == 16 ? 0.25f : 0;
        marker = see_marker(&camera, frame ? &want : &fits[1].pose, 0.1f, &rng);
        assert_int_equal(
            gr_track_marker(tracker, frame / 30.0, &marker, MARKER_SIZE, &camera, &got),
            GR_TRACK_SEEN);
        if (frame == 0 || frame == 15)
            assert_int_equal(angle_between(&got, &want) < 3 * DEGREE, frame == 15);
    }
    assert_true(gr_distance(got.origin, want.origin) < 0.01f);
    /* Time that does not rise is another clip. */
    assert_int_equal(gr_track_marker(tracker, 0, NULL, MARKER_SIZE, &camera, &got), GR_TRACK_LOST);
    gr_tracker_free(tracker);
}

static void poses_from_elsewhere_are_smoothed_past_a_glitch(void **state)
{
    (void)state;
    const gr_pose_noise noise = {0.002f, 0.01f, 2 * DEGREE};
    const path p = {0.5f, 20 * DEGREE, 0.08f, 25 * DEGREE, .hertz = 0.2f};
    gr_tracker *tracker = gr_tracker_new(&err);
    gr_rng rng = gr_rng_make(3, 0);
    path_luck luck = draw_luck(&rng);
    tally tracked = {0}, single = {0};
    for (int frame = 0; frame < 200; frame++) {
        float time = (float)frame / 30;
        gr_pose want = pose_on(&p, &luck, time), before = pose_on(&p, &luck, time - 0.01f), got;
        gr_pose seen = gr_pose_turn(want, gr_random_direction(&rng), 1.7f * noise.angle);
        seen.origin = gr_along(seen.origin, gr_random_direction(&rng), 1.7f * noise.across);
        seen.origin =
            gr_along(seen.origin, gr_unit(seen.origin), noise.along * gr_rng_normal(&rng));
        add_frame(&single, &seen, &want, &before, frame > 10);
        seen.origin.y += frame == 100 ? 0.3f : 0;
        assert_int_equal(gr_track_pose(tracker, time, &seen, noise, &got),
                         frame == 100 ? GR_TRACK_BRIDGED : GR_TRACK_SEEN);
        add_frame(&tracked, &got, &want, &before, frame > 10);
    }
    close_tally(&tracked);
    close_tally(&single);
    assert_true(tracked.place < 0.6 * single.place && tracked.jitter < 0.4 * single.jitter);
    assert_true(fabs(tracked.lag) < 1.0 / 30);
    gr_tracker_free(tracker);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_corners_give_the_pose_through_any_lens),
        cmocka_unit_test(tracks_are_steady_and_prompt_and_do_not_flip),
        cmocka_unit_test(short_dropouts_are_bridged_and_long_ones_lost),
        cmocka_unit_test(corners_that_are_always_a_little_out_cause_no_flips),
        cmocka_unit_test(a_wrong_start_is_put_right_and_a_leap_is_followed),
        cmocka_unit_test(poses_from_elsewhere_are_smoothed_past_a_glitch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
