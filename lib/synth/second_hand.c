/* The person's other hand: on the same object, or idle beside it. */
#include "blend.h"
#include "grasp.h"

enum { HOLDING_TRIES = 70, IDLE_TRIES = 40 };

/* Two hands may press this far into each other. */
#define PRESS 0.001f

static bool is_palm_or_arm(int bone)
{
    return bone == FOREARM || bone == UPPER_ARM || (bone - 1) % LINKS == 0;
}

static bool meets_ball(const hand_skeleton *hand, gr_vec3 centre, float radius)
{
    bool near_hand = gr_length(centre) < 0.23f + radius;
    for (int bone = 0; bone < BONES; bone += near_hand ? 1 : UPPER_ARM)
        if (bone_distance(&hand->bones[bone], centre) < radius - PRESS)
            return true;
    return false;
}

/* Whether the second hand, or only its palm and arm, stays out of the first. An idle one must stay
 * out of the object too. */
static bool has_room(const second_hand *second, const hand_grasp *first, const grasp_view *view,
                     bool with_digits)
{
    gr_pose to_first = gr_pose_chain(gr_pose_inverse(view->hand_pose), second->view);
    for (int i = 0; i < BONES; i++) {
        const hand_bone *bone = &second->skeleton.bones[i];
        if (!with_digits && !is_palm_or_arm(i))
            continue;
        int balls = 1 + (int)(bone->length / bone->tip_radius);
        for (int ball = 1; ball <= balls; ball++) {
            float share = (float)ball / (float)balls;
            float radius = bone_radius(bone, share) + (is_palm_or_arm(i) ? 0.006f : 0);
            gr_vec3 centre = gr_pose_point(&to_first, bone_point(bone, share));
            if (meets_ball(&first->hand, centre, radius) ||
                (!second->holds && grasp_clearance(first, centre, radius - first->slack) < 0))
                return false;
        }
    }
    return true;
}

static gr_vec3 elbow_of(const hand_skeleton *hand, const gr_pose *view)
{
    return gr_pose_point(view, hand->bones[UPPER_ARM].frame.origin);
}

/* The arms could be one person's, the hand is in the picture, and the arm's end is not. */
static bool is_plausible(const second_hand *second, const hand_grasp *first, const grasp_view *view)
{
    const hand_skeleton *hand = &second->skeleton;
    const grasp_view own = {view->camera, second->view};
    gr_vec3 knuckle = hand->bones[bone_of(MIDDLE, 1)].frame.origin;
    return gr_distance(elbow_of(hand, &second->view), elbow_of(&first->hand, &view->hand_pose)) <
               0.62f &&
           gr_view_shows(&own, knuckle) && gr_view_suits_arm(&own, hand) &&
           gr_pose_point(&second->view, knuckle).z > 0.18f;
}

/* The object's own grip is taken, so this is one further along it, or from another side. */
static solid_grip free_grip(const solid *object, gr_rng *rng)
{
    solid_grip grip = object->grip;
    for (int i = 0; i < 6; i++) {
        gr_vec3 centre = gr_along(object->grip.centre, grip.up, between(rng, -0.13f, 0.13f));
        centre = gr_add(centre, jitter3(rng, 0.03f));
        if (gr_solid_distance(object, centre) < 0.004f) {
            grip.centre = centre;
            break;
        }
    }
    if (grip.kind == GRIP_FLAT)
        grip.up = gr_pose_turn(gr_pose_aim(grip.centre, grip.up, grip.facing), grip.facing,
                               between(rng, -GR_PI, GR_PI))
                      .y;
    else
        grip.spin = GR_PI;
    if (grip.kind == GRIP_TRIGGER)
        grip.kind = GRIP_POWER;
    if (gr_rng_chance(rng, 0.4f))
        grip.kind = GRIP_PINCH;
    return grip;
}

static bool try_holding(second_hand *second, const hand_grasp *first, const grasp_view *view,
                        gr_rng *rng)
{
    solid object = *first->object;
    object.grip = free_grip(&object, rng);
    hand_grasp grasp = {.object = &object, .left = !first->left};
    gr_skeleton_random_like(&grasp.hand, &first->hand.shape, rng);
    if (!gr_grasp_open(&grasp, false, rng))
        return false;
    gr_pose object_pose = gr_pose_chain(view->hand_pose, first->object_pose);
    *second = (second_hand){grasp.hand,
                            gr_pose_chain(object_pose, gr_pose_inverse(grasp.object_pose)), true};
    if (!is_plausible(second, first, view) || !has_room(second, first, view, false) ||
        !gr_grasp_close(&grasp, false, rng))
        return false;
    second->skeleton = grasp.hand;
    return has_room(second, first, view, true);
}

/* From flat to a loose fist, and sometimes pointing. */
static void relax(hand_skeleton *hand, gr_rng *rng)
{
    bool points = gr_rng_chance(rng, 0.35f);
    float shared = points ? between(rng, 0.6f, 1.15f) : between(rng, 0, 0.9f);
    for (int digit = 0; digit < DIGITS; digit++) {
        float curl = shared * (0.8f + 0.08f * (float)digit) + jitter(rng, 0.1f);
        if (digit == THUMB || (points && digit == INDEX))
            curl = between(rng, 0, 0.35f);
        float *angles = hand->pose.digits[digit];
        angles[BASE] = 0.9f * curl;
        angles[MID] = 1.2f * curl;
        angles[END] = 0.6f * curl;
        gr_skeleton_move_digit(hand, digit);
    }
}

static bool try_idle(second_hand *second, const hand_grasp *first, const grasp_view *view,
                     gr_rng *rng)
{
    *second = (second_hand){0};
    gr_skeleton_random_like(&second->skeleton, &first->hand.shape, rng);
    relax(&second->skeleton, rng);
    gr_vec3 way = gr_unit(gr_mul(gr_random_direction(rng), gr_v3(1, 1, 0.7f)));
    gr_vec3 distal = gr_along(view->hand_pose.y, gr_random_direction(rng), 0.6f);
    distal = gr_unit(gr_along(distal, way, -0.7f));
    gr_vec3 middle = gr_along(gr_pose_point(&view->hand_pose, gr_v3(0, 0.08f, 0.03f)), way,
                              between(rng, 0.08f, 0.24f));
    gr_vec3 palmar = gr_along(gr_random_direction(rng), way, -0.5f);
    second->view = gr_pose_aim(gr_along(middle, distal, -0.09f), distal, palmar);
    if (!first->left)
        second->view.x = gr_scale(second->view.x, -1);
    return is_plausible(second, first, view) && has_room(second, first, view, true);
}

bool gr_place_second_hand(second_hand *second, const hand_grasp *first, const grasp_view *view,
                          gr_rng *rng)
{
    for (int i = gr_rng_chance(rng, 0.65f) ? -HOLDING_TRIES : 0; i < IDLE_TRIES; i++)
        if ((i < 0 ? try_holding : try_idle)(second, first, view, rng))
            return true;
    return false;
}
