/* Fitting a homography to matches, of which many may be wrong. */
#ifndef GRABAR_FEATURES_TIES_H
#define GRABAR_FEATURES_TIES_H

#include <grabar/features.h>

#include "base/dispatch.h"

/* A match, with what fitting needs to know of it. */
typedef struct {
    gr_match match;
    gr_vec2 turn; /* the turn and zoom from a's point to b's, as a complex number; 0 if unknown */
    float share;  /* of the frame: matches in a crowd have less each */
    float blur;   /* how many times less exact than the finest points it is */
} gr_tie;

typedef struct {
    int count;
    gr_tie *items; /* release them with free() */
} gr_ties;

/* A homography near a point. */
typedef struct {
    gr_vec2 to;
    float xx, xy, yx, yy; /* xy is how x' changes with y */
    bool ahead;           /* w > 0 */
} gr_local_map;

static inline gr_local_map gr_homography_near(const gr_homography *map, gr_vec2 at)
{
    const double *m = map->m;
    double w = 1 / (m[6] * at.x + m[7] * at.y + m[8]);
    double x = (m[0] * at.x + m[1] * at.y + m[2]) * w, y = (m[3] * at.x + m[4] * at.y + m[5]) * w;
    return (gr_local_map){{(float)x, (float)y},           (float)((m[0] - x * m[6]) * w),
                          (float)((m[1] - x * m[7]) * w), (float)((m[3] - y * m[6]) * w),
                          (float)((m[4] - y * m[7]) * w), w > 0};
}

static inline float gr_squared_gap(gr_vec2 a, gr_vec2 b)
{
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

static inline bool gr_in_frame(gr_vec2 at, int width, int height, float margin)
{
    return at.x >= margin && at.y >= margin && at.x <= (float)width - 1 - margin &&
           at.y <= (float)height - 1 - margin;
}

/* ties.c */

int gr_ties_make(gr_ties *out, const gr_matches *matches, const gr_features *a,
                 const gr_features *b, gr_error *err);
/* Whether two turns differ by under 45 degrees and a factor of 2.5. An unknown one always does. */
bool gr_turns_agree(gr_vec2 first, gr_vec2 second);
/* Whether the homography takes a to within `threshold` of b, turns and zooms it as its points say,
 * and neither mirrors nor crushes it. */
bool gr_tie_holds(const gr_tie *tie, const gr_homography *map, float threshold);

/* refine.c: Levenberg-Marquardt on up to `most` of the ties that hold, under Cauchy's loss. The
 * homography stays as it is if too few do. */
int gr_refine_homography(gr_homography *map, const gr_ties *ties, float threshold, int most,
                         int steps, gr_error *err);

/* ransac.c: the homography with the most support, or the identity, after at most `trials` draws.
 * `guess` may be NULL. */
int gr_ransac_homography(gr_homography *out, const gr_ties *ties, const gr_homography *guess,
                         int trials, const gr_feature_options *options, gr_error *err);

/* The ties by columns, each a multiple of 16 long and ending in shares of 0. */
typedef struct {
    size_t count;
    float *ax, *ay, *bx, *by, *shares;
} gr_tie_columns;

/* The sum of share * (1 - (error / threshold)^2)^2, over those within the threshold. */
GR_DECLARE_ISAS(float, gr_support,
                (const gr_tie_columns *ties, const gr_homography *map, float threshold));

/* verdict.c */

typedef enum {
    GR_NO_EVIDENCE,
    GR_SOME_EVIDENCE, /* enough to look for more */
    GR_BEYOND_CHANCE,
} gr_evidence;

/* How hardly so many of the ties would hold by chance, had each been sought in this area. */
gr_evidence gr_weigh_evidence(const gr_ties *ties, const gr_homography *map, float threshold,
                              float area);
/* Fills an empty alignment. It overlaps if its inliers are spread as those of a whole view are. */
int gr_alignment_make(gr_alignment *out, const gr_homography *map, const gr_ties *ties,
                      const gr_features *a, const gr_features *b, float threshold, gr_error *err);

/* How much of a its inliers take up: their cells, times the spread of those. A room that surrounds
 * a hand so wins, even if the hand takes up half of the frame. */
float gr_alignment_extent(const gr_alignment *alignment, const gr_features *a);

static const gr_homography GR_NO_MOTION = {{1, 0, 0, 0, 1, 0, 0, 0, 1}};

#endif
