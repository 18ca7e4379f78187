#include <grabar/file.h>

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP = 1 << 16 };

uint8_t *gr_bytes_extend(gr_bytes *bytes, size_t size, gr_error *err)
{
    size_t needed = size < SIZE_MAX - bytes->size ? bytes->size + size + 1 : SIZE_MAX;
    if (gr_reserve(&bytes->data, &bytes->capacity, needed, 1, err) < 0)
        return NULL;
    bytes->size += size;
    bytes->data[bytes->size] = 0;
    return bytes->data + bytes->size - size;
}

int gr_bytes_append(gr_bytes *bytes, const void *data, size_t size, gr_error *err)
{
    uint8_t *end = gr_bytes_extend(bytes, size, err);
    if (!end)
        return -1;
    if (size)
        memcpy(end, data, size);
    return 0;
}

void gr_bytes_free(gr_bytes *bytes)
{
    if (!bytes)
        return;
    free(bytes->data);
    *bytes = (gr_bytes){0};
}

char *gr_format(gr_error *err, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length >= 0)
        return text;
    gr_error_set(err, "out of memory");
    return NULL;
}

bool gr_has_extension(const char *path, const char *extension)
{
    size_t length = strlen(path), tail = strlen(extension);
    return length > tail && path[length - tail - 1] == '.' &&
           strcasecmp(path + length - tail, extension) == 0;
}

bool gr_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

int gr_make_folders(const char *path, gr_error *err)
{
    char *partial = gr_format(err, "%s/", path);
    if (!partial)
        return -1;
    int rc = 0;
    for (char *slash = partial; rc == 0 && (slash = strchr(slash + 1, '/'));) {
        struct stat status;
        *slash = 0;
        int code = mkdir(partial, 0777) < 0 ? errno : 0;
        if (code && !(stat(partial, &status) == 0 && S_ISDIR(status.st_mode)))
            rc = gr_fail(err, "cannot create the folder '%s': %s", partial, strerror(code));
        *slash = '/';
    }
    free(partial);
    return rc;
}

static int too_large(const char *path, size_t limit, gr_error *err)
{
    return gr_fail(err, "'%s' is larger than the limit of %.4g MiB", path, (double)limit / 0x1p20);
}

/* Returns the descriptor. */
static int open_within(const char *path, size_t limit, size_t *size, gr_error *err)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return gr_fail(err, "cannot open '%s': %s", path, strerror(errno));
    if (fstat(fd, &status) < 0)
        gr_error_set(err, "cannot read '%s': %s", path, strerror(errno));
    else if (S_ISDIR(status.st_mode))
        gr_error_set(err, "'%s' is a folder, not a file", path);
    else if ((*size = (size_t)status.st_size) > limit)
        too_large(path, limit, err);
    else
        return fd;
    close(fd);
    return -1;
}

static int read_to_end(gr_bytes *out, int fd, const char *path, size_t limit, gr_error *err)
{
    for (;;) {
        if (out->capacity - out->size < 2 &&
            gr_reserve(&out->data, &out->capacity, out->size + READ_STEP, 1, err) < 0)
            return -1;
        ssize_t got = read(fd, out->data + out->size, out->capacity - out->size - 1);
        if (got < 0 && errno != EINTR)
            return gr_fail(err, "cannot read '%s': %s", path, strerror(errno));
        out->size += (size_t)GR_MAX(got, 0);
        out->data[out->size] = 0;
        if (out->size > limit)
            return too_large(path, limit, err);
        if (got == 0)
            return 0;
    }
}

int gr_file_read(gr_bytes *out, const char *path, size_t limit, gr_error *err)
{
    *out = (gr_bytes){0};
    size_t size;
    int fd = open_within(path, limit, &size, err);
    if (fd < 0)
        return -1;
    int rc = gr_reserve(&out->data, &out->capacity, size + 2, 1, err);
    if (rc == 0)
        rc = read_to_end(out, fd, path, limit, err);
    close(fd);
    if (rc < 0)
        gr_bytes_free(out);
    return rc;
}

int gr_file_map(gr_mapping *out, const char *path, size_t limit, gr_error *err)
{
    *out = (gr_mapping){0};
    size_t size;
    int fd = open_within(path, limit, &size, err);
    if (fd < 0)
        return -1;
    /* A mapping cannot be empty. */
    const void *data = mmap(NULL, GR_MAX(size, 1), PROT_READ, MAP_PRIVATE, fd, 0);
    int code = errno;
    close(fd);
    if (data == MAP_FAILED)
        return gr_fail(err, "cannot map '%s': %s", path,
                       code == ENODEV ? "it is not a regular file" : strerror(code));
    *out = (gr_mapping){data, size};
    return 0;
}

void gr_file_unmap(gr_mapping *mapping)
{
    if (!mapping || !mapping->data)
        return;
    munmap((void *)mapping->data, GR_MAX(mapping->size, 1));
    *mapping = (gr_mapping){0};
}
