/* Finds where values begin and end, and leaves their meaning to cJSON. */
#include <grabar/parse.h>

#include "text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static const char *skip_space(const char *at, const char *end)
{
    while (at < end && is_space(*at))
        at++;
    return at;
}

static int malformed(gr_json value, const char *at, gr_error *err)
{
    size_t line = 1;
    for (const char *p = value.document; (p = memchr(p, '\n', (size_t)(at - p))); p++)
        line++;
    return gr_fail(err, "the JSON is cut short or malformed at line %zu (byte %td)", line,
                   at - value.document);
}

int gr_json_document(gr_json *out, const void *data, size_t size, gr_error *err)
{
    const char *text = data, *end = text + size;
    if (gr_text_is_utf16(text, size))
        return gr_fail(err, "it is in UTF-16; save the JSON as UTF-8");
    const char *start =
        skip_space(text + (size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0), end);
    while (end > start && is_space(end[-1]))
        end--;
    if (start == end || (*start != '[' && *start != '{'))
        return gr_fail(err, start == end ? "it is empty" : "it is not a JSON object or array");
    *out = (gr_json){text, start, end};
    return 0;
}

int gr_json_map(gr_json *out, gr_mapping *file, const char *path, size_t limit, gr_error *err)
{
    if (gr_file_map(file, path, limit, err) < 0 || gr_text_decode_mapping(file, err) < 0)
        return -1;
    return gr_json_document(out, file->data, file->size, err);
}

/* These two give the place after what begins at `at`, or NULL if it does not end. */
static const char *skip_string(const char *at, const char *end)
{
    while ((at = memchr(at + 1, '"', (size_t)(end - at - 1)))) {
        size_t backslashes = 0;
        while (*(at - 1 - backslashes) == '\\')
            backslashes++;
        if (backslashes % 2 == 0)
            return at + 1;
    }
    return NULL;
}

static const char *skip_value(const char *at, const char *end)
{
    static const bool structural[256] = {
        ['"'] = true, ['['] = true, [']'] = true, ['{'] = true, ['}'] = true};
    const char *start = at;
    if (at < end && !structural[(uint8_t)*at]) {
        while (at < end && *at != ',' && !is_space(*at) && !structural[(uint8_t)*at])
            at++;
        return at > start ? at : NULL;
    }
    for (ptrdiff_t depth = 0; at && at < end;) {
        if (*at == '"')
            at = skip_string(at, end);
        else
            depth += *at == '[' || *at == '{' ? 1 : -1, at++;
        if (!at || depth <= 0)
            return depth < 0 ? NULL : at;
        while (at < end && !structural[(uint8_t)*at])
            at++;
    }
    return NULL;
}

int gr_json_next(gr_json_walk *walk, gr_error *err)
{
    gr_json over = walk->over;
    bool object = gr_json_is_object(over), first = !walk->value.end;
    if (!object && !gr_json_is_array(over))
        return gr_fail(err, "a JSON array or object is missing");
    const char *end = over.end, *at = skip_space(first ? over.start + 1 : walk->value.end, end);
    if (at == end - 1 && *at == (object ? '}' : ']'))
        return 0;
    if (!first) {
        if (at == end || *at != ',')
            return malformed(over, at, err);
        at = skip_space(at + 1, end);
    }
    if (object) {
        const char *after = at < end && *at == '"' ? skip_string(at, end) : NULL;
        const char *colon = after ? skip_space(after, end) : end;
        if (colon == end || *colon != ':')
            return malformed(over, at, err);
        walk->key = (gr_json){over.document, at, after};
        at = skip_space(colon + 1, end);
    }
    const char *after = skip_value(at, end);
    if (!after || after == end)
        return malformed(over, at, err);
    walk->value = (gr_json){over.document, at, after};
    return 1;
}

int gr_json_next_line(gr_json_walk *walk, gr_error *err)
{
    gr_json over = walk->over;
    const char *at = walk->value.end ? skip_space(walk->value.end, over.end) : over.start;
    if (at == over.end)
        return 0;
    const char *after = *at == '{' || *at == '[' ? skip_value(at, over.end) : NULL;
    if (!after)
        return malformed(over, at, err);
    walk->value = (gr_json){over.document, at, after};
    return 1;
}

bool gr_json_number(double *out, gr_json value)
{
    if (!value.start)
        return false;
    bool quoted = *value.start == '"';
    char *end;
    *out = strtod(value.start + quoted, &end);
    return end > value.start + quoted && end + quoted == value.end && isfinite(*out);
}

int gr_json_members(gr_json *found, gr_json object, const char *const *keys, gr_error *err)
{
    for (int i = 0; keys[i]; i++)
        found[i] = (gr_json){0};
    if (!gr_json_is_object(object))
        return gr_fail(err, "a JSON object is missing at byte %td", object.start - object.document);
    gr_json_walk walk = {.over = object};
    int rc;
    while ((rc = gr_json_next(&walk, err)) > 0) {
        size_t length = (size_t)(walk.key.end - walk.key.start) - 2;
        for (int i = 0; keys[i]; i++)
            if (strlen(keys[i]) == length && !memcmp(keys[i], walk.key.start + 1, length))
                found[i] = walk.value;
    }
    return rc;
}

cJSON *gr_json_parse(gr_json value, gr_error *err)
{
    if (!value.start) {
        cJSON *null = cJSON_CreateNull();
        if (!null)
            gr_error_set(err, "out of memory");
        return null;
    }
    const char *end = value.start;
    cJSON *tree =
        cJSON_ParseWithLengthOpts(value.start, (size_t)(value.end - value.start), &end, false);
    if (tree && end == value.end)
        return tree;
    cJSON_Delete(tree);
    malformed(value, end, err);
    return NULL;
}
