/* Aligning two pictures by ever stronger means. */
#include "options.h"
#include "tilt.h"

enum { FEWEST_POINTS = 8 };

typedef struct {
    gr_feature_view views[2];
    gr_features found[2]; /* those that the caller did not bring */
} pair;

static void pair_free(pair *p)
{
    gr_features_free(&p->found[0]);
    gr_features_free(&p->found[1]);
}

/* Both get features of the options' detector. The caller frees the pair, whatever happens. */
static int pair_make(pair *p, const gr_feature_view given[2], const gr_feature_options *options,
                     gr_pool *pool, gr_error *err)
{
    *p = (pair){.views = {given[0], given[1]}};
    for (int i = 0; i < 2; i++) {
        if (given[i].features && given[i].features->detector == options->detector)
            continue;
        p->views[i].features = &p->found[i];
        if (gr_features_find(&p->found[i], given[i].image, options, pool, err) < 0)
            return -1;
    }
    return 0;
}

static int align_pair(gr_alignment *out, const pair *p, const gr_feature_options *options,
                      gr_pool *pool, gr_error *err)
{
    return gr_align_features(out, p->views[0].features, p->views[1].features, NULL, options, pool,
                             err);
}

/* Blobs outlast blur and noise better than corners. */
static int retry_with_blobs(gr_alignment *best, const pair *corners, gr_feature_options options,
                            gr_pool *pool, gr_error *err)
{
    options.detector = GR_DETECTOR_AKAZE;
    pair blobs;
    gr_alignment found = {0};
    int rc = pair_make(&blobs, corners->views, &options, pool, err);
    if (rc == 0)
        rc = align_pair(&found, &blobs, &options, pool, err);
    for (int i = 0; i < found.inliers.count; i++)
        found.inliers.items[i].index_a = found.inliers.items[i].index_b = -1;
    gr_alignment_keep_better(best, &found);
    pair_free(&blobs);
    return rc;
}

static int try_harder(gr_alignment *best, const pair *p, const gr_feature_options *options,
                      gr_pool *pool, gr_error *err)
{
    gr_feature_view a = p->views[0], b = p->views[1];

    if (!best->overlaps && GR_MIN(a.features->count, b.features->count) >= FEWEST_POINTS) {
        gr_alignment found;
        if (gr_align_tilted(&found, a, b, options, pool, err) < 0)
            return -1;
        gr_alignment_keep_better(best, &found);
    }
    return gr_alignment_refine(best, a, b, options, pool, err) < 0 ? -1 : 0;
}

int gr_align_pictures(gr_alignment *out, gr_feature_view a, gr_feature_view b,
                      const gr_feature_options *options, gr_pool *pool, gr_error *err)
{
    *out = (gr_alignment){0};
    gr_feature_options chosen;
    if (gr_feature_options_fill(&chosen, options, err) < 0)
        return -1;
    const gr_feature_view views[2] = {a, b};
    if ((a.features && gr_feature_view_check(a, err) < 0) ||
        (b.features && gr_feature_view_check(b, err) < 0))
        return -1;
    bool automatic = chosen.detector == GR_DETECTOR_AUTO;
    chosen.detector = automatic ? GR_BEST_DETECTOR : chosen.detector;
    pair p;
    int rc = pair_make(&p, views, &chosen, pool, err);
    if (rc == 0)
        rc = align_pair(out, &p, &chosen, pool, err);
    if (rc == 0 && automatic && !gr_alignment_is_ample(out))
        rc = retry_with_blobs(out, &p, chosen, pool, err);
    if (rc == 0)
        rc = try_harder(out, &p, &chosen, pool, err);
    pair_free(&p);
    if (rc < 0)
        gr_alignment_free(out);
    return rc;
}
