#include "solid.h"

#include "render/shape.h"

#include <assert.h>
#include <string.h>

/* The pattern repeats this many times in a metre. */
#define PRINT_SCALE 9.0f

static solid_part *add_part(solid *object, gr_pose pose, const outline_point *outline, int count,
                            solid_paint paint)
{
    assert(object->part_count < MAX_PARTS && count <= MAX_OUTLINE);
    solid_part *part = &object->parts[object->part_count++];
    *part = (solid_part){.pose = pose, .count = count, .paint = paint};
    memcpy(part->outline, outline, (size_t)count * sizeof *outline);
    float low = INFINITY, high = -INFINITY, radius = 0;
    for (int i = 0; i < count; i++) {
        low = GR_MIN(low, outline[i].y);
        high = GR_MAX(high, outline[i].y);
        radius = GR_MAX(radius, outline[i].radius);
    }
    part->box_centre = gr_v3(0, (low + high) / 2, 0);
    part->box_half = gr_v3(radius, (high - low) / 2, radius);
    return part;
}

void gr_solid_lathe(solid *object, gr_pose pose, const outline_point *outline, int count,
                    solid_paint paint)
{
    add_part(object, pose, outline, count, paint);
}

void gr_solid_box(solid *object, gr_pose pose, gr_vec3 half, float corner, solid_paint paint)
{
    corner = GR_MIN(corner, GR_MIN(half.x, half.z));
    float bevel = GR_MIN(0.3f * GR_MIN(corner, half.y), 0.002f);
    const outline_point outline[] = {{0, -half.y},
                                     {corner - bevel, -half.y},
                                     {corner, bevel - half.y},
                                     {corner, half.y - bevel},
                                     {corner - bevel, half.y},
                                     {0, half.y}};
    solid_part *part = add_part(object, pose, outline, GR_COUNT(outline), paint);
    part->half_x = half.x - corner;
    part->half_z = half.z - corner;
    part->box_half = half;
}

void gr_solid_rod(solid *object, gr_vec3 from, gr_vec3 to, float radius, solid_paint paint)
{
    gr_pose pose = gr_pose_aim(gr_mix(from, to, 0.5f), gr_sub(to, from), gr_v3(0, 0, 1));
    gr_solid_box(object, pose, gr_v3(radius, gr_distance(from, to) / 2, radius), radius, paint);
}

void gr_solid_ring(solid *object, gr_pose pose, float radius, float thickness, bool half_turn,
                   solid_paint paint)
{
    enum { SIDES = 10 };
    outline_point outline[SIDES + 1];
    for (int i = 0; i <= SIDES; i++) {
        float angle = 2 * GR_PI * (float)(i % SIDES) / SIDES;
        outline[i] = (outline_point){radius + thickness * cosf(angle), thickness * sinf(angle)};
    }
    add_part(object, pose, outline, SIDES + 1, paint)->half_turn = half_turn;
}

/* A point is inside when an odd number of the outline's segments lie further from the axis. */
static float outline_distance(const solid_part *part, float radius, float y)
{
    float nearest = INFINITY;
    bool inside = false;
    for (int i = 0; i < part->count - 1; i++) {
        outline_point from = part->outline[i], to = part->outline[i + 1];
        float run = to.radius - from.radius, rise = to.y - from.y;
        float out = radius - from.radius, up = y - from.y;
        float share = (out * run + up * rise) / (run * run + rise * rise);
        share = GR_CLAMP(share, 0.0f, 1.0f);
        float across = out - run * share, along = up - rise * share;
        nearest = GR_MIN(nearest, across * across + along * along);
        inside ^= ((y >= from.y) != (y >= to.y)) & ((run * up > rise * out) == (rise > 0));
    }
    return inside ? -sqrtf(nearest) : sqrtf(nearest);
}

static float part_distance(const solid_part *part, gr_vec3 local)
{
    float x = GR_MAX(fabsf(local.x) - part->half_x, 0.0f);
    float z = GR_MAX(fabsf(local.z) - part->half_z, 0.0f);
    if (!part->half_turn || local.x >= 0)
        return outline_distance(part, sqrtf(x * x + z * z), local.y);
    float in_plane = GR_MAX(outline_distance(part, z, local.y), 0.0f);
    return sqrtf(in_plane * in_plane + x * x);
}

float gr_solid_distance(const solid *object, gr_vec3 point)
{
    if (object->grid)
        return gr_distance_grid_at(object->grid, point);
    float nearest = INFINITY;
    for (int i = 0; i < object->part_count; i++) {
        const solid_part *part = &object->parts[i];
        gr_vec3 local = gr_pose_inner(&part->pose, point), offset = gr_sub(local, part->box_centre);
        gr_vec3 beyond = gr_sub(gr_highest(offset, gr_scale(offset, -1)), part->box_half);
        if (GR_MAX(beyond.x, GR_MAX(beyond.y, beyond.z)) >= nearest)
            continue;
        float distance = part_distance(part, local);
        nearest = GR_MIN(nearest, distance);
    }
    return nearest;
}

/* A shape turns about z and a part about y. */
static gr_vec3 from_shape(gr_vec3 v)
{
    return gr_v3(v.y, v.z, v.x);
}

static int mesh_part(gr_mesh *mesh, const solid_part *part, gr_error *err)
{
    turned_shape shape = {.count = part->count,
                          .stretch = {part->half_z, part->half_x},
                          .half_turn = part->half_turn,
                          .steps =
                              GR_MIN((int)(2.5f + 200 * (part->box_half.x - part->half_x)), 8)};
    for (int i = 0; i < part->count; i++)
        shape.outline[i] = (gr_vec2){part->outline[i].radius, part->outline[i].y};
    size_t first = mesh->vertex_count;
    gr_vertex paint = {
        .color = part->paint.color, .gloss = part->paint.gloss, .texture = part->paint.printed};
    if (gr_shape_add(mesh, &shape, paint, err) < 0)
        return -1;
    for (gr_vertex *v = mesh->vertices + first; v < mesh->vertices + mesh->vertex_count; v++) {
        gr_vec3 local = from_shape(v->position), normal = from_shape(v->normal);
        v->position = gr_pose_point(&part->pose, local);
        v->normal = gr_pose_direction(&part->pose, normal);
        v->u = PRINT_SCALE * local.x + 0.5f;
        v->v = PRINT_SCALE * (local.y + local.z * fabsf(normal.y));
    }
    return 0;
}

int gr_solid_mesh(gr_mesh *mesh, const solid *object, gr_error *err)
{
    gr_mesh_clear(mesh);
    mesh->closed = true;
    for (int i = 0; i < object->part_count; i++)
        if (mesh_part(mesh, &object->parts[i], err) < 0)
            return -1;
    return 0;
}
