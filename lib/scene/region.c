#include "region.h"

#include <grabar/visibility.h>

#include <stdlib.h>

/* The columns that are left when the widest gap is taken out, which may cross the seam. */
static void span_columns(int *left, int *right, const gr_color *merged, int width, bool wraps)
{
    int first = 0, last = width - 1;
    while (!merged[first].a)
        first++;
    while (!merged[last].a)
        last--;
    *left = first;
    *right = last + 1;
    for (int x = first, gap = 0; wraps && x <= last; x++) {
        if (merged[x].a && width - gap < *right - *left) {
            *left = x;
            *right = x + width - gap;
        }
        gap = merged[x].a ? 0 : gap + 1;
    }
}

/* Adds a row's bits to those of its columns, and says whether anything shows in it. */
static bool merge_row(uint32_t *restrict merged, const uint8_t *rgba, int width)
{
    uint32_t any = 0;
    for (int x = 0; x < width; x++) {
        uint32_t pixel;
        memcpy(&pixel, rgba + 4 * (size_t)x, sizeof pixel);
        merged[x] |= pixel;
        any |= pixel;
    }
    gr_color color;
    memcpy(&color, &any, sizeof color);
    return color.a;
}

int gr_object_region(gr_rect *box, const gr_image *object, bool wraps, int margin, gr_error *err)
{
    *box = (gr_rect){0};
    void *merged = gr_alloc((size_t)object->width, sizeof(gr_color), err);
    if (!merged)
        return -1;
    int top = object->height, bottom = 0, left, right;
    for (int y = 0; y < object->height; y++)
        if (merge_row(merged, gr_image_at(object, 0, y), object->width)) {
            top = GR_MIN(top, y);
            bottom = y + 1;
        }
    if (bottom) {
        span_columns(&left, &right, merged, object->width, wraps);
        box->x = (wraps ? left - margin : GR_MAX(left - margin, 0)) & -GR_VISIBILITY_GRID;
        box->y = GR_MAX(top - margin, 0) & -GR_VISIBILITY_GRID;
        box->width = (wraps ? right + margin : GR_MIN(right + margin, object->width)) - box->x;
        box->height = GR_MIN(bottom + margin, object->height) - box->y;
    }
    free(merged);
    return 0;
}

int gr_region_copy(gr_image *out, const gr_image *in, gr_rect box, gr_error *err)
{
    if (gr_image_new(out, box.width, box.height, in->channels, err) < 0)
        return -1;
    for (int x = 0, count; x < box.width; x += count) {
        int column = gr_wrap_column(box.x + x, in->width);
        count = GR_MIN(box.width - x, in->width - column);
        for (int y = 0; y < box.height; y++)
            memcpy(gr_image_at(out, x, y), gr_image_at(in, column, box.y + y),
                   (size_t)count * (size_t)in->channels);
    }
    return 0;
}

void gr_region_paste(gr_image *frame, const gr_image *part, gr_rect box)
{
    int width = GR_MIN(box.width, frame->width), first = (box.width - width) / 2;
    for (int x = first, count; x < first + width; x += count) {
        int column = gr_wrap_column(box.x + x, frame->width);
        count = GR_MIN(first + width - x, frame->width - column);
        for (int y = 0; y < box.height; y++)
            memcpy(gr_image_at(frame, column, box.y + y), gr_image_at(part, x, y),
                   (size_t)count * (size_t)frame->channels);
    }
}
