/* The integers behind a report's figures, to and from JSON. */
#include "score_report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT = 1, KEY_DIGITS = 16, MAX_LAYER_BITS = 127, MAX_SETTINGS = 64 };
#define LARGEST 999999999999999 /* cJSON prints 15 digits exactly */

/* One list of places serves both writing and adding. */
typedef struct {
    int64_t *places[3 * GR_CLASS_IDS];
    bool is_signed[3 * GR_CLASS_IDS];
    int count;
} fields;

static void list(fields *f, int64_t *place, bool is_signed)
{
    f->is_signed[f->count] = is_signed;
    f->places[f->count++] = place;
}

static void list_mean(fields *f, gr_mean *mean, bool is_signed)
{
    list(f, &mean->count, false);
    for (int i = 0; i < GR_SUM_PARTS; i++) {
        list(f, &mean->sum[i], is_signed);
        list(f, &mean->squares[i], false);
    }
}

static const fields *of_tally(fields *f, gr_tally *tally, bool compared)
{
    f->count = 0;
    list(f, &tally->count, false);
    list(f, &tally->no_overlap, false);
    for (int m = 0; m < GR_MEASURE_COUNT; m++)
        list_mean(f, &tally->means[m], false);
    for (int m = 0; compared && m < GR_MEASURE_COUNT; m++) {
        list_mean(f, &tally->paired[m].rival, false);
        list_mean(f, &tally->paired[m].difference, true);
        list(f, &tally->paired[m].better, false);
        list(f, &tally->paired[m].worse, false);
    }
    return f;
}

static const fields *of_confusion(fields *f, gr_confusion *confusion)
{
    f->count = 0;
    for (int id = 0; id < GR_CLASS_IDS; id++) {
        list(f, &confusion->truth[id], false);
        list(f, &confusion->predicted[id], false);
        list(f, &confusion->agreed[id], false);
    }
    return f;
}

/* What belongs to no tally. */
static const fields *of_rest(fields *f, gr_score_report *report)
{
    f->count = 0;
    list(f, &report->classes.left_out, false);
    list_mean(f, &report->survey.hand_area, false);
    list_mean(f, &report->survey.flicker, false);
    return f;
}

/* Writing. Each of these is false when out of memory. */

/* Zeros at the end are left out. */
static bool put_fields(cJSON *to, const char *name, const fields *f)
{
    int count = f->count;
    while (count && !*f->places[count - 1])
        count--;
    cJSON *array = cJSON_AddArrayToObject(to, name);
    for (int i = 0; i < count; i++)
        if (!cJSON_AddItemToArray(array, cJSON_CreateNumber((double)*f->places[i])))
            return false;
    return array;
}

static bool put_tally(cJSON *to, gr_tally *tally, bool compared)
{
    fields f;
    cJSON *item = cJSON_CreateObject();
    return cJSON_AddItemToArray(to, item) &&
           (!tally->name || cJSON_AddStringToObject(item, "name", tally->name)) &&
           put_fields(item, "scores", of_tally(&f, tally, compared)) &&
           (!tally->more || put_fields(item, "confusion", of_confusion(&f, tally->more)));
}

static bool put_tallies(cJSON *to, gr_scoreboard *board)
{
    cJSON *array = cJSON_AddArrayToObject(to, "tallies");
    bool ok = array && put_tally(array, &board->all, board->compared);
    for (size_t i = 0; ok && i < board->group_count; i++)
        ok = put_tally(array, board->groups[i], board->compared);
    return ok;
}

static bool put_rules(cJSON *to, const gr_class_rules *rules)
{
    return cJSON_AddNumberToObject(to, "ignored", rules->ignored) &&
           (!rules->classes.count ||
            cJSON_AddItemToObject(to, "classes", gr_classes_json(&rules->classes)));
}

static bool put_keys(cJSON *to, const gr_score_report *report)
{
    char *text = calloc(report->key_count + 1, KEY_DIGITS);
    for (size_t i = 0; text && i < report->key_count; i++)
        snprintf(text + i * KEY_DIGITS, KEY_DIGITS + 1, "%016" PRIx64, report->keys[i]);
    bool ok = text && cJSON_AddStringToObject(to, "keys", text);
    free(text);
    return ok;
}

cJSON *gr_sums_json(gr_score_report *report)
{
    fields f;
    char shard[GR_SHARD_TEXT];
    cJSON *json = cJSON_CreateObject();
    if (cJSON_AddNumberToObject(json, "format", FORMAT) &&
        (!gr_shard_text(shard, report->shard) || cJSON_AddStringToObject(json, "shard", shard)) &&
        (!gr_is_shard(report->shard) || !*report->model ||
         cJSON_AddStringToObject(json, "model", report->model)) &&
        (!report->incomplete || cJSON_AddTrueToObject(json, "incomplete")) &&
        cJSON_AddItemReferenceToObject(json, "settings", report->settings) &&
        cJSON_AddNumberToObject(json, "layers", report->layers) &&
        (!gr_scores_classes(report->layers) || put_rules(json, &report->classes.rules)) &&
        put_tallies(json, &report->board) && put_fields(json, "rest", of_rest(&f, report)) &&
        put_keys(json, report))
        return json;
    cJSON_Delete(json);
    return NULL;
}

/* Reading. */

static cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static int damaged(const char *name, gr_error *err)
{
    return gr_fail(err, "its sums are damaged at '%s'", name);
}

static bool read_integer(int64_t *out, const cJSON *item, int64_t least, int64_t most)
{
    double value = cJSON_GetNumberValue(item);
    bool ok = value >= (double)least && value <= (double)most && value == trunc(value);
    *out = ok ? (int64_t)value : 0;
    return ok;
}

int gr_sums_read_head(gr_sums_head *out, const cJSON *sums, gr_error *err)
{
    *out = (gr_sums_head){.settings = member(sums, "settings"),
                          .incomplete = cJSON_IsTrue(member(sums, "incomplete")),
                          .model = gr_text_in(sums, "model"),
                          .keys = gr_text_in(sums, "keys")};
    if (gr_number_in(sums, "format") != FORMAT)
        return gr_fail(err, "it is not a report that this version of grabar-odsc --json makes");
    if (gr_shard_parse(&out->shard, gr_text_in(sums, "shard"), err) < 0)
        return damaged("shard", err);
    int64_t layers;
    if (!read_integer(&layers, member(sums, "layers"), 0, MAX_LAYER_BITS))
        return damaged("layers", err);
    out->layers = (unsigned)layers;
    size_t digits = out->keys ? strspn(out->keys, "0123456789abcdef") : 0;
    if (!out->keys || out->keys[digits] || digits % KEY_DIGITS)
        return damaged("keys", err);
    out->key_count = digits / KEY_DIGITS;
    bool few = cJSON_IsObject(out->settings) && cJSON_GetArraySize(out->settings) <= MAX_SETTINGS;
    return few ? 0 : damaged("settings", err);
}

uint64_t gr_sums_key(const gr_sums_head *head, size_t index)
{
    char text[KEY_DIGITS + 1] = "";
    memcpy(text, head->keys + index * KEY_DIGITS, KEY_DIGITS);
    return strtoull(text, NULL, 16);
}

static int add_fields(const fields *f, const cJSON *from, const char *name, gr_error *err)
{
    const cJSON *array = member(from, name);
    if (!cJSON_IsArray(array) || cJSON_GetArraySize(array) > f->count)
        return damaged(name, err);
    int i = 0;
    for (const cJSON *item = array->child; item; item = item->next, i++) {
        int64_t value;
        if (!read_integer(&value, item, f->is_signed[i] ? -LARGEST : 0, LARGEST))
            return damaged(name, err);
        if (llabs(*f->places[i] += value) > LARGEST)
            return gr_fail(err, "the sums pass 15 digits");
    }
    return 0;
}

static int add_tally(gr_score_report *report, gr_tally *tally, const cJSON *from, gr_error *err)
{
    fields f;
    if (!tally || add_fields(of_tally(&f, tally, report->board.compared), from, "scores", err) < 0)
        return -1;
    if (!gr_scores_classes(report->layers))
        return 0;
    gr_confusion *confusion = gr_tally_confusion(tally, err);
    return confusion ? add_fields(of_confusion(&f, confusion), from, "confusion", err) : -1;
}

static int add_rules(gr_score_report *report, const cJSON *sums, gr_error *err)
{
    gr_class_rules rules = {0};
    int64_t ignored;
    const cJSON *classes = member(sums, "classes");
    if (!read_integer(&ignored, member(sums, "ignored"), INT32_MIN, INT32_MAX) ||
        (classes && gr_classes_from_json(&rules.classes, classes, err) < 0))
        return damaged("classes", err);
    rules.ignored = (int)ignored;
    return gr_class_report_take_rules(&report->classes, &report->board, &rules, err);
}

int gr_sums_add(gr_score_report *report, const cJSON *sums, gr_error *err)
{
    fields f;
    const cJSON *all = cJSON_GetArrayItem(member(sums, "tallies"), 0);
    if (!all)
        return damaged("tallies", err);
    if ((gr_scores_classes(report->layers) && add_rules(report, sums, err) < 0) ||
        add_fields(of_rest(&f, report), sums, "rest", err) < 0 ||
        add_tally(report, &report->board.all, all, err) < 0)
        return -1;
    for (const cJSON *group = all->next; group; group = group->next) {
        const char *name = gr_text_in(group, "name");
        if (!name)
            return damaged("name", err);
        if (add_tally(report, gr_scoreboard_group(&report->board, name, err), group, err) < 0)
            return -1;
    }
    return 0;
}
