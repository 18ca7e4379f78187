/* Removing unfinished files when a signal ends the command. */
#include "cli.h"

#include <limits.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SCRATCH_FILES = 16 };

static struct {
    char path[PATH_MAX];
    ino_t inode; /* once the file is finished, its hidden name may be another command's */
} scratch[SCRATCH_FILES];
static volatile sig_atomic_t scratch_count;

static void remove_scratch(int number)
{
    struct stat status;
    for (int i = 0; i < scratch_count; i++)
        if (stat(scratch[i].path, &status) == 0 && status.st_ino == scratch[i].inode)
            unlink(scratch[i].path);
    signal(number, SIG_DFL);
    raise(number);
}

void gr_remove_on_interrupt(const char *path)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXCPU, SIGXFSZ};
    struct stat status;
    if (!path || scratch_count == SCRATCH_FILES || stat(path, &status) < 0)
        return;
    snprintf(scratch[scratch_count].path, PATH_MAX, "%s", path);
    scratch[scratch_count].inode = status.st_ino;
    scratch_count++;
    for (size_t i = 0; i < GR_COUNT(signals); i++)
        if (signal(signals[i], remove_scratch) == SIG_IGN)
            signal(signals[i], SIG_IGN); /* as under nohup */
}
