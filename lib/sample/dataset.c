/* Random access. Each sample becomes a record of where its layers lie. Once there is a spool the
 * records go there too, so that a long stream costs little more memory than its keys. */
#include "layer.h"
#include "spool.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BATCH_PER_THREAD = 4 };

typedef struct {
    size_t names; /* in `catalogue`: the key, then each layer's name, then an empty string */
    size_t record, record_size;
    bool spooled; /* else the record is in `catalogue` */
} entry;

/* A record holds one of these for each layer, followed by its suffix, origin and path. */
typedef struct {
    gr_extent extent;
    gr_reading reading;
} place;

struct gr_dataset {
    gr_input input;
    gr_reader *reader; /* layers borrow from it */
    entry *entries;
    size_t count, capacity;
    gr_bytes catalogue, record;
    int spool;
    size_t spooled;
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

static int spool(gr_dataset *d, const gr_bytes *bytes, gr_error *err)
{
    if (d->spool < 0 && (d->spool = gr_spool_open(err)) < 0)
        return -1;
    d->spooled += bytes->size;
    return gr_spool_append(d->spool, bytes->data, bytes->size, err);
}

static int add_text(gr_bytes *out, const char *text, gr_error *err)
{
    return gr_bytes_append(out, text, strlen(text) + 1, err);
}

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

static int record_layer(gr_dataset *d, const gr_layer *layer, gr_error *err)
{
    place p = {layer->extent, layer->reading};
    if (p.extent.where == GR_IN_MEMORY) {
        int64_t offset = (int64_t)d->spooled;
        if (spool(d, &layer->bytes, err) < 0)
            return -1;
        p.extent = (gr_extent){GR_IN_SPOOL, d->spool, NULL, offset, (int64_t)layer->bytes.size};
    }
    if (gr_bytes_append(&d->record, &p, sizeof p, err) < 0 ||
        add_text(&d->record, layer->suffix, err) < 0 ||
        add_text(&d->record, layer->origin, err) < 0)
        return -1;
    return add_text(&d->record, p.extent.path ? p.extent.path : "", err);
}

static int add_sample(gr_dataset *d, const gr_sample *sample, gr_error *err)
{
    entry e = {.names = d->catalogue.size};
    d->record.size = 0;
    if (add_text(&d->catalogue, sample->key, err) < 0)
        return -1;
    for (int i = 0; i < sample->count; i++)
        if (add_text(&d->catalogue, sample->layers[i]->name, err) < 0 ||
            record_layer(d, sample->layers[i], err) < 0)
            return -1;
    if (add_text(&d->catalogue, "", err) < 0 ||
        (sample->json_file && record_layer(d, sample->json_file, err) < 0) ||
        gr_reserve(&d->entries, &d->capacity, d->count + 1, sizeof e, err) < 0)
        return -1;
    e.spooled = d->spool >= 0;
    e.record = e.spooled ? d->spooled : d->catalogue.size;
    e.record_size = d->record.size;
    d->entries[d->count++] = e;
    return e.spooled ? spool(d, &d->record, err)
                     : gr_bytes_append(&d->catalogue, d->record.data, d->record.size, err);
}

/* As gr_reader_next. */
static int next_sound(gr_dataset *d, gr_sample **out, gr_error *err)
{
    int rc;
    while ((rc = gr_reader_next(d->reader, out, err)) == GR_BAD_SAMPLE && d->input.skip)
        d->input.skip(d->input.skip_context, err);
    return rc;
}

/* Gives 1 if there may be more, 0 at the end, or a negative number. */
static int add_batch(gr_dataset *d, gr_pool *pool, chore *batch, int size, gr_error *err)
{
    int count = 0, rc = 1;
    while (count < size && (rc = next_sound(d, &batch[count].sample, err)) > 0)
        count++;
    gr_pool_run(pool, count, compress, batch);
    for (const chore *c = batch; c < batch + count; c++) {
        if (rc >= 0 && c->rc < 0 && d->input.skip)
            d->input.skip(d->input.skip_context, &c->err);
        else if (rc >= 0 && c->rc < 0)
            rc = gr_fail(err, "%s", c->err.message);
        else if (rc >= 0 && add_sample(d, c->sample, err) < 0)
            rc = -1;
        gr_sample_free(c->sample);
    }
    return rc;
}

static int read_all(gr_dataset *d, gr_pool *pool, gr_dataset_progress *progress, void *context,
                    gr_error *err)
{
    int size = BATCH_PER_THREAD * gr_pool_threads(pool);
    chore *batch = gr_alloc((size_t)size, sizeof *batch, err);
    int rc = batch ? 1 : -1;
    while (rc > 0 && (rc = add_batch(d, pool, batch, size, err)) > 0)
        if (progress)
            progress(context, (int64_t)d->count, gr_reader_count(d->reader));
    free(batch);
    return rc < 0 ? -1 : 0;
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
    if (dataset->spool >= 0)
        close(dataset->spool);
    gr_reader_free(dataset->reader);
    gr_bytes_free(&dataset->catalogue);
    gr_bytes_free(&dataset->record);
    free(dataset->entries);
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
    return (const char *)dataset->catalogue.data + dataset->entries[index].names;
}

bool gr_dataset_has(const gr_dataset *dataset, size_t index, const char *layer)
{
    for (const char *name = after(gr_dataset_key(dataset, index)); *name; name = after(name))
        if (!strcmp(name, layer))
            return true;
    return false;
}

static int add_layers(gr_sample *sample, const char *record, size_t size, gr_error *err)
{
    for (const char *at = record; at < record + size;) {
        place p;
        memcpy(&p, at, sizeof p);
        const char *suffix = at + sizeof p, *origin = after(suffix), *path = after(origin);
        at = after(path);
        gr_layer *layer = gr_sample_add(sample, suffix, gr_format(err, "%s", origin), err);
        if (!layer || !(p.extent.path = gr_format(err, "%s", path)))
            return -1;
        layer->extent = p.extent;
        layer->reading = p.reading;
    }
    return 0;
}

gr_sample *gr_dataset_load(const gr_dataset *dataset, size_t index, gr_error *err)
{
    const entry *e = &dataset->entries[index];
    gr_extent extent = {GR_IN_SPOOL, dataset->spool, NULL, (int64_t)e->record,
                        (int64_t)e->record_size};
    gr_bytes read = {0};
    if (e->spooled && gr_extent_read(&read, &extent, "the spool", err) < 0)
        return NULL;
    const uint8_t *record = e->spooled ? read.data : dataset->catalogue.data + e->record;
    gr_sample *sample = gr_sample_new(gr_dataset_key(dataset, index), err);
    if (sample && add_layers(sample, (const char *)record, e->record_size, err) < 0) {
        gr_sample_free(sample);
        sample = NULL;
    }
    gr_bytes_free(&read);
    return sample;
}
