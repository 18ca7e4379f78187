/* Hand models as safetensors files: see grabar-model(5). */
#include <grabar/assets.h>
#include <grabar/file.h>
#include <grabar/hand.h>
#include <grabar/mobilenet.h>
#include <grabar/safetensors.h>

#include <stdlib.h>
#include <string.h>

#define FORMAT_VERSION "1"
#define TASK "hand"
#define CLASSES \
    "{\"hand\":[\"background\",\"hand\"],\"occlusion\":[\"background\",\"object\",\"hand\"]}"

gr_hand_model *gr_hand_model_new(gr_hand_design design, gr_error *err)
{
    if (design.size < GR_HAND_MIN_SIZE || design.size > GR_HAND_MAX_SIZE) {
        gr_error_set(err, "a model's size must be from %d to %d", GR_HAND_MIN_SIZE,
                     GR_HAND_MAX_SIZE);
        return NULL;
    }
    gr_hand_model *model = gr_alloc(1, sizeof *model, err);
    if (!model)
        return NULL;
    model->design = design;
    for (gr_hand_net net = 0; net < GR_HAND_NETS; net++) {
        gr_hand_define(&model->nets[net], design, net);
        model->weight_count += model->nets[net].weight_count;
    }
    model->weights[0] = gr_alloc_aligned(model->weight_count, sizeof(float), err);
    if (!model->weights[0]) {
        free(model);
        return NULL;
    }
    for (gr_hand_net net = 1; net < GR_HAND_NETS; net++)
        model->weights[net] = model->weights[net - 1] + model->nets[net - 1].weight_count;
    return model;
}

gr_hand_model *gr_hand_model_on_backbone(gr_hand_design design, const char *backbone,
                                         const gr_hand_model *donor, uint64_t seed, gr_error *err)
{
    if (donor && donor->design.arch == GR_ARCH_PAPER) {
        gr_error_set(err, "a paper model's occlusion net cannot join a mobile segmenter");
        return NULL;
    }
    design.arch = GR_ARCH_MOBILE;
    design.no_gc = donor ? donor->design.no_gc : design.no_gc;
    design.no_de = donor ? donor->design.no_de : design.no_de;
    gr_hand_model *model = gr_hand_model_new(design, err);
    if (!model)
        return NULL;
    gr_hand_model_randomise(model, 0, seed);
    if (donor)
        memcpy(model->weights[GR_OCCLUSION], donor->weights[GR_OCCLUSION],
               model->nets[GR_OCCLUSION].weight_count * sizeof(float));
    if (gr_mobilenet_load(&model->nets[GR_SEGMENTER], model->weights[GR_SEGMENTER], backbone,
                          err) == 0 &&
        (!donor || !donor->recipe || (model->recipe = gr_format(err, "%s", donor->recipe))))
        return model;
    gr_hand_model_free(model);
    return NULL;
}

void gr_hand_model_randomise(gr_hand_model *model, float deviation, uint64_t seed)
{
    for (int net = 0; net < GR_HAND_NETS; net++) {
        gr_rng rng = gr_rng_make(seed, net);
        gr_net_randomise(&model->nets[net], model->weights[net], deviation, &rng);
    }
}

void gr_hand_model_free(gr_hand_model *model)
{
    if (!model)
        return;
    free(model->recipe);
    free(model->weights[0]);
    free(model);
}

typedef struct {
    char name[64];
    gr_tensor_spec spec;
    float *values;
} parameter;

static size_t count_parameters(const gr_hand_model *model)
{
    return (size_t)model->nets[GR_SEGMENTER].param_count +
           (size_t)model->nets[GR_OCCLUSION].param_count;
}

/* The parameters of both nets, under the names that they have in a file. */
static parameter *list_parameters(const gr_hand_model *model, gr_error *err)
{
    parameter *list = gr_alloc(count_parameters(model), sizeof *list, err), *next = list;
    for (gr_hand_net net = 0; list && net < GR_HAND_NETS; net++) {
        for (int i = 0; i < model->nets[net].param_count; i++, next++) {
            const gr_param *param = &model->nets[net].params[i];
            snprintf(next->name, sizeof next->name, "%s.%s", gr_hand_net_name(net), param->name);
            next->spec = (gr_tensor_spec){.name = next->name, .rank = param->rank};
            for (int axis = 0; axis < param->rank; axis++)
                next->spec.dims[axis] = (size_t)param->dims[axis];
            next->values = model->weights[net] + param->offset;
        }
    }
    return list;
}

static const char *required(const gr_safetensors *file, const char *key, gr_error *err)
{
    const char *value = gr_safetensors_metadata(file, key);
    if (!value)
        gr_error_set(err, "its metadata has no '%s'; see grabar-model(5)", key);
    return value;
}

static int expect(const gr_safetensors *file, const char *key, const char *wanted, gr_error *err)
{
    const char *value = required(file, key, err);
    if (value && strcmp(value, wanted) != 0)
        return gr_fail(err, "its %s is '%s', not '%s'", key, value, wanted);
    return value ? 0 : -1;
}

static bool is_off(const gr_safetensors *file, const char *key)
{
    const char *value = gr_safetensors_metadata(file, key);
    return value && strcmp(value, "off") == 0;
}

static int read_design(gr_hand_design *design, const gr_safetensors *file, gr_error *err)
{
    if (expect(file, "format_version", FORMAT_VERSION, err) < 0 ||
        expect(file, "task", TASK, err) < 0)
        return -1;
    const char *size = required(file, "size", err), *arch = required(file, "architecture", err);
    if (!size || !arch)
        return -1;
    char *end;
    long side = strtol(size, &end, 10);
    if (*end || side < GR_HAND_MIN_SIZE || side > GR_HAND_MAX_SIZE)
        return gr_fail(err, "its size is '%s', not a whole number from %d to %d", size,
                       GR_HAND_MIN_SIZE, GR_HAND_MAX_SIZE);
    design->size = (int)side;
    design->no_gc = is_off(file, "gc");
    design->no_de = is_off(file, "de");
    for (design->arch = 0; design->arch < GR_ARCH_COUNT; design->arch++)
        if (strcmp(arch, gr_arch_name(design->arch)) == 0)
            return 0;
    return gr_fail(err, "its architecture, '%s', is unknown to this version of grabar", arch);
}

/* The first of the file's tensors that is not among the parameters, if there is one. */
static const char *find_stranger(const gr_safetensors *file, const parameter *list, size_t count)
{
    for (size_t i = 0; i < gr_safetensors_count(file); i++) {
        const char *name = gr_safetensors_spec(file, i).name;
        size_t match = 0;
        while (match < count && strcmp(name, list[match].name) != 0)
            match++;
        if (match == count)
            return name;
    }
    return NULL;
}

static int read_weights(gr_hand_model *model, const gr_safetensors *file, const char *path,
                        gr_error *err)
{
    size_t count = count_parameters(model);
    parameter *list = list_parameters(model, err);
    int rc = list ? 0 : -1;
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = gr_safetensors_read(file, list[i].spec, list[i].values, err);
    if (rc == 0 && gr_safetensors_count(file) > count)
        rc = gr_fail(err, "cannot read '%s': tensor '%s' is no part of the %s architecture", path,
                     find_stranger(file, list, count), gr_arch_name(model->design.arch));
    free(list);
    return rc;
}

static gr_hand_model *read_model(const gr_safetensors *file, const char *path, gr_error *err)
{
    gr_hand_design design;
    if (read_design(&design, file, err) < 0) {
        gr_error_prefix(err, "'%s' is not a hand model that can be used", path);
        return NULL;
    }
    const char *recipe = gr_safetensors_metadata(file, "recipe");
    gr_hand_model *model = gr_hand_model_new(design, err);
    if (model && read_weights(model, file, path, err) == 0 &&
        (!recipe || (model->recipe = gr_format(err, "%s", recipe))))
        return model;
    gr_hand_model_free(model);
    return NULL;
}

gr_hand_model *gr_hand_model_load(const char *name, gr_error *err)
{
    char *path = gr_model_path(name, err);
    gr_safetensors *file = path ? gr_safetensors_open(path, err) : NULL;
    gr_hand_model *model = file ? read_model(file, path, err) : NULL;
    gr_safetensors_close(file);
    free(path);
    return model;
}

int gr_hand_model_save(const gr_hand_model *model, const char *path, bool half, gr_error *err)
{
    char size[16];
    snprintf(size, sizeof size, "%d", model->design.size);
    const gr_metadata metadata[] = {
        {"format_version", FORMAT_VERSION},
        {"task", TASK},
        {"architecture", gr_arch_name(model->design.arch)},
        {"size", size},
        {"gc", model->design.no_gc ? "off" : NULL},
        {"de", model->design.no_de ? "off" : NULL},
        {"classes", CLASSES},
        {"recipe", model->recipe},
    };
    size_t count = count_parameters(model);
    parameter *list = list_parameters(model, err);
    gr_tensor *tensors = list ? gr_alloc(count, sizeof *tensors, err) : NULL;
    for (size_t i = 0; tensors && i < count; i++)
        tensors[i] = (gr_tensor){list[i].spec, list[i].values};
    gr_safetensors_content content = {tensors, count, metadata, GR_COUNT(metadata),
                                      half ? GR_F16 : GR_F32};
    int rc = tensors ? gr_safetensors_write(path, content, err) : -1;
    free(tensors);
    free(list);
    return rc;
}
