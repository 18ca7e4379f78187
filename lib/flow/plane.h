/* Float pictures with margins, so that loops need neither tails nor tests for the edges. */
#ifndef GRABAR_FLOW_PLANE_H
#define GRABAR_FLOW_PLANE_H

#include <grabar/base.h>

/* gr_plane_pad fills GR_PAD pixels all round. A row has GR_SPARE of room at each end, which holds
 * finite numbers. */
enum { GR_PAD = 4, GR_SPARE = 16 };

typedef struct {
    int width, height;
    ptrdiff_t stride;
    bool wraps;
    float *values; /* pixel (0, 0) */
} gr_plane;

static inline float *gr_plane_row(const gr_plane *plane, int y)
{
    return plane->values + y * plane->stride;
}

/* How many floats a plane of this size takes. */
size_t gr_plane_room(int width, int height);
/* A plane in that much memory. */
gr_plane gr_plane_in(float *room, int width, int height, bool wraps);
/* Fills the margins beside these rows, and beyond them if they are the first or the last. */
void gr_plane_pad(const gr_plane *plane, int first, int end);

/* Splits the rows from 0 to `height` among the threads, in bands of at least `least` rows. */
typedef void gr_band_task(const void *context, int first, int end);
int gr_band_count(const gr_pool *pool, int height, int least);
void gr_each_band(gr_pool *pool, int height, int least, gr_band_task *task, const void *context);

static inline int gr_band_start(int height, int band, int bands)
{
    return (int)((int64_t)height * band / bands);
}

/* The column that x stands for, where the edges meet. */
static inline int gr_wrap_column(int x, int width)
{
    return x >= 0 && x < width ? x : (x % width + width) % width;
}

#endif
