#ifndef GRABAR_SCORE_TABLE_H
#define GRABAR_SCORE_TABLE_H

#include <grabar/score.h>

/* Prints a row per group and one for all, then the paired comparison if there is one. */
int gr_print_scores(const gr_scoreboard *board, const char *group_heading, gr_error *err);

int gr_print_survey(const gr_survey *survey, bool json, gr_error *err);

#endif
