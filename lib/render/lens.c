/* The pinholes are the six faces of a cube. Each is cropped to what the camera and the mesh both
 * reach, so a usual lens needs a part of one face. */
#include "lens.h"

#include <stdlib.h>

enum { FACES = 6, BORDER = 3, MOST_FOCAL = 1 << 20 };

/* A face's pixels to one of the camera's, to make up for the blur of looking them up. */
#define DENSITY 1.5f
/* Depths within this ratio are one surface, and are interpolated. */
#define SAME_SURFACE 1.05f

static const gr_pose FACE_POSES[FACES] = {
    {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}},  {{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 0}},
    {{0, 0, -1}, {0, 1, 0}, {1, 0, 0}, {0, 0, 0}}, {{0, 0, 1}, {0, 1, 0}, {-1, 0, 0}, {0, 0, 0}},
    {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}, {0, 0, 0}}, {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}, {0, 0, 0}},
};

/* On a face's plane z = 1; it is empty if low.x > high.x. */
typedef struct {
    gr_vec3 low, high;
} extent;

static const extent NOTHING = {{INFINITY, INFINITY, 0}, {-INFINITY, -INFINITY, 0}};
static const extent WHOLE_FACE = {{-1, -1, 0}, {1, 1, 0}};

struct gr_lens {
    gr_raster *raster;
    gr_mesh turned;
    /* The face that is being drawn. Its camera has no width if nothing shows there. */
    int face;
    gr_camera pinhole;
    gr_frame drawn;
    /* The directions of every `step`th pixel of `camera`; the others lie between them. */
    gr_camera camera;
    gr_vec3 *rays;
    int step, columns, rows;
    extent reaches[FACES];
};

gr_lens *gr_lens_new(gr_error *err)
{
    gr_lens *lens = gr_alloc(1, sizeof *lens, err);
    if (lens && (lens->raster = gr_raster_new(err))) {
        gr_raster_shade_finely(lens->raster);
        return lens;
    }
    free(lens);
    return NULL;
}

void gr_lens_free(gr_lens *lens)
{
    if (!lens)
        return;
    gr_frame_free(&lens->drawn);
    gr_raster_free(lens->raster);
    gr_mesh_free(&lens->turned);
    free(lens->rays);
    free(lens);
}

static int face_towards(gr_vec3 ray)
{
    float x = fabsf(ray.x), y = fabsf(ray.y), z = fabsf(ray.z);
    return z >= x && z >= y ? ray.z < 0 : x >= y ? 2 + (ray.x < 0) : 4 + (ray.y < 0);
}

static void include(extent *e, gr_vec3 point)
{
    point = gr_scale(point, 1 / point.z);
    *e = (extent){gr_lowest(e->low, point), gr_highest(e->high, point)};
}

static extent overlap(extent a, extent b)
{
    return (extent){gr_highest(a.low, b.low), gr_lowest(a.high, b.high)};
}

static bool same_camera(const gr_camera *a, const gr_camera *b)
{
    bool same = a->width == b->width && a->height == b->height && a->model == b->model &&
                a->fx == b->fx && a->fy == b->fy && a->cx == b->cx && a->cy == b->cy;
    for (int i = 0; i < GR_DISTORTION_TERMS; i++)
        same &= a->distortion[i] == b->distortion[i];
    return same;
}

static int find_rays(gr_lens *lens, const gr_camera *camera, gr_error *err)
{
    if (lens->rays && same_camera(&lens->camera, camera))
        return 0;
    int step = lens->step = (int)GR_CLAMP(GR_MIN(camera->fx, camera->fy) / 40, 1, 8);
    lens->camera = *camera;
    lens->columns = GR_DIV_UP(camera->width, step) + 1;
    lens->rows = GR_DIV_UP(camera->height, step) + 1;
    free(lens->rays);
    gr_vec3 *ray = lens->rays = gr_alloc((size_t)lens->columns * lens->rows, sizeof *ray, err);
    if (!ray)
        return -1;
    for (int i = 0; i < FACES; i++)
        lens->reaches[i] = NOTHING;
    for (int row = 0; row < lens->rows; row++)
        for (int column = 0; column < lens->columns; column++, ray++) {
            *ray = gr_camera_direction(camera, (float)(column * step), (float)(row * step));
            int own = face_towards(*ray);
            /* The pixels round a ray near a face's edge may be on the next face. */
            for (int i = 0; i < FACES; i++) {
                gr_vec3 inner = gr_pose_inner(&FACE_POSES[i], *ray);
                if (i == own || inner.z > 0.9f * GR_MAX(fabsf(inner.x), fabsf(inner.y)))
                    include(&lens->reaches[i], inner);
            }
        }
    return 0;
}

/* What a box of the camera's space covers of a face. */
static extent box_on_face(const gr_pose *pose, gr_vec3 low, gr_vec3 high)
{
    gr_vec3 a = gr_pose_inner(pose, low), b = gr_pose_inner(pose, high);
    low = gr_lowest(a, b);
    high = gr_highest(a, b);
    extent covered = NOTHING;
    for (int i = 0; i < 8 && high.z > 0; i++)
        include(&covered, gr_v3(i & 1 ? low.x : high.x, i & 2 ? low.y : high.y,
                                GR_MAX(i & 4 ? low.z : high.z, 1e-6f)));
    return covered;
}

static int draw_face(gr_lens *lens, int index, extent covered, const gr_mesh *mesh,
                     const gr_image *textures, gr_lighting lighting, gr_error *err)
{
    lens->face = index;
    extent e = overlap(overlap(covered, lens->reaches[index]), WHOLE_FACE);
    lens->pinhole = (gr_camera){0};
    gr_frame_free(&lens->drawn);
    if (!(e.low.x <= e.high.x && e.low.y <= e.high.y))
        return 0;
    float focal = GR_MIN(DENSITY * GR_MAX(lens->camera.fx, lens->camera.fy), MOST_FOCAL);
    /* Whole pixels, so that the crop does not shift the samples from frame to frame. */
    float cx = BORDER - floorf(e.low.x * focal), cy = BORDER - floorf(e.low.y * focal);
    lens->pinhole = (gr_camera){.width = (int)(e.high.x * focal + cx) + BORDER + 1,
                                .height = (int)(e.high.y * focal + cy) + BORDER + 1,
                                .fx = focal,
                                .fy = focal,
                                .cx = cx,
                                .cy = cy};
    gr_pose inverse = gr_pose_inverse(FACE_POSES[index]);
    lighting = gr_lighting_seen_by(lighting, &inverse);
    if (gr_frame_new(&lens->drawn, lens->pinhole.width, lens->pinhole.height, err) < 0 ||
        (index && gr_mesh_place(&lens->turned, mesh, &inverse, err) < 0))
        return -1;
    return gr_raster_draw_lit(lens->raster, &lens->drawn, &lens->pinhole,
                              index ? &lens->turned : mesh, textures, &lighting, err);
}

/* Bilinear, with colours weighted by their alpha. */
static void look_up(const gr_lens *lens, gr_frame *out, size_t pixel, gr_vec3 ray)
{
    if (face_towards(ray) != lens->face)
        return;
    gr_vec3 at = gr_camera_project(&lens->pinhole, gr_pose_inner(&FACE_POSES[lens->face], ray));
    if (!(at.x >= 0 && at.y >= 0 && at.x < (float)lens->pinhole.width - 1 &&
          at.y < (float)lens->pinhole.height - 1))
        return;
    size_t width = (size_t)lens->pinhole.width, first = (size_t)at.y * width + (size_t)at.x;
    const size_t taps[] = {first, first + 1, first + width, first + width + 1};
    const uint8_t *colors = lens->drawn.color.pixels;
    if (!(colors[4 * taps[0] + 3] | colors[4 * taps[1] + 3] | colors[4 * taps[2] + 3] |
          colors[4 * taps[3] + 3]))
        return;
    float right = at.x - (float)(int)at.x, down = at.y - (float)(int)at.y, alpha = 0;
    float weights[] = {(1 - right) * (1 - down), right * (1 - down), (1 - right) * down,
                       right * down};
    gr_vec3 color = {0};
    int best = 0;
    for (int i = 0; i < 4; i++) {
        const uint8_t *tap = colors + 4 * taps[i];
        alpha += weights[i] *= (float)tap[3];
        color = gr_along(color, gr_v3(tap[0], tap[1], tap[2]), weights[i]);
        best = weights[i] > weights[best] ? i : best;
    }
    if (alpha < 1)
        return;
    const float *depths = lens->drawn.depth.values;
    float nearness = 0, sum = 0;
    for (int i = 0; i < 4; i++) {
        float depth = depths[taps[i]], chosen = depths[taps[best]];
        if (depth < chosen * SAME_SURFACE && chosen < depth * SAME_SURFACE) {
            nearness += weights[i] / depth;
            sum += weights[i];
        }
    }
    color = gr_along(gr_v3(0.5f, 0.5f, 0.5f), color, 1 / alpha);
    ((gr_color *)out->color.pixels)[pixel] =
        (gr_color){(uint8_t)color.x, (uint8_t)color.y, (uint8_t)color.z, (uint8_t)(alpha + 0.5f)};
    float measure = lens->camera.model == GR_EQUIRECTANGULAR ? gr_length(ray) : GR_MAX(ray.z, 0);
    out->depth.values[pixel] = sum / nearness * measure / at.z;
    out->triangles[pixel] = lens->drawn.triangles[taps[best]];
}

static void fill_cell(const gr_lens *lens, gr_frame *frame, int column, int row)
{
    const gr_vec3 *above = lens->rays + (size_t)row * lens->columns + column;
    const gr_vec3 *below = above + lens->columns;
    int step = lens->step, left = column * step, top = row * step, width = frame->color.width;
    for (int y = 0; y < GR_MIN(step, frame->color.height - top); y++) {
        gr_vec3 from = gr_mix(above[0], below[0], (float)y / (float)step);
        gr_vec3 to = gr_mix(above[1], below[1], (float)y / (float)step);
        for (int x = 0; x < GR_MIN(step, width - left); x++)
            look_up(lens, frame, (size_t)(top + y) * width + left + x,
                    gr_mix(from, to, (float)x / (float)step));
    }
}

/* Only the cells that look towards both the face and the ball round the box. */
static void fill_frame(const gr_lens *lens, gr_frame *frame, gr_vec3 low, gr_vec3 high)
{
    gr_vec3 centre = gr_mix(low, high, 0.5f), towards = gr_unit(centre);
    float sine = gr_distance(high, centre) / (gr_length(centre) + 1e-9f);
    float slack = 3 * (float)lens->step / GR_MIN(lens->camera.fx, lens->camera.fy);
    float least = sine < 1 && slack < 1 ? cosf(asinf(sine) + slack) : -2;
    float corner = cosf(GR_MIN(atanf(sqrtf(2)) + slack, GR_PI));
    for (int row = 0; row < lens->rows - 1; row++)
        for (int column = 0; column < lens->columns - 1; column++) {
            gr_vec3 ray = lens->rays[(size_t)row * lens->columns + column];
            if (gr_dot(ray, towards) >= least && gr_dot(ray, FACE_POSES[lens->face].z) >= corner)
                fill_cell(lens, frame, column, row);
        }
}

int gr_lens_draw(gr_lens *lens, gr_frame *frame, const gr_camera *camera, const gr_mesh *mesh,
                 const gr_image *textures, const gr_lighting *lighting, gr_error *err)
{
    if (gr_camera_is_ideal(camera) || !mesh->triangle_count)
        return gr_raster_draw_lit(lens->raster, frame, camera, mesh, textures, lighting, err);
    if (find_rays(lens, camera, err) < 0)
        return -1;
    gr_vec3 low, high;
    gr_mesh_bounds(mesh, &low, &high);
    gr_frame_clear(frame);
    for (int i = 0; i < FACES; i++) {
        if (draw_face(lens, i, box_on_face(&FACE_POSES[i], low, high), mesh, textures, *lighting,
                      err) < 0)
            return -1;
        if (lens->pinhole.width)
            fill_frame(lens, frame, low, high);
    }
    return 0;
}
