/* Reading features that may be stored or fused. */
#include "operator.h"

#include <string.h>

void gr_rgb_features(float *restrict features, const uint8_t *restrict rgb, size_t pixels)
{
    for (size_t i = 0; i < 3 * pixels; i++)
        features[i] = (float)rgb[i] * (2.0f / 255) - 1;
}

gr_transfer gr_span_transfer(gr_span span, const float *pixels, int channels)
{
    return (gr_transfer){.from = pixels + span.first * channels,
                         .from_pitch = span.step * channels,
                         .to = span.to,
                         .to_pitch = span.pitch,
                         .count = span.count,
                         .channels = channels,
                         .gate = span.gate ? span.gate + span.first : NULL,
                         .gate_pitch = span.step,
                         .add = span.add};
}

void gr_read_stored(const gr_run *run, const float *pixels, int channels, gr_span span)
{
    gr_transfer transfer = gr_span_transfer(span, pixels, channels);
    run->kernels->transfer(&transfer);
}

/* The input may have any number of channels, and only convolutions read it. */
static void read_input(const gr_run *run, int channels, gr_span span)
{
    const float *from = run->input + span.first * channels;
    if (span.step == 1 && span.pitch == channels) {
        memcpy(span.to, from, sizeof(float) * span.count * channels);
        return;
    }
    for (int i = 0; i < span.count; i++)
        memcpy(span.to + i * span.pitch, from + i * span.step * channels, sizeof(float) * channels);
}

void gr_read(const gr_run *run, const gr_step *step, gr_span span)
{
    if (step->fused)
        step->op->read(run, step, span);
    else if (step->in[0])
        gr_read_stored(run, gr_value(run, step), step->shape.channels, span);
    else
        read_input(run, step->shape.channels, span);
}

const float *gr_dense(const gr_run *run, const gr_step *step, int first, int count, float *spare)
{
    if (!step->fused)
        return gr_value(run, step) + (ptrdiff_t)first * step->shape.channels;
    gr_read(run, step, (gr_span){first, 1, count, spare, .pitch = step->shape.channels});
    return spare;
}

void gr_read_patch(const gr_run *run, gr_patch p, float *to)
{
    gr_shape shape = p.of->shape;
    int left = GR_CLAMP(GR_DIV_UP(-p.x, p.step), 0, p.columns);
    int right = GR_CLAMP(GR_DIV_UP(shape.width - p.x, p.step), left, p.columns);
    for (int row = 0, y = p.y; row < p.rows; row++, y += p.step, to += p.columns * p.pitch) {
        if (y < 0 || y >= shape.height || left == right) {
            memset(to, 0, sizeof(float) * p.columns * p.pitch);
            continue;
        }
        gr_span span = {(ptrdiff_t)y * shape.width + p.x + left * p.step, p.step, right - left,
                        to + left * p.pitch, .pitch = p.pitch};
        memset(to, 0, sizeof(float) * left * p.pitch);
        if (p.gradient)
            gr_read_stored(run, gr_gradient(run, p.of), shape.channels, span);
        else
            gr_read(run, p.of, span);
        memset(to + right * p.pitch, 0, sizeof(float) * (p.columns - right) * p.pitch);
    }
}

typedef struct {
    const gr_run *run;
    const gr_step *step;
    gr_chunk_work *work;
    int pixels, chunk, tasks;
} chunk_job;

static void run_chunks(void *context, int index, int thread)
{
    const chunk_job *job = context;
    int chunks = GR_DIV_UP(job->pixels, job->chunk);
    for (int i = gr_part(chunks, job->tasks, index); i < gr_part(chunks, job->tasks, index + 1);
         i++)
        job->work(job->run, job->step, i * job->chunk,
                  GR_MIN(job->chunk, job->pixels - i * job->chunk), gr_scratch(job->run, thread));
}

void gr_each_chunk(const gr_run *run, const gr_step *step, const gr_step *over, gr_chunk_work *work)
{
    enum { LEAST_CHUNKS = 4 }; /* less is quicker done than handed over */
    chunk_job job = {run, step, work, gr_pixels(over), gr_chunk(over), 1};
    job.tasks = GR_CLAMP(job.pixels / job.chunk / LEAST_CHUNKS, 1, 4 * gr_pool_threads(run->pool));
    gr_pool_run(run->pool, job.tasks, run_chunks, &job);
}
