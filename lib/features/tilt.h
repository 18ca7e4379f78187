#ifndef GRABAR_FEATURES_TILT_H
#define GRABAR_FEATURES_TILT_H

#include <grabar/features.h>

/* Aligns views of a from far aside with b, and views of b with a, until one overlaps beyond doubt.
 * Both have the features of the options' detector. */
int gr_align_tilted(gr_alignment *out, gr_feature_view a, gr_feature_view b,
                    const gr_feature_options *options, gr_pool *pool, gr_error *err);

/* With fewer inliers, another method may do better. */
enum { GR_AMPLE_INLIERS = 40 };

/* Keeps the better of the two in `best`, and frees the other. */
static inline void gr_alignment_keep_better(gr_alignment *best, gr_alignment *other)
{
    if (other->overlaps && (!best->overlaps || other->inliers.count > best->inliers.count)) {
        gr_alignment worse = *best;
        *best = *other;
        *other = worse;
    }
    gr_alignment_free(other);
}

static inline bool gr_alignment_is_ample(const gr_alignment *alignment)
{
    return alignment->overlaps && alignment->inliers.count >= GR_AMPLE_INLIERS;
}

#endif
