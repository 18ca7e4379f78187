/* Labels from landmarks, against synthetic truth. With a count of samples as its argument, it
 * measures the figures of grabar-joints(5). */
#include "../synth/scenes.h"

#include <grabar/label_joints.h>
#include <grabar/space.h>

static int samples = 10;

typedef struct {
    float across, along; /* the noise of the landmarks, in metres */
    bool cut_hand, place_object;
    bool large; /* a few photos, of finer pixels than the labeller works with */
} trial;

typedef struct {
    double odsc, hand_iou;
    int labelled, right_side;
} score;

static gr_landmarks noisy_landmarks(const gr_synth_scene *scene, trial how, gr_rng *rng)
{
    gr_landmarks hand = {.measured = true};
    for (int i = 0; i < GR_HAND_JOINTS; i++) {
        gr_vec3 point =
            gr_along(scene->joints[i], gr_unit(scene->joints[i]), how.along * gr_rng_normal(rng));
        point.x += how.across * gr_rng_normal(rng);
        point.y += how.across * gr_rng_normal(rng);
        hand.space[i] = point;
    }
    return hand;
}

static void strip(gr_sample *sample, const gr_landmarks *hand, trial how)
{
    cJSON *rows = cJSON_CreateArray();
    for (int i = 0; i < GR_HAND_JOINTS; i++)
        rows = gr_json_append(
            rows,
            gr_json_floats((float[]){hand->space[i].x, hand->space[i].y, hand->space[i].z}, 3));
    OK(gr_sample_set_json(sample, "joints", rows, &err));
    OK(gr_sample_set_text(sample, "side", "unknown", &err));
    gr_sample_drop(sample, "mask");
    if (how.cut_hand)
        gr_sample_drop(sample, "hand");
    if (how.place_object)
        gr_sample_drop(sample, "object");
}

/* The truth is the true hand's depth against that of whichever object the sample now has. */
static void add_score(score *total, gr_sample *sample, const gr_image *true_hand)
{
    OK(gr_sample_check(sample, &err));
    const uint8_t *mask = gr_sample_occlusion(sample, "mask", &err)->pixels;
    const uint8_t *hand = gr_sample_binary(sample, "hand", &err)->pixels;
    const float *near = gr_sample_depth(sample, "depth", &err)->values;
    const float *far = gr_sample_depth(sample, "object-depth", &err)->values;
    int agreed = 0, claimed = 0, both = 0, either = 0;
    for (size_t i = 0; i < gr_image_area(true_hand); i++) {
        both += hand[i] && true_hand->pixels[i];
        either += hand[i] || true_hand->pixels[i];
        if (true_hand->pixels[i] && far[i] > 0) {
            agreed += mask[i] == GR_HAND && near[i] < far[i];
            claimed += (mask[i] == GR_HAND) + (near[i] < far[i]);
        }
    }
    total->odsc += claimed ? 2.0 * agreed / claimed : 1;
    total->hand_iou += (double)both / either;
    total->labelled++;
}

static score run(trial how)
{
    int size = how.large ? 1200 : 320, count = how.large ? 2 : samples;
    /* Two photos make no average, so these are closed hands on backdrops unlike skin. */
    uint64_t first = how.large ? 5 : 0;
    studio in =
        open_studio((gr_synth_options){.seed = 41, .width = size, .height = size, .depth = true});
    gr_label_model *model = gr_label_model_new("models/hand.safetensors", &err);
    gr_joint_labeller *labeller =
        gr_joint_labeller_new(&(gr_joint_label_options){.joints = "own", .model = model}, &err);
    assert_non_null(labeller);
    score total = {0};
    for (int i = 0; i < count; i++) {
        const gr_synth_scene *scene = shoot(&in, first + (uint64_t)i);
        gr_rng rng = gr_rng_make(1, (uint64_t)i);
        gr_landmarks hand = noisy_landmarks(scene, how, &rng);
        gr_image true_hand;
        OK(gr_image_copy(&true_hand, gr_sample_binary(in.sample, "hand", &err), &err));
        strip(in.sample, &hand, how);
        int outcome = gr_label_from_joints(labeller, in.sample, &err);
        OK(outcome);
        assert_int_equal(gr_sample_has(in.sample, "mask"), outcome == GR_JOINTS_LABELLED);
        if (outcome == GR_JOINTS_LABELLED) {
            add_score(&total, in.sample, &true_hand);
            const cJSON *side = cJSON_GetObjectItem(gr_sample_json(in.sample, &err), "side");
            total.right_side += !strcmp(side->valuestring, scene->left ? "left" : "right");
        }
        gr_image_free(&true_hand);
    }
    gr_joint_labeller_free(labeller);
    gr_label_model_free(model);
    close_studio(&in);
    total.odsc /= total.labelled;
    total.hand_iou /= total.labelled;
    print_message("# %d of %d labelled, %d of the true side: ODSC %.3f, hand IoU %.3f\n",
                  total.labelled, count, total.right_side, total.odsc, total.hand_iou);
    assert_true(total.right_side >= 0.9 * total.labelled);
    return total;
}

static void exact_joints_give_the_true_mask(void **state)
{
    (void)state;
    score got = run((trial){0});
    assert_true(got.labelled >= 0.98 * samples && got.odsc > 0.96 && got.hand_iou == 1);
}

static void noisy_joints_give_nearly_that(void **state)
{
    (void)state;
    score got = run((trial){.across = 0.002f, .along = 0.008f});
    assert_true(got.labelled >= 0.98 * samples && got.odsc > 0.85);
}

static void the_hand_is_cut_from_the_photo(void **state)
{
    (void)state;
    score got = run((trial){.across = 0.002f, .along = 0.008f, .cut_hand = true});
    assert_true(got.labelled >= 0.98 * samples && got.odsc > 0.85 && got.hand_iou > 0.92);
}

static void a_placed_object_is_labelled_as_the_true_hand_would_hide_it(void **state)
{
    (void)state;
    score got = run((trial){0.002f, 0.008f, .cut_hand = true, .place_object = true});
    assert_true(got.labelled >= 0.6 * samples && got.odsc > 0.8);
}

static void large_photos_are_labelled_as_well(void **state)
{
    (void)state;
    score got = run((trial){.large = true});
    assert_true(got.labelled == 2 && got.odsc > 0.96 && got.hand_iou == 1);
    got = run((trial){.cut_hand = true, .place_object = true, .large = true});
    assert_true(got.labelled == 2 && got.odsc > 0.9 && got.hand_iou > 0.88);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        samples = (int)strtol(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_joints_give_the_true_mask),
        cmocka_unit_test(noisy_joints_give_nearly_that),
        cmocka_unit_test(the_hand_is_cut_from_the_photo),
        cmocka_unit_test(a_placed_object_is_labelled_as_the_true_hand_would_hide_it),
        cmocka_unit_test(large_photos_are_labelled_as_well),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
