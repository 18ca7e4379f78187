/* BRISK (Leutenegger, Chli and Siegwart, 2011): corners that are peaks in scale too, described by
 * rings of smoothed samples. Distant pairs of them give the direction, and near pairs the bits. */
#include "stages.h"

#include <stdlib.h>

static const gr_pyramid_plan PLAN = {
    .levels = 8, .per_octave = 2, .ratio = 1.5f, .margin = 12, .corners = true};
static const float FAINTEST = 6;       /* grey levels */
static const float LONG_PAIR = 13.67f; /* the paper's, in pixels at scale 1 */

/* Each sample is smoothed in proportion to the gaps of its ring. */
static void place_rings(gr_brisk_pattern *pattern)
{
    static const struct {
        int count;
        float radius;
    } rings[] = {{1, 0}, {10, 4.1f}, {14, 6.9f}, {15, 10.5f}, {20, 15.3f}};
    int next = 0;
    for (size_t ring = 0; ring < GR_COUNT(rings); ring++) {
        float radius = rings[ring].radius, gap = 2 * GR_PI / (float)rings[ring].count;
        for (int i = 0; i < rings[ring].count; i++, next++) {
            pattern->points[next].x = radius * cosf(gap * (float)i);
            pattern->points[next].y = radius * sinf(gap * (float)i);
            pattern->points[next].reach = ring ? 1.3f * radius * sinf(gap / 2) : 1.1f;
        }
    }
}

static int by_value(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

static void pair_up(gr_brisk_pattern *pattern)
{
    int near[GR_BRISK_POINTS * GR_BRISK_POINTS / 2]; /* the length, and then the two points */
    size_t count = 0;
    for (int i = 0; i < GR_BRISK_POINTS; i++)
        for (int j = 0; j < GR_BRISK_POINTS; j++) {
            float x = pattern->points[i].x - pattern->points[j].x;
            float y = pattern->points[i].y - pattern->points[j].y, squared = x * x + y * y;
            if (squared > LONG_PAIR * LONG_PAIR) {
                pattern->points[i].gradient.x += x / squared;
                pattern->points[i].gradient.y += y / squared;
            } else if (i < j) {
                near[count++] = (int)(16 * squared) << 16 | i << 8 | j;
            }
        }
    qsort(near, count, sizeof *near, by_value);
    for (int test = 0; test < GR_BRISK_TESTS; test++) {
        pattern->tests[test][0] = (uint8_t)(near[test] >> 8);
        pattern->tests[test][1] = (uint8_t)near[test];
    }
}

/* The sums may wrap around: their differences are still right. */
static uint32_t *sum_pixels(const gr_level *level, gr_error *err)
{
    size_t width = (size_t)level->width, stride = width + 2;
    uint32_t *sums = gr_alloc(stride * (size_t)(level->height + 2), sizeof *sums, err);
    for (size_t y = 0; sums && y < (size_t)level->height; y++) {
        const uint8_t *pixels = level->pixels + y * width;
        uint32_t *above = sums + y * stride + 1, sum = 0;
        for (size_t x = 0; x < width; x++) {
            sum += pixels[x];
            above[stride + x] = above[x] + sum;
        }
    }
    return sums;
}

int gr_detect_brisk(gr_features *out, gr_detection *work, gr_error *err)
{
    gr_stack *stack = &work->stack;
    gr_peaks *peaks = &work->peaks;
    if (gr_pyramid_build(stack, work->image, &PLAN, work->pool, err) < 0 ||
        gr_peaks_scan(peaks, stack, (gr_scan){0, stack->count, FAINTEST, true}, work->pool, err) <
            0 ||
        gr_peaks_spread(peaks, stack, work->max_points, err) < 0)
        return -1;
    uint32_t *sums = sum_pixels(&stack->levels[0], err);
    if (!sums)
        return -1;
    gr_brisk_pattern pattern = {.width = out->width, .height = out->height, .sums = sums};
    place_rings(&pattern);
    pair_up(&pattern);
    int rc =
        gr_peaks_describe(out, peaks, stack, GR_BEST(gr_describe_brisk), &pattern, work->pool, err);
    free(sums);
    return rc;
}
