/* RANSAC with local optimisation. A model's support counts each match by its share of the frame, so
 * a crowd of matches on one small thing counts for little. */
#include "ties.h"

#include "base/dispatch.h"

#include <stdlib.h>

enum { FEWEST_TRIALS = 100, URN = 4096, DRAWS = 12, LOCAL_TIES = 300 };
static const double MISS_CHANCE = 1e-4;

typedef struct {
    const gr_ties *ties;
    gr_tie_columns columns;
    float (*support)(const gr_tie_columns *, const gr_homography *, float);
    float threshold;
    gr_rng rng;
    int urn[URN]; /* each tie as often as it should be drawn */
    gr_homography best;
    float best_support;
    int trials; /* that are enough */
} search;

static float appeal_of(const gr_tie *tie)
{
    return tie->share * (1.05f - tie->match.ratio) * (1.05f - tie->match.ratio);
}

static int prepare(search *s, gr_error *err)
{
    size_t count = GR_ROUND_UP((size_t)s->ties->count, 16);
    float *all = gr_alloc(count, 5 * sizeof *all, err), total = 0, passed = 0;
    if (!all)
        return -1;
    s->columns = (gr_tie_columns){
        count, all, all + count, all + 2 * count, all + 3 * count, all + 4 * count};
    for (int i = 0; i < s->ties->count; i++) {
        const gr_tie *tie = &s->ties->items[i];
        s->columns.ax[i] = tie->match.a.x;
        s->columns.ay[i] = tie->match.a.y;
        s->columns.bx[i] = tie->match.b.x;
        s->columns.by[i] = tie->match.b.y;
        s->columns.shares[i] = tie->share;
        total += appeal_of(tie);
    }
    for (int i = 0, slot = 0; i < s->ties->count; i++)
        for (passed += appeal_of(&s->ties->items[i]);
             slot < URN && (float)slot < passed / total * URN;)
            s->urn[slot++] = i;
    return 0;
}

static const gr_tie *draw(search *s)
{
    return &s->ties->items[s->urn[gr_rng_next(&s->rng) % URN]];
}

/* The later three turn and zoom like the first, which most wrong matches do not. */
static bool draw_model(search *s, gr_homography *out)
{
    const gr_tie *first = draw(s);
    gr_vec2 from[4] = {first->match.a}, to[4] = {first->match.b};
    int count = 1;
    for (int draws = 0; count < 4 && draws < 3 * DRAWS; draws++) {
        const gr_tie *tie = draw(s);
        from[count] = tie->match.a;
        to[count] = tie->match.b;
        count += tie != first && gr_turns_agree(first->turn, tie->turn);
    }
    gr_homography onto_a, onto_b;
    if (count < 4 || !gr_homography_of_square(&onto_a, from) ||
        !gr_homography_of_square(&onto_b, to))
        return false;
    onto_a = gr_homography_inverse(&onto_a);
    *out = gr_homography_chain(&onto_b, &onto_a); /* w is 1 at the first */
    return gr_tie_holds(first, out, s->threshold);
}

/* Refits to ever nearer matches, and keeps the result if it is the best so far. */
static int optimise(search *s, gr_homography model, gr_error *err)
{
    static const float widenings[] = {1, 3, 2, 1};
    float before = s->best_support;
    for (size_t i = 0; i <= GR_COUNT(widenings); i++) {
        if (i > 0 && gr_refine_homography(&model, s->ties, widenings[i - 1] * s->threshold,
                                          LOCAL_TIES, 2, err) < 0)
            return -1;
        float support = s->support(&s->columns, &model, s->threshold);
        if (support > s->best_support) {
            s->best = model;
            s->best_support = support;
        }
    }
    if (s->best_support == before)
        return 0;
    /* A better model would have at least this share. */
    float total = 0;
    for (int i = 0; i < s->ties->count; i++)
        total += s->ties->items[i].share;
    double trials = log(MISS_CHANCE) / log1p(-0.99 * pow(s->best_support / total, 4));
    s->trials = (int)GR_MIN(GR_MAX(trials, FEWEST_TRIALS), s->trials);
    return 0;
}

int gr_ransac_homography(gr_homography *out, const gr_ties *ties, const gr_homography *guess,
                         int trials, const gr_feature_options *options, gr_error *err)
{
    *out = GR_NO_MOTION;
    if (ties->count < 4)
        return 0;
    search s = {.ties = ties,
                .support = GR_BEST(gr_support),
                .threshold = options->threshold,
                .rng = gr_rng_make(options->seed, 0),
                .best = GR_NO_MOTION,
                .trials = trials};
    int rc = prepare(&s, err);
    if (rc == 0 && guess)
        rc = optimise(&s, *guess, err);
    /* Drawn models compete among themselves: a rough one may be the seed of a better motion. */
    float best_drawn = 0;
    for (int trial = 0; rc == 0 && trial < s.trials; trial++) {
        gr_homography model;
        if (!draw_model(&s, &model))
            continue;
        float support = s.support(&s.columns, &model, s.threshold);
        if (support > best_drawn) {
            best_drawn = support;
            rc = optimise(&s, model, err);
        }
    }
    free(s.columns.ax);
    *out = s.best;
    return rc;
}
