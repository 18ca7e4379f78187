/* Random access: every sample is kept as a list of where its layers lie. */
#include "layer.h"
#include "spool.h"

#include <stdlib.h>
#include <unistd.h>

enum { BATCH_PER_THREAD = 4 };

struct gr_dataset {
    gr_input input;
    gr_reader *reader; /* layers borrow from it */
    gr_sample **samples;
    size_t count, capacity;
    int spool;
    int64_t spooled;
};

typedef struct {
    gr_sample *sample;
    int rc;
    gr_error err;
} chore;

static void compress(void *context, int index, int thread)
{
    (void)thread;
    chore *c = (chore *)context + index;
    c->rc = c->sample->json ? gr_json_encode(c->sample, &c->err) : 0;
    for (int i = 0; c->rc == 0 && i < c->sample->count; i++)
        if (c->sample->layers[i]->extent.where == GR_IN_MEMORY)
            c->rc = gr_layer_encode(c->sample, c->sample->layers[i], GR_PNG_FAST, &c->err);
}

static int move_out_of_memory(gr_dataset *d, gr_layer *layer, gr_error *err)
{
    if (layer->extent.where == GR_IN_MEMORY) {
        if ((d->spool < 0 && (d->spool = gr_spool_open(err)) < 0) ||
            gr_spool_append(d->spool, layer->bytes.data, layer->bytes.size, err) < 0)
            return -1;
        layer->extent.where = GR_IN_SPOOL;
        layer->extent.fd = d->spool;
        layer->extent.offset = d->spooled;
        layer->extent.size = (int64_t)layer->bytes.size;
        d->spooled += layer->extent.size;
    }
    gr_layer_unload(layer);
    return 0;
}

static int settle(gr_dataset *d, const chore *c, gr_error *err)
{
    gr_sample *sample = c->sample;
    if (c->rc < 0)
        return gr_fail(err, "%s", c->err.message);
    for (int i = 0; i < sample->count; i++)
        if (move_out_of_memory(d, sample->layers[i], err) < 0)
            return -1;
    cJSON_Delete(sample->json);
    sample->json = NULL;
    return sample->json_file ? move_out_of_memory(d, sample->json_file, err) : 0;
}

/* Returns how many samples came. */
static int read_batch(gr_dataset *d, chore *batch, int size, gr_error *err)
{
    if (gr_reserve((void *)&d->samples, &d->capacity, d->count + (size_t)size, sizeof(gr_sample *),
                   err) < 0)
        return -1;
    for (int i = 0; i < size; i++) {
        int rc;
        while ((rc = gr_reader_next(d->reader, &batch[i].sample, err)) == GR_BAD_SAMPLE &&
               d->input.skip)
            d->input.skip(d->input.skip_context, err);
        if (rc <= 0)
            return rc < 0 ? -1 : i;
        d->samples[d->count++] = batch[i].sample;
    }
    return size;
}

static int read_all(gr_dataset *d, gr_pool *pool, gr_dataset_progress *progress, void *context,
                    gr_error *err)
{
    int size = BATCH_PER_THREAD * gr_pool_threads(pool);
    chore *batch = gr_alloc((size_t)size, sizeof *batch, err);
    int count = batch ? size : -1;
    while (count == size && (count = read_batch(d, batch, size, err)) > 0) {
        gr_pool_run(pool, count, compress, batch);
        for (int i = 0; i < count; i++)
            count = settle(d, &batch[i], err) < 0 ? -1 : count;
        if (progress)
            progress(context, (int64_t)d->count, gr_reader_count(d->reader));
    }
    free(batch);
    return count < 0 ? -1 : 0;
}

gr_dataset *gr_dataset_open(const gr_input *input, gr_dataset_progress *progress, void *context,
                            gr_error *err)
{
    gr_dataset *dataset = gr_alloc(1, sizeof *dataset, err);
    if (!dataset)
        return NULL;
    dataset->spool = -1;
    dataset->input = *input;
    dataset->reader = gr_reader_open(input, err);
    gr_pool *pool = dataset->reader ? gr_pool_new(input->threads, err) : NULL;
    int rc = pool ? read_all(dataset, pool, progress, context, err) : -1;
    gr_pool_free(pool);
    if (rc == 0)
        return dataset;
    gr_dataset_free(dataset);
    return NULL;
}

void gr_dataset_free(gr_dataset *dataset)
{
    if (!dataset)
        return;
    for (size_t i = 0; i < dataset->count; i++)
        gr_sample_free(dataset->samples[i]);
    if (dataset->spool >= 0)
        close(dataset->spool);
    gr_reader_free(dataset->reader);
    free((void *)dataset->samples);
    free(dataset);
}

const gr_reader *gr_dataset_reader(const gr_dataset *dataset)
{
    return dataset->reader;
}

size_t gr_dataset_count(const gr_dataset *dataset)
{
    return dataset->count;
}

const char *gr_dataset_key(const gr_dataset *dataset, size_t index)
{
    return dataset->samples[index]->key;
}

bool gr_dataset_has(const gr_dataset *dataset, size_t index, const char *layer)
{
    return gr_sample_has(dataset->samples[index], layer);
}

gr_sample *gr_dataset_load(const gr_dataset *dataset, size_t index, gr_error *err)
{
    return gr_sample_clone(dataset->samples[index], err);
}
