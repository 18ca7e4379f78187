/* From two sets of features to a homography. */
#include "options.h"
#include "ties.h"

#include <stdlib.h>

enum { TRIALS = 4000, RIVAL_TRIALS = 400, MOST_MOTIONS = 3, MOST_ROUNDS = 6, STEPS = 8 };

typedef struct {
    const gr_features *a, *b;
    gr_feature_options options;
    gr_pool *pool;
} aligning;

/* Replaces the ties. */
static int tie_up(gr_ties *ties, const aligning *job, const gr_prior *prior, gr_error *err)
{
    free(ties->items);
    *ties = (gr_ties){0};
    gr_matches matches;
    if (gr_features_match(&matches, job->a, job->b, prior, &job->options, job->pool, err) < 0)
        return -1;
    int rc = gr_ties_make(ties, &matches, job->a, job->b, err);
    gr_matches_free(&matches);
    return rc;
}

/* Matches again where the homography points, which finds those that had a twin elsewhere, for as
 * long as that brings many more than the `held` that it had. A `doubtful` homography must be
 * borne out by these matches, or `out` stays empty. */
static int grow(gr_alignment *out, const aligning *job, gr_homography map, int held, bool doubtful,
                gr_error *err)
{
    float threshold = job->options.threshold, radius = GR_MAX(3 * threshold, 8);
    gr_ties ties = {0};
    int rc = 0;
    for (int round = 0; round < MOST_ROUNDS && rc == 0; round++) {
        rc = tie_up(&ties, job, &(gr_prior){map, radius}, err);
        for (int i = 0; i < 2 && rc == 0; i++)
            rc = gr_refine_homography(&map, &ties, threshold, ties.count, STEPS, err);
        if ((float)ties.count < (float)held * (round ? 1.03f : 1.5f))
            break;
        held = ties.count;
    }
    if (rc == 0 &&
        (!doubtful || gr_weigh_evidence(&ties, &map, threshold, GR_PI * radius * radius / 2) ==
                          GR_BEYOND_CHANCE))
        rc = gr_alignment_make(out, &map, &ties, job->a, job->b, threshold, err);
    free(ties.items);
    return rc;
}

/* Gives how many it took out. */
static int remove_explained(gr_ties *ties, const gr_homography *map, float threshold)
{
    int all = ties->count;
    ties->count = 0;
    for (int i = 0; i < all; i++)
        if (!gr_tie_holds(&ties->items[i], map, threshold))
            ties->items[ties->count++] = ties->items[i];
    return all - ties->count;
}

/* Finds one motion after another among the matches that are left, and keeps the widest. */
static int choose_motion(gr_alignment *best, const aligning *job, gr_ties *ties,
                         const gr_prior *prior, gr_error *err)
{
    float threshold = job->options.threshold, area = (float)job->b->width * (float)job->b->height;
    if (prior)
        area = GR_MIN(area, GR_PI * prior->radius * prior->radius);
    for (int motion = 0; motion < MOST_MOTIONS && best->coverage * best->overlap < 0.8f; motion++) {
        gr_homography map;
        if (gr_ransac_homography(&map, ties, prior && !motion ? &prior->homography : NULL,
                                 motion ? RIVAL_TRIALS : TRIALS, &job->options, err) < 0)
            return -1;
        gr_evidence evidence = gr_weigh_evidence(ties, &map, threshold, area);
        if (evidence < (motion ? GR_BEYOND_CHANCE : GR_SOME_EVIDENCE))
            break;
        gr_alignment found = {0};
        if (grow(&found, job, map, remove_explained(ties, &map, threshold),
                 evidence != GR_BEYOND_CHANCE, err) < 0)
            return -1;
        if (!found.inliers.items)
            break;
        remove_explained(ties, &found.homography, 2 * threshold);
        bool wider = gr_alignment_extent(&found, job->a) > gr_alignment_extent(best, job->a);
        gr_alignment_free(wider ? best : &found);
        if (wider)
            *best = found;
    }
    return 0;
}

int gr_align_features(gr_alignment *out, const gr_features *a, const gr_features *b,
                      const gr_prior *prior, const gr_feature_options *options, gr_pool *pool,
                      gr_error *err)
{
    *out = (gr_alignment){.homography = GR_NO_MOTION};
    aligning job = {.a = a, .b = b, .pool = pool};
    if (gr_feature_options_fill(&job.options, options, err) < 0)
        return -1;
    gr_ties ties = {0};
    int rc = tie_up(&ties, &job, prior, err), matches = ties.count;
    if (rc == 0)
        rc = choose_motion(out, &job, &ties, prior, err);
    out->matches = GR_MAX(out->matches, matches);
    free(ties.items);
    if (rc < 0)
        gr_alignment_free(out);
    return rc;
}
