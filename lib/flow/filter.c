#include "kernels.h"

void gr_filter_run(gr_pool *pool, gr_band_task *kernel, gr_filter filter)
{
    gr_each_band(pool, filter.out.height, GR_LEAST_BAND, kernel, &filter);
}

void gr_filter_soften(gr_pool *pool, gr_plane *plane, gr_plane *spare, int reach)
{
    gr_plane in = *plane;
    gr_filter_run(pool, GR_BEST(gr_filter_blur),
                  (gr_filter){*spare, in, .amount = 0.3f, .reach = reach});
    *plane = *spare;
    *spare = in;
}
