/* Walks a PLY file's data, to see that it holds all that its header declares. */
#include "prop_check.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORD = 32, MAX_PROPERTIES = 256 };

typedef struct {
    const uint8_t *at, *end;
} cursor;

typedef struct {
    bool text, big_endian;
    cursor data;
} body;

typedef struct {
    char name[MAX_WORD];
    double count;
    int properties;
    /* In bytes. A list's length comes before its values; a single value has none. */
    size_t length_sizes[MAX_PROPERTIES], value_sizes[MAX_PROPERTIES];
} element;

/* The next line that has anything on it; empty at the end. */
static cursor next_line(cursor *text)
{
    while (text->at < text->end && isspace(*text->at))
        text->at++;
    cursor line = {text->at, text->at};
    while (line.end < text->end && *line.end != '\n' && *line.end != '\r')
        line.end++;
    text->at = line.end;
    return line;
}

static const char *next_word(char word[MAX_WORD], cursor *line)
{
    size_t length = 0;
    while (line->at < line->end && isspace(*line->at))
        line->at++;
    for (; line->at < line->end && !isspace(*line->at); line->at++)
        if (length < MAX_WORD - 1)
            word[length++] = (char)*line->at;
    word[length] = '\0';
    return word;
}

/* 0 for an unknown type. */
static size_t size_of(const char *type)
{
    static const char *const types[][4] = {{"char", "int8"},
                                           {"short", "int16"},
                                           {"int", "int32", "float", "float32"},
                                           {"double", "float64", "double64"}};
    for (size_t i = 0; i < GR_COUNT(types); i++)
        for (size_t j = 0; j < GR_COUNT(types[i]) && types[i][j]; j++)
            if (!strcmp(type + (*type == 'u'), types[i][j]))
                return (size_t)1 << i;
    return 0;
}

static int add_property(element *e, cursor *line, gr_error *err)
{
    char type[MAX_WORD];
    bool list = !strcmp(next_word(type, line), "list");
    size_t length_size = list ? size_of(next_word(type, line)) : 0;
    size_t value_size = list && !length_size ? 0 : size_of(list ? next_word(type, line) : type);
    if (!value_size)
        return gr_fail(err, "'%s' is not a type of PLY", type);
    if (e->properties == MAX_PROPERTIES)
        return gr_fail(err, "an element has more than %d properties", MAX_PROPERTIES);
    e->length_sizes[e->properties] = length_size;
    e->value_sizes[e->properties++] = value_size;
    return 0;
}

static bool skip_text_item(body *b, const element *e)
{
    char word[MAX_WORD];
    cursor line = next_line(&b->data);
    for (int i = 0; i < e->properties; i++) {
        if (!*next_word(word, &line))
            return false;
        for (uint64_t left = e->length_sizes[i] ? strtoull(word, NULL, 10) : 0; left; left--)
            if (!*next_word(word, &line))
                return false;
    }
    return true;
}

static bool skip_binary_item(body *b, const element *e)
{
    for (int i = 0; i < e->properties; i++) {
        size_t size = e->length_sizes[i], left = (size_t)(b->data.end - b->data.at);
        uint64_t values = !size;
        if (size > left)
            return false;
        for (size_t byte = 0; byte < size; byte++)
            values = values << 8 | b->data.at[b->big_endian ? byte : size - 1 - byte];
        if (values > (left - size) / e->value_sizes[i])
            return false;
        b->data.at += size + values * e->value_sizes[i];
    }
    return true;
}

static int skip_element(body *b, const element *e, gr_error *err)
{
    for (int64_t i = 0; (double)i < e->count; i++)
        if (!e->properties || !(b->text ? skip_text_item(b, e) : skip_binary_item(b, e)))
            return gr_fail(err, "it is cut short, at %s %jd of %.15g", e->name, (intmax_t)i + 1,
                           e->count);
    return 0;
}

static int find_body(body *b, cursor header, gr_error *err)
{
    char word[MAX_WORD];
    for (cursor line = next_line(&header); line.at < line.end; line = next_line(&header))
        if (!strcmp(next_word(word, &line), "format")) {
            b->text = !strcmp(next_word(word, &line), "ascii");
            b->big_endian = !strcmp(word, "binary_big_endian");
        } else if (!strcmp(word, "end_header") && header.at < header.end) {
            bool crlf = header.end - header.at > 1 && !memcmp(header.at, "\r\n", 2);
            b->data = (cursor){header.at + 1 + crlf, header.end};
            return 0;
        }
    return gr_fail(err, "it is cut short within its header, or is not a PLY file");
}

int gr_check_ply(const gr_mapping *file, gr_error *err)
{
    cursor header = {file->data, file->data + file->size};
    body b = {0};
    if (find_body(&b, header, err) < 0)
        return -1;
    element e = {0};
    for (char word[MAX_WORD];;) {
        cursor line = next_line(&header);
        bool last = !strcmp(next_word(word, &line), "end_header");
        if (!strcmp(word, "property") && add_property(&e, &line, err) < 0)
            return -1;
        if (!last && strcmp(word, "element") != 0)
            continue;
        if (skip_element(&b, &e, err) < 0)
            return -1;
        if (last)
            return 0;
        next_word(e.name, &line);
        e.count = (double)strtoull(next_word(word, &line), NULL, 10);
        e.properties = 0;
    }
}
