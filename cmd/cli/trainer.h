/* A run of grabar-train: its options, its files and data, and its work for each task. */
#ifndef GRABAR_CLI_TRAINER_H
#define GRABAR_CLI_TRAINER_H

#include "cli.h"

#include <grabar/hand_train.h>
#include <grabar/lock.h>

/* An option that is unset leaves the architecture's default. */
enum { GR_UNSET = -1 };
#define GR_PREFER(asked, fallback) ((asked) == GR_UNSET ? (fallback) : (asked))

enum { GR_SIDE_FILES = 3 }; /* the checkpoint, the log and the plot */

typedef struct {
    gr_cli cli;
    gr_io io;
    const char *output, *init, *backbone, *validation;
    int arch, size, steps, batch, method, augmentation;
    double epochs;
    uint64_t seed;
    gr_optimiser_settings optimiser;
    gr_training training;
    bool half, force, resume, alone;
    struct {
        gr_hand_recipe recipe; /* those of its fields that are not above */
        gr_strings real;
        const char *backgrounds;
        bool no_gc, no_de;
        bool real_alone, past_segmenter;
    } hand;
    struct {
        const char *names, *categories, *weights;
        int ignored, crop;
        float balance;
    } scene;
    char *side_files[GR_SIDE_FILES];
    gr_locks locks[2]; /* of the model and the checkpoint */
    gr_dataset *sets[3 + GR_COUNT(((gr_strings *)0)->items)];
    int set_count;
    gr_progress progress;
    int noted_step;
} gr_trainer;

/* Names the side files, tries them all, and keeps other runs off. Returns 1 if there is nothing
 * left to do. */
int gr_trainer_claim_files(gr_trainer *t, gr_error *err);
/* Once the model is saved. */
int gr_trainer_clear_up(const gr_trainer *t, gr_error *err);
/* The trainer keeps these datasets. A NULL name opens nothing. */
int gr_trainer_open(gr_trainer *t, const char *name, const gr_dataset **out, gr_error *err);
const gr_dataset *gr_trainer_input(gr_trainer *t, gr_error *err);
gr_optimiser_settings gr_trainer_optimiser(const gr_trainer *t, gr_optimiser_settings usual);
/* A gr_training's watch, whose context is the trainer. */
bool gr_trainer_watch(void *context, int step, int steps, const cJSON *line);
/* Takes the outcome of training. Returns 1 if this process is to save the model, else 0 or -1. */
int gr_trainer_conclude(const gr_trainer *t, bool trained, gr_error *err);
void gr_trainer_free(gr_trainer *t);

/* Each trains a model and saves it. */
int gr_train_hand_task(gr_trainer *t, gr_error *err);
int gr_train_scene_task(gr_trainer *t, gr_error *err);

#endif
