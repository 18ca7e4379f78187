/* A run in progress: what a checkpoint holds, and the log that is written from it. */
#ifndef GRABAR_TRAIN_STATE_H
#define GRABAR_TRAIN_STATE_H

#include <grabar/train.h>

#include <stdio.h>

typedef struct {
    const gr_lesson *lesson;
    const gr_training *training;
    gr_optimiser *optimiser;
    int step, steps;
    cJSON *history; /* the lines of the log */
    FILE *log;
} gr_train_state;

/* The error names the first field that differs. */
int gr_recipes_agree(const cJSON *found, const cJSON *wanted, gr_error *err);
/* Checks that every rank has the leader's recipe, and gives it the leader's state. */
int gr_follow_leader(gr_train_state *run, gr_error *err);

int gr_checkpoint_save(const gr_train_state *run, gr_error *err);
int gr_checkpoint_load(gr_train_state *run, gr_error *err);

/* Writes the log anew from the history, and keeps it open. */
int gr_log_open(gr_train_state *run, gr_error *err);
int gr_log_write(const gr_train_state *run, const cJSON *line, gr_error *err);
int gr_log_plot(const gr_train_state *run, gr_error *err);

#endif
