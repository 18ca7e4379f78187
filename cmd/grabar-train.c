#include "cli/cli.h"

#include <grabar/assets.h>
#include <grabar/hand_train.h>

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { UNSET = -1 };
enum { CHECKPOINT, LOG, PLOT, SIDE_FILES };

typedef struct {
    gr_cli cli;
    gr_io io;
    const char *output, *init, *backbone, *validation, *backgrounds;
    gr_strings real;
    int arch, size, method, augmentation;
    gr_hand_recipe asked; /* UNSET leaves the architecture's default */
    gr_training training;
    bool no_gc, no_de, half, force, resume;
    bool real_alone;
    char *side_files[SIDE_FILES];
    gr_dataset *sets[3 + GR_COUNT(((gr_strings *)0)->items)];
    int set_count;
    gr_progress progress;
    int noted_step;
    bool past_segmenter;
} trainer;

static volatile sig_atomic_t stop_asked;

static void ask_to_stop(int signal_number)
{
    stop_asked = signal_number;
}

static double field(const cJSON *line, const char *name)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(line, name));
}

static bool samples_came_late(const trainer *t)
{
    return t->real_alone && gr_tar_is_waiting();
}

static bool watch(void *context, int step, int steps, const cJSON *line)
{
    trainer *t = context;
    char detail[64] = "", odsc[32] = "";
    if (!t->progress.cli) {
        struct sigaction once = {.sa_handler = ask_to_stop, .sa_flags = SA_RESETHAND | SA_RESTART};
        sigaction(SIGINT, &once, NULL);
        sigaction(SIGTERM, &once, NULL);
        t->progress = gr_progress_start(&t->cli, "steps", step, steps);
        t->noted_step = step;
    }
    if (line)
        snprintf(detail, sizeof detail, "loss %.4f", field(line, "loss"));
    const char *stage = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(line, "stage"));
    t->past_segmenter = stage && strcmp(stage, "segmenter") != 0;
    if (!isnan(field(line, "val_hand_iou")) && field(line, "step") > t->noted_step) {
        if (!isnan(field(line, "val_odsc")))
            snprintf(odsc, sizeof odsc, ", ODSC %.3f", field(line, "val_odsc"));
        gr_progress_clear(&t->progress);
        gr_note(&t->cli, "step %d of %d: %s; validation hand IoU %.3f%s", step, steps, detail,
                field(line, "val_hand_iou"), odsc);
        t->noted_step = step;
    }
    gr_progress_update(&t->progress, step, detail);
    return !stop_asked && !samples_came_late(t);
}

#define PREFER(asked, fallback) ((asked) == UNSET ? (fallback) : (asked))

static gr_hand_start start_of(const trainer *t)
{
    return t->backbone ? GR_FROM_BACKBONE : t->init ? GR_FROM_MODEL : GR_FROM_NOTHING;
}

static gr_optimiser_settings choose_optimiser(const trainer *t, gr_method usual_method)
{
    gr_optimiser_settings asked = t->asked.optimiser;
    gr_optimiser_settings usual = gr_default_optimiser(PREFER(t->method, (int)usual_method));
    return (gr_optimiser_settings){
        usual.method,
        PREFER(asked.rate, usual.rate / (start_of(t) == GR_FROM_MODEL ? 5 : 1)),
        asked.momentum,
        PREFER(asked.weight_decay, usual.weight_decay),
        PREFER(asked.clip_norm, usual.clip_norm),
        PREFER(asked.warm_up, usual.warm_up)};
}

static gr_hand_recipe choose_recipe(const trainer *t, gr_arch arch)
{
    gr_hand_recipe r = t->asked, usual = gr_hand_default_recipe(arch);
    r.optimiser = choose_optimiser(t, usual.optimiser.method);
    r.augmentation = PREFER(t->augmentation, (int)usual.augmentation);
    r.epochs = PREFER(r.epochs, usual.epochs);
    r.losses.overlap = PREFER(r.losses.overlap, usual.losses.overlap);
    r.losses.dice = PREFER(r.losses.dice, usual.losses.dice);
    r.deviation = usual.deviation;
    return r;
}

static gr_hand_model *first_model(const trainer *t, gr_error *err)
{
    gr_arch arch = PREFER(t->arch, GR_ARCH_LIGHT);
    gr_hand_design design = {arch, PREFER(t->size, gr_arch_size(arch)), t->no_gc, t->no_de};
    if (!t->init)
        return t->backbone
                   ? gr_hand_model_on_backbone(design, t->backbone, NULL, t->asked.seed, err)
                   : gr_hand_model_new(design, err);
    gr_hand_model *model = gr_hand_model_load(t->init, err);
    if (model && t->backbone) {
        gr_hand_model *donor = model;
        design.size = PREFER(t->size, donor->design.size);
        model = gr_hand_model_on_backbone(design, t->backbone, donor, t->asked.seed, err);
        gr_hand_model_free(donor);
    }
    if (model && t->arch != UNSET && t->arch != (int)model->design.arch) {
        gr_error_set(err, "'%s' is a %s model; leave out --arch", t->init,
                     gr_arch_name(model->design.arch));
        gr_hand_model_free(model);
        return NULL;
    }
    if (model)
        model->design.size = PREFER(t->size, model->design.size);
    return model;
}

static int open_named(trainer *t, const char *name, const gr_dataset **out, gr_error *err)
{
    if (!name)
        return 0;
    *out = t->sets[t->set_count++] = gr_open_named(&t->cli, &t->io, name, err);
    return *out ? 0 : -1;
}

/* The named sets come first, so that a mistake in one shows before a long pipe is read. */
static int open_data(trainer *t, gr_hand_data *data, gr_error *err)
{
    const gr_dataset *unused;
    data->real = (const gr_dataset *const *)t->sets;
    for (; data->real_count < t->real.count; data->real_count++)
        if (open_named(t, t->real.items[data->real_count], &unused, err) < 0)
            return -1;
    if (open_named(t, t->validation, &data->validation, err) < 0 ||
        open_named(t, t->backgrounds, &data->backgrounds, err) < 0)
        return -1;
    bool only_real = t->real.count && !t->cli.operand_count && !gr_has_layers(&t->io.input);
    t->real_alone = only_real && !gr_stdin_brings_samples(&t->cli);
    if (t->real_alone)
        return 0;
    data->data = t->sets[t->set_count++] = gr_open_input(&t->cli, &t->io, err);
    if (!data->data && only_real)
        gr_error_set(err, "%s (to train on --real alone, add </dev/null)", err->message);
    return data->data ? 0 : -1;
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* A run's own files may lie in a dataset's folder, which has no use for them. */
static bool is_input(const trainer *t, const char *path)
{
    static const char *const own[] = {"safetensors", "checkpoint", "jsonl", "curves.png"};
    for (size_t i = 0; i < GR_COUNT(own); i++)
        if (gr_has_extension(path, own[i]))
            return false;
    bool found = gr_is_input(path, &t->cli, &t->io) || gr_is_within(path, t->validation) ||
                 gr_is_within(path, t->backgrounds);
    for (int i = 0; i < t->real.count; i++)
        found = found || gr_is_within(path, t->real.items[i]);
    return found;
}

static int check_file(const trainer *t, const char *path, const char *init_path, gr_error *err)
{
    if (init_path && gr_same_file(path, init_path))
        return gr_fail(err, "'%s' is the --init model; write to another file", path);
    if (is_input(t, path) || (t->backbone && gr_same_file(path, t->backbone)))
        return gr_fail(err, "'%s' is among the inputs, and is never overwritten", path);
    gr_atomic trial;
    if (gr_atomic_open(&trial, path, err) < 0)
        return -1;
    gr_atomic_discard(&trial);
    return 0;
}

/* Names the files that no option did, and tries them all. */
static int name_files(trainer *t, gr_error *err)
{
    static const char *const endings[SIDE_FILES] = {"checkpoint", "log.jsonl", "curves.png"};
    const char **paths[] = {&t->training.checkpoint, &t->training.log, &t->training.plot};
    int stem = (int)(strlen(t->output) -
                     (gr_has_extension(t->output, "safetensors") ? strlen(".safetensors") : 0));
    char *init_path = t->init ? gr_model_path(t->init, err) : NULL;
    int rc = t->init && !init_path ? -1 : check_file(t, t->output, init_path, err);
    for (int i = 0; rc == 0 && i < SIDE_FILES; i++) {
        if (!*paths[i])
            *paths[i] = t->side_files[i] = gr_format(err, "%.*s.%s", stem, t->output, endings[i]);
        rc = *paths[i] ? check_file(t, *paths[i], init_path, err) : -1;
    }
    free(init_path);
    return rc;
}

/* Returns 1 if there is nothing left to do. */
static int claim_files(trainer *t, gr_error *err)
{
    if (name_files(t, err) < 0 || !gr_font_path(err)) /* the curves need one */
        return -1;
    t->training.resume = t->resume && exists(t->training.checkpoint);
    if (t->resume)
        return !t->training.resume && exists(t->output);
    if (!t->force && exists(t->training.checkpoint))
        return gr_fail(
            err,
            "'%s' holds an unfinished run; continue it with --resume, or replace it with --force",
            t->training.checkpoint);
    if (!t->force && exists(t->output))
        return gr_fail(err, "'%s' exists; replace it with --force", t->output);
    return 0;
}

static int train(trainer *t, gr_error *err)
{
    int finished = claim_files(t, err);
    if (finished > 0)
        gr_note(&t->cli, "'%s' is finished already", t->output);
    if (finished)
        return GR_MIN(finished, 0);
    gr_hand_data data = {0};
    gr_hand_model *model = first_model(t, err);
    t->training.pool = model ? gr_pool_new(t->cli.threads, err) : NULL;
    bool trained = t->training.pool && open_data(t, &data, err) == 0 &&
                   gr_hand_train(model, start_of(t), &data, choose_recipe(t, model->design.arch),
                                 t->training, err) == 0;
    if (samples_came_late(t)) {
        trained = false;
        gr_error_set(err, "samples came on standard input after training began on --real alone; "
                          "name - as the input to wait for them, and add --force");
    }
    trained = trained && gr_hand_model_save(model, t->output, t->half, err) == 0;
    if (t->progress.cli)
        gr_progress_clear(&t->progress);
    if (trained)
        unlink(t->training.checkpoint);
    if (trained && !t->init && !t->past_segmenter)
        gr_note(&t->cli,
                "'%s' finds hands only, as its occlusion net is untrained; for both, give "
                "samples with a mask, or --init hand",
                t->output);
    gr_pool_free(t->training.pool);
    gr_hand_model_free(model);
    return trained ? 0 : -1;
}

static bool parse(trainer *t, int argc, char **argv)
{
    gr_hand_recipe *r = &t->asked;
    bool has_share = false, has_validations = false;
    const gr_option options[] = {
        GR_PATH('o', "output", &t->output, "the model to write; required"),
        GR_FLAG(0, "half", &t->half, "store it as 16-bit floats"),
        GR_FLAG(0, "force", &t->force, "replace an existing model or checkpoint"),
        GR_FLAG(0, "resume", &t->resume, "continue from the checkpoint, if there is one"),
        GR_HEADING("Model"),
        GR_CHOICE(0, "arch", &t->arch, "the architecture (default light)",
                  .choices = GR_CHOICES("light", "paper", "mobile")),
        GR_INT(0, "size", &t->size, "the side of the training pictures (default 160; paper: 320)",
               .min = GR_HAND_MIN_SIZE, .max = GR_HAND_MAX_SIZE),
        GR_TEXT(0, "init", &t->init, "fine-tune this built-in model or file", .value = "MODEL"),
        GR_PATH(0, "backbone", &t->backbone, "start a mobile model from MobileNetV4's weights"),
        GR_FLAG(0, "no-gc", &t->no_gc, "leave global context out of the occlusion net"),
        GR_FLAG(0, "no-de", &t->no_de, "leave detail enhancement out of it"),
        GR_HEADING("Data"),
        GR_LIST(0, "real", &t->real, "real samples to mix in", .value = "DATASET"),
        GR_DOUBLE(0, "real-share", &r->real_share, "their share of each batch", .min = 0.001,
                  .max = 0.999, .given = &has_share),
        GR_TEXT(0, "val", &t->validation, "samples to score as it goes", .value = "DATASET"),
        GR_INT(0, "validations", &t->training.validations, "how often in the run", .min = 1,
               .max = 500, .given = &has_validations),
        GR_CHOICE(0, "augment", &t->augmentation,
                  "how pictures vary (default strong; paper: paper)",
                  .choices = GR_CHOICES("none", "paper", "strong")),
        GR_TEXT(0, "backgrounds", &t->backgrounds, "pictures to put behind half of the hands",
                .value = "DATASET"),
        GR_HEADING("Schedule"),
        GR_INT(0, "steps", &r->steps, "the length of the run", .min = 1, .max = 1e9),
        GR_DOUBLE(0, "epochs", &r->epochs, "or in passes over the input (default 5; paper: 50)",
                  .min = 1e-6, .max = 1e6),
        GR_INT(0, "segmenter-steps", &r->segmenter_steps,
               "of them, for the segmenter alone (default a fifth)", .min = 0, .max = 1e9),
        GR_INT(0, "occlusion-steps", &r->occlusion_steps, "and then for the occlusion net alone",
               .min = 0, .max = 1e9),
        GR_INT(0, "batch", &r->batch, "samples in a step", .min = 1, .max = 4096),
        GR_SEED(&r->seed),
        GR_HEADING("Optimiser"),
        GR_CHOICE(0, "optimiser", &t->method, "the method (default muon; paper: sgd)",
                  .choices = GR_CHOICES("sgd", "adamw", "muon")),
        GR_FLOAT(0, "rate", &r->optimiser.rate, "the base learning rate (default 0.005; sgd: 0.01)",
                 .min = 0, .max = 1e30),
        GR_FLOAT(0, "momentum", &r->optimiser.momentum, "of the gradient", .min = 0, .max = 0.9999),
        GR_FLOAT(0, "weight-decay", &r->optimiser.weight_decay,
                 "of all weights (default 0.03; sgd: 0.0005)", .min = 0, .max = 10),
        GR_FLOAT(0, "clip-norm", &r->optimiser.clip_norm,
                 "the longest gradient; 0 is any (default 1; sgd: 0)", .min = 0, .max = 1e9),
        GR_INT(0, "warm-up", &r->optimiser.warm_up, "steps of rising rate (default 100; sgd: 0)",
               .min = 0, .max = 1e9),
        GR_HEADING("Losses"),
        GR_FLOAT(0, "deep-loss", &r->losses.deep, "the weight of each coarse output", .min = 0,
                 .max = 100),
        GR_FLOAT(0, "focus-loss", &r->losses.focus, "the weight of the focusing cross-entropy",
                 .min = 0, .max = 100),
        GR_FLOAT(0, "focus-alpha", &r->losses.alpha, "how much more the overlap comes to count",
                 .min = 0, .max = 100),
        GR_FLOAT(0, "overlap-weight", &r->losses.overlap,
                 "how much more the overlap counts throughout (default 8; paper: 0)", .min = 0,
                 .max = 100),
        GR_FLOAT(0, "smooth-loss", &r->losses.smooth, "the weight of the smoothness loss", .min = 0,
                 .max = 100),
        GR_FLOAT(0, "parts-loss", &r->losses.parts, "the weight of naming the hand's parts",
                 .min = 0, .max = 100),
        GR_FLOAT(0, "dice-loss", &r->losses.dice,
                 "the weight of each net's soft Dice (default 0.3; paper: 0)", .min = 0,
                 .max = 100),
        GR_HEADING("Other files (by default beside the model)"),
        GR_PATH(0, "log", &t->training.log, "the JSON Lines log"),
        GR_PATH(0, "plot", &t->training.plot, "the PNG of its curves"),
        GR_DOUBLE(0, "checkpoint-every", &t->training.checkpoint_seconds,
                  "the time between checkpoints", .value = "SECONDS", .min = 0, .max = 1e9),
        GR_INPUT_OPTIONS(&t->io),
        GR_END,
    };
    if (!gr_parse(&t->cli, argc, argv, options))
        return false;
    const char *log = t->training.log, *plot = t->training.plot;
    if (!t->output || strcmp(t->output, "-") == 0)
        gr_misuse(&t->cli, "name the model's file with -o");
    else if (gr_has_extension(t->output, "onnx"))
        gr_misuse(&t->cli,
                  "-o names a .safetensors file; grabar-model export turns that into ONNX");
    else if (plot && !gr_has_extension(plot, "png") && strcmp(plot, "/dev/null") != 0)
        gr_misuse(&t->cli, "--plot writes a .png, not '%s'", plot);
    else if (log && (strcmp(log, "-") == 0 || strcmp(log, t->output) == 0 ||
                     gr_has_extension(log, "safetensors")))
        gr_misuse(&t->cli, "--log needs a file of its own, or /dev/stdout; not '%s'", log);
    else if (t->arch == GR_ARCH_MOBILE && !t->backbone && !t->init)
        gr_misuse(&t->cli, "--arch mobile needs --backbone or --init; see grabar-train(1)");
    else if (t->backbone && t->arch != UNSET && t->arch != GR_ARCH_MOBILE)
        gr_misuse(&t->cli, "--backbone is for --arch mobile");
    else if (t->init && (t->no_gc || t->no_de))
        gr_misuse(&t->cli, "--no-gc and --no-de are for a new model, not for --init");
    else if (has_share && !t->real.count)
        gr_misuse(&t->cli, "--real-share needs --real");
    else if (has_validations && !t->validation)
        gr_misuse(&t->cli, "--validations needs --val");
    else if (r->steps && r->epochs != UNSET)
        gr_misuse(&t->cli, "give --steps or --epochs, not both");
    else if (r->steps && GR_MAX(r->segmenter_steps, 0) + r->occlusion_steps > r->steps)
        gr_misuse(&t->cli, "--segmenter-steps and --occlusion-steps add up to more than --steps");
    else if (t->force && t->resume)
        gr_misuse(&t->cli, "give --force or --resume, not both");
    else if (t->io.keep_going)
        gr_misuse(&t->cli,
                  "training skips no samples; grabar-data check --keep-going lists the bad ones");
    return t->cli.status == 0;
}

int main(int argc, char **argv)
{
    trainer t = {
        .cli =
            {.name = "train",
             .usage = "-o MODEL [OPTION...] [INPUT...]",
             .summary =
                 "Train or fine-tune a hand model. Samples need image and hand layers; those that\n"
                 "also have object and mask train the occlusion net too.",
             .examples = "grabar-synth -n 20000 | grabar-train -o my.safetensors\n"
                         "grabar-train synthetic/ --real image=photos,hand=masks --val held-out/ "
                         "-o my.safetensors\n"
                         "grabar-train labelled/ --init hand --steps 500 -o tuned.safetensors\n"},
        .arch = UNSET,
        .size = UNSET,
        .method = UNSET,
        .augmentation = UNSET,
        .asked = gr_hand_default_recipe(GR_ARCH_LIGHT),
        .training = {
            .validations = 10, .checkpoint_seconds = 60, .watch = watch, .watch_context = &t}};
    t.asked.epochs = t.asked.losses.overlap = t.asked.losses.dice = UNSET;
    t.asked.optimiser.warm_up = UNSET;
    t.asked.optimiser.rate = t.asked.optimiser.weight_decay = t.asked.optimiser.clip_norm = UNSET;
    if (!parse(&t, argc, argv))
        return t.cli.status;

    gr_error err;
    int rc = train(&t, &err);
    for (int i = 0; i < t.set_count; i++)
        gr_dataset_free(t.sets[i]);
    for (int i = 0; i < SIDE_FILES; i++)
        free(t.side_files[i]);
    return gr_finish(&t.cli, rc, &err);
}
