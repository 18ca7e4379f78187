/* A pyramid of grey pictures, with their corner scores and smoothed copies. */
#include "stages.h"

#include <string.h>

typedef struct {
    gr_stack *stack;
    int per_octave;
    gr_error errors[GR_MAX_LEVELS]; /* of each chain */
} shrinking;

static gr_image picture_of(const gr_level *level)
{
    return (gr_image){level->width, level->height, 1, level->pixels};
}

/* A level of the first octave is made from the picture, and any other from the octave before. */
static void shrink_chain(void *context, int chain, int thread)
{
    (void)thread;
    shrinking *job = context;
    const gr_level *levels = job->stack->levels;
    if (chain > 0 && chain < job->stack->count) {
        gr_image out = picture_of(&levels[chain]), in = picture_of(levels);
        if (gr_image_resize(&out, &in, NULL, &job->errors[chain]) < 0)
            return;
    }
    for (int i = chain + job->per_octave; i < job->stack->count; i += job->per_octave)
        GR_BEST(gr_halve_level)(&levels[i], &levels[i - job->per_octave]);
}

static int bands_of(const gr_level *level)
{
    return GR_DIV_UP(level->height, GR_BAND_ROWS);
}

/* Rows are filtered as one long row: what wraps around lies within the margins. */
static void filter_band(void *context, int band, int thread)
{
    (void)thread;
    const gr_level *level = context;
    for (; band >= bands_of(level); level++)
        band -= bands_of(level);
    size_t width = (size_t)level->width, first = (size_t)band * GR_BAND_ROWS * width;
    size_t rows = (size_t)GR_MIN(GR_BAND_ROWS, level->height - band * GR_BAND_ROWS);
    size_t count = GR_ROUND_UP(rows * width, 64);
    if (level->corners)
        GR_BEST(gr_corner_scores)
    (level->corners + first, level->pixels + first, level->stride, count);
    if (level->smooth)
        GR_BEST(gr_smooth_bytes)
    (level->smooth + first, level->pixels + first, level->stride, count);
}

static size_t slack_of(const gr_level *level)
{
    return GR_ROUND_UP(4 * (size_t)level->width + 192, 64);
}

static size_t room_of(const gr_level *level)
{
    return GR_ROUND_UP((size_t)level->width * (size_t)level->height, 64) + 2 * slack_of(level);
}

static uint8_t *take_plane(uint8_t **memory, const gr_level *level)
{
    size_t slack = slack_of(level), room = room_of(level);
    uint8_t *plane = (uint8_t *)memset(*memory, 0, slack) + slack;
    *memory += room;
    memset(*memory - slack - 64, 0, slack + 64);
    return plane;
}

static gr_level plan_level(const gr_stack *stack, const gr_image *image,
                           const gr_pyramid_plan *plan)
{
    gr_level level = {.margin = plan->margin};
    if (stack->count < plan->per_octave) {
        level.scale = powf(plan->ratio, (float)stack->count);
        level.width = (int)lroundf((float)image->width / level.scale);
        level.height = (int)lroundf((float)image->height / level.scale);
        level.step = (gr_vec2){(float)image->width / (float)level.width,
                               (float)image->height / (float)level.height};
    } else {
        const gr_level *twice = &stack->levels[stack->count - plan->per_octave];
        level.scale = 2 * twice->scale;
        level.width = twice->width / 2;
        level.height = twice->height / 2;
        level.step = (gr_vec2){2 * twice->step.x, 2 * twice->step.y};
    }
    level.stride = level.width;
    return level;
}

static int lay_out(gr_stack *out, const gr_image *image, const gr_pyramid_plan *plan, gr_error *err)
{
    size_t room = 0;
    while (out->count < plan->levels) {
        gr_level level = plan_level(out, image, plan);
        if (out->count > 0 && GR_MIN(level.width, level.height) < GR_MIN_LEVEL_SIDE)
            break;
        out->levels[out->count++] = level;
        room += room_of(&level);
    }
    uint8_t *memory = out->memory = gr_alloc_aligned(room, 1 + plan->corners + plan->smooth, err);
    if (!memory)
        return -1;
    for (gr_level *level = out->levels; level < out->levels + out->count; level++) {
        level->pixels = take_plane(&memory, level);
        level->corners = plan->corners ? take_plane(&memory, level) : NULL;
        level->smooth = plan->smooth ? take_plane(&memory, level) : NULL;
    }
    return 0;
}

int gr_pyramid_build(gr_stack *out, const gr_image *image, const gr_pyramid_plan *plan,
                     gr_pool *pool, gr_error *err)
{
    *out = (gr_stack){0};
    if (lay_out(out, image, plan, err) < 0)
        return -1;
    gr_image grey = picture_of(&out->levels[0]);
    gr_image_convert(&grey, image);
    shrinking job = {.stack = out, .per_octave = plan->per_octave};
    gr_pool_run(pool, plan->per_octave, shrink_chain, &job);
    for (int i = 0; i < plan->per_octave; i++)
        if (job.errors[i].message[0])
            return gr_fail(err, "%s", job.errors[i].message);
    int bands = 0;
    for (int i = 0; i < out->count; i++)
        bands += bands_of(&out->levels[i]);
    gr_pool_run(pool, bands, filter_band, out->levels);
    return 0;
}
