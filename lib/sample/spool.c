#include "spool.h"

#include <grabar/file.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20 }; /* the most that Linux grants by default */

int gr_read_at(int fd, void *data, size_t size, int64_t offset, gr_error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, (char *)data + done, size - done, offset + (int64_t)done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return gr_fail(err, "%s", got ? strerror(errno) : "the file ends early");
        done += (size_t)GR_MAX(got, 0);
    }
    return 0;
}

int64_t gr_read_up_to(int fd, void *data, size_t size, gr_error *err)
{
    size_t done = 0;
    for (ssize_t got = 1; got && done < size;) {
        got = read(fd, (char *)data + done, size - done);
        if (got < 0 && errno != EINTR)
            return gr_fail(err, "%s", strerror(errno));
        done += (size_t)GR_MAX(got, 0);
    }
    return (int64_t)done;
}

int gr_write_parts(int fd, struct iovec *parts, int count, gr_error *err)
{
    while (count) {
        ssize_t wrote = writev(fd, parts, count);
        if (wrote < 0 && errno != EINTR)
            return gr_fail(err, "%s", strerror(errno));
        size_t done = (size_t)GR_MAX(wrote, 0);
        for (; count && done >= parts->iov_len; parts++, count--)
            done -= parts->iov_len;
        if (count)
            *parts = (struct iovec){(char *)parts->iov_base + done, parts->iov_len - done};
    }
    return 0;
}

void gr_widen_pipe(int fd)
{
    fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
}

static const char *scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static int cannot_spool(gr_error *err)
{
    return gr_fail(err, "cannot write a temporary file in '%s': %s; set TMPDIR to another folder",
                   scratch_folder(), err->message);
}

int gr_spool_open(gr_error *err)
{
    char *path = gr_format(err, "%s/grabar-XXXXXX", scratch_folder());
    if (!path)
        return -1;
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    else
        gr_error_set(err, "%s", strerror(errno));
    free(path);
    return fd >= 0 ? fd : cannot_spool(err);
}

int gr_spool_append(int fd, const void *data, size_t size, gr_error *err)
{
    struct iovec part = {(void *)data, size};
    return gr_write_parts(fd, &part, 1, err) < 0 ? cannot_spool(err) : 0;
}
