/* Peaks of a score, in place and in scale, to a fraction of a pixel and of a level. */
#include "stages.h"

#include "base/tasks.h"

#include <stdlib.h>
#include <string.h>

static inline float score_at(const gr_level *level, int x, int y)
{
    ptrdiff_t at = (ptrdiff_t)y * level->stride + x;
    return level->response ? level->response[at] : (float)level->corners[at];
}

typedef struct {
    gr_vec2 at;
    float score;
} summit;

/* Of the parabola through three scores at -1, 0 and 1. */
static float vertex(float before, float middle, float after)
{
    float bend = 2 * middle - before - after;
    return bend > 0 ? GR_CLAMP((after - before) / (2 * bend), -0.5f, 0.5f) : 0;
}

/* The top of the quadratic through 3x3 scores; on a ridge, that of each axis by itself. */
static summit climb(const gr_level *level, int x, int y)
{
    float s[9];
    for (int i = 0; i < 9; i++)
        s[i] = score_at(level, x + i % 3 - 1, y + i / 3 - 1);
    float dx = (s[5] - s[3]) / 2, dy = (s[7] - s[1]) / 2;
    float xx = s[3] + s[5] - 2 * s[4], yy = s[1] + s[7] - 2 * s[4];
    float xy = (s[0] + s[8] - s[2] - s[6]) / 4, determinant = xx * yy - xy * xy;
    gr_vec2 top = {xy * dy - yy * dx, xy * dx - xx * dy};
    if (xx < 0 && GR_MAX(fabsf(top.x), fabsf(top.y)) < 0.75f * determinant)
        top = (gr_vec2){top.x / determinant, top.y / determinant};
    else
        top = (gr_vec2){vertex(s[3], s[4], s[5]), vertex(s[1], s[4], s[7])};
    return (summit){{(float)x + top.x, (float)y + top.y}, s[4] + (dx * top.x + dy * top.y) / 2};
}

gr_vec2 gr_peak_centre(const gr_level *level, int x, int y)
{
    return climb(level, x, y).at;
}

/* The highest pixel of another level within about a pixel of the peak. */
static summit rival_in(const gr_level *other, const gr_level *level, gr_vec2 peak)
{
    gr_vec2 at = gr_picture_to_level(other, gr_level_to_picture(level, peak));
    int side = other->width < level->width ? 2 : 3;
    int left = (int)(at.x + 1 - (float)side / 2), top = (int)(at.y + 1 - (float)side / 2);
    summit best = {.score = -INFINITY};
    for (int y = top; y < top + side; y++)
        for (int x = left; x < left + side; x++)
            if (score_at(other, x, y) > best.score)
                best = (summit){{(float)x, (float)y}, score_at(other, x, y)};
    return best;
}

/* BRISK's stand-in for a level below the first: the corner score of 5 neighbours in 8. */
static float fine_corner_score(const gr_level *level, gr_vec2 at)
{
    static const int sine[8] = {0, 1, 1, 1, 0, -1, -1, -1};
    const uint8_t *centre = level->pixels + (ptrdiff_t)at.y * level->stride + (int)at.x;
    int ring[12], best = 0;
    for (int i = 0; i < 12; i++)
        ring[i] = centre[sine[i % 8] * level->stride + sine[(i + 2) % 8]] - *centre;
    for (int start = 0; start < 8; start++) {
        int low = 255, high = -255;
        for (int i = start; i < start + 5; i++) {
            low = GR_MIN(low, ring[i]);
            high = GR_MAX(high, ring[i]);
        }
        best = GR_MAX(best, GR_MAX(low, -high));
    }
    return (float)best;
}

/* False if a neighbouring level has a higher score there. The last level is only a neighbour. */
static bool place_in_scale(gr_peak *peak, const gr_stack *stack)
{
    const gr_level *level = &stack->levels[peak->level];
    bool first = peak->level == 0;
    if (peak->level + 1 == stack->count)
        return false;
    summit above = rival_in(level + 1, level, peak->at);
    if (above.score > peak->strength)
        return false;
    summit below = first ? (summit){0} : rival_in(level - 1, level, peak->at);
    if (below.score >= peak->strength)
        return false;
    if (first)
        below.score = level->response ? above.score : fine_corner_score(level, peak->at);

    float shift = vertex(below.score, peak->strength, above.score);
    summit own = climb(level, (int)peak->at.x, (int)peak->at.y);
    peak->at = own.at;
    peak->strength = level->response ? sqrtf(GR_MAX(own.score, 0)) : own.score;
    if (first && shift <= 0) {
        peak->scale *= 1 + shift / 4;
        return true;
    }
    const gr_level *other = shift > 0 ? level + 1 : level - 1;
    gr_vec2 toward = shift > 0 ? above.at : below.at;
    toward = gr_peak_centre(other, (int)toward.x, (int)toward.y);
    toward = gr_picture_to_level(level, gr_level_to_picture(other, toward));
    peak->at.x += fabsf(shift) * (toward.x - own.at.x);
    peak->at.y += fabsf(shift) * (toward.y - own.at.y);
    peak->scale += fabsf(shift) * (other->scale - level->scale);
    return true;
}

typedef struct {
    int level, top, bottom;
    gr_peaks found;
} band;

typedef struct {
    const gr_stack *stack;
    gr_scan scan;
    band *bands;
} scanning;

static int scan_band(void *context, int index, int thread, gr_error *err)
{
    (void)thread;
    const scanning *job = context;
    band *b = &job->bands[index];
    const gr_level *level = &job->stack->levels[b->level];
    int (*row_peaks)(uint16_t *, const gr_level *, int, float) = GR_BEST(gr_row_peaks);
    uint16_t columns[GR_MAX_SIDE / 2 + 2]; /* peaks never touch */
    gr_peaks found = {0};
    int rc = 0;
    for (int y = b->top; y < b->bottom; y++) {
        int count = row_peaks(columns, level, y, job->scan.floor);
        rc = gr_reserve(&found.items, &found.capacity, found.count + (size_t)GR_MAX(count, 256),
                        sizeof *found.items, err);
        if (rc < 0)
            break;
        for (int i = 0; i < count; i++) {
            gr_peak *peak = &found.items[found.count];
            *peak = (gr_peak){{(float)columns[i], (float)y},
                              level->scale,
                              score_at(level, columns[i], y),
                              b->level,
                              0};
            found.count += !job->scan.in_scale || place_in_scale(peak, job->stack);
        }
    }
    b->found = found;
    return rc;
}

static int append(gr_peaks *peaks, const band *b, gr_error *err)
{
    if (gr_reserve(&peaks->items, &peaks->capacity, peaks->count + b->found.count + 1,
                   sizeof *peaks->items, err) < 0)
        return -1;
    memcpy(peaks->items + peaks->count, b->found.items, b->found.count * sizeof *peaks->items);
    peaks->count += b->found.count;
    return 0;
}

int gr_peaks_scan(gr_peaks *peaks, const gr_stack *stack, gr_scan scan, gr_pool *pool,
                  gr_error *err)
{
    int most = scan.count * GR_DIV_UP(stack->levels[scan.first].height, GR_BAND_ROWS);
    scanning job = {stack, scan, gr_alloc((size_t)most, sizeof *job.bands, err)};
    if (!job.bands)
        return -1;
    int count = 0;
    for (int i = scan.first; i < scan.first + scan.count; i++) {
        int end = stack->levels[i].height - stack->levels[i].margin;
        for (int top = stack->levels[i].margin; top < end; top += GR_BAND_ROWS)
            job.bands[count++] = (band){.level = i, top, GR_MIN(top + GR_BAND_ROWS, end)};
    }
    int rc = gr_pool_try(pool, count, scan_band, &job, err);
    for (int i = 0; i < count; i++) {
        rc = rc < 0 ? rc : append(peaks, &job.bands[i], err);
        free(job.bands[i].found.items);
    }
    free(job.bands);
    return rc;
}
