/* Cutting triangles that reach behind the camera, or so far outside its frame that floats could not
 * place their edges. */
#ifndef GRABAR_RENDER_CLIP_H
#define GRABAR_RENDER_CLIP_H

#include <grabar/render.h>

#define NEAREST_Z 0.001f

/* What is kept reaches this many pixels each way from the frame's top left corner. */
static inline float guard_reach(const gr_camera *camera)
{
    return 3 * (float)GR_MAX(camera->width, camera->height);
}

enum { CLIP_PLANES = 5, MAX_CLIPPED = 3 + 2 * CLIP_PLANES };

typedef struct {
    gr_vec3 position;
    gr_varyings varyings;
} clip_corner;

/* Replaces the first three corners with the convex polygon that is left, and gives its count. */
int gr_clip_triangle(clip_corner corners[MAX_CLIPPED], const gr_camera *camera);

#endif
