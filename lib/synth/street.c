/* The drive, and the layers of its frames. The truth is that of each pixel's centre; only colours
 * are averaged over a pixel. */
#include "street_block.h"

#include "layers.h"

#include <grabar/flow_layer.h>
#include <grabar/gadget.h>
#include <grabar/space.h>
#include <grabar/street.h>

#include <stdlib.h>
#include <string.h>

enum { FPS = 10, TILE = 16, REPEATS = 5, SUBSAMPLES = 4 };

#define METRES_A_FRAME 0.8
#define EYE_HEIGHT 1.65f
#define SWERVE 1.6f

static const gr_vec2 SUBSAMPLE_OFFSETS[SUBSAMPLES] = {
    {-0.125f, -0.375f}, {0.375f, -0.125f}, {0.125f, 0.375f}, {-0.375f, 0.125f}};

struct gr_street {
    gr_camera camera;
    gr_vec3 *rays; /* of each pixel */
    gr_gadget *temple;
    street_block block;
};

typedef struct {
    const gr_street *street;
    gr_pose pose;          /* within its own block */
    gr_pose next, earlier; /* from this camera to those of the neighbouring frames */
    const gr_frame *object;
    gr_image image, composite, classes, mask;
    gr_map depth;
    gr_flow flow, back_flow;
    street_sight sights[REPEATS * MOST_THINGS];
    const street_sight *in_tile[REPEATS * MOST_THINGS];
    int sight_count;
} exposure;

gr_street *gr_street_new(const gr_camera *camera, uint64_t seed, gr_error *err)
{
    gr_street *street = gr_alloc(1, sizeof *street, err);
    if (!street)
        return NULL;
    street->camera = *camera;
    gr_street_build(&street->block, seed);
    gr_vec3 *ray = street->rays =
        gr_alloc((size_t)camera->width * (size_t)camera->height, sizeof *ray, err);
    if (!ray || !(street->temple = gr_gadget_load("temple", 0, err))) {
        gr_street_free(street);
        return NULL;
    }
    for (int y = 0; y < camera->height; y++)
        for (int x = 0; x < camera->width; x++)
            *ray++ = gr_camera_direction(camera, (float)x, (float)y);
    return street;
}

void gr_street_free(gr_street *street)
{
    if (!street)
        return;
    gr_gadget_free(street->temple);
    free(street->rays);
    free(street);
}

/* The car weaves along the road, and rocks. z counts from `start`, to keep a long drive exact. */
static gr_pose pose_at(double frame, double start)
{
    const float bend = 3 * 2 * GR_PI / BLOCK_LENGTH;
    float z = (float)(frame * METRES_A_FRAME - start), phase = bend * z;
    gr_pose pose = gr_pose_at(gr_v3(-SWERVE * cosf(phase), -EYE_HEIGHT, z));
    pose = gr_pose_turn(pose, pose.y, atanf(SWERVE * bend * sinf(phase)));
    pose = gr_pose_turn(pose, pose.x, 0.008f * sinf(5 * phase));
    return gr_pose_turn(pose, pose.z, 0.01f * sinf(3 * phase));
}

static int by_nearness(const void *a, const void *b)
{
    const street_sight *first = a, *second = b;
    if (first->nearest != second->nearest)
        return first->nearest < second->nearest ? -1 : 1;
    return (first->thing > second->thing) - (first->thing < second->thing);
}

static void list_sights(exposure *e)
{
    const street_block *block = &e->street->block;
    for (int repeat = -REPEATS / 2; repeat <= REPEATS / 2; repeat++)
        for (const street_thing *thing = block->things; thing < block->things + block->count;
             thing++) {
            gr_vec3 offset = gr_sub(thing->centre, e->pose.origin);
            offset.z += (float)(repeat * BLOCK_LENGTH);
            float radius = thing->surface == LEAVES ? thing->half.x : gr_length(thing->half);
            e->sights[e->sight_count++] =
                (street_sight){thing, offset, radius, gr_length(offset) - radius};
        }
    qsort(e->sights, (size_t)e->sight_count, sizeof *e->sights, by_nearness);
}

static gr_vec3 ray_at(const exposure *e, int x, int y)
{
    const gr_camera *camera = &e->street->camera;
    size_t row = (size_t)GR_CLAMP(y, 0, camera->height - 1);
    return e->street->rays[row * (size_t)camera->width + (size_t)GR_CLAMP(x, 0, camera->width - 1)];
}

/* Keeps the things whose balls touch the cone round the tile. */
static street_view view_of_tile(exposure *e, int left, int top)
{
    const gr_camera *camera = &e->street->camera;
    street_view view = {&e->street->block, e->pose.origin, 1 / camera->fx, e->in_tile, 0};
    gr_vec3 axis = ray_at(e, left + TILE / 2, top + TILE / 2);
    float chord = 0;
    for (int y = top - 1; y <= top + TILE; y++)
        for (int x = left - 1; x <= left + TILE; x++)
            chord = fmaxf(chord, gr_distance(axis, ray_at(e, x, y)));
    float angle = fminf(2 * asinf(fminf(chord / 2, 1)) + view.pixel_angle, GR_PI);
    float cosine = cosf(angle), sine = sinf(angle);
    axis = gr_pose_direction(&e->pose, axis);
    for (const street_sight *s = e->sights; s < e->sights + e->sight_count; s++) {
        float along = gr_dot(s->offset, axis), aside = gr_length(gr_cross(s->offset, axis));
        if (s->nearest < 0 ||
            (aside * cosine - along * sine < s->radius && (cosine < 0.5f || along > -s->radius)))
            view.sights[view.count++] = s;
    }
    return view;
}

static gr_vec2 motion(const gr_camera *camera, const gr_pose *to, gr_vec3 ray, float range, int x,
                      int y)
{
    gr_vec3 point =
        isinf(range) ? gr_pose_direction(to, ray) : gr_pose_point(to, gr_scale(ray, range));
    gr_vec2 there;
    if (!gr_camera_pixel(camera, point, &there))
        return (gr_vec2){GR_UNKNOWN_FLOW, GR_UNKNOWN_FLOW};
    float across = there.x - (float)x, width = (float)camera->width;
    if (camera->model == GR_EQUIRECTANGULAR && fabsf(across) > width / 2)
        across -= copysignf(width, across);
    return (gr_vec2){across, there.y - (float)y};
}

static float depth_of(const gr_camera *camera, gr_vec3 ray, float range)
{
    return camera->model == GR_EQUIRECTANGULAR || isinf(range) ? range : range * ray.z;
}

static void write_truth(exposure *e, int x, int y, const street_hit *hit)
{
    const gr_camera *camera = &e->street->camera;
    size_t at = (size_t)y * (size_t)camera->width + (size_t)x;
    gr_vec3 ray = e->street->rays[at];
    float depth = depth_of(camera, ray, hit->range);
    e->depth.values[at] = isinf(depth) ? 0 : fmaxf(depth, 0);
    e->classes.pixels[at] = (uint8_t)hit->class_id;
    e->mask.pixels[at] = e->object->color.pixels[4 * at + 3] < GR_COVERED ? GR_BACKGROUND
                         : depth < e->object->depth.values[at]            ? GR_HAND
                                                                          : GR_OBJECT;
    e->flow.vectors[at] = motion(camera, &e->next, ray, hit->range, x, y);
    if (e->back_flow.vectors)
        e->back_flow.vectors[at] = motion(camera, &e->earlier, ray, hit->range, x, y);
}

static void put_color(gr_image *image, int x, int y, gr_vec3 sum, int count)
{
    gr_vec3 mean = gr_along(gr_v3(0.5f, 0.5f, 0.5f), sum, 1 / (float)count);
    memcpy(gr_image_at(image, x, y), (uint8_t[]){(uint8_t)mean.x, (uint8_t)mean.y, (uint8_t)mean.z},
           3);
}

static void write_colors(exposure *e, int x, int y, const street_hit *hits, int count)
{
    const uint8_t *object = gr_image_at(&e->object->color, x, y);
    size_t at = (size_t)y * (size_t)e->image.width + (size_t)x;
    gr_vec3 real = {0}, mixed = {0};
    for (int i = 0; i < count; i++) {
        float depth = depth_of(&e->street->camera, e->street->rays[at], hits[i].range);
        float alpha = object[3] && depth >= e->object->depth.values[at] ? object[3] / 255.0f : 0;
        real = gr_add(real, hits[i].color);
        mixed = gr_add(mixed, gr_mix(hits[i].color, gr_v3(object[0], object[1], object[2]), alpha));
    }
    put_color(&e->image, x, y, real, count);
    put_color(&e->composite, x, y, mixed, count);
}

static void smooth_edge(exposure *e, const street_view *view, int x, int y)
{
    street_hit hits[SUBSAMPLES];
    for (int i = 0; i < SUBSAMPLES; i++) {
        gr_vec3 ray = gr_camera_direction(&e->street->camera, (float)x + SUBSAMPLE_OFFSETS[i].x,
                                          (float)y + SUBSAMPLE_OFFSETS[i].y);
        hits[i] = gr_street_trace(view, gr_pose_direction(&e->pose, ray));
    }
    write_colors(e, x, y, hits, SUBSAMPLES);
}

static void draw_tile(exposure *e, int left, int top)
{
    street_view view = view_of_tile(e, left, top);
    int width = GR_MIN(TILE, e->image.width - left), height = GR_MIN(TILE, e->image.height - top);
    street_hit hits[TILE + 2][TILE + 2];
    for (int y = 0; y < height + 2; y++)
        for (int x = 0; x < width + 2; x++)
            hits[y][x] = gr_street_trace(
                &view, gr_pose_direction(&e->pose, ray_at(e, left + x - 1, top + y - 1)));
    for (int y = 1; y <= height; y++)
        for (int x = 1; x <= width; x++) {
            int own = hits[y][x].surface;
            write_truth(e, left + x - 1, top + y - 1, &hits[y][x]);
            if (hits[y][x - 1].surface == own && hits[y][x + 1].surface == own &&
                hits[y - 1][x].surface == own && hits[y + 1][x].surface == own)
                write_colors(e, left + x - 1, top + y - 1, &hits[y][x], 1);
            else
                smooth_edge(e, &view, left + x - 1, top + y - 1);
        }
}

static int make_layers(exposure *e, int frame, gr_sample *sample, gr_error *err)
{
    int width = e->street->camera.width, height = e->street->camera.height;
    if (gr_image_new(&e->image, width, height, 3, err) < 0 ||
        gr_image_new(&e->composite, width, height, 3, err) < 0 ||
        gr_image_new(&e->classes, width, height, 1, err) < 0 ||
        gr_image_new(&e->mask, width, height, 1, err) < 0 ||
        gr_map_new(&e->depth, width, height, err) < 0 ||
        gr_sample_add_flow(sample, "flow", width, height, &e->flow, err) < 0 ||
        (frame && gr_sample_add_flow(sample, "back-flow", width, height, &e->back_flow, err) < 0))
        return -1;
    list_sights(e);
    for (int top = 0; top < height; top += TILE)
        for (int left = 0; left < width; left += TILE)
            draw_tile(e, left, top);
    gr_image object;
    if (gr_sample_set(sample, "image", &e->image, err) < 0 ||
        gr_sample_set(sample, "true-composite", &e->composite, err) < 0 ||
        gr_sample_set(sample, "classes", &e->classes, err) < 0 ||
        gr_sample_set(sample, "mask", &e->mask, err) < 0 ||
        gr_sample_set_depth(sample, "depth", &e->depth, err) < 0 ||
        gr_image_copy(&object, &e->object->color, err) < 0 ||
        gr_sample_set(sample, "object", &object, err) < 0)
        return -1;
    return gr_set_frame_depth(sample, "object-depth", e->object, err);
}

/* As grabar-render --at draws it. */
static int draw_temple(exposure *e, gr_painter *painter, int frame, gr_sample *sample,
                       gr_error *err)
{
    gr_pose first = pose_at(0, 0);
    gr_pose to_first = gr_pose_chain(gr_pose_inverse(first), pose_at(frame, 0));
    gr_pose view = gr_pose_inverse(to_first);
    gr_pose upright = gr_pose_upright(gr_pose_inner(&first, TEMPLE_PLACE), gr_v3(0, 0, 0));
    gr_lighting lighting = gr_lighting_seen_by(gr_studio_lighting(), &view);
    const gr_shot shot = {&e->street->camera, gr_pose_chain(view, upright), .lighting = &lighting};
    if (!(e->object = gr_painter_draw(painter, &shot, err)) ||
        gr_sample_set_text(sample, "object", e->street->temple->name, err) < 0 ||
        gr_sample_set_pose(sample, "pose", &shot.pose, err) < 0)
        return -1;
    return gr_sample_set_pose(sample, "camera_pose", &to_first, err);
}

static int describe(const gr_street *street, int frame, gr_sample *sample, gr_error *err)
{
    gr_classes classes;
    if (gr_sample_set_number(sample, "frame", frame, err) < 0 ||
        gr_sample_set_number(sample, "time", (double)frame / FPS, err) < 0 ||
        gr_sample_set_camera(sample, &street->camera, err) < 0 ||
        gr_classes_read(&classes, "camvid", err) < 0)
        return -1;
    return gr_sample_set_classes(sample, "classes", &classes, err);
}

int gr_street_frame(const gr_street *street, int frame, gr_sample *sample, gr_error *err)
{
    exposure *e = gr_alloc(1, sizeof *e, err);
    if (!e)
        return -1;
    double start = BLOCK_LENGTH * floor(frame * METRES_A_FRAME / BLOCK_LENGTH);
    e->street = street;
    e->pose = pose_at(frame, start);
    e->next = gr_pose_chain(gr_pose_inverse(pose_at(frame + 1.0, start)), e->pose);
    e->earlier = gr_pose_chain(gr_pose_inverse(pose_at(frame - 1.0, start)), e->pose);
    gr_painter *painter = gr_painter_new(street->temple, err);
    bool made = painter && describe(street, frame, sample, err) == 0 &&
                draw_temple(e, painter, frame, sample, err) == 0 &&
                make_layers(e, frame, sample, err) == 0;
    gr_painter_free(painter);
    gr_image_free(&e->image);
    gr_image_free(&e->composite);
    gr_image_free(&e->classes);
    gr_image_free(&e->mask);
    gr_map_free(&e->depth);
    free(e);
    return made ? 0 : -1;
}
