/* A screen shows the camera's picture as a pane of glass in its place would, but enlarged about the
 * point that it aims at. So its picture stays upright as it turns, like a real viewfinder's. */
#include "effects.h"

#include <grabar/draw.h>

enum { SMALLEST_SIDE = 8, LARGEST_SIDE = 1024 };

/* Where a point shows, in the picture's coordinates, about which the screen is taken as flat. */
static bool locate(gr_vec3 *out, const gr_camera *camera, const gr_pose *pose, gr_vec3 inner)
{
    gr_vec2 pixel = {0, 0};
    bool shows = gr_camera_pixel(camera, gr_pose_point(pose, inner), &pixel);
    *out = gr_v3(pixel.x + 0.5f, pixel.y + 0.5f, 0);
    return shows && gr_length(*out) < 1e6f;
}

static int side_for(gr_vec3 span)
{
    return (int)GR_CLAMP(1.3f * gr_length(span), SMALLEST_SIDE, LARGEST_SIDE);
}

/* The largest part of a picture that is `shape` times as wide as it is high. */
static gr_rect middle_of(const gr_image *picture, float shape)
{
    int width = (int)GR_CLAMP((float)picture->height * shape, 1, (float)picture->width);
    int height = (int)GR_CLAMP((float)width / (shape + 1e-9f), 1, (float)picture->height);
    return (gr_rect){(picture->width - width) / 2, (picture->height - height) / 2, width, height};
}

static gr_vec3 filtered(screen_filter filter, float level)
{
    static const driven_value heat = {
        .high = 255,
        .count = 6,
        .keys = {{10, 0, 60},
                 {30, 60, 220},
                 {0, 200, 160},
                 {250, 230, 30},
                 {240, 50, 30},
                 {255, 230, 240}},
    };
    if (filter == FILTER_HEAT)
        return gr_driven_at(&heat, &(gr_gadget_state){.shown = {level}});
    if (filter == FILTER_SEPIA)
        return gr_along(gr_v3(38, 18, 4), gr_v3(0.85f, 0.82f, 0.66f), level);
    return gr_v3(level, level, level);
}

static void apply_filter(gr_image *texture, screen_filter filter)
{
    uint8_t *p = texture->pixels, *end = p + gr_image_bytes(texture);
    if (filter == FILTER_NONE || filter == FILTER_NEGATIVE) {
        for (; filter == FILTER_NEGATIVE && p < end; p++)
            *p = 255 - *p;
        return;
    }
    gr_vec3 tones[256];
    for (int level = 0; level < 256; level++)
        tones[level] = filtered(filter, (float)level);
    for (; p < end; p += 3) {
        gr_vec3 tone = tones[(77 * p[0] + 150 * p[1] + 29 * p[2]) >> 8];
        p[0] = (uint8_t)tone.x;
        p[1] = (uint8_t)tone.y;
        p[2] = (uint8_t)tone.z;
    }
}

static int blend_in(gr_image *texture, const gr_image *picture, float share, gr_error *err)
{
    gr_image fitted;
    if (gr_image_new(&fitted, texture->width, texture->height, 3, err) < 0)
        return -1;
    int status = gr_image_resize(&fitted, picture, NULL, err), weight = (int)lroundf(256 * share);
    for (size_t i = 0, count = gr_image_bytes(texture); status == 0 && i < count; i++)
        texture->pixels[i] =
            (uint8_t)((texture->pixels[i] * (256 - weight) + fitted.pixels[i] * weight) >> 8);
    gr_image_free(&fitted);
    return status;
}

int gr_screen_draw(gr_image *texture, const gadget_part *part, const gr_pose *pose,
                   const gr_shot *shot, const gr_image *picture, gr_error *err)
{
    const gr_gadget_state *state = shot->state;
    gr_vec3 size = gr_driven_at(&part->size, state), centre, right, below, target;
    bool seen =
        locate(&centre, shot->camera, pose, gr_v3(0, 0, 0)) &&
        locate(&right, shot->camera, pose, gr_v3(size.x / 20, 0, 0)) &&
        locate(&below, shot->camera, pose, gr_v3(0, -size.y / 20, 0)) &&
        locate(&target, shot->camera, pose, gr_v3(0, 0, -gr_driven_at(&part->aim, state).x));
    gr_vec3 across = {0}, down = {0};
    if (seen) {
        across = gr_scale(gr_sub(right, centre), 20);
        down = gr_scale(gr_sub(below, centre), 20);
    }
    gr_image_free(texture);
    if (gr_image_new(texture, side_for(across), side_for(down), 3, err) < 0)
        return -1;
    const gr_image *source = part->shows == SHOWS_PHOTO ? shot->photo : shot->scene;
    if (!seen || !source) {
        gr_draw_fill(texture, (gr_rect){0, 0, texture->width, texture->height},
                     (gr_color){16, 16, 20, 255});
    } else if (part->shows == SHOWS_PHOTO) {
        gr_rect middle = middle_of(source, size.x / (size.y + 1e-9f));
        if (gr_image_resize(texture, source, &middle, err) < 0)
            return -1;
    } else {
        float zoom = gr_driven_at(&part->zoom, state).x;
        gr_vec3 corner = gr_along(target, gr_add(across, down), -0.5f / zoom);
        across = gr_scale(across, 1 / (zoom * (float)texture->width));
        down = gr_scale(down, 1 / (zoom * (float)texture->height));
        gr_image_warp(
            texture, source,
            &(gr_warp){{across.x, down.x, corner.x, across.y, down.y, corner.y}, .reflect = true});
    }
    float share = gr_driven_at(&part->blend, state).x;
    if (picture && share > 0 && blend_in(texture, picture, share, err) < 0)
        return -1;
    apply_filter(texture, (screen_filter)gr_driven_choice(&part->filter, state));
    return 0;
}
