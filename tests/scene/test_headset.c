/* Views of a sphere that is painted with its own directions, and files of head poses. */
#include "../sample/scratch.h"

#include <grabar/headset.h>

enum { WIDTH = 256, HEIGHT = 128, VIEW_WIDTH = 67, VIEW_HEIGHT = 41 };

static void turn(double *a, double *b, double degrees)
{
    double angle = degrees * M_PI / 180, first = *a;
    *a = first * cos(angle) + *b * sin(angle);
    *b = *b * cos(angle) - first * sin(angle);
}

static void check_view(const gr_image *view, const gr_head *head)
{
    double focal = VIEW_WIDTH / 2.0 / tan(head->field_of_view * M_PI / 360);
    for (int y = 0; y < VIEW_HEIGHT; y++)
        for (int x = 0; x < VIEW_WIDTH; x++) {
            double right = x + 0.5 - VIEW_WIDTH / 2.0, up = VIEW_HEIGHT / 2.0 - y - 0.5,
                   ahead = focal;
            double length = sqrt(right * right + up * up + ahead * ahead);
            turn(&right, &up, head->roll);
            turn(&up, &ahead, head->pitch);
            turn(&right, &ahead, head->yaw);
            const double expected[] = {right, up, ahead};
            for (int c = 0; c < 3; c++)
                assert_float_equal(gr_image_at(view, x, y)[c], 127.5 + 127 * expected[c] / length,
                                   2);
        }
}

static void a_view_shows_the_directions_that_it_faces(void **state)
{
    (void)state;
    static gr_color sphere[HEIGHT][WIDTH], seen[VIEW_HEIGHT][VIEW_WIDTH];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            double right = 0, up = 0, ahead = 127;
            turn(&up, &ahead, 90 - 180 * (y + 0.5) / HEIGHT);
            turn(&right, &ahead, 360 * (x + 0.5) / WIDTH - 180);
            sphere[y][x] =
                (gr_color){(uint8_t)(128 + right), (uint8_t)(128 + up), (uint8_t)(128 + ahead), 0};
        }
    const gr_head heads[] = {{0, 0, 0, 90}, {180, 0, 0, 20}, {40, 90, 0, 60}, {-100, -70, 30, 150}};
    gr_image view = {VIEW_WIDTH, VIEW_HEIGHT, 4, (uint8_t *)seen};
    for (gr_isa isa = GR_PORTABLE; isa < GR_ISA_COUNT; isa++)
        for (size_t i = 0; i < GR_COUNT(heads) && gr_isa_supported(isa); i++) {
            setenv("GRABAR_ISA", gr_isa_name(isa), 1);
            gr_head_look(&view, &(gr_image){WIDTH, HEIGHT, 4, (uint8_t *)sphere}, 1, &heads[i],
                         NULL);
            check_view(&view, &heads[i]);
        }
}

/* For frame 1, at 0.25 seconds. */
static bool read_head(gr_head *head, const char *table)
{
    OK(gr_file_write("head.csv", table, strlen(table), GR_NO_SYNC, &err) == 0);
    gr_sample *sample = gr_sample_new("a", &err);
    OK(gr_sample_set_number(sample, "time", 0.25, &err) == 0);
    gr_head_track *track = gr_head_track_read("head.csv", 90, &err);
    bool found = track && gr_head_track_at(head, track, sample, 1, &err) == 0;
    gr_head_track_free(track);
    gr_sample_free(sample);
    return found;
}

static void every_form_of_table_gives_the_same_head(void **state)
{
    (void)state;
    const char *const tables[] = {
        "0,0,90\n175,2.5,90\n",
        "0 0\r175  2.5",
        "\xEF\xBB\xBFRide 2\r\n\r\n\"Pitch (deg)\";Yaw;note\r\n0;0;start\r\n;;\r\n2,5;175;\r\n",
        "# time yaw pitch\n0 170 0\n# the short way round\n1 -170 10\n",
        "time_ms,yaw,pitch\n0,170,0\n1000,-170,10\n",
        "timeinms,yaw,pitch\n0,170,0\n1000,-170,10\n",
        "Timestamp (us),yaw,pitch\n0,170,0\n1e6,-170,10\n",
        "time [nanoseconds],yaw,pitch\n0,170,0\n1e9,-170,10\n",
        "frame_rate,yaw_rate,pitch (deg/s),roll_velocity,yaw,pitch\n9,9,9,9,0,0\n9,9,9,9,175,2.5\n",
        "time;yaw;pitch\n[ms];[rad];[deg]\n0;2,9670597;0\n1000;-2,9670597;10\n",
        "time (µs) yaw (deg) pitch (deg)\n0 170 0\n1e6 -170 10\n",
        "frame\tyaw_rad\tpitch\tfov\n0\t3.0543262\t0\t80\n4\t3.0543262\t10\t120\n",
    };
    for (size_t i = 0; i < GR_COUNT(tables); i++) {
        gr_head head;
        OK(read_head(&head, tables[i]));
        assert_float_equal(head.yaw, 175, 1e-4);
        assert_float_equal(head.pitch, 2.5, 1e-4);
        assert_float_equal(head.roll, 0, 0);
        assert_float_equal(head.field_of_view, 90, 1e-4);
    }
}

static void a_tum_file_gives_the_pose_of_its_quaternion(void **state)
{
    (void)state;
    /* A third of a turn about (1, 1, 1) takes x to y, y to z and z to x. The second looks up. */
    const char *const files[] = {
        "# timestamp tx ty tz qx qy qz qw\n1700000000 1 2 3 0.5 0.5 0.5 0.5\n",
        "1700000000 0 0 0 0 0 0 1\n1700000000.5 0 0 0 0.5 0 0 0.8660254\n"};
    const gr_pose expected[] = {{.x = {0, 1, 0}, .z = {1, 0, 0}},
                                {.x = {1, 0, 0}, .z = {0, -0.5f, 0.866025f}}};
    for (size_t i = 0; i < GR_COUNT(files); i++) {
        gr_head head;
        OK(read_head(&head, files[i]));
        gr_pose pose = gr_head_pose(&head);
        assert_true(gr_distance(pose.x, expected[i].x) + gr_distance(pose.z, expected[i].z) <
                    1e-4f);
    }
}

static void a_bad_table_names_its_fault(void **state)
{
    (void)state;
    gr_head head;
    REFUSED(read_head(&head, ""), "no head poses");
    REFUSED(read_head(&head, "1,2,90\r\n1,x,90\r\n"), "line 2: the pitch: 'x' is not");
    REFUSED(read_head(&head, "nan,0,90\n1,2,90\n1,2,90\n"), "line 1: the yaw: 'nan'");
    REFUSED(read_head(&head, "yaw,pitch\n0,0\n175,2,5\n"), "3 cells under a heading of 2");
    REFUSED(read_head(&head, "1,2,0\n"), "field of view");
    REFUSED(read_head(&head, "0,1,2,3\n"), "name the columns");
    REFUSED(read_head(&head, "1,2,90\n"), "no pose for frame 1");
    REFUSED(read_head(&head, "time,yaw\n1700000000,0\n"), "no pose for time 0.25");
    REFUSED(read_head(&head, "time,yaw\n1,0\n0,0\n"), "line 3: the time goes backwards");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_view_shows_the_directions_that_it_faces),
        SCRATCH_TEST(every_form_of_table_gives_the_same_head),
        SCRATCH_TEST(a_tum_file_gives_the_pose_of_its_quaternion),
        SCRATCH_TEST(a_bad_table_names_its_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
