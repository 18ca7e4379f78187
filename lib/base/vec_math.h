/* Quick approximations over vec.h, with no table. */
#ifndef GRABAR_VEC_MATH_H
#define GRABAR_VEC_MATH_H

#include "vec.h"

#include <math.h>

INLINE vf vf_abs(vf x)
{
    return (vf)((vu)x & 0x7fffffffU);
}

/* NaN becomes `low`. */
INLINE vf vf_within(vf value, float low, float high)
{
    return vf_min(vf_select(value > low, value, vf_splat(low)), vf_splat(high));
}

INLINE vf vf_copysign(vf size, vf sign)
{
    return (vf)((vu)vf_abs(size) | ((vu)sign & 0x80000000U));
}

/* |x|^power to 1 part in 20,000, for a power of 0 to 2. |x| counts as at least 1e-9. */
INLINE vf vf_power(vf x, float power)
{
    vi bits = (vi)vf_max(vf_abs(x), vf_splat(1e-9f));
    vf m = (vf)((bits & 0x7fffff) | 0x3f800000);
    vf series = ((-0.034436006f * m + 0.31821337f) * m - 1.2315303f) * m + 2.5988452f;
    series = (series * m - 3.324199f) * m + 3.1157899f;
    vf log = series * (m - 1) + __builtin_convertvector((bits >> 23) - 127, vf);
    vf biased = log * power + 127;
    vi whole = __builtin_convertvector(biased, vi);
    vf part = biased - __builtin_convertvector(whole, vf);
    series = ((0.013534167f * part + 0.052011464f) * part + 0.24144275f) * part + 0.69300383f;
    return (series * part + 1.0000026f) * (vf)(whole << 23);
}

/* To 2e-5 radians: Abramowitz and Stegun, 4.4.47. */
INLINE vf vf_atan2(vf y, vf x)
{
    vf across = vf_abs(x), up = vf_abs(y);
    vf t = vf_min(across, up) / (vf_max(across, up) + 1e-30f), s = t * t;
    vf angle =
        t * ((((0.0208351f * s - 0.085133f) * s + 0.180141f) * s - 0.3302995f) * s + 0.999866f);
    angle = vf_select(up > across, (float)M_PI_2 - angle, angle);
    return vf_copysign(vf_select(x < 0, (float)M_PI - angle, angle), y);
}

#endif
