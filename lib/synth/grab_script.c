/* What the hand does in the grab scene, and when. Places are in the phone's frame, with y up. */
#include "blend.h"
#include "grab.h"

#include <string.h>

/* Seconds. */
#define ARRIVES 1.15f
#define GRABS 1.5f
#define STARTS_MOVING 1.8f
#define STOPS_MOVING 3.8f
#define FIRST_PRESS 4.3f
#define SECOND_PRESS 5.2f
#define PRESS_LASTS 0.3f

static const gr_vec3 X = {1, 0, 0}, Y = {0, 1, 0}, Z = {0, 0, 1};

/* The random search keeps its best, so asking again refines it. */
static void reach(hand_grasp *grasp, int digit, gr_vec3 target)
{
    gr_rng rng = gr_rng_make(1, (uint64_t)digit);
    for (int i = 0; i < 12; i++)
        gr_digit_reach(grasp, digit, gr_pose_point(&grasp->object_pose, target), &rng);
}

static void open_hand(hand_skeleton *hand)
{
    static const float angles[DIGITS][ANGLES] = {{0.1f, -0.1f, 0.1f, 0.05f},
                                                 {0.16f, 0, 0.2f, 0.1f},
                                                 {0.02f, 0, 0.22f, 0.12f},
                                                 {-0.1f, -0.03f, 0.25f, 0.14f},
                                                 {-0.26f, -0.08f, 0.25f, 0.16f}};
    gr_skeleton_rest(hand);
    hand->pose = (hand_pose){.cupping = 0.1f, .wrist_flexion = 0.1f, .wrist_deviation = -0.12f};
    memcpy(hand->pose.digits, angles, sizeof angles);
    gr_skeleton_build(hand);
}

/* A right hand lies slanted behind the phone, with its fingertips round the far edge and its thumb
 * at the near one, clear of the sliders. */
int gr_grab_script_make(grab_script *script, const gr_gadget *phone, gr_error *err)
{
    static const float tip_heights[DIGITS] = {0, 0.028f, 0.002f, -0.023f, -0.048f};
    script->button = gr_gadget_control(phone, "power");
    if (script->button < 0)
        return gr_fail(err, "the phone has no button 'power'");
    solid slab = {0};
    gr_solid_box(&slab, gr_pose_aim(gr_v3(0, 0, 0), Z, Y), gr_v3(0.035f, 0.0053f, 0.071f), 0.011f,
                 (solid_paint){0});
    gr_pose hand = gr_pose_turn(gr_pose_at(gr_v3(0.068f, -0.082f, -0.034f)), Z, 0.98f);
    open_hand(&script->open);
    hand_grasp grasp = {script->open, &slab, .object_pose = script->phone = gr_pose_inverse(hand)};
    for (int digit = INDEX; digit < DIGITS; digit++)
        reach(&grasp, digit,
              gr_v3(digit == INDEX ? -0.042f : -0.035f, tip_heights[digit],
                    digit == INDEX ? 0.002f : 0.013f));
    reach(&grasp, THUMB, gr_v3(0.04f, 0.014f, 0.011f));
    script->holding = grasp.hand;
    gr_vec3 button = phone->controls[script->button].from;
    reach(&grasp, THUMB, gr_add(button, gr_v3(-0.004f, -0.001f, 0.009f)));
    memcpy(script->pressing, grasp.hand.pose.digits[THUMB], sizeof script->pressing);
    reach(&grasp, THUMB, gr_add(button, gr_v3(0.022f, -0.008f, 0.018f)));
    memcpy(script->hovering, grasp.hand.pose.digits[THUMB], sizeof script->hovering);
    return 0;
}

static void blend_angles(float angles[ANGLES], const float towards[ANGLES], float share)
{
    for (int i = 0; i < ANGLES; i++)
        angles[i] = mix(angles[i], towards[i], share);
}

static float pressed_share(float time, float press)
{
    return ramp(press - 0.12f, press, time) *
           ramp(press + PRESS_LASTS + 0.12f, press + PRESS_LASTS, time);
}

static hand_skeleton hand_at(const grab_script *script, float time)
{
    hand_skeleton hand = script->open;
    for (int digit = 0; digit < DIGITS; digit++)
        blend_angles(hand.pose.digits[digit], script->holding.pose.digits[digit],
                     ramp(ARRIVES - 0.15f + 0.03f * (float)digit, GRABS, time));
    float *thumb = hand.pose.digits[THUMB];
    /* It bends before it swings in, to pass below the sliders. */
    for (int i = 0; i < ANGLES; i++) {
        float late = i == BASE ? 0.15f : 0;
        thumb[i] = mix(thumb[i], script->hovering[i],
                       ramp(STOPS_MOVING - 0.2f + late, FIRST_PRESS - 0.28f + late, time));
    }
    blend_angles(thumb, script->pressing,
                 pressed_share(time, FIRST_PRESS) + pressed_share(time, SECOND_PRESS));
    gr_skeleton_build(&hand);
    return hand;
}

static gr_pose displaced(gr_vec3 shift, gr_vec3 turn)
{
    return gr_pose_turn(gr_pose_turn(gr_pose_turn(gr_pose_at(shift), X, turn.x), Y, turn.y), Z,
                        turn.z);
}

/* Where the phone would be if it were held all along, in the frame where it waits. */
static gr_pose motion_at(float time)
{
    float away = 1 - ramp(-0.25f, ARRIVES, time), moved = ramp(STARTS_MOVING, STOPS_MOVING, time);
    if (away > 0)
        return displaced(gr_scale(gr_v3(0.13f, -0.015f, -0.11f / sqrtf(away)), away),
                         gr_scale(gr_v3(-0.2f, 0.25f, -0.3f), away));
    float arc = sinf(GR_PI * moved), sway = sinf(2 * GR_PI * moved) * arc;
    return displaced(
        gr_v3(-0.085f * arc - 0.035f * moved, 0.028f * moved + 0.03f * arc, 0.065f * moved),
        gr_v3(-0.12f * moved - 0.1f * arc, 0.42f * sway + 0.12f * moved,
              0.25f * arc - 0.04f * moved));
}

/* An event belongs to the first frame at or after its time. */
static gr_gadget_state state_at(const grab_script *script, const gr_gadget *phone, int frame,
                                float fps)
{
    static const struct {
        float time;
        gr_event_type type;
    } events[] = {{GRABS, GR_GRAB},
                  {FIRST_PRESS, GR_PRESS},
                  {FIRST_PRESS + PRESS_LASTS, GR_LIFT},
                  {SECOND_PRESS, GR_PRESS},
                  {SECOND_PRESS + PRESS_LASTS, GR_LIFT}};
    gr_gadget_state state = gr_gadget_start(phone);
    int reached = 0;
    for (size_t i = 0; i < GR_COUNT(events); i++) {
        int due = (int)ceilf(events[i].time * fps - 1e-3f);
        if (due > frame)
            break;
        if (due > reached)
            gr_gadget_advance(&state, phone, (float)(due - reached) / fps);
        reached = due;
        gr_gadget_apply(&state, phone, events[i].type, i ? script->button : -1, 0);
    }
    if (frame > reached)
        gr_gadget_advance(&state, phone, (float)(frame - reached) / fps);
    return state;
}

grab_moment gr_grab_moment(const grab_script *script, const gr_gadget *phone, int frame, float fps)
{
    float time = (float)frame / fps;
    gr_pose waiting = gr_pose_upright(gr_v3(0, 0, GR_WAITING_DISTANCE), gr_v3(0, 0, 0));
    gr_pose carried = gr_pose_chain(waiting, motion_at(time));
    grab_moment now = {time < ARRIVES         ? "reach"
                       : time < STARTS_MOVING ? "grab"
                       : time < STOPS_MOVING  ? "move"
                                              : "press",
                       hand_at(script, time),
                       gr_pose_chain(carried, gr_pose_inverse(script->phone)),
                       .state = state_at(script, phone, frame, fps)};
    now.phone_pose = now.state.held ? carried : waiting;
    return now;
}
