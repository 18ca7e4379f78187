#include "cli/results.h"
#include "cli/score_report.h"

#include <grabar/encode.h>

#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *group_by, *compare, *per_sample, *worst_path, *class_names;
    int worst_count;
    bool json, no_truth, merge;
    gr_class_rules rules;

    bool by_pattern;
    regex_t pattern;
    gr_rival *rival;
    gr_worst *worst;
    gr_atomic csv, picture;
    FILE *rows;
    gr_score_report report;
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

static int score(const gr_item *item, gr_error *err)
{
    const scoring *s = item->context;
    result *r = item->result;
    const char *key = gr_sample_key(item->sample);
    unsigned layers = gr_scored_layers(item->sample);
    if (gr_score_read(&r->layers, item->sample, err) < 0 ||
        gr_score_sample(&r->score, &r->layers, err) < 0)
        return -1;
    if (gr_scores_classes(layers) &&
        gr_score_classes(&r->classes, &s->rules, item->sample, err) < 0)
        return -1;
    if (s->rival && gr_compares_hands(layers) &&
        gr_rival_score(&r->rival, s->rival, key, &r->layers, err) < 0)
        return -1;
    return s->by_pattern ? group_by_pattern(r, s, key, err)
                         : group_by_field(r, s, item->sample, err);
}

/* The first sample shows what the set can be scored by. */
static int check_first(const scoring *s, const char *key, unsigned layers, gr_error *err)
{
    if (!gr_scores_hands(layers) && !gr_scores_classes(layers))
        return gr_fail(err,
                       "'%s' has nothing to score: ODSC needs the layers object, hand, mask "
                       "and pred; hand IoU needs hand and pred-hand; mIoU needs classes and "
                       "pred-classes",
                       key);
    if (s->worst && !gr_ranks_hands(layers))
        return gr_fail(err,
                       "--worst draws hands, but '%s' has no ODSC or hand IoU; to rank by another "
                       "measure, use --per-sample",
                       key);
    if (s->rival && !gr_compares_hands(layers))
        return gr_fail(err,
                       "--compare is for hands, but '%s' has neither mask and pred nor hand and "
                       "pred-hand",
                       key);
    if ((s->class_names || s->rules.ignored >= 0) && !gr_scores_classes(layers))
        return gr_fail(err, "%s is for scenes, but '%s' lacks classes or pred-classes",
                       s->class_names ? "--class-names" : "--ignore", key);
    return 0;
}

static int check_layers(scoring *s, const gr_sample *sample, gr_error *err)
{
    const char *key = gr_sample_key(sample);
    unsigned layers = gr_scored_layers(sample);
    if (s->report.layers)
        return gr_check_same_layers(s->report.layers, s->first_key, layers, key, err);
    s->report.layers = layers;
    snprintf(s->first_key, sizeof s->first_key, "%s", key);
    return check_first(s, key, layers, err);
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

/* Mixed, so that the lowest hashes of keys that look alike are a fair draw. */
static uint64_t hash_of(const char *name, bool of_clip)
{
    gr_rng mixer = gr_rng_make(gr_key_hash(name), of_clip);
    return gr_rng_next(&mixer);
}

static void follow_model(gr_score_report *report, gr_sample *sample, bool first)
{
    const char *model = gr_sample_text(sample, "pred_model");
    if (model && first)
        snprintf(report->model, sizeof report->model, "%s", model);
    if (!model || strcmp(model, report->model) != 0)
        *report->model = 0;
}

static int collect(const gr_item *item, gr_error *err)
{
    scoring *s = item->context;
    gr_score_report *report = &s->report;
    const result *r = item->result;
    const gr_score *rival = s->rival ? &r->rival : NULL;
    const char *key = gr_sample_key(item->sample), *group = r->has_group ? r->group : NULL;
    bool first = !report->board.all.count;
    follow_model(report, item->sample, first);
    if (check_layers(s, item->sample, err) < 0 ||
        gr_score_report_add_key(report, hash_of(key, false), err) < 0 ||
        gr_scoreboard_add(&report->board, group, &r->score, rival, err) < 0)
        return -1;
    if (gr_scores_classes(report->layers) &&
        gr_class_report_add(&report->classes, &report->board, group, &r->classes, err) < 0)
        return gr_wrap(err, "'%s'", key);
    if (!gr_scores_hands(report->layers)) {
        if (s->rows)
            gr_class_csv_row(s->rows, first, key, group, &r->classes);
        return 0;
    }
    if (s->rows && first)
        gr_score_csv_header(s->rows, rival);
    if (s->rows)
        gr_score_csv_row(s->rows, key, group, &r->score, rival);
    return s->worst ? rank_sample(s, item->sample, r, err) : 0;
}

/* A clip counts among the keys, since the flicker of its pieces is not that of the whole. */
static int survey(const gr_item *item, gr_error *err)
{
    gr_score_report *report = &((scoring *)item->context)->report;
    follow_model(report, item->sample, !report->survey.hand_area.count);
    if (gr_survey_add(&report->survey, item->sample, err) < 0)
        return -1;
    const char *clip = report->survey.clip.clip;
    if (*clip && !report->survey.recent[0].pixels &&
        gr_score_report_add_key(report, hash_of(clip, true), err) < 0)
        return -1;
    return gr_score_report_add_key(report, hash_of(gr_sample_key(item->sample), false), err);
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
    void *file = gr_encode_for(&picture, s->worst_path, &size, err);
    gr_image_free(&picture);
    if (!file)
        return -1;
    fwrite(file, 1, size, s->picture.stream);
    free(file);
    return gr_atomic_commit(&s->picture, GR_NO_SYNC, err);
}

static int begin(gr_job *job, int64_t count, gr_error *err)
{
    (void)count, (void)err;
    scoring *s = job->context;
    s->report.shard = job->shard;
    s->report.keeps_keys = s->json;
    return 0;
}

static int run(gr_cli *cli, const gr_io *io, scoring *s, gr_error *err)
{
    gr_score_report *report = &s->report;
    gr_job job = {s, begin, .apply = score, .collect = collect, .result_size = sizeof(result)};
    if (s->no_truth)
        job = (gr_job){s, begin, .collect = survey, .needs = GR_NEEDS(PRED_HAND)};
    if (open_files(s, io, err) < 0 || gr_run_sink(cli, io, &job, err) < 0)
        return -1;
    report->shard = job.shard;
    report->incomplete = cli->status != 0;
    if (!report->board.all.count && !report->survey.hand_area.count && !gr_is_shard(job.shard))
        return gr_fail(err, "no sample could be scored");
    if (gr_atomic_commit(&s->csv, GR_NO_SYNC, err) < 0 ||
        (!rows_replace_report(s) && gr_score_report_print(cli, report, s->json, err) < 0))
        return -1;
    bool drawn = s->worst && (gr_worst_count(s->worst) || !gr_is_shard(job.shard));
    return drawn ? write_worst(s, err) : 0;
}

static int merge(gr_cli *cli, const gr_io *io, scoring *s, gr_error *err)
{
    if (gr_merge_reports(cli, &s->report, io->keep_going, err) < 0)
        return -1;
    return gr_score_report_print(cli, &s->report, s->json, err);
}

/* Those that change the figures, by their options' names. */
static cJSON *settings_of(const scoring *s, const gr_input *input)
{
    char ignored[16];
    snprintf(ignored, sizeof ignored, "%d", s->rules.ignored);
    const char *const settings[][2] = {
        {"no-truth", s->no_truth ? "" : NULL},
        {"group-by", s->group_by},
        {"compare", s->compare},
        {"class-names", s->class_names},
        {"mask-values", input->mask_values},
        {"pred-values", input->pred_values},
        {"frames", input->frames},
        {"ignore", s->rules.ignored < 0 ? NULL : ignored},
        {"clip", input->clip ? "" : NULL},
    };
    cJSON *json = cJSON_CreateObject();
    for (size_t i = 0; i < GR_COUNT(settings); i++) {
        if (settings[i][1] && !cJSON_AddStringToObject(json, settings[i][0], settings[i][1])) {
            cJSON_Delete(json);
            return NULL;
        }
    }
    return json;
}

static void release(scoring *s)
{
    if (s->by_pattern)
        regfree(&s->pattern);
    gr_rival_free(s->rival);
    gr_worst_free(s->worst);
    gr_atomic_discard(&s->csv);
    gr_atomic_discard(&s->picture);
    gr_score_report_free(&s->report);
}

/* Gives the exit status of a refusal, or 0. */
static int check_options(gr_cli *cli, const gr_io *io, scoring *s)
{
    gr_error err;
    for (int i = 0; i < 2; i++) {
        const char *path = i ? s->worst_path : s->per_sample;
        if (path && (gr_check_not_input(path, cli, io, &err) < 0 ||
                     gr_check_not_in(path, s->compare, &err) < 0))
            return gr_report(cli, &err);
    }
    if (s->no_truth && (s->group_by || s->compare || s->per_sample || s->worst_path))
        return gr_misuse(cli, "--no-truth gives totals alone; leave out the other reports");
    if (s->no_truth && (s->class_names || s->rules.ignored >= 0))
        return gr_misuse(cli, "--no-truth is for hands, and takes no --class-names or --ignore");
    if (s->merge && (s->per_sample || s->worst_path || gr_has_layers(&io->input) ||
                     io->input.shard || io->input.live))
        return gr_misuse(cli, "--merge reads reports, and no samples: give --per-sample, --worst, "
                              "--shard and layers to the runs that make them");
    if (s->class_names && gr_classes_read(&s->rules.classes, s->class_names, &err) < 0)
        return gr_misuse(cli, "--class-names: %s", err.message);
    const char *picture = s->worst_path;
    if (gr_same_output(picture, s->per_sample))
        return gr_misuse(cli, "two outputs cannot both go to '%s'", picture);
    if (picture && !gr_can_encode(picture))
        return gr_misuse(cli, "--worst writes a .png or a .jpg, not '%s'", picture);
    if (s->json && rows_replace_report(s))
        return gr_misuse(cli, "--json and --per-sample - cannot share standard output");
    if (!gr_groups_by_pattern(s->group_by))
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
            "grabar-infer -m scene --image test/ --classes testannot/ | grabar-odsc --json\n"
            "grabar-odsc --merge reports/*.json\n",
    };
    scoring s = {.worst_count = 8, .rules.ignored = -1};
    gr_io io = {0};
    const gr_option options[] = {
        GR_TEXT(0, "group-by", &s.group_by,
                "a JSON field (default: object), or a pattern in the key", .value = "FIELD|REGEX"),
        GR_PATH(0, "compare", &s.compare, "other predictions, to compare sample by sample"),
        GR_FLAG(0, "json", &s.json, "print JSON, not a table"),
        GR_FLAG(0, "merge", &s.merge, "the inputs are JSON reports; join them into one"),
        GR_FLAG(0, "no-truth", &s.no_truth, "measure the hand's area and flicker instead"),
        GR_PATH(0, "per-sample", &s.per_sample, "write each sample's scores as CSV; - prints them"),
        GR_PATH(0, "worst", &s.worst_path, "write a picture of the lowest-scoring samples"),
        GR_INT(0, "worst-count", &s.worst_count, "how many it shows", .min = 1, .max = 200),
        GR_TEXT(0, "class-names", &s.class_names, "scene classes by id, if not the samples' own",
                .value = "LIST"),
        GR_INT(0, "ignore", &s.rules.ignored, "a true class id to leave out, as 255 is", .min = 0,
               .max = 255, .value = "ID"),
        GR_INPUT_OPTIONS(&io),
        GR_END,
    };
    if (!gr_parse(&cli, argc, argv, options) || check_options(&cli, &io, &s))
        return cli.status;
    gr_error err;
    s.report.settings = settings_of(&s, &io.input);
    int rc = !s.report.settings ? gr_fail(&err, "out of memory")
                                : (s.merge ? merge : run)(&cli, &io, &s, &err);
    release(&s);
    return gr_finish(&cli, rc, &err);
}
