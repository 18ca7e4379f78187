/* Row by row, each column has a height of filled pixels, and the best rectangle that ends on the
 * row is the largest under that skyline. */
#include "warp.h"

#include <stdlib.h>

typedef struct {
    gr_print *prints;
    int count;
    gr_columns columns;
    int *heights, *stack;
    gr_warp_kernels kernels;
} cropper;

static void raise_skyline(cropper *c, const gr_canvas *canvas, int y)
{
    float down = gr_canvas_down(canvas, y + 0.5);
    for (int x = 0; x < canvas->width; x += GR_STRIP) {
        gr_rays rays = gr_rays_at(&c->columns, down, x, canvas->width);
        bool filled[GR_STRIP] = {0};
        gr_strip strip;
        for (int p = 0, holes = 1; p < c->count && holes; p++) {
            if (!gr_place_meets(c->prints[p].place, (gr_rect){x, y, rays.count, 1},
                                canvas->width) ||
                !c->kernels.warp(&strip, &c->prints[p], &rays, false))
                continue;
            holes = 0;
            for (int i = 0; i < rays.count; i++)
                holes += !(filled[i] |= strip.weight[i] > 0);
        }
        for (int i = 0; i < rays.count; i++)
            c->heights[x + i] = filled[i] ? c->heights[x + i] + 1 : 0;
    }
}

/* `heights` has a 0 after the last column. */
static void improve(gr_rect *best, cropper *c, int width, int y)
{
    for (int x = 0, top = 0; x <= width; c->stack[top++] = x++)
        while (top && c->heights[c->stack[top - 1]] >= c->heights[x]) {
            int height = c->heights[c->stack[--top]], left = top ? c->stack[top - 1] + 1 : 0;
            if ((x - left) * height > best->width * best->height)
                *best = (gr_rect){left, y + 1 - height, x - left, height};
        }
}

static int crop(cropper *c, gr_canvas *canvas, const gr_mosaic *mosaic, gr_error *err)
{
    for (int i = 0; i < mosaic->count; i++) {
        const gr_pano_frame *frame = &mosaic->frames[i];
        if (frame->fate == GR_FRAME_USED)
            c->prints[c->count++] =
                gr_print_make(canvas, mosaic, i, (gr_image){frame->width, frame->height, 3, NULL});
    }
    gr_rect best = {0};
    for (int y = 0; y < canvas->height; y++) {
        raise_skyline(c, canvas, y);
        improve(&best, c, canvas->width, y);
    }
    if (!best.width)
        return gr_fail(err, "nothing is left after cropping");
    canvas->wraps &= best.width == canvas->width;
    canvas->origin[0] -= best.x;
    canvas->origin[1] -= best.y;
    canvas->width = best.width;
    canvas->height = best.height;
    return 0;
}

int gr_canvas_crop(gr_canvas *canvas, const gr_mosaic *mosaic, gr_error *err)
{
    size_t columns = (size_t)canvas->width + 1;
    cropper c = {gr_alloc((size_t)mosaic->count, sizeof(gr_print), err),
                 .heights = gr_alloc(columns, sizeof(int), err),
                 .stack = gr_alloc(columns, sizeof(int), err), .kernels = gr_warp_kernels_best()};
    bool ready = c.prints && c.heights && c.stack &&
                 gr_columns_new(&c.columns, canvas, 0.5, 1, canvas->width, err) == 0;
    int rc = ready ? crop(&c, canvas, mosaic, err) : -1;
    free(c.prints);
    free(c.heights);
    free(c.stack);
    free(c.columns.across);
    return rc;
}
