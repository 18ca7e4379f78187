#include <grabar/recipe.h>

#include <libdeflate.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define MOST_STEPS 1e9

uint32_t gr_keys_crc(uint32_t crc, const gr_dataset *samples)
{
    for (size_t i = 0; i < gr_dataset_count(samples); i++) {
        const char *key = gr_dataset_key(samples, i);
        crc = libdeflate_crc32(crc, key, strlen(key) + 1);
    }
    return crc;
}

int gr_epoch_steps(double epochs, size_t samples, double samples_per_step, gr_error *err)
{
    double steps = ceil(epochs * (double)samples / samples_per_step - 1e-9);
    if (!(steps <= MOST_STEPS))
        return gr_fail(err, "%g epochs would take over %g steps; give --steps", epochs, MOST_STEPS);
    return (int)GR_MAX(steps, 1);
}

cJSON *gr_recipe_json(gr_recipe_basis basis, const char *format, ...)
{
    static const char *const augmentations[] = {"none", "paper", "strong"};
    static const char *const methods[] = {"sgd", "adamw", "muon"};
    char *own;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&own, format, arguments);
    va_end(arguments);
    if (length < 0)
        return NULL;
    gr_error err;
    gr_optimiser_settings o = basis.optimiser;
    char *text =
        gr_format(&err,
                  "{%s,\"augment\":\"%s\",\"optimiser\":\"%s\",\"rate\":%g,\"momentum\":%g,"
                  "\"weight_decay\":%g,\"clip_norm\":%g,\"warm_up\":%d,\"seed\":\"%llu\","
                  "\"first_weights_crc\":%u}",
                  own, augmentations[basis.augmentation], methods[o.method], o.rate, o.momentum,
                  o.weight_decay, o.clip_norm, o.warm_up, (unsigned long long)basis.seed,
                  libdeflate_crc32(0, basis.first_weights, basis.weight_count * sizeof(float)));
    cJSON *json = cJSON_Parse(text);
    free(text);
    free(own);
    return json;
}

int gr_train_by(const gr_lesson *lesson, gr_training training, cJSON *recipe, char **kept,
                gr_error *err)
{
    training.recipe = recipe;
    int rc = recipe ? gr_train(lesson, &training, err) : gr_fail(err, "out of memory");
    if (rc == 0) {
        cJSON_AddItemToObject(recipe, "init", cJSON_Parse(*kept));
        free(*kept);
        *kept = cJSON_PrintUnformatted(recipe);
        rc = *kept ? 0 : gr_fail(err, "out of memory");
    }
    cJSON_Delete(recipe);
    return rc;
}
