/* A file is the length of its header (64 bits), the header (JSON), then the tensors' bytes. */
#include "dtype.h"

#include <grabar/file.h>
#include <grabar/json.h>
#include <grabar/text.h>

#include <cjson/cJSON.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE ((size_t)16 << 30)
#define METADATA "__metadata__"

enum { PREFIX = sizeof(uint64_t), MAX_HEADER = 16 << 20, WRITE_STEP = 1 << 14 };

typedef struct {
    gr_tensor_spec spec;
    gr_dtype dtype;
    size_t begin, end; /* within the data */
} entry;

struct gr_safetensors {
    char *path;
    gr_mapping mapping;
    cJSON *header;
    const cJSON *metadata;
    const uint8_t *data;
    size_t data_size;
    entry *entries;
    size_t count;
};

/* A double, because the dimensions in a damaged file may overflow an integer. */
static double value_count(const gr_tensor_spec *spec)
{
    double count = 1;
    for (int i = 0; i < spec->rank; i++)
        count *= (double)spec->dims[i];
    return count;
}

static int parse_header(gr_safetensors *file, gr_error *err)
{
    const uint8_t *bytes = file->mapping.data;
    uint64_t length;
    if (file->mapping.size == 0)
        return gr_fail(err, "it is empty");
    if (file->mapping.size <= PREFIX || bytes[PREFIX] != '{')
        return gr_fail(err, "it is not a safetensors file");
    memcpy(&length, bytes, PREFIX);
    if (length > MAX_HEADER)
        return gr_fail(err, "its header is larger than the limit of %d MiB", MAX_HEADER >> 20);
    if (length > file->mapping.size - PREFIX)
        return gr_fail(err, "it is cut short, within its header");
    file->data = bytes + PREFIX + length;
    file->data_size = file->mapping.size - PREFIX - length;
    const char *rest = NULL, *end = (const char *)file->data;
    file->header = cJSON_ParseWithLengthOpts((const char *)bytes + PREFIX, length, &rest, false);
    while (file->header && rest < end && *rest == ' ')
        rest++;
    return file->header && rest == end ? 0 : gr_fail(err, "its header is not valid JSON");
}

/* Returns how many there are, or -1. */
static int parse_sizes(const cJSON *array, size_t *sizes, int limit)
{
    int count = 0;
    if (!cJSON_IsArray(array))
        return -1;
    for (const cJSON *item = array->child; item; item = item->next) {
        double size = cJSON_GetNumberValue(item);
        if (count == limit || !(size >= 0 && size <= 0x1p53 && size == floor(size)))
            return -1;
        sizes[count++] = (size_t)size;
    }
    return count;
}

static int parse_entry(entry *out, const cJSON *item, gr_error *err)
{
    const char *name = out->spec.name = item->string;
    const char *dtype = gr_text_in(item, "dtype");
    size_t range[2];
    out->spec.rank = parse_sizes(cJSON_GetObjectItemCaseSensitive(item, "shape"), out->spec.dims,
                                 GR_TENSOR_MAX_RANK);
    if (!dtype || out->spec.rank < 0 ||
        parse_sizes(cJSON_GetObjectItemCaseSensitive(item, "data_offsets"), range, 2) != 2)
        return gr_fail(err, "tensor '%s' lacks a valid dtype, shape or data_offsets", name);
    while (out->dtype < GR_DTYPE_COUNT && strcmp(dtype, gr_dtype_name(out->dtype)) != 0)
        out->dtype++;
    bool counter = out->spec.rank == 0 && strcmp(dtype, "I64") == 0;
    if (out->dtype == GR_DTYPE_COUNT && !counter)
        return gr_fail(err, "tensor '%s' is %s; save it as F32, F16 or BF16", name, dtype);
    out->begin = range[0];
    out->end = range[1];
    double bytes = value_count(&out->spec) * (double)(counter ? 8 : gr_dtype_size(out->dtype));
    if ((double)out->end - (double)out->begin != bytes)
        return gr_fail(err, "the shape of tensor '%s' does not match its data_offsets", name);
    return 0;
}

static int by_place(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

static int by_name(const void *first, const void *second)
{
    return strcmp(((const entry *)first)->spec.name, ((const entry *)second)->spec.name);
}

/* The format has the tensors cover the data exactly. */
static int check_coverage(gr_safetensors *file, gr_error *err)
{
    size_t end = 0;
    qsort(file->entries, file->count, sizeof *file->entries, by_place);
    for (const entry *next = file->entries; next < file->entries + file->count; next++) {
        if (next->begin != end)
            return gr_fail(err, "tensor '%s' does not start where the one before it ends",
                           next->spec.name);
        end = next->end;
    }
    if (end > file->data_size)
        return gr_fail(err, "it is cut short, by %zu bytes", end - file->data_size);
    if (end < file->data_size)
        return gr_fail(err, "%zu stray bytes follow its last tensor", file->data_size - end);
    return 0;
}

/* PyTorch saves a count of batches with each batch norm. */
static void drop_counters(gr_safetensors *file)
{
    size_t kept = 0;
    for (size_t i = 0; i < file->count; i++)
        if (file->entries[i].dtype != GR_DTYPE_COUNT)
            file->entries[kept++] = file->entries[i];
    file->count = kept;
}

static int index_tensors(gr_safetensors *file, gr_error *err)
{
    file->entries = gr_alloc((size_t)cJSON_GetArraySize(file->header), sizeof(entry), err);
    if (!file->entries)
        return -1;
    for (const cJSON *item = file->header->child; item; item = item->next) {
        if (strcmp(item->string, METADATA) == 0)
            file->metadata = item;
        else if (parse_entry(&file->entries[file->count++], item, err) < 0)
            return -1;
    }
    if (check_coverage(file, err) < 0)
        return -1;
    drop_counters(file);
    qsort(file->entries, file->count, sizeof *file->entries, by_name);
    for (size_t i = 1; i < file->count; i++)
        if (by_name(&file->entries[i - 1], &file->entries[i]) == 0)
            return gr_fail(err, "two tensors are named '%s'", file->entries[i].spec.name);
    return 0;
}

gr_safetensors *gr_safetensors_open(const char *path, gr_error *err)
{
    gr_safetensors *file = gr_alloc(1, sizeof *file, err);
    if (file && (file->path = gr_format(err, "%s", path)) &&
        gr_file_map(&file->mapping, path, MAX_FILE, err) == 0) {
        if (parse_header(file, err) == 0 && index_tensors(file, err) == 0)
            return file;
        gr_error_prefix(err, "cannot read '%s'", path);
    }
    gr_safetensors_close(file);
    return NULL;
}

void gr_safetensors_close(gr_safetensors *file)
{
    if (!file)
        return;
    free(file->entries);
    cJSON_Delete(file->header);
    gr_file_unmap(&file->mapping);
    free(file->path);
    free(file);
}

const char *gr_safetensors_metadata(const gr_safetensors *file, const char *key)
{
    return gr_text_in(file->metadata, key);
}

size_t gr_safetensors_count(const gr_safetensors *file)
{
    return file->count;
}

gr_tensor_spec gr_safetensors_spec(const gr_safetensors *file, size_t index)
{
    return file->entries[index].spec;
}

typedef struct {
    char text[GR_TENSOR_MAX_RANK * 24];
} shape_text;

static shape_text describe_shape(const gr_tensor_spec *spec)
{
    shape_text shape = {""};
    for (int i = 0; i < spec->rank; i++)
        gr_list_add(shape.text, sizeof shape.text, ", ", "%zu", spec->dims[i]);
    return shape;
}

static int read_tensor(const gr_safetensors *file, gr_tensor_spec spec, float *values,
                       gr_error *err)
{
    const entry *found =
        bsearch(&(entry){.spec = spec}, file->entries, file->count, sizeof *found, by_name);
    if (!found)
        return gr_fail(err, "it has no tensor '%s'", spec.name);
    if (found->spec.rank != spec.rank ||
        memcmp(found->spec.dims, spec.dims, (size_t)spec.rank * sizeof *spec.dims) != 0)
        return gr_fail(err, "tensor '%s' has the shape [%s], not [%s]", spec.name,
                       describe_shape(&found->spec).text, describe_shape(&spec).text);
    gr_isa isa = gr_isa_best();
    if (!GR_FOR_ISA(gr_dtype_decode, isa)(values, file->data + found->begin, found->dtype,
                                          (size_t)value_count(&spec)))
        return gr_fail(err, "tensor '%s' holds a value that is not finite", spec.name);
    return 0;
}

int gr_safetensors_read(const gr_safetensors *file, gr_tensor_spec spec, float *values,
                        gr_error *err)
{
    if (read_tensor(file, spec, values, err) < 0)
        return gr_wrap(err, "cannot read '%s'", file->path);
    return 0;
}

static bool add_sizes(cJSON *object, const char *key, const size_t *sizes, int count)
{
    cJSON *array = cJSON_AddArrayToObject(object, key);
    for (int i = 0; array && i < count; i++)
        if (!cJSON_AddItemToArray(array, cJSON_CreateNumber((double)sizes[i])))
            return false;
    return array != NULL;
}

/* NULL when out of memory. */
static char *format_header(const gr_safetensors_content *content)
{
    cJSON *header = cJSON_CreateObject(), *metadata = cJSON_AddObjectToObject(header, METADATA);
    bool ok = metadata != NULL;
    for (size_t i = 0; ok && i < content->metadata_count; i++) {
        gr_metadata item = content->metadata[i];
        ok = !item.value || cJSON_AddStringToObject(metadata, item.key, item.value);
    }
    size_t range[2] = {0};
    for (size_t i = 0; ok && i < content->tensor_count; i++) {
        const gr_tensor_spec *spec = &content->tensors[i].spec;
        cJSON *item = cJSON_AddObjectToObject(header, spec->name);
        range[0] = range[1];
        range[1] += (size_t)value_count(spec) * gr_dtype_size(content->dtype);
        ok = cJSON_AddStringToObject(item, "dtype", gr_dtype_name(content->dtype)) &&
             add_sizes(item, "shape", spec->dims, spec->rank) &&
             add_sizes(item, "data_offsets", range, 2);
    }
    char *text = ok ? cJSON_PrintUnformatted(header) : NULL;
    cJSON_Delete(header);
    return text;
}

static int write_content(FILE *stream, const gr_safetensors_content *content, gr_error *err)
{
    char *header = format_header(content);
    if (!header)
        return gr_fail(err, "out of memory");
    /* Spaces after the header align the data. */
    uint64_t length = GR_ROUND_UP(strlen(header), PREFIX);
    fwrite(&length, PREFIX, 1, stream);
    fprintf(stream, "%-*s", (int)length, header);
    cJSON_free(header);

    gr_isa isa = gr_isa_best();
    for (size_t i = 0; i < content->tensor_count; i++) {
        const gr_tensor *tensor = &content->tensors[i];
        size_t count = (size_t)value_count(&tensor->spec);
        for (size_t at = 0; at < count; at += WRITE_STEP) {
            float stored[WRITE_STEP];
            size_t step = GR_MIN(count - at, WRITE_STEP);
            if (!GR_FOR_ISA(gr_dtype_encode, isa)(stored, tensor->values + at, content->dtype,
                                                  step))
                return gr_fail(err, "tensor '%s' holds a value that is not finite as %s",
                               tensor->spec.name, gr_dtype_name(content->dtype));
            fwrite(stored, gr_dtype_size(content->dtype), step, stream);
        }
    }
    return 0;
}

int gr_safetensors_write(const char *path, gr_safetensors_content content, gr_error *err)
{
    gr_atomic file;
    if (gr_atomic_open(&file, path, err) < 0)
        return -1;
    if (write_content(file.stream, &content, err) == 0)
        return gr_atomic_commit(&file, GR_SYNC, err);
    gr_atomic_discard(&file);
    return gr_wrap(err, "cannot write '%s'", path);
}
