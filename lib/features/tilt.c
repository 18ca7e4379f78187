/* No descriptor here survives a change of viewpoint much over 55 degrees. As in ASIFT (Morel and
 * Yu, 2009), one picture is squashed as if seen from aside, in each of several directions. */
#include "tilt.h"

#include "ties.h"

#include <stdlib.h>

/* The descriptors bridge the rest, which reaches to about 75 degrees. */
static const float SQUASH = 2.5f;
enum { DIRECTIONS = 8 };

/* Turns the picture by `angle`, and then narrows it. `to_view` takes its points there. */
static int look_from_aside(gr_image *view, gr_homography *to_view, const gr_image *grey,
                           float angle, gr_error *err)
{
    float c = cosf(angle), s = sinf(angle), w = (float)grey->width, h = (float)grey->height;
    int width = (int)(fabsf(c) * w + fabsf(s) * h), height = (int)(fabsf(s) * w + fabsf(c) * h);
    gr_warp warp = {.m = {c, -s, (w - c * (float)width + s * (float)height) / 2, s, c,
                          (h - s * (float)width - c * (float)height) / 2},
                    .fill = {.r = 128}};
    gr_image turned;
    *view = (gr_image){0};
    if (gr_image_new(&turned, width, height, 1, err) < 0)
        return -1;
    gr_image_warp(&turned, grey, &warp);
    int rc = gr_image_new(view, (int)ceilf((float)width / SQUASH), height, 1, err);
    if (rc == 0)
        rc = gr_image_resize(view, &turned, NULL, err);
    gr_image_free(&turned);
    if (rc < 0)
        return -1;
    const float *m = warp.m;
    double k = (double)width / view->width;
    gr_homography from_view = {{k * m[0], m[1], m[2] + (k * m[0] + m[1] - 1) / 2, k * m[3], m[4],
                                m[5] + (k * m[3] + m[4] - 1) / 2, 0, 0, 1}};
    *to_view = gr_homography_inverse(&from_view);
    return 0;
}

/* Turns an alignment of a view into one of its picture, and with `swapped` also reverses it. */
static int undo_view(gr_alignment *alignment, const gr_homography *to_view, bool swapped,
                     const gr_features *a, const gr_features *b, float threshold, gr_error *err)
{
    gr_homography from_view = gr_homography_inverse(to_view);
    gr_homography map = gr_homography_chain(&alignment->homography, to_view);
    map = swapped ? gr_homography_inverse(&map) : map;
    for (int i = 0; i < alignment->inliers.count; i++) {
        gr_match *m = &alignment->inliers.items[i];
        gr_vec2 own = gr_homography_point(&from_view, m->a.x, m->a.y);
        *m = (gr_match){swapped ? m->b : own, swapped ? own : m->b, -1, -1, m->ratio};
    }
    gr_ties ties;
    int rc = gr_ties_make(&ties, &alignment->inliers, a, b, err);
    gr_alignment_free(alignment);
    if (rc == 0)
        rc = gr_alignment_make(alignment, &map, &ties, a, b, threshold, err);
    free(ties.items);
    return rc;
}

typedef struct {
    gr_image greys[2];
    const gr_features *features[2];
    const gr_feature_options *options;
    gr_pool *pool;
} tilting;

static int try_view(gr_alignment *best, const tilting *job, int side, float angle, gr_error *err)
{
    gr_image view;
    gr_homography to_view;
    gr_features features = {0};
    gr_alignment found = {0};
    int rc = look_from_aside(&view, &to_view, &job->greys[side], angle, err);
    if (rc == 0)
        rc = gr_features_find(&features, &view, job->options, job->pool, err);
    if (rc == 0)
        rc = gr_align_features(&found, &features, job->features[!side], NULL, job->options,
                               job->pool, err);
    if (rc == 0 && found.overlaps)
        rc = undo_view(&found, &to_view, side, job->features[0], job->features[1],
                       job->options->threshold, err);
    gr_alignment_keep_better(best, &found);
    gr_features_free(&features);
    gr_image_free(&view);
    return rc;
}

/* A long strip would fill little of the square that it turns in. */
static bool can_tilt(const gr_image *image)
{
    return GR_MAX(image->width, image->height) <=
           GR_MIN(4 * GR_MIN(image->width, image->height), 4096);
}

int gr_align_tilted(gr_alignment *out, gr_feature_view a, gr_feature_view b,
                    const gr_feature_options *options, gr_pool *pool, gr_error *err)
{
    *out = (gr_alignment){.homography = GR_NO_MOTION};
    tilting job = {.features = {a.features, b.features}, .options = options, .pool = pool};
    const gr_image *images[2] = {a.image, b.image};
    int rc = 0;
    for (int side = 0; side < 2 && rc == 0; side++) {
        rc = gr_image_new(&job.greys[side], images[side]->width, images[side]->height, 1, err);
        if (rc == 0)
            gr_image_convert(&job.greys[side], images[side]);
    }
    for (int i = 0; i < 2 * DIRECTIONS && rc == 0 && !gr_alignment_is_ample(out); i++) {
        int side = i % 2, direction = i / 2;
        if (can_tilt(images[side]))
            rc = try_view(out, &job, side, GR_PI * (float)direction / DIRECTIONS, err);
    }
    gr_image_free(&job.greys[0]);
    gr_image_free(&job.greys[1]);
    if (rc < 0)
        gr_alignment_free(out);
    return rc;
}
