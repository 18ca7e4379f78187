/* A .flo file is "PIEH", the width, the height, and then the vectors as they lie in memory. */
#include <grabar/flow_layer.h>

#include "layer.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "flow is used in place");

typedef struct {
    char tag[4];
    int32_t width, height;
    gr_vec2 vectors[];
} flo;

static size_t file_size(int width, int height)
{
    return sizeof(flo) + (size_t)width * (size_t)height * sizeof(gr_vec2);
}

int gr_sample_flow(gr_sample *sample, const char *layer, gr_flow *out, gr_error *err)
{
    gr_layer *found = gr_sample_require(sample, layer, err);
    if (!found || gr_layer_load(found, err) < 0)
        return -1;
    flo *file = (flo *)found->bytes.data;
    if (found->bytes.size < sizeof *file || memcmp(file->tag, "PIEH", 4) != 0)
        return gr_fail(err, "cannot read %s: it is not a Middlebury .flo file", found->origin);
    if (GR_MIN(file->width, file->height) < 1 || GR_MAX(file->width, file->height) > GR_MAX_SIDE ||
        found->bytes.size != file_size(file->width, file->height))
        return gr_fail(err, "cannot read %s: %zu bytes do not fit its size, %dx%d", found->origin,
                       found->bytes.size, file->width, file->height);
    *out = (gr_flow){file->width, file->height, file->vectors};
    return gr_layer_check_size(sample, found, out->width, out->height, err);
}

int gr_sample_add_flow(gr_sample *sample, const char *layer, int width, int height, gr_flow *out,
                       gr_error *err)
{
    gr_layer *fresh = gr_sample_replace(sample, layer, "flo", err);
    flo *file = fresh ? (flo *)gr_bytes_extend(&fresh->bytes, file_size(width, height), err) : NULL;
    if (!file) {
        gr_sample_drop(sample, layer);
        return -1;
    }
    *file = (flo){{'P', 'I', 'E', 'H'}, width, height};
    fresh->width = width;
    fresh->height = height;
    *out = (gr_flow){width, height, file->vectors};
    return 0;
}

static bool is_forward(const char *layer)
{
    return !strcmp(layer, "flow");
}

static const char *target_field(const char *layer)
{
    return is_forward(layer) ? "flow_frame" : "back_flow_frame";
}

double gr_sample_flow_target(gr_sample *sample, const char *layer)
{
    double target = gr_sample_number(sample, target_field(layer));
    return isnan(target) ? gr_sample_number(sample, "frame") + (is_forward(layer) ? 1 : -1)
                         : target;
}

bool gr_sample_flow_reaches(gr_sample *sample, const char *layer, gr_sample *other)
{
    return gr_sample_has(sample, layer) &&
           gr_sample_flow_target(sample, layer) == gr_sample_number(other, "frame");
}

int gr_sample_add_flow_to(gr_sample *sample, const char *layer, gr_sample *other, gr_flow *out,
                          gr_error *err)
{
    const gr_image *image = gr_sample_rgb(sample, "image", err);
    if (!image || gr_sample_add_flow(sample, layer, image->width, image->height, out, err) < 0)
        return -1;
    return gr_sample_set_number(sample, target_field(layer), gr_sample_number(other, "frame"), err);
}
