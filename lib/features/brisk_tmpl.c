/* BRISK's direction and descriptor. Samples are exact means over squares of the whole picture. */
#include "lanes.h"

/* A side of a square: a first pixel in part, whole ones, and a last in part. */
typedef struct {
    vi cuts[4];
    vf shares[3], length;
} span;

/* One that leaves the picture is cut short, but keeps a pixel of it. */
INLINE span span_of(vf middle, vf reach, int size)
{
    vf from = vf_within(middle - reach, 0, (float)size - 1);
    vf to = vf_within(middle + reach, 1, (float)size);
    vi first = vf_truncate(from), last = vf_truncate(to);
    return (span){{first, first + 1, last, last + 1},
                  {vi_to_float(first + 1) - from, vf_splat(1), to - vi_to_float(last)},
                  to - from};
}

INLINE vf square_mean(const gr_brisk_pattern *pattern, vxy at, vf reach)
{
    span across = span_of(at.x, reach, pattern->width);
    span down = span_of(at.y, reach, pattern->height);
    vu above[3] = {0};
    vf sum = {0};
    UNROLL
    for (int y = 0; y < 4; y++) {
        vu sums[4];
        UNROLL
        for (int x = 0; x < 4; x++)
            sums[x] = vu_gather(pattern->sums,
                                4 * (down.cuts[y] * (pattern->width + 2) + across.cuts[x]));
        UNROLL
        for (int x = 0; x < 3; x++) {
            vu strip = sums[x + 1] - sums[x];
            if (y > 0)
                sum += vi_to_float((vi)(strip - above[x])) * across.shares[x] * down.shares[y - 1];
            above[x] = strip;
        }
    }
    return sum / (across.length * down.length);
}

static void sample_rings(vf values[GR_BRISK_POINTS], const gr_brisk_pattern *pattern, vxy origin,
                         vxy axis, vf scale)
{
    axis = (vxy){axis.x * scale, axis.y * scale};
    for (int i = 0; i < GR_BRISK_POINTS; i++)
        values[i] =
            square_mean(pattern, place_in(origin, axis, pattern->points[i].x, pattern->points[i].y),
                        scale * pattern->points[i].reach);
}

void ISA(gr_describe_brisk)(gr_batch *batch, const void *context)
{
    const gr_brisk_pattern *pattern = context;
    gr_vec2 step = batch->level->step;
    for (int lane = 0; lane < GR_BATCH; lane += LANES) {
        vxy at = batch_points(batch, lane), gradient = {{0}, {0}};
        vxy origin = {(at.x + 0.5f) * step.x, (at.y + 0.5f) * step.y};
        vf scale = vf_load(batch->scale + lane) * step.x, values[GR_BRISK_POINTS];
        sample_rings(values, pattern, origin, (vxy){vf_splat(1), {0}}, scale);
        for (int i = 0; i < GR_BRISK_POINTS; i++) {
            gradient.x += values[i] * pattern->points[i].gradient.x;
            gradient.y += values[i] * pattern->points[i].gradient.y;
        }
        batch_set_axis(batch, lane, gradient);
        sample_rings(values, pattern, origin, unit_of(gradient), scale);
        vu bits = {0};
        for (int test = 0; test < GR_BRISK_TESTS; test++)
            bits = batch_add_bit(batch, lane, test, bits,
                                 values[pattern->tests[test][0]] < values[pattern->tests[test][1]]);
    }
}
