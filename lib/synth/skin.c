/* Binding the skin to the bones, and moving it with them. */
#include "skin.h"

#include "blend.h"
#include "render/mesh.h"

#include <stdlib.h>
#include <string.h>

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

/* Gives the bone that weighs most. Slight weights would cost as much time as any, so they go. */
static int bind(float weights[BONES], const hand_skeleton *rest, gr_vec3 point)
{
    float arm = ramp(0.02f, -0.022f, point.y), sum = 0;
    weights[UPPER_ARM] = ramp(-0.04f, 0.04f, past_base(&rest->bones[UPPER_ARM], point));
    weights[FOREARM] = arm - weights[UPPER_ARM];
    if (arm < 1)
        weigh_hand(weights, rest, point, 1 - arm);
    int heaviest = 0;
    for (int bone = 0; bone < BONES; bone++) {
        sum += weights[bone] = weights[bone] > 0.01f ? weights[bone] : 0;
        heaviest = weights[bone] > weights[heaviest] ? bone : heaviest;
    }
    for (int bone = 0; bone < BONES; bone++)
        weights[bone] /= sum;
    return heaviest;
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

/* Marks a block's vertices, lists the bones that pull on them, and gives each one's part. */
static void bind_block(hand_skin *skin, size_t block, uint8_t *parts)
{
    float weights[SKIN_BLOCK][BONES] = {{0}};
    size_t first = block * SKIN_BLOCK;
    for (size_t i = first; i < GR_MIN(first + SKIN_BLOCK, skin->mesh.vertex_count); i++) {
        gr_vertex *vertex = &skin->mesh.vertices[i];
        gr_vec3 p = vertex->position;
        *vertex = (gr_vertex){p, vertex->normal, vertex->color, .u = 5 * (p.x + 0.7f * p.z),
                              .v = 5 * (p.y + 0.3f * p.z)};
        skin->marks[i] = gr_skin_marks(&skin->skeleton, vertex);
        gr_hand_region region = region_of(bind(weights[i - first], &skin->skeleton, p));
        parts[i] =
            part_of(region, region == GR_ARM ? vertex->normal.z > 0 : skin->marks[i].palm > 0.5f);
    }
    uint32_t end = skin->first_pulls[block];
    for (int bone = 0; bone < BONES; bone++) {
        bone_pull pull = {.bone = bone};
        float sum = 0;
        for (int i = 0; i < SKIN_BLOCK; i++)
            sum += pull.weights[i] = weights[i][bone];
        if (sum > 0)
            skin->pulls[end++] = pull;
    }
    skin->first_pulls[block + 1] = end;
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
    gr_mesh *mesh = &skin->mesh;
    size_t blocks = GR_DIV_UP(mesh->vertex_count, SKIN_BLOCK);
    uint8_t *parts;
    if (gr_mesh_reserve(mesh, SKIN_BLOCK, 0, err) < 0 ||
        !(skin->pulls = gr_alloc(blocks * BONES, sizeof *skin->pulls, err)) ||
        !(skin->first_pulls = gr_alloc(blocks + 1, sizeof *skin->first_pulls, err)) ||
        !(skin->marks = gr_alloc(mesh->vertex_count, sizeof *skin->marks, err)) ||
        !(skin->parts = gr_alloc(mesh->triangle_count, 1, err)) ||
        !(parts = gr_alloc(mesh->vertex_count, 1, err)))
        return -1;
    memset(mesh->vertices + mesh->vertex_count, 0, SKIN_BLOCK * sizeof *mesh->vertices);
    for (size_t block = 0; block < blocks; block++)
        bind_block(skin, block, parts);
    for (size_t i = 0; i < mesh->triangle_count; i++)
        skin->parts[i] = parts[mesh->triangles[i].corners[0]];
    free(parts);
    return 0;
}

void gr_skin_free(hand_skin *skin)
{
    gr_mesh_free(&skin->mesh);
    free(skin->pulls);
    free(skin->first_pulls);
    free(skin->marks);
    free(skin->parts);
}

static bone_motion motion_of(const hand_bone *rest, const hand_bone *posed, const gr_pose *view)
{
    gr_pose unbind = gr_pose_inverse(rest->frame), frame = gr_pose_chain(*view, posed->frame);
    gr_pose turn = gr_pose_chain(frame, unbind);
    float girth = bone_radius(posed, 0.5f) / bone_radius(rest, 0.5f);
    frame.x = gr_scale(frame.x, girth);
    frame.y = gr_scale(frame.y, posed->length / rest->length);
    frame.z = gr_scale(frame.z, girth);
    return (bone_motion){gr_pose_chain(frame, unbind), turn, posed->base_radius};
}

int gr_skin_add(gr_mesh *posed, const hand_skin *skin, const hand_skeleton *hand,
                const gr_pose *view, gr_error *err)
{
    const gr_mesh *rest = &skin->mesh;
    if (gr_mesh_reserve(posed, rest->vertex_count + SKIN_BLOCK, rest->triangle_count, err) < 0)
        return -1;
    bone_motion motions[BONES];
    for (int bone = 0; bone < BONES; bone++)
        motions[bone] = motion_of(&skin->skeleton.bones[bone], &hand->bones[bone], view);
    GR_BEST(gr_move_skin)(posed->vertices + posed->vertex_count, skin, motions);
    gr_mesh_take_faces(posed, rest, view);
    return 0;
}
