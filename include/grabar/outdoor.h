/* Blending a virtual object into an outdoor scene, in two steps: what is in front of it, and how
 * much of it to show. A 360 frame may be turned into a view (headset.h) between them.
 * grabar-blending(7) gives the method. */
#ifndef GRABAR_OUTDOOR_H
#define GRABAR_OUTDOOR_H

#include <grabar/classes.h>
#include <grabar/flow_layer.h>

#define GR_MOST_VISIBLE 16.0f

typedef enum { GR_BLEND_VISIBILITY, GR_BLEND_ALPHA, GR_BLEND_BISTABLE } gr_blend_method;

typedef struct {
    /* The object's visibility, up to GR_MOST_VISIBLE, where the real thing is in front and where it
     * is behind; each when sure of the class, and when in doubt. Unless front[0] is less than
     * behind[0], the category never hides the object. */
    float front[2], behind[2];
    float prior; /* the probability of being in front, where no depth can be found */
} gr_category_style;

typedef struct {
    gr_blend_method method;
    gr_category_style categories[GR_CATEGORY_COUNT];
    float spread;     /* metres of depth to one unit of log-odds; 0: a twentieth of the object's */
    float smoothing;  /* the edge-aware filter's reach in pixels; negative: by the frame's size */
    float softness;   /* the sigma of an edge in pixels; negative: just enough to antialias it */
    float opaque;     /* the visibility from which the object is simply opaque */
    float steadiness; /* the share of the frame before, 0 to 1 */
} gr_outdoor_style;

gr_outdoor_style gr_outdoor_defaults(void);

/* Of one size, in the forms that sample.h gives. */
typedef struct {
    const gr_image *frame, *object;
    const gr_map *depth, *object_depth;
    bool wraps;   /* a 360 frame */
    bool follows; /* it comes just after the last frame, in one clip */
    /* The rest may be NULL. With no classes, everything with a depth is simple. */
    const gr_image *classes, *uncertainty;
    const gr_classes *table;
    gr_flow back_flow; /* or {0} */
} gr_outdoor_layers;

/* What is kept of the last frame; {0} is nothing. */
typedef struct {
    gr_image looks, beliefs;
    gr_rect box;
    int width, height;
} gr_foreground_memory;

void gr_foreground_forget(gr_foreground_memory *memory);

/* Fills `out`, RGBA of the frame's size, round the object. Red is the probability that the real
 * scene is in front. Green and blue are for gr_blend: the visibility that the object should have if
 * it is, and if it is not, as 255 sqrt(V / GR_MOST_VISIBLE). `pool` may be NULL. */
int gr_find_foreground(gr_image *out, const gr_outdoor_layers *layers, gr_foreground_memory *memory,
                       const gr_outdoor_style *style, gr_pool *pool, gr_error *err);

/* Blends the object into the RGB frame, in place. */
int gr_blend(gr_image *frame, const gr_image *object, const gr_image *foreground, bool wraps,
             const gr_outdoor_style *style, gr_pool *pool, gr_error *err);

#endif
