#include <grabar/calibration.h>
#include <grabar/file.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static const gr_camera WEBCAM = {640,     480, 600.5f,     610,
                                 322.25f, 236, GR_PINHOLE, {-0.25f, 0.1f, 1e-3f, -2e-3f, 0.01f}};

static void assert_pixel(const gr_camera *camera, gr_vec3 point, float column, float row)
{
    gr_vec2 pixel;
    assert_true(gr_camera_pixel(camera, point, &pixel));
    assert_true(hypotf(pixel.x - column, pixel.y - row) < 2e-3f);
}

static void lenses_bend_as_their_formulas_say(void **state)
{
    (void)state;
    gr_camera camera = {200, 200, 100, 100, 0, 0, GR_PINHOLE, {-0.2f, 0, 0.01f}};
    assert_pixel(&camera, gr_v3(1, 0, 2), 47.5f, 0.25f);
    gr_vec2 pixel;
    assert_false(gr_camera_pixel(&camera, gr_v3(0, 0, -1), &pixel));
    assert_false(gr_camera_pixel(&camera, gr_v3(2.2f, 0, 1), &pixel)); /* would fold back to 7 */
    camera = (gr_camera){200, 200, 100, 100, 0, 0, GR_FISHEYE, {0.1f}};
    assert_pixel(&camera, gr_v3(0, sinf(2), cosf(2)), 0, 280);
    camera = gr_camera_360(400, 200);
    assert_pixel(&camera, gr_v3(0, 0, 1), 199.5f, 99.5f);
    assert_pixel(&camera, gr_v3(1, 1, 0), 299.5f, 149.5f);
}

static void directions_lead_back_to_their_pixels(void **state)
{
    (void)state;
    const gr_camera cameras[] = {
        WEBCAM,
        gr_camera_make(640, 480, 1),
        gr_camera_360(640, 480),
        {640, 480, 400, 400, 320, 240, GR_PINHOLE, {2, 0.5f, 0, 0, 0.01f, 2.4f, 1, 0.1f, 1e-3f}},
        {640, 480, 220, 220, 320, 240, GR_FISHEYE, {-0.02f, 0.01f, -0.002f, 1e-4f}},
    };
    gr_rng rng = gr_rng_make(1, 0);
    for (size_t i = 0; i < 500; i++) {
        const gr_camera *camera = &cameras[i % GR_COUNT(cameras)];
        float column = gr_rng_uniform(&rng, 0, 639), row = gr_rng_uniform(&rng, 2, 477);
        gr_vec3 direction = gr_camera_direction(camera, column, row);
        assert_true(fabsf(gr_length(direction) - 1) < 1e-5f);
        assert_pixel(camera, direction, column, row);
        gr_camera half = gr_camera_resize(camera, 320, 240);
        assert_pixel(&half, direction, column / 2 - 0.25f, row / 2 - 0.25f);
    }
}

static void homographies_take_a_square_there_and_back(void **state)
{
    (void)state;
    const gr_vec2 corners[] = {{10, 20}, {90, 5}, {70, 60}, {25, 50}};
    gr_homography map;
    assert_true(gr_homography_of_square(&map, corners));
    gr_homography back = gr_homography_inverse(&map), same = gr_homography_chain(&back, &map);
    for (int i = 0; i < 4; i++) {
        gr_vec2 point = gr_homography_point(&map, i == 1 || i == 2, i >= 2);
        assert_true(hypotf(point.x - corners[i].x, point.y - corners[i].y) < 1e-4f);
    }
    for (int i = 0; i < 9; i++)
        assert_true(fabs(same.m[i] - (i % 4 == 0)) < 1e-12);
    assert_false(gr_homography_of_square(&map, (gr_vec2[]){{0, 0}, {1, 1}, {2, 2}, {0, 5}}));
}

static void symmetric_systems_are_solved(void **state)
{
    (void)state;
    double a[] = {4, 2, 0, 2, 5, 1, 0, 1, 3}, b[] = {8, 15, 11};
    assert_true(gr_solve_symmetric(a, b, 3, 1));
    assert_true(fabs(b[0] - 1) + fabs(b[1] - 2) + fabs(b[2] - 3) < 1e-12);
    assert_true(fabs(a[0] * a[4] * a[8] - 44) < 1e-12);
    assert_false(gr_solve_symmetric((double[]){1, 2, 2, 1}, b, 2, 1));
}

static int read_file(gr_camera *out, const char *text, size_t size, gr_error *err)
{
    char path[] = "/tmp/grabar-camera-XXXXXX";
    close(mkstemp(path));
    gr_calibration calibration;
    assert_int_equal(gr_file_write(path, text, size, GR_NO_SYNC, err), 0);
    int rc = gr_calibration_read(&calibration, path, err);
    unlink(path);
    return rc < 0 ? -1 : gr_calibration_fit(out, &calibration, 640, 480, err);
}

#define K "600.5, 0., 3.2225e+02, 0., 610., 236., 0., 0., 1."
#define D "-0.25, 0.1, 1e-3, -2e-3, 0.01"
#define ROWS "[[600.5, 0, 322.25], [0, 610, 236], [0, 0, 1]]"

static void calibrations_read_the_same_in_every_form(void **state)
{
    (void)state;
    const char *const files[] = {
        "%YAML:1.0\ntime: \"M\xe4r 3\"\ncamera_matrix: !!opencv-matrix\n   rows: 3\n   cols: 3\n   "
        "dt: d\n"
        "   data: [ " K " ]\ndistCoeffs: !!opencv-matrix\n   data: [ " D " ]\nerror: .Nan\n",
        "\xef\xbb\xbfimage_width: 640\r\nimage_height: 480\r\ncamera_matrix:\r\n  data: [" K "]\r\n"
        "distortion_model: plumb_bob\r\ndistortion_coefficients:\r\n  data: [" D "]\r\n",
        "cam0:\n  camera_model: pinhole\n  intrinsics: [1201, 1220, 645, 472.5]\n"
        "  resolution: [1280, 960]\n  distortion_coeffs: [" D "]\n",
        "<?xml version=\"1.0\"?>\n<opencv_storage><cameraResolution>\n 640 480</cameraResolution>"
        "<Camera_Matrix type_id=\"opencv-matrix\"><rows>3</rows><data>600.5 0. 322.25\n0. 610. "
        "236. "
        "0. 0. 1.</data></Camera_Matrix><D>-0.25 0.1 1e-3 -2e-3 0.01</D></opencv_storage>",
        "{\n// flags\n\"mtx\": " ROWS ", \"dist\": [[" D "]]}",
        "{\"intrinsic_matrix\": [600.5, 0, 0, 0, 610, 0, 322.25, 236, 1], \"D\": [" D "]}",
        "Camera.fx: 600.5\nCamera.fy: 610\nCamera.cx: 322.25\nCamera.cy: 236\nCamera.k1: -0.25\n"
        "Camera.k2: 0.1\nCamera.p1: 1e-3\nCamera.p2: -2e-3\nCamera.k3: 0.01\n",
        "fy,fx,cx,cy,k1,k2,p1,p2,k3\r\n610,600.5,322.25,236," D "\r\n",
        "My "
        "webcam\n\n;Name;FX;FY;CX;CY;K1;K2;P1;P2;K3\n0;left;600,5;610;322,25;236;-0,25;0,1;0,001;-"
        "0,002;0,01\n",
        "# fy fx cx cy k1 k2 p1 p2 k3\n6.1e+02 6.005e+02 322.25 236 -0.25 0.1 1e-3 -2e-3 0.01\n",
        "fx fy cx cy\n600.5 610 322.25 236\nk1 k2 p1 p2\n-0.25 0.1 1e-3 -2e-3\nk3 0.01\n",
        "# fx, fy, cx, cy\nintrinsics: [600.5, 610, 322.25, 236]\nD: [" D "]\n",
    };
    for (size_t i = 0; i < 2 * GR_COUNT(files); i++) {
        const char *text = files[i / 2];
        char wide[1024] = "\xff\xfe";
        for (size_t j = 0; text[j]; j++)
            wide[2 + 2 * j] = text[j];
        bool utf16 = i % 2 && *text != '\xef';
        gr_camera camera;
        gr_error err;
        if (read_file(&camera, utf16 ? wide : text, utf16 ? 2 + 2 * strlen(text) : strlen(text),
                      &err) < 0)
            fail_msg("%zu: %s", i, err.message);
        assert_memory_equal(&camera, &WEBCAM, sizeof camera);
    }
}

static void numbers_read_the_same_inline_and_in_a_file(void **state)
{
    (void)state;
    const char *const texts[] = {"600.5 610 322.25 236",
                                 "600.5,610,322.25,236",
                                 ROWS,
                                 "600,5;0;322,25\n0;610;236\n0;0;1\n",
                                 K,
                                 "600.5 0 322.25 9\n0 610 236 0\n0 0 1 0\n",
                                 "300.25 305 160.875 117.75 320 240",
                                 "cx=322.25 cy=236 fx=600.5 fy=610"};
    gr_camera want = WEBCAM, camera;
    memset(want.distortion, 0, sizeof want.distortion);
    for (size_t i = 0; i < GR_COUNT(texts); i++) {
        gr_error err;
        gr_calibration calibration;
        assert_int_equal(gr_calibration_read(&calibration, texts[i], &err), 0);
        assert_int_equal(gr_calibration_fit(&camera, &calibration, 640, 480, &err), 0);
        assert_memory_equal(&camera, &want, sizeof camera);
        assert_int_equal(read_file(&camera, texts[i], strlen(texts[i]), &err), 0);
        assert_memory_equal(&camera, &want, sizeof camera);
    }
}

#define PROJECTION(shift) "600.5 0 322.25 " shift " 0 610 236 0.1 0 0 1 0.006\n"

static void kitti_calibrations_give_their_shared_lens(void **state)
{
    (void)state;
    const char *const files[] = {
        "P0: " PROJECTION("0") "P1: " PROJECTION("-380") "P2: " PROJECTION(
            "47") "Tr: 0 -1 0 0 0 0 -1 0 1 0 0 0\n",
        "calib_time: 09-Jan-2012 13:57:47\nS_02: 1392 512\nK_02: 959 0 696 0 957 224 0 0 1\n"
        "D_02: -0.37 0.2 0 0 -0.07\nP_rect_02: " PROJECTION("47") "P_rect_03: " PROJECTION("-333"),
        "P2: " PROJECTION("47")};
    gr_camera want = WEBCAM, camera;
    memset(want.distortion, 0, sizeof want.distortion);
    for (size_t i = 0; i < GR_COUNT(files); i++) {
        gr_error err;
        if (read_file(&camera, files[i], strlen(files[i]), &err) < 0)
            fail_msg("%zu: %s", i, err.message);
        assert_memory_equal(&camera, &want, sizeof camera);
    }
}

static void doubtful_calibrations_are_refused_with_the_cause(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"", "empty"},
        {"P0: " PROJECTION("0") "P1: 700 0 320 0 0 700 240 0 0 0 1 0", "projections differ"},
        {"600 600 320", "not 3 numbers"},
        {"600,512 601,498 320 240", "decimal"},
        {"fx,fy,cx,cy\n600,600,320,240\n610,610,320,240", "second camera"},
        {"600 600 nan 240", "finite"},
        {"0.9 1.2 0.5 0.5", "in pixels"},
        {"900 900 640 360 1280 720", "1280x720"},
        {"900 900 640 360", "WIDTH HEIGHT"},
        {"360", "twice as wide"},
        {"600 30 320 0 600 240 0 0 1", "skew"},
        {"K: [" K "]\nD: [0,0,0,0,0,0,0,0,0,0,0,0,0.1,0]", "tilted"},
        {"K: [" K "]\nradial_distortion: [0.1, 0.2]", "radial_distortion"},
        {"K: [" K "]\ncamera_model: omni", "omni"},
        {"K: [" K "]\nimage_width: 640", "no size"},
        {"left:\n  K: [" K "]\nright:\n  K: [" K "]", "2 cameras"},
        {"K: [" K, "not YAML"},
        {"<a><K>1</a>", "mismatched tag"},
        {"{\"fx\": 600", "not JSON"},
        {"{\"fx\": 600}", "'cy'"},
        {"a: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nested"},
        {"PK\3\4", "NumPy"},
    };
    for (size_t i = 0; i < GR_COUNT(cases); i++) {
        gr_camera camera;
        gr_error err = {""};
        if (read_file(&camera, cases[i][0], strlen(cases[i][0]), &err) == 0 ||
            !strstr(err.message, cases[i][1]))
            fail_msg("'%s' gave '%s'", cases[i][0], err.message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lenses_bend_as_their_formulas_say),
        cmocka_unit_test(directions_lead_back_to_their_pixels),
        cmocka_unit_test(homographies_take_a_square_there_and_back),
        cmocka_unit_test(symmetric_systems_are_solved),
        cmocka_unit_test(calibrations_read_the_same_in_every_form),
        cmocka_unit_test(numbers_read_the_same_inline_and_in_a_file),
        cmocka_unit_test(kitti_calibrations_give_their_shared_lens),
        cmocka_unit_test(doubtful_calibrations_are_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
