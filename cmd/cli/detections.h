/* --detections, --truth and their conventions; grabar-detections(5) documents them.
 *
 *     gr_detection_options boxes = GR_DETECTION_DEFAULTS;
 *     ... GR_DETECTION_OPTIONS(&boxes) in the table, and after gr_parse:
 *     if (!gr_open_detections(&cli, &boxes, 1))
 *         return cli.status;
 *     ... gr_study_new(&study, boxes.files, &reel, &err), gr_note_pairing(&cli, &study)
 *     gr_box_files_free(boxes.files);
 */
#ifndef GRABAR_CLI_DETECTIONS_H
#define GRABAR_CLI_DETECTIONS_H

#include "cli.h"

#include <grabar/timeline.h>

typedef struct {
    const char *layout, *units;
    int first_frame;
} gr_box_words;

typedef struct {
    gr_strings paths, names, labels;
    gr_box_words words, truth_words;
    const char *time_unit;
    int score_column;
    double min_score; /* for gr_timeline_options and gr_trails_new */
    gr_box_options options;
    gr_box_files *files; /* set by gr_open_detections; NULL if no file was named */
} gr_detection_options;

#define GR_DETECTION_DEFAULTS                                                          \
    {                                                                                  \
        .words.first_frame = -1, .truth_words.first_frame = -1, .min_score = -INFINITY \
    }

#define GR_BOX_LAYOUTS GR_CHOICES("xywh", "xyxy", "cxcywh")
#define GR_BOX_UNITS GR_CHOICES("pixels", "relative")

/* It starts with a heading, so put it after the command's own rows. */
#define GR_DETECTION_OPTIONS(o)                                                                    \
    GR_HEADING("Detections (see grabar-detections(5))"),                                           \
        GR_LIST(0, "detections", &(o)->paths, "a file or folder of them, or 'own'",                \
                .value = "PATH"),                                                                  \
        GR_PATH(0, "truth", &(o)->options.truth.path, "the true boxes, likewise"),                 \
        GR_DOUBLE(0, "min-confidence", &(o)->min_score, "leave out lower detections", .min = -1e9, \
                  .max = 1e9),                                                                     \
        GR_LIST(0, "label", &(o)->labels, "keep only this label", .value = "NAME"),                \
        GR_DOUBLE(0, "max-gap", &(o)->options.max_gap,                                             \
                  "from a frame to its record (default: the log's interval)", .min = 1e-6,         \
                  .max = 1e6, .value = "SECONDS"),                                                 \
        GR_DOUBLE(0, "log-start", &(o)->options.log_start, "when the log starts, in the video",    \
                  .value = "SECONDS"),                                                             \
        GR_FLAG(0, "skip-difficult", &(o)->options.skip_difficult,                                 \
                "Pascal VOC's difficult objects do not count"),                                    \
        GR_HEADING("Conventions (asked for when a file leaves them open)"),                        \
        GR_LIST(0, "names", &(o)->names, "the detector's class names, in its order",               \
                .value = "FILE"),                                                                  \
        GR_TEXT(0, "truth-names", &(o)->options.truth.names, "the truth's", .value = "FILE"),      \
        GR_FLAG(0, "same-classes", &(o)->options.same_classes, "both number their classes alike"), \
        GR_TEXT(0, "box", &(o)->words.layout, "a detection's four numbers",                        \
                .choices = GR_BOX_LAYOUTS),                                                        \
        GR_TEXT(0, "truth-box", &(o)->truth_words.layout, "the truth's",                           \
                .choices = GR_BOX_LAYOUTS),                                                        \
        GR_TEXT(0, "units", &(o)->words.units, "their units", .choices = GR_BOX_UNITS),            \
        GR_TEXT(0, "truth-units", &(o)->truth_words.units, "the truth's",                          \
                .choices = GR_BOX_UNITS),                                                          \
        GR_INT(0, "score-column", &(o)->score_column, "in rows of six, 2 or 6", .min = 2,          \
               .max = 6),                                                                          \
        GR_INT(0, "first-frame", &(o)->words.first_frame,                                          \
               "the detector's number for the first frame", .min = 0, .max = 1e9),                 \
        GR_INT(0, "truth-first-frame", &(o)->truth_words.first_frame, "the truth's", .min = 0,     \
               .max = 1e9),                                                                        \
        GR_TEXT(0, "time-unit", &(o)->time_unit, "of a timestamp that is not a date",              \
                .choices = GR_CHOICES("s", "ms", "us", "ns"))

/* For the commands that make a timeline; start with gr_timeline_defaults(). */
#define GR_TIMELINE_OPTIONS(t)                                                                     \
    GR_DOUBLE(0, "iou", &(t)->min_iou, "the least IoU of a true positive", .min = 1e-3, .max = 1), \
        GR_INT(0, "missing-after", &(t)->missing_after,                                            \
               "outputs without a label before it is missing", .min = 1, .max = 1e6),              \
        GR_INT(0, "stretches", &(t)->stretch_count, "how many of the worst stretches to list",     \
               .min = 1, .max = 1000),                                                             \
        GR_INT(0, "stretch-length", &(t)->stretch_length, "the most frames in one", .min = 2,      \
               .max = GR_MAX_REEL)

/* Checks the options and reads the files of at most `most` detectors. On false, it has said why:
 * exit with cli->status. */
bool gr_open_detections(gr_cli *cli, gr_detection_options *options, int most);
/* With no --detections, the boxes are those in the samples' JSON. On false, it has said why. */
bool gr_choose_own_detections(gr_cli *cli, gr_detection_options *options);
/* Samples that bring their detections may bring their truth too. Call it before gr_study_new. */
int gr_adopt_own_truth(gr_detection_options *options, const gr_reel *reel, gr_error *err);
/* Whether `path` is, or lies in, one of the files that the options name. */
bool gr_is_detection_input(const char *path, const gr_detection_options *options);
/* Notes what a user would not expect, such as frames without truth. */
void gr_note_pairing(const gr_cli *cli, const gr_study *study);

#endif
