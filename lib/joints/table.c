/* One hand as a table: bare numbers in their order, or columns that a heading names. */
#include "record.h"

#include "parse/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { COORDINATES = 3 * GR_HAND_JOINTS, INTRINSICS = 4, UNKNOWN = -1 };

#define GAPS " \t,;"

static const char *const INTRINSIC_NAMES[INTRINSICS] = {"fx", "fy", "cx", "cy"};

typedef struct {
    float values[GR_HAND_JOINTS];
    int joints[GR_HAND_JOINTS]; /* as the file names or numbers them */
    int count;
} axis_list;

typedef struct {
    float bare[INTRINSICS + COORDINATES];
    int bare_count;
    float intrinsics[INTRINSICS];
    unsigned named_intrinsics; /* a bit for each */
    axis_list axes[3];
    bool reordered; /* a heading has its axes in another order */
} hand_table;

/* By MediaPipe's name, or by a number in the text. */
static int joint_named(const char *text)
{
    static const char *const digits[] = {"thumb", "index", "middle", "ring", "pinky"};
    static const char *const links[2][4] = {{"cmc", "mcp", "ip", "tip"},
                                            {"mcp", "pip", "dip", "tip"}};
    if (strcasestr(text, "wrist"))
        return 0;
    for (int digit = 0; digit < (int)GR_COUNT(digits); digit++)
        for (int link = 3; link >= 0 && strcasestr(text, digits[digit]); link--)
            if (strcasestr(text, links[digit > 0][link]))
                return 1 + 4 * digit + link;
    text += strcspn(text, "0123456789");
    return *text ? (int)GR_MIN(strtol(text, NULL, 10), GR_HAND_JOINTS + 1) : UNKNOWN;
}

/* Of a column such as "x", "x12", "12_x" or "wrist_x (mm)". */
static int axis_named(const char *name)
{
    size_t length = strcspn(name, "[(");
    for (size_t i = 0; i < length; i++) {
        bool starts = !i || !isalpha((unsigned char)name[i - 1]) ||
                      (islower((unsigned char)name[i - 1]) && isupper((unsigned char)name[i]));
        int axis = tolower((unsigned char)name[i]) - 'x';
        if (starts && axis >= 0 && axis < 3 && !isalpha((unsigned char)name[i + 1]))
            return axis;
    }
    return UNKNOWN;
}

static int intrinsic_named(const char *name)
{
    for (int i = 0; i < INTRINSICS; i++)
        if (gr_is_named(name, INTRINSIC_NAMES[i]))
            return i;
    return UNKNOWN;
}

/* Any other line of words is a title. */
static void read_words(hand_table *hand, gr_table *table)
{
    int seen[3] = {0}, intrinsics = 0;
    bool reordered = false;
    for (int i = 0, next = 0; i < table->row.count; i++) {
        const char *name = table->row.cells[i].text;
        int axis = intrinsic_named(name) == UNKNOWN ? axis_named(name) : UNKNOWN;
        intrinsics += intrinsic_named(name) != UNKNOWN;
        if (axis != UNKNOWN) {
            seen[axis]++;
            reordered |= axis != next++ % 3;
        }
    }
    bool has_axes =
        seen[0] && seen[0] == seen[1] && (seen[0] == seen[2] || (!seen[2] && !table->row.comment));
    hand->reordered |= has_axes && reordered;
    if (has_axes || intrinsics == INTRINSICS)
        gr_table_keep_heading(table);
}

static int read_named(hand_table *hand, const gr_table *table, gr_error *err)
{
    const gr_row *heading = &table->heading;
    int label = gr_row_find(heading, "@(joint|landmark|?(key)point|name)?(name|id|index|idx)");
    label = label < 0 ? gr_row_find(heading, "@(|id|index|idx|i|n|no|number)") : label;
    bool wide = heading->count >= COORDINATES;
    for (int i = 0; i < heading->count; i++) {
        const char *name = heading->cells[i].text;
        int intrinsic = intrinsic_named(name), axis = axis_named(name);
        double value;
        if (intrinsic == UNKNOWN ? axis == UNKNOWN : hand->named_intrinsics >> intrinsic & 1)
            continue;
        if (gr_row_number(&value, &table->row, i, GR_MAX_JOINT_COORDINATE, err) < 0)
            return -1;
        if (intrinsic != UNKNOWN) {
            hand->intrinsics[intrinsic] = (float)value;
            hand->named_intrinsics |= 1U << intrinsic;
            continue;
        }
        axis_list *list = &hand->axes[axis];
        if (list->count == GR_HAND_JOINTS)
            return gr_fail(err,
                           "there are more than %d joints; a table holds one hand, and JSON many",
                           GR_HAND_JOINTS);
        list->joints[list->count] = joint_named(wide ? name : gr_row_cell(&table->row, label).text);
        list->values[list->count++] = (float)value;
    }
    return 0;
}

static int add_bare(hand_table *hand, double value, const char *cell, gr_error *err)
{
    if (!(fabs(value) < GR_MAX_JOINT_COORDINATE))
        return gr_fail(err, "'%.40s' is not a coordinate", cell);
    if (hand->bare_count < (int)GR_COUNT(hand->bare))
        hand->bare[hand->bare_count] = (float)value;
    hand->bare_count++;
    return 0;
}

/* A cell may hold several, as in "x,y,z x,y,z". */
static int read_bare(hand_table *hand, gr_cell cell, gr_error *err)
{
    if (!isnan(cell.number))
        return add_bare(hand, cell.number, cell.text, err);
    for (char *at = (char *)cell.text, *end; *(at += strspn(at, GAPS)); at = end) {
        double value = strtod(at, &end);
        if (add_bare(hand, strchr(GAPS, *end) ? value : NAN, cell.text, err) < 0)
            return -1;
    }
    return 0;
}

static int read_row(void *context, gr_table *table, gr_error *err)
{
    hand_table *hand = context;
    const gr_row *row = &table->row;
    const char *first = row->cells[0].text;
    bool numeric = row->numbers == row->count || !isnan(row->cells[0].number) ||
                   isdigit((unsigned char)first[*first == '-']);
    if (!row->comment && gr_table_fits(table) && (row->numbers > 2 || numeric))
        return read_named(hand, table, err);
    if (row->comment || !numeric) {
        read_words(hand, table);
        return 0;
    }
    for (int i = 0; i < row->count; i++)
        if (read_bare(hand, row->cells[i], err) < 0)
            return -1;
    return 0;
}

/* In the order of their names or numbers if each has its own, from 0 or 1; else as they came. */
static void place(float coordinates[COORDINATES], int axis, const axis_list *list)
{
    const uint32_t all = (1U << GR_HAND_JOINTS) - 1;
    uint32_t seen = 0;
    for (int i = 0; i < GR_HAND_JOINTS; i++)
        seen |= list->joints[i] < 0 ? 0 : 1U << list->joints[i];
    for (int i = 0; i < GR_HAND_JOINTS; i++) {
        int joint = seen == all ? list->joints[i] : seen == all << 1 ? list->joints[i] - 1 : i;
        coordinates[3 * joint + axis] = list->values[i];
    }
}

/* Leaves the named numbers among the bare ones, in their usual order. */
static int gather(hand_table *hand, gr_error *err)
{
    int named = hand->axes[0].count, bare = hand->bare_count;
    if (named != hand->axes[2].count)
        return gr_fail(err, "its heading names no z");
    if (named && (named != GR_HAND_JOINTS || (bare && bare != INTRINSICS)))
        return gr_fail(err, "it has %d joints under its heading, not %d, and %d other numbers",
                       named, GR_HAND_JOINTS, bare);
    if (!named && hand->reordered)
        return gr_fail(err, "its rows do not have a cell for each name of their heading");
    if (!named && bare != COORDINATES && bare != INTRINSICS + COORDINATES)
        return gr_fail(err,
                       "it has %d numbers, not 'x y z' for %d joints after an optional "
                       "'fx fy cx cy'; a heading can name other columns",
                       bare, GR_HAND_JOINTS);
    if (hand->named_intrinsics && hand->named_intrinsics != (1U << INTRINSICS) - 1)
        return gr_fail(err, "its heading must name all of fx, fy, cx and cy, or none");
    for (int axis = 0; named && axis < 3; axis++)
        place(hand->bare + bare, axis, &hand->axes[axis]);
    hand->bare_count += 3 * named;
    if (hand->bare_count > COORDINATES)
        memcpy(hand->intrinsics, hand->bare, sizeof hand->intrinsics);
    return 0;
}

int gr_landmarks_from_text(gr_landmarks *out, const char *text, gr_error *err)
{
    *out = (gr_landmarks){.measured = true};
    hand_table hand = {0};
    if (gr_table_read(text, strlen(text), read_row, &hand, err) < 0 || gather(&hand, err) < 0)
        return -1;
    if (hand.named_intrinsics || hand.bare_count > COORDINATES) {
        const float *k = hand.intrinsics;
        if (k[0] < 1 || k[1] < 1)
            return gr_fail(err, "its first line must be 'fx fy cx cy', in pixels");
        out->calibration.camera = (gr_camera){.fx = k[0], .fy = k[1], .cx = k[2], .cy = k[3]};
    }
    const float *next = hand.bare + hand.bare_count - COORDINATES;
    for (int i = 0; i < GR_HAND_JOINTS; i++, next += 3)
        out->space[i] = gr_v3(next[0], next[1], next[2]);
    return gr_joints_to_metres(out->space, err);
}
