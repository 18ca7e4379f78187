/* A run of grabar-infer: its options, and its work for each task. */
#ifndef GRABAR_CLI_INFERENCE_H
#define GRABAR_CLI_INFERENCE_H

#include "camera.h"

#include <grabar/infer.h>
#include <grabar/scene.h>

typedef struct {
    gr_cli cli;
    gr_io io;
    const char *model;
    bool no_smooth;
    struct {
        gr_predict_options options;
        bool use_hand;
    } hand;
    struct {
        gr_segment_options options;
        const char *categories;
        gr_camera_options camera;
    } scene;
    gr_pool *pool; /* for each frame, or NULL */
    char fingerprint[17];
} gr_inference;

/* A frame to each thread is the quickest way through many. A few, or a live stream, are quicker
 * with all threads on each frame. For a job's `begin`. */
int gr_share_threads(gr_inference *run, gr_job *job, int64_t count, gr_error *err);

/* Sets `fingerprint`. Training moves nearly every weight, so a share of them tells models apart. */
void gr_take_fingerprint(gr_inference *run, const float *weights, size_t count);
/* Names the model in the sample's JSON. One that is no JSON object is passed on as it is. */
int gr_sign_prediction(const gr_inference *run, gr_sample *sample, gr_error *err);

int gr_infer_hands(gr_inference *asked, gr_error *err);
int gr_infer_scenes(gr_inference *asked, gr_error *err);

#endif
