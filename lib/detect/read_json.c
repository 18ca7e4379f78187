/* Every JSON format is objects within objects: the outer ones say where, and the innermost hold a
 * box. No tree is built, as a file may hold millions. */
#include "members.h"

#include "parse/coco.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_DEPTH = 4, MAX_POINTS = 4096 };

/* The ways to give a box as one member. Some tools mean the centre by the x and y of "xywh", and
 * others the corner. */
static const struct {
    field whole;
    gr_box_layout layout;
    gr_box_units units;
} WHOLE[] = {
    {XYXY, GR_XYXY, GR_ANY_UNITS},       {XYXYN, GR_XYXY, GR_RELATIVE},
    {BBOX, GR_ANY_LAYOUT, GR_ANY_UNITS}, {BOX, GR_ANY_LAYOUT, GR_ANY_UNITS},
    {XYWH, GR_ANY_LAYOUT, GR_ANY_UNITS}, {XYWHN, GR_ANY_LAYOUT, GR_RELATIVE},
};

static int number_of(double *out, gr_json value, const char *what, gr_error *err)
{
    return gr_json_number(out, value) ? 0
                                      : gr_fail(err, "%s is %.*s, not a number", what,
                                                gr_shown_length(value), value.start);
}

/* Leaves *out alone if it is missing. */
static int optional_number(double *out, const members *m, field f, const char *what, gr_error *err)
{
    return has(m, f) ? number_of(out, m->of[f], what, err) : 0;
}

static bool is_string(const members *m, field f)
{
    return has(m, f) && *m->of[f].start == '"';
}

static bool is_set(const members *m, field f)
{
    double number;
    return has(m, f) && (!strncasecmp(m->of[f].start + is_string(m, f), "t", 1) ||
                         (gr_json_number(&number, m->of[f]) && number > 0));
}

/* Pictures and clips are often named by numbers alone. */
static bool is_name(const members *m, field f)
{
    double number;
    return is_string(m, f) || (has(m, f) && gr_json_number(&number, m->of[f]));
}

/* Gives what `use` gives for the text of a string or a number. */
static int with_text(gr_box_log *log, gr_json string,
                     int (*use)(gr_box_log *, const char *, gr_error *), gr_error *err)
{
    if (*string.start != '"') {
        char digits[64];
        snprintf(digits, sizeof digits, "%.*s", gr_shown_length(string), string.start);
        return use(log, digits, err);
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it loses track of the bits of `has`. */
    cJSON *parsed = gr_json_parse(string, err);
    int rc = parsed ? use(log, parsed->valuestring, err) : -1;
    cJSON_Delete(parsed);
    return rc;
}

static int add_clip(gr_box_log *log, const char *name, gr_error *err)
{
    return gr_lexicon_add_text(&log->clips, name, err);
}

static int add_named_label(gr_box_log *log, const char *name, gr_error *err)
{
    return gr_log_label(log, GR_NAMED_CLASS, name, strlen(name), err);
}

static int read_address(gr_address *at, gr_box_log *log, const members *m, gr_error *err)
{
    double frame = at->frame;
    if (optional_number(&frame, m, FRAME, "the frame", err) < 0)
        return -1;
    if (has(m, FRAME) && (frame < 0 || frame > INT32_MAX || frame != floor(frame)))
        return gr_fail(err, "the frame %g is not a whole number from 0", frame);
    at->frame = (int32_t)frame;
    if (has(m, IMAGE_ID)) {
        gr_coco_id id = gr_coco_id_of(m->of[IMAGE_ID]);
        if ((at->id = gr_log_id(log, id.text, id.length, err)) < 0)
            return -1;
    }
    if ((is_name(m, NAME) && (at->name = with_text(log, m->of[NAME], gr_log_picture, err)) < 0) ||
        (is_name(m, CLIP) && (at->clip = with_text(log, m->of[CLIP], add_clip, err)) < 0))
        return -1;
    if (has(m, TIME))
        return gr_log_read_time(&at->time, log, m->of[TIME], true, err);
    /* Beside a frame's number, a timestamp is of no use. */
    return has(m, TIMESTAMP) && at->frame < 0
               ? gr_log_read_time(&at->time, log, m->of[TIMESTAMP], false, err)
               : 0;
}

/* A name counts before a number. */
static int read_label(gr_box_log *log, const members *m, gr_error *err)
{
    static const field fields[] = {LABEL, PROMPT, CLASS, CATEGORY_ID};
    double number;
    for (size_t i = 0; i < GR_COUNT(fields); i++)
        if (is_string(m, fields[i]) && (i < 2 || !gr_json_number(&number, m->of[fields[i]])))
            return with_text(log, m->of[fields[i]], add_named_label, err);
    for (size_t i = 0; i < GR_COUNT(fields); i++) {
        if (!has(m, fields[i]))
            continue;
        if (number_of(&number, m->of[fields[i]], "the class", err) < 0)
            return -1;
        gr_coco_id id = gr_coco_id_of(m->of[fields[i]]);
        log->coco_classes |= fields[i] == CATEGORY_ID;
        return gr_log_label(log, GR_NUMBERED_CLASS, id.text, id.length, err);
    }
    return add_named_label(log, "", err);
}

/* Those of an array and of the arrays in it, from `count` on. Gives the new count. */
static int read_numbers(double *out, int count, int most, gr_json array, bool nested, gr_error *err)
{
    gr_json_walk walk = {.over = array};
    int rc = 0;
    while (count >= 0 && (rc = gr_json_next(&walk, err)) > 0) {
        if (nested && gr_json_is_array(walk.value))
            count = read_numbers(out, count, most, walk.value, false, err);
        else if (count == most)
            return gr_fail(err, "%.*s has more than %d numbers", gr_shown_length(array),
                           array.start, most);
        else if (number_of(&out[count++], walk.value, "a coordinate", err) < 0)
            return -1;
    }
    return rc < 0 ? -1 : count;
}

static int add_box(gr_box_log *log, gr_raw_box box, const double numbers[4], gr_box_layout layout,
                   gr_error *err)
{
    if (!layout && !(layout = log->source.layout))
        return gr_fail(err,
                       "the box %g %g %g %g may start at its corner or its centre, and end with a "
                       "size or a corner; give --%sbox xywh, cxcywh or xyxy",
                       numbers[0], numbers[1], numbers[2], numbers[3], gr_log_prefix(log));
    return gr_box_place(&box.box, numbers, layout, err) < 0 ? -1 : gr_log_add(log, &box, err);
}

static int add_spread(gr_box_log *log, const gr_raw_box *box, const members *m, gr_error *err)
{
    const spread *form = gr_spread_of(m);
    double numbers[4];
    if (!form)
        return gr_fail(err, "it has no box, such as 'bbox' or 'xyxy'");
    for (int i = 0; i < 4; i++)
        if (number_of(&numbers[i], m->of[form->parts[i]], "a coordinate", err) < 0)
            return -1;
    return add_box(log, *box, numbers, form->layout, err);
}

/* Four numbers, an object of them, or a list of either. */
static int add_whole(gr_box_log *log, const gr_raw_box *box, gr_json value, gr_box_layout layout,
                     bool may_be_list, gr_error *err)
{
    if (gr_json_is_object(value)) {
        members inner;
        return gr_find_members(&inner, value, err) < 0 ? -1 : add_spread(log, box, &inner, err);
    }
    if (!gr_json_is_array(value))
        return gr_fail(err, "the box %.*s is not four numbers", gr_shown_length(value),
                       value.start);
    gr_json_walk walk = {.over = value};
    int rc = gr_json_next(&walk, err);
    if (may_be_list && (rc <= 0 || gr_json_is_array(walk.value) || gr_json_is_object(walk.value))) {
        for (; rc > 0; rc = gr_json_next(&walk, err))
            if (add_whole(log, box, walk.value, layout, false, err) < 0)
                return -1;
        return rc;
    }
    double numbers[4] = {0};
    if ((rc = read_numbers(numbers, 0, 4, value, false, err)) < 0)
        return -1;
    return rc == 4 ? add_box(log, *box, numbers, layout, err)
                   : gr_fail(err, "the box %.*s is not four numbers", gr_shown_length(value),
                             value.start);
}

static bool is_shape(const members *m, const char *quoted)
{
    return has(m, SHAPE_TYPE) && (size_t)gr_shown_length(m->of[SHAPE_TYPE]) == strlen(quoted) &&
           !memcmp(m->of[SHAPE_TYPE].start, quoted, strlen(quoted));
}

/* LabelMe's shapes. Those without an inside are left out. */
static int add_points(gr_box_log *log, gr_raw_box box, const members *m, gr_error *err)
{
    if (is_shape(m, "\"point\"") || is_shape(m, "\"points\"") || is_shape(m, "\"line\"") ||
        is_shape(m, "\"linestrip\""))
        return 0;
    double xy[2 * MAX_POINTS], corners[4];
    int count = read_numbers(xy, 0, 2 * MAX_POINTS, m->of[POINTS], true, err);
    if (count < 4)
        return count < 0 ? -1 : gr_fail(err, "a shape has fewer than two points");
    if (is_shape(m, "\"circle\"")) {
        double radius = hypot(xy[2] - xy[0], xy[3] - xy[1]);
        return add_box(log, box, (double[]){xy[0], xy[1], 2 * radius, 2 * radius}, GR_CXCYWH, err);
    }
    gr_points_corners(corners, xy, (size_t)count / 2);
    return add_box(log, box, corners, GR_XYXY, err);
}

static bool has_mask(const members *m)
{
    return has(m, MASK) && (gr_json_is_array(m->of[MASK]) || gr_json_is_object(m->of[MASK]));
}

static bool is_empty_list(gr_json value)
{
    return gr_json_is_array(value) && value.start[1 + strspn(value.start + 1, " \t\r\n")] == ']';
}

/* COCO's results may have a mask and no box. */
static int add_mask(gr_box_log *log, gr_raw_box box, gr_json mask, gr_error *err)
{
    double corners[4], area;
    cJSON *tree = gr_json_parse(mask, err);
    int rc = tree ? gr_coco_mask_extent(corners, &area, tree, err) : -1;
    cJSON_Delete(tree);
    if (rc < 0)
        return -1;
    box.units = GR_IN_PIXELS;
    box.box.area = isnan(box.box.area) ? area : box.box.area;
    return add_box(log, box, corners, GR_XYXY, err);
}

static int read_box(gr_box_log *log, const members *m, int record, int label, gr_error *err)
{
    gr_raw_box box = gr_raw_box_on(record, label, GR_ANY_UNITS);
    double track = -1;
    if (record < 0 || label < 0 ||
        optional_number(&box.box.score, m, SCORE, "the score", err) < 0 ||
        optional_number(&box.box.area, m, AREA, "the area", err) < 0)
        return -1;
    if (has(m, TRACK) && gr_json_number(&track, m->of[TRACK]) && track >= 0 && track <= INT32_MAX)
        box.box.track = (int32_t)track;
    box.box.crowd = is_set(m, CROWD);
    box.box.ignored = box.box.crowd || is_set(m, IGNORED);
    for (size_t i = 0; i < GR_COUNT(WHOLE); i++) {
        field f = WHOLE[i].whole;
        if (!has(m, f) || (f == BBOX && has_mask(m) && is_empty_list(m->of[f])))
            continue;
        gr_box_layout usual = f == BBOX && has(m, CATEGORY_ID) ? GR_XYWH
                              : f == BOX && has(m, PROMPT)     ? GR_XYXY
                                                               : GR_ANY_LAYOUT;
        gr_box_layout layout = WHOLE[i].layout      ? WHOLE[i].layout
                               : log->source.layout ? log->source.layout
                                                    : usual;
        if ((f == XYWH || f == XYWHN) && layout == GR_XYXY)
            return gr_fail(err, "an 'xywh' cannot be two corners, as --%sbox says",
                           gr_log_prefix(log));
        box.units = WHOLE[i].units;
        return add_whole(log, &box, m->of[f], layout, f != BBOX, err);
    }
    if (has_mask(m) && !has(m, POINTS) && !gr_spread_of(m))
        return add_mask(log, box, m->of[MASK], err);
    return has(m, POINTS) ? add_points(log, box, m, err) : add_spread(log, &box, m, err);
}

static int read_value(gr_box_log *log, gr_json value, gr_address at, int depth, gr_error *err);

static bool is_somewhere(gr_address at)
{
    return at.name >= 0 || at.id >= 0 || at.frame >= 0 || !isnan(at.time);
}

static bool is_box(const members *m)
{
    for (field f = BBOX; f <= POINTS; f++)
        if (has(m, f))
            return true;
    bool holds = has(m, LIST) || has(m, TRUE_LIST) || has(m, SHAPES);
    return !holds && (gr_spread_of(m) || has(m, CATEGORY_ID) || has(m, LABEL) || has(m, SCORE) ||
                      has_mask(m));
}

/* Whether its items are of frames of their own. Reading it will say what is wrong with it. */
static bool spans_frames(gr_json list)
{
    gr_json_walk walk = {.over = list};
    gr_error ignored;
    members m;
    double first = NAN, frame;
    while (gr_json_is_array(list) && gr_json_next(&walk, &ignored) > 0 &&
           gr_json_is_object(walk.value) && gr_find_members(&m, walk.value, &ignored) == 0) {
        if (!is_box(&m))
            return has(&m, FRAME) || has(&m, NAME) || has(&m, TIME) || has(&m, TIMESTAMP) ||
                   has(&m, IMAGE_ID);
        if (!has(&m, FRAME) || !gr_json_number(&frame, m.of[FRAME]))
            return false;
        if (!isnan(first) && frame != first)
            return true;
        first = frame;
    }
    return false;
}

/* An object that says where, with or without a list of boxes. */
static int read_holder(gr_box_log *log, const members *m, gr_address at, int depth, gr_error *err)
{
    field list = log->is_truth && has(m, TRUE_LIST) ? TRUE_LIST : has(m, SHAPES) ? SHAPES : LIST;
    double width = 0, height = 0;
    if (!has(m, list) && has(m, UNKNOWN_LIST))
        return gr_fail(err, "it has %.*s, but no box, and no list of them such as \"detections\"",
                       gr_shown_length(m->of[UNKNOWN_LIST]), m->of[UNKNOWN_LIST].start);
    if (!has(m, list) && !is_somewhere(at))
        return gr_fail(err, "it has no box, and no list of them such as \"detections\"");
    if (optional_number(&width, m, has(m, WIDTH) ? WIDTH : IMAGE_WIDTH, "the width", err) < 0 ||
        optional_number(&height, m, has(m, HEIGHT) ? HEIGHT : IMAGE_HEIGHT, "the height", err) < 0)
        return -1;
    if (list == SHAPES)
        log->format = "labelme";
    if (is_somewhere(at) || list == SHAPES) {
        int record = gr_log_size(log, gr_log_record(log, at, err), width, height, err);
        if (record < 0)
            return -1;
        at = log->records[record].at;
    }
    return has(m, list) ? read_value(log, m->of[list], at, depth + 1, err) : 0;
}

static int read_object(gr_box_log *log, members *m, gr_address at, int depth, gr_error *err)
{
    gr_address outer = at;
    /* Around a whole log, a name or a time is that of the video or of the run. */
    uint64_t where = 1 << IMAGE_ID | 1 << NAME | 1 << TIME | 1 << TIMESTAMP;
    if (m->has & where && !has(m, FRAME) && has(m, LIST) && spans_frames(m->of[LIST]))
        m->has &= ~where;
    /* What a sample holds is of that sample, whichever frame it names. */
    if (!log->is_own && read_address(&at, log, m, err) < 0)
        return -1;
    if (!is_box(m))
        return read_holder(log, m, at, depth, err);
    if (has(m, IMAGE_ID) && has(m, CATEGORY_ID))
        log->format = "coco";
    if (has(m, PROMPT))
        log->format = "arpov";
    /* With an object for each box, a frame that has none leaves no trace. */
    log->dense |= !is_somewhere(outer) && !has(m, PROMPT);
    int record = gr_log_record(log, is_somewhere(outer) ? outer : at, err);
    return read_box(log, m, record, record < 0 ? -1 : read_label(log, m, err), err);
}

static int read_value(gr_box_log *log, gr_json value, gr_address at, int depth, gr_error *err)
{
    if (depth > MAX_DEPTH)
        return gr_fail(err, "its lists are nested too deeply to be boxes");
    if (gr_json_is_object(value)) {
        members m;
        return gr_find_members(&m, value, err) < 0 ? -1 : read_object(log, &m, at, depth, err);
    }
    if (!gr_json_is_array(value))
        return gr_fail(err, "%.*s is not a list of boxes", gr_shown_length(value), value.start);
    gr_json_walk walk = {.over = value};
    int rc;
    for (size_t i = 1; (rc = gr_json_next(&walk, err)) > 0; i++)
        if (!gr_json_is_object(walk.value))
            return gr_fail(err, "item %zu is %.*s, not an object", i, gr_shown_length(walk.value),
                           walk.value.start);
        else if (read_value(log, walk.value, at, depth, err) < 0)
            return gr_wrap(err, "item %zu", i);
    return rc;
}

int gr_log_read_value(gr_box_log *log, gr_json value, gr_address at, gr_error *err)
{
    return read_value(log, value, at, 0, err);
}

/* A COCO dataset. */

static int add_image(void *context, gr_coco_id id, const char *name, int width, int height,
                     gr_error *err)
{
    gr_box_log *log = context;
    gr_address at = GR_NOWHERE;
    if ((at.id = gr_log_id(log, id.text, id.length, err)) < 0 ||
        (name && *name && (at.name = gr_log_picture(log, name, err)) < 0))
        return -1;
    return gr_log_size(log, gr_log_record(log, at, err), width, height, err);
}

/* Two categories of one name stay apart, as they do in COCO's figures. */
static int add_category(void *context, gr_coco_id id, const char *name, gr_error *err)
{
    gr_box_log *log = context;
    if (!name) {
        log->coco_classes = true;
        return gr_log_label(log, GR_NUMBERED_CLASS, id.text, id.length, err);
    }
    int known = log->labels.count, label = add_named_label(log, name, err);
    if (label >= 0 && label < known && !log->is_folder) {
        char *distinct = gr_format(err, "%s (%.*s)", name, (int)id.length, id.text);
        label = distinct ? add_named_label(log, distinct, err) : -1;
        free(distinct);
    }
    if (label < 0 || gr_log_name_class(log, id.text, id.length,
                                       gr_lexicon_word(&log->labels, label) + 1, err) < 0)
        return -1;
    return label;
}

static int add_annotation(void *log, gr_json annotation, int image, int category, gr_error *err)
{
    members m;
    return gr_find_members(&m, annotation, err) < 0 ? -1 : read_box(log, &m, image, category, err);
}

static int read_outermost(gr_box_log *log, gr_json value, gr_error *err)
{
    members m;
    if (!gr_json_is_object(value))
        return read_value(log, value, GR_NOWHERE, 0, err);
    if (gr_find_members(&m, value, err) < 0)
        return -1;
    if (!has(&m, IMAGES))
        return read_object(log, &m, GR_NOWHERE, 0, err);
    gr_json lists[3];
    log->format = "coco";
    if (gr_json_members(lists, value,
                        (const char *const[]){"images", "categories", "annotations", NULL},
                        err) < 0)
        return -1;
    return gr_coco_walk(lists, &(gr_coco_handler){log, add_image, add_category, add_annotation},
                        err);
}

int gr_log_read_json(gr_box_log *log, gr_json document, gr_error *err)
{
    log->format = "json";
    if (gr_json_is_array(document))
        return read_outermost(log, document, err);
    gr_json_walk walk = {.over = document};
    int rc;
    for (size_t i = 1; (rc = gr_json_next_line(&walk, err)) > 0; i++) {
        bool alone = i == 1 && walk.value.end == document.end;
        if (i == 1 && !alone)
            log->format = "jsonl";
        if (read_outermost(log, walk.value, err) < 0)
            return alone ? -1 : gr_wrap(err, "record %zu", i);
    }
    return rc;
}
