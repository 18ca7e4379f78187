/* Reading a table of poses. What its columns mean follows from their names, or else their count. */
#include <grabar/trajectory.h>

#include "geom/document.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BYTES = 256 << 20, MAX_COLUMNS = 64, NONE = -1 };
enum { TIME, X, Y, Z, QX, QY, QZ, QW, FIELDS };

/* For a name in lower case letters and digits, up to a bracket. EuRoC's are like "p_RS_R_x [m]". */
static const char *const PATTERNS[FIELDS] = {
    "@(t|ts|sec?(ond)?(s)|*time*|*stamp*)",
    "?(t|p|pos?(ition)|trans*|prsr)x?(m)",
    "?(t|p|pos?(ition)|trans*|prsr)y?(m)",
    "?(t|p|pos?(ition)|trans*|prsr)z?(m)",
    "@(q*|orientation|rot*)x",
    "@(q*|orientation|rot*)y",
    "@(q*|orientation|rot*)z",
    "@(q*|orientation|rot*)w",
};

typedef struct {
    gr_trajectory *out;
    size_t capacity;
    int columns[FIELDS]; /* NONE for a field that the table lacks */
    int matrix;          /* the column where one starts, or NONE */
    int named, width;    /* how many cells the heading has, and the rows */
    double seconds;      /* of a unit of time */
    bool geographic;
    bool commented; /* the heading may be a sentence that happens to name x and y */
} table;

/* To pass over a spreadsheet's "#N/A" would give every later frame the wrong pose. */
static bool is_comment(const char *text)
{
    return *text && strchr("#%/", *text) &&
           fnmatch("#@(N/A|+([A-Z0/])[?!])*", text, FNM_EXTMATCH) != 0;
}

/* Where semicolons or tabs part the cells, or spaces do and no comma has one after it, a comma is a
 * decimal point. Empty cells are left out, so a row that lacks a value comes out short. */
static int split(char *cells[MAX_COLUMNS], char *line)
{
    line += is_comment(line) ? strspn(line, " \t#%/") : 0;
    for (char *end = line + strlen(line); end > line && strchr(" \t", end[-1]);)
        *--end = '\0';
    bool spaced = !strstr(line, ", ") && !strstr(line, " ,") && strchr(line, ' ') &&
                  !isalpha((unsigned char)*line) && *line != '"';
    const char *gaps = strchr(line, ';')                            ? ";"
                       : strchr(line, '\t') && !strstr(line, ",\t") ? "\t "
                       : strchr(line, ',') && !spaced               ? ","
                                                                    : " ";
    int count = 0;
    for (char *cell; count < MAX_COLUMNS && (cell = strsep(&line, gaps));) {
        for (char *comma; (comma = strchr(cell, ','));)
            *comma = '.';
        cell += strspn(cell, " \t\"'[(");
        if (*cell)
            cells[count++] = cell;
    }
    return count;
}

static bool read_number(double *out, const char *cell)
{
    char *end;
    *out = strtod(cell, &end);
    return end > cell && !end[strspn(end, " \t\"'])")];
}

static bool is_named(const char *cell, const char *pattern)
{
    char plain[64] = "", *end = plain;
    for (; *cell && !strchr("[(", *cell) && end < plain + sizeof plain - 1; cell++)
        if (isalnum((unsigned char)*cell))
            *end++ = (char)tolower((unsigned char)*cell);
    return fnmatch(pattern, plain, FNM_EXTMATCH) == 0;
}

static int column_named(char **cells, int count, const char *pattern)
{
    for (int i = 0; i < count; i++)
        if (is_named(cells[i], pattern))
            return i;
    return NONE;
}

/* A line that names no position is a title or a comment. */
static void read_heading(table *t, char **cells, int count, bool comment)
{
    int columns[FIELDS];
    t->geographic |= column_named(cells, count, "lat?(itude)") != NONE;
    for (int field = 0; field < FIELDS; field++)
        columns[field] = column_named(cells, count, PATTERNS[field]);
    if (columns[X] == NONE || columns[Y] == NONE)
        return;
    memcpy(t->columns, columns, sizeof columns);
    t->named = count;
    t->commented = comment;
    const char *time = columns[TIME] == NONE ? "" : cells[columns[TIME]];
    t->seconds = fnmatch("*[[(_ ]ms*", time, 0) ? 1 : 1e-3;
}

static int choose_columns(table *t, const double *first, int count, gr_error *err)
{
    t->width = count;
    bool matrix = count == 12 || count == 13 || count == 16 || count == 17;
    bool by_name = t->named == count && !(matrix && t->columns[QW] == NONE);
    if (t->geographic && !by_name)
        return gr_fail(err, "it has latitudes: convert the positions to metres");
    if (t->named && !by_name && !matrix && !t->commented)
        return gr_fail(err, "it has %d values, and the heading names %d", count, t->named);
    t->matrix = matrix && !by_name ? count % 4 : NONE;
    if (!by_name) {
        if (!matrix && count != 3 && count != 4 && count != 7 && count != 8)
            return gr_fail(err, "expected KITTI's 12 numbers, TUM's 8 or a position's 3, not %d",
                           count);
        int timed = count == 4 || count == 8 || t->matrix == 1;
        for (int field = 0; field < FIELDS; field++)
            t->columns[field] =
                field + timed <= count && !(matrix && field) ? field + timed - 1 : NONE;
    }
    if (by_name && t->columns[Z] == NONE)
        return gr_fail(err, "the heading names no z");
    int parts = 0;
    for (int field = QX; field <= QW; field++)
        parts += t->columns[field] != NONE;
    if (parts % 4)
        return gr_fail(err, "a quaternion needs all of qx, qy, qz and qw");
    t->out->oriented = parts || t->matrix != NONE;
    t->out->timed = t->columns[TIME] != NONE;
    if (t->out->timed && first[t->columns[TIME]] > 1e17)
        t->seconds = 1e-9;
    return 0;
}

static int axes_of_quaternion(gr_pose *axes, const double *cells, const int *columns, gr_error *err)
{
    gr_vec3 part =
        gr_v3((float)cells[columns[QX]], (float)cells[columns[QY]], (float)cells[columns[QZ]]);
    float w = (float)cells[columns[QW]], length = hypotf(gr_length(part), w);
    if (fabsf(length - 1) > 0.02f)
        return gr_fail(err, "the quaternion has the length %g, and not 1", length);
    *axes = gr_pose_turn(*axes, part, 2 * atan2f(gr_length(part), w));
    return 0;
}

static int read_matrix(gr_waypoint *point, const double *m, int count, gr_error *err)
{
    gr_vec3 axes[3];
    for (int i = 0; i < 3; i++) {
        axes[i] = gr_v3((float)m[i], (float)m[4 + i], (float)m[8 + i]);
        point->position[i] = m[4 * i + 3];
    }
    point->axes = gr_pose_aim(gr_v3(0, 0, 0), axes[1], axes[2]);
    float error = gr_distance(point->axes.x, axes[0]) + gr_distance(point->axes.y, axes[1]) +
                  gr_distance(point->axes.z, axes[2]);
    if (!(error < 0.05f) || (count == 16 && fabs(m[12]) + fabs(m[13]) + fabs(m[14]) > 1e-6))
        return gr_fail(err, "the numbers are not the rows of a rotation, each followed by a "
                            "coordinate of the position");
    return 0;
}

static int read_row(table *t, char **cells, int count, gr_error *err)
{
    gr_trajectory *out = t->out;
    double values[MAX_COLUMNS];
    for (int i = 0; i < count; i++)
        if (!read_number(&values[i], cells[i]) || !(fabs(values[i]) < 1e20))
            values[i] = NAN;
    if (!out->count && choose_columns(t, values, count, err) < 0)
        return -1;
    if (count != t->width)
        return gr_fail(err, "it has %d value%s, and the lines before it have %d", count,
                       count == 1 ? "" : "s", t->width);
    for (int i = 0; i < count; i++) {
        bool used = t->matrix != NONE;
        for (int field = 0; field < FIELDS; field++)
            used |= t->columns[field] == i;
        if (used && isnan(values[i]))
            return gr_fail(err, "'%.40s' is not a number", cells[i]);
    }
    gr_waypoint point = {.time = out->timed ? values[t->columns[TIME]] * t->seconds : 0,
                         .axes = gr_pose_at(gr_v3(0, 0, 0))};
    for (int i = 0; i < 3; i++)
        point.position[i] = t->matrix != NONE ? 0 : values[t->columns[X + i]];
    if (t->matrix != NONE
            ? read_matrix(&point, values + t->matrix, count - t->matrix, err) < 0
            : out->oriented && axes_of_quaternion(&point.axes, values, t->columns, err) < 0)
        return -1;
    if (out->timed && out->count && !(point.time > out->points[out->count - 1].time))
        return gr_fail(err, "the time in its first column does not rise%s",
                       count == 4 ? "; a matrix must stand on one line" : "");
    if (gr_reserve(&out->points, &t->capacity, out->count + 1, sizeof point, err) < 0)
        return -1;
    out->points[out->count++] = point;
    return 0;
}

/* A row is mostly numbers. Other lines may stand before the first, and comments anywhere. */
static int read_line(table *t, char *line, gr_error *err)
{
    char *cells[MAX_COLUMNS];
    line += strspn(line, " \t");
    bool comment = is_comment(line + (*line == '"'));
    char *mark = strchr(line, '#');
    if (!comment && mark && is_comment(mark))
        *mark = '\0';
    int count = split(cells, line), numbers = 0;
    for (int i = 0; i < count; i++)
        numbers += read_number(&(double){0}, cells[i]);
    if (!comment && count && (t->out->count || (numbers > 1 && 2 * numbers > count)))
        return read_row(t, cells, count, err);
    if (!t->out->count)
        read_heading(t, cells, count, comment);
    return 0;
}

static int read_lines(gr_trajectory *out, char *text, gr_error *err)
{
    table t = {.out = out, .seconds = 1};
    for (size_t number = 1; *text; number++) {
        char *line = text;
        text += strcspn(text, "\r\n");
        char *end = text;
        text += !strncmp(text, "\r\n", 2) ? 2 : *text != '\0';
        *end = '\0';
        if (read_line(&t, line, err) < 0)
            return gr_wrap(err, "line %zu", number);
    }
    return out->count ? 0 : gr_fail(err, "it has no line of numbers; see grabar-poses(5)");
}

int gr_trajectory_read(gr_trajectory *out, const char *path, gr_error *err)
{
    gr_bytes file;
    *out = (gr_trajectory){0};
    if (gr_file_read(&file, path, MAX_BYTES, err) < 0)
        return -1;
    int rc = !file.size ? gr_fail(err, "it is empty")
                        : read_lines(out, gr_keep_ascii((char *)file.data, file.size), err);
    gr_bytes_free(&file);
    if (rc == 0 && (out->path = gr_format(err, "%s", path)))
        return 0;
    gr_trajectory_free(out);
    return gr_wrap(err, "cannot read the poses '%s'", path);
}

void gr_trajectory_free(gr_trajectory *trajectory)
{
    free(trajectory->points);
    free(trajectory->path);
    *trajectory = (gr_trajectory){0};
}
