/* The foreground probability and the three blends, on scenes whose answer is known. */
#include "patches.h"

#include <grabar/outdoor.h>
#include <grabar/visibility.h>

enum { WIDTH = 192, HEIGHT = 96, AREA = WIDTH * HEIGHT, ROW = HEIGHT / 2, OBJECT_DEPTH = 20 };
enum { SKY = GR_CAMVID_SKY, CAR = GR_CAMVID_CAR, TREE = GR_CAMVID_TREE };

/* A scene of upright strips. */
typedef struct {
    uint8_t frame[AREA][3], object[AREA][4], classes[AREA], uncertainty[AREA];
    float depth[AREA], object_depth[AREA];
    gr_vec2 back_flow[AREA];
    gr_outdoor_style style;
    bool wraps, follows;
    gr_pool *pool;
    gr_foreground_memory memory;
    uint8_t foreground[AREA][4], composite[AREA][3];
} stage;

static stage s;

static void put_strip(int left, int right, int class_id, float depth, int grey)
{
    for (int at = 0; at < AREA; at++)
        if ((at % WIDTH - left + WIDTH) % WIDTH < right - left) {
            s.classes[at] = (uint8_t)class_id;
            s.depth[at] = depth;
            memset(s.frame[at], grey, 3);
        }
}

static void put_object(int left, int right, int grey)
{
    for (int at = 0; at < AREA; at++) {
        bool inside = (at % WIDTH - left + WIDTH) % WIDTH < right - left;
        memset(s.object[at], grey, 3);
        s.object[at][3] = inside ? 255 : 0;
        s.object_depth[at] = inside ? OBJECT_DEPTH : 0;
    }
}

static void put_textures(void)
{
    gr_image real = patchwork(WIDTH, HEIGHT, 3, 1), object = patchwork(WIDTH, HEIGHT, 3, 2);
    memcpy(s.frame, real.pixels, sizeof s.frame);
    for (size_t at = 0; at < AREA; at++)
        memcpy(s.object[at], object.pixels + 3 * at, 3);
    gr_image_free(&real);
    gr_image_free(&object);
}

/* A black object over all of a light sky. */
static int reset(void **state)
{
    (void)state;
    gr_foreground_forget(&s.memory);
    memset(&s, 0, sizeof s);
    s.style = gr_outdoor_defaults();
    put_strip(0, WIDTH, SKY, 0, 200);
    put_object(0, WIDTH, 0);
    return 0;
}

static gr_image picture(void *pixels, int channels)
{
    return (gr_image){WIDTH, HEIGHT, channels, pixels};
}

static void compose(void)
{
    gr_classes table;
    assert_int_equal(gr_classes_read(&table, "camvid", &err), 0);
    gr_image frame = picture(s.frame, 3), object = picture(s.object, 4);
    gr_image classes = picture(s.classes, 1), uncertainty = picture(s.uncertainty, 1);
    gr_image foreground = picture(s.foreground, 4), composite = picture(s.composite, 3);
    const gr_outdoor_layers layers = {&frame,
                                      &object,
                                      &(gr_map){WIDTH, HEIGHT, s.depth},
                                      &(gr_map){WIDTH, HEIGHT, s.object_depth},
                                      s.wraps,
                                      s.follows,
                                      &classes,
                                      &uncertainty,
                                      &table,
                                      {WIDTH, HEIGHT, s.back_flow}};
    memcpy(s.composite, s.frame, sizeof s.frame);
    assert_int_equal(gr_find_foreground(&foreground, &layers, &s.memory, &s.style, s.pool, &err),
                     0);
    assert_int_equal(gr_blend(&composite, &object, &foreground, s.wraps, &s.style, s.pool, &err),
                     0);
}

static float probability(int x)
{
    return (float)s.foreground[ROW * WIDTH + x][0] / 255;
}

static int shown(int x)
{
    return s.composite[ROW * WIDTH + x][0];
}

static void alpha_follows_the_sigmoid_of_the_gap_in_depth(void **state)
{
    (void)state;
    s.style.method = GR_BLEND_ALPHA;
    for (int i = 0; i < 12; i++) {
        float depth = 15 + (float)i * 0.9f, spread = i % 2 ? 2.5f : 1;
        s.style.spread = i % 2 ? spread : 0;
        put_strip(0, WIDTH, CAR, depth, 200);
        compose();
        float expected = 1 / (1 + expf(-(OBJECT_DEPTH - depth) / spread));
        assert_float_equal(probability(90), expected, 0.012);
        assert_float_equal(shown(90), 200 * expected, 3);
    }
}

static void solids_hide_it_up_to_their_edges_and_the_rest_not_at_all(void **state)
{
    (void)state;
    const int beyond[] = {GR_CAMVID_ROAD, GR_CAMVID_BUILDING, TREE, 255};
    for (int method = 0; method < 3 * 4; method++) {
        s.style.method = (gr_blend_method)(method / 4);
        s.style.softness = 0;
        put_strip(0, WIDTH, beyond[method % 4], method % 4 % 3 ? 50 : 5, 0);
        put_strip(61, 100, CAR, 8, 0);
        put_strip(141, 142, GR_CAMVID_POLE, 8, 0);
        put_textures();
        compose();
        for (int at = 0; at < AREA; at++) {
            bool hidden = s.classes[at] == CAR || s.classes[at] == GR_CAMVID_POLE;
            assert_memory_equal(s.composite[at], hidden ? s.frame[at] : s.object[at], 3);
        }
    }
}

static float mean_visibility(void)
{
    static float seen[AREA / 4];
    gr_image real = picture(s.frame, 3), blend = picture(s.composite, 3);
    assert_int_equal(
        gr_visibility(&(gr_map){WIDTH / 2, HEIGHT / 2, seen}, &real, &blend, NULL, &err), 0);
    float sum = 0;
    for (size_t i = 0; i < GR_COUNT(seen); i++)
        sum += seen[i];
    return sum * 4 / AREA;
}

static void foliage_leaves_it_as_visible_as_the_equations_ask(void **state)
{
    (void)state;
    const struct {
        float depth, doubt, front, expected;
    } cases[] = {{5, 0, 1.5f, 1.5f},
                 {5, 1, 1.5f, 1.25f},
                 {5, 0, 0.8f, 0.8f},
                 {OBJECT_DEPTH, 0, 1.5f, 2.58f}};
    s.style.opaque = GR_MOST_VISIBLE;
    for (size_t i = 0; i < 2 * GR_COUNT(cases); i++) {
        put_strip(0, WIDTH, TREE, cases[i / 2].depth, 200);
        put_object(0, WIDTH, 0);
        memset(s.uncertainty, (int)(255 * cases[i / 2].doubt), sizeof s.uncertainty);
        s.style.categories[GR_CATEGORY_COMPLEX].front[0] = cases[i / 2].front;
        if (i % 2)
            put_textures();
        compose();
        assert_float_equal(mean_visibility() / cases[i / 2].expected, 1, 0.15);
    }
}

static void bistable_multiplies_behind_dark_leaves_and_screens_behind_light_ones(void **state)
{
    (void)state;
    s.style.method = GR_BLEND_BISTABLE;
    put_object(0, WIDTH, 102);
    put_strip(80, 110, TREE, 5, 150);
    compose();
    assert_float_equal(shown(95), 150 * 0.4, 1);
    put_strip(0, WIDTH, SKY, 0, 30);
    put_strip(80, 110, TREE, 5, 100);
    compose();
    assert_float_equal(shown(95), 255 - 155 * 0.6, 1);
}

static void unknown_depth_comes_from_its_segment_or_else_the_prior(void **state)
{
    (void)state;
    put_object(100, 180, 0);
    put_strip(0, 10, CAR, 8, 90); /* far from the object */
    put_strip(10, 120, CAR, 0, 90);
    put_strip(130, 150, CAR, 0, 90);
    put_strip(150, 170, TREE, 0, 90);
    s.style.categories[GR_CATEGORY_COMPLEX].prior = 0.7f;
    compose();
    assert_float_equal(probability(110), 1, 0.004);
    assert_float_equal(probability(140), 0.1, 0.01);
    assert_float_equal(probability(160), 0.7, 0.01);
    assert_int_equal(shown(140), 0);
    put_strip(0, 10, CAR, 80, 90);
    compose();
    assert_float_equal(probability(110), 0, 0.004);
}

static void wrong_depths_in_a_solid_leave_no_holes(void **state)
{
    (void)state;
    gr_rng rng = gr_rng_make(3, 0);
    put_strip(40, 150, CAR, 8, 90);
    for (int at = 0; at < AREA; at++)
        s.depth[at] = gr_rng_chance(&rng, 0.1f) ? 300 : s.depth[at];
    s.style.smoothing = 8;
    compose();
    for (int x = 43; x < 147; x++)
        assert_int_equal(shown(x), 90);
}

static void an_uncertain_outline_moves_to_the_edge_in_the_picture(void **state)
{
    (void)state;
    put_strip(63, 123, CAR, 8, 0);
    for (int at = 0; at < AREA; at++) {
        int x = at % WIDTH;
        memset(s.frame[at], x >= 60 && x < 120 ? 90 : 200, 3);
        s.uncertainty[at] = abs(x - 63) < 5 || abs(x - 123) < 5 ? 200 : 0;
    }
    s.style.smoothing = 8;
    s.style.softness = 0;
    compose();
    for (int x = 0; x < WIDTH; x++)
        assert_float_equal(shown(x), x >= 60 && x < 120 ? 90 : 0, 1);
}

/* A car crosses the seam, 20 pixels a frame, and its depth is wrong in the third. */
static float probability_in_a_bad_frame(bool is_clip, float flow)
{
    reset(NULL);
    s.wraps = true;
    put_object(WIDTH - 60, WIDTH + 60, 0);
    for (int frame = 0; frame < 3; frame++) {
        put_strip(0, WIDTH, SKY, 0, 200);
        put_strip(WIDTH - 38 + 20 * frame, WIDTH - 22 + 20 * frame, CAR, frame < 2 ? 8 : 40, 90);
        for (int at = 0; at < AREA; at++)
            s.back_flow[at].x = s.classes[at] == CAR ? flow : 0;
        s.follows = is_clip && frame;
        compose();
        for (int x = 0; x < WIDTH; x++) /* it leaves no trail */
            assert_true(probability(x) < 0.01f || s.classes[(x + 2) % WIDTH] == CAR ||
                        s.classes[(x + WIDTH - 2) % WIDTH] == CAR);
    }
    return probability(10);
}

static void one_bad_frame_is_outvoted_along_the_flow(void **state)
{
    (void)state;
    assert_true(probability_in_a_bad_frame(true, -20) > 0.8f);
    assert_true(probability_in_a_bad_frame(true, WIDTH - 20) > 0.8f);
    assert_true(probability_in_a_bad_frame(true, GR_UNKNOWN_FLOW) < 0.01f);
    assert_true(probability_in_a_bad_frame(false, -20) < 0.01f);
}

static void roll(void *values, size_t size, size_t columns)
{
    uint8_t row[WIDTH * 4];
    for (uint8_t *at = values; at < (uint8_t *)values + AREA * size; at += WIDTH * size) {
        memcpy(row, at, WIDTH * size);
        memcpy(at + columns * size, row, (WIDTH - columns) * size);
        memcpy(at, row + (WIDTH - columns) * size, columns * size);
    }
}

static void neither_the_seam_nor_the_threads_show(void **state)
{
    (void)state;
    static uint8_t expected[AREA][3];
    gr_pool *pool = gr_pool_new(3, &err);
    for (int i = 0; i < 6; i++) {
        reset(NULL);
        s.wraps = true;
        s.style.method = (gr_blend_method)(i / 2);
        put_object(60, i % 2 ? 60 + WIDTH : 130, 0);
        put_strip(70, 90, TREE, 10, 0);
        put_strip(90, 120, TREE, 0, 0);
        put_textures();
        compose();
        memcpy(expected, s.composite, sizeof expected);
        roll(expected, 3, WIDTH / 2);
        roll(s.frame, 3, WIDTH / 2);
        roll(s.object, 4, WIDTH / 2);
        roll(s.classes, 1, WIDTH / 2);
        roll(s.depth, sizeof(float), WIDTH / 2);
        roll(s.object_depth, sizeof(float), WIDTH / 2);
        s.pool = pool;
        compose();
        for (int at = 0; at < AREA; at++)
            assert_float_equal(s.composite[at][1], expected[at][1], 1.5);
    }
    gr_pool_free(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(alpha_follows_the_sigmoid_of_the_gap_in_depth, reset),
        cmocka_unit_test_setup(solids_hide_it_up_to_their_edges_and_the_rest_not_at_all, reset),
        cmocka_unit_test_setup(foliage_leaves_it_as_visible_as_the_equations_ask, reset),
        cmocka_unit_test_setup(bistable_multiplies_behind_dark_leaves_and_screens_behind_light_ones,
                               reset),
        cmocka_unit_test_setup(unknown_depth_comes_from_its_segment_or_else_the_prior, reset),
        cmocka_unit_test_setup(wrong_depths_in_a_solid_leave_no_holes, reset),
        cmocka_unit_test_setup(an_uncertain_outline_moves_to_the_edge_in_the_picture, reset),
        cmocka_unit_test(one_bad_frame_is_outvoted_along_the_flow),
        cmocka_unit_test(neither_the_seam_nor_the_threads_show),
    };
    return cmocka_run_group_tests(tests, NULL, reset);
}
