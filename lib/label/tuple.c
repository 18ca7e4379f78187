#include "tuple.h"

#include <pthread.h>
#include <stdlib.h>

struct gr_label_model {
    const char *name;
    pthread_mutex_t lock;
    gr_hand_model *model;
    gr_predictor **idle;
    size_t idle_count, capacity;
};

gr_label_model *gr_label_model_new(const char *name, gr_error *err)
{
    gr_label_model *model = gr_alloc(1, sizeof *model, err);
    if (model)
        *model = (gr_label_model){.name = name, .lock = PTHREAD_MUTEX_INITIALIZER};
    return model;
}

void gr_label_model_free(gr_label_model *model)
{
    if (!model)
        return;
    while (model->idle_count)
        gr_predictor_free(model->idle[--model->idle_count]);
    free((void *)model->idle);
    gr_hand_model_free(model->model);
    free(model);
}

static gr_predictor *borrow(gr_label_model *m, gr_error *err)
{
    gr_predict_options options = GR_PREDICT_DEFAULTS;
    options.probability = true;
    pthread_mutex_lock(&m->lock);
    gr_predictor *predictor = m->idle_count ? m->idle[--m->idle_count] : NULL;
    if (!predictor && (m->model || (m->model = gr_hand_model_load(m->name, err))))
        predictor = gr_predictor_new(m->model, options, NULL, err);
    pthread_mutex_unlock(&m->lock);
    return predictor;
}

static void give_back(gr_label_model *m, gr_predictor *predictor)
{
    gr_error ignored;
    pthread_mutex_lock(&m->lock);
    if (gr_reserve((void *)&m->idle, &m->capacity, m->idle_count + 1, sizeof(gr_predictor *),
                   &ignored) == 0)
        m->idle[m->idle_count++] = predictor;
    else
        gr_predictor_free(predictor);
    pthread_mutex_unlock(&m->lock);
}

int gr_label_predict(gr_label_model *model, gr_sample *sample, bool with_object, gr_prediction *out,
                     gr_error *err)
{
    const gr_image *frame = gr_sample_rgb(sample, "image", err), *object = NULL, *hand = NULL;
    if (!frame || (with_object && !(object = gr_sample_object(sample, err))) ||
        (with_object && gr_sample_has(sample, "hand") &&
         !(hand = gr_sample_binary(sample, "hand", err))))
        return -1;
    gr_predictor *predictor = borrow(model, err);
    if (!predictor)
        return -1;
    int rc = object && gr_check_occlusion_net(model->model, model->name, err) < 0
                 ? -1
                 : gr_predict(predictor, frame, object, hand, out, err);
    give_back(model, predictor);
    return rc;
}

const char *gr_label_find_hand(gr_image *out, gr_sample *sample, gr_label_model *model,
                               gr_error *err)
{
    bool given = gr_sample_has(sample, "hand");
    if (given || gr_sample_has(sample, "pred-hand")) {
        const gr_image *hand = gr_sample_binary(sample, given ? "hand" : "pred-hand", err);
        return !hand || gr_image_copy(out, hand, err) < 0 ? NULL : given ? "given" : "predicted";
    }
    gr_prediction found;
    if (gr_label_predict(model, sample, false, &found, err) < 0) {
        gr_error_prefix(err, "cannot find the whole hand (give it with --hand)");
        return NULL;
    }
    *out = found.hand;
    found.hand = (gr_image){0};
    gr_prediction_free(&found);
    return "predicted";
}

int gr_label_set_occlusion(gr_sample *sample, const char *layer, const gr_image *hand,
                           const gr_image *front, gr_error *err)
{
    const gr_image *object = gr_sample_object(sample, err);
    gr_image mask;
    if (!object || gr_image_expect(object, "object", hand->width, hand->height, 4, err) < 0 ||
        gr_image_new(&mask, hand->width, hand->height, 1, err) < 0)
        return -1;
    for (size_t i = 0; i < gr_image_area(&mask); i++) {
        bool covered = gr_object_covers(object, i);
        bool seen = hand->pixels[i] && (front->pixels[i] || !covered);
        mask.pixels[i] = seen ? GR_HAND : covered ? GR_OBJECT : GR_BACKGROUND;
    }
    return gr_sample_set(sample, layer, &mask, err);
}

int gr_label_note(cJSON *record, const char *field, const char *text, gr_error *err)
{
    if (!record)
        return -1;
    return cJSON_AddStringToObject(record, field, text) ? 0 : gr_fail(err, "out of memory");
}

cJSON *gr_label_record(gr_sample *sample, const char *source, gr_error *err)
{
    cJSON *json = gr_sample_json(sample, err);
    if (!json)
        return NULL;
    cJSON *previous = cJSON_DetachItemFromObjectCaseSensitive(json, "label");
    cJSON *record = cJSON_AddObjectToObject(json, "label");
    if (record && cJSON_AddStringToObject(record, "source", source) &&
        (!previous || cJSON_AddItemToObject(record, "previous", previous)))
        return record;
    cJSON_Delete(previous);
    gr_error_set(err, "out of memory");
    return NULL;
}
