/* Whether a homography shows that two pictures overlap. */
#include "ties.h"

#include "cells.h"

#include <stdlib.h>

enum { FEWEST_PLACES = 8, ENOUGH_PLACES = 64, CELLS = 96 };
static const float LEAST_EXTENT = 0.28f; /* of the overlap's */
static const float SAME_PLACE = 8;       /* pixels: nearer matches are one piece of evidence */
static const double FALSE_ALARMS = 1e-3; /* in a pair of unrelated pictures */

static double log_choices(int of, int chosen)
{
    double sum = 0;
    for (int i = 0; i < chosen; i++)
        sum += log((double)(of - i) / (i + 1));
    return sum;
}

/* After Moisan, Moulon and Monasse (2012): any four ties could have made the model, and the other
 * inliers each had to land in a small disc, with the right turn. */
gr_evidence gr_weigh_evidence(const gr_ties *ties, const gr_homography *map, float threshold,
                              float area)
{
    gr_match places[ENOUGH_PLACES];
    int count = 0, rivals = 0;
    for (const gr_tie *tie = ties->items; tie < ties->items + ties->count && count < ENOUGH_PLACES;
         tie++) {
        bool is_new = gr_tie_holds(tie, map, threshold);
        rivals += !is_new;
        for (int i = 0; i < count && is_new; i++)
            is_new = GR_MIN(gr_squared_gap(places[i].a, tie->match.a),
                            gr_squared_gap(places[i].b, tie->match.b)) > SAME_PLACE * SAME_PLACE;
        if (is_new)
            places[count++] = tie->match;
    }
    if (count <= 4)
        return GR_NO_EVIDENCE;
    double chance = 0.5 * GR_MIN(GR_PI * threshold * threshold / area, 1);
    double alarms =
        log_choices(count + rivals, count) + log_choices(count, 4) + (count - 4) * log(chance);
    return count >= FEWEST_PLACES && alarms < log(FALSE_ALARMS) ? GR_BEYOND_CHANCE
                                                                : GR_SOME_EVIDENCE;
}

static bool lands_in(const gr_features *b, const gr_homography *map, gr_vec2 at)
{
    gr_local_map near = gr_homography_near(map, at);
    return near.ahead && gr_in_frame(near.to, b->width, b->height, -0.5f);
}

/* The share of each cell of a that lands in b. */
static void map_overlap(float shares[CELLS], const gr_cells *grid, const gr_homography *map,
                        const gr_features *b)
{
    enum { PROBES = 4 };
    for (int y = 0; y < PROBES * grid->rows; y++)
        for (int x = 0; x < PROBES * grid->columns; x++) {
            gr_vec2 at = {((float)x + 0.5f) / PROBES / grid->density.x,
                          ((float)y + 0.5f) / PROBES / grid->density.y};
            shares[gr_cell_of(grid, at)] += (float)lands_in(b, map, at) / (PROBES * PROBES);
        }
}

static void map_inliers(float shares[CELLS], const gr_cells *grid, const gr_matches *inliers)
{
    for (int i = 0; i < inliers->count; i++)
        shares[gr_cell_of(grid, inliers->items[i].a)] = 1;
}

/* The area of a rectangle of cells, and more than its area for a shape that is hollow or scattered.
 */
static float extent_of(const float shares[CELLS], const gr_cells *grid)
{
    double area = 1e-9, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (int i = 0; i < CELLS; i++) {
        int column = i % grid->columns, row = i / grid->columns;
        area += shares[i];
        x += shares[i] * (float)column;
        y += shares[i] * (float)row;
        xx += shares[i] * (float)(column * column);
        xy += shares[i] * (float)(column * row);
        yy += shares[i] * (float)(row * row);
    }
    double across = 12 * (xx - x * x / area) + area, down = 12 * (yy - y * y / area) + area;
    return (float)pow(across * down - pow(12 * (xy - x * y / area), 2), 0.25);
}

/* A hand or a logo can be the same in two pictures that are not. Then the inliers take up little of
 * the supposed overlap, and the rest of it is full of points that found no match. */
static void judge_spread(gr_alignment *out, const gr_features *a, const gr_features *b)
{
    gr_cells grid = gr_cells_make(a->width, a->height, CELLS);
    float overlap[CELLS] = {0}, covered[CELLS] = {0};
    map_overlap(overlap, &grid, &out->homography, b);
    map_inliers(covered, &grid, &out->inliers);
    float area = 0, covered_area = 0, surplus = 0; /* of the points near inliers over the others */
    for (int i = 0; i < a->count; i++) {
        gr_vec2 at = {a->points[i].x, a->points[i].y};
        if (lands_in(b, &out->homography, at))
            surplus += a->points[i].strength * (2 * covered[gr_cell_of(&grid, at)] - 1);
    }
    for (int i = 0; i < CELLS; i++) {
        covered[i] *= overlap[i];
        area += overlap[i];
        covered_area += covered[i];
    }
    out->overlap = area / (float)(grid.columns * grid.rows);
    out->coverage = area > 0 ? covered_area / area : 0;
    out->overlaps =
        out->inliers.count >= FEWEST_PLACES &&
        (surplus > 0 || extent_of(covered, &grid) > LEAST_EXTENT * extent_of(overlap, &grid));
}

int gr_alignment_make(gr_alignment *out, const gr_homography *map, const gr_ties *ties,
                      const gr_features *a, const gr_features *b, float threshold, gr_error *err)
{
    *out = (gr_alignment){.homography = *map, .matches = ties->count};
    gr_matches *inliers = &out->inliers;
    if (!(inliers->items = gr_alloc((size_t)ties->count, sizeof *inliers->items, err)))
        return -1;
    float squares = 0;
    for (const gr_tie *tie = ties->items; tie < ties->items + ties->count; tie++)
        if (gr_tie_holds(tie, map, threshold)) {
            inliers->items[inliers->count++] = tie->match;
            squares += gr_squared_gap(gr_homography_point(map, tie->match.a.x, tie->match.a.y),
                                      tie->match.b);
        }
    out->error = sqrtf(squares / (float)GR_MAX(inliers->count, 1));
    judge_spread(out, a, b);
    return 0;
}

float gr_alignment_extent(const gr_alignment *alignment, const gr_features *a)
{
    gr_cells grid = gr_cells_make(a->width, a->height, CELLS);
    float covered[CELLS] = {0};
    map_inliers(covered, &grid, &alignment->inliers);
    return extent_of(covered, &grid);
}

void gr_alignment_free(gr_alignment *alignment)
{
    if (!alignment)
        return;
    gr_matches_free(&alignment->inliers);
    *alignment = (gr_alignment){0};
}
