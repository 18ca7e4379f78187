#include "fuzz.h"

#include <endian.h>
#include <fcntl.h>
#include <ftw.h>
#include <libdeflate.h>
#include <unistd.h>

enum { LARGE_PICTURE = 1 << 16 };

static gr_error error;
static char *folder;

void fuzz_abort(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: not true: %s (last error: %s)\n", file, line, condition, error.message);
    abort();
}

gr_error *fuzz_error(void)
{
    error.message[0] = 0;
    return &error;
}

bool accepted(bool success)
{
    REQUIRE(success || error.message[0]);
    return success;
}

void touch(const void *data, size_t size)
{
    uint8_t block[4096];
    for (size_t at = 0; at < size; at += sizeof block) {
        memcpy(block, (const uint8_t *)data + at, GR_MIN(sizeof block, size - at));
        __asm__ volatile("" : : "r"(block) : "memory"); /* keeps the copy */
    }
}

void touch_text(const char *text)
{
    touch(text, strlen(text) + 1);
}

void require_json(slice text)
{
    char *copy = text_of(text);
    const char *at = copy;
    do {
        cJSON *json = cJSON_ParseWithOpts(at, &at, false);
        gr_error_set(&error, "JSON at: %.40s", at);
        REQUIRE(json);
        cJSON_Delete(json);
    } while (*(at += strspn(at, "\n")));
    free(copy);
}

slice take_until(slice *rest, const char *separator)
{
    const uint8_t *end = memmem(rest->data, rest->size, separator, strlen(separator));
    slice part = {rest->data, end ? (size_t)(end - rest->data) : rest->size};
    size_t used = part.size + (end ? strlen(separator) : 0);
    *rest = (slice){rest->data + used, rest->size - used};
    return part;
}

char *text_of(slice bytes)
{
    char *text = calloc(bytes.size + 1, 1);
    REQUIRE(text);
    return memcpy(text, bytes.data, bytes.size);
}

char *take_line(slice *rest)
{
    return text_of(take_until(rest, "\n"));
}

void enter_fuzz_folder(void)
{
    const char *base = getenv("TMPDIR");
    folder = gr_format(&error, "%s/grabar-fuzz-XXXXXX", base ? base : "/tmp");
    REQUIRE(folder && mkdtemp(folder) && chdir(folder) == 0);
}

static int remove_within(const char *path, const struct stat *status, int type, struct FTW *at)
{
    (void)status, (void)type;
    return at->level ? remove(path) : 0;
}

void empty_fuzz_folder(void)
{
    REQUIRE(nftw(folder, remove_within, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

void leave_fuzz_folder(void)
{
    empty_fuzz_folder();
    REQUIRE(chdir("/") == 0 && rmdir(folder) == 0);
    free(folder);
}

static bool write_file(const char *path, slice bytes)
{
    const char *slash = strrchr(path, '/');
    if (slash) {
        char *parent = text_of((slice){(const uint8_t *)path, (size_t)(slash - path)});
        gr_make_folders(parent, &error);
        free(parent);
    }
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    REQUIRE(fd < 0 || write(fd, bytes.data, bytes.size) == (ssize_t)bytes.size);
    return fd >= 0 && close(fd) == 0;
}

const char *put_file(const char *path, slice bytes)
{
    REQUIRE(write_file(path, bytes));
    return path;
}

static char *take_file(slice *bundle, const char *parent)
{
    slice content = take_until(bundle, FILE_MARK);
    char *name = take_line(&content), *path = gr_format(&error, "%s/%.200s", parent, name);
    uint8_t *bytes = (uint8_t *)text_of(content);
    repair_png(bytes, content.size);
    if (!*name || strstr(name, "..") || is_large_picture(bytes, content.size) ||
        !write_file(path, (slice){bytes, content.size})) {
        free(path);
        path = NULL;
    }
    free(bytes);
    free(name);
    return path;
}

char *put_bundle(slice bundle, const char *parent)
{
    char *first = take_file(&bundle, parent);
    while (bundle.size)
        free(take_file(&bundle, parent));
    return first;
}

char *option_in(const char *text, const char *start)
{
    const char *value = strstr(text, start);
    return value ? strndup(value + strlen(start), strcspn(value + strlen(start), "\n")) : NULL;
}

int number_in(const char *text, const char *start, int most)
{
    const char *value = strstr(text, start);
    long number = value ? strtol(value + strlen(start), NULL, 10) : 0;
    return (int)GR_CLAMP(number, 0, most);
}

gr_sample *make_sample(const char *key, const char *json, int width, int height)
{
    gr_image image;
    gr_sample *sample = gr_sample_new(key, &error);
    REQUIRE(sample && gr_image_new(&image, width, height, 3, &error) == 0);
    memset(image.pixels, 128, gr_image_bytes(&image));
    REQUIRE(gr_sample_set(sample, "image", &image, &error) == 0);
    cJSON *fields = cJSON_Parse(json);
    for (cJSON *field = cJSON_IsObject(fields) ? fields->child : NULL; field; field = field->next)
        gr_sample_set_json(sample, field->string, cJSON_Duplicate(field, true), &error);
    cJSON_Delete(fields);
    return sample;
}

static void put_big32(uint8_t *at, uint32_t value)
{
    value = htobe32(value);
    memcpy(at, &value, sizeof value);
}

static void repair_zlib(uint8_t *stream, size_t size)
{
    static uint8_t rows[9 * LARGE_PICTURE];
    static struct libdeflate_decompressor *inflater;
    inflater = inflater ? inflater : libdeflate_alloc_decompressor();
    size_t used, made;
    if (size > 6 && libdeflate_deflate_decompress_ex(inflater, stream + 2, size - 6, rows,
                                                     sizeof rows, &used, &made) == 0)
        put_big32(stream + 2 + used, libdeflate_adler32(1, rows, made));
}

void repair_png(uint8_t *data, size_t size)
{
    if (size < 4 || memcmp(data, "\x89PNG", 4) != 0)
        return;
    for (size_t at = 8; at + 12 <= size;) {
        uint32_t length;
        memcpy(&length, data + at, sizeof length);
        length = be32toh(length);
        if (length > size - at - 12 || memcmp(data + at + 4, "IEND", 4) == 0)
            return;
        uint8_t *type = data + at + 4, *body = type + 4;
        if (memcmp(type, "IDAT", 4) == 0)
            repair_zlib(body, length);
        put_big32(body + length, libdeflate_crc32(0, type, 4 + (size_t)length));
        at += 12 + (size_t)length;
    }
}

bool is_large_picture(const uint8_t *data, size_t size)
{
    gr_image_info info;
    return gr_image_probe(&info, data, size, &error) == 0 &&
           (int64_t)info.width * info.height > LARGE_PICTURE;
}
