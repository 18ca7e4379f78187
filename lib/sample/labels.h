/* What the values of a mask mean. */
#ifndef GRABAR_SAMPLE_LABELS_H
#define GRABAR_SAMPLE_LABELS_H

#include "layer.h"

#include <pthread.h>
#include <stdatomic.h>

enum { GR_CLASSES = 3, GR_MAX_LABEL_VALUES = 256, GR_COLOR_BIT = 1 << 24 };

/* From --mask-values. A value is a number, or GR_COLOR_BIT | 0xRRGGBB. */
struct gr_label_values {
    int count;
    uint32_t values[GR_MAX_LABEL_VALUES];
    uint8_t classes[GR_MAX_LABEL_VALUES];
    bool names_object;
};

int gr_label_values_parse(gr_label_values *out, const char *text, gr_error *err);

/* A mask of 0 and 1, or of 0 and 255, may be binary or may merely lack a class. It is read as three
 * classes only if another mask of its set has the third value. */
struct gr_label_set {
    const struct gr_index *index; /* the other masks; NULL for a stream, which cannot look ahead */
    const char *layer;            /* their name there */
    atomic_uint spellings;        /* which three-class spellings were seen */
    pthread_mutex_t lock;
    size_t searched;
};

void gr_label_set_init(gr_label_set *set, const struct gr_index *index, const char *layer);

const gr_palette *gr_occlusion_palette(void);

/* Each decodes a loaded layer. Messages give the cause. */
int gr_decode_occlusion(gr_image *out, gr_sample *sample, gr_layer *layer, gr_error *err);
int gr_decode_binary(gr_image *out, const gr_bytes *file, gr_error *err);

/* Whether the set pixels of `wrong` are more than a rough edge: 1, 0 or -1. Changes `wrong`. */
int gr_exceeds_rough_edge(gr_image *wrong, gr_error *err);

#endif
