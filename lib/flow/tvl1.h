/* TV-L1 from the top of a pyramid to its foot. */
#ifndef GRABAR_FLOW_TVL1_H
#define GRABAR_FLOW_TVL1_H

#include "kernels.h"

enum { GR_TVL1_PLANES = 11 };

/* `start` is two padded planes of any size, in their own pixels, or NULL for no motion. `room`
 * holds GR_TVL1_PLANES planes of the size of level 0. */
void gr_tvl1_solve(const gr_flow *out, const gr_level *from, const gr_level *to, int levels,
                   const gr_plane *start, const gr_flow_settings *settings, float *room,
                   gr_pool *pool);

#endif
