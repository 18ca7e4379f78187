/* How visible a change to a picture is: the predictor of Fukiage, Oishi and Ikeuchi (2014).
 * grabar-blending(7) gives the model.
 *
 * The pictures are sRGB, of one size, and mirrored at their borders. The maps have half that size,
 * rounded up: their pixel (x, y) is the pictures' (2x, 2y). `pool` may be NULL. */
#ifndef GRABAR_VISIBILITY_H
#define GRABAR_VISIBILITY_H

#include <grabar/image.h>

/* A result depends on the pixels about this near, and on its place in a grid of this step. */
enum { GR_VISIBILITY_REACH = 64, GR_VISIBILITY_GRID = 16 };

/* 0 for no change, and about 3.5 to 5.5 for an opaque object. */
int gr_visibility(gr_map *out, const gr_image *real, const gr_image *changed, gr_pool *pool,
                  gr_error *err);
/* The share of `opaque`, in a blend with `real`, that has the visibility `target` at each place:
 * 1 if even that falls short, and 0 for a target of 0, which takes no time. */
int gr_visibility_opacity(gr_map *out, const gr_image *real, const gr_image *opaque,
                          const gr_map *target, gr_pool *pool, gr_error *err);

#endif
