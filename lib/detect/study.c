/* Files and frames brought together, with one table of labels and every box in pixels. */
#include "log.h"

#include "sample/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    gr_study *study;
    const gr_box_options *options;
    const gr_box_log *logs[GR_LOG_COUNT];
    gr_box_log own[GR_LOG_COUNT];
    gr_lexicon names;
    int32_t *labels[GR_LOG_COUNT]; /* for each of a log's: its word in `names`, and then the
                                      study's; or -1 */
} building;

static gr_box_series *series_of(const building *b, int log)
{
    return log == GR_TRUTH_LOG ? &b->study->truth : &b->study->detectors[log - 1];
}

static int read_own(gr_box_log *log, const gr_reel *reel, gr_error *err)
{
    const char *field = log->is_truth ? "true_boxes" : "detections";
    log->stem = "";
    if (log->source.names && gr_log_read_names(log, log->source.names, err) < 0)
        return -1;
    for (size_t i = 0; i < reel->count; i++) {
        const char *text = reel->frames[i].own[log->is_truth];
        gr_address at = GR_NOWHERE;
        at.frame = (int32_t)i;
        if (text &&
            (gr_log_record(log, at, err) < 0 ||
             gr_log_read_value(log, (gr_json){text, text, text + strlen(text)}, at, err) < 0))
            return gr_wrap(err, "the '%s' of '%s'", field, reel->frames[i].key);
    }
    if (!log->record_count && !reel->partial && !reel->among_others)
        return gr_fail(err, "no sample has '%s' in its JSON; name a file with --%s", field,
                       log->is_truth ? "truth" : "detections");
    log->source.has_first_frame = false;
    log->format = "samples";
    return gr_log_finish(log, err) < 0 ? gr_wrap(err, "the samples' '%s'", field) : 0;
}

static void fold(char out[GR_MAX_KEY], const char *name)
{
    size_t i = 0;
    for (; name[i] && i < GR_MAX_KEY - 1; i++)
        out[i] = (char)tolower((unsigned char)name[i]);
    out[i] = '\0';
}

/* A name that differs only in letter case from one in an earlier file is that one. */
static int add_name(building *b, const char *name, const gr_lexicon *folded, const int32_t *words,
                    gr_error *err)
{
    char lower[GR_MAX_KEY];
    fold(lower, name);
    int word = gr_lexicon_find_text(&b->names, name), like = gr_lexicon_find_text(folded, lower);
    if (word < 0)
        word = like >= 0 ? words[like] : gr_lexicon_add_text(&b->names, name, err);
    return word < GR_MAX_BOX_LABELS
               ? word
               : gr_fail(err, "there are more than %d labels", GR_MAX_BOX_LABELS);
}

static int gather_names(building *b, gr_lexicon *folded, int32_t *words, gr_error *err)
{
    for (int i = 0; i < GR_LOG_COUNT; i++) {
        const gr_box_log *log = b->logs[i];
        int32_t *labels = b->labels[i] = gr_alloc((size_t)log->labels.count, sizeof *labels, err);
        if (!labels)
            return -1;
        for (size_t j = 0; j < log->box_count; j++)
            labels[log->boxes[j].box.label] = 1;
        int known = b->names.count;
        for (int l = 0; l < log->labels.count; l++)
            if (!labels[l])
                labels[l] = -1;
            else if ((labels[l] = add_name(b, gr_log_label_name(log, l, b->logs[!i]), folded, words,
                                           err)) < 0)
                return -1;
        for (int word = known; word < b->names.count; word++) {
            char lower[GR_MAX_KEY];
            fold(lower, gr_lexicon_word(&b->names, word));
            int like = gr_lexicon_add_text(folded, lower, err);
            if (like < 0)
                return -1;
            words[like] = word;
        }
    }
    return 0;
}

static int by_name(const void *a, const void *b)
{
    return gr_natural_compare(((const gr_box_label *)a)->name, ((const gr_box_label *)b)->name);
}

static int mark_wanted(const building *b, bool *wanted, const gr_lexicon *folded,
                       const int32_t *words, gr_error *err)
{
    memset(wanted, !b->options->label_count, GR_MAX_BOX_LABELS);
    for (int i = 0; i < b->options->label_count; i++) {
        const char *name = b->options->labels[i];
        char lower[GR_MAX_KEY];
        fold(lower, name);
        int word = gr_lexicon_find_text(&b->names, name),
            like = gr_lexicon_find_text(folded, lower);
        if (word >= 0 || like >= 0)
            wanted[word >= 0 ? word : words[like]] = true;
        else if (b->names.count && !(b->logs[1]->is_own && b->study->reel->partial))
            return gr_fail(err, "no box has the label '%s'; they have labels such as '%s'", name,
                           gr_lexicon_word(&b->names, 0));
    }
    return 0;
}

/* Sorts and colours all of the names, and then keeps those that are wanted. `places` gets the
 * study's label for each word. */
static int list_labels(building *b, const bool *wanted, int32_t *places, gr_error *err)
{
    gr_study *study = b->study;
    int count = b->names.count;
    if (!(study->labels = gr_alloc((size_t)count, sizeof *study->labels, err)))
        return -1;
    for (int i = 0; i < count; i++)
        study->labels[i].name = (char *)gr_lexicon_word(&b->names, i);
    qsort(study->labels, (size_t)count, sizeof *study->labels, by_name);
    gr_label_colors(study->labels, count);
    for (int i = 0; i < count; i++) {
        gr_box_label label = study->labels[i];
        int word = gr_lexicon_find_text(&b->names, label.name);
        places[word] = wanted[word] ? study->label_count : -1;
        if (wanted[word] && !(label.name = gr_format(err, "%s", label.name)))
            return -1;
        if (wanted[word])
            study->labels[study->label_count++] = label;
    }
    return 0;
}

static int unite_labels(building *b, gr_error *err)
{
    gr_lexicon folded = {0};
    int32_t words[GR_MAX_BOX_LABELS] = {0};
    bool wanted[GR_MAX_BOX_LABELS];
    bool listed = gather_names(b, &folded, words, err) == 0 &&
                  mark_wanted(b, wanted, &folded, words, err) == 0 &&
                  list_labels(b, wanted, words, err) == 0;
    gr_lexicon_free(&folded);
    for (int i = 0; listed && i < GR_LOG_COUNT; i++)
        for (int32_t *l = b->labels[i]; l < b->labels[i] + b->logs[i]->labels.count; l++)
            *l = *l < 0 ? -1 : words[*l];
    return listed ? 0 : -1;
}

static const gr_box_record *record_of(const building *b, int log, size_t frame)
{
    size_t record = (size_t)series_of(b, log)->frames[frame].record;
    return record < b->logs[log]->record_count ? &b->logs[log]->records[record] : NULL;
}

static int take_sizes(building *b, int log, gr_error *err)
{
    const gr_reel *reel = b->study->reel;
    for (size_t i = 0; i < reel->count; i++) {
        const gr_box_record *r = record_of(b, log, i);
        gr_frame_size *size = &b->study->sizes[i];
        if (r && !size->width)
            *size = (gr_frame_size){r->width, r->height};
        if (!r || !r->width || !r->count || !b->logs[log]->has_pixels ||
            (r->width == size->width && r->height == size->height))
            continue;
        bool turned = r->width == size->height && r->height == size->width;
        return gr_fail(err, "'%s' has its boxes on a picture of %dx%d, but '%s' is %dx%d%s",
                       b->logs[log]->source.path, r->width, r->height, reel->frames[i].key,
                       size->width, size->height,
                       turned ? " once its EXIF rotation is applied; annotate it upright" : "");
    }
    return 0;
}

/* While they are sorted, boxes hold their place in the file as their track. */
static int by_label(const void *first, const void *second)
{
    const gr_box *a = first, *b = second;
    return a->label != b->label   ? a->label - b->label
           : a->score != b->score ? GR_ORDER(b->score, a->score)
                                  : a->track - b->track;
}

static bool has_pixels(const building *b, size_t frame)
{
    for (int i = 0; i < GR_LOG_COUNT; i++)
        if (b->logs[i]->has_pixels && record_of(b, i, frame) && record_of(b, i, frame)->count)
            return true;
    return false;
}

static int copy_boxes(building *b, int index, size_t frame, gr_error *err)
{
    const gr_box_log *log = b->logs[index];
    const gr_box_record *record = record_of(b, index, frame);
    const uint32_t *order = log->order + record->first;
    gr_box_series *series = series_of(b, index);
    gr_frame_size size = b->study->sizes[frame];
    gr_box *boxes = series->boxes + series->box_count;
    size_t count = 0;
    for (size_t i = 0; i < record->count; i++) {
        const gr_raw_box *raw = &log->boxes[order[i]];
        gr_box box = raw->box;
        if ((box.label = b->labels[index][box.label]) < 0)
            continue;
        if (raw->units == GR_RELATIVE && !size.width && has_pixels(b, frame))
            return gr_fail(err,
                           "the boxes of '%s' are relative and others are in pixels, but the size "
                           "of '%s' is not known; name the frames, or give --size",
                           log->source.path, b->study->reel->frames[frame].key);
        b->study->relative |= raw->units == GR_RELATIVE && !size.width;
        if (raw->units == GR_RELATIVE && size.width) {
            box.x *= size.width;
            box.width *= size.width;
            box.y *= size.height;
            box.height *= size.height;
        }
        if (!log->is_truth || isnan(box.area) || raw->units == GR_RELATIVE)
            box.area = box.width * box.height;
        box.score = log->is_truth ? 1 : box.score;
        box.ignored &= log->is_truth;
        box.crowd &= log->is_truth;
        box.track = (int32_t)i;
        boxes[count++] = box;
    }
    qsort(boxes, count, sizeof *boxes, by_label);
    for (size_t i = 0; i < count; i++)
        boxes[i].track = log->boxes[order[boxes[i].track]].box.track;
    series->frames[frame].boxes = boxes;
    series->frames[frame].count = (int32_t)count;
    series->box_count += count;
    return 0;
}

static int fill_series(building *b, int log, gr_error *err)
{
    gr_box_series *series = series_of(b, log);
    size_t frames = b->study->reel->count, boxes = 0;
    for (size_t i = 0; i < frames; i++)
        if (record_of(b, log, i) && !series->frames[i].held)
            boxes += record_of(b, log, i)->count;
    int32_t *holders = gr_alloc(b->logs[log]->record_count, sizeof *holders, err);
    int rc = holders && (series->boxes = gr_alloc(boxes, sizeof(gr_box), err)) ? 0 : -1;
    for (size_t i = 0; rc == 0 && i < frames; i++) {
        series->frames[i].boxes = series->boxes;
        if (!record_of(b, log, i) || series->frames[i].held)
            continue;
        holders[series->frames[i].record] = (int32_t)i;
        rc = copy_boxes(b, log, i, err);
    }
    for (gr_frame_boxes *f = series->frames; rc == 0 && f < series->frames + frames; f++)
        if (f->held && record_of(b, log, (size_t)(f - series->frames))) {
            f->boxes = series->frames[holders[f->record]].boxes;
            f->count = series->frames[holders[f->record]].count;
        }
    free(holders);
    return rc;
}

static int pair_log(building *b, const gr_box_files *files, int index, gr_error *err)
{
    const gr_reel *reel = b->study->reel;
    const gr_box_log *log = &files->logs[index], *truth = b->logs[GR_TRUTH_LOG];
    if (log->is_own) {
        b->own[index] = *log;
        if (read_own(&b->own[index], reel, err) < 0)
            return -1;
        log = &b->own[index];
    }
    gr_box_series *series = series_of(b, index);
    b->logs[index] = log;

    *series = (gr_box_series){.path = log->source.path, .format = log->format};
    if (!(series->frames = gr_alloc(reel->count, sizeof *series->frames, err)))
        return -1;
    if (!log->source.path) {
        for (size_t i = 0; i < reel->count; i++)
            series->frames[i].record = -1;
        return 0;
    }
    b->study->detector_count = index;
    if (index && gr_check_classes(log, truth, err) < 0)
        return -1;
    return gr_log_pair(series, log, reel, index ? truth : NULL, &b->study->truth, err) < 0
               ? -1
               : take_sizes(b, index, err);
}

static int check_log_start(const building *b, gr_error *err)
{
    const gr_box_log *untimed = NULL;
    for (int i = 0; b->options->log_start != 0 && i < GR_LOG_COUNT; i++) {
        if (series_of(b, i)->max_gap > 0)
            return 0;
        untimed = b->logs[i]->record_count ? b->logs[i] : untimed;
    }
    return untimed ? gr_fail(err,
                             "--log-start moves timed records, but '%s' pairs by the frames' "
                             "names or numbers; see --%sfirst-frame",
                             untimed->source.path, gr_log_prefix(untimed))
                   : 0;
}

static int build(building *b, const gr_box_files *files, gr_error *err)
{
    gr_study *study = b->study;
    if (!(study->sizes = gr_alloc(study->reel->count, sizeof *study->sizes, err)))
        return -1;
    for (size_t i = 0; i < study->reel->count; i++)
        study->sizes[i] =
            (gr_frame_size){study->reel->frames[i].width, study->reel->frames[i].height};
    for (int i = 0; i < GR_LOG_COUNT; i++)
        if (pair_log(b, files, i, err) < 0)
            return -1;
    if (check_log_start(b, err) < 0 || unite_labels(b, err) < 0)
        return -1;
    for (int i = 0; i < GR_LOG_COUNT; i++)
        if (fill_series(b, i, err) < 0)
            return -1;
    return 0;
}

int gr_study_new(gr_study *study, const gr_box_files *files, const gr_reel *reel, gr_error *err)
{
    *study = (gr_study){.reel = reel};
    building b = {.study = study, .options = &files->options};
    int rc = build(&b, files, err);
    for (int i = 0; i < GR_LOG_COUNT; i++) {
        gr_log_free(&b.own[i]);
        free(b.labels[i]);
    }
    gr_lexicon_free(&b.names);
    return rc;
}

void gr_study_free(gr_study *study)
{
    if (!study)
        return;
    for (int i = 0; i < GR_LOG_COUNT; i++) {
        gr_box_series *series = i ? &study->detectors[i - 1] : &study->truth;
        free(series->frames);
        free(series->boxes);
    }
    for (int i = 0; i < study->label_count; i++)
        free(study->labels[i].name);
    free(study->labels);
    free(study->sizes);
    *study = (gr_study){0};
}
