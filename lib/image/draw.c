/* Rectangles, lines and pictures. */
#include <grabar/draw.h>

#include "blend.h"

#include <math.h>
#include <string.h>

void gr_draw_fill(gr_image *canvas, gr_rect rect, gr_color color)
{
    rect = gr_clip(rect, canvas);
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++) {
            uint8_t *pixel = gr_image_at(canvas, x, y);
            if (color.a == 255)
                memcpy(pixel, &color, 3);
            else
                gr_paint(pixel, color, 255);
        }
}

void gr_draw_rect(gr_image *canvas, gr_rect rect, int thickness, gr_color color)
{
    int x = rect.x, y = rect.y, t = thickness, inner = rect.height - 2 * t;
    if (inner <= 0 || rect.width <= 2 * t) {
        gr_draw_fill(canvas, rect, color);
        return;
    }
    gr_draw_fill(canvas, (gr_rect){x, y, rect.width, t}, color);
    gr_draw_fill(canvas, (gr_rect){x, y + t + inner, rect.width, t}, color);
    gr_draw_fill(canvas, (gr_rect){x, y + t, t, inner}, color);
    gr_draw_fill(canvas, (gr_rect){x + rect.width - t, y + t, t, inner}, color);
}

static int pixel_index(float position, int limit)
{
    return (int)fminf(fmaxf(position, 0), (float)limit);
}

void gr_draw_line(gr_image *canvas, float x0, float y0, float x1, float y1, float thickness,
                  gr_color color)
{
    float dx = x1 - x0, dy = y1 - y0, reach = thickness / 2 + 0.5F;
    float squared_length = fmaxf(dx * dx + dy * dy, 1e-12F);
    if (!isfinite(dx) || !isfinite(dy))
        return;
    int bottom = pixel_index(fmaxf(y0, y1) + reach + 1, canvas->height);
    for (int y = pixel_index(fminf(y0, y1) - reach, canvas->height); y < bottom; y++) {
        /* Only the stretch of the line that is within reach of this row can touch it. */
        float down = (float)y + 0.5F - y0, from = 0, to = 1;
        if (dy != 0) {
            from = GR_CLAMP((down - reach) / dy, 0, 1);
            to = GR_CLAMP((down + reach) / dy, 0, 1);
        }
        int right = pixel_index(x0 + fmaxf(from * dx, to * dx) + reach + 1, canvas->width);
        for (int x = pixel_index(x0 + fminf(from * dx, to * dx) - reach, canvas->width); x < right;
             x++) {
            float across = (float)x + 0.5F - x0;
            float along = GR_CLAMP((across * dx + down * dy) / squared_length, 0, 1);
            float coverage = reach - hypotf(across - along * dx, down - along * dy);
            if (coverage > 0)
                gr_paint(gr_image_at(canvas, x, y), color, (int)lroundf(255 * fminf(coverage, 1)));
        }
    }
}

/* Most pixels of an overlay are clear or opaque. */
static void draw_row(uint8_t *to, size_t step, const uint8_t *from, size_t channels, int count)
{
    size_t next = channels > 1;
    for (int x = 0; x < count; x++, to += step, from += channels) {
        int alpha = channels == 4 ? from[3] : 255;
        if (!alpha)
            continue;
        gr_color color = {from[0], from[next], from[2 * next], 255};
        if (alpha == 255)
            memcpy(to, &color, 3);
        else
            gr_paint(to, color, alpha);
    }
}

void gr_draw_image(gr_image *canvas, const gr_image *image, int x, int y)
{
    gr_rect part = gr_clip((gr_rect){x, y, image->width, image->height}, canvas);
    for (int row = part.y; part.width && row < part.y + part.height; row++) {
        uint8_t *to = gr_image_at(canvas, part.x, row);
        const uint8_t *from = gr_image_at(image, part.x - x, row - y);
        if (canvas->channels == 3 && image->channels == 3)
            memcpy(to, from, 3 * (size_t)part.width);
        else
            draw_row(to, (size_t)canvas->channels, from, (size_t)image->channels, part.width);
    }
}
