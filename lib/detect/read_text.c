/* Rows of text: YOLO's and its kin, MOT's, and tables whose heading names their columns. */
#include "log.h"

#include <grabar/text.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

enum { MAX_CELLS = 64, MAX_LINE = 1 << 16, MOT_FEWEST = 7, MOT_MOST = 10 };

typedef struct {
    char *cells[MAX_CELLS];
    int count;
    char text[MAX_LINE];
} row;

typedef struct {
    gr_box_log *log;
    row row, heading;
    char separator; /* the heading's */
    bool started;   /* a box was read */
    int skipped;    /* the cells of the last line that was taken for a title */
    size_t first_mot_box;
    bool is_mot;
    int lowest_class, highest_class; /* of MOT's boxes that count */
} reading;

/* A blank beside a comma only pads it; any other leaves the commas to be decimal ones. */
static char separator_of(const char *line)
{
    if (strchr(line, ';') || strchr(line, '\t'))
        return strchr(line, ';') ? ';' : '\t';
    bool words = false;
    for (const char *at = line; *at; at++)
        words |= isalpha((unsigned char)*at) && *at != 'e';
    for (const char *at = line; (at = strchr(at, ' ')); at += strspn(at, " "))
        if (at[-1] != ',' && at[strspn(at, " ")] != ',' && !(words && strchr(line, ',')))
            return ' ';
    return ',';
}

/* In place, as RFC 4180 quotes them. Empty cells at the end are dropped. */
static int split(row *r, char separator, gr_error *err)
{
    int count = r->count = 0;
    for (char *at = r->text; at;) {
        at += strspn(at, separator == '\t' ? " " : BLANKS);
        char *cell = at, *end = at;
        bool quoted = false;
        for (bool opens = *at == '"'; *at && (quoted || *at != separator); at++)
            if (!opens || *at != '"' || (quoted && at[1] == '"' && *++at))
                *end++ = *at;
            else
                quoted = !quoted;
        if (quoted)
            return gr_fail(err, "a quoted cell does not end on its line");
        at = *at ? at + 1 : NULL;
        while (end > cell && strchr(BLANKS, end[-1]))
            end--;
        *end = '\0';
        if (count == MAX_CELLS)
            return gr_fail(err, "it has more than %d columns; polygons are not read", MAX_CELLS);
        r->cells[count++] = cell;
        r->count = *cell ? count : r->count;
    }
    return 0;
}

static bool read_number(double *out, const char *cell)
{
    char text[64], *end;
    if (strlen(cell) >= sizeof text)
        return false;
    char *comma = strchr(memcpy(text, cell, strlen(cell) + 1), ',');
    if (comma)
        *comma = '.';
    *out = strtod(text, &end);
    return end > text && !*end && isfinite(*out);
}

/* Beside a decimal point, a comma would be one of thousands. */
static int check_commas(const row *r, gr_error *err)
{
    const char *point = NULL, *comma = NULL;
    double number;
    for (int i = 0; i < r->count; i++) {
        const char *cell = r->cells[i];
        if (strchr(cell, ',') && read_number(&number, cell))
            comma = cell;
    }
    for (int i = 0; comma && i < r->count; i++)
        if (strchr(r->cells[i], '.') && read_number(&number, r->cells[i]))
            point = r->cells[i];
    return point ? gr_fail(err,
                           "it has both '%s' and '%s'; write numbers with no thousands separator",
                           point, comma)
                 : 0;
}

/* The row as a JSON object, so that keys and columns mean the same. */
static int read_under_heading(reading *r, gr_error *err)
{
    char *text = NULL;
    size_t size = 0;
    FILE *json = open_memstream(&text, &size);
    if (!json)
        return gr_fail(err, "out of memory");
    bool sound = true;
    fputs("{\"\":0", json);
    for (int i = 0; i < GR_MIN(r->row.count, r->heading.count); i++) {
        const char *cell = r->row.cells[i];
        double number;
        if (!*cell)
            continue;
        sound &= gr_is_utf8(cell);
        putc(',', json);
        gr_put_json_text(json, r->heading.cells[i]);
        putc(':', json);
        /* Leading zeros are part of a name. */
        if (read_number(&number, cell) && !gr_key_takes_name(r->heading.cells[i]) &&
            !(*cell == '0' && isdigit((unsigned char)cell[1])))
            gr_put_json_number(json, number, 17);
        else
            gr_put_json_text(json, cell);
    }
    fputs("}", json);
    int rc =
        fclose(json) ? gr_fail(err, "out of memory")
        : !sound     ? gr_fail(err, "it is not in UTF-8; save the file as UTF-8")
        : r->row.count > r->heading.count
            ? gr_fail(err, "it has %d cells under a heading of %d", r->row.count, r->heading.count)
            : gr_log_read_value(r->log, (gr_json){text, text, text + size}, GR_NOWHERE, err);
    free(text);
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
    r->is_mot = log->dense = true;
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
static int read_class_row(reading *r, const double *n, int count, bool numbered, gr_error *err)
{
    gr_box_log *log = r->log;
    if (numbered && !is_whole(n[0], 0))
        return gr_fail(err, "the class %g is not a whole number from 0", n[0]);
    if (log->row_numbers && log->row_numbers != count - 1)
        return gr_fail(err, "it has %d columns, and earlier rows %d", count, log->row_numbers + 1);
    const char *name = r->row.cells[0];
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

static bool is_heading(const reading *r)
{
    for (int i = 0; r->heading.count && i < r->row.count; i++)
        if (i == r->heading.count || strcmp(r->row.cells[i], r->heading.cells[i]) != 0)
            return false;
    return r->heading.count || gr_keys_place_box(r->row.cells, r->row.count);
}

static void keep_heading(reading *r, char separator)
{
    r->heading = r->row;
    r->separator = separator;
    for (int i = 0; i < r->row.count; i++) {
        r->heading.cells[i] = r->heading.text + (r->row.cells[i] - r->row.text);
        if (!strcmp(r->row.cells[i], "bb_left"))
            r->log->first_frame = 1; /* MOT's own heading */
    }
}

static int read_line(reading *r, const char *line, size_t length, gr_error *err)
{
    if (length >= MAX_LINE)
        return gr_fail(err, "it is longer than %d bytes", MAX_LINE - 1);
    for (; length && *line == ' '; length--)
        line++;
    while (length && strchr(BLANKS, line[length - 1]))
        length--;
    *(char *)mempcpy(r->row.text, line, length) = '\0';
    char separator = (char)(r->separator ? r->separator : separator_of(r->row.text));
    if (*r->row.text == '#' && !r->heading.count)
        return 0;
    if (!r->started && !r->heading.count &&
        (*r->row.text == '{' || !strcmp(r->row.text, "[") || !strncmp(r->row.text, "[{", 2)))
        return gr_fail(err, "JSON starts here, after other text; remove that");
    if (split(&r->row, separator, err) < 0 || check_commas(&r->row, err) < 0)
        return -1;
    if (!r->row.count)
        return 0;
    if (is_heading(r)) {
        keep_heading(r, separator);
        return 0;
    }
    if (r->heading.count)
        return read_under_heading(r, err);
    double numbers[MAX_CELLS] = {0};
    int count = r->row.count, found = 0, odd = 0;
    for (int i = count; --i;)
        if (read_number(&numbers[i], r->row.cells[i]))
            found++;
        else
            odd = i;
    bool numbered = read_number(&numbers[0], r->row.cells[0]);
    if (!r->started && !numbered && found < 4) {
        r->skipped = count;
        return 0;
    }
    if (!r->started && r->skipped == count)
        return gr_fail(
            err, "the heading above it does not name a box's columns, such as x1, y1, x2 and y2");
    r->started = true;
    if (odd || (!numbered && count >= MOT_FEWEST))
        return gr_fail(err, "'%.40s' is not a number", r->row.cells[odd]);
    if (count < 5)
        return gr_fail(err, "it has %d columns, too few for a class and a box", count);
    if ((count >= MOT_FEWEST ? r->log->row_numbers : r->is_mot))
        return gr_fail(err, "it has %d columns, unlike the rows before it", count);
    return count >= MOT_FEWEST ? read_mot(r, numbers, count, err)
                               : read_class_row(r, numbers, count, numbered, err);
}

int gr_log_read_text(gr_box_log *log, const char *text, size_t size, gr_error *err)
{
    reading *r = gr_alloc(1, sizeof *r, err);
    if (!r)
        return -1;
    r->log = log;
    r->first_mot_box = log->box_count;
    r->lowest_class = 1;
    int rc = 0;
    for (size_t at = 0, line = 1, end; rc == 0 && at < size; at = end + 1, line++) {
        for (end = at; end < size && text[end] != '\n' && text[end] != '\r';)
            end++;
        if (read_line(r, text + at, end - at, err) < 0)
            rc = gr_wrap(err, "line %zu", line);
        end += end + 1 < size && text[end] == '\r' && text[end + 1] == '\n';
    }
    if (rc == 0 && r->skipped && !r->started && !r->heading.count)
        rc = gr_fail(err, "it has no rows of boxes, and is not JSON or XML");
    if (rc == 0 && r->is_mot)
        rc = name_mot_classes(r, err);
    free(r);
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
