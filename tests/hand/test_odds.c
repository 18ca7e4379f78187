/* Refining and smoothing odds, on a disc whose true outline is known. */
#include "hand/odds.h"

#include <grabar/infer.h>
#include <grabar/score.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

enum { WIDTH = 333, HEIGHT = 250, RADIUS = 60 };

static gr_error err;

static float depth_in_disc(int x, int y, float centre)
{
    return RADIUS - hypotf((float)x - centre, (float)y - HEIGHT / 2.0f);
}

static gr_image noisy_disc(float centre, gr_rng *rng)
{
    static const float colours[2][3] = {{70, 90, 120}, {200, 150, 120}};
    gr_image frame;
    assert_int_equal(gr_image_new(&frame, WIDTH, HEIGHT, 3, &err), 0);
    for (int i = 0; i < WIDTH * HEIGHT * 3; i++) {
        bool inside = depth_in_disc(i / 3 % WIDTH, i / 3 / WIDTH, centre) >= 0;
        frame.pixels[i] = (uint8_t)(colours[inside][i % 3] + gr_rng_uniform(rng, -10, 10));
    }
    return frame;
}

/* A net's soft view of the disc, one logit for each pixel of depth, and off by `error` pixels. */
static gr_odds soft_disc(float centre, float error)
{
    gr_odds odds = {0};
    assert_int_equal(gr_image_new(&odds.hand, WIDTH, HEIGHT, 1, &err), 0);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        odds.hand.pixels[i] = (uint8_t)GR_CLAMP(
            128 + 8 * (depth_in_disc(i % WIDTH, i / WIDTH, centre) + error), 0.0f, 255.0f);
    return odds;
}

static int count_wrong(const gr_image *odds, float centre)
{
    int wrong = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        wrong +=
            (odds->pixels[i] >= GR_LIKELY) != (depth_in_disc(i % WIDTH, i / WIDTH, centre) >= 0);
    return wrong;
}

static void test_an_outline_moves_to_the_frames_edge(void **state)
{
    (void)state;
    gr_rng rng = gr_rng_make(1, 0);
    for (int error = -2; error <= 2; error += 4) {
        gr_image frame = noisy_disc(150, &rng);
        gr_odds odds = soft_disc(150, (float)error);
        assert_in_range(count_wrong(&odds.hand, 150), 700, 800);
        assert_int_equal(gr_refine_outline(&odds.hand, &frame, &err), 0);
        assert_in_range(count_wrong(&odds.hand, 150), 0, 40);
        gr_odds_free(&odds);
        gr_image_free(&frame);
    }
}

static void test_an_outline_stays_where_the_frame_shows_no_edge(void **state)
{
    (void)state;
    gr_image frame;
    assert_int_equal(gr_image_new(&frame, WIDTH, HEIGHT, 3, &err), 0);
    memset(frame.pixels, 140, gr_image_bytes(&frame));
    gr_odds odds = soft_disc(150, 0), same = soft_disc(150, 0);
    assert_int_equal(gr_refine_outline(&odds.hand, &frame, &err), 0);
    assert_memory_equal(odds.hand.pixels, same.hand.pixels, gr_image_area(&frame));
    gr_odds_free(&odds);
    gr_odds_free(&same);
    gr_image_free(&frame);
}

/* The mean number of wrong pixels in a clip, after its first frames. */
static double follow_disc(float speed, float jitter, bool smooth)
{
    gr_rng rng = gr_rng_make(2, 0);
    gr_smoother smoother = {0};
    double wrong = 0;
    for (int t = 0; t < 16; t++) {
        float centre = 70 + speed * (float)t;
        gr_image frame = noisy_disc(centre, &rng);
        gr_odds odds = soft_disc(centre, t == 0 ? 0 : t % 2 ? jitter : -jitter);
        assert_true(!smooth || gr_smooth(&smoother, &frame, &odds, &err) == 0);
        wrong += t < 6 ? 0 : (double)count_wrong(&odds.hand, centre);
        gr_odds_free(&odds);
        gr_image_free(&frame);
    }
    gr_smoother_clear(&smoother);
    return wrong / 10;
}

static void test_a_still_disc_stops_wavering(void **state)
{
    (void)state;
    assert_true(follow_disc(0, 1.5f, true) < follow_disc(0, 1.5f, false) / 5);
}

/* A frame's lag would make 4 * RADIUS * speed pixels wrong. */
static void test_a_moving_disc_does_not_lag(void **state)
{
    (void)state;
    assert_true(follow_disc(12, 0, true) < 0.02 * 4 * RADIUS * 12);
    assert_true(follow_disc(3, 0, true) < 0.1 * 4 * RADIUS * 3);
    assert_true(follow_disc(0.3f, 0, true) < 4 * RADIUS); /* under a pixel */
}

static void test_flicker_is_a_change_that_is_undone(void **state)
{
    (void)state;
    static const struct {
        const char *clip;
        uint8_t pixels[4];
    } frames[] = {{"a", {0, 0, 255, 0}},
                  {"a", {255, 255, 255, 0}},
                  {"a", {0, 255, 255, 0}},
                  {"b", {255, 0, 255, 0}},
                  {"b", {0, 255, 0, 0}}};
    gr_survey survey = {0};
    for (size_t i = 0; i < GR_COUNT(frames); i++) {
        gr_image hand;
        gr_sample *sample = gr_sample_new("key", &err);
        assert_int_equal(gr_image_new(&hand, 2, 2, 1, &err), 0);
        memcpy(hand.pixels, frames[i].pixels, 4);
        assert_int_equal(gr_sample_set(sample, "pred-hand", &hand, &err), 0);
        assert_int_equal(gr_sample_set_text(sample, "clip", frames[i].clip, &err), 0);
        assert_int_equal(gr_survey_add(&survey, sample, &err), 0);
        gr_sample_free(sample);
    }
    assert_int_equal(survey.flicker.count, 1);
    assert_float_equal(gr_mean_value(&survey.flicker), 0.25, 1e-9);
    assert_float_equal(gr_mean_value(&survey.hand_area), 9.0 / 20, 1e-9);
    gr_survey_free(&survey);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_outline_moves_to_the_frames_edge),
        cmocka_unit_test(test_an_outline_stays_where_the_frame_shows_no_edge),
        cmocka_unit_test(test_a_still_disc_stops_wavering),
        cmocka_unit_test(test_a_moving_disc_does_not_lag),
        cmocka_unit_test(test_flicker_is_a_change_that_is_undone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
