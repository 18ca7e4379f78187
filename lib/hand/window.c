/* Seen through this window, every grasp has about one place, size and direction, so a small net
 * spends nothing on learning the others, and a distant hand gets all of its pixels. */
#include "window.h"

#include <math.h>

enum { SAMPLES_ACROSS = 96, ROUNDS = 4 };

#define HAND_SHARE 0.36f /* of the disc that the window encloses */
#define ARM_REACH 2.0f   /* in radii of that disc */
#define MARGIN 1.12f     /* around the overlap */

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
