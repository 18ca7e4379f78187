#include "names.h"

#include "base/hash.h"
#include "layer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

int gr_key_check(const char *key, gr_error *err)
{
    size_t length = strlen(key);
    if (length >= GR_MAX_KEY)
        return gr_fail(err, "the key '%.60s...' is longer than %d bytes", key, GR_MAX_KEY - 1);
    if (!length || key[0] == '/' || key[length - 1] == '/' || strstr(key, "//"))
        return gr_fail(err, "'%s' cannot be a key: it has an empty part", key);
    return 0;
}

static bool is_escape(const char *text)
{
    return !strncmp(text, "%2E", 3) || !strncmp(text, "%25", 3);
}

int gr_member_name(char out[GR_MAX_NAME], const char *key, const char *suffix, gr_error *err)
{
    char *end = out;
    for (const char *at = key; *at; at++) {
        if (*at == '.' || is_escape(at))
            end = stpcpy(end, *at == '.' ? "%2E" : "%25");
        else
            *end++ = *at;
    }
    size_t room = GR_MAX_NAME - (size_t)(end - out);
    if ((size_t)snprintf(end, room, ".%s", suffix) >= room)
        return gr_fail(err, "a layer of '%s' has too long a name", key);
    return 0;
}

char *gr_key_unescape(const char *name, size_t length, gr_error *err)
{
    char *key = gr_alloc(length + 1, 1, err);
    for (size_t from = 0, to = 0; key && from < length; from++) {
        key[to++] = name[from];
        if (from + 3 <= length && is_escape(name + from)) {
            from += 2;
            key[to - 1] = name[from] == 'E' ? '.' : '%';
        }
    }
    return key;
}

size_t gr_known_key_length(const char *name)
{
    const char *base = gr_base_name(name), *end = name + gr_stem_length(name);
    const char *dot = memrchr(base, '.', (size_t)(end - base));
    if (!dot || dot == base || !(gr_is_picture_name(name) || gr_has_extension(name, "flo")))
        return 0;
    char layer[32];
    snprintf(layer, sizeof layer, "%.*s", (int)(end - dot - 1), dot + 1);
    return gr_layer_is_known(layer) ? (size_t)(dot - name) : 0;
}

size_t gr_layer_name_length(const char *suffix)
{
    char layer[32];
    size_t stem = gr_stem_length(suffix);
    snprintf(layer, sizeof layer, "%.*s", (int)stem, suffix);
    return gr_has_extension(suffix, "json") && gr_layer_is_known(layer) ? strlen(suffix) : stem;
}

void gr_normal_suffix(char out[GR_MAX_NAME], const char *suffix)
{
    bool bare = !strchr(suffix, '.');
    snprintf(out, GR_MAX_NAME, "%s%s", bare ? "image." : "", suffix);
    bool picture = gr_is_picture_name(out);
    if (bare && !picture)
        snprintf(out, GR_MAX_NAME, "%s", strcasecmp(suffix, "json") ? suffix : "json");
    for (char *at = out + gr_stem_length(out); picture && *at; at++)
        *at = (char)tolower((unsigned char)*at);
}

static bool has_any(const char *name, const char *const *extensions, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (gr_has_extension(name, extensions[i]))
            return true;
    return false;
}

bool gr_is_picture_name(const char *name)
{
    /* Formats that we cannot decode count too, so that they fail and are not silently left out. */
    static const char *const extensions[] = {"png", "jpg",  "jpeg", "bmp",  "tga", "pfm", "webp",
                                             "tif", "tiff", "heic", "avif", "ppm", "pgm", "exr"};
    return has_any(name, extensions, GR_COUNT(extensions));
}

bool gr_makes_sample(const char *name)
{
    static const char *const extensions[] = {"cls", "cls2", "npy", "npz", "pth",
                                             "pyd", "ten",  "mp",  "cbor"};
    return gr_is_picture_name(name) || has_any(name, extensions, GR_COUNT(extensions));
}

bool gr_is_video_name(const char *name)
{
    static const char *const extensions[] = {"mp4", "mov",  "m4v", "mkv", "webm", "avi",
                                             "mpg", "mpeg", "ts",  "mts", "m2ts", "wmv",
                                             "flv", "ogv",  "3gp", "gif", "y4m",  "mxf"};
    return has_any(name, extensions, GR_COUNT(extensions));
}

bool gr_is_ignored_name(const char *name)
{
    size_t top = strcspn(name, "/");
    bool metadata = top >= 4 && !strncmp(name, "__", 2) && !strncmp(name + top - 2, "__", 2);
    return (metadata && !name[top]) || name[0] == '.' || strstr(name, "/.") ||
           !strncmp(name, "__MACOSX/", strlen("__MACOSX/"));
}

char *gr_picture_key(const char *name, gr_error *err)
{
    char path[GR_MAX_NAME];
    if (gr_has_extension(name, "json"))
        snprintf(path, sizeof path, "%.*s.png", (int)gr_stem_length(name), name);
    else
        snprintf(path, sizeof path, "%s", name);
    for (char *slash = path; (slash = strchr(slash, '\\'));)
        *slash = '/';
    size_t length = gr_is_picture_name(path) ? gr_stem_length(path) : strlen(path);
    size_t known = gr_known_key_length(path);
    return gr_key_unescape(path, known ? known : length, err);
}

uint64_t gr_key_hash(const char *key)
{
    return gr_hash(key, strlen(key));
}
