#include "rays.h"

#include <grabar/assets.h>
#include <grabar/file.h>
#include <grabar/gadget.h>

#include <unistd.h>

static char folder[] = "/tmp/grabar-gadget-XXXXXX";

/* The text has ' for ". */
static gr_gadget *try_load(const char *text, float size)
{
    char *json = strdup(text);
    for (char *at = json; (at = strchr(at, '\''));)
        *at = '"';
    OK(gr_file_write("a.json", json, strlen(json), GR_NO_SYNC, &err));
    gr_gadget *gadget = gr_gadget_load("a.json", size, &err);
    unlink("a.json");
    free(json);
    return gadget;
}

static gr_gadget *load(const char *text)
{
    gr_gadget *gadget = try_load(text, 0);
    if (!gadget)
        fail_msg("%s", err.message);
    return gadget;
}

static gr_mesh mesh_at(const gr_gadget *gadget, float value)
{
    gr_mesh mesh = {0};
    OK(gr_gadget_mesh(&mesh, gadget, &(gr_gadget_state){.shown = {value}}, &err));
    return mesh;
}

/* Only a closed surface that faces outwards has its solid's volume, wherever it is. */
static void shapes_have_their_volumes(void **state)
{
    (void)state;
    static const struct {
        const char *part;
        double volume;
    } cases[] = {
        {"'shape':'box','size':[0.1,0.2,0.3]", 0.006},
        {"'shape':'box','size':[0.1,0.2,0.3],'corner':0.04", 0.3 * (0.02 - (4 - M_PI) * 0.0016)},
        {"'shape':'cylinder','size':[0.2,0.2,0.1],'scale':2,'turn':[10,20,30]", 8 * M_PI * 0.001},
        {"'shape':'lathe','outline':[[0,0],[0.1,0],[0,0.3]]", M_PI * 0.001},
        {"'shape':'lathe','outline':[[0,0.3],[0.1,0],[0,0]],'copies':3", M_PI * 0.003},
    };
    for (size_t i = 0; i < GR_COUNT(cases); i++) {
        char text[256];
        snprintf(text, sizeof text, "{'parts':[{'at':[0.3,0.2,0.1],%s}]}", cases[i].part);
        gr_gadget *gadget = load(text);
        gr_mesh mesh = mesh_at(gadget, 0);
        double sum = 0;
        for (size_t t = 0; t < mesh.triangle_count; t++)
            sum += volume(corner_of(&mesh, t, 0), corner_of(&mesh, t, 1), corner_of(&mesh, t, 2));
        assert_float_equal(sum / 6 / cases[i].volume, 1, 0.003);
        gr_mesh_free(&mesh);
        gr_gadget_free(gadget);
    }
}

static void controls_move_parts_and_their_children(void **state)
{
    (void)state;
    gr_gadget *gadget = load(
        "\xef\xbb\xbf{'controls':[{'name':'d','type':'dial','rise':2}],\r\n'parts':[{'at':[1,0,0],"
        "'turn':{'by':'d','between':[0.5,1],'values':[[0,0,0],[0,0,180]]},"
        "'parts':[{'shape':'box','size':[0.2,0.2,0.2],'at':[2,0,0]}]}]}");
    static const float cases[][3] = {{0, 3, 0}, {0.5f, 3, 0}, {0.75f, 1, 2}, {1, -1, 0}};
    for (size_t i = 0; i < GR_COUNT(cases); i++) {
        gr_mesh mesh = mesh_at(gadget, cases[i][0]);
        gr_vec3 low, high;
        gr_mesh_bounds(&mesh, &low, &high);
        assert_float_equal(gr_distance(gr_mix(low, high, 0.5f), gr_v3(cases[i][1], cases[i][2], 0)),
                           0, 1e-5);
        gr_mesh_free(&mesh);
    }
    gr_gadget_state now = gr_gadget_start(gadget);
    gr_gadget_apply(&now, gadget, GR_TURN, 0, 0.8f);
    gr_gadget_advance(&now, gadget, 1);
    assert_float_equal(now.shown[0], 0.5, 1e-6);
    gr_gadget_advance(&now, gadget, 1);
    assert_float_equal(now.shown[0], 0.8, 1e-6);
    gr_gadget_free(gadget);
}

static void bad_descriptions_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "not JSON"},
        {"{\n'parts':[,]}", "line 2"},
        {"[]", "expected a JSON object"},
        {"{}", "no part to draw"},
        {"{'parts':[{},{'shape':'box'}]}", "part 2: 'size' is missing"},
        {"{'parts':[{'parts':[{'shape':'ball'}]}]}", "part 1: part 1: 'shape': expected one of"},
        {"{'parts':[{'shape':'box','colour':'#ffffff'}]}", "'colour' is not one of its fields"},
        {"{'parts':[{'shape':'box','color':'red'}]}", "'color': expected a colour"},
        {"{'parts':[{'at':[0,0,1e999]}]}", "'at': expected three numbers"},
        {"{'parts':[{'at':[0,0,0],'at':[1,1,1]}]}", "'at' is given twice"},
        {"{'parts':[{'scale':{'by':'x','values':[0,1]}}]}", "'by' must name a control"},
        {"{'parts':[{'copies':999,'parts':[{'copies':999}]}]}", "over 4096 parts"},
        {"{'parts':[{'shape':'mesh','file':'gone.obj'}]}", "gone.obj"},
        {"{'parts':[{'shape':'box','size':[1,1,1],'picture':'gone.png'}]}", "gone.png"},
        {"{'controls':[{'name':'a','type':'button'}]}", "control 1: 'at' is missing"},
        {"{'controls':[{'name':'a','type':'dial','needs':'a'}]}", "an earlier control"},
        {"{'controls':[{'name':'a','type':'dial'},{'name':'a','type':'dial'}]}", "two controls"},
    };
    for (size_t i = 0; i < GR_COUNT(cases); i++) {
        assert_null(try_load(cases[i][0], 0));
        if (!strstr(err.message, "'a.json'") || !strstr(err.message, cases[i][1]))
            fail_msg("%s: %s", cases[i][0], err.message);
    }
}

/* The independent formulas: longitude and latitude, or OpenCV's k1 undone by bisection. */
static gr_vec3 ray_of(const gr_camera *camera, double column, double row)
{
    if (camera->model == GR_EQUIRECTANGULAR) {
        double longitude = ((column + 0.5) / camera->width - 0.5) * 2 * M_PI;
        double latitude = ((row + 0.5) / camera->height - 0.5) * M_PI;
        return gr_v3(cos(latitude) * sin(longitude), sin(latitude), cos(latitude) * cos(longitude));
    }
    double x = (column - camera->cx) / camera->fx, y = (row - camera->cy) / camera->fy;
    double low = 0.5, high = 1.4;
    for (int i = 0; i < 30; i++) {
        double s = (low + high) / 2;
        *(s * (1 + camera->distortion[0] * s * s * (x * x + y * y)) < 1 ? &low : &high) = s;
    }
    return gr_v3(x * low, y * low, 1);
}

/* In lengths of the ray, to a cube about the pose; 0 for a miss. */
static float hit_cube(const gr_pose *pose, float half, gr_vec3 ray)
{
    gr_vec3 from = gr_pose_inner(pose, gr_v3(0, 0, 0)),
            along = gr_sub(gr_pose_inner(pose, ray), from);
    gr_vec3 inverse = {1 / along.x, 1 / along.y, 1 / along.z}, corner = {half, half, half};
    gr_vec3 a = gr_mul(gr_sub(corner, from), inverse);
    gr_vec3 b = gr_mul(gr_sub(gr_scale(corner, -1), from), inverse);
    gr_vec3 in = gr_lowest(a, b), out = gr_highest(a, b);
    float enters = fmaxf(in.x, fmaxf(in.y, in.z));
    return enters > 0 && enters < fminf(out.x, fminf(out.y, out.z)) ? enters : 0;
}

/* Gives how many pixels the cube covers. */
static int check_cube(const gr_frame *frame, const gr_camera *camera, const gr_pose *pose)
{
    float drawn = 0, expected = 0;
    for (int y = 0; y < camera->height; y++)
        for (int x = 0; x < camera->width; x++) {
            int hits = 0, alpha = gr_image_at(&frame->color, x, y)[3];
            float hit = hit_cube(pose, 0.5f, ray_of(camera, x, y)), low = hit, high = hit;
            /* Towards a pole a pixel is narrower, and the blur is not. */
            double wide =
                camera->model == GR_EQUIRECTANGULAR ? 1 / cosf((y - camera->cy) / camera->fy) : 1;
            for (int i = 0; i < 8; i++) {
                float near = hit_cube(pose, 0.5f,
                                      ray_of(camera, x + 1.4 * wide * cos(i * M_PI / 4),
                                             y + 1.4 * sin(i * M_PI / 4)));
                hits += near > 0;
                low = fminf(low, near);
                high = fmaxf(high, near);
            }
            float depth = frame->depth.values[y * camera->width + x];
            if (hits == 8 ? alpha < 250 || depth < low * 0.995f || depth > high * 1.005f
                          : !hits && !hit && alpha > 40)
                fail_msg("at %d, %d: alpha %d and depth %g for %g", x, y, alpha, depth, hit);
            drawn += (float)alpha / 255;
            expected += (float)(hit > 0);
        }
    assert_float_equal(drawn, expected, 8 + 0.015 * expected);
    return (int)expected;
}

static void lenses_and_360_cameras_match_ray_casting(void **state)
{
    (void)state;
    gr_gadget *cube = load("{'parts':[{'shape':'box','size':[1,1,1]}]}");
    gr_painter *painter = gr_painter_new(cube, &err);
    gr_camera cameras[] = {gr_camera_360(160, 80), gr_camera_make(96, 72, 1.1f),
                           gr_camera_make(96, 72, 1.1f)};
    cameras[1].distortion[0] = -0.15f;
    cameras[2].distortion[0] = 0.3f;
    /* Ahead, at a corner of the frame, on the seam, over both poles, and nearly touching. */
    static const gr_vec3 places[] = {{0, 0, 2},        {1.3f, 0.9f, 2.5f}, {0, 0.3f, -2},
                                     {0.1f, -2, 0.1f}, {0, 1.5f, 0},       {0.7f, 0.3f, 0.55f}};
    for (size_t c = 0; c < GR_COUNT(cameras); c++)
        for (size_t i = 0; i < GR_COUNT(places); i++) {
            gr_shot shot = {&cameras[c],
                            .pose = gr_pose_of(places[i], gr_v3(20, 35, 10 * (float)i))};
            const gr_frame *frame = gr_painter_draw(painter, &shot, &err);
            assert_non_null(frame);
            int area = check_cube(frame, &cameras[c], &shot.pose);
            assert_true(area > 100 || (c > 0 && places[i].z < 0.5f));
        }
    gr_painter_free(painter);
    gr_gadget_free(cube);
}

static const gr_frame *draw_ahead(gr_painter *painter, float distance, float value,
                                  const gr_image *scene)
{
    gr_camera camera = gr_camera_make(128, 128, 0.6f);
    gr_shot shot = {&camera, gr_pose_upright(gr_v3(0, 0, distance), gr_v3(0, 0, 0)),
                    &(gr_gadget_state){.shown = {value}}, .scene = scene};
    const gr_frame *frame = gr_painter_draw(painter, &shot, &err);
    assert_non_null(frame);
    return frame;
}

static void a_fine_texture_is_grey_from_afar(void **state)
{
    (void)state;
    static uint8_t checks[512 * 512];
    for (int i = 0; i < 512 * 512; i++)
        checks[i] = i < 512 * 256 ? 0 : (i / 2 + i / 1024) % 2 * 200;
    size_t size;
    void *png = gr_png_encode(&(gr_image){512, 512, 1, checks}, NULL, GR_PNG_FAST, &size, &err);
    OK(gr_file_write("checks.png", png, size, GR_NO_SYNC, &err));
    gr_gadget *card =
        load("{'parts':[{'shape':'box','size':[0.1,0.1,0.001],'light':1,'picture':'checks.png'}]}");
    gr_painter *painter = gr_painter_new(card, &err);
    const gr_frame *frame = draw_ahead(painter, 0.45f, 0, NULL);
    for (int x = 48; x < 80; x++) {
        assert_int_equal(*gr_image_at(&frame->color, x, 52), 0);
        assert_in_range(*gr_image_at(&frame->color, x, 76), 96, 104);
    }
    gr_painter_free(painter);
    gr_gadget_free(card);
    unlink("checks.png");
    free(png);
}

/* Red rises by 2 for each column of the scene, and green for each row. */
static void the_loupe_magnifies_about_its_centre(void **state)
{
    (void)state;
    static uint8_t ramps[128][128][3];
    for (int y = 0; y < 128; y++)
        for (int x = 0; x < 128; x++)
            memcpy(ramps[y][x], (uint8_t[]){2 * x, 2 * y, 0}, 3);
    gr_gadget *loupe = gr_gadget_load("loupe", 0, &err);
    gr_painter *painter = gr_painter_new(loupe, &err);
    double centre = 63.5 - 0.046 / 0.4 * 64 / tan(0.3);
    for (int on = 0; on < 2; on++) {
        const gr_frame *frame =
            draw_ahead(painter, 0.4f, (float)on, &(gr_image){128, 128, 3, &ramps[0][0][0]});
        for (int step = -12; step <= 12; step += 4) {
            const uint8_t *seen = gr_image_at(&frame->color, 64 + step, 40 + step);
            double zoom = on ? 2.5 : 1;
            assert_float_equal(seen[0], 2 * (63.5 + (step + 0.5) / zoom) * 0xe8 / 255, 2.5);
            assert_float_equal(seen[1], 2 * (centre + (40 + step - centre) / zoom) * 0xf4 / 255,
                               2.5);
        }
    }
    gr_painter_free(painter);
    gr_gadget_free(loupe);
}

static void a_halo_adds_light_but_no_coverage(void **state)
{
    (void)state;
    gr_gadget *lamp =
        load("{'controls':[{'name':'d','type':'dial'}],'parts':[{'shape':'cylinder',"
             "'size':[0.05,0.05,0.01],'glow':{'by':'d','values':['#000000','#00ff00']}}]}");
    gr_painter *painter = gr_painter_new(lamp, &err);
    gr_image dark;
    OK(gr_image_copy(&dark, &draw_ahead(painter, 0.4f, 0, NULL)->color, &err));
    const gr_image *lit = &draw_ahead(painter, 0.4f, 1, NULL)->color;
    for (size_t i = 3; i < gr_image_bytes(lit); i += 4)
        assert_int_equal(lit->pixels[i] >= 128, dark.pixels[i] >= 128);
    assert_int_equal(gr_image_at(&dark, 79, 64)[3], 0);
    assert_memory_equal(gr_image_at(lit, 79, 64), ((uint8_t[]){0, 255, 0}), 3);
    assert_in_range(gr_image_at(lit, 79, 64)[3], 40, 127);
    gr_image_free(&dark);
    gr_painter_free(painter);
    gr_gadget_free(lamp);
}

static void built_in_objects_scale_with_their_controls(void **state)
{
    (void)state;
    int count = 0;
    for (const gr_built_in *object = gr_built_in_objects(); object->name; object++) {
        if (!strcmp(object->name, "temple"))
            continue;
        count++;
        gr_gadget *own = gr_gadget_load(object->name, 0, &err),
                  *large = gr_gadget_load(object->name, 2, &err);
        assert_true(own && large && own->control_count);
        gr_mesh small = mesh_at(own, own->controls[0].start),
                mesh = mesh_at(large, own->controls[0].start);
        assert_float_equal(gr_mesh_length(&mesh), 2, 1e-5);
        assert_float_equal(gr_mesh_length(&small), 0.15, 0.05);
        assert_float_equal(large->controls[0].from.y * gr_mesh_length(&small),
                           2 * own->controls[0].from.y, 1e-5);
        gr_mesh_free(&small);
        gr_mesh_free(&mesh);
        gr_gadget_free(own);
        gr_gadget_free(large);
    }
    assert_int_equal(count, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_have_their_volumes),
        cmocka_unit_test(controls_move_parts_and_their_children),
        cmocka_unit_test(bad_descriptions_are_named),
        cmocka_unit_test(lenses_and_360_cameras_match_ray_casting),
        cmocka_unit_test(a_fine_texture_is_grey_from_afar),
        cmocka_unit_test(the_loupe_magnifies_about_its_centre),
        cmocka_unit_test(a_halo_adds_light_but_no_coverage),
        cmocka_unit_test(built_in_objects_scale_with_their_controls),
    };
    if (!mkdtemp(folder) || chdir(folder) < 0)
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return rmdir(folder) < 0 || failed;
}
