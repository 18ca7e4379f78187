/* Head poses as users give them: one for all frames, or a table. */
#include <grabar/headset.h>
#include <grabar/trajectory.h>

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { YAW, PITCH, FOV, ROLL, TIME, FRAME, FIELDS };
enum { TUM_COLUMNS = 8, MAX_COLUMNS = 64, MAX_TRACK_BYTES = 64 << 20 };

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
    bool has_header, is_trajectory;
    float field_of_view; /* where none is given */
};

bool gr_head_track_is_inline(const char *text)
{
    return !text[strspn(text, "0123456789+-.eE,; \t")] && access(text, F_OK) != 0;
}

/* Between semicolons or tabs, a comma is a decimal point. */
static int split(char *cells[MAX_COLUMNS], char *line)
{
    const char *separator = strchr(line, ';')    ? ";"
                            : strchr(line, '\t') ? "\t"
                            : strchr(line, ',')  ? ","
                                                 : " ";
    for (char *comma; *separator != ',' && (comma = strchr(line, ','));)
        *comma = '.';
    int count = 0, used = 0;
    for (char *cell; count < MAX_COLUMNS && (cell = strsep(&line, separator));) {
        cell += strspn(cell, "\"# \t");
        if (*cell || *separator != ' ')
            cells[count++] = cell;
        used = *cell ? count : used;
    }
    return used;
}

static bool read_number(double *out, const char *cell)
{
    char *end;
    *out = strtod(cell, &end);
    return end > cell && !end[strspn(end, "\" \t")] && fabs(*out) < 1e15;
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

/* In degrees or seconds. */
static double unit_of(const char *cell, int field)
{
    static const struct {
        const char *symbol, *prefix;
        double seconds;
    } times[] = {
        {"*ms*", "milli", 1e-3}, {"*[[(_ ]us*", "micro", 1e-6}, {"*[[(_ ]ns*", "nano", 1e-9}};
    for (size_t i = 0; field == TIME && i < GR_COUNT(times); i++)
        if (!fnmatch(times[i].symbol, cell, FNM_CASEFOLD) || strcasestr(cell, times[i].prefix))
            return times[i].seconds;
    return field < TIME && strcasestr(cell, "rad") ? DEGREES : 1;
}

/* A line that names no yaw is a title. */
static void read_header(gr_head_track *track, char **cells, int count)
{
    bool names_yaw = false;
    for (int i = 0; i < count; i++)
        names_yaw |= names_field(cells[i], YAW);
    for (int field = 0; field < FIELDS && names_yaw; field++) {
        int i = 0;
        while (i < count && !names_field(cells[i], field))
            i++;
        track->columns[field] = i < count ? i : -1;
        track->units[field] = i < count ? unit_of(cells[i], field) : 1;
        track->has_header = true;
    }
    track->key = track->columns[TIME] >= 0 ? TIME : FRAME;
}

static int read_row(gr_head_track *track, char **cells, int count, gr_error *err)
{
    if (!track->has_header &&
        (count < 2 || count > 3 || (track->count && count != track->column_count)))
        return gr_fail(err, track->fixed ? "give YAW,PITCH,FOV"
                                         : "give YAW,PITCH,FOV on every line, or name the columns");
    track->column_count = count;
    head_row row = {{[FOV] = track->field_of_view, [FRAME] = (double)track->count}};
    for (int field = 0; field < FIELDS; field++) {
        int column = track->columns[field];
        if (column < 0 || (column >= count && !track->has_header))
            continue;
        if (column >= count || !read_number(&row.fields[field], cells[column]))
            return gr_fail(err, "the %s is '%.40s', which is not a number", FIELD_NAMES[field],
                           column < count ? cells[column] : "");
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

static int read_line(gr_head_track *track, char *line, gr_error *err)
{
    char *cells[MAX_COLUMNS];
    bool is_comment = line[strspn(line, " \t")] == '#', has_number = false;
    int count = split(cells, line);
    for (int i = 0; i < count; i++)
        has_number |= read_number(&(double){0}, cells[i]);
    bool is_title =
        !track->count && !track->has_header && count && !read_number(&(double){0}, cells[0]);
    track->is_trajectory =
        !track->has_header && !track->count && !is_title && !is_comment && count >= TUM_COLUMNS;
    if (!track->count && !has_number)
        read_header(track, cells, count);
    else if (count && !is_comment && !is_title && !track->is_trajectory)
        return read_row(track, cells, count, err);
    return 0;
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
    char *text = (char *)file.data;
    int rc = file.size && strlen(text) != file.size ? gr_fail(err, "it is not UTF-8 text") : 0;
    text += file.size && !strncmp(text, "\xEF\xBB\xBF", 3) ? 3 : 0;
    for (size_t number = 1; rc == 0 && text && !track->is_trajectory; number++) {
        char *end = strpbrk(text, "\r\n");
        bool is_crlf = end && end[0] == '\r' && end[1] == '\n';
        if (read_line(track, strsep(&text, "\r\n"), err) < 0)
            rc = gr_wrap(err, "line %zu", number);
        text = is_crlf ? end + 2 : text;
    }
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
    char *cells[MAX_COLUMNS];
    if (track->name && (track->fixed ? read_row(track, cells, split(cells, track->name), err)
                                     : read_table(track, err)) == 0)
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
