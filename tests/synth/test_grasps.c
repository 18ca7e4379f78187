/* Judges hands and grasps by their meshes and joints alone, without the solver's distances. */
#include "scenes.h"

#include "synth/skin.h"
#include "synth/solid.h"

static const gr_synth_options ALL = {.seed = 1, .width = 48, .height = 48, .objects = "all"};

static int compare_edges(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(uint64_t));
}

static void the_skin_is_one_closed_surface(void **state)
{
    (void)state;
    hand_skin skin;
    OK(gr_skin_make(&skin, &err));
    size_t count = 3 * skin.mesh.triangle_count;
    uint64_t *edges = calloc(2 * count, sizeof *edges), *reversed = edges + count;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *corners = skin.mesh.triangles[i / 3].corners;
        uint64_t from = corners[i % 3], to = corners[(i + 1) % 3];
        edges[i] = from << 32 | to;
        reversed[i] = to << 32 | from;
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    qsort(reversed, count, sizeof *edges, compare_edges);
    assert_memory_equal(edges, reversed, count * sizeof *edges);
    /* Euler's formula for one piece with no tunnels, as joined fingers would make. */
    assert_int_equal(skin.mesh.vertex_count + skin.mesh.triangle_count - count / 2, 2);
    free(edges);
    gr_skin_free(&skin);
}

/* Signed, in degrees: positive when a finger bends about `hinge` at joint[0]. */
static float bend_at(const gr_vec3 *joint, gr_vec3 hinge)
{
    gr_vec3 in = gr_unit(gr_sub(joint[0], joint[-1])), out = gr_unit(gr_sub(joint[1], joint[0]));
    return acosf(GR_MIN(gr_dot(in, out), 1.0f)) *
           (gr_dot(gr_cross(in, out), hinge) < 0 ? -180 : 180) / GR_PI;
}

/* Also holds the side to account: a mirrored hand bends the other way about its knuckles. */
static void fingers_bend_as_real_ones_do(void **state)
{
    (void)state;
    studio in = open_studio(ALL);
    int left = 0;
    for (uint64_t i = 0; i < 200; i++) {
        const gr_synth_scene *scene = shoot(&in, i);
        const gr_vec3 *joints = scene->joints;
        gr_vec3 hinge = gr_scale(gr_sub(joints[5], joints[17]), scene->left ? -1 : 1);
        for (int knuckle = 5; knuckle < GR_HAND_JOINTS; knuckle += 4) {
            float middle = bend_at(joints + knuckle + 1, hinge),
                  end = bend_at(joints + knuckle + 2, hinge);
            assert_true(middle > -5 && middle < 110 && end > -10 && end < 80);
            gr_vec3 from_wrist[] = {joints[0], joints[knuckle], joints[knuckle + 1]};
            float base = bend_at(from_wrist + 1, hinge);
            assert_true(base > -35 && base < 105);
        }
        assert_true(fabsf(bend_at(joints + 2, hinge)) < 60 &&
                    fabsf(bend_at(joints + 3, hinge)) < 80);
        float palm = gr_distance(joints[0], joints[9]);
        assert_true(palm > 0.07f && palm < 0.115f);
        left += scene->left;
    }
    assert_in_range(left, 70, 130);
    close_studio(&in);
}

typedef struct {
    const gr_mesh *mesh;
    gr_vec3 (*bounds)[2]; /* of each triangle */
} volume_test;

/* A ray along z leaves the surface more often than it enters. */
static bool is_inside(const volume_test *test, gr_vec3 point)
{
    int winding = 0;
    for (size_t i = 0; i < test->mesh->triangle_count; i++) {
        gr_vec3 low = test->bounds[i][0], high = test->bounds[i][1];
        if ((point.x < low.x) | (point.x > high.x) | (point.y < low.y) | (point.y > high.y))
            continue;
        ray_hit hit = hit_triangle(test->mesh, i, point, gr_v3(0, 0, 1));
        winding += hit.along == INFINITY ? 0 : hit.entering ? -1 : 1;
    }
    return winding > 0;
}

static bool is_deep_inside(const volume_test *test, gr_vec3 point, float depth)
{
    for (int i = 0; i < 27; i++) {
        int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        if (!is_inside(test, gr_along(point, gr_unit(gr_v3((float)x, (float)y, (float)z)), depth)))
            return false;
    }
    return true;
}

/* Counts points of one surface, near the hand, that lie deep in the other. */
static int count_sunken(const gr_mesh *surface, const gr_mesh *body, gr_vec3 palm, int points)
{
    volume_test test = {body, calloc(body->triangle_count, sizeof *test.bounds)};
    for (size_t i = 0; i < body->triangle_count; i++) {
        gr_vec3 a = corner_of(body, i, 0), b = corner_of(body, i, 1), c = corner_of(body, i, 2);
        test.bounds[i][0] = gr_lowest(a, gr_lowest(b, c));
        test.bounds[i][1] = gr_highest(a, gr_highest(b, c));
    }
    gr_rng rng = gr_rng_make(1, 0);
    int sunken = 0;
    for (int i = 0; i < points; i++) {
        size_t triangle = gr_rng_below(&rng, surface->triangle_count);
        gr_vec3 point = gr_mix(corner_of(surface, triangle, 0), corner_of(surface, triangle, 1),
                               gr_rng_uniform(&rng, 0, 1));
        point = gr_mix(point, corner_of(surface, triangle, 2), gr_rng_uniform(&rng, 0, 1));
        sunken += gr_distance(point, palm) < 0.13f && is_deep_inside(&test, point, 0.003f);
    }
    free(test.bounds);
    return sunken;
}

static float least_gap(const gr_mesh *skin, const gr_mesh *object)
{
    float least = INFINITY;
    for (size_t i = 0; i < skin->triangle_count; i += 59)
        for (size_t t = 0; t < object->triangle_count; t++) {
            const gr_vertex *vertex = &skin->vertices[skin->triangles[i].corners[0]];
            least = GR_MIN(least,
                           (float)hit_triangle(object, t, vertex->position, vertex->normal).along);
        }
    return least;
}

/* Returns whether the skin comes within 4 mm of the object. */
static bool check_grasp(const gr_synth_scene *scene)
{
    gr_mesh skin = scene->hand;
    skin.triangle_count = scene->skin_triangles;
    if (count_sunken(&skin, &scene->object, scene->joints[9], 2500) ||
        count_sunken(&scene->object, &skin, scene->joints[9], 200))
        fail_msg("a hand is 3 mm into a %s, in a %s grip", scene->object_name, scene->grasp);
    return least_gap(&skin, &scene->object) < 0.004f;
}

static void hands_touch_objects_and_stay_out_of_them(void **state)
{
    (void)state;
    studio in = open_studio(ALL);
    int touching = 0;
    for (uint64_t i = 0; i < 40; i++)
        touching += check_grasp(shoot(&in, i));
    assert_in_range(touching, 20, 40); /* the others are mimed */
    close_studio(&in);
}

/* Negative for a right hand, whose thumb is on that side of its palm. */
static double handedness(const gr_vec3 *joints)
{
    return volume(gr_sub(joints[17], joints[0]), gr_sub(joints[5], joints[0]),
                  gr_sub(joints[1], joints[0]));
}

static void a_second_hand_is_the_other_one_and_goes_through_nothing(void **state)
{
    (void)state;
    gr_synth_options options = ALL;
    options.two_hands = 1;
    studio in = open_studio(options);
    hand_skin skin;
    OK(gr_skin_make(&skin, &err));
    int holding = 0, touching = 0;
    for (uint64_t i = 0; i < 12; i++) {
        const gr_synth_scene *scene = shoot(&in, i);
        assert_true((handedness(scene->joints) > 0) == scene->left);
        assert_true((handedness(scene->other_joints) > 0) != scene->left);
        check_grasp(scene);
        gr_mesh first = scene->hand, second = scene->hand;
        first.triangle_count = skin.mesh.triangle_count;
        second.triangles += scene->skin_triangles - first.triangle_count; /* give or take a ring */
        second.triangle_count = first.triangle_count;
        assert_int_equal(count_sunken(&second, &first, scene->joints[9], 300), 0);
        if (!strcmp(scene->other_hand, "holding")) {
            holding++;
            touching += least_gap(&second, &scene->object) < 0.006f;
        }
    }
    assert_in_range(holding, 3, 9);
    assert_int_equal(touching, holding);
    gr_skin_free(&skin);
    close_studio(&in);
}

static void the_same_holds_for_a_users_mesh(void **state)
{
    (void)state;
    solid mallet = {0};
    gr_solid_rod(&mallet, gr_v3(0, -0.1f, 0), gr_v3(0, 0.1f, 0), 0.014f, (solid_paint){0});
    gr_solid_box(&mallet, gr_pose_at(gr_v3(0, 0.08f, 0)), gr_v3(0.05f, 0.02f, 0.02f), 0.004f,
                 (solid_paint){0});
    gr_synth_mesh mesh = {.name = "mallet"};
    OK(gr_solid_mesh(&mesh.prop.mesh, &mallet, &err));
    studio in = open_studio(
        (gr_synth_options){.width = 48, .height = 48, .meshes = &mesh, .mesh_count = 1});
    int touching = 0;
    for (uint64_t i = 0; i < 12; i++) {
        const gr_synth_scene *scene = shoot(&in, i);
        touching += check_grasp(scene);
        const gr_pose *pose = &scene->object_pose;
        assert_float_equal(volume(pose->x, pose->y, pose->z), 1, 1e-4); /* never mirrored */
    }
    assert_in_range(touching, 6, 12);
    close_studio(&in);
    gr_prop_free(&mesh.prop);

    /* The measure itself: a rod through a mallet's head is seen. */
    gr_mesh head = {0}, rod = {0};
    OK(gr_solid_mesh(&head, &mallet, &err));
    mallet.part_count = 1;
    OK(gr_solid_mesh(&rod, &mallet, &err));
    assert_true(count_sunken(&rod, &head, gr_v3(0, 0, 0), 500) > 0);
    gr_mesh_free(&head);
    gr_mesh_free(&rod);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_skin_is_one_closed_surface),
        cmocka_unit_test(fingers_bend_as_real_ones_do),
        cmocka_unit_test(hands_touch_objects_and_stay_out_of_them),
        cmocka_unit_test(a_second_hand_is_the_other_one_and_goes_through_nothing),
        cmocka_unit_test(the_same_holds_for_a_users_mesh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
