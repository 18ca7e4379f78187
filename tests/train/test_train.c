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
    static const gr_net nets[] = {{.params = {{.count = 2}}, .param_count = 1},
                                  {.params = {{.count = 1}}, .param_count = 1}};
    gr_error err;
    gr_optimiser *optimiser = gr_optimiser_new(settings, nets, 2, NULL, &err);
    for (int step = 0; step < 3; step++) {
        float gradient[] = {2 * weights[0], 6 * weights[1], 100};
        gr_optimiser_update(optimiser, (gr_update){weights, gradient, 0, 2,
                                                   gr_gradient_length(gradient, 2, NULL), step,
                                                   settings.rate});
    }
    gr_optimiser_free(optimiser);
}

/* The expected values are from torch.optim and clip_grad_norm_. */
static void test_optimisers_match_pytorch(void **state)
{
    (void)state;
    float sgd[] = {1, -2, 5}, adamw[] = {1, -2, 5};
    descend((gr_optimiser_settings){GR_SGD, 0.1f, 0.9f, 0.05f, .clip_norm = 10}, sgd);
    descend((gr_optimiser_settings){GR_ADAMW, 0.1f, 0.9f, 0.05f, .clip_norm = 10}, adamw);
    assert_float_equal(sgd[0], 0.113297, 1e-5);
    assert_float_equal(sgd[1], 1.551173, 1e-5);
    assert_float_equal(adamw[0], 0.687210, 1e-5);
    assert_float_equal(adamw[1], -1.671635, 1e-5);
    assert_true(sgd[2] == 5 && adamw[2] == 5);
}

/* Rows that are waves of different pitch are orthogonal, so their lengths are the singular values:
 * each must end as five rounds of Muon's polynomial leave it, with its direction unchanged. */
static void test_muon_evens_out_singular_values(void **state)
{
    (void)state;
    enum { ROWS = 16, COLUMNS = 36, COUNT = ROWS * COLUMNS };
    static const gr_net net = {.params = {{.rank = 4, .dims = {ROWS, 4, 3, 3}, .count = COUNT}},
                               .param_count = 1};
    float weights[COUNT] = {0}, gradient[COUNT];
    gr_error err;
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            gradient[row * COLUMNS + column] =
                (float)((row + 1) * cos(2 * M_PI * (row + 1) * column / COLUMNS) *
                        sqrt(2.0 / COLUMNS));
    gr_optimiser *optimiser = gr_optimiser_new(gr_default_optimiser(GR_MUON), &net, 1, NULL, &err);
    gr_optimiser_update(optimiser, (gr_update){weights, gradient, 0, COUNT, .rate = 1});
    for (int row = 0; row < ROWS; row++) {
        double value = (row + 1) / gr_gradient_length(gradient, COUNT, NULL);
        for (int round = 0; round < 5; round++)
            value = 3.4445 * value - 4.775 * pow(value, 3) + 2.0315 * pow(value, 5);
        assert_true(value > 0.6 && value < 1.25);
        for (int i = row * COLUMNS; i < (row + 1) * COLUMNS; i++)
            assert_true(fabs(weights[i] + 0.2 * sqrt(COLUMNS) * value * gradient[i] / (row + 1)) <
                        1e-4);
    }
    gr_optimiser_free(optimiser);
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
            size_t index = gr_epoch_order(count, draw, 7);
            assert_true(index < count);
            assert_int_equal(seen[index]++, draw / count);
            repeats += draw < count && index == gr_epoch_order(count, draw + count, 7);
            in_place += index == draw;
        }
        assert_true(repeats <= 7 && in_place <= 7);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_optimisers_match_pytorch),
        cmocka_unit_test(test_muon_evens_out_singular_values),
        cmocka_unit_test(test_the_schedule_warms_up_and_decays),
        cmocka_unit_test(test_each_epoch_is_a_new_permutation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
