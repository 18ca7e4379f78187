#include "scenes.h"

static void the_mask_agrees_with_ray_casting(void **state)
{
    (void)state;
    studio in =
        open_studio((gr_synth_options){.seed = 2, .width = 200, .height = 150, .depth = true});
    int checked = 0, wrong = 0;
    for (uint64_t i = 0; i < 10; i++) {
        const gr_synth_scene *scene = shoot(&in, i);
        const gr_image *mask = gr_sample_occlusion(in.sample, "mask", &err),
                       *object = gr_sample_object(in.sample, &err),
                       *hand = gr_sample_binary(in.sample, "hand", &err);
        const gr_map *depth = gr_sample_depth(in.sample, "depth", &err);
        for (int at = 0, overlap = 0; at < 200 * 150; at++) {
            if (!hand->pixels[at] || object->pixels[4 * at + 3] < 255 || overlap++ % 53)
                continue;
            int x = at % 200, y = at / 200;
            double hand_z = cast_ray(&scene->hand, &scene->camera, (float)x, (float)y);
            double object_z = cast_ray(&scene->object, &scene->camera, (float)x, (float)y);
            wrong += mask->pixels[at] != (hand_z < object_z ? GR_HAND : GR_OBJECT) ||
                     fabs(depth->values[at] - hand_z) > 0.003;
            checked++;
        }
    }
    assert_in_range(checked, 200, 2000);
    assert_in_range(wrong, 0, checked / 25); /* a pixel on an edge may go either way */
    close_studio(&in);
}

/* Checks every pixel's label, and returns the share of the overlap where the hand is in front. */
static double check_layers(gr_sample *sample)
{
    const gr_image *mask = gr_sample_occlusion(sample, "mask", &err),
                   *object = gr_sample_object(sample, &err),
                   *hand = gr_sample_binary(sample, "hand", &err);
    const gr_map *near = gr_sample_depth(sample, "depth", &err),
                 *far = gr_sample_depth(sample, "object-depth", &err);
    int overlap = 0, in_front = 0, wrong = 0;
    for (size_t i = 0; i < gr_image_area(mask); i++) {
        bool is_hand = hand->pixels[i], is_object = object->pixels[4 * i + 3] >= 128;
        int want =
            is_hand && (!is_object || near->values[i] < far->values[i]) ? GR_HAND : is_object;
        wrong += mask->pixels[i] != want || is_object != (far->values[i] > 0) ||
                 (is_hand && near->values[i] <= 0);
        overlap += is_hand && is_object;
        in_front += is_object && want == GR_HAND;
    }
    assert_int_equal(wrong, 0);
    assert_int_not_equal(overlap, 0);
    return (double)in_front / overlap;
}

static void a_default_set_is_consistent_and_not_trivial(void **state)
{
    (void)state;
    enum { COUNT = 300 };
    static const char *const grips[] = {"power", "pinch", "handle", "flat", "trigger"};
    studio in =
        open_studio((gr_synth_options){.seed = 3, .width = 97, .height = 81, .depth = true});
    double baseline = 0;
    int mixed = 0, grip_counts[GR_COUNT(grips)] = {0};
    for (uint64_t i = 0; i < COUNT; i++) {
        const gr_synth_scene *scene = shoot(&in, i);
        double share = check_layers(in.sample);
        baseline += 2 * share / (1 + share) / COUNT;
        mixed += share > 0.05 && share < 0.95;
        for (size_t k = 0; k < GR_COUNT(grips); k++)
            grip_counts[k] += !strcmp(scene->grasp, grips[k]);
        assert_null(strstr("knob lightsaber pistol walkie-talkie", scene->object_name));
    }
    assert_true(baseline > 0.4 && baseline < 0.7);
    assert_in_range(mixed, COUNT * 2 / 3, COUNT);
    for (size_t k = 0; k < GR_COUNT(grips); k++)
        assert_in_range(grip_counts[k], 8, COUNT / 2);
    close_studio(&in);
}

static double mean_difference(studio *a, studio *b)
{
    const gr_image *first = gr_sample_rgb(a->sample, "image", &err),
                   *second = gr_sample_rgb(b->sample, "image", &err);
    double sum = 0;
    for (size_t i = 0; i < gr_image_bytes(first); i++)
        sum += abs(first->pixels[i] - second->pixels[i]);
    return sum / (double)gr_image_bytes(first);
}

static void a_sample_depends_on_its_seed_and_index_alone(void **state)
{
    (void)state;
    gr_synth_options options = {.seed = 4, .width = 70, .height = 90};
    studio used = open_studio(options), fresh = open_studio(options);
    options.seed++;
    studio other = open_studio(options);
    for (uint64_t i = 0; i <= 20; i++)
        shoot(&used, i);
    shoot(&fresh, 20);
    shoot(&other, 20);
    assert_float_equal(mean_difference(&used, &fresh), 0, 0);
    assert_true(mean_difference(&used, &other) > 5);
    close_studio(&used);
    close_studio(&fresh);
    close_studio(&other);
}

static void every_instruction_set_draws_the_same_picture(void **state)
{
    (void)state;
    gr_synth_options options = {.seed = 5, .width = 101, .height = 77};
    setenv("GRABAR_ISA", "portable", 1);
    studio plain = open_studio(options);
    for (gr_isa isa = GR_PORTABLE + 1; isa < GR_ISA_COUNT; isa++) {
        if (!gr_isa_supported(isa))
            continue;
        setenv("GRABAR_ISA", gr_isa_name(isa), 1);
        studio fast = open_studio(options);
        for (uint64_t i = 0; i < 20; i++) {
            shoot(&plain, i);
            shoot(&fast, i);
            assert_float_equal(mean_difference(&plain, &fast), 0, 0.05);
        }
        close_studio(&fast);
    }
    close_studio(&plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mask_agrees_with_ray_casting),
        cmocka_unit_test(a_default_set_is_consistent_and_not_trivial),
        cmocka_unit_test(a_sample_depends_on_its_seed_and_index_alone),
        cmocka_unit_test(every_instruction_set_draws_the_same_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
