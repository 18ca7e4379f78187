/* Keypoints, their matching, and the homography between two pictures.
 *
 * As for gr_camera, the centre of the top left pixel is (0, 0). A result depends on the pictures
 * and the options alone, and not on the number of threads. Every call is safe from several threads
 * at once, each with a pool of its own or NULL. */
#ifndef GRABAR_FEATURES_H
#define GRABAR_FEATURES_H

#include <grabar/geom.h>
#include <grabar/image.h>

typedef enum {
    GR_DETECTOR_AUTO, /* ORB; gr_align_pictures adds AKAZE for a hard pair */
    GR_DETECTOR_ORB,
    GR_DETECTOR_BRISK,
    GR_DETECTOR_AKAZE,
    GR_DETECTOR_KAZE,
    GR_DETECTOR_COUNT,
} gr_detector;

/* "auto", "orb", "brisk", "akaze", "kaze", and NULL. */
extern const char *const gr_detector_names[GR_DETECTOR_COUNT + 1];

/* Any field may be left 0, for its default. */
typedef struct {
    gr_detector detector;
    int max_points;  /* of a picture; 2000 */
    float ratio;     /* a match is nearer than this share of the second best; 0.8 */
    float threshold; /* an inlier lands within this many pixels; 3 */
    uint64_t seed;
} gr_feature_options;

typedef struct {
    float x, y;
    float scale;    /* the size of the detail, in pixels: about 1 for the finest */
    float angle;    /* from x towards y */
    float strength; /* in the detector's own unit */
} gr_keypoint;

typedef struct {
    gr_detector detector; /* never GR_DETECTOR_AUTO */
    int width, height;    /* of the picture */
    int count;
    gr_keypoint *points;     /* the first few are the strongest of every part of the frame */
    size_t descriptor_bytes; /* 32 of bits (ORB), 64 of bits (BRISK, AKAZE) or 64 signed (KAZE) */
    uint8_t *descriptors;
} gr_features;

/* Finds and describes points all over a picture of any channels. A flat or tiny picture has none.
 * Time and memory grow with its area: shrink it to about a megapixel first. Over 33 is an error. */
int gr_features_find(gr_features *out, const gr_image *image, const gr_feature_options *options,
                     gr_pool *pool, gr_error *err);
void gr_features_free(gr_features *features);

/* The first `count` points, borrowed: for a quick look at whether two pictures might overlap. */
static inline gr_features gr_features_first(const gr_features *features, int count)
{
    gr_features first = *features;
    first.count = GR_MIN(first.count, count);
    return first;
}

/* A point of picture a, and the same in picture b. */
typedef struct {
    gr_vec2 a, b;
    int index_a, index_b; /* among the features; -1 for a match that was made otherwise */
    float ratio;          /* of its distance to that of the second best: lower is surer */
} gr_match;

typedef struct {
    int count;
    gr_match *items;
} gr_matches;

/* Where to look: within `radius` pixels of where the homography takes a point of a. */
typedef struct {
    gr_homography homography;
    float radius;
} gr_prior;

/* The matches that pass the ratio test, surest first, with no point in two of them. Both sets come
 * from one detector. `prior` may be NULL; with one, matching is much quicker and finds more. */
int gr_features_match(gr_matches *out, const gr_features *a, const gr_features *b,
                      const gr_prior *prior, const gr_feature_options *options, gr_pool *pool,
                      gr_error *err);
void gr_matches_free(gr_matches *matches);

typedef struct {
    bool overlaps;            /* whether to believe the rest: chance does not explain it */
    gr_homography homography; /* from a to b, with w > 0 at the inliers; the identity if none */
    gr_matches inliers;
    int matches;    /* how many there were to choose from */
    float error;    /* the inliers' root mean square distance, in pixels of b */
    float overlap;  /* the share of a that lands in b, 0..1 */
    float coverage; /* the share of that overlap which has inliers near, 0..1 */
} gr_alignment;

/* Matches, fits by RANSAC and refines by Levenberg-Marquardt. Of rival motions it takes the one
 * whose inliers spread over most of the frame, not the one with most inliers. Pictures that do not
 * overlap are no error. `prior` may be NULL. */
int gr_align_features(gr_alignment *out, const gr_features *a, const gr_features *b,
                      const gr_prior *prior, const gr_feature_options *options, gr_pool *pool,
                      gr_error *err);

/* A picture and its features, or NULL to have them found. */
typedef struct {
    const gr_image *image;
    const gr_features *features;
} gr_feature_view;

/* Makes an alignment that overlaps exact: its inliers become the patches around a's points, each
 * slid to where it fits b best. Both views need their features. Gives 1, or 0 and no change if too
 * few patches bear the alignment out, or -1. */
int gr_alignment_refine(gr_alignment *alignment, gr_feature_view a, gr_feature_view b,
                        const gr_feature_options *options, gr_pool *pool, gr_error *err);

/* gr_align_features and gr_alignment_refine. A pair that fails is tried again as seen from aside,
 * which costs some 30 times as much, and with GR_DETECTOR_AUTO also by a second detector. */
int gr_align_pictures(gr_alignment *out, gr_feature_view a, gr_feature_view b,
                      const gr_feature_options *options, gr_pool *pool, gr_error *err);
void gr_alignment_free(gr_alignment *alignment);

#endif
