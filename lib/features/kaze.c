/* KAZE (Alcantarilla, Bartoli and Davison, 2012) and AKAZE (Alcantarilla, Nuevo and Bartoli, 2013):
 * peaks of the Hessian's determinant in a nonlinear scale space. KAZE keeps every level at full
 * size and steps implicitly. AKAZE halves each octave and takes cycles of fast explicit diffusion.
 */
#include "diffusion.h"

#include "base/tasks.h"

#include <stdlib.h>

enum { PER_OCTAVE = 4, RESPONSES = 3, WORK_PLANES = 5 };
static const float FAINTEST = 0.3f; /* of the response, in squared grey levels */

typedef struct {
    gr_detection *work;
    bool accelerated;
    float contrast; /* the gradient at which diffusion is halved */
    float *picture, *smooth, *conductance, *dx, *dy;
    float *scratch; /* each thread's in turn */
    size_t scratch_size;
} evolution;

typedef struct {
    const evolution *state;
    gr_plane_kernel *kernel;
    gr_plane_pass pass;
    int lines;
} passing;

enum { LINES_PER_TASK = 2 * GR_LINE_BLOCK };

static void run_task(void *context, int task, int thread)
{
    const passing *job = context;
    int from = task * LINES_PER_TASK;
    job->kernel(&job->pass, from, GR_MIN(from + LINES_PER_TASK, job->lines),
                job->state->scratch + (size_t)thread * job->state->scratch_size);
}

static void run_lines(const evolution *state, gr_plane_kernel *kernel, gr_plane_pass pass,
                      int lines)
{
    passing job = {state, kernel, pass, lines};
    gr_pool_run(state->work->pool, GR_DIV_UP(lines, LINES_PER_TASK), run_task, &job);
}

static void run(const evolution *state, gr_plane_kernel *kernel, gr_plane_pass pass)
{
    run_lines(state, kernel, pass, pass.level->height);
}

/* Makes what was just written to dx, which is spare between levels, the given plane. */
static void adopt(evolution *state, float **plane)
{
    float *spare = *plane;
    *plane = state->dx;
    state->dx = spare;
}

/* In the level's own pixels. */
static float sigma_of(const gr_level *level)
{
    return GR_FIRST_SIGMA * level->scale / level->step.x;
}

static size_t area_of(const gr_level *level)
{
    return (size_t)level->stride * (size_t)level->height + 64;
}

static float *take_plane(float **memory, const gr_level *level)
{
    float *plane = *memory + GR_PLANE_PAD;
    *memory += area_of(level);
    return plane;
}

/* A response is needed only until the next level has been scanned, so three planes serve all. */
static int lay_out(evolution *state, gr_error *err)
{
    const gr_image *image = state->work->image;
    gr_stack *stack = &state->work->stack;
    state->scratch_size = gr_plane_scratch(image->width, image->height);
    size_t scratch = state->scratch_size * (size_t)gr_pool_threads(state->work->pool),
           room = scratch;
    for (int i = 0; i < GR_MAX_LEVELS; i++) {
        int halvings = state->accelerated ? i / PER_OCTAVE : 0;
        gr_level level = {.width = image->width >> halvings,
                          .height = image->height >> halvings,
                          .stride = gr_plane_stride(image->width >> halvings),
                          .step = {(float)(1 << halvings), (float)(1 << halvings)},
                          .scale = exp2f((float)i / PER_OCTAVE)};
        level.margin = (int)ceilf(5 * sigma_of(&level));
        if (GR_MIN(level.width, level.height) <= 2 * level.margin)
            break;
        stack->levels[stack->count++] = level;
        room += area_of(&level) * (i == 0 ? 1 + RESPONSES + WORK_PLANES : 1);
    }
    state->scratch = stack->memory = gr_alloc_aligned(room, sizeof(float), err);
    if (!stack->memory)
        return -1;
    float *memory = state->scratch + scratch;
    float **planes[WORK_PLANES] = {&state->picture, &state->smooth, &state->conductance, &state->dx,
                                   &state->dy};
    for (int i = 0; i < WORK_PLANES; i++)
        *planes[i] = take_plane(&memory, stack->levels);
    for (int i = 0; i < stack->count; i++) {
        gr_level *level = &stack->levels[i];
        level->samples = (uint32_t *)take_plane(&memory, level);
        level->response =
            i < RESPONSES ? take_plane(&memory, stack->levels) : level[-RESPONSES].response;
    }
    return 0;
}

/* The eighth rounds the packed samples, and keeps black from fading into slow, subnormal floats. */
static void read_row(void *context, int y, int thread)
{
    const evolution *state = context;
    const gr_image *image = state->work->image;
    int width = image->width, stride = gr_plane_stride(width);
    gr_image grey = {width, 1, 1,
                     (uint8_t *)(state->scratch + (size_t)thread * state->scratch_size)};
    gr_image_convert(&grey, &(gr_image){width, 1, image->channels, gr_image_at(image, 0, y)});
    float *restrict row = state->dx + (ptrdiff_t)y * stride;
    for (int x = 0; x < width; x++)
        row[x] = (float)grey.pixels[x] + 0.125f;
    for (int x = width; x < GR_ROUND_UP(width, 16); x++)
        row[x] = 0;
}

/* The gradient that 70% of the pixels are under, leaving out those that have none. */
static float measure_contrast(const float *plane, const gr_level *level)
{
    enum { BINS = 1024, PER_GREY = 16, GAP = 5 };
    int counts[BINS] = {0}, total = 0, bin = 1;
    for (int y = 1; y + 1 < level->height; y += GAP)
        for (int x = 1; x + 1 < level->width; x += GAP) {
            const float *at = plane + (ptrdiff_t)y * level->stride + x;
            float dx = (at[1] - at[-1]) / 2, dy = (at[level->stride] - at[-level->stride]) / 2;
            counts[GR_MIN((int)(PER_GREY * sqrtf(dx * dx + dy * dy)), BINS - 1)]++;
            total++;
        }
    for (int left = (total - counts[0]) * 7 / 10; left > counts[bin]; bin++)
        left -= counts[bin];
    return (float)(bin + 1) / PER_GREY;
}

/* One cycle: steps of which some are far past the limit of 1/4, and which together are stable. */
static void diffuse_explicitly(evolution *state, const gr_level *level, float time)
{
    int steps = (int)ceilf(sqrtf(12 * time + 0.25f) - 0.5f);
    for (int i = 0; i < steps; i++) {
        float cosine = cosf(GR_PI * (float)(2 * i + 1) / (float)(4 * steps + 2));
        float step = 1.5f * time / ((float)(steps * (steps + 1)) * cosine * cosine);
        run(state, GR_BEST(gr_plane_step),
            (gr_plane_pass){level, state->dx, NULL, state->picture, state->conductance, step});
        adopt(state, &state->picture);
    }
}

static void diffuse_implicitly(evolution *state, const gr_level *level, float time)
{
    gr_plane_pass pass = {level, state->dx, NULL, state->picture, state->conductance, time};
    run_lines(state, GR_BEST(gr_plane_solve_columns), pass, level->width);
    run(state, GR_BEST(gr_plane_solve_rows), pass);
    adopt(state, &state->picture);
}

static void halve(evolution *state, const gr_level *level, float **plane)
{
    run(state, GR_BEST(gr_plane_halve),
        (gr_plane_pass){level, state->dx, NULL, *plane, NULL, (float)level[-1].stride});
    adopt(state, plane);
}

/* From the level before to this one. */
static void evolve(evolution *state, const gr_level *level)
{
    const gr_level *before = level - 1;
    if (level->width < before->width) {
        halve(state, level, &state->picture);
        halve(state, level, &state->smooth);
        state->contrast *= 0.75f;
    }
    run(state, GR_BEST(gr_plane_conductance),
        (gr_plane_pass){level, state->conductance, NULL, state->smooth, NULL, state->contrast});
    float to = sigma_of(level), from = to * before->scale / level->scale;
    (state->accelerated ? diffuse_explicitly : diffuse_implicitly)(state, level,
                                                                   (to * to - from * from) / 2);
}

static void respond(const evolution *state, const gr_level *level)
{
    /* AKAZE's smoothing grows with the level, so that it does not jump where an octave starts. */
    float sigma = sigma_of(level), blur = state->accelerated ? sigma / GR_FIRST_SIGMA : 1;
    run(state, GR_BEST(gr_plane_blur),
        (gr_plane_pass){level, state->smooth, NULL, state->picture, NULL, blur});
    run(state, GR_BEST(gr_plane_gradient),
        (gr_plane_pass){level, state->dx, state->dy, state->smooth, state->picture, sigma});
    run(state, GR_BEST(gr_plane_hessian),
        (gr_plane_pass){level, level->response, NULL, state->dx, state->dy, sigma});
}

int gr_detect_kaze(gr_features *out, gr_detection *work, gr_error *err)
{
    evolution state = {.work = work, .accelerated = out->detector == GR_DETECTOR_AKAZE};
    if (lay_out(&state, err) < 0)
        return -1;
    gr_stack *stack = &work->stack;
    const gr_level *first = stack->levels;
    gr_pool_rows(work->pool, first->height, GR_BAND_ROWS, read_row, &state);
    run(&state, GR_BEST(gr_plane_blur),
        (gr_plane_pass){first, state.picture, NULL, state.dx, NULL, GR_FIRST_SIGMA});
    state.contrast = measure_contrast(state.picture, first);
    respond(&state, first);
    for (int i = 1; i < stack->count; i++) {
        evolve(&state, &stack->levels[i]);
        respond(&state, &stack->levels[i]);
        if (gr_peaks_scan(&work->peaks, stack, (gr_scan){i - 1, 1, FAINTEST, true}, work->pool,
                          err) < 0)
            return -1;
    }
    if (gr_peaks_spread(&work->peaks, stack, work->max_points, err) < 0)
        return -1;
    gr_batch_kernel *describe =
        state.accelerated ? GR_BEST(gr_describe_akaze) : GR_BEST(gr_describe_kaze);
    return gr_peaks_describe(out, &work->peaks, stack, describe, NULL, work->pool, err);
}
