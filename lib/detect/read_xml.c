/* Pascal VOC, and the boxes around CVAT's shapes. */
#include "log.h"

#include "parse/cvat.h"

#include <stdlib.h>
#include <string.h>

static const char *const CORNERS[] = {"xmin", "ymin", "xmax", "ymax"};

typedef struct {
    gr_box_log *log;
    int record;
    bool is_cvat;
    enum { ELSEWHERE, IN_SIZE, IN_OBJECT } place;
    bool in_box;
    double size[2], corners[4];
    gr_raw_box box;
} voc_reading;

static int on_open(void *context, const char *name, const char **attributes, int depth,
                   gr_error *err)
{
    (void)attributes;
    voc_reading *r = context;
    if (depth == 0) {
        r->is_cvat = !strcmp(name, "annotations");
        if (strcmp(name, "annotation") != 0)
            return gr_fail(err, "its root is <%s>: VOC's is <annotation>, and CVAT's <annotations>",
                           name);
        return r->record = gr_log_record(r->log, GR_NOWHERE, err);
    }
    if (depth == 1) {
        r->place = !strcmp(name, "object") ? IN_OBJECT
                   : !strcmp(name, "size") ? IN_SIZE
                                           : ELSEWHERE;
        r->box = gr_raw_box_on(r->record, -1, GR_ANY_UNITS);
        r->corners[0] = r->corners[1] = r->corners[2] = r->corners[3] = NAN;
    }
    if (depth == 2) /* deeper ones are of an object's parts */
        r->in_box = !strcmp(name, "bndbox");
    return 0;
}

static int read_number(double *out, const char *name, const char *text, gr_error *err)
{
    char *end;
    *out = strtod(text, &end);
    return end == text || end[strspn(end, " \t\r\n")] || !isfinite(*out)
               ? gr_fail(err, "<%s> holds '%.40s', not a number", name, text)
               : 0;
}

static int close_in_object(voc_reading *r, const char *name, const char *text, int depth,
                           gr_error *err)
{
    gr_box *box = &r->box.box;
    for (int i = 0; i < 4; i++) {
        if (depth == 3 && r->in_box && !strcmp(name, CORNERS[i]))
            return read_number(&r->corners[i], name, text, err);
        if (depth == 1 && (isnan(r->corners[i]) || box->label < 0))
            return gr_fail(err, "an <object> has no <%s>", box->label < 0 ? "name" : CORNERS[i]);
    }
    if (depth == 1)
        return gr_box_place(box, r->corners, GR_XYXY, err) < 0 ? -1
                                                               : gr_log_add(r->log, &r->box, err);
    if (depth == 2 && !strcmp(name, "name"))
        return box->label = gr_log_label(r->log, GR_NAMED_CLASS, text, strlen(text), err);
    if (depth == 2 && (!strcmp(name, "score") || !strcmp(name, "confidence")))
        return read_number(&box->score, name, text, err);
    if (depth == 2 && !strcmp(name, "difficult"))
        box->ignored = r->log->options->skip_difficult && strtol(text, NULL, 10) > 0;
    return 0;
}

static int on_close(void *context, const char *name, const char *text, int depth, gr_error *err)
{
    voc_reading *r = context;
    if (depth == 0)
        return gr_log_size(r->log, r->record, r->size[0], r->size[1], err);
    if (r->place == IN_SIZE && (!strcmp(name, "width") || !strcmp(name, "height")))
        r->size[*name == 'h'] = strtod(text, NULL);
    return r->place == IN_OBJECT ? close_in_object(r, name, text, depth, err) : 0;
}

typedef struct {
    gr_box_log *log;
    int32_t *records; /* of each page */
    size_t count, capacity;
} cvat_reading;

static int add_label(void *context, const char *name, gr_error *err)
{
    const cvat_reading *r = context;
    return gr_log_label(r->log, GR_NAMED_CLASS, name, strlen(name), err);
}

static int add_page(void *context, const char *name, int width, int height, gr_error *err)
{
    cvat_reading *r = context;
    gr_address at = GR_NOWHERE;
    at.frame = name ? -1 : (int32_t)r->count;
    if ((name && (at.name = gr_log_picture(r->log, name, err)) < 0) ||
        gr_reserve(&r->records, &r->capacity, r->count + 1, sizeof *r->records, err) < 0)
        return -1;
    return r->records[r->count++] =
               gr_log_size(r->log, gr_log_record(r->log, at, err), width, height, err);
}

static int add_shape(void *context, const gr_cvat_shape *shape, gr_error *err)
{
    const cvat_reading *r = context;
    gr_raw_box box = gr_raw_box_on(r->records[shape->page], shape->label, GR_IN_PIXELS);
    double xy[2 * GR_CVAT_OUTLINE], corners[4];
    bool mask = shape->kind == GR_CVAT_MASK;
    if (shape->count < 4)
        return gr_fail(err, "it has fewer than two points");
    if (shape->kind == GR_CVAT_POLYGON)
        gr_points_corners(corners, shape->numbers, shape->count / 2);
    else if (!mask)
        gr_points_corners(corners, xy, gr_cvat_outline(xy, shape->kind, shape->numbers));
    box.box.track = shape->track;
    if (gr_box_place(&box.box, mask ? shape->numbers : corners, mask ? GR_XYWH : GR_XYXY, err) < 0)
        return -1;
    return gr_log_add(r->log, &box, err);
}

int gr_log_read_xml(gr_box_log *log, const void *data, size_t size, gr_error *err)
{
    voc_reading voc = {.log = log};
    int rc = gr_xml_read(data, size, &(gr_xml_handler){&voc, on_open, on_close}, err);
    log->format = voc.is_cvat ? "cvat" : "voc";
    if (!voc.is_cvat)
        return rc;
    cvat_reading cvat = {.log = log};
    rc = gr_cvat_walk(data, size, &(gr_cvat_handler){&cvat, add_label, add_page, add_shape}, err);
    free(cvat.records);
    return rc;
}
