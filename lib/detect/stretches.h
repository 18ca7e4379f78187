#ifndef GRABAR_DETECT_STRETCHES_H
#define GRABAR_DETECT_STRETCHES_H

#include <grabar/timeline.h>

/* Sets each frame's `faults` from its cells, and lists the worst stretches. */
int gr_find_stretches(gr_timeline *timeline, gr_error *err);

#endif
