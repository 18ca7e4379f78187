#include "layer.h"
#include "names.h"
#include "spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first rows follow gr_layer_id. */
static const struct {
    const char *name;
    gr_view view;
} KNOWN[] = {
    {"image", GR_AS_RGB},          {"object", GR_AS_OBJECT},      {"hand", GR_AS_BINARY},
    {"mask", GR_AS_OCCLUSION},     {"pred", GR_AS_OCCLUSION},     {"pred-hand", GR_AS_BINARY},
    {"classes", GR_AS_GREY},       {"pred-classes", GR_AS_GREY},  {"depth", GR_AS_DEPTH},
    {"object-depth", GR_AS_DEPTH}, {"composite", GR_AS_RGB},      {"uncertainty", GR_AS_GREY},
    {"pred-prob", GR_AS_GREY},     {"flow", GR_AS_FLOW},          {"back-flow", GR_AS_FLOW},
    {"parts", GR_AS_GREY},         {"true-composite", GR_AS_RGB}, {"foreground-prob", GR_AS_GREY},
};

const char *gr_layer_name(gr_layer_id id)
{
    return id < GR_COUNT(KNOWN) ? KNOWN[id].name : NULL;
}

static int known_row(const char *name)
{
    for (int i = 0; i < (int)GR_COUNT(KNOWN); i++)
        if (!strcmp(KNOWN[i].name, name))
            return i;
    return -1;
}

bool gr_layer_is_known(const char *name)
{
    return known_row(name) >= 0;
}

gr_view gr_layer_view(const char *name)
{
    int row = known_row(name);
    return row < 0 ? GR_AS_BYTES : KNOWN[row].view;
}

static void free_layer(gr_layer *layer)
{
    if (!layer)
        return;
    gr_bytes_free(&layer->bytes);
    gr_image_free(&layer->picture);
    gr_map_free(&layer->metres);
    for (int i = 0; i < GR_PICTURE_VIEWS; i++)
        gr_image_free(&layer->views[i]);
    free(layer->name);
    free(layer->suffix);
    free(layer->origin);
    free(layer->extent.path);
    free(layer);
}

gr_sample *gr_sample_new(const char *key, gr_error *err)
{
    if (gr_key_check(key, err) < 0)
        return NULL;
    gr_sample *sample = gr_alloc(1, sizeof *sample, err);
    if (sample && (sample->key = gr_format(err, "%s", key)))
        return sample;
    free(sample);
    return NULL;
}

void gr_sample_free(gr_sample *sample)
{
    if (!sample)
        return;
    for (int i = 0; i < sample->count; i++)
        free_layer(sample->layers[i]);
    free_layer(sample->json_file);
    cJSON_Delete(sample->json);
    free(sample->key);
    free(sample->input_name);
    free(sample);
}

int gr_sample_set_input(gr_sample *sample, int64_t input, const char *name, gr_error *err)
{
    sample->input = input;
    if (sample->input_name || !name || !*name)
        return 0;
    return (sample->input_name = gr_format(err, "%s", name)) ? 0 : -1;
}

const char *gr_sample_key(const gr_sample *sample)
{
    return sample->key;
}

gr_layer *gr_sample_find(const gr_sample *sample, const char *name)
{
    for (int i = 0; i < sample->count; i++)
        if (!strcmp(sample->layers[i]->name, name))
            return sample->layers[i];
    return NULL;
}

bool gr_sample_has(const gr_sample *sample, const char *layer)
{
    return gr_sample_find(sample, layer) != NULL;
}

const char *gr_sample_layer(const gr_sample *sample, int index)
{
    return index >= 0 && index < sample->count ? sample->layers[index]->name : NULL;
}

void gr_sample_drop(gr_sample *sample, const char *layer)
{
    /* Freed last, since `layer` may be the name that gr_sample_layer() lent. */
    gr_layer *dropped[GR_MAX_LAYERS];
    int kept = 0, count = 0;
    for (int i = 0; i < sample->count; i++) {
        if (strcmp(sample->layers[i]->name, layer) != 0)
            sample->layers[kept++] = sample->layers[i];
        else
            dropped[count++] = sample->layers[i];
    }
    sample->count = kept;
    while (count)
        free_layer(dropped[--count]);
}

static int attach(gr_sample *sample, gr_layer *layer, gr_error *err)
{
    bool is_json = !strcmp(layer->suffix, "json");
    const gr_layer *twin = is_json ? sample->json_file : gr_sample_find(sample, layer->name);
    if (twin && (gr_layer_is_known(layer->name) || !strcmp(twin->suffix, layer->suffix)))
        return gr_fail(err, "%s: two samples have the key '%s'", layer->origin, sample->key);
    if (is_json)
        sample->json_file = layer;
    else if (sample->count < GR_MAX_LAYERS)
        sample->layers[sample->count++] = layer;
    else
        return gr_fail(err, "%s: a sample has at most %d layers", layer->origin, GR_MAX_LAYERS);
    return 0;
}

gr_layer *gr_sample_add(gr_sample *sample, const char *suffix, char *origin, gr_error *err)
{
    gr_layer *layer = origin ? gr_alloc(1, sizeof *layer, err) : NULL;
    if (!layer) {
        free(origin);
        return NULL;
    }
    layer->origin = origin;
    char normal[GR_MAX_NAME];
    gr_normal_suffix(normal, suffix);
    if ((layer->suffix = gr_format(err, "%s", suffix)) &&
        (layer->name = gr_format(err, "%.*s", (int)gr_layer_name_length(normal), normal)) &&
        attach(sample, layer, err) == 0)
        return layer;
    free_layer(layer);
    return NULL;
}

void gr_sample_keep_short_name(gr_sample *sample)
{
    gr_layer *image = gr_sample_find(sample, "image");
    const char *dot = image ? strchr(image->suffix, '.') : NULL;
    if (!dot || (sample->count == 1 && !sample->json_file))
        return;
    memmove(image->suffix, dot + 1, strlen(dot));
}

int gr_extent_read(gr_bytes *out, const gr_extent *extent, const char *origin, gr_error *err)
{
    if (extent->where == GR_IN_FILE)
        return gr_file_read(out, extent->path, GR_MAX_LAYER_BYTES, err);
    *out = (gr_bytes){0};
    bool borrowed = extent->where == GR_IN_SPOOL;
    int fd = borrowed ? extent->fd : open(extent->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return gr_fail(err, "cannot read %s: %s", origin, strerror(errno));
    int rc = gr_bytes_extend(out, (size_t)extent->size, err) ? 0 : -1;
    if (rc == 0)
        rc = gr_read_at(fd, out->data, out->size, extent->offset, err);
    if (!borrowed)
        close(fd);
    if (rc == 0)
        return 0;
    gr_bytes_free(out);
    return gr_wrap(err, "cannot read %s", origin);
}

int gr_layer_load(gr_layer *layer, gr_error *err)
{
    if (layer->bytes.data || layer->extent.where == GR_IN_MEMORY)
        return 0;
    return gr_extent_read(&layer->bytes, &layer->extent, layer->origin, err);
}

static int copy_file(gr_sample *to, gr_layer *layer, gr_error *err)
{
    gr_layer *copy = gr_sample_add(to, layer->suffix, gr_format(err, "%s", layer->origin), err);
    if (!copy || gr_layer_load(layer, err) < 0)
        return -1;
    copy->reading = layer->reading;
    copy->compressed = layer->compressed || layer->extent.where == GR_IN_FILE;
    return gr_bytes_append(&copy->bytes, layer->bytes.data, layer->bytes.size, err);
}

gr_sample *gr_sample_copy(gr_sample *sample, const char *key, gr_error *err)
{
    gr_sample *copy = gr_sample_new(key, err);
    int rc =
        !copy || gr_json_encode(sample, err) < 0 ? -1 : copy_file(copy, sample->json_file, err);
    for (int i = 0; rc == 0 && i < sample->count; i++) {
        gr_layer *layer = sample->layers[i];
        rc = layer->made && gr_layer_encode(sample, layer, GR_PNG_STORED, err) < 0
                 ? -1
                 : copy_file(copy, layer, err);
    }
    if (rc == 0 && gr_sample_set_input(copy, sample->input, sample->input_name, err) == 0)
        return copy;
    gr_sample_free(copy);
    return NULL;
}

gr_layer *gr_sample_replace(gr_sample *sample, const char *name, const char *extension,
                            gr_error *err)
{
    char suffix[GR_MAX_KEY];
    if (!*name || strpbrk(name, "./,") || strlen(name) > GR_MAX_KEY / 2) {
        gr_error_set(err, "'%s' cannot name a layer", name);
        return NULL;
    }
    snprintf(suffix, sizeof suffix, "%s.%s", name, extension);
    char *origin = gr_format(err, "the %s layer of '%s'", name, sample->key);
    gr_sample_drop(sample, name);
    gr_layer *layer = gr_sample_add(sample, suffix, origin, err);
    if (layer)
        layer->made = true;
    return layer;
}

int gr_sample_set(gr_sample *sample, const char *layer, gr_image *picture, gr_error *err)
{
    gr_layer *fresh = gr_sample_replace(sample, layer, "png", err);
    if (!fresh) {
        gr_image_free(picture);
        return -1;
    }
    fresh->picture = *picture;
    fresh->width = picture->width;
    fresh->height = picture->height;
    *picture = (gr_image){0};
    return 0;
}

int gr_sample_set_depth(gr_sample *sample, const char *layer, gr_map *metres, gr_error *err)
{
    gr_layer *fresh = gr_sample_replace(sample, layer, "pfm", err);
    if (!fresh) {
        gr_map_free(metres);
        return -1;
    }
    fresh->metres = *metres;
    fresh->width = metres->width;
    fresh->height = metres->height;
    *metres = (gr_map){0};
    return 0;
}
