#ifndef GRABAR_DETECT_REPORT_H
#define GRABAR_DETECT_REPORT_H

#include <grabar/timeline.h>

/* How far the boxes of a label moved on the way to this frame, or NaN. Ask in the order of frames
 * and then labels, with one *cursor that starts at 0. `trails` may be NULL. */
float gr_distance_at(const gr_trails *trails, size_t *cursor, size_t frame, int label);

#endif
