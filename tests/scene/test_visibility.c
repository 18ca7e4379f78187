/* Every build of the predictor against the plain one. */
#include "patches.h"
#include "predictor.h"

#include <grabar/visibility.h>

static decomposition real_bands, other_bands;

static void check_build(const gr_image *real, const gr_image *other, gr_pool *pool)
{
    gr_map seen, target, opacity;
    int width = (real->width + 1) / 2, height = (real->height + 1) / 2;
    gr_rng rng = gr_rng_make(1, 0);
    OK(!gr_map_new(&seen, width, height, &err) && !gr_map_new(&target, width, height, &err) &&
       !gr_map_new(&opacity, width, height, &err));
    for (int i = 0; i < width * height; i++)
        target.values[i] = i / width % 5 == 4 || i % 7 == 3 ? 0 : gr_rng_uniform(&rng, 0.1f, 6);
    assert_int_equal(gr_visibility(&seen, real, other, pool, &err), 0);
    assert_int_equal(gr_visibility_opacity(&opacity, real, other, &target, pool, &err), 0);
    for (int i = 0; i < width * height; i++) {
        int x = i % width, y = i / width;
        double whole = visibility_at(&real_bands, &other_bands, 1, x, y);
        double share = opacity.values[i], wanted = target.values[i];
        assert_float_equal(seen.values[i], whole, 0.005);
        if (wanted == 0 || whole < wanted - 0.005) {
            assert_true(share == (wanted > 0));
        } else if (whole > wanted + 0.005) {
            assert_true(visibility_at(&real_bands, &other_bands, share - 1.0 / 512, x, y) <
                        wanted + 0.005);
            assert_true(visibility_at(&real_bands, &other_bands, share + 1.0 / 512, x, y) >
                        wanted - 0.005);
        }
    }
    gr_map_free(&seen);
    gr_map_free(&target);
    gr_map_free(&opacity);
}

static void every_build_measures_and_solves_as_the_reference_does(void **state)
{
    (void)state;
    const int sizes[][2] = {{1, 1}, {2, 5}, {15, 3}, {33, 17}, {86, 70}};
    gr_pool *pool = gr_pool_new(3, &err);
    for (size_t i = 0; i < GR_COUNT(sizes); i++) {
        gr_image real = patchwork(sizes[i][0], sizes[i][1], 3, i);
        gr_image other = patchwork(sizes[i][0], sizes[i][1], 3, 100 + i);
        decompose(&real_bands, &real);
        decompose(&other_bands, &other);
        for (gr_isa isa = GR_PORTABLE; isa < GR_ISA_COUNT; isa++) {
            setenv("GRABAR_ISA", gr_isa_name(isa), 1);
            if (gr_isa_supported(isa))
                check_build(&real, &other, pool);
        }
        gr_image_free(&real);
        gr_image_free(&other);
    }
    gr_pool_free(pool);
}

/* With no contrast only the residue is left: 2 * 0.35 * 16 times the step in lightness. */
static void a_flat_change_has_the_visibility_of_its_lightness(void **state)
{
    (void)state;
    uint8_t black[3 * 4] = {0}, white[3 * 4];
    memset(white, 255, sizeof white);
    float seen;
    const gr_image dark = {2, 2, 3, black}, light = {2, 2, 3, white};
    assert_int_equal(gr_visibility(&(gr_map){1, 1, &seen}, &dark, &light, NULL, &err), 0);
    assert_float_equal(seen, 11.2, 0.01);
    assert_int_equal(gr_visibility(&(gr_map){1, 1, &seen}, &light, &light, NULL, &err), 0);
    assert_float_equal(seen, 0, 1e-5);
    assert_int_equal(gr_visibility(&(gr_map){2, 2, &seen}, &dark, &light, NULL, &err), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_build_measures_and_solves_as_the_reference_does),
        cmocka_unit_test(a_flat_change_has_the_visibility_of_its_lightness),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
