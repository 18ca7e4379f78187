/* How one detector does, frame by frame. grabar-timeline(1) defines the measures. For two
 * detectors, make a timeline of each from one study: they then share frames, labels and colours. */
#ifndef GRABAR_TIMELINE_H
#define GRABAR_TIMELINE_H

#include <grabar/trails.h>

typedef struct {
    double min_score;                  /* lower detections are left out */
    double min_iou;                    /* of a true positive */
    int missing_after;                 /* outputs without a label */
    int stretch_count, stretch_length; /* the most, and the most frames in one */
} gr_timeline_options;

gr_timeline_options gr_timeline_defaults(void);

/* One label in one frame. Only those with a detection or a true box exist; the other labels of a
 * judged frame are its true negatives. */
typedef struct {
    uint16_t label, detections, truths;
    uint16_t tp, fp, fn; /* 0 unless the frame is judged */
    float confidence;    /* the highest; NaN with no detection */
    float iou;           /* NaN unless the frame is judged */
} gr_timeline_cell;

typedef enum {
    GR_BOX_UNJUDGED, /* the frame has no truth */
    GR_BOX_MATCHED,  /* a true positive, or the truth that it found */
    GR_BOX_WRONG,    /* a false positive, or truth that was missed */
    GR_BOX_IGNORED,  /* ignored truth, or a detection on it */
    GR_BOX_FILTERED, /* under min_score */
} gr_box_outcome;

typedef struct {
    float iou; /* with its match, or else the best with any of its label; NaN if unjudged */
    gr_box_outcome outcome;
} gr_verdict;

typedef struct {
    const gr_timeline_cell *cells; /* by label */
    /* One for each of the frame's boxes in the detector's series, then one for each true box. */
    const gr_verdict *verdicts;
    int32_t cell_count;
    int32_t detections, tp, fp, fn, tn;
    int32_t faults; /* what stretches are ranked by */
    bool judged;    /* its truth is known */
} gr_timeline_frame;

typedef enum { GR_NEW_LABEL, GR_DUPLICATE, GR_MISSING_LABEL, GR_EVENT_KINDS } gr_label_event_kind;

typedef struct {
    size_t frame;
    gr_label_event_kind kind;
    int32_t label;
    int32_t count; /* of its boxes, or for a missing label, of the outputs without it */
} gr_label_event;

const char *gr_label_event_name(gr_label_event_kind kind); /* "new", "duplicate", "missing" */

typedef struct {
    size_t first, last; /* frames of one clip */
    int64_t faults, fp, fn;
    int32_t label; /* the one with most of the faults */
} gr_stretch;

enum { GR_RANGE_BYTES = 48 };

/* "FIRST:LAST", for grabar-pano's --frames. */
void gr_stretch_range(char out[GR_RANGE_BYTES], const gr_stretch *stretch, const gr_reel *reel);

/* Sums over frames. The means are NaN when they are of nothing. */
typedef struct {
    int64_t frames; /* with a detection */
    int64_t detections, truths, tp, fp, fn, tn;
    int64_t events[GR_EVENT_KINDS];
    double confidence, iou; /* the means of the cells' */
    double precision, recall;
} gr_label_totals;

typedef struct {
    const gr_study *study; /* borrowed */
    const gr_box_series *series;
    gr_timeline_options options;
    gr_timeline_frame *frames; /* one for each of the reel's */
    size_t judged;             /* how many of them are */
    gr_label_event *events;    /* by frame */
    size_t event_count, event_capacity;
    gr_stretch *stretches; /* the worst first */
    int stretch_count;
    gr_label_totals *labels, all;
    gr_timeline_cell *cells;
    gr_verdict *verdicts;
} gr_timeline;

/* Time and memory follow the count of boxes. Free the timeline even after a failure. */
int gr_timeline_new(gr_timeline *out, const gr_study *study, int detector,
                    const gr_timeline_options *options, gr_error *err);
void gr_timeline_free(gr_timeline *timeline);

enum { GR_COCO_FIGURES = 12 };

/* "AP", "AP50", ... "ARlarge" */
const char *gr_coco_figure_name(int figure);
/* Over the frames whose truth is known, from all their detections. As in pycocotools, a figure with
 * no truth to measure is -1. Those by size are NaN if the study is `relative`. `label_ap`, which
 * may be NULL, gets the first figure of each label. */
int gr_coco_figures(double figures[GR_COCO_FIGURES], double *label_ap, const gr_study *study,
                    int detector, gr_error *err);

/* All that is reported of a timeline. All but the first may be NULL. */
typedef struct {
    const gr_timeline *timeline;
    const double *coco, *label_ap;
    const gr_trails *trails;
} gr_timeline_report;

/* The length of a label's trails, or with -1 of all; NaN if there are none, or `trails` is NULL. */
double gr_label_distance(const gr_trails *trails, int label);
/* The caller checks ferror(). A `summary` leaves out what grows with the count of frames. */
void gr_timeline_write_json(FILE *file, const gr_timeline_report *report, bool summary);
void gr_timeline_write_csv(FILE *file, const gr_timeline_report *report);
/* A new picture. */
int gr_timeline_draw(gr_image *out, const gr_timeline_report *report, gr_error *err);

#endif
