/* Running a kernel over peaks, a batch of one level at a time. */
#include "stages.h"

#include <stdlib.h>
#include <string.h>

enum { PEAKS_PER_TASK = 8 * GR_BATCH };

typedef struct {
    gr_peaks *peaks;
    const gr_stack *stack;
    gr_batch_kernel *kernel;
    const void *pattern;
    gr_features *out; /* NULL to rate */
} batching;

static void store(gr_features *out, const gr_peak *peak, const gr_batch *batch, int lane)
{
    gr_vec2 at = gr_level_to_picture(batch->level, peak->at);
    float angle = atan2f(batch->sin[lane], batch->cos[lane]);
    out->points[peak->place] = (gr_keypoint){at.x, at.y, peak->scale, angle, peak->strength};
    uint8_t *descriptor = out->descriptors + (size_t)peak->place * out->descriptor_bytes;
    for (size_t word = 0; word < out->descriptor_bytes / 4; word++)
        memcpy(descriptor + 4 * word, &batch->words[word][lane], 4);
}

static void run_task(void *context, int task, int thread)
{
    (void)thread;
    const batching *job = context;
    size_t first = (size_t)task * PEAKS_PER_TASK;
    gr_peak *peaks = job->peaks->items + first;
    const gr_peak *end = peaks + GR_MIN(job->peaks->count - first, (size_t)PEAKS_PER_TASK);
    gr_batch batch = {0};
    for (int count; peaks < end; peaks += count) {
        count = 1;
        while (count < GR_BATCH && peaks + count < end && peaks[count].level == peaks->level)
            count++;
        batch.level = &job->stack->levels[peaks->level];
        for (int lane = 0; lane < GR_BATCH; lane++) {
            const gr_peak *peak = &peaks[GR_MIN(lane, count - 1)];
            batch.x[lane] = peak->at.x;
            batch.y[lane] = peak->at.y;
            batch.scale[lane] = peak->scale / batch.level->step.x;
        }
        job->kernel(&batch, job->pattern);
        for (int lane = 0; lane < count; lane++)
            if (job->out)
                store(job->out, &peaks[lane], &batch, lane);
            else
                peaks[lane].strength = batch.strength[lane];
    }
}

static void run(batching job, gr_pool *pool)
{
    gr_pool_run(pool, (int)GR_DIV_UP(job.peaks->count, PEAKS_PER_TASK), run_task, &job);
}

void gr_peaks_rate(gr_peaks *peaks, const gr_stack *stack, gr_batch_kernel *kernel, gr_pool *pool)
{
    run((batching){peaks, stack, kernel, NULL, NULL}, pool);
}

int gr_peaks_describe(gr_features *out, gr_peaks *peaks, const gr_stack *stack,
                      gr_batch_kernel *kernel, const void *pattern, gr_pool *pool, gr_error *err)
{
    out->points = gr_alloc(peaks->count, sizeof *out->points, err);
    out->descriptors = gr_alloc(peaks->count, out->descriptor_bytes, err);
    if (!out->points || !out->descriptors)
        return -1;
    out->count = (int)peaks->count;
    run((batching){peaks, stack, kernel, pattern, out}, pool);
    return 0;
}
