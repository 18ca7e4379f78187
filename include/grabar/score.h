/* Scoring predictions of hands and occlusion. grabar-odsc(1) defines the measures. */
#ifndef GRABAR_SCORE_H
#define GRABAR_SCORE_H

#include <grabar/image.h>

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

/* A running mean; {0} is empty. */
typedef struct {
    int64_t count;
    double mean, squares; /* the sum of squared distances from the mean */
} gr_mean;

void gr_mean_add(gr_mean *mean, double value); /* NaN is left out */
double gr_mean_value(const gr_mean *mean);     /* NaN when empty */
/* Half the width of Student's 95% confidence interval; NaN under two values. */
double gr_mean_margin(const gr_mean *mean);
/* The two-sided p-value of the t-test that the true mean is 0; NaN under two values. */
double gr_mean_p_value(const gr_mean *mean);

/* A picture of the samples that score lowest: by ODSC, or by hand IoU in a set without it. */
typedef struct gr_worst gr_worst;

gr_worst *gr_worst_new(int count, gr_error *err);
void gr_worst_free(gr_worst *worst);
/* The ranking value of a sample, or NaN if it would not be among the worst so far. */
double gr_worst_rank(const gr_worst *worst, const gr_score_layers *layers, const gr_score *score);
/* Adds a sample that has a rank. `frame` is RGB, or NULL. */
int gr_worst_add(gr_worst *worst, const char *key, double rank, const gr_image *frame,
                 const gr_score_layers *layers, gr_error *err);
/* A new picture; fails if no sample had a rank. */
int gr_worst_draw(gr_image *out, const gr_worst *worst, gr_error *err);

#endif
