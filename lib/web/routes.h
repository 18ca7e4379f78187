/* Reading a request's path. */
#ifndef GRABAR_WEB_ROUTES_H
#define GRABAR_WEB_ROUTES_H

#include <grabar/web.h>

#include <stdlib.h>
#include <string.h>

/* What follows `start`, or NULL if the text starts otherwise. */
static inline const char *after(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) ? NULL : text + strlen(start);
}

/* Whether the text is a number under `count`, and then `rest`. */
static inline bool read_index(size_t *index, const char *text, size_t count, const char **rest)
{
    size_t digits = strspn(text, "0123456789");
    *index = strtoull(text, NULL, 10);
    if (rest)
        *rest = text + digits;
    return digits && *index < count && (rest || !text[digits]);
}

static inline int no_such_page(gr_response *response, gr_error *err)
{
    response->status = 404;
    return gr_fail(err, "there is no such page");
}

#endif
