/* From the nets' odds to clean masks. */
#include "odds.h"

#include <grabar/infer.h>
#include <grabar/json.h>
#include <grabar/sample.h>

#include <math.h>
#include <stdlib.h>

enum { FILTER_FRAME = 320 }; /* the side of the frame that the filters' sides are given for */

struct gr_predictor {
    gr_predict_options options;
    gr_judge *judge;
};

/* Each run's recipe holds that of the model that it began from. */
static bool trained_segmenter_alone(const cJSON *run, gr_arch arch)
{
    for (const cJSON *earlier; gr_number_in(run, "segmenter_steps") == gr_number_in(run, "steps");
         run = earlier)
        /* First weights with no recipe are a backbone's, or else of unknown training. */
        if (!(earlier = cJSON_GetObjectItemCaseSensitive(run, "init")))
            return gr_number_in(run, "first_weights_crc") == 0 || arch == GR_ARCH_MOBILE;
    return false;
}

int gr_check_occlusion_net(const gr_hand_model *model, const char *name, gr_error *err)
{
    cJSON *recipe = cJSON_Parse(model->recipe);
    bool untrained = trained_segmenter_alone(recipe, model->design.arch);
    cJSON_Delete(recipe);
    return untrained ? gr_fail(err,
                               "'%s' finds hands only, and not what they hide; train it on "
                               "samples with a mask, or from --init hand",
                               name)
                     : 0;
}

gr_predictor *gr_predictor_new(const gr_hand_model *model, gr_predict_options options,
                               gr_pool *pool, gr_error *err)
{
    gr_predictor *p = gr_alloc(1, sizeof *p, err);
    if (!p)
        return NULL;
    *p = (gr_predictor){options, gr_judge_new(model, pool, err)};
    if (p->judge)
        return p;
    free(p);
    return NULL;
}

void gr_predictor_free(gr_predictor *predictor)
{
    if (predictor)
        gr_judge_free(predictor->judge);
    free(predictor);
}

void gr_prediction_free(gr_prediction *prediction)
{
    if (!prediction)
        return;
    gr_image_free(&prediction->hand);
    gr_image_free(&prediction->occlusion);
    gr_image_free(&prediction->probability);
}

static int filter_side(int side, const gr_image *frame)
{
    double scaled = side * sqrt((double)gr_image_area(frame)) / FILTER_FRAME;
    return side <= 1 ? 1 : GR_MIN((int)(scaled / 2) * 2 + 1, 255);
}

int gr_clean_mask(gr_image *mask, gr_predict_options options, gr_error *err)
{
    if (gr_mask_median(mask, filter_side(options.median, mask), err) < 0)
        return -1;
    return gr_mask_close(mask, filter_side(options.closing, mask), err);
}

static int fill_probability(gr_prediction *out, const gr_image *alpha, gr_error *err)
{
    uint8_t logistic[256];
    for (int odds = 0; odds < 256; odds++)
        logistic[odds] =
            (uint8_t)lroundf(255 / (1 + expf((127.5f - (float)odds) * GR_CERTAIN / 128)));
    if (gr_image_copy(&out->probability, &out->hand, err) < 0)
        return -1;
    gr_image_lookup(&out->probability, &out->probability, logistic);
    for (size_t i = 0; alpha->pixels && i < gr_image_area(alpha); i++)
        if (alpha->pixels[i] >= GR_LIKELY)
            out->probability.pixels[i] =
                (uint8_t)((out->probability.pixels[i] * logistic[out->occlusion.pixels[i]] + 127) /
                          255);
    return 0;
}

static void fill_outside(uint8_t *restrict front, const uint8_t *hand, const uint8_t *alpha,
                         const uint8_t *pattern, int count)
{
    for (int x = 0; x < count; x++) {
        uint8_t vote = front[x] & GR_LIKELY, filler = pattern[x];
        front[x] = hand[x] & alpha[x] & GR_LIKELY ? vote : filler;
    }
}

/* Outside the overlap there is nothing to decide, and the hand there must not creep over the
 * object's rim. So that is filled with a fine pattern, which leaves the median to the overlap's own
 * pixels. It is just under half set, so that a sliver stays behind. */
static void prepare_vote(gr_image *front, const gr_image *hand, const gr_image *alpha)
{
    enum { PERIOD = 7, RUN = 64 * PERIOD };
    uint8_t pattern[RUN + PERIOD];
    for (int x = 0; x < RUN + PERIOD; x++)
        pattern[x] = x % PERIOD < 3;
    for (int y = 0; y < front->height; y++)
        for (int x = 0; x < front->width; x += RUN)
            fill_outside(gr_image_at(front, x, y), gr_image_at(hand, x, y),
                         gr_image_at(alpha, x, y), pattern + 3 * y % PERIOD,
                         GR_MIN(front->width - x, RUN));
}

/* Turns the odds of front into classes. */
static int decide_occlusion(gr_predict_options options, gr_prediction *out, const gr_image *alpha,
                            gr_error *err)
{
    const uint8_t *restrict hand = out->hand.pixels, *restrict coverage = alpha->pixels;
    uint8_t *seen = out->occlusion.pixels;
    size_t area = gr_image_area(alpha);
    prepare_vote(&out->occlusion, &out->hand, alpha);
    if (gr_mask_median(&out->occlusion, filter_side(options.median, alpha), err) < 0)
        return -1;
    for (size_t i = 0; i < area; i++)
        seen[i] &= hand[i] & coverage[i] & GR_LIKELY;
    if (gr_mask_close(&out->occlusion, filter_side(options.closing, alpha), err) < 0)
        return -1;
    for (size_t i = 0; i < area; i++) {
        uint8_t hand_shows = hand[i] & (seen[i] | ~coverage[i]),
                behind = coverage[i] >= GR_LIKELY ? GR_OBJECT : GR_BACKGROUND;
        seen[i] = hand_shows >= GR_LIKELY ? GR_HAND : behind;
    }
    return 0;
}

static bool fits(const gr_image *layer, int channels, const gr_image *frame)
{
    return !layer || (layer->channels == channels && gr_image_same_size(layer, frame));
}

static int find_odds(gr_predictor *p, const gr_image *frame, const gr_image *object,
                     const gr_image *hand, gr_odds *out, gr_error *err)
{
    gr_case c = {frame, object ? &out->alpha : NULL, hand, &out->hand, &out->front};
    if (gr_image_new(&out->hand, frame->width, frame->height, 1, err) < 0)
        return -1;
    if (object) {
        if (gr_image_new(&out->front, frame->width, frame->height, 1, err) < 0 ||
            gr_image_new(&out->alpha, frame->width, frame->height, 1, err) < 0)
            return -1;
        gr_image_channel(&out->alpha, object, 3);
    }
    if (gr_judge_frame(p->judge, &c, err) < 0)
        return -1;
    return hand || p->options.no_refine ? 0 : gr_refine_outline(&out->hand, frame, err);
}

int gr_predict_odds(gr_predictor *predictor, const gr_image *frame, const gr_image *object,
                    const gr_image *hand, gr_odds *out, gr_error *err)
{
    *out = (gr_odds){.known_hand = hand};
    if (!fits(frame, 3, frame) || !fits(object, 4, frame) || !fits(hand, 1, frame))
        return gr_fail(err,
                       "the frame must be RGB, the object RGBA and the hand grey, all of one size");
    if (find_odds(predictor, frame, object, hand, out, err) == 0)
        return 0;
    gr_odds_free(out);
    return -1;
}

void gr_odds_free(gr_odds *odds)
{
    if (!odds)
        return;
    gr_image_free(&odds->hand);
    gr_image_free(&odds->front);
    gr_image_free(&odds->alpha);
}

/* The prediction's pictures start as odds. */
static int decide(gr_prediction *out, const gr_odds *odds, gr_predict_options options,
                  gr_error *err)
{
    if (options.probability && fill_probability(out, &odds->alpha, err) < 0)
        return -1;
    gr_image_threshold(&out->hand, &out->hand, GR_LIKELY);
    if (!odds->known_hand && gr_clean_mask(&out->hand, options, err) < 0)
        return -1;
    return odds->alpha.pixels ? decide_occlusion(options, out, &odds->alpha, err) : 0;
}

int gr_odds_decide(gr_odds *odds, gr_predict_options options, gr_prediction *out, gr_error *err)
{
    *out = (gr_prediction){.hand = odds->hand, .occlusion = odds->front};
    odds->hand = odds->front = (gr_image){0};
    int rc = decide(out, odds, options, err);
    gr_odds_free(odds);
    if (rc < 0)
        gr_prediction_free(out);
    return rc;
}

int gr_predict(gr_predictor *predictor, const gr_image *frame, const gr_image *object,
               const gr_image *hand, gr_prediction *out, gr_error *err)
{
    gr_odds odds;
    *out = (gr_prediction){0};
    if (gr_predict_odds(predictor, frame, object, hand, &odds, err) < 0)
        return -1;
    return gr_odds_decide(&odds, predictor->options, out, err);
}

int gr_predict_next(gr_predictor *predictor, gr_smoother *smoother, const gr_image *frame,
                    const gr_image *object, gr_prediction *out, gr_error *err)
{
    gr_odds odds;
    *out = (gr_prediction){0};
    if (gr_predict_odds(predictor, frame, object, NULL, &odds, err) == 0 &&
        gr_smooth(smoother, frame, &odds, err) == 0)
        return gr_odds_decide(&odds, predictor->options, out, err);
    gr_odds_free(&odds);
    return -1;
}
