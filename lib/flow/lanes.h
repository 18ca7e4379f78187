/* Small sums that the loops of optical flow share. */
#ifndef GRABAR_FLOW_LANES_H
#define GRABAR_FLOW_LANES_H

#include "base/vec_math.h"

/* Within -limit to limit. */
INLINE vf vf_limit(vf value, vf limit)
{
    return vf_min(vf_max(value, -limit), limit);
}

INLINE vf vf_columns(int first)
{
    return __builtin_convertvector(vi_lanes() + first, vf);
}

#endif
