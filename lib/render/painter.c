/* Drawing a gadget: its mesh for the state, its screens, the level of each texture, its halo. */
#include "effects.h"
#include "lens.h"

#include <stdlib.h>
#include <string.h>

/* A halo's width, in metres on an object of its own size. */
#define HALO 0.008f

struct gr_painter {
    const gr_gadget *gadget;
    gr_lens *lens;
    gr_frame frame;
    gr_image foreground;
    gr_image *textures; /* the gadget's, but for the screens', which are its own */
    /* The mesh in its own frame, and what it was made for. */
    gr_mesh mesh, placed;
    part_places places;
    float *densities; /* texels to a metre, at each vertex */
    float shown[GR_MAX_CONTROLS];
};

gr_painter *gr_painter_new(const gr_gadget *gadget, gr_error *err)
{
    const struct gr_gadget_body *body = gadget->body;
    gr_painter *painter = gr_alloc(1, sizeof *painter, err);
    if (!painter)
        return NULL;
    painter->gadget = gadget;
    painter->lens = gr_lens_new(err);
    if (painter->lens)
        painter->textures = gr_alloc(body->texture_count + 1, sizeof *painter->textures, err);
    if (!painter->textures) {
        gr_painter_free(painter);
        return NULL;
    }
    for (size_t i = 0; i < body->texture_count; i++)
        painter->textures[i] = body->textures[i];
    return painter;
}

void gr_painter_free(gr_painter *painter)
{
    if (!painter)
        return;
    const struct gr_gadget_body *body = painter->gadget->body;
    for (size_t i = 0; painter->textures && i < body->part_count; i++)
        if (body->parts[i].shows)
            gr_image_free(&painter->textures[body->parts[i].screen - 1]);
    free(painter->textures);
    free(painter->densities);
    free(painter->places.owners);
    gr_lens_free(painter->lens);
    gr_frame_free(&painter->frame);
    gr_image_free(&painter->foreground);
    gr_mesh_free(&painter->mesh);
    gr_mesh_free(&painter->placed);
    free(painter);
}

/* From the texels and the square metres of the triangles round each vertex. */
static float *measure_densities(const gr_mesh *mesh, const gr_image *textures, gr_error *err)
{
    float *texels = gr_alloc(2 * mesh->vertex_count + 1, sizeof *texels, err);
    if (!texels)
        return NULL;
    float *areas = texels + mesh->vertex_count;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *at = mesh->triangles[i].corners;
        const gr_vertex *a = &mesh->vertices[at[0]], *b = &mesh->vertices[at[1]],
                        *c = &mesh->vertices[at[2]];
        if (!a->texture)
            continue;
        float share = fabsf((b->u - a->u) * (c->v - a->v) - (b->v - a->v) * (c->u - a->u));
        float area =
            gr_length(gr_cross(gr_sub(b->position, a->position), gr_sub(c->position, a->position)));
        for (int k = 0; k < 3; k++) {
            texels[at[k]] += share * (float)gr_image_area(&textures[a->texture - 1]);
            areas[at[k]] += area;
        }
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        texels[i] = sqrtf(texels[i] / (areas[i] + 1e-30f));
    return texels;
}

static int update_mesh(gr_painter *p, const gr_gadget_state *state, gr_error *err)
{
    bool same = p->densities;
    for (int i = 0; i < GR_MAX_CONTROLS; i++) {
        same &= p->shown[i] == state->shown[i];
        p->shown[i] = state->shown[i];
    }
    if (same)
        return 0;
    free(p->densities);
    p->densities = gr_gadget_assemble(&p->mesh, &p->places, p->gadget, state, err) < 0
                       ? NULL
                       : measure_densities(&p->mesh, p->gadget->body->textures, err);
    return p->densities ? 0 : -1;
}

static float pixels_per_metre(const gr_camera *camera, gr_vec3 point)
{
    return camera->fx / (gr_length(point) + 1e-6f);
}

/* Moves each vertex to the halving of its texture that has about a texel to a pixel. The halvings
 * follow each other in the list, so a triangle passes through those between its corners'. */
static void choose_levels(gr_painter *p, const gr_camera *camera)
{
    for (size_t i = 0; i < p->placed.vertex_count; i++) {
        gr_vertex *vertex = &p->placed.vertices[i];
        if (!vertex->texture)
            continue;
        float texels = p->densities[i] / pixels_per_metre(camera, vertex->position);
        for (int level = 1; texels > 1.2f && level < LEVELS && p->textures[vertex->texture].pixels;
             level++) {
            vertex->texture++;
            texels /= 2;
        }
    }
}

static int draw_screens(gr_painter *p, const gr_shot *shot, gr_error *err)
{
    const struct gr_gadget_body *body = p->gadget->body;
    for (size_t i = 0; i < body->part_count; i++) {
        const gadget_part *part = &body->parts[i];
        if (!part->shows)
            continue;
        int picture = gr_driven_choice(&part->texture, shot->state);
        gr_pose pose = gr_pose_chain(shot->pose, p->places.poses[i]);
        if (gr_screen_draw(&p->textures[part->screen - 1], part, &pose, shot,
                           picture ? &p->textures[picture - 1] : NULL, err) < 0)
            return -1;
    }
    return 0;
}

static int draw_halo(gr_painter *p, const gr_shot *shot, gr_error *err)
{
    const struct gr_gadget_body *body = p->gadget->body;
    gr_vec3 glows[MAX_PARTS], all = {0};
    for (size_t i = 0; i < body->part_count; i++)
        all = gr_add(all, glows[i] = gr_driven_at(&body->parts[i].glow, shot->state));
    float radius = HALO * body->scale * pixels_per_metre(shot->camera, shot->pose.origin);
    if (gr_length(all) == 0)
        return 0;
    return gr_halo_add(&p->frame, p->places.owners, glows, GR_CLAMP(radius, 0.5f, 40.0f), err);
}

const gr_frame *gr_painter_draw(gr_painter *painter, const gr_shot *shot, gr_error *err)
{
    gr_gadget_state start = gr_gadget_start(painter->gadget);
    gr_lighting studio = gr_studio_lighting();
    gr_shot full = *shot;
    full.state = shot->state ? shot->state : &start;
    const gr_camera *camera = shot->camera;
    gr_frame *frame = &painter->frame;
    if (frame->color.width != camera->width || frame->color.height != camera->height) {
        gr_frame_free(frame);
        if (gr_frame_new(frame, camera->width, camera->height, err) < 0)
            return NULL;
    }
    if (update_mesh(painter, full.state, err) < 0 || draw_screens(painter, &full, err) < 0 ||
        gr_mesh_place(&painter->placed, &painter->mesh, &shot->pose, err) < 0)
        return NULL;
    choose_levels(painter, camera);
    if (gr_lens_draw(painter->lens, frame, camera, &painter->placed, painter->textures,
                     shot->lighting ? shot->lighting : &studio, err) < 0)
        return NULL;
    return draw_halo(painter, &full, err) < 0 ? NULL : frame;
}

int gr_painter_foreground(gr_painter *painter, const gr_image **out, gr_error *err)
{
    const struct gr_gadget_body *body = painter->gadget->body;
    const gr_frame *frame = &painter->frame;
    bool has_scenery = false;
    for (size_t i = 0; i < body->part_count; i++)
        has_scenery |= body->parts[i].scenery;
    *out = has_scenery ? &painter->foreground : &frame->color;
    if (!has_scenery)
        return 0;
    gr_image_free(&painter->foreground);
    if (gr_image_copy(&painter->foreground, &frame->color, err) < 0)
        return -1;
    for (size_t i = 0, area = gr_image_area(&frame->color); i < area; i++)
        if (frame->depth.values[i] > 0 &&
            body->parts[painter->places.owners[frame->triangles[i]]].scenery)
            painter->foreground.pixels[4 * i + 3] = 0;
    return 0;
}
