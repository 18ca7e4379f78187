/* Segmenting whole frames: any shape, the seam, and what the samples of dropout give. */
#include <grabar/scene.h>
#include <grabar/space.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static gr_error err;

/* Its net is a convolution by which class 1 is as likely as the pixel `reach` to the right is red,
 * dropout, and the classes. */
static gr_scene_model *red_finder(int size, int reach, float rate)
{
    gr_scene_design design = {GR_SCENE_SEGNET, size, .ignored = GR_NONE};
    assert_int_equal(gr_classes_read(&design.classes, "other,red", &err), 0);
    gr_scene_model *model = gr_scene_model_new(&design, 0, &err);
    assert_non_null(model);
    gr_net *net = memset(&model->net, 0, sizeof *net);
    int x = gr_nn_conv(net, "c", gr_nn_input(net, 3), (gr_conv){16, .dilation = reach});
    gr_nn_output(net, gr_nn_classify(net, "logits", gr_nn_dropout(net, x, rate), 2));
    memset(model->weights, 0, net->weight_count * sizeof(float));
    model->weights[reach ? 5 : 4] = 1;
    model->weights[net->params[1].offset + 16] = 20;
    return model;
}

/* Red from column `first` to before `end`, and else black. */
static gr_image stripe(int width, int height, int first, int end)
{
    gr_image frame;
    assert_int_equal(gr_image_new(&frame, width, height, 3, &err), 0);
    memset(frame.pixels, 0, gr_image_bytes(&frame));
    for (int y = 0; y < height; y++)
        for (int x = first; x < end; x++)
            *gr_image_at(&frame, x, y) = 255;
    return frame;
}

static gr_segmentation segment(gr_scene_segmenter *segmenter, gr_image frame, bool wraps)
{
    gr_segmentation found;
    if (gr_segment(segmenter, &frame, wraps, &found, &err) < 0)
        fail_msg("%s", err.message);
    assert_true(gr_image_same_size(&found.classes, &frame));
    assert_true(gr_image_same_size(&found.uncertainty, &frame));
    gr_image_free(&frame);
    return found;
}

static void test_an_edge_stays_in_place_and_is_uncertain(void **state)
{
    (void)state;
    gr_pool *pool = gr_pool_new(3, &err);
    gr_scene_model *model = red_finder(32, 0, 0);
    gr_scene_segmenter *segmenter = gr_scene_segmenter_new(model, GR_SEGMENT_DEFAULTS, pool, &err);
    for (int seed = 0; seed < 12; seed++) {
        gr_rng rng = gr_rng_make(seed, 0);
        int half = 120 + (int)gr_rng_below(&rng, 60), height = 90 + (int)gr_rng_below(&rng, 99);
        gr_segmentation found = segment(segmenter, stripe(2 * half, height, 0, half), false);
        for (int y = 0; y < height; y++)
            for (int x = 0; x < 2 * half; x++) {
                assert_int_equal(*gr_image_at(&found.classes, x, y), x < half);
                if (abs(x - half) > 20)
                    assert_int_equal(*gr_image_at(&found.uncertainty, x, y), 0);
            }
        assert_in_range(*gr_image_at(&found.uncertainty, half, 0), 25, 255);
        gr_segmentation_free(&found);
    }
    gr_scene_segmenter_free(segmenter);
    gr_scene_model_free(model);
    gr_pool_free(pool);
}

static void test_a_360_frame_sees_across_its_seam(void **state)
{
    (void)state;
    gr_scene_model *model = red_finder(45, 6, 0); /* it sees 64x32 as it is */
    gr_scene_segmenter *segmenter = gr_scene_segmenter_new(model, GR_SEGMENT_DEFAULTS, NULL, &err);
    for (int wraps = 0; wraps < 2; wraps++) {
        gr_segmentation found = segment(segmenter, stripe(64, 32, 2, 10), wraps);
        for (int x = 0; x < 64; x++)
            assert_int_equal(*gr_image_at(&found.classes, x, 9), x < 4 || (wraps && x >= 60));
        gr_segmentation_free(&found);
    }
    gr_scene_segmenter_free(segmenter);
    gr_scene_model_free(model);
}

/* On red, a sample is sure of it or, if dropped, evenly split. So p is 1 or 1/2. */
static void test_both_variances_of_known_samples(void **state)
{
    (void)state;
    const double wanted[] = {1 - pow(0.75 * 0.75 + 0.25 * 0.25, 2), sqrt(2 * 2 * 0.25 * 0.25)};
    gr_scene_model *model = red_finder(32, 0, 0.5f);
    for (int rule = 0; rule < 2; rule++) {
        gr_segment_options options = {100, 1, rule};
        gr_scene_segmenter *segmenter = gr_scene_segmenter_new(model, options, NULL, &err);
        gr_segmentation found = segment(segmenter, stripe(32, 32, 0, 32), false);
        double mean = 0;
        for (int i = 0; i < 32 * 32; i++)
            mean += found.uncertainty.pixels[i] / 255.0 / (32 * 32);
        assert_float_equal(mean, wanted[rule], 0.01);
        gr_segmentation_free(&found);
        gr_scene_segmenter_free(segmenter);
    }
    gr_scene_model_free(model);
}

static void test_every_net_takes_any_shape(void **state)
{
    (void)state;
    static const int sizes[][2] = {{1, 1}, {2, 1}, {3000, 2}, {1, 700}, {53, 31}};
    for (gr_scene_arch arch = 0; arch < GR_SCENE_ARCHS; arch++) {
        gr_scene_design design = {arch, arch == GR_SCENE_SEGNET ? 32 : 45, .ignored = GR_NONE};
        assert_int_equal(gr_classes_read(&design.classes, "paper", &err), 0);
        gr_scene_model *model = gr_scene_model_new(&design, 1, &err);
        gr_scene_segmenter *segmenter =
            gr_scene_segmenter_new(model, (gr_segment_options){.samples = 2}, NULL, &err);
        for (size_t i = arch == GR_SCENE_SEGNET ? 3 : 0; i < GR_COUNT(sizes); i++) {
            gr_segmentation found =
                segment(segmenter, stripe(sizes[i][0], sizes[i][1], 0, 1), i % 2);
            for (size_t p = 0; p < gr_image_area(&found.classes); p++)
                assert_in_range(found.classes.pixels[p], 0, 8);
            gr_segmentation_free(&found);
        }
        gr_scene_segmenter_free(segmenter);
        gr_scene_model_free(model);
    }
}

static int wraps(gr_sample *sample, gr_image frame)
{
    int answer = gr_sample_wraps(sample, &frame, &err);
    gr_image_free(&frame);
    return answer;
}

static void test_the_camera_or_else_the_seam_tells_a_360_frame(void **state)
{
    (void)state;
    gr_sample *sample = gr_sample_new("a", &err);
    assert_int_equal(wraps(sample, stripe(64, 32, 9, 20)), 1);
    assert_int_equal(wraps(sample, stripe(64, 32, 0, 20)), 0);
    assert_int_equal(wraps(sample, stripe(64, 48, 9, 20)), 0);
    gr_camera sphere = {.model = GR_EQUIRECTANGULAR, .width = 64, .height = 32};
    assert_int_equal(gr_sample_set_camera(sample, &sphere, &err), 0);
    assert_int_equal(wraps(sample, stripe(64, 32, 0, 20)), 1);
    gr_sample_free(sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_edge_stays_in_place_and_is_uncertain),
        cmocka_unit_test(test_a_360_frame_sees_across_its_seam),
        cmocka_unit_test(test_both_variances_of_known_samples),
        cmocka_unit_test(test_every_net_takes_any_shape),
        cmocka_unit_test(test_the_camera_or_else_the_seam_tells_a_360_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
