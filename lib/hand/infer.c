#include "inputs.h"
#include "nn/kernels.h"

#include <grabar/infer.h>
#include <grabar/sample.h>

#include <math.h>
#include <stdlib.h>

enum {
    STRIDE = 32,        /* five even halvings, as in training */
    LONGEST = 4,        /* sides, in units of the model's size */
    FILTER_FRAME = 320, /* the side of the frame that the filters' sides are given for */
    COVERED = 128,      /* alpha; also the bit that every greater byte has */
    PLANES = 3 + 2 + 6,
};
#define CERTAIN 16.0f /* as a difference of logits */

struct gr_predictor {
    const gr_hand_model *model;
    gr_predict_options options;
    gr_pool *pool;
    gr_kernels kernels;
    int width, height; /* at which the nets run */
    gr_plan *plans[GR_HAND_NETS];
    gr_run *runs[GR_HAND_NETS];
    float *planes;
    uint8_t *bytes; /* a picture at that size */
};

gr_predictor *gr_predictor_new(const gr_hand_model *model, gr_predict_options options,
                               gr_pool *pool, gr_error *err)
{
    gr_predictor *p = gr_alloc(1, sizeof *p, err);
    if (p)
        *p = (gr_predictor){model, options, pool, .kernels = gr_kernels_for(gr_isa_best())};
    return p;
}

static void forget_size(gr_predictor *p)
{
    for (int net = 0; net < GR_HAND_NETS; net++) {
        gr_run_free(p->runs[net]);
        gr_plan_free(p->plans[net]);
    }
    free(p->planes);
    *p = (gr_predictor){p->model, p->options, p->pool, .kernels = p->kernels};
}

void gr_predictor_free(gr_predictor *predictor)
{
    if (predictor)
        forget_size(predictor);
    free(predictor);
}

void gr_prediction_free(gr_prediction *prediction)
{
    gr_image_free(&prediction->hand);
    gr_image_free(&prediction->occlusion);
    gr_image_free(&prediction->probability);
}

/* The nets see the frame in its own shape, with the area that they were trained on. */
static int side_for(int size, int side, int other_side)
{
    if (side == other_side)
        return size;
    double strides = size * sqrt((double)side / other_side) / STRIDE;
    return GR_CLAMP((int)lround(strides) * STRIDE, STRIDE, LONGEST * size);
}

static int fit_frame(gr_predictor *p, const gr_image *frame, gr_error *err)
{
    int size = p->model->design.size;
    int width = side_for(size, frame->width, frame->height),
        height = side_for(size, frame->height, frame->width);
    if (width == p->width && height == p->height)
        return 0;
    forget_size(p);
    size_t pixels = (size_t)width * height;
    p->planes = gr_alloc_aligned(pixels, PLANES * sizeof(float) + 3, err);
    if (!p->planes)
        return -1;
    p->bytes = (uint8_t *)(p->planes + PLANES * pixels);
    p->width = width;
    p->height = height;
    return 0;
}

/* A net is planned when it is first needed. */
static const float *run_net(gr_predictor *p, gr_hand_net net, const float *input, gr_error *err)
{
    if (!p->plans[net]) {
        gr_plan_options options = {p->width, p->height, gr_isa_best(),
                                   .threads = gr_pool_threads(p->pool)};
        p->plans[net] = gr_plan_new(&p->model->nets[net], options, err);
        if (!p->plans[net])
            return NULL;
        gr_plan_load(p->plans[net], p->model->weights[net], p->pool);
    }
    if (!p->runs[net])
        p->runs[net] = gr_run_new(p->plans[net], err);
    if (!p->runs[net])
        return NULL;
    gr_run_forward(p->runs[net], input, 0, p->pool);
    return gr_run_output(p->runs[net], 0);
}

/* The picture at the nets' size, until the next call. */
static const uint8_t *fitted(const gr_predictor *p, const gr_image *picture, gr_error *err)
{
    gr_image small = {p->width, p->height, picture->channels, p->bytes};
    if (gr_image_same_size(&small, picture))
        return picture->pixels;
    return gr_image_resize(&small, picture, NULL, err) < 0 ? NULL : small.pixels;
}

/* How much likelier the second of two classes is, as a byte for each pixel of the frame: 128 and
 * over means that it wins. The logits are enlarged before they are judged, which keeps edges
 * smooth in a large frame. */
static int judge(const gr_predictor *p, const float *logits, gr_image *odds, gr_error *err)
{
    size_t pixels = (size_t)p->width * p->height;
    gr_map margin = {p->width, p->height, p->planes + (PLANES - 1) * pixels}, large = {0};
    p->kernels.mix(margin.values, logits + pixels, 128 / CERTAIN, logits, -128 / CERTAIN, pixels);
    if ((odds->width != p->width || odds->height != p->height) &&
        (gr_map_new(&large, odds->width, odds->height, err) < 0 ||
         gr_map_resize(&large, &margin, NULL, err) < 0)) {
        gr_map_free(&large);
        return -1;
    }
    const float *restrict values = large.values ? large.values : margin.values;
    uint8_t *restrict bytes = odds->pixels;
    for (size_t i = 0, area = gr_image_area(odds); i < area; i++) {
        float level = values[i] + 128;
        level = level > 0 ? level : 0;
        bytes[i] = (uint8_t)(int)(level < 255 ? level : 255);
    }
    gr_map_free(&large);
    return 0;
}

/* Leaves the probability of hand at the nets' size, and its odds at the frame's. */
static int find_hand(gr_predictor *p, const gr_image *frame, const gr_image *known, gr_image *odds,
                     gr_error *err)
{
    size_t pixels = (size_t)p->width * p->height;
    float *picture = p->planes, *shares = picture + 3 * pixels;
    const uint8_t *bytes = fitted(p, frame, err);
    if (!bytes)
        return -1;
    gr_segmenter_input(picture, bytes, pixels);
    if (known) {
        bytes = fitted(p, known, err);
        for (size_t i = 0; bytes && i < pixels; i++)
            shares[pixels + i] = (float)bytes[i] / 255;
        gr_image_convert(odds, known);
        return bytes ? 0 : -1;
    }
    const float *logits = run_net(p, GR_SEGMENTER, picture, err);
    if (!logits)
        return -1;
    p->kernels.softmax(shares, logits, pixels, 2, 1);
    return judge(p, logits, odds, err);
}

/* The odds that the hand is in front, where it and the object meet. */
static int find_front(gr_predictor *p, const gr_image *alpha, gr_image *odds, gr_error *err)
{
    size_t pixels = (size_t)p->width * p->height;
    float *picture = p->planes, *hand = picture + 4 * pixels, *matted = hand + pixels;
    const uint8_t *coverage = fitted(p, alpha, err);
    if (!coverage)
        return -1;
    gr_occlusion_input(matted, picture, hand, coverage, COVERED, pixels);
    const float *logits = run_net(p, GR_OCCLUSION, matted, err);
    return logits ? judge(p, logits + GR_OBJECT * pixels, odds, err) : -1;
}

static int filter_side(int side, const gr_image *frame)
{
    double scaled = side * sqrt((double)gr_image_area(frame)) / FILTER_FRAME;
    return side <= 1 ? 1 : GR_MIN((int)(scaled / 2) * 2 + 1, 255);
}

static int clean(const gr_predictor *p, gr_image *mask, gr_error *err)
{
    if (gr_mask_median(mask, filter_side(p->options.median, mask), err) < 0)
        return -1;
    return gr_mask_close(mask, filter_side(p->options.closing, mask), err);
}

static int fill_probability(gr_prediction *out, const gr_image *alpha, gr_error *err)
{
    uint8_t logistic[256];
    for (int odds = 0; odds < 256; odds++)
        logistic[odds] = (uint8_t)lroundf(255 / (1 + expf((127.5f - (float)odds) * CERTAIN / 128)));
    if (gr_image_copy(&out->probability, &out->hand, err) < 0)
        return -1;
    gr_image_lookup(&out->probability, &out->probability, logistic);
    for (size_t i = 0; alpha->pixels && i < gr_image_area(alpha); i++)
        if (alpha->pixels[i] >= COVERED)
            out->probability.pixels[i] =
                (uint8_t)((out->probability.pixels[i] * logistic[out->occlusion.pixels[i]] + 127) /
                          255);
    return 0;
}

/* Turns the odds of front into classes. Outside the object there is nothing to decide. */
static int decide_occlusion(const gr_predictor *p, gr_prediction *out, const gr_image *alpha,
                            gr_error *err)
{
    const uint8_t *restrict hand = out->hand.pixels, *restrict coverage = alpha->pixels;
    uint8_t *seen = out->occlusion.pixels;
    size_t area = gr_image_area(alpha);
    for (size_t i = 0; i < area; i++)
        seen[i] = hand[i] & (seen[i] | ~coverage[i]) & COVERED;
    if (clean(p, &out->occlusion, err) < 0)
        return -1;
    for (size_t i = 0; i < area; i++) {
        uint8_t hand_shows = hand[i] & (seen[i] | ~coverage[i]),
                behind = coverage[i] >= COVERED ? GR_OBJECT : GR_BACKGROUND;
        seen[i] = hand_shows >= COVERED ? GR_HAND : behind;
    }
    return 0;
}

static int predict(gr_predictor *p, const gr_image *frame, const gr_image *alpha,
                   const gr_image *hand, gr_prediction *out, gr_error *err)
{
    if (fit_frame(p, frame, err) < 0 ||
        gr_image_new(&out->hand, frame->width, frame->height, 1, err) < 0 ||
        find_hand(p, frame, hand, &out->hand, err) < 0)
        return -1;
    if (alpha->pixels && (gr_image_new(&out->occlusion, frame->width, frame->height, 1, err) < 0 ||
                          find_front(p, alpha, &out->occlusion, err) < 0))
        return -1;
    if (p->options.probability && fill_probability(out, alpha, err) < 0)
        return -1;
    gr_image_threshold(&out->hand, &out->hand, 128);
    if (!hand && clean(p, &out->hand, err) < 0)
        return -1;
    return alpha->pixels ? decide_occlusion(p, out, alpha, err) : 0;
}

static bool fits(const gr_image *layer, int channels, const gr_image *frame)
{
    return !layer || (layer->channels == channels && gr_image_same_size(layer, frame));
}

int gr_predict(gr_predictor *predictor, const gr_image *frame, const gr_image *object,
               const gr_image *hand, gr_prediction *out, gr_error *err)
{
    gr_image alpha = {0};
    *out = (gr_prediction){0};
    if (!fits(frame, 3, frame) || !fits(object, 4, frame) || !fits(hand, 1, frame))
        return gr_fail(err,
                       "the frame must be RGB, the object RGBA and the hand grey, all of one size");
    if (object) {
        if (gr_image_new(&alpha, object->width, object->height, 1, err) < 0)
            return -1;
        gr_image_channel(&alpha, object, 3);
    }
    int rc = predict(predictor, frame, &alpha, hand, out, err);
    gr_image_free(&alpha);
    if (rc < 0)
        gr_prediction_free(out);
    return rc;
}
