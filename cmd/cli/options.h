/* Shared by the option parser and its help. */
#ifndef GRABAR_CLI_OPTIONS_H
#define GRABAR_CLI_OPTIONS_H

#include "cli.h"

/* Rows before the first heading of a table come under "Options". */
void gr_print_help(const gr_cli *cli, const gr_option *own, const gr_option *common);
void gr_print_actions(const char *command, const char *usage, const gr_action *actions);
/* The choices with `separator` between them. */
void gr_join_choices(char *out, size_t size, const char *const *choices, const char *separator);

static inline bool gr_in_range(const gr_option *option, double value)
{
    return (option->min == 0 && option->max == 0) || (value >= option->min && value <= option->max);
}

#endif
