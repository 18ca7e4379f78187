/* Scene models, and their files: see grabar-model(5). */
#include <grabar/model_file.h>
#include <grabar/scene.h>
#include <grabar/text.h>

#include <stdlib.h>
#include <string.h>

#define NET_NAME "scene"

static const char *const ARCHS[GR_SCENE_ARCHS + 1] = {"light", "segnet", "mobile"};

const char *gr_scene_arch_name(gr_scene_arch arch)
{
    return ARCHS[arch];
}

static int check_design(const gr_scene_design *design, gr_error *err)
{
    if (design->size < GR_SCENE_MIN_SIZE || design->size > GR_SCENE_MAX_SIZE)
        return gr_fail(err, "a scene model's size must be from %d to %d", GR_SCENE_MIN_SIZE,
                       GR_SCENE_MAX_SIZE);
    if (design->classes.count < 2 || design->classes.count > GR_UNLABELLED)
        return gr_fail(err, "a scene model has 2 to %d classes, not %d", GR_UNLABELLED,
                       design->classes.count);
    return 0;
}

/* Its weights are yet to be filled. */
static gr_scene_model *blank_model(const gr_scene_design *design, gr_error *err)
{
    gr_scene_model *model = check_design(design, err) < 0 ? NULL : gr_alloc(1, sizeof *model, err);
    if (!model)
        return NULL;
    model->design = *design;
    gr_scene_define(&model->net, design->arch, design->classes.count);
    model->weights = gr_alloc_aligned(model->net.weight_count, sizeof(float), err);
    if (model->weights)
        return model;
    free(model);
    return NULL;
}

gr_scene_model *gr_scene_model_new(const gr_scene_design *design, uint64_t seed, gr_error *err)
{
    gr_rng rng = gr_rng_make(seed, 0);
    gr_scene_model *model = blank_model(design, err);
    if (model)
        gr_net_randomise(&model->net, model->weights, 0, &rng);
    return model;
}

static void inherit_param(gr_scene_model *model, const gr_scene_model *donor, int index,
                          bool by_class)
{
    const gr_param *param = &model->net.params[index];
    size_t row = param->count / (size_t)param->dims[0];
    for (int to = 0; to < param->dims[0]; to++) {
        int from = by_class
                       ? gr_classes_find(&donor->design.classes, model->design.classes.names[to])
                       : to;
        if (from >= 0)
            memcpy(model->weights + param->offset + to * row,
                   donor->weights + donor->net.params[index].offset + from * row,
                   row * sizeof(float));
    }
}

int gr_scene_model_inherit(gr_scene_model *model, const gr_scene_model *donor, gr_error *err)
{
    if (model->design.arch != donor->design.arch)
        return gr_fail(err, "a %s model cannot start from a %s one", ARCHS[model->design.arch],
                       ARCHS[donor->design.arch]);
    bool by_class[GR_COUNT(model->net.params)] = {false};
    for (const gr_node *n = model->net.nodes; n < model->net.nodes + model->net.node_count; n++)
        if (n->op == GR_OP_CLASSIFY)
            by_class[n->weight] = by_class[n->bias] = true;
    for (int i = 0; i < model->net.param_count; i++)
        inherit_param(model, donor, i, by_class[i]);
    free(model->recipe);
    return gr_copy_text(&model->recipe, donor->recipe, err);
}

void gr_scene_model_free(gr_scene_model *model)
{
    if (!model)
        return;
    free(model->recipe);
    free(model->weights);
    free(model);
}

static int read_design(gr_scene_design *design, const gr_model_file *file, gr_error *err)
{
    const char *ignored = gr_safetensors_metadata(file->tensors, "ignore");
    char *end = NULL;
    long id = ignored ? strtol(ignored, &end, 10) : GR_NONE;
    if (ignored && (end == ignored || *end || id < 0 || id >= GR_CLASS_IDS))
        return gr_fail(err, "its ignore is '%s', not an id from 0 to %d", ignored,
                       GR_CLASS_IDS - 1);
    *design = (gr_scene_design){file->arch, file->size, .ignored = (int)id};
    cJSON *classes = cJSON_Parse(gr_safetensors_metadata(file->tensors, "classes"));
    int rc = gr_classes_from_json(&design->classes, classes, err);
    cJSON_Delete(classes);
    return rc < 0 ? gr_wrap(err, "its classes") : check_design(design, err);
}

gr_scene_model *gr_scene_model_load(const char *name, gr_error *err)
{
    gr_model_kind kind = {GR_TASK_SCENE, ARCHS, GR_SCENE_MIN_SIZE, GR_SCENE_MAX_SIZE};
    gr_model_file file;
    gr_scene_design design;
    gr_scene_model *model = NULL;
    if (gr_model_open(&file, name, kind, err) < 0)
        return NULL;
    if (read_design(&design, &file, err) < 0)
        gr_error_prefix(err, "'%s' is not a model that can be used", file.path);
    else
        model = blank_model(&design, err);
    if (model && gr_model_read(&file, &(gr_model_net){NET_NAME, &model->net, model->weights}, 1,
                               &model->recipe, err) < 0) {
        gr_scene_model_free(model);
        model = NULL;
    }
    gr_model_close(&file);
    return model;
}

int gr_scene_model_save(const gr_scene_model *model, const char *path, bool half, gr_error *err)
{
    const gr_scene_design *design = &model->design;
    cJSON *table = gr_classes_json(&design->classes);
    char ignored[16], *classes = cJSON_PrintUnformatted(table);
    cJSON_Delete(table);
    snprintf(ignored, sizeof ignored, "%d", design->ignored);
    gr_model_content content = {GR_TASK_SCENE,
                                ARCHS[design->arch],
                                design->size,
                                classes,
                                model->recipe,
                                {{"ignore", design->ignored == GR_NONE ? NULL : ignored}},
                                &(gr_model_net){NET_NAME, &model->net, model->weights},
                                1};
    int rc = classes ? gr_model_write(path, content, half, err) : gr_fail(err, "out of memory");
    free(classes);
    return rc;
}
