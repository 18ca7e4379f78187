/* Shared by the option parser, its help and its completion. */
#ifndef GRABAR_CLI_OPTIONS_H
#define GRABAR_CLI_OPTIONS_H

#include "cli.h"

#include <string.h>

/* Rows before the first heading of a table come under "Options". */
void gr_print_help(const gr_cli *cli, const gr_option *own, const gr_option *common);
void gr_print_actions(const char *command, const char *usage, const gr_action *actions);
/* `COMMAND --complete WORD...` says what the last word may become, for the scripts in packaging/.
 * The first line is "files" if a path fits and else "words". Each other line is a word, a tab and
 * its help. After "--option=", the words are values alone. */
static inline bool gr_is_completing(int argc, char **argv)
{
    return argc > 2 && !strcmp(argv[1], "--complete");
}

/* `words` ends with NULL. */
void gr_complete(const gr_cli *cli, const gr_option *own, const gr_option *common, char **words);
/* For a first word that names a command or an action. If the word to complete comes after it, this
 * swaps it with --complete, to run as usual, and gives false. Else it prints the first line. */
bool gr_start_completing_name(int argc, char **argv);
/* Prints a line if `word` starts with `typed`. */
void gr_offer(const char *typed, const char *word, const char *help);

/* A bare word that is no built-in model and no file is misuse. Gives that exit status, or 0. The
 * parser checks the value of each option that takes a MODEL. */
int gr_check_model_name(gr_cli *cli, const char *name);

/* The choices with `separator` between them. */
void gr_join_choices(char *out, size_t size, const char *const *choices, const char *separator);

static inline bool gr_in_range(const gr_option *option, double value)
{
    return (option->min == 0 && option->max == 0) || (value >= option->min && value <= option->max);
}

#endif
