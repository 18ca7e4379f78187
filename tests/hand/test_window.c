/* The window must follow the grasp wherever it is, and carry pictures there and back. */
#include "hand/window.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { HAND = 1, OBJECT = 2, SIDE = 64 };

static gr_error err;

static gr_image grey(int width, int height, int level)
{
    gr_image image;
    assert_int_equal(gr_image_new(&image, width, height, 1, &err), 0);
    memset(image.pixels, level, gr_image_area(&image));
    return image;
}

/* A round fist on an arm that points to `angle` from straight down, and a bar across its top. */
static void draw_grasp(gr_image *frame, float x, float y, float radius, float angle)
{
    for (int row = 0; row < frame->height; row++)
        for (int column = 0; column < frame->width; column++) {
            float dx = ((float)column + 0.5f - x) / radius, dy = ((float)row + 0.5f - y) / radius;
            float across = cosf(angle) * dx + sinf(angle) * dy,
                  down = cosf(angle) * dy - sinf(angle) * dx;
            bool hand = hypotf(dx, dy) < 1 || (fabsf(across) < 0.6f && down > 0 && down < 3);
            bool object = fabsf(down + 0.4f) < 0.3f && fabsf(across) < 2;
            *gr_image_at(frame, column, row) = hand * HAND + object * OBJECT;
        }
}

static bool find(gr_window *window, const gr_image *frame)
{
    return gr_window_on_grasp(window, (gr_region){frame, HAND}, (gr_region){frame, OBJECT});
}

static void test_a_grasp_looks_the_same_wherever_it_is(void **state)
{
    (void)state;
    gr_image frame = grey(480, 360, 0), first = grey(SIDE, SIDE, 0), view = grey(SIDE, SIDE, 0);
    for (int seed = 0; seed < 12; seed++) {
        gr_rng rng = gr_rng_make(seed, 0);
        float x = gr_rng_uniform(&rng, 160, 320), y = gr_rng_uniform(&rng, 160, 200);
        float radius = gr_rng_uniform(&rng, 22, 50), angle = gr_rng_uniform(&rng, -3.1f, 3.1f);
        draw_grasp(&frame, x, y, radius, angle);
        gr_window window;
        assert_true(find(&window, &frame));
        assert_true(cosf(window.angle - angle) > cosf(0.1f));
        gr_warp how = {.nearest = true};
        assert_int_equal(gr_window_show(seed ? &view : &first, &frame, window, how, &err), 0);
        int different = 0;
        for (int i = 0; seed && i < SIDE * SIDE; i++)
            different += view.pixels[i] != first.pixels[i];
        assert_in_range(different, 0, SIDE * SIDE / 14);
    }
    gr_image_free(&frame);
    gr_image_free(&first);
    gr_image_free(&view);
}

static void test_the_window_holds_two_hands_far_apart(void **state)
{
    (void)state;
    gr_image frame = grey(600, 200, OBJECT), marked = grey(600, 200, 0),
             view = grey(SIDE, SIDE, 255);
    gr_window window;
    assert_false(find(&window, &frame));
    for (int y = 0; y < 40; y++) {
        memset(gr_image_at(&frame, 20, 20 + y), HAND | OBJECT, 60);
        memset(gr_image_at(&frame, 540, 150 + y), HAND | OBJECT, 20);
    }
    assert_true(find(&window, &frame));
    assert_int_equal(gr_window_add(&marked, &view, window, &err), 0);
    for (size_t i = 0; i < gr_image_area(&frame); i++)
        assert_true(!(frame.pixels[i] & HAND) || marked.pixels[i] == 127);
    gr_image_free(&frame);
    gr_image_free(&marked);
    gr_image_free(&view);
}

/* A ramp passes through any linear filter unchanged, so a shift of a pixel would show. */
static void test_a_view_goes_back_where_it_came_from(void **state)
{
    (void)state;
    gr_image ramp = grey(300, 260, 0), view = grey(SIDE, SIDE, 0);
    for (int y = 0; y < ramp.height; y++)
        for (int x = 0; x < ramp.width; x++)
            *gr_image_at(&ramp, x, y) = GR_CLAMP(128 + 3 * (x - 150) - 2 * (y - 130), 0, 255);
    for (int seed = 0; seed < 12; seed++) {
        gr_rng rng = gr_rng_make(seed, 1);
        gr_window window = {gr_rng_uniform(&rng, 145, 155), gr_rng_uniform(&rng, 125, 135),
                            gr_rng_uniform(&rng, 50, 220), gr_rng_uniform(&rng, -3, 3), seed % 2};
        gr_image back = grey(ramp.width, ramp.height, 128);
        assert_int_equal(gr_window_show(&view, &ramp, window, (gr_warp){0}, &err), 0);
        assert_int_equal(gr_window_add(&back, &view, window, &err), 0);
        for (int y = 120; y < 140; y++)
            for (int x = 140; x < 160; x++)
                assert_true(abs(*gr_image_at(&back, x, y) - *gr_image_at(&ramp, x, y)) <= 1);
        assert_int_equal(back.pixels[0], 128);
        gr_image_free(&back);
    }
    gr_image_free(&ramp);
    gr_image_free(&view);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_grasp_looks_the_same_wherever_it_is),
        cmocka_unit_test(test_the_window_holds_two_hands_far_apart),
        cmocka_unit_test(test_a_view_goes_back_where_it_came_from),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
