#include "names.h"

#include "layer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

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

/* FNV-1a; never 0, which marks a free slot. */
uint64_t gr_key_hash(const char *key)
{
    uint64_t value = 0xcbf29ce484222325;
    for (; *key; key++)
        value = (value ^ (unsigned char)*key) * 0x100000001b3;
    return value ? value : 1;
}

static uint64_t *slot_for(const gr_keyset *set, uint64_t value)
{
    size_t at = (value ^ value >> 32) & (set->capacity - 1);
    while (set->slots[at] && set->slots[at] != value)
        at = (at + 1) & (set->capacity - 1);
    return &set->slots[at];
}

bool gr_keyset_has(const gr_keyset *set, const char *key)
{
    return set->count && *slot_for(set, gr_key_hash(key));
}

int gr_keyset_add(gr_keyset *set, const char *key, gr_error *err)
{
    if (2 * set->count >= set->capacity) {
        gr_keyset grown = {.count = set->count, .capacity = GR_MAX(2 * set->capacity, 64)};
        if (!(grown.slots = gr_alloc(grown.capacity, sizeof *grown.slots, err)))
            return -1;
        for (size_t i = 0; i < set->capacity; i++)
            *slot_for(&grown, set->slots[i]) = set->slots[i];
        free(set->slots);
        *set = grown;
    }
    uint64_t value = gr_key_hash(key), *slot = slot_for(set, value);
    set->count += !*slot;
    *slot = value;
    return 0;
}

void gr_keyset_free(gr_keyset *set)
{
    free(set->slots);
    *set = (gr_keyset){0};
}
