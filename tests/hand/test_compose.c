/* A finger lies across a bar with antialiased edges; a thumb passes behind it. */
#include <grabar/compose.h>
#include <grabar/sample.h>

#include "../image/pictures.h"

enum { WIDTH = 101, HEIGHT = 40, TOP = 10, BOTTOM = 29, FINGER = 20, THUMB = 60, THICK = 14 };
/* Each shows in a channel of its own. */
enum { SKIN, WALL, BAR };

typedef struct {
    uint8_t frame[HEIGHT][WIDTH][3], object[HEIGHT][WIDTH][4], out[HEIGHT][WIDTH][3];
    uint8_t hand[HEIGHT][WIDTH], occlusion[HEIGHT][WIDTH], probability[HEIGHT][WIDTH];
    float depth[HEIGHT][WIDTH], object_depth[HEIGHT][WIDTH];
    bool soft;
} scene;

static bool in_strip(int x, int left)
{
    return x >= left && x < left + THICK;
}

static scene *make_scene(void)
{
    static scene s;
    s = (scene){0};
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            bool finger = in_strip(x, FINGER), hand = finger || in_strip(x, THUMB);
            bool covered = y >= TOP && y <= BOTTOM;
            s.frame[y][x][hand ? SKIN : WALL] = 255;
            s.object[y][x][BAR] = 255;
            s.object[y][x][3] = covered ? 255 : y == TOP - 1 || y == BOTTOM + 1 ? 100 : 0;
            s.hand[y][x] = hand ? 255 : 0;
            s.occlusion[y][x] = covered && !finger ? GR_OBJECT : hand ? GR_HAND : GR_BACKGROUND;
            s.depth[y][x] = finger ? 0.3F : hand ? 0.6F : 0;
            s.object_depth[y][x] = covered ? 0.5F : 0;
        }
    return &s;
}

#define PICTURE(array, channels) (&(gr_image){WIDTH, HEIGHT, channels, (uint8_t *)(array)})

static void compose(scene *s, gr_compose_style style)
{
    gr_compose_layers in = {PICTURE(s->frame, 3),
                            PICTURE(s->object, 4),
                            PICTURE(s->occlusion, 1),
                            s->soft ? PICTURE(s->probability, 1) : NULL,
                            PICTURE(s->hand, 1),
                            &(gr_map){WIDTH, HEIGHT, (float *)s->depth},
                            &(gr_map){WIDTH, HEIGHT, (float *)s->object_depth}};
    assert_ok(gr_compose(PICTURE(s->out, 3), &in, &style, &err));
}

/* Down the middle of a strip, the bar shows by its alpha times `share`. */
static void assert_bar_shows(const scene *s, int left, double share)
{
    for (int y = 0, x = left + THICK / 2; y < HEIGHT; y++) {
        assert_float_equal(s->out[y][x][BAR], share * s->object[y][x][3], 0.6);
        assert_int_equal(s->out[y][x][SKIN], 255 - s->out[y][x][BAR]);
    }
}

static void assert_no_halo(const scene *s)
{
    for (int y = TOP; y <= BOTTOM; y++)
        for (int x = 0; x < WIDTH; x++)
            assert_int_equal(s->out[y][x][WALL], 0);
}

static void methods_trial(gr_rng *rng)
{
    static const double shares[][2] = {[GR_COMPOSE_OCCLUSION] = {0, 1},
                                       [GR_COMPOSE_OVER] = {1, 1},
                                       [GR_COMPOSE_UNDER] = {0, 0},
                                       [GR_COMPOSE_TRANSPARENT] = {0.5, 0.5},
                                       [GR_COMPOSE_DEPTH] = {0, 1}};
    scene *s = make_scene();
    gr_compose_style style = gr_compose_defaults();
    if (gr_rng_chance(rng, 0.7F))
        style.softness = gr_rng_uniform(rng, 0.8F, 2);
    for (style.method = 0; style.method < GR_COUNT(shares); style.method++) {
        compose(s, style);
        assert_bar_shows(s, FINGER, shares[style.method][0]);
        assert_bar_shows(s, THUMB, shares[style.method][1]);
        assert_no_halo(s);
    }
}

static void each_method_shows_the_right_thing(void **state)
{
    (void)state;
    on_every_isa(8, methods_trial);
}

static void edges_are_soft_unless_asked(void **state)
{
    (void)state;
    scene *s = make_scene();
    compose(s, gr_compose_defaults());
    assert_in_range(s->out[20][FINGER][BAR], 40, 128);
    compose(s, (gr_compose_style){0});
    for (int x = 0; x < WIDTH; x++)
        assert_int_equal(s->out[20][x][BAR], in_strip(x, FINGER) ? 0 : 255);
}

static void a_wrong_rim_leaves_no_hairline(void **state)
{
    (void)state;
    scene *s = make_scene();
    memset(&s->occlusion[TOP][FINGER], GR_OBJECT, THICK);
    memset(&s->occlusion[BOTTOM][THUMB], GR_HAND, THICK);
    compose(s, gr_compose_defaults());
    assert_bar_shows(s, FINGER, 0);
    assert_bar_shows(s, THUMB, 1);
}

static void the_probability_comes_before_the_labels(void **state)
{
    (void)state;
    scene *s = make_scene();
    s->soft = true;
    for (int y = 0; y < HEIGHT; y++) {
        memset(&s->probability[y][FINGER], 60, THICK);
        memset(&s->probability[y][THUMB], 250, THICK);
    }
    compose(s, gr_compose_defaults());
    assert_bar_shows(s, FINGER, 1);
    assert_bar_shows(s, THUMB, 0);
    assert_no_halo(s);
}

static void blend_trial(gr_rng *rng)
{
    gr_image frame = noise(rng, between(rng, 1, 90), between(rng, 1, 20), 3), out;
    gr_image object = noise(rng, frame.width, frame.height, 4);
    float clear = gr_rng_chance(rng, 0.5F) ? 0.995F : 0;
    for (size_t i = 0; i < gr_image_area(&object); i++)
        object.pixels[4 * i + 3] *= !gr_rng_chance(rng, clear);
    assert_ok(gr_image_copy(&out, &frame, &err));
    gr_compose_layers in = {.frame = &out, .object = &object};
    assert_ok(gr_compose(&out, &in, &(gr_compose_style){.method = GR_COMPOSE_OVER}, &err));
    for (size_t i = 0; i < gr_image_bytes(&out); i++) {
        const uint8_t *rgba = object.pixels + i / 3 * 4;
        assert_float_equal(out.pixels[i],
                           frame.pixels[i] + (rgba[i % 3] - frame.pixels[i]) * (rgba[3] / 255.0),
                           0.501);
    }
    assert_fails(gr_compose(&out, &in, &(gr_compose_style){0}, &err), "'occlusion' is missing");
    gr_image_free(&frame);
    gr_image_free(&object);
    gr_image_free(&out);
}

static void blending_is_exact_wherever_the_object_lies(void **state)
{
    (void)state;
    on_every_isa(40, blend_trial);
}

static void a_silhouette_gets_a_colour(void **state)
{
    (void)state;
    scene *s = make_scene();
    memset(s->object, 0, sizeof s->object);
    memset(s->object[TOP], 255, (BOTTOM + 1 - TOP) * sizeof *s->object);
    gr_compose_style style = gr_compose_defaults();
    compose(s, style);
    assert_memory_equal(s->out[20][5], ((uint8_t[]){36, 116, 220}), 3);
    style.color = (gr_color){1, 2, 3, 255};
    compose(s, style);
    assert_memory_equal(s->out[20][5], &style.color, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_method_shows_the_right_thing),
        cmocka_unit_test(edges_are_soft_unless_asked),
        cmocka_unit_test(a_wrong_rim_leaves_no_hairline),
        cmocka_unit_test(the_probability_comes_before_the_labels),
        cmocka_unit_test(blending_is_exact_wherever_the_object_lies),
        cmocka_unit_test(a_silhouette_gets_a_colour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
