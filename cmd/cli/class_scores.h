/* grabar-odsc's scores of scene classes. Each tally of the scoreboard keeps a gr_confusion. */
#ifndef GRABAR_CLI_CLASS_SCORES_H
#define GRABAR_CLI_CLASS_SCORES_H

#include <grabar/confusion.h>
#include <grabar/score.h>

/* Which ids count. */
typedef struct {
    gr_classes classes; /* empty if they have no names: every id but 255 is then one */
    int ignored;        /* or negative */
} gr_class_rules;

typedef struct {
    gr_class_rules rules;
    gr_confusion confusion;
    int64_t left_out; /* pixels */
} gr_class_score;

/* What `asked` leaves open is taken from the sample's JSON. */
int gr_score_classes(gr_class_score *out, const gr_class_rules *asked, gr_sample *sample,
                     gr_error *err);

typedef struct {
    gr_class_rules rules; /* of the first sample, and of all */
    int64_t left_out;
} gr_class_report;

/* It is made on first use. */
gr_confusion *gr_tally_confusion(gr_tally *tally, gr_error *err);
/* Those of the first samples become the report's, and later ones must agree. */
int gr_class_report_take_rules(gr_class_report *report, const gr_scoreboard *board,
                               const gr_class_rules *rules, gr_error *err);
/* `group` may be NULL. */
int gr_class_report_add(gr_class_report *report, gr_scoreboard *board, const char *group,
                        const gr_class_score *score, gr_error *err);
/* Adds to gr_scoreboard_json's result, which it takes; NULL when out of memory. */
cJSON *gr_class_report_json(cJSON *json, const gr_class_report *report, const gr_scoreboard *board);
int gr_class_report_print(const gr_class_report *report, const gr_scoreboard *board,
                          const char *group_heading, gr_error *err);
void gr_class_csv_row(FILE *file, bool with_header, const char *key, const char *group,
                      const gr_class_score *score);

#endif
