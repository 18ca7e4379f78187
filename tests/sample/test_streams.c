/* Samples survive every kind of storage, and damage never goes unnoticed. */
#include "scratch.h"

#include "sample/names.h"

#include <grabar/curate.h>

#include <fcntl.h>

enum { COUNT = 12, SIDE = 8 };

static const char *const KEYS[COUNT] = {
    "plain",
    "v1.2.final",
    "with space",
    "手/握る",
    "100%",
    "%2E",
    ".hidden",
    "../up",
    "a.mask",
    "line\nbreak",
    "-dash",
    ("a-name-that-is-far-too-long-for-the-hundred-bytes-that-a-plain-tar-header-has-room-for-and-"
     "then-some"),
};

static gr_sample *make(int index)
{
    gr_sample *sample = gr_sample_new(KEYS[index], &err);
    gr_image image, mask;
    OK(sample && gr_image_new(&image, SIDE, SIDE, 3, &err) == 0 &&
       gr_image_new(&mask, SIDE, SIDE, 1, &err) == 0);
    memset(image.pixels, index, gr_image_bytes(&image));
    memset(mask.pixels, index % 3, gr_image_bytes(&mask));
    OK(gr_sample_set(sample, "image", &image, &err) == 0 &&
       gr_sample_set(sample, "mask", &mask, &err) == 0 &&
       gr_sample_set_number(sample, "index", index, &err) == 0 &&
       gr_sample_set_number(sample, "group", index % 4, &err) == 0);
    return sample;
}

/* Returns its index. */
static int verify(gr_sample *sample)
{
    const gr_image *image = gr_sample_rgb(sample, "image", &err);
    const gr_image *mask = gr_sample_occlusion(sample, "mask", &err);
    const cJSON *json = gr_sample_json(sample, &err);
    OK(image && mask && json);
    int index = cJSON_GetObjectItem(json, "index")->valueint;
    assert_string_equal(gr_sample_key(sample), KEYS[index]);
    assert_int_equal(image->pixels[3 * SIDE * SIDE - 1], index);
    assert_int_equal(mask->pixels[0], index % 3);
    gr_sample_free(sample);
    return index;
}

static void write_all(const char *path, int count)
{
    gr_writer *writer = gr_writer_open(&(gr_output){.path = path}, NULL, count, &err);
    OK(writer);
    for (int i = 0; i < count; i++) {
        gr_sample *sample = make(i);
        OK(gr_writer_put(writer, sample, &err) == 0);
        gr_sample_free(sample);
    }
    OK(gr_writer_finish(writer, &err) == 0);
    gr_writer_free(writer);
}

typedef struct {
    int ends[2];
    char paths[2][32];
} channel;

/* Big enough for all that these tests send. */
static channel open_channel(void)
{
    channel c;
    assert_true(pipe(c.ends) == 0 && fcntl(c.ends[1], F_SETPIPE_SZ, 1 << 17) > 0);
    for (int i = 0; i < 2; i++)
        snprintf(c.paths[i], sizeof c.paths[i], "/dev/fd/%d", c.ends[i]);
    return c;
}

static gr_dataset *open_dataset(const char *name)
{
    return gr_dataset_open(&(gr_input){.names = &name, .name_count = 1, .threads = 2}, NULL, NULL,
                           &err);
}

static void assert_round_trip(const char *name, bool in_order)
{
    gr_dataset *dataset = open_dataset(name);
    OK(dataset);
    assert_int_equal(gr_dataset_count(dataset), COUNT);
    unsigned seen = 0;
    for (size_t i = COUNT; i--;) {
        assert_true(gr_dataset_has(dataset, i, "mask") && !gr_dataset_has(dataset, i, "hand"));
        int index = verify(gr_dataset_load(dataset, i, &err));
        assert_true(!in_order || index == (int)i);
        seen |= 1U << index;
    }
    assert_int_equal(seen, (1 << COUNT) - 1);
    gr_dataset_free(dataset);
}

static void test_any_key_survives_a_folder_a_tar_and_a_pipe(void **state)
{
    (void)state;
    write_all("folder", COUNT);
    assert_round_trip("folder", false);
    write_all("all.tar", COUNT);
    assert_round_trip("all.tar", true);
    channel c = open_channel();
    write_all(c.paths[1], COUNT);
    close(c.ends[1]);
    assert_round_trip(c.paths[0], true);
    close(c.ends[0]);
}

static void test_a_cut_anywhere_before_the_end_mark_is_an_error(void **state)
{
    (void)state;
    gr_bytes tar;
    write_all("whole.tar", 3);
    OK(gr_file_read(&tar, "whole.tar", 1 << 20, &err) == 0);
    for (size_t size = 0; size <= tar.size - 1024; size += 128) {
        OK(gr_file_write("cut.tar", tar.data, size, GR_NO_SYNC, &err) == 0);
        REFUSED(open_dataset("cut.tar"), "cut.tar");
        channel c = open_channel();
        assert_int_equal(write(c.ends[1], tar.data, size), size);
        close(c.ends[1]);
        REFUSED(open_dataset(c.paths[0]), size >= 512 ? "ends early" : c.paths[0]);
        close(c.ends[0]);
    }
    gr_bytes_free(&tar);
}

static void test_a_sample_is_read_before_the_next_is_written(void **state)
{
    (void)state;
    channel c = open_channel();
    gr_writer *writer = gr_writer_open(&(gr_output){.path = c.paths[1]}, NULL, 5, &err);
    gr_sample *sample = make(0);
    OK(writer && gr_writer_put(writer, sample, &err) == 0);
    gr_sample_free(sample);
    const char *name = c.paths[0];
    gr_reader *reader = gr_reader_open(&(gr_input){.names = &name, .name_count = 1}, &err);
    OK(reader && gr_reader_next(reader, &sample, &err) == 1);
    assert_int_equal(verify(sample), 0);
    assert_int_equal(gr_reader_count(reader), 5);
    gr_reader_interrupt(reader);
    REFUSED(gr_reader_next(reader, &sample, &err) >= 0, "interrupted");
    gr_reader_free(reader);
    gr_writer_free(writer);
    close(c.ends[0]);
    close(c.ends[1]);
}

static void test_selection_matches_plain_counting(void **state)
{
    (void)state;
    gr_rng rng = gr_rng_make(1, 0);
    for (int round = 0; round < 2000; round++) {
        gr_selection s = {.first = (int64_t)gr_rng_below(&rng, 12),
                          .step = 1 + (int64_t)gr_rng_below(&rng, 4),
                          .shards = 1 + (int64_t)gr_rng_below(&rng, 4)};
        s.last = s.first + (int64_t)gr_rng_below(&rng, 30);
        s.shard = (int64_t)gr_rng_below(&rng, (uint64_t)s.shards);
        int64_t total = (int64_t)gr_rng_below(&rng, 40), turn = 0, count = 0;
        for (int64_t place = s.first; place <= s.last && place < total; place += s.step)
            if (turn++ % s.shards == s.shard)
                assert_int_equal(gr_selection_place(&s, count++), place);
        assert_int_equal(gr_selection_count(&s, total), count);
    }
}

static void test_natural_order(void **state)
{
    (void)state;
    const char *sorted[] = {"",  "01",   "1",     "1a", "2", "10", "99999999999999999999999",
                            "a", "a2b9", "a2b10", "a10"};
    for (size_t i = 0; i < GR_COUNT(sorted); i++) {
        for (size_t j = 0; j < GR_COUNT(sorted); j++) {
            int order = gr_natural_compare(sorted[i], sorted[j]);
            assert_true((order < 0) == (i < j) && (order > 0) == (i > j));
        }
    }
}

static void test_a_split_keeps_groups_whole_and_meets_the_shares(void **state)
{
    (void)state;
    write_all("all.tar", COUNT);
    gr_dataset *dataset = open_dataset("all.tar");
    gr_shares parts;
    OK(dataset && gr_shares_parse(&parts, "a=3,b=1", &err) == 0);
    for (uint64_t seed = 0; seed < 20; seed++) {
        uint8_t *part_of = gr_split(dataset, &parts, seed % 2 ? "group" : NULL, seed, &err);
        OK(part_of);
        int second = 0;
        for (int i = 0; i < COUNT; i++) {
            second += part_of[i];
            assert_true(seed % 2 == 0 || part_of[i] == part_of[i % 4]);
        }
        assert_int_equal(second, COUNT / 4);
        free(part_of);
    }
    OK(gr_shares_parse(&parts, "a=1,b=1,c=1,d=1,e=1", &err) == 0);
    REFUSED(gr_split(dataset, &parts, "group", 1, &err), "5 parts of 4 groups");
    gr_dataset_free(dataset);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(test_any_key_survives_a_folder_a_tar_and_a_pipe),
        SCRATCH_TEST(test_a_cut_anywhere_before_the_end_mark_is_an_error),
        SCRATCH_TEST(test_a_sample_is_read_before_the_next_is_written),
        SCRATCH_TEST(test_selection_matches_plain_counting),
        SCRATCH_TEST(test_natural_order),
        SCRATCH_TEST(test_a_split_keeps_groups_whole_and_meets_the_shares),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
