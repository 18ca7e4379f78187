#include "outdoor.h"

#include "words.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Reads CATEGORY=X,... with `count` numbers from 0 to `most`. Gives the category, or -1. */
static int parse_setting(const char *text, double *numbers, int count, double most)
{
    size_t length = strcspn(text, "=");
    if (!text[length] || gr_parse_numbers(numbers, count, text + length + 1, 0, most) != count)
        return -1;
    for (int category = 0; category < GR_CATEGORY_COUNT; category++) {
        const char *name = gr_category_name((gr_category)category);
        if (strlen(name) == length && !strncasecmp(text, name, length))
            return category;
    }
    return -1;
}

static bool parse_settings(gr_cli *cli, gr_outdoor_options *options)
{
    gr_category_style *styles = options->style.categories;
    double v[4];
    for (int i = 0; i < options->visibilities.count; i++) {
        const char *text = options->visibilities.items[i];
        int category = parse_setting(text, v, 4, GR_MOST_VISIBLE);
        if (category < 0)
            return !gr_misuse(cli,
                              "--visibility takes a category and four numbers from 0 to %g, "
                              "such as complex=1.5,1,4,2.5, not '%s'",
                              GR_MOST_VISIBLE, text);
        styles[category] = (gr_category_style){{v[0], v[1]}, {v[2], v[3]}, styles[category].prior};
    }
    for (int i = 0; i < options->priors.count; i++) {
        const char *text = options->priors.items[i];
        int category = parse_setting(text, v, 1, 1);
        if (category < 0)
            return !gr_misuse(cli,
                              "--prior takes a category and a number from 0 to 1, such as "
                              "simple=0.9, not '%s'",
                              text);
        styles[category].prior = v[0];
    }
    return true;
}

bool gr_open_outdoor(gr_cli *cli, gr_outdoor_options *options)
{
    gr_error err;
    if (options->class_names && gr_classes_read(&options->table, options->class_names, &err) < 0)
        return !gr_misuse(cli, "--class-names: %s", err.message);
    if (options->categories && gr_categories_read(&options->changes, options->categories, &err) < 0)
        return !gr_misuse(cli, "--categories: %s", err.message);
    return parse_settings(cli, options);
}

static int read_table(gr_classes *table, const gr_outdoor_options *options, gr_sample *sample,
                      const char *layer, gr_error *err)
{
    *table = options->table;
    int found = table->count ? 1 : gr_sample_classes(sample, layer, table, err);
    if (!found)
        return gr_fail(err,
                       "nothing says what the ids of '%s' mean: give --class-names camvid, "
                       "paper, or a list",
                       layer);
    if (found < 0)
        return -1;
    return gr_classes_change(table, &options->changes, err) < 0 ? gr_wrap(err, "--categories") : 0;
}

int gr_read_outdoors(gr_outdoor_layers *out, gr_classes *table, const gr_outdoor_options *options,
                     gr_sample *sample, const char *layer, gr_error *err)
{
    if (!gr_sample_has(sample, "depth"))
        return gr_fail(err, "no 'depth' layer: run grabar-depth first, or give --depth");
    if (!gr_sample_has(sample, "object-depth"))
        return gr_fail(err, "no 'object-depth' layer: run grabar-render, or give --object-depth");
    if (!(out->depth = gr_sample_depth(sample, "depth", err)) ||
        !(out->object_depth = gr_sample_depth(sample, "object-depth", err)) ||
        (gr_sample_has(sample, "back-flow") &&
         gr_sample_flow(sample, "back-flow", &out->back_flow, err) < 0))
        return -1;
    if (!layer && (options->class_names || options->categories || options->priors.count))
        return gr_fail(err, "no classes: run grabar-infer -m scene first, or give --classes");
    if (!layer)
        return 0;
    out->table = table;
    out->classes = gr_sample_grey(sample, layer, err);
    return out->classes ? read_table(table, options, sample, layer, err) : -1;
}
