/* What the viewer's page asks for; pages/view-data.js is the other side. A frame is a place in the
 * reel. Arrays are in this machine's byte order, which is that of any browser.
 *
 *     GET session                    a line of JSON, then each frame's number and time
 *     GET tracks/DETECTOR            a line of JSON, then the columns of its timeline
 *     GET frames/N                   a line of JSON with the frame's boxes, then its JPEG
 *     GET panoramas/KEY              a line of JSON, then a JPEG; it stitches if it must
 *     GET panoramas/KEY/marks/DETECTOR/LEVEL   JSON; LEVEL is of confidence, or is "truth"
 *     POST report                    takes the page's address, and gives the report
 *     GET progress, DELETE progress  of the stitch or report in progress, and cancelling it
 *
 * KEY is FIRST_LAST_STEP_BASE_FEATURES_RATIO_THRESHOLD_FILTER; 0, or a base of -1, is the default.
 */
#ifndef GRABAR_WEB_VIEWER_H
#define GRABAR_WEB_VIEWER_H

#include "base/draft.h"

#include <grabar/overlay.h>
#include <grabar/text.h>
#include <grabar/viewer.h>

#include <pthread.h>
#include <stdatomic.h>

enum { GR_VIEW_LEVELS = 20, GR_VIEW_TRUTH = -1, GR_VIEW_KEY = 128, GR_VIEW_KEPT_FRAMES = 1024 };

typedef struct {
    char key[GR_VIEW_KEY];
    size_t frames[GR_VIEW_MAX_STITCHED + 1]; /* of the mosaic's, rising */
    gr_mosaic mosaic;
    gr_canvas canvas;
    gr_seating seating;
    void *jpeg;
    size_t jpeg_size;
} gr_view_panorama;

typedef struct {
    size_t frame, size;
    void *jpeg; /* NULL in a free slot */
    uint64_t used;
} gr_view_picture;

struct gr_viewer {
    gr_viewer_options options;
    const gr_study *study;
    double scores[2]; /* what confidence runs between */
    double ap[GR_MAX_DETECTORS];

    pthread_mutex_t job; /* held for a stitch or a report; only its holder adds a panorama */
    atomic_uint_fast64_t ticket; /* of the newest job; any other is cancelled */
    atomic_bool interrupted;
    atomic_size_t last_asked; /* the frame */

    pthread_mutex_t lock; /* of all the rest, and held briefly */
    const char *stage;
    int64_t done, total;
    gr_view_panorama *panoramas[GR_VIEW_MAX_PANORAMAS]; /* the oldest first */
    int panorama_count;
    gr_view_picture pictures[GR_VIEW_KEPT_FRAMES];
    size_t picture_bytes;
    uint64_t clock;
};

/* ,"NAME":NUMBER */
void gr_view_put_number(FILE *out, const char *name, double number);
/* The start of an object: the label, score, outcome and IoU of one of a frame's boxes. */
void gr_view_put_box(FILE *out, const gr_timeline *timeline, size_t frame, const gr_box *box,
                     bool truth);

/* `pictures` marks the frames that a report has; with it comes the `address`. */
void gr_view_put_session(FILE *out, const gr_viewer *viewer, const bool *pictures,
                         const char *address);
int gr_view_put_track(FILE *out, const gr_viewer *viewer, int detector, gr_error *err);
int gr_view_put_frame(FILE *out, gr_viewer *viewer, size_t frame, bool small, gr_error *err);
/* Saves reading a frame again, when the page asks for it. */
int gr_view_keep_frame(gr_viewer *viewer, size_t frame, gr_sample *sample, gr_error *err);

/* Call it with the lock or the job. NULL if it is not among those kept. */
const gr_view_panorama *gr_view_find(const gr_viewer *viewer, const char *key);
/* Call it with the job. */
int gr_view_stitch(gr_viewer *viewer, const char *key, gr_pano_watch watch, gr_error *err);
void gr_view_panorama_free(gr_view_panorama *panorama);
void gr_view_put_panorama(FILE *out, const gr_view_panorama *panorama);
int gr_view_put_marks(FILE *out, const gr_viewer *viewer, const gr_view_panorama *panorama,
                      int detector, int level, gr_error *err);

#endif
