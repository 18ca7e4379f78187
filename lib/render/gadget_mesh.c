/* From a gadget's parts and the state of its controls to one mesh. */
#include "gadget_body.h"

#include "mesh.h"

#include <string.h>

gr_pose gr_pose_of(gr_vec3 at, gr_vec3 degrees)
{
    gr_vec3 angles = gr_scale(degrees, GR_PI / 180);
    gr_pose pose = gr_pose_turn(gr_pose_at(at), gr_v3(1, 0, 0), angles.x);
    return gr_pose_turn(gr_pose_turn(pose, gr_v3(0, 1, 0), angles.y), gr_v3(0, 0, 1), angles.z);
}

gr_pose gr_pose_upright(gr_vec3 at, gr_vec3 degrees)
{
    return gr_pose_chain((gr_pose){{1, 0, 0}, {0, -1, 0}, {0, 0, -1}, at},
                         gr_pose_of(gr_v3(0, 0, 0), degrees));
}

/* In keys from the first. */
static float driven_place(const driven_value *value, const gr_gadget_state *state)
{
    if (value->count <= 1)
        return 0;
    float share = (state->shown[value->control] - value->low) / (value->high - value->low);
    return GR_CLAMP(share, 0.0f, 1.0f) * (float)(value->count - 1);
}

gr_vec3 gr_driven_at(const driven_value *value, const gr_gadget_state *state)
{
    float place = driven_place(value, state);
    return gr_mix(value->keys[(int)place], value->keys[(int)ceilf(place)], place - floorf(place));
}

int gr_driven_choice(const driven_value *value, const gr_gadget_state *state)
{
    return (int)value->keys[lroundf(driven_place(value, state))].x;
}

typedef struct {
    gr_mesh *mesh;
    part_places *places;
    const gadget_part *parts;
    const gr_gadget_state *state;
    gr_error *err;
} assembly;

static int add_mesh(gr_mesh *mesh, const gr_mesh *more, gr_vertex paint, gr_error *err)
{
    const gr_pose unmoved = gr_pose_at(gr_v3(0, 0, 0));
    size_t first = mesh->vertex_count;
    if (gr_mesh_add(mesh, more, &unmoved, err) < 0)
        return -1;
    for (gr_vertex *v = mesh->vertices + first; v < mesh->vertices + mesh->vertex_count; v++) {
        v->color = gr_mul(v->color, paint.color);
        v->gloss = paint.gloss < 0 ? paint.gloss : v->gloss;
    }
    return 0;
}

static int add_surface(const assembly *a, const gadget_part *part)
{
    const gr_gadget_state *state = a->state;
    float light = gr_driven_at(&part->light, state).x;
    gr_vertex paint = {
        .color = gr_driven_at(&part->color, state),
        .gloss = light > 0 ? -light : gr_driven_at(&part->gloss, state).x,
        .texture = part->shows ? part->screen : gr_driven_choice(&part->texture, state),
    };
    if (part->shape == SHAPE_MESH)
        return add_mesh(a->mesh, &part->mesh, paint, a->err);
    if (part->shape == SHAPE_LATHE)
        return gr_shape_add(a->mesh, &part->lathe, paint, a->err);
    gr_vec3 size = gr_driven_at(&part->size, state);
    if (part->shape == SHAPE_NONE || size.x * size.y * size.z <= 0)
        return 0;
    float corner = part->shape == SHAPE_CYLINDER ? INFINITY : gr_driven_at(&part->corner, state).x;
    turned_shape box = gr_shape_box(size, corner, gr_driven_at(&part->bevel, state).x);
    return gr_shape_add(a->mesh, &box, paint, a->err);
}

static int add_placed(const assembly *a, size_t index, const gr_pose *pose)
{
    gr_mesh *mesh = a->mesh;
    size_t first_vertex = mesh->vertex_count, first_triangle = mesh->triangle_count;
    if (add_surface(a, &a->parts[index]) < 0)
        return -1;
    if (mesh->triangle_count > GR_MAX_TRIANGLES)
        return gr_fail(a->err, "it has over %d triangles", GR_MAX_TRIANGLES);
    for (size_t i = first_vertex; i < mesh->vertex_count; i++) {
        gr_vertex *vertex = &mesh->vertices[i];
        vertex->position = gr_pose_point(pose, vertex->position);
        vertex->normal = gr_unit(gr_pose_direction(pose, vertex->normal));
    }
    part_places *places = a->places;
    if (!places)
        return 0;
    places->poses[index] = *pose;
    if (gr_reserve(&places->owners, &places->owner_capacity, mesh->triangle_count + 1, 1, a->err))
        return -1;
    memset(places->owners + first_triangle, (int)index, mesh->triangle_count - first_triangle);
    return 0;
}

static gr_pose scaled(gr_pose pose, float scale)
{
    return (gr_pose){gr_scale(pose.x, scale), gr_scale(pose.y, scale), gr_scale(pose.z, scale),
                     pose.origin};
}

static int add_parts(const assembly *a, size_t first, size_t end, gr_pose parent)
{
    for (size_t i = first, next; i < end; i = next) {
        const gadget_part *part = &a->parts[i];
        next = i + 1 + (size_t)part->descendants;
        float scale = gr_driven_at(&part->scale, a->state).x;
        gr_pose own =
            gr_pose_of(gr_driven_at(&part->at, a->state), gr_driven_at(&part->turn, a->state));
        for (int copy = 0; copy < part->copies && scale > 0; copy++) {
            gr_pose pose = gr_pose_chain(parent, scaled(own, scale));
            if (add_placed(a, i, &pose) < 0 || add_parts(a, i + 1, next, pose) < 0)
                return -1;
            own = gr_pose_chain(part->step, own);
        }
    }
    return 0;
}

int gr_gadget_assemble(gr_mesh *out, part_places *places, const gr_gadget *gadget,
                       const gr_gadget_state *state, gr_error *err)
{
    const struct gr_gadget_body *body = gadget->body;
    gr_mesh_clear(out);
    out->closed = true;
    return add_parts(&(assembly){out, places, body->parts, state, err}, 0, body->part_count,
                     scaled(gr_pose_at(gr_v3(0, 0, 0)), body->scale));
}

int gr_gadget_mesh(gr_mesh *out, const gr_gadget *gadget, const gr_gadget_state *state,
                   gr_error *err)
{
    return gr_gadget_assemble(out, NULL, gadget, state, err);
}
