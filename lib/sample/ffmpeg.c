#include "ffmpeg.h"

#include <errno.h>
#include <fcntl.h>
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

int gr_process_wait(gr_process *process, bool strict, gr_error *err)
{
    int status = 0;
    while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    char log[512] = "";
    bool complained = pread(process->log, log, sizeof log - 1, 0) > 0;
    close(process->log);
    *process = (gr_process){0};
    if (status == 0 && !(strict && complained))
        return 0;
    /* Lines start like "[h264 @ 0x55d0c0] ". */
    const char *line = *log == '[' && strstr(log, "] ") ? strstr(log, "] ") + 2 : log;
    return gr_fail(err, "ffmpeg says: %.*s", complained ? (int)strcspn(line, "\n") : 7,
                   complained ? line : "nothing");
}

void gr_process_kill(gr_process *process)
{
    if (!process->pid)
        return;
    gr_error ignored;
    kill(process->pid, SIGKILL);
    gr_process_wait(process, false, &ignored);
}
