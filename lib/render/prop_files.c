#include "prop_files.h"

#include "base/path.h"

#include <grabar/file.h>
#include <grabar/render.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    struct aiFile callbacks; /* first, so that its address is the whole's */
    gr_mapping mapping;
    size_t skipped, position;
} open_file;

static size_t size_of(struct aiFile *handle)
{
    const open_file *file = (open_file *)handle;
    return file->mapping.size - file->skipped;
}

static size_t tell(struct aiFile *handle)
{
    return ((open_file *)handle)->position;
}

static size_t read_items(struct aiFile *handle, char *to, size_t size, size_t count)
{
    open_file *file = (open_file *)handle;
    count = size ? GR_MIN(count, (size_of(handle) - file->position) / size) : 0;
    if (count)
        memcpy(to, file->mapping.data + file->skipped + file->position, size * count);
    file->position += size * count;
    return count;
}

static enum aiReturn seek(struct aiFile *handle, size_t offset, enum aiOrigin origin)
{
    size_t position = offset + (origin == aiOrigin_CUR   ? tell(handle)
                                : origin == aiOrigin_END ? size_of(handle)
                                                         : 0);
    if (position > size_of(handle))
        return aiReturn_FAILURE;
    ((open_file *)handle)->position = position;
    return aiReturn_SUCCESS;
}

static struct aiFile *open_for_reading(struct aiFileIO *io, const char *path, const char *mode)
{
    (void)mode;
    gr_error *err = (gr_error *)io->UserData;
    open_file *file = gr_alloc(1, sizeof *file, err);
    if (!file || gr_file_map(&file->mapping, path, GR_MAX_MESH_BYTES, err) < 0) {
        free(file);
        return NULL;
    }
    file->callbacks = (struct aiFile){
        .ReadProc = read_items, .TellProc = tell, .FileSizeProc = size_of, .SeekProc = seek};
    if (file->mapping.size >= 3 && !memcmp(file->mapping.data, "\xef\xbb\xbf", 3) &&
        !gr_has_extension(path, "bin"))
        file->skipped = 3;
    return &file->callbacks;
}

static void close_file(struct aiFileIO *io, struct aiFile *handle)
{
    (void)io;
    gr_file_unmap(&((open_file *)handle)->mapping);
    free(handle);
}

struct aiFileIO gr_prop_files(gr_error *err)
{
    return (struct aiFileIO){open_for_reading, close_file, (char *)err};
}

/* A name often has Windows's separators, or a blank after it. */
char *gr_path_beside(const char *path, const char *name, gr_error *err)
{
    int folder = name[0] == '/' ? 0 : (int)(gr_base_name(path) - path);
    int length = (int)strlen(name);
    while (length && isspace((unsigned char)name[length - 1]))
        length--;
    char *joined = gr_format(err, "%.*s%.*s", folder, path, length, name);
    for (char *at = joined ? joined + folder : NULL; at && (at = strchr(at, '\\'));)
        *at = '/';
    return joined;
}

/* glTF names files by URI, in which a space is %20. */
static void unescape(char *path)
{
    for (char *at = path; (at = strchr(at, '%')); at++)
        if (isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *at = (char)strtol((char[]){at[1], at[2], 0}, NULL, 16);
            memmove(at + 1, at + 3, strlen(at + 3) + 1);
        }
}

int gr_texture_beside(gr_image *out, const char *path, const char *name, gr_error *err)
{
    gr_bytes file;
    char *joined = gr_path_beside(path, name, err);
    if (joined && access(joined, F_OK) < 0)
        unescape(joined);
    int status = joined ? gr_file_read(&file, joined, GR_MAX_MESH_BYTES, err) : -1;
    free(joined);
    if (status < 0)
        return -1;
    status = gr_image_decode(out, file.data, file.size, 3, err);
    gr_bytes_free(&file);
    return status < 0 ? gr_wrap(err, "texture '%s'", name) : 0;
}
