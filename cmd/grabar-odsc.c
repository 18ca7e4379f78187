#include "cli/class_scores.h"
#include "cli/cli.h"
#include "cli/results.h"
#include "cli/score_table.h"

#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

static const char *const LAYERS[] = {"object",    "hand",    "mask",        "pred",
                                     "pred-hand", "classes", "pred-classes"};
enum { HAS_OBJECT = 1, HAS_HAND = 2, HAS_MASK = 4, HAS_PRED = 8, HAS_PRED_HAND = 16 };
enum { HAS_TRUTH = HAS_OBJECT | HAS_HAND | HAS_MASK, HAS_CLASSES = 32 | 64 };

typedef struct {
    const char *group_by, *compare, *per_sample, *worst_path;
    int worst_count;
    bool json, no_truth;
    gr_class_rules rules;

    bool by_pattern;
    regex_t pattern;
    gr_rival *rival;
    gr_worst *worst;
    gr_atomic csv, picture;
    FILE *rows;
    gr_scoreboard board;
    gr_class_report classes;
    unsigned layers; /* of the first sample */
    char first_key[GR_MAX_KEY];
} scoring;

typedef struct {
    gr_score_layers layers;
    gr_score score, rival;
    gr_class_score classes;
    bool has_group;
    char group[GR_MAX_KEY];
} result;

static int group_by_pattern(result *r, const scoring *s, const char *key, gr_error *err)
{
    regmatch_t matches[2];
    if (regexec(&s->pattern, key, GR_COUNT(matches), matches, 0) != 0)
        return gr_fail(err, "the key does not match --group-by '%s'", s->group_by);
    regmatch_t match = matches[matches[1].rm_so >= 0];
    memcpy(r->group, key + match.rm_so, (size_t)(match.rm_eo - match.rm_so));
    r->has_group = true;
    return 0;
}

static int group_by_field(result *r, const scoring *s, gr_sample *sample, gr_error *err)
{
    const cJSON *json = gr_sample_json(sample, err);
    if (!json)
        return -1;
    if (!s->group_by && !cJSON_GetObjectItemCaseSensitive(json, "object"))
        return 0;
    char *text = gr_sample_field(sample, s->group_by ? s->group_by : "object", err);
    if (!text)
        return -1;
    r->has_group = (size_t)snprintf(r->group, sizeof r->group, "%s", text) < sizeof r->group;
    free(text);
    return r->has_group ? 0 : gr_fail(err, "its group's name is over %d bytes", GR_MAX_KEY - 1);
}

static bool has_all(unsigned layers, unsigned wanted)
{
    return (layers & wanted) == wanted;
}

static bool scores_hands(unsigned layers)
{
    return has_all(layers, HAS_TRUTH) || has_all(layers, HAS_MASK | HAS_PRED) ||
           has_all(layers, HAS_HAND | HAS_PRED_HAND);
}

/* Beside a hand's measures, one layer of classes is of no account. */
static unsigned layers_of(const gr_sample *sample)
{
    unsigned layers = 0;
    for (size_t i = 0; i < GR_COUNT(LAYERS); i++)
        layers |= (unsigned)gr_sample_has(sample, LAYERS[i]) << i;
    return scores_hands(layers) && !has_all(layers, HAS_CLASSES) ? layers & ~HAS_CLASSES : layers;
}

static int score(const gr_item *item, gr_error *err)
{
    const scoring *s = item->context;
    result *r = item->result;
    const char *key = gr_sample_key(item->sample);
    if (gr_score_read(&r->layers, item->sample, err) < 0 ||
        gr_score_sample(&r->score, &r->layers, err) < 0)
        return -1;
    if (has_all(layers_of(item->sample), HAS_CLASSES) &&
        gr_score_classes(&r->classes, &s->rules, item->sample, err) < 0)
        return -1;
    bool predicted = r->layers.pred || r->layers.pred_hand;
    if (s->rival && !predicted)
        return gr_fail(err, "no 'pred' or 'pred-hand' layer to compare");
    if (s->rival && gr_rival_score(&r->rival, s->rival, key, &r->layers, err) < 0)
        return -1;
    return s->by_pattern ? group_by_pattern(r, s, key, err)
                         : group_by_field(r, s, item->sample, err);
}

static int check_layers(scoring *s, const gr_sample *sample, gr_error *err)
{
    const char *key = gr_sample_key(sample);
    unsigned layers = layers_of(sample);
    if (!s->board.all.count) {
        s->layers = layers;
        snprintf(s->first_key, sizeof s->first_key, "%s", key);
    }
    if (layers != s->layers) {
        int odd = __builtin_ctz(layers ^ s->layers);
        bool has_it = layers >> odd & 1;
        return gr_fail(err, "'%s' lacks the layer '%s', which '%s' has",
                       has_it ? s->first_key : key, LAYERS[odd], has_it ? key : s->first_key);
    }
    if (s->worst && !scores_hands(layers) && has_all(layers, HAS_CLASSES))
        return gr_fail(err, "--worst draws hands; to rank scenes, use --per-sample");
    if (!scores_hands(layers) && !has_all(layers, HAS_CLASSES))
        return gr_fail(err,
                       "'%s' has nothing to score: ODSC needs the layers object, hand, mask "
                       "and pred; hand IoU needs hand and pred-hand; mIoU needs classes and "
                       "pred-classes",
                       key);
    return 0;
}

static int rank_sample(scoring *s, gr_sample *sample, const result *r, gr_error *err)
{
    double rank = gr_worst_rank(s->worst, &r->layers, &r->score);
    if (isnan(rank))
        return 0;
    bool has_frame = gr_sample_has(sample, "image");
    const gr_image *frame = has_frame ? gr_sample_rgb(sample, "image", err) : NULL;
    if (has_frame && !frame)
        return -1;
    return gr_worst_add(s->worst, gr_sample_key(sample), rank, frame, &r->layers, err);
}

static int collect(const gr_item *item, gr_error *err)
{
    scoring *s = item->context;
    const result *r = item->result;
    const gr_score *rival = s->rival ? &r->rival : NULL;
    const char *group = r->has_group ? r->group : NULL;
    if (check_layers(s, item->sample, err) < 0 ||
        gr_scoreboard_add(&s->board, group, &r->score, rival, err) < 0)
        return -1;
    if (has_all(s->layers, HAS_CLASSES) &&
        gr_class_report_add(&s->classes, &s->board, group, &r->classes, err) < 0)
        return gr_wrap(err, "'%s'", gr_sample_key(item->sample));
    if (!scores_hands(s->layers)) {
        if (s->rows)
            gr_class_csv_row(s->rows, s->board.all.count == 1, gr_sample_key(item->sample), group,
                             &r->classes);
        return 0;
    }
    if (s->rows && s->board.all.count == 1)
        gr_score_csv_header(s->rows, rival);
    if (s->rows)
        gr_score_csv_row(s->rows, gr_sample_key(item->sample), group, &r->score, rival);
    return s->worst ? rank_sample(s, item->sample, r, err) : 0;
}

static bool rows_replace_report(const scoring *s)
{
    return s->per_sample && strcmp(s->per_sample, "-") == 0;
}

static int open_files(scoring *s, const gr_io *io, gr_error *err)
{
    if (s->worst_path) {
        s->worst = gr_worst_new(s->worst_count, err);
        if (!s->worst || gr_atomic_open(&s->picture, s->worst_path, err) < 0)
            return -1;
    }
    if (s->compare) {
        s->rival = gr_rival_open(s->compare, io->input.pred_values, err);
        if (!s->rival)
            return -1;
    }
    bool in_file = s->per_sample && !rows_replace_report(s);
    if (in_file && gr_atomic_open(&s->csv, s->per_sample, err) < 0)
        return -1;
    s->rows = rows_replace_report(s) ? stdout : s->csv.stream;
    gr_remove_on_interrupt(s->csv.temporary);
    gr_remove_on_interrupt(s->picture.temporary);
    return 0;
}

static int write_worst(scoring *s, gr_error *err)
{
    gr_image picture;
    if (gr_worst_draw(&picture, s->worst, err) < 0)
        return gr_wrap(err, "cannot draw '%s'", s->worst_path);
    size_t size;
    void *file = gr_has_extension(s->worst_path, "png")
                     ? gr_png_encode(&picture, NULL, GR_PNG_FAST, &size, err)
                     : gr_jpeg_encode(&picture, 92, &size, err);
    gr_image_free(&picture);
    if (!file)
        return -1;
    fwrite(file, 1, size, s->picture.stream);
    free(file);
    return gr_atomic_commit(&s->picture, GR_NO_SYNC, err);
}

static int report(const gr_cli *cli, const scoring *s, gr_error *err)
{
    unsigned lacking = (HAS_TRUTH | HAS_PRED) & ~s->layers;
    if (lacking && scores_hands(s->layers) && (s->layers & (HAS_MASK | HAS_PRED)))
        gr_note(cli, "no ODSC: the samples have no '%s' layer", LAYERS[__builtin_ctz(lacking)]);
    bool has_classes = has_all(s->layers, HAS_CLASSES);
    if (has_classes && !s->classes.rules.classes.count && s->classes.rules.ignored < 0)
        gr_note(cli, "every class id but 255 counts; to leave one out, give --ignore");
    if (rows_replace_report(s))
        return 0;
    if (s->json)
        return gr_print_json(
            gr_class_report_json(gr_scoreboard_json(&s->board), &s->classes, &s->board), err);
    const char *heading = s->by_pattern ? "group" : s->group_by ? s->group_by : "object";
    heading = s->board.group_count ? heading : "";
    if (scores_hands(s->layers) && gr_print_scores(&s->board, heading, err) < 0)
        return -1;
    if (scores_hands(s->layers) && has_classes)
        putchar('\n');
    return has_classes ? gr_class_report_print(&s->classes, &s->board, heading, err) : 0;
}

static int run(gr_cli *cli, const gr_io *io, scoring *s, gr_error *err)
{
    gr_job job = {.context = s, .apply = score, .collect = collect, .result_size = sizeof(result)};
    if (open_files(s, io, err) < 0 || gr_run_sink(cli, io, &job, err) < 0)
        return -1;
    if (!s->board.all.count)
        return gr_fail(err, "no sample could be scored");
    if (gr_atomic_commit(&s->csv, GR_NO_SYNC, err) < 0 || report(cli, s, err) < 0)
        return -1;
    return s->worst ? write_worst(s, err) : 0;
}

static int survey_sample(const gr_item *item, gr_error *err)
{
    return gr_survey_add(item->context, item->sample, err);
}

static int run_without_truth(gr_cli *cli, const gr_io *io, bool json, gr_error *err)
{
    gr_survey survey = {0};
    gr_job job = {.context = &survey, .collect = survey_sample, .needs = GR_NEEDS(PRED_HAND)};
    int rc = gr_run_sink(cli, io, &job, err);
    gr_survey_free(&survey);
    return rc < 0 ? -1 : gr_print_survey(&survey, json, err);
}

static void release(scoring *s)
{
    if (s->by_pattern)
        regfree(&s->pattern);
    gr_rival_free(s->rival);
    gr_worst_free(s->worst);
    gr_atomic_discard(&s->csv);
    gr_atomic_discard(&s->picture);
    gr_scoreboard_free(&s->board);
}

/* Gives the exit status of a refusal, or 0. */
static int check_options(gr_cli *cli, const gr_io *io, scoring *s)
{
    for (int i = 0; i < 2; i++) {
        const char *path = i ? s->worst_path : s->per_sample;
        gr_error err;
        if (path && (gr_check_not_input(path, cli, io, &err) < 0 ||
                     gr_check_not_in(path, s->compare, &err) < 0))
            return gr_report(cli, &err);
    }
    if (s->no_truth && (s->group_by || s->compare || s->per_sample || s->worst_path))
        return gr_misuse(cli, "--no-truth gives totals alone; leave out the other reports");
    const char *picture = s->worst_path;
    if (gr_same_output(picture, s->per_sample))
        return gr_misuse(cli, "two outputs cannot both go to '%s'", picture);
    if (picture && !gr_has_extension(picture, "png") && !gr_has_extension(picture, "jpg") &&
        !gr_has_extension(picture, "jpeg"))
        return gr_misuse(cli, "--worst writes a .png or a .jpg, not '%s'", picture);
    if (s->json && rows_replace_report(s))
        return gr_misuse(cli, "--json and --per-sample - cannot share standard output");
    if (!s->group_by || !strpbrk(s->group_by, "^$([*+?|\\"))
        return 0;
    int code = regcomp(&s->pattern, s->group_by, REG_EXTENDED);
    s->by_pattern = code == 0;
    if (s->by_pattern)
        return 0;
    char cause[128];
    regerror(code, &s->pattern, cause, sizeof cause);
    return gr_misuse(cli, "--group-by '%s' is not a valid pattern: %s", s->group_by, cause);
}

int main(int argc, char **argv)
{
    gr_cli cli = {
        .name = "odsc",
        .usage = "[OPTION...] [INPUT...]",
        .summary = "Score predicted occlusion (ODSC), hands (IoU) and scene classes (mIoU).",
        .examples =
            "grabar-synth -n 500 --seed 2 | grabar-infer | grabar-odsc --worst worst.png\n"
            "grabar-odsc test/ --pred theirs/ --pred-values 255=hand --json\n"
            "grabar-odsc new.tar --compare old.tar --group-by grasp\n"
            "grabar-odsc --hand masks/ --pred-hand found/ --group-by '^([a-z]+)_'\n"
            "grabar-infer -m scene --image test/ --classes testannot/ | grabar-odsc --json\n",
    };
    scoring s = {.worst_count = 8, .rules.ignored = -1};
    const char *names = NULL;
    gr_io io = {0};
    const gr_option options[] = {
        GR_TEXT(0, "group-by", &s.group_by,
                "a JSON field (default: object), or a pattern in the key", .value = "FIELD|REGEX"),
        GR_PATH(0, "compare", &s.compare, "other predictions, to compare sample by sample"),
        GR_FLAG(0, "json", &s.json, "print JSON, not a table"),
        GR_FLAG(0, "no-truth", &s.no_truth, "measure the hand's area and flicker instead"),
        GR_PATH(0, "per-sample", &s.per_sample, "write each sample's scores as CSV; - prints them"),
        GR_PATH(0, "worst", &s.worst_path, "write a picture of the lowest-scoring samples"),
        GR_INT(0, "worst-count", &s.worst_count, "how many it shows", .min = 1, .max = 200),
        GR_TEXT(0, "class-names", &names, "scene classes by id, if not the samples' own",
                .value = "LIST"),
        GR_INT(0, "ignore", &s.rules.ignored, "a true class id to leave out, as 255 is", .min = 0,
               .max = 255, .value = "ID"),
        GR_INPUT_OPTIONS(&io),
        GR_END,
    };
    if (!gr_parse(&cli, argc, argv, options) || check_options(&cli, &io, &s))
        return cli.status;
    gr_error err;
    int rc = 0;
    if (names && gr_classes_read(&s.rules.classes, names, &err) < 0)
        gr_misuse(&cli, "--class-names: %s", err.message);
    else
        rc = s.no_truth ? run_without_truth(&cli, &io, s.json, &err) : run(&cli, &io, &s, &err);
    release(&s);
    return gr_finish(&cli, rc, &err);
}
