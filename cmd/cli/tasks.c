#include "tasks.h"

#include <grabar/hand.h>
#include <grabar/scene.h>

#include <string.h>

const char *gr_task_heading(gr_model_task task)
{
    return task == GR_TASK_HAND ? "For hand models" : "For scene models";
}

void gr_note_given(gr_option *options, bool *given, size_t count)
{
    for (size_t i = 0; i < count; i++)
        options[i].given = options[i].given ? options[i].given : &given[i];
}

static gr_model_task other_than(gr_model_task task)
{
    return task == GR_TASK_HAND ? GR_TASK_SCENE : GR_TASK_HAND;
}

bool gr_options_suit(gr_cli *cli, const gr_option *options, gr_model_task task)
{
    while (options->name || strcmp(options->help, gr_task_heading(other_than(task))) != 0)
        options++;
    for (options++; options->name; options++)
        if (*options->given)
            return !gr_misuse(cli, "--%s is for %s models, and this is a %s model", options->name,
                              gr_task_name(other_than(task)), gr_task_name(task));
    return true;
}

bool gr_arch_suits(gr_cli *cli, const char *arch, gr_model_task task, int *out)
{
    bool hand = task == GR_TASK_HAND;
    for (int i = 0; arch && i < (hand ? GR_ARCH_COUNT : (int)GR_SCENE_ARCHS); i++)
        if (strcmp(arch, hand ? gr_arch_name(i) : gr_scene_arch_name(i)) == 0) {
            *out = i;
            return true;
        }
    return !arch ||
           !gr_misuse(cli, "--arch %s is for --task %s", arch, gr_task_name(other_than(task)));
}
