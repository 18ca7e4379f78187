#include "plane.h"

#include <string.h>

enum { BANDS_PER_THREAD = 2 };

static size_t stride_of(int width)
{
    return (size_t)GR_ROUND_UP(width, GR_SPARE) + 2 * GR_SPARE;
}

/* The odd extra keeps one row of many planes from falling on the same sets of the cache. */
size_t gr_plane_room(int width, int height)
{
    return stride_of(width) * (size_t)(height + 2 * GR_PAD) + 5 * GR_SPARE;
}

gr_plane gr_plane_in(float *room, int width, int height, bool wraps)
{
    size_t stride = stride_of(width);
    return (gr_plane){width, height, (ptrdiff_t)stride, wraps, room + GR_PAD * stride + GR_SPARE};
}

static void copy_row(const gr_plane *plane, int to, int from)
{
    memcpy(gr_plane_row(plane, to) - GR_PAD, gr_plane_row(plane, from) - GR_PAD,
           (size_t)(plane->width + 2 * GR_PAD) * sizeof(float));
}

void gr_plane_pad(const gr_plane *plane, int first, int end)
{
    int last = plane->width - 1;
    for (int y = first; y < end; y++) {
        float *row = gr_plane_row(plane, y);
        for (int i = 1; i <= GR_PAD; i++) {
            row[-i] = row[plane->wraps ? last + 1 - i : 0];
            row[last + i] = row[plane->wraps ? i - 1 : last];
        }
    }
    for (int i = 1; i <= GR_PAD; i++) {
        if (first == 0)
            copy_row(plane, -i, 0);
        if (end == plane->height)
            copy_row(plane, end - 1 + i, end - 1);
    }
}

typedef struct {
    gr_band_task *task;
    const void *context;
    int height, bands;
} banding;

static void run_band(void *context, int index, int thread)
{
    (void)thread;
    const banding *b = context;
    b->task(b->context, gr_band_start(b->height, index, b->bands),
            gr_band_start(b->height, index + 1, b->bands));
}

int gr_band_count(const gr_pool *pool, int height, int least)
{
    int threads = gr_pool_threads(pool);
    return threads == 1 ? 1 : GR_CLAMP(height / least, 1, BANDS_PER_THREAD * threads);
}

void gr_each_band(gr_pool *pool, int height, int least, gr_band_task *task, const void *context)
{
    banding b = {task, context, height, gr_band_count(pool, height, least)};
    gr_pool_run(pool, b.bands, run_band, &b);
}
