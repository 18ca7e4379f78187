#include "options.h"

#include <grabar/text.h>

#include <inttypes.h>
#include <string.h>

enum { HELP_COLUMN = 28, LINE_WIDTH = 80 };

void gr_join_choices(char *out, size_t size, const char *const *choices, const char *separator)
{
    for (*out = '\0'; *choices; choices++)
        gr_list_add(out, size, separator, "%s", *choices);
}

static int print_spelling(const gr_option *o)
{
    char value[256] = "";
    if (o->value)
        snprintf(value, sizeof value, "%s", o->value);
    else if (o->choices)
        gr_join_choices(value, sizeof value, o->choices, "|");
    else if (!o->flag)
        snprintf(value, sizeof value, "%s", o->text || o->list ? "TEXT" : "N");
    int width = o->letter ? printf("  -%c, ", o->letter) : printf("      ");
    return width + printf("--%s%s%s", o->name, *value ? " " : "", value);
}

static void describe(char *out, size_t size, const gr_option *o)
{
    char number[32];
    const char *preset = o->text ? *o->text : NULL;
    if (o->choice && *o->choice >= 0)
        preset = o->choices[*o->choice];
    if (o->seed) {
        snprintf(number, sizeof number, "%" PRIu64, *o->seed);
        preset = number;
    } else if (o->integer || o->real || o->precise) {
        double value = o->integer ? *o->integer : o->real ? (double)*o->real : *o->precise;
        snprintf(number, sizeof number, "%.*g", o->integer ? 10 : 6, value);
        preset = gr_in_range(o, value) ? number : NULL;
    }
    if (preset)
        snprintf(out, size, "%s (default: %s)", o->help, preset);
    else
        snprintf(out, size, "%s%s", o->help, o->list ? " (repeatable)" : "");
}

static void print_option(const gr_option *o)
{
    char text[1024];
    describe(text, sizeof text, o);
    int column = print_spelling(o);
    bool fresh_line = column >= HELP_COLUMN - 1;
    for (const char *word = text; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (fresh_line || column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        fresh_line = false;
        column += printf("%*s%.*s", GR_MAX(HELP_COLUMN - column, 1), "", length, word);
        word += length;
    }
    putchar('\n');
}

static void print_options(const gr_option *options)
{
    if (options->name)
        puts("\nOptions:");
    for (const gr_option *o = options; o->help; o++) {
        if (o->name)
            print_option(o);
        else
            printf("\n%s:\n", o->help);
    }
}

static void print_lines(const char *indent, const char *text)
{
    while (*text) {
        int length = (int)strcspn(text, "\n");
        printf("%s%.*s\n", indent, length, text);
        text += length + (text[length] != 0);
    }
}

void gr_print_actions(const char *command, const char *usage, const gr_action *actions)
{
    printf("Usage: grabar-%s ACTION %s\n\nActions:\n", command, usage);
    for (const gr_action *action = actions; action->name; action++)
        printf("  %-9s %s\n", action->name, action->summary);
    puts("\nExamples:");
    for (const gr_action *action = actions; action->name; action++)
        print_lines("  ", action->examples);
    printf("\nSee grabar-%s ACTION --help, and grabar-%s(1).\n", command, command);
}

void gr_print_help(const gr_cli *cli, const gr_option *own, const gr_option *common)
{
    printf("Usage: grabar-%s %s\n\n", cli->name, cli->usage);
    print_lines("", cli->summary);
    print_options(own);
    print_options(common);
    puts("\nExamples:");
    print_lines("  ", cli->examples);
    printf("\nSee grabar-%.*s(1) and grabar(1).\n", (int)strcspn(cli->name, " "), cli->name);
}
