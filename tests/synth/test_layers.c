#include "scenes.h"

static void the_mask_agrees_with_ray_casting(void **state)
{
    (void)state;
    studio in = open_studio((gr_synth_options){
        .seed = 2, .width = 200, .height = 150, .depth = true, .two_hands = 0.5f});
    check_mask_by_rays(&in, 10, 53);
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
    const gr_image *parts = gr_sample_grey(sample, "parts", &err);
    int overlap = 0, in_front = 0, wrong = 0;
    for (size_t i = 0; i < gr_image_area(mask); i++) {
        bool is_hand = hand->pixels[i], is_object = object->pixels[4 * i + 3] >= 128;
        int want =
            is_hand && (!is_object || near->values[i] < far->values[i]) ? GR_HAND : is_object;
        wrong += mask->pixels[i] != want || is_object != (far->values[i] > 0) ||
                 (is_hand && near->values[i] <= 0) || is_hand != (parts->pixels[i] > 0);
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
    studio in = open_studio((gr_synth_options){
        .seed = 3, .width = 97, .height = 81, .depth = true, GR_SYNTH_USUAL_SHARES});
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
    gr_synth_options options = {.seed = 4, .width = 70, .height = 90, .two_hands = 0.5f};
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

static double mean_skin_level(const studio *in)
{
    const gr_image *image = gr_sample_rgb(in->sample, "image", &err),
                   *hand = gr_sample_binary(in->sample, "hand", &err);
    double sum = 0, count = 0;
    for (size_t i = 0; i < gr_image_area(hand); i++) {
        sum += hand->pixels[i] * image->pixels[3 * i + 1];
        count += hand->pixels[i];
    }
    return sum / count;
}

static void tones_darken_in_order_and_change_no_label(void **state)
{
    (void)state;
    gr_synth_options options = {.seed = 8, .width = 80, .height = 80, .skin_tone = 1};
    studio lighter = open_studio(options);
    for (options.skin_tone = 2; options.skin_tone <= GR_SKIN_TONES; options.skin_tone += 2) {
        studio darker = open_studio(options);
        for (uint64_t i = 0; i < 4; i++) {
            shoot(&lighter, i);
            assert_int_equal(shoot(&darker, i)->skin_tone, options.skin_tone);
            assert_true(mean_skin_level(&darker) < mean_skin_level(&lighter));
            assert_memory_equal(gr_sample_occlusion(lighter.sample, "mask", &err)->pixels,
                                gr_sample_occlusion(darker.sample, "mask", &err)->pixels, 80 * 80L);
        }
        close_studio(&lighter);
        lighter = darker;
    }
    close_studio(&lighter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mask_agrees_with_ray_casting),
        cmocka_unit_test(a_default_set_is_consistent_and_not_trivial),
        cmocka_unit_test(a_sample_depends_on_its_seed_and_index_alone),
        cmocka_unit_test(tones_darken_in_order_and_change_no_label),
        cmocka_unit_test(every_instruction_set_draws_the_same_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
