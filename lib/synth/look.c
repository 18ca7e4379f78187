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

gr_vec3 gr_random_skin_color(gr_rng *rng)
{
    static const gr_vec3 tones[] = {{0.90f, 0.75f, 0.68f}, {0.85f, 0.68f, 0.59f},
                                    {0.79f, 0.61f, 0.50f}, {0.69f, 0.51f, 0.39f},
                                    {0.52f, 0.36f, 0.27f}, {0.29f, 0.20f, 0.16f}};
    size_t last = GR_COUNT(tones) - 1;
    float place = powf(between(rng, 0, 0.999f), 1.3f) * (float)last;
    gr_vec3 tone = gr_mix(tones[(int)place], tones[(int)place + 1], place - floorf(place));
    float pink = jitter(rng, 0.06f), pale = 0.015f + jitter(rng, 0.09f);
    return gr_mul(tone, gr_v3(1, 1 + pale - pink / 3, 1 + 1.3f * pale + pink));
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
    float exposure = expf(jitter(rng, 0.85f) - 0.32f) / seen;
    gr_vec3 balance = gr_scale(light_tint(rng, 0.36f), exposure);
    light.key = gr_scale(gr_mul(balance, light_tint(rng, 0.2f)), key);
    light.fill = gr_scale(gr_mul(balance, light_tint(rng, 0.4f)), fill);
    light.sky = gr_scale(gr_mul(balance, light_tint(rng, 0.15f)), sky);
    light.ground = gr_scale(gr_mul(balance, light_tint(rng, 0.3f)), ground);
    return light;
}

static gr_vec3 tint(gr_rng *rng, gr_vec3 full, float least)
{
    return gr_mix(grey(1), full, between(rng, least, 1));
}

skin_look gr_random_skin_look(gr_rng *rng)
{
    skin_look look = {.back = gr_random_skin_color(rng), .scatter = 1};
    float darkness = ramp(0.85f, 0.3f, look.back.x);
    look.palm = gr_mix(look.back, gr_v3(0.87f, 0.69f, 0.62f), between(rng, 0.4f, 0.7f));
    look.knuckle_tint = tint(rng, gr_mix(gr_v3(0.93f, 0.85f, 0.85f), grey(0.75f), darkness), 0.3f);
    look.flush_tint = tint(rng, gr_v3(0.99f, 0.86f, 0.88f), 0.2f);
    look.vein_tint = tint(rng, gr_v3(0.9f, 0.94f, 0.98f), 0);
    look.crease_tint = tint(rng, gr_v3(0.76f, 0.61f, 0.59f), 0.25f);
    gr_vec3 nail = gr_mix(look.back, gr_v3(0.88f, 0.69f, 0.67f), between(rng, 0.25f, 0.75f));
    if (gr_rng_chance(rng, 0.06f))
        nail = gr_random_color(rng);
    gr_vec3 under = gr_mul(look.back, look.flush_tint);
    look.nail_tint = gr_v3(nail.x / under.x, nail.y / under.y, nail.z / under.z);
    for (int i = 0; i < BLOTCH_FIELDS; i++)
        look.blotches[i] = between(rng, -0.028f, 0.028f);
    look.gloss = between(rng, 0.03f, 0.2f);
    look.grain = between(rng, 0.02f, gr_rng_chance(rng, 0.75f) ? 0.08f : 0.2f);
    return look;
}

skin_look gr_random_cloth_look(gr_rng *rng)
{
    skin_look look = {.back = gr_random_color(rng)};
    look.grain = between(rng, 0.05f, 0.7f);
    return look;
}
