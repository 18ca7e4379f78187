#ifndef GRABAR_SCORE_TABLE_H
#define GRABAR_SCORE_TABLE_H

#include "cli.h"

#include <grabar/score.h>

/* Puts the name of a group, or after the last group "all", and gives that tally. */
const gr_tally *gr_start_score_row(gr_table *table, const gr_scoreboard *board, size_t row);
void gr_score_cell(gr_table *table, double value, bool with_sign);

/* Prints a row per group and one for all, then the paired comparison if there is one. */
int gr_print_scores(const gr_scoreboard *board, const char *group_heading, gr_error *err);

int gr_print_survey(const gr_survey *survey, gr_error *err);

#endif
