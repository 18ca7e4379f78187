/* A sleeve: a folded tube round the arm, tucked in at its cuff. */
#include "blend.h"
#include "skin.h"

enum { RINGS = 44, SIDES = 20 };

typedef struct {
    float cuff, looseness, folds, phase, stripe;
} sleeve_cut;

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
                       .color = grey(shade * gap),
                       .u = 0.2f * angle,
                       .v = 4 * back};
}

int gr_sleeve_add(gr_mesh *posed, const hand_skeleton *hand, const gr_pose *view, gr_rng *rng,
                  gr_error *err)
{
    size_t vertices = (size_t)RINGS * (SIDES + 1);
    if (gr_mesh_reserve(posed, vertices, 2 * vertices, err) < 0)
        return -1;
    sleeve_cut cut = {.cuff = between(rng, 0.015f, gr_rng_chance(rng, 0.6f) ? 0.06f : 0.3f)};
    cut.looseness = between(rng, 0, 0.012f);
    cut.folds = between(rng, 0.0005f, 0.004f);
    cut.phase = between(rng, 0, 2 * GR_PI);
    cut.stripe = gr_rng_chance(rng, 0.2f) ? between(rng, 0.2f, 0.8f) : 0;
    for (int ring = 0; ring < RINGS; ring++) {
        float share = (float)GR_MAX(ring - 1, 0) / (RINGS - 2);
        float back = mix(cut.cuff, 0.72f, share * mix(0.35f, 1, share * share));
        float gap = ring == 0 ? 0.4f : ring == RINGS - 1 ? 0 : 1;
        for (int side = 0; side <= SIDES; side++) {
            gr_vertex vertex = cloth_at(hand, &cut, back, 2 * GR_PI * (float)side / SIDES, gap);
            vertex.position = gr_pose_point(view, vertex.position);
            vertex.normal = gr_pose_direction(view, vertex.normal);
            posed->vertices[posed->vertex_count++] = vertex;
        }
    }
    gr_mesh_join_sheet(posed, RINGS, SIDES + 1);
    return 0;
}
