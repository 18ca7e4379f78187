#include "odds.h"

#include "inputs.h"
#include "nn/borrow.h"
#include "nn/kernels.h"
#include "window.h"

#include <grabar/sample.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    STRIDE = 32, /* five even halvings, as in training */
    LONGEST = 4, /* sides, in units of the model's size */
    PLANES = 3 + 2 + 6,
    BYTES = 3,
};
/* In the window, the second look counts for this share, which fades out towards its border. */
#define SECOND_LOOK 0.75f
#define FADE 0.1f

/* The nets at one size, each planned when it is first needed. */
typedef struct {
    int width, height;
    gr_plan *plans[GR_HAND_NETS];
    gr_run *runs[GR_HAND_NETS];
    float *picture, *shares, *matted; /* shares: the probabilities of background, then hand */
    uint8_t *bytes;
} stage;

struct gr_judge {
    const gr_hand_model *model;
    gr_pool *pool;
    gr_kernels kernels;
    stage own_size, other_size;
};

gr_judge *gr_judge_new(const gr_hand_model *model, gr_pool *pool, gr_error *err)
{
    gr_judge *judge = gr_alloc(1, sizeof *judge, err);
    if (judge)
        *judge = (gr_judge){model, pool, .kernels = gr_kernels_for(gr_isa_best())};
    return judge;
}

static void clear_stage(stage *s)
{
    for (int net = 0; net < GR_HAND_NETS; net++) {
        gr_run_free(s->runs[net]);
        gr_plan_free(s->plans[net]);
    }
    free(s->picture);
    *s = (stage){0};
}

void gr_judge_free(gr_judge *judge)
{
    if (!judge)
        return;
    clear_stage(&judge->other_size);
    clear_stage(&judge->own_size);
    free(judge);
}

static size_t pixels_of(const stage *s)
{
    return (size_t)s->width * s->height;
}

/* Lasts until the next one is asked for. */
static gr_image spare_picture(const stage *s, int channels)
{
    return (gr_image){s->width, s->height, channels, s->bytes};
}

static stage *stage_for(gr_judge *judge, int width, int height, gr_error *err)
{
    int size = judge->model->design.size;
    stage *s = width == size && height == size ? &judge->own_size : &judge->other_size;
    if (width == s->width && height == s->height)
        return s;
    clear_stage(s);
    size_t pixels = (size_t)width * height;
    float *planes = gr_alloc_aligned(pixels, PLANES * sizeof(float) + BYTES, err);
    if (!planes)
        return NULL;
    *s = (stage){width,
                 height,
                 .picture = planes,
                 .shares = planes + 3 * pixels,
                 .matted = planes + 5 * pixels,
                 .bytes = (uint8_t *)(planes + PLANES * pixels)};
    return s;
}

/* The nets see a whole frame in its own shape, at the scale that they were trained on. */
static int side_for(gr_hand_design design, int side, int other_side)
{
    int size = design.size;
    double zoom = gr_arch_has_window(design.arch) ? GR_FIRST_LOOK : 1;
    if (side == other_side && zoom == 1)
        return size;
    double strides = zoom * size * sqrt((double)side / other_side) / STRIDE;
    return GR_CLAMP((int)lround(strides) * STRIDE, STRIDE, LONGEST * size);
}

static int plan_net(const gr_judge *judge, stage *s, gr_hand_net net, const gr_plan *lender,
                    gr_error *err)
{
    if (s->plans[net])
        return 0;
    gr_plan_options options = {s->width, s->height, gr_isa_best(),
                               .threads = gr_pool_threads(judge->pool)};
    if (!(s->plans[net] = gr_plan_new(&judge->model->nets[net], options, err)))
        return -1;
    if (lender)
        gr_plan_borrow(s->plans[net], lender);
    else
        gr_plan_load(s->plans[net], judge->model->weights[net], judge->pool);
    return 0;
}

static const float *run_net(const gr_judge *judge, stage *s, gr_hand_net net, gr_error *err)
{
    if (plan_net(judge, s, net, judge->own_size.plans[net], err) < 0)
        return NULL;
    if (!s->runs[net])
        s->runs[net] = gr_run_new(s->plans[net], err);
    if (!s->runs[net])
        return NULL;
    gr_run_forward(s->runs[net], net == GR_SEGMENTER ? s->picture : s->matted, 0, judge->pool);
    return gr_run_output(s->runs[net], 0);
}

/* A picture at the stage's size: the window's part of it, or all of it if that is NULL. */
static const uint8_t *staged(const stage *s, const gr_image *picture, const gr_window *window,
                             gr_error *err)
{
    gr_image view = spare_picture(s, picture->channels);
    gr_warp how = {.fill = picture->channels == 3 ? GR_BEYOND_FRAME : (gr_color){0}};
    int rc = window ? gr_window_show(&view, picture, *window, how, err)
                    : gr_image_resize(&view, picture, NULL, err);
    return rc < 0 ? NULL : view.pixels;
}

/* The second of two planes of logits less the first, in units of odds; it replaces `matted`. */
static float *margin_of(const gr_judge *judge, const stage *s, const float *logits)
{
    judge->kernels.mix(s->matted, logits + pixels_of(s), 128 / GR_CERTAIN, logits,
                       -128 / GR_CERTAIN, pixels_of(s));
    return s->matted;
}

static void round_odds(gr_image *odds, const float *restrict margin)
{
    uint8_t *restrict bytes = odds->pixels;
    for (size_t i = 0, area = gr_image_area(odds); i < area; i++) {
        float level = margin[i] + 128;
        level = level > 0 ? level : 0;
        bytes[i] = (uint8_t)(int)(level < 255 ? level : 255);
    }
}

/* Logits are enlarged before they are judged, which keeps edges smooth in a large frame. */
static int enlarge_odds(gr_image *odds, const stage *s, const float *margin, gr_error *err)
{
    gr_image small = spare_picture(s, 1);
    round_odds(&small, margin);
    return gr_image_resize(odds, &small, NULL, err);
}

/* Blends the window's own view of the hand into the odds from the whole frame. */
static int refine_hand(gr_image *odds, const stage *s, const float *margin, gr_window window,
                       gr_error *err)
{
    gr_image change = spare_picture(s, 1);
    if (gr_window_show(&change, odds, window, (gr_warp){.reflect = true}, err) < 0)
        return -1;
    float slope = 1 / (FADE * (float)s->width);
    for (int y = 0, side = s->width; y < side; y++, margin += side) {
        uint8_t *restrict row = gr_image_at(&change, 0, y);
        float most = GR_MIN((float)GR_MIN(y, side - 1 - y) * slope, SECOND_LOOK);
        for (int x = 0; x < side; x++) {
            float share = GR_MIN((float)GR_MIN(x, side - 1 - x) * slope, most);
            float level = 128.5f + share * (GR_CLAMP(margin[x] + 127.5f, 0.0f, 255.0f) - row[x]);
            row[x] = (uint8_t)(int)GR_CLAMP(level, 0.0f, 255.0f);
        }
    }
    return gr_window_add(odds, &change, window, err);
}

/* The last look leaves the picture and the probability of hand on the stage. */
static int find_hand(const gr_judge *judge, stage *s, const gr_case *c, const gr_window *window,
                     gr_error *err)
{
    size_t pixels = pixels_of(s);
    const uint8_t *bytes = staged(s, c->frame, window, err);
    if (!bytes)
        return -1;
    gr_rgb_features(s->picture, bytes, pixels);
    if (c->known_hand) {
        bytes = staged(s, c->known_hand, window, err);
        for (size_t i = 0; bytes && i < pixels; i++)
            s->shares[pixels + i] = (float)bytes[i] / 255;
        return bytes ? 0 : -1;
    }
    const float *logits = run_net(judge, s, GR_SEGMENTER, err);
    if (!logits)
        return -1;
    if (window || !gr_arch_has_window(judge->model->design.arch))
        judge->kernels.softmax(s->shares, logits, pixels, 2, 1);
    const float *margin = margin_of(judge, s, logits);
    return window ? refine_hand(c->hand, s, margin, *window, err)
                  : enlarge_odds(c->hand, s, margin, err);
}

static int find_front(const gr_judge *judge, stage *s, const gr_case *c, const gr_window *window,
                      gr_error *err)
{
    size_t pixels = pixels_of(s);
    const uint8_t *coverage = staged(s, c->alpha, window, err);
    if (!coverage)
        return -1;
    gr_occlusion_input(s->matted, s->picture, s->shares + pixels, coverage, GR_LIKELY, pixels);
    const float *logits = run_net(judge, s, GR_OCCLUSION, err);
    if (!logits)
        return -1;
    const float *margin = margin_of(judge, s, logits + GR_OBJECT * pixels);
    if (!window)
        return enlarge_odds(c->front, s, margin, err);
    gr_image view = spare_picture(s, 1);
    round_odds(&view, margin);
    return gr_window_add(c->front, &view, *window, err);
}

static stage *look_at_frame(gr_judge *judge, const gr_case *c, gr_error *err)
{
    gr_hand_design design = judge->model->design;
    int width = c->frame->width, height = c->frame->height;
    stage *s =
        stage_for(judge, side_for(design, width, height), side_for(design, height, width), err);
    return s && find_hand(judge, s, c, NULL, err) == 0 ? s : NULL;
}

int gr_judge_frame(gr_judge *judge, const gr_case *c, gr_error *err)
{
    gr_hand_design design = judge->model->design;
    if (c->known_hand)
        gr_image_convert(c->hand, c->known_hand);
    if (!gr_arch_has_window(design.arch)) {
        stage *whole = look_at_frame(judge, c, err);
        return !whole ? -1 : c->alpha ? find_front(judge, whole, c, NULL, err) : 0;
    }
    /* The window's segmenter comes first, and lends its weights to that of the whole frame. */
    stage *s = stage_for(judge, design.size, design.size, err);
    if (!s || (!c->known_hand &&
               (plan_net(judge, s, GR_SEGMENTER, NULL, err) < 0 || !look_at_frame(judge, c, err))))
        return -1;
    if (c->alpha) /* What the window misses is a speck, and better hidden. */
        memset(c->front->pixels, GR_LIKELY - 1, gr_image_area(c->front));
    gr_window window;
    if (!gr_window_on_grasp(&window, (gr_region){c->hand, GR_LIKELY},
                            (gr_region){c->alpha, GR_LIKELY}))
        return 0;
    if (find_hand(judge, s, c, &window, err) < 0)
        return -1;
    return c->alpha ? find_front(judge, s, c, &window, err) : 0;
}
