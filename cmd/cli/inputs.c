/* Keeping reports from overwriting what a command reads. */
#include "cli.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool gr_is_within(const char *path, const char *place)
{
    char real[PATH_MAX];
    struct stat status;
    if (!place || stat(path, &status) < 0 || !S_ISREG(status.st_mode) || !realpath(path, real))
        return false;
    for (char *slash; (slash = strrchr(real, '/')); *slash = '\0')
        if (gr_same_file(real, place))
            return true;
    return false;
}

int gr_check_not_in(const char *path, const char *name, gr_error *err)
{
    return name ? gr_check_apart(&(gr_input){.names = &name, .name_count = 1}, path, false, err)
                : 0;
}

int gr_check_not_input(const char *path, const gr_cli *cli, const gr_io *io, gr_error *err)
{
    gr_input input = io->input;
    input.names = cli->operands;
    input.name_count = cli->operand_count;
    return gr_check_not_in(path, "/dev/stdin", err) < 0 ? -1
                                                        : gr_check_apart(&input, path, false, err);
}
