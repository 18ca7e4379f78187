/* Rows of text: YOLO's and its kin, MOT's, and tables whose heading names their columns. */
#include "log.h"

#include "base/draft.h"
#include "parse/table.h"

#include <grabar/text.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOT_FEWEST = 7, MOT_MOST = 10 };

typedef struct {
    gr_box_log *log;
    const char **keys; /* the JSON key of each column of the heading, or NULL */
    double seconds;    /* the unit of its times */
    bool started;      /* a box was read */
    int skipped;       /* the cells of the last line that was taken for a title */
    size_t first_mot_box;
    int mot_columns;
    int lowest_class, highest_class; /* of MOT's boxes that count */
} reading;

/* The row as a JSON object, so that keys and columns mean the same. */
static int read_under_heading(reading *r, const gr_table *table, gr_error *err)
{
    if (gr_table_check_width(table, err) < 0)
        return -1;
    /* Either would pass for a picture of that name. */
    if (table->row.width == 1)
        return gr_fail(err, "it has one cell under a heading of %d", table->heading.count);
    if (gr_is_named(table->row.cells[0].text, "?(grand)total?(s)"))
        return gr_fail(err, "it is a row of totals; remove it");
    gr_draft draft;
    if (gr_draft_open(&draft, err) < 0)
        return -1;
    FILE *json = draft.out;
    bool sound = true;
    fputs("{\"\":0", json);
    for (int i = 0; i < table->row.count; i++) {
        gr_cell cell = table->row.cells[i];
        if (!*cell.text || !r->keys[i])
            continue;
        sound &= gr_is_utf8(cell.text);
        fprintf(json, ",\"%s\":", r->keys[i]);
        if (!strncmp(r->keys[i], "time", 4) && r->log->options->time_unit == 0)
            cell.number *= r->seconds;
        /* Leading zeros are part of a name. */
        if (!isnan(cell.number) && !gr_key_takes_name(r->keys[i]) &&
            !(*cell.text == '0' && isdigit((unsigned char)cell.text[1])))
            gr_put_json_number(json, cell.number, 17);
        else
            gr_put_json_text(json, cell.text);
    }
    fputs("}", json);
    gr_bytes row = {0};
    int rc = gr_draft_close(
        &row, &draft, sound ? 0 : gr_fail(err, "it is not in UTF-8; save the file as UTF-8"), err);
    const char *text = (const char *)row.data;
    if (rc == 0)
        rc = gr_log_read_value(r->log, (gr_json){text, text, text + row.size}, GR_NOWHERE, err);
    gr_bytes_free(&row);
    r->log->format = "csv";
    return rc;
}

static bool is_whole(double number, double least)
{
    return number >= least && number <= INT32_MAX && number == floor(number);
}

static int numbered_label(gr_box_log *log, double number, gr_error *err)
{
    char text[32];
    int length = snprintf(text, sizeof text, "%.0f", number);
    return gr_log_label(log, GR_NUMBERED_CLASS, text, (size_t)length, err);
}

/* frame, id, left, top, width, height, score; and since 2016 a class and a visibility in the truth.
 * The class waits as the label until the file has been read. */
static int read_mot(reading *r, const double *n, int count, gr_error *err)
{
    gr_box_log *log = r->log;
    if (count > MOT_MOST || !is_whole(n[0], 0) || !is_whole(n[1], -1))
        return gr_fail(err,
                       "its %d numbers are neither a class and a box, as YOLO's are, nor MOT's "
                       "frame, id and box; a heading can name the columns",
                       count);
    gr_address at = GR_NOWHERE;
    at.frame = (int32_t)n[0];
    int class = count == 9 && is_whole(n[7], 0) ? (int)n[7] : 1;
    gr_raw_box box = gr_raw_box_on(gr_log_record(log, at, err), class, GR_ANY_UNITS);
    box.box.track = (int32_t)n[1];
    box.box.ignored = log->is_truth && n[6] == 0;
    box.box.score = n[6] == -1 ? 1 : n[6];
    if (!box.box.ignored) {
        r->lowest_class = GR_MIN(r->lowest_class, class);
        r->highest_class = GR_MAX(r->highest_class, class);
    }
    r->mot_columns = count;
    log->dense = true;
    log->first_frame = 1;
    log->format = "mot";
    gr_box_layout layout = log->source.layout ? log->source.layout : GR_XYWH;
    return gr_box_place(&box.box, n + 2, layout, err) < 0 ? -1 : gr_log_add(log, &box, err);
}

/* MOT's own sets are of people, and their other classes do not count. */
static int name_mot_classes(reading *r, gr_error *err)
{
    gr_box_log *log = r->log;
    bool people =
        r->highest_class <= 1 && r->highest_class <= r->lowest_class && !log->classes.count;
    for (size_t i = r->first_mot_box; i < log->box_count; i++) {
        int32_t *label = &log->boxes[i].box.label;
        *label =
            people ? gr_log_label(log, GR_NAMED_CLASS, "person", strlen("person"), err)
                   : numbered_label(log, *label - (r->lowest_class > 0 && log->classes.count), err);
        if (*label < 0)
            return -1;
    }
    return 0;
}

/* A class and four or five numbers, which wait in the box until all the files have been read. */
static int read_class_row(reading *r, const char *name, const double *n, int count, gr_error *err)
{
    bool numbered = !isnan(n[0]);
    gr_box_log *log = r->log;
    if (numbered && !is_whole(n[0], 0))
        return gr_fail(err, "the class %g is not a whole number from 0", n[0]);
    if (log->row_numbers && log->row_numbers != count - 1)
        return gr_fail(err, "it has %d columns, and earlier rows %d", count, log->row_numbers + 1);
    int label = numbered ? numbered_label(log, n[0], err)
                         : gr_log_label(log, GR_NAMED_CLASS, name, strlen(name), err);
    gr_raw_box box =
        gr_raw_box_on(label < 0 ? -1 : gr_log_record(log, GR_NOWHERE, err), label, GR_ANY_UNITS);
    box.box.x = n[1];
    box.box.y = n[2];
    box.box.width = n[3];
    box.box.height = n[4];
    box.box.score = count == 6 ? n[5] : 1;
    log->row_numbers = count - 1;
    log->dense = true;
    log->format = "yolo";
    return gr_log_add(log, &box, err);
}

static int read_numbers(reading *r, const gr_row *row, gr_error *err)
{
    double numbers[MOT_MOST] = {row->cells[0].number};
    int count = row->count;
    if (!r->started && r->skipped == count)
        return gr_fail(
            err, "the heading above it does not name a box's columns, such as x1, y1, x2 and y2");
    r->started = true;
    for (int i = count < MOT_FEWEST; i < GR_MIN(count, MOT_MOST); i++)
        if (gr_row_number(&numbers[i], row, i, INFINITY, err) < 0)
            return -1;
    if (count < 5)
        return gr_fail(err, "it has %d columns, too few for a class and a box", count);
    if (r->mot_columns ? count != r->mot_columns : count >= MOT_FEWEST && r->log->row_numbers)
        return gr_fail(err, "it has %d columns, unlike the rows before it", count);
    return count >= MOT_FEWEST ? read_mot(r, numbers, count, err)
                               : read_class_row(r, row->cells[0].text, numbers, count, err);
}

static bool repeats_heading(const gr_table *table)
{
    for (int i = 0; i < table->row.count; i++)
        if (strcmp(table->row.cells[i].text, gr_row_cell(&table->heading, i).text) != 0)
            return false;
    return true;
}

static bool is_called(const gr_row *row, int column, const char *pattern)
{
    return gr_is_named(gr_row_cell(row, column).text, pattern);
}

/* A comment that lists YOLO's or MOT's own columns leaves those formats their conventions. */
static bool is_usual_order(const gr_row *names)
{
    if (names->count >= MOT_FEWEST)
        return is_called(names, 0, "frame*") && is_called(names, 1, "@(*id|track)") &&
               is_called(names, 2, "@(x|x1|xmin|*left)") && is_called(names, 4, "@(w|*width)");
    return is_called(names, 0, "@(class*|cls|label*|name|category*)") &&
           is_called(names, 1, "@(x|cx|xcenter)") && is_called(names, 2, "@(y|cy|ycenter)");
}

/* Gives 1 if the row names a box's columns, 0 or -1. */
static int read_heading(reading *r, gr_table *table, gr_error *err)
{
    const gr_row *row = &table->row;
    if (row->count - row->numbers < 4 || (row->comment && is_usual_order(row)))
        return 0;
    const char **keys = (const char **)gr_alloc((size_t)row->count, sizeof *keys, err);
    if (!keys)
        return -1;
    for (int i = 0; i < row->count; i++)
        keys[i] = gr_key_of_column(row->cells[i].text);
    bool found = gr_keys_place_box(keys, row->count);
    free((void *)(found ? r->keys : keys));
    if (found) {
        r->keys = keys;
        gr_table_keep_heading(table);
    }
    return found;
}

/* At the first row below it. A comment is a heading only if it names every column. */
static void settle_heading(reading *r, gr_table *table)
{
    if (table->heading.comment && !gr_table_fits(table)) {
        table->heading.count = 0;
        return;
    }
    r->seconds = gr_table_unit(table, gr_row_find(&table->heading, "time?(stamp)"), GR_SECONDS);
    if (gr_row_find(&table->heading, "bbleft") >= 0)
        r->log->first_frame = 1; /* MOT's own heading */
}

static int read_row(void *context, gr_table *table, gr_error *err)
{
    reading *r = context;
    const gr_row *row = &table->row;
    const char *first = row->cells[0].text;
    bool headed = table->heading.count && (r->seconds > 0 || !table->heading.comment);
    int rc = headed || (r->started && row->comment) ? 0 : read_heading(r, table, err);
    /* Below a heading, a row may start with a name such as "#12.png". */
    table->no_comments = table->heading.count && !table->heading.comment;
    if (rc != 0 || row->comment || (*first == '#' && (first[1] == ' ' || !first[1])))
        return GR_MIN(rc, 0);
    if (table->heading.count && r->seconds == 0)
        settle_heading(r, table);
    if (table->heading.count)
        return repeats_heading(table) ? 0 : read_under_heading(r, table, err);
    if (r->started || !isnan(row->cells[0].number) || row->numbers >= 4)
        return read_numbers(r, row, err);
    r->skipped = row->count;
    return 0;
}

int gr_log_read_text(gr_box_log *log, const char *text, size_t size, gr_error *err)
{
    reading r = {.log = log, .first_mot_box = log->box_count, .lowest_class = 1};
    int rc = gr_table_read(text, size, read_row, &r, err);
    if (rc == 0 && r.skipped && !r.started && !r.keys)
        rc = gr_fail(err, "it has no rows of boxes, and is not JSON or XML");
    if (rc == 0 && r.mot_columns)
        rc = name_mot_classes(&r, err);
    free((void *)r.keys);
    return rc;
}

/* The box of a waiting row, if its score is in this column. */
static void row_box(double out[4], double *score, const gr_box *row_numbers, int score_column)
{
    const gr_box *b = row_numbers;
    const double numbers[] = {b->x, b->y, b->width, b->height, b->score};
    memcpy(out, numbers + (score_column == 2), 4 * sizeof *out);
    *score = numbers[score_column == 2 ? 0 : 4];
}

/* What the rows are like with their scores in this column. */
typedef struct {
    bool scores_fit; /* from 0 to 1 */
    bool relative;
    double overhang; /* the most that a box about a relative centre reaches past the frame */
} evidence;

static evidence weigh(const gr_box_log *log, int score_column)
{
    evidence e = {true, true, 0};
    for (size_t i = 0; i < log->box_count; i++) {
        double n[4], score;
        row_box(n, &score, &log->boxes[i].box, score_column);
        e.scores_fit &= score >= 0 && score <= 1;
        for (int axis = 0; axis < 2; axis++) {
            e.relative &= n[axis] <= 1.5 && n[axis + 2] <= 1.5;
            e.overhang = fmax(e.overhang, fabs(n[axis] - 0.5) + n[axis + 2] / 2 - 0.5);
        }
    }
    return e;
}

/* Detectors round, and some let a box hang a little over the edge. */
#define ROUNDING 0.01
#define IMPOSSIBLE_OVERHANG 0.15

static bool rules_out(evidence one, evidence other, bool centred)
{
    return one.scores_fit &&
           (!other.scores_fit || (centred && one.relative && one.overhang <= ROUNDING &&
                                  other.overhang > IMPOSSIBLE_OVERHANG));
}

int gr_log_settle_rows(gr_box_log *log, gr_error *err)
{
    gr_box_source *s = &log->source;
    int column = log->row_numbers == 4 ? 6 : s->score_column;
    if (!column) {
        evidence second = weigh(log, 2), last = weigh(log, 6);
        bool centred = !s->layout || s->layout == GR_CXCYWH;
        column = rules_out(second, last, centred) ? 2 : rules_out(last, second, centred) ? 6 : 0;
    }
    if (!column)
        return gr_fail(err, "in its rows of six numbers the score may be the second or the last; "
                            "give --score-column 2, or 6 as YOLO writes them");
    evidence e = weigh(log, column);
    if (!s->units)
        s->units = e.relative ? GR_RELATIVE : GR_IN_PIXELS;
    if (!s->layout && (s->units == GR_IN_PIXELS || e.overhang > IMPOSSIBLE_OVERHANG))
        return gr_fail(err,
                       "its boxes %s, so they are not YOLO's; give --%sbox xywh if they start at "
                       "their corner, cxcywh at their centre, or xyxy for two corners",
                       s->units == GR_IN_PIXELS ? "are in pixels"
                                                : "leave the frame when taken about their centres",
                       gr_log_prefix(log));
    for (size_t i = 0; i < log->box_count; i++) {
        gr_box *box = &log->boxes[i].box;
        double numbers[4];
        row_box(numbers, &box->score, box, column);
        if (gr_box_place(box, numbers, s->layout ? s->layout : GR_CXCYWH, err) < 0)
            return -1;
    }
    return 0;
}
