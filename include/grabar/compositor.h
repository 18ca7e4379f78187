/* `grabar-infer | grabar-compose` on frames in memory; libgrabar(3) has an example. For other
 * settings, or for the masks, take the same steps through infer.h and compose.h. */
#ifndef GRABAR_COMPOSITOR_H
#define GRABAR_COMPOSITOR_H

#include <grabar/image.h>

/* For one thread at a time. */
typedef struct gr_compositor gr_compositor;

/* `model` is "hand", or the file of a hand model. `threads` counts the caller's, and 0 is all the
 * cores. */
gr_compositor *gr_compositor_new(const char *model, int threads, gr_error *err);
void gr_compositor_free(gr_compositor *compositor);

/* Draws `object` (RGBA) into `frame` (RGB, of the same size), except where a hand is in front of
 * it. Successive frames are one clip, and are smoothed as such. */
int gr_compositor_draw(gr_compositor *compositor, gr_image *frame, const gr_image *object,
                       gr_error *err);
/* Forgets the frames so far: call it between clips, and between still photos. */
void gr_compositor_reset(gr_compositor *compositor);

#endif
