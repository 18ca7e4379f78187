#include "log.h"

#include "sample/names.h"

#include <grabar/text.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LABEL_BYTES = 1000, MAX_BOXES = 1 << 28, MAX_SIDE = 1000000 };

#define MAX_COORDINATE 1e9
/* Relative boxes may hang over the frame's edge, and no box in pixels stays so near its corner. */
#define RELATIVE_REACH 2

int gr_log_picture(gr_box_log *log, const char *file_name, gr_error *err)
{
    char *key = gr_picture_key(file_name, err);
    int word = key ? gr_lexicon_add_text(&log->texts, key, err) : -1;
    free(key);
    return word;
}

/* Each file of a folder has ids of its own. */
int gr_log_id(gr_box_log *log, const char *text, size_t length, gr_error *err)
{
    if (!log->is_folder)
        return gr_lexicon_add(&log->texts, text, length, err);
    char id[GR_MAX_NAME];
    snprintf(id, sizeof id, "%s/%.*s", log->clip, (int)GR_MIN(length, sizeof id), text);
    return gr_lexicon_add_text(&log->texts, id, err);
}

int gr_log_label(gr_box_log *log, char kind, const char *text, size_t length, gr_error *err)
{
    for (; length && isspace((unsigned char)*text); length--)
        text++;
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    if (!length)
        return gr_log_label(log, GR_NAMED_CLASS, "object", strlen("object"), err);
    if (length > MAX_LABEL_BYTES)
        return gr_fail(err, "a label is longer than %d bytes", MAX_LABEL_BYTES);
    char word[MAX_LABEL_BYTES + 2];
    *word = kind;
    *(char *)mempcpy(word + 1, text, length) = '\0';
    int known = log->labels.count, label = gr_lexicon_add(&log->labels, word, length + 1, err);
    if (label == known && !gr_is_utf8(word))
        return gr_fail(err, "a label is not in UTF-8; save the file as UTF-8");
    if (label >= GR_MAX_BOX_LABELS)
        return gr_fail(err, "there are more than %d labels", GR_MAX_BOX_LABELS);
    return label;
}

static bool is_own_picture(const gr_box_log *log, gr_address at)
{
    return at.name >= 0 && at.frame < 0 &&
           !strcmp(gr_base_name(gr_lexicon_word(&log->texts, at.name)), gr_base_name(log->stem));
}

int gr_log_record(gr_box_log *log, gr_address at, gr_error *err)
{
    if (at.name < 0 && at.id < 0 && at.frame < 0 && isnan(at.time)) {
        if ((at.name = gr_lexicon_add_text(&log->texts, log->stem, err)) < 0)
            return -1;
    } else if (log->is_folder && at.clip < 0 && !is_own_picture(log, at) &&
               (at.clip = gr_lexicon_add_text(&log->clips, log->clip, err)) < 0) {
        return -1;
    }
    gr_address identity = at;
    identity.time = at.frame >= 0 || isnan(at.time) ? INFINITY : at.time;
    int record = gr_lexicon_add(&log->addresses, &identity, sizeof identity, err);
    if (record < (int)log->record_count)
        return record;
    if (record == GR_MAX_REEL)
        return gr_fail(err, "it describes more than %d frames", GR_MAX_REEL);
    if (gr_reserve(&log->records, &log->record_capacity, log->record_count + 1,
                   sizeof *log->records, err) < 0)
        return -1;
    log->records[log->record_count++] = (gr_box_record){.at = at};
    return record;
}

/* `record` is -1 if making it failed. */
int gr_log_size(gr_box_log *log, int record, double width, double height, gr_error *err)
{
    if (record < 0)
        return -1;
    if (width > MAX_SIDE || height > MAX_SIDE)
        return gr_fail(err, "a picture's side is over %d pixels", MAX_SIDE);
    if (width >= 1 && height >= 1) {
        log->records[record].width = (int)width;
        log->records[record].height = (int)height;
    }
    return record;
}

gr_raw_box gr_raw_box_on(int record, int label, gr_box_units units)
{
    return (gr_raw_box){{.score = NAN, .area = NAN, .label = label, .track = -1}, record, units};
}

int gr_box_place(gr_box *box, const double numbers[4], gr_box_layout layout, gr_error *err)
{
    const double *n = numbers;
    box->width = layout == GR_XYXY ? n[2] - n[0] : n[2];
    box->height = layout == GR_XYXY ? n[3] - n[1] : n[3];
    box->x = layout == GR_CXCYWH ? n[0] - n[2] / 2 : n[0];
    box->y = layout == GR_CXCYWH ? n[1] - n[3] / 2 : n[1];
    for (int i = 0; i < 4; i++)
        if (!(fabs(n[i]) <= MAX_COORDINATE))
            return gr_fail(err, "a box has the number %g, which is past any picture", n[i]);
    if (box->width < 0 || box->height < 0)
        return gr_fail(err, "the box %g %g %g %g has a negative size when read as %s", n[0], n[1],
                       n[2], n[3], layout == GR_XYXY ? "two corners" : "a place and a size");
    return 0;
}

void gr_points_corners(double corners[4], const double *xy, size_t points)
{
    for (size_t axis = 0; axis < 2; axis++) {
        corners[axis] = INFINITY;
        corners[axis + 2] = -INFINITY;
        for (size_t i = 0; i < points; i++) {
            corners[axis] = fmin(corners[axis], xy[2 * i + axis]);
            corners[axis + 2] = fmax(corners[axis + 2], xy[2 * i + axis]);
        }
    }
}

/* Its record or label is -1 if making that failed. */
int gr_log_add(gr_box_log *log, const gr_raw_box *box, gr_error *err)
{
    if (box->record < 0 || box->box.label < 0)
        return -1;
    if (++log->records[box->record].count > GR_MAX_FRAME_BOXES)
        return gr_fail(err, "one frame has more than %d boxes", GR_MAX_FRAME_BOXES);
    if (log->box_count == MAX_BOXES)
        return gr_fail(err, "there are more than %d boxes", MAX_BOXES);
    if (gr_reserve(&log->boxes, &log->box_capacity, log->box_count + 1, sizeof *box, err) < 0)
        return -1;
    log->boxes[log->box_count++] = *box;
    return 0;
}

static int settle_units(gr_box_log *log, gr_error *err)
{
    double reach[GR_RELATIVE + 1] = {0};
    for (const gr_raw_box *b = log->boxes; b < log->boxes + log->box_count; b++) {
        double far = GR_MAX(b->box.x + b->box.width, b->box.y + b->box.height);
        reach[b->units] = GR_MAX(reach[b->units], far);
    }
    gr_box_units units = log->source.units;
    if (!units && reach[GR_ANY_UNITS] > 0 && reach[GR_ANY_UNITS] <= RELATIVE_REACH)
        return gr_fail(err,
                       "no box reaches past %.3g, and its format does not say that they are "
                       "relative; give --%sunits relative, or pixels",
                       reach[GR_ANY_UNITS], gr_log_prefix(log));
    double relative = GR_MAX(reach[GR_RELATIVE], units == GR_RELATIVE ? reach[GR_ANY_UNITS] : 0);
    if (relative > 2 * RELATIVE_REACH)
        return gr_fail(err, "its boxes should run from 0 to 1, but one reaches %g", relative);
    for (gr_raw_box *b = log->boxes; b < log->boxes + log->box_count; b++) {
        b->units = b->units ? b->units : units ? units : GR_IN_PIXELS;
        log->has_pixels |= b->units == GR_IN_PIXELS;
    }
    return 0;
}

/* A box that lost its score would otherwise outrank all the others. */
static int settle_scores(gr_box_log *log, gr_error *err)
{
    size_t missing = 0;
    for (gr_raw_box *b = log->boxes; b < log->boxes + log->box_count; b++)
        if (isnan(b->box.score)) {
            b->box.score = 1;
            missing++;
        }
    if (missing && missing < log->box_count && !log->is_truth)
        return gr_fail(err, "%zu of its %zu boxes have no score, and the others do", missing,
                       log->box_count);
    return 0;
}

static int settle_addresses(gr_box_log *log, gr_error *err)
{
    log->named = log->identified = log->numbered = log->timed = log->record_count > 0;
    for (const gr_box_record *r = log->records; r < log->records + log->record_count; r++) {
        log->named &= r->at.name >= 0;
        log->identified &= r->at.id >= 0;
        log->numbered &= r->at.frame >= 0;
        log->timed &= !isnan(r->at.time);
    }
    if (log->record_count && !(log->named || log->identified || log->numbered || log->timed))
        return gr_fail(err, "its records must all name a picture, or all have a frame, or all a "
                            "time; some do and some do not");
    if (log->source.has_first_frame)
        log->first_frame = log->source.first_frame;
    for (size_t i = 0; log->numbered && i < log->record_count; i++)
        if (log->records[i].at.frame < log->first_frame)
            return gr_fail(err,
                           "it has a frame %d, but the first should be %d; give --%sfirst-frame",
                           log->records[i].at.frame, log->first_frame, gr_log_prefix(log));
    return 0;
}

/* As Python sorts them, which decides the order of tied scores in COCO's figures. */
static int compare_ids(const char *a, const char *b)
{
    bool numbers = !a[strspn(a, "0123456789")] && !b[strspn(b, "0123456789")];
    return numbers ? gr_natural_compare(a, b) : strcmp(a, b);
}

static int by_address(const void *first, const void *second, void *context)
{
    const gr_box_log *log = context;
    const gr_box_record *p = first, *q = second;
    const gr_address *a = &p->at, *b = &q->at;
    int order = GR_ORDER(a->clip, b->clip);
    if (!order && log->numbered)
        order = GR_ORDER(a->frame, b->frame);
    if (!order && log->timed)
        order = GR_ORDER(a->time, b->time);
    if (!order && log->identified)
        order =
            compare_ids(gr_lexicon_word(&log->texts, a->id), gr_lexicon_word(&log->texts, b->id));
    if (!order && log->named)
        order = gr_natural_compare(gr_lexicon_word(&log->texts, a->name),
                                   gr_lexicon_word(&log->texts, b->name));
    return order ? order : GR_ORDER(p->first, q->first);
}

/* Records hold their old index in `first` while they are sorted. */
static int sort(gr_box_log *log, gr_error *err)
{
    size_t *next = gr_alloc(log->record_count, sizeof *next, err);
    if (!next || !(log->order = gr_alloc(log->box_count, sizeof *log->order, err))) {
        free(next);
        return -1;
    }
    for (size_t i = 0; i < log->record_count; i++)
        log->records[i].first = i;
    if (log->record_count)
        qsort_r(log->records, log->record_count, sizeof *log->records, by_address, log);
    for (size_t i = 0, first = 0; i < log->record_count; first += log->records[i++].count) {
        next[log->records[i].first] = first;
        log->records[i].first = first;
    }
    for (size_t i = 0; i < log->box_count; i++)
        log->order[next[log->boxes[i].record]++] = (uint32_t)i;
    free(next);
    return 0;
}

int gr_log_finish(gr_box_log *log, gr_error *err)
{
    gr_lexicon_free(&log->addresses);
    log->stem = log->clip = NULL;
    if ((log->row_numbers && gr_log_settle_rows(log, err) < 0) || settle_units(log, err) < 0 ||
        settle_scores(log, err) < 0 || settle_addresses(log, err) < 0 ||
        gr_check_class_names(log, err) < 0)
        return -1;
    return sort(log, err);
}

size_t gr_log_search(const gr_box_log *log, int clip, double time)
{
    size_t low = 0;
    for (size_t high = log->record_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const gr_address *at = &log->records[middle].at;
        if (at->clip < clip || (at->clip == clip && at->time < time))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void gr_log_free(gr_box_log *log)
{
    gr_lexicon_free(&log->texts);
    gr_lexicon_free(&log->clips);
    gr_lexicon_free(&log->labels);
    gr_lexicon_free(&log->addresses);
    gr_lexicon_free(&log->classes);
    free(log->class_names);
    free(log->records);
    free(log->boxes);
    free(log->order);
}
