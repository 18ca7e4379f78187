/* Matching and fitting, on made-up points. */
#include "../image/pictures.h"

#include "base/dispatch.h"
#include "features/ties.h"

enum { MOST = 400, WIDTH = 640, HEIGHT = 480 };

typedef struct {
    gr_keypoint points[MOST];
    uint8_t descriptors[MOST * 64];
    gr_features features;
} set;

static set a, b;

static void start(set *s, gr_detector detector, int count)
{
    s->features = (gr_features){detector,      WIDTH,     HEIGHT,
                                count,         s->points, detector == GR_DETECTOR_ORB ? 32 : 64,
                                s->descriptors};
}

/* Point i of b is point i of a, with up to this share of its descriptor redrawn. */
static void make_twins(gr_rng *rng, gr_detector detector, int count_a, int count_b, float damage)
{
    start(&a, detector, count_a);
    start(&b, detector, count_b);
    for (size_t i = 0, size = a.features.descriptor_bytes; i < MOST; i++) {
        a.points[i] = (gr_keypoint){gr_rng_uniform(rng, 0, WIDTH - 1),
                                    gr_rng_uniform(rng, 0, HEIGHT - 1), 1, 0, 1};
        b.points[i] = a.points[i];
        float share = gr_rng_uniform(rng, 0, damage);
        int range = detector == GR_DETECTOR_KAZE ? 25 : 128;
        for (size_t at = i * size; at < (i + 1) * size; at++) {
            a.descriptors[at] = (uint8_t)between(rng, -range, range - 1);
            b.descriptors[at] = gr_rng_chance(rng, share) ? (uint8_t)between(rng, -range, range - 1)
                                                          : a.descriptors[at];
        }
    }
}

static double distance(int i, int j)
{
    size_t size = a.features.descriptor_bytes;
    const uint8_t *p = a.descriptors + (size_t)i * size, *q = b.descriptors + (size_t)j * size;
    int bits = 0, squares = 0;
    for (size_t k = 0; k < size; k++) {
        bits += __builtin_popcount(p[k] ^ q[k]);
        squares += ((int8_t)p[k] - (int8_t)q[k]) * ((int8_t)p[k] - (int8_t)q[k]);
    }
    return a.features.detector == GR_DETECTOR_KAZE ? sqrt(squares) : bits;
}

static void check_matches(const gr_prior *prior, float limit)
{
    static const double strangers[GR_DETECTOR_COUNT] = {0, 90, 160, 150, 140};
    gr_matches matches;
    assert_ok(gr_features_match(&matches, &a.features, &b.features, prior,
                                &(gr_feature_options){.ratio = limit}, NULL, &err));
    const gr_match *of_b[MOST] = {0};
    for (int m = 0; m < matches.count; m++) {
        assert_true(m == 0 || matches.items[m - 1].ratio <= matches.items[m].ratio);
        assert_null(of_b[matches.items[m].index_b]);
        of_b[matches.items[m].index_b] = &matches.items[m];
    }
    int owned = 0;
    for (int i = 0; i < a.features.count; i++) {
        double best = strangers[a.features.detector], second = best;
        int nearest = 0;
        for (int j = 0; j < b.features.count; j++) {
            if (prior && hypotf(a.points[i].x - b.points[j].x, a.points[i].y - b.points[j].y) >
                             prior->radius)
                continue;
            double d = distance(i, j);
            second = fmin(second, fmax(best, d));
            nearest = d < best ? j : nearest;
            best = fmin(best, d);
        }
        if (best / second >= limit)
            continue;
        const gr_match *match = of_b[nearest];
        if (!match) {
            fail_msg("point %d has no match", i);
            break;
        }
        assert_true(distance(match->index_a, nearest) <= best);
        owned += match->index_a == i;
        assert_true(match->index_a != i || fabs(match->ratio - best / second) < 1e-5);
    }
    assert_int_equal(owned, matches.count);
    gr_matches_free(&matches);
}

static void matching_trial(gr_rng *rng)
{
    for (gr_detector detector = GR_DETECTOR_ORB; detector < GR_DETECTOR_COUNT; detector++) {
        make_twins(rng, detector, between(rng, 1, 70), between(rng, 1, 150), 0.8f);
        /* Look-alikes, so that second bests and second claims come up. */
        size_t size = a.features.descriptor_bytes;
        for (int k = 0; k < 20; k++) {
            uint8_t *all = k % 2 ? a.descriptors : b.descriptors;
            memmove(all + gr_rng_below(rng, 70) * size, all + gr_rng_below(rng, 70) * size,
                    size - 5);
        }
        for (int i = 0; i < MOST; i++)
            b.points[i].scale = 1e-3f;
        check_matches(NULL, 0.7777f);
        check_matches(&(gr_prior){GR_NO_MOTION, gr_rng_uniform(rng, 1, 600)}, 0.9123f);
    }
}

static void matches_are_those_of_a_plain_search(void **state)
{
    (void)state;
    on_every_isa(4, matching_trial);
}

static void a_twin_elsewhere_is_a_rival_but_not_one_in_place(void **state)
{
    (void)state;
    gr_rng rng = gr_rng_make(1, 0);
    make_twins(&rng, GR_DETECTOR_ORB, 1, 2, 0);
    b.descriptors[0] ^= 15;
    memcpy(b.descriptors + 32, b.descriptors, 32);
    for (int apart = 1; apart < 100; apart += 50) {
        b.points[1] = b.points[0];
        b.points[1].x += (float)apart;
        gr_matches matches;
        assert_ok(gr_features_match(&matches, &a.features, &b.features, NULL, NULL, NULL, &err));
        assert_int_equal(matches.count, apart == 1);
        gr_matches_free(&matches);
    }
}

static const gr_homography MOTION = {{0.95, 0.1, 20, -0.08, 1.02, 30, 1e-4, -5e-5, 1}};

static void move(int i, const gr_homography *map, float noise, gr_rng *rng)
{
    gr_vec2 to = gr_homography_point(map, a.points[i].x, a.points[i].y);
    b.points[i].x = to.x + noise * gr_rng_normal(rng);
    b.points[i].y = to.y + noise * gr_rng_normal(rng);
}

static void misplace(int i, gr_rng *rng)
{
    b.points[i].x = gr_rng_uniform(rng, 0, WIDTH);
    b.points[i].y = gr_rng_uniform(rng, 0, HEIGHT);
    b.points[i].angle = gr_rng_uniform(rng, -3, 3);
}

static gr_alignment align(const gr_prior *prior, float threshold)
{
    gr_alignment found;
    assert_ok(gr_align_features(&found, &a.features, &b.features, prior,
                                &(gr_feature_options){.threshold = threshold}, NULL, &err));
    return found;
}

static void assert_finds_motion(gr_alignment found, float tolerance)
{
    assert_true(found.overlaps);
    for (int i = 0; i < 4; i++) {
        double x = i & 1 ? WIDTH : 0, y = i & 2 ? HEIGHT : 0;
        float error = sqrtf(gr_squared_gap(gr_homography_point(&found.homography, x, y),
                                           gr_homography_point(&MOTION, x, y)));
        if (!(error < tolerance))
            fail_msg("a corner is %g px off", error);
    }
    gr_alignment_free(&found);
}

static void outlier_trial(gr_rng *rng)
{
    make_twins(rng, GR_DETECTOR_ORB, MOST, MOST, 0.2f);
    for (int i = 0; i < MOST; i++)
        if (i % 5)
            misplace(i, rng);
        else
            move(i, &MOTION, 0.3f, rng);
    gr_alignment found = align(NULL, 0), strict = align(NULL, 0.35f);
    assert_in_range(found.inliers.count, MOST / 5, MOST / 5 + 1);
    assert_in_range(strict.inliers.count, MOST / 15, MOST / 7);
    assert_true(found.error > 0.3f && found.error < 0.55f);
    assert_true(found.overlap > 0.9f && found.overlap < 1);
    assert_finds_motion(found, 0.8f);
    gr_alignment_free(&strict);
    gr_prior prior = {MOTION, 30};
    prior.homography.m[2] += 20;
    assert_finds_motion(align(&prior, 0), 0.8f);
}

static void four_matches_in_five_may_be_wrong(void **state)
{
    (void)state;
    on_every_isa(3, outlier_trial);
}

/* Four points in five are on a hand that takes up 40% of the frame, and stays in place. */
static void hand_trial(gr_rng *rng)
{
    make_twins(rng, GR_DETECTOR_ORB, MOST, MOST, 0.2f);
    for (int i = 0; i < MOST; i++) {
        gr_keypoint *p = &a.points[i];
        while ((fabsf(p->x - 320) < 200 && p->y > 170) == (i % 5 == 0))
            *p = (gr_keypoint){gr_rng_uniform(rng, 0, WIDTH), gr_rng_uniform(rng, 0, HEIGHT), 1, 0,
                               1};
        move(i, i % 5 ? &GR_NO_MOTION : &MOTION, 0.3f, rng);
    }
    assert_finds_motion(align(NULL, 0), 1);
}

static void a_hand_does_not_win_by_numbers(void **state)
{
    (void)state;
    on_every_isa(4, hand_trial);
}

/* Matches at random, then in a mirror, and then true ones on a logo alone. */
static void chance_trial(gr_rng *rng)
{
    for (int kind = 0; kind < 3; kind++) {
        make_twins(rng, GR_DETECTOR_ORB, MOST, MOST, 0.2f);
        for (int i = 0; i < MOST; i++)
            if (kind == 1)
                b.points[i].x = WIDTH - a.points[i].x;
            else if (kind == 0 || a.points[i].x > 200 || a.points[i].y > 120)
                misplace(i, rng);
        gr_alignment found = align(NULL, 0), guided = align(&(gr_prior){GR_NO_MOTION, 200}, 0);
        assert_false(found.overlaps || guided.overlaps);
        gr_alignment_free(&found);
        gr_alignment_free(&guided);
    }
}

static void chance_mirrors_and_logos_are_no_overlap(void **state)
{
    (void)state;
    on_every_isa(2, chance_trial);
}

static void support_trial(gr_rng *rng)
{
    float columns[5][48];
    double want = 0;
    for (int i = 0; i < 48; i++) {
        gr_vec2 from = {gr_rng_uniform(rng, 0, WIDTH), gr_rng_uniform(rng, 0, HEIGHT)};
        gr_vec2 to = gr_homography_point(&MOTION, from.x, from.y);
        float dx = 2 * gr_rng_normal(rng), dy = 2 * gr_rng_normal(rng),
              share = gr_rng_uniform(rng, 0, 1);
        const float row[5] = {from.x, from.y, to.x + dx, to.y + dy, share};
        for (int c = 0; c < 5; c++)
            columns[c][i] = row[c];
        want += share * pow(fmax(1 - (dx * dx + dy * dy) / 9, 0), 2);
    }
    gr_tie_columns ties = {48, columns[0], columns[1], columns[2], columns[3], columns[4]};
    assert_true(fabs(GR_BEST(gr_support)(&ties, &MOTION, 3) - want) < 2e-3);
}

static void support_is_the_plain_sum(void **state)
{
    (void)state;
    on_every_isa(3, support_trial);
}

static void misuse_is_refused(void **state)
{
    (void)state;
    gr_rng rng = gr_rng_make(1, 0);
    make_twins(&rng, GR_DETECTOR_BRISK, 5, 5, 0);
    const gr_features *p = &a.features, *q = &b.features;
    gr_alignment found;
    assert_fails(
        gr_align_features(&found, p, q, NULL, &(gr_feature_options){.ratio = 1.5f}, NULL, &err),
        "ratio");
    assert_fails(
        gr_align_features(&found, p, q, NULL, &(gr_feature_options){.threshold = NAN}, NULL, &err),
        "threshold");
    assert_fails(gr_align_features(&found, p, q, &(gr_prior){GR_NO_MOTION, 0}, NULL, NULL, &err),
                 "radius");
    b.features.detector = GR_DETECTOR_AKAZE;
    assert_fails(gr_align_features(&found, p, q, NULL, NULL, NULL, &err),
                 "brisk cannot be matched");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_are_those_of_a_plain_search),
        cmocka_unit_test(a_twin_elsewhere_is_a_rival_but_not_one_in_place),
        cmocka_unit_test(four_matches_in_five_may_be_wrong),
        cmocka_unit_test(a_hand_does_not_win_by_numbers),
        cmocka_unit_test(chance_mirrors_and_logos_are_no_overlap),
        cmocka_unit_test(support_is_the_plain_sum),
        cmocka_unit_test(misuse_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
