/* Blending a virtual object into a frame. grabar-compose(1) describes the methods. */
#ifndef GRABAR_COMPOSE_H
#define GRABAR_COMPOSE_H

#include <grabar/image.h>

typedef enum {
    GR_COMPOSE_OCCLUSION,   /* needs `probability` or `occlusion` */
    GR_COMPOSE_OVER,        /* the object hides the hand */
    GR_COMPOSE_UNDER,       /* the hand hides the object; needs `hand` */
    GR_COMPOSE_TRANSPARENT, /* the hand shows through the object; needs `hand` */
    GR_COMPOSE_DEPTH,       /* whatever is nearer; needs `depth` and `object_depth` */
} gr_compose_method;

/* Pictures of one size, in the forms that sample.h gives. Those not needed may be NULL. */
typedef struct {
    const gr_image *frame;       /* RGB */
    const gr_image *object;      /* RGBA */
    const gr_image *occlusion;   /* GR_BACKGROUND, GR_OBJECT or GR_HAND */
    const gr_image *probability; /* 0..255, that the hand is what is seen; used when given */
    const gr_image *hand;        /* 0 or 255 */
    const gr_map *depth, *object_depth;
} gr_compose_layers;

/* {0} is the occlusion composite with hard edges; start from gr_compose_defaults(). */
typedef struct {
    gr_compose_method method;
    float softness; /* the sigma of the hand's edge in pixels; negative: by the frame's size */
    float opacity;  /* of the object over the hand, for GR_COMPOSE_TRANSPARENT */
    /* Paints the object flat, unless its alpha is 0. A silhouette is painted anyway. */
    gr_color color;
} gr_compose_style;

gr_compose_style gr_compose_defaults(void);

/* `out` is an RGB picture of the frame's size, and may be the frame itself. */
int gr_compose(gr_image *out, const gr_compose_layers *layers, const gr_compose_style *style,
               gr_error *err);
/* For other blends: if gr_compose would paint the object flat, makes `out` so painted and gives 1.
 * Else it gives 0, or -1. */
int gr_paint_object(gr_image *out, const gr_image *object, const gr_compose_style *style,
                    gr_error *err);

#endif
