#include "shape.h"

enum { BEVEL_STEPS = 3, MOST_STEPS = 16 };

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

/* Flat faces stay flat; a curve shares its normal with its neighbour, unless they form an edge. */
static gr_vec3 normal_at(const turned_shape *shape, int segment, int neighbour)
{
    gr_vec3 own = segment_normal(shape, segment);
    if (neighbour < 0 || neighbour >= shape->count - 1 || own.x == 0 || own.y == 0)
        return own;
    gr_vec3 next = segment_normal(shape, neighbour);
    if (gr_dot(own, next) < SMOOTH)
        return own;
    return next.x == 0 || next.y == 0 ? next : gr_unit(gr_add(own, next));
}

/* One ring of vertices: `steps` + 1 for each quarter, and the first again. */
static void add_ring(gr_mesh *mesh, const turned_shape *shape, gr_vec2 point, gr_vec3 normal,
                     int steps, gr_vertex paint)
{
    gr_vec2 stretch = point.x > 0 ? shape->stretch : (gr_vec2){0, 0};
    paint.position.z = point.y;
    for (int i = 0; i <= 4 * (steps + 1); i++) {
        int quarter = i / (steps + 1) % 4;
        float angle = GR_PI / 2 * ((float)quarter + (float)(i % (steps + 1)) / (float)steps);
        float cosine = cosf(angle), sine = sinf(angle);
        paint.position.x = (quarter % 3 ? -stretch.x : stretch.x) + point.x * cosine;
        paint.position.y = (quarter < 2 ? stretch.y : -stretch.y) + point.x * sine;
        paint.normal = gr_v3(normal.x * cosine, normal.x * sine, normal.y);
        mesh->vertices[mesh->vertex_count++] = paint;
    }
}

int gr_shape_add(gr_mesh *mesh, const turned_shape *shape, gr_vertex paint, gr_error *err)
{
    float radius = 1e-9f;
    for (int i = 0; i < shape->count; i++)
        radius = GR_MAX(radius, shape->outline[i].x);
    int steps = (int)GR_MIN(2 + 70 * sqrtf(radius), MOST_STEPS), columns = 4 * (steps + 1) + 1;
    size_t first = mesh->vertex_count, vertices = 2 * (size_t)columns * (size_t)shape->count;
    if (gr_mesh_reserve(mesh, vertices, 2 * vertices, err) < 0)
        return -1;
    for (int i = 0; i < shape->count - 1; i++) {
        add_ring(mesh, shape, shape->outline[i], normal_at(shape, i, i - 1), steps, paint);
        add_ring(mesh, shape, shape->outline[i + 1], normal_at(shape, i, i + 1), steps, paint);
        gr_mesh_join_sheet(mesh, 2, columns);
    }
    for (gr_vertex *v = mesh->vertices + first; v < mesh->vertices + mesh->vertex_count; v++) {
        v->u = 0.5f + TEXTURE_SPAN / 2 * v->position.x / (shape->stretch.x + radius);
        v->v = 0.5f - TEXTURE_SPAN / 2 * v->position.y / (shape->stretch.y + radius);
    }
    return 0;
}
