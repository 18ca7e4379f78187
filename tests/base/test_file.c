#include "../sample/scratch.h"

#include <glob.h>
#include <sys/stat.h>

static void assert_holds(const char *path, const char *text)
{
    gr_bytes bytes;
    OK(gr_file_read(&bytes, path, 100, &err) == 0);
    assert_int_equal(bytes.size, strlen(text));
    assert_string_equal(bytes.data, text);
    gr_bytes_free(&bytes);
}

static void assert_no_leftovers(void)
{
    glob_t found;
    assert_int_equal(glob(".part*", 0, NULL, &found), GLOB_NOMATCH);
}

static void test_a_file_appears_whole_or_not_at_all(void **state)
{
    (void)state;
    gr_atomic file;
    OK(gr_file_write("a", "old", 3, GR_SYNC, &err) == 0);
    OK(gr_atomic_open(&file, "a", &err) == 0);
    fputs("lost", file.stream);
    fflush(file.stream);
    assert_holds("a", "old");
    gr_atomic_discard(&file);
    assert_holds("a", "old");
    assert_no_leftovers();
    OK(gr_file_write("a", "", 0, GR_NO_SYNC, &err) == 0);
    assert_holds("a", "");
    assert_no_leftovers();
}

static void test_writing_through_a_link_keeps_the_link(void **state)
{
    (void)state;
    struct stat status;
    OK(gr_file_write("target", "old", 3, GR_NO_SYNC, &err) == 0);
    assert_int_equal(symlink("target", "link"), 0);
    OK(gr_file_write("link", "new", 3, GR_NO_SYNC, &err) == 0);
    assert_true(lstat("link", &status) == 0 && S_ISLNK(status.st_mode));
    assert_holds("target", "new");
}

static void test_limits_and_failures_name_the_file(void **state)
{
    (void)state;
    gr_bytes bytes;
    gr_mapping mapping;
    OK(gr_file_write("five", "12345", 5, GR_NO_SYNC, &err) == 0);
    REFUSED(gr_file_read(&bytes, "five", 4, &err) == 0, "'five' is larger");
    REFUSED(gr_file_map(&mapping, "five", 4, &err) == 0, "'five' is larger");
    REFUSED(gr_file_read(&bytes, ".", 4, &err) == 0, "is a folder");
    REFUSED(gr_file_write("no/such", "", 0, GR_NO_SYNC, &err) == 0, "'no/such'");
    REFUSED(gr_make_folders("five/more", &err) == 0, "'five'");
    OK(gr_file_map(&mapping, "five", 5, &err) == 0);
    assert_memory_equal(mapping.data, "12345", mapping.size);
    gr_file_unmap(&mapping);
}

static void test_a_pipe_is_read_to_its_end_within_the_limit(void **state)
{
    (void)state;
    for (size_t limit = 4; limit <= 5; limit++) {
        int ends[2];
        char path[32];
        gr_bytes bytes;
        assert_true(pipe(ends) == 0 && write(ends[1], "12345", 5) == 5 && close(ends[1]) == 0);
        snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
        assert_int_equal(gr_file_read(&bytes, path, limit, &err), limit == 5 ? 0 : -1);
        assert_int_equal(bytes.size, limit == 5 ? 5 : 0);
        gr_bytes_free(&bytes);
        close(ends[0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(test_a_file_appears_whole_or_not_at_all),
        SCRATCH_TEST(test_writing_through_a_link_keeps_the_link),
        SCRATCH_TEST(test_limits_and_failures_name_the_file),
        SCRATCH_TEST(test_a_pipe_is_read_to_its_end_within_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
