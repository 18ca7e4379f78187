/* Moving one digit against the object. Each link is probed as a row of balls. */
#include "blend.h"
#include "grasp.h"

#include <string.h>

/* Flesh gives way by this much before a link counts as stopped. */
#define GIVE 0.0004f

static float link_clearance(const hand_grasp *grasp, int digit, int link)
{
    const hand_bone *bone = &grasp->hand.bones[bone_of(digit, link)];
    int balls = link == 1 ? 4 : link == 2 ? 3 : 2;
    float least = INFINITY;
    for (int i = balls; i > 0; i--) {
        float share = (float)i / (float)balls;
        float clearance = grasp_clearance(grasp, bone_point(bone, share), bone_radius(bone, share));
        least = GR_MIN(least, clearance);
        if (clearance > bone->length)
            break;
    }
    return least;
}

float gr_digit_clearance(const hand_grasp *grasp, int digit)
{
    float least = INFINITY;
    for (int link = 1; link < LINKS; link++) {
        float clearance = link_clearance(grasp, digit, link);
        least = GR_MIN(least, clearance);
    }
    return least;
}

static void set_angles(hand_grasp *grasp, int digit, const float angles[ANGLES])
{
    memcpy(grasp->hand.pose.digits[digit], angles, ANGLES * sizeof *angles);
    gr_skeleton_move_digit(&grasp->hand, digit);
}

/* The outermost link from `first` on that is in the object, or 0. */
static int blocked_link(const hand_grasp *grasp, int digit, int first)
{
    for (int link = LINKS - 1; link >= first; link--)
        if (link_clearance(grasp, digit, link) < -GIVE)
            return link;
    return 0;
}

/* A link that touches stops its own joint and those before it; the joints beyond go on. */
void gr_digit_close(hand_grasp *grasp, int digit, const float rates[ANGLES], float travel)
{
    const float stride = 0.13f;
    float step = stride, held[ANGLES], tried[ANGLES];
    memcpy(held, grasp->hand.pose.digits[digit], sizeof held);
    for (int first = 1; first < LINKS && travel > 0;) {
        for (int joint = 0; joint < ANGLES; joint++)
            tried[joint] = held[joint] + (joint >= first ? rates[joint] * GR_MIN(step, travel) : 0);
        /* The last joint shares a tendon with the one before, and cannot bend far without it. */
        tried[END] = GR_MIN(tried[END], 0.45f + 0.7f * tried[MID]);
        set_angles(grasp, digit, tried);
        int blocked = blocked_link(grasp, digit, first);
        if (!blocked) {
            memcpy(held, grasp->hand.pose.digits[digit], sizeof held);
            travel -= step;
        } else if (step > stride / 4) {
            step /= 3;
        } else {
            first = blocked + 1;
            step = stride;
        }
    }
    set_angles(grasp, digit, held);
}

static float depth_in_other_digits(const hand_skeleton *hand, int digit)
{
    float depth = 0;
    for (int probe = 0; probe < 4; probe++) {
        const hand_bone *bone = &hand->bones[bone_of(digit, 2 + probe / 2)];
        float share = probe % 2 ? 1 : 0.4f, radius = 0.9f * bone_radius(bone, share);
        gr_vec3 centre = bone_point(bone, share);
        for (int other = bone_of(INDEX, 0); other <= bone_of(LITTLE, LINKS - 1); other++)
            if ((other - 1) / LINKS != digit) {
                float overlap = radius - bone_distance(&hand->bones[other], centre);
                depth += GR_MAX(overlap, 0.0f);
            }
    }
    return depth;
}

/* In metres. It stops adding up once the cost is past `limit`. */
static float reach_cost(const hand_grasp *grasp, int digit, gr_vec3 target, float limit)
{
    const float *angles = grasp->hand.pose.digits[digit];
    float strain = fabsf(angles[END] - (digit == THUMB ? 1 : 0.55f) * angles[MID]);
    float cost = gr_distance(bone_point(&grasp->hand.bones[bone_of(digit, LINKS - 1)], 1), target) +
                 strain * (digit == THUMB ? 0.004f : 0.015f);
    for (int link = LINKS - 1; link > 0 && cost < limit; link--) {
        float depth = -GIVE - link_clearance(grasp, digit, link);
        cost += 12 * GR_MAX(depth, 0.0f);
    }
    return cost < limit ? cost + 5 * depth_in_other_digits(&grasp->hand, digit) : cost;
}

/* Random search: first over all poses, then ever closer to the best. */
void gr_digit_reach(hand_grasp *grasp, int digit, gr_vec3 target, gr_rng *rng)
{
    enum { WIDE_TRIES = 24, NEAR_TRIES = 90 };
    float best[ANGLES], tried[ANGLES], least = reach_cost(grasp, digit, target, INFINITY);
    memcpy(best, grasp->hand.pose.digits[digit], sizeof best);
    for (int i = -WIDE_TRIES; i < NEAR_TRIES; i++) {
        float reach = mix(0.45f, 0.04f, (float)i / NEAR_TRIES);
        for (int joint = 0; joint < ANGLES; joint++) {
            angle_range range = gr_joint_range(digit, joint);
            tried[joint] = i < 0
                               ? between(rng, range.low, range.high)
                               : best[joint] + jitter(rng, reach * (range.high - range.low) / 1.5f);
        }
        set_angles(grasp, digit, tried);
        float cost = reach_cost(grasp, digit, target, least);
        if (cost < least) {
            least = cost;
            memcpy(best, grasp->hand.pose.digits[digit], sizeof best);
        }
    }
    set_angles(grasp, digit, best);
}
