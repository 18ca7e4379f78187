/* Ray casting in double precision: the reference for the rasteriser and the grasps. */
#ifndef GRABAR_TESTS_RAYS_H
#define GRABAR_TESTS_RAYS_H

#include <grabar/render.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static gr_error err;

#define OK(call)                         \
    do {                                 \
        if ((call) < 0)                  \
            fail_msg("%s", err.message); \
    } while (0)

static inline gr_vec3 corner_of(const gr_mesh *mesh, size_t triangle, int corner)
{
    return mesh->vertices[mesh->triangles[triangle].corners[corner]].position;
}

static inline double volume(gr_vec3 a, gr_vec3 b, gr_vec3 c)
{
    return a.x * ((double)b.y * c.z - (double)b.z * c.y) +
           a.y * ((double)b.z * c.x - (double)b.x * c.z) +
           a.z * ((double)b.x * c.y - (double)b.y * c.x);
}

typedef struct {
    double along; /* in lengths of the ray; INFINITY for a miss */
    bool entering;
} ray_hit;

/* The ray is inside when it passes all three edges on the same side. */
static inline ray_hit hit_triangle(const gr_mesh *mesh, size_t triangle, gr_vec3 from, gr_vec3 ray)
{
    gr_vec3 a = gr_sub(corner_of(mesh, triangle, 0), from),
            b = gr_sub(corner_of(mesh, triangle, 1), from),
            c = gr_sub(corner_of(mesh, triangle, 2), from);
    double u = volume(ray, b, c), v = volume(ray, c, a), w = volume(ray, a, b);
    bool is_inside = (u > 0 && v > 0 && w > 0) || (u < 0 && v < 0 && w < 0);
    double along = is_inside ? volume(a, b, c) / (u + v + w) : 0;
    return (ray_hit){along > 0 ? along : INFINITY, u < 0};
}

/* The z of the nearest surface that a camera sees at a point of its picture, or INFINITY. */
static inline double cast_ray(const gr_mesh *mesh, const gr_camera *camera, float column, float row)
{
    gr_vec3 ray = gr_camera_ray(camera, column, row);
    double nearest = INFINITY;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        ray_hit hit = hit_triangle(mesh, i, gr_v3(0, 0, 0), ray);
        if (hit.along < nearest && (hit.entering || !mesh->closed))
            nearest = hit.along;
    }
    return nearest;
}

#endif
