/* Each lock is a byte of the file. Unlike flock(2), these reach other machines over NFS whatever
 * their kind, and unlike lockf(3) they outlast the closing of some other descriptor. */
#include <grabar/lock.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Everyone shares the first byte, so whoever can have it alone is the last to leave. */
enum { PRESENCE, FIRST_LOCK };
enum { ATTEMPTS = 16, GRACE_MS = 2000, PAUSE_MS = 20 };

static bool set_lock(int fd, int command, int64_t byte, gr_lock_mode mode)
{
    static const short types[] = {F_UNLCK, F_RDLCK, F_WRLCK};
    struct flock range = {.l_type = types[mode], .l_start = byte, .l_len = 1};
    while (fcntl(fd, command, &range) < 0)
        if (errno != EINTR)
            return errno != EAGAIN && errno != EACCES;
    return true;
}

/* A killed process keeps its locks until it has been torn down, and timeout(1) returns sooner. */
static bool try_lock(int fd, int64_t byte, gr_lock_mode mode)
{
    for (int waited = 0; !set_lock(fd, F_OFD_SETLK, byte, mode); waited += PAUSE_MS) {
        if (waited >= GRACE_MS)
            return false;
        poll(NULL, 0, PAUSE_MS);
    }
    return true;
}

bool gr_lock_file(int fd)
{
    return try_lock(fd, PRESENCE, GR_EXCLUSIVE);
}

bool gr_is_open_as(const char *path, int fd)
{
    struct stat named, opened;
    return stat(path, &named) == 0 && fstat(fd, &opened) == 0 && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino;
}

int gr_locks_open(gr_locks *locks, char *path, gr_error *err)
{
    *locks = (gr_locks){0};
    for (int attempt = 1; path; attempt++) {
        int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (fd < 0) {
            gr_error_set(err, "%s", strerror(errno));
            break;
        }
        set_lock(fd, F_OFD_SETLKW, PRESENCE, GR_SHARED);
        /* The last to leave may just have removed it. */
        if (gr_is_open_as(path, fd) || attempt == ATTEMPTS) {
            *locks = (gr_locks){path, fd};
            return 0;
        }
        close(fd);
    }
    free(path);
    return -1;
}

void gr_locks_close(gr_locks *locks)
{
    if (!locks->path)
        return;
    set_lock(locks->fd, F_OFD_SETLK, PRESENCE, GR_UNLOCKED);
    if (set_lock(locks->fd, F_OFD_SETLK, PRESENCE, GR_EXCLUSIVE) &&
        gr_is_open_as(locks->path, locks->fd))
        unlink(locks->path);
    close(locks->fd);
    free(locks->path);
    *locks = (gr_locks){0};
}

bool gr_lock_try(const gr_locks *locks, uint32_t number, gr_lock_mode mode)
{
    return try_lock(locks->fd, FIRST_LOCK + (int64_t)number, mode);
}

void gr_lock_wait(const gr_locks *locks, uint32_t number, gr_lock_mode mode)
{
    set_lock(locks->fd, F_OFD_SETLKW, FIRST_LOCK + (int64_t)number, mode);
}
