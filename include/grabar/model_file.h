/* What the model files of every task share; grabar-model(5) describes them. */
#ifndef GRABAR_MODEL_FILE_H
#define GRABAR_MODEL_FILE_H

#include <grabar/nn.h>
#include <grabar/safetensors.h>

typedef enum { GR_TASK_HAND, GR_TASK_SCENE, GR_TASK_COUNT } gr_model_task;

const char *gr_task_name(gr_model_task task); /* "hand", "scene" */
/* `name` is a built-in model or a safetensors file. */
int gr_model_task_of(gr_model_task *out, const char *name, gr_error *err);

/* One net of a model. Its tensors are named NAME.PARAMETER. */
typedef struct {
    const char *name;
    const gr_net *net;
    float *weights;
} gr_model_net;

/* What a task allows. */
typedef struct {
    gr_model_task task;
    const char *const *architectures; /* ends with NULL */
    int least_size, most_size;
} gr_model_kind;

typedef struct {
    gr_safetensors *tensors; /* and the task's own metadata */
    char *path;
    gr_model_kind kind;
    int arch, size;
} gr_model_file;

/* Fails, leaving *file empty, on a model of another task. */
int gr_model_open(gr_model_file *file, const char *name, gr_model_kind kind, gr_error *err);
void gr_model_close(gr_model_file *file);
/* Fills the weights, and sets *recipe to text to free(), or NULL. Other tensors are an error. */
int gr_model_read(const gr_model_file *file, const gr_model_net *nets, int net_count, char **recipe,
                  gr_error *err);

typedef struct {
    gr_model_task task;
    const char *architecture;
    int size;
    const char *classes, *recipe; /* JSON; the recipe may be NULL */
    gr_metadata more[2];          /* optional */
    const gr_model_net *nets;
    int net_count;
} gr_model_content;

/* The file appears whole or not at all. `half` stores 16-bit floats. */
int gr_model_write(const char *path, gr_model_content content, bool half, gr_error *err);

#endif
