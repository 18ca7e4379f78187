/* What grabar-model info prints. */
#ifndef GRABAR_CLI_MODEL_REPORT_H
#define GRABAR_CLI_MODEL_REPORT_H

#include <grabar/hand.h>
#include <grabar/model_file.h>
#include <grabar/scene.h>

/* A model of either task, and what both kinds have. */
typedef struct {
    gr_model_task task;
    gr_hand_model *hand;
    gr_scene_model *scene;
    const char *arch, *recipe;
    int size, net_count;
    gr_model_net nets[GR_HAND_NETS];
} gr_any_model;

typedef struct {
    int net; /* or GR_NONE for all */
    int width, height, threads;
} gr_model_trial;

int gr_report_model(const gr_any_model *model, gr_model_trial trial, bool as_json, gr_error *err);

#endif
