/* Counting a dataset's labels, and the class weights that follow from the counts. */
#include "segment_feed.h"

#include "base/tasks.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    gr_census *census;
    const gr_dataset *samples;
    pthread_mutex_t lock;
    size_t table_sample; /* the first with a table */
} counting;

void gr_count_ids(int64_t counts[GR_CLASS_IDS], const gr_image *classes)
{
    const uint8_t *ids = classes->pixels;
    memset(counts, 0, GR_CLASS_IDS * sizeof *counts);
    for (size_t first = 0, end = 0, area = gr_image_area(classes); first < area; first = end) {
        while (end < area && ids[end] == ids[first])
            end++;
        counts[ids[first]] += (int64_t)(end - first);
    }
}

static int add_table(counting *c, size_t index, const gr_classes *table, gr_error *err)
{
    if (!c->census->table.count) {
        c->census->table = *table;
        c->table_sample = index;
    }
    if (memcmp(&c->census->table, table, sizeof *table) != 0)
        return gr_fail(err, "the class_table of '%s' differs from that of '%s'",
                       gr_dataset_key(c->samples, index),
                       gr_dataset_key(c->samples, c->table_sample));
    return 0;
}

static void add_counts(gr_census *census, size_t index, const int64_t *counts, size_t area)
{
    for (int id = 0; id < GR_CLASS_IDS; id++) {
        if (!counts[id])
            continue;
        if (!census->pixels[id] || index < census->first_sample[id])
            census->first_sample[id] = index;
        census->pixels[id] += counts[id];
        census->pixels_around[id] += (int64_t)area;
    }
}

static int count_sample(void *context, int index, int thread, gr_error *err)
{
    (void)thread;
    counting *c = context;
    gr_classes table;
    int64_t counts[GR_CLASS_IDS];
    gr_sample *sample = gr_dataset_load(c->samples, index, err);
    const gr_image *classes = sample ? gr_sample_grey(sample, "classes", err) : NULL;
    int rc = classes ? gr_sample_classes(sample, "classes", &table, err) : -1;
    if (rc >= 0)
        gr_count_ids(counts, classes);
    pthread_mutex_lock(&c->lock);
    if (rc > 0)
        rc = add_table(c, index, &table, err);
    if (rc == 0)
        add_counts(c->census, index, counts, gr_image_area(classes));
    pthread_mutex_unlock(&c->lock);
    gr_sample_free(sample);
    return rc;
}

int gr_census_take(gr_census *out, const gr_dataset *samples, gr_pool *pool, gr_error *err)
{
    size_t count = gr_dataset_count(samples);
    memset(out, 0, sizeof *out);
    for (size_t i = 0; i < 2 * count; i++) {
        const char *layer = i % 2 ? "classes" : "image";
        if (!gr_dataset_has(samples, i / 2, layer))
            return gr_fail(err,
                           "sample '%s' has no %s layer; a scene model needs image and classes",
                           gr_dataset_key(samples, i / 2), layer);
    }
    counting c = {out, samples, PTHREAD_MUTEX_INITIALIZER, 0};
    if (gr_pool_try(pool, (int)count, count_sample, &c, err) < 0)
        return -1;
    int64_t all = 0;
    for (int id = 0; id < GR_CLASS_IDS; id++)
        all += out->pixels[id];
    out->side = sqrt((double)all / (double)GR_MAX(count, 1));
    return 0;
}

int gr_census_check(const gr_census *census, const gr_dataset *samples,
                    const gr_scene_design *design, gr_error *err)
{
    bool labelled = false;
    for (int id = 0; id < GR_UNLABELLED; id++) {
        if (!census->pixels[id] || id == design->ignored)
            continue;
        if (id >= design->classes.count)
            return gr_fail(err,
                           "sample '%s' holds the class id %d, but the classes end at %d; name "
                           "more with --class-names, or give --ignore %d",
                           gr_dataset_key(samples, census->first_sample[id]), id,
                           design->classes.count - 1, id);
        labelled = true;
    }
    return labelled ? 0 : gr_fail(err, "every pixel of the samples is ignored");
}

static int rising(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

void gr_median_frequency_weights(float weights[GR_CLASS_IDS], const gr_census *census,
                                 const gr_scene_design *design)
{
    float sorted[GR_CLASS_IDS] = {0};
    size_t count = 0;
    memset(weights, 0, GR_CLASS_IDS * sizeof *weights);
    for (int id = 0; id < design->classes.count; id++)
        if (census->pixels[id] && id != design->ignored)
            sorted[count++] = weights[id] =
                (float)((double)census->pixels[id] / (double)census->pixels_around[id]);
    qsort(sorted, count, sizeof *sorted, rising);
    float median = count ? (sorted[(count - 1) / 2] + sorted[count / 2]) / 2 : 0;
    for (int id = 0; id < design->classes.count; id++)
        weights[id] = weights[id] > 0 ? median / weights[id] : 0;
}
