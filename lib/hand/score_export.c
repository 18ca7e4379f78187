/* Scores as JSON and CSV. */
#include <grabar/score.h>
#include <grabar/text.h>

#include <math.h>

static const char *const NAMES[GR_MEASURE_COUNT] = {
    "odsc",          "hand_in_front", "hand_iou", "class_iou_background", "class_iou_object",
    "class_iou_hand"};

/* cJSON writes NaN as null. Each of these is false when out of memory. */

static bool add_interval(cJSON *to, const char *name, gr_interval interval)
{
    cJSON *item = isnan(interval.low)
                      ? cJSON_CreateNull()
                      : cJSON_CreateDoubleArray((double[]){interval.low, interval.high}, 2);
    return cJSON_AddItemToObject(to, name, item);
}

static bool add_paired(cJSON *to, const char *name, const gr_paired *paired)
{
    if (!paired->difference.count)
        return cJSON_AddNullToObject(to, name);
    cJSON *item = cJSON_AddObjectToObject(to, name);
    return item && cJSON_AddNumberToObject(item, "other", gr_mean_value(&paired->rival)) &&
           cJSON_AddNumberToObject(item, "difference", gr_mean_value(&paired->difference)) &&
           add_interval(item, "interval", gr_mean_interval(&paired->difference, -1, 1)) &&
           cJSON_AddNumberToObject(item, "p_value", gr_mean_p_value(&paired->difference)) &&
           cJSON_AddNumberToObject(item, "better", (double)paired->better) &&
           cJSON_AddNumberToObject(item, "worse", (double)paired->worse);
}

static bool add_comparison(cJSON *to, const gr_tally *tally)
{
    cJSON *item = cJSON_AddObjectToObject(to, "comparison");
    bool ok = item;
    for (int m = 0; m < GR_MEASURE_COUNT && ok; m++)
        ok = m == GR_HAND_IN_FRONT || add_paired(item, NAMES[m], &tally->paired[m]);
    return ok;
}

static bool add_tally(cJSON *to, const gr_tally *tally, bool compared)
{
    bool ok = to && (!tally->name || cJSON_AddStringToObject(to, "name", tally->name)) &&
              cJSON_AddNumberToObject(to, "count", (double)tally->count) &&
              cJSON_AddNumberToObject(to, "no_overlap", (double)tally->no_overlap);
    for (int m = 0; m < GR_MEASURE_COUNT && ok; m++)
        ok = cJSON_AddNumberToObject(to, NAMES[m], gr_mean_value(&tally->means[m]));
    return ok &&
           add_interval(to, "odsc_interval", gr_mean_interval(&tally->means[GR_ODSC], 0, 1)) &&
           add_interval(to, "hand_iou_interval",
                        gr_mean_interval(&tally->means[GR_HAND_IOU], 0, 1)) &&
           (!compared || add_comparison(to, tally));
}

cJSON *gr_scoreboard_json(const gr_scoreboard *board)
{
    cJSON *json = cJSON_CreateObject();
    cJSON *groups = add_tally(json, &board->all, board->compared)
                        ? cJSON_AddArrayToObject(json, "groups")
                        : NULL;
    bool ok = groups;
    for (size_t i = 0; i < board->group_count && ok; i++) {
        cJSON *group = cJSON_CreateObject();
        ok = cJSON_AddItemToArray(groups, group) &&
             add_tally(group, board->groups[i], board->compared);
    }
    if (ok)
        return json;
    cJSON_Delete(json);
    return NULL;
}

void gr_score_csv_header(FILE *file, bool has_rival)
{
    fputs("key,group,overlap", file);
    for (int m = 0; m < GR_MEASURE_COUNT; m++)
        fprintf(file, ",%s", NAMES[m]);
    fputs(has_rival ? ",other_odsc,other_hand_iou\n" : "\n", file);
}

static void put_text(FILE *file, const char *text)
{
    gr_put_csv_text(file, text);
    putc(',', file);
}

void gr_score_csv_names(FILE *file, const char *key, const char *group)
{
    put_text(file, key);
    put_text(file, group ? group : "");
}

void gr_score_csv_value(FILE *file, double value)
{
    putc(',', file);
    if (!isnan(value))
        fprintf(file, "%.6f", value);
}

void gr_score_csv_row(FILE *file, const char *key, const char *group, const gr_score *score,
                      const gr_score *rival)
{
    gr_score_csv_names(file, key, group);
    if (score->overlap >= 0)
        fprintf(file, "%lld", (long long)score->overlap);
    for (int m = 0; m < GR_MEASURE_COUNT; m++)
        gr_score_csv_value(file, score->values[m]);
    if (rival) {
        gr_score_csv_value(file, rival->values[GR_ODSC]);
        gr_score_csv_value(file, rival->values[GR_HAND_IOU]);
    }
    putc('\n', file);
}
