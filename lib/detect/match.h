/* COCO's greedy matching, within one label of one frame. Up to 64 matchings run side by side, each
 * with a bit of its own in the masks. */
#ifndef GRABAR_DETECT_MATCH_H
#define GRABAR_DETECT_MATCH_H

#include <grabar/detect.h>

typedef struct {
    const gr_box *boxes;
    int count;
} gr_box_run;

/* Takes the boxes of a label from the front of `rest`. */
static inline gr_box_run gr_take_label(gr_box_run *rest, int label)
{
    gr_box_run run = {rest->boxes, 0};
    while (run.count < rest->count && run.boxes[run.count].label == label)
        run.count++;
    *rest = (gr_box_run){run.boxes + run.count, rest->count - run.count};
    return run;
}

/* The lowest label in either, or -1 when both are empty. */
static inline int gr_next_label(gr_box_run a, gr_box_run b)
{
    if (!a.count || !b.count)
        return a.count ? a.boxes->label : b.count ? b.boxes->label : -1;
    return GR_MIN(a.boxes->label, b.boxes->label);
}

static inline gr_box_run gr_boxes_of(const gr_box_series *series, size_t frame)
{
    return (gr_box_run){series->frames[frame].boxes, series->frames[frame].count};
}

/* For each true box. */
typedef struct {
    double iou; /* with the current detection */
    uint64_t ignored, taken;
} gr_candidate;

/* Sets each `iou`, and returns the highest. With a crowd it is the share of the detection that lies
 * on it. */
double gr_measure_overlaps(gr_candidate *candidates, const gr_box *detection, gr_box_run truth);
/* Takes the free box that overlaps most, and an ignored one only if no other will do. Returns its
 * index, or -1. */
int gr_take_best(gr_candidate *candidates, gr_box_run truth, double least, uint64_t bit);

#endif
