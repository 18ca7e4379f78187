#include <grabar/geom.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void assert_near(gr_vec3 got, gr_vec3 want)
{
    assert_float_equal(gr_distance(got, want), 0, 1e-5);
}

static gr_pose random_pose(gr_rng *rng)
{
    gr_pose pose = gr_pose_at(gr_random_direction(rng));
    return gr_pose_turn(pose, gr_random_direction(rng), gr_rng_uniform(rng, -4, 4));
}

static void turns_are_right_handed(void **state)
{
    (void)state;
    gr_pose pose = gr_pose_turn(gr_pose_at(gr_v3(1, 2, 3)), gr_v3(0, 0, 5), GR_PI / 2);
    assert_near(gr_pose_point(&pose, gr_v3(1, 0, 0)), gr_v3(1, 3, 3));
    pose = gr_pose_turn(gr_pose_at(gr_v3(0, 0, 0)), gr_v3(1, 1, 1), 2 * GR_PI / 3);
    assert_near(gr_pose_point(&pose, gr_v3(1, 2, 3)), gr_v3(3, 1, 2));
}

static void poses_chain_and_invert(void **state)
{
    (void)state;
    gr_rng rng = gr_rng_make(1, 0);
    for (int i = 0; i < 100; i++) {
        gr_pose outer = random_pose(&rng), inner = random_pose(&rng);
        inner.x = gr_scale(inner.x, i % 2 ? -1 : 1);
        gr_pose both = gr_pose_chain(outer, inner), back = gr_pose_inverse(both);
        gr_vec3 point = gr_random_direction(&rng), moved = gr_pose_point(&both, point);
        assert_near(moved, gr_pose_point(&outer, gr_pose_point(&inner, point)));
        assert_near(gr_pose_point(&back, moved), point);
        assert_near(gr_pose_inner(&both, moved), point);
    }
}

static void the_turn_between_poses_is_found_at_any_angle(void **state)
{
    (void)state;
    gr_rng rng = gr_rng_make(2, 0);
    for (int i = 0; i <= 100; i++) {
        gr_pose from = random_pose(&rng);
        gr_vec3 axis = gr_random_direction(&rng);
        float angle = 3.1415f * (float)i / 100;
        gr_vec3 turn = gr_pose_turn_between(from, gr_pose_turn(from, axis, angle));
        assert_near(turn, gr_scale(axis, angle));
    }
}

static void aiming_survives_a_useless_hint(void **state)
{
    (void)state;
    const gr_vec3 hints[] = {{1, 0, 2}, {0, 0, 1}, {0, 0, 0}};
    for (size_t i = 0; i < GR_COUNT(hints); i++) {
        gr_pose pose = gr_pose_aim(gr_v3(0, 0, 0), gr_v3(0, 0, 3), hints[i]);
        assert_near(pose.y, gr_v3(0, 0, 1));
        assert_near(gr_cross(pose.z, pose.x), pose.y);
    }
    assert_near(gr_pose_aim(gr_v3(0, 0, 0), gr_v3(0, 0, 3), hints[0]).z, gr_v3(1, 0, 0));
}

static void the_field_of_view_spans_the_frame(void **state)
{
    (void)state;
    gr_camera camera = gr_camera_make(64, 48, GR_PI / 2);
    assert_near(gr_camera_project(&camera, gr_v3(2, 0, 2)), gr_v3(63.5f, 23.5f, 2));
    assert_near(gr_camera_ray(&camera, -0.5f, 47.5f), gr_v3(-1, 0.75f, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(turns_are_right_handed),
        cmocka_unit_test(poses_chain_and_invert),
        cmocka_unit_test(the_turn_between_poses_is_found_at_any_angle),
        cmocka_unit_test(aiming_survives_a_useless_hint),
        cmocka_unit_test(the_field_of_view_spans_the_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
