#include <grabar/train.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SECOND_MOMENTUM 0.99f
#define EPSILON 1e-8f
#define DECAY_POWER 0.9f
/* Keeps the moments of idle weights from fading into slow subnormal numbers. */
#define FLOOR 1e-30f

enum { PARTS = 64, LANES = 16 };

int gr_optimiser_new(gr_optimiser *out, gr_optimiser_settings settings, size_t count, gr_error *err)
{
    *out = (gr_optimiser){settings, NULL, count, settings.method == GR_ADAMW ? 2 * count : count};
    out->moments = gr_alloc(out->moment_count, sizeof(float), err);
    return out->moments ? 0 : -1;
}

void gr_optimiser_free(gr_optimiser *optimiser)
{
    free(optimiser->moments);
    *optimiser = (gr_optimiser){0};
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

double gr_length(const float *gradient, size_t count, gr_pool *pool)
{
    length_job job = {.values = gradient, .count = count};
    double squares = 0;
    gr_pool_run(pool, PARTS, sum_squares, &job);
    for (int part = 0; part < PARTS; part++)
        squares += job.squares[part];
    return sqrt(squares);
}

typedef struct {
    const gr_optimiser *optimiser;
    gr_update update;
    float scale;
} update_job;

static void update_part(void *context, int part, int thread)
{
    (void)thread;
    const update_job *job = context;
    const gr_optimiser_settings s = job->optimiser->settings;
    const float rate = job->update.rate, scale = job->scale, steps = (float)job->update.step + 1;
    size_t first = job->update.count * part / PARTS, end = job->update.count * (part + 1) / PARTS;
    float *restrict weights = job->update.weights, *restrict mean = job->optimiser->moments;
    const float *restrict gradient = job->update.gradient;
    if (s.method == GR_SGD) {
        for (size_t i = first; i < end; i++) {
            mean[i] =
                s.momentum * mean[i] + scale * gradient[i] + s.weight_decay * weights[i] + FLOOR;
            weights[i] -= rate * mean[i];
        }
        return;
    }
    float *restrict square = job->optimiser->moments + job->optimiser->count;
    const float stride = rate / (1 - powf(s.momentum, steps)),
                unbias = 1 / (1 - powf(SECOND_MOMENTUM, steps));
    for (size_t i = first; i < end; i++) {
        float slope = scale * gradient[i];
        mean[i] = s.momentum * mean[i] + (1 - s.momentum) * slope + FLOOR;
        square[i] = SECOND_MOMENTUM * square[i] + (1 - SECOND_MOMENTUM) * slope * slope + FLOOR;
        weights[i] = weights[i] * (1 - rate * s.weight_decay) -
                     stride * mean[i] / (sqrtf(square[i] * unbias) + EPSILON);
    }
}

void gr_optimiser_update(gr_optimiser *optimiser, gr_update update, gr_pool *pool)
{
    double limit = optimiser->settings.clip_norm;
    update_job job = {optimiser, update,
                      limit > 0 && update.length > limit ? (float)(limit / update.length) : 1};
    if (update.step == 0)
        memset(optimiser->moments, 0, optimiser->moment_count * sizeof(float));
    gr_pool_run(pool, PARTS, update_part, &job);
}

float gr_schedule(int step, int steps, int warm_up)
{
    float warmth = step < warm_up ? (float)(step + 1) / (float)warm_up : 1;
    return warmth * powf((float)(steps - step) / (float)steps, DECAY_POWER);
}
