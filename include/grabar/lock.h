/* Keeping commands that write to one place apart. The system releases a lock when its process ends,
 * however that happens. On a file system without locks, every attempt succeeds. */
#ifndef GRABAR_LOCK_H
#define GRABAR_LOCK_H

#include <grabar/base.h>

/* A hidden file of numbered locks, which is there while someone has it open; {0} is closed. */
typedef struct {
    char *path;
    int fd;
} gr_locks;

/* Takes `path`, which is NULL if making it failed. The message gives only the cause. */
int gr_locks_open(gr_locks *locks, char *path, gr_error *err);
void gr_locks_close(gr_locks *locks);

typedef enum { GR_UNLOCKED, GR_SHARED, GR_EXCLUSIVE } gr_lock_mode;

/* False if another holds that lock, and still does two seconds later. */
bool gr_lock_try(const gr_locks *locks, uint32_t number, gr_lock_mode mode);
void gr_lock_wait(const gr_locks *locks, uint32_t number, gr_lock_mode mode);

/* Locks a file that is open for writing, until its last descriptor is closed. */
bool gr_lock_file(int fd);
/* Whether `path` leads to the file that is open as `fd`. */
bool gr_is_open_as(const char *path, int fd);

#endif
