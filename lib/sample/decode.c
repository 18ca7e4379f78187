/* The accessors, and the checks between layers. */
#include "labels.h"

#include <grabar/flow_layer.h>
#include <math.h>
#include <string.h>

gr_layer *gr_sample_require(const gr_sample *sample, const char *name, gr_error *err)
{
    gr_layer *layer = gr_sample_find(sample, name);
    if (layer)
        return layer;
    for (int id = 0; id < GR_LAYER_COUNT; id++) {
        if (!strcmp(name, gr_layer_name((gr_layer_id)id))) {
            gr_error_set(err, "'%s' has no %s layer; give one with --%s", sample->key, name, name);
            return NULL;
        }
    }
    gr_error_set(err, "'%s' has no %s layer", sample->key, name);
    return NULL;
}

int gr_layer_check_size(const gr_sample *sample, gr_layer *layer, int width, int height,
                        gr_error *err)
{
    for (int i = 0; i < sample->count; i++) {
        const gr_layer *other = sample->layers[i];
        if (other->width && (other->width != width || other->height != height))
            return gr_fail(err, "%s is %dx%d, but %s is %dx%d", layer->origin, width, height,
                           other->origin, other->width, other->height);
    }
    layer->width = width;
    layer->height = height;
    return 0;
}

int gr_sample_measure(gr_sample *sample, int *width, int *height, gr_error *err)
{
    gr_layer *layer = gr_sample_require(sample, "image", err);
    if (!layer || (!layer->made && gr_layer_load(layer, err) < 0))
        return -1;
    gr_image_info info = {.width = layer->picture.width, .height = layer->picture.height};
    if (!layer->made && gr_image_probe(&info, layer->bytes.data, layer->bytes.size, err) < 0)
        return gr_wrap(err, "cannot read %s", layer->origin);
    /* The accessors check the other layers against these. */
    *width = layer->width = info.width;
    *height = layer->height = info.height;
    return 0;
}

static uint32_t color_at(const gr_image *image, size_t i)
{
    const uint8_t *p = image->pixels + 4 * i;
    return (uint32_t)p[0] << 16 | (uint32_t)p[1] << 8 | p[2];
}

/* Gives an opaque picture of at most two colours the alpha of a silhouette. */
static bool cut_silhouette(gr_image *object, bool has_alpha)
{
    size_t area = gr_image_area(object);
    uint32_t first = color_at(object, 0), second = first;
    for (size_t i = 0; i < area; i++) {
        uint32_t color = color_at(object, i);
        if (object->pixels[4 * i + 3] != 255 ||
            (color != first && color != second && first != second))
            return false;
        second = color != first ? color : second;
    }
    if (first == second && has_alpha)
        return false;
    uint32_t ground = first == second ? 0 : GR_MIN(first, second);
    bool zero_or_one = GR_MAX(first, second) == 0x010101;
    for (size_t i = 0; i < area; i++) {
        if (color_at(object, i) == ground)
            memset(object->pixels + 4 * i, 0, 4);
        else if (zero_or_one)
            memset(object->pixels + 4 * i, 255, 4);
    }
    return true;
}

/* The share of the border that is solid and of the first corner's colour; 0 if every pixel is. */
static double flat_border(const gr_image *object)
{
    const uint8_t *corner = object->pixels;
    if (corner[3] != 255 || !memcmp(corner, corner + 4, gr_image_bytes(object) - 4))
        return 0;
    int same = 0;
    for (int x = 0; x < object->width; x++)
        same += !memcmp(corner, gr_image_at(object, x, 0), 4) +
                !memcmp(corner, gr_image_at(object, x, object->height - 1), 4);
    for (int y = 0; y < object->height; y++)
        same += !memcmp(corner, gr_image_at(object, 0, y), 4) +
                !memcmp(corner, gr_image_at(object, object->width - 1, y), 4);
    return same / (2.0 * (object->width + object->height));
}

static bool is_opaque(const gr_image *object)
{
    for (size_t i = 0; i < gr_image_area(object); i++)
        if (object->pixels[4 * i + 3] != 255)
            return false;
    return true;
}

/* A flattened picture, or a dark silhouette on white, would make its ground the object. One that
 * was drawn at a pose may really fill the view. */
static bool lies_on_a_ground(const gr_image *object, bool silhouette, gr_sample *sample)
{
    gr_error ignored;
    double flat = flat_border(object);
    return (silhouette ? flat == 1 : flat > 0.5 && is_opaque(object)) &&
           !cJSON_GetObjectItemCaseSensitive(gr_sample_json(sample, &ignored), "pose");
}

static int decode_object(gr_image *out, gr_sample *sample, const gr_bytes *file, gr_error *err)
{
    gr_image_info info;
    if (gr_image_probe(&info, file->data, file->size, err) < 0 ||
        gr_image_decode(out, file->data, file->size, 4, err) < 0)
        return -1;
    bool silhouette = cut_silhouette(out, info.channels == 4);
    if (!silhouette && info.channels != 4)
        return gr_fail(err, "it has no alpha channel, and more levels than a silhouette's two; "
                            "save the object as a PNG with alpha");
    if (lies_on_a_ground(out, silhouette, sample))
        return gr_fail(err, "the object lies on a solid ground, which would hide the whole frame; "
                            "save it with a clear ground, or as white on black");
    return 0;
}

/* Colours would be numbered anew in each file. */
static int decode_grey(gr_image *out, const gr_bytes *file, gr_error *err)
{
    gr_image_info info;
    gr_palette palette;
    if (gr_image_probe(&info, file->data, file->size, err) < 0 ||
        gr_image_decode_labels(out, &palette, file->data, file->size, err) < 0)
        return -1;
    if (palette.count && !info.indexed)
        return gr_fail(err, "it holds colours, not numbers; save it as a grey or a palette PNG");
    return 0;
}

static int decode(gr_image *out, gr_sample *sample, gr_layer *layer, gr_view view, gr_error *err)
{
    const gr_bytes *file = &layer->bytes;
    switch (view) {
    case GR_AS_OBJECT:
        return decode_object(out, sample, file, err);
    case GR_AS_BINARY:
        return gr_decode_binary(out, file, err);
    case GR_AS_OCCLUSION:
        return gr_decode_occlusion(out, sample, layer, err);
    case GR_AS_GREY:
        return decode_grey(out, file, err);
    default:
        return gr_image_decode(out, file->data, file->size, 3, err);
    }
}

static const gr_image *picture(gr_sample *sample, const char *name, gr_view view, gr_error *err)
{
    gr_layer *layer = gr_sample_require(sample, name, err);
    if (!layer)
        return NULL;
    int channels = view == GR_AS_RGB ? 3 : view == GR_AS_OBJECT ? 4 : 1;
    gr_image *out = layer->picture.channels == channels ? &layer->picture : &layer->views[view];
    if (!out->pixels) {
        /* A picture that was set in another form reads as it would from its file. */
        if (layer->made ? gr_layer_encode(sample, layer, GR_PNG_STORED, err) < 0
                        : gr_layer_load(layer, err) < 0)
            return NULL;
        if (decode(out, sample, layer, view, err) < 0) {
            gr_image_free(out);
            gr_error_prefix(err, "cannot read %s", layer->origin);
            return NULL;
        }
    }
    return gr_layer_check_size(sample, layer, out->width, out->height, err) < 0 ? NULL : out;
}

const gr_image *gr_sample_rgb(gr_sample *sample, const char *layer, gr_error *err)
{
    return picture(sample, layer, GR_AS_RGB, err);
}

const gr_image *gr_sample_object(gr_sample *sample, gr_error *err)
{
    return picture(sample, "object", GR_AS_OBJECT, err);
}

const gr_image *gr_sample_binary(gr_sample *sample, const char *layer, gr_error *err)
{
    return picture(sample, layer, GR_AS_BINARY, err);
}

const gr_image *gr_sample_occlusion(gr_sample *sample, const char *layer, gr_error *err)
{
    return picture(sample, layer, GR_AS_OCCLUSION, err);
}

const gr_image *gr_sample_grey(gr_sample *sample, const char *layer, gr_error *err)
{
    return picture(sample, layer, GR_AS_GREY, err);
}

static int decode_depth(gr_map *out, const gr_layer *layer, gr_error *err)
{
    if (gr_map_decode(out, layer->bytes.data, layer->bytes.size, err) < 0)
        return -1;
    bool is_pfm = layer->bytes.data[0] == 'P';
    if (!is_pfm && layer->reading.depth_scale == 0)
        return gr_fail(err, "a depth PNG needs --depth-scale, such as 0.001 for millimetres");
    float scale = is_pfm ? 1 : (float)layer->reading.depth_scale;
    for (size_t i = 0; i < (size_t)out->width * (size_t)out->height; i++) {
        float metres = out->values[i] * scale;
        if (isfinite(metres) && metres < 0)
            return gr_fail(err, "it holds the depth %g; depths are positive, or 0 for unknown",
                           (double)metres);
        out->values[i] = isfinite(metres) ? metres : 0;
    }
    return 0;
}

const gr_map *gr_sample_depth(gr_sample *sample, const char *layer, gr_error *err)
{
    gr_layer *found = gr_sample_require(sample, layer, err);
    if (!found)
        return NULL;
    gr_map *out = &found->metres;
    if (!out->values) {
        if (gr_layer_load(found, err) < 0)
            return NULL;
        if (decode_depth(out, found, err) < 0) {
            gr_map_free(out);
            gr_error_prefix(err, "cannot read %s", found->origin);
            return NULL;
        }
    }
    return gr_layer_check_size(sample, found, out->width, out->height, err) < 0 ? NULL : out;
}

/* The pixels of `class` lie within the whole hand or object, and none of the whole is background.
 */
static int check_against(gr_sample *sample, const gr_image *mask, int class, gr_error *err)
{
    const char *name = class == GR_HAND ? "hand" : "object";
    if (!gr_sample_has(sample, name))
        return 0;
    const gr_image *whole = picture(sample, name, gr_layer_view(name), err);
    gr_image wrong;
    if (!whole || gr_image_new(&wrong, mask->width, mask->height, 1, err) < 0)
        return -1;
    gr_image_channel(&wrong, whole, whole->channels - 1);
    uint8_t *restrict flags = wrong.pixels;
    const uint8_t *restrict labels = mask->pixels;
    for (size_t i = 0, area = gr_image_area(mask); i < area; i++)
        flags[i] = labels[i] == (flags[i] >= 128 ? GR_BACKGROUND : (uint8_t) class);
    int rc = gr_exceeds_rough_edge(&wrong, err);
    gr_image_free(&wrong);
    if (rc <= 0)
        return rc;
    return gr_fail(err,
                   "%s contradicts the whole %s in %s by more than a rough edge; check that they "
                   "belong together, and --mask-values",
                   gr_sample_find(sample, "mask")->origin, name,
                   gr_sample_find(sample, name)->origin);
}

int gr_sample_check_truth(gr_sample *sample, gr_error *err)
{
    if (!gr_sample_has(sample, "mask"))
        return 0;
    const gr_image *mask = gr_sample_occlusion(sample, "mask", err);
    if (!mask || check_against(sample, mask, GR_HAND, err) < 0)
        return -1;
    return check_against(sample, mask, GR_OBJECT, err);
}

int gr_sample_check(gr_sample *sample, gr_error *err)
{
    for (int i = 0; i < sample->count; i++) {
        gr_layer *layer = sample->layers[i];
        gr_view view = gr_layer_view(layer->name);
        bool sound = view == GR_AS_BYTES ? gr_layer_load(layer, err) == 0
                     : view == GR_AS_FLOW
                         ? gr_sample_flow(sample, layer->name, &(gr_flow){0}, err) == 0
                     : view == GR_AS_DEPTH ? gr_sample_depth(sample, layer->name, err) != NULL
                                           : picture(sample, layer->name, view, err) != NULL;
        if (!sound)
            return -1;
    }
    return gr_sample_json(sample, err) ? gr_sample_check_truth(sample, err) : -1;
}
