/* CVAT's XML 1.1: <image>s with shapes, or <track>s with a shape for each frame of a video. */
#include "annotations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FRAMES = 1 << 22, ELLIPSE_POINTS = 360 };

/* A mark's numbers are those of its attributes here, and then those of its list. */
typedef enum { POLYGON, BOX, ELLIPSE, MASK, KINDS } shape_kind;

static const struct {
    const char *name, *attributes[4], *list;
} SHAPES[KINDS] = {
    {"polygon", {0}, "points"},
    {"box", {"xtl", "ytl", "xbr", "ybr"}, NULL},
    {"ellipse", {"cx", "cy", "rx", "ry"}, NULL},
    {"mask", {"left", "top", "width", "height"}, "rle"},
};

typedef struct {
    gr_annotations *set;
    enum { ELSEWHERE, IN_IMAGE, IN_TRACK } place;
    int track_label;
    double task;
    bool in_label;
    int width, height;
    long stop_frame;
} reading;

static int add_list(gr_numbers *numbers, const char *text, gr_error *err)
{
    for (char *end; *(text += strspn(text, ",; ")); text = end) {
        double value = strtod(text, &end);
        if (end == text)
            return gr_fail(err, "'%.20s' is not a number", text);
        if (gr_numbers_add(numbers, value, err) < 0)
            return -1;
    }
    return 0;
}

static int optional_number(double *out, const char **attributes, const char *name, gr_error *err)
{
    *out = 0;
    return gr_xml_attribute(attributes, name) ? gr_xml_number(out, attributes, name, err) : 0;
}

static int add_numbers(gr_numbers *numbers, shape_kind kind, const char **attributes, gr_error *err)
{
    size_t start = numbers->count;
    double value;
    for (int i = 0; i < 4 && SHAPES[kind].attributes[i]; i++)
        if (gr_xml_number(&value, attributes, SHAPES[kind].attributes[i], err) < 0 ||
            gr_numbers_add(numbers, value, err) < 0)
            return -1;
    if (!SHAPES[kind].list) {
        if (optional_number(&value, attributes, "rotation", err) < 0 ||
            gr_numbers_add(numbers, value, err) < 0)
            return -1;
    } else {
        const char *list = gr_xml_attribute(attributes, SHAPES[kind].list);
        if (add_list(numbers, list ? list : "", err) < 0)
            return -1;
    }
    return gr_points_check(numbers->values + start, kind == POLYGON ? numbers->count - start : 4,
                           kind == POLYGON ? 3 : 2, err);
}

static int label_of(reading *r, const char **attributes, gr_error *err)
{
    const char *name = gr_xml_attribute(attributes, "label");
    return name ? gr_labels_add(&r->set->legend.found, name, err) : gr_fail(err, "it has no label");
}

/* Every frame has a page, since one without shapes was annotated too. */
static int add_frames(reading *r, double last, gr_error *err)
{
    if (last < 0 || last >= MAX_FRAMES)
        return gr_fail(err, "frame %.0f is not from 0 to %d", last, MAX_FRAMES - 1);
    while (r->set->page_count <= (size_t)last) {
        gr_page *page = gr_add_page(r->set, NULL, err);
        if (!page)
            return -1;
        page->number = (int64_t)r->set->page_count - 1;
        page->width = r->width;
        page->height = r->height;
    }
    return 0;
}

static int add_shape(reading *r, shape_kind kind, const char **attributes, gr_error *err)
{
    gr_annotations *set = r->set;
    double layer, outside, frame = 0;
    if (optional_number(&layer, attributes, "z_order", err) < 0 ||
        optional_number(&outside, attributes, "outside", err) < 0 ||
        (r->place == IN_TRACK &&
         (gr_xml_number(&frame, attributes, "frame", err) < 0 || add_frames(r, frame, err) < 0)))
        return -1;
    if (outside != 0)
        return 0;
    gr_mark mark = {.page = r->place == IN_TRACK ? (size_t)frame : set->page_count - 1,
                    .label = r->place == IN_TRACK ? r->track_label : label_of(r, attributes, err),
                    .layer = (int)GR_CLAMP(layer, -1e9, 1e9),
                    .kind = kind,
                    .start = set->numbers.count};
    if (mark.label < 0 || add_numbers(&set->numbers, kind, attributes, err) < 0)
        return -1;
    mark.size = set->numbers.count - mark.start;
    return gr_add_mark(set, mark, err);
}

static int open_image(reading *r, const char **attributes, gr_error *err)
{
    const char *name = gr_xml_attribute(attributes, "name");
    double width, height;
    if (!name || r->set->pairing == GR_BY_FRAME)
        return gr_fail(err, "an <image> has no name, or follows a <track>");
    gr_page *page = optional_number(&width, attributes, "width", err) < 0 ||
                            optional_number(&height, attributes, "height", err) < 0
                        ? NULL
                        : gr_add_page(r->set, name, err);
    if (!page)
        return -1;
    page->width = (int)GR_CLAMP(width, 0, GR_MAX_COORDINATE);
    page->height = (int)GR_CLAMP(height, 0, GR_MAX_COORDINATE);
    r->place = IN_IMAGE;
    return 0;
}

static int open_track(reading *r, const char **attributes, gr_error *err)
{
    double task;
    bool first = r->set->pairing != GR_BY_FRAME;
    if (optional_number(&task, attributes, "task_id", err) < 0)
        return -1;
    if (first ? r->set->page_count > 0 : task != r->task)
        return gr_fail(err, "it has the tracks of several tasks; export one task");
    r->set->pairing = GR_BY_FRAME;
    r->task = task;
    r->place = IN_TRACK;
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
    for (int kind = 0; depth == 2 && r->place != ELSEWHERE && kind < KINDS; kind++)
        if (!strcmp(name, SHAPES[kind].name))
            return add_shape(r, (shape_kind)kind, attributes, err) < 0 ? gr_wrap(err, "<%s>", name)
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
        *(*name == 'w' ? &r->width : &r->height) = (int)GR_CLAMP(number, 0, GR_MAX_COORDINATE);
    if (!strcmp(name, "stop_frame"))
        r->stop_frame = number;
    if (!r->in_label || strcmp(name, "name") != 0)
        return 0;
    r->in_label = false; /* later names are those of its attributes */
    return gr_labels_add(&r->set->legend.found, text, err) < 0 ? -1 : 0;
}

/* Boxes and ellipses turn clockwise about their centres. */
static size_t outline(double xy[2 * ELLIPSE_POINTS], shape_kind kind, const double *n)
{
    bool box = kind == BOX;
    double x = box ? (n[0] + n[2]) / 2 : n[0], y = box ? (n[1] + n[3]) / 2 : n[1];
    double turn = n[4] * M_PI / 180, c = cos(turn), s = sin(turn);
    size_t points = box ? 4 : ELLIPSE_POINTS;
    for (size_t i = 0; i < points; i++) {
        double angle = 2 * M_PI * (double)i / ELLIPSE_POINTS;
        double u = box ? n[i == 1 || i == 2 ? 2 : 0] : x + n[2] * cos(angle);
        double v = box ? n[i < 2 ? 1 : 3] : y + n[3] * sin(angle);
        xy[2 * i] = turn == 0 ? u : x + c * (u - x) - s * (v - y);
        xy[2 * i + 1] = turn == 0 ? v : y + s * (u - x) + c * (v - y);
    }
    return points;
}

static int fill(const gr_pen *pen, const gr_mark *mark, const double *n, gr_error *err)
{
    double xy[2 * ELLIPSE_POINTS];
    if (mark->kind == POLYGON)
        return gr_fill_coco_polygon(pen, n, mark->size / 2, err);
    if (mark->kind != MASK)
        return gr_fill_coco_polygon(pen, xy, outline(xy, (shape_kind)mark->kind, n), err);
    gr_rect box = {(int)n[0], (int)n[1], (int)n[2], (int)n[3]};
    if (box.width < 1 || box.height < 1)
        return gr_fail(err, "a <mask> is %dx%d", box.width, box.height);
    return gr_fill_runs(pen, box, GR_BY_ROWS, n + 4, mark->size - 4, err) < 0
               ? gr_wrap(err, "a <mask>")
               : 0;
}

static int draw(gr_drawing *drawing, const gr_page *page, gr_error *err)
{
    const gr_annotations *set = drawing->set;
    int rc = 0;
    for (size_t i = 0; rc >= 0 && i < page->count; i++) {
        const gr_mark *mark = &set->marks[page->first + i];
        gr_pen pen;
        if ((rc = gr_drawing_pen(&pen, drawing, mark->label, err)) > 0)
            rc = fill(&pen, mark, set->numbers.values + mark->start, err);
    }
    return GR_MIN(rc, 0);
}

int gr_cvat_read(gr_annotations *set, gr_error *err)
{
    static const gr_annotation_format cvat = {"cvat", draw};
    reading r = {.set = set};
    set->format = &cvat;
    if (gr_xml_read(set->file.data, set->file.size, &(gr_xml_handler){&r, on_open, on_close}, err) <
        0)
        return -1;
    const gr_labels *labels = &set->legend.found;
    int background = gr_labels_find(labels, "background");
    for (int i = 0; i < (int)labels->count; i++)
        labels->items[i].number = i + (background < 0 || i < background);
    return 0;
}
