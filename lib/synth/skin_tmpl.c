/* Shading skin. Light, shadow and colour are worked out at the vertices, which are a few pixels
 * apart; nails, creases and grain are added at each pixel. */
#include "look.h"
#include "render/shading.h"

/* A vertex and its marks are each read as this many floats. */
enum { FLOATS = 12 };
_Static_assert(sizeof(skin_marks) == FLOATS * sizeof(float),
               "marks are loaded four floats at a time");

/* From the middle knuckle, with room for the edge of a shadow. */
#define HAND_REACH 0.14f

/* The varyings. */
enum { LIGHT = 0, SHINE = 3, NAIL, CREASE_OFFSET, CREASE, WRINKLES, GRAIN_U, GRAIN_V, GRAIN_DEPTH };

typedef struct {
    vf key, ambient; /* the shares of each that arrive */
} exposure;

/* From each point to the place on the bone's axis that `nearest` picks out. */
INLINE vf3 way_to_bone(const shadow_capsule *bone, gr_vec3 nearest, vf3 point)
{
    vf3 base = vf3_sub(vf3_splat(bone->base), point);
    return vf3_along(base, vf3_splat(bone->span), vf_saturate(vf3_dot(base, vf3_splat(nearest))));
}

/* The bones shade the skin as capsules. Here and below, two short loops run faster than one long
 * chain of dependent steps. Ambient occlusion comes from the size of each bone's nearest ball. */
INLINE vf ambient_share(const shadow_capsule *bones, int count, vf3 point, vf3 normal)
{
    vf distance2[GR_HAND_JOINTS], height[GR_HAND_JOINTS], open = vf_splat(1);
    for (int i = 0; i < count; i++) {
        const shadow_capsule *bone = &bones[i];
        vf3 way = way_to_bone(bone, bone->nearest_to_point, point);
        distance2[i] = vf3_dot(way, way);
        height[i] = vf3_dot(way, normal) * bone->inverse_radius;
    }
    for (int i = 0; i < count; i++) {
        vf size = vf_min(bones[i].radius * rough_rsqrt(distance2[i]), vf_splat(1));
        open *= 1 - vf_saturate(height[i] * size + 0.15f) * (size * (0.25f + 0.7f * size));
    }
    return open;
}

/* A soft shadow comes from how near the ray to the lamp passes to each bone. */
INLINE vf key_share(const skin_scene *scene, const shadow_capsule *bones, int count, vf3 point)
{
    vf3 lamp = vf3_splat(scene->lighting->key_direction);
    vf reach[GR_HAND_JOINTS], miss2[GR_HAND_JOINTS], open = vf_splat(1);
    for (int i = 0; i < count; i++) {
        vf3 way = way_to_bone(&bones[i], bones[i].nearest_to_ray, point);
        reach[i] = vf3_dot(way, lamp);
        miss2[i] = vf_abs(vf3_dot(way, way) - reach[i] * reach[i]);
    }
    for (int i = 0; i < count; i++) {
        const shadow_capsule *bone = &bones[i];
        vf blur = 1 / (0.002f + scene->softness * vf_abs(reach[i]));
        vf hidden = vf_saturate(0.45f - (miss2[i] * rough_rsqrt(miss2[i]) - bone->radius) * blur);
        open *= 1 - hidden * vf_saturate(reach[i] * bone->inverse_radius - 0.4f);
    }
    return open;
}

/* Light wraps past the terminator under the skin, and red goes furthest. */
INLINE vf3 wrapped(vf cosine, float scatter)
{
    float red = 0.1f + 0.3f * scatter, green = 0.1f + 0.15f * scatter,
          blue = 0.1f + 0.12f * scatter;
    return (vf3){vf_positive(cosine + red) * (1 / (1 + red)),
                 vf_positive(cosine + green) * (1 / (1 + green)),
                 vf_positive(cosine + blue) * (1 / (1 + blue))};
}

/* Shade on skin is lit by the skin round it, and so is redder. */
INLINE vf3 reddened(vf share, float scatter)
{
    vf bounce = share * (1 - share) * scatter;
    return (vf3){share + 0.55f * bounce + 0.06f * (1 - share),
                 share + 0.12f * bounce + 0.02f * (1 - share), share + 0.015f * (1 - share)};
}

INLINE vf3 incoming_light(const skin_scene *scene, vf3 normal, exposure open)
{
    const gr_lighting *lighting = scene->lighting;
    float scatter = scene->look->scatter;
    vf3 key = wrapped(vf3_dot(normal, vf3_splat(lighting->key_direction)), scatter);
    vf3 fill = wrapped(vf3_dot(normal, vf3_splat(lighting->fill_direction)), scatter);
    vf one = vf_splat(1);
    vf3 soft =
        vf3_along(ambient_light(lighting, normal), vf3_mul(fill, vf3_splat(lighting->fill)), one);
    key = vf3_mul(vf3_mul(key, vf3_splat(lighting->key)), reddened(open.key, scatter));
    return vf3_along(vf3_mul(soft, reddened(open.ambient, scatter)), key,
                     0.6f + 0.4f * open.ambient);
}

INLINE vf3 tinted(vf3 color, gr_vec3 tint, vf share)
{
    return vf3_mul(color, vf3_mix(vf3_splat(gr_v3(1, 1, 1)), vf3_splat(tint), share));
}

#define MARK(field) marks[FIELD(skin_marks, field)]

INLINE vf3 skin_color(const skin_look *look, const vf *marks)
{
    vf3 color = vf3_mix(vf3_splat(look->back), vf3_splat(look->palm), MARK(palm));
    color = tinted(color, look->knuckle_tint, MARK(knuckle));
    color = tinted(color, look->flush_tint, MARK(flush));
    color = tinted(color, look->vein_tint, MARK(vein));
    vf blotch = {0};
    for (int i = 0; i < BLOTCH_FIELDS; i++)
        blotch += look->blotches[i] * marks[FIELD(skin_marks, blotches) + i];
    return vf3_mul(color, (vf3){1 + 0.45f * blotch, 1 + blotch, 1 + blotch});
}

INLINE exposure exposure_at(const skin_scene *scene, vf3 point, vf3 normal)
{
    exposure open = {vf_splat(1), vf_splat(1)};
    vf3 above = vf3_along(point, normal, vf_splat(0.001f));
    vf3 lamp = vf3_splat(scene->lighting->key_direction);
    bool faces_lamp = vi_any(vf3_dot(normal, lamp) > -0.5f);
    for (int hand = 0; hand < scene->hand_count; hand++) {
        /* Up the arm, the hand hides no sky, and seldom the lamp. The forearm is the first bone. */
        const shadow_capsule *bones = scene->capsules[hand];
        vf3 way = vf3_sub(vf3_splat(bones[bone_of(MIDDLE, 1)].base), above);
        vf distance2 = vf3_dot(way, way), reach = vf_positive(vf3_dot(way, lamp));
        bool near = vi_any(distance2 < HAND_REACH * HAND_REACH);
        bool in_line = vi_any(distance2 - reach * reach < HAND_REACH * HAND_REACH);
        open.ambient *= ambient_share(bones, near ? GR_HAND_JOINTS : 1, above, normal);
        if (faces_lamp)
            open.key *= key_share(scene, bones, in_line ? GR_HAND_JOINTS : 1, above);
    }
    open.ambient *= 1 - scene->look->hollows * vf_saturate(0.85f - open.ambient);
    return open;
}

/* A camera's curve: bright skin pales towards white, where it would clip to orange. */
INLINE vf shouldered(vf light)
{
    return 1.1f * light * rough_rsqrt(1 + 0.8f * light * light);
}

INLINE void light_vertices(const skin_scene *scene, const gr_vertex *vertices,
                           const skin_marks *first_marks, size_t stride, gr_varyings *out)
{
    const gr_lighting *lighting = scene->lighting;
    vf vertex[FLOATS], marks[FLOATS];
    load_records(vertex, FLOATS, vertices, sizeof *vertices);
    vf3 point = vf3_from(vertex), normal = vf3_from(vertex + FIELD(gr_vertex, normal));
    vf3 ray = vf3_unit(point);
    exposure open = {vf_splat(0.5f), vf_splat(0.5f)};
    if (vi_any(vf3_dot(normal, ray) < 0.45f)) /* else they all face away */
        open = exposure_at(scene, point, normal);
    load_records(marks, FLOATS, first_marks, stride);
    normal = vf3_along(normal, vf3_from(&MARK(blotches)), vf_splat(scene->look->lumps));
    normal = vf3_scale(normal, rough_rsqrt(vf3_dot(normal, normal)));
    vf3 color = vf3_mul(skin_color(scene->look, marks), vf3_from(vertex + FIELD(gr_vertex, color)));
    vf3 light = vf3_mul(vf3_mul(color, color), incoming_light(scene, normal, open));
    vf gain = vf3_dot(vf3_sub(point, vf3_splat(scene->centre)), vf3_splat(scene->falloff));
    light = vf3_scale(light, 1 + gain / (1 + 1.3f * vf_abs(gain)));
    /* Skin mirrors more of everything at a grazing angle. */
    vf grazing = vf_saturate(1 + vf3_dot(normal, ray));
    grazing = grazing * grazing * grazing;
    vf lit = open.key * vf_saturate(4 * vf3_dot(normal, vf3_splat(lighting->key_direction)));
    vf shine = highlight(normal, ray, lighting->key_direction, vf_splat(7)) * lit *
                   lighting->key.y * (1 + 2 * grazing) +
               ambient_light(lighting, normal).y * open.ambient * (0.1f + grazing);
    vf gloss = vertex[FIELD(gr_vertex, gloss)];
    vf values[GR_VARYINGS] = {shouldered(light.x),
                              shouldered(light.y),
                              shouldered(light.z),
                              shine * (scene->look->gloss + gloss),
                              MARK(nail),
                              MARK(crease_offset),
                              MARK(crease),
                              MARK(wrinkles),
                              vertex[FIELD(gr_vertex, u)],
                              vertex[FIELD(gr_vertex, v)],
                              scene->look->grain * vf_saturate(1 - 8 * gloss)};
    store_records(out, sizeof *out, values, GR_VARYINGS);
}

void ISA(gr_light_skin)(const skin_scene *scene, const gr_vertex *vertices, const skin_marks *marks,
                        size_t count, gr_varyings *out)
{
    static const skin_marks unmarked = {.nail = 1};
    for (size_t next = 0; next < count; next += LANES) {
        size_t i = GR_MIN(next, count - LANES);
        light_vertices(scene, vertices + i, marks ? marks + i : &unmarked,
                       marks ? sizeof *marks : 0, out + i);
    }
}

/* About -0.5 to 0.5. */
INLINE vf grain_at(const pattern_set *patterns, vf u, vf v)
{
    vi at = (vf_round_down(u * TILE) & (TILE - 1)) +
            (vf_round_down(v * TILE) & (TILE - 1)) * TILE_STRIDE;
    const uint8_t *tile = (const uint8_t *)patterns->tiles[GRAIN];
    vi bytes = {0};
    UNROLL
    for (int i = 0; i < LANES; i++)
        bytes[i] = tile[at[i]];
    return __builtin_convertvector(bytes - 128, vf) * (1.0f / 128);
}

INLINE vf3 shade(const skin_scene *scene, const gr_varyings *fragments)
{
    vf in[GR_VARYINGS];
    load_records(in, GR_VARYINGS, fragments, sizeof *fragments);
    const skin_look *look = scene->look;
    vf grain = grain_at(scene->patterns, in[GRAIN_U], in[GRAIN_V]);
    vf nail = in[NAIL], offset = in[CREASE_OFFSET] + 0.7f * grain;
    vf on_nail = vf_saturate(-7 * nail), rim = vf_saturate(1 - 6 * vf_abs(nail - 0.04f));
    vf valley = in[CREASE] / (1 + 0.2f * offset * offset);
    vf crease = look->line * in[CREASE] / (1 + 1.3f * offset * offset) + look->fold * valley;
    vf ridges = vf_saturate(1 - 4 * vf_abs(vf_fraction(offset * 0.4f) - 0.5f));
    vf lines = vf_saturate(crease + look->wrinkles * ridges * in[WRINKLES] + look->nail_rim * rim);
    vf3 tint = tinted(tinted(vf3_splat(gr_v3(1, 1, 1)), look->crease_tint, lines), look->nail_tint,
                      on_nail);
    grain *= 1 - on_nail;
    vf3 light = vf3_scale(vf3_mul(vf3_from(in + LIGHT), vf3_mul(tint, tint)),
                          1 + grain * in[GRAIN_DEPTH] + look->pillow * valley * offset);
    vf shine = in[SHINE] * (1 + 0.8f * grain + on_nail) * (1 - lines);
    return vf3_along(light, vf3_splat(gr_v3(1, 1, 1)), shine);
}

void ISA(gr_shade_skin)(const void *context, const gr_varyings *fragments, int count,
                        uint32_t *colors)
{
    for (int i = 0; i < count; i += LANES)
        store_colors(colors + i, shade(context, fragments + i));
}
