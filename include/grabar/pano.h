/* Panoramas. grabar-pano(1) describes the methods, and grabar-pano(5) the report.
 *
 *     frames -> gr_stitcher -> gr_mosaic (where each frame lies) + gr_album (their pixels)
 *     gr_mosaic -> gr_canvas (the projection and the picture's bounds)
 *     all three -> gr_pano_draw
 *
 * Each step can be repeated with other options without the steps before it. Points are those of
 * image.h and of detection boxes, with (0, 0) at a picture's top left corner. Only the homographies
 * follow OpenCV, where (0, 0) is the centre of the first pixel. */
#ifndef GRABAR_PANO_H
#define GRABAR_PANO_H

#include <grabar/calibration.h>
#include <grabar/features.h>
#include <grabar/sample.h>

enum {
    GR_PANO_MAX_FRAMES = 1 << 20,
    GR_PANO_MAX_KEY_FRAMES = 500,
    GR_PANO_SHORT_CLIP = 24, /* up to this many frames, all are key frames */
};

/* Long work calls this now and then, on the caller's thread; false cancels it with an error.
 * `stage` is a word such as "matching", and `total` is -1 if unknown. {0} watches nothing. */
typedef struct {
    bool (*progress)(void *context, const char *stage, int64_t done, int64_t total);
    void *context;
} gr_pano_watch;

/* The mosaic: the alignment of all the frames. */

typedef enum {
    GR_FRAME_USED,
    GR_FRAME_SKIPPED, /* no key frame: others show the same. All the rest are dropped frames. */
    GR_FRAME_UNREADABLE,
    GR_FRAME_FEATURELESS,
    GR_FRAME_UNMATCHED,
    GR_FRAME_APART, /* it matches others, but none that is joined to the base */
    GR_FRAME_STRETCHED,
    GR_FRAME_FLIPPED,
    GR_FRAME_TWISTED,
    GR_FRAME_FATES
} gr_frame_fate;

/* A few words for people, such as "it overlaps no other frame"; "" for a used frame. */
const char *gr_frame_reason(gr_frame_fate fate);

typedef struct {
    char *key;
    char *stem;     /* a loose frame's file name without its extension, or NULL */
    int64_t number; /* the sample's `frame`, or else its place in the list */
    double time;    /* NAN if unknown */
    int width, height;
    gr_frame_fate fate;
    bool placed; /* it has a homography: every used frame, and most skipped ones */
    /* To the base frame's pixels. The third coordinate is negative behind that camera. */
    gr_homography to_base;
} gr_pano_frame;

/* What its user calls it. */
static inline const char *gr_frame_name(const gr_pano_frame *frame)
{
    return frame->stem ? frame->stem : frame->key;
}

typedef enum {
    GR_MOTION_ROTATION, /* the camera mostly turns */
    GR_MOTION_PLANE,    /* it moves before a flat scene */
} gr_pano_motion;

/* {0} is empty. */
typedef struct {
    char *clip;            /* or NULL */
    gr_pano_frame *frames; /* in input order */
    int count, base;
    gr_pano_motion motion;
    gr_camera camera; /* the base frame's, given or estimated; an ideal pinhole */
    double error;     /* the median distance between matched points once aligned, in pixels */
} gr_mosaic;

void gr_mosaic_free(gr_mosaic *mosaic);
/* Reads a report. Messages name the file. */
int gr_mosaic_load(gr_mosaic *out, const char *path, gr_error *err);

/* The pixels of the used frames, by their index in the mosaic. Past 256 MiB they go to an
 * unlinked file under $TMPDIR. */
typedef struct gr_album gr_album;

gr_album *gr_album_new(gr_error *err);
void gr_album_free(gr_album *album);
/* Copies an RGB picture, for an index that has none yet. Safe from several threads at once. */
int gr_album_put(gr_album *album, int frame, const gr_image *picture, gr_error *err);
/* A view that lasts as long as the album; its pixels are NULL if it was never put. */
gr_image gr_album_get(gr_album *album, int frame);

/* Fills an album for a mosaic that was loaded. `next` gives 1 and a sample to free, 0 at the end,
 * or -1. Frames are known by their stem if they have one, and else by their key. It fails if a used
 * frame does not come, or has another size. */
gr_album *gr_album_collect(const gr_mosaic *mosaic,
                           int (*next)(void *context, gr_sample **out, gr_error *err),
                           void *context, gr_pool *pool, gr_pano_watch watch, gr_error *err);

/* Aligning. */

typedef struct {
    gr_feature_options features; /* the threshold is in pixels of the frames as they are matched */
    int base;                    /* an index into the frames, or -1 for the median one */
    int expected;       /* how many frames will come, or 0: makes the median one a key frame */
    bool may_end_early; /* a clip that ends before `base` gets the median one; else it fails */
    bool no_filter;     /* keep stretched, flipped and twisted frames */
    bool all_frames;    /* every frame is a key frame */
    const gr_calibration *calibration; /* borrowed; NULL estimates the focal length */
    /* If set, a frame that cannot be decoded is dropped and told here. Else it is an error. */
    void (*skip)(void *context, const gr_error *why);
    void *skip_context;
} gr_align_options;

gr_align_options gr_align_defaults(void);

typedef struct gr_stitcher gr_stitcher;

/* The pool, which may be NULL, is borrowed. The result does not depend on its size. */
gr_stitcher *gr_stitcher_new(const gr_align_options *options, gr_pool *pool, gr_pano_watch watch,
                             gr_error *err);
/* Adds the next frame of one clip. It takes the sample, even on failure, and may hold it until the
 * stitcher is finished or freed. After a failure the stitcher can only be freed. */
int gr_stitcher_add(gr_stitcher *stitcher, gr_sample *sample, gr_error *err);
/* Call it once. It fails, saying why, if there are several frames and no two can be joined. On
 * success the caller frees both results, which do not need the stitcher. */
int gr_stitcher_finish(gr_stitcher *stitcher, gr_mosaic *mosaic, gr_album **album, gr_error *err);
void gr_stitcher_free(gr_stitcher *stitcher);

/* The canvas. */

typedef enum {
    GR_PROJECT_AUTO, /* by the field of view */
    GR_PROJECT_PLANAR,
    GR_PROJECT_CYLINDRICAL,
    GR_PROJECT_SPHERICAL,
} gr_projection;

/* "auto", "planar", ... in the enum's order, and then NULL. */
extern const char *const gr_projection_names[];

/* {0} is the default. */
typedef struct {
    gr_projection projection;
    bool crop;         /* to the largest rectangle that the frames fill */
    double megapixels; /* a larger picture is scaled down to this; 0 is GR_PANO_MEGAPIXELS */
} gr_canvas_options;

enum { GR_PANO_MEGAPIXELS = 50 };

/* It owns nothing. */
typedef struct {
    gr_projection projection; /* never GR_PROJECT_AUTO */
    int width, height;
    double scale; /* canvas pixels to one of the base frame; under 1 if it had to be bounded */
    bool wraps;   /* a full circle: the right edge goes on at the left, `width` pixels away */
    double field_of_view[2]; /* across and down, in radians */
    /* `to_ray` takes the base frame's pixels to rays (x, y, z). A ray's place on the surface is
     * (x/z, y/z) on the plane, (longitude, tan latitude) on the cylinder, and (longitude, latitude)
     * on the sphere. Its point on the canvas is that times `radius`, plus `origin`. */
    gr_homography to_ray;
    double radius, origin[2];
    double reach; /* the plane and the cylinder have no place further than this from their middle */
} gr_canvas;

/* Cheap, and it needs no pixels. */
int gr_canvas_plan(gr_canvas *out, const gr_mosaic *mosaic, const gr_canvas_options *options,
                   gr_error *err);
/* A point of a frame, on the canvas; it may lie outside the picture. False if the frame is not
 * placed, or if the projection has no place for the point. */
bool gr_canvas_point(const gr_canvas *canvas, const gr_pano_frame *frame, gr_vec2 point,
                     gr_vec2 *out);

enum { GR_OUTLINE_POINTS = 32 };

/* The rectangle between two corners of a frame, as a closed path of at most GR_OUTLINE_POINTS on
 * the canvas, clockwise from `low`. Returns their count, which is 0 if it has no place. On a canvas
 * that wraps, the path is kept whole and may run past a side: draw it again `width` away. */
int gr_canvas_box(const gr_canvas *canvas, const gr_pano_frame *frame, gr_vec2 low, gr_vec2 high,
                  gr_vec2 out[GR_OUTLINE_POINTS]);
/* The same for the whole frame. */
int gr_canvas_outline(const gr_canvas *canvas, const gr_pano_frame *frame,
                      gr_vec2 out[GR_OUTLINE_POINTS]);
/* Whether any of the frame lies in the picture. */
bool gr_canvas_shows(const gr_canvas *canvas, const gr_pano_frame *frame);

/* The report; `canvas` may be NULL. Its "frames" are those of the mosaic, in order. Release it
 * with cJSON_Delete(). */
cJSON *gr_mosaic_json(const gr_mosaic *mosaic, const gr_canvas *canvas, gr_error *err);

/* Drawing. */

typedef enum {
    GR_BLEND_SEAMS,   /* equal gains, cuts where frames agree, and multi-band blending */
    GR_BLEND_FEATHER, /* an average that favours each frame's middle */
    GR_BLEND_MEDIAN,  /* removes what moves */
    GR_BLEND_OPACITY, /* the paper's stack of see-through frames, which keeps what moves */
} gr_pano_blend;

/* "seams", "feather", ... in the enum's order, and then NULL. */
extern const char *const gr_pano_blend_names[];

typedef struct {
    gr_pano_blend blend;
    float opacity;    /* of each frame over the earlier ones, for GR_BLEND_OPACITY; usually 0.5 */
    bool transparent; /* RGBA, clear where there is no frame; else RGB, black there */
} gr_pano_look;

/* Makes a new picture of the canvas's size. The album must hold every used frame. */
int gr_pano_draw(gr_image *out, const gr_mosaic *mosaic, const gr_canvas *canvas, gr_album *album,
                 const gr_pano_look *look, gr_pool *pool, gr_pano_watch watch, gr_error *err);

#endif
