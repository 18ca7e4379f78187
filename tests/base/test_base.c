#include <grabar/base.h>

#include "base/tasks.h"

#include <grabar/text.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

/* The first outputs of SplitMix64 from the state 1234567, as its authors' code gives them. */
static void test_random_numbers_are_splitmix64(void **state)
{
    (void)state;
    gr_rng rng = {1234567};
    assert_true(gr_rng_next(&rng) == 6457827717110365317U);
    assert_true(gr_rng_next(&rng) == 3203168211198807973U);
}

static void test_normal_numbers_have_unit_variance(void **state)
{
    (void)state;
    enum { COUNT = 40000 };
    gr_rng rng = gr_rng_make(3, 4);
    double mean = 0, square = 0;
    for (int i = 0; i < COUNT; i++) {
        double value = gr_rng_normal(&rng);
        mean += value / COUNT;
        square += value * value / COUNT;
    }
    assert_true(fabs(mean) < 0.02 && fabs(square - 1) < 0.03);
}

static void test_a_long_context_leaves_the_cause(void **state)
{
    (void)state;
    char path[4000] = {0};
    gr_error err;
    memset(path, 'a', sizeof path - 1);
    gr_error_set(&err, "the disk is full");
    gr_error_prefix(&err, "cannot write '%s'", path);
    assert_non_null(strstr(err.message, ": the disk is full"));
}

static void test_overflowing_sizes_fail(void **state)
{
    (void)state;
    gr_error err;
    assert_null(gr_alloc_aligned(SIZE_MAX / 2, 4, &err));
    assert_non_null(strstr(err.message, "out of memory"));
}

typedef struct {
    int calls[40];
    atomic_int busy[3], clashes;
} tally;

static void count_call(void *context, int index, int thread)
{
    tally *t = context;
    t->clashes += t->busy[thread]++;
    t->calls[index]++;
    t->busy[thread]--;
}

static void test_the_pool_runs_each_task_once(void **state)
{
    (void)state;
    gr_error err;
    gr_pool *pool = gr_pool_new(3, &err);
    for (int round = 0; round < 2000; round++) {
        tally t = {0};
        if (round % 200 == 0)
            usleep(1000); /* long enough for the workers to fall asleep */
        gr_pool_run(pool, round % 40, count_call, &t);
        for (int i = 0; i < 40; i++)
            assert_int_equal(t.calls[i], i < round % 40);
        assert_int_equal(t.clashes, 0);
    }
    gr_pool_free(pool);
}

static void test_the_environment_caps_the_instruction_set(void **state)
{
    (void)state;
    setenv("GRABAR_ISA", "portable", 1);
    assert_int_equal(gr_isa_best(), GR_PORTABLE);
    setenv("GRABAR_ISA", "AVX2", 1);
    assert_true(gr_isa_best() <= GR_AVX2 && gr_isa_supported(gr_isa_best()));
}

static int fail_every_seventh(void *context, int index, int thread, gr_error *err)
{
    (void)thread;
    ((bool *)context)[index] = true;
    return index >= 20 && index % 7 == 0 ? gr_fail(err, "task %d", index) : 0;
}

static void test_the_first_failure_is_given_whatever_the_threads(void **state)
{
    (void)state;
    gr_error err;
    gr_pool *pool = gr_pool_new(4, &err);
    for (int round = 0; round < 20; round++) {
        bool ran[100] = {0};
        assert_int_equal(gr_pool_try(pool, 21, fail_every_seventh, ran, &err), 0);
        assert_null(memchr(ran, false, 21));
        assert_int_equal(gr_pool_try(pool, 100, fail_every_seventh, ran, &err), -1);
        assert_string_equal(err.message, "task 21");
    }
    gr_pool_free(pool);
}

static void test_a_list_is_cut_where_its_room_ends(void **state)
{
    (void)state;
    for (size_t size = 1; size <= 12; size++) {
        char list[16] = "", whole[] = "10, 11, 12";
        for (int item = 10; item <= 12; item++)
            gr_list_add(list, size, ", ", "%d", item);
        whole[GR_MIN(size, sizeof whole) - 1] = 0;
        assert_string_equal(list, whole);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_numbers_are_splitmix64),
        cmocka_unit_test(test_normal_numbers_have_unit_variance),
        cmocka_unit_test(test_a_long_context_leaves_the_cause),
        cmocka_unit_test(test_overflowing_sizes_fail),
        cmocka_unit_test(test_the_pool_runs_each_task_once),
        cmocka_unit_test(test_the_first_failure_is_given_whatever_the_threads),
        cmocka_unit_test(test_a_list_is_cut_where_its_room_ends),
        cmocka_unit_test(test_the_environment_caps_the_instruction_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
