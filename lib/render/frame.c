#include <grabar/render.h>

#include <stdlib.h>
#include <string.h>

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

void gr_frame_clear(gr_frame *frame)
{
    memset(frame->color.pixels, 0, gr_image_bytes(&frame->color));
    memset(frame->depth.values, 0, gr_image_area(&frame->color) * sizeof *frame->depth.values);
}

int gr_frame_covered_depth(gr_map *out, const gr_frame *frame, gr_error *err)
{
    if (gr_map_new(out, frame->depth.width, frame->depth.height, err) < 0)
        return -1;
    const uint32_t *pixels = (const uint32_t *)frame->color.pixels;
    for (size_t i = 0, area = gr_image_area(&frame->color); i < area; i++) {
        float depth = frame->depth.values[i];
        out->values[i] = pixels[i] >> 31 ? depth : 0;
    }
    return 0;
}
