#include "../sample/scratch.h"

#include <grabar/joints.h>

/* A right hand in its palm's frame, with the digits bent towards +z. */
static gr_vec3 model_joint(int joint, bool left)
{
    int digit = (joint - 1) / 4, link = (joint - 1) % 4;
    gr_vec3 point = {0.05f - 0.02f * (float)digit, 0.036f + 0.025f * (float)link,
                     0.004f * (float)(link * link)};
    if (digit == 0)
        point =
            gr_v3(0.02f + 0.015f * (float)link, 0.02f * (float)link - 0.035f, 0.01f * (float)link);
    if (joint == 0)
        point = gr_v3(0, -0.054f, 0);
    return gr_v3(left ? -point.x : point.x, point.y, point.z);
}

static gr_vec3 placed_joint(int joint)
{
    return gr_add(model_joint(joint, false), gr_v3(0.01f, -0.02f, 0.5f));
}

/* `point` formats x, y and z. */
static void put_points(FILE *file, const char *point, const char *between, double unit)
{
    for (int i = 0; i < GR_HAND_JOINTS; i++) {
        gr_vec3 at = placed_joint(i);
        fputs(i ? between : "", file);
        fprintf(file, point, at.x * unit, at.y * unit, at.z * unit);
    }
}

/* In the text, @ stands for the points as arrays, ^ as objects, and ~ as lines in centimetres. */
static void save(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    OK(file);
    for (; *text; text++)
        if (*text == '@')
            put_points(file, "[%g,%g,%g]", ",", 1);
        else if (*text == '^')
            put_points(file, "{\"x\":%g,\"y\":%g,\"z\":%g,\"visibility\":null}", ",", 1);
        else if (*text == '~')
            put_points(file, "%g %g %g", "\n", 100);
        else
            fputc(*text == '\'' ? '"' : *text, file);
    fclose(file);
}

static int find(gr_landmarks *out, const char *path, const char *key, int frame)
{
    gr_joints *joints = gr_joints_open(path, &err);
    gr_sample *sample = gr_sample_new(key, &err);
    if (frame >= 0)
        OK(gr_sample_set_number(sample, "frame", frame, &err) == 0);
    int found = joints ? gr_joints_find(joints, sample, out, &err) : -1;
    gr_sample_free(sample);
    gr_joints_free(joints);
    return found;
}

static void expect_points(const gr_vec3 *points)
{
    for (int i = 0; i < GR_HAND_JOINTS; i++)
        assert_true(gr_distance(points[i], placed_joint(i)) < 1e-5f);
}

static void reads_text_as_people_save_it(void **state)
{
    (void)state;
    static const struct {
        const char *head, *point, *between;
        double unit;
    } forms[] = {{"500 501 20 -30\n", "%g %g %g", "\n", 100},
                 {"\xef\xbb\xbf"
                  "500,501,20,-30\r\nx,y,z\r\n",
                  "%g,%g,%g", "\r\n", 1000},
                 {"# take 2\n\n500;501;20;-30\r", "\"%g\";\"%g\";\"%g\"", "\r\r", 1},
                 {"500\t501\t20\t-30\n", "%e\t%+f\t%g", "\t", 1}};
    for (size_t i = 0; i < GR_COUNT(forms); i++) {
        FILE *file = fopen("hand.txt", "w");
        OK(file);
        fputs(forms[i].head, file);
        put_points(file, forms[i].point, forms[i].between, forms[i].unit);
        fclose(file);
        gr_landmarks hand = {0};
        OK(find(&hand, "hand.txt", "any", -1) == 1 && hand.measured);
        expect_points(hand.space);
        gr_camera camera = gr_camera_make(256, 256, 1);
        OK(gr_landmarks_camera(&hand, &camera, &err) == 0);
        assert_true(camera.fx == 500 && camera.fy == 501 && camera.cx == 20 && camera.cy == -30);
    }
}

static void expect_file(FILE *file)
{
    fclose(file);
    gr_landmarks hand = {0};
    OK(find(&hand, "hand.csv", "any", -1) == 1);
    expect_points(hand.space);
    const gr_camera *camera = &hand.calibration.camera;
    assert_true(camera->fx == 500 && camera->fy == 501 && camera->cx == 20 && camera->cy == -30);
}

static void a_heading_gives_the_order_of_columns_and_joints(void **state)
{
    (void)state;
    static const char *const names[GR_HAND_JOINTS] = {"WRIST",
                                                      "THUMB_CMC",
                                                      "THUMB_MCP",
                                                      "THUMB_IP",
                                                      "THUMB_TIP",
                                                      "INDEX_FINGER_MCP",
                                                      "INDEX_FINGER_PIP",
                                                      "INDEX_FINGER_DIP",
                                                      "INDEX_FINGER_TIP",
                                                      "MIDDLE_FINGER_MCP",
                                                      "MIDDLE_FINGER_PIP",
                                                      "MIDDLE_FINGER_DIP",
                                                      "MIDDLE_FINGER_TIP",
                                                      "RING_FINGER_MCP",
                                                      "RING_FINGER_PIP",
                                                      "RING_FINGER_DIP",
                                                      "RING_FINGER_TIP",
                                                      "PINKY_MCP",
                                                      "PINKY_PIP",
                                                      "PINKY_DIP",
                                                      "PINKY_TIP"};
    FILE *file = fopen("hand.csv", "w");
    OK(file && fputs("cx;cy;fx;fy\n20;-30;500;501\n\nZ (mm);Joint;Y (mm);X (mm)\n", file) >= 0);
    for (int i = GR_HAND_JOINTS; i--;) {
        gr_vec3 at = gr_scale(placed_joint(i), 1000);
        fprintf(file, "%.0f,0;%d;%.0f,00;%.0f\n", at.z, i + 1, at.y, at.x);
    }
    expect_file(file);
    OK((file = fopen("hand.csv", "w")) && fputs(",name,y,x,z,visibility,fx,fy,cx,cy\n", file) >= 0);
    for (int i = 0; i < GR_HAND_JOINTS; i++) {
        int joint = i * 5 % GR_HAND_JOINTS;
        gr_vec3 at = placed_joint(joint);
        fprintf(file, "%d,%s,%g,%g,%g,,500,501,20,-30\n", i, names[joint], at.y, at.x, at.z);
    }
    expect_file(file);
    OK((file = fopen("hand.csv", "w")) && fputs("500 501 20 -30\n#", file) >= 0);
    for (int i = 0; i < 3 * GR_HAND_JOINTS; i++)
        fprintf(file, " %c%d", 'x' + i / GR_HAND_JOINTS, i % GR_HAND_JOINTS);
    for (int i = 0; i < 3 * GR_HAND_JOINTS; i++) {
        gr_vec3 at = placed_joint(i % GR_HAND_JOINTS);
        fprintf(file, "%c%e", i ? ' ' : '\n', (float[]){at.x, at.y, at.z}[i / GR_HAND_JOINTS]);
    }
    expect_file(file);
}

static void reads_each_of_mediapipes_spellings(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "{'hand_landmarks':[@],'hand_world_landmarks':[@],'side':' Left '}",
        "{'handedness':[[{'index':1,'display_name':'','category_name':'Left'}],[{'category_name':'"
        "Right'}]],'hand_landmarks':[[^],[]],'hand_world_landmarks':[[^],[]]}",
        "[{'landmarks':[[^]],'worldLandmarks':[[^]],'handednesses':[[{'categoryName':'Left'}]]}]",
        "{'multi_hand_landmarks':[{'landmark':[^]}],'multi_hand_world_landmarks':[{'landmark':[^]}]"
        ",'multi_handedness':[{'classification':[{'label':'Right'}]}]}"};
    for (size_t i = 0; i < GR_COUNT(forms); i++) {
        save("hand.json", forms[i]);
        gr_landmarks hand = {0};
        OK(find(&hand, "hand.json", "any", -1) == 1 && !hand.measured);
        assert_int_equal(hand.side, GR_SIDE_LEFT);
        expect_points(hand.image);
        expect_points(hand.space);
    }
}

static void pairs_by_name_or_by_frame(void **state)
{
    (void)state;
    gr_landmarks hand;
    OK(gr_make_folders("set/day", &err) == 0);
    save("set/day/a%2Eb.txt", "~");
    save("set/README.txt", "Taken on Monday");
    save("set/take.jsonl", "{'joints':null}\n{'joints':[@]}\n{'frame':7,'joints':[@]}\n");
    save("set/all.json", "[{'key':'x y','joints':[@]},{'key':'none','hand_landmarks':[]}]");
    static const struct {
        const char *path, *key;
        int frame, found;
    } cases[] = {{"set", "day/a.b", -1, 1},
                 {"set", "a.b", -1, 0},
                 {"set", "x y", -1, 1},
                 {"set", "none", -1, 0},
                 {"set", "take/000000", 0, 0},
                 {"set", "take/000001", 1, 1},
                 {"set", "take/000002", 2, 0},
                 {"set", "other/000007", 7, 0},
                 {"set/take.jsonl", "other/000007", 7, 1},
                 {"set/all.json", "other", -1, 0},
                 {"set", "README", -1, -1}};
    for (size_t i = 0; i < GR_COUNT(cases); i++)
        if (find(&hand, cases[i].path, cases[i].key, cases[i].frame) != cases[i].found)
            fail_msg("'%s' in '%s'", cases[i].key, cases[i].path);
}

static void refuses_what_is_no_hand(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "0 numbers"},
        {"~\n1 2 3", "66 numbers"},
        {"1 2 nan\n~", "line 1: 'nan'"},
        {"x y z\n~\n~", "line 23: there are more than 21 joints"},
        {"joint x y\n~", "names no z"},
        {"id z y x\n~", "a cell for each name"},
        {"0 0 1 1\n~", "fx fy cx cy"},
        {"{'joints':[@,[1,2,3]]}", "21 points, not 22"},
        {"{'joints':[@]", "not JSON"},
        {"[{'joints':[@]},{'joints':[@]}", "is missing at byte"},
        {"{'joints':[@],'side':'links'}", "'links' is not left"},
        {"{'points':[@]}", "no field 'joints'"},
        {"{'key':'a','joints':[@]}{'key':'a','joints':[@]}", "'a' twice"}};
    for (size_t i = 0; i < GR_COUNT(cases); i++) {
        save("bad", cases[i][0]);
        REFUSED(gr_joints_open("bad", &err), cases[i][1]);
        assert_non_null(strstr(err.message, "'bad'"));
    }
    gr_landmarks hand;
    save("turned", "{'width':480,'height':640,'landmarks':[@]}");
    OK(find(&hand, "turned", "any", -1) == 1);
    gr_camera camera = gr_camera_make(640, 480, 1);
    REFUSED(gr_landmarks_camera(&hand, &camera, &err) == 0, "480x640");
}

/* As MediaPipe would give a hand, were it exact. */
static gr_landmarks as_seen(gr_landmarks hand, const gr_camera *camera, gr_vec3 centre)
{
    hand.measured = false;
    float distance = 0;
    for (int i = 0; i < GR_HAND_JOINTS; i++)
        distance += gr_length(hand.space[i]) / GR_HAND_JOINTS;
    for (int i = 0; i < GR_HAND_JOINTS; i++) {
        gr_vec3 at = gr_camera_project(camera, hand.space[i]);
        float depth = gr_length(hand.space[i]) - distance;
        hand.image[i] =
            gr_v3((at.x + 0.5f) / 640, (at.y + 0.5f) / 480, depth / distance * camera->fx / 640);
        hand.space[i] = gr_sub(hand.space[i], centre);
    }
    return hand;
}

static void gives_the_palms_pose_for_either_hand(void **state)
{
    (void)state;
    gr_rng rng = gr_rng_make(5, 0);
    gr_camera camera = gr_camera_make(640, 480, 1);
    for (int trial = 0; trial < 200; trial++) {
        gr_vec3 y = gr_random_direction(&rng), z = gr_random_direction(&rng);
        gr_pose truth =
            gr_pose_aim(gr_along(gr_v3(0, 0, 0.5f), gr_random_direction(&rng), 0.12f), y, z);
        gr_landmarks hand = {.measured = true};
        for (int i = 0; i < GR_HAND_JOINTS; i++)
            hand.space[i] = gr_pose_point(&truth, model_joint(i, trial % 2));
        assert_int_equal(gr_landmarks_side(&hand, hand.space),
                         trial % 2 ? GR_SIDE_LEFT : GR_SIDE_RIGHT);
        gr_pose found = gr_palm_pose(&hand, &camera);
        assert_true(gr_distance(found.origin, truth.origin) < 1e-5f);
        assert_true(gr_length(gr_pose_turn_between(found, truth)) < 2e-3f);
        hand = as_seen(hand, &camera, truth.origin);
        found = gr_palm_pose(&hand, &camera);
        /* This hand is about a tenth larger than the usual one, and so seems that much nearer. */
        assert_true(gr_distance(gr_unit(found.origin), gr_unit(truth.origin)) < 0.01f);
        assert_float_equal(found.origin.z / truth.origin.z, 0.92f, 0.02f);
        assert_true(gr_length(gr_pose_turn_between(found, truth)) < 0.15f);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(reads_text_as_people_save_it),
        SCRATCH_TEST(a_heading_gives_the_order_of_columns_and_joints),
        SCRATCH_TEST(reads_each_of_mediapipes_spellings),
        SCRATCH_TEST(pairs_by_name_or_by_frame),
        SCRATCH_TEST(refuses_what_is_no_hand),
        cmocka_unit_test(gives_the_palms_pose_for_either_hand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
