#include "score_report.h"

#include "score_table.h"

#include <stdlib.h>
#include <string.h>

static const char *const LAYERS[] = {"object",    "hand",    "mask",        "pred",
                                     "pred-hand", "classes", "pred-classes"};
enum { HAS_OBJECT = 1, HAS_HAND = 2, HAS_MASK = 4, HAS_PRED = 8, HAS_PRED_HAND = 16 };
enum { HAS_TRUTH = HAS_OBJECT | HAS_HAND | HAS_MASK, HAS_CLASSES = 32 | 64 };

enum { FEW_KEYS = 256 };

static bool has_all(unsigned layers, unsigned wanted)
{
    return (layers & wanted) == wanted;
}

bool gr_compares_hands(unsigned layers)
{
    return has_all(layers, HAS_MASK | HAS_PRED) || has_all(layers, HAS_HAND | HAS_PRED_HAND);
}

bool gr_ranks_hands(unsigned layers)
{
    return has_all(layers, HAS_TRUTH | HAS_PRED) || has_all(layers, HAS_HAND | HAS_PRED_HAND);
}

bool gr_scores_hands(unsigned layers)
{
    return has_all(layers, HAS_TRUTH) || gr_compares_hands(layers);
}

bool gr_scores_classes(unsigned layers)
{
    return has_all(layers, HAS_CLASSES);
}

/* Beside a hand's measures, one layer of classes is of no account. */
unsigned gr_scored_layers(const gr_sample *sample)
{
    unsigned layers = 0;
    for (size_t i = 0; i < GR_COUNT(LAYERS); i++)
        layers |= (unsigned)gr_sample_has(sample, LAYERS[i]) << i;
    return gr_scores_hands(layers) && !gr_scores_classes(layers) ? layers & ~HAS_CLASSES : layers;
}

int gr_check_same_layers(unsigned a, const char *a_name, unsigned b, const char *b_name,
                         gr_error *err)
{
    for (size_t i = 0; i < GR_COUNT(LAYERS); i++) {
        bool in_a = a >> i & 1, in_b = b >> i & 1;
        if (in_a != in_b)
            return gr_fail(err, "'%s' lacks the layer '%s', which '%s' has", in_a ? b_name : a_name,
                           LAYERS[i], in_a ? a_name : b_name);
    }
    return 0;
}

bool gr_groups_by_pattern(const char *group_by)
{
    return group_by && strpbrk(group_by, "^$([*+?|\\");
}

void gr_score_report_free(gr_score_report *report)
{
    cJSON_Delete(report->settings);
    gr_scoreboard_free(&report->board);
    gr_survey_free(&report->survey);
    free(report->keys);
}

static int by_value(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static bool lists_every_key(const gr_score_report *report)
{
    return gr_is_shard(report->shard) || gr_text_in(report->settings, "frames");
}

/* The lowest hashes of a union are among the lowest of its parts, so merging keeps the same. */
static void settle_keys(gr_score_report *report)
{
    uint64_t *keys = report->keys;
    size_t kept = 0, limit = lists_every_key(report) ? SIZE_MAX : FEW_KEYS;
    if (keys)
        qsort(keys, report->key_count, sizeof *keys, by_value);
    for (size_t i = 0; keys && i < report->key_count && kept < limit; i++)
        if (!kept || keys[i] != keys[kept - 1])
            keys[kept++] = keys[i];
    report->key_count = kept;
}

int gr_score_report_add_key(gr_score_report *report, uint64_t hash, gr_error *err)
{
    if (!report->keeps_keys)
        return 0;
    if (report->key_count == 4 * (size_t)FEW_KEYS && !lists_every_key(report))
        settle_keys(report);
    if (gr_reserve(&report->keys, &report->key_capacity, report->key_count + 1, sizeof hash, err))
        return -1;
    report->keys[report->key_count++] = hash;
    return 0;
}

static cJSON *survey_json(const gr_survey *survey)
{
    cJSON *json = cJSON_CreateObject();
    if (cJSON_AddNumberToObject(json, "count", (double)survey->hand_area.count) &&
        cJSON_AddNumberToObject(json, "hand_area", gr_mean_value(&survey->hand_area)) &&
        cJSON_AddNumberToObject(json, "flicker", gr_mean_value(&survey->flicker)))
        return json;
    cJSON_Delete(json);
    return NULL;
}

/* The sums are for programs, and take one line at the end. */
static int print_json(gr_score_report *report, gr_error *err)
{
    settle_keys(report);
    cJSON *sums = gr_sums_json(report);
    char *line = cJSON_PrintUnformatted(sums);
    cJSON_Delete(sums);
    const gr_scoreboard *board = &report->board;
    cJSON *json = gr_text_in(report->settings, "no-truth")
                      ? survey_json(&report->survey)
                      : gr_class_report_json(gr_scoreboard_json(board), &report->classes, board);
    bool whole = line && cJSON_AddRawToObject(json, "sums", line);
    free(line);
    if (whole)
        return gr_print_json(json, err);
    cJSON_Delete(json);
    return gr_fail(err, "out of memory");
}

static int print_tables(const gr_score_report *report, gr_error *err)
{
    if (gr_text_in(report->settings, "no-truth"))
        return gr_print_survey(&report->survey, err);
    const gr_scoreboard *board = &report->board;
    const char *group_by = gr_text_in(report->settings, "group-by");
    const char *heading = !board->group_count              ? ""
                          : gr_groups_by_pattern(group_by) ? "group"
                          : group_by                       ? group_by
                                                           : "object";
    if (!gr_scores_classes(report->layers))
        return gr_print_scores(board, heading, err);
    if (gr_scores_hands(report->layers)) {
        if (gr_print_scores(board, heading, err) < 0)
            return -1;
        putchar('\n');
    }
    return gr_class_report_print(&report->classes, board, heading, err);
}

int gr_score_report_print(const gr_cli *cli, gr_score_report *report, bool json, gr_error *err)
{
    unsigned layers = report->layers, lacking = (HAS_TRUTH | HAS_PRED) & ~layers;
    const gr_class_rules *rules = &report->classes.rules;
    if (lacking && gr_scores_hands(layers) && (layers & (HAS_MASK | HAS_PRED)))
        gr_note(cli, "no ODSC: the samples have no '%s' layer", LAYERS[__builtin_ctz(lacking)]);
    if (gr_scores_classes(layers) && !rules->classes.count && rules->ignored < 0)
        gr_note(cli, "every class id but 255 counts; to leave one out, give --ignore");
    return json ? print_json(report, err) : print_tables(report, err);
}
