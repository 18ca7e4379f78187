/* Optical flow as a sample holds it: the layers "flow" and "back-flow", in Middlebury's format. */
#ifndef GRABAR_FLOW_LAYER_H
#define GRABAR_FLOW_LAYER_H

#include <grabar/geom.h>
#include <grabar/sample.h>

/* For each pixel, row by row, how far it has moved in the other frame: x right and y down. On a 360
 * frame a vector may point across the seam, past the frame's edge. */
typedef struct {
    int width, height;
    gr_vec2 *vectors;
} gr_flow;

#define GR_UNKNOWN_FLOW 1e10f

static inline bool gr_flow_is_known(gr_vec2 vector)
{
    return fabsf(vector.x) <= 1e9f && fabsf(vector.y) <= 1e9f;
}

/* Both lend the layer's own vectors, which last until it is set or dropped. */

/* An accessor like those of sample.h. */
int gr_sample_flow(gr_sample *sample, const char *layer, gr_flow *out, gr_error *err);
/* Adds or replaces a layer, whose vectors the caller then fills. */
int gr_sample_add_flow(gr_sample *sample, const char *layer, int width, int height, gr_flow *out,
                       gr_error *err);

/* Which frame a layer leads to. It is the next or the previous number unless the JSON says
 * otherwise, so flow that has lost its other frame to --frames is not taken for good. */
double gr_sample_flow_target(gr_sample *sample, const char *layer);
bool gr_sample_flow_reaches(gr_sample *sample, const char *layer, gr_sample *other);
/* gr_sample_add_flow, for flow to that sample, at the size of the `image`. */
int gr_sample_add_flow_to(gr_sample *sample, const char *layer, gr_sample *other, gr_flow *out,
                          gr_error *err);

#endif
