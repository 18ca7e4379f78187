/* What the detectors share. Each builds a stack of levels, scans it for peaks, keeps a well spread
 * choice of them, and describes those in batches. */
#ifndef GRABAR_FEATURES_STAGES_H
#define GRABAR_FEATURES_STAGES_H

#include <grabar/features.h>
#include <grabar/image.h>

#include "base/dispatch.h"

enum {
    GR_MAX_LEVELS = 16,
    GR_MIN_LEVEL_SIDE = 40,
    GR_BAND_ROWS = 64, /* so a band of a byte plane is a whole number of any vectors */
};

/* The picture at one scale. Each detector fills only the planes that it needs. */
typedef struct {
    int width, height, stride;
    gr_vec2 step; /* the picture's pixels in one of these */
    float scale;  /* of the points found here */
    int margin;   /* no point is nearer to the edge */
    /* Planes of bytes have no gaps, and may be read 4 rows and 128 bytes past either end. */
    uint8_t *pixels, *smooth, *corners;
    float *response;   /* the determinant of the Hessian */
    uint32_t *samples; /* see gr_plane_gradient */
} gr_level;

typedef struct {
    int count;
    gr_level levels[GR_MAX_LEVELS];
    void *memory; /* of all planes: release it with free() */
} gr_stack;

static inline gr_vec2 gr_level_to_picture(const gr_level *level, gr_vec2 at)
{
    return (gr_vec2){(at.x + 0.5f) * level->step.x - 0.5f, (at.y + 0.5f) * level->step.y - 0.5f};
}

static inline gr_vec2 gr_picture_to_level(const gr_level *level, gr_vec2 at)
{
    return (gr_vec2){(at.x + 0.5f) / level->step.x - 0.5f, (at.y + 0.5f) / level->step.y - 0.5f};
}

/* pyramid.c */

typedef struct {
    int levels, per_octave; /* as far as the picture's size allows */
    float ratio;            /* between the levels of an octave */
    int margin;
    bool corners, smooth; /* the planes wanted besides `pixels` */
} gr_pyramid_plan;

int gr_pyramid_build(gr_stack *out, const gr_image *image, const gr_pyramid_plan *plan,
                     gr_pool *pool, gr_error *err);

/* peaks.c */

typedef struct {
    gr_vec2 at;     /* in its level */
    float scale;    /* as a keypoint's */
    float strength; /* in proportion to contrast */
    int level;
    int place; /* in the result */
} gr_peak;

/* In order of level, and then of row. */
typedef struct {
    gr_peak *items;
    size_t count, capacity;
} gr_peaks;

typedef struct {
    int first, count; /* the levels to scan */
    float floor;      /* of the score */
    bool in_scale;    /* keep only peaks over the neighbouring levels too, and place them exactly */
} gr_scan;

/* Appends the peaks of `response`, or without it of `corners`. */
int gr_peaks_scan(gr_peaks *peaks, const gr_stack *stack, gr_scan scan, gr_pool *pool,
                  gr_error *err);
/* Where the score is highest around a pixel. */
gr_vec2 gr_peak_centre(const gr_level *level, int x, int y);

/* spread.c: keeps the best `count` in their order, and gives them places, the best first. */
int gr_peaks_spread(gr_peaks *peaks, const gr_stack *stack, int count, gr_error *err);

/* batches.c. A kernel gives each point of a batch a lane, so it needs no sums across lanes. */

enum { GR_BATCH = 16, GR_DESCRIPTOR_WORDS = 16 };

typedef struct {
    const gr_level *level;
    float x[GR_BATCH], y[GR_BATCH], scale[GR_BATCH]; /* in the level's pixels */
    /* What kernels fill. */
    float strength[GR_BATCH], cos[GR_BATCH], sin[GR_BATCH];
    uint32_t words[GR_DESCRIPTOR_WORDS][GR_BATCH];
} gr_batch;

typedef void gr_batch_kernel(gr_batch *batch, const void *pattern);

/* Replaces each peak's strength with the kernel's. */
void gr_peaks_rate(gr_peaks *peaks, const gr_stack *stack, gr_batch_kernel *kernel, gr_pool *pool);
/* Fills the points and descriptors of `out`, whose other fields are set. */
int gr_peaks_describe(gr_features *out, gr_peaks *peaks, const gr_stack *stack,
                      gr_batch_kernel *kernel, const void *pattern, gr_pool *pool, gr_error *err);

/* The detectors. The caller frees `work`, whatever happens. */

typedef struct {
    const gr_image *image;
    int max_points;
    gr_pool *pool;
    gr_stack stack;
    gr_peaks peaks;
} gr_detection;

int gr_detect_orb(gr_features *out, gr_detection *work, gr_error *err);
int gr_detect_brisk(gr_features *out, gr_detection *work, gr_error *err);
int gr_detect_kaze(gr_features *out, gr_detection *work, gr_error *err); /* and AKAZE */

enum { GR_ORB_RADIUS = 15, GR_ORB_TESTS = 256, GR_ORB_DISC = 31 * 32 };

/* x, y of the point that is darker where the bit is set, and x, y of the other. */
extern const int8_t gr_orb_tests[GR_ORB_TESTS][4];

/* Each pixel's offset from the middle of 31 rows of 32, or 0 outside the disc. */
typedef struct {
    int16_t x[GR_ORB_DISC], y[GR_ORB_DISC];
} gr_orb_disc;

enum { GR_BRISK_POINTS = 60, GR_BRISK_TESTS = 512 };

typedef struct {
    struct {
        float x, y, reach; /* a square's middle and half its side, at scale 1 */
        gr_vec2 gradient;  /* its weight in the sum over the long pairs */
    } points[GR_BRISK_POINTS];
    uint8_t tests[GR_BRISK_TESTS][2];
    int width, height;
    const uint32_t *sums; /* (width + 2) x (height + 2): all pixels above and to the left */
} gr_brisk_pattern;

/* Kernels. `count` bytes are a whole number of vectors. */

/* The highest threshold at which 9 neighbours on the circle of 16 are all brighter or all darker.
 */
GR_DECLARE_ISAS(void, gr_corner_scores,
                (uint8_t * out, const uint8_t *in, ptrdiff_t stride, size_t count));
/* By 1 2 3 4 3 2 1, both ways. */
GR_DECLARE_ISAS(void, gr_smooth_bytes,
                (uint8_t * out, const uint8_t *in, ptrdiff_t stride, size_t count));
/* By 1 3 3 1, both ways. */
GR_DECLARE_ISAS(void, gr_halve_level, (const gr_level *out, const gr_level *in));
/* The columns of a row where the score is over the floor and the highest of 3x3; gives how many. */
GR_DECLARE_ISAS(int, gr_row_peaks, (uint16_t * columns, const gr_level *level, int y, float floor));

GR_DECLARE_ISAS(void, gr_rate_harris, (gr_batch * batch, const void *nothing));
GR_DECLARE_ISAS(void, gr_describe_orb, (gr_batch * batch, const void *disc));
GR_DECLARE_ISAS(void, gr_describe_brisk, (gr_batch * batch, const void *pattern));
GR_DECLARE_ISAS(void, gr_describe_akaze, (gr_batch * batch, const void *nothing));
GR_DECLARE_ISAS(void, gr_describe_kaze, (gr_batch * batch, const void *nothing));

#endif
