/* Files that appear whole or not at all. A destination has one hidden name, which its writer keeps
 * locked: so a second writer is refused, and the next one removes what a killed one left. */
#include "path.h"

#include <grabar/file.h>
#include <grabar/lock.h>

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ATTEMPTS = 16 };

char *gr_hidden_path(const char *path, const char *prefix, gr_error *err)
{
    const char *name = gr_base_name(path);
    size_t length = strlen(name), kept = GR_MIN(length, NAME_MAX - strlen(prefix));
    return gr_format(err, "%.*s%s%s", (int)(name - path), path, prefix, name + length - kept);
}

static int cannot_write(const char *path, gr_error *err)
{
    return gr_fail(err, "cannot write '%s': %s", path, strerror(errno ? errno : EIO));
}

int gr_refuse_busy(const char *path, gr_error *err)
{
    return gr_fail(err, "another command is writing '%s'", path);
}

static const char *folder_of(char copy[PATH_MAX], const char *path)
{
    snprintf(copy, PATH_MAX, "%s", path);
    return dirname(copy);
}

/* /dev/stdout may lead to a job's log, which must be neither replaced nor started again. */
static int standard_stream(const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
        for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
            if (gr_is_open_as(path, fd))
                return fd;
    return -1;
}

int gr_check_writable(const char *path, bool is_folder, gr_error *err)
{
    char place[PATH_MAX], copy[PATH_MAX];
    struct stat status;
    if (standard_stream(path) >= 0)
        return 0;
    if (!realpath(path, place))
        snprintf(place, sizeof place, "%s", path);
    if (!is_folder && stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        errno = EISDIR;
        return S_ISDIR(status.st_mode) || access(path, W_OK) < 0 ? cannot_write(path, err) : 0;
    }
    /* A folder's missing parents are made, and a file's are not. */
    for (bool up = !is_folder;
         up || (is_folder && access(place, F_OK) < 0 && errno == ENOENT && strcmp(place, ".") != 0);
         up = false)
        snprintf(place, sizeof place, "%s", folder_of(copy, place));
    return access(place, W_OK | X_OK) < 0 ? cannot_write(path, err) : 0;
}

/* Returns the descriptor. A file that was left is never reused: without locks, it may be in use. */
static int create_locked(const char *temporary, const char *path, gr_error *err)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        bool left = fd < 0 && errno == EEXIST;
        if (left)
            fd = open(temporary, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0 && left && errno == ENOENT)
            continue;
        if (fd < 0)
            return cannot_write(left ? temporary : path, err);
        bool locked = gr_lock_file(fd), ours = locked && gr_is_open_as(temporary, fd);
        if (ours && !left)
            return fd;
        int rc = ours && unlink(temporary) < 0 ? cannot_write(path, err) : 0;
        close(fd);
        if (rc < 0)
            return -1;
        if (!locked)
            break;
    }
    return gr_refuse_busy(path, err);
}

static int open_in_place(const char *path, int standard, gr_error *err)
{
    int fd = standard < 0 ? open(path, O_WRONLY | O_CLOEXEC) : fcntl(standard, F_DUPFD_CLOEXEC, 0);
    return fd < 0 ? cannot_write(path, err) : fd;
}

int gr_atomic_open(gr_atomic *file, const char *path, gr_error *err)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    int standard = exists ? standard_stream(path) : -1, fd = -1;
    bool in_place = exists && (!S_ISREG(status.st_mode) || standard >= 0);
    /* Replace what a symbolic link leads to, not the link. */
    *file = (gr_atomic){.path = exists && !in_place ? realpath(path, NULL) : NULL};
    if (!file->path && !(file->path = gr_format(err, "%s", path)))
        return -1;
    if (in_place)
        fd = open_in_place(path, standard, err);
    else if ((file->temporary = gr_hidden_path(file->path, ".part-", err)))
        fd = create_locked(file->temporary, path, err);
    if (fd >= 0 && (file->stream = fdopen(fd, "w")))
        return 0;
    if (fd >= 0) {
        cannot_write(path, err);
        close(fd);
    }
    gr_atomic_discard(file);
    return -1;
}

int gr_stream_check(FILE *stream)
{
    if (fflush(stream) != 0 || ferror(stream))
        return -1;
    /* NFS reports a full disk when any descriptor is closed; the stream's own holds the lock. */
    int copy = fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0);
    return copy < 0 ? 0 : close(copy);
}

int gr_atomic_flush(gr_atomic *file, gr_sync sync, gr_error *err)
{
    if (gr_stream_check(file->stream) < 0 ||
        (sync == GR_SYNC && file->temporary && fsync(fileno(file->stream)) < 0))
        return cannot_write(file->path, err);
    return 0;
}

/* Not every file system can, and the file is whole either way. */
static void sync_name(const char *path)
{
    char copy[PATH_MAX];
    int fd = open(folder_of(copy, path), O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

static int give_name(const gr_atomic *file, gr_sync sync, gr_error *err)
{
    if (!gr_is_open_as(file->temporary, fileno(file->stream)))
        return gr_fail(err, "cannot write '%s': another command has removed '%s'", file->path,
                       file->temporary);
    if (rename(file->temporary, file->path) < 0)
        return cannot_write(file->path, err);
    if (sync == GR_SYNC)
        sync_name(file->path);
    return 0;
}

int gr_atomic_commit(gr_atomic *file, gr_sync sync, gr_error *err)
{
    if (!file->stream)
        return 0;
    int rc = gr_atomic_flush(file, sync, err);
    if (rc == 0 && file->temporary)
        rc = give_name(file, sync, err);
    gr_atomic_discard(file);
    return rc;
}

void gr_atomic_discard(gr_atomic *file)
{
    if (file->stream && file->temporary && gr_is_open_as(file->temporary, fileno(file->stream)))
        unlink(file->temporary);
    if (file->stream)
        fclose(file->stream);
    free(file->temporary);
    free(file->path);
    *file = (gr_atomic){0};
}

int gr_file_write(const char *path, const void *data, size_t size, gr_sync sync, gr_error *err)
{
    gr_atomic file;
    if (gr_atomic_open(&file, path, err) < 0)
        return -1;
    if (size)
        fwrite(data, 1, size, file.stream);
    return gr_atomic_commit(&file, sync, err);
}

#define OUTDATED ".outdated-"

/* The mark has the file's time, so it does not pass to another file that takes the name. */
static bool make_mark(const char *mark, const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && close(open(mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0666)) == 0 &&
           utimensat(AT_FDCWD, mark, (struct timespec[]){file.st_mtim, file.st_mtim}, 0) == 0;
}

int gr_set_outdated(const char *path, bool outdated, gr_error *err)
{
    char *mark = gr_hidden_path(path, OUTDATED, err);
    if (!mark)
        return -1;
    bool done = outdated ? make_mark(mark, path) : access(mark, F_OK) < 0 || unlink(mark) == 0;
    int rc = done ? 0 : cannot_write(path, err);
    free(mark);
    return rc;
}

bool gr_is_outdated(const char *path)
{
    gr_error ignored;
    struct stat file, marked;
    char *mark = gr_hidden_path(path, OUTDATED, &ignored);
    bool found = mark && stat(mark, &marked) == 0 && stat(path, &file) == 0 &&
                 marked.st_mtim.tv_sec == file.st_mtim.tv_sec &&
                 marked.st_mtim.tv_nsec == file.st_mtim.tv_nsec;
    free(mark);
    return found;
}
