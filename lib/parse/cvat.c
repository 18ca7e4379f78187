#include "cvat.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FRAMES = 1 << 22, MAX_SIDE = 1000000 };

/* A shape's numbers are those of its attributes here, and then those of its list. */
static const struct {
    const char *name, *attributes[4], *list;
} SHAPES[] = {
    {"polygon", {0}, "points"},
    {"box", {"xtl", "ytl", "xbr", "ybr"}, NULL},
    {"ellipse", {"cx", "cy", "rx", "ry"}, NULL},
    {"mask", {"left", "top", "width", "height"}, "rle"},
};

typedef struct {
    const gr_cvat_handler *handler;
    enum { ELSEWHERE, IN_IMAGE, IN_TRACK } place;
    size_t pages;
    bool has_tracks, in_label;
    int track, track_label;
    double task;
    int width, height;
    long stop_frame;
    double *numbers;
    size_t count, capacity;
} reading;

static int add_number(reading *r, double value, gr_error *err)
{
    if (gr_reserve(&r->numbers, &r->capacity, r->count + 1, sizeof value, err) < 0)
        return -1;
    r->numbers[r->count++] = value;
    return 0;
}

static int add_list(reading *r, const char *text, gr_error *err)
{
    for (char *end; *(text += strspn(text, ",; ")); text = end) {
        double value = strtod(text, &end);
        if (end == text)
            return gr_fail(err, "'%.20s' is not a number", text);
        if (add_number(r, value, err) < 0)
            return -1;
    }
    return 0;
}

static int optional_number(double *out, const char **attributes, const char *name, gr_error *err)
{
    *out = 0;
    return gr_xml_attribute(attributes, name) ? gr_xml_number(out, attributes, name, err) : 0;
}

static int read_numbers(reading *r, gr_cvat_kind kind, const char **attributes, gr_error *err)
{
    double value;
    r->count = 0;
    for (int i = 0; i < 4 && SHAPES[kind].attributes[i]; i++)
        if (gr_xml_number(&value, attributes, SHAPES[kind].attributes[i], err) < 0 ||
            add_number(r, value, err) < 0)
            return -1;
    if (!SHAPES[kind].list)
        return optional_number(&value, attributes, "rotation", err) < 0 ? -1
                                                                        : add_number(r, value, err);
    const char *list = gr_xml_attribute(attributes, SHAPES[kind].list);
    return add_list(r, list ? list : "", err);
}

static int label_of(reading *r, const char **attributes, gr_error *err)
{
    const char *name = gr_xml_attribute(attributes, "label");
    return name ? r->handler->label(r->handler->context, name, err)
                : gr_fail(err, "it has no label");
}

/* Every frame has a page, since one without shapes was annotated too. */
static int add_frames(reading *r, double last, gr_error *err)
{
    if (last < 0 || last >= MAX_FRAMES)
        return gr_fail(err, "frame %.0f is not from 0 to %d", last, MAX_FRAMES - 1);
    for (; r->pages <= (size_t)last; r->pages++)
        if (r->handler->page(r->handler->context, NULL, r->width, r->height, err) < 0)
            return -1;
    return 0;
}

static int add_shape(reading *r, gr_cvat_kind kind, const char **attributes, gr_error *err)
{
    double layer, outside, frame = 0;
    bool tracked = r->place == IN_TRACK;
    if (optional_number(&layer, attributes, "z_order", err) < 0 ||
        optional_number(&outside, attributes, "outside", err) < 0 ||
        (tracked &&
         (gr_xml_number(&frame, attributes, "frame", err) < 0 || add_frames(r, frame, err) < 0)))
        return -1;
    if (outside != 0)
        return 0;
    gr_cvat_shape shape = {.kind = kind,
                           .page = tracked ? (size_t)frame : r->pages - 1,
                           .label = tracked ? r->track_label : label_of(r, attributes, err),
                           .layer = (int)GR_CLAMP(layer, -1e9, 1e9),
                           .track = tracked ? r->track : -1};
    if (shape.label < 0 || read_numbers(r, kind, attributes, err) < 0)
        return -1;
    shape.numbers = r->numbers;
    shape.count = r->count;
    return r->handler->shape(r->handler->context, &shape, err);
}

static int open_image(reading *r, const char **attributes, gr_error *err)
{
    const char *name = gr_xml_attribute(attributes, "name");
    double width, height;
    if (!name || r->has_tracks)
        return gr_fail(err, "an <image> has no name, or follows a <track>");
    if (optional_number(&width, attributes, "width", err) < 0 ||
        optional_number(&height, attributes, "height", err) < 0)
        return -1;
    r->place = IN_IMAGE;
    r->pages++;
    return r->handler->page(r->handler->context, name, (int)GR_CLAMP(width, 0, MAX_SIDE),
                            (int)GR_CLAMP(height, 0, MAX_SIDE), err);
}

static int open_track(reading *r, const char **attributes, gr_error *err)
{
    double task;
    const char *id = gr_xml_attribute(attributes, "id");
    if (optional_number(&task, attributes, "task_id", err) < 0)
        return -1;
    if (r->has_tracks ? task != r->task : r->pages > 0)
        return gr_fail(err, "it has the tracks of several tasks; export one task");
    r->has_tracks = true;
    r->task = task;
    r->place = IN_TRACK;
    r->track = id ? (int)(strtoul(id, NULL, 10) & INT32_MAX) : -1;
    r->track_label = label_of(r, attributes, err);
    return r->track_label < 0 ? -1 : add_frames(r, (double)r->stop_frame, err);
}

static int on_open(void *context, const char *name, const char **attributes, int depth,
                   gr_error *err)
{
    reading *r = context;
    if (depth == 0 && strcmp(name, "annotations") != 0)
        return gr_fail(err, "it is not CVAT's XML: its root is <%s>, not <annotations>", name);
    if (depth == 1) {
        r->place = ELSEWHERE;
        return !strcmp(name, "image")   ? open_image(r, attributes, err)
               : !strcmp(name, "track") ? open_track(r, attributes, err)
                                        : 0;
    }
    if (r->place == ELSEWHERE)
        r->in_label |= !strcmp(name, "label");
    for (int kind = 0; depth == 2 && r->place != ELSEWHERE && kind < (int)GR_COUNT(SHAPES); kind++)
        if (!strcmp(name, SHAPES[kind].name))
            return add_shape(r, (gr_cvat_kind)kind, attributes, err) < 0
                       ? gr_wrap(err, "<%s>", name)
                       : 0;
    return 0;
}

/* From <meta>: the labels in their order, and a video's size and length. */
static int on_close(void *context, const char *name, const char *text, int depth, gr_error *err)
{
    (void)depth;
    reading *r = context;
    long number = strtol(text, NULL, 10);
    if (r->place != ELSEWHERE)
        return 0;
    if (!strcmp(name, "width") || !strcmp(name, "height"))
        *(*name == 'w' ? &r->width : &r->height) = (int)GR_CLAMP(number, 0, MAX_SIDE);
    if (!strcmp(name, "stop_frame"))
        r->stop_frame = number;
    if (!r->in_label || strcmp(name, "name") != 0)
        return 0;
    r->in_label = false; /* later names are those of its attributes */
    return r->handler->label(r->handler->context, text, err) < 0 ? -1 : 0;
}

/* Boxes and ellipses turn clockwise about their centres. */
size_t gr_cvat_outline(double xy[2 * GR_CVAT_OUTLINE], gr_cvat_kind kind, const double *numbers)
{
    bool box = kind == GR_CVAT_BOX;
    const double *n = numbers;
    double x = box ? (n[0] + n[2]) / 2 : n[0], y = box ? (n[1] + n[3]) / 2 : n[1];
    double turn = n[4] * M_PI / 180, c = cos(turn), s = sin(turn);
    size_t points = box ? 4 : GR_CVAT_OUTLINE;
    for (size_t i = 0; i < points; i++) {
        double angle = 2 * M_PI * (double)i / GR_CVAT_OUTLINE;
        double u = box ? n[i == 1 || i == 2 ? 2 : 0] : x + n[2] * cos(angle);
        double v = box ? n[i < 2 ? 1 : 3] : y + n[3] * sin(angle);
        xy[2 * i] = turn == 0 ? u : x + c * (u - x) - s * (v - y);
        xy[2 * i + 1] = turn == 0 ? v : y + s * (u - x) + c * (v - y);
    }
    return points;
}

int gr_cvat_walk(const void *data, size_t size, const gr_cvat_handler *handler, gr_error *err)
{
    reading r = {.handler = handler};
    int rc = gr_xml_read(data, size, &(gr_xml_handler){&r, on_open, on_close}, err);
    free(r.numbers);
    return rc;
}
