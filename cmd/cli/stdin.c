/* Whether standard input is meant for a command. A script's may be a pipe that never speaks, as
 * under ssh, or the list of a `while read` loop, so nothing is taken from it. */
#include "cli.h"

#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define STDIN_PATH "/proc/self/fd/0"

enum { MAGIC_AT = 257, HEAD = MAGIC_AT + sizeof "ustar", PATIENCE_MS = 2000 };

/* Copies the first bytes of a file, a socket or a pipe, and returns how many there are now. */
static size_t peek(char head[HEAD])
{
    int copy[2];
    ssize_t size = pread(STDIN_FILENO, head, HEAD, 0);
    if (size < 0)
        size = recv(STDIN_FILENO, head, HEAD, MSG_PEEK | MSG_DONTWAIT);
    if (size < 0 && pipe2(copy, O_CLOEXEC | O_NONBLOCK) == 0) {
        if (tee(STDIN_FILENO, copy[1], HEAD, SPLICE_F_NONBLOCK) > 0)
            size = read(copy[0], head, HEAD);
        close(copy[0]);
        close(copy[1]);
    }
    return (size_t)GR_MAX(size, 0);
}

bool gr_tar_is_waiting(void)
{
    char head[HEAD];
    return peek(head) == HEAD && !memcmp(head + MAGIC_AT, "ustar", strlen("ustar"));
}

/* As it is in a shell's pipeline, however slow the command before this one may be. */
static bool is_a_standard_output(void)
{
    glob_t outputs = {0};
    bool found = false;
    if (glob("/proc/[0-9]*/fd/1", GLOB_NOSORT, NULL, &outputs) == 0)
        for (size_t i = 0; i < outputs.gl_pathc && !found; i++)
            found = gr_same_file(outputs.gl_pathv[i], STDIN_PATH);
    globfree(&outputs);
    return found;
}

static bool is_inherited(void)
{
    char parents[32];
    snprintf(parents, sizeof parents, "/proc/%d/fd/0", (int)getppid());
    return gr_same_file(parents, STDIN_PATH);
}

bool gr_stdin_brings_samples(const gr_cli *cli)
{
    struct stat status;
    if (fstat(STDIN_FILENO, &status) < 0 || S_ISCHR(status.st_mode))
        return false;
    struct pollfd input = {STDIN_FILENO, .events = POLLIN};
    if (poll(&input, 1, PATIENCE_MS) == 0) {
        bool piped = S_ISFIFO(status.st_mode) && is_a_standard_output();
        gr_note(cli, piped ? "waiting for samples on standard input"
                           : "standard input is silent, and is left alone; name - to wait for it");
        if (!piped)
            return false;
        poll(&input, 1, -1);
    }
    /* Archives hold zero bytes, and a list does not. Whatever was given to this very command is
     * read, so that its writer's failure is not missed. */
    char head[HEAD];
    size_t size = peek(head);
    return memchr(head, 0, size) || !is_inherited();
}
