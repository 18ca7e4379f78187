/* Procedural backdrops and prints: shaded, patterned shapes, large ones first. */
#include "blend.h"
#include "look.h"
#include "render/shading.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    float x, y, half_length, half_width, cosine, sine;
    bool round;
    gr_vec3 color;
    float slope_x, slope_y, sharpness; /* brightness, and coverage at the edge, per pixel */
    const uint8_t (*tile)[TILE_STRIDE];
    float contrast;
    float bulge; /* how much darker an ellipse is at its rim */
    int shear;   /* of the tile, in 256ths */
} shape;

typedef uint8_t lane_bytes __attribute__((vector_size(LANES)));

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

/* About how many pixels a point in the shape's own axes is from its edge. */
INLINE vf inside_by(const shape *s, vf along, vf across)
{
    if (!s->round)
        return -vf_max(vf_abs(along) - s->half_length, vf_abs(across) - s->half_width);
    along *= 1 / s->half_length;
    across *= 1 / s->half_width;
    return (1 - along * along - across * across) * (0.25f * (s->half_length + s->half_width));
}

INLINE vi to_byte(vf level)
{
    return __builtin_convertvector(vf_min(level, vf_splat(255)) + 0.4f, vi);
}

/* Blends the shape into a row of pixels that is padded to whole vectors. */
static void fill_span(uint32_t *pixels, const shape *s, int row, float left, float right)
{
    vf3 color = vf3_splat(gr_scale(s->color, 255));
    float brightness = 1 + s->slope_y * ((float)row - s->y) - s->slope_x * s->x;
    float length_bulge = s->bulge / (s->half_length * s->half_length),
          width_bulge = s->bulge / (s->half_width * s->half_width);
    int shift = row * s->shear / 256;
    for (int at = (int)left / LANES * LANES; (float)at < right; at += LANES) {
        vf x = __builtin_convertvector(vi_lanes() + at, vf) + 0.5f;
        vf along = (x - s->x) * s->cosine + ((float)row - s->y) * s->sine;
        vf across = ((float)row - s->y) * s->cosine - (x - s->x) * s->sine;
        vf cover = vf_saturate(inside_by(s, along, across) * s->sharpness);
        lane_bytes texels;
        memcpy(&texels, &s->tile[row % TILE][(at + shift) & (TILE - 1)], sizeof texels);
        vf pattern = __builtin_convertvector(__builtin_convertvector(texels, vi) - 128, vf);
        vf outwards = along * along * length_bulge + across * across * width_bulge;
        vf level =
            vf_positive((brightness + s->slope_x * x - outwards) * (1 + s->contrast * pattern));
        vi under;
        memcpy(&under, pixels + at, sizeof under);
        vf3 mixed = vf3_mix(unpack_bytes(under), vf3_scale(color, level), cover);
        vi packed = to_byte(mixed.x) | to_byte(mixed.y) << 8 | to_byte(mixed.z) << 16;
        memcpy(pixels + at, &packed, sizeof packed);
    }
}

static void draw_shape(uint32_t *pixels, int width, int height, const shape *s)
{
    float reach = fabsf(s->sine) * s->half_length + fabsf(s->cosine) * s->half_width;
    int bottom = GR_MIN((int)(s->y + reach), height - 1);
    for (int row = GR_MAX((int)(s->y - reach), 0); row <= bottom; row++) {
        float left = -s->x, right = (float)width - s->x - 0.01f;
        find_span(s, (float)row - s->y, &left, &right);
        if (left < right)
            fill_span(pixels + (size_t)row * (size_t)width, s, row, left + s->x, right + s->x);
    }
}

/* Rooms are full of parallel edges, so most shapes follow the picture's `grain`. */
static shape random_shape(const pattern_set *patterns, float size, float grain, gr_rng *rng)
{
    shape s = {.half_length = size * between(rng, 0.6f, 1.6f), .round = gr_rng_chance(rng, 0.25f)};
    s.half_width = 1 + size * between(rng, 0.02f, gr_rng_chance(rng, 0.4f) ? 0.2f : 1);
    float angle = gr_rng_chance(rng, 0.65f) ? grain + GR_PI / 2 * (float)gr_rng_below(rng, 2)
                                            : between(rng, 0, GR_PI);
    s.cosine = cosf(angle) + 1e-6f;
    s.sine = sinf(angle) + 1e-6f;
    s.slope_x = jitter(rng, 0.4f / size);
    s.slope_y = jitter(rng, 0.4f / size);
    s.tile = patterns->tiles[gr_rng_below(rng, PATTERNS)];
    s.contrast = between(rng, 0, gr_rng_chance(rng, 0.7f) ? 0.07f : 0.5f) / 128;
    s.sharpness = gr_rng_chance(rng, 0.75f) ? 1 : between(rng, 2, 12) / size;
    s.shear = (int)jitter(rng, 400);
    s.bulge = gr_rng_chance(rng, 0.3f) ? between(rng, 0, 0.3f) : 0;
    return s;
}

/* Pale wood and cardboard come nearest to skin. */
static void make_desk(shape *s, const pattern_set *patterns, gr_vec3 skin, gr_rng *rng)
{
    float choice = between(rng, 0, 1);
    if (choice < 0.3f) {
        s->color = gr_mix(s->color, grey(between(rng, 0.5f, 1)), 0.8f);
        s->contrast /= 4;
        return;
    }
    gr_vec3 wood =
        gr_mix(gr_v3(0.86f, 0.74f, 0.58f), gr_v3(0.48f, 0.3f, 0.17f), between(rng, 0, 1));
    s->color = gr_mix(wood, skin, between(rng, 0, 0.8f));
    s->tile = patterns->tiles[choice < 0.65f ? WOOD : choice < 0.8f ? STREAKS : GRAIN];
    s->contrast = between(rng, 0.02f, choice < 0.8f ? 0.2f : 0.06f) / 128;
}

enum { SHIRT, HAIR, SKIN, LIPS, EYE };

/* Ellipses, back to front, in half-widths of the head. One off the middle has a twin. */
static const struct {
    int paint;
    float x, y, half_width, half_height, level, bulge, blur;
} figure[] = {
    {SHIRT, 0, 4.6f, 3, 3, 1, 0.3f, 0},
    {HAIR, 0, -0.35f, 1.15f, 1.25f, 1, 0.3f, 0.1f},
    {SKIN, 0, 1.4f, 0.62f, 0.85f, 0.8f, 0.2f, 0},
    {SKIN, 0.98f, 0.1f, 0.16f, 0.3f, 0.9f, 0.2f, 0},
    {SKIN, 0, 0.1f, 0.97f, 1.3f, 1.08f, 0.3f, 0},
    {HAIR, 0, -1.05f, 0.85f, 0.42f, 1, 0.2f, 0.1f},
    {SKIN, 0.4f, -0.1f, 0.36f, 0.26f, 0.78f, 0, 0.25f},
    {HAIR, 0.42f, -0.32f, 0.27f, 0.06f, 1, 0, 0.1f},
    {EYE, 0.4f, -0.08f, 0.18f, 0.07f, 0.65f, 0.4f, 0},
    {EYE, 0.4f, -0.09f, 0.08f, 0.08f, 0.13f, 0, 0},
    {SKIN, 0, 0.42f, 0.26f, 0.13f, 0.65f, 0, 0.1f},
    {SKIN, 0, 0.15f, 0.17f, 0.32f, 1.12f, 0.25f, 0.06f},
    {LIPS, 0, 0.8f, 0.36f, 0.12f, 1, 0, 0.06f},
    {LIPS, 0, 0.79f, 0.33f, 0.03f, 0.5f, 0, 0},
};

static void draw_figure(uint32_t *pixels, int width, const gr_image *canvas,
                        const pattern_set *patterns, gr_vec3 skin, gr_rng *rng)
{
    float size = between(rng, 0.1f, 0.33f) * (float)GR_MIN(canvas->width, canvas->height);
    float x = between(rng, 0.1f, 0.9f) * (float)canvas->width;
    float y = between(rng, 0, 0.6f) * (float)canvas->height;
    float tilt = jitter(rng, 0.4f), turn = jitter(rng, 0.3f), slope = jitter(rng, 0.25f / size);
    gr_vec3 paints[] = {[SHIRT] = gr_random_color(rng),
                        [SKIN] = skin,
                        [LIPS] = gr_mul(skin, gr_v3(0.9f, 0.7f, 0.75f)),
                        [EYE] = grey(1)};
    paints[HAIR] = gr_scale(gr_v3(1, 0.8f, 0.6f), between(rng, 0.06f, 0.4f));
    for (size_t i = 0; i < GR_COUNT(figure); i++)
        for (int side = figure[i].x > 0 ? -1 : 1; side <= 1; side += 2) {
            bool on_face = figure[i].half_width < 0.5f && figure[i].x < 0.9f;
            float right = size * ((float)side * figure[i].x + (on_face ? turn : 0)),
                  down = size * figure[i].y;
            shape s = {x + right * cosf(tilt) - down * sinf(tilt),
                       y + right * sinf(tilt) + down * cosf(tilt),
                       size * figure[i].half_width,
                       size * figure[i].half_height,
                       cosf(tilt),
                       sinf(tilt),
                       .round = true,
                       .color = gr_scale(paints[figure[i].paint], figure[i].level),
                       .slope_x = slope,
                       .sharpness = 1 / (1 + size * figure[i].blur),
                       .tile = patterns->tiles[figure[i].paint == HAIR ? WOOD : CLOUD],
                       .contrast = (figure[i].paint > HAIR ? 0.05f : 0.25f) / 128,
                       .bulge = figure[i].bulge};
            draw_shape(pixels, width, canvas->height, &s);
        }
}

int ISA(gr_draw_clutter)(gr_image *canvas, const pattern_set *patterns, const clutter_plan *plan,
                         gr_rng *rng, gr_error *err)
{
    int width = GR_ROUND_UP(canvas->width, LANES);
    uint32_t *pixels = gr_alloc((size_t)width * (size_t)canvas->height, sizeof *pixels, err);
    if (!pixels)
        return -1;
    float side = (float)GR_MAX(canvas->width, canvas->height), grain = jitter(rng, 0.8f);
    /* Rooms have a few colours, and are seldom gaudy. */
    gr_vec3 theme = gr_mix(gr_random_color(rng), grey(between(rng, 0.3f, 0.9f)), 0.6f);
    float drabness = between(rng, 0, 0.7f);
    for (int i = 0; i <= plan->shapes; i++) {
        shape s = random_shape(patterns,
                               side / (1 + powf((float)(plan->desk && i > 1 ? 4 * i : i), 0.75f)),
                               grain, rng);
        s.x = between(rng, 0, (float)canvas->width);
        s.y = between(rng, 0, (float)canvas->height);
        s.color =
            gr_rng_chance(rng, plan->skin_share)
                ? gr_random_skin_color(1 + i % GR_SKIN_TONES, rng)
                : gr_mix(gr_random_color(rng), gr_scale(theme, between(rng, 0.1f, 1.6f)), drabness);
        if (plan->desk && i < 2)
            make_desk(&s, patterns, plan->skin, rng);
        if (i == 0)
            s.half_length = s.half_width = 4 * side;
        draw_shape(pixels, width, canvas->height, &s);
    }
    if (plan->face)
        draw_figure(pixels, width, canvas, patterns, plan->skin, rng);
    for (int row = 0; row < canvas->height; row++)
        gr_image_convert(
            &(gr_image){canvas->width, 1, 3, gr_image_at(canvas, 0, row)},
            &(gr_image){canvas->width, 1, 4, (uint8_t *)(pixels + (size_t)row * (size_t)width)});
    free(pixels);
    return 0;
}
