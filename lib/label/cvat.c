/* The shapes of CVAT's XML. */
#include "annotations.h"

#include "parse/cvat.h"

static int add_label(void *context, const char *name, gr_error *err)
{
    gr_annotations *set = context;
    return gr_labels_add(&set->legend.found, name, err);
}

static int add_page(void *context, const char *name, int width, int height, gr_error *err)
{
    gr_annotations *set = context;
    gr_page *page = gr_add_page(set, name, err);
    if (!page)
        return -1;
    page->width = width;
    page->height = height;
    if (!name) {
        set->pairing = GR_BY_FRAME;
        page->number = (int64_t)set->page_count - 1;
    }
    return 0;
}

static int add_shape(void *context, const gr_cvat_shape *shape, gr_error *err)
{
    gr_annotations *set = context;
    bool polygon = shape->kind == GR_CVAT_POLYGON;
    gr_mark mark = {.page = shape->page,
                    .label = shape->label,
                    .layer = shape->layer,
                    .kind = shape->kind,
                    .start = set->numbers.count,
                    .size = shape->count};
    if (gr_points_check(shape->numbers, polygon ? shape->count : 4, polygon ? 3 : 2, err) < 0)
        return -1;
    for (size_t i = 0; i < shape->count; i++)
        if (gr_numbers_add(&set->numbers, shape->numbers[i], err) < 0)
            return -1;
    return gr_add_mark(set, mark, err);
}

static int fill(const gr_pen *pen, const gr_mark *mark, const double *n, gr_error *err)
{
    double xy[2 * GR_CVAT_OUTLINE];
    if (mark->kind == GR_CVAT_POLYGON)
        return gr_fill_coco_polygon(pen, n, mark->size / 2, err);
    if (mark->kind != GR_CVAT_MASK)
        return gr_fill_coco_polygon(pen, xy, gr_cvat_outline(xy, (gr_cvat_kind)mark->kind, n), err);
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
    const gr_cvat_handler handler = {set, add_label, add_page, add_shape};
    set->format = &cvat;
    if (gr_cvat_walk(set->file.data, set->file.size, &handler, err) < 0)
        return -1;
    const gr_labels *labels = &set->legend.found;
    int background = gr_labels_find(labels, "background");
    for (int i = 0; i < (int)labels->count; i++)
        labels->items[i].number = i + (background < 0 || i < background);
    return 0;
}
