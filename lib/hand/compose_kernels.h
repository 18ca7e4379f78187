#ifndef GRABAR_COMPOSE_KERNELS_H
#define GRABAR_COMPOSE_KERNELS_H

#include <grabar/image.h>

#include "base/dispatch.h"

/* One-channel pictures of the rectangle round the object. */
typedef struct {
    gr_image alpha;
    gr_image front;   /* 0..255: the hand is in front */
    gr_image weights; /* blurred: the pixels whose `front` is trusted */
    gr_image votes;   /* blurred: their `front` */
} gr_matte;

/* Takes `strength` of the alpha away where the votes put the hand in front. */
GR_DECLARE_ISAS(void, gr_cut_matte, (gr_matte * matte, float strength));
/* Lays `count` RGBA pixels, or one flat colour if `flat` is not NULL, over RGB ones. */
GR_DECLARE_ISAS(void, gr_blend_row,
                (uint8_t * rgb, const uint8_t *rgba, const gr_color *flat, const uint8_t *alpha,
                 size_t count));

#endif
