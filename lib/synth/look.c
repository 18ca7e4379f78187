/* Random colours, lights and complexions. */
#include "look.h"

#include "blend.h"

gr_vec3 gr_random_color(gr_rng *rng)
{
    float hue = between(rng, 0, 2 * GR_PI), level = between(rng, 0.15f, 1);
    float saturation = between(rng, 0, gr_rng_chance(rng, 0.45f) ? 0.25f : 0.95f);
    gr_vec3 pure = {ramp(-0.6f, 0.6f, cosf(hue)), ramp(-0.6f, 0.6f, cosf(hue - 2 * GR_PI / 3)),
                    ramp(-0.6f, 0.6f, cosf(hue + 2 * GR_PI / 3))};
    return gr_scale(gr_mix(grey(1), pure, saturation), level);
}

gr_vec3 gr_random_skin_color(int tone, gr_rng *rng)
{
    static const gr_vec3 bounds[GR_SKIN_TONES + 1] = {
        {0.92f, 0.78f, 0.72f}, {0.87f, 0.70f, 0.62f}, {0.81f, 0.63f, 0.53f}, {0.73f, 0.55f, 0.43f},
        {0.61f, 0.44f, 0.33f}, {0.45f, 0.31f, 0.23f}, {0.26f, 0.18f, 0.15f}};
    gr_vec3 color = gr_mix(bounds[tone - 1], bounds[tone], between(rng, 0, 1));
    float pink = jitter(rng, 0.06f), pale = 0.015f + jitter(rng, 0.09f);
    return gr_mul(color, gr_v3(1, 1 + pale - pink / 3, 1 + 1.3f * pale + pink));
}

/* From warm to cool, with a little green or magenta. */
static gr_vec3 light_tint(gr_rng *rng, float reach)
{
    float warmth = jitter(rng, reach);
    return gr_v3(1 + 0.7f * warmth, 1 + jitter(rng, reach / 4), 1 - warmth);
}

static gr_vec3 direction_near(gr_rng *rng, gr_vec3 bias)
{
    return gr_unit(gr_add(gr_random_direction(rng), bias));
}

gr_lighting gr_random_lighting(gr_rng *rng)
{
    gr_lighting light = {.key_direction = direction_near(rng, gr_v3(0, -0.35f, -0.65f))};
    light.fill_direction = direction_near(rng, gr_v3(0, 0, -0.3f));
    light.up = direction_near(rng, gr_v3(0, -0.8f, -0.3f));
    float key = between(rng, 0.15f, gr_rng_chance(rng, 0.7f) ? 1.2f : 3);
    float fill = between(rng, 0, 0.45f), sky = between(rng, 0.3f, 0.9f);
    float ground = sky * between(rng, 0.1f, 0.7f);
    float seen = key * mix(0.2f, 0.8f, ramp(0.7f, -1, light.key_direction.z)) + 0.4f * fill +
                 0.45f * (sky + ground);
    float exposure = expf(jitter(rng, 1.1f) - 0.32f) / seen;
    gr_vec3 balance = gr_scale(light_tint(rng, 0.36f), exposure);
    light.key = gr_scale(gr_mul(balance, light_tint(rng, 0.2f)), key);
    light.fill = gr_scale(gr_mul(balance, light_tint(rng, 0.4f)), fill);
    light.sky = gr_scale(gr_mul(balance, light_tint(rng, 0.15f)), sky);
    light.ground = gr_scale(gr_mul(balance, light_tint(rng, 0.3f)), ground);
    return light;
}

gr_vec3 gr_lit_color(gr_vec3 color, const gr_lighting *lighting)
{
    gr_vec3 light = gr_along(gr_scale(gr_add(lighting->sky, lighting->ground), 0.45f),
                             gr_add(lighting->key, lighting->fill), 0.45f);
    return gr_mul(color, gr_v3(sqrtf(light.x), sqrtf(light.y), sqrtf(light.z)));
}

static gr_vec3 tint(gr_rng *rng, gr_vec3 full, float least)
{
    return gr_mix(grey(1), full, between(rng, least, 1));
}

/* Bare nails show the blood under them, and are as often darker than the finger as lighter. */
static gr_vec3 random_nail_tint(const skin_look *look, gr_rng *rng)
{
    gr_vec3 bed = gr_mix(gr_v3(0.78f, 0.55f, 0.57f), gr_v3(0.88f, 0.7f, 0.68f), between(rng, 0, 1));
    gr_vec3 under = gr_mul(look->back, look->flush_tint);
    gr_vec3 nail =
        gr_mix(under, bed, between(rng, 0.1f, mix(0.45f, 0.9f, ramp(0.4f, 0.8f, under.x))));
    if (gr_rng_chance(rng, 0.06f))
        nail = gr_random_color(rng);
    return gr_v3(nail.x / under.x, nail.y / under.y, nail.z / under.z);
}

skin_look gr_random_skin_look(int tone, gr_rng *rng)
{
    int any = 1 + (int)gr_rng_below(rng, GR_SKIN_TONES);
    skin_look look = {.tone = tone ? tone : any};
    look.back = gr_random_skin_color(look.tone, rng);
    float darkness = ramp(0.85f, 0.3f, look.back.x);
    look.palm = gr_mix(look.back, gr_v3(0.87f, 0.68f, 0.61f), between(rng, 0.35f, 0.7f));
    gr_vec3 knuckles = gr_mix(gr_v3(0.93f, 0.85f, 0.85f), grey(0.75f), darkness);
    if (gr_rng_chance(rng, 0.3f)) /* stretched pale over the bone */
        knuckles = gr_v3(1.05f, 1.09f, 1.07f);
    look.knuckle_tint = tint(rng, knuckles, 0.2f);
    look.flush_tint = tint(rng, gr_v3(0.98f, 0.83f, 0.86f), 0.1f);
    look.vein_tint = tint(rng, gr_v3(0.88f, 0.92f, 0.96f), 0);
    look.crease_tint = tint(rng, gr_v3(0.72f, 0.57f, 0.55f), 0.4f);
    look.nail_tint = random_nail_tint(&look, rng);
    for (int i = 0; i < BLOTCH_FIELDS; i++)
        look.blotches[i] = between(rng, -0.033f, 0.033f);
    look.gloss = between(rng, 0.02f, gr_rng_chance(rng, 0.8f) ? 0.14f : 0.28f);
    look.grain = between(rng, 0.02f, gr_rng_chance(rng, 0.8f) ? 0.07f : 0.2f);
    look.scatter = between(rng, 0.6f, 1.4f) * (1 - 0.4f * darkness);
    look.lumps = between(rng, 0.02f, 0.16f);
    look.hollows = between(rng, 0, 0.9f);
    look.line = between(rng, 0.1f, 0.7f);
    look.fold = between(rng, 0.05f, 0.45f);
    look.pillow = jitter(rng, 0.25f);
    look.wrinkles = between(rng, 0.05f, 0.5f);
    look.nail_rim = between(rng, 0.05f, 0.4f);
    return look;
}

skin_look gr_painted_look(skin_look look)
{
    const gr_vec3 white = grey(1);
    return (skin_look){white,
                       white,
                       white,
                       white,
                       white,
                       white,
                       white,
                       .gloss = look.gloss,
                       .grain = look.grain,
                       .scatter = look.scatter,
                       .hollows = look.hollows};
}

skin_look gr_random_cloth_look(gr_rng *rng)
{
    return (skin_look){.back = grey(1), .grain = between(rng, 0.05f, 0.7f)};
}
