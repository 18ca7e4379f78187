#include "mesh.h"

#include <stdlib.h>
#include <string.h>

/* A triangle's corner, to be sorted with those that share its key. */
typedef struct {
    uint32_t key[3], corner;
} keyed_corner;

static int compare_corners(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(keyed_corner));
}

static size_t end_of_run(const keyed_corner *corners, size_t first, size_t count)
{
    size_t end = first + 1;
    while (end < count && !memcmp(corners[end].key, corners[first].key, sizeof corners->key))
        end++;
    return end;
}

/* The vertex `step` places round the triangle from a corner. */
static uint32_t index_at(const gr_mesh *mesh, size_t corner, size_t step)
{
    return mesh->triangles[corner / 3].corners[(corner + step) % 3];
}

static gr_vec3 point_at(const gr_mesh *mesh, size_t corner, size_t step)
{
    return mesh->vertices[index_at(mesh, corner, step)].position;
}

static gr_vec3 area_at(const gr_mesh *mesh, size_t corner)
{
    gr_vec3 point = point_at(mesh, corner, 0);
    return gr_cross(gr_sub(point_at(mesh, corner, 1), point),
                    gr_sub(point_at(mesh, corner, 2), point));
}

int gr_mesh_smooth_normals(gr_mesh *mesh, gr_vec3 inside, gr_error *err)
{
    size_t count = 3 * mesh->triangle_count;
    keyed_corner *corners = gr_alloc(count, sizeof *corners, err);
    if (!corners)
        return -1;
    double volume = 0;
    for (size_t i = 0; i < count; i += 3)
        volume += gr_dot(area_at(mesh, i), gr_sub(point_at(mesh, i, 0), inside));
    if (volume < 0)
        gr_mesh_flip(mesh);
    for (size_t i = 0; i < count; i++) {
        gr_vec3 point = point_at(mesh, i, 0);
        memcpy(corners[i].key, &point, sizeof point);
        corners[i].corner = (uint32_t)i;
    }
    qsort(corners, count, sizeof *corners, compare_corners);
    for (size_t first = 0, end; first < count; first = end) {
        end = end_of_run(corners, first, count);
        gr_vec3 sum = {0, 0, 1e-12f}; /* triangles of no area need a normal too */
        for (size_t i = first; i < end; i++)
            sum = gr_add(sum, gr_unit(area_at(mesh, corners[i].corner)));
        for (size_t i = first; i < end; i++)
            mesh->vertices[index_at(mesh, corners[i].corner, 0)].normal = gr_unit(sum);
    }
    free(corners);
    return 0;
}

static gr_vertex midway(const gr_vertex *a, const gr_vertex *b)
{
    gr_vec3 span = gr_sub(b->position, a->position);
    gr_vec3 bulge = gr_sub(gr_scale(b->normal, gr_dot(span, b->normal)),
                           gr_scale(a->normal, gr_dot(span, a->normal)));
    gr_vec3 normal = gr_add(a->normal, b->normal);
    return (gr_vertex){gr_along(gr_scale(gr_add(a->position, b->position), 0.5f), bulge, 0.125f),
                       gr_length(normal) > 0.01f ? gr_unit(normal) : a->normal,
                       gr_mix(a->color, b->color, 0.5f),
                       (a->u + b->u) / 2,
                       (a->v + b->v) / 2,
                       .texture = a->texture};
}

int gr_mesh_subdivide(gr_mesh *mesh, gr_error *err)
{
    size_t whole = mesh->triangle_count, count = 3 * whole;
    keyed_corner *edges =
        gr_mesh_reserve(mesh, count, count, err) < 0 ? NULL : gr_alloc(count, sizeof *edges, err);
    if (!edges)
        return -1;
    for (size_t i = 0; i < count; i++) {
        uint32_t from = index_at(mesh, i, 0), to = index_at(mesh, i, 1);
        edges[i] = (keyed_corner){{GR_MIN(from, to), GR_MAX(from, to)}, (uint32_t)i};
    }
    qsort(edges, count, sizeof *edges, compare_corners);
    gr_triangle *tips = mesh->triangles + whole; /* one at each corner */
    for (size_t first = 0, end; first < count; first = end) {
        end = end_of_run(edges, first, count);
        for (size_t i = first; i < end; i++)
            tips[edges[i].corner].corners[1] = (uint32_t)mesh->vertex_count;
        mesh->vertices[mesh->vertex_count++] =
            midway(&mesh->vertices[edges[first].key[0]], &mesh->vertices[edges[first].key[1]]);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t *corner = &mesh->triangles[i / 3].corners[i % 3];
        tips[i].corners[0] = *corner;
        tips[i].corners[2] = tips[i - i % 3 + (i + 2) % 3].corners[1];
        *corner = tips[i].corners[1];
    }
    mesh->triangle_count += count;
    free(edges);
    return 0;
}
