/* A synthetic drive for testing the outdoor chain, with the truth of every stage. grabar-synth(1)
 * has the details. */
#ifndef GRABAR_STREET_H
#define GRABAR_STREET_H

#include <grabar/geom.h>
#include <grabar/sample.h>

/* Safe from any thread. */
typedef struct gr_street gr_street;

/* The camera may be of any model. */
gr_street *gr_street_new(const gr_camera *camera, uint64_t seed, gr_error *err);
void gr_street_free(gr_street *street);
/* Fills an empty sample. The street has no end, so any frame from 0 on can be had. */
int gr_street_frame(const gr_street *street, int frame, gr_sample *sample, gr_error *err);

#endif
