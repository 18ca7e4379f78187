/* A gr_vec3 in each lane, for *_tmpl.c files. */
#ifndef GRABAR_GEOM_VEC3_H
#define GRABAR_GEOM_VEC3_H

#include "base/vec.h"

#include <grabar/geom.h>

typedef struct {
    vf x, y, z;
} vf3;

INLINE vf3 vf3_splat(gr_vec3 v)
{
    return (vf3){vf_splat(v.x), vf_splat(v.y), vf_splat(v.z)};
}

INLINE vf3 vf3_sub(vf3 a, vf3 b)
{
    return (vf3){a.x - b.x, a.y - b.y, a.z - b.z};
}

INLINE vf3 vf3_mul(vf3 a, vf3 b)
{
    return (vf3){a.x * b.x, a.y * b.y, a.z * b.z};
}

INLINE vf3 vf3_scale(vf3 a, vf factor)
{
    return (vf3){a.x * factor, a.y * factor, a.z * factor};
}

INLINE vf3 vf3_along(vf3 from, vf3 direction, vf amount)
{
    return (vf3){from.x + direction.x * amount, from.y + direction.y * amount,
                 from.z + direction.z * amount};
}

INLINE vf3 vf3_mix(vf3 a, vf3 b, vf share_of_b)
{
    return vf3_along(a, vf3_sub(b, a), share_of_b);
}

INLINE vf vf3_dot(vf3 a, vf3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

#endif
