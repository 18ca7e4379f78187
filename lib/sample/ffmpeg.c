#include "ffmpeg.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

int gr_process_start(gr_process *process, const char *const *argv, int input, int output, int extra,
                     gr_error *err)
{
    *process = (gr_process){.log = memfd_create("log", MFD_CLOEXEC)};
    if (process->log < 0)
        return gr_fail(err, "cannot run %s: %s", argv[0], strerror(errno));
    const int given[] = {input, output, process->log, extra};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < (int)GR_COUNT(given); fd++) {
        if (given[fd] < 0)
            posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_adddup2(&actions, given[fd], fd);
    }
    int code = posix_spawnp(&process->pid, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (!code)
        return 0;
    close(process->log);
    *process = (gr_process){0};
    return gr_fail(err, "cannot run %s: %s; install ffmpeg", argv[0], strerror(code));
}

/* Up to version 5, ffmpeg exits with 0 though it could not write the end of its file. */
static const char *lost_end(const char *log)
{
    const char *found = strstr(log, "Error writing trailer");
    return found ? found : strstr(log, "Error closing file");
}

int gr_process_wait(gr_process *process, bool strict, gr_error *err)
{
    int status = 0, code;
    while ((code = waitpid(process->pid, &status, 0) < 0 ? errno : 0) == EINTR)
        continue;
    char head[512] = "", tail[4 * PATH_MAX] = "";
    off_t tail_start = GR_MAX(lseek(process->log, 0, SEEK_END) - (off_t)sizeof tail + 1, 0);
    bool complained = pread(process->log, head, sizeof head - 1, 0) > 0 &&
                      pread(process->log, tail, sizeof tail - 1, tail_start) > 0;
    close(process->log);
    *process = (gr_process){0};
    if (code)
        return gr_fail(err, "cannot tell how ffmpeg ended: %s", strerror(code));
    if (WIFSIGNALED(status))
        return gr_fail(err, "ffmpeg was ended by a signal: %s", strsignal(WTERMSIG(status)));
    const char *line = lost_end(tail);
    if (status == 0 && !line && !(strict && complained))
        return 0;
    /* Lines start like "[h264 @ 0x55d0c0] ". */
    if (!line)
        line = *head == '[' && strstr(head, "] ") ? strstr(head, "] ") + 2 : head;
    return gr_fail(err, "ffmpeg says: %.*s", complained ? (int)strcspn(line, "\n") : 7,
                   complained ? line : "nothing");
}

bool gr_process_has_complained(const gr_process *process)
{
    char first;
    return process->pid && pread(process->log, &first, 1, 0) > 0;
}

void gr_process_kill(gr_process *process)
{
    if (!process->pid)
        return;
    gr_error ignored;
    kill(process->pid, SIGKILL);
    gr_process_wait(process, false, &ignored);
}
