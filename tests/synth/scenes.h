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

/* At one in `stride` of the pixels where hand and object overlap. It needs the depth layers. */
static inline void check_mask_by_rays(studio *in, uint64_t samples, int stride)
{
    int checked = 0, wrong = 0;
    for (uint64_t i = 0; i < samples; i++) {
        const gr_synth_scene *scene = shoot(in, i);
        const gr_image *mask = gr_sample_occlusion(in->sample, "mask", &err),
                       *object = gr_sample_object(in->sample, &err),
                       *hand = gr_sample_binary(in->sample, "hand", &err);
        const gr_map *depth = gr_sample_depth(in->sample, "depth", &err);
        for (int at = 0, overlap = 0; at < mask->width * mask->height; at++) {
            if (!hand->pixels[at] || object->pixels[4 * at + 3] < 255 || overlap++ % stride)
                continue;
            int x = at % mask->width, y = at / mask->width;
            double hand_z = cast_ray(&scene->hand, &scene->camera, (float)x, (float)y);
            double object_z = cast_ray(&scene->object, &scene->camera, (float)x, (float)y);
            wrong += mask->pixels[at] != (hand_z < object_z ? GR_HAND : GR_OBJECT) ||
                     fabs(depth->values[at] - hand_z) > 0.003;
            checked++;
        }
    }
    assert_in_range(checked, 100, 2000);
    assert_in_range(wrong, 0, checked / 25); /* a pixel on an edge may go either way */
}

static inline void close_studio(studio *in)
{
    gr_sample_free(in->sample);
    gr_synth_worker_free(in->worker);
    gr_synth_free(in->synth);
}

#endif
