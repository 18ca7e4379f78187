/* Scoring scene classes. grabar-odsc(1) defines the measures. */
#ifndef GRABAR_CONFUSION_H
#define GRABAR_CONFUSION_H

#include <grabar/classes.h>

/* Of a confusion matrix, what the measures need: by id, the sums of its rows and columns, and its
 * diagonal. {0} is empty. */
typedef struct {
    int64_t truth[GR_CLASS_IDS], predicted[GR_CLASS_IDS], agreed[GR_CLASS_IDS];
} gr_confusion;

/* Counts two one-channel pictures of one size, but for the pixels whose truth is `ignored` (which
 * may be negative) or is `count` or more. Returns how many those were. */
int64_t gr_confusion_count(gr_confusion *to, const gr_image *truth, const gr_image *predicted,
                           int count, int ignored);
void gr_confusion_add(gr_confusion *to, const gr_confusion *more);

/* Each is NaN if there is nothing to divide by. The mean is over the ids below `count`, other than
 * `ignored`, that are in the truth or the prediction. */
double gr_confusion_iou(const gr_confusion *confusion, int id);
double gr_confusion_miou(const gr_confusion *confusion, int count, int ignored);
double gr_confusion_accuracy(const gr_confusion *confusion);

#endif
