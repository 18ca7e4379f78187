/* The batch of synthetic samples that both sides of the synthesis row work on. */
#ifndef GRABAR_TUPLES_H
#define GRABAR_TUPLES_H

#include "worker.h"

#include <grabar/synth.h>

enum { BATCH = 32 };

typedef struct {
    int width, height;
    gr_pool *pool;
    gr_synth_worker **workers; /* one for each thread */
} tuple_source;

/* The arguments are WIDTH HEIGHT THREADS. */
static inline tuple_source open_tuples(char **arguments)
{
    gr_error err;
    tuple_source source = {.width = number(arguments[0]), .height = number(arguments[1])};
    int threads = number(arguments[2]);
    gr_synth *synth = gr_synth_new(
        &(gr_synth_options){
            .seed = 1, .width = source.width, .height = source.height, GR_SYNTH_USUAL_SHARES},
        &err);
    source.pool = gr_pool_new(threads, &err);
    source.workers = gr_alloc((size_t)threads, sizeof(gr_synth_worker *), &err);
    require(synth && source.pool && source.workers, &err);
    for (int i = 0; i < threads; i++) {
        source.workers[i] = gr_synth_worker_new(synth, &err);
        require(source.workers[i], &err);
    }
    return source;
}

/* A gr_task whose context is the tuple_source. */
static inline void make_tuple(void *context, int index, int thread)
{
    const tuple_source *source = context;
    gr_error err;
    gr_sample *sample = gr_sample_new("tuple", &err);
    require(sample && gr_synth_sample(source->workers[thread], (uint64_t)index, sample, &err) == 0,
            &err);
    gr_sample_free(sample);
}

#endif
