#include "object.h"

#include <grabar/assets.h>
#include <grabar/family.h>

#include <stdlib.h>
#include <string.h>

#define FAMILY_PREFIX "synth:"
#define OUT_OF_REACH 5.0f /* metres */

bool gr_parse_triple(gr_cli *cli, const char *option, const char *text, gr_vec3 *out)
{
    float *numbers[] = {&out->x, &out->y, &out->z};
    const char *at = text;
    for (int i = 0; text && i < 3; i++) {
        char *end;
        *numbers[i] = strtof(at, &end);
        bool is_number = end > at && fabsf(*numbers[i]) < 1e6f;
        end += strspn(end, " ");
        if (!is_number || (i == 2 && *end)) {
            gr_misuse(cli, "--%s takes three numbers, such as 0,0,0.4, not '%s'", option, text);
            return false;
        }
        at = end + (*end == ',');
    }
    return true;
}

/* What stands far off is no thing for the hand, and may well be a building. */
static float size_to_load(const gr_object_options *options)
{
    float distance = gr_length(options->at);
    return options->size == 0 && distance >= OUT_OF_REACH ? -4 * distance : options->size;
}

bool gr_open_object(gr_cli *cli, gr_object_options *options, const char *name)
{
    if (!gr_parse_triple(cli, "at", options->at_text, &options->at) ||
        !gr_parse_triple(cli, "turn", options->turn_text, &options->turn))
        return false;
    size_t prefix = strncmp(name, FAMILY_PREFIX, strlen(FAMILY_PREFIX)) ? 0 : strlen(FAMILY_PREFIX);
    bool is_built_in = gr_find_object(name);
    int family = is_built_in ? -1 : gr_family_find(name + prefix);
    gr_error err;
    gr_prop prop;
    if (family < 0)
        options->gadget = gr_gadget_load(name, size_to_load(options), &err);
    else if (gr_family_prop(&prop, family, options->seed, options->size, &err) == 0)
        options->gadget = gr_gadget_of_prop(name, &prop, &err);
    if (options->gadget)
        return true;
    if (is_built_in || family >= 0 || strpbrk(name, "/."))
        gr_report(cli, &err);
    else
        gr_misuse(cli, "%s", err.message);
    return false;
}
