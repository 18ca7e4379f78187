/* safetensors files: named arrays of floats, and metadata as text.
 *
 * A file may store 32-bit, 16-bit or bfloat16 values; in memory they are always floats. Values that
 * are not finite are refused both ways. Single 64-bit integers, PyTorch's counters, are ignored. */
#ifndef GRABAR_SAFETENSORS_H
#define GRABAR_SAFETENSORS_H

#include <grabar/base.h>

enum { GR_TENSOR_MAX_RANK = 8 };

typedef enum { GR_F32, GR_F16, GR_BF16, GR_DTYPE_COUNT } gr_dtype;

/* A flat array is {"name", 1, {count}}. */
typedef struct {
    const char *name;
    int rank;
    size_t dims[GR_TENSOR_MAX_RANK];
} gr_tensor_spec;

typedef struct {
    gr_tensor_spec spec;
    const float *values;
} gr_tensor;

typedef struct {
    const char *key;
    const char *value; /* NULL leaves the key out */
} gr_metadata;

typedef struct {
    const gr_tensor *tensors;
    size_t tensor_count;
    const gr_metadata *metadata;
    size_t metadata_count;
    gr_dtype dtype; /* rounding is to the nearest; a value too large for it is an error */
} gr_safetensors_content;

/* The file appears whole or not at all, and is on the disk when this returns. */
int gr_safetensors_write(const char *path, gr_safetensors_content content, gr_error *err);

typedef struct gr_safetensors gr_safetensors;

/* Checks the whole header against the file's length. Limits: 16 GiB, and 16 MiB of header. */
gr_safetensors *gr_safetensors_open(const char *path, gr_error *err);
void gr_safetensors_close(gr_safetensors *file);
/* NULL when the key is absent. Like the names below, the text lasts until the file is closed. */
const char *gr_safetensors_metadata(const gr_safetensors *file, const char *key);
size_t gr_safetensors_count(const gr_safetensors *file);
/* In order of name. */
gr_tensor_spec gr_safetensors_spec(const gr_safetensors *file, size_t index);
/* Fails unless the file holds a tensor of just that name and shape. */
int gr_safetensors_read(const gr_safetensors *file, gr_tensor_spec spec, float *values,
                        gr_error *err);

#endif
