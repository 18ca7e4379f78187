#include <grabar/score.h>

#include "../image/pictures.h"

static gr_image labels(gr_rng *rng, int width, int height, int count, int scale)
{
    gr_image image = noise(rng, width, height, 1);
    int used = between(rng, 1, count);
    for (size_t i = 0; i < gr_image_area(&image); i++)
        image.pixels[i] = (uint8_t)(image.pixels[i] % used * scale);
    return image;
}

static double plain_iou(const gr_image *a, const gr_image *b, int value)
{
    double both = 0, either = 0;
    for (size_t i = 0; i < gr_image_area(a); i++) {
        both += a->pixels[i] == value && b->pixels[i] == value;
        either += a->pixels[i] == value || b->pixels[i] == value;
    }
    return either > 0 ? both / either : 1;
}

static double plain_odsc(const gr_score_layers *in, bool always_hand)
{
    double overlap = 0, p = 0, g = 0, both = 0;
    for (size_t i = 0; i < gr_image_area(in->hand); i++) {
        if (!in->hand->pixels[i] || in->object->pixels[4 * i + 3] < 128)
            continue;
        bool predicted = always_hand || in->pred->pixels[i] == GR_HAND;
        overlap++;
        p += predicted;
        g += in->mask->pixels[i] == GR_HAND;
        both += predicted && in->mask->pixels[i] == GR_HAND;
    }
    return overlap == 0 ? NAN : p + g > 0 ? 2 * both / (p + g) : 1;
}

static void assert_near(double got, double want, double tolerance)
{
    if (isnan(want) ? !isnan(got) : !(fabs(got - want) <= tolerance))
        fail_msg("%.12g, not %.12g", got, want);
}

static void score_trial(gr_rng *rng)
{
    int width = between(rng, 1, 200), height = between(rng, 1, 150);
    gr_image p[] = {noise(rng, width, height, 4), labels(rng, width, height, 2, 255),
                    labels(rng, width, height, 3, 1), labels(rng, width, height, 2, 255),
                    labels(rng, width, height, 3, 1)};
    gr_score_layers in = {&p[0], &p[1], &p[2], &p[3], &p[4]};
    gr_score score;
    assert_ok(gr_score_sample(&score, &in, &err));
    assert_near(score.values[GR_ODSC], plain_odsc(&in, false), 1e-12);
    assert_near(score.values[GR_HAND_IN_FRONT], plain_odsc(&in, true), 1e-12);
    assert_near(score.values[GR_HAND_IOU], plain_iou(in.hand, in.pred_hand, 255), 1e-12);
    for (int value = GR_BACKGROUND; value <= GR_HAND; value++)
        assert_near(score.values[GR_CLASS_IOU + value], plain_iou(in.mask, in.pred, value), 1e-12);
    for (size_t i = 0; i < GR_COUNT(p); i++)
        gr_image_free(&p[i]);
}

static void measures_follow_their_definitions(void **state)
{
    (void)state;
    on_every_isa(40, score_trial);
}

static void missing_layers_give_no_measure(void **state)
{
    (void)state;
    gr_image hand = {4, 1, 1, (uint8_t[]){255, 255, 255, 0}},
             found = {4, 1, 1, (uint8_t[]){0, 255, 255, 255}};
    gr_score_layers in = {.hand = &hand, .pred_hand = &found};
    gr_score score;
    assert_ok(gr_score_sample(&score, &in, &err));
    assert_int_equal(score.overlap, -1);
    for (int m = 0; m < GR_MEASURE_COUNT; m++)
        assert_near(score.values[m], m == GR_HAND_IOU ? 0.5 : NAN, 0);
    found.width = 3;
    assert_fails(gr_score_sample(&score, &in, &err), "'pred-hand' is 3x1, not 4x1");
}

/* The expected values are SciPy's ttest_1samp, on sin(1), sin(2) ... sin(count), plus 0.1. */
static void intervals_are_students(void **state)
{
    (void)state;
    static const struct {
        int count;
        double low, high, p;
    } cases[] = {
        {2, 0.544475876, 1.406292535, 0.022125777},   {3, -0.325829477, 1.787088424, 0.096814628},
        {4, -0.850650955, 1.618193917, 0.395410392},  {11, -0.382393733, 0.657157036, 0.568979469},
        {54, -0.068880835, 0.320542690, 0.200523484}, {1001, 0.057829505, 0.145634951, 0.000006103},
        {20001, 0.090272366, 0.109873696, 0},
    };
    for (size_t i = 0; i < GR_COUNT(cases); i++) {
        gr_mean mean = {0};
        gr_mean_add(&mean, NAN);
        for (int k = 1; k <= cases[i].count; k++)
            gr_mean_add(&mean, sin(k) + 0.1);
        gr_interval interval = gr_mean_interval(&mean, -9, 9);
        assert_near(interval.low, cases[i].low, 1e-7);
        assert_near(interval.high, cases[i].high, 1e-7);
        assert_near(gr_mean_p_value(&mean), cases[i].p, 1e-8);
    }
    gr_mean one = {0};
    assert_near(gr_mean_value(&one), NAN, 0);
    gr_mean_add(&one, 0.5);
    assert_near(gr_mean_interval(&one, 0, 1).low, NAN, 0);
}

static void a_mean_is_the_same_in_any_order(void **state)
{
    (void)state;
    enum { COUNT = 1000 };
    double values[COUNT];
    long double sum = 0;
    gr_rng rng = gr_rng_make(5, 0);
    gr_mean forward = {0}, scattered = {0};
    for (int i = 0; i < COUNT; i++) {
        values[i] = sin((double)gr_rng_normal(&rng)) / (1 + i % 7);
        sum += values[i];
        gr_mean_add(&forward, values[i]);
    }
    for (int i = 0; i < COUNT; i++)
        gr_mean_add(&scattered, values[i * 373 % COUNT]);
    assert_memory_equal(&forward, &scattered, sizeof forward);
    assert_near(gr_mean_value(&forward), (double)(sum / COUNT), 1e-17);
    for (int i = 0; i < COUNT; i++) {
        gr_mean equal = {0};
        for (int k = 0; k < 3; k++)
            gr_mean_add(&equal, values[i]);
        gr_interval interval = gr_mean_interval(&equal, -1, 1);
        assert_true(interval.low == interval.high);
    }
}

static void the_worst_keeps_the_lowest(void **state)
{
    (void)state;
    gr_image hand = flat_picture(8, 8, 1, 255);
    gr_score_layers in = {.hand = &hand, .pred_hand = &hand};
    gr_worst *worst = gr_worst_new(2, &err);
    static const double scores[] = {0.5, NAN, 0.9, 0.9, 0.2, 0.7, 0.4, 0.45};
    static const bool kept[] = {true, false, true, false, true, false, true, false};
    for (size_t i = 0; i < GR_COUNT(scores); i++) {
        double rank = gr_worst_rank(worst, &in, &(gr_score){.values[GR_HAND_IOU] = scores[i]});
        assert_near(rank, kept[i] ? scores[i] : NAN, 0);
        if (kept[i])
            assert_ok(gr_worst_add(worst, "key", rank, NULL, &in, &err));
    }
    gr_worst_free(worst);
    gr_image_free(&hand);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(measures_follow_their_definitions),
        cmocka_unit_test(missing_layers_give_no_measure),
        cmocka_unit_test(intervals_are_students),
        cmocka_unit_test(a_mean_is_the_same_in_any_order),
        cmocka_unit_test(the_worst_keeps_the_lowest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
