/* Scoring predictions of hands and occlusion. grabar-odsc(1) defines the measures. */
#ifndef GRABAR_SCORE_H
#define GRABAR_SCORE_H

#include <grabar/clip.h>

/* One sample's pictures, in the forms that sample.h gives. Any may be NULL. */
typedef struct {
    const gr_image *object; /* RGBA */
    const gr_image *hand, *mask;
    const gr_image *pred_hand, *pred;
} gr_score_layers;

typedef enum {
    GR_ODSC,          /* needs object, hand, mask and pred */
    GR_HAND_IN_FRONT, /* the ODSC of giving the hand every pixel; needs object, hand and mask */
    GR_HAND_IOU,      /* needs hand and pred_hand */
    GR_CLASS_IOU,     /* plus GR_BACKGROUND, GR_OBJECT or GR_HAND; needs mask and pred */
    GR_MEASURE_COUNT = GR_CLASS_IOU + 3
} gr_measure;

typedef struct {
    /* 0..1, or NaN if a layer is missing. The two ODSCs are also NaN when `overlap` is 0. */
    double values[GR_MEASURE_COUNT];
    int64_t overlap; /* pixels of both the true hand and the object; -1 without those layers */
} gr_score;

/* Fails only if the pictures differ in size or have the wrong channels. */
int gr_score_sample(gr_score *out, const gr_score_layers *layers, gr_error *err);

/* Decodes the layers that a sample has, which it goes on owning, and checks its truth. */
int gr_score_read(gr_score_layers *out, gr_sample *sample, gr_error *err);

/* A second set of predictions, looked up by key. Scoring is safe from any thread. */
typedef struct gr_rival gr_rival;

/* `name` is a dataset or a plain folder of "pred" pictures. It is borrowed, as is `pred_values`. */
gr_rival *gr_rival_open(const char *name, const char *pred_values, gr_error *err);
void gr_rival_free(gr_rival *rival);
/* Scores its predictions for `key` against the truth in `layers`. */
int gr_rival_score(gr_score *out, const gr_rival *rival, const char *key,
                   const gr_score_layers *layers, gr_error *err);

enum { GR_SUM_PARTS = 3 };

/* A running mean of values of about -1 to 1; {0} is empty. Its sums are in units of 2^-20, 2^-40
 * and 2^-60, so the order of the values changes nothing, and two means join by adding fields. */
typedef struct {
    int64_t count;
    int64_t sum[GR_SUM_PARTS], squares[GR_SUM_PARTS];
} gr_mean;

typedef struct {
    double low, high;
} gr_interval;

void gr_mean_add(gr_mean *mean, double value); /* NaN is left out */
double gr_mean_value(const gr_mean *mean);     /* NaN when empty */
/* Student's 95% confidence interval, kept to least..most; NaN under two values. */
gr_interval gr_mean_interval(const gr_mean *mean, double least, double most);
/* The two-sided p-value of the t-test that the true mean is 0; NaN under two values. */
double gr_mean_p_value(const gr_mean *mean);

/* Shares of a frame's pixels, which need no truth; {0} is empty. */
typedef struct {
    gr_mean hand_area; /* those called hand */
    gr_mean flicker;   /* those that differ from the frames before and after, while those agree */
    gr_clip_cursor clip;
    gr_image recent[2];
} gr_survey;

/* Takes samples in order. They need pred-hand; flicker is that of pred, if they have it. */
int gr_survey_add(gr_survey *survey, gr_sample *sample, gr_error *err);
void gr_survey_free(gr_survey *survey);

/* One measure of two sets of predictions, over the same samples. */
typedef struct {
    gr_mean rival, difference; /* ours less the rival's */
    int64_t better, worse;
} gr_paired;

typedef struct {
    char *name; /* of the group */
    int64_t count, no_overlap;
    gr_mean means[GR_MEASURE_COUNT];
    gr_paired paired[GR_MEASURE_COUNT];
    void *more; /* the caller's own figures, or NULL; the board passes them to free() */
} gr_tally;

/* The scores of a set and of its groups; {0} is empty. */
typedef struct {
    gr_tally all;
    gr_tally **groups; /* in natural order */
    size_t group_count, capacity;
    bool compared;
} gr_scoreboard;

enum { GR_MAX_GROUPS = 100000 };

/* `group` and `rival` may be NULL. */
int gr_scoreboard_add(gr_scoreboard *board, const char *group, const gr_score *score,
                      const gr_score *rival, gr_error *err);
/* The tally of a group, which is added if it is new. */
gr_tally *gr_scoreboard_group(gr_scoreboard *board, const char *name, gr_error *err);
/* The report of grabar-odsc --json; NULL when out of memory. */
cJSON *gr_scoreboard_json(const gr_scoreboard *board);
void gr_scoreboard_free(gr_scoreboard *board);

/* CSV, one row per sample. `group` and `rival` may be NULL; the caller checks ferror(). */
void gr_score_csv_header(FILE *file, bool has_rival);
void gr_score_csv_row(FILE *file, const char *key, const char *group, const gr_score *score,
                      const gr_score *rival);
/* Parts of such a row: its first two cells with their commas, and a comma with a later cell. */
void gr_score_csv_names(FILE *file, const char *key, const char *group);
void gr_score_csv_value(FILE *file, double value);

/* A picture of the samples that score lowest: by ODSC, or by hand IoU in a set without it. */
typedef struct gr_worst gr_worst;

gr_worst *gr_worst_new(int count, gr_error *err);
void gr_worst_free(gr_worst *worst);
/* The ranking value of a sample, or NaN if it would not be among the worst so far. */
double gr_worst_rank(const gr_worst *worst, const gr_score_layers *layers, const gr_score *score);
/* Adds a sample that has a rank. `frame` is RGB, or NULL. */
int gr_worst_add(gr_worst *worst, const char *key, double rank, const gr_image *frame,
                 const gr_score_layers *layers, gr_error *err);
int gr_worst_count(const gr_worst *worst);
/* A new picture; fails if that count is 0. */
int gr_worst_draw(gr_image *out, const gr_worst *worst, gr_error *err);

#endif
