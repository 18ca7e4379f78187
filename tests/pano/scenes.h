/* A painted world, and exact views of it as a wall or as a sphere. */
#ifndef GRABAR_TESTS_PANO_SCENES_H
#define GRABAR_TESTS_PANO_SCENES_H

#include <grabar/draw.h>
#include <grabar/pano.h>

#include "../sample/scratch.h"

enum { WORLD_WIDTH = 1536, WORLD_HEIGHT = 768, VIEW_WIDTH = 240, VIEW_HEIGHT = 180 };

#define FOCAL 240.0
#define DEGREE (M_PI / 180)

static const gr_homography SAME = {{1, 0, 0, 0, 1, 0, 0, 0, 1}};

static inline gr_image paint_world(uint64_t seed, int width, int height)
{
    gr_image world;
    gr_rng rng = gr_rng_make(seed, 0);
    OK(gr_image_new(&world, width, height, 3, &err) == 0);
    memset(world.pixels, 110, gr_image_bytes(&world));
    for (int i = 0; i < width * height / 200; i++) {
        gr_rect rect = {(int)gr_rng_below(&rng, width + 16) - 16,
                        (int)gr_rng_below(&rng, height + 16) - 16, 5 + (int)gr_rng_below(&rng, 20),
                        5 + (int)gr_rng_below(&rng, 20)};
        uint8_t grey = 30 + gr_rng_below(&rng, 130);
        gr_draw_fill(
            &world, rect,
            (gr_color){grey + gr_rng_below(&rng, 40), grey + gr_rng_below(&rng, 40), grey, 255});
    }
    OK(gr_image_blur(&world, 0.8f, &err) == 0);
    return world;
}

static inline gr_homography product(gr_homography outer, gr_homography inner)
{
    return gr_homography_chain(&outer, &inner);
}

static inline gr_homography shifted(double x, double y)
{
    return (gr_homography){{1, 0, x, 0, 1, y, 0, 0, 1}};
}

static inline gr_homography rolled(double degrees)
{
    double c = cos(degrees * DEGREE), s = sin(degrees * DEGREE);
    return (gr_homography){{c, -s, 0, s, c, 0, 0, 0, 1}};
}

static inline gr_homography centred(void)
{
    return shifted(-(VIEW_WIDTH - 1) / 2.0, -(VIEW_HEIGHT - 1) / 2.0);
}

/* From a view's pixels to the wall's, through `shape` about the view's middle. */
static inline gr_homography facing_wall(double x, double y, gr_homography shape)
{
    return product(shifted(x, y), product(shape, centred()));
}

/* From a view's pixels to rays; a positive pitch looks up. */
static inline gr_homography turned(double yaw, double pitch, double roll)
{
    double cy = cos(yaw * DEGREE), sy = sin(yaw * DEGREE);
    double cp = cos(pitch * DEGREE), sp = sin(pitch * DEGREE);
    gr_homography turn = product((gr_homography){{cy, 0, sy, 0, 1, 0, -sy, 0, cy}},
                                 (gr_homography){{1, 0, 0, 0, cp, -sp, 0, sp, cp}});
    return product(product(turn, rolled(roll)),
                   product((gr_homography){{1, 0, 0, 0, 1, 0, 0, 0, FOCAL}}, centred()));
}

static inline void apply(double out[3], const gr_homography *map, double x, double y, double z)
{
    for (int i = 0; i < 3; i++)
        out[i] = map->m[3 * i] * x + map->m[3 * i + 1] * y + map->m[3 * i + 2] * z;
}

/* Bilinear, repeating sideways; pixel centres are whole numbers. */
static inline void look_up(double rgb[3], const gr_image *picture, double x, double y)
{
    y = GR_CLAMP(y, 0, picture->height - 1.001);
    int left = (int)(x + picture->width), top = (int)y;
    double right = x + picture->width - left, down = y - top;
    const uint8_t *a = gr_image_at(picture, left % picture->width, top);
    const uint8_t *b = gr_image_at(picture, (left + 1) % picture->width, top);
    for (int c = 0, below = picture->width * picture->channels; c < 3; c++)
        rgb[c] = (a[c] * (1 - right) + b[c] * right) * (1 - down) +
                 (a[below + c] * (1 - right) + b[below + c] * right) * down;
}

static inline gr_image view_of(const gr_image *world, gr_homography map, bool sphere, double gain)
{
    gr_image view;
    OK(gr_image_new(&view, VIEW_WIDTH, VIEW_HEIGHT, 3, &err) == 0);
    for (int i = 0; i < VIEW_WIDTH * VIEW_HEIGHT; i++) {
        double p[3], rgb[3], radius = world->width / (2 * M_PI);
        int x = i % VIEW_WIDTH, y = i / VIEW_WIDTH;
        apply(p, &map, x, y, 1);
        if (sphere)
            look_up(rgb, world, atan2(p[0], p[2]) * radius,
                    asin(p[1] / sqrt(p[0] * p[0] + p[1] * p[1] + p[2] * p[2])) * radius +
                        world->height / 2.0);
        else
            look_up(rgb, world, p[0] / p[2], p[1] / p[2]);
        for (int c = 0; c < 3; c++)
            view.pixels[3 * i + c] = (uint8_t)(rgb[c] * gain + 0.5);
    }
    return view;
}

static inline double distance(gr_vec2 a, gr_vec2 b)
{
    return hypotf(a.x - b.x, a.y - b.y);
}

#define BELOW(value, limit)                                                    \
    do {                                                                       \
        double seen = (value);                                                 \
        if (!(seen < (limit)))                                                 \
            fail_msg("%s is %g, not below %g", #value, seen, (double)(limit)); \
    } while (0)

#endif
