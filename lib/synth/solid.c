#include "solid.h"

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

/* As (outwards, along y). */
static gr_vec3 segment_normal(const solid_part *part, int segment)
{
    outline_point from = part->outline[segment], to = part->outline[segment + 1];
    return gr_unit(gr_v3(to.y - from.y, from.radius - to.radius, 0));
}

/* The normal at one end of a segment: shared with its neighbour there, unless they form an edge. */
static gr_vec3 end_normal(const solid_part *part, int segment, int end)
{
    int segments = part->count - 1, other = segment + (end ? 1 : -1);
    gr_vec3 own = segment_normal(part, segment);
    if (part->outline[segment + end].radius == 0)
        return fabsf(own.y) > 0.9f ? gr_v3(0, own.y > 0 ? 1 : -1, 0) : own;
    gr_vec3 next = segment_normal(part, (other + segments) % segments);
    return gr_dot(own, next) > 0.78f ? gr_unit(gr_add(own, next)) : own;
}

enum { MAX_STEPS = 8, MAX_COLUMNS = 4 * (MAX_STEPS + 1) + 1 };

/* One place on the way round a part: where the turn is centred, and the way out from there. */
typedef struct {
    gr_vec3 centre, outwards;
} turn_column;

static int plan_turn(turn_column columns[MAX_COLUMNS], const solid_part *part)
{
    float radius = part->box_half.x - part->half_x;
    int steps = GR_CLAMP((int)(2.5f + 200 * radius), 2, MAX_STEPS), count = 0;
    bool stretched = part->half_x > 0 || part->half_z > 0;
    for (int quarter = 0; quarter < (part->half_turn ? 2 : 4); quarter++)
        for (int step = quarter && !stretched; step <= steps; step++) {
            float angle = GR_PI / 2 * ((float)quarter + (float)step / (float)steps);
            gr_vec3 centre = {quarter < 2 ? part->half_x : -part->half_x, 0,
                              quarter % 3 ? -part->half_z : part->half_z};
            columns[count++] = (turn_column){centre, {sinf(angle), 0, cosf(angle)}};
        }
    if (stretched)
        columns[count++] = columns[0];
    return count;
}

static gr_vertex part_vertex(const solid_part *part, turn_column column, outline_point point,
                             gr_vec3 normal)
{
    gr_vec3 local = gr_along(column.centre, column.outwards, point.radius);
    local = point.radius == 0 ? gr_v3(0, point.y, 0) : gr_v3(local.x, point.y, local.z);
    gr_vec3 turned = {column.outwards.x * normal.x, normal.y, column.outwards.z * normal.x};
    return (gr_vertex){gr_pose_point(&part->pose, local),
                       gr_pose_direction(&part->pose, turned),
                       part->paint.color,
                       PRINT_SCALE * local.x + 0.5f,
                       PRINT_SCALE * (local.y + local.z * fabsf(normal.y)),
                       part->paint.gloss,
                       part->paint.printed};
}

static int mesh_part(gr_mesh *mesh, const solid_part *part, gr_error *err)
{
    turn_column columns[MAX_COLUMNS];
    int count = plan_turn(columns, part);
    size_t vertices = 2 * (size_t)count * (size_t)part->count;
    if (gr_mesh_reserve(mesh, vertices, 2 * vertices, err) < 0)
        return -1;
    for (int segment = 0; segment < part->count - 1; segment++) {
        for (int end = 0; end < 2; end++) {
            gr_vec3 normal = end_normal(part, segment, end);
            for (int i = 0; i < count; i++)
                mesh->vertices[mesh->vertex_count++] =
                    part_vertex(part, columns[i], part->outline[segment + end], normal);
        }
        gr_mesh_join_sheet(mesh, 2, count);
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
