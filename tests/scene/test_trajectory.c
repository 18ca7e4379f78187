#include "../sample/scratch.h"

#include <grabar/trajectory.h>

static int read_text(gr_trajectory *out, const char *text)
{
    OK(gr_file_write("poses.txt", text, strlen(text), GR_NO_SYNC, &err) == 0);
    return gr_trajectory_read(out, "poses.txt", &err);
}

static void assert_near(gr_vec3 got, gr_vec3 want)
{
    if (!(gr_distance(got, want) < 1e-4f))
        fail_msg("(%g %g %g) is not (%g %g %g)", got.x, got.y, got.z, want.x, want.y, want.z);
}

/* Far from the origin, the camera goes half a metre forward and turns a quarter to the right. */
static void every_form_gives_the_same_move(void **state)
{
    (void)state;
    const char *const files[] = {
        "1 0 0 7 0 1 0 0 0 0 1 5400000\n0 0 1 7 0 1 0 0 -1 0 0 5.4000005e+06\n",
        "1 0 0 7 0 1 0 0 0 0 1 1 0 0 0 1\r0 0 1 7 0 1 0 0 -1 0 0 1.5 0 0 0 1",
        ",,1,0,0,7,0,1,0,0,0,0,1,1\n,,0,0,1,7,0,1,0,0,-1,0,0,1.5\n",
        "3 1 0 0 7 0 1 0 0 0 0 1 1\n4 0 0 1 7 0 1 0 0 -1 0 0 1.5\n",
        "# ground truth\n# timestamp tx ty tz qx qy qz qw\n1.5 7 0 1 0 0 0 1\n\n"
        "2.5 7 0 1.5 0 0.70710678 0 0.70710678 # last\n",
        "\xef\xbb\xbfMy drive, day "
        "2\r\n\r\n7;0;1;0;0;0;1;\r\n;;;\r\n7;0;1,5;0;-0,70710678;0;-0,70710678;\r\n",
        "#timestamp [ns],p_RS_R_x [m],p_RS_R_y [m],p_RS_R_z [m],q_RS_w [],q_RS_x [],q_RS_y "
        "[],q_RS_z [],v\n"
        "1403636580838555648,7,0,1,1,0,0,0,fast\n1403636580938555648,7,0,1.5,0.70710678,0,0."
        "70710678,0,fast\n",
        "\"QW\",\"QX\",\"QY\",\"QZ\",\"X\",\"Y\",\"Z\"\n\"1\",\"0\",\"0\",\"0\",\"7\",\"0\",\"1\"\n"
        "\"0.70710678\",\"0\",\"0.70710678\",\"0\",\"7\",\"0\",\"1.5\"\n",
        "# columns: time [s] x y z qw qx qy qz\n0 7 0 1 1 0 0 0\n1 7 0 1.5 0.70710678 0 0.70710678 "
        "0\n",
        ",x_mm,y_mm,z_mm,qx,qy,qz,qw,note\n0,7,0,1000,0,0,0,1,\n1,7,0,1500,0,0.70710678,0,0."
        "70710678,turn\n",
        "z;y;x;qx;qy;qz;qw\ncm;cm;cm;;;;\n100;0;7;0;0;0;1\n150;0;7;0;0,70710678;0;0,70710678\n",
        "%time,field.header.frame_id,field.pose.position.x,field.pose.position.y,field.pose."
        "position.z,"
        "field.pose.orientation.x,field.pose.orientation.y,field.pose.orientation.z,field.pose."
        "orientation.w\n"
        "1403636580838555648,map,7,0,1,0,0,0,1\n1403636580938555648,map,7,0,1.5,0,0.70710678,0,0."
        "70710678\n",
    };
    for (size_t i = 0; i < GR_COUNT(files); i++) {
        gr_trajectory t;
        OK(read_text(&t, files[i]) == 0);
        assert_true(t.count == 2 && t.oriented);
        gr_pose move = gr_waypoint_move(&t.points[0], &t.points[1]);
        assert_near(move.origin, gr_v3(0, 0, 0.5f));
        assert_near(move.z, gr_v3(1, 0, 0));
        assert_near(move.y, gr_v3(0, 1, 0));
        gr_trajectory_free(&t);
    }
}

static void positions_have_no_rotation(void **state)
{
    (void)state;
    const char *const files[] = {"[1. 2. 3.]\n[1. 5. 7.]\n", "(0.1, 1, 2, 3)\n(0.2, 1, 5, 7)\n",
                                 "1 2 3\n1 5 7\n", ";1;2;3\n;1;5;7\n",
                                 "frame\tx\ty\tz\tyaw\n0\t1\t2\t3\t9\n1\t1\t5\t7\t9\n"};
    for (size_t i = 0; i < GR_COUNT(files); i++) {
        gr_trajectory t;
        OK(read_text(&t, files[i]) == 0);
        assert_true(!t.oriented && t.timed == (i == 1));
        assert_near(gr_waypoint_move(&t.points[0], &t.points[1]).origin, gr_v3(0, 3, 4));
        gr_trajectory_free(&t);
    }
}

static void doubtful_files_are_refused_with_the_line(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"", "empty"},
        {"x y z\n", "no line of numbers"},
        {"1 2 3 4 5\n", "not 5"},
        {"1 2 3\n\n1 2\n", "line 3: it has 2 values"},
        {"1 2 3\n1 nan 3\n", "line 2: 'nan' is not a number"},
        {"1,2,3\n#N/A,2,3\n", "line 2: '#N/A' is not a number"},
        {"1 0 0 0 1 0 0 0 1 4 5 6\n", "not the rows of a rotation"},
        {"1 0 0 0 0 1 0 0 0 0 -1 0\n", "not the rows of a rotation"},
        {"1 0 0 0\n0 1 0 0\n0 0 1 0\n", "one line"},
        {",1,2,3\n1,1,2,4\n", "line 2: column 1 is empty in the lines before"},
        {"x,y,z\n0,1,2,3\n", "heading"},
        {"#N/A,#N/A,#N/A\n1,2,3\n", "line 1: '#N/A' is not a number"},
        {"1,2,(3)\n", "'(3)' is not a number"},
        {"t,x,y,z\n0,1,,3\n", "line 2: column 3 is empty"},
        {"# it is time x y z qw qx qy qz\n0 1 2 3 1 0 0 0\n", "heading"},
        {"0 1 2 3 0 0 0 0\n", "quaternion"},
        {"lat,lon,alt\n35.6,139.7,40\n", "latitudes"},
    };
    for (size_t i = 0; i < GR_COUNT(cases); i++)
        REFUSED(read_text(&(gr_trajectory){0}, cases[i][0]) == 0, cases[i][1]);
}

/* The x of a clip's first frame, or NAN with a message. */
static double place(const char *poses, const char *stem, int frame, double time,
                    gr_frame_facts facts)
{
    gr_trajectory t;
    gr_pairing pairing;
    gr_waypoint point;
    gr_sample *sample = gr_sample_new("clip/0", &err);
    OK(read_text(&t, poses) == 0 && gr_sample_set_text(sample, "stem", stem, &err) == 0 &&
       gr_sample_set_number(sample, "frame", frame, &err) == 0 &&
       (isnan(time) || gr_sample_set_number(sample, "time", time, &err) == 0));
    bool found = gr_trajectory_pairing(&pairing, &t, sample, &facts, &err) == 0 &&
                 gr_trajectory_find(&point, &t, sample, pairing, &facts, &err) == 0;
    if (found && t.oriented) /* that file turns by a tenth of a radian for each metre */
        assert_near(point.axes.z, gr_v3(sinf((float)point.position[0] / 10), 0,
                                        cosf((float)point.position[0] / 10)));
    gr_trajectory_free(&t);
    gr_sample_free(sample);
    return found ? point.position[0] : NAN;
}

static void frames_get_their_own_poses_or_a_question(void **state)
{
    (void)state;
    const char *lines = "0 0 0\n10 0 0\n20 0 0\n";
    const char *timed = "100 0 0 0 0 0 0 1\n101 10 0 0 0 0.47942554 0 0.87758256\n109 20 0 0 0 "
                        "0.84147098 0 0.54030231\n";
    const gr_frame_facts three = {{3, 0}, false, NAN}, two = {{2, 0}, false, NAN},
                         told = {{2, 0}, true, NAN};
    assert_true(place(lines, "000002", 0, NAN, three) == 0);
    assert_true(place(lines, "000168", 1, NAN, two) == 10);
    assert_true(place(lines, "000002", 2, NAN, told) == 20);
    REFUSED(!isnan(place(lines, "000002", 0, NAN, two)), "--frame-from");
    REFUSED(!isnan(place(lines, "000003", 3, NAN, told)), "none for frame 3");
    assert_true(place(timed, "rgb_100.25", 0, NAN, three) == 2.5);
    assert_true(place(timed, "a", 0, 0, three) == 0);
    assert_true(place(timed, "a", 0, 100.5, two) == 5);
    assert_true(place(timed, "a", 0, 0.5, (gr_frame_facts){{3, 0}, false, 100.25}) == 7.5);
    REFUSED(!isnan(place(timed, "a", 0, 0, two)), "--pose-start");
    REFUSED(!isnan(place(timed, "a", 0, NAN, two)), "--fps");
    REFUSED(!isnan(place(timed, "a", 0, 105, two)), "no pose from 101.000 to 109.000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_form_gives_the_same_move),
        SCRATCH_TEST(positions_have_no_rotation),
        SCRATCH_TEST(doubtful_files_are_refused_with_the_line),
        SCRATCH_TEST(frames_get_their_own_poses_or_a_question),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
