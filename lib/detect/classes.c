/* Class numbers, and the names that they stand for. */
#include "log.h"

#include "parse/document.h"
#include "parse/text.h"

#include <grabar/text.h>

#include <stdlib.h>
#include <string.h>

enum { MAX_NAMES_BYTES = 1 << 30 }; /* a whole COCO dataset may be named for its categories */

int gr_log_name_class(gr_box_log *log, const char *number, size_t length, const char *name,
                      gr_error *err)
{
    if (!*name)
        return gr_fail(err, "the class %.*s has no name", (int)length, number);
    if (!gr_is_utf8(name))
        return gr_fail(err, "a name is not in UTF-8; save the file as UTF-8");
    int known = log->classes.count, class = gr_lexicon_add(&log->classes, number, length, err);
    if (class < known)
        return GR_MIN(class, 0);
    if (gr_reserve(&log->class_names, &log->class_capacity, (size_t) class + 1, sizeof(int32_t),
                   err) < 0)
        return -1;
    log->class_names[class] = gr_lexicon_add_text(&log->texts, name, err);
    return GR_MIN(log->class_names[class], 0);
}

static int name_nth(gr_box_log *log, double place, const char *name, gr_error *err)
{
    char number[32];
    snprintf(number, sizeof number, "%.15g", place);
    return gr_log_name_class(log, number, strlen(number), name, err);
}

static int read_lines(gr_box_log *log, char *text, gr_error *err)
{
    if (gr_text_unnumber(text, err) < 0)
        return -1;
    for (const char *name; (name = gr_text_next_name(&text));)
        if (name_nth(log, log->classes.count, name, err) < 0)
            return -1;
    return 0;
}

/* A list of names, a map from numbers to them, or COCO's categories. Takes the tree. */
static int read_tree(gr_box_log *log, cJSON *tree, gr_error *err)
{
    if (!tree)
        return -1;
    const cJSON *names = cJSON_GetObjectItem(tree, "names");
    int rc = 0, place = 0;
    for (const cJSON *item = (names ? names : tree)->child; item && rc == 0; item = item->next) {
        const char *name =
            cJSON_GetStringValue(cJSON_IsObject(item) ? cJSON_GetObjectItem(item, "name") : item);
        const cJSON *id = cJSON_GetObjectItem(item, "id");
        if (!name || (item->string && item->string[strspn(item->string, "0123456789")]))
            rc = gr_fail(err, "it has no list of 'names' or of 'categories'");
        else if (item->string)
            rc = gr_log_name_class(log, item->string, strlen(item->string), name, err);
        else
            rc = name_nth(log, cJSON_IsNumber(id) ? id->valuedouble : place++, name, err);
    }
    cJSON_Delete(tree);
    return rc;
}

static int read_json(gr_box_log *log, const gr_bytes *file, gr_error *err)
{
    gr_json document, categories = {0};
    if (gr_json_document(&document, file->data, file->size, err) < 0 ||
        (gr_json_is_object(document) &&
         gr_json_members(&categories, document, (const char *const[]){"categories", NULL}, err) <
             0))
        return -1;
    return read_tree(log, gr_json_parse(categories.start ? categories : document, err), err);
}

int gr_log_read_names(gr_box_log *log, const char *path, gr_error *err)
{
    gr_bytes file;
    if (gr_file_read(&file, path, MAX_NAMES_BYTES, err) < 0)
        return -1;
    bool yaml = gr_has_extension(path, "yaml") || gr_has_extension(path, "yml");
    int rc = gr_text_decode(&file, err) < 0   ? -1
             : gr_has_extension(path, "json") ? read_json(log, &file, err)
             : yaml ? read_tree(log, gr_yaml_parse((char *)file.data, err), err)
                    : read_lines(log, (char *)file.data, err);
    if (rc == 0 && !log->classes.count)
        rc = gr_fail(err, "it is empty");
    gr_bytes_free(&file);
    return rc < 0 ? gr_wrap(err, "cannot read the class names in '%s'", path) : 0;
}

static const char *class_name(const gr_box_log *log, const char *number)
{
    int class = gr_lexicon_find_text(&log->classes, number);
    return class < 0 ? NULL : gr_lexicon_word(&log->texts, log->class_names[class]);
}

/* The first class that is known by its number alone, or NULL. */
static const char *nameless(const gr_box_log *log)
{
    for (int i = 0; i < log->labels.count; i++) {
        const char *word = gr_lexicon_word(&log->labels, i);
        if (*word == GR_NUMBERED_CLASS && !class_name(log, word + 1))
            return word + 1;
    }
    return NULL;
}

int gr_check_class_names(const gr_box_log *log, gr_error *err)
{
    const char *number = log->source.names ? nameless(log) : NULL;
    return number ? gr_fail(err, "it has the class %s, which is not among the %d of '%s'", number,
                            log->classes.count, log->source.names)
                  : 0;
}

/* COCO's results use the ids of their truth. */
static bool number_alike(const gr_box_log *a, const gr_box_log *b)
{
    const gr_box_log *truth = a->is_truth ? a : b, *detector = a->is_truth ? b : a;
    return a->options->same_classes || (detector->coco_classes && !detector->source.names &&
                                        truth->format && !strcmp(truth->format, "coco"));
}

const char *gr_log_label_name(const gr_box_log *log, int label, const gr_box_log *other)
{
    const char *word = gr_lexicon_word(&log->labels, label), *name = NULL;
    if (*word == GR_NUMBERED_CLASS && !(name = class_name(log, word + 1)) &&
        number_alike(log, other))
        name = class_name(other, word + 1);
    return name ? name : word + 1;
}

int gr_check_classes(const gr_box_log *detector, const gr_box_log *truth, gr_error *err)
{
    const char *ours = nameless(detector), *theirs = nameless(truth);
    if (!detector->box_count || !truth->box_count || (!ours && !theirs))
        return 0;
    bool comparable = (ours || detector->classes.count) && (theirs || truth->classes.count);
    bool one_class = ours && theirs && !strcmp(ours, theirs) && detector->labels.count == 1 &&
                     truth->labels.count == 1;
    if (one_class || (comparable && number_alike(detector, truth)))
        return 0;
    const gr_box_log *log = ours ? detector : truth, *other = ours ? truth : detector;
    return gr_fail(err,
                   "'%s' numbers its classes, and their order is not known; give %s, a file with "
                   "a name on each line%s%s%s",
                   log->source.path,
                   ours && theirs ? "--names and --truth-names"
                   : ours         ? "--names"
                                  : "--truth-names",
                   comparable ? ", or --same-classes if '" : "",
                   comparable ? other->source.path : "", comparable ? "' has the same order" : "");
}
