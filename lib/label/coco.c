/* COCO: a dataset with `images`, `categories` and `annotations`, or a bare list of results. Only
 * the place of each annotation is kept; it is parsed when its picture is drawn. */
#include "annotations.h"

#include <stdlib.h>
#include <string.h>

/* Ids are numbers, but some tools write them as strings. Either kind is compared as text. */
typedef struct {
    const char *text;
    size_t length, index;
} id_entry;

typedef struct {
    id_entry *entries;
    size_t count, capacity;
} id_table;

static id_entry id_of(gr_json value)
{
    if (!value.start)
        return (id_entry){"", 0, 0};
    size_t length = (size_t)(value.end - value.start);
    if (*value.start == '"')
        return (id_entry){value.start + 1, length - 2, 0};
    bool has_point = length > 2 && !memcmp(value.end - 2, ".0", 2); /* as data frames write them */
    return (id_entry){value.start, length - (has_point ? 2 : 0), 0};
}

static int by_id(const void *first, const void *second)
{
    const id_entry *a = first, *b = second;
    return a->length != b->length ? (a->length > b->length ? 1 : -1)
                                  : memcmp(a->text, b->text, a->length);
}

/* -1 unless it is a whole number. */
static int64_t id_number(id_entry id)
{
    char *end;
    int64_t number = strtoll(id.text, &end, 10);
    return id.length && end == id.text + id.length && number >= 0 ? number : -1;
}

static int add_id(id_table *table, gr_json value, size_t index, gr_error *err)
{
    if (!value.start)
        return gr_fail(err, "it has no id");
    if (gr_reserve(&table->entries, &table->capacity, table->count + 1, sizeof(id_entry), err) < 0)
        return -1;
    table->entries[table->count] = id_of(value);
    table->entries[table->count++].index = index;
    return 0;
}

/* With `merge`, an id may be added many times. */
static int sort_ids(id_table *table, const char *what, bool merge, gr_error *err)
{
    if (!table->count)
        return 0;
    qsort(table->entries, table->count, sizeof(id_entry), by_id);
    size_t kept = 1;
    for (const id_entry *id = table->entries + 1; id < table->entries + table->count; id++) {
        if (by_id(id, &table->entries[kept - 1]))
            table->entries[kept++] = *id;
        else if (!merge)
            return gr_fail(err, "two %s have the id %.*s", what, (int)id->length, id->text);
    }
    table->count = kept;
    return 0;
}

static const id_entry *find_id(const id_table *table, gr_json value, const char *what,
                               gr_error *err)
{
    id_entry id = id_of(value);
    const id_entry *found =
        table->count ? bsearch(&id, table->entries, table->count, sizeof id, by_id) : NULL;
    if (!found)
        gr_error_set(err, "no %s has the id '%.*s'", what, (int)GR_MIN(id.length, 40), id.text);
    return found;
}

typedef struct {
    gr_annotations *set;
    id_table images, categories;
} reading;

static int side_of(gr_json value)
{
    double side = strtod(id_of(value).text, NULL);
    return side > 0 && side < GR_MAX_COORDINATE ? (int)side : 0;
}

static int add_image(reading *r, gr_json image, gr_error *err)
{
    enum { ID, NAME, WIDTH, HEIGHT, MEMBERS };
    static const char *const keys[] = {"id", "file_name", "width", "height", NULL};
    gr_json found[MEMBERS];
    cJSON *name =
        gr_json_members(found, image, keys, err) < 0 ? NULL : gr_json_parse(found[NAME], err);
    const char *text = cJSON_GetStringValue(name);
    gr_page *page = text ? gr_add_page(r->set, text, err) : NULL;
    if (name && !text)
        gr_error_set(err, "it has no file_name");
    cJSON_Delete(name);
    if (!page)
        return -1;
    page->width = side_of(found[WIDTH]);
    page->height = side_of(found[HEIGHT]);
    return add_id(&r->images, found[ID], r->set->page_count - 1, err);
}

static int add_label(reading *r, const char *name, id_entry id, gr_error *err)
{
    int label = gr_labels_add(&r->set->legend.found, name, err);
    if (label >= 0)
        r->set->legend.found.items[label].number = id_number(id);
    return label;
}

static int add_category(reading *r, gr_json category, gr_error *err)
{
    gr_json found[2];
    cJSON *name =
        gr_json_members(found, category, (const char *const[]){"id", "name", NULL}, err) < 0
            ? NULL
            : gr_json_parse(found[1], err);
    int label = !name                  ? -1
                : cJSON_IsString(name) ? add_label(r, name->valuestring, id_of(found[0]), err)
                                       : gr_fail(err, "it has no name");
    cJSON_Delete(name);
    return label < 0 ? -1 : add_id(&r->categories, found[0], (size_t)label, err);
}

static const char *const LINKS[] = {"image_id", "category_id", NULL};

static int add_annotation(reading *r, gr_json annotation, gr_error *err)
{
    gr_json found[2];
    const id_entry *image, *category;
    if (gr_json_members(found, annotation, LINKS, err) < 0 ||
        !(image = find_id(&r->images, found[0], "image", err)) ||
        !(category = find_id(&r->categories, found[1], "category", err)))
        return -1;
    return gr_add_mark(r->set,
                       (gr_mark){.page = image->index,
                                 .label = (int)category->index,
                                 .start = (size_t)(annotation.start - annotation.document),
                                 .size = (size_t)(annotation.end - annotation.start)},
                       err);
}

static int add_each(reading *r, gr_json list, const char *what,
                    int (*add)(reading *, gr_json, gr_error *), gr_error *err)
{
    if (!gr_json_is_array(list))
        return gr_fail(err, "it has neither LabelMe's 'shapes' nor COCO's '%s'", what);
    gr_json_walk walk = {.over = list};
    int rc;
    for (size_t i = 0; (rc = gr_json_next(&walk, err)) > 0; i++)
        if (add(r, walk.value, err) < 0)
            return gr_wrap(err, "%s[%zu]", what, i);
    return rc;
}

static int add_result_ids(reading *r, gr_json result, gr_error *err)
{
    gr_json found[2];
    return gr_json_members(found, result, LINKS, err) < 0 ||
                   add_id(&r->images, found[0], 0, err) < 0
               ? -1
               : add_id(&r->categories, found[1], 0, err);
}

/* Results have no names: a picture is known by its number, and a label is its category's id. */
static int list_results(reading *r, gr_json results, gr_error *err)
{
    r->set->pairing = GR_BY_NUMBER_IN_KEY;
    if (add_each(r, results, "results", add_result_ids, err) < 0 ||
        sort_ids(&r->images, "images", true, err) < 0 ||
        sort_ids(&r->categories, "categories", true, err) < 0)
        return -1;
    for (size_t i = 0; i < r->images.count; i++) {
        id_entry *id = &r->images.entries[i];
        gr_page *page = gr_add_page(r->set, NULL, err);
        if (!page)
            return -1;
        id->index = i;
        if ((page->number = id_number(*id)) < 0)
            return gr_fail(err, "the image_id '%.*s' is not a number", (int)id->length, id->text);
    }
    for (size_t i = 0; i < r->categories.count; i++) {
        id_entry *id = &r->categories.entries[i];
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)id->length, id->text);
        int label = add_label(r, name, *id, err);
        if (label < 0)
            return -1;
        id->index = (size_t)label;
    }
    return 0;
}

/* Each run is 5 bits to a character from '0' on, lowest first and signed, with 32 added to all but
 * its last. From the fourth on, a run is given as its difference from the last of its kind. */
static int unpack_runs(gr_numbers *runs, const char *text, gr_error *err)
{
    while (*text) {
        double run = 0, unit = 1;
        int digit;
        do {
            digit = *text++ - '0';
            if (digit < 0 || digit > 63)
                return gr_fail(err, "its compressed RLE is cut short or damaged");
            run += (digit & 31) * unit;
            unit *= 32;
        } while (digit & 32);
        run -= digit & 16 ? unit : 0;
        if (gr_numbers_add(runs, run + (runs->count > 2 ? runs->values[runs->count - 2] : 0), err) <
            0)
            return -1;
    }
    return 0;
}

static int fill_rle(const gr_pen *pen, const gr_drawing *drawing, const cJSON *rle,
                    gr_numbers *runs, gr_error *err)
{
    const cJSON *size = cJSON_GetObjectItemCaseSensitive(rle, "size");
    const cJSON *counts = cJSON_GetObjectItemCaseSensitive(rle, "counts");
    if (cJSON_GetArraySize(size) == 2 &&
        gr_drawing_check_size(drawing, size->child->next->valueint, size->child->valueint, err) < 0)
        return -1;
    if ((cJSON_IsString(counts) ? unpack_runs(runs, counts->valuestring, err)
                                : gr_numbers_from_json(runs, counts, err)) < 0)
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

static int read_lists(reading *r, gr_json json, gr_error *err)
{
    static const char *const keys[] = {"images", "categories", "annotations", NULL};
    gr_json lists[] = {{0}, {0}, json};
    if (gr_json_is_array(json) ? list_results(r, json, err) < 0
                               : gr_json_members(lists, json, keys, err) < 0 ||
                                     add_each(r, lists[0], keys[0], add_image, err) < 0 ||
                                     add_each(r, lists[1], keys[1], add_category, err) < 0 ||
                                     sort_ids(&r->images, keys[0], false, err) < 0 ||
                                     sort_ids(&r->categories, keys[1], false, err) < 0)
        return -1;
    return add_each(r, lists[2], keys[2], add_annotation, err);
}

int gr_coco_read(gr_annotations *set, gr_json json, gr_error *err)
{
    static const gr_annotation_format coco = {"coco", draw};
    reading r = {.set = set};
    set->format = &coco;
    int rc = read_lists(&r, json, err);
    free(r.images.entries);
    free(r.categories.entries);
    return rc;
}
