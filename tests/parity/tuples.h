/* A batch of the tuples that tuples.py writes. */
#ifndef GRABAR_PARITY_TUPLES_H
#define GRABAR_PARITY_TUPLES_H

#include "../../scripts/benchmarks/worker.h"

#include <grabar/hand_train.h>
#include <grabar/safetensors.h>

typedef struct {
    gr_learner_options shape;
    uint8_t *images, *truths;
} tuples;

static inline uint8_t *read_bytes(const gr_safetensors *file, size_t index, size_t count)
{
    gr_error err;
    float *values = gr_alloc(count, sizeof *values, &err);
    uint8_t *bytes = gr_alloc(count, 1, &err);
    require(values && bytes, &err);
    require(gr_safetensors_read(file, gr_safetensors_spec(file, index), values, &err) == 0, &err);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)values[i];
    free(values);
    return bytes;
}

static inline int fetch_tuple(void *context, int index, gr_tuple *tuple, gr_error *err)
{
    (void)err;
    const tuples *all = context;
    size_t area = gr_image_area(&tuple->truth);
    memcpy(tuple->image.pixels, all->images + 3 * area * index, 3 * area);
    memcpy(tuple->truth.pixels, all->truths + area * index, area);
    tuple->has_occlusion = true;
    return 0;
}

/* Fills *all, and returns a joint step over it, halfway through a run. */
static inline gr_batch read_tuples(tuples *all, const char *path)
{
    gr_error err;
    gr_safetensors *file = gr_safetensors_open(path, &err);
    require(file, &err);
    gr_tensor_spec truth = gr_safetensors_spec(file, 1);
    size_t pixels = truth.dims[0] * truth.dims[1] * truth.dims[2];
    *all = (tuples){{(int)truth.dims[2], (int)truth.dims[1], .most_tuples = (int)truth.dims[0]},
                    read_bytes(file, 0, 3 * pixels),
                    read_bytes(file, 1, pixels)};
    gr_safetensors_close(file);
    gr_batch batch = {all->shape.most_tuples,   fetch_tuple,     all, .stage = GR_STAGE_JOINT,
                      .weights = GR_PAPER_LOSS, .progress = 0.5f};
    batch.weights.parts = 1;
    return batch;
}

#endif
