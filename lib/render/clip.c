#include "clip.h"

#include <string.h>

/* Points with normal . p + offset >= 0 are kept. */
typedef struct {
    double x, y, z, offset;
} plane;

static double height_over(plane p, gr_vec3 point)
{
    return p.x * point.x + p.y * point.y + p.z * point.z + p.offset;
}

static float between(float from, float to, double share)
{
    return (float)(from + ((double)to - from) * share);
}

/* Always from the inside, so that two triangles cut their shared edge at the very same point. */
static clip_corner crossing(const clip_corner *in, const clip_corner *out, plane p)
{
    double height = height_over(p, in->position);
    double share = height / (height - height_over(p, out->position));
    clip_corner corner = {.position = {between(in->position.x, out->position.x, share),
                                       between(in->position.y, out->position.y, share),
                                       between(in->position.z, out->position.z, share)}};
    for (int i = 0; i < GR_VARYINGS; i++)
        corner.varyings.values[i] = between(in->varyings.values[i], out->varyings.values[i], share);
    return corner;
}

static int cut(clip_corner corners[MAX_CLIPPED], int count, plane p)
{
    clip_corner kept[MAX_CLIPPED];
    int n = 0;
    for (int i = 0; i < count && n + 2 <= MAX_CLIPPED; i++) {
        const clip_corner *from = &corners[i], *to = &corners[(i + 1) % count];
        bool from_inside = height_over(p, from->position) >= 0;
        if (from_inside)
            kept[n++] = *from;
        if (from_inside != (height_over(p, to->position) >= 0))
            kept[n++] = from_inside ? crossing(from, to, p) : crossing(to, from, p);
    }
    memcpy(corners, kept, (size_t)n * sizeof *kept);
    return n;
}

int gr_clip_triangle(clip_corner corners[MAX_CLIPPED], const gr_camera *camera)
{
    double reach = guard_reach(camera);
    const plane planes[CLIP_PLANES] = {{camera->fx, 0, reach + camera->cx, 0},
                                       {-camera->fx, 0, reach - camera->cx, 0},
                                       {0, camera->fy, reach + camera->cy, 0},
                                       {0, -camera->fy, reach - camera->cy, 0},
                                       {0, 0, 1, -NEAREST_Z}};
    int count = 3;
    for (int i = 0; i < CLIP_PLANES; i++)
        count = cut(corners, count, planes[i]);
    return count;
}
