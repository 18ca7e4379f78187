#include <grabar/window.h>

#include <math.h>

#define ALIASING_STEP 1.6f

/* The frame's pixels for each of the view's. */
static float step_of(gr_window window, const gr_image *view)
{
    return window.side / sqrtf((float)gr_image_area(view));
}

gr_warp gr_window_warp(gr_window window, const gr_image *view)
{
    float step = step_of(window, view), cosine = step * cosf(window.angle),
          sine = step * sinf(window.angle);
    float mirror = window.flip ? -1 : 1, x = (float)view->width / 2, y = (float)view->height / 2;
    gr_warp warp = {.m = {mirror * cosine, -sine, 0, mirror * sine, cosine, 0}};
    warp.m[2] = window.x - warp.m[0] * x - warp.m[1] * y;
    warp.m[5] = window.y - warp.m[3] * x - warp.m[4] * y;
    return warp;
}

/* The part of the frame under the view; at least a pixel. */
static gr_rect footprint(gr_window window, const gr_image *view, const gr_image *frame)
{
    gr_warp warp = gr_window_warp(window, view);
    const float *m = warp.m, width = (float)view->width / 2 + 1,
                height = (float)view->height / 2 + 1;
    float across = fabsf(m[0]) * width + fabsf(m[1]) * height,
          down = fabsf(m[3]) * width + fabsf(m[4]) * height;
    int left = GR_CLAMP((int)(window.x - across), 0, frame->width - 1),
        top = GR_CLAMP((int)(window.y - down), 0, frame->height - 1);
    return (gr_rect){left, top,
                     GR_CLAMP((int)(window.x + across) + 1, left + 1, frame->width) - left,
                     GR_CLAMP((int)(window.y + down) + 1, top + 1, frame->height) - top};
}

int gr_window_show(gr_image *view, const gr_image *frame, gr_window window, gr_warp how,
                   gr_error *err)
{
    float step = step_of(window, view);
    gr_rect part = {0, 0, frame->width, frame->height};
    gr_image small = *frame;
    if (!how.nearest && step > ALIASING_STEP) {
        part = how.reflect ? part : footprint(window, view, frame);
        if (gr_image_resized(&small, frame, &part, (int)ceilf((float)part.width / step),
                             (int)ceilf((float)part.height / step), err) < 0)
            return -1;
    }
    window.x -= (float)part.x;
    window.y -= (float)part.y;
    gr_warp warp = gr_window_warp(window, view);
    for (int i = 0; i < 3; i++) {
        how.m[i] = warp.m[i] * (float)small.width / (float)part.width;
        how.m[3 + i] = warp.m[3 + i] * (float)small.height / (float)part.height;
    }
    gr_image_warp(view, &small, &how);
    if (small.pixels != frame->pixels)
        gr_image_free(&small);
    return 0;
}

static gr_warp inverse(gr_warp warp)
{
    const float *m = warp.m, scale = 1 / (m[0] * m[4] - m[1] * m[3]);
    float a = m[4] * scale, b = -m[1] * scale, c = -m[3] * scale, d = m[0] * scale;
    return (gr_warp){.m = {a, b, -a * m[2] - b * m[5], c, d, -c * m[2] - d * m[5]}};
}

int gr_window_add(gr_image *frame, const gr_image *view, gr_window window, gr_error *err)
{
    gr_rect part = footprint(window, view, frame);
    gr_image change;
    if (gr_image_new(&change, part.width, part.height, 1, err) < 0)
        return -1;
    window.x -= (float)part.x;
    window.y -= (float)part.y;
    gr_warp back = inverse(gr_window_warp(window, view));
    back.fill.r = 128;
    gr_image_warp(&change, view, &back);
    for (int y = 0; y < part.height; y++) {
        uint8_t *restrict to = gr_image_at(frame, part.x, part.y + y);
        const uint8_t *restrict from = gr_image_at(&change, 0, y);
        for (int x = 0; x < part.width; x++)
            to[x] = (uint8_t)GR_CLAMP(to[x] + from[x] - 128, 0, 255);
    }
    gr_image_free(&change);
    return 0;
}
