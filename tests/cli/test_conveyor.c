/* The loop over samples keeps their order and bounds how many are in flight. */
#include "../../cmd/cli/cli.h"
#include "../sample/scratch.h"

#include <inttypes.h>
#include <stdatomic.h>

enum { COUNT = 300, THREADS = 4 };

typedef struct {
    int64_t fail_at, collected, last;
    atomic_int in_flight, busy[THREADS];
    atomic_bool wrong;
} tally;

static void name(void *context, int64_t index, char key[GR_MAX_KEY])
{
    (void)context;
    snprintf(key, GR_MAX_KEY, "k%" PRId64, index);
}

static int square(const gr_item *item, gr_error *error)
{
    tally *t = item->context;
    if (item->index == t->fail_at)
        return gr_fail(error, "no good");
    if (t->busy[item->thread]++ || ++t->in_flight > 2 * THREADS || *(int64_t *)item->result)
        t->wrong = true;
    usleep(item->index % 37 ? 0 : 2000);
    *(int64_t *)item->result = item->index * item->index;
    t->busy[item->thread]--;
    return 0;
}

static int collect(const gr_item *item, gr_error *error)
{
    (void)error;
    tally *t = item->context;
    if (item->index <= t->last || *(int64_t *)item->result != item->index * item->index)
        t->wrong = true;
    t->last = item->index;
    t->collected++;
    t->in_flight--;
    return 0;
}

/* Returns how many samples were made. */
static int64_t run(gr_io io, int64_t fail_at)
{
    tally t = {.fail_at = fail_at, .last = -1};
    gr_cli cli = {.name = "test", .threads = THREADS, .quiet = true};
    gr_job job = {.context = &t,
                  .apply = square,
                  .collect = collect,
                  .result_size = sizeof(int64_t),
                  .count = COUNT,
                  .key = name};
    io.output.path = "out";
    assert_int_equal(gr_run_source(&cli, &io, &job, &err), fail_at < 0 ? 0 : -1);
    assert_false(t.wrong);
    return t.collected;
}

static void test_a_failure_stops_after_all_before_it_and_resume_does_the_rest(void **state)
{
    (void)state;
    assert_int_equal(run((gr_io){0}, 100), 100);
    assert_string_equal(err.message, "'k100': no good");
    assert_int_equal(run((gr_io){.output.resume = true}, -1), COUNT - 100);
    assert_int_equal(run((gr_io){.output.resume = true}, -1), 0);
}

static void test_shards_make_each_sample_once(void **state)
{
    (void)state;
    const char *shards[] = {"2/3", "0/3", "1/3"};
    for (size_t i = 0; i < GR_COUNT(shards); i++)
        assert_int_equal(run((gr_io){.input.shard = shards[i], .output.resume = true}, -1), 100);
    assert_int_equal(run((gr_io){.output.resume = true}, -1), 0);
}

/* Some samples fail before their turn, and some never ask for it. */
static int take_turn(const gr_item *item, gr_error *error)
{
    tally *t = item->context;
    usleep(item->index % 11 ? 0 : 500);
    if (item->index % 7 == 3)
        return item->index == t->fail_at ? gr_fail(error, "no good") : 0;
    gr_wait_turn(item);
    if (t->in_flight++ || item->index <= t->last)
        t->wrong = true;
    usleep(item->index % 13 ? 0 : 500);
    t->last = item->index;
    t->in_flight--;
    return 0;
}

static void test_turns_come_in_order_and_one_at_a_time(void **state)
{
    (void)state;
    tally t = {.fail_at = 73, .last = -1};
    gr_cli cli = {.name = "test", .threads = THREADS, .quiet = true};
    gr_job job = {.context = &t, .apply = take_turn, .count = COUNT, .key = name};
    OK(gr_run_source(&cli, &(gr_io){.output.path = "out", .keep_going = true}, &job, &err) == 0);
    assert_false(t.wrong);
    assert_int_equal(t.last, COUNT - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(test_a_failure_stops_after_all_before_it_and_resume_does_the_rest),
        SCRATCH_TEST(test_shards_make_each_sample_once),
        SCRATCH_TEST(test_turns_come_in_order_and_one_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
