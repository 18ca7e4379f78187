#include "effects.h"

#include <string.h>

enum { STRONGEST = 127 };

/* Blurring spreads a thin part's light widely, and this brings it back. */
#define GAIN 1.4f

static const gr_vec3 *glow_at(const gr_frame *frame, const uint8_t *owners, const gr_vec3 *glows,
                              size_t pixel)
{
    const gr_vec3 *glow =
        frame->color.pixels[4 * pixel + 3] ? &glows[owners[frame->triangles[pixel]]] : NULL;
    return glow && glow->x + glow->y + glow->z > 0 ? glow : NULL;
}

static gr_rect glowing_box(const gr_frame *frame, const uint8_t *owners, const gr_vec3 *glows,
                           int margin)
{
    int width = frame->color.width, height = frame->color.height;
    int left = width, right = -1, top = height, bottom = -1;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            if (glow_at(frame, owners, glows, (size_t)y * width + x)) {
                left = GR_MIN(left, x);
                right = GR_MAX(right, x);
                top = GR_MIN(top, y);
                bottom = y;
            }
    if (right < 0)
        return (gr_rect){0};
    left = GR_MAX(left - margin, 0);
    top = GR_MAX(top - margin, 0);
    return (gr_rect){left, top, GR_MIN(right + margin + 1, width) - left,
                     GR_MIN(bottom + margin + 1, height) - top};
}

/* The halo goes behind the pixel, and some of its light is added in front. */
static void shine_on(uint8_t *pixel, const uint8_t *light)
{
    int peak = GR_MAX(light[0], GR_MAX(light[1], light[2]));
    if (!peak)
        return;
    float own = pixel[3], behind = GR_MIN(GAIN * (float)peak, STRONGEST) * (1 - own / 255);
    for (int c = 0; c < 3; c++) {
        float lit = (float)pixel[c] + (float)((255 - pixel[c]) * light[c]) / 255;
        float hue = 255 * (float)light[c] / (float)peak;
        pixel[c] = (uint8_t)((lit * own + hue * behind) / (own + behind) + 0.5f);
    }
    pixel[3] = (uint8_t)GR_MIN(own + behind, pixel[3] > STRONGEST ? 255 : STRONGEST);
}

int gr_halo_add(gr_frame *frame, const uint8_t *owners, const gr_vec3 glows[MAX_PARTS],
                float radius, gr_error *err)
{
    gr_rect box = glowing_box(frame, owners, glows, (int)(3 * radius) + 1);
    gr_image light;
    if (!box.width || gr_image_new(&light, box.width, box.height, 3, err) < 0)
        return box.width ? -1 : 0;
    for (int y = 0; y < box.height; y++)
        for (int x = 0; x < box.width; x++) {
            size_t pixel = (size_t)(box.y + y) * frame->color.width + box.x + x;
            const gr_vec3 *glow = glow_at(frame, owners, glows, pixel);
            gr_vec3 color =
                gr_scale(glow ? *glow : (gr_vec3){0}, frame->color.pixels[4 * pixel + 3]);
            memcpy(gr_image_at(&light, x, y),
                   (uint8_t[]){(uint8_t)color.x, (uint8_t)color.y, (uint8_t)color.z}, 3);
        }
    int status = gr_image_blur(&light, radius, err);
    for (int y = 0; status == 0 && y < box.height; y++)
        for (int x = 0; x < box.width; x++)
            shine_on(gr_image_at(&frame->color, box.x + x, box.y + y), gr_image_at(&light, x, y));
    gr_image_free(&light);
    return status;
}
