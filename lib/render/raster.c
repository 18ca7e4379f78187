/* Projects a mesh, sorts its triangles into bands, and hands the bands to the kernel. */
#include "raster.h"

#include <stdlib.h>
#include <string.h>

#define NEAREST_Z 0.01f

typedef struct {
    void *items;
    size_t capacity;
} scratch;

struct gr_raster {
    gr_isa isa;
    scratch varyings, corners, triangles, band_ends, members, nearness, owners;
};

static void *room(scratch *memory, size_t count, size_t size, gr_error *err)
{
    if (gr_reserve(&memory->items, &memory->capacity, count + 1, size, err) < 0)
        return NULL;
    return memory->items;
}

int gr_frame_new(gr_frame *out, int width, int height, gr_error *err)
{
    *out = (gr_frame){0};
    if (gr_image_new(&out->color, width, height, 4, err) == 0 &&
        gr_map_new(&out->depth, width, height, err) == 0)
        out->triangles = gr_alloc(gr_image_area(&out->color), sizeof *out->triangles, err);
    if (out->triangles)
        return 0;
    gr_frame_free(out);
    return -1;
}

void gr_frame_free(gr_frame *frame)
{
    if (!frame)
        return;
    gr_image_free(&frame->color);
    gr_map_free(&frame->depth);
    free(frame->triangles);
    *frame = (gr_frame){0};
}

gr_raster *gr_raster_new(gr_error *err)
{
    gr_raster *raster = gr_alloc(1, sizeof *raster, err);
    if (raster)
        raster->isa = gr_isa_best();
    return raster;
}

void gr_raster_free(gr_raster *raster)
{
    if (!raster)
        return;
    const scratch all[] = {raster->varyings, raster->corners,  raster->triangles, raster->band_ends,
                           raster->members,  raster->nearness, raster->owners};
    for (size_t i = 0; i < GR_COUNT(all); i++)
        free(all[i].items);
    free(raster);
}

gr_varyings *gr_raster_varyings(gr_raster *raster, const gr_mesh *mesh, gr_error *err)
{
    return room(&raster->varyings, mesh->vertex_count, sizeof(gr_varyings), err);
}

/* Corners hold column, row and nearness. Returns false for a triangle that cannot be seen. */
static bool set_up(screen_triangle *out, gr_vec3 a, gr_vec3 b, gr_vec3 c, const gr_camera *camera,
                   bool front_only)
{
    gr_vec3 ab = gr_sub(b, a), ac = gr_sub(c, a);
    float area = ab.x * ac.y - ab.y * ac.x;
    if (!((front_only ? -area : fabsf(area)) > 1e-6f))
        return false;
    gr_vec3 low = gr_lowest(a, gr_lowest(b, c)), high = gr_highest(a, gr_highest(b, c));
    /* Samples lie within 3/8 of their pixel's centre. */
    low = gr_highest(gr_add(low, gr_v3(0.62f, 0.62f, 0)), gr_v3(0, 0, 0));
    high = gr_lowest(gr_add(high, gr_v3(0.38f, 0.38f, 0)),
                     gr_v3((float)camera->width - 0.002f, (float)camera->height - 0.002f, 0));
    if (low.z <= 0 || high.x < 0 || high.y < 0 || low.x >= (float)camera->width ||
        low.y >= (float)camera->height)
        return false;
    float inverse = 1 / area;
    *out = (screen_triangle){a.x,
                             a.y,
                             {ac.y * inverse, -ab.y * inverse},
                             {-ac.x * inverse, ab.x * inverse},
                             {a.z, b.z, c.z},
                             .left = (int)low.x,
                             .right = (int)high.x,
                             .top = (int)low.y,
                             .bottom = (int)high.y};
    return out->left <= out->right && out->top <= out->bottom;
}

static int project(gr_raster *raster, const gr_camera *camera, const gr_mesh *mesh, size_t *count,
                   gr_error *err)
{
    gr_vec3 *corners = room(&raster->corners, mesh->vertex_count, sizeof *corners, err);
    screen_triangle *out = room(&raster->triangles, mesh->triangle_count, sizeof *out, err);
    if (!corners || !out)
        return -1;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        corners[i] = gr_camera_project(camera, mesh->vertices[i].position);
        corners[i].z = corners[i].z < NEAREST_Z ? 0 : 1 / corners[i].z;
    }
    size_t seen = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *at = mesh->triangles[i].corners;
        if (set_up(&out[seen], corners[at[0]], corners[at[1]], corners[at[2]], camera,
                   mesh->closed))
            out[seen++].index = (uint32_t)i;
    }
    *count = seen;
    return 0;
}

/* A counting sort: band b's members end at band_ends[b], where those of the next begin. */
static int sort_into_bands(gr_raster *raster, size_t count, int bands, gr_error *err)
{
    const screen_triangle *triangles = raster->triangles.items;
    size_t *ends = room(&raster->band_ends, (size_t)bands + 1, sizeof *ends, err);
    if (!ends)
        return -1;
    memset(ends, 0, ((size_t)bands + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        for (int band = triangles[i].top / BAND_ROWS; band <= triangles[i].bottom / BAND_ROWS;
             band++)
            ends[band + 1]++;
    for (int band = 0; band < bands; band++)
        ends[band + 1] += ends[band];
    uint32_t *members = room(&raster->members, ends[bands], sizeof *members, err);
    if (!members)
        return -1;
    for (size_t i = 0; i < count; i++)
        for (int band = triangles[i].top / BAND_ROWS; band <= triangles[i].bottom / BAND_ROWS;
             band++)
            members[ends[band]++] = (uint32_t)i;
    return 0;
}

int gr_raster_draw(gr_raster *raster, gr_frame *frame, const gr_camera *camera, const gr_mesh *mesh,
                   gr_shader *shader, const void *context, gr_error *err)
{
    int bands = GR_DIV_UP(camera->height, BAND_ROWS);
    raster_band band = {.stride = (camera->width + ROW_SLACK) * SAMPLES,
                        .mesh = mesh,
                        .varyings = raster->varyings.items,
                        .shader = shader,
                        .context = context,
                        .frame = frame};
    size_t count, samples = (size_t)band.stride * BAND_ROWS;
    band.nearness = room(&raster->nearness, samples, sizeof *band.nearness, err);
    band.owners = room(&raster->owners, samples, sizeof *band.owners, err);
    if (!band.nearness || !band.owners || project(raster, camera, mesh, &count, err) < 0 ||
        sort_into_bands(raster, count, bands, err) < 0)
        return -1;
    memset(band.nearness, 0, samples * sizeof *band.nearness);
    band.triangles = raster->triangles.items;
    const size_t *ends = raster->band_ends.items;
    for (int i = 0; i < bands; i++) {
        size_t first = i ? ends[i - 1] : 0;
        band.top = i * BAND_ROWS;
        band.rows = GR_MIN(BAND_ROWS, camera->height - band.top);
        band.members = (const uint32_t *)raster->members.items + first;
        band.member_count = ends[i] - first;
        GR_FOR_ISA(gr_raster_band, raster->isa)(&band);
    }
    return 0;
}

int gr_raster_draw_lit(gr_raster *raster, gr_frame *frame, const gr_camera *camera,
                       const gr_mesh *mesh, const gr_image *textures, const gr_lighting *lighting,
                       gr_error *err)
{
    gr_varyings *varyings = gr_raster_varyings(raster, mesh, err);
    if (!varyings)
        return -1;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const gr_vertex *v = &mesh->vertices[i];
        gr_vec3 ray = gr_unit(v->position);
        varyings[i] =
            (gr_varyings){{v->normal.x, v->normal.y, v->normal.z, v->color.x, v->color.y,
                           v->color.z, v->u, v->v, v->gloss, (float)v->texture, ray.x, ray.y}};
    }
    lit_context context = {lighting, textures};
    return gr_raster_draw(raster, frame, camera, mesh, GR_FOR_ISA(gr_shade_lit, raster->isa),
                          &context, err);
}
