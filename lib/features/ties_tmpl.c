#include "ties.h"

#include "base/vec.h"

float ISA(gr_support)(const gr_tie_columns *ties, const gr_homography *map, float threshold)
{
    float m[9];
    for (int i = 0; i < 9; i++)
        m[i] = (float)map->m[i];
    vf sum = {0};
    for (size_t i = 0; i < ties->count; i += LANES) {
        vf x = vf_load(ties->ax + i), y = vf_load(ties->ay + i), w = m[6] * x + m[7] * y + m[8];
        vf dx = m[0] * x + m[1] * y + m[2] - w * vf_load(ties->bx + i);
        vf dy = m[3] * x + m[4] * y + m[5] - w * vf_load(ties->by + i);
        vf nearness = 1 - (dx * dx + dy * dy) / (threshold * threshold * w * w);
        sum += vf_select((nearness > 0) & (w > 0), nearness * nearness * vf_load(ties->shares + i),
                         (vf){0});
    }
    return vf_sum(sum);
}
