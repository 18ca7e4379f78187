#include <grabar/path.h>

#include <stdbool.h>
#include <string.h>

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
