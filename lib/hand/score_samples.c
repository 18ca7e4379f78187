/* The layers to score: from a sample, and from the second set of a paired comparison. */
#include <grabar/score.h>

#include <stdlib.h>
#include <string.h>

typedef const gr_image *accessor(gr_sample *sample, const char *layer, gr_error *err);

static bool read_if_present(const gr_image **out, gr_sample *sample, const char *layer,
                            accessor *read, gr_error *err)
{
    if (!gr_sample_has(sample, layer))
        return true;
    *out = read(sample, layer, err);
    return *out;
}

int gr_score_read(gr_score_layers *out, gr_sample *sample, gr_error *err)
{
    *out = (gr_score_layers){0};
    if (!read_if_present(&out->hand, sample, "hand", gr_sample_binary, err) ||
        !read_if_present(&out->mask, sample, "mask", gr_sample_occlusion, err) ||
        !read_if_present(&out->pred, sample, "pred", gr_sample_occlusion, err) ||
        !read_if_present(&out->pred_hand, sample, "pred-hand", gr_sample_binary, err))
        return -1;
    if (gr_sample_has(sample, "object")) {
        out->object = gr_sample_object(sample, err);
        if (!out->object)
            return -1;
    }
    return out->mask ? gr_sample_check_truth(sample, err) : 0;
}

typedef struct {
    const char *key;
    size_t index;
} place;

struct gr_rival {
    const char *name;
    gr_dataset *dataset;
    place *places; /* sorted by key */
};

static int compare_places(const void *a, const void *b)
{
    return strcmp(((const place *)a)->key, ((const place *)b)->key);
}

static bool has_predictions(const gr_dataset *dataset, size_t index)
{
    return gr_dataset_has(dataset, index, "pred") || gr_dataset_has(dataset, index, "pred-hand");
}

/* A folder of plain pictures reads as frames, and is then opened again as predictions. */
static gr_dataset *open_predictions(const char *name, const char *pred_values, gr_error *err)
{
    gr_input input = {.names = &name, .name_count = 1, .pred_values = pred_values};
    gr_dataset *dataset = gr_dataset_open(&input, NULL, NULL, err);
    if (!dataset || !gr_dataset_count(dataset) || has_predictions(dataset, 0) ||
        gr_dataset_has(dataset, 0, "object") || gr_dataset_has(dataset, 0, "hand"))
        return dataset;
    gr_dataset_free(dataset);
    input = (gr_input){.layers[GR_LAYER_PRED] = name, .pred_values = pred_values};
    return gr_dataset_open(&input, NULL, NULL, err);
}

gr_rival *gr_rival_open(const char *name, const char *pred_values, gr_error *err)
{
    gr_rival *rival = gr_alloc(1, sizeof *rival, err);
    if (!rival)
        return NULL;
    rival->name = name;
    rival->dataset = open_predictions(name, pred_values, err);
    size_t count = rival->dataset ? gr_dataset_count(rival->dataset) : 0;
    rival->places = rival->dataset ? gr_alloc(count, sizeof *rival->places, err) : NULL;
    if (!rival->places) {
        gr_rival_free(rival);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        rival->places[i] = (place){gr_dataset_key(rival->dataset, i), i};
    qsort(rival->places, count, sizeof *rival->places, compare_places);
    return rival;
}

void gr_rival_free(gr_rival *rival)
{
    if (!rival)
        return;
    gr_dataset_free(rival->dataset);
    free(rival->places);
    free(rival);
}

static int score_predictions(gr_score *out, gr_sample *sample, gr_score_layers layers,
                             gr_error *err)
{
    bool occlusion = layers.pred && layers.mask;
    /* Beside a compared occlusion, a predicted hand is optional. */
    bool hand = layers.pred_hand && (!occlusion || gr_sample_has(sample, "pred-hand"));
    if (!occlusion && !gr_sample_has(sample, "pred-hand"))
        return gr_fail(err,
                       "no 'pred-hand' layer; name a folder of hand masks as pred-hand=FOLDER");
    layers.pred = occlusion ? gr_sample_occlusion(sample, "pred", err) : NULL;
    if (occlusion && !layers.pred)
        return -1;
    layers.pred_hand = hand ? gr_sample_binary(sample, "pred-hand", err) : NULL;
    if (hand && !layers.pred_hand)
        return -1;
    return gr_score_sample(out, &layers, err);
}

int gr_rival_score(gr_score *out, const gr_rival *rival, const char *key,
                   const gr_score_layers *layers, gr_error *err)
{
    const place *found =
        bsearch(&(place){.key = key}, rival->places, gr_dataset_count(rival->dataset),
                sizeof *rival->places, compare_places);
    if (!found)
        return gr_fail(err, "'%s' has no sample '%s' to compare with", rival->name, key);
    if (gr_dataset_has(rival->dataset, found->index, "pred-hand") !=
        gr_dataset_has(rival->dataset, 0, "pred-hand"))
        return gr_fail(err, "only some samples of '%s' have a 'pred-hand' layer", rival->name);
    gr_sample *sample = gr_dataset_load(rival->dataset, found->index, err);
    int rc = sample ? score_predictions(out, sample, *layers, err) : -1;
    gr_sample_free(sample);
    return rc < 0 ? gr_wrap(err, "comparing with '%s'", rival->name) : 0;
}
