/* What a gadget's picture has besides lit surfaces: screens and haloes. */
#ifndef GRABAR_RENDER_EFFECTS_H
#define GRABAR_RENDER_EFFECTS_H

#include "gadget_body.h"

/* Replaces a screen's texture. `pose` takes the part's frame to the camera's, and `picture`, which
 * may be NULL, is what it blends to. */
int gr_screen_draw(gr_image *texture, const gadget_part *part, const gr_pose *pose,
                   const gr_shot *shot, const gr_image *picture, gr_error *err);

/* Puts a halo, about `radius` pixels wide, round the parts whose glow is not black. Its alpha stays
 * under 128, so it adds nothing to what the object covers. */
int gr_halo_add(gr_frame *frame, const uint8_t *owners, const gr_vec3 glows[MAX_PARTS],
                float radius, gr_error *err);

#endif
