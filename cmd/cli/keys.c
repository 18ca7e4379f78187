/* Reading whole lines leaves the terminal's settings alone, however the command ends. */
#include "keys.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

int gr_keys_open(gr_error *err)
{
    int keys = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return keys < 0 ? gr_fail(err, "there is no terminal to read keys from: %s", strerror(errno))
                    : keys;
}

bool gr_enter_pressed(int keys)
{
    char typed[256];
    ssize_t count = read(keys, typed, sizeof typed);
    return count > 0 && (memchr(typed, '\n', (size_t)count) || memchr(typed, '\r', (size_t)count));
}
