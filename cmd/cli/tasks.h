/* Options that suit the models of one task alone. They stand under that task's heading. */
#ifndef GRABAR_CLI_TASKS_H
#define GRABAR_CLI_TASKS_H

#include "cli.h"

#include <grabar/model_file.h>

const char *gr_task_heading(gr_model_task task);
#define GR_TASK_HEADING(task) GR_HEADING(gr_task_heading(task))
#define GR_TASK_CHOICES GR_CHOICES(gr_task_name(GR_TASK_HAND), gr_task_name(GR_TASK_SCENE))

/* Before parsing: each of the `count` options that has no `given` gets one of these. */
void gr_note_given(gr_option *options, bool *given, size_t count);
/* After it: reports misuse, and gives false, if an option for another task was given. */
bool gr_options_suit(gr_cli *cli, const gr_option *options, gr_model_task task);
/* The same for an --arch, which may be NULL; else gives its number within the task in *out. */
bool gr_arch_suits(gr_cli *cli, const char *arch, gr_model_task task, int *out);
#define GR_ARCH_CHOICES GR_CHOICES("light", "paper", "mobile", "segnet")

#endif
