/* A generator with one worker, for tests. */
#ifndef GRABAR_TESTS_SCENES_H
#define GRABAR_TESTS_SCENES_H

#include "../render/rays.h"

#include <grabar/synth.h>

typedef struct {
    gr_synth *synth;
    gr_synth_worker *worker;
    gr_sample *sample;
} studio;

static inline studio open_studio(gr_synth_options options)
{
    studio out = {.synth = gr_synth_new(&options, &err)};
    if (!out.synth)
        fail_msg("%s", err.message);
    out.worker = gr_synth_worker_new(out.synth, &err);
    return out;
}

/* Replaces the studio's sample. */
static inline const gr_synth_scene *shoot(studio *in, uint64_t index)
{
    gr_sample_free(in->sample);
    in->sample = gr_sample_new("test", &err);
    OK(gr_synth_sample(in->worker, index, in->sample, &err));
    return gr_synth_last_scene(in->worker);
}

static inline void close_studio(studio *in)
{
    gr_sample_free(in->sample);
    gr_synth_worker_free(in->worker);
    gr_synth_free(in->synth);
}

#endif
