/* Seen through this window, every grasp has about one place, size and direction, so a small net
 * spends nothing on learning the others, and a distant hand gets all of its pixels. */
#include "window.h"

#include <math.h>

enum { SAMPLES_ACROSS = 96, ROUNDS = 4 };

#define HAND_SHARE 0.36f /* of the disc that the window encloses */
#define ARM_REACH 2.0f   /* in radii of that disc */
#define MARGIN 1.12f     /* around the overlap */
#define ALIASING_STEP 1.6f

/* A lattice of the frame's pixels. */
typedef struct {
    gr_region hand, object;
    int step;
} survey;

/* Of the hand's pixels in a disc: their number, their mean offset from its centre, and how far they
 * reach along its window's axes. */
typedef struct {
    float area, x, y, reach;
} moments;

static bool holds(gr_region region, int x, int y)
{
    return region.picture && *gr_image_at(region.picture, x, y) & region.bit;
}

static moments measure(const survey *s, gr_window disc, float radius, bool overlap)
{
    moments m = {0};
    const gr_image *frame = s->hand.picture;
    float cosine = cosf(disc.angle), sine = sinf(disc.angle);
    for (int y = GR_MIN(s->step, frame->height) / 2; y < frame->height; y += s->step)
        for (int x = GR_MIN(s->step, frame->width) / 2; x < frame->width; x += s->step) {
            if (!holds(s->hand, x, y) || (overlap && !holds(s->object, x, y)))
                continue;
            float dx = (float)x + 0.5f - disc.x, dy = (float)y + 0.5f - disc.y;
            if (dx * dx + dy * dy > radius * radius)
                continue;
            float reach = GR_MAX(fabsf(cosine * dx + sine * dy), fabsf(cosine * dy - sine * dx));
            m = (moments){m.area + 1, m.x + dx, m.y + dy, GR_MAX(m.reach, reach)};
        }
    float count = GR_MAX(m.area, 1), step = (float)s->step;
    return (moments){m.area * step * step, m.x / count, m.y / count, m.reach + step / 2};
}

static float radius_for(moments hand)
{
    return sqrtf(hand.area / (HAND_SHARE * (float)M_PI));
}

bool gr_window_on_grasp(gr_window *window, gr_region hand, gr_region object)
{
    survey s = {hand, object,
                (int)ceil(sqrt((double)gr_image_area(hand.picture)) / SAMPLES_ACROSS)};
    gr_window w = {0};
    moments whole = measure(&s, w, INFINITY, false), focus = measure(&s, w, INFINITY, true);
    if (whole.area == 0)
        return false;
    bool overlap = focus.area > 0;
    focus = overlap ? focus : whole;
    w = (gr_window){.x = focus.x, .y = focus.y};
    float radius = radius_for(whole);
    for (int i = 0; i < ROUNDS; i++) {
        moments near = measure(&s, w, radius, false);
        radius = radius_for(near);
        w.x = (focus.x + w.x + near.x) / 2;
        w.y = (focus.y + w.y + near.y) / 2;
    }
    moments arm = measure(&s, w, ARM_REACH * radius, false);
    w.angle = atan2f(-arm.x, arm.y);
    w.side = 2 * GR_MAX(radius, MARGIN * measure(&s, w, INFINITY, overlap).reach);
    *window = w;
    return true;
}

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
        if (gr_image_new(&small, (int)ceilf((float)part.width / step),
                         (int)ceilf((float)part.height / step), frame->channels, err) < 0 ||
            gr_image_resize(&small, frame, &part, err) < 0) {
            gr_image_free(&small);
            return -1;
        }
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
