#include "mesh.h"

#include <stdlib.h>
#include <string.h>

void gr_mesh_free(gr_mesh *mesh)
{
    if (!mesh)
        return;
    free(mesh->vertices);
    free(mesh->triangles);
    *mesh = (gr_mesh){0};
}

void gr_mesh_clear(gr_mesh *mesh)
{
    mesh->vertex_count = mesh->triangle_count = 0;
}

int gr_mesh_reserve(gr_mesh *mesh, size_t vertices, size_t triangles, gr_error *err)
{
    if (gr_reserve(&mesh->vertices, &mesh->vertex_capacity, mesh->vertex_count + vertices,
                   sizeof *mesh->vertices, err) < 0)
        return -1;
    return gr_reserve(&mesh->triangles, &mesh->triangle_capacity, mesh->triangle_count + triangles,
                      sizeof *mesh->triangles, err);
}

void gr_mesh_add_quad(gr_mesh *mesh, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    mesh->triangles[mesh->triangle_count++] = (gr_triangle){{a, b, c}};
    mesh->triangles[mesh->triangle_count++] = (gr_triangle){{a, c, d}};
}

void gr_mesh_join_sheet(gr_mesh *mesh, int rows, int columns)
{
    uint32_t first = (uint32_t)mesh->vertex_count - (uint32_t)(rows * columns);
    for (int row = 0; row < rows - 1; row++)
        for (int column = 0; column < columns - 1; column++) {
            uint32_t below = first + (uint32_t)(row * columns + column);
            uint32_t above = below + (uint32_t)columns;
            gr_mesh_add_quad(mesh, below, below + 1, above + 1, above);
        }
}

void gr_mesh_take_faces(gr_mesh *mesh, const gr_mesh *piece, const gr_pose *pose)
{
    uint32_t first = (uint32_t)mesh->vertex_count;
    bool mirrored = gr_dot(gr_cross(pose->x, pose->y), pose->z) < 0;
    gr_triangle *restrict out = mesh->triangles + mesh->triangle_count;
    for (size_t i = 0, count = piece->triangle_count; i < count; i++) {
        const uint32_t *at = piece->triangles[i].corners;
        out[i] = (gr_triangle){{first + at[0], first + at[1 + mirrored], first + at[2 - mirrored]}};
    }
    mesh->vertex_count += piece->vertex_count;
    mesh->triangle_count += piece->triangle_count;
    mesh->closed &= piece->closed;
}

int gr_mesh_add(gr_mesh *mesh, const gr_mesh *piece, const gr_pose *pose, gr_error *err)
{
    if (gr_mesh_reserve(mesh, piece->vertex_count, piece->triangle_count, err) < 0)
        return -1;
    gr_vertex *out = mesh->vertices + mesh->vertex_count;
    for (size_t i = 0; i < piece->vertex_count; i++) {
        out[i] = piece->vertices[i];
        out[i].position = gr_pose_point(pose, piece->vertices[i].position);
        out[i].normal = gr_pose_direction(pose, piece->vertices[i].normal);
    }
    gr_mesh_take_faces(mesh, piece, pose);
    return 0;
}

int gr_mesh_place(gr_mesh *out, const gr_mesh *in, const gr_pose *pose, gr_error *err)
{
    gr_mesh_clear(out);
    out->closed = true;
    return gr_mesh_add(out, in, pose, err);
}

void gr_mesh_flip(gr_mesh *mesh)
{
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i].corners;
        mesh->triangles[i] = (gr_triangle){{corners[0], corners[2], corners[1]}};
    }
}

void gr_mesh_bounds(const gr_mesh *mesh, gr_vec3 *low, gr_vec3 *high)
{
    *low = gr_v3(INFINITY, INFINITY, INFINITY);
    *high = gr_scale(*low, -1);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        *low = gr_lowest(*low, mesh->vertices[i].position);
        *high = gr_highest(*high, mesh->vertices[i].position);
    }
}

float gr_mesh_length(const gr_mesh *mesh)
{
    gr_vec3 low, high;
    gr_mesh_bounds(mesh, &low, &high);
    return GR_MAX(high.x - low.x, GR_MAX(high.y - low.y, high.z - low.z));
}

void gr_mesh_centre(gr_mesh *mesh, float scale)
{
    gr_vec3 low, high;
    gr_mesh_bounds(mesh, &low, &high);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        mesh->vertices[i].position =
            gr_scale(gr_sub(mesh->vertices[i].position, gr_mix(low, high, 0.5f)), scale);
}

void gr_prop_free(gr_prop *prop)
{
    if (!prop)
        return;
    gr_mesh_free(&prop->mesh);
    for (int i = 0; i < prop->texture_count; i++)
        gr_image_free(&prop->textures[i]);
    free(prop->textures);
    *prop = (gr_prop){0};
}
