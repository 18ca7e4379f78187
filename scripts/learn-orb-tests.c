/* Prints lib/features/orb_tests.c:
 *
 *     make build/scripts/learn-orb-tests
 *     build/scripts/learn-orb-tests | clang-format >lib/features/orb_tests.c
 *
 * It is the greedy search of ORB's paper, on the corners of grabar-synth's scenes: of the best
 * comparisons, take each that is unlike all taken before. The paper's best split the patches
 * evenly. These must also give the same outcome from another viewpoint, or they would crowd at the
 * rim. */
#include "benchmarks/worker.h"
#include "features/stages.h"

#include <grabar/synth.h>

enum { PATCHES = 16384, WORDS = PATCHES / 64, PER_SCENE = 200, SIDE = 2 * GR_ORB_RADIUS + 1 };
enum { LEAST_GAP = 5 /* so that the two smoothed samples hardly overlap */, CANDIDATES = 60000 };

typedef struct {
    int8_t points[4];
    int ones;
    double merit; /* the covariance of its outcomes in the two views */
    uint64_t outcomes[WORDS];
} comparison;

static uint8_t patches[2][SIDE][SIDE][PATCHES]; /* as found, and in another view */
static gr_error err;

/* As the descriptor sees it: turned, at the corner's scale, and smoothed. The other view is a
 * little squashed, turned and moved. */
static void cut_patch(int view, int patch, const gr_image *grey, gr_keypoint point)
{
    enum { RIM = 5, WIDE = SIDE + 2 * RIM };
    gr_rng rng = gr_rng_make(2, (uint64_t)patch);
    float errors[6];
    for (int i = 0; i < 6; i++)
        errors[i] = (float)view * point.scale * gr_rng_normal(&rng);
    float c = point.scale * cosf(point.angle), s = point.scale * sinf(point.angle);
    gr_warp warp = {.m = {c + 0.15f * errors[0], -s + 0.15f * errors[1], point.x + 0.5f * errors[2],
                          s + 0.15f * errors[3], c + 0.15f * errors[4], point.y + 0.5f * errors[5]},
                    .reflect = true};
    warp.m[2] += 0.5f - (warp.m[0] + warp.m[1]) * WIDE / 2;
    warp.m[5] += 0.5f - (warp.m[3] + warp.m[4]) * WIDE / 2;
    uint8_t pixels[WIDE * WIDE];
    gr_image cut = {WIDE, WIDE, 1, pixels};
    gr_image_warp(&cut, grey, &warp);
    require(gr_image_blur(&cut, 1.6f, &err) == 0, &err);
    for (int i = 0; i < SIDE * SIDE; i++)
        patches[view][i / SIDE][i % SIDE][patch] =
            *gr_image_at(&cut, RIM + i % SIDE, RIM + i / SIDE);
}

static void collect_patches(void)
{
    gr_synth *synth =
        gr_synth_new(&(gr_synth_options){.seed = 1, .width = 480, .height = 480}, &err);
    gr_synth_worker *worker = synth ? gr_synth_worker_new(synth, &err) : NULL;
    require(worker, &err);
    for (int scene = 0, count = 0; count < PATCHES; scene++) {
        gr_sample *sample = gr_sample_new("scene", &err);
        require(sample && gr_synth_sample(worker, (uint64_t)scene, sample, &err) == 0, &err);
        const gr_image *picture = gr_sample_rgb(sample, "image", &err);
        gr_image grey;
        require(picture && gr_image_copy(&grey, picture, &err) == 0, &err);
        require(gr_image_set_channels(&grey, 1, &err) == 0, &err);
        gr_features features;
        gr_feature_options options = {.detector = GR_DETECTOR_ORB, .max_points = PER_SCENE};
        require(gr_features_find(&features, &grey, &options, NULL, &err) == 0, &err);
        for (int i = 0; i < features.count && count < PATCHES; i++, count++)
            for (int view = 0; view < 2; view++)
                cut_patch(view, count, &grey, features.points[i]);
        gr_features_free(&features);
        gr_image_free(&grey);
        gr_sample_free(sample);
    }
    gr_synth_worker_free(worker);
    gr_synth_free(synth);
}

static void run_comparison(comparison *c, int view)
{
    const uint8_t *first =
        patches[view][GR_ORB_RADIUS + c->points[1]][GR_ORB_RADIUS + c->points[0]];
    const uint8_t *second =
        patches[view][GR_ORB_RADIUS + c->points[3]][GR_ORB_RADIUS + c->points[2]];
    uint8_t *bytes = (uint8_t *)c->outcomes;
    for (size_t bit = 0; bit < 8; bit++, first += PATCHES / 8, second += PATCHES / 8)
        for (size_t i = 0; i < PATCHES / 8; i++)
            bytes[i] = (uint8_t)(2 * bytes[i] + (first[i] < second[i]));
    c->ones = 0;
    for (int i = 0; i < WORDS; i++)
        c->ones += __builtin_popcountll(c->outcomes[i]);
}

static double covariance(const comparison *a, const comparison *b)
{
    int both = 0;
    for (int i = 0; i < WORDS; i++)
        both += __builtin_popcountll(a->outcomes[i] & b->outcomes[i]);
    return ((double)both - (double)a->ones * b->ones / PATCHES) / PATCHES;
}

static double correlation(const comparison *a, const comparison *b)
{
    double p = (double)a->ones / PATCHES, q = (double)b->ones / PATCHES;
    return fabs(covariance(a, b)) / sqrt(p * (1 - p) * q * (1 - q));
}

static void draw_comparison(comparison *out, gr_rng *rng)
{
    int8_t *p = out->points;
    do {
        for (int i = 0; i < 4; i++)
            p[i] = (int8_t)((int)gr_rng_below(rng, SIDE) - GR_ORB_RADIUS);
    } while (GR_MAX(hypot(p[0], p[1]), hypot(p[2], p[3])) > GR_ORB_RADIUS ||
             GR_MAX(abs(p[0] - p[2]), abs(p[1] - p[3])) < LEAST_GAP);
    run_comparison(out, 1);
    comparison other_view = *out;
    run_comparison(out, 0);
    out->merit = covariance(out, &other_view);
}

static int by_merit(const void *a, const void *b)
{
    const comparison *one = a, *other = b;
    int order = (one->merit < other->merit) - (one->merit > other->merit);
    return order ? order : memcmp(one->points, other->points, sizeof one->points);
}

/* False if the limit leaves too few. */
static bool choose(const comparison *chosen[GR_ORB_TESTS], const comparison *all, double limit)
{
    int count = 0;
    for (const comparison *next = all; next < all + CANDIDATES / 2 && count < GR_ORB_TESTS;
         next++) {
        int unlike = 0;
        while (unlike < count && correlation(next, chosen[unlike]) < limit)
            unlike++;
        if (unlike == count)
            chosen[count++] = next;
    }
    return count == GR_ORB_TESTS;
}

int main(void)
{
    collect_patches();
    comparison *all = gr_alloc(CANDIDATES, sizeof *all, &err);
    require(all, &err);
    gr_rng rng = gr_rng_make(1, 0);
    for (int i = 0; i < CANDIDATES; i++)
        draw_comparison(&all[i], &rng);
    qsort(all, CANDIDATES, sizeof *all, by_merit);
    const comparison *chosen[GR_ORB_TESTS];
    int percent = 68; /* a lower limit lets in tests that a change of view upsets more */
    while (!choose(chosen, all, percent / 100.0))
        percent += 2;
    printf(
        "/* Made by scripts/learn-orb-tests.c. No two tests had a correlation of 0.%d or more. */\n"
        "#include \"stages.h\"\n\nconst int8_t gr_orb_tests[GR_ORB_TESTS][4] = {\n",
        percent);
    for (int i = 0; i < GR_ORB_TESTS; i++) {
        const int8_t *p = chosen[i]->points;
        printf("{%d, %d, %d, %d},\n", p[0], p[1], p[2], p[3]);
    }
    puts("};");
    free(all);
}
