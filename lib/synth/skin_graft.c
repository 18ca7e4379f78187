/* A user's hand on our own arm. The two overlap at the wrist, where each dives under the other. */
#include "blend.h"
#include "render/mesh.h"
#include "skin.h"

#include <stdlib.h>

/* Light is worked out at the vertices, so they must be a few millimetres apart. */
enum { FEWEST_TRIANGLES = 6000 };

/* Along the hand: where each piece ends, and where the hand starts to take the arm's shape. */
#define HAND_ENDS (-0.016f)
#define ARM_ENDS 0.016f
#define TAPER_STARTS 0.03f

static int wrapped(float place, int size)
{
    return isfinite(place) ? GR_MIN((int)((place - floorf(place)) * (float)size), size - 1) : 0;
}

static gr_vec3 paint_at(const gr_prop *hand, const gr_vertex *vertex)
{
    if (!vertex->texture)
        return vertex->color;
    const gr_image *texture = &hand->textures[vertex->texture - 1];
    const uint8_t *texel = gr_image_at(texture, wrapped(vertex->u, texture->width),
                                       wrapped(vertex->v, texture->height));
    return gr_mul(vertex->color, gr_scale(gr_v3(texel[0], texel[1], texel[2]), 1 / 255.0f));
}

/* A mesh of one plain colour is left white, to take each sample's complexion. */
static void paint(hand_skin *skin, gr_prop *hand)
{
    gr_vertex *vertices = hand->mesh.vertices;
    size_t count = hand->mesh.vertex_count;
    for (size_t i = 0; i < count; i++)
        skin->painted |=
            vertices[i].texture || gr_distance(vertices[i].color, vertices->color) > 0.01f;
    for (size_t i = 0; i < count; i++) {
        vertices[i].color = skin->painted ? paint_at(hand, &vertices[i]) : grey(1);
        skin->color = gr_mix(skin->color, vertices[i].color, 1 / (float)(i + 1));
    }
}

static void taper_to_arm(gr_vertex *vertex, const hand_skin *skin)
{
    float y = vertex->position.y, share = ramp(TAPER_STARTS, 0.004f, y);
    if (share == 0)
        return;
    gr_vertex on_arm = gr_skin_settle(&skin->skeleton, vertex->position);
    on_arm = gr_skin_settle(&skin->skeleton, on_arm.position);
    gr_vec3 under = gr_along(on_arm.position, on_arm.normal, -0.002f * ramp(0, HAND_ENDS, y));
    vertex->position = gr_mix(vertex->position, under, share);
    vertex->normal = gr_unit(gr_mix(vertex->normal, on_arm.normal, share));
    vertex->color = gr_mix(vertex->color, skin->color, share);
}

/* Adds the triangles that reach between two places along the hand. */
static int add_slice(gr_mesh *to, const gr_mesh *from, float low, float high, gr_error *err)
{
    uint32_t *moved = gr_mesh_reserve(to, from->vertex_count, from->triangle_count, err) < 0
                          ? NULL
                          : gr_alloc(from->vertex_count, sizeof *moved, err); /* from 1 */
    if (!moved)
        return -1;
    for (size_t i = 0; i < from->triangle_count; i++) {
        gr_triangle triangle = from->triangles[i];
        bool reaches = false;
        for (int k = 0; k < 3; k++) {
            float y = from->vertices[triangle.corners[k]].position.y;
            reaches |= y > low && y < high;
        }
        for (uint32_t *corner = triangle.corners; reaches && corner < triangle.corners + 3;
             corner++) {
            if (!moved[*corner]) {
                to->vertices[to->vertex_count++] = from->vertices[*corner];
                moved[*corner] = (uint32_t)to->vertex_count;
            }
            *corner = moved[*corner] - 1;
        }
        if (reaches)
            to->triangles[to->triangle_count++] = triangle;
    }
    free(moved);
    return 0;
}

static int graft(hand_skin *skin, gr_prop *hand, const gr_mesh *own, gr_error *err)
{
    gr_mesh *mesh = &skin->mesh;
    if (gr_mesh_smooth_normals(&hand->mesh, gr_v3(0, 0, 0), err) < 0)
        return -1;
    while (hand->mesh.triangle_count < FEWEST_TRIANGLES)
        if (gr_mesh_subdivide(&hand->mesh, err) < 0)
            return -1;
    paint(skin, hand);
    if (add_slice(mesh, &hand->mesh, HAND_ENDS, INFINITY, err) < 0)
        return -1;
    size_t arm = mesh->vertex_count;
    for (size_t i = 0; i < arm; i++)
        taper_to_arm(&mesh->vertices[i], skin);
    if (add_slice(mesh, own, -INFINITY, ARM_ENDS, err) < 0)
        return -1;
    for (gr_vertex *v = mesh->vertices + arm; v < mesh->vertices + mesh->vertex_count; v++) {
        v->position = gr_along(v->position, v->normal, -0.003f * ramp(0, ARM_ENDS, v->position.y));
        v->color = skin->color;
    }
    return gr_skin_bind(skin, err);
}

int gr_skin_load(hand_skin *skin, const char *path, const hand_skin *own, gr_error *err)
{
    *skin = (hand_skin){.skeleton = own->skeleton, .path = path};
    gr_prop hand = {0};
    int status = gr_hand_retarget(&hand, path, &skin->skeleton, err) < 0
                     ? -1
                     : graft(skin, &hand, &own->mesh, err);
    gr_prop_free(&hand);
    return status;
}
