/* Moving a user's rigged hand onto the resting skeleton, where it can stand in for our own skin. */
#include "blend.h"
#include "skin.h"

#include <grabar/rig.h>

#include <stdlib.h>

#define FINGER(name)                                            \
    name "-finger-metacarpal", name "-finger-phalanx-proximal", \
        name "-finger-phalanx-intermediate", name "-finger-phalanx-distal", name "-finger-tip"

/* Those of the WebXR Hand Input Module. */
static const char *const JOINT_NAMES[] = {
    "wrist",        "thumb-metacarpal", "thumb-phalanx-proximal", "thumb-phalanx-distal",
    "thumb-tip",    FINGER("index"),    FINGER("middle"),         FINGER("ring"),
    FINGER("pinky")};

enum { WRIST, JOINTS = GR_COUNT(JOINT_NAMES) };

/* The joint at a link's base; LINKS gives the digit's tip. The thumb's link 0 starts at the wrist.
 */
static int joint_of(int digit, int link)
{
    return (LINKS + 1) * digit + link;
}

/* In WebXR a joint's -z runs along its bone, and its -y out of the palm's side. Rigs that only
 * borrow the names have other axes. */
static bool has_webxr_axes(const gr_rig *rig)
{
    for (int digit = 0; digit < DIGITS; digit++) {
        const gr_pose *joint = &rig->joints[joint_of(digit, 2)];
        if (gr_dot(joint->z, gr_unit(gr_sub(joint->origin, joint[1].origin))) < 0.9f)
            return false;
    }
    return true;
}

/* Positive if the palm faces along the frame's z. Failing the axes, the thumb and the fingertips
 * lie to the palm's side. */
static float palm_side(const gr_rig *rig, const gr_pose *frame, float palm_length)
{
    if (has_webxr_axes(rig))
        return -gr_dot(rig->joints[joint_of(MIDDLE, 0)].y, frame->z);
    float sum = 0;
    for (int digit = 0; digit < DIGITS; digit++)
        sum += gr_pose_inner(frame, rig->joints[joint_of(digit, LINKS)].origin).z *
               (digit == THUMB ? 2 : 1);
    return sum / palm_length;
}

static gr_pose palm_frame(gr_vec3 wrist, gr_vec3 index, gr_vec3 middle, gr_vec3 little)
{
    gr_vec3 along = gr_sub(middle, wrist);
    return gr_pose_aim(wrist, along, gr_cross(gr_sub(index, little), along));
}

static gr_vec3 knuckle_of(const hand_skeleton *hand, int digit)
{
    return hand->bones[bone_of(digit, 1)].frame.origin;
}

/* Scales and turns the rig, and mirrors a left hand, so that its palm lies on ours. */
static int align_palm(gr_rig *rig, const hand_skeleton *rest, gr_error *err)
{
    gr_pose *joints = rig->joints;
    gr_pose theirs =
        palm_frame(joints[WRIST].origin, joints[joint_of(INDEX, 1)].origin,
                   joints[joint_of(MIDDLE, 1)].origin, joints[joint_of(LITTLE, 1)].origin);
    float length = gr_distance(joints[joint_of(MIDDLE, 1)].origin, theirs.origin);
    if (!(length > 0 && isfinite(length)))
        return gr_fail(err, "its wrist and its knuckles are at one point");
    float side = palm_side(rig, &theirs, length);
    if (fabsf(side) < 0.1f)
        return gr_fail(err, "it could be a left or a right hand; bend its fingers a little");
    theirs.z = gr_scale(theirs.z, side < 0 ? -1 : 1);
    gr_pose ours = palm_frame(gr_v3(0, 0, 0), knuckle_of(rest, INDEX), knuckle_of(rest, MIDDLE),
                              knuckle_of(rest, LITTLE));
    gr_pose turn = gr_pose_chain(ours, gr_pose_inverse(theirs));
    float scale = gr_length(knuckle_of(rest, MIDDLE)) / length;
    for (int i = 0; i < JOINTS; i++) {
        joints[i] = gr_pose_chain(turn, joints[i]);
        joints[i].origin = gr_scale(joints[i].origin, scale);
    }
    gr_mesh *mesh = &rig->prop.mesh;
    for (gr_vertex *v = mesh->vertices; v < mesh->vertices + mesh->vertex_count; v++)
        v->position = gr_scale(gr_pose_point(&turn, v->position), scale);
    return 0;
}

typedef struct {
    float girth, reach; /* the mean distance from the bone's axis, and the furthest along it */
} flesh;

/* Of the vertices that mostly follow the joints from `first` to `last`. */
static flesh measure_flesh(const gr_rig *rig, int first, int last, const gr_pose *frame,
                           float length)
{
    flesh found = {0};
    float count = 0;
    for (size_t i = 0; i < rig->prop.mesh.vertex_count; i++) {
        if (rig->weights[i][first] + (last > first ? rig->weights[i][last] : 0) < 0.4f)
            continue;
        gr_vec3 local = gr_pose_inner(frame, rig->prop.mesh.vertices[i].position);
        found.reach = GR_MAX(found.reach, local.y);
        if (local.y < 0.75f * length) {
            found.girth += hypotf(local.x, local.z);
            count++;
        }
    }
    found.girth /= GR_MAX(count, 1);
    return found;
}

/* A free link is also made as long and thick as ours, for grasps are worked out on those. */
static int link_motion(gr_pose *motion, const gr_rig *rig, int digit, int link,
                       const gr_pose *frame, const hand_bone *ours, gr_error *err)
{
    int joint = joint_of(digit, link);
    float length = gr_distance(frame->origin, rig->joints[joint + 1].origin);
    float stretch = ours->length / length, girth = 1;
    if (!(stretch > 0.25f && stretch < 4))
        return gr_fail(err, "the bone from '%s' to '%s' is %.0f%% of the usual length",
                       JOINT_NAMES[joint], JOINT_NAMES[joint + 1], (double)(100 / stretch));
    bool is_last = link == LINKS - 1;
    flesh theirs = measure_flesh(rig, joint, joint + is_last, frame, length);
    if (link >= first_free_link(digit) && theirs.reach <= 0)
        return gr_fail(err, "no part of the mesh follows the joint '%s'", JOINT_NAMES[joint]);
    if (link > 1 && theirs.girth > 0)
        girth = GR_CLAMP(0.98f * bone_radius(ours, 0.4f) / theirs.girth, 0.6f, 1.6f);
    if (is_last)
        stretch = (ours->length + ours->tip_radius) / theirs.reach;
    gr_pose to = {gr_scale(ours->frame.x, girth), gr_scale(ours->frame.y, stretch),
                  gr_scale(ours->frame.z, girth), ours->frame.origin};
    *motion = gr_pose_chain(to, gr_pose_inverse(*frame));
    return 0;
}

/* Each link keeps the hinge of the one before it. Only a thumb's own axes tell where its pad is. */
static int digit_motions(gr_pose motions[JOINTS], const gr_rig *rig, const hand_skeleton *rest,
                         int digit, gr_error *err)
{
    int first = digit == THUMB;
    bool own_axes = digit == THUMB && has_webxr_axes(rig);
    gr_pose frame = rest->bones[bone_of(digit, first)].frame;
    for (int link = first; link < LINKS; link++) {
        const gr_pose *joint = &rig->joints[joint_of(digit, link)];
        gr_vec3 along = gr_sub(joint[1].origin, joint->origin);
        frame = gr_pose_aim(joint->origin, along,
                            own_axes ? gr_scale(joint->y, -1) : gr_cross(frame.x, along));
        if (link_motion(&motions[joint_of(digit, link)], rig, digit, link, &frame,
                        &rest->bones[bone_of(digit, link)], err) < 0)
            return -1;
    }
    motions[joint_of(digit, LINKS)] = motions[joint_of(digit, LINKS - 1)];
    return 0;
}

static int move_to_rest(gr_rig *rig, const hand_skeleton *rest, gr_error *err)
{
    gr_pose motions[JOINTS] = {[WRIST] = gr_pose_at(gr_v3(0, 0, 0))};
    if (align_palm(rig, rest, err) < 0)
        return -1;
    for (int digit = 0; digit < DIGITS; digit++)
        if (digit_motions(motions, rig, rest, digit, err) < 0)
            return -1;
    gr_mesh *mesh = &rig->prop.mesh;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        gr_vec3 sum = {0};
        for (int joint = 0; joint < JOINTS; joint++)
            sum = gr_along(sum, gr_pose_point(&motions[joint], mesh->vertices[i].position),
                           rig->weights[i][joint]);
        if (sum.y > 0 && !(gr_length(sum) < 0.3f))
            return gr_fail(err, "its mesh reaches far beyond its joints");
        mesh->vertices[i].position = sum;
    }
    return 0;
}

int gr_hand_retarget(gr_prop *out, const char *path, const hand_skeleton *rest, gr_error *err)
{
    gr_rig rig;
    if (gr_rig_load(&rig, path, JOINT_NAMES, JOINTS, err) < 0)
        return -1;
    int status = move_to_rest(&rig, rest, err);
    *out = rig.prop;
    rig.prop = (gr_prop){0};
    gr_rig_free(&rig);
    return status < 0 ? gr_wrap(err, "cannot use '%s'", path) : 0;
}
