/* Sleeves, watches and rings. */
#include "blend.h"
#include "look.h"
#include "solid.h"

enum { RINGS = 44, SIDES = 20 };

/* `back` is the distance from the wrist along the arm, and `gap` the share of the cloth's usual
 * distance from the skin. */
static gr_vertex cloth_at(const hand_skeleton *hand, const sleeve_cut *cut, float back, float angle,
                          float gap)
{
    const hand_bone *forearm = &hand->bones[FOREARM], *upper = &hand->bones[UPPER_ARM];
    float wave = 110 * back + 2.5f * sinf(angle + cut->phase + 25 * back) + sinf(3 * angle);
    float loose = ramp(0, 0.04f, back - cut->cuff), fold = cut->folds * loose;
    float room = 0.004f + cut->looseness * mix(0.4f, 1, loose) + fold * (1 + sinf(wave));
    float swell = ramp(0, 0.19f, back), girth = hand->shape.arm_girth;
    gr_vec3 outwards = {sinf(angle), 0, cosf(angle)};
    gr_vec3 radii = {mix(0.029f, 0.046f, swell) * girth + room, 0,
                     mix(0.021f, 0.046f, swell) * girth + room};
    gr_vec3 local = gr_scale(gr_mul(outwards, radii), gap);
    gr_vec3 normal =
        gr_unit(gr_v3(outwards.x, -130 * fold * cosf(wave) - 4 * (1 - gap), outwards.z));
    float bent = ramp(-0.04f, 0.04f, back - forearm->length);
    gr_vec3 low = gr_pose_point(&forearm->frame, gr_v3(local.x, back, local.z));
    gr_vec3 high = gr_pose_point(&upper->frame, gr_v3(local.x, back - forearm->length, local.z));
    float shade =
        (1 - cut->stripe * ramp(-0.3f, 0.3f, sinf(170 * back))) * (1 + 25 * fold * sinf(wave));
    return (gr_vertex){.position = gr_mix(low, high, bent),
                       .normal =
                           gr_pose_direction(bent < 0.5f ? &forearm->frame : &upper->frame, normal),
                       .color = gr_scale(cut->color, shade * gap),
                       .u = 0.2f * angle,
                       .v = 4 * back};
}

sleeve_cut gr_random_sleeve(gr_rng *rng)
{
    sleeve_cut cut = {.color = gr_random_color(rng)};
    if (gr_rng_chance(rng, 0.35f))
        cut.color = gr_scale(cut.color, between(rng, 0.2f, 0.6f));
    cut.cuff = between(rng, 0.015f, gr_rng_chance(rng, 0.6f) ? 0.06f : 0.3f);
    cut.looseness = between(rng, 0, 0.012f);
    cut.folds = between(rng, 0.0005f, 0.004f);
    cut.phase = between(rng, 0, 2 * GR_PI);
    cut.stripe = gr_rng_chance(rng, 0.2f) ? between(rng, 0.2f, 0.8f) : 0;
    return cut;
}

/* A folded tube round the arm, tucked in at its cuff. */
int gr_sleeve_make(gr_mesh *out, const hand_skeleton *hand, const sleeve_cut *cut, gr_error *err)
{
    size_t vertices = (size_t)RINGS * (SIDES + 1);
    gr_mesh_clear(out);
    out->closed = true;
    if (gr_mesh_reserve(out, vertices, 2 * vertices, err) < 0)
        return -1;
    for (int ring = 0; ring < RINGS; ring++) {
        float share = (float)GR_MAX(ring - 1, 0) / (RINGS - 2);
        float back = mix(cut->cuff, 0.72f, share * mix(0.35f, 1, share * share));
        float gap = ring == 0 ? 0.4f : ring == RINGS - 1 ? 0 : 1;
        for (int side = 0; side <= SIDES; side++)
            out->vertices[out->vertex_count++] =
                cloth_at(hand, cut, back, 2 * GR_PI * (float)side / SIDES, gap);
    }
    gr_mesh_join_sheet(out, RINGS, SIDES + 1);
    return 0;
}

static solid_paint silver_or_gold(gr_rng *rng)
{
    gr_vec3 color =
        gr_rng_chance(rng, 0.5f) ? gr_v3(0.9f, 0.9f, 0.92f) : gr_v3(0.95f, 0.78f, 0.42f);
    return (solid_paint){gr_scale(color, between(rng, 0.55f, 0.95f)), 0.9f, false};
}

static solid_paint strap(gr_rng *rng)
{
    if (gr_rng_chance(rng, 0.3f))
        return silver_or_gold(rng);
    gr_vec3 color = gr_random_color(rng);
    return (solid_paint){gr_scale(color, gr_rng_chance(rng, 0.6f) ? 0.25f : 1), 0.15f, false};
}

int gr_watch_make(gr_mesh *out, const hand_skeleton *hand, gr_rng *rng, gr_error *err)
{
    bool has_face = gr_rng_chance(rng, 0.65f);
    float girth = hand->shape.arm_girth, depth = 0.0225f * girth;
    float half_width = has_face ? between(rng, 0.006f, 0.011f) : between(rng, 0.0015f, 0.006f);
    gr_pose wrist = gr_pose_chain(hand->bones[FOREARM].frame,
                                  gr_pose_at(gr_v3(0, between(rng, 0.028f, 0.045f), 0)));
    solid watch = {0};
    gr_solid_box(&watch, wrist, gr_v3(0.031f * girth, half_width, depth), depth, strap(rng));
    if (has_face) {
        float radius = half_width + between(rng, 0.006f, 0.01f);
        float corner = gr_rng_chance(rng, 0.6f) ? radius : radius / 2;
        gr_pose face =
            gr_pose_aim(gr_along(wrist.origin, wrist.z, -depth - 0.002f), wrist.z, wrist.y);
        gr_solid_box(&watch, face, gr_v3(radius, 0.004f, radius), corner, strap(rng));
        solid_paint dial = {grey(gr_rng_chance(rng, 0.6f) ? 0.1f : 0.9f), 0.7f, false};
        gr_solid_box(&watch, face, gr_v3(0.8f * radius, 0.005f, 0.8f * radius), 0.8f * corner,
                     dial);
    }
    return gr_solid_mesh(out, &watch, err);
}

int gr_ring_make(gr_mesh *out, const hand_bone *phalanx, gr_rng *rng, gr_error *err)
{
    const float share = 0.66f;
    float radius = bone_radius(phalanx, share) + 0.0008f,
          half_width = between(rng, 0.0012f, 0.0035f);
    gr_pose pose = phalanx->frame;
    pose.origin = gr_along(bone_point(phalanx, share), pose.z, 0.0006f);
    solid ring = {0};
    gr_solid_box(&ring, pose, gr_v3(radius, half_width, radius), radius, silver_or_gold(rng));
    return gr_solid_mesh(out, &ring, err);
}
