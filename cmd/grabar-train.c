#include "cli/launch.h"
#include "cli/results.h"
#include "cli/tasks.h"
#include "cli/trainer.h"

#include <string.h>
#include <unistd.h>

static bool is(const char *text, const char *wanted)
{
    return text && strcmp(text, wanted) == 0;
}

static bool reads_standard_input(const gr_trainer *t)
{
    for (int i = 0; i < t->cli.operand_count; i++)
        if (is(t->cli.operands[i], "-"))
            return true;
    return !t->cli.operand_count && !t->io.input.layers[GR_LAYER_IMAGE] &&
           (!t->hand.real.count || gr_has_layers(&t->io.input));
}

static bool check_options(gr_trainer *t, const char *arch, bool has_share, bool has_validations)
{
    const gr_hand_recipe *r = &t->hand.recipe;
    const char *log = t->training.log, *plot = t->training.plot;
    if (!t->output || is(t->output, "-"))
        gr_misuse(&t->cli, "name the model's file with -o");
    else if (gr_has_extension(t->output, "onnx"))
        gr_misuse(&t->cli,
                  "-o names a .safetensors file; grabar-model export turns that into ONNX");
    else if (plot && !gr_has_extension(plot, "png") && !is(plot, "/dev/null"))
        gr_misuse(&t->cli, "--plot writes a .png, not '%s'", plot);
    else if (log && (is(log, "-") || gr_same_output(log, t->output) ||
                     (gr_same_output(log, plot) && !is(log, "/dev/null")) ||
                     gr_has_extension(log, "safetensors")))
        gr_misuse(&t->cli, "--log needs a file of its own, or /dev/stdout; not '%s'", log);
    else if (is(arch, "mobile") && !t->backbone && !t->init)
        gr_misuse(&t->cli, "--arch mobile needs --backbone or --init; see grabar-train(1)");
    else if (t->backbone && arch && !is(arch, "mobile"))
        gr_misuse(&t->cli, "--backbone is for --arch mobile");
    else if (t->init && (t->hand.no_gc || t->hand.no_de))
        gr_misuse(&t->cli, "--no-gc and --no-de are for a new model, not for --init");
    else if (has_share && !t->hand.real.count)
        gr_misuse(&t->cli, "--real-share needs --real");
    else if (has_validations && !t->validation)
        gr_misuse(&t->cli, "--validations needs --val");
    else if (t->steps && t->epochs != GR_UNSET)
        gr_misuse(&t->cli, "give --steps or --epochs, not both");
    else if (t->steps && GR_MAX(r->segmenter_steps, 0) + r->occlusion_steps > t->steps)
        gr_misuse(&t->cli, "--segmenter-steps and --occlusion-steps add up to more than --steps");
    else if (t->force && t->resume)
        gr_misuse(&t->cli, "give --force or --resume, not both");
    else if (!t->alone && gr_launched() > 1 && reads_standard_input(t))
        gr_misuse(&t->cli, "every rank reads the samples, so name a folder or a .tar, not a pipe");
    else if (t->io.keep_going)
        gr_misuse(&t->cli,
                  "training skips no samples; grabar-data check --keep-going lists the bad ones");
    return t->cli.status == 0;
}

/* A model that cannot be read is reported when it is loaded. */
static gr_model_task implied_task(const gr_trainer *t, const char *arch)
{
    gr_error err;
    gr_model_task task;
    if (t->init && gr_model_task_of(&task, t->init, &err) == 0)
        return task;
    return is(arch, "segnet") ? GR_TASK_SCENE : GR_TASK_HAND;
}

#define HAND_OPTIONS(t, r, has_share)                                                              \
    GR_FLAG(0, "no-gc", &(t)->hand.no_gc, "leave global context out of the occlusion net"),        \
        GR_FLAG(0, "no-de", &(t)->hand.no_de, "leave detail enhancement out of it"),               \
        GR_LIST(0, "real", &(t)->hand.real, "real samples to mix in", .value = "DATASET"),         \
        GR_DOUBLE(0, "real-share", &(r)->real_share, "their share of each batch", .min = 0.001,    \
                  .max = 0.999, .given = has_share),                                               \
        GR_TEXT(0, "backgrounds", &(t)->hand.backgrounds,                                          \
                "pictures to put behind half of the hands", .value = "DATASET"),                   \
        GR_INT(0, "segmenter-steps", &(r)->segmenter_steps,                                        \
               "of the steps, for the segmenter alone (default a fifth)", .min = 0, .max = 1e9),   \
        GR_INT(0, "occlusion-steps", &(r)->occlusion_steps,                                        \
               "and then for the occlusion net alone", .min = 0, .max = 1e9),                      \
        GR_FLOAT(0, "deep-loss", &(r)->losses.deep, "the weight of each coarse output", .min = 0,  \
                 .max = 100),                                                                      \
        GR_FLOAT(0, "focus-loss", &(r)->losses.focus, "the weight of the focusing cross-entropy",  \
                 .min = 0, .max = 100),                                                            \
        GR_FLOAT(0, "focus-alpha", &(r)->losses.alpha, "how much more the overlap comes to count", \
                 .min = 0, .max = 100),                                                            \
        GR_FLOAT(0, "overlap-weight", &(r)->losses.overlap,                                        \
                 "how much more the overlap counts throughout (default 8; paper: 0)", .min = 0,    \
                 .max = 100),                                                                      \
        GR_FLOAT(0, "smooth-loss", &(r)->losses.smooth, "the weight of the smoothness loss",       \
                 .min = 0, .max = 100),                                                            \
        GR_FLOAT(0, "parts-loss", &(r)->losses.parts, "the weight of naming the hand's parts",     \
                 .min = 0, .max = 100),                                                            \
        GR_FLOAT(0, "dice-loss", &(r)->losses.dice,                                                \
                 "the weight of each net's soft Dice (default 0.3; paper: 0)", .min = 0,           \
                 .max = 100)

static bool parse(gr_trainer *t, int *task, int argc, char **argv)
{
    const char *arch = NULL;
    bool has_share = false, has_validations = false;
    gr_option options[] = {
        GR_PATH('o', "output", &t->output, "the model to write; required"),
        GR_FLAG(0, "half", &t->half, "store it as 16-bit floats"),
        GR_FLAG(0, "force", &t->force, "replace an existing model or checkpoint"),
        GR_FLAG(0, "resume", &t->resume, "continue from the checkpoint, if there is one"),
        GR_FLAG(0, "alone", &t->alone, "under mpirun or srun, do not join the other ranks"),
        GR_HEADING("Model"),
        GR_CHOICE(0, "task", task, "what it finds (default hand, or that of --init)",
                  .choices = GR_TASK_CHOICES),
        GR_TEXT(0, "arch", &arch, "the architecture (default light)", .choices = GR_ARCH_CHOICES),
        GR_INT(
            0, "size", &t->size,
            "the side of the pictures that it sees (default 160; paper: 320; scene: by the data)",
            .min = GR_HAND_MIN_SIZE, .max = GR_HAND_MAX_SIZE),
        GR_TEXT(0, "init", &t->init, "fine-tune this built-in model or file", .value = "MODEL"),
        GR_PATH(0, "backbone", &t->backbone, "start a mobile model from MobileNetV4's weights"),
        GR_HEADING("Data"),
        GR_TEXT(0, "val", &t->validation, "samples to score as it goes", .value = "DATASET"),
        GR_INT(0, "validations", &t->training.validations, "how often in the run", .min = 1,
               .max = 500, .given = &has_validations),
        GR_CHOICE(0, "augment", &t->augmentation,
                  "how pictures vary (default strong; paper: paper; segnet: none)",
                  .choices = GR_CHOICES("none", "paper", "strong")),
        GR_HEADING("Schedule"),
        GR_INT(0, "steps", &t->steps, "the length of the run (scene: 3000; segnet: 10000)",
               .min = 1, .max = 1e9),
        GR_DOUBLE(0, "epochs", &t->epochs, "or in passes over the input (hand: 5; paper: 50)",
                  .min = 1e-6, .max = 1e6),
        GR_INT(0, "batch", &t->batch, "samples in a step (default 16; scene: 6; segnet: 4)",
               .min = 1, .max = 4096),
        GR_SEED(&t->seed),
        GR_HEADING("Optimiser"),
        GR_CHOICE(0, "optimiser", &t->method, "the method (default muon; paper and segnet: sgd)",
                  .choices = GR_CHOICES("sgd", "adamw", "muon")),
        GR_FLOAT(0, "rate", &t->optimiser.rate,
                 "the base learning rate (default 0.005; sgd: 0.01; segnet: 0.001)", .min = 0,
                 .max = 1e30),
        GR_FLOAT(0, "momentum", &t->optimiser.momentum, "of the gradient", .min = 0, .max = 0.9999),
        GR_FLOAT(0, "weight-decay", &t->optimiser.weight_decay,
                 "of all weights (default 0.03; sgd: 0.0005)", .min = 0, .max = 10),
        GR_FLOAT(0, "clip-norm", &t->optimiser.clip_norm,
                 "the longest gradient; 0 is any (default 1; sgd: 0)", .min = 0, .max = 1e9),
        GR_INT(0, "warm-up", &t->optimiser.warm_up, "steps of rising rate (default 100; sgd: 0)",
               .min = 0, .max = 1e9),
        GR_TASK_HEADING(GR_TASK_HAND),
        HAND_OPTIONS(t, &t->hand.recipe, &has_share),
        GR_TASK_HEADING(GR_TASK_SCENE),
        GR_TEXT(0, "class-names", &t->scene.names,
                "by id: camvid, paper, NAME[=CATEGORY],... or a file (default: the samples' own)",
                .value = "LIST"),
        GR_TEXT(0, "categories", &t->scene.categories,
                "change how classes blend, such as fence=simple", .value = "LIST"),
        GR_INT(0, "ignore", &t->scene.ignored, "an id to leave out, as 255 is (camvid: 11)",
               .min = 0, .max = 255, .value = "ID"),
        GR_TEXT(0, "class-weights", &t->scene.weights,
                "one for each class (default: by median frequency)", .value = "W,..."),
        GR_FLOAT(0, "balance", &t->scene.balance, "raise them to this power; 0 makes them equal",
                 .min = 0, .max = 2),
        GR_INT(0, "crop", &t->scene.crop,
               "the side of the training crops (default 320; segnet: 360)", .min = GR_HAND_MIN_SIZE,
               .max = GR_HAND_MAX_SIZE),
        GR_HEADING("Other files (by default beside the model)"),
        GR_PATH(0, "log", &t->training.log, "the JSON Lines log"),
        GR_PATH(0, "plot", &t->training.plot, "the PNG of its curves"),
        GR_DOUBLE(0, "checkpoint-every", &t->training.checkpoint_seconds,
                  "the time between checkpoints", .value = "SECONDS", .min = 0, .max = 1e9),
        GR_INPUT_OPTIONS(&t->io),
        GR_END,
    };
    bool given[GR_COUNT(options)] = {false};
    gr_note_given(options, given, GR_COUNT(options));
    if (!gr_parse(&t->cli, argc, argv, options) ||
        !check_options(t, arch, has_share, has_validations))
        return false;
    *task = GR_PREFER(*task, (int)implied_task(t, arch));
    if (*task == GR_TASK_SCENE && t->init && t->backbone)
        return !gr_misuse(&t->cli, "a scene model starts from --init or from --backbone, not both");
    return gr_arch_suits(&t->cli, arch, *task, &t->arch) &&
           gr_options_suit(&t->cli, options, *task);
}

static int train(gr_trainer *t, gr_model_task task, gr_error *err)
{
    gr_ranks *ranks = t->training.ranks;
    int finished = gr_ranks_lead(ranks) ? gr_trainer_claim_files(t, err) : 0;
    if (gr_ranks_agree(ranks, finished, err) < 0)
        return -1;
    gr_ranks_spread(ranks, &finished, sizeof finished);
    if (finished)
        gr_note(&t->cli, "'%s' is finished already", t->output);
    else if (!(t->training.pool = gr_pool_new(t->cli.threads, err)) ||
             (task == GR_TASK_HAND ? gr_train_hand_task : gr_train_scene_task)(t, err) < 0)
        return -1;
    return gr_ranks_lead(ranks) ? gr_trainer_clear_up(t, err) : 0;
}

int main(int argc, char **argv)
{
    gr_trainer t = {
        .cli =
            {.name = "train",
             .usage = "-o MODEL [OPTION...] [INPUT...]",
             .summary =
                 "Train or fine-tune a model. For a hand model, samples need image and hand "
                 "layers;\n"
                 "those that also have object and mask train the occlusion net too. For a scene\n"
                 "model, they need image and classes.",
             .examples = "grabar-synth -n 20000 | grabar-train -o my.safetensors\n"
                         "grabar-train synthetic/ --real image=photos,hand=masks --val held-out/ "
                         "-o my.safetensors\n"
                         "grabar-train labelled/ --init hand --steps 500 -o tuned.safetensors\n"
                         "grabar-train --task scene --image train/ --classes trainannot/ "
                         "--class-names camvid -o street.safetensors\n"},
        .arch = GR_UNSET,
        .size = GR_UNSET,
        .batch = GR_UNSET,
        .method = GR_UNSET,
        .augmentation = GR_UNSET,
        .epochs = GR_UNSET,
        .seed = 1,
        .optimiser = {.rate = GR_UNSET,
                      .momentum = gr_default_optimiser(GR_MUON).momentum,
                      .weight_decay = GR_UNSET,
                      .clip_norm = GR_UNSET,
                      .warm_up = GR_UNSET},
        .training = {.validations = 10,
                     .checkpoint_seconds = 60,
                     .watch = gr_trainer_watch,
                     .watch_context = &t},
        .hand.recipe = gr_hand_default_recipe(GR_ARCH_LIGHT),
        .scene = {.ignored = GR_UNSET, .crop = GR_UNSET, .balance = 1}};
    t.hand.recipe.losses.overlap = t.hand.recipe.losses.dice = GR_UNSET;
    int task = GR_UNSET;
    if (!parse(&t, &task, argc, argv))
        return t.cli.status;

    gr_error err;
    gr_launch launch = {0};
    int rc = t.alone ? 0 : gr_launch_join(&launch, &t.cli, &err);
    t.training.ranks = launch.ranks;
    if (rc == 0)
        rc = train(&t, task, &err);
    gr_trainer_free(&t);
    return gr_launch_finish(&launch, &t.cli, rc, &err);
}
