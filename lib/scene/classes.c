#include <grabar/classes.h>
#include <grabar/space.h>
#include <grabar/text.h>

#include "parse/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_LIST_BYTES = 1 << 20 };

static const char *const CATEGORIES[] = {"background", "simple", "complex"};
static const char CAMVID[] =
    "sky,building,pole,road,pavement,tree,sign,fence,car,pedestrian,bicyclist";
static const char PAPER[] = "building,grass,car,ground,road,sky,tree,tree trunk,unknown";

const char *gr_category_name(gr_category category)
{
    return CATEGORIES[category];
}

static int find_word(const char *const *words, size_t count, const char *word)
{
    for (size_t i = 0; i < count; i++)
        if (!strcasecmp(words[i], word))
            return (int)i;
    return -1;
}

static gr_category usual_category(const char *name)
{
    static const char *const behind[] = {
        "sky",   "road",    "pavement", "sidewalk", "ground",    "grass",      "terrain",   "floor",
        "water", "parking", "unknown",  "void",     "unlabeled", "unlabelled", "background"};
    static const char *const airy[] = {"tree",  "vegetation", "foliage", "bush",
                                       "hedge", "plant",      "fence"};
    if (find_word(behind, GR_COUNT(behind), name) >= 0)
        return GR_CATEGORY_BACKGROUND;
    return find_word(airy, GR_COUNT(airy), name) >= 0 ? GR_CATEGORY_COMPLEX : GR_CATEGORY_SIMPLE;
}

int gr_classes_find(const gr_classes *classes, const char *name)
{
    for (int id = 0; id < classes->count; id++)
        if (!strcasecmp(classes->names[id], name))
            return id;
    return -1;
}

bool gr_classes_agree(const gr_classes *a, const gr_classes *b)
{
    for (int id = 0; id < a->count; id++)
        if (gr_classes_find(b, a->names[id]) != id)
            return false;
    return a->count == b->count;
}

/* `category` may be NULL. */
static int add_class(gr_classes *classes, const char *name, const char *category, gr_error *err)
{
    int chosen =
        category ? find_word(CATEGORIES, GR_CATEGORY_COUNT, category) : (int)usual_category(name);
    if (chosen < 0)
        return gr_fail(err, "the category of '%s' is '%s', not background, simple or complex", name,
                       category);
    if (!*name || strlen(name) >= GR_MAX_CLASS_NAME)
        return gr_fail(err, "a class's name takes 1 to %d bytes, unlike '%.80s'",
                       GR_MAX_CLASS_NAME - 1, name);
    if (gr_classes_find(classes, name) >= 0)
        return gr_fail(err, "the class '%s' is named twice", name);
    if (classes->count == GR_CLASS_IDS)
        return gr_fail(err, "there are over %d classes", GR_CLASS_IDS);
    snprintf(classes->names[classes->count], GR_MAX_CLASS_NAME, "%s", name);
    classes->categories[classes->count++] = (uint8_t)chosen;
    return 0;
}

static char *trim(char *text)
{
    static const char blanks[] = " \t\"";
    text += strspn(text, blanks);
    for (char *end = text + strlen(text); end > text && strchr(blanks, end[-1]);)
        *--end = 0;
    return text;
}

static int parse_line(gr_classes *out, char *line, bool need_categories, gr_error *err)
{
    /* A name that is left out would shift the ids after it. */
    while (line && line[strspn(line, ",; \t")]) {
        char *item = trim(strsep(&line, ",;")), *category = item;
        if (!*item)
            return gr_fail(err, "the name of class %d is empty", out->count);
        strsep(&category, "=:\t");
        if (need_categories && !category)
            return gr_fail(err, "'%s' is not CLASS=CATEGORY", item);
        if (add_class(out, trim(item), category ? trim(category) : NULL, err) < 0)
            return -1;
    }
    return 0;
}

static int parse_list(gr_classes *out, gr_bytes *list, bool need_categories, gr_error *err)
{
    if (gr_text_decode(list, err) < 0)
        return -1;
    char *text = (char *)list->data;
    if (!need_categories && gr_text_unnumber(text, err) < 0)
        return -1;
    for (char *line; (line = gr_text_next_name(&text));)
        if (*trim(line) != '#' && parse_line(out, line, need_categories, err) < 0)
            return -1;
    return out->count ? 0 : gr_fail(err, "no class is named");
}

static int read_list(gr_classes *out, const char *text, bool need_categories, gr_error *err)
{
    memset(out, 0, sizeof *out);
    bool is_file = !strpbrk(text, ",=\n") || access(text, F_OK) == 0;
    if (is_file && !strpbrk(text, "/.") && access(text, F_OK) < 0)
        return gr_fail(err, "'%s' is not %s, or a file", text,
                       need_categories ? "CLASS=CATEGORY,..." : "camvid, paper, NAME,NAME,...");
    gr_bytes list = {0};
    if ((is_file ? gr_file_read(&list, text, MAX_LIST_BYTES, err)
                 : gr_bytes_append(&list, text, strlen(text), err)) < 0)
        return -1;
    int rc = list.size ? parse_list(out, &list, need_categories, err) : gr_fail(err, "it is empty");
    gr_bytes_free(&list);
    return rc < 0 && is_file ? gr_wrap(err, "cannot read '%s'", text) : rc;
}

int gr_classes_read(gr_classes *out, const char *text, gr_error *err)
{
    text = !strcasecmp(text, "camvid") ? CAMVID : !strcasecmp(text, "paper") ? PAPER : text;
    return read_list(out, text, false, err);
}

int gr_categories_read(gr_classes *changes, const char *text, gr_error *err)
{
    return read_list(changes, text, true, err);
}

static int no_such_class(const gr_classes *classes, const char *name, gr_error *err)
{
    char names[512] = "";
    for (int id = 0; id < classes->count; id++)
        gr_list_add(names, sizeof names, ", ", "%s", classes->names[id]);
    return gr_fail(err, "there is no class '%s' among %s", name, names);
}

int gr_classes_change(gr_classes *classes, const gr_classes *changes, gr_error *err)
{
    for (int i = 0; i < changes->count; i++) {
        const char *name = changes->names[i];
        long id = gr_classes_find(classes, name);
        if (id < 0 && !name[strspn(name, "0123456789")])
            id = strtol(name, NULL, 10);
        if (id < 0 || id >= classes->count)
            return no_such_class(classes, name, err);
        classes->categories[id] = changes->categories[i];
    }
    return 0;
}

cJSON *gr_classes_json(const gr_classes *classes)
{
    cJSON *list = cJSON_CreateArray();
    for (int id = 0; id < classes->count; id++) {
        cJSON *entry = cJSON_CreateObject();
        if (!cJSON_AddStringToObject(entry, "name", classes->names[id]) ||
            !cJSON_AddStringToObject(entry, "category", CATEGORIES[classes->categories[id]])) {
            cJSON_Delete(entry);
            entry = NULL;
        }
        list = gr_json_append(list, entry);
    }
    return list;
}

int gr_classes_from_json(gr_classes *out, const cJSON *json, gr_error *err)
{
    memset(out, 0, sizeof *out);
    if (!cJSON_IsArray(json) || !json->child)
        return gr_fail(err, "it is not a list of classes");
    for (const cJSON *entry = json->child; entry; entry = entry->next) {
        const cJSON *name =
            cJSON_IsObject(entry) ? cJSON_GetObjectItemCaseSensitive(entry, "name") : entry;
        const cJSON *category = cJSON_GetObjectItemCaseSensitive(entry, "category");
        if (!cJSON_IsString(name) || (category && !cJSON_IsString(category)))
            return gr_fail(err, "the 'name' and 'category' of class %d must be text", out->count);
        if (add_class(out, name->valuestring, cJSON_GetStringValue(category), err) < 0)
            return -1;
    }
    return 0;
}

static const char *field_of(const char *layer)
{
    return strcmp(layer, "classes") ? "pred_class_table" : "class_table";
}

int gr_sample_classes(gr_sample *sample, const char *layer, gr_classes *out, gr_error *err)
{
    const cJSON *json = gr_sample_json(sample, err);
    const cJSON *table = cJSON_GetObjectItemCaseSensitive(json, field_of(layer));
    if (!table || cJSON_IsNull(table))
        return json ? 0 : -1;
    if (gr_classes_from_json(out, table, err) < 0)
        return gr_wrap(err, "the '%s' in the JSON of '%s'", field_of(layer), gr_sample_key(sample));
    return 1;
}

int gr_sample_set_classes(gr_sample *sample, const char *layer, const gr_classes *classes,
                          gr_error *err)
{
    return gr_sample_set_json(sample, field_of(layer), gr_classes_json(classes), err);
}
