/* The part of a frame round the object. On a 360 frame it may run past either side, and wraps. */
#ifndef GRABAR_SCENE_REGION_H
#define GRABAR_SCENE_REGION_H

#include "base/tasks.h"
#include "flow/plane.h"

#include <grabar/image.h>

#include <string.h>

enum { BAND_ROWS = 16 }; /* of one task */

/* The box has no width if nothing shows. Its corner is on the predictor's grid. */
int gr_object_region(gr_rect *box, const gr_image *object, bool wraps, int margin, gr_error *err);
/* Makes `out`, with the channels of `in`. */
int gr_region_copy(gr_image *out, const gr_image *in, gr_rect box, gr_error *err);
/* Of a box that goes more than once round, only the middle is put back. */
void gr_region_paste(gr_image *frame, const gr_image *part, gr_rect box);

static inline void gr_run_rows(gr_pool *pool, int rows, gr_task *task, void *context)
{
    gr_pool_rows(pool, rows, BAND_ROWS, task, context);
}

/* `share` is of 256. Two channels at a time have room in a word. */
static inline uint32_t mix_pixels(uint32_t a, uint32_t b, uint32_t share)
{
    const uint32_t pair = 0x00ff00ff, half = 0x00800080;
    uint32_t even = (a & pair) * (256 - share) + (b & pair) * share + half;
    uint32_t odd = (a >> 8 & pair) * (256 - share) + (b >> 8 & pair) * share + half;
    return (even >> 8 & pair) | (odd & ~pair);
}

/* Four pixels of a picture, and how to mix them. */
typedef struct {
    size_t places[4];
    uint32_t right, down;
} pixel_taps;

/* Round a point less than a pixel outside the picture. Columns wrap, and rows stop at the edge. */
static inline pixel_taps taps_at(const gr_image *image, float x, float y)
{
    int across = (int)(x * 256 + 256.5f), down = (int)(y * 256 + 256.5f);
    int left = (across >> 8) - 1, top = (down >> 8) - 1;
    size_t first = (size_t)gr_wrap_column(left, image->width);
    size_t second = (size_t)gr_wrap_column(left + 1, image->width);
    size_t above = (size_t)GR_CLAMP(top, 0, image->height - 1) * (size_t)image->width;
    size_t below = (size_t)GR_MIN(top + 1, image->height - 1) * (size_t)image->width;
    return (pixel_taps){{above + first, above + second, below + first, below + second},
                        (uint32_t)across & 255,
                        (uint32_t)down & 255};
}

static inline gr_color color_at(const gr_image *rgba, const pixel_taps *taps)
{
    uint32_t p[4];
    for (int i = 0; i < 4; i++)
        memcpy(&p[i], rgba->pixels + 4 * taps->places[i], sizeof *p);
    uint32_t mixed = mix_pixels(mix_pixels(p[0], p[1], taps->right),
                                mix_pixels(p[2], p[3], taps->right), taps->down);
    gr_color color;
    memcpy(&color, &mixed, sizeof color);
    return color;
}

#endif
