#include "match.h"

/* The operations and their order are COCO's, so that an IoU on a threshold falls as it does there.
 */
static double overlap(const gr_box *d, const gr_box *t)
{
    double width = GR_MIN(d->width + d->x, t->width + t->x) - GR_MAX(d->x, t->x);
    double height = GR_MIN(d->height + d->y, t->height + t->y) - GR_MAX(d->y, t->y);
    if (width <= 0 || height <= 0)
        return 0;
    double both = width * height, own = d->width * d->height;
    return both / (t->crowd ? own : own + t->width * t->height - both);
}

double gr_measure_overlaps(gr_candidate *candidates, const gr_box *detection, gr_box_run truth)
{
    double highest = 0;
    for (int i = 0; i < truth.count; i++) {
        candidates[i].iou = overlap(detection, &truth.boxes[i]);
        highest = GR_MAX(highest, candidates[i].iou);
    }
    return highest;
}

int gr_take_best(gr_candidate *candidates, gr_box_run truth, double least, uint64_t bit)
{
    least = GR_MIN(least, 1 - 1e-10);
    int best[2] = {-1, -1};
    for (int i = 0; i < truth.count; i++) {
        const gr_candidate *c = &candidates[i];
        int *rival = &best[(c->ignored & bit) != 0];
        if (c->iou >= least && !(c->taken & bit) &&
            (*rival < 0 || c->iou >= candidates[*rival].iou))
            *rival = i;
    }
    int chosen = best[best[0] < 0];
    if (chosen >= 0 && !truth.boxes[chosen].crowd)
        candidates[chosen].taken |= bit;
    return chosen;
}
