/* Projects a mesh, sorts its triangles into bands, and hands the bands to the kernel. */
#include "raster.h"

#include "clip.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    void *items;
    size_t capacity;
} scratch;

struct gr_raster {
    gr_isa isa;
    bool fine;
    scratch varyings, corners, triangles, visible, band_ends, members, nearness, owners;
    scratch faces, sources; /* with the pieces of cut triangles, and the triangle of each piece */
};

/* What is drawn: the mesh's vertices and triangles, and then the pieces. */
typedef struct {
    const gr_camera *camera;
    const gr_mesh *mesh;
    const gr_triangle *faces;
    size_t vertex_count, face_count;
    bool is_lit;
} drawing;

static void *room(scratch *memory, size_t count, size_t size, gr_error *err)
{
    if (gr_reserve(&memory->items, &memory->capacity, count + 1, size, err) < 0)
        return NULL;
    return memory->items;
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
    const scratch all[] = {raster->varyings,  raster->corners, raster->triangles, raster->visible,
                           raster->band_ends, raster->members, raster->nearness,  raster->owners,
                           raster->faces,     raster->sources};
    for (size_t i = 0; i < GR_COUNT(all); i++)
        free(all[i].items);
    free(raster);
}

void gr_raster_shade_finely(gr_raster *raster)
{
    raster->fine = true;
}

gr_varyings *gr_raster_varyings(gr_raster *raster, const gr_mesh *mesh, gr_error *err)
{
    return room(&raster->varyings, mesh->vertex_count, sizeof(gr_varyings), err);
}

/* Twice the area, and negative for a triangle that faces the camera. */
static inline float signed_area(gr_vec3 a, gr_vec3 b, gr_vec3 c)
{
    return gr_cross(gr_sub(b, a), gr_sub(c, a)).z;
}

/* Corners hold column, row and nearness. Returns false for a triangle that cannot be seen. */
static bool set_up(screen_triangle *out, gr_vec3 a, gr_vec3 b, gr_vec3 c, const gr_camera *camera)
{
    gr_vec3 low = gr_lowest(a, gr_lowest(b, c)), high = gr_highest(a, gr_highest(b, c));
    gr_vec3 last = {(float)camera->width - 1, (float)camera->height - 1, 0};
    /* Samples lie within 3/8 of their pixel's centre. */
    low = gr_highest(gr_add(low, gr_v3(0.62f, 0.62f, 0)), gr_v3(0, 0, 0));
    high = gr_lowest(gr_add(high, gr_v3(0.38f, 0.38f, 0)), last);
    if (low.z <= 0 || high.x < 0 || high.y < 0 || low.x >= last.x + 1 || low.y >= last.y + 1)
        return false;
    gr_vec3 ab = gr_sub(b, a), ac = gr_sub(c, a);
    float inverse = 1 / signed_area(a, b, c);
    *out = (screen_triangle){a.x,
                             a.y,
                             {ac.y * inverse, -ab.y * inverse},
                             {-ac.x * inverse, ab.x * inverse},
                             b.z,
                             c.z,
                             a.z,
                             (uint16_t)low.x,
                             (uint16_t)high.x,
                             (uint16_t)low.y,
                             (uint16_t)high.y};
    return (out->left <= out->right) & (out->top <= out->bottom);
}

static inline gr_vec3 corner_at(const gr_camera *camera, gr_vec3 point)
{
    gr_vec3 corner = gr_camera_project(camera, point);
    return gr_v3(corner.x, corner.y, 1 / corner.z);
}

static void set_ray(gr_varyings *varyings, gr_vec3 point)
{
    gr_vec3 ray = gr_unit(point);
    varyings->values[LIT_RAY] = ray.x;
    varyings->values[LIT_RAY + 1] = ray.y;
}

static int add_pieces(gr_raster *raster, drawing *d, uint32_t triangle, gr_error *err)
{
    clip_corner polygon[MAX_CLIPPED];
    for (int i = 0; i < 3; i++) {
        uint32_t vertex = d->mesh->triangles[triangle].corners[i];
        polygon[i] = (clip_corner){d->mesh->vertices[vertex].position,
                                   ((gr_varyings *)raster->varyings.items)[vertex]};
    }
    uint32_t count = (uint32_t)gr_clip_triangle(polygon, d->camera);
    uint32_t first = (uint32_t)d->vertex_count;
    size_t faces_most = d->face_count + count, whole = d->mesh->triangle_count;
    gr_vec3 *corners = room(&raster->corners, first + count, sizeof *corners, err);
    gr_varyings *varyings = room(&raster->varyings, first + count, sizeof *varyings, err);
    gr_triangle *faces = room(&raster->faces, faces_most, sizeof *faces, err);
    uint32_t *sources = room(&raster->sources, faces_most - whole, sizeof *sources, err);
    if (!corners || !varyings || !faces || !sources)
        return -1;
    for (uint32_t i = 0; i < count; i++) {
        corners[first + i] = corner_at(d->camera, polygon[i].position);
        varyings[first + i] = polygon[i].varyings;
        if (d->is_lit)
            set_ray(&varyings[first + i], polygon[i].position);
    }
    for (uint32_t i = 2; i < count; i++) {
        sources[d->face_count - whole] = triangle;
        faces[d->face_count++] = (gr_triangle){{first, first + i - 1, first + i}};
    }
    d->vertex_count += count;
    return 0;
}

/* A bit for each side of the view that a point lies beyond. */
static inline unsigned sides_missed(const gr_camera *c, gr_vec3 p)
{
    float x = c->fx * p.x + (c->cx + 1) * p.z, y = c->fy * p.y + (c->cy + 1) * p.z;
    return (unsigned)((x < 0) | (x > (float)(c->width + 1) * p.z) << 1 | (y < 0) << 2 |
                      (y > (float)(c->height + 1) * p.z) << 3 | (p.z < NEAREST_Z) << 4);
}

/* A corner with no nearness keeps its triangle from being drawn whole. */
static int cut_triangles(gr_raster *raster, drawing *d, gr_error *err)
{
    const gr_mesh *mesh = d->mesh;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *at = mesh->triangles[i].corners;
        const gr_vec3 *corners = raster->corners.items;
        if (corners[at[0]].z > 0 && corners[at[1]].z > 0 && corners[at[2]].z > 0)
            continue;
        unsigned missed = ~0U;
        for (int k = 0; k < 3; k++)
            missed &= sides_missed(d->camera, mesh->vertices[at[k]].position);
        if (!missed && add_pieces(raster, d, i, err) < 0)
            return -1;
    }
    if (d->face_count > mesh->triangle_count)
        d->faces = memcpy(raster->faces.items, mesh->triangles,
                          mesh->triangle_count * sizeof *mesh->triangles);
    return 0;
}

static int project(gr_raster *raster, drawing *d, gr_error *err)
{
    const gr_mesh *mesh = d->mesh;
    gr_vec3 *corners = room(&raster->corners, mesh->vertex_count, sizeof *corners, err);
    if (!corners)
        return -1;
    const gr_camera lens = *d->camera;
    float reach = guard_reach(&lens);
    bool is_whole = true;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        gr_vec3 point = mesh->vertices[i].position, corner = corner_at(&lens, point);
        if (!(point.z >= NEAREST_Z && GR_MAX(fabsf(corner.x), fabsf(corner.y)) <= reach)) {
            corner = gr_v3(0, 0, 0);
            is_whole = false;
        }
        corners[i] = corner;
    }
    return is_whole ? 0 : cut_triangles(raster, d, err);
}

/* Sets up the triangles that may be seen, and lists them in `visible`. */
static int select_visible(gr_raster *raster, const drawing *d, size_t *count, gr_error *err)
{
    const gr_vec3 *corners = raster->corners.items;
    const gr_triangle *faces = d->faces;
    screen_triangle *out = room(&raster->triangles, d->face_count, sizeof *out, err);
    uint32_t *visible = room(&raster->visible, d->face_count, sizeof *visible, err);
    if (!out || !visible)
        return -1;
    const gr_camera lens = *d->camera;
    size_t facing = 0, seen = 0;
    float backs = d->mesh->closed ? 0 : 1;
    for (size_t i = 0; i < d->face_count; i++) {
        const uint32_t *at = faces[i].corners;
        float area = signed_area(corners[at[0]], corners[at[1]], corners[at[2]]);
        visible[facing] = (uint32_t)i;
        facing += GR_MAX(-area, backs * area) > 1e-6f;
    }
    for (size_t i = 0; i < facing; i++) {
        uint32_t index = visible[seen] = visible[i];
        const uint32_t *at = faces[index].corners;
        seen += set_up(&out[index], corners[at[0]], corners[at[1]], corners[at[2]], &lens);
    }
    *count = seen;
    return 0;
}

/* A counting sort: band b's members end at band_ends[b], where those of the next begin. */
static int sort_into_bands(gr_raster *raster, size_t count, int bands, gr_error *err)
{
    const screen_triangle *triangles = raster->triangles.items;
    const uint32_t *visible = raster->visible.items;
    size_t *ends = room(&raster->band_ends, (size_t)bands + 1, sizeof *ends, err);
    if (!ends)
        return -1;
    memset(ends, 0, ((size_t)bands + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++) {
        const screen_triangle *t = &triangles[visible[i]];
        for (int band = t->top / BAND_ROWS; band <= t->bottom / BAND_ROWS; band++)
            ends[band + 1]++;
    }
    for (int band = 0; band < bands; band++)
        ends[band + 1] += ends[band];
    uint32_t *members = room(&raster->members, ends[bands], sizeof *members, err);
    if (!members)
        return -1;
    for (size_t i = 0; i < count; i++) {
        const screen_triangle *t = &triangles[visible[i]];
        for (int band = t->top / BAND_ROWS; band <= t->bottom / BAND_ROWS; band++)
            members[ends[band]++] = visible[i];
    }
    return 0;
}

static void name_sources(gr_frame *frame, const uint32_t *sources, size_t first_piece)
{
    for (size_t i = 0, area = gr_image_area(&frame->color); i < area; i++)
        if (frame->depth.values[i] > 0 && frame->triangles[i] >= first_piece)
            frame->triangles[i] = sources[frame->triangles[i] - first_piece];
}

static int draw(gr_raster *raster, gr_frame *frame, drawing d, gr_shader *shader,
                const void *context, gr_error *err)
{
    const gr_camera *camera = d.camera;
    d.faces = d.mesh->triangles;
    d.face_count = d.mesh->triangle_count;
    d.vertex_count = d.mesh->vertex_count;
    if (project(raster, &d, err) < 0)
        return -1;
    int bands = GR_DIV_UP(camera->height, BAND_ROWS);
    raster_band band = {.stride = (camera->width + ROW_SLACK) * SAMPLES,
                        .faces = d.faces,
                        .varyings = raster->varyings.items,
                        .shader = shader,
                        .context = context,
                        .frame = frame,
                        .fine = raster->fine};
    size_t count, samples = (size_t)band.stride * BAND_ROWS;
    band.nearness = room(&raster->nearness, samples, sizeof *band.nearness, err);
    band.owners = room(&raster->owners, samples, sizeof *band.owners, err);
    if (!band.nearness || !band.owners || select_visible(raster, &d, &count, err) < 0 ||
        sort_into_bands(raster, count, bands, err) < 0)
        return -1;
    memset(band.nearness, 0, samples * sizeof *band.nearness);
    memset(band.owners, 0, samples * sizeof *band.owners);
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
    if (d.face_count > d.mesh->triangle_count)
        name_sources(frame, raster->sources.items, d.mesh->triangle_count);
    return 0;
}

int gr_raster_draw(gr_raster *raster, gr_frame *frame, const gr_camera *camera, const gr_mesh *mesh,
                   gr_shader *shader, const void *context, gr_error *err)
{
    return draw(raster, frame, (drawing){.camera = camera, .mesh = mesh}, shader, context, err);
}

int gr_raster_draw_lit(gr_raster *raster, gr_frame *frame, const gr_camera *camera,
                       const gr_mesh *mesh, const gr_image *textures, const gr_lighting *lighting,
                       gr_error *err)
{
    gr_varyings *varyings = gr_raster_varyings(raster, mesh, err);
    if (!varyings)
        return -1;
    lit_context context = {lighting, textures, 0};
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const gr_vertex *v = &mesh->vertices[i];
        context.last_texture = GR_MAX(context.last_texture, v->texture);
        varyings[i] = (gr_varyings){{v->normal.x, v->normal.y, v->normal.z, v->color.x, v->color.y,
                                     v->color.z, v->u, v->v, v->gloss, (float)v->texture}};
        set_ray(&varyings[i], v->position);
    }
    return draw(raster, frame, (drawing){.camera = camera, .mesh = mesh, .is_lit = true},
                GR_FOR_ISA(gr_shade_lit, raster->isa), &context, err);
}
