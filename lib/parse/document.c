#include "document.h"

#include "table.h"
#include "text.h"

#include <ctype.h>
#include <grabar/parse.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum { MAX_DEPTH = 32, MAX_BARE_NUMBERS = 64 };

/* A tree that grows as a parser meets its nodes. */
typedef struct {
    cJSON *open[MAX_DEPTH]; /* the first holds the documents */
    int depth;
    gr_bytes key; /* in YAML, the one that waits for its value */
    bool failed;
    gr_error *err;
} builder;

static void add_node(builder *b, const char *key, cJSON *node)
{
    cJSON *parent = b->open[b->depth];
    if (!(key ? cJSON_AddItemToObject(parent, key, node) : cJSON_AddItemToArray(parent, node))) {
        cJSON_Delete(node);
        b->failed = gr_fail(b->err, "out of memory");
    } else if (cJSON_IsString(node)) {
        return;
    } else if (b->depth + 1 == MAX_DEPTH) {
        b->failed = gr_fail(b->err, "it is nested more than %d deep", MAX_DEPTH - 1);
    } else {
        b->open[++b->depth] = node;
    }
}

static cJSON *finish(builder *b)
{
    cJSON *tree = b->failed ? NULL : cJSON_DetachItemFromArray(b->open[0], 0);
    if (!tree && !b->failed)
        gr_error_set(b->err, "it is empty");
    cJSON_Delete(b->open[0]);
    gr_bytes_free(&b->key);
    return tree;
}

static void add_yaml(builder *b, const yaml_event_t *event)
{
    const char *key = b->key.size ? (const char *)b->key.data : NULL;
    const char *scalar = event->type == YAML_SCALAR_EVENT ? (char *)event->data.scalar.value : "*";
    b->key.size = 0;
    switch (event->type) {
    case YAML_SCALAR_EVENT:
    case YAML_ALIAS_EVENT:
        if (!key && cJSON_IsObject(b->open[b->depth]))
            b->failed = gr_bytes_append(&b->key, scalar, strlen(scalar) + 1, b->err) < 0;
        else
            add_node(b, key, cJSON_CreateString(scalar));
        break;
    case YAML_MAPPING_START_EVENT:
        add_node(b, key, cJSON_CreateObject());
        break;
    case YAML_SEQUENCE_START_EVENT:
        add_node(b, key, cJSON_CreateArray());
        break;
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        b->depth--;
        break;
    default:
        break;
    }
}

cJSON *gr_yaml_parse(char *text, gr_error *err)
{
    builder b = {.open = {cJSON_CreateArray()}, .err = err};
    /* OpenCV's "%YAML:1.0" is not YAML, and may lack the "---" that must follow a directive. */
    char *directive = strstr(text, "%YAML");
    if (directive)
        *directive = '#';
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) {
        b.failed = gr_fail(err, "out of memory");
        return finish(&b);
    }
    yaml_parser_set_input_string(&parser, (unsigned char *)text, strlen(text));
    for (bool done = false; !done && !b.failed;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            b.failed = gr_fail(err, "line %zu is not YAML: %s", parser.problem_mark.line + 1,
                               parser.problem ? parser.problem : "out of memory");
            break;
        }
        done = event.type == YAML_DOCUMENT_END_EVENT || event.type == YAML_STREAM_END_EVENT;
        add_yaml(&b, &event);
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return finish(&b);
}

static int open_element(void *context, const char *name, const char **attributes, int depth,
                        gr_error *err)
{
    (void)attributes, (void)depth, (void)err;
    builder *b = context;
    add_node(b, name, cJSON_CreateObject());
    return b->failed ? -1 : 0;
}

/* An element with no others in it turns out to be a string. */
static int close_element(void *context, const char *name, const char *text, int depth,
                         gr_error *err)
{
    (void)name, (void)depth;
    builder *b = context;
    cJSON *node = b->open[b->depth--];
    if (node->child)
        return 0;
    node->type = cJSON_String;
    return (node->valuestring = gr_format(err, "%s", text)) ? 0 : -1;
}

static cJSON *parse_xml(const char *text, gr_error *err)
{
    builder b = {.open = {cJSON_CreateObject()}, .err = err};
    /* The encoding that it declares is no longer the one it has. */
    const char *end = strncmp(text, "<?xml", 5) ? NULL : strstr(text, "?>");
    text = end ? end + 2 : text;
    gr_xml_handler handler = {&b, open_element, close_element};
    b.failed = gr_xml_read(text, strlen(text), &handler, err) < 0;
    return finish(&b);
}

static cJSON *parse_json(char *text, gr_error *err)
{
    const char *end = text;
    cJSON *tree = cJSON_ParseWithOpts(text, &end, true);
    if (tree)
        return tree;
    gr_error_set(err, "it is not JSON: see byte %td", end - text);
    cJSON_Minify(text); /* OpenCV writes comments */
    return cJSON_ParseWithOpts(text, NULL, true);
}

/* As in "600,5 600,5 320 240": a comma between two digits, in a line with fields that none parts.
 */
static bool has_decimal_comma(const char *text)
{
    bool tight = false, other = false;
    for (const char *at = text; *at && !(tight && other); at++) {
        if (*at == '\n')
            tight = other = false;
        size_t gap = isdigit((unsigned char)*at) ? strspn(at + 1, " \t;,\"") : 0;
        if (gap && isdigit((unsigned char)at[1 + gap])) {
            tight |= gap == 1 && at[1] == ',';
            other |= strcspn(at + 1, ",") >= gap || strcspn(at + 1, "\"") < gap;
        }
    }
    return tight && other && !strchr(text, '[');
}

/* Between a spreadsheet's semicolons or tabs, one comma in a cell can only be decimal. */
static bool mend_decimal_commas(char *text)
{
    if (!strpbrk(text, ";\t") || strchr(text, '.'))
        return false;
    for (char *comma = text; (comma = strchr(comma, ','));) {
        *comma++ = '.';
        if (comma[strcspn(comma, ",;\t\r\n")] == ',')
            return false;
    }
    return true;
}

/* Numbers alone give an array. With a name for each, before it or in a heading, an object. */
static cJSON *parse_bare(char *text, gr_error *err)
{
    const char *names[MAX_BARE_NUMBERS];
    double numbers[MAX_BARE_NUMBERS];
    int named = 0, count = 0;
    if (has_decimal_comma(text) && !mend_decimal_commas(text)) {
        gr_error_set(err,
                     "its commas may be decimal: write 600.5 for 600,5, and use one separator");
        return NULL;
    }
    for (char *word, *end; (word = strsep(&text, GR_NUMBER_GAPS "="));) {
        if (!*word)
            continue;
        if (GR_MAX(named, count) == MAX_BARE_NUMBERS) {
            gr_error_set(err, "it is not YAML, XML, JSON or a few numbers");
            return NULL;
        }
        numbers[count] = strtod(word, &end);
        if (*end)
            names[named++] = word;
        else
            count++;
    }
    if (named && named != count) {
        gr_error_set(err, "'%.40s' is not a number", names[0]);
        return NULL;
    }
    cJSON *tree = named ? cJSON_CreateObject() : cJSON_CreateDoubleArray(numbers, count);
    bool whole = tree;
    for (int i = 0; i < named; i++)
        whole = whole && cJSON_AddNumberToObject(tree, names[i], numbers[i]);
    if (whole)
        return tree;
    cJSON_Delete(tree);
    gr_error_set(err, "out of memory");
    return NULL;
}

typedef struct {
    cJSON *tree;
    int named_rows, other_rows; /* of those with numbers */
} camera_table;

static int read_table_row(void *context, gr_table *table, gr_error *err)
{
    camera_table *camera = context;
    const gr_row *row = &table->row;
    if (!row->numbers && row->count >= 4 && gr_row_find(row, "?(camera)fx") >= 0) {
        gr_table_keep_heading(table);
        return 0;
    }
    if (!row->numbers && !row->comment && camera->named_rows)
        table->heading.count = 0; /* another heading, as of the distortion */
    if (!row->numbers || row->comment)
        return 0;
    if (!gr_table_fits(table) || strpbrk(row->cells[0].text, ":="))
        return ++camera->other_rows;
    if (camera->named_rows++)
        return gr_fail(err, "it holds a second camera: keep only the one that took these frames");
    for (int i = 0; i < row->count; i++) {
        const char *name = table->heading.cells[i].text;
        gr_cell cell = row->cells[i];
        if (*cell.text &&
            !(isnan(cell.number) ? cJSON_AddStringToObject(camera->tree, name, cell.text)
                                 : cJSON_AddNumberToObject(camera->tree, name, cell.number)))
            return gr_fail(err, "out of memory");
    }
    return 0;
}

/* Gives 1 if all its numbers are one row below a heading that names fx, 0 if not, or -1. */
static int parse_table(cJSON **tree, const char *text, gr_error *err)
{
    camera_table camera = {cJSON_CreateObject(), 0, 0};
    int rc = gr_table_read(text, strlen(text), read_table_row, &camera, err);
    rc = !camera.named_rows || camera.other_rows ? 0 : rc < 0 ? -1 : 1;
    if (rc > 0)
        *tree = camera.tree;
    else
        cJSON_Delete(camera.tree);
    return rc;
}

cJSON *gr_document_parse(gr_bytes *file, gr_error *err)
{
    char *text = (char *)file->data;
    if (!strncmp(text, "PK\3\4", 4) || !strncmp(text, "\x93NUMPY", 6) || *text == '\x80') {
        gr_error_set(err, "it is a NumPy, pickle or zip file: save it with cv2.FileStorage, or as "
                          "JSON or CSV");
        return NULL;
    }
    if (gr_text_decode(file, err) < 0)
        return NULL;
    text = (char *)file->data;
    /* All that matters is ASCII, so the rest may be in any 8-bit encoding. */
    for (char *at = text; *at; at++)
        *at = (char)(*at & 0x80 ? '?' : *at);
    const char *first = text + strspn(text, " \t\r\n");
    if (*first == '<')
        return parse_xml(first, err);
    if (*first == '{' || *first == '/')
        return parse_json(text, err);
    cJSON *tree = NULL;
    if (parse_table(&tree, text, err) != 0)
        return tree;
    for (char *at = text + strcspn(text, "#:"); *at; at += strcspn(at, "#:")) {
        if (*at == ':')
            return gr_yaml_parse(text, err);
        memset(at, ' ', strcspn(at, "\r\n"));
    }
    return parse_bare(text, err);
}
