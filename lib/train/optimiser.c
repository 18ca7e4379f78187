#include "orthogonalise.h"

#include <grabar/train.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SECOND_MOMENTUM 0.99f
#define EPSILON 1e-8f
#define DECAY_POWER 0.9f
/* AdamW's usual root mean square step; with it one rate serves both (Liu et al., 2025). */
#define MUON_STEP 0.2f
/* Keeps the moments of idle weights from fading into slow subnormal numbers. */
#define FLOOR 1e-30f

enum { PARTS = 64, LANES = 16, LONGEST_PIECE = 1 << 18 };

/* The weights of one task. */
typedef struct {
    size_t offset, count;
    int rows; /* of a matrix for Muon, or 0 */
    float pace;
} piece;

struct gr_optimiser {
    gr_optimiser_settings settings;
    gr_pool *pool;
    gr_kernels kernels;
    float *moments, *scratch;
    size_t count, moment_count, scratch_size; /* the last for each thread */
    piece *pieces;
    size_t piece_count, piece_capacity;
    gr_update update;
    float scale; /* of the gradient */
    gr_ranks *ranks;
    size_t *bounds; /* of each rank's weights in the last update */
};

gr_optimiser_settings gr_default_optimiser(gr_method method)
{
    if (method == GR_SGD)
        return (gr_optimiser_settings){method, 0.01f, 0.9f, .weight_decay = 5e-4f};
    return (gr_optimiser_settings){method, 0.005f, 0.9f, 0.03f, .clip_norm = 1, .warm_up = 100};
}

static int add_piece(gr_optimiser *o, size_t count, int rows, float pace, gr_error *err)
{
    if (gr_reserve(&o->pieces, &o->piece_capacity, o->piece_count + 1, sizeof(piece), err) < 0)
        return -1;
    o->pieces[o->piece_count++] = (piece){o->count, count, rows, pace};
    o->count += count;
    if (rows)
        o->scratch_size =
            GR_MAX(o->scratch_size, count + gr_orthogonalise_scratch(rows, (int)(count / rows)));
    return 0;
}

/* Muon takes the filters that look at neighbours; those of one pixel end a branch or a net. */
static int add_param(gr_optimiser *o, const gr_param *param, gr_error *err)
{
    if (o->settings.method == GR_MUON && param->rank == 4 && param->dims[3] > 1 &&
        param->brake == 0)
        return add_piece(o, param->count, param->dims[0], 1, err);
    for (size_t done = 0; done < param->count; done += LONGEST_PIECE)
        if (add_piece(o, GR_MIN(param->count - done, LONGEST_PIECE), 0, 1 - param->brake, err) < 0)
            return -1;
    return 0;
}

static int equip(gr_optimiser *o, const gr_net *nets, int net_count, gr_error *err)
{
    for (const gr_net *net = nets; net < nets + net_count; net++)
        for (int i = 0; i < net->param_count; i++)
            if (add_param(o, &net->params[i], err) < 0)
                return -1;
    o->moment_count = o->settings.method == GR_SGD ? o->count : 2 * o->count;
    o->moments = gr_alloc(o->moment_count, sizeof(float), err);
    o->scratch = gr_alloc_aligned(o->scratch_size, gr_pool_threads(o->pool) * sizeof(float), err);
    return o->moments && o->scratch ? 0 : -1;
}

gr_optimiser *gr_optimiser_new(gr_optimiser_settings settings, const gr_net *nets, int net_count,
                               gr_pool *pool, gr_error *err)
{
    gr_optimiser *o = gr_alloc(1, sizeof *o, err);
    if (!o)
        return NULL;
    *o = (gr_optimiser){settings, pool, .kernels = gr_kernels_for(gr_isa_best())};
    if (equip(o, nets, net_count, err) == 0)
        return o;
    gr_optimiser_free(o);
    return NULL;
}

void gr_optimiser_free(gr_optimiser *optimiser)
{
    if (!optimiser)
        return;
    free(optimiser->moments);
    free(optimiser->scratch);
    free(optimiser->pieces);
    free(optimiser->bounds);
    free(optimiser);
}

int gr_optimiser_share(gr_optimiser *optimiser, gr_ranks *ranks, gr_error *err)
{
    if (!ranks)
        return 0;
    optimiser->ranks = ranks;
    optimiser->bounds = gr_alloc(ranks->count + 1, sizeof(size_t), err);
    return optimiser->bounds ? 0 : -1;
}

void gr_optimiser_gather(const gr_optimiser *optimiser)
{
    gr_ranks *ranks = optimiser->ranks;
    for (size_t at = 0; ranks && at < optimiser->moment_count; at += optimiser->count)
        ranks->gather(ranks, optimiser->moments + at, optimiser->bounds);
}

float *gr_optimiser_moments(const gr_optimiser *optimiser, size_t *count)
{
    *count = optimiser->moment_count;
    return optimiser->moments;
}

typedef struct {
    float *restrict weights, *restrict mean;
    const float *restrict gradient;
    size_t count;
    float scale, rate, momentum, decay;
} descent;

static void sgd(descent d)
{
    for (size_t i = 0; i < d.count; i++) {
        d.mean[i] =
            d.momentum * d.mean[i] + d.scale * d.gradient[i] + d.decay * d.weights[i] + FLOOR;
        d.weights[i] -= d.rate * d.mean[i];
    }
}

static void adamw(descent d, float *restrict square, float steps)
{
    const float stride = d.rate / (1 - powf(d.momentum, steps)),
                unbias = 1 / (1 - powf(SECOND_MOMENTUM, steps));
    for (size_t i = 0; i < d.count; i++) {
        float slope = d.scale * d.gradient[i];
        d.mean[i] = d.momentum * d.mean[i] + (1 - d.momentum) * slope + FLOOR;
        square[i] = SECOND_MOMENTUM * square[i] + (1 - SECOND_MOMENTUM) * slope * slope + FLOOR;
        d.weights[i] = d.weights[i] * (1 - d.rate * d.decay) -
                       stride * d.mean[i] / (sqrtf(square[i] * unbias) + EPSILON);
    }
}

static void muon(descent d, const gr_kernels *kernels, int rows, float *direction)
{
    int columns = (int)(d.count / rows);
    for (size_t i = 0; i < d.count; i++) {
        d.mean[i] = d.momentum * d.mean[i] + d.scale * d.gradient[i] + FLOOR;
        direction[i] = d.momentum * d.mean[i] + d.scale * d.gradient[i];
    }
    gr_orthogonalise(kernels, direction, rows, columns, direction + d.count);
    kernels->mix(d.weights, d.weights, 1 - d.rate * d.decay, direction,
                 -d.rate * MUON_STEP * sqrtf((float)GR_MAX(rows, columns)), d.count);
}

static bool is_updated(const gr_optimiser *o, piece p)
{
    return p.offset >= o->update.first && p.offset < o->update.end;
}

/* Roughly, in cycles: Muon's matrix products outweigh all else. */
static size_t cost_of(const gr_optimiser *o, piece p)
{
    size_t rows = p.rows;
    return is_updated(o, p) ? p.count * (rows ? 8 + rows : 2) + rows * rows * rows / 2 : 0;
}

/* Cuts the update into a stretch of equal cost for each rank, and keeps this one's. */
static void divide_update(gr_optimiser *o)
{
    const piece *next = o->pieces, *end = next + o->piece_count;
    size_t total = 0, spent = 0;
    for (const piece *p = next; p < end; p++)
        total += cost_of(o, *p);
    o->bounds[0] = o->update.first;
    for (int rank = 1; rank <= o->ranks->count; rank++) {
        size_t goal = total * rank / o->ranks->count;
        for (; next < end && spent + cost_of(o, *next) / 2 <= goal; next++)
            spent += cost_of(o, *next);
        o->bounds[rank] = GR_MIN(next < end ? next->offset : o->count, o->update.end);
    }
    o->update.first = o->bounds[o->ranks->rank];
    o->update.end = o->bounds[o->ranks->rank + 1];
}

static void update_piece(void *context, int index, int thread)
{
    const gr_optimiser *o = context;
    piece p = o->pieces[index];
    if (!is_updated(o, p))
        return;
    descent d = {o->update.weights + p.offset,
                 o->moments + p.offset,
                 o->update.gradient + p.offset,
                 p.count,
                 o->scale,
                 o->update.rate * p.pace,
                 o->settings.momentum,
                 o->settings.weight_decay};
    if (o->settings.method == GR_SGD)
        sgd(d);
    else if (p.rows)
        muon(d, &o->kernels, p.rows, o->scratch + thread * o->scratch_size);
    else
        adamw(d, o->moments + o->count + p.offset, (float)o->update.step + 1);
}

void gr_optimiser_update(gr_optimiser *optimiser, gr_update update)
{
    double limit = optimiser->settings.clip_norm;
    optimiser->update = update;
    optimiser->scale = limit > 0 && update.length > limit ? (float)(limit / update.length) : 1;
    if (update.step == 0)
        memset(optimiser->moments, 0, optimiser->moment_count * sizeof(float));
    if (optimiser->ranks)
        divide_update(optimiser);
    gr_pool_run(optimiser->pool, (int)optimiser->piece_count, update_piece, optimiser);
    if (optimiser->ranks)
        optimiser->ranks->gather(optimiser->ranks, update.weights, optimiser->bounds);
}

typedef struct {
    const float *values;
    size_t count;
    double squares[PARTS];
} length_job;

static void sum_squares(void *context, int part, int thread)
{
    (void)thread;
    length_job *job = context;
    size_t i = job->count * part / PARTS, end = job->count * (part + 1) / PARTS;
    float sums[LANES] = {0};
    for (; i + LANES <= end; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] += job->values[i + lane] * job->values[i + lane];
    for (; i < end; i++)
        sums[0] += job->values[i] * job->values[i];
    for (int lane = 0; lane < LANES; lane++)
        job->squares[part] += sums[lane];
}

double gr_gradient_length(const float *gradient, size_t count, gr_pool *pool)
{
    length_job job = {.values = gradient, .count = count};
    double squares = 0;
    gr_pool_run(pool, PARTS, sum_squares, &job);
    for (int part = 0; part < PARTS; part++)
        squares += job.squares[part];
    return sqrt(squares);
}

float gr_schedule(int step, int steps, int warm_up)
{
    float warmth = step < warm_up ? (float)(step + 1) / (float)warm_up : 1;
    return warmth * powf((float)(steps - step) / (float)steps, DECAY_POWER);
}
