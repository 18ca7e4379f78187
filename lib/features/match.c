/* Matching descriptors, everywhere or near where a homography expects them. */
#include "match.h"

#include "base/dispatch.h"
#include "cells.h"
#include "options.h"
#include "ties.h"

#include <stdlib.h>
#include <string.h>

enum { POINTS_PER_TASK = 16 * GR_SEARCH_ROWS, NUMBERS = 64 };

/* Few unrelated descriptors are nearer than this. It stands in for a second best that is further,
 * or missing, as it often is near a prior. */
static const int STRANGER[GR_DETECTOR_COUNT] = {
    [GR_DETECTOR_ORB] = 90,
    [GR_DETECTOR_BRISK] = 160,
    [GR_DETECTOR_AKAZE] = 150,
    [GR_DETECTOR_KAZE] = 140 * 140,
};

typedef struct {
    gr_search search;
    const gr_prior *prior;
    gr_cells cells;
    int *starts, *members; /* b's points, cell by cell */
} matching;

static void *make_blocks(const gr_features *b, gr_error *err)
{
    bool numbers = b->detector == GR_DETECTOR_KAZE;
    size_t parts = numbers ? NUMBERS : 2 * b->descriptor_bytes, size = numbers ? sizeof(float) : 1;
    size_t count = (size_t)b->count, rounded = GR_ROUND_UP(count, GR_SEARCH_BLOCK);
    void *blocks = gr_alloc_aligned(rounded * parts, size, err);
    for (size_t i = 0; blocks && i < rounded; i++) {
        const uint8_t *descriptor = b->descriptors + GR_MIN(i, count - 1) * b->descriptor_bytes;
        size_t at = (i - i % GR_SEARCH_BLOCK) * parts + i % GR_SEARCH_BLOCK;
        for (size_t part = 0; part < parts; part++, at += GR_SEARCH_BLOCK)
            if (numbers)
                ((float *)blocks)[at] = (int8_t)descriptor[part];
            else
                ((uint8_t *)blocks)[at] = descriptor[part / 2] >> part % 2 * 4 & 15;
    }
    return blocks;
}

static void search_everywhere(void *context, int task, int thread)
{
    (void)thread;
    const gr_search *search = context;
    int from = task * POINTS_PER_TASK, to = GR_MIN(from + POINTS_PER_TASK, search->a->count);
    if (search->a->detector == GR_DETECTOR_KAZE)
        GR_BEST(gr_search_numbers)(search, from, to);
    else
        GR_BEST(gr_search_bits)(search, from, to);
}

static gr_vec2 place_of(const gr_keypoint *point)
{
    return (gr_vec2){point->x, point->y};
}

static int sort_into_cells(matching *job, gr_error *err)
{
    const gr_features *b = job->search.b;
    job->cells = gr_cells_make(b->width, b->height, b->count);
    job->starts = gr_alloc(2 * (size_t)b->count + 2, sizeof *job->starts, err);
    if (!job->starts)
        return -1;
    job->members = job->starts + b->count + 2;
    for (int i = 0; i < b->count; i++)
        job->starts[gr_cell_of(&job->cells, place_of(&b->points[i])) + 2]++;
    for (int i = 0; i < b->count; i++)
        job->starts[i + 2] += job->starts[i + 1];
    for (int i = 0; i < b->count; i++)
        job->members[job->starts[gr_cell_of(&job->cells, place_of(&b->points[i])) + 1]++] = i;
    return 0;
}

static void search_near(void *context, int task, int thread)
{
    (void)thread;
    const matching *job = context;
    const gr_features *a = job->search.a, *b = job->search.b;
    void (*among)(const gr_search *, int, const int *, int) = GR_BEST(gr_search_among);
    float radius = job->prior->radius;
    for (int i = task * POINTS_PER_TASK; i < GR_MIN((task + 1) * POINTS_PER_TASK, a->count); i++) {
        gr_vec2 at = gr_homography_point(&job->prior->homography, a->points[i].x, a->points[i].y);
        if (!isfinite(at.x + at.y))
            continue;
        int left = gr_cell_column(&job->cells, at.x - radius);
        int right = gr_cell_column(&job->cells, at.x + radius);
        int last = gr_cell_row(&job->cells, at.y + radius);
        int near[64], count = 0;
        for (int row = gr_cell_row(&job->cells, at.y - radius); row <= last; row++) {
            const int *starts = job->starts + (ptrdiff_t)row * job->cells.columns;
            for (int m = starts[left]; m < starts[right + 1]; m++) {
                near[count] = job->members[m];
                count += gr_squared_gap(place_of(&b->points[near[count]]), at) <= radius * radius;
                if (count == GR_COUNT(near)) {
                    among(&job->search, i, near, count);
                    count = 0;
                }
            }
        }
        among(&job->search, i, near, count);
    }
}

static int by_ratio(const void *first, const void *second)
{
    const gr_match *a = first, *b = second;
    return a->ratio != b->ratio ? (a->ratio > b->ratio) - (a->ratio < b->ratio)
                                : a->index_a - b->index_a;
}

/* Of several that choose one point of b, the nearest keeps it. */
static int collect(gr_matches *out, const gr_search *search, float limit, gr_error *err)
{
    const gr_features *a = search->a, *b = search->b;
    int *owners = gr_alloc((size_t)b->count, sizeof *owners, err); /* from 1 */
    out->items = gr_alloc((size_t)GR_MIN(a->count, b->count), sizeof *out->items, err);
    for (int i = 0; owners && out->items && i < a->count; i++) {
        const gr_nearest *nearest = &search->nearest[i];
        if (nearest->index < 0 || nearest->second == 0)
            continue;
        float ratio = (float)nearest->best / (float)nearest->second;
        ratio = a->detector == GR_DETECTOR_KAZE ? sqrtf(ratio) : ratio;
        int *owner = &owners[nearest->index];
        if (ratio >= limit ||
            (*owner && search->nearest[out->items[*owner - 1].index_a].best <= nearest->best))
            continue;
        *owner = *owner ? *owner : ++out->count;
        out->items[*owner - 1] =
            (gr_match){place_of(&a->points[i]), place_of(&b->points[nearest->index]), i,
                       nearest->index, ratio};
    }
    int rc = owners && out->items ? 0 : -1;
    free(owners);
    if (rc == 0)
        qsort(out->items, (size_t)out->count, sizeof *out->items, by_ratio);
    return rc;
}

int gr_features_match(gr_matches *out, const gr_features *a, const gr_features *b,
                      const gr_prior *prior, const gr_feature_options *options, gr_pool *pool,
                      gr_error *err)
{
    *out = (gr_matches){0};
    gr_feature_options chosen;
    if (gr_feature_options_fill(&chosen, options, err) < 0)
        return -1;
    if (a->count == 0 || b->count == 0)
        return 0;
    if (a->detector != b->detector)
        return gr_fail(err, "points of %s cannot be matched with points of %s",
                       gr_detector_names[a->detector], gr_detector_names[b->detector]);
    if (prior && !(prior->radius > 0))
        return gr_fail(err, "a prior's radius must be over 0 pixels, not %g", prior->radius);
    size_t rows = GR_ROUND_UP((size_t)a->count, GR_SEARCH_ROWS);
    gr_nearest *nearest = gr_alloc(rows, sizeof *nearest, err);
    void *blocks = prior ? NULL : make_blocks(b, err);
    matching job = {.search = {a, b, blocks, nearest}, .prior = prior};
    int rc = -1;
    if (nearest && (prior ? sort_into_cells(&job, err) == 0 : blocks != NULL)) {
        for (size_t i = 0; i < rows; i++)
            nearest[i] = (gr_nearest){-1, STRANGER[a->detector], STRANGER[a->detector]};
        gr_pool_run(pool, GR_DIV_UP(a->count, POINTS_PER_TASK),
                    prior ? search_near : search_everywhere, &job);
        rc = collect(out, &job.search, chosen.ratio, err);
    }
    free(nearest);
    free(blocks);
    free(job.starts);
    if (rc < 0)
        gr_matches_free(out);
    return rc;
}

void gr_matches_free(gr_matches *matches)
{
    if (!matches)
        return;
    free(matches->items);
    *matches = (gr_matches){0};
}
