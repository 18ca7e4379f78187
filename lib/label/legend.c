#include "legend.h"

#include "parse/text.h"

#include <grabar/classes.h>
#include <grabar/text.h>

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define SPACES " \t"

enum { MAX_NAMES_BYTES = 1 << 20 };

static const struct {
    const char *name;
    uint8_t keep, set;
} ROLES[] = {
    {"background", 0, 0},
    {"hand", UINT8_MAX, GR_DRAWN_HAND | GR_DRAWN_FRONT},
    {"object", GR_DRAWN_HAND, GR_DRAWN_OBJECT},
    {"hidden", GR_DRAWN_OBJECT, GR_DRAWN_HAND},
};

static int find(const gr_labels *labels, const char *name,
                int (*differ)(const char *, const char *, size_t))
{
    name += strspn(name, SPACES);
    size_t length = strlen(name);
    while (length && strchr(SPACES, name[length - 1]))
        length--;
    for (size_t i = 0; i < labels->count; i++)
        if (!differ(labels->items[i].name, name, length) && !labels->items[i].name[length])
            return (int)i;
    return -1;
}

int gr_labels_find(const gr_labels *labels, const char *name)
{
    int exact = find(labels, name, strncmp);
    return exact >= 0 ? exact : find(labels, name, strncasecmp);
}

int gr_labels_add(gr_labels *labels, const char *name, gr_error *err)
{
    int index = find(labels, name, strncmp);
    if (index >= 0)
        return index;
    if (labels->count == GR_MAX_LABELS)
        return gr_fail(err, "there are more than %d labels", GR_MAX_LABELS);
    char *copy = NULL;
    if (gr_reserve(&labels->items, &labels->capacity, labels->count + 1, sizeof(gr_label), err) <
            0 ||
        !(copy = gr_format(err, "%s", name + strspn(name, SPACES))))
        return -1;
    labels->items[labels->count] = (gr_label){.name = gr_text_trim(copy), .number = -1};
    return (int)labels->count++;
}

static void free_labels(gr_labels *labels)
{
    for (size_t i = 0; i < labels->count; i++)
        free(labels->items[i].name);
    free(labels->items);
}

void gr_legend_free(gr_legend *legend)
{
    free_labels(&legend->found);
    free_labels(&legend->given);
    free_labels(&legend->listed);
}

void gr_labels_list(const gr_labels *labels, bool left_out, char *out, size_t size)
{
    *out = '\0';
    for (const gr_label *label = labels->items; label < labels->items + labels->count; label++)
        if (left_out ? label->left_out : label->used)
            gr_list_add(out, size, ", ", "'%s'", label->name);
    if (strlen(out) == size - 1)
        snprintf(out + size - sizeof "...", sizeof "...", "...");
}

static bool is_background(const char *name)
{
    return !strcasecmp(name, "_background_") || !strcasecmp(name, "background");
}

static bool is_ignore(const char *name)
{
    return !strcmp(name, "__ignore__");
}

/* LabelMe's own list starts with __ignore__, which takes no number. */
static int list_names(gr_labels *listed, char *text, gr_error *err)
{
    if (gr_text_unnumber(text, err) < 0)
        return -1;
    for (const char *line; (line = gr_text_next_name(&text));) {
        size_t number = listed->count;
        if (is_ignore(line))
            continue;
        if (gr_labels_add(listed, line, err) < 0)
            return -1;
        if (listed->count == number || number > GR_IGNORED_CLASS)
            return gr_fail(err, "'%s' is there twice, or is past the 256th name", line);
        listed->items[number].meaning = (int)number;
    }
    return listed->count ? 0 : gr_fail(err, "it is empty");
}

static int read_names(gr_labels *listed, const char *path, gr_error *err)
{
    gr_bytes file;
    if (gr_file_read(&file, path, MAX_NAMES_BYTES, err) < 0)
        return -1;
    int rc = gr_text_decode(&file, err) < 0 ? -1 : list_names(listed, (char *)file.data, err);
    gr_bytes_free(&file);
    return rc < 0 ? gr_wrap(err, "cannot read the class names in '%s'", path) : 0;
}

/* A list, or a table's name, as the other commands take. Its class 0 need be no background. */
static int take_names(gr_legend *legend, const char *text, gr_error *err)
{
    gr_classes classes;
    if (gr_classes_read(&classes, text, err) < 0)
        return gr_wrap(err, "--class-names");
    for (int id = 0; id < classes.count; id++) {
        int row = gr_labels_add(&legend->listed, classes.names[id], err);
        if (row < 0)
            return -1;
        legend->listed.items[row].meaning = id;
    }
    legend->uncovered = is_background(classes.names[0]) ? 0 : GR_IGNORED_CLASS;
    return 0;
}

static int role_named(const char *name)
{
    for (int i = 0; i < (int)GR_COUNT(ROLES); i++)
        if (!strcasecmp(name, ROLES[i].name))
            return i;
    return is_background(name) ? 0 : is_ignore(name) ? GR_LEFT_OUT : GR_UNNAMED;
}

static int listed_class(const gr_legend *legend, const char *name)
{
    int row = gr_labels_find(&legend->listed, name);
    return row >= 0 ? row : is_ignore(name) ? GR_IGNORED_CLASS : GR_UNNAMED;
}

static int parse_meaning(const gr_legend *legend, const char *text)
{
    if (!strcasecmp(text, "skip"))
        return GR_LEFT_OUT;
    if (!legend->classes)
        return role_named(text);
    char *end;
    long id = strtol(text, &end, 10);
    return end > text && !*end && id >= 0 && id <= UINT8_MAX ? (int)id : listed_class(legend, text);
}

/* A comma ends a pair only after its '=', so a name may hold commas. */
static int parse_pairs(gr_legend *legend, char *text, gr_error *err)
{
    while (text) {
        char *name = strsep(&text, "="), *meaning = text ? gr_text_trim(strsep(&text, ",")) : "";
        size_t count = legend->given.count;
        int value = parse_meaning(legend, meaning);
        if (gr_labels_add(&legend->given, name, err) < 0)
            return -1;
        if (value == GR_UNNAMED || legend->given.count == count)
            return gr_fail(err,
                           "--labels: '%s=%s' is not NAME=MEANING: each name is given once, as %s",
                           name, meaning,
                           legend->classes ? "0 to 255, a line of --class-names, or skip"
                                           : "hand, object, hidden, background or skip");
        legend->given.items[count].meaning = value;
    }
    return 0;
}

int gr_legend_init(gr_legend *legend, const gr_annotation_options *options, gr_error *err)
{
    *legend = (gr_legend){.classes = options->target == GR_MAKE_CLASSES};
    const char *names = options->class_names;
    if (names && (access(names, F_OK) == 0 ? read_names(&legend->listed, names, err)
                                           : take_names(legend, names, err)) < 0)
        return -1;
    if (!options->labels)
        return 0;
    char *text = gr_format(err, "%s", options->labels);
    int rc = text ? parse_pairs(legend, text, err) : -1;
    free(text);
    int row = gr_labels_find(&legend->given, "_background_");
    if (rc == 0 && row >= 0 && legend->classes)
        legend->uncovered = (uint8_t)GR_MAX(legend->given.items[row].meaning, 0);
    return rc;
}

int gr_annotation_options_check(const gr_annotation_options *options, gr_error *err)
{
    struct stat status;
    if (options->class_names && stat(options->class_names, &status) == 0 &&
        !S_ISREG(status.st_mode))
        return 0; /* a pipe can be read only once */
    gr_legend legend;
    int rc = gr_legend_init(&legend, options, err);
    gr_legend_free(&legend);
    return rc;
}

/* The file's own numbers, moved up by one if 0 is not background. Without any, the labels are
 * numbered from 1 in the order of their names, as LabelMe does. */
static int64_t own_class(const gr_labels *found, const gr_label *label)
{
    if (is_background(label->name) || is_ignore(label->name))
        return is_ignore(label->name) ? GR_IGNORED_CLASS : 0;
    int64_t class = label->number < 0 ? 1 : GR_MIN(label->number, GR_IGNORED_CLASS);
    for (const gr_label *other = found->items; other < found->items + found->count; other++)
        if (!is_background(other->name) && !is_ignore(other->name))
            class += label->number < 0 ? strcmp(other->name, label->name) < 0 : other->number == 0;
    return class < GR_IGNORED_CLASS ? class : GR_UNNAMED;
}

static int meaning_of(const gr_legend *legend, const gr_label *label)
{
    int row = gr_labels_find(&legend->given, label->name);
    if (row >= 0)
        return legend->given.items[row].meaning;
    if (legend->listed.count)
        return listed_class(legend, label->name);
    bool chosen = legend->given.count > (gr_labels_find(&legend->given, "_background_") >= 0);
    if (legend->classes)
        return !chosen || is_ignore(label->name) ? (int)own_class(&legend->found, label)
                                                 : GR_LEFT_OUT;
    int role = role_named(label->name);
    return role == GR_UNNAMED && chosen ? GR_LEFT_OUT : role;
}

int gr_legend_settle(gr_legend *legend, gr_error *err)
{
    char names[400];
    gr_labels_list(&legend->found, false, names, sizeof names);
    for (size_t i = 0; i < legend->given.count; i++) {
        const char *name = legend->given.items[i].name;
        if (gr_labels_find(&legend->found, name) < 0 && !is_background(name) && !is_ignore(name))
            return gr_fail(err, "--labels: no label is called '%s'; there are %s", name,
                           *names ? names : "none");
    }
    for (size_t i = 0; i < legend->found.count; i++) {
        gr_label *label = &legend->found.items[i];
        if (!label->used || (label->meaning = meaning_of(legend, label)) != GR_UNNAMED)
            continue;
        if (legend->classes)
            return gr_fail(err,
                           "the label '%s' has no class id from 0 to 254; list it in "
                           "--class-names, or give --labels '%s=ID' or '%s=skip'",
                           label->name, label->name, label->name);
        return gr_fail(err,
                       "say which labels are the hand, as in --labels '%s=hand', or use --as "
                       "classes; there are %s",
                       label->name, names);
    }
    return 0;
}

gr_pen gr_legend_pen(const gr_legend *legend, int meaning, gr_image *canvas)
{
    if (legend->classes)
        return (gr_pen){canvas, 0, (uint8_t)meaning};
    return (gr_pen){canvas, ROLES[meaning].keep, ROLES[meaning].set};
}
