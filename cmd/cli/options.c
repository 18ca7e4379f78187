#include "options.h"

#include <grabar/assets.h>

#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_THREADS = 1024, MAX_WORD = 64, TABLES = 2 };

typedef struct {
    gr_cli *cli;
    const gr_option *tables[TABLES];
    char **next; /* the arguments not yet read; ends with NULL */
} parser;

/* Edits between two words, with a swap of neighbours as one. */
static int distance(const char *a, const char *b)
{
    int rows = (int)strnlen(a, MAX_WORD), columns = (int)strnlen(b, MAX_WORD);
    int d[MAX_WORD + 1][MAX_WORD + 1] = {0};
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            int best = i + j;
            if (i && j)
                best = GR_MIN(GR_MIN(d[i - 1][j], d[i][j - 1]) + 1,
                              d[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = GR_MIN(best, d[i - 2][j - 2] + 1);
            d[i][j] = best;
        }
    }
    return d[rows][columns];
}

const char *gr_closer(const char *typed, const char *best, const char *candidate)
{
    size_t length = strlen(typed);
    int edits = distance(typed, candidate);
    bool near = edits <= (length > 4 ? 2 : 1) || (length > 2 && !strncmp(typed, candidate, length));
    return near && (!best || edits < distance(typed, best)) ? candidate : best;
}

/* One idea has these two names among the commands, so each takes the other's too. */
static const char *twin_of(const char *name)
{
    static const char *const twins[] = {"by",   "group-by",     "csv",   "per-sample",
                                        "list", "list-objects", "names", "class-names"};
    for (size_t i = 0; i < GR_COUNT(twins); i++)
        if (!strcmp(name, twins[i]))
            return twins[i ^ 1];
    return name;
}

static const gr_option *find_option(const parser *p, char letter, const char *name)
{
    const char *guess = NULL;
    for (size_t t = 0; t < TABLES; t++) {
        for (const gr_option *o = p->tables[t]; o->help; o++) {
            if (!o->name)
                continue;
            if (letter ? o->letter == letter
                       : !strcmp(o->name, name) || !strcmp(o->name, twin_of(name)))
                return o;
            guess = gr_closer(name, guess, o->name);
        }
    }
    const char *dashes = letter ? "-" : "--";
    if (guess)
        gr_misuse(p->cli, "unknown option '%s%s'; did you mean '--%s'?", dashes, name, guess);
    else
        gr_misuse(p->cli, "unknown option '%s%s'; see --help", dashes, name);
    return NULL;
}

static int set_seed(gr_cli *cli, const gr_option *o, const char *text)
{
    errno = 0;
    *o->seed = strtoull(text, NULL, 10);
    if (errno || text[strspn(text, "0123456789")])
        return gr_misuse(cli, "--%s takes a whole number from 0, not '%s'", o->name, text);
    return 0;
}

static int set_number(gr_cli *cli, const gr_option *o, const char *text)
{
    char *end;
    double value = strtod(text, &end);
    const char *kind = o->integer ? "a whole number" : "a number";
    if (*end || !isfinite(value) || (o->integer && value != floor(value)))
        return gr_misuse(cli, "--%s takes %s, not '%s'", o->name, kind, text);
    if (!gr_in_range(o, value))
        return gr_misuse(cli, "--%s takes %s from %.10g to %.10g, not '%s'", o->name, kind, o->min,
                         o->max, text);
    if (fabs(value) > (o->integer ? (double)INT_MAX : FLT_MAX))
        return gr_misuse(cli, "--%s: '%s' is too large", o->name, text);
    if (o->integer)
        *o->integer = (int)value;
    else if (o->real)
        *o->real = (float)value;
    else
        *o->precise = value;
    return 0;
}

bool gr_parse_size(const char *text, int least, int most, int *width, int *height)
{
    char *end;
    long across = strtol(text, &end, 10), down = across;
    if (*end == 'x' || *end == 'X')
        down = strtol(end + 1, &end, 10);
    *width = (int)across;
    *height = (int)down;
    return !*end && GR_MIN(across, down) >= least && GR_MAX(across, down) <= most;
}

int gr_check_model_name(gr_cli *cli, const char *name)
{
    gr_error err;
    char *path = gr_model_path(name, &err);
    int status = path || strpbrk(name, "/.") ? 0 : gr_misuse(cli, "%s", err.message);
    free(path);
    return status;
}

static int set_text(gr_cli *cli, const gr_option *o, const char *text)
{
    int choice = 0;
    while (o->choices && o->choices[choice] && strcmp(o->choices[choice], text) != 0)
        choice++;
    if (o->choices && !o->choices[choice]) {
        char choices[512];
        gr_join_choices(choices, sizeof choices, o->choices, ", ");
        return gr_misuse(cli, "--%s takes one of %s; not '%s'", o->name, choices, text);
    }
    if (o->value && !strcmp(o->value, "MODEL") && gr_check_model_name(cli, text))
        return cli->status;
    if (o->choice)
        *o->choice = choice;
    else if (o->text)
        *o->text = text;
    else if (o->list->count < (int)GR_COUNT(o->list->items))
        o->list->items[o->list->count++] = text;
    else
        return gr_misuse(cli, "--%s is given more than %d times", o->name, o->list->count);
    return 0;
}

/* `attached` is the value written in the same argument, or NULL. */
static int take_option(parser *p, const gr_option *o, const char *attached)
{
    if (o->given)
        *o->given = true;
    if (o->flag) {
        *o->flag = true;
        return attached ? gr_misuse(p->cli, "--%s takes no value", o->name) : 0;
    }
    const char *text = attached;
    if (!text && *p->next && strncmp(*p->next, "--", 2) != 0)
        text = *p->next++;
    if (!text || !*text)
        return gr_misuse(p->cli, "--%s needs a value", o->name);
    if (o->seed)
        return set_seed(p->cli, o, text);
    if (o->integer || o->real || o->precise)
        return set_number(p->cli, o, text);
    return set_text(p->cli, o, text);
}

static int take_long(parser *p, const char *word)
{
    char name[MAX_WORD];
    size_t length = strcspn(word, "=");
    snprintf(name, sizeof name, "%.*s", (int)length, word);
    const gr_option *o = find_option(p, 0, name);
    return o ? take_option(p, o, word[length] ? word + length + 1 : NULL) : GR_EXIT_MISUSE;
}

static int take_letters(parser *p, const char *word)
{
    for (const char *at = word; *at; at++) {
        const gr_option *o = find_option(p, *at, word);
        if (!o)
            return GR_EXIT_MISUSE;
        if (!o->flag)
            return take_option(p, o, at[1] ? at + 1 : NULL);
        take_option(p, o, NULL);
    }
    return 0;
}

static bool is_asked(char **argv, const char *word)
{
    while (*++argv && strcmp(*argv, "--") != 0)
        if (!strcmp(*argv, word))
            return true;
    return false;
}

static int take_arguments(parser *p, char **operands)
{
    gr_cli *cli = p->cli;
    cli->operands = (const char *const *)operands;
    for (bool options_ended = false; *p->next;) {
        char *word = *p->next++;
        if (options_ended || word[0] != '-' || !word[1])
            operands[cli->operand_count++] = word;
        else if (!strcmp(word, "--"))
            options_ended = true;
        else if (word[1] == '-' ? take_long(p, word + 2) : take_letters(p, word + 1))
            return GR_EXIT_MISUSE;
    }
    if (cli->no_operands && cli->operand_count)
        return gr_misuse(cli, "unexpected argument '%s'; see --help", operands[0]);
    return 0;
}

static int check_isa(gr_cli *cli)
{
    const char *limit = getenv("GRABAR_ISA"), *names[GR_ISA_COUNT + 1] = {0};
    bool known = !limit || !*limit;
    for (gr_isa isa = GR_PORTABLE; !known && isa < GR_ISA_COUNT; isa++)
        known = !strcasecmp(limit, names[isa] = gr_isa_name(isa));
    if (known)
        return 0;
    char choices[MAX_WORD];
    gr_join_choices(choices, sizeof choices, names, ", ");
    return gr_misuse(cli, "GRABAR_ISA takes one of %s; not '%s'", choices, limit);
}

static void print_version(const char *name)
{
    printf("grabar-%.*s %s\n", (int)strcspn(name, " "), name, GR_VERSION);
}

bool gr_parse(gr_cli *cli, int argc, char **argv, const gr_option *options)
{
    /* A closed pipe downstream ends the command quietly, even if its parent ignores the signal. */
    signal(SIGPIPE, SIG_DFL);
    signal(SIGCHLD, SIG_DFL); /* else a child's failure cannot be seen */
    /* A closed standard stream stays unusable, but no file of ours may take its number. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    bool unused;
    const gr_option common[] = {
        GR_HEADING("General"),
        GR_INT('j', "threads", &cli->threads, "how many threads (default: all the cores)", .min = 1,
               .max = MAX_THREADS),
        GR_FLAG('q', "quiet", &cli->quiet, "show no progress or notes"),
        GR_FLAG('h', "help", &unused, "show this help"),
        GR_FLAG(0, "version", &unused, "show the version"),
        GR_END,
    };
    argv[argc] = NULL;
    if (gr_is_completing(argc, argv)) {
        gr_complete(cli, options, common, argv + 2);
    } else if (is_asked(argv, "--help") || is_asked(argv, "-h")) {
        gr_print_help(cli, options, common);
    } else if (is_asked(argv, "--version")) {
        print_version(cli->name);
    } else {
        cli->threads = gr_cpu_count();
        parser p = {.cli = cli, .tables = {options, common}, .next = argv + 1};
        return take_arguments(&p, argv + 1) == 0 && check_isa(cli) == 0;
    }
    gr_finish(cli, 0, NULL);
    return false;
}

int gr_run_action(const char *command, const char *usage, const gr_action *actions, int argc,
                  char **argv)
{
    gr_cli cli = {.name = command};
    if (gr_is_completing(argc, argv) && gr_start_completing_name(argc, argv)) {
        for (const gr_action *action = actions; action->name; action++)
            gr_offer(argv[2], action->name, action->summary);
        return gr_finish(&cli, 0, NULL);
    }
    const char *word = argc > 1 ? argv[1] : "", *guess = NULL;
    for (const gr_action *action = actions; action->name; action++) {
        guess = gr_closer(word, guess, action->name);
        if (strcmp(word, action->name) != 0)
            continue;
        char name[MAX_WORD];
        snprintf(name, sizeof name, "%s %s", command, word);
        gr_cli own = {
            .name = name, .usage = usage, .summary = action->summary, .examples = action->examples};
        return action->run(&own, argc - 1, argv + 1);
    }
    if (is_asked(argv, "--help") || is_asked(argv, "-h"))
        gr_print_actions(command, usage, actions);
    else if (is_asked(argv, "--version"))
        print_version(command);
    else if (guess)
        gr_misuse(&cli, "unknown action '%s'; did you mean '%s'?", word, guess);
    else
        gr_misuse(&cli, "the first argument names an action, such as %s; see --help",
                  actions->name);
    return gr_finish(&cli, 0, NULL);
}
