/* Lines into rows, and rows into cells. */
#include "table.h"

#include "text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t"
#define DIGITS "0123456789"
#define BRACKETS "[]()'"
#define NUMERIC DIGITS "+-.eE,;" BLANKS BRACKETS

enum { MAX_LINE = 1 << 20, MAX_NUMBER = 64 };

/* Examples of the numbers that have a point, or a comma. */
typedef struct {
    char decimal[MAX_NUMBER];  /* such as 0.25 */
    char doubtful[MAX_NUMBER]; /* such as 1.250 */
} mark_use;

typedef struct {
    gr_table table;
    gr_bytes shape; /* the line, with each quoted cell filled with quotes */
    char declared;  /* by Excel's "sep=" */
    mark_use points, commas;
    bool quoted_commas;
    bool below_heading;
} reading;

static double number_in(const char *text, size_t length)
{
    char copy[MAX_NUMBER], *end;
    if (!length || length >= sizeof copy)
        return NAN;
    *(char *)mempcpy(copy, text, length) = '\0';
    char *comma = strchr(copy, ',');
    if (comma)
        *comma = '.';
    double number = strtod(copy, &end);
    return *end || !isfinite(number) ? NAN : number;
}

/* To take a spreadsheet's "#N/A" for a comment would give each later row the wrong place. */
static bool is_error_value(const char *text)
{
    size_t word = *text == '#' ? strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0/") : 0;
    return word && (!strncmp(text, "#N/A", 4) || text[1 + word] == '!' || text[1 + word] == '?');
}

static bool stands_for_number(const char *text)
{
    return is_error_value(text) || (strchr("+-nNiI", *text) && strlen(text) < MAX_NUMBER &&
                                    !fnmatch("@(?([+-])@(nan?(\\(*)|inf?(inity))|n?(/)a|none|null)",
                                             text, FNM_EXTMATCH | FNM_CASEFOLD));
}

/* Removes the mark, and a lead-in such as "columns:". A remark after numbers is cut off. */
static bool uncomment(char *line)
{
    char *mark = line + strspn(line, BLANKS);
    mark += *mark == '"';
    if ((*mark == '#' || *mark == '%' || !strncmp(mark, "//", 2)) && !is_error_value(mark)) {
        const char *rest = mark + strspn(mark, "#%/"), *colon = strstr(rest, ": ");
        rest = colon ? colon + 1 : rest;
        rest += strspn(rest, BLANKS);
        memmove(mark, rest, strlen(rest) + 1);
        return true;
    }
    char *remark = line + strspn(line, NUMERIC);
    if (*remark == '#' && !is_error_value(remark))
        *remark = '\0';
    return false;
}

/* Those of Python's lists and tuples. Around one cell, as in (2.5), they may mean a minus. */
static void blank_brackets(char *line)
{
    const char *close = strchr(line, ')');
    bool tuple = line[strspn(line, BLANKS)] == '(' && close && !strpbrk(close, DIGITS);
    while ((line = strpbrk(line, tuple ? BRACKETS : "[]'")))
        *line = ' ';
}

/* As RFC 4180 quotes cells. False if one is left open. */
static bool fill_quotes(char *shape)
{
    for (char *open = shape, *close; (open = strchr(open, '"')); open = close + 1) {
        close = open;
        if (open > shape && !strchr(",;" BLANKS, open[-1]))
            continue;
        while ((close = strchr(close + 1, '"')) && close[1] == '"')
            close++;
        if (!close)
            return false;
        memset(open, '"', (size_t)(close - open));
    }
    return true;
}

/* Whether each comma is within a number, in a line of several words. */
static bool has_only_decimal_commas(const char *shape)
{
    int words = 0;
    for (size_t length; *(shape += strspn(shape, BLANKS)); shape += length, words++) {
        length = strcspn(shape, BLANKS);
        const char *comma = memchr(shape, ',', length);
        if (comma && (!isdigit((unsigned char)comma[1]) ||
                      (!words && !shape[length + strspn(shape + length, BLANKS)]) ||
                      isnan(number_in(shape, length))))
            return false;
    }
    return true;
}

static char separator_of(const reading *r, const char *shape, bool numeric)
{
    const gr_row *heading = &r->table.heading;
    char known = (char)(heading->count && !heading->comment ? heading->separator : r->declared);
    if (known && known != ' ' && strchr(shape, known))
        return known;
    if (strchr(shape, ';'))
        return ';';
    const char *tab = strchr(shape + strspn(shape, BLANKS), '\t');
    bool tabbed = tab && tab[strspn(tab, BLANKS)] && !strstr(shape, ",\t");
    if (!tabbed)
        return strchr(shape, ',') && !has_only_decimal_commas(shape) ? ',' : ' ';
    /* Tabs that line up the columns leave no empty cells. */
    const char *twice = strstr(tab, "\t\t");
    return numeric || known == ' ' || (twice && twice[strspn(twice, BLANKS)]) ? ' ' : '\t';
}

static char *unquote(char *cell)
{
    if (*cell != '"')
        return cell;
    char *to = cell;
    for (const char *from = cell + 1; *from; from++)
        if (*from != '"' || (from[1] == '"' && *++from))
            *to++ = *from;
    *to = '\0';
    return gr_text_trim(cell);
}

static int add_cell(gr_row *row, char *text, gr_error *err)
{
    if (gr_reserve(&row->cells, &row->capacity, (size_t)row->width + 1, sizeof(gr_cell), err) < 0)
        return -1;
    text = unquote(gr_text_trim(text));
    double number = number_in(text, strlen(text));
    row->cells[row->width++] = (gr_cell){text, number};
    if (*text) {
        row->count = row->width;
        row->numbers += !isnan(number) || stands_for_number(text);
    }
    return 0;
}

/* Between blanks, a unit in brackets stays with the name before it. */
static size_t word_length(const char *shape)
{
    size_t length = strcspn(shape, BLANKS);
    const char *next = shape + length + strspn(shape + length, BLANKS);
    if (!isalpha((unsigned char)*shape) || (*next != '[' && *next != '('))
        return length;
    return (size_t)(next - shape) + strcspn(next, BLANKS);
}

static int split(gr_row *row, const char *shape, gr_error *err)
{
    char *line = (char *)row->text.data;
    bool blanks = row->separator == ' ';
    for (size_t at = 0, end;; at = end + 1) {
        at += blanks ? strspn(shape + at, BLANKS) : 0;
        if (blanks && !shape[at])
            return 0;
        end = blanks ? at + word_length(shape + at)
                     : (size_t)(strchrnul(shape + at, row->separator) - shape);
        line[end] = '\0';
        if (add_cell(row, line + at, err) < 0)
            return -1;
        if (!shape[end])
            return 0;
    }
}

static int read_row(reading *r, const char *text, size_t length, gr_error *err)
{
    gr_row *row = &r->table.row;
    if (length > MAX_LINE)
        return gr_fail(err, "it is longer than the limit of %d MiB", MAX_LINE >> 20);
    if (memchr(text, 0, length))
        return gr_fail(err, "it has a NUL, and so is not text");
    row->count = row->width = row->numbers = 0;
    row->text.size = r->shape.size = 0;
    if (gr_bytes_append(&row->text, text, length, err) < 0)
        return -1;
    char *line = (char *)row->text.data;
    if (length == 5 && !strncasecmp(line, "sep=", 4)) {
        r->declared = line[4];
        return 0;
    }
    row->comment = !r->table.no_comments && uncomment(line);
    bool numeric = !line[strspn(line, NUMERIC)];
    if (numeric)
        blank_brackets(line);
    if (gr_bytes_append(&r->shape, line, strlen(line), err) < 0)
        return -1;
    char *shape = (char *)r->shape.data;
    if (!fill_quotes(shape) && !row->comment)
        return gr_fail(err, "a quoted cell does not end on its line");
    row->separator = separator_of(r, shape, numeric);
    return split(row, shape, err);
}

static void note_mark(reading *r, const char *number)
{
    const char *digits = number + (*number == '-'), *mark = digits + strspn(digits, DIGITS);
    if (*mark != '.' && *mark != ',')
        return;
    mark_use *use = *mark == '.' ? &r->points : &r->commas;
    bool doubtful = mark > digits && mark - digits <= 3 && *digits != '0' &&
                    strspn(mark + 1, DIGITS) == 3 && !mark[4];
    char *example = doubtful ? use->doubtful : use->decimal;
    if (!*example)
        snprintf(example, MAX_NUMBER, "%s", number);
    r->quoted_commas |= *mark == ',' && r->table.row.separator == ',';
}

/* Beside decimals of the other kind, the mark of 1,250 or 1.250 would be one of thousands. */
static int check_marks(reading *r, gr_error *err)
{
    const gr_row *row = &r->table.row;
    for (int i = 0; i < row->count && row->numbers > 1 && !row->comment; i++)
        if (!isnan(row->cells[i].number))
            note_mark(r, row->cells[i].text);
    const char *point = *r->points.doubtful ? r->points.doubtful : r->points.decimal;
    const char *comma = *r->commas.doubtful ? r->commas.doubtful : r->commas.decimal;
    if (*point && *comma && (*r->points.doubtful || *r->commas.doubtful))
        return gr_fail(err, "it has both '%s' and '%s'; write numbers with no thousands separator",
                       point, comma);
    return 0;
}

static void swap_rows(gr_row *a, gr_row *b)
{
    gr_row held = *a;
    *a = *b;
    *b = held;
}

static bool is_units(const gr_table *table)
{
    const gr_row *row = &table->row;
    bool has_unit = false;
    for (int i = 0; !row->numbers && i < row->count; i++)
        has_unit |=
            gr_is_named(row->cells[i].text + strspn(row->cells[i].text, BRACKETS),
                        "@([mun]s|s?(ec*)|@(milli|micro|nano|centi)*|?([cmk])m|met@(er|re)*|"
                        "deg*|rad*|px|pixel?(s))");
    return has_unit && gr_table_fits(table);
}

/* Gives what the reader gives. */
static int pass_row(reading *r, gr_row_reader *read, void *context, gr_error *err)
{
    gr_table *table = &r->table;
    const char *first = table->row.cells[0].text;
    if (!table->heading.count && !table->row.comment && first[*first == '['] == '{')
        return gr_fail(err, "JSON starts here, after other text; remove that");
    bool units = r->below_heading && is_units(table);
    const gr_cell *heading = table->heading.cells;
    if (units)
        swap_rows(&table->row, &table->units);
    int rc = units ? 0 : check_marks(r, err) < 0 ? -1 : read(context, table, err);
    r->below_heading = table->heading.cells != heading;
    return rc;
}

static void free_row(gr_row *row)
{
    free(row->cells);
    gr_bytes_free(&row->text);
}

int gr_table_read(const char *text, size_t size, gr_row_reader *read, void *context, gr_error *err)
{
    reading r = {0};
    int rc = 0;
    for (size_t at = 0, line = 1, end; rc == 0 && at < size; at = end + 1, line++) {
        for (end = at;
             end < size && end - at <= MAX_LINE && text[end] != '\n' && text[end] != '\r';)
            end++;
        rc = read_row(&r, text + at, end - at, err);
        if (rc == 0 && r.table.row.count)
            rc = pass_row(&r, read, context, err);
        if (rc < 0)
            gr_error_prefix(err, "line %zu", line);
        end += end + 1 < size && text[end] == '\r' && text[end + 1] == '\n';
    }
    if (rc == 0 && r.quoted_commas && *r.commas.doubtful && !*r.commas.decimal)
        rc = gr_fail(err,
                     "the comma of '%s' may be decimal; write numbers with a decimal point and no "
                     "thousands separator",
                     r.commas.doubtful);
    free_row(&r.table.row);
    free_row(&r.table.heading);
    free_row(&r.table.units);
    gr_bytes_free(&r.shape);
    return GR_MIN(rc, 0);
}

void gr_table_keep_heading(gr_table *table)
{
    swap_rows(&table->row, &table->heading);
    table->row.count = table->units.count = 0;
}
