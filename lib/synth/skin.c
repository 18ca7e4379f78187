/* Binding the skin to the bones, and moving it with them. */
#include "skin.h"

#include "blend.h"

#include <stdlib.h>

static float past_base(const hand_bone *bone, gr_vec3 point)
{
    return gr_dot(gr_sub(point, bone->frame.origin), bone->frame.y);
}

/* Shares out a weight among the palm's bones, softly by nearness. */
static void weigh_palm(float weights[BONES], const hand_skeleton *rest, gr_vec3 point, float weight)
{
    float shares[DIGITS], sum = 0;
    for (int digit = 0; digit < DIGITS; digit++) {
        const hand_bone *bone = &rest->bones[bone_of(digit, first_free_link(digit) - 1)];
        shares[digit] = expf(-bone_distance(bone, point) / 0.0045f);
        if (digit == THUMB)
            shares[digit] *= 1.5f * ramp(-0.015f, 0.02f, past_base(bone, point));
        sum += shares[digit];
    }
    for (int digit = 0; digit < DIGITS; digit++)
        weights[bone_of(digit, first_free_link(digit) - 1)] += weight * shares[digit] / sum;
}

/* Passes a weight out along a digit, joint by joint, and returns what stays with the palm. */
static float weigh_digit(float weights[BONES], const hand_skeleton *rest, int digit, gr_vec3 point,
                         float weight)
{
    int first = bone_of(digit, first_free_link(digit)), last = bone_of(digit, LINKS - 1);
    gr_vec3 local = gr_pose_inner(&rest->bones[first].frame, point);
    /* The skin of the palm reaches further along a finger than that of the knuckle does. */
    float reach = digit == THUMB ? 0.009f : mix(0.010f, 0.022f, ramp(-0.008f, 0.006f, local.z));
    float carried = weight * ramp(-0.008f, reach, local.y), kept = weight - carried;
    for (int bone = first; bone < last; bone++) {
        float passed = carried * ramp(-0.0055f, 0.0055f, past_base(&rest->bones[bone + 1], point));
        weights[bone] += carried - passed;
        carried = passed;
    }
    weights[last] += carried;
    return kept;
}

static void weigh_hand(float weights[BONES], const hand_skeleton *rest, gr_vec3 point, float weight)
{
    float distances[DIGITS], shares[DIGITS], sum = 0, palm = 0;
    float nearest = distances[gr_nearest_digit(rest, point, distances)];
    float softness = mix(0.003f, 0.0006f, ramp(0.095f, 0.118f, point.y + 0.3f * fabsf(point.x)));
    for (int digit = 0; digit < DIGITS; digit++)
        sum += shares[digit] = expf((nearest - distances[digit]) / softness);
    for (int digit = 0; digit < DIGITS; digit++) {
        float share = weight * shares[digit] / sum, near = ramp(0.013f, 0.003f, distances[digit]);
        palm += share * (1 - near) + weigh_digit(weights, rest, digit, point, share * near);
    }
    weigh_palm(weights, rest, point, palm);
}

static skin_binding bind(const hand_skeleton *rest, gr_vec3 point)
{
    float weights[BONES] = {0}, arm = ramp(0.02f, -0.022f, point.y), sum = 0;
    weights[UPPER_ARM] = ramp(-0.04f, 0.04f, past_base(&rest->bones[UPPER_ARM], point));
    weights[FOREARM] = arm - weights[UPPER_ARM];
    if (arm < 1)
        weigh_hand(weights, rest, point, 1 - arm);
    skin_binding binding = {0};
    for (int i = 0; i < INFLUENCES; i++) {
        int heaviest = 0;
        for (int bone = 1; bone < BONES; bone++)
            if (weights[bone] > weights[heaviest])
                heaviest = bone;
        binding.bones[i] = (uint8_t)heaviest;
        sum += binding.weights[i] = weights[heaviest] > 0.002f ? weights[heaviest] : 0;
        weights[heaviest] = 0;
    }
    for (int i = 0; i < INFLUENCES; i++)
        binding.weights[i] /= sum;
    return binding;
}

static gr_hand_region region_of(int bone)
{
    if (bone == FOREARM || bone == UPPER_ARM)
        return GR_ARM;
    int digit = (bone - 1) / LINKS, link = (bone - 1) % LINKS;
    if (link < first_free_link(digit))
        return GR_PALM;
    if (digit == THUMB)
        return GR_THUMB;
    return (digit == INDEX ? GR_INDEX_BASE : GR_FINGER_BASE) + (link > 1);
}

static uint8_t part_at(const hand_skin *skin, uint32_t vertex)
{
    gr_hand_region region = region_of(skin->bindings[vertex].bones[0]);
    bool inner = region == GR_ARM ? skin->mesh.vertices[vertex].normal.z > 0
                                  : skin->marks[vertex].palm > 0.5f;
    return part_of(region, inner);
}

int gr_skin_make(hand_skin *skin, gr_error *err)
{
    *skin = (hand_skin){0};
    gr_skeleton_rest(&skin->skeleton);
    if (gr_skin_surface(&skin->mesh, &skin->skeleton, err) < 0)
        return -1;
    skin->mesh.closed = true;
    return gr_skin_bind(skin, err);
}

int gr_skin_bind(hand_skin *skin, gr_error *err)
{
    skin->bindings = gr_alloc(skin->mesh.vertex_count, sizeof *skin->bindings, err);
    skin->marks = gr_alloc(skin->mesh.vertex_count, sizeof *skin->marks, err);
    skin->parts = gr_alloc(skin->mesh.triangle_count, sizeof *skin->parts, err);
    if (!skin->bindings || !skin->marks || !skin->parts)
        return -1;
    for (size_t i = 0; i < skin->mesh.vertex_count; i++) {
        skin->bindings[i] = bind(&skin->skeleton, skin->mesh.vertices[i].position);
        skin->marks[i] = gr_skin_marks(&skin->skeleton, &skin->mesh.vertices[i]);
    }
    for (size_t i = 0; i < skin->mesh.triangle_count; i++)
        skin->parts[i] = part_at(skin, skin->mesh.triangles[i].corners[0]);
    return 0;
}

void gr_skin_free(hand_skin *skin)
{
    gr_mesh_free(&skin->mesh);
    free(skin->bindings);
    free(skin->marks);
    free(skin->parts);
}

typedef float quad __attribute__((vector_size(16)));

/* What a bone does to a resting point and to its normal, as matrix columns. */
typedef struct {
    quad point[4], normal[3];
    float radius;
} bone_motion;

static quad quad_of(gr_vec3 v)
{
    return (quad){v.x, v.y, v.z, 0};
}

static bone_motion motion_of(const hand_bone *rest, const hand_bone *posed, const gr_pose *view)
{
    gr_pose unbind = gr_pose_inverse(rest->frame), frame = gr_pose_chain(*view, posed->frame);
    gr_pose turn = gr_pose_chain(frame, unbind);
    float girth = bone_radius(posed, 0.5f) / bone_radius(rest, 0.5f);
    frame.x = gr_scale(frame.x, girth);
    frame.y = gr_scale(frame.y, posed->length / rest->length);
    frame.z = gr_scale(frame.z, girth);
    gr_pose move = gr_pose_chain(frame, unbind);
    return (bone_motion){{quad_of(move.x), quad_of(move.y), quad_of(move.z), quad_of(move.origin)},
                         {quad_of(turn.x), quad_of(turn.y), quad_of(turn.z)},
                         posed->base_radius};
}

/* Blending bones shrinks a bent joint by as much as it shortens the normal; this puts it back. */
static gr_vertex move_vertex(const gr_vertex *rest, const skin_binding *binding,
                             const bone_motion *motions)
{
    gr_vec3 p = rest->position, n = rest->normal;
    quad point = {0}, normal = {0};
    for (int i = 0; i < INFLUENCES && binding->weights[i] > 0; i++) {
        const bone_motion *m = &motions[binding->bones[i]];
        float weight = binding->weights[i];
        point += weight * (m->point[0] * p.x + m->point[1] * p.y + m->point[2] * p.z + m->point[3]);
        normal += weight * (m->normal[0] * n.x + m->normal[1] * n.y + m->normal[2] * n.z);
    }
    if (binding->weights[1] > 0) {
        float length = gr_length(gr_v3(normal[0], normal[1], normal[2]));
        normal /= length;
        point += normal * (motions[binding->bones[0]].radius * (1 - length));
    }
    return (gr_vertex){.position = {point[0], point[1], point[2]},
                       .normal = {normal[0], normal[1], normal[2]},
                       .color = rest->color,
                       .u = 5 * (p.x + 0.7f * p.z),
                       .v = 5 * (p.y + 0.3f * p.z)};
}

void gr_mesh_take_faces(gr_mesh *mesh, const gr_mesh *piece, const gr_pose *view)
{
    uint32_t first = (uint32_t)mesh->vertex_count;
    bool mirrored = gr_dot(gr_cross(view->x, view->y), view->z) < 0;
    gr_triangle *restrict out = mesh->triangles + mesh->triangle_count;
    for (size_t i = 0, count = piece->triangle_count; i < count; i++) {
        const uint32_t *at = piece->triangles[i].corners;
        out[i] = (gr_triangle){{first + at[0], first + at[1 + mirrored], first + at[2 - mirrored]}};
    }
    mesh->vertex_count += piece->vertex_count;
    mesh->triangle_count += piece->triangle_count;
    mesh->closed &= piece->closed;
}

int gr_skin_add(gr_mesh *posed, const hand_skin *skin, const hand_skeleton *hand,
                const gr_pose *view, gr_error *err)
{
    const gr_mesh *rest = &skin->mesh;
    if (gr_mesh_reserve(posed, rest->vertex_count, rest->triangle_count, err) < 0)
        return -1;
    bone_motion motions[BONES];
    for (int bone = 0; bone < BONES; bone++)
        motions[bone] = motion_of(&skin->skeleton.bones[bone], &hand->bones[bone], view);
    gr_vertex *out = posed->vertices + posed->vertex_count;
    for (size_t i = 0; i < rest->vertex_count; i++)
        out[i] = move_vertex(&rest->vertices[i], &skin->bindings[i], motions);
    gr_mesh_take_faces(posed, rest, view);
    return 0;
}
