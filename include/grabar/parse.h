/* Reading JSON and XML files too large to hold as one tree. Messages give the cause and the place;
 * the caller adds the file's name. */
#ifndef GRABAR_PARSE_H
#define GRABAR_PARSE_H

#include <grabar/file.h>

#include <cjson/cJSON.h>

/* The text of one JSON value, within a document that the caller keeps; {0} is a missing value. */
typedef struct {
    const char *document, *start, *end;
} gr_json;

/* The array or object that fills these bytes, which need no NUL. It is checked as it is walked. */
int gr_json_document(gr_json *out, const void *data, size_t size, gr_error *err);
/* The same for a file of at most `limit` bytes. Unmap *file afterwards, even after a failure. */
int gr_json_map(gr_json *out, gr_mapping *file, const char *path, size_t limit, gr_error *err);

static inline bool gr_json_is_array(gr_json value)
{
    return value.start && *value.start == '[';
}

static inline bool gr_json_is_object(gr_json value)
{
    return value.start && *value.start == '{';
}

/* A walk over an array's elements or an object's members; start with {.over = value}. */
typedef struct {
    gr_json over;
    gr_json key, value; /* the current one */
} gr_json_walk;

/* Gives 1, 0 at the end, or -1. Some other character always follows a value that it gives. */
int gr_json_next(gr_json_walk *walk, gr_error *err);
/* The same for the values of a document that has several, as JSON Lines does. The last may end with
 * the document. */
int gr_json_next_line(gr_json_walk *walk, gr_error *err);
/* False unless the value, which gr_json_next gave, is a finite number or a string of one. */
bool gr_json_number(double *out, gr_json value);
/* Finds an object's members in one pass. `keys` ends with NULL, and `found` has a value for each.
 */
int gr_json_members(gr_json *found, gr_json object, const char *const *keys, gr_error *err);
/* The tree of one value; release it with cJSON_Delete(). A missing value gives null. */
cJSON *gr_json_parse(gr_json value, gr_error *err);

/* The events of an XML document. Each returns 0, or -1 to stop. No external entity is read. */
typedef struct {
    void *context;
    /* `attributes` are names and values in turn, and then NULL. The root's depth is 0. */
    int (*open)(void *context, const char *name, const char **attributes, int depth, gr_error *err);
    /* `text` is what stands between the last tag and this one. */
    int (*close)(void *context, const char *name, const char *text, int depth, gr_error *err);
} gr_xml_handler;

int gr_xml_read(const void *data, size_t size, const gr_xml_handler *handler, gr_error *err);
/* NULL if it is missing. */
const char *gr_xml_attribute(const char **attributes, const char *name);
/* Fails if it is missing or is not a finite number. */
int gr_xml_number(double *out, const char **attributes, const char *name, gr_error *err);

#endif
