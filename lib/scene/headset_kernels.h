#ifndef GRABAR_HEADSET_KERNELS_H
#define GRABAR_HEADSET_KERNELS_H

#include <grabar/geom.h>

#include "base/dispatch.h"

enum { RAY_RUN = 64 };

/* Where the RAY_RUN rays first + i * step show in a 360 frame. */
GR_DECLARE_ISAS(void, gr_sphere_places,
                (float *columns, float *rows, const gr_camera *sphere, gr_vec3 first,
                 gr_vec3 step));

#endif
