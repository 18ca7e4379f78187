/* A file or folder of boxes as it was read, before it meets any frames. A record is what it says of
 * one picture or one moment. */
#ifndef GRABAR_DETECT_LOG_H
#define GRABAR_DETECT_LOG_H

#include "base/lexicon.h"

#include <grabar/detect.h>
#include <grabar/parse.h>

#include <math.h>

#define GR_MAX_BOX_FILE ((size_t)1 << 34)
#define GR_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Later times are dates, and not the seconds into a clip. */
#define GR_EARLIEST_DATE 1e8

/* It is hashed as bytes, so it has no padding. -1 and NaN are missing. */
typedef struct {
    double time;
    int32_t name, id; /* in the log's `texts` */
    int32_t clip;     /* in its `clips` */
    int32_t frame;
} gr_address;

#define GR_NOWHERE ((gr_address){NAN, -1, -1, -1, -1})

typedef struct {
    gr_address at;
    double origin; /* what was taken from its time to make that the clip's */
    int width, height;
    size_t first, count; /* in the log's `order` */
} gr_box_record;

typedef struct {
    gr_box box; /* its label is in the log's `labels`, and its area and score NaN unless given */
    int32_t record;
    gr_box_units units;
} gr_raw_box;

/* The first character of a word in `labels`. */
enum { GR_NAMED_CLASS = '=', GR_NUMBERED_CLASS = '#' };

typedef struct {
    const gr_box_options *options;
    gr_box_source source;
    bool is_truth, is_folder, is_own;
    const char *format;
    gr_lexicon texts, clips, labels, addresses;
    gr_box_record *records; /* once finished: by clip, frame, time, id and name */
    size_t record_count, record_capacity;
    gr_raw_box *boxes;
    size_t box_count, box_capacity;
    uint32_t *order; /* of the boxes, by record */
    /* The names of class numbers: the word in `texts` for each word in `classes`. */
    gr_lexicon classes;
    int32_t *class_names;
    size_t class_capacity;
    bool coco_classes; /* its class numbers are COCO's category ids */
    bool dense;        /* a frame with nothing on it has no record */
    bool dated;        /* a clip starts at its first record */
    int first_frame;
    int row_numbers; /* after the class, in rows of text; they wait in the boxes to be settled */
    bool named, identified, numbered, timed, has_pixels; /* set by gr_log_finish */
    /* The file being read. */
    const char *stem, *clip;
} gr_box_log;

enum { GR_TRUTH_LOG, GR_LOG_COUNT = 1 + GR_MAX_DETECTORS };

struct gr_box_files {
    gr_box_options options;
    gr_box_log logs[GR_LOG_COUNT]; /* the truth, then the detectors; absent without a path */
};

/* An option's name for this log: "--%sbox". */
static inline const char *gr_log_prefix(const gr_box_log *log)
{
    return log->is_truth ? "truth-" : "";
}

/* These give an index, or -1. A record with no address is of the picture that the file's stem
 * names, and one from a folder is in the file's clip unless it names its own. */
int gr_log_record(gr_box_log *log, gr_address at, gr_error *err);
int gr_log_picture(gr_box_log *log, const char *file_name, gr_error *err); /* in `texts` */
int gr_log_id(gr_box_log *log, const char *text, size_t length, gr_error *err);
int gr_log_label(gr_box_log *log, char kind, const char *text, size_t length, gr_error *err);

int gr_log_size(gr_box_log *log, int record, double width, double height, gr_error *err);
/* A box with no place yet, and the other fields at their defaults. */
gr_raw_box gr_raw_box_on(int record, int label, gr_box_units units);
int gr_box_place(gr_box *box, const double numbers[4], gr_box_layout layout, gr_error *err);
/* The corners of the box around some points. */
void gr_points_corners(double corners[4], const double *xy, size_t points);
int gr_log_add(gr_box_log *log, const gr_raw_box *box, gr_error *err);
/* Settles the conventions, and sorts. */
int gr_log_finish(gr_box_log *log, gr_error *err);
/* Of a finished, timed log: the first record that is not before this time in this clip. */
size_t gr_log_search(const gr_box_log *log, int clip, double time);
void gr_log_free(gr_box_log *log);

/* The readers of one file. Messages give the cause, and the caller adds the file's name. */
int gr_log_read_json(gr_box_log *log, gr_json document, gr_error *err);
int gr_log_read_xml(gr_box_log *log, const void *data, size_t size, gr_error *err);
int gr_log_read_text(gr_box_log *log, const char *text, size_t size, gr_error *err);
/* One object or list, whose boxes are at `at` unless they say otherwise. */
int gr_log_read_value(gr_box_log *log, gr_json value, gr_address at, gr_error *err);
/* The key that a column's name stands for, such as "xmin" for "X min (px)"; or NULL. */
const char *gr_key_of_column(const char *name);
/* Whether these keys, some of them NULL, are enough to place a box. */
bool gr_keys_place_box(const char *const *keys, int count);
/* Whether it names a picture or a clip, even with a value such as 12e3. */
bool gr_key_takes_name(const char *key);
int gr_log_settle_rows(gr_box_log *log, gr_error *err);

/* Class numbers and their names. */
int gr_log_name_class(gr_box_log *log, const char *number, size_t length, const char *name,
                      gr_error *err);
int gr_log_read_names(gr_box_log *log, const char *path, gr_error *err);
/* Fails if it is not known which of the detector's class numbers is which of the truth's. */
int gr_check_classes(const gr_box_log *detector, const gr_box_log *truth, gr_error *err);
/* What a label is called; `other` is the log that it is compared with. */
const char *gr_log_label_name(const gr_box_log *log, int label, const gr_box_log *other);
int gr_check_class_names(const gr_box_log *log, gr_error *err);

/* Sets `record`, `gap` and `held` of each frame. `truth` and its series are already paired, or are
 * NULL. A record number past the log's last stands for an empty one. */
int gr_log_pair(gr_box_series *series, const gr_box_log *log, const gr_reel *reel,
                const gr_box_log *truth, const gr_box_series *truth_series, gr_error *err);

/* Adds a frame whose strings it copies. */
int gr_reel_push(gr_reel *reel, const char *clip, const gr_reel_frame *frame, gr_error *err);
void gr_label_colors(gr_box_label *labels, int count);

/* A date's size tells its unit. A smaller number needs --time-unit, unless it is `in_seconds`. */
int gr_log_read_time(double *seconds, gr_box_log *log, gr_json value, bool in_seconds,
                     gr_error *err);

/* How much of a value a message quotes. */
static inline int gr_shown_length(gr_json value)
{
    return (int)GR_MIN(value.end - value.start, 60);
}

#endif
