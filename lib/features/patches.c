#include "patches.h"

#include "cells.h"
#include "options.h"
#include "ties.h"

#include <stdlib.h>

enum { MOST_PATCHES = 40 * GR_BATCH, CELLS = 2048, FEWEST_INLIERS = 12 };
static const float LEAST_LIKENESS = 0.8f;

typedef struct {
    gr_feature_view a, b;
    const gr_feature_options *options;
    gr_pool *pool;
    gr_stack stacks[2];
    const gr_level *level_a, *level_b;
    gr_homography map;
    int count;
    gr_match matches[MOST_PATCHES];
} comparing;

static const gr_level *level_nearest(const gr_stack *stack, float scale)
{
    const gr_level *level = stack->levels;
    while (level + 1 < stack->levels + stack->count &&
           level[0].scale * level[1].scale < scale * scale)
        level++;
    return level;
}

/* Levels at which both pictures show the inliers at one size, `scale` times the coarser picture's.
 */
static void choose_levels(comparing *job, const gr_matches *inliers, float scale)
{
    float log_zoom = 0;
    for (int i = 0; i < inliers->count; i++) {
        gr_local_map near = gr_homography_near(&job->map, inliers->items[i].a);
        log_zoom += logf(fabsf(near.xx * near.yy - near.xy * near.yx) + 1e-6f) /
                    (float)(2 * inliers->count);
    }
    job->level_a = level_nearest(&job->stacks[0], scale * expf(GR_MAX(-log_zoom, 0)));
    job->level_b = level_nearest(&job->stacks[1], scale * expf(GR_MAX(log_zoom, 0)));
}

/* The best of a's points that both pictures show, and no two at one place. */
static void choose_points(comparing *job)
{
    const gr_features *a = job->a.features, *b = job->b.features;
    gr_cells cells = gr_cells_make(a->width, a->height, CELLS);
    bool taken[CELLS] = {0};
    job->count = 0;
    for (int i = 0; i < a->count && job->count < MOST_PATCHES; i++) {
        gr_vec2 at = {a->points[i].x, a->points[i].y};
        gr_local_map near = gr_homography_near(&job->map, at);
        float reach = GR_PATCH_RADIUS * job->level_a->scale;
        float stretch = GR_MAX(fabsf(near.xx) + fabsf(near.xy), fabsf(near.yx) + fabsf(near.yy));
        bool *cell = &taken[gr_cell_of(&cells, at)];
        if (*cell || !near.ahead || !gr_in_frame(at, a->width, a->height, reach) ||
            !gr_in_frame(near.to, b->width, b->height, reach * stretch))
            continue;
        *cell = true;
        job->matches[job->count++] = (gr_match){at, near.to, -1, -1, 1};
    }
}

static void slide_batch(void *context, int task, int thread)
{
    (void)thread;
    comparing *job = context;
    gr_match *matches = job->matches + (ptrdiff_t)task * GR_BATCH;
    int count = GR_MIN(GR_BATCH, job->count - task * GR_BATCH);
    gr_patches p = {.a = job->level_a, .b = job->level_b};
    for (int lane = 0; lane < GR_BATCH; lane++) {
        gr_vec2 at = matches[GR_MIN(lane, count - 1)].a, from = gr_picture_to_level(p.a, at);
        gr_local_map near = gr_homography_near(&job->map, at);
        gr_vec2 to = gr_picture_to_level(p.b, near.to);
        p.ax[lane] = from.x;
        p.ay[lane] = from.y;
        p.bx[lane] = to.x;
        p.by[lane] = to.y;
        p.xx[lane] = near.xx * p.a->step.x / p.b->step.x;
        p.xy[lane] = near.xy * p.a->step.y / p.b->step.x;
        p.yx[lane] = near.yx * p.a->step.x / p.b->step.y;
        p.yy[lane] = near.yy * p.a->step.y / p.b->step.y;
    }
    GR_BEST(gr_slide_patches)(&p);
    for (int lane = 0; lane < count; lane++) {
        matches[lane].b = gr_level_to_picture(p.b, (gr_vec2){p.bx[lane], p.by[lane]});
        matches[lane].ratio = 1 - GR_MIN(p.likeness[lane], 1);
    }
}

/* Fills `out`, and moves the job's homography there if enough patches agree. Gives whether they do.
 */
static int compare(gr_alignment *out, comparing *job, gr_error *err)
{
    choose_points(job);
    gr_pool_run(job->pool, GR_DIV_UP(job->count, GR_BATCH), slide_batch, job);
    gr_matches alike = {0, job->matches};
    for (int i = 0; i < job->count; i++)
        if (job->matches[i].ratio < 1 - LEAST_LIKENESS)
            alike.items[alike.count++] = job->matches[i];
    gr_ties ties;
    if (gr_ties_make(&ties, &alike, job->a.features, job->b.features, err) < 0)
        return -1;
    gr_homography map;
    float threshold = job->options->threshold;
    int rc = gr_ransac_homography(&map, &ties, &job->map, 0, job->options, err);
    for (int round = 0; round < 2 && rc == 0; round++)
        rc = gr_refine_homography(&map, &ties, threshold, MOST_PATCHES, 8, err);
    if (rc == 0)
        rc = gr_alignment_make(out, &map, &ties, job->a.features, job->b.features, threshold, err);
    free(ties.items);
    out->matches = job->count;
    if (rc < 0 || !out->overlaps || out->inliers.count < FEWEST_INLIERS)
        return rc;
    job->map = map;
    return 1;
}

int gr_alignment_refine(gr_alignment *alignment, gr_feature_view a, gr_feature_view b,
                        const gr_feature_options *options, gr_pool *pool, gr_error *err)
{
    gr_feature_options chosen;
    if (gr_feature_options_fill(&chosen, options, err) < 0 || gr_feature_view_check(a, err) < 0 ||
        gr_feature_view_check(b, err) < 0)
        return -1;
    if (!alignment->overlaps)
        return 0;
    const gr_pyramid_plan plan = {.levels = 7, .per_octave = 2, .ratio = 1.414f};
    comparing job = {
        .a = a, .b = b, .options = &chosen, .pool = pool, .map = alignment->homography};
    int rc = gr_pyramid_build(&job.stacks[0], a.image, &plan, pool, err) < 0 ||
                     gr_pyramid_build(&job.stacks[1], b.image, &plan, pool, err) < 0
                 ? -1
                 : 0;
    /* Coarse patches reach further and see through blur. Fine ones are more exact, and take over
     * unless most of them are lost. */
    int held = 0;
    for (int scale = 4; scale >= 1 && rc >= 0; scale /= 2) {
        choose_levels(&job, &alignment->inliers, (float)scale);
        gr_alignment found = {0};
        rc = compare(&found, &job, err);
        if (rc > 0 && found.inliers.count >= held / 2 &&
            found.coverage >= 0.7f * alignment->coverage) {
            held = found.inliers.count;
            gr_alignment_free(alignment);
            *alignment = found;
        } else {
            gr_alignment_free(&found);
            job.map = alignment->homography;
        }
    }
    free(job.stacks[0].memory);
    free(job.stacks[1].memory);
    return rc < 0 ? -1 : held > 0;
}
