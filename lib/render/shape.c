#include "shape.h"

enum { BEVEL_STEPS = 3, MOST_STEPS = 16, MOST_COLUMNS = 4 * (MOST_STEPS + 1) + 1 };

/* The cosine of the sharpest bend that is shaded as a curve. */
#define SMOOTH 0.78f
/* Textures repeat, so their very edge is mixed with the opposite one. */
#define TEXTURE_SPAN 0.98f

turned_shape gr_shape_box(gr_vec3 size, float corner, float bevel)
{
    gr_vec3 half = gr_scale(size, 0.5f);
    float narrowest = GR_MIN(half.x, half.y);
    /* A corner of no radius would leave the sides nothing to be made of. */
    corner = GR_CLAMP(GR_MAX(corner, bevel), narrowest / 200, narrowest);
    bevel = GR_MIN(bevel, GR_MIN(corner, half.z));
    int steps = bevel > 0 ? BEVEL_STEPS : 0;
    turned_shape shape = {.count = 2 * steps + 4, .stretch = {half.x - corner, half.y - corner}};
    for (int i = 0; i <= steps + 1; i++) {
        float angle = steps ? GR_PI / 2 * (float)(i - 1) / BEVEL_STEPS : 0;
        gr_vec2 front = {corner - bevel + bevel * sinf(angle),
                         half.z - bevel + bevel * cosf(angle)};
        front = i ? (gr_vec2){GR_MAX(front.x, corner / 100), front.y} : (gr_vec2){0, half.z};
        shape.outline[i] = (gr_vec2){front.x, -front.y};
        shape.outline[shape.count - 1 - i] = front;
    }
    return shape;
}

/* As (outwards, along z). */
static gr_vec3 segment_normal(const turned_shape *shape, int segment)
{
    gr_vec2 from = shape->outline[segment], to = shape->outline[segment + 1];
    return gr_unit(gr_v3(to.y - from.y, from.x - to.x, 0));
}

/* At one end of a segment. Flat faces stay flat; a curve shares its normal with its neighbour,
 * unless they form an edge. At the axis the neighbour is the segment's own far side. */
static gr_vec3 normal_at(const turned_shape *shape, int segment, int end)
{
    int segments = shape->count - 1, neighbour = segment + (end ? 1 : -1);
    gr_vec3 own = segment_normal(shape, segment);
    if (own.x == 0 || own.y == 0)
        return own;
    if (shape->outline[segment + end].x == 0)
        return fabsf(own.y) > 0.9f ? gr_v3(0, own.y > 0 ? 1 : -1, 0) : own;
    gr_vec2 first = shape->outline[0], last = shape->outline[segments];
    bool is_loop = first.x == last.x && first.y == last.y;
    if (!is_loop && (neighbour < 0 || neighbour == segments))
        return own;
    gr_vec3 next = segment_normal(shape, (neighbour + segments) % segments);
    if (gr_dot(own, next) < SMOOTH)
        return own;
    return next.x == 0 || next.y == 0 ? next : gr_unit(gr_add(own, next));
}

/* One place on the way round: where the turn is centred, and the way out from there. */
typedef struct {
    gr_vec2 centre, outwards;
} turn_column;

static int plan_turn(turn_column columns[MOST_COLUMNS], const turned_shape *shape, int steps)
{
    gr_vec2 stretch = shape->stretch;
    bool stretched = stretch.x > 0 || stretch.y > 0;
    int count = 0;
    for (int quarter = 0; quarter < (shape->half_turn ? 2 : 4); quarter++)
        for (int step = quarter && !stretched; step <= steps; step++) {
            float angle = GR_PI / 2 * ((float)quarter + (float)step / (float)steps);
            columns[count++] = (turn_column){
                {quarter % 3 ? -stretch.x : stretch.x, quarter < 2 ? stretch.y : -stretch.y},
                {cosf(angle), sinf(angle)}};
        }
    if (stretched)
        columns[count++] = columns[0];
    return count;
}

static gr_vertex turned_vertex(turn_column column, gr_vec2 point, gr_vec3 normal, gr_vertex paint)
{
    gr_vec2 centre = point.x > 0 ? column.centre : (gr_vec2){0, 0}, out = column.outwards;
    paint.position = gr_v3(centre.x + point.x * out.x, centre.y + point.x * out.y, point.y);
    paint.normal = gr_v3(normal.x * out.x, normal.x * out.y, normal.y);
    return paint;
}

int gr_shape_add(gr_mesh *mesh, const turned_shape *shape, gr_vertex paint, gr_error *err)
{
    float radius = 1e-9f;
    for (int i = 0; i < shape->count; i++)
        radius = GR_MAX(radius, shape->outline[i].x);
    turn_column columns[MOST_COLUMNS];
    int count =
        plan_turn(columns, shape,
                  shape->steps ? shape->steps : (int)GR_MIN(2 + 70 * sqrtf(radius), MOST_STEPS));
    size_t first = mesh->vertex_count, vertices = 2 * (size_t)count * (size_t)shape->count;
    if (gr_mesh_reserve(mesh, vertices, 2 * vertices, err) < 0)
        return -1;
    for (int segment = 0; segment < shape->count - 1; segment++) {
        for (int end = 0; end < 2; end++) {
            gr_vec3 normal = normal_at(shape, segment, end);
            for (int i = 0; i < count; i++)
                mesh->vertices[mesh->vertex_count++] =
                    turned_vertex(columns[i], shape->outline[segment + end], normal, paint);
        }
        gr_mesh_join_sheet(mesh, 2, count);
    }
    for (gr_vertex *v = mesh->vertices + first; v < mesh->vertices + mesh->vertex_count; v++) {
        v->u = 0.5f + TEXTURE_SPAN / 2 * v->position.x / (shape->stretch.x + radius);
        v->v = 0.5f - TEXTURE_SPAN / 2 * v->position.y / (shape->stretch.y + radius);
    }
    return 0;
}
