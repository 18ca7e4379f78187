#include "ties.h"

#include "cells.h"

enum { CELLS = 96 };

int gr_ties_make(gr_ties *out, const gr_matches *matches, const gr_features *a,
                 const gr_features *b, gr_error *err)
{
    *out = (gr_ties){.items = gr_alloc((size_t)matches->count, sizeof *out->items, err)};
    if (!out->items)
        return -1;
    gr_cells cells = gr_cells_make(a->width, a->height, CELLS);
    int crowds[CELLS] = {0};
    for (int i = 0; i < matches->count; i++)
        crowds[gr_cell_of(&cells, matches->items[i].a)]++;
    for (; out->count < matches->count; out->count++) {
        gr_match match = matches->items[out->count];
        gr_tie *tie = &out->items[out->count];
        *tie =
            (gr_tie){.match = match, .share = 1 / (float)(1 + crowds[gr_cell_of(&cells, match.a)])};
        tie->blur = 1;
        if (match.index_b < 0)
            continue;
        const gr_keypoint *from = &a->points[match.index_a], *to = &b->points[match.index_b];
        float zoom = to->scale / from->scale, angle = to->angle - from->angle;
        tie->turn = (gr_vec2){zoom * cosf(angle), zoom * sinf(angle)};
        tie->blur = sqrtf((1 + to->scale * to->scale) / 2);
    }
    return 0;
}

bool gr_turns_agree(gr_vec2 first, gr_vec2 second)
{
    float along = first.x * second.x + first.y * second.y;
    float across = first.x * second.y - first.y * second.x;
    float one = first.x * first.x + first.y * first.y;
    float other = second.x * second.x + second.y * second.y;
    return one == 0 || other == 0 ||
           (along > fabsf(across) && GR_MAX(one, other) < 2.5f * 2.5f * GR_MIN(one, other));
}

bool gr_tie_holds(const gr_tie *tie, const gr_homography *map, float threshold)
{
    const float most_stretch = 8;
    gr_local_map near = gr_homography_near(map, tie->match.a);
    if (!near.ahead || !(gr_squared_gap(near.to, tie->match.b) <= threshold * threshold))
        return false;
    float area = near.xx * near.yy - near.xy * near.yx;
    float squares = near.xx * near.xx + near.xy * near.xy + near.yx * near.yx + near.yy * near.yy;
    return squares < (most_stretch + 1 / most_stretch) * area &&
           gr_turns_agree(tie->turn, (gr_vec2){(near.xx + near.yy) / 2, (near.yx - near.xy) / 2});
}
