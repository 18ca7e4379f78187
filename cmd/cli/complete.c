/* Completion from the option tables. The name of a value in --help says what fits there. */
#include "options.h"

#include <grabar/assets.h>
#include <grabar/synth.h>

/* Weak, so that completion draws no code or library into a command that has no use for it. */
#pragma weak gr_built_in_objects
#pragma weak gr_layer_name
#pragma weak gr_synth_family

enum { MAX_WORD = 256 };

void gr_offer(const char *typed, const char *word, const char *help)
{
    if (!strncmp(word, typed, strlen(typed)))
        printf("%s\t%.*s\n", word, (int)strcspn(help, "\n"), help);
}

/* As the next item of a list with commas. */
static void offer_item(const char *typed, const char *item)
{
    char word[MAX_WORD];
    const char *comma = strrchr(typed, ',');
    snprintf(word, sizeof word, "%.*s%s", comma ? (int)(comma + 1 - typed) : 0, typed, item);
    gr_offer(typed, word, "");
}

static void offer_each(const char *typed, const char *items)
{
    char copy[MAX_WORD], *rest = copy;
    snprintf(copy, sizeof copy, "%s", items);
    for (const char *item; (item = strtok_r(rest, ", ", &rest));)
        offer_item(typed, item);
}

static void offer_models(const char *typed)
{
    char names[MAX_WORD];
    gr_error ignored;
    if (gr_built_in_models(names, sizeof names, &ignored) == 0)
        offer_each(typed, names);
}

static void offer_objects(const char *typed)
{
    for (const gr_built_in *o = gr_built_in_objects ? gr_built_in_objects() : NULL; o && o->name;
         o++)
        gr_offer(typed, o->name, "");
}

static void offer_layers(const char *typed)
{
    for (int i = 0; gr_layer_name && gr_layer_name(i); i++)
        offer_item(typed, gr_layer_name(i));
}

static void offer_families(const char *typed)
{
    bool is_default;
    for (int i = 0; gr_synth_family && gr_synth_family(i, &is_default); i++)
        offer_item(typed, gr_synth_family(i, &is_default));
}

typedef struct {
    const char *name; /* of a value, in capitals, or of an option */
    bool files;
    const char *words;
    void (*offer)(const char *typed);
} value_kind;

static const value_kind KINDS[] = {
    {"MODEL", true, .offer = offer_models},
    {"OBJECT", true, .offer = offer_objects},
    {"LAYER", false, .offer = offer_layers},
    {"LAYER,...", false, .offer = offer_layers},
    {"WHEN", false, .words = "auto key never"},
    {"FILE", .files = true},
    {"objects", false, "all default", offer_families},
    {"class-names", true, .words = "camvid paper"},
    {"dictionary", false,
     .words = "4x4_50 4x4_100 4x4_250 4x4_1000 5x5_50 5x5_100 5x5_250 5x5_1000 "
              "6x6_50 6x6_100 6x6_250 6x6_1000 7x7_50 7x7_100 7x7_250 7x7_1000"},
    {"categories", .files = true},
    {"view", .files = true},
};

static void complete_value(const char *typed, const char *option, const char *value)
{
    /* A value with a form, such as X,Y,Z or WxH, is no path. */
    value_kind kind = {.files = !value || !strpbrk(value, ",=/:|x")};
    for (size_t i = GR_COUNT(KINDS); i--;)
        if (!strcmp(KINDS[i].name, option) || (value && !strcmp(KINDS[i].name, value)))
            kind = KINDS[i];
    puts(kind.files ? "files" : "words");
    if (kind.words)
        offer_each(typed, kind.words);
    if (kind.offer)
        kind.offer(typed);
}

static void complete_option_value(const char *typed, const gr_option *o)
{
    if (o && (o->text || o->list) && !o->choices) {
        complete_value(typed, o->name, o->value);
        return;
    }
    puts("words");
    for (int i = 0; o && o->choices && o->choices[i]; i++)
        gr_offer(typed, o->choices[i], "");
}

/* The usage names the first operand after its options; the others are inputs. */
static void complete_operand(const char *typed, const gr_cli *cli, bool is_first)
{
    char value[32] = "";
    if (is_first && sscanf(cli->usage, "[OPTION...]%*[ []%31[A-Z]", value) != 1)
        *value = '\0';
    if (cli->no_operands)
        puts("words");
    else
        complete_value(typed, "", value);
}

static void complete_option_name(const char *typed, const gr_option *const *tables)
{
    puts("words");
    for (; *tables; tables++) {
        for (const gr_option *o = *tables; o->help; o++) {
            if (!o->name)
                continue;
            char word[MAX_WORD];
            if (o->letter && typed[1] == o->letter)
                snprintf(word, sizeof word, "-%c", o->letter);
            else
                snprintf(word, sizeof word, "--%s", o->name);
            gr_offer(typed, word, o->help);
        }
    }
}

/* By its letter, or if that is 0, by a name that ends the word or comes before '='. */
static const gr_option *find(const gr_option *const *tables, char letter, const char *word)
{
    size_t length = strcspn(word, "=");
    for (; *tables; tables++)
        for (const gr_option *o = *tables; o->help; o++)
            if (letter ? o->letter == letter
                       : o->name && !strncmp(o->name, word, length) && !o->name[length])
                return o;
    return NULL;
}

/* The option in `word` whose value is the next word, or NULL. */
static const gr_option *awaiting_value(const gr_option *const *tables, const char *word)
{
    if (word[1] == '-') {
        const gr_option *o = strchr(word, '=') ? NULL : find(tables, 0, word + 2);
        return o && !o->flag ? o : NULL;
    }
    for (const char *at = word + 1; *at; at++) {
        const gr_option *o = find(tables, *at, "");
        if (!o || !o->flag)
            return at[1] ? NULL : o;
    }
    return NULL;
}

void gr_complete(const gr_cli *cli, const gr_option *own, const gr_option *common, char **words)
{
    const gr_option *const tables[] = {own, common, NULL}, *awaiting = NULL;
    bool options_ended = false, has_operand = false;
    for (; words[1]; words++) {
        const char *word = *words;
        if (awaiting)
            awaiting = NULL;
        else if (options_ended || word[0] != '-' || !word[1])
            has_operand = true;
        else if (!strcmp(word, "--"))
            options_ended = true;
        else
            awaiting = awaiting_value(tables, word);
    }
    const char *typed = *words, *equals = strchr(typed, '=');
    if (awaiting)
        complete_option_value(typed, awaiting);
    else if (options_ended || typed[0] != '-')
        complete_operand(typed, cli, !has_operand);
    else if (typed[1] == '-' && equals)
        complete_option_value(equals + 1, find(tables, 0, typed + 2));
    else
        complete_option_name(typed, tables);
}

bool gr_start_completing_name(int argc, char **argv)
{
    if (argc == 3) {
        puts("words");
        return true;
    }
    char *name = argv[2];
    argv[2] = argv[1];
    argv[1] = name;
    return false;
}
