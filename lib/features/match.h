/* The search for each descriptor's two nearest in another set. */
#ifndef GRABAR_FEATURES_MATCH_H
#define GRABAR_FEATURES_MATCH_H

#include <grabar/features.h>

#include "base/dispatch.h"

/* Distances are in bits, or for KAZE squared. */
typedef struct {
    int index, best, second;
} gr_nearest;

/* A corner is often found at several scales. Those are not each other's rivals, or the ratio test
 * would throw out the best corners. */
static inline void gr_nearest_offer(gr_nearest *nearest, const gr_keypoint *points, int index,
                                    int distance)
{
    if (distance >= nearest->second)
        return;
    bool rival = nearest->index >= 0;
    if (rival) {
        const gr_keypoint *p = &points[index], *q = &points[nearest->index];
        float x = p->x - q->x, y = p->y - q->y;
        rival = x * x + y * y > 9 * p->scale * q->scale;
    }
    if (rival)
        nearest->second = GR_MAX(nearest->best, distance);
    if (distance < nearest->best)
        *nearest = (gr_nearest){index, distance, nearest->second};
}

enum { GR_SEARCH_BLOCK = 128, GR_SEARCH_ROWS = 4 };

/* `blocks` holds b's descriptors in blocks of GR_SEARCH_BLOCK. A block has every descriptor's
 * first part, then every second part, and so on: nibbles as bytes, or for KAZE numbers as floats.
 */
typedef struct {
    const gr_features *a, *b;
    const void *blocks;
    gr_nearest *nearest; /* for each of a, and up to a multiple of GR_SEARCH_ROWS */
} gr_search;

/* Offers all of b to points `from` to `to` of a. `from` is a multiple of GR_SEARCH_ROWS. */
GR_DECLARE_ISAS(void, gr_search_bits, (const gr_search *search, int from, int to));
GR_DECLARE_ISAS(void, gr_search_numbers, (const gr_search *search, int from, int to));
/* Offers some of b to one point of a. */
GR_DECLARE_ISAS(void, gr_search_among,
                (const gr_search *search, int point, const int *others, int count));

#endif
