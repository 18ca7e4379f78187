/* From a layer to the bytes of its file. */
#include "labels.h"

#include <stdlib.h>
#include <string.h>

/* Takes `data`, which is NULL if encoding failed. */
static int keep(gr_layer *layer, void *data, size_t size, const char *extension, gr_error *err)
{
    char *suffix = data ? gr_format(err, "%s.%s", layer->name, extension) : NULL;
    if (!suffix) {
        free(data);
        return gr_wrap(err, "cannot encode %s", layer->origin);
    }
    free(layer->suffix);
    gr_bytes_free(&layer->bytes);
    layer->suffix = suffix;
    layer->bytes = (gr_bytes){.data = data, .size = size, .capacity = size};
    layer->extent.where = GR_IN_MEMORY;
    return 0;
}

static int keep_png(gr_layer *layer, const gr_image *picture, const gr_palette *palette,
                    gr_png_mode mode, gr_error *err)
{
    size_t size = 0;
    void *data = gr_png_encode(picture, palette, mode, &size, err);
    layer->compressed = mode == GR_PNG_FAST;
    return keep(layer, data, size, "png", err);
}

static int keep_pfm(gr_layer *layer, const gr_map *metres, gr_error *err)
{
    size_t size = 0;
    void *data = gr_pfm_encode(metres, &size, err);
    return keep(layer, data, size, "pfm", err);
}

/* A picture that was stored for a pipe is compressed when it comes to rest. */
static int compress(gr_layer *layer, gr_error *err)
{
    const gr_bytes *file = &layer->bytes;
    gr_image_info info;
    if (gr_image_probe(&info, file->data, file->size, err) < 0)
        return gr_wrap(err, "cannot read %s", layer->origin);
    if (info.bits != 8 || (info.indexed && info.channels == 4))
        return 0; /* not ours, and encoding it again would lose something */
    gr_image picture;
    gr_palette palette;
    if ((info.indexed ? gr_image_decode_labels(&picture, &palette, file->data, file->size, err)
                      : gr_image_decode(&picture, file->data, file->size, 0, err)) < 0)
        return gr_wrap(err, "cannot read %s", layer->origin);
    int rc = keep_png(layer, &picture, info.indexed ? &palette : NULL, GR_PNG_FAST, err);
    gr_image_free(&picture);
    return rc;
}

/* Rewrites a layer that reads right only with the reader's options. */
static int normalise(gr_sample *sample, gr_layer *layer, gr_png_mode mode, gr_error *err)
{
    if (layer->reading.values) {
        const gr_image *mask = gr_sample_occlusion(sample, layer->name, err);
        if (!mask || keep_png(layer, mask, gr_occlusion_palette(), mode, err) < 0)
            return -1;
        layer->reading.values = NULL;
    } else if (layer->reading.depth_scale != 0) {
        const gr_map *metres = gr_sample_depth(sample, layer->name, err);
        if (!metres || keep_pfm(layer, metres, err) < 0)
            return -1;
        layer->reading.depth_scale = 0;
    }
    return 0;
}

int gr_layer_encode(gr_sample *sample, gr_layer *layer, gr_png_mode mode, gr_error *err)
{
    if (layer->made && !layer->bytes.data) {
        if (layer->metres.values)
            return keep_pfm(layer, &layer->metres, err);
        bool classes = gr_layer_view(layer->name) == GR_AS_OCCLUSION;
        return keep_png(layer, &layer->picture, classes ? gr_occlusion_palette() : NULL, mode, err);
    }
    if (gr_layer_load(layer, err) < 0 || normalise(sample, layer, mode, err) < 0)
        return -1;
    if (mode == GR_PNG_STORED || layer->compressed || layer->extent.where == GR_IN_FILE ||
        !strchr(layer->suffix, '.') || !gr_png_is_stored(layer->bytes.data, layer->bytes.size))
        return 0;
    return compress(layer, err);
}
