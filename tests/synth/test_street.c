/* The street's layers must agree with each other, and with its JSON. */
#include "../sample/scratch.h"

#include <grabar/classes.h>
#include <grabar/flow_layer.h>
#include <grabar/space.h>
#include <grabar/street.h>

enum { WIDTH = 256, HEIGHT = 128, AREA = WIDTH * HEIGHT };

typedef struct {
    gr_sample *sample;
    gr_camera camera;
    gr_pose pose;
    const gr_image *image, *classes;
    const gr_map *depth;
} shot;

static shot take(const gr_street *street, int frame)
{
    shot s = {.sample = gr_sample_new("a", &err)};
    OK(gr_street_frame(street, frame, s.sample, &err) == 0 && gr_sample_check(s.sample, &err) == 0);
    OK(gr_sample_camera(s.sample, WIDTH, HEIGHT, &s.camera, &err) == 1);
    OK(gr_sample_pose(s.sample, "camera_pose", &s.pose, &err) == 1);
    OK(s.image = gr_sample_rgb(s.sample, "image", &err));
    OK(s.classes = gr_sample_grey(s.sample, "classes", &err));
    OK(s.depth = gr_sample_depth(s.sample, "depth", &err));
    return s;
}

/* In the first camera's space. */
static gr_vec3 point_at(const shot *s, int x, int y, float depth)
{
    gr_vec3 ray = gr_camera_direction(&s->camera, (float)x, (float)y);
    return gr_pose_point(&s->pose,
                         gr_scale(ray, s->camera.model == GR_PINHOLE ? depth / ray.z : depth));
}

static void check_flow(const shot *from, const shot *to, const char *layer)
{
    gr_flow flow;
    OK(gr_sample_flow(from->sample, layer, &flow, &err) == 0);
    int landed = 0, alike = 0;
    for (int at = 0; at < AREA; at++) {
        int x = at % WIDTH, y = at / WIDTH;
        float depth = from->depth->values[at];
        assert_int_equal(depth == 0, from->classes->pixels[at] == GR_CAMVID_SKY);
        gr_vec3 point = point_at(from, x, y, depth > 0 ? depth : 1e7f);
        if (from->classes->pixels[at] == GR_CAMVID_ROAD)
            assert_float_equal(point.y, 1.65, 0.01);
        gr_vec2 there = {(float)x + flow.vectors[at].x, (float)y + flow.vectors[at].y};
        gr_vec3 seen = gr_camera_direction(&to->camera, there.x, there.y);
        assert_true(gr_distance(seen, gr_unit(gr_pose_inner(&to->pose, point))) < 1e-4f);
        int column = (int)lroundf(there.x), row = (int)lroundf(there.y);
        if (column < 0 || column >= WIDTH || row < 0 || row >= HEIGHT)
            continue;
        landed++;
        alike +=
            abs(gr_image_at(from->image, x, y)[1] - gr_image_at(to->image, column, row)[1]) < 16;
    }
    assert_true(landed > AREA / 2 && alike > 0.85 * landed);
}

/* Across the end of a block, too. */
static void flow_follows_from_depth_and_pose_and_matches_the_pictures(void **state)
{
    (void)state;
    const gr_camera cameras[] = {gr_camera_make(WIDTH, HEIGHT, 1.4f), gr_camera_360(WIDTH, HEIGHT)};
    for (int i = 0; i < 2; i++) {
        gr_street *street = gr_street_new(&cameras[i], 2, &err);
        shot first = take(street, i ? 159 : 3), second = take(street, i ? 160 : 4);
        assert_true(gr_length(gr_pose_turn_between(first.pose, second.pose)) > 0.02f);
        check_flow(&first, &second, "flow");
        check_flow(&second, &first, "back-flow");
        gr_sample_free(first.sample);
        gr_sample_free(second.sample);
        gr_street_free(street);
    }
}

static void the_temple_stands_at_its_place_behind_what_is_nearer(void **state)
{
    (void)state;
    const gr_camera cameras[] = {gr_camera_make(WIDTH, HEIGHT, 1.4f), gr_camera_360(WIDTH, HEIGHT)};
    for (int i = 0; i < 2; i++) {
        gr_street *street = gr_street_new(&cameras[i], 1, &err);
        shot s = take(street, i ? 70 : 12);
        const gr_map *object = gr_sample_depth(s.sample, "object-depth", &err);
        const gr_image *mask = gr_sample_occlusion(s.sample, "mask", &err);
        const gr_image *truth = gr_sample_rgb(s.sample, "true-composite", &err);
        int counts[3] = {0}, changed[3] = {0};
        for (size_t at = 0; at < AREA; at++) {
            float depth = object->values[at], real = s.depth->values[at];
            int expected = depth == 0                 ? GR_BACKGROUND
                           : real > 0 && real < depth ? GR_HAND
                                                      : GR_OBJECT;
            assert_int_equal(mask->pixels[at], expected);
            counts[expected]++;
            changed[expected] += memcmp(truth->pixels + 3 * at, s.image->pixels + 3 * at, 3) != 0;
            gr_vec3 point = point_at(&s, (int)at % WIDTH, (int)at / WIDTH, depth);
            assert_true(depth == 0 || hypotf(point.x - 17.1f, point.z - 44) < 7.6f);
        }
        assert_true(counts[GR_HAND] > 20 && counts[GR_OBJECT] > 200);
        assert_true(changed[GR_OBJECT] > 0.98 * counts[GR_OBJECT]);
        assert_true(changed[GR_BACKGROUND] < 0.01 * counts[GR_BACKGROUND]);
        assert_true(i || changed[GR_HAND] < 0.5 * counts[GR_HAND]);
        for (int id = 0; id < GR_CAMVID_COUNT && !i; id++)
            assert_non_null(memchr(s.classes->pixels, id, AREA));
        gr_sample_free(s.sample);
        gr_street_free(street);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flow_follows_from_depth_and_pose_and_matches_the_pictures),
        cmocka_unit_test(the_temple_stands_at_its_place_behind_what_is_nearer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
