/* A checkpoint is a safetensors file: weights, moments, and the rest as JSON in its metadata. */
#include "state.h"

#include <grabar/safetensors.h>

#include <stdlib.h>

#define STATE_KEY "grabar.checkpoint"

static gr_tensor_spec weights_spec(const gr_train_state *run)
{
    return (gr_tensor_spec){"weights", 1, {run->lesson->weight_count}};
}

static float *moments_of(const gr_train_state *run, gr_tensor_spec *spec)
{
    *spec = (gr_tensor_spec){.name = "moments", .rank = 1};
    return gr_optimiser_moments(run->optimiser, &spec->dims[0]);
}

int gr_checkpoint_save(const gr_train_state *run, gr_error *err)
{
    cJSON *state = cJSON_CreateObject();
    bool whole = cJSON_AddNumberToObject(state, "step", run->step) &&
                 cJSON_AddItemReferenceToObject(state, "recipe", (cJSON *)run->training->recipe) &&
                 cJSON_AddItemReferenceToObject(state, "log", run->history);
    char *text = whole ? cJSON_PrintUnformatted(state) : NULL;
    cJSON_Delete(state);
    if (!text)
        return gr_fail(err, "out of memory");
    gr_tensor tensors[2] = {{weights_spec(run), run->lesson->weights}};
    tensors[1].values = moments_of(run, &tensors[1].spec);
    gr_metadata metadata = {STATE_KEY, text};
    int rc = gr_safetensors_write(
        run->training->checkpoint,
        (gr_safetensors_content){tensors, GR_COUNT(tensors), &metadata, 1, GR_F32}, err);
    free(text);
    return rc;
}

/* Only the fields that `named`, one of the two, has. */
static int check_recipe(const cJSON *saved, const cJSON *wanted, const cJSON *named, gr_error *err)
{
    for (const cJSON *field = cJSON_IsObject(named) ? named->child : NULL; field;
         field = field->next) {
        const cJSON *then = cJSON_GetObjectItemCaseSensitive(saved, field->string);
        const cJSON *now = cJSON_GetObjectItemCaseSensitive(wanted, field->string);
        if (cJSON_Compare(now, then, true))
            continue;
        char *before = cJSON_PrintUnformatted(then), *after = cJSON_PrintUnformatted(now);
        gr_error_set(err, "its %s is %s, not %s", field->string, before ? before : "unset",
                     after ? after : "unset");
        free(before);
        free(after);
        return -1;
    }
    return 0;
}

int gr_recipes_agree(const cJSON *found, const cJSON *wanted, gr_error *err)
{
    return check_recipe(found, wanted, wanted, err) < 0 ? -1
                                                        : check_recipe(found, wanted, found, err);
}

static int restore(gr_train_state *run, const gr_safetensors *file, cJSON *state, gr_error *err)
{
    const cJSON *step = cJSON_GetObjectItemCaseSensitive(state, "step");
    cJSON *log = cJSON_GetObjectItemCaseSensitive(state, "log");
    if (!cJSON_IsNumber(step) || !cJSON_IsArray(log))
        return gr_fail(err, "it is not a checkpoint");
    if (gr_recipes_agree(cJSON_GetObjectItemCaseSensitive(state, "recipe"), run->training->recipe,
                         err) < 0)
        return gr_fail(err,
                       "%s; repeat the first run's options and data, or start over with --force",
                       err->message);
    if (step->valueint < 0 || step->valueint > run->steps)
        return gr_fail(err, "its step %d is outside the run", step->valueint);
    run->step = step->valueint;
    cJSON_Delete(run->history);
    run->history = cJSON_DetachItemViaPointer(state, log);
    if (gr_safetensors_read(file, weights_spec(run), run->lesson->weights, err) < 0)
        return -1;
    gr_tensor_spec spec;
    float *moments = moments_of(run, &spec);
    return gr_safetensors_read(file, spec, moments, err);
}

int gr_checkpoint_load(gr_train_state *run, gr_error *err)
{
    gr_safetensors *file = gr_safetensors_open(run->training->checkpoint, err);
    if (!file)
        return -1;
    cJSON *state = cJSON_Parse(gr_safetensors_metadata(file, STATE_KEY));
    int rc = restore(run, file, state, err);
    cJSON_Delete(state);
    gr_safetensors_close(file);
    return rc < 0 ? gr_wrap(err, "cannot resume from '%s'", run->training->checkpoint) : 0;
}
