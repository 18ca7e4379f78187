#include "detections.h"

#include <grabar/footage.h>

#include <string.h>

static void apply_words(gr_box_source *source, const gr_box_words *words)
{
    const char *layout = words->layout;
    source->layout = !layout                   ? GR_ANY_LAYOUT
                     : !strcmp(layout, "xywh") ? GR_XYWH
                     : !strcmp(layout, "xyxy") ? GR_XYXY
                                               : GR_CXCYWH;
    source->units = !words->units                     ? GR_ANY_UNITS
                    : !strcmp(words->units, "pixels") ? GR_IN_PIXELS
                                                      : GR_RELATIVE;
    source->has_first_frame = words->first_frame >= 0;
    source->first_frame = words->first_frame;
}

static bool has_words(const gr_box_words *words)
{
    return words->layout || words->units || words->first_frame >= 0;
}

static bool check(gr_cli *cli, const gr_detection_options *o, int most)
{
    const gr_box_options *b = &o->options;
    bool of_detections =
        has_words(&o->words) || o->names.count || o->score_column || o->min_score > -INFINITY;
    bool of_either = o->labels.count || o->time_unit || b->max_gap > 0 || b->log_start != 0;
    if (o->paths.count > most)
        gr_misuse(cli, most == 1 ? "give --detections once; it may name a folder"
                                 : "give --detections at most twice");
    else if (o->names.count > GR_MAX(o->paths.count, 1))
        gr_misuse(cli, "give --names once, or once for each --detections");
    else if (o->score_column && o->score_column != 2 && o->score_column != 6)
        gr_misuse(cli, "--score-column is 2, after the class, or 6, after the box");
    else if (!o->paths.count && (of_detections || (of_either && !b->truth.path)))
        gr_misuse(cli, "the options for detections need --detections");
    else if (!b->truth.path &&
             (has_words(&o->truth_words) || b->truth.names || b->same_classes || b->skip_difficult))
        gr_misuse(cli, "the options for the truth need --truth");
    return !cli->status;
}

bool gr_open_detections(gr_cli *cli, gr_detection_options *options, int most)
{
    gr_box_options *b = &options->options;
    if (!check(cli, options, most))
        return false;
    if (!options->paths.count && !b->truth.path)
        return true;
    for (int i = 0; i < options->paths.count; i++) {
        b->detectors[i].path = options->paths.items[i];
        b->detectors[i].names = options->names.items[i < options->names.count ? i : 0];
        b->detectors[i].score_column = options->score_column;
        apply_words(&b->detectors[i], &options->words);
    }
    b->truth.score_column = options->score_column;
    apply_words(&b->truth, &options->truth_words);
    const char *unit = options->time_unit;
    b->time_unit = !unit ? 0 : *unit == 's' ? 1 : *unit == 'm' ? 1e-3 : *unit == 'u' ? 1e-6 : 1e-9;
    b->labels = options->labels.items;
    b->label_count = options->labels.count;
    gr_error err;
    if (!(options->files = gr_box_files_read(b, &err)))
        gr_report(cli, &err);
    return options->files;
}

bool gr_choose_own_detections(gr_cli *cli, gr_detection_options *options)
{
    if (gr_input_video(&(gr_input){.names = cli->operands, .name_count = cli->operand_count}))
        return !gr_misuse(cli, "a video holds no boxes: name the detector's with --detections");
    options->paths.items[options->paths.count++] = "own";
    return true;
}

int gr_adopt_own_truth(gr_detection_options *options, const gr_reel *reel, gr_error *err)
{
    gr_box_options *b = &options->options;
    bool found = false;
    for (size_t i = 0; i < reel->count; i++)
        found |= reel->frames[i].own[1] != NULL;
    if (!found || b->truth.path || strcmp(*options->paths.items, "own") != 0)
        return 0;
    b->truth.path = "own";
    gr_box_files_free(options->files);
    return (options->files = gr_box_files_read(b, err)) ? 0 : -1;
}

bool gr_is_detection_input(const char *path, const gr_detection_options *options)
{
    if (gr_is_picture_output(path))
        return false;
    bool found = gr_is_within(path, options->options.truth.path) ||
                 gr_is_within(path, options->options.truth.names);
    for (int i = 0; i < options->paths.count; i++)
        found = found || gr_is_within(path, options->paths.items[i]);
    for (int i = 0; i < options->names.count; i++)
        found = found || gr_is_within(path, options->names.items[i]);
    return found;
}

static void note_series(const gr_cli *cli, const gr_study *study, const gr_box_series *series)
{
    const gr_reel *reel = study->reel;
    bool truth = series == &study->truth, selected = reel->partial || reel->among_others;
    if (!series->records)
        gr_note(cli, "'%s' is empty", series->path);
    if (series->silent && series->max_gap > 0)
        gr_note(cli, "%zu of %zu frames have no record of '%s' within %.3g s; see --max-gap",
                series->silent, reel->count, series->path, series->max_gap);
    else if (series->silent)
        gr_note(cli, "'%s' says nothing of %zu of the %zu frames%s", series->path, series->silent,
                reel->count, truth ? ", so they are not judged" : "");
    /* Between frames that are far apart, timed records are meant to be passed over. */
    bool expected = (selected || series->max_gap > 0) && series->unpaired < series->records;
    if (series->unpaired && !expected)
        gr_note(cli, "%zu of the %zu records of '%s' are of no frame here, and are left out",
                series->unpaired, series->records, series->path);
}

static bool share_a_label(const gr_box_series *a, const gr_box_series *b)
{
    bool has[GR_MAX_BOX_LABELS] = {0};
    for (size_t i = 0; i < a->box_count; i++)
        has[a->boxes[i].label] = true;
    for (size_t i = 0; i < b->box_count; i++)
        if (has[b->boxes[i].label])
            return true;
    return !a->box_count || !b->box_count;
}

void gr_note_pairing(const gr_cli *cli, const gr_study *study)
{
    const gr_box_series *truth = &study->truth;
    for (const gr_box_series *s = study->detectors; s < study->detectors + study->detector_count;
         s++) {
        note_series(cli, study, s);
        if (!share_a_label(s, truth))
            gr_note(cli, "'%s' and '%s' have no label in common: one has '%s', and the other '%s'",
                    s->path, truth->path, study->labels[s->boxes->label].name,
                    study->labels[truth->boxes->label].name);
    }
    if (truth->path)
        note_series(cli, study, truth);
    if (study->reel->by_record)
        gr_note(
            cli,
            "each record counts as a frame; for the video's own numbers, name it or give --fps");
}
