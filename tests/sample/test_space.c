#include <grabar/space.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static void cameras_and_poses_come_back_exactly(void **state)
{
    (void)state;
    gr_error err;
    gr_sample *sample = gr_sample_new("a", &err);
    const gr_camera cameras[] = {
        gr_camera_make(64, 48, 1),
        gr_camera_360(64, 48),
        {64, 48, 30, 31, 5, 40, GR_FISHEYE, {0.1f}},
        {64, 48, 60, 61, 30, 20, GR_PINHOLE, {0.1f, [8] = 1e-7f}},
    };
    gr_camera camera;
    assert_int_equal(gr_sample_camera(sample, 64, 48, &camera, &err), 0);
    for (size_t i = 0; i < GR_COUNT(cameras); i++) {
        assert_int_equal(gr_sample_set_camera(sample, &cameras[i], &err), 0);
        assert_int_equal(gr_sample_camera(sample, 64, 48, &camera, &err), 1);
        assert_memory_equal(&camera, &cameras[i], sizeof camera);
        assert_int_equal(gr_sample_camera(sample, 48, 64, &camera, &err), -1);
    }
    gr_pose pose = gr_pose_turn(gr_pose_at(gr_v3(0.1f, 2, 3)), gr_v3(1, 2, 3), 1), back;
    assert_int_equal(gr_sample_set_pose(sample, "pose", &pose, &err), 0);
    assert_int_equal(gr_sample_pose(sample, "pose", &back, &err), 1);
    assert_memory_equal(&back, &pose, sizeof pose);
    assert_int_equal(gr_sample_set_pose(sample, "pose", NULL, &err), 0);
    assert_int_equal(gr_sample_pose(sample, "pose", &back, &err), 0);
    gr_sample_free(sample);
}

static void only_matrices_by_rows_are_poses(void **state)
{
    (void)state;
    const struct {
        const char *json;
        int result;
    } cases[] = {
        {"[[0,-1,0,1],[1,0,0,2],[0,0,1,3]]", 1},
        {"[0,-1,0,1, 1,0,0,2, 0,0,1,3, 0,0,0,1]", 1},
        {"null", 0},
        {"[0,1,0,0, -1,0,0,0, 0,0,1,0, 1,2,3,1]", -1},
        {"[[0,1,0],[-1,0,0],[0,0,1],[1,2,3]]", -1},
        {"[0,0,0,1, 0,0,0,2, 0,0,0,3]", -1},
        {"\"sitting\"", -1},
    };
    gr_error err;
    gr_sample *sample = gr_sample_new("a", &err);
    for (size_t i = 0; i < GR_COUNT(cases); i++) {
        gr_pose pose;
        assert_int_equal(gr_sample_set_json(sample, "pose", cJSON_Parse(cases[i].json), &err), 0);
        assert_int_equal(gr_sample_pose(sample, "pose", &pose, &err), cases[i].result);
        if (cases[i].result == 1)
            assert_true(gr_distance(gr_pose_point(&pose, gr_v3(1, 0, 0)), gr_v3(1, 3, 3)) == 0);
    }
    gr_sample_free(sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cameras_and_poses_come_back_exactly),
        cmocka_unit_test(only_matrices_by_rows_are_poses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
