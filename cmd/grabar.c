/* `grabar NAME` runs grabar-NAME: the one beside this program, or else the one on PATH. */
#include "cli/options.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static const char *const COMMANDS[][2] = {
    {"synth", "Render hands grasping objects, as labelled samples"},
    {"label", "Turn real photos into labelled tuples"},
    {"train", "Train or fine-tune a hand or scene model"},
    {"infer", "Add a model's predictions to each sample"},
    {"odsc", "Score predictions: ODSC, IoU"},
    {"render", "Draw an object into each sample"},
    {"track", "Follow a marker or a hand, and let it hold an object"},
    {"flow", "Add the optical flow between the frames of a clip"},
    {"depth", "Add depth, from the frames of a moving camera"},
    {"compose", "Blend the virtual object into the frame"},
    {"pano", "Stitch frames; draw detections on the panorama"},
    {"timeline", "Show where a detector fails, frame by frame"},
    {"view", "The linked timeline, video and panorama, in a browser"},
    {"data", "Copy, list, check, split, shuffle and picture datasets"},
    {"model", "Describe and export models"},
};

static void print_help(void)
{
    puts("Usage: grabar COMMAND [ARGUMENT...]\n\n"
         "Tools for putting virtual objects into real video.\n\nCommands:");
    for (size_t i = 0; i < GR_COUNT(COMMANDS); i++)
        printf("  %-9s %s\n", COMMANDS[i][0], COMMANDS[i][1]);
    puts("\nExamples:\n"
         "  grabar infer --image photo.jpg --object can.png | grabar compose -o grabbed.png\n"
         "  grabar synth -n 20000 | grabar train -o my.safetensors\n\n"
         "See grabar COMMAND --help, and grabar(1).");
}

/* Returns only on failure. */
static int run(gr_cli *cli, const char *name, char **argv)
{
    char program[NAME_MAX], self[PATH_MAX] = "", beside[PATH_MAX + NAME_MAX];
    snprintf(program, sizeof program, "grabar-%s", name);
    argv[0] = program;
    if (readlink("/proc/self/exe", self, sizeof self - 1) > 0) {
        snprintf(beside, sizeof beside, "%s/%s", dirname(self), program);
        execv(beside, argv);
    }
    execvp(program, argv);
    const char *guess = NULL;
    for (size_t i = 0; i < GR_COUNT(COMMANDS); i++)
        guess = gr_closer(name, guess, COMMANDS[i][0]);
    if (guess && !strcmp(guess, name)) {
        gr_error err;
        gr_error_set(&err, "cannot run %s: %s", program, strerror(errno));
        return gr_report(cli, &err);
    }
    if (guess)
        return gr_misuse(cli, "unknown command '%s'; did you mean '%s'?", name, guess);
    return gr_misuse(cli, "unknown command '%s'; see grabar --help", name);
}

/* Another's grabar-NAME may not know --complete, and must not run at the press of a tab. */
static int complete(gr_cli *cli, int argc, char **argv)
{
    if (argc == 4 && !strcmp(argv[2], "help"))
        argv[--argc - 1] = argv[3];
    bool is_name = gr_start_completing_name(argc, argv);
    for (size_t i = 0; i < GR_COUNT(COMMANDS); i++) {
        if (is_name)
            gr_offer(argv[2], COMMANDS[i][0], COMMANDS[i][1]);
        else if (!strcmp(argv[1], COMMANDS[i][0]))
            return run(cli, argv[1], argv + 1);
    }
    return gr_finish(cli, 0, NULL);
}

int main(int argc, char **argv)
{
    gr_cli cli = {.name = ""};
    if (argc < 2)
        return gr_misuse(&cli, "name a command; see grabar --help");
    if (gr_is_completing(argc, argv))
        return complete(&cli, argc, argv);
    const char *name = argv[1];
    if (!strcmp(name, "help") && argc > 2)
        return run(&cli, argv[2], (char *[]){NULL, argc > 3 ? argv[3] : "--help", "--help", NULL});
    if (!strcmp(name, "help") || !strcmp(name, "--help") || !strcmp(name, "-h"))
        print_help();
    else if (!strcmp(name, "--version"))
        puts("grabar " GR_VERSION);
    else
        return run(&cli, name, argv + 1);
    return gr_finish(&cli, 0, NULL);
}
