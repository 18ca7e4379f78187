/* ORB (Rublee, Rabaud, Konolige and Bradski, 2011): FAST corners of a pyramid, ranked by Harris's
 * measure, turned towards their patch's centroid, and described by 256 learned comparisons. */
#include "stages.h"

static const gr_pyramid_plan PLAN = {
    .levels = 9,
    .per_octave = 3,
    .ratio = 1.26f,
    .margin = GR_ORB_RADIUS + 4, /* a pixel for the exact place, and three for the smoothing */
    .corners = true,
    .smooth = true,
};
static const float FAINTEST = 5; /* grey levels */

static void make_disc(gr_orb_disc *disc)
{
    for (int i = 0; i < GR_ORB_DISC; i++) {
        int x = i % 32 - GR_ORB_RADIUS, y = i / 32 - GR_ORB_RADIUS;
        bool inside = x * x + y * y <= GR_ORB_RADIUS * (GR_ORB_RADIUS + 1);
        disc->x[i] = (int16_t)(inside ? x : 0);
        disc->y[i] = (int16_t)(inside ? y : 0);
    }
}

int gr_detect_orb(gr_features *out, gr_detection *work, gr_error *err)
{
    gr_stack *stack = &work->stack;
    gr_peaks *peaks = &work->peaks;
    if (gr_pyramid_build(stack, work->image, &PLAN, work->pool, err) < 0 ||
        gr_peaks_scan(peaks, stack, (gr_scan){0, stack->count, FAINTEST, false}, work->pool, err) <
            0 ||
        gr_peaks_spread(peaks, stack, 2 * work->max_points, err) < 0)
        return -1;
    gr_peaks_rate(peaks, stack, GR_BEST(gr_rate_harris), work->pool);
    if (gr_peaks_spread(peaks, stack, work->max_points, err) < 0)
        return -1;
    for (size_t i = 0; i < peaks->count; i++) {
        gr_peak *peak = &peaks->items[i];
        peak->at = gr_peak_centre(&stack->levels[peak->level], (int)peak->at.x, (int)peak->at.y);
    }
    gr_orb_disc disc;
    make_disc(&disc);
    return gr_peaks_describe(out, peaks, stack, GR_BEST(gr_describe_orb), &disc, work->pool, err);
}
