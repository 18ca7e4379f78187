#include <grabar/assets.h>
#include <grabar/file.h>
#include <grabar/model_file.h>
#include <grabar/text.h>

#include <stdlib.h>
#include <string.h>

#define FORMAT_VERSION "1"

static const char *const TASKS[GR_TASK_COUNT + 1] = {"hand", "scene"};

const char *gr_task_name(gr_model_task task)
{
    return TASKS[task];
}

static const char *required(const gr_model_file *file, const char *key, gr_error *err)
{
    const char *value = gr_safetensors_metadata(file->tensors, key);
    if (!value)
        gr_error_set(err, "its metadata has no '%s'; see grabar-model(5)", key);
    return value;
}

/* The place of a key's value among `choices`, or -1. */
static int read_choice(const gr_model_file *file, const char *key, const char *const *choices,
                       gr_error *err)
{
    const char *value = required(file, key, err);
    for (int i = 0; value && choices[i]; i++)
        if (strcmp(value, choices[i]) == 0)
            return i;
    return value ? gr_fail(err, "its %s, '%s', is unknown to this version of grabar", key, value)
                 : -1;
}

static int read_task(const gr_model_file *file, gr_error *err)
{
    const char *version = required(file, "format_version", err);
    if (version && strcmp(version, FORMAT_VERSION) != 0)
        return gr_fail(err, "its format_version is '%s', not '" FORMAT_VERSION "'", version);
    return version ? read_choice(file, "task", TASKS, err) : -1;
}

static int read_design(gr_model_file *file, gr_error *err)
{
    const char *size = required(file, "size", err);
    if (!size)
        return -1;
    char *end;
    long side = strtol(size, &end, 10);
    if (*end || side < file->kind.least_size || side > file->kind.most_size)
        return gr_fail(err, "its size is '%s', not a whole number from %d to %d", size,
                       file->kind.least_size, file->kind.most_size);
    file->size = (int)side;
    file->arch = read_choice(file, "architecture", file->kind.architectures, err);
    return GR_MIN(file->arch, 0);
}

static int unusable(const gr_model_file *file, gr_error *err)
{
    return gr_wrap(err, "'%s' is not a model that can be used", file->path);
}

/* Gives its task, or -1. */
static int open_any(gr_model_file *file, const char *name, gr_error *err)
{
    file->path = gr_model_path(name, err);
    file->tensors = file->path ? gr_safetensors_open(file->path, err) : NULL;
    int task = file->tensors ? read_task(file, err) : -1;
    return file->tensors && task < 0 ? unusable(file, err) : task;
}

int gr_model_task_of(gr_model_task *out, const char *name, gr_error *err)
{
    gr_model_file file = {0};
    int task = open_any(&file, name, err);
    gr_model_close(&file);
    *out = (gr_model_task)GR_MAX(task, 0);
    return GR_MIN(task, 0);
}

int gr_model_open(gr_model_file *file, const char *name, gr_model_kind kind, gr_error *err)
{
    *file = (gr_model_file){.kind = kind};
    int task = open_any(file, name, err), rc = GR_MIN(task, 0);
    if (rc == 0 && task != (int)kind.task)
        rc = gr_fail(err, "'%s' is a %s model, and this needs a %s model", name, TASKS[task],
                     TASKS[kind.task]);
    if (rc == 0 && read_design(file, err) < 0)
        rc = unusable(file, err);
    if (rc < 0)
        gr_model_close(file);
    return rc;
}

void gr_model_close(gr_model_file *file)
{
    if (!file)
        return;
    gr_safetensors_close(file->tensors);
    free(file->path);
    *file = (gr_model_file){0};
}

typedef struct {
    char name[80];
    gr_tensor_spec spec;
    float *values;
} parameter;

/* The parameters of all the nets, under the names that they have in a file. */
static parameter *list_parameters(const gr_model_net *nets, int net_count, size_t *count,
                                  gr_error *err)
{
    *count = 0;
    for (int i = 0; i < net_count; i++)
        *count += (size_t)nets[i].net->param_count;
    parameter *list = gr_alloc(*count, sizeof *list, err), *next = list;
    for (const gr_model_net *part = nets; list && part < nets + net_count; part++) {
        for (int i = 0; i < part->net->param_count; i++, next++) {
            const gr_param *param = &part->net->params[i];
            snprintf(next->name, sizeof next->name, "%s.%s", part->name, param->name);
            next->spec = (gr_tensor_spec){.name = next->name, .rank = param->rank};
            for (int axis = 0; axis < param->rank; axis++)
                next->spec.dims[axis] = (size_t)param->dims[axis];
            next->values = part->weights + param->offset;
        }
    }
    return list;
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

int gr_model_read(const gr_model_file *file, const gr_model_net *nets, int net_count, char **recipe,
                  gr_error *err)
{
    size_t count;
    parameter *list = list_parameters(nets, net_count, &count, err);
    int rc = list ? 0 : -1;
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = gr_safetensors_read(file->tensors, list[i].spec, list[i].values, err);
    if (rc == 0 && gr_safetensors_count(file->tensors) > count)
        rc = gr_fail(err, "cannot read '%s': tensor '%s' is no part of the %s architecture",
                     file->path, find_stranger(file->tensors, list, count),
                     file->kind.architectures[file->arch]);
    free(list);
    const char *text = rc == 0 ? gr_safetensors_metadata(file->tensors, "recipe") : NULL;
    return gr_copy_text(recipe, text, err) < 0 ? -1 : rc;
}

int gr_model_write(const char *path, gr_model_content content, bool half, gr_error *err)
{
    char size[16];
    snprintf(size, sizeof size, "%d", content.size);
    const gr_metadata metadata[] = {
        {"format_version", FORMAT_VERSION},
        {"task", TASKS[content.task]},
        {"architecture", content.architecture},
        {"size", size},
        content.more[0],
        content.more[1],
        {"classes", content.classes},
        {"recipe", content.recipe},
    };
    size_t count;
    parameter *list = list_parameters(content.nets, content.net_count, &count, err);
    gr_tensor *tensors = list ? gr_alloc(count, sizeof *tensors, err) : NULL;
    for (size_t i = 0; tensors && i < count; i++)
        tensors[i] = (gr_tensor){list[i].spec, list[i].values};
    gr_safetensors_content whole = {tensors, count, metadata, GR_COUNT(metadata),
                                    half ? GR_F16 : GR_F32};
    int rc = tensors ? gr_safetensors_write(path, whole, err) : -1;
    free(tensors);
    free(list);
    return rc;
}
