/* Procedural backdrops and prints: shaded, patterned shapes, large ones first. */
#include "blend.h"
#include "look.h"

#include <stdlib.h>

typedef struct {
    float x, y, half_length, half_width, cosine, sine;
    bool round;
    gr_vec3 color;
    float slope_x, slope_y; /* brightness per pixel */
    const uint8_t (*tile)[TILE];
    int contrast, shear; /* in 256ths */
} shape;

/* Narrows [*left, *right] to where |at_zero + per_x * x| < half. */
static void clip_to_band(float at_zero, float per_x, float half, float *left, float *right)
{
    float a = (-half - at_zero) / per_x, b = (half - at_zero) / per_x;
    *left = GR_MAX(*left, GR_MIN(a, b));
    *right = GR_MIN(*right, GR_MAX(a, b));
}

/* Relative to the shape's centre. Leaves *left above *right if the row misses it. */
static void find_span(const shape *s, float y, float *left, float *right)
{
    if (!s->round) {
        clip_to_band(y * s->sine, s->cosine, s->half_length, left, right);
        clip_to_band(y * s->cosine, -s->sine, s->half_width, left, right);
        return;
    }
    gr_vec3 per_x = {s->cosine / s->half_length, -s->sine / s->half_width, 0};
    gr_vec3 start = {y * s->sine / s->half_length, y * s->cosine / s->half_width, 0};
    float a = gr_dot(per_x, per_x), b = gr_dot(per_x, start), c = gr_dot(start, start) - 1;
    if (b * b > a * c)
        clip_to_band(b, a, sqrtf(b * b - a * c), left, right);
    else
        *left = *right + 1;
}

/* Each plane of the canvas holds one channel, so that a span is one plain loop. */
static void fill_span(uint8_t *restrict red, uint8_t *restrict green, uint8_t *restrict blue,
                      const uint8_t *restrict texels, int count, const shape *s, float brightness)
{
    gr_vec3 color = gr_scale(s->color, 255);
    float contrast = (float)s->contrast / (256 * 128), slope = s->slope_x;
    for (int i = 0; i < count; i++) {
        float level = (brightness + slope * (float)i) * (1 + contrast * (float)(texels[i] - 128));
        level = GR_MAX(level, 0.0f);
        red[i] = (uint8_t)(int)GR_MIN(color.x * level, 255.0f);
        green[i] = (uint8_t)(int)GR_MIN(color.y * level, 255.0f);
        blue[i] = (uint8_t)(int)GR_MIN(color.z * level, 255.0f);
    }
}

static void draw_shape(uint8_t *planes, int width, int height, const shape *s)
{
    size_t area = (size_t)width * (size_t)height;
    float reach = fabsf(s->sine) * s->half_length + fabsf(s->cosine) * s->half_width;
    int bottom = GR_MIN((int)(s->y + reach), height - 1);
    for (int row = GR_MAX((int)(s->y - reach), 0); row <= bottom; row++) {
        float y = (float)row - s->y, left = -s->x, right = (float)width - s->x;
        find_span(s, y, &left, &right);
        if (left >= right)
            continue;
        int end = GR_MIN((int)(right + s->x + 0.5f), width);
        for (int x = (int)(left + s->x + 0.5f), count; x < end; x += count) {
            int texel = (x + row * s->shear / 256) & (TILE - 1);
            count = GR_MIN(end - x, TILE - texel);
            uint8_t *at = planes + (size_t)row * (size_t)width + (size_t)x;
            fill_span(at, at + area, at + 2 * area, &s->tile[row % TILE][texel], count, s,
                      1 + s->slope_x * ((float)x - s->x) + s->slope_y * y);
        }
    }
}

/* Rooms are full of parallel edges, so most shapes follow the picture's `grain`. */
static shape random_shape(const pattern_set *patterns, float size, float grain, float skin_share,
                          gr_rng *rng)
{
    shape s = {.half_length = size * between(rng, 0.6f, 1.6f), .round = gr_rng_chance(rng, 0.25f)};
    s.half_width = 0.5f + size * between(rng, 0.02f, gr_rng_chance(rng, 0.4f) ? 0.2f : 1);
    float angle = gr_rng_chance(rng, 0.65f) ? grain + GR_PI / 2 * (float)gr_rng_below(rng, 2)
                                            : between(rng, 0, GR_PI);
    s.cosine = cosf(angle) + 1e-6f;
    s.sine = sinf(angle) + 1e-6f;
    s.color = gr_rng_chance(rng, skin_share) ? gr_random_skin_color(rng) : gr_random_color(rng);
    s.slope_x = jitter(rng, 0.4f / size);
    s.slope_y = jitter(rng, 0.4f / size);
    s.tile = patterns->tiles[gr_rng_below(rng, PATTERNS)];
    s.contrast = (int)between(rng, 0, gr_rng_chance(rng, 0.65f) ? 20 : 140);
    s.shear = (int)jitter(rng, 400);
    return s;
}

int gr_draw_clutter(gr_image *canvas, const pattern_set *patterns, int shapes, float skin_share,
                    gr_rng *rng, gr_error *err)
{
    size_t area = gr_image_area(canvas);
    uint8_t *planes = gr_alloc_aligned(area, 3, err);
    if (!planes)
        return -1;
    float side = (float)GR_MAX(canvas->width, canvas->height), grain = jitter(rng, 0.8f);
    for (int i = 0; i <= shapes; i++) {
        shape s = random_shape(patterns, side / (1 + powf((float)i, 0.7f)), grain, skin_share, rng);
        s.x = between(rng, 0, (float)canvas->width);
        s.y = between(rng, 0, (float)canvas->height);
        if (i == 0)
            s.half_length = s.half_width = 2 * side;
        draw_shape(planes, canvas->width, canvas->height, &s);
    }
    uint8_t *restrict pixels = canvas->pixels;
    for (size_t i = 0; i < area; i++)
        for (size_t channel = 0; channel < 3; channel++)
            pixels[3 * i + channel] = planes[channel * area + i];
    free(planes);
    return 0;
}
