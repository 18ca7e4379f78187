/* Predicting the hand, and which of hand and object is seen, in frames of any size. */
#ifndef GRABAR_INFER_H
#define GRABAR_INFER_H

#include <grabar/hand.h>
#include <grabar/image.h>

typedef struct {
    /* The sides of the paper's two filters in a 320x320 frame; they grow and shrink with the frame.
     * 1 turns one off. */
    int median, closing;
    bool probability; /* also fill gr_prediction's */
    bool no_refine;   /* leave the hand's outline as the net drew it */
} gr_predict_options;

#define GR_PREDICT_DEFAULTS ((gr_predict_options){.median = 7, .closing = 3})

/* Applies the two filters to a one-channel mask, in place. */
int gr_clean_mask(gr_image *mask, gr_predict_options options, gr_error *err);

/* One channel each, at the frame's size. */
typedef struct {
    gr_image hand;        /* 0 or 255 */
    gr_image occlusion;   /* 0 background, 1 object, 2 hand; empty if there was no object */
    gr_image probability; /* that the hand is what is seen, as 0..255, before the filters */
} gr_prediction;

/* Fails, naming the model, if its recipe shows that only the segmenter was ever trained. Give such
 * a model no object: what it said of one would be noise. */
int gr_check_occlusion_net(const gr_hand_model *model, const char *name, gr_error *err);

typedef struct gr_predictor gr_predictor;

/* For one thread at a time. The model and the pool (which may be NULL) must outlive it, and the
 * weights must not change. It keeps its plans for as long as frames have one shape. */
gr_predictor *gr_predictor_new(const gr_hand_model *model, gr_predict_options options,
                               gr_pool *pool, gr_error *err);
void gr_predictor_free(gr_predictor *predictor);

/* `frame` is RGB. `object` (RGBA) may be NULL, to predict the hand alone. `hand` (one channel, 0 or
 * 255) is NULL unless it is known, and then replaces the segmenter. All have one size. On success
 * the caller frees *out. */
int gr_predict(gr_predictor *predictor, const gr_image *frame, const gr_image *object,
               const gr_image *hand, gr_prediction *out, gr_error *err);
void gr_prediction_free(gr_prediction *prediction);

/* For video, gr_predict comes in steps: find the odds (frames in any order, on any predictor),
 * smooth them (in order), and decide. */

/* One channel each, at the frame's size. Without an object, front and alpha are empty. */
typedef struct {
    gr_image hand, front; /* 128 + 8 * the log odds of hand, and of its being before the object */
    gr_image alpha;
    bool known_hand;
} gr_odds;

int gr_predict_odds(gr_predictor *predictor, const gr_image *frame, const gr_image *object,
                    const gr_image *hand, gr_odds *out, gr_error *err);
/* Spends the odds, even if it fails. */
int gr_odds_decide(gr_odds *odds, gr_predict_options options, gr_prediction *out, gr_error *err);
void gr_odds_free(gr_odds *odds);

/* What a clip's earlier frames leave behind. Start from {0}, and clear it after each clip. */
typedef struct {
    gr_odds odds;
    float *levels;
} gr_smoother;

/* Averages the odds with those of earlier frames where the picture stands still, and leaves them
 * alone where it moves. */
int gr_smooth(gr_smoother *smoother, const gr_image *frame, gr_odds *odds, gr_error *err);
void gr_smoother_clear(gr_smoother *smoother);
/* All three steps, for the next frame of a clip. */
int gr_predict_next(gr_predictor *predictor, gr_smoother *smoother, const gr_image *frame,
                    const gr_image *object, gr_prediction *out, gr_error *err);

#endif
