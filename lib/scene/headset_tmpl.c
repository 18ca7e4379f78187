#include "headset_kernels.h"

#include "base/vec_math.h"

void ISA(gr_sphere_places)(float *columns, float *rows, const gr_camera *sphere, gr_vec3 first,
                           gr_vec3 step)
{
    for (int i = 0; i < RAY_RUN; i += LANES) {
        vf along = __builtin_convertvector(vi_lanes() + i, vf);
        vf x = first.x + along * step.x, y = first.y + along * step.y, z = first.z + along * step.z;
        vf_store(columns + i, sphere->fx * vf_atan2(x, z) + sphere->cx);
        vf_store(rows + i, sphere->fy * vf_atan2(y, vf_sqrt(x * x + z * z)) + sphere->cy);
    }
}
