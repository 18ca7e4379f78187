/* Head poses as users give them: one for all frames, or a table. */
#include <grabar/headset.h>
#include <grabar/trajectory.h>

#include "parse/table.h"
#include "parse/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { YAW, PITCH, FOV, ROLL, TIME, FRAME, FIELDS };
enum { TUM_COLUMNS = 8, MAX_TRACK_BYTES = 64 << 20 };

#define DEGREES (180 / M_PI) /* in a radian */
#define SECONDS_HELD 0.5     /* before a table's first time, and after its last */

static const char *const FIELD_NAMES[FIELDS] = {"yaw", "pitch", "fov", "roll", "time", "frame"};

typedef struct {
    double fields[FIELDS];
} head_row;

struct gr_head_track {
    char *name;
    bool fixed;
    int key; /* TIME or FRAME */
    head_row *rows;
    size_t count, capacity;
    int columns[FIELDS], column_count; /* -1 for a field that the table lacks */
    double units[FIELDS];
    bool is_trajectory;
    float field_of_view; /* where none is given */
};

bool gr_head_track_is_inline(const char *text)
{
    return !text[strspn(text, "0123456789+-.eE,; \t")] && access(text, F_OK) != 0;
}

/* Trackers log "yaw_rate" or "yaw (deg/s)" beside the yaw. */
static bool names_field(const char *cell, int field)
{
    static const char *const changes[] = {"rate", "vel", "speed", "acc", "/s"};
    for (size_t i = 0; i < GR_COUNT(changes); i++)
        if (strcasestr(cell, changes[i]))
            return false;
    return !strncasecmp(cell, FIELD_NAMES[field], strlen(FIELD_NAMES[field]));
}

static int column_of(const gr_row *row, int field)
{
    for (int i = 0; i < row->count; i++)
        if (names_field(row->cells[i].text, field))
            return i;
    return -1;
}

static void follow_heading(gr_head_track *track, const gr_table *table)
{
    for (int field = 0; field < FIELDS; field++) {
        int column = track->columns[field] = column_of(&table->heading, field);
        if (field != FRAME)
            track->units[field] =
                gr_table_unit(table, column, field == TIME ? GR_SECONDS : GR_DEGREES);
    }
    track->key = track->columns[TIME] >= 0 ? TIME : FRAME;
}

static int read_pose(gr_head_track *track, const gr_table *table, gr_error *err)
{
    int count = table->row.count;
    bool named = table->heading.count;
    if (!named && (count < 2 || count > 3 || (track->count && count != track->column_count)))
        return gr_fail(err, track->fixed ? "give YAW,PITCH,FOV"
                                         : "give YAW,PITCH,FOV on every line, or name the columns");
    /* A comment need not name every column. */
    if (named && !table->heading.comment && gr_table_check_width(table, err) < 0)
        return -1;
    if (named && !track->count)
        follow_heading(track, table);
    track->column_count = count;
    head_row row = {{[FOV] = track->field_of_view, [FRAME] = (double)track->count}};
    for (int field = 0; field < FIELDS; field++) {
        int column = track->columns[field];
        if (column < 0 || (column >= count && !named))
            continue;
        if (gr_row_number(&row.fields[field], &table->row, column, 1e20, err) < 0)
            return gr_wrap(err, "the %s", FIELD_NAMES[field]);
        row.fields[field] *= track->units[field];
    }
    if (row.fields[FOV] < 5 || row.fields[FOV] > 175)
        return gr_fail(err, "the field of view must be 5 to 175 degrees, not %g", row.fields[FOV]);
    if (track->count && row.fields[track->key] < track->rows[track->count - 1].fields[track->key])
        return gr_fail(err, "the %s goes backwards", FIELD_NAMES[track->key]);
    if (gr_reserve(&track->rows, &track->capacity, track->count + 1, sizeof row, err) < 0)
        return -1;
    track->rows[track->count++] = row;
    return 0;
}

/* Above the first pose, a line that names no yaw is a title. */
static int read_row(void *context, gr_table *table, gr_error *err)
{
    gr_head_track *track = context;
    if (!track->count && !gr_table_starts(table)) {
        if (!table->row.numbers && column_of(&table->row, YAW) >= 0)
            gr_table_keep_heading(table);
        return 0;
    }
    track->is_trajectory =
        !track->count && !table->heading.count && table->row.count >= TUM_COLUMNS;
    return track->is_trajectory ? 1 : table->row.comment ? 0 : read_pose(track, table, err);
}

static int read_only_row(void *track, gr_table *table, gr_error *err)
{
    read_pose(track, table, err);
    return 1; /* and not -1, as the message needs no line number */
}

static int read_inline(gr_head_track *track, gr_error *err)
{
    gr_error_set(err, "give YAW,PITCH,FOV");
    gr_table_read(track->name, strlen(track->name), read_only_row, track, err);
    return track->count ? 0 : -1;
}

/* A KITTI or TUM file. Its times count from the first. */
static int read_trajectory(gr_head_track *track, gr_error *err)
{
    gr_trajectory path;
    if (gr_trajectory_read(&path, track->name, err) < 0)
        return -1;
    track->key = path.timed ? TIME : FRAME;
    track->rows = gr_alloc(path.count, sizeof *track->rows, err);
    for (size_t i = 0; track->rows && i < path.count; i++) {
        const gr_pose *axes = &path.points[i].axes;
        float yaw = atan2f(axes->z.x, axes->z.z);
        gr_vec3 level = gr_v3(cosf(yaw), 0, -sinf(yaw));
        track->rows[track->count++] = (head_row){{
            [YAW] = yaw * DEGREES,
            [PITCH] = atan2f(-axes->z.y, hypotf(axes->z.x, axes->z.z)) * DEGREES,
            [ROLL] = atan2f(-gr_dot(axes->y, level), gr_dot(axes->x, level)) * DEGREES,
            [FOV] = track->field_of_view,
            [TIME] = path.points[i].time - path.points[0].time,
            [FRAME] = (double)i,
        }};
    }
    gr_trajectory_free(&path);
    return track->rows ? 0 : -1;
}

static int read_table(gr_head_track *track, gr_error *err)
{
    gr_bytes file;
    if (gr_file_read(&file, track->name, MAX_TRACK_BYTES, err) < 0)
        return -1;
    int rc = gr_text_decode(&file, err) < 0
                 ? -1
                 : gr_table_read((char *)file.data, file.size, read_row, track, err);
    gr_bytes_free(&file);
    if (track->is_trajectory)
        return read_trajectory(track, err);
    if (rc == 0 && !track->count)
        rc = gr_fail(err, "it has no head poses");
    return rc < 0 ? gr_wrap(err, "cannot read '%s'", track->name) : 0;
}

gr_head_track *gr_head_track_read(const char *text, float field_of_view, gr_error *err)
{
    gr_head_track *track = gr_alloc(1, sizeof *track, err);
    if (!track)
        return NULL;
    *track = (gr_head_track){.name = gr_format(err, "%s", text),
                             .fixed = gr_head_track_is_inline(text),
                             .key = FRAME,
                             .field_of_view = field_of_view,
                             .columns = {0, 1, 2, -1, -1, -1},
                             .units = {1, 1, 1, 1, 1, 1}};
    if (track->name && (track->fixed ? read_inline(track, err) : read_table(track, err)) == 0)
        return track;
    gr_head_track_free(track);
    return NULL;
}

void gr_head_track_free(gr_head_track *track)
{
    if (!track)
        return;
    free(track->name);
    free(track->rows);
    free(track);
}

/* Angles turn the short way round. */
static gr_head head_between(const head_row *from, const head_row *to, double share)
{
    float angles[TIME];
    for (int field = 0; field < TIME; field++)
        angles[field] = (float)(remainder(from->fields[field], 360) +
                                share * remainder(to->fields[field] - from->fields[field], 360));
    return (gr_head){angles[YAW], angles[PITCH], angles[ROLL], angles[FOV]};
}

int gr_head_track_at(gr_head *out, const gr_head_track *track, gr_sample *sample, int64_t place,
                     gr_error *err)
{
    const head_row *before = track->rows, *after = before + track->count - 1;
    *out = head_between(before, before, 0);
    if (track->fixed)
        return 0;
    const int key = track->key;
    const cJSON *json = gr_sample_json(sample, err);
    const cJSON *field = cJSON_GetObjectItemCaseSensitive(json, FIELD_NAMES[key]);
    if (!json)
        return -1;
    if (key == FRAME && !cJSON_IsNumber(field))
        field = cJSON_GetObjectItemCaseSensitive(json, "frame_order");
    if (key == TIME && !cJSON_IsNumber(field))
        return gr_fail(err, "'%s' goes by time, but the frame has none: give --fps", track->name);
    double at = cJSON_IsNumber(field) ? field->valuedouble : (double)place;
    double slack = key == TIME ? SECONDS_HELD : 0;
    if (!(at >= before->fields[key] - slack && at <= after->fields[key] + slack))
        return gr_fail(err, "'%s' has no pose for %s %.10g, only from %.10g to %.10g", track->name,
                       FIELD_NAMES[key], at, before->fields[key], after->fields[key]);
    while (after - before > 1) {
        const head_row *middle = before + (after - before) / 2;
        *(middle->fields[key] <= at ? &before : &after) = middle;
    }
    double span = after->fields[key] - before->fields[key];
    double share = span > 0 ? (at - before->fields[key]) / span : 0;
    *out = head_between(before, after, GR_CLAMP(share, 0, 1));
    return 0;
}
