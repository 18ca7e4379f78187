#ifndef GRABAR_CLI_TIMELINE_TABLE_H
#define GRABAR_CLI_TIMELINE_TABLE_H

#include <grabar/timeline.h>

/* Prints a row per label and one for all, COCO's figures, and the worst stretches. */
int gr_print_timeline(const gr_timeline_report *report, gr_error *err);

#endif
