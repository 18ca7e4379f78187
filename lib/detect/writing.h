/* Shared by the writers of JSON. They print as they go, as an hour's tree would take gigabytes. */
#ifndef GRABAR_DETECT_WRITING_H
#define GRABAR_DETECT_WRITING_H

#include "base/draft.h"

#include <grabar/text.h>
#include <grabar/trails.h>

enum { GR_FLOAT_DIGITS = 7, GR_DOUBLE_DIGITS = 15 };

/* Each writes `before`, such as ",\"score\":", and then the value. */
void gr_write_number(FILE *file, const char *before, double number, int digits);
void gr_write_text(FILE *file, const char *before, const char *text);
void gr_write_numbers(FILE *file, const char *before, const double *numbers, int count, int digits);
void gr_write_color(FILE *file, const char *before, gr_color color);

/* A list. */
void gr_write_trails(FILE *file, const gr_trails *trails, const gr_study *study);
/* Closes a draft of JSON and gives its tree, or NULL if memory ran out. */
cJSON *gr_draft_json(gr_draft *draft);

#endif
