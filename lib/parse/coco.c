#include "coco.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SIDE = 1000000 };

typedef struct {
    gr_coco_id id;
    int index;
} id_entry;

typedef struct {
    id_entry *entries;
    size_t count, capacity;
} id_table;

typedef struct {
    const gr_coco_handler *handler;
    id_table images, categories;
} reading;

gr_coco_id gr_coco_id_of(gr_json value)
{
    if (!value.start)
        return (gr_coco_id){"", 0};
    size_t length = (size_t)(value.end - value.start);
    if (*value.start == '"')
        return (gr_coco_id){value.start + 1, length - 2};
    bool has_point = length > 2 && !memcmp(value.end - 2, ".0", 2); /* as data frames write them */
    return (gr_coco_id){value.start, length - (has_point ? 2 : 0)};
}

int64_t gr_coco_id_number(gr_coco_id id)
{
    char *end;
    int64_t number = strtoll(id.text, &end, 10);
    return id.length && end == id.text + id.length && number >= 0 ? number : -1;
}

static int by_id(const void *first, const void *second)
{
    const gr_coco_id *a = first, *b = second;
    return a->length != b->length ? (a->length > b->length ? 1 : -1)
                                  : memcmp(a->text, b->text, a->length);
}

/* `index` is -1 if making it failed. */
static int add_id(id_table *table, gr_json value, int index, gr_error *err)
{
    if (index < 0)
        return -1;
    if (!value.start)
        return gr_fail(err, "it has no id");
    if (gr_reserve(&table->entries, &table->capacity, table->count + 1, sizeof(id_entry), err) < 0)
        return -1;
    table->entries[table->count++] = (id_entry){gr_coco_id_of(value), index};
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
            return gr_fail(err, "two %s have the id %.*s", what, (int)id->id.length, id->id.text);
    }
    table->count = kept;
    return 0;
}

static int find_id(const id_table *table, gr_json value, const char *what, gr_error *err)
{
    gr_coco_id id = gr_coco_id_of(value);
    const id_entry *found =
        table->count ? bsearch(&id, table->entries, table->count, sizeof *found, by_id) : NULL;
    return found
               ? found->index
               : gr_fail(err, "no %s has the id '%.*s'", what, (int)GR_MIN(id.length, 40), id.text);
}

static int side_of(gr_json value)
{
    double side = strtod(gr_coco_id_of(value).text, NULL);
    return side > 0 && side < MAX_SIDE ? (int)side : 0;
}

static int add_image(reading *r, gr_json image, gr_error *err)
{
    enum { ID, NAME, WIDTH, HEIGHT, MEMBERS };
    static const char *const keys[] = {"id", "file_name", "width", "height", NULL};
    gr_json found[MEMBERS];
    cJSON *name =
        gr_json_members(found, image, keys, err) < 0 ? NULL : gr_json_parse(found[NAME], err);
    if (!name)
        return -1;
    int index =
        r->handler->image(r->handler->context, gr_coco_id_of(found[ID]), cJSON_GetStringValue(name),
                          side_of(found[WIDTH]), side_of(found[HEIGHT]), err);
    cJSON_Delete(name);
    return add_id(&r->images, found[ID], index, err);
}

static int add_category(reading *r, gr_json category, gr_error *err)
{
    static const char *const keys[] = {"id", "name", NULL};
    gr_json found[2];
    cJSON *name =
        gr_json_members(found, category, keys, err) < 0 ? NULL : gr_json_parse(found[1], err);
    if (!name)
        return -1;
    int index = r->handler->category(r->handler->context, gr_coco_id_of(found[0]),
                                     cJSON_GetStringValue(name), err);
    cJSON_Delete(name);
    return add_id(&r->categories, found[0], index, err);
}

static const char *const LINKS[] = {"image_id", "category_id", NULL};

static int add_annotation(reading *r, gr_json annotation, gr_error *err)
{
    gr_json found[2];
    int image, category;
    if (gr_json_members(found, annotation, LINKS, err) < 0 ||
        (image = find_id(&r->images, found[0], "image", err)) < 0 ||
        (category = find_id(&r->categories, found[1], "category", err)) < 0)
        return -1;
    return r->handler->annotation(r->handler->context, annotation, image, category, err);
}

static int add_each(reading *r, gr_json list, const char *what,
                    int (*add)(reading *, gr_json, gr_error *), gr_error *err)
{
    if (!gr_json_is_array(list))
        return gr_fail(err, "it lacks COCO's list of '%s'", what);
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

static int list_results(reading *r, gr_json results, gr_error *err)
{
    const gr_coco_handler *h = r->handler;
    if (add_each(r, results, "results", add_result_ids, err) < 0 ||
        sort_ids(&r->images, "images", true, err) < 0 ||
        sort_ids(&r->categories, "categories", true, err) < 0)
        return -1;
    for (size_t i = 0; i < r->images.count; i++) {
        id_entry *entry = &r->images.entries[i];
        if ((entry->index = h->image(h->context, entry->id, NULL, 0, 0, err)) < 0)
            return -1;
    }
    for (size_t i = 0; i < r->categories.count; i++) {
        id_entry *entry = &r->categories.entries[i];
        if ((entry->index = h->category(h->context, entry->id, NULL, err)) < 0)
            return -1;
    }
    return 0;
}

static int finish(reading *r, bool listed, gr_json annotations, gr_error *err)
{
    int rc = listed ? add_each(r, annotations, "annotations", add_annotation, err) : -1;
    free(r->images.entries);
    free(r->categories.entries);
    return rc;
}

int gr_coco_walk(const gr_json lists[3], const gr_coco_handler *handler, gr_error *err)
{
    reading r = {.handler = handler};
    bool listed = add_each(&r, lists[0], "images", add_image, err) == 0 &&
                  add_each(&r, lists[1], "categories", add_category, err) == 0 &&
                  sort_ids(&r.images, "images", false, err) == 0 &&
                  sort_ids(&r.categories, "categories", false, err) == 0;
    return finish(&r, listed, lists[2], err);
}

int gr_coco_walk_results(gr_json results, const gr_coco_handler *handler, gr_error *err)
{
    reading r = {.handler = handler};
    return finish(&r, list_results(&r, results, err) == 0, results, err);
}
