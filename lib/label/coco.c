/* COCO: a dataset with `images`, `categories` and `annotations`, or a bare list of results. Only
 * the place of each annotation is kept; it is parsed when its picture is drawn. */
#include "annotations.h"

#include "parse/coco.h"

#include <stdlib.h>
#include <string.h>

/* Results have no names: a picture is known by its number, and a label is its category's id. */
static int add_image(void *context, gr_coco_id id, const char *name, int width, int height,
                     gr_error *err)
{
    gr_annotations *set = context;
    bool numbered = set->pairing == GR_BY_NUMBER_IN_KEY;
    if (!name && !numbered)
        return gr_fail(err, "it has no file_name");
    gr_page *page = gr_add_page(set, name, err);
    if (!page)
        return -1;
    page->width = width;
    page->height = height;
    if (numbered && (page->number = gr_coco_id_number(id)) < 0)
        return gr_fail(err, "the image_id '%.*s' is not a number", (int)id.length, id.text);
    return (int)set->page_count - 1;
}

static int add_category(void *context, gr_coco_id id, const char *name, gr_error *err)
{
    gr_annotations *set = context;
    if (!name && set->pairing != GR_BY_NUMBER_IN_KEY)
        return gr_fail(err, "it has no name");
    char number[64];
    snprintf(number, sizeof number, "%.*s", (int)id.length, id.text);
    int label = gr_labels_add(&set->legend.found, name ? name : number, err);
    if (label >= 0)
        set->legend.found.items[label].number = gr_coco_id_number(id);
    return label;
}

static int add_annotation(void *set, gr_json annotation, int image, int category, gr_error *err)
{
    return gr_add_mark(set,
                       (gr_mark){.page = (size_t)image,
                                 .label = category,
                                 .start = (size_t)(annotation.start - annotation.document),
                                 .size = (size_t)(annotation.end - annotation.start)},
                       err);
}

static int fill_rle(const gr_pen *pen, const gr_drawing *drawing, const cJSON *rle,
                    gr_numbers *runs, gr_error *err)
{
    const cJSON *size = cJSON_GetObjectItemCaseSensitive(rle, "size");
    const cJSON *counts = cJSON_GetObjectItemCaseSensitive(rle, "counts");
    if (cJSON_GetArraySize(size) == 2 &&
        gr_drawing_check_size(drawing, size->child->next->valueint, size->child->valueint, err) < 0)
        return -1;
    gr_coco_runs walk = gr_coco_runs_of(counts);
    int rc;
    while ((rc = gr_coco_next_run(&walk, err)) > 0)
        if (gr_numbers_add(runs, walk.run, err) < 0)
            return -1;
    if (rc < 0)
        return -1;
    gr_rect all = {0, 0, pen->canvas->width, pen->canvas->height};
    return gr_fill_runs(pen, all, GR_BY_COLUMNS, runs->values, runs->count, err);
}

static int fill_polygon(const gr_pen *pen, const cJSON *polygon, gr_numbers *xy, gr_error *err)
{
    xy->count = 0;
    if (gr_numbers_from_json(xy, polygon, err) < 0 ||
        gr_points_check(xy->values, xy->count, 0, err) < 0)
        return -1;
    return gr_fill_coco_polygon(pen, xy->values, xy->count / 2, err);
}

static int fill(const gr_pen *pen, const gr_drawing *drawing, const cJSON *outline,
                gr_numbers *numbers, gr_error *err)
{
    numbers->count = 0;
    if (cJSON_IsObject(outline))
        return fill_rle(pen, drawing, outline, numbers, err);
    if (!cJSON_IsArray(outline) || !outline->child)
        return gr_fail(err, "it has no segmentation, and a box does not say which pixels it holds");
    if (cJSON_IsNumber(outline->child))
        return fill_polygon(pen, outline, numbers, err);
    for (const cJSON *part = outline->child; part; part = part->next)
        if ((cJSON_IsObject(part) ? fill(pen, drawing, part, numbers, err)
                                  : fill_polygon(pen, part, numbers, err)) < 0)
            return -1;
    return 0;
}

static int draw_mark(gr_drawing *drawing, const gr_mark *mark, gr_numbers *numbers, gr_error *err)
{
    gr_pen pen;
    int rc = gr_drawing_pen(&pen, drawing, mark->label, err);
    if (rc <= 0)
        return rc;
    const char *file = (const char *)drawing->set->file.data;
    gr_json found, annotation = {file, file + mark->start, file + mark->start + mark->size};
    if (gr_json_members(&found, annotation, (const char *const[]){"segmentation", NULL}, err) < 0)
        return -1;
    cJSON *outline = gr_json_parse(found, err);
    rc = outline ? fill(&pen, drawing, outline, numbers, err) : -1;
    cJSON_Delete(outline);
    return rc < 0 ? gr_wrap(err, "annotations[%zu]", mark->order) : 0;
}

static int draw(gr_drawing *drawing, const gr_page *page, gr_error *err)
{
    gr_numbers numbers = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < page->count; i++)
        rc = draw_mark(drawing, &drawing->set->marks[page->first + i], &numbers, err);
    free(numbers.values);
    return rc;
}

int gr_coco_read(gr_annotations *set, gr_json json, gr_error *err)
{
    static const gr_annotation_format coco = {"coco", draw};
    static const char *const keys[] = {"images", "categories", "annotations", NULL};
    const gr_coco_handler handler = {set, add_image, add_category, add_annotation};
    set->format = &coco;
    if (gr_json_is_array(json)) {
        set->pairing = GR_BY_NUMBER_IN_KEY;
        return gr_coco_walk_results(json, &handler, err);
    }
    gr_json lists[3];
    if (gr_json_members(lists, json, keys, err) < 0)
        return -1;
    for (int i = 0; keys[i]; i++)
        if (!gr_json_is_array(lists[i]))
            return gr_fail(err, "it has neither LabelMe's 'shapes' nor COCO's '%s'", keys[i]);
    return gr_coco_walk(lists, &handler, err);
}
