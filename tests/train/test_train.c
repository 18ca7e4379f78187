#include <grabar/train.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Three steps from (1, -2) down the gradient of x^2 + 3 y^2, clipped to length 10. */
static void descend(gr_optimiser_settings settings, float weights[3])
{
    gr_optimiser optimiser;
    gr_error err;
    assert_int_equal(gr_optimiser_new(&optimiser, settings, 3, &err), 0);
    for (int step = 0; step < 3; step++) {
        float gradient[] = {2 * weights[0], 6 * weights[1], 100};
        gr_optimiser_update(
            &optimiser,
            (gr_update){weights, gradient, 2, gr_length(gradient, 2, NULL), step, settings.rate},
            NULL);
    }
    gr_optimiser_free(&optimiser);
}

/* The expected values are from torch.optim and clip_grad_norm_. */
static void test_optimisers_match_pytorch(void **state)
{
    (void)state;
    float sgd[] = {1, -2, 5}, adamw[] = {1, -2, 5};
    descend((gr_optimiser_settings){GR_SGD, 0.1f, 0.9f, 0.05f, 10}, sgd);
    descend((gr_optimiser_settings){GR_ADAMW, 0.1f, 0.9f, 0.05f, 10}, adamw);
    assert_float_equal(sgd[0], 0.113297, 1e-5);
    assert_float_equal(sgd[1], 1.551173, 1e-5);
    assert_float_equal(adamw[0], 0.687210, 1e-5);
    assert_float_equal(adamw[1], -1.671635, 1e-5);
    assert_true(sgd[2] == 5 && adamw[2] == 5);
}

static void test_the_schedule_warms_up_and_decays(void **state)
{
    (void)state;
    assert_float_equal(gr_schedule(0, 100, 0), 1, 1e-6);
    assert_float_equal(gr_schedule(0, 100, 4), 0.25, 1e-6);
    assert_float_equal(gr_schedule(50, 100, 4), 0.535887, 1e-6);
    assert_float_equal(gr_schedule(99, 100, 4), 0.015849, 1e-6);
}

static void test_each_epoch_is_a_new_permutation(void **state)
{
    (void)state;
    for (size_t count = 1; count <= 300; count += 1 + count / 8) {
        int seen[300] = {0};
        size_t repeats = 0, in_place = 0;
        for (size_t draw = 0; draw < 2 * count; draw++) {
            size_t index = gr_shuffled(count, draw, 7);
            assert_true(index < count);
            assert_int_equal(seen[index]++, draw / count);
            repeats += draw < count && index == gr_shuffled(count, draw + count, 7);
            in_place += index == draw;
        }
        assert_true(repeats <= 7 && in_place <= 7);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_optimisers_match_pytorch),
        cmocka_unit_test(test_the_schedule_warms_up_and_decays),
        cmocka_unit_test(test_each_epoch_is_a_new_permutation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
