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
    for (int i = chain ? chain : job->per_octave; i < job->stack->count; i += job->per_octave) {
        gr_image out = picture_of(&levels[i]);
        gr_image in = picture_of(&levels[GR_MAX(i - job->per_octave, 0)]);
        if (gr_image_resize(&out, &in, NULL, &job->errors[chain]) < 0)
            return;
    }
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

static int lay_out(gr_stack *out, const gr_image *image, const gr_pyramid_plan *plan, gr_error *err)
{
    size_t room = 0;
    for (int i = 0; i < plan->levels; i++) {
        float scale =
            ldexpf(powf(plan->ratio, (float)(i % plan->per_octave)), i / plan->per_octave);
        int width = (int)lroundf((float)image->width / scale);
        int height = (int)lroundf((float)image->height / scale);
        if (i > 0 && GR_MIN(width, height) < GR_MIN_LEVEL_SIDE)
            break;
        out->levels[out->count++] = (gr_level){
            .width = width,
            .height = height,
            .stride = width,
            .step = {(float)image->width / (float)width, (float)image->height / (float)height},
            .scale = scale,
            .margin = plan->margin,
        };
        room += room_of(&out->levels[i]);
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
