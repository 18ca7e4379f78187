#include "prop_files.h"

#include <grabar/file.h>
#include <grabar/render.h>

#include <stdlib.h>
#include <string.h>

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
