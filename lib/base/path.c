#include "path.h"

#include <grabar/path.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

const char *gr_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

size_t gr_stem_length(const char *name)
{
    const char *base = gr_base_name(name), *dot = strrchr(base, '.');
    return dot && dot != base ? (size_t)(dot - name) : strlen(name);
}

size_t gr_first_dot_length(const char *name)
{
    const char *base = gr_base_name(name);
    return (size_t)(base - name) + strcspn(base, ".");
}

size_t gr_path_agreement(const char *a, const char *b)
{
    if (strlen(a) < strlen(b))
        return gr_path_agreement(b, a);
    const char *tail = a + strlen(a) - strlen(b);
    return strcmp(tail, b) != 0 ? 0 : tail == a ? SIZE_MAX : tail[-1] == '/' ? strlen(b) + 1 : 0;
}

int64_t gr_last_number(const char *key)
{
    const char *end = key + strlen(key);
    while (end > key && !isdigit((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > key && isdigit((unsigned char)start[-1]))
        start--;
    return start < end ? strtoll(start, NULL, 10) : -1;
}

int gr_natural_compare(const char *a, const char *b)
{
    const char *x = a, *y = b;
    while (*x && *y) {
        if (isdigit((unsigned char)*x) && isdigit((unsigned char)*y)) {
            x += strspn(x, "0");
            y += strspn(y, "0");
            size_t digits = strspn(x, DIGITS), others = strspn(y, DIGITS);
            int order = digits == others ? memcmp(x, y, digits) : digits < others ? -1 : 1;
            if (order)
                return order;
            x += digits;
            y += digits;
        } else if (*x == *y) {
            x++;
            y++;
        } else {
            break;
        }
    }
    return *x != *y ? (unsigned char)*x - (unsigned char)*y : strcmp(a, b);
}

static bool ends_another(const char *tail, const char *path, const char *const *paths, int count)
{
    for (int i = 0; i < count; i++) {
        size_t length = strlen(paths[i]), start = length - strlen(tail);
        if (start <= length && !strcmp(paths[i] + start, tail) &&
            (!start || paths[i][start - 1] == '/') && strcmp(paths[i], path) != 0)
            return true;
    }
    return false;
}

const char *gr_shared_path(const char *path, const char *const *paths, int count)
{
    if (*path != '/' && !strstr(path, "../"))
        return path;
    const char *slash = strrchr(path, '/');
    while (slash && ends_another(slash + 1, path, paths, count))
        slash = memrchr(path, '/', (size_t)(slash - path));
    return slash ? slash + 1 : path;
}
