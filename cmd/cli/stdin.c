/* Whether standard input is meant for a command whose options may be its whole input. That depends
 * on the kind of file that it is, and never on how soon it speaks. */
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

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
static bool is_archive_file(void)
{
    char head[HEAD];
    return S_ISREG(stdin_kind()) && memchr(head, 0, peek(head));
}

int gr_spare_stdin(const gr_cli *cli)
{
    struct pollfd input = {STDIN_FILENO, .events = POLLIN};
    if (is_pipe() && poll(&input, 1, 0) >= 0 && input.revents != POLLHUP)
        gr_note(cli, "the options are the whole input; to read standard input too, name -");
    return is_archive_file();
}

int gr_await_stdin(const gr_cli *cli, gr_error *err)
{
    if (!is_pipe())
        return is_archive_file();
    struct pollfd input = {STDIN_FILENO, .events = POLLIN};
    if (poll(&input, 1, PATIENCE_MS) == 0)
        gr_note(cli, "waiting for samples on standard input; " CURE);
    while (poll(&input, 1, -1) < 0 && errno == EINTR)
        continue;
    char head[HEAD];
    size_t size = peek(head);
    if (!size || (memchr(head, '\n', size) && !memchr(head, 0, size)))
        return gr_fail(err, "standard input %s: no samples came; " CURE,
                       size ? "brings text" : "is empty");
    return 1;
}
