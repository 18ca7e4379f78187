/* Turning a drawn scene into a sample's layers and JSON. */
#ifndef GRABAR_SYNTH_LAYERS_H
#define GRABAR_SYNTH_LAYERS_H

#include "base/dispatch.h"

#include <grabar/synth.h>

/* Fills "hand" and "mask", which have the frames' size, and returns how many pixels show both the
 * hand and the object. */
size_t gr_label_frames(gr_image *hand, gr_image *mask, const gr_frame *hand_frame,
                       const gr_frame *object_frame, size_t skin_triangles);
GR_DECLARE_ISAS(int, gr_label_pixels,
                (uint8_t *restrict hand, uint8_t *restrict mask, const gr_frame *hand_frame,
                 const gr_frame *object_frame, int32_t skin_triangles));
/* Brings the digits that have closed into the object forward by that much, where their backs show
 * that they wrap round it towards the camera. */
void gr_lift_digits(gr_frame *hand_frame, const uint8_t *triangle_parts, size_t skin_triangles,
                    float metres);
/* Sets "parts" wherever `hand` is, from the part of each of the skin's triangles. */
int gr_set_frame_parts(gr_sample *sample, const gr_image *hand, const gr_frame *hand_frame,
                       const uint8_t *triangle_parts, gr_error *err);
/* Sets a depth layer: the frame's depth where it covers half the pixel or more, and else 0. */
int gr_set_frame_depth(gr_sample *sample, const char *layer, const gr_frame *frame, gr_error *err);
int gr_describe_scene(gr_sample *sample, const gr_synth_scene *scene, gr_error *err);

#endif
