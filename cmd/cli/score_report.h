/* All that grabar-odsc reports, whether it was scored or merged from other reports. */
#ifndef GRABAR_CLI_SCORE_REPORT_H
#define GRABAR_CLI_SCORE_REPORT_H

#include "class_scores.h"
#include "cli.h"

#include <grabar/json.h>

/* Those of a sample's layers that are scored, as bits. */
unsigned gr_scored_layers(const gr_sample *sample);
bool gr_scores_hands(unsigned layers);
bool gr_compares_hands(unsigned layers); /* a prediction has its truth */
bool gr_ranks_hands(unsigned layers);    /* there is an ODSC or a hand IoU */
bool gr_scores_classes(unsigned layers);
/* The names are those of two samples or reports. */
int gr_check_same_layers(unsigned a, const char *a_name, unsigned b, const char *b_name,
                         gr_error *err);

/* Whether the value of --group-by, which may be NULL, is a regular expression. */
bool gr_groups_by_pattern(const char *group_by);

enum { GR_MODEL_TEXT = 64 };

/* {0} is empty. */
typedef struct {
    cJSON *settings; /* each option that changes the figures, with its value as a string */
    gr_shard shard;
    char model[GR_MODEL_TEXT]; /* the pred_model of every sample, or "" */
    bool incomplete;           /* samples or shards were skipped */
    unsigned layers;           /* of every sample; 0 if there is none, and under --no-truth */
    gr_scoreboard board;
    gr_class_report classes;
    gr_survey survey;
    /* The hashes of the samples' keys, by which reports are found to overlap. */
    bool keeps_keys;
    uint64_t *keys;
    size_t key_count, key_capacity;
} gr_score_report;

void gr_score_report_free(gr_score_report *report);
/* A report of a shard or of --frames keeps every key. Any other keeps the lowest few hashes. */
int gr_score_report_add_key(gr_score_report *report, uint64_t hash, gr_error *err);
int gr_score_report_print(const gr_cli *cli, gr_score_report *report, bool json, gr_error *err);

/* The member "sums" of a JSON report: the integers that its figures come from. NULL when out of
 * memory. */
cJSON *gr_sums_json(gr_score_report *report);
/* Adds such sums, but for their keys, to a report that has their settings and layers. */
int gr_sums_add(gr_score_report *report, const cJSON *sums, gr_error *err);

/* What the sums say of themselves. The pointers lead into them. */
typedef struct {
    cJSON *settings;
    gr_shard shard;
    bool incomplete;
    unsigned layers;
    const char *model; /* or NULL */
    const char *keys;
    size_t key_count;
} gr_sums_head;

int gr_sums_read_head(gr_sums_head *out, const cJSON *sums, gr_error *err);
uint64_t gr_sums_key(const gr_sums_head *head, size_t index);

/* Joins the reports that the operands name, or those on standard input, into one that so far has
 * only settings. Theirs must include those. `keep_going` allows for missing shards. */
int gr_merge_reports(gr_cli *cli, gr_score_report *report, bool keep_going, gr_error *err);

#endif
