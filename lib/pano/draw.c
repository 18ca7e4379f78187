/* Drawing the picture a tile at a time, so that nothing but the picture itself has its size. */
#include "sketch.h"

#include <stdlib.h>
#include <string.h>

enum { TILE_ROWS = 16 };

/* Frames that are drawn smaller than this are shrunk first, as bilinear sampling would alias. */
#define SHRUNK 0.7

const char *const gr_pano_blend_names[] = {"seams", "feather", "median", "opacity", NULL};

typedef struct {
    int *near;          /* the prints that meet the tile */
    int count, leading; /* past the leading ones, prints only fill holes */
    bool *owns;
    gr_strip strips[GR_MOST_IN_MEDIAN];
} desk;

typedef struct {
    const gr_mosaic *mosaic;
    const gr_canvas *canvas;
    const gr_pano_look *look;
    gr_album *shrunk;
    gr_print *prints;
    int count;
    gr_sketch sketch;
    gr_image *out;
    gr_columns columns;
    gr_warp_kernels kernels;
} painter;

gr_print gr_print_make(const gr_canvas *canvas, const gr_mosaic *mosaic, int frame,
                       gr_image picture)
{
    const gr_pano_frame *f = &mosaic->frames[frame];
    gr_print print = {frame, picture, .place = gr_frame_place(canvas, f), .gain = {1, 1, 1}};
    gr_mat3 from_ray = gr_mat3_times(
        gr_mat3_diagonal((double)picture.width / f->width, (double)picture.height / f->height, 1),
        gr_mat3_inverse(gr_frame_to_ray(canvas, f)));
    const double *m = from_ray.m;
    double size = sqrt(m[6] * m[6] + m[7] * m[7] + m[8] * m[8]);
    for (int i = 0; i < 9; i++)
        print.from_ray[i] = (float)(m[i] / size);
    return print;
}

static int shrink(void *context, int index, int thread, gr_error *err)
{
    (void)thread;
    painter *p = context;
    gr_print *print = &p->prints[index];
    gr_image small;
    if (gr_image_resized(&small, &print->picture, NULL,
                         (int)ceil(print->picture.width * p->canvas->scale),
                         (int)ceil(print->picture.height * p->canvas->scale), err) < 0)
        return -1;
    bool failed = gr_album_put(p->shrunk, index, &small, err) < 0;
    gr_image_free(&small);
    if (!failed)
        *print = gr_print_make(p->canvas, p->mosaic, print->frame, gr_album_get(p->shrunk, index));
    return failed ? -1 : 0;
}

static void find_near(desk *d, const painter *p, gr_rect tile)
{
    bool seams = p->look->blend == GR_BLEND_SEAMS;
    memset(d->owns, !seams, (size_t)p->count);
    if (seams)
        gr_sketch_find_owners(&p->sketch, tile, d->owns);
    d->count = 0;
    for (int owners = 1; owners >= 0; owners--) {
        for (int i = 0; i < p->count; i++)
            if (d->owns[i] == owners && gr_place_meets(p->prints[i].place, tile, p->canvas->width))
                d->near[d->count++] = i;
        d->leading = owners ? d->count : d->leading;
    }
}

static bool has_holes(const gr_strip *sum, int count)
{
    int holes = 0;
    for (int i = 0; i < count; i++)
        holes += sum->weight[i] == 0;
    return holes;
}

/* Of too many frames, an even choice over time is taken, and more only if that leaves holes. */
static void take_median(gr_strip *sum, desk *d, const painter *p, const gr_rays *rays)
{
    int stride = GR_DIV_UP(d->count, GR_MOST_IN_MEDIAN);
    for (int first = 0; first < stride && has_holes(sum, rays->count); first++) {
        int taken = 0;
        gr_strip middle;
        for (int i = first; i < d->count; i += stride)
            taken += p->kernels.warp(&d->strips[taken], &p->prints[d->near[i]], rays, false);
        p->kernels.median(&middle, d->strips, taken, rays->count);
        for (int i = 0; first && i < rays->count; i++)
            middle.weight[i] *= sum->weight[i] == 0;
        p->kernels.add(sum, &middle, 0, rays->count);
    }
}

static void add_prints(gr_strip *sum, desk *d, const painter *p, const gr_rays *rays, int x, int y)
{
    float opacity = p->look->blend == GR_BLEND_OPACITY ? GR_CLAMP(p->look->opacity, 1e-3f, 1) : 0;
    for (int i = 0; i < d->count && (i < d->leading || has_holes(sum, rays->count)); i++) {
        if (!p->kernels.warp(d->strips, &p->prints[d->near[i]], rays, false))
            continue;
        if (p->look->blend == GR_BLEND_SEAMS)
            gr_sketch_apply(&p->sketch, d->near[i], d->strips, x, y, rays->count);
        p->kernels.add(sum, d->strips, opacity, rays->count);
    }
}

static int draw_band(void *context, int band, int thread, gr_error *err)
{
    (void)thread;
    const painter *p = context;
    desk *d = gr_alloc_aligned(1, sizeof *d + (size_t)p->count * (sizeof(int) + sizeof(bool)), err);
    if (!d)
        return -1;
    d->near = (int *)(d + 1);
    d->owns = (bool *)(d->near + p->count);
    int top = band * TILE_ROWS, rows = GR_MIN(TILE_ROWS, p->out->height - top);
    for (int x = 0; x < p->out->width; x += GR_STRIP) {
        find_near(d, p, (gr_rect){x, top, GR_MIN(GR_STRIP, p->out->width - x), rows});
        for (int y = top; y < top + rows; y++) {
            float down = gr_canvas_down(p->canvas, y + 0.5);
            gr_rays rays = gr_rays_at(&p->columns, down, x, p->out->width);
            gr_strip sum = {0};
            if (p->look->blend == GR_BLEND_MEDIAN)
                take_median(&sum, d, p, &rays);
            else
                add_prints(&sum, d, p, &rays, x, y);
            p->kernels.store(gr_image_at(p->out, x, y), p->out->channels, &sum, rays.count);
        }
    }
    free(d);
    return 0;
}

static int prepare_blend(painter *p, const gr_crew *crew, gr_error *err)
{
    if (p->look->blend == GR_BLEND_OPACITY)
        return 0;
    if (gr_sketch_new(&p->sketch, p->prints, p->count, p->canvas, crew, err) < 0 ||
        gr_sketch_equalise(&p->sketch, err) < 0)
        return -1;
    if (p->look->blend != GR_BLEND_SEAMS)
        return 0;
    int base = 0;
    while (base + 1 < p->count && p->prints[base].frame < p->mosaic->base)
        base++;
    return gr_sketch_cut(&p->sketch, base, crew, err) < 0 ? -1
                                                          : gr_sketch_blend(&p->sketch, crew, err);
}

static int paint(painter *p, const gr_crew *crew, gr_error *err)
{
    int width = p->canvas->width, height = p->canvas->height;
    p->kernels = gr_warp_kernels_best();
    bool failed =
        (p->canvas->scale < SHRUNK && (!(p->shrunk = gr_album_new(err)) ||
                                       gr_crew_run(crew, "shrinking", p->count, shrink, p, err))) ||
        prepare_blend(p, crew, err) || gr_columns_new(&p->columns, p->canvas, 0.5, 1, width, err) ||
        gr_image_new(p->out, width, height, p->look->transparent ? 4 : 3, err) ||
        gr_crew_run(crew, "drawing", GR_DIV_UP(height, TILE_ROWS), draw_band, p, err);
    free(p->columns.across);
    gr_sketch_free(&p->sketch);
    gr_album_free(p->shrunk);
    if (failed)
        gr_image_free(p->out);
    return failed ? -1 : 0;
}

/* A frame that the canvas does not show is left out. */
static int add_print(painter *p, gr_album *album, int frame, gr_error *err)
{
    gr_image picture = gr_album_get(album, frame);
    if (!picture.pixels)
        return gr_fail(err, "the frame '%s' is missing", gr_frame_name(&p->mosaic->frames[frame]));
    p->prints[p->count] = gr_print_make(p->canvas, p->mosaic, frame, picture);
    p->count += p->prints[p->count].place.width > 0;
    return 0;
}

int gr_pano_draw(gr_image *out, const gr_mosaic *mosaic, const gr_canvas *canvas, gr_album *album,
                 const gr_pano_look *look, gr_pool *pool, gr_pano_watch watch, gr_error *err)
{
    *out = (gr_image){0};
    painter p = {mosaic, canvas, look,
                 .prints = gr_alloc((size_t)mosaic->count, sizeof(gr_print), err), .out = out};
    int rc = p.prints ? 0 : -1;
    for (int i = 0; rc == 0 && i < mosaic->count; i++)
        if (mosaic->frames[i].fate == GR_FRAME_USED)
            rc = add_print(&p, album, i, err);
    if (rc == 0)
        rc = p.count ? paint(&p, &(gr_crew){pool, watch}, err)
                     : gr_fail(err, "the canvas shows no frame");
    free(p.prints);
    return rc;
}
