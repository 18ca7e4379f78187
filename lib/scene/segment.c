/* Segmenting a frame. The samples are averaged at the net's own resolution; the logarithm of their
 * mean is then enlarged to the frame, as the logits were in training. */
#include "base/tasks.h"
#include "nn/kernels.h"
#include "nn/ops/bilinear.h"

#include <grabar/scene.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MARGIN = 64, /* the columns of a 360 frame that the net sees again beyond each edge */
    BAND = 32,   /* rows of the frame in a task */
    LEAST_ROWS = 8,
};

struct gr_scene_segmenter {
    const gr_scene_model *model;
    gr_segment_options options;
    gr_pool *pool;
    gr_kernels kernels;
    /* The rest is made for one kind of frame. */
    int width, height;
    bool wraps;
    gr_plan *plan;
    gr_run *run;
    gr_image small;  /* the frame at the net's scale */
    int margin;      /* at that scale */
    gr_shape logits; /* with the margins */
    int columns;     /* of the logits, without them */
    int planes;      /* of the summary: one for each class, and perhaps the variance */
    gr_lerp *lerps;  /* from the summary's columns to the frame's */
    float *input;    /* and after it: */
    float *summary;  /* by row, then by plane */
    float *scratch;
    size_t scratch_size;
    /* And these for one frame. */
    int sample;
    gr_segmentation *out;
};

gr_scene_segmenter *gr_scene_segmenter_new(const gr_scene_model *model, gr_segment_options options,
                                           gr_pool *pool, gr_error *err)
{
    gr_scene_segmenter *s = gr_alloc(1, sizeof *s, err);
    options.samples = GR_MAX(options.samples, 1);
    if (s)
        *s = (gr_scene_segmenter){model, options, pool, .kernels = gr_kernels_for(gr_isa_best())};
    return s;
}

static void forget_frames(gr_scene_segmenter *s)
{
    gr_run_free(s->run);
    gr_plan_free(s->plan);
    gr_image_free(&s->small);
    free(s->lerps);
    free(s->input);
    *s = (gr_scene_segmenter){s->model, s->options, s->pool, .kernels = s->kernels};
}

void gr_scene_segmenter_free(gr_scene_segmenter *segmenter)
{
    if (segmenter)
        forget_frames(segmenter);
    free(segmenter);
}

/* Between the last column and the first, near either end. */
static gr_lerp wrapped_lerp(int output, int from_length, int to_length)
{
    float position = ((float)output + 0.5f) * ((float)from_length / (float)to_length) + 0.5f;
    int high = (int)position;
    float beyond = position - (float)high;
    return (gr_lerp){{(high + from_length - 1) % from_length, high % from_length},
                     {1 - beyond, beyond}};
}

static int prepare(gr_scene_segmenter *s, const gr_image *frame, bool wraps, gr_error *err)
{
    const gr_net *net = &s->model->net;
    gr_shape seen = gr_scene_input_shape(&s->model->design, frame->width, frame->height);
    int threads = gr_pool_threads(s->pool), grain = gr_scene_grain(s->model->design.arch);
    s->margin = wraps ? GR_MIN(MARGIN, seen.width / 2 / grain * grain) : 0;
    gr_plan_options options = {seen.width + 2 * s->margin, seen.height, gr_isa_best(), threads,
                               .sampling = s->options.samples > 1};
    s->plan = gr_plan_new(net, options, err);
    s->run = s->plan ? gr_run_new(s->plan, err) : NULL;
    if (!s->run || gr_image_new(&s->small, seen.width, seen.height, 3, err) < 0)
        return -1;
    gr_plan_load(s->plan, s->model->weights, s->pool);
    s->logits = gr_plan_shape(s->plan, net->outputs[0]);
    s->columns = s->logits.width * seen.width / options.width;
    s->planes = s->logits.channels + (s->options.uncertainty == GR_UNCERTAINTY_DROPOUT);
    s->scratch_size = (size_t)(3 * s->planes + 3) * GR_MAX(frame->width, s->logits.width);
    size_t input_size = (size_t)3 * options.width * options.height,
           summary_size = (size_t)s->planes * s->logits.width * s->logits.height;
    s->input =
        gr_alloc_aligned(input_size + summary_size + threads * s->scratch_size, sizeof(float), err);
    s->lerps = gr_alloc(frame->width, sizeof *s->lerps, err);
    if (!s->input || !s->lerps)
        return -1;
    s->summary = s->input + input_size;
    s->scratch = s->summary + summary_size;
    for (int x = 0; x < frame->width; x++)
        s->lerps[x] = (wraps ? wrapped_lerp : gr_lerp_at)(x, s->columns, frame->width);
    s->width = frame->width;
    s->height = frame->height;
    s->wraps = wraps;
    return 0;
}

static void fill_input(void *context, int y, int thread)
{
    (void)thread;
    const gr_scene_segmenter *s = context;
    ptrdiff_t width = s->small.width, margin = s->margin;
    float *row = s->input + 3 * (y * (width + 2 * margin) + margin);
    gr_rgb_features(row, gr_image_at(&s->small, 0, y), width);
    memcpy(row - 3 * margin, row + 3 * (width - margin), 3 * margin * sizeof *row);
    memcpy(row + 3 * width, row, 3 * margin * sizeof *row);
}

static float *summary_row(const gr_scene_segmenter *s, int y)
{
    return s->summary + (ptrdiff_t)y * s->planes * s->logits.width;
}

/* The net has seen the columns near the seam twice. Each view fades out towards its own edge, and
 * the result moves to the row's start. */
static void fold_margins(const gr_scene_segmenter *s, float *row)
{
    int margin = (s->logits.width - s->columns) / 2;
    for (int x = 0; x < 2 * margin; x++) {
        float share = ((float)x + 0.5f) / (float)(2 * margin);
        row[x] = row[x + s->columns] = share * row[x] + (1 - share) * row[x + s->columns];
    }
    memmove(row, row + margin, s->columns * sizeof *row);
}

/* From the means of the probabilities and of their squares, to logarithms and a variance. */
static void conclude_row(const gr_scene_segmenter *s, float *row, float *spare)
{
    ptrdiff_t width = s->logits.width, classes = s->logits.channels;
    float *squares = row + classes * width;
    for (int plane = 0; s->margin && plane < s->planes; plane++)
        fold_margins(s, row + plane * width);
    if (s->planes > classes) {
        s->kernels.summarise(spare, spare + width, row, width, (int)classes);
        s->kernels.mix(squares, squares, 1, spare + width, -1, width);
    }
    s->kernels.logarithm(row, row, classes * width);
}

static void add_sample(void *context, int y, int thread)
{
    const gr_scene_segmenter *s = context;
    ptrdiff_t width = s->logits.width, classes = s->logits.channels;
    float *shares = s->scratch + thread * s->scratch_size, *squares = shares + classes * width;
    float *row = summary_row(s, y);
    for (ptrdiff_t k = 0; k < classes; k++)
        memcpy(shares + k * width, gr_run_output(s->run, 0) + (k * s->logits.height + y) * width,
               width * sizeof *shares);
    s->kernels.softmax(shares, shares, width, (int)classes, 1);
    if (s->planes > classes)
        s->kernels.summarise(squares + width, squares, shares, width, (int)classes);
    s->kernels.mix(row, s->sample ? row : shares, s->sample ? 1 : 0, shares,
                   1 / (float)s->options.samples, s->planes * width);
    if (s->sample == s->options.samples - 1)
        conclude_row(s, row, shares);
}

static void widen(const gr_scene_segmenter *s, float *to, int y)
{
    const float *from = summary_row(s, y);
    for (int plane = 0; plane < s->planes; plane++, from += s->logits.width)
        for (const gr_lerp *l = s->lerps; l < s->lerps + s->width; l++)
            *to++ = from[l->at[0]] * l->weight[0] + from[l->at[1]] * l->weight[1];
}

/* `row` is the summary at one row of the frame, with room for two planes after the variance. */
static void decide_row(const gr_scene_segmenter *s, float *row, int y)
{
    ptrdiff_t width = s->width;
    float *variance = row + s->logits.channels * width, *best = variance + width,
          *squares = best + width;
    uint8_t *restrict classes = gr_image_at(&s->out->classes, 0, y), *restrict levels = gr_image_at(
                                                                         &s->out->uncertainty, 0,
                                                                         y);
    bool total = s->options.uncertainty == GR_UNCERTAINTY_TOTAL;
    s->kernels.softmax(row, row, width, s->logits.channels, 1);
    s->kernels.summarise(best, squares, row, width, s->logits.channels);
    for (ptrdiff_t x = 0; !total && x < width; x++)
        variance[x] = sqrtf(2 * GR_CLAMP(variance[x], 0, 0.5f));
    for (ptrdiff_t x = 0; total && x < width; x++)
        variance[x] = 1 - squares[x] * squares[x];
    for (ptrdiff_t x = 0; x < width; x++) {
        levels[x] = (uint8_t)(int)(255 * (variance[x] > 0 ? variance[x] : 0) + 0.5f);
        classes[x] = (uint8_t)(int)best[x];
    }
}

static void decide_band(void *context, int band, int thread)
{
    const gr_scene_segmenter *s = context;
    size_t size = (size_t)s->planes * s->width;
    float *wide = s->scratch + thread * s->scratch_size, *row = wide + 2 * size;
    int held[2] = {GR_NONE, GR_NONE}; /* the even and the odd row of the summary in `wide` */
    for (int y = band * BAND; y < GR_MIN((band + 1) * BAND, s->height); y++) {
        gr_lerp down = gr_lerp_at(y, s->logits.height, s->height);
        for (const int *at = down.at; at < down.at + 2; at++)
            if (held[*at % 2] != *at)
                widen(s, wide + *at % 2 * size, held[*at % 2] = *at);
        s->kernels.mix(row, wide + down.at[0] % 2 * size, down.weight[0],
                       wide + down.at[1] % 2 * size, down.weight[1], size);
        decide_row(s, row, y);
    }
}

int gr_segment(gr_scene_segmenter *segmenter, const gr_image *frame, bool wraps,
               gr_segmentation *out, gr_error *err)
{
    gr_scene_segmenter *s = segmenter;
    *out = (gr_segmentation){0};
    if (gr_image_expect(frame, "the frame", frame->width, frame->height, 3, err) < 0)
        return -1;
    if (frame->width != s->width || frame->height != s->height || wraps != s->wraps) {
        forget_frames(s);
        if (prepare(s, frame, wraps, err) < 0)
            return -1;
    }
    if (gr_image_resize(&s->small, frame, NULL, err) < 0 ||
        gr_image_new(&out->classes, s->width, s->height, 1, err) < 0 ||
        gr_image_new(&out->uncertainty, s->width, s->height, 1, err) < 0) {
        gr_segmentation_free(out);
        return -1;
    }
    gr_pool_rows(s->pool, s->small.height, BAND, fill_input, s);
    gr_rng rng = gr_rng_make(s->options.seed, 0);
    for (s->sample = 0; s->sample < s->options.samples; s->sample++) {
        if (s->sample)
            gr_run_resample(s->run, gr_rng_next(&rng), s->pool);
        else
            gr_run_forward(s->run, s->input, gr_rng_next(&rng), s->pool);
        gr_pool_rows(s->pool, s->logits.height, LEAST_ROWS, add_sample, s);
    }
    s->out = out;
    gr_pool_run(s->pool, GR_DIV_UP(s->height, BAND), decide_band, s);
    return 0;
}

void gr_segmentation_free(gr_segmentation *segmentation)
{
    if (!segmentation)
        return;
    gr_image_free(&segmentation->classes);
    gr_image_free(&segmentation->uncertainty);
}
