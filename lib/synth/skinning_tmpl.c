/* Linear blend skinning, a vector of vertices at a time. */
#include "render/shading.h"
#include "skin.h"

#include <string.h>

/* Of a vertex: its position and normal, made up to whole groups of four. */
enum { FLOATS = 8 };

INLINE vf3 turned(const gr_pose *pose, vf3 v, vf3 origin)
{
    vf3 sum = vf3_along(origin, vf3_splat(pose->x), v.x);
    return vf3_along(vf3_along(sum, vf3_splat(pose->y), v.y), vf3_splat(pose->z), v.z);
}

/* Blending bones shrinks a bent joint by as much as it shortens the normal; this puts it back. */
INLINE void move_vertices(gr_vertex *out, const gr_vertex *rest, const bone_pull *pull,
                          const bone_pull *end, int lane, const bone_motion *motions)
{
    vf vertex[FLOATS], radius = {0};
    load_records(vertex, FLOATS, rest, sizeof *rest);
    const vf3 zero = {{0}, {0}, {0}}, p = vf3_from(vertex),
              n = vf3_from(vertex + FIELD(gr_vertex, normal));
    vf3 point = zero, normal = zero;
    for (; pull < end; pull++) {
        const bone_motion *motion = &motions[pull->bone];
        vf weight = vf_load(pull->weights + lane);
        point = vf3_along(point, turned(&motion->move, p, vf3_splat(motion->move.origin)), weight);
        normal = vf3_along(normal, turned(&motion->turn, n, zero), weight);
        radius += weight * motion->radius;
    }
    vf length = vf_sqrt(vf3_dot(normal, normal) + 1e-12f);
    normal = vf3_scale(normal, 1 / length);
    point = vf3_along(point, normal, radius * (1 - length));
    memcpy(vertex, &point, sizeof point);
    memcpy(vertex + FIELD(gr_vertex, normal), &normal, sizeof normal);
    memcpy(out, rest, LANES * sizeof *rest);
    store_records(out, sizeof *out, vertex, FLOATS);
}

void ISA(gr_move_skin)(gr_vertex *out, const hand_skin *skin, const bone_motion motions[BONES])
{
    for (size_t i = 0; i < skin->mesh.vertex_count; i += LANES) {
        const uint32_t *first = &skin->first_pulls[i / SKIN_BLOCK];
        move_vertices(out + i, skin->mesh.vertices + i, skin->pulls + first[0],
                      skin->pulls + first[1], (int)(i % SKIN_BLOCK), motions);
    }
}
