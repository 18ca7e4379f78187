#include <grabar/assets.h>

#include "../image/pictures.h"

static void a_name_that_is_not_built_in_is_a_path(void **state)
{
    (void)state;
    char *path = gr_model_path("/proc/self/exe", &err);
    assert_string_equal(path, "/proc/self/exe");
    free(path);
    assert_null(gr_model_path("absent.safetensors", &err));
    assert_non_null(strstr(err.message, "'absent.safetensors': No such file"));
    assert_null(gr_model_path("absent", &err));
    assert_non_null(strstr(err.message, "nor a built-in model"));
    assert_non_null(strstr(err.message, "/tests/share/grabar has: none"));
}

static void the_font_can_be_chosen(void **state)
{
    (void)state;
    setenv("GRABAR_FONT", "mine.ttf", 1);
    assert_string_equal(gr_font_path(&err), "mine.ttf");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_that_is_not_built_in_is_a_path),
        cmocka_unit_test(the_font_can_be_chosen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
