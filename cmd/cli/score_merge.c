/* Joining reports, and refusing those that are not the parts of one run. */
#include "score_report.h"

#include <grabar/parse.h>
#include <grabar/text.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_REPORT_BYTES = 256 << 20, NAMED_SHARDS = 10 };

/* A key's hash or a shard's index, and the report that has it. */
typedef struct {
    uint64_t value;
    const char *report;
} claim;

typedef struct {
    claim *items;
    size_t count, capacity;
} claims;

typedef struct {
    gr_cli *cli;
    gr_score_report *report;
    cJSON *asked;                                    /* the settings on the command line */
    const char *first, *first_scored, *first_signed; /* the reports that the rest must agree with */
    int64_t shard_count;
    claims keys, shards;
    char **names;
    size_t name_count, name_capacity;
} merger;

static int add_claim(claims *to, uint64_t value, const char *report, gr_error *err)
{
    if (gr_reserve(&to->items, &to->capacity, to->count + 1, sizeof(claim), err) < 0)
        return -1;
    to->items[to->count++] = (claim){value, report};
    return 0;
}

static int by_value(const void *first, const void *second)
{
    const claim *a = first, *b = second;
    return a->value != b->value ? (a->value > b->value ? 1 : -1) : strcmp(a->report, b->report);
}

/* Sorts them. Gives the first of two with one value, or NULL. */
static const claim *find_repeat(const claims *c)
{
    if (c->count)
        qsort(c->items, c->count, sizeof(claim), by_value);
    for (size_t i = 1; i < c->count; i++)
        if (c->items[i - 1].value == c->items[i].value)
            return &c->items[i - 1];
    return NULL;
}

/* The first option of `some` that `others` lack or give another value, or NULL. */
static const char *odd_setting(const cJSON *some, const cJSON *others)
{
    for (const cJSON *setting = some->child; setting; setting = setting->next) {
        const char *other = gr_text_in(others, setting->string);
        if (!cJSON_IsString(setting) || !other || strcmp(setting->valuestring, other) != 0)
            return setting->string;
    }
    return NULL;
}

static int check_settings(merger *m, const gr_sums_head *head, const char *name, gr_error *err)
{
    const char *odd = odd_setting(m->asked, head->settings);
    if (odd)
        return gr_fail(err, "'%s' was not made with that --%s; --merge needs none", name, odd);
    /* Without shards, ranges of frames are themselves the parts. */
    if (!gr_is_shard(head->shard))
        cJSON_DeleteItemFromObjectCaseSensitive(head->settings, "frames");
    if (!m->first) {
        m->first = name;
        m->shard_count = head->shard.count;
        m->report->board.compared = gr_text_in(head->settings, "compare");
        if (!(m->report->settings = cJSON_Duplicate(head->settings, true)))
            return gr_fail(err, "out of memory");
    }
    if (head->shard.count != m->shard_count)
        return gr_fail(err, "'%s' is of a run in %" PRId64 " shard%s, but '%s' of one in %" PRId64,
                       name, head->shard.count, head->shard.count == 1 ? "" : "s", m->first,
                       m->shard_count);
    if ((odd = odd_setting(head->settings, m->report->settings)) ||
        (odd = odd_setting(m->report->settings, head->settings)))
        return gr_fail(err, "'%s' and '%s' were made with different --%s", m->first, name, odd);
    return 0;
}

/* Only shards say which model it was: separate datasets may be the folds of a cross-validation. */
static int check_model(merger *m, const char *model, const char *name, gr_error *err)
{
    if (model && !m->first_signed) {
        m->first_signed = name;
        snprintf(m->report->model, GR_MODEL_TEXT, "%s", model);
    }
    if (!model || !strcmp(model, m->report->model))
        return 0;
    return gr_fail(err, "'%s' and '%s' score the predictions of different models", m->first_signed,
                   name);
}

static int add_report(merger *m, const cJSON *sums, const char *name, gr_error *err)
{
    gr_score_report *report = m->report;
    gr_sums_head head;
    if (gr_sums_read_head(&head, sums, err) < 0)
        return gr_wrap(err, "'%s'", name);
    if (check_settings(m, &head, name, err) < 0 || check_model(m, head.model, name, err) < 0 ||
        (gr_is_shard(head.shard) && add_claim(&m->shards, head.shard.index, name, err) < 0))
        return -1;
    if (head.incomplete) {
        gr_error_set(err, "'%s' lacks samples that were skipped, and so does the result", name);
        gr_report(m->cli, err);
    }
    if (!head.key_count)
        return 0;
    if (!m->first_scored) {
        m->first_scored = name;
        report->layers = head.layers;
    }
    if (gr_check_same_layers(report->layers, m->first_scored, head.layers, name, err) < 0)
        return -1;
    for (size_t i = 0; i < head.key_count; i++)
        if (add_claim(&m->keys, gr_sums_key(&head, i), name, err) < 0 ||
            gr_score_report_add_key(report, gr_sums_key(&head, i), err) < 0)
            return -1;
    return gr_sums_add(report, sums, err) < 0 ? gr_wrap(err, "cannot add '%s'", name) : 0;
}

/* A file may hold several reports, one after another. */
static const char *name_report(merger *m, const char *file, int number, gr_error *err)
{
    if (gr_reserve((void *)&m->names, &m->name_capacity, m->name_count + 1, sizeof(char *), err))
        return NULL;
    return m->names[m->name_count++] = number == 1 ? gr_format(err, "%s", file)
                                                   : gr_format(err, "%s, report %d", file, number);
}

static int add_reports(merger *m, const gr_bytes *text, const char *file, gr_error *err)
{
    if (!text->size)
        return gr_fail(err, "'%s' is empty: the run that wrote it has not succeeded", file);
    gr_json_walk walk = {0};
    if (gr_json_document(&walk.over, text->data, text->size, err) < 0)
        return gr_wrap(err, "'%s' is not a report of grabar-odsc --json", file);
    for (int rc, number = 1; (rc = gr_json_next_line(&walk, err)); number++) {
        cJSON *json = rc > 0 ? gr_json_parse(walk.value, err) : NULL;
        if (!json)
            return gr_wrap(err, "'%s'", file);
        const char *name = name_report(m, file, number, err);
        rc = name ? add_report(m, cJSON_GetObjectItemCaseSensitive(json, "sums"), name, err) : -1;
        cJSON_Delete(json);
        if (rc < 0)
            return -1;
    }
    return 0;
}

static int add_file(merger *m, const char *path, gr_error *err)
{
    bool piped = !strcmp(path, "-");
    if (piped && isatty(STDIN_FILENO)) {
        m->cli->status = GR_EXIT_MISUSE;
        return gr_fail(err, "--merge needs reports: name them, or pipe them in");
    }
    gr_bytes text;
    if (gr_file_read(&text, piped ? "/dev/stdin" : path, MAX_REPORT_BYTES, err) < 0)
        return -1;
    int rc = add_reports(m, &text, piped ? "standard input" : path, err);
    gr_bytes_free(&text);
    return rc;
}

/* The shards are sorted, and none is repeated. */
static int check_missing(const merger *m, gr_error *err)
{
    int64_t missing = m->shard_count - (int64_t)m->shards.count;
    if (m->shard_count == 1 || !missing)
        return 0;
    char list[NAMED_SHARDS * 24] = "";
    size_t present = 0;
    for (int64_t index = 0, named = 0; named < GR_MIN(missing, NAMED_SHARDS); index++) {
        if (present < m->shards.count && m->shards.items[present].value == (uint64_t)index) {
            present++;
        } else {
            gr_list_add(list, sizeof list, ", ", "%" PRId64, index);
            named++;
        }
    }
    if (missing > NAMED_SHARDS)
        return gr_fail(err, "%" PRId64 " of %" PRId64 " shards are missing: %s, ...", missing,
                       m->shard_count, list);
    return gr_fail(err,
                   missing == 1 ? "shard %s of %" PRId64 " is missing"
                                : "shards %s of %" PRId64 " are missing",
                   list, m->shard_count);
}

static int check_parts(const merger *m, bool keep_going, gr_error *err)
{
    const claim *twice = find_repeat(&m->shards);
    if (twice)
        return gr_fail(err, "'%s' and '%s' are both shard %" PRIu64 " of %" PRId64, twice[0].report,
                       twice[1].report, twice->value, m->shard_count);
    if ((twice = find_repeat(&m->keys)))
        return gr_fail(err, "'%s' and '%s' overlap: both have a sample of one key%s",
                       twice[0].report, twice[1].report,
                       gr_text_in(m->report->settings, "no-truth") ? ", or of one clip" : "");
    if (check_missing(m, err) < 0) {
        if (!keep_going)
            return -1;
        gr_report(m->cli, err);
    }
    return m->keys.count ? 0 : gr_fail(err, "the reports hold no samples");
}

int gr_merge_reports(gr_cli *cli, gr_score_report *report, bool keep_going, gr_error *err)
{
    merger m = {cli, report, .asked = report->settings};
    *report = (gr_score_report){.keeps_keys = true};
    int rc = cli->operand_count ? 0 : add_file(&m, "-", err);
    for (int i = 0; rc == 0 && i < cli->operand_count; i++)
        rc = add_file(&m, cli->operands[i], err);
    if (rc == 0)
        rc = check_parts(&m, keep_going, err);
    report->incomplete = cli->status != 0;
    for (size_t i = 0; i < m.name_count; i++)
        free(m.names[i]);
    free((void *)m.names);
    free(m.keys.items);
    free(m.shards.items);
    cJSON_Delete(m.asked);
    return rc;
}
