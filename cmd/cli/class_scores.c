#include "class_scores.h"

#include "cli.h"
#include "score_table.h"

#include <grabar/scene.h>

#include <math.h>

static int count_of(const gr_class_rules *rules)
{
    return rules->classes.count ? GR_MIN(rules->classes.count, GR_UNLABELLED) : GR_UNLABELLED;
}

static double miou_of(const gr_confusion *confusion, const gr_class_rules *rules)
{
    return confusion ? gr_confusion_miou(confusion, count_of(rules), rules->ignored) : NAN;
}

static int read_table(gr_classes *out, gr_sample *sample, gr_error *err)
{
    gr_classes truth;
    int has_truth = gr_sample_classes(sample, "classes", &truth, err);
    int has_own = has_truth < 0 ? -1 : gr_sample_classes(sample, "pred-classes", out, err);
    if (has_own < 0)
        return -1;
    if (has_truth && has_own && !gr_classes_agree(&truth, out))
        return gr_fail(err, "its class_table and pred_class_table name different classes; if their "
                            "ids do match, give --class-names");
    if (has_truth && !has_own)
        *out = truth;
    return 0;
}

int gr_score_classes(gr_class_score *out, const gr_class_rules *asked, gr_sample *sample,
                     gr_error *err)
{
    const gr_image *truth = gr_sample_grey(sample, "classes", err);
    const gr_image *predicted = truth ? gr_sample_grey(sample, "pred-classes", err) : NULL;
    const cJSON *json = predicted ? gr_sample_json(sample, err) : NULL;
    out->rules = *asked;
    if (!json || (!asked->classes.count && read_table(&out->rules.classes, sample, err) < 0))
        return -1;
    const cJSON *ignored = cJSON_GetObjectItemCaseSensitive(json, "ignored_class");
    if (asked->ignored < 0 && cJSON_IsNumber(ignored))
        out->rules.ignored = ignored->valueint;
    out->left_out = gr_confusion_count(&out->confusion, truth, predicted, count_of(&out->rules),
                                       out->rules.ignored);
    return 0;
}

gr_confusion *gr_tally_confusion(gr_tally *tally, gr_error *err)
{
    return tally->more ? tally->more : (tally->more = gr_alloc(1, sizeof(gr_confusion), err));
}

static int add_to(gr_tally *tally, const gr_confusion *confusion, gr_error *err)
{
    if (!tally || !gr_tally_confusion(tally, err))
        return -1;
    gr_confusion_add(tally->more, confusion);
    return 0;
}

int gr_class_report_take_rules(gr_class_report *report, const gr_scoreboard *board,
                               const gr_class_rules *rules, gr_error *err)
{
    if (!board->all.more)
        report->rules = *rules;
    if (!gr_classes_agree(&report->rules.classes, &rules->classes) ||
        report->rules.ignored != rules->ignored)
        return gr_fail(err, "the samples differ in their classes or their ignored id; if their ids "
                            "do match, give --class-names and --ignore");
    return 0;
}

int gr_class_report_add(gr_class_report *report, gr_scoreboard *board, const char *group,
                        const gr_class_score *score, gr_error *err)
{
    if (gr_class_report_take_rules(report, board, &score->rules, err) < 0)
        return -1;
    report->left_out += score->left_out;
    if (group && add_to(gr_scoreboard_group(board, group, err), &score->confusion, err) < 0)
        return -1;
    return add_to(&board->all, &score->confusion, err);
}

/* Whether the id gets a row: each that is named, or else each that is there. */
static bool is_listed(const gr_class_rules *rules, const gr_confusion *all, int id)
{
    return id != rules->ignored && (rules->classes.count || !isnan(gr_confusion_iou(all, id)));
}

static bool add_scores(cJSON *to, const gr_tally *tally, const gr_class_rules *rules)
{
    return cJSON_AddNumberToObject(to, "miou", miou_of(tally->more, rules)) &&
           cJSON_AddNumberToObject(to, "pixel_accuracy",
                                   tally->more ? gr_confusion_accuracy(tally->more) : NAN);
}

static bool add_class(cJSON *list, const gr_class_rules *rules, const gr_confusion *all, int id)
{
    cJSON *item = cJSON_CreateObject();
    return cJSON_AddItemToArray(list, item) && cJSON_AddNumberToObject(item, "id", id) &&
           (!rules->classes.count ||
            cJSON_AddStringToObject(item, "name", rules->classes.names[id])) &&
           cJSON_AddNumberToObject(item, "pixels", (double)all->truth[id]) &&
           cJSON_AddNumberToObject(item, "iou", gr_confusion_iou(all, id));
}

cJSON *gr_class_report_json(cJSON *json, const gr_class_report *report, const gr_scoreboard *board)
{
    const gr_class_rules *rules = &report->rules;
    const gr_confusion *all = board->all.more;
    bool ok = add_scores(json, &board->all, rules);
    cJSON *group = cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(json, "groups"), 0);
    for (size_t i = 0; ok && group; i++, group = group->next)
        ok = add_scores(group, board->groups[i], rules);
    if (ok && all) {
        ok = cJSON_AddNumberToObject(json, "ignored_pixels", (double)report->left_out);
        cJSON *list = cJSON_AddArrayToObject(json, "classes");
        for (int id = 0; ok && id < count_of(rules); id++)
            ok = !is_listed(rules, all, id) || (list && add_class(list, rules, all, id));
    }
    if (ok)
        return json;
    cJSON_Delete(json);
    return NULL;
}

static int print_classes(const gr_class_rules *rules, const gr_confusion *all, gr_error *err)
{
    gr_table table = {.align = "rlrr"};
    gr_table_cells(&table, GR_CHOICES("id", "class", "pixels", "IoU"));
    for (int id = 0; id < count_of(rules); id++) {
        if (!is_listed(rules, all, id))
            continue;
        gr_table_cell(&table, "%d", id);
        gr_table_cell(&table, "%s", rules->classes.names[id]);
        gr_table_cell(&table, "%lld", (long long)all->truth[id]);
        gr_score_cell(&table, gr_confusion_iou(all, id), false);
    }
    return gr_table_print(&table, err);
}

int gr_class_report_print(const gr_class_report *report, const gr_scoreboard *board,
                          const char *group_heading, gr_error *err)
{
    if (print_classes(&report->rules, board->all.more, err) < 0)
        return -1;
    putchar('\n');
    gr_table table = {.align = "lrrr"};
    gr_table_cells(&table, GR_CHOICES(group_heading, "samples", "mIoU", "accuracy"));
    for (size_t row = 0; row <= board->group_count; row++) {
        const gr_tally *tally = gr_start_score_row(&table, board, row);
        gr_table_cell(&table, "%lld", (long long)tally->count);
        gr_score_cell(&table, miou_of(tally->more, &report->rules), false);
        gr_score_cell(&table, gr_confusion_accuracy(tally->more), false);
    }
    int rc = gr_table_print(&table, err);
    if (report->left_out)
        printf("\n%lld pixels are left out, as their true id is ignored or is no class.\n",
               (long long)report->left_out);
    return rc;
}

void gr_class_csv_row(FILE *file, bool with_header, const char *key, const char *group,
                      const gr_class_score *score)
{
    if (with_header)
        fputs("key,group,ignored_pixels,miou,pixel_accuracy\n", file);
    gr_score_csv_names(file, key, group);
    fprintf(file, "%lld", (long long)score->left_out);
    gr_score_csv_value(file, miou_of(&score->confusion, &score->rules));
    gr_score_csv_value(file, gr_confusion_accuracy(&score->confusion));
    putc('\n', file);
}
