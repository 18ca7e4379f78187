/* Following one ray through the street. Colours depend on the point alone, so flow can be found. */
#include "street_block.h"

#include "base/vec.h"
#include "blend.h"

#define HORIZON 1000.0f

static const gr_vec3 SUN = {-0.48f, -0.72f, -0.5f};

/* From -1 to 1. With a frequency that is a multiple of 1/4, it repeats with the block. */
static float noise_at(const street_block *block, gr_vec3 point, float frequency)
{
    enum { LAST = NOISE_SIDE - 1 };
    const float scaled[] = {point.x * frequency, point.y * frequency, point.z * frequency};
    int cell[3];
    float share[3], rows[4];
    UNROLL
    for (int i = 0; i < 3; i++) {
        cell[i] = (int)scaled[i] - (scaled[i] < 0);
        share[i] = scaled[i] - (float)cell[i];
    }
    UNROLL
    for (int i = 0; i < 4; i++) {
        const int8_t *row = block->noise[(cell[2] + i / 2) & LAST][(cell[1] + i % 2) & LAST];
        rows[i] = mix(row[cell[0] & LAST], row[(cell[0] + 1) & LAST], share[0]);
    }
    return mix(mix(rows[0], rows[1], share[1]), mix(rows[2], rows[3], share[1]), share[2]) / 127;
}

/* A factor near 1. Detail finer than `blur` metres fades, since it would flicker. */
static float mottle(const street_block *block, gr_vec3 point, float blur, float strength)
{
    static const float frequencies[] = {0.5f, 1.75f, 6, 20};
    float sum = 0;
    for (size_t i = 0; i < GR_COUNT(frequencies) && frequencies[i] * blur < 0.7f; i++)
        sum += noise_at(block, point, frequencies[i]) * ramp(0.7f, 0.3f, frequencies[i] * blur);
    return 1 + strength * sum;
}

/* 1 within the middle `width` of each period and 0 outside it, averaged over `blur`. */
static float stripe(float x, float period, float width, float blur)
{
    float off_centre = fabsf(x - period * (floorf(x / period) + 0.5f));
    float sharp = ramp(width / 2 + blur, width / 2 - blur, off_centre);
    return mix(sharp, width / period, ramp(period / 6, period / 2, blur));
}

static bool is_hole(const street_block *block, street_surface surface, gr_vec3 point)
{
    if (surface == LEAVES)
        return noise_at(block, point, 3.25f) + 0.6f * noise_at(block, point, 1.25f) < 0.17f;
    return surface == BARS && point.y > -1.08f && stripe(point.z, 0.5f, 0.3f, 1e-4f) > 0.5f;
}

/* The ranges at which the ray enters and leaves; false if it misses. */
static bool cross(const street_sight *sight, gr_vec3 ray, gr_vec3 inverse, float ranges[2])
{
    gr_vec3 half = sight->thing->half, offset = sight->offset;
    if (!sight->thing->round) {
        gr_vec3 a = gr_mul(gr_sub(offset, half), inverse),
                b = gr_mul(gr_add(offset, half), inverse);
        gr_vec3 in = gr_lowest(a, b), out = gr_highest(a, b);
        ranges[0] = GR_MAX(GR_MAX(in.x, in.y), in.z);
        ranges[1] = GR_MIN(GR_MIN(out.x, out.y), out.z);
        return ranges[0] < ranges[1];
    }
    gr_vec3 squeeze = gr_v3(1 / half.x, 1 / half.y, 1 / half.z);
    gr_vec3 way = gr_mul(ray, squeeze), centre = gr_mul(offset, squeeze);
    float slowness = 1 / gr_dot(way, way), middle = gr_dot(way, centre) * slowness;
    gr_vec3 miss = gr_along(centre, way, -middle);
    float inside = 1 - gr_dot(miss, miss);
    if (inside <= 0)
        return false;
    ranges[0] = middle - sqrtf(inside * slowness);
    ranges[1] = middle + sqrtf(inside * slowness);
    return true;
}

static gr_vec3 normal_at(const street_thing *thing, gr_vec3 from_centre)
{
    gr_vec3 squeeze = gr_v3(1 / thing->half.x, 1 / thing->half.y, 1 / thing->half.z);
    gr_vec3 p = gr_mul(from_centre, squeeze);
    if (thing->round)
        return gr_unit(gr_mul(p, squeeze));
    float x = fabsf(p.x), y = fabsf(p.y), z = fabsf(p.z);
    return gr_unit(x > y && x > z ? gr_v3(p.x, 0, 0) : y > z ? gr_v3(0, p.y, 0) : gr_v3(0, 0, p.z));
}

/* The metres of a surface that a pixel spans. */
static float footprint(const street_view *view, gr_vec3 ray, float range, gr_vec3 normal)
{
    return range * view->pixel_angle / sqrtf(fabsf(gr_dot(ray, normal)) + 0.003f);
}

static gr_vec3 shade_thing(const street_view *view, const street_sight *sight, gr_vec3 ray,
                           float range)
{
    const street_thing *thing = sight->thing;
    gr_vec3 point = gr_along(view->eye, ray, range), color = thing->color;
    gr_vec3 inner = gr_sub(gr_scale(ray, range), sight->offset), normal = normal_at(thing, inner);
    float blur = footprint(view, ray, range, normal);
    if (thing->surface == GLAZED) {
        float along = normal.x != 0 ? inner.z : inner.x;
        float window = stripe(along, 2.6f, 1.2f, blur) * stripe(point.y, 3.2f, 1.6f, blur);
        color = gr_mix(color, gr_v3(0.2f, 0.26f, 0.33f), window);
    }
    float light = 0.82f + 0.25f * gr_dot(normal, SUN);
    float strength = thing->surface == LEAVES ? 0.35f : 0.15f;
    return gr_scale(color, light * mottle(view->block, point, blur, strength));
}

static street_hit shade_ground(const street_view *view, gr_vec3 ray, float range)
{
    gr_vec3 point = gr_along(view->eye, ray, range);
    point.y = 0;
    float blur = footprint(view, ray, range, gr_v3(0, 1, 0)), aside = fabsf(point.x);
    float line = ramp(0.08f + blur, 0.08f - blur, aside) * stripe(point.z, 8, 3, blur);
    float slab = stripe(point.x, 1, 0.9f, blur) * stripe(point.z, 1, 0.9f, blur);
    gr_vec3 color = gr_mix(grey(0.36f + 0.5f * line),
                           gr_scale(gr_v3(0.62f, 0.59f, 0.54f), 0.75f + 0.25f * slab),
                           ramp(KERB - blur, KERB + blur, aside));
    return (street_hit){range, HIT_GROUND, aside < KERB ? GR_CAMVID_ROAD : GR_CAMVID_PAVEMENT,
                        gr_scale(color, mottle(view->block, point, blur, 0.16f))};
}

static street_hit shade_sky(const street_view *view, gr_vec3 ray)
{
    gr_vec3 blue = gr_mix(gr_v3(0.74f, 0.82f, 0.92f), gr_v3(0.36f, 0.55f, 0.86f), fabsf(ray.y));
    float cloud = mottle(view->block, gr_mul(ray, gr_v3(2, 5, 2)), 5 * view->pixel_angle, 0.5f);
    return (street_hit){INFINITY, HIT_SKY, GR_CAMVID_SKY,
                        gr_mix(blue, grey(0.95f), 0.8f * ramp(0.9f, 1.7f, cloud))};
}

street_hit gr_street_trace(const street_view *view, gr_vec3 ray)
{
    const gr_vec3 inverse = {1 / (ray.x + 1e-20f), 1 / (ray.y + 1e-20f), 1 / (ray.z + 1e-20f)};
    float ground = ray.y > 0 ? -view->eye.y * inverse.y : INFINITY, range = GR_MIN(ground, HORIZON);
    const street_sight *met = NULL;
    for (int i = 0; i < view->count && view->sights[i]->nearest < range; i++) {
        const street_sight *sight = view->sights[i];
        float ranges[2];
        if (!cross(sight, ray, inverse, ranges))
            continue;
        for (int side = 0; side < 2; side++)
            if (ranges[side] > 0 && ranges[side] < range &&
                !is_hole(view->block, sight->thing->surface,
                         gr_along(view->eye, ray, ranges[side]))) {
                range = ranges[side];
                met = sight;
            }
    }
    street_hit hit = met ? (street_hit){range, (int)(met->thing - view->block->things),
                                        met->thing->class_id, shade_thing(view, met, ray, range)}
                     : ground < HORIZON ? shade_ground(view, ray, range)
                                        : shade_sky(view, ray);
    hit.color = gr_scale(gr_lowest(gr_highest(hit.color, grey(0)), grey(1)), 255);
    return hit;
}
