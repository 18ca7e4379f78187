#ifndef GRABAR_IMAGE_BLEND_H
#define GRABAR_IMAGE_BLEND_H

#include <grabar/image.h>

/* Paints a pixel of an RGB or RGBA canvas; `coverage` is 0..255. */
static inline void gr_paint(uint8_t *pixel, gr_color color, int coverage)
{
    int alpha = (color.a * coverage + 127) / 255;
    const uint8_t rgb[3] = {color.r, color.g, color.b};
    for (int c = 0; c < 3; c++)
        pixel[c] = (uint8_t)((rgb[c] * alpha + pixel[c] * (255 - alpha) + 127) / 255);
}

/* The part of `rect` that lies on the canvas; its sides may be 0. */
static inline gr_rect gr_clip(gr_rect rect, const gr_image *canvas)
{
    int left = GR_CLAMP(rect.x, 0, canvas->width), top = GR_CLAMP(rect.y, 0, canvas->height);
    int right = (int)GR_CLAMP((int64_t)rect.x + rect.width, left, canvas->width);
    int bottom = (int)GR_CLAMP((int64_t)rect.y + rect.height, top, canvas->height);
    return (gr_rect){left, top, right - left, bottom - top};
}

#endif
