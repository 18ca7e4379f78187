/* The losses, the joint step and augmentation. tests/parity compares the step with PyTorch too. */
#include "hand/loss.h"

#include <grabar/infer.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { SIDE = 32, PIXELS = SIDE * SIDE };

static gr_error err;

/* A skin-coloured disc on an arm, whose left part lies before an upright bar. */
static int truth_at(int x, int y, int side, int shift)
{
    int dx = x - side / 2 - shift, dy = y - side / 2;
    bool hand = 9 * (dx * dx + dy * dy) < side * side || (dy > 0 && abs(dx) < side / 6);
    bool object = abs(x - side / 2) < side / 4 && dy < side / 6;
    return (hand ? GR_IN_HAND : 0) | (object ? GR_IN_OBJECT : 0) |
           (hand && (!object || dx < 0) ? GR_HAND_SEEN : 0);
}

static void paint(gr_tuple *tuple, int shift)
{
    static const uint8_t skin[] = {220, 150, 120}, wall[] = {40, 60, 90};
    for (int y = 0; y < tuple->image.height; y++)
        for (int x = 0; x < tuple->image.width; x++) {
            int truth = *gr_image_at(&tuple->truth, x, y) =
                truth_at(x, y, tuple->image.height, shift);
            memcpy(gr_image_at(&tuple->image, x, y), truth & GR_IN_HAND ? skin : wall, 3);
        }
    tuple->has_occlusion = true;
}

static gr_tuple tuple_new(int width, int height)
{
    gr_tuple tuple;
    assert_int_equal(gr_image_new(&tuple.image, width, height, 3, &err), 0);
    assert_int_equal(gr_image_new(&tuple.truth, width, height, 1, &err), 0);
    paint(&tuple, 0);
    return tuple;
}

static void tuple_free(gr_tuple *tuple)
{
    gr_image_free(&tuple->image);
    gr_image_free(&tuple->truth);
}

static int class_of(int truth)
{
    return truth & GR_HAND_SEEN ? GR_HAND : (truth & GR_IN_OBJECT) != 0;
}

static gr_sample *sample_of(const gr_tuple *tuple)
{
    gr_image image, object, hand, mask;
    gr_sample *sample = gr_sample_new("disc", &err);
    gr_image_copy(&image, &tuple->image, &err);
    gr_image_copy(&hand, &tuple->truth, &err);
    gr_image_copy(&mask, &tuple->truth, &err);
    gr_image_new(&object, image.width, image.height, 4, &err);
    for (size_t i = 0; i < gr_image_area(&image); i++) {
        int truth = tuple->truth.pixels[i];
        memset(object.pixels + 4 * i, truth & GR_IN_OBJECT ? 255 : 0, 4);
        hand.pixels[i] = truth & GR_IN_HAND ? 255 : 0;
        mask.pixels[i] = class_of(truth);
    }
    assert_int_equal(gr_sample_set(sample, "image", &image, &err) |
                         gr_sample_set(sample, "object", &object, &err) |
                         gr_sample_set(sample, "hand", &hand, &err) |
                         gr_sample_set(sample, "mask", &mask, &err),
                     0);
    return sample;
}

/* Eq. 4 and 5 as the paper writes them. */
static double paper_smoothness(const double *logits, const uint8_t *truth)
{
    static const int sobel[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
    double soft[PIXELS], loss = 0;
    for (int i = 0; i < PIXELS; i++) {
        double e[] = {exp(100 * logits[i]), exp(100 * logits[PIXELS + i]),
                      exp(100 * logits[2 * PIXELS + i])};
        soft[i] = (e[0] + 2 * e[1] + 3 * e[2]) / (e[0] + e[1] + e[2]);
    }
    for (int y = 1; y < SIDE - 1; y++)
        for (int x = 1; x < SIDE - 1; x++) {
            double bx = 0, by = 0, tx = 0, ty = 0;
            for (int i = 0; i < 9; i++) {
                int row = i / 3, column = i % 3, at = (y + row - 1) * SIDE + x + column - 1;
                bx += sobel[row][column] * soft[at];
                by += sobel[column][row] * soft[at];
                tx += sobel[row][column] * class_of(truth[at]);
                ty += sobel[column][row] * class_of(truth[at]);
            }
            if (hypot(bx, by) >= 0.5 && hypot(tx, ty) >= 0.5)
                loss += pow(acos((bx * tx + by * ty) / hypot(bx, by) / hypot(tx, ty)), 2);
        }
    return loss / PIXELS;
}

static double paper_focus(const double *logits, const uint8_t *truth)
{
    double loss = 0;
    for (int i = 0; i < PIXELS; i++) {
        double overlap = (truth[i] & GR_IN_HAND) && (truth[i] & GR_IN_OBJECT);
        double total = exp(logits[i]) + exp(logits[PIXELS + i]) + exp(logits[2 * PIXELS + i]);
        loss -= (pow(0.5, 0.8) * (0.4 * overlap - 0.2) + 1) *
                log(exp(logits[class_of(truth[i]) * PIXELS + i]) / total);
    }
    return loss / PIXELS;
}

static void test_losses_follow_the_paper(void **state)
{
    (void)state;
    static float logits[3 * PIXELS], gradient[3 * PIXELS], spare[GR_LOSS_PLANES * PIXELS];
    static double exact[3 * PIXELS], moved[3 * PIXELS];
    gr_kernels kernels = gr_kernels_for(gr_isa_best());
    gr_tuple tuple = tuple_new(SIDE, SIDE);
    gr_loss_input in = {&kernels, &tuple.truth, 1, 0, spare};
    gr_rng rng = gr_rng_make(2, 0);
    for (int smooth = 0; smooth < 2; smooth++) {
        double (*reference)(const double *, const uint8_t *) =
            smooth ? paper_smoothness : paper_focus;
        for (int i = 0; i < 3 * PIXELS; i++) {
            exact[i] = logits[i] = gr_rng_normal(&rng) * (smooth ? 0.02f : 2);
            moved[i] = exact[i] + 1e-7 * gr_rng_normal(&rng);
            gradient[i] = 0;
        }
        double loss = smooth ? gr_smoothness_loss(in, logits, gradient)
                             : gr_focus_loss(in, 0.5f, 0.4f, logits, gradient);
        double wanted = reference(exact, tuple.truth.pixels), change = 0;
        assert_true(wanted > 0.1 && fabs(loss - wanted) < 1e-5 * wanted);
        for (int i = 0; i < 3 * PIXELS; i++)
            change += gradient[i] * (moved[i] - exact[i]);
        assert_true(fabs(change / (reference(moved, tuple.truth.pixels) - wanted) - 1) < 1e-3);
    }
    tuple_free(&tuple);
}

static int fetch(void *context, int index, gr_tuple *tuple, gr_error *error)
{
    (void)context;
    bool window = index > 0;
    gr_tuple source = tuple_new(2 * SIDE, 2 * SIDE);
    paint(&source, index / 2);
    gr_sample *sample = sample_of(&source);
    int rc = gr_tuple_fill(tuple, sample, (gr_tuple_style){.window = window}, NULL, error);
    tuple->has_occlusion = window;
    gr_sample_free(sample);
    tuple_free(&source);
    return rc;
}

static gr_hand_model *random_model(gr_arch arch)
{
    gr_hand_model *model = gr_hand_model_new((gr_hand_design){arch, .size = SIDE}, &err);
    gr_rng rng = gr_rng_make(1, 0);
    for (int net = 0; net < GR_HAND_NETS; net++)
        gr_net_randomise(&model->nets[net], model->weights[net], 0, &rng);
    return model;
}

/* Only the occlusion losses are compared, so the segmenter's slope is all that crosses the matte.
 */
static void test_the_occlusion_loss_reaches_the_segmenter(void **state)
{
    (void)state;
    gr_hand_model *model = random_model(GR_ARCH_LIGHT);
    gr_learner *learner =
        gr_learner_new(model, (gr_learner_options){SIDE, SIDE, .most_tuples = 2}, NULL, &err);
    float *joint = calloc(2 * model->weight_count, sizeof *joint),
          *alone = joint + model->weight_count;
    gr_batch batch = {3, fetch, .weights = {.deep = 1, .focus = 1, .alpha = 0.4f}, .progress = 1};
    double losses[GR_LOSS_COUNT], ends[2];
    size_t bias = model->nets[GR_SEGMENTER].weight_count - 1; /* of the class hand */
    assert_int_equal(gr_learner_step(learner, &batch, alone, losses, &err), 0);
    batch.stage = GR_STAGE_JOINT;
    assert_int_equal(gr_learner_step(learner, &batch, joint, losses, &err), 0);
    double slope = joint[bias] - alone[bias];
    for (int end = 0; end < 2; end++) {
        model->weights[0][bias] = end ? 0.002f : -0.002f;
        assert_int_equal(gr_learner_step(learner, &batch, joint, losses, &err), 0);
        ends[end] = losses[GR_LOSS_TOTAL] - losses[GR_LOSS_HAND];
    }
    assert_true(fabs(slope) > 0.01);
    assert_float_equal((ends[1] - ends[0]) / 0.004, slope, 0.05 * fabs(slope));
    free(joint);
    gr_learner_free(learner);
    gr_hand_model_free(model);
}

static void learn_discs(gr_hand_model *model)
{
    gr_pool *pool = gr_pool_new(2, &err);
    gr_learner *learner =
        gr_learner_new(model, (gr_learner_options){SIDE, SIDE, .most_tuples = 3}, pool, &err);
    float *gradient = calloc(model->weight_count, sizeof *gradient);
    gr_optimiser *optimiser =
        gr_optimiser_new(gr_default_optimiser(GR_MUON), model->nets, GR_HAND_NETS, pool, &err);
    for (int step = 0; step < 40; step++) {
        double losses[GR_LOSS_COUNT];
        gr_batch batch = {3, fetch, .stage = GR_STAGE_JOINT, .weights = GR_PAPER_LOSS,
                          .progress = 1};
        assert_int_equal(gr_learner_step(learner, &batch, gradient, losses, &err), 0);
        gr_optimiser_update(optimiser,
                            (gr_update){model->weights[0], gradient, 0, model->weight_count, 0,
                                        step, 0.01f * gr_schedule(step, 40, 0)});
    }
    gr_optimiser_free(optimiser);
    free(gradient);
    gr_learner_free(learner);
    gr_pool_free(pool);
}

static void test_what_is_learnt_is_predicted_at_any_size(void **state)
{
    (void)state;
    gr_hand_model *model = random_model(GR_ARCH_LIGHT);
    learn_discs(model);
    gr_predictor *predictor =
        gr_predictor_new(model, (gr_predict_options){7, 3, .probability = true}, NULL, &err);
    for (int side = SIDE; side < 300; side = 3 * side + 1) {
        gr_tuple tuple = tuple_new(side, side);
        gr_sample *sample = sample_of(&tuple);
        const gr_image *object = gr_sample_object(sample, &err),
                       *hand = gr_sample_binary(sample, "hand", &err);
        for (int known = 0; known < 2; known++) {
            gr_prediction found;
            int wrong = 0, unlikely = 0;
            assert_int_equal(
                gr_predict(predictor, &tuple.image, object, known ? hand : NULL, &found, &err), 0);
            for (int i = 0; i < side * side; i++) {
                int truth = tuple.truth.pixels[i], seen = found.occlusion.pixels[i];
                wrong += seen != class_of(truth);
                unlikely += (found.probability.pixels[i] >= 128) != (seen == GR_HAND);
                assert_int_equal(seen == GR_OBJECT, seen != GR_HAND && (truth & GR_IN_OBJECT));
                assert_true(seen != GR_HAND || found.hand.pixels[i] == 255);
                assert_true(!known || found.hand.pixels[i] == hand->pixels[i]);
            }
            assert_in_range(wrong, 0, side * side / 16); /* "hand in front" gets an eighth wrong */
            assert_in_range(unlikely, 0, side * side / 100);
            gr_prediction_free(&found);
        }
        gr_sample_free(sample);
        tuple_free(&tuple);
    }
    gr_predictor_free(predictor);
    gr_hand_model_free(model);
}

static void test_augmentation_keeps_picture_and_truth_together(void **state)
{
    (void)state;
    gr_tuple view = tuple_new(64, 64), wall = tuple_new(50, 40);
    memset(wall.image.pixels, 0, gr_image_bytes(&wall.image)); /* black takes no dye */
    for (int seed = 0; seed < 30; seed++) {
        gr_tuple source = tuple_new(seed % 2 ? 64 : 300, seed % 2 ? 64 : 200);
        gr_sample *sample = sample_of(&source);
        gr_rng rng = gr_rng_make(seed, 0);
        gr_tuple_style style = {(gr_augmentation)(seed % 3), seed % 8 == 0,
                                .background = seed % 4 ? NULL : &wall.image};
        assert_int_equal(gr_tuple_fill(&view, sample, style, &rng, &err), 0);
        int wrong = 0, hand = 0, darkest = 255, lightest = 0;
        for (size_t i = 0; i < gr_image_bytes(&view.image); i += 3) {
            darkest = GR_MIN(darkest, view.image.pixels[i]);
            lightest = GR_MAX(lightest, view.image.pixels[i]);
        }
        for (size_t i = 0; i < gr_image_area(&view.truth); i++) {
            bool looks_like_skin = 2 * view.image.pixels[3 * i] > darkest + lightest;
            hand += view.truth.pixels[i] & GR_IN_HAND;
            wrong += looks_like_skin != (view.truth.pixels[i] & GR_IN_HAND);
        }
        assert_true(view.has_occlusion && hand > 400 && wrong < hand / 6);
        if (seed % 2)
            assert_int_equal(
                memcmp(view.image.pixels, source.image.pixels, gr_image_bytes(&view.image)) == 0,
                style.augmentation == GR_AUGMENT_NONE && !style.window);
        gr_sample_free(sample);
        tuple_free(&source);
    }
    tuple_free(&view);
    tuple_free(&wall);
}

/* The figures of the authors' release. */
static void test_the_paper_nets_have_the_papers_size(void **state)
{
    (void)state;
    static gr_net net;
    static const double weights[] = {2.56e6, 14.0e6}, multiply_adds[] = {10.9e9, 6.0e9};
    for (gr_hand_net which = 0; which < GR_HAND_NETS; which++) {
        double total = 0;
        gr_hand_define(&net, (gr_hand_design){.arch = GR_ARCH_PAPER}, which);
        gr_plan *plan = gr_plan_new(&net, (gr_plan_options){.width = 320, .height = 320}, &err);
        for (int i = 0; i < net.node_count; i++)
            total += gr_plan_multiply_adds(plan, i);
        assert_float_equal((double)net.weight_count / weights[which], 1, 0.005);
        assert_float_equal(total / multiply_adds[which], 1, 0.005);
        gr_plan_free(plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_losses_follow_the_paper),
        cmocka_unit_test(test_the_occlusion_loss_reaches_the_segmenter),
        cmocka_unit_test(test_what_is_learnt_is_predicted_at_any_size),
        cmocka_unit_test(test_augmentation_keeps_picture_and_truth_together),
        cmocka_unit_test(test_the_paper_nets_have_the_papers_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
