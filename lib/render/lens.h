/* Drawing for any camera. What the rasteriser cannot project is drawn for one or more perfect
 * pinholes at the same place, and looked up along each pixel's ray. */
#ifndef GRABAR_RENDER_LENS_H
#define GRABAR_RENDER_LENS_H

#include <grabar/render.h>

/* Working memory, for one thread at a time. */
typedef struct gr_lens gr_lens;

gr_lens *gr_lens_new(gr_error *err);
void gr_lens_free(gr_lens *lens);
/* As gr_raster_draw_lit. Depth is range for a 360 camera, and else z. */
int gr_lens_draw(gr_lens *lens, gr_frame *frame, const gr_camera *camera, const gr_mesh *mesh,
                 const gr_image *textures, const gr_lighting *lighting, gr_error *err);

#endif
