/* Reading a table of poses. What its columns mean follows from their names, or else their count. */
#include <grabar/trajectory.h>

#include "parse/table.h"
#include "parse/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_BYTES = 256 << 20, MATRIX_CELLS = 16, NONE = -1 };
enum { TIME, X, Y, Z, QX, QY, QZ, QW, FIELDS };

#define LARGEST 1e20
#define POSITION(axis) "?(t|p|pos|*position|trans*|*translation|prsr)" axis "?(?([mck])m)"
#define QUATERNION(part) "@(q*|*orientation|rot*|*rotation)" part

/* EuRoC's names are like "p_RS_R_x [m]", and those of ROS like "field.pose.position.x". */
static const char *const PATTERNS[FIELDS] = {
    "@(t?(?([mun])s)|sec?(ond)?(s)|*time*|*stamp*)",
    POSITION("x"),
    POSITION("y"),
    POSITION("z"),
    QUATERNION("x"),
    QUATERNION("y"),
    QUATERNION("z"),
    QUATERNION("w"),
};

typedef struct {
    gr_trajectory *out;
    size_t capacity;
    int columns[FIELDS]; /* NONE for a field that the table lacks */
    double units[QX];    /* in seconds or metres */
    int matrix;          /* the column where one starts, or NONE */
    int width;           /* of every row; 0 where the heading decides */
    int margin;          /* empty columns before the numbers, where no heading names them */
    bool geographic;
} reading;

static int number_columns(reading *t, const gr_table *table, bool matrix, gr_error *err)
{
    t->width = table->row.count;
    int count = t->width - t->margin;
    if (t->geographic)
        return gr_fail(err, "it has latitudes: convert the positions to metres");
    /* A comment may be a sentence that happens to name x and y. */
    if (table->heading.count && !matrix &&
        (!table->heading.comment || (t->columns[QW] != NONE && t->columns[QW] < t->columns[QX])))
        return gr_fail(err, "it has %d values, and the heading names %d", count,
                       table->heading.count);
    if (!matrix && count != 3 && count != 4 && count != 7 && count != 8)
        return gr_fail(err, "expected KITTI's 12 numbers, TUM's 8 or a position's 3, not %d",
                       count);
    t->matrix = matrix ? t->margin + count % 4 : NONE;
    int timed = count == 4 || count == 8 || (matrix && count % 4);
    for (int field = 0; field < FIELDS; field++) {
        bool given = field == TIME ? timed : !matrix && field + timed <= count;
        t->columns[field] = given ? t->margin + field + timed - 1 : NONE;
    }
    return 0;
}

static int choose_columns(reading *t, const gr_table *table, gr_error *err)
{
    while (!table->heading.count && !*table->row.cells[t->margin].text)
        t->margin++;
    int count = table->row.count - t->margin, parts = 0;
    for (int field = 0; field < FIELDS; field++)
        t->columns[field] = gr_row_find(&table->heading, PATTERNS[field]);
    for (int field = 0; field < QX; field++)
        t->units[field] = gr_table_unit(table, t->columns[field], field ? GR_METRES : GR_SECONDS);
    bool matrix = count == 12 || count == 13 || count == 16 || count == 17;
    bool by_name = gr_table_fits(table) && !(matrix && t->columns[QW] == NONE);
    if (!by_name && number_columns(t, table, matrix, err) < 0)
        return -1;
    if (by_name && t->columns[Z] == NONE)
        return gr_fail(err, "the heading names no z");
    for (int field = QX; field <= QW; field++)
        parts += t->columns[field] != NONE;
    if (parts % 4)
        return gr_fail(err, "a quaternion needs all of qx, qy, qz and qw");
    t->out->oriented = parts || t->matrix != NONE;
    t->out->timed = t->columns[TIME] != NONE;
    if (gr_row_cell(&table->row, t->columns[TIME]).number > 1e17)
        t->units[TIME] = 1e-9;
    return 0;
}

static int axes_of_quaternion(gr_pose *axes, const double fields[FIELDS], gr_error *err)
{
    gr_vec3 part = gr_v3((float)fields[QX], (float)fields[QY], (float)fields[QZ]);
    float w = (float)fields[QW], length = hypotf(gr_length(part), w);
    if (fabsf(length - 1) > 0.02f)
        return gr_fail(err, "the quaternion has the length %g, and not 1", length);
    *axes = gr_pose_turn(*axes, part, 2 * atan2f(gr_length(part), w));
    return 0;
}

static int read_matrix(gr_waypoint *point, const gr_row *row, int first, gr_error *err)
{
    double m[MATRIX_CELLS] = {0};
    for (int i = first; i < row->count; i++)
        if (gr_row_number(&m[i - first], row, i, LARGEST, err) < 0)
            return -1;
    gr_vec3 axes[3];
    for (int i = 0; i < 3; i++) {
        axes[i] = gr_v3((float)m[i], (float)m[4 + i], (float)m[8 + i]);
        point->position[i] = m[4 * i + 3];
    }
    point->axes = gr_pose_aim(gr_v3(0, 0, 0), axes[1], axes[2]);
    float error = gr_distance(point->axes.x, axes[0]) + gr_distance(point->axes.y, axes[1]) +
                  gr_distance(point->axes.z, axes[2]);
    if (!(error < 0.05f) || fabs(m[12]) + fabs(m[13]) + fabs(m[14]) > 1e-6)
        return gr_fail(err, "the numbers are not the rows of a rotation, each followed by a "
                            "coordinate of the position");
    return 0;
}

static int read_pose(reading *t, const gr_table *table, gr_error *err)
{
    gr_trajectory *out = t->out;
    const gr_row *row = &table->row;
    if (!out->count && choose_columns(t, table, err) < 0)
        return -1;
    if (t->width ? row->count != t->width : !gr_table_fits(table))
        return gr_fail(err, "it has %d value%s, and the lines before it have %d", row->count,
                       row->count == 1 ? "" : "s", t->width ? t->width : table->heading.count);
    for (int i = 0; i < t->margin; i++)
        if (*row->cells[i].text)
            return gr_fail(err, "column %d is empty in the lines before it", i + 1);
    double fields[FIELDS] = {0};
    for (int field = 0; field < FIELDS; field++)
        if (t->columns[field] != NONE &&
            gr_row_number(&fields[field], row, t->columns[field], LARGEST, err) < 0)
            return -1;
    gr_waypoint point = {fields[TIME] * t->units[TIME],
                         {fields[X], fields[Y], fields[Z]},
                         gr_pose_at(gr_v3(0, 0, 0))};
    if (t->matrix != NONE ? read_matrix(&point, row, t->matrix, err) < 0
                          : out->oriented && axes_of_quaternion(&point.axes, fields, err) < 0)
        return -1;
    for (int i = 0; i < 3; i++)
        point.position[i] *= t->units[X + i];
    if (out->timed && out->count && !(point.time > out->points[out->count - 1].time))
        return gr_fail(err, "the time in column %d does not rise%s", t->columns[TIME] + 1,
                       t->width == 4 ? "; a matrix must stand on one line" : "");
    if (gr_reserve(&out->points, &t->capacity, out->count + 1, sizeof point, err) < 0)
        return -1;
    out->points[out->count++] = point;
    return 0;
}

/* Above the first pose, a line that names no position is a title. */
static int read_row(void *context, gr_table *table, gr_error *err)
{
    reading *t = context;
    const gr_row *row = &table->row;
    if (t->out->count || gr_table_starts(table))
        return row->comment ? 0 : read_pose(t, table, err);
    t->geographic |= gr_row_find(row, "lat?(itude)") != NONE;
    if (gr_row_find(row, PATTERNS[X]) != NONE && gr_row_find(row, PATTERNS[Y]) != NONE)
        gr_table_keep_heading(table);
    return 0;
}

static int read_text(gr_trajectory *out, gr_bytes *file, gr_error *err)
{
    reading t = {.out = out, .matrix = NONE};
    if (gr_text_decode(file, err) < 0 ||
        gr_table_read((char *)file->data, file->size, read_row, &t, err) < 0)
        return -1;
    return out->count ? 0 : gr_fail(err, "it has no line of numbers; see grabar-poses(5)");
}

int gr_trajectory_read(gr_trajectory *out, const char *path, gr_error *err)
{
    gr_bytes file;
    *out = (gr_trajectory){0};
    if (gr_file_read(&file, path, MAX_BYTES, err) < 0)
        return -1;
    int rc = !file.size ? gr_fail(err, "it is empty") : read_text(out, &file, err);
    gr_bytes_free(&file);
    if (rc == 0 && (out->path = gr_format(err, "%s", path)))
        return 0;
    gr_trajectory_free(out);
    return gr_wrap(err, "cannot read the poses '%s'", path);
}

void gr_trajectory_free(gr_trajectory *trajectory)
{
    if (!trajectory)
        return;
    free(trajectory->points);
    free(trajectory->path);
    *trajectory = (gr_trajectory){0};
}
