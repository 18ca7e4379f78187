/* Replays testdata/fuzz/TARGET/. A file named bad-* must be refused, one named odd-* need only do
 * no harm, and any other must be accepted, so that the seeds are known to lead somewhere. */
#include "fuzz.h"

#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct {
    const char *name;
    bool (*run)(const uint8_t *data, size_t size);
} target;

static void replay(void **state)
{
    const target *t = *state;
    char *pattern = gr_format(fuzz_error(), "%s/%s/*", GR_FUZZ_CORPUS, t->name);
    glob_t files;
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    int wrong = 0;
    for (char **path = files.gl_pathv; *path; path++) {
        gr_bytes input;
        assert_int_equal(gr_file_read(&input, *path, 1 << 20, fuzz_error()), 0);
        const char *name = strrchr(*path, '/') + 1;
        bool good = t->run(input.data, input.size), bad = !strncmp(name, "bad-", 4);
        if (good == bad && strncmp(name, "odd-", 4) != 0) {
            print_error("%s was %s\n", *path, good ? "accepted" : "refused");
            wrong++;
        }
        gr_bytes_free(&input);
        empty_fuzz_folder();
    }
    globfree(&files);
    free(pattern);
    assert_int_equal(wrong, 0);
}

int main(void)
{
#define REPLAY(name) {#name, replay, .initial_state = &(target){#name, fuzz_##name}},
    const struct CMUnitTest tests[] = {FUZZ_TARGETS(REPLAY)};
    enter_fuzz_folder();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    leave_fuzz_folder();
    return failed;
}
