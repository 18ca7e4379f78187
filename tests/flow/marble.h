/* A smooth random texture that fills space, so that any view of it can be drawn exactly. */
#ifndef GRABAR_TESTS_MARBLE_H
#define GRABAR_TESTS_MARBLE_H

#include <grabar/geom.h>

static inline float marble_layer(float x, float y, uint32_t salt)
{
    float left = floorf(x), top = floorf(y), sum = 0;
    float across = x - left, down = y - top;
    across *= across * (3 - 2 * across);
    down *= down * (3 - 2 * down);
    for (uint32_t corner = 0; corner < 4; corner++) {
        uint32_t hash = ((uint32_t)(int)left + corner % 2) * 0x9e3779b1U ^
                        ((uint32_t)(int)top + corner / 2) * 0x85ebca6bU ^ salt * 0xc2b2ae35U;
        hash = (hash ^ hash >> 15) * 0x2c1b3c6dU;
        hash = (hash ^ hash >> 13) * 0x297a2d39U;
        sum += (float)(hash >> 24) * (corner % 2 ? across : 1 - across) *
               (corner / 2 ? down : 1 - down);
    }
    return sum;
}

/* From 0 to 255, with its finest detail about 1 across. */
static inline float marble(float x, float y, uint32_t salt)
{
    return 0.4f * marble_layer(x, y, salt) + 0.6f * marble_layer(x / 3.3f, y / 3.3f, salt + 100);
}

#endif
