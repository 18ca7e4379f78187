/* Whether standard input is meant for a command whose options may be its whole input. A script's
 * may be a pipe that never speaks, as under ssh, or the list of a `while read` loop, so nothing is
 * taken from it. */
#include "cli.h"

#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define STDIN_PATH "/proc/self/fd/0"
#define CURE "if none are meant to, add </dev/null"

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

static mode_t stdin_kind(void)
{
    struct stat status;
    return fstat(STDIN_FILENO, &status) == 0 ? status.st_mode : 0;
}

static bool is_pipe(void)
{
    return S_ISFIFO(stdin_kind()) || S_ISSOCK(stdin_kind());
}

/* Archives hold zero bytes; a script, or the list of a `while read` loop, does not. */
static bool is_archive(void)
{
    char head[HEAD];
    return (is_pipe() || S_ISREG(stdin_kind())) && memchr(head, 0, peek(head));
}

/* As it is in a shell's pipeline, however slow the command before this one may be. */
static bool is_a_standard_output(void)
{
    glob_t outputs = {0};
    bool found = false;
    if (S_ISFIFO(stdin_kind()) && glob("/proc/[0-9]*/fd/1", GLOB_NOSORT, NULL, &outputs) == 0)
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

static bool speaks_within(int milliseconds)
{
    return poll(&(struct pollfd){STDIN_FILENO, .events = POLLIN}, 1, milliseconds) > 0;
}

/* The pause also lets a command that was started with this one take up its end of the pipe. */
static void await_command(const gr_cli *cli)
{
    if (speaks_within(PATIENCE_MS) || !is_a_standard_output())
        return;
    gr_note(cli, "waiting for samples on standard input; " CURE);
    speaks_within(-1);
}

int gr_spare_stdin(void)
{
    return !is_pipe() && is_archive();
}

int gr_welcome_stdin(const gr_cli *cli)
{
    if (S_ISFIFO(stdin_kind()) && !is_inherited())
        await_command(cli);
    return is_archive();
}

int gr_await_stdin(const gr_cli *cli, gr_error *err)
{
    if (!is_pipe())
        return is_archive();
    await_command(cli);
    if (!speaks_within(0)) {
        gr_note(cli, "standard input is silent, and is left alone; name - to wait for it");
        return 0;
    }
    /* What was given to this very command must be samples, or its writer's failure is missed. */
    if (is_archive())
        return 1;
    return is_inherited() ? 0 : gr_fail(err, "no samples came on standard input; " CURE);
}
