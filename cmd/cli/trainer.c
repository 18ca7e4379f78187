#include "trainer.h"

#include <grabar/assets.h>
#include <grabar/json.h>
#include <grabar/text.h>

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static volatile sig_atomic_t stop_asked;

static void ask_to_stop(int signal_number)
{
    stop_asked = signal_number;
}

/* A launcher gives its first rank a pipe whether or not anything comes, so ranks never read it. */
static bool samples_came_late(const gr_trainer *t)
{
    bool spared = t->training.ranks ? !t->cli.operand_count : t->hand.real_alone;
    return spared && gr_tar_is_waiting();
}

int gr_trainer_conclude(const gr_trainer *t, bool trained, gr_error *err)
{
    if (samples_came_late(t))
        return gr_fail(
            err, "samples came on standard input%s, and add --force",
            t->training.ranks
                ? ", which several ranks cannot share; write them to a file, name it"
                : " after training began on --real alone; name - as the input to wait for them");
    return trained ? gr_ranks_lead(t->training.ranks) : -1;
}

static void note_validation(gr_trainer *t, int step, int steps, const cJSON *line)
{
    static const char *const scores[][2] = {{"val_hand_iou", "hand IoU"},
                                            {"val_odsc", "ODSC"},
                                            {"val_miou", "mIoU"},
                                            {"val_accuracy", "accuracy"}};
    char text[256] = "";
    for (size_t i = 0; i < GR_COUNT(scores); i++)
        if (!isnan(gr_number_in(line, scores[i][0])))
            gr_list_add(text, sizeof text, ", ", "%s %.3f", scores[i][1],
                        gr_number_in(line, scores[i][0]));
    if (!*text || !(gr_number_in(line, "step") > t->noted_step))
        return;
    gr_progress_clear(&t->progress);
    gr_note(&t->cli, "step %d of %d: loss %.4f; validation %s", step, steps,
            gr_number_in(line, "loss"), text);
    t->noted_step = step;
}

bool gr_trainer_watch(void *context, int step, int steps, const cJSON *line)
{
    gr_trainer *t = context;
    char detail[64] = "";
    if (!t->progress.cli) {
        struct sigaction once = {.sa_handler = ask_to_stop, .sa_flags = SA_RESETHAND | SA_RESTART};
        sigaction(SIGINT, &once, NULL);
        sigaction(SIGTERM, &once, NULL);
        t->progress = gr_progress_start(&t->cli, "steps", step, steps);
        t->noted_step = step;
    }
    if (line)
        snprintf(detail, sizeof detail, "loss %.4f", gr_number_in(line, "loss"));
    const char *stage = gr_text_in(line, "stage");
    t->hand.past_segmenter = stage && strcmp(stage, "segmenter") != 0;
    note_validation(t, step, steps, line);
    gr_progress_update(&t->progress, step, detail);
    if (step == steps)
        gr_progress_clear(&t->progress);
    return !stop_asked && !samples_came_late(t);
}

gr_optimiser_settings gr_trainer_optimiser(const gr_trainer *t, gr_optimiser_settings usual)
{
    gr_optimiser_settings asked = t->optimiser;
    if (t->method != GR_UNSET && t->method != (int)usual.method)
        usual = gr_default_optimiser(t->method);
    return (gr_optimiser_settings){
        usual.method,
        GR_PREFER(asked.rate, usual.rate / (t->init && !t->backbone ? 5 : 1)),
        asked.momentum,
        GR_PREFER(asked.weight_decay, usual.weight_decay),
        GR_PREFER(asked.clip_norm, usual.clip_norm),
        GR_PREFER(asked.warm_up, usual.warm_up)};
}

int gr_trainer_open(gr_trainer *t, const char *name, const gr_dataset **out, gr_error *err)
{
    if (!name)
        return 0;
    *out = t->sets[t->set_count++] = gr_open_named(&t->cli, &t->io, name, err);
    return *out ? 0 : -1;
}

const gr_dataset *gr_trainer_input(gr_trainer *t, gr_error *err)
{
    return t->sets[t->set_count++] = gr_open_input(&t->cli, &t->io, err);
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static bool is_device(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static int check_file(const gr_trainer *t, const char *path, const char *init_path, gr_error *err)
{
    if (init_path && gr_same_file(path, init_path))
        return gr_fail(err, "'%s' is the --init model; write to another file", path);
    if (t->backbone && gr_same_file(path, t->backbone))
        return gr_refuse_input(path, err);
    for (int i = 0; i < t->hand.real.count; i++)
        if (gr_check_not_in(path, t->hand.real.items[i], err) < 0)
            return -1;
    if (gr_check_not_input(path, &t->cli, &t->io, err) < 0 ||
        gr_check_not_in(path, t->validation, err) < 0 ||
        gr_check_not_in(path, t->hand.backgrounds, err) < 0)
        return -1;
    return gr_check_writable(path, false, err);
}

static int lock_file(gr_locks *locks, const char *path, gr_error *err)
{
    if (is_device(path))
        return 0;
    if (gr_locks_open(locks, gr_hidden_path(path, ".training-", err), err) < 0)
        return gr_wrap(err, "cannot write '%s'", path);
    return gr_lock_try(locks, 0, GR_EXCLUSIVE) ? 0 : gr_refuse_busy(path, err);
}

/* Names the files that no option did, and tries them all. */
static int name_files(gr_trainer *t, gr_error *err)
{
    static const char *const endings[GR_SIDE_FILES] = {"checkpoint", "log.jsonl", "curves.png"};
    const char **paths[] = {&t->training.checkpoint, &t->training.log, &t->training.plot};
    int stem = (int)(strlen(t->output) -
                     (gr_has_extension(t->output, "safetensors") ? strlen(".safetensors") : 0));
    char *init_path = t->init ? gr_model_path(t->init, err) : NULL;
    int rc = t->init && !init_path ? -1 : check_file(t, t->output, init_path, err);
    for (int i = 0; rc == 0 && i < GR_SIDE_FILES; i++) {
        if (!*paths[i])
            *paths[i] = t->side_files[i] = gr_format(err, "%.*s.%s", stem, t->output, endings[i]);
        rc = *paths[i] ? check_file(t, *paths[i], init_path, err) : -1;
    }
    free(init_path);
    return rc;
}

int gr_trainer_claim_files(gr_trainer *t, gr_error *err)
{
    if (name_files(t, err) < 0 || !gr_font_path(err)) /* the curves need one */
        return -1;
    if (lock_file(&t->locks[0], t->output, err) < 0 ||
        lock_file(&t->locks[1], t->training.checkpoint, err) < 0)
        return -1;
    t->training.resume = t->resume && exists(t->training.checkpoint);
    if (t->resume)
        return !t->training.resume && exists(t->output) && !gr_is_outdated(t->output);
    if (!t->force && exists(t->training.checkpoint))
        return gr_fail(
            err,
            "'%s' holds an unfinished run; continue it with --resume, or replace it with --force",
            t->training.checkpoint);
    if (!t->force && exists(t->output))
        return gr_fail(err, "'%s' exists; replace it with --force", t->output);
    return exists(t->output) && !is_device(t->output) ? gr_set_outdated(t->output, true, err) : 0;
}

int gr_trainer_clear_up(const gr_trainer *t, gr_error *err)
{
    if (gr_set_outdated(t->output, false, err) < 0)
        return -1;
    if (!is_device(t->training.checkpoint))
        unlink(t->training.checkpoint);
    return 0;
}

void gr_trainer_free(gr_trainer *t)
{
    if (t->progress.cli)
        gr_progress_clear(&t->progress);
    for (int i = 0; i < t->set_count; i++)
        gr_dataset_free(t->sets[i]);
    for (int i = 0; i < GR_SIDE_FILES; i++)
        free(t->side_files[i]);
    for (size_t i = 0; i < GR_COUNT(t->locks); i++)
        gr_locks_close(&t->locks[i]);
    gr_pool_free(t->training.pool);
}
