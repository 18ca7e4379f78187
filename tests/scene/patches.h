/* Pictures for the outdoor tests. */
#ifndef GRABAR_TESTS_PATCHES_H
#define GRABAR_TESTS_PATCHES_H

#include "../sample/scratch.h"

#include <math.h>

/* Overlapping rectangles of random colours, which have detail at every scale. */
static inline gr_image patchwork(int width, int height, int channels, uint64_t seed)
{
    gr_rng rng = gr_rng_make(seed, 0);
    gr_image image;
    assert_int_equal(gr_image_new(&image, width, height, channels, &err), 0);
    for (int i = 0; i <= width * height / 60; i++) {
        int left = i ? (int)gr_rng_below(&rng, (uint64_t)width) : 0;
        int top = i ? (int)gr_rng_below(&rng, (uint64_t)height) : 0;
        int side = i ? 2 + (int)gr_rng_below(&rng, 20) : GR_MAX(width, height);
        uint64_t color = gr_rng_next(&rng);
        for (int y = top; y < GR_MIN(top + side, height); y++)
            for (int x = left; x < GR_MIN(left + side, width); x++)
                memcpy(gr_image_at(&image, x, y), &color, (size_t)channels);
    }
    return image;
}

#endif
