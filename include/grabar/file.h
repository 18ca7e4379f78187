/* Byte buffers, whole-file reading, and files that appear whole or not at all. */
#ifndef GRABAR_FILE_H
#define GRABAR_FILE_H

#include <grabar/base.h>

#include <stdio.h>

/* A growable buffer; {0} is empty. The functions here leave a NUL after the last byte. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
} gr_bytes;

/* Grows the buffer by `size` uninitialised bytes and returns the first of them. */
uint8_t *gr_bytes_extend(gr_bytes *bytes, size_t size, gr_error *err);
int gr_bytes_append(gr_bytes *bytes, const void *data, size_t size, gr_error *err);
void gr_bytes_free(gr_bytes *bytes);

/* A formatted string; release it with free(). */
char *gr_format(gr_error *err, const char *format, ...) GR_PRINTF(2, 3);
/* Whether the path ends in "." and `extension`, in any letter case. */
bool gr_has_extension(const char *path, const char *extension);
/* Whether both paths exist and lead to one file. */
bool gr_same_file(const char *a, const char *b);
/* Creates a folder and its missing parents. */
int gr_make_folders(const char *path, gr_error *err);

/* Reads a whole file, or a named pipe, of at most `limit` bytes. Leaves *out empty on failure. */
int gr_file_read(gr_bytes *out, const char *path, size_t limit, gr_error *err);

/* A read-only view of a regular file of at most `limit` bytes. */
typedef struct {
    const uint8_t *data;
    size_t size;
} gr_mapping;

int gr_file_map(gr_mapping *out, const char *path, size_t limit, gr_error *err);
void gr_file_unmap(gr_mapping *mapping);

/* GR_SYNC waits for the disk, so that the file also survives a power cut. */
typedef enum { GR_NO_SYNC, GR_SYNC } gr_sync;

/* A file written under a hidden name beside its destination, then renamed. A destination that is
 * not a regular file, such as /dev/stdout or a named pipe, is written in place. Opening fails while
 * anyone else has that destination open. */
typedef struct {
    FILE *stream;
    char *path;
    char *temporary; /* keeps the extension; NULL when writing in place */
} gr_atomic;

int gr_atomic_open(gr_atomic *file, const char *path, gr_error *err);
/* Optional: all that can fail for want of room, so that several files can change together. */
int gr_atomic_flush(gr_atomic *file, gr_sync sync, gr_error *err);
/* Both release *file, and do nothing to an empty one. A commit reports any failed write. */
int gr_atomic_commit(gr_atomic *file, gr_sync sync, gr_error *err);
void gr_atomic_discard(gr_atomic *file);

/* Writes a whole file atomically. */
int gr_file_write(const char *path, const void *data, size_t size, gr_sync sync, gr_error *err);
/* Fails if that file or folder could not be written; call it before long work. Touches nothing. */
int gr_check_writable(const char *path, bool is_folder, gr_error *err);
/* Flushes a stream, and gives -1 with errno set if anything written to it was lost. */
int gr_stream_check(FILE *stream);
int gr_refuse_busy(const char *path, gr_error *err);

/* `path` with a prefix before its name; release it with free(). */
char *gr_hidden_path(const char *path, const char *prefix, gr_error *err);
/* A hidden mark on a file that a run has set out to replace. It outlasts an interruption, so that
 * the run which resumes the work does not take the old file for its result. */
int gr_set_outdated(const char *path, bool outdated, gr_error *err);
bool gr_is_outdated(const char *path);

#endif
