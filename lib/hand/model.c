/* Hand models as safetensors files: see grabar-model(5). */
#include <grabar/file.h>
#include <grabar/hand.h>
#include <grabar/mobilenet.h>
#include <grabar/model_file.h>

#include <stdlib.h>
#include <string.h>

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

static void list_nets(gr_model_net nets[GR_HAND_NETS], const gr_hand_model *model)
{
    for (gr_hand_net net = 0; net < GR_HAND_NETS; net++)
        nets[net] = (gr_model_net){gr_hand_net_name(net), &model->nets[net], model->weights[net]};
}

static bool is_off(const gr_model_file *file, const char *key)
{
    const char *value = gr_safetensors_metadata(file->tensors, key);
    return value && strcmp(value, "off") == 0;
}

gr_hand_model *gr_hand_model_load(const char *name, gr_error *err)
{
    const char *archs[GR_ARCH_COUNT + 1] = {NULL};
    for (gr_arch arch = 0; arch < GR_ARCH_COUNT; arch++)
        archs[arch] = gr_arch_name(arch);
    gr_model_kind kind = {GR_TASK_HAND, archs, GR_HAND_MIN_SIZE, GR_HAND_MAX_SIZE};
    gr_model_file file;
    if (gr_model_open(&file, name, kind, err) < 0)
        return NULL;
    gr_hand_design design = {file.arch, file.size, is_off(&file, "gc"), is_off(&file, "de")};
    gr_hand_model *model = gr_hand_model_new(design, err);
    gr_model_net nets[GR_HAND_NETS];
    if (model)
        list_nets(nets, model);
    if (model && gr_model_read(&file, nets, GR_HAND_NETS, &model->recipe, err) < 0) {
        gr_hand_model_free(model);
        model = NULL;
    }
    gr_model_close(&file);
    return model;
}

int gr_hand_model_save(const gr_hand_model *model, const char *path, bool half, gr_error *err)
{
    gr_hand_design design = model->design;
    gr_model_net nets[GR_HAND_NETS];
    list_nets(nets, model);
    gr_model_content content = {
        GR_TASK_HAND,  gr_arch_name(design.arch),
        design.size,   CLASSES,
        model->recipe, {{"gc", design.no_gc ? "off" : NULL}, {"de", design.no_de ? "off" : NULL}},
        nets,          GR_HAND_NETS};
    return gr_model_write(path, content, half, err);
}
