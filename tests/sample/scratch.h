/* A temporary working folder for each test, and assertions on gr_error. */
#ifndef GRABAR_TESTS_SCRATCH_H
#define GRABAR_TESTS_SCRATCH_H

#include <grabar/sample.h>

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static gr_error err;

#define OK(call)                                                         \
    do {                                                                 \
        if (!(call)) {                                                   \
            fail_msg("%s: %s", #call, err.message);                      \
            abort(); /* not reached, which static analysis cannot see */ \
        }                                                                \
    } while (0)

#define REFUSED(call, text)                                    \
    do {                                                       \
        assert_false(call);                                    \
        if (!strstr(err.message, text))                        \
            fail_msg("'%s' is not in: %s", text, err.message); \
    } while (0)

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

static inline int enter_scratch(void **state)
{
    const char *base = getenv("TMPDIR");
    *state = gr_format(&err, "%s/grabar-test-XXXXXX", base ? base : "/tmp");
    return *state && mkdtemp(*state) ? chdir(*state) : -1;
}

static inline int remove_path(const char *path, const struct stat *status, int type, struct FTW *at)
{
    (void)status, (void)type, (void)at;
    return remove(path);
}

static inline int leave_scratch(void **state)
{
    int rc = chdir("/") || nftw(*state, remove_path, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return rc;
}

#endif
