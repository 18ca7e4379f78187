/* Files of detections and of true boxes, and the frames that they describe. grabar-detections(5)
 * has the formats and the rules of pairing; timeline.h and trails.h have the analysis.
 *
 *     files = gr_box_files_read(...)      once, before any long work
 *     gr_reel_read(&reel, ...)      or gr_reel_add, or gr_reel_imply
 *     gr_study_new(&study, files, &reel, ...)
 *
 * Nothing changes a finished value, so any number of threads may read it. */
#ifndef GRABAR_DETECT_H
#define GRABAR_DETECT_H

#include <grabar/footage.h>

enum {
    GR_MAX_DETECTORS = 2,
    GR_MAX_BOX_LABELS = 10000,
    GR_MAX_FRAME_BOXES = 10000,
    GR_MAX_REEL = 1 << 22, /* frames */
};

/* Pixels from the frame's top left corner, as in image.h. */
typedef struct {
    double x, y, width, height;
    double score;  /* 1 if the file has none */
    double area;   /* COCO's own, or else the box's */
    int32_t label; /* an index into the study's labels */
    int32_t track; /* the file's id for the object, or -1 */
    /* Truth that need not be found, and on which a detection is neither right nor wrong. A crowd
     * is also `ignored`, and takes any number of detections. */
    bool ignored, crowd;
} gr_box;

/* Frames, without their pixels. */

typedef struct {
    char *key;
    char *stem;        /* the name that a loose frame had before it joined a clip, or NULL */
    int64_t place;     /* in the whole input: what --frames counts */
    int64_t number;    /* in its clip, from 0 */
    double time;       /* seconds, or NaN */
    int width, height; /* 0 if unknown */
    int clip;
    /* For pairing. */
    enum { GR_NUMBERED, GR_BY_NAME, GR_BY_ORDER, GR_UNDECIDED } numbering;
    char *id;     /* COCO's */
    char *own[2]; /* the JSON of its own detections and true boxes, or NULL */
} gr_reel_frame;

typedef struct {
    char *name; /* "" for loose frames */
    size_t first, count;
} gr_reel_clip;

/* {0} is empty. */
typedef struct {
    gr_reel_frame *frames;
    size_t count, capacity;
    gr_reel_clip *clips;
    size_t clip_count, clip_capacity;
    bool implied;
    bool by_record; /* implied from times with no frame rate: a frame is a record */
    /* With either of these, a file may have nothing for its frames. */
    bool partial;      /* they were selected from more */
    bool among_others; /* set by a caller that makes a reel for each of several clips */
} gr_reel;

/* Adds a sample that was read through `input`, at `place` in the whole input. No pixel is decoded.
 */
int gr_reel_add(gr_reel *reel, gr_sample *sample, const gr_input *input, int64_t place,
                gr_error *err);
/* Adds a frame of a clip, keyed CLIP/000123, for a caller that has no sample. */
int gr_reel_add_frame(gr_reel *reel, const char *clip, int64_t number, int64_t place, double time,
                      int width, int height, gr_error *err);
/* Adds all the frames of footage that was opened from `input`. */
int gr_reel_add_footage(gr_reel *reel, const gr_footage *footage, const gr_input *input,
                        gr_error *err);
/* Adds all of an input. Videos are not decoded if their containers give each frame's time.
 * `progress` may be NULL. */
int gr_reel_read(gr_reel *reel, const gr_input *input, gr_dataset_progress *progress, void *context,
                 gr_error *err);
void gr_reel_free(gr_reel *reel);

/* Files. */

typedef enum { GR_ANY_LAYOUT, GR_XYWH, GR_XYXY, GR_CXCYWH } gr_box_layout;
typedef enum { GR_ANY_UNITS, GR_IN_PIXELS, GR_RELATIVE } gr_box_units;

/* The conventions settle only what the format leaves open. 0 is "not given". */
typedef struct {
    const char *path;  /* a file, a folder, or "own" for the samples' JSON */
    const char *names; /* a file of class names */
    gr_box_layout layout;
    gr_box_units units;
    int score_column; /* from 1 */
    bool has_first_frame;
    int first_frame; /* the number that the file gives a clip's first frame */
} gr_box_source;

/* Strings are borrowed for the life of the files. */
typedef struct {
    gr_box_source detectors[GR_MAX_DETECTORS], truth; /* those without a path are absent */
    bool same_classes;   /* the detector numbers its classes as the truth does */
    bool skip_difficult; /* Pascal VOC's difficult objects are `ignored` */
    double time_unit;    /* the seconds in one unit of a small `timestamp`, or 0 */
    double log_start;    /* seconds to add to the times of records */
    double max_gap;      /* seconds from a frame to its record; 0 is the log's usual interval */
    const char *const *labels; /* keep only these; with none, all */
    int label_count;
} gr_box_options;

typedef struct gr_box_files gr_box_files;

/* Where a convention is ambiguous it fails, naming the option that settles it. */
gr_box_files *gr_box_files_read(const gr_box_options *options, gr_error *err);
void gr_box_files_free(gr_box_files *files);
/* With no pictures at hand: the frames that the files speak of. `fps` and the size may be 0. */
int gr_reel_imply(gr_reel *reel, const gr_box_files *files, double fps, int width, int height,
                  gr_error *err);
/* Keeps those of them that the input's `frames` selects. */
int gr_reel_select(gr_reel *reel, const gr_input *input, gr_error *err);

/* Boxes on frames. */

typedef struct {
    const gr_box *boxes; /* by label, and within a label by falling score */
    int32_t count;
    /* Frames that took the same timed record share this number, and their boxes. -1 if the file
     * says nothing of the frame: the detector gave no output, or the truth is unknown. */
    int32_t record;
    float gap; /* the record's time less the frame's; 0 unless they were paired by time */
    bool held; /* another frame is nearer to the record */
} gr_frame_boxes;

typedef struct {
    const char *path;       /* NULL if it is absent */
    const char *format;     /* "coco", "yolo", ... */
    gr_frame_boxes *frames; /* one for each of the reel's */
    gr_box *boxes;
    size_t box_count;
    size_t records;
    size_t unpaired; /* records that no frame took */
    size_t silent;   /* frames with no record */
    double max_gap;  /* the bound that was used, or 0 if frames were not paired by time */
} gr_box_series;

typedef struct {
    char *name;     /* valid UTF-8 */
    gr_color color; /* bright and distinct; the same whatever labels or frames are selected */
} gr_box_label;

typedef struct {
    int width, height;
} gr_frame_size;

typedef struct {
    const gr_reel *reel;  /* borrowed */
    gr_box_label *labels; /* of all the files together, in natural order */
    int label_count;
    gr_box_series detectors[GR_MAX_DETECTORS], truth;
    int detector_count;
    gr_frame_size *sizes; /* of each frame, from the reel or the files; 0 if unknown */
    bool relative;        /* some size is unknown, and that frame's boxes run from 0 to 1 */
} gr_study;

/* One `files` may serve many studies, such as one for each clip. Free it even after a failure. */
int gr_study_new(gr_study *study, const gr_box_files *files, const gr_reel *reel, gr_error *err);
void gr_study_free(gr_study *study);

/* Writing one of a study's series, without the boxes that score under `min_score`. */

/* A COCO dataset, or JSON Lines. The caller checks ferror(). */
int gr_write_coco(FILE *file, const gr_study *study, const gr_box_series *series, double min_score,
                  gr_error *err);
void gr_write_box_lines(FILE *file, const gr_study *study, const gr_box_series *series,
                        double min_score);
/* Sets `detections` and `true_boxes` in the JSON of the sample that is this frame. */
int gr_sample_set_boxes(gr_sample *sample, const gr_study *study, size_t frame, double min_score,
                        gr_error *err);

#endif
