/* safetensors files, as models of both tasks, as backbones and as checkpoints. The input is the
 * header's JSON, FILE_MARK, and the first bytes of the tensors; the rest of those are zeros. */
#include "fuzz.h"

#include <grabar/hand.h>
#include <grabar/mobilenet.h>
#include <grabar/model_file.h>
#include <grabar/scene.h>
#include <grabar/train.h>

#include <unistd.h>

#define PATH "./in.safetensors"

enum { MOST_DATA = 16 << 20, SMALL_TENSOR = 256 };

/* The largest number that ends a list, as the end of the last tensor does. */
static size_t declared_size(slice header)
{
    size_t most = 0, number = 0;
    for (const uint8_t *at = header.data; at < header.data + header.size; at++) {
        most = *at == ']' && number <= MOST_DATA ? GR_MAX(most, number) : most;
        number = *at >= '0' && *at <= '9' ? 10 * number + (size_t)(*at - '0') : 0;
    }
    return most;
}

static void put_model(slice header, slice values)
{
    uint64_t length = header.size;
    FILE *file = fopen(PATH, "w");
    REQUIRE(file);
    if (header.size) /* else the rest is a file as it stands */
        fwrite(&length, sizeof length, 1, file);
    fwrite(header.data, 1, header.size, file);
    fwrite(values.data, 1, values.size, file);
    REQUIRE(fclose(file) == 0);
    if (declared_size(header) > values.size)
        REQUIRE(truncate(PATH, (off_t)(sizeof length + length + declared_size(header))) == 0);
}

static void read_small_tensors(const gr_safetensors *file)
{
    for (size_t i = 0; i < gr_safetensors_count(file); i++) {
        gr_tensor_spec spec = gr_safetensors_spec(file, i);
        size_t count = 1;
        for (int axis = 0; axis < spec.rank; axis++)
            count *= spec.dims[axis];
        float *values = count <= SMALL_TENSOR ? malloc(count * sizeof *values) : NULL;
        if (values)
            SUCCEEDS(gr_safetensors_read(file, spec, values, fuzz_error()));
        free(values);
    }
}

static void load_model(gr_model_task task)
{
    if (task == GR_TASK_HAND) {
        gr_hand_model *model = gr_hand_model_load(PATH, fuzz_error());
        accepted(model);
        gr_hand_model_free(model);
        return;
    }
    gr_scene_model *model = gr_scene_model_load(PATH, fuzz_error());
    if (accepted(model))
        cJSON_Delete(gr_classes_json(&model->design.classes));
    gr_scene_model_free(model);
}

static void load_backbone(void)
{
    static gr_net net;
    static float *weights;
    if (!weights) {
        gr_nn_mobilenet(&net, (int[GR_MOBILENET_LEVELS]){0}, 0.1f);
        REQUIRE(weights = calloc(net.weight_count, sizeof *weights));
    }
    SUCCEEDS(gr_mobilenet_load(&net, weights, PATH, fuzz_error()));
}

static int slope(void *context, gr_position at, float *gradient, double *losses, gr_error *err)
{
    (void)context, (void)at, (void)err;
    *losses = gradient[0] = gradient[1] = 1;
    return 0;
}

/* The saved log is written out and plotted again. */
static void resume(void)
{
    static const gr_net net = {.params = {{.count = 2}}, .param_count = 1};
    float weights[2];
    gr_lesson lesson = {.nets = &net,
                        .net_count = 1,
                        .weights = weights,
                        .weight_count = 2,
                        .stages = {{"all", 2, 0, 2}},
                        .loss_names = {"loss"},
                        .gradient = slope};
    cJSON *recipe = cJSON_Parse("{\"seed\":1}");
    gr_training training = {.optimiser = gr_default_optimiser(GR_SGD),
                            .recipe = recipe,
                            .checkpoint = PATH,
                            .log = "log.jsonl",
                            .plot = "plot.png",
                            .checkpoint_seconds = 1e9,
                            .resume = true};
    SUCCEEDS(gr_train(&lesson, &training, fuzz_error()));
    cJSON_Delete(recipe);
}

bool fuzz_model(const uint8_t *data, size_t size)
{
    slice values = {data, size}, header = take_until(&values, FILE_MARK);
    put_model(header, values);
    gr_safetensors *file = gr_safetensors_open(PATH, fuzz_error());
    if (!accepted(file))
        return false;
    read_small_tensors(file);
    gr_safetensors_close(file);
    gr_model_task task;
    if (SUCCEEDS(gr_model_task_of(&task, PATH, fuzz_error()))) {
        load_model(task);
    } else {
        load_backbone();
        resume();
    }
    return true;
}
