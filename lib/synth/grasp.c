/* Puts the object in the hand, and tells each digit what to do with it. */
#include "grasp.h"

#include "blend.h"

/* A grasp that sinks further than this into the object is thrown away. */
#define DEEPEST 0.0012f
/* A digit this near to the object, slack aside, holds it. */
#define TOUCHING 0.004f

static const gr_vec3 PALMAR = {0, 0, 1};

/* Where each kind of grip puts the object: how far from the wrist, and how slanted across the
 * palm, with the thumb's end further out. */
static const struct {
    const char *name;
    float near, far, least_slant, most_slant;
} kinds[] = {
    [GRIP_POWER] = {"power", 0.072f, 0.102f, -0.05f, 0.4f},
    [GRIP_HANDLE] = {"handle", 0.072f, 0.098f, 0.25f, 0.8f},
    [GRIP_TRIGGER] = {"trigger", 0.078f, 0.094f, 0.05f, 0.35f},
    [GRIP_FLAT] = {"flat", 0.068f, 0.120f, 0.15f, 1.0f},
    [GRIP_PINCH] = {"pinch", 0.092f, 0.114f, -0.25f, 0.3f},
};

const char *gr_grip_name(grip_kind kind)
{
    return kinds[kind].name;
}

static float least_of(float a, float b)
{
    return GR_MIN(a, b);
}

/* Of the palm with its pads, and the arm. */
static float palm_clearance(const hand_grasp *grasp)
{
    static const float pads[DIGITS] = {0, 0.003f, 0.0035f, 0.004f, 0.007f};
    const hand_skeleton *hand = &grasp->hand;
    gr_vec3 thenar = gr_mul(gr_v3(0.013f, 0.026f, 0.012f), hand->shape.palm);
    float least = grasp_clearance(grasp, thenar, 0.017f * hand->shape.girth);
    for (int digit = INDEX; digit < DIGITS; digit++)
        for (int i = 0; i < 7; i++) {
            const hand_bone *bone = &hand->bones[bone_of(digit, 0)];
            float share = 0.185f * (float)i;
            gr_vec3 centre = gr_along(bone_point(bone, share), PALMAR, pads[digit]);
            least =
                least_of(least, grasp_clearance(grasp, centre, bone_radius(bone, share) + 0.001f));
        }
    for (int i = 0; i < 10; i++) {
        const hand_bone *arm = &hand->bones[FOREARM];
        float share = 0.11f * (float)i;
        least = least_of(least, grasp_clearance(grasp, bone_point(arm, share),
                                                bone_radius(arm, share) + 0.008f));
    }
    return least;
}

static float open_hand_clearance(const hand_grasp *grasp)
{
    float least = palm_clearance(grasp);
    for (int digit = INDEX; digit < DIGITS; digit++)
        least = least_of(least, gr_digit_clearance(grasp, digit));
    return least;
}

gr_pose gr_grip_in_object(const solid_grip *grip, bool left, gr_rng *rng)
{
    gr_vec3 centre = gr_along(grip->centre, grip->up, between(rng, -grip->slide, grip->slide));
    gr_pose aimed = gr_pose_aim(centre, grip->up, grip->facing);
    aimed = gr_pose_turn(aimed, grip->up, between(rng, -grip->spin, grip->spin));
    gr_vec3 side = gr_scale(aimed.x, left ? -1 : 1);
    if (grip->kind == GRIP_FLAT || grip->kind == GRIP_PINCH)
        return (gr_pose){aimed.y, gr_scale(side, -1), aimed.z, centre};
    return (gr_pose){aimed.y, aimed.z, side, centre};
}

gr_pose gr_grip_in_hand(grip_kind kind, const hand_shape *shape, gr_rng *rng)
{
    gr_vec3 centre = {jitter(rng, 0.008f), between(rng, kinds[kind].near, kinds[kind].far), 0.16f};
    gr_pose frame = gr_pose_at(centre);
    if (kind == GRIP_PINCH) {
        centre = gr_add(centre, gr_v3(between(rng, 0.008f, 0.032f), 0, 0));
        centre.z = between(rng, 0.052f, 0.074f);
        frame = gr_pose_turn(frame, frame.y, jitter(rng, 0.9f));
        frame = gr_pose_turn(frame, gr_v3(1, 0, 0), between(rng, -0.7f, 0.1f));
    }
    frame.origin = gr_mul(centre, shape->palm);
    frame =
        gr_pose_turn(frame, PALMAR, between(rng, kinds[kind].least_slant, kinds[kind].most_slant));
    gr_vec3 axis = gr_random_direction(rng);
    return gr_pose_turn(frame, axis, jitter(rng, kind == GRIP_TRIGGER ? 0.12f : 0.3f));
}

static void lift_object(hand_grasp *grasp, float height)
{
    grasp->object_pose.origin.z += height;
    grasp->grip.origin.z += height;
}

/* A pinched object starts between the fingertips; any other is lowered onto the open hand. */
static void place_object(hand_grasp *grasp, gr_rng *rng)
{
    const solid_grip *grip = &grasp->object->grip;
    grasp->grip = gr_grip_in_hand(grip->kind, &grasp->hand.shape, rng);
    grasp->object_pose =
        gr_pose_chain(grasp->grip, gr_pose_inverse(gr_grip_in_object(grip, grasp->left, rng)));
    if (grip->kind == GRIP_PINCH) {
        lift_object(grasp, -GR_MIN(open_hand_clearance(grasp), 0.0f));
        return;
    }
    for (int i = 0; i < 8 && grasp->grip.origin.z > 0.01f; i++) {
        float clearance = open_hand_clearance(grasp);
        lift_object(grasp, -clearance);
        if (fabsf(clearance) < 0.0005f)
            break;
    }
    if (gr_rng_chance(rng, 0.3f))
        lift_object(grasp, between(rng, 0, 0.022f));
}

/* Where a fingertip comes to rest on its way in to `inner` from a direction, in the grip's frame.
 */
static gr_vec3 landing_point(const hand_grasp *grasp, int digit, gr_vec3 inner, gr_vec3 from)
{
    float radius = grasp->hand.bones[bone_of(digit, LINKS - 1)].tip_radius, height = 0.07f;
    inner = gr_pose_point(&grasp->grip, inner);
    from = gr_unit(gr_pose_direction(&grasp->grip, from));
    for (int i = 0; i < 8 && height > 0; i++)
        height -= grasp_clearance(grasp, gr_along(inner, from, height), radius);
    return gr_along(inner, from, GR_CLAMP(height, 0.0f, 0.08f));
}

static gr_vec3 thumb_target(const hand_grasp *grasp, gr_rng *rng)
{
    grip_kind kind = grasp->object->grip.kind;
    gr_vec3 inner = {between(rng, 0.005f, 0.04f), 0, 0};
    float round = between(rng, 0.2f, 1.4f); /* from the wrist's side to the far side */
    if (kind == GRIP_PINCH) {
        inner = jitter3(rng, 0.006f);
        round = jitter(rng, 0.3f);
    } else if (kind == GRIP_FLAT && gr_rng_chance(rng, 0.45f)) { /* tapping anywhere on its face */
        inner.x = between(rng, -0.025f, 0.04f);
        inner.y = jitter(rng, 0.02f);
        round = GR_PI / 2;
    } else if (kind == GRIP_FLAT) {
        inner.x += 0.015f;
        round = gr_rng_chance(rng, 0.6f) ? between(rng, 0, 0.3f) : between(rng, 0.5f, 1.6f);
    } else if (gr_rng_chance(rng, kind == GRIP_HANDLE ? 0.6f : 0.2f)) {
        inner.x = between(rng, 0.04f, 0.07f);
        round = between(rng, -0.2f, 0.9f);
    }
    return landing_point(grasp, THUMB, inner, gr_v3(0, -cosf(round), sinf(round)));
}

/* How far each finger closes. Past 4 it goes on until it is stopped. */
static void choose_travel(float travel[DIGITS], grip_kind kind, bool tight, gr_rng *rng)
{
    bool is_loose = gr_rng_chance(rng, tight ? 0.2f : kind == GRIP_PINCH ? 0.65f : 0.35f);
    float shared = is_loose ? between(rng, 0.2f, kind == GRIP_PINCH ? 1.8f : 1.2f) : 4,
          trend = jitter(rng, 0.35f);
    for (int digit = INDEX; digit < DIGITS; digit++)
        travel[digit] = shared + trend * (float)(digit - MIDDLE) + jitter(rng, 0.15f);
    if (gr_rng_chance(rng, tight ? 0.6f : 0.22f))
        for (int digit = INDEX; digit < DIGITS; digit++)
            if (gr_rng_chance(rng, digit == INDEX || digit == LITTLE ? 0.5f : 0.25f))
                travel[digit] = between(rng, 0, 0.6f);
}

static void close_fingers(hand_grasp *grasp, gr_rng *rng)
{
    const solid_grip *grip = &grasp->object->grip;
    float travel[DIGITS], curl = between(rng, 0.55f, 1.5f);
    choose_travel(travel, grip->kind, grasp->slack < 0, rng);
    for (int digit = INDEX; digit < DIGITS; digit++) {
        float middle = curl + jitter(rng, 0.2f), end = middle * between(rng, 0.45f, 0.7f);
        gr_digit_close(grasp, digit, (float[ANGLES]){0, 1 + jitter(rng, 0.12f), middle, end},
                       travel[digit]);
    }
    if (grip->kind == GRIP_PINCH)
        gr_digit_reach(grasp, INDEX,
                       landing_point(grasp, INDEX, gr_v3(0.003f, 0, 0), gr_v3(0, 1, 0)), rng);
    if (grip->kind == GRIP_TRIGGER && gr_rng_chance(rng, 0.8f))
        gr_digit_reach(grasp, INDEX, gr_pose_point(&grasp->object_pose, grip->trigger), rng);
}

static void place_thumb(hand_grasp *grasp, gr_rng *rng)
{
    gr_vec3 target = thumb_target(grasp, rng);
    if (gr_rng_chance(rng, 0.15f))
        target =
            gr_along(target, gr_unit(gr_sub(target, grasp->grip.origin)), between(rng, 0, 0.04f));
    gr_digit_reach(grasp, THUMB, target, rng);
}

/* Of the ball of the thumb, and the web from its metacarpal to the side of the palm. */
static float web_clearance(const hand_grasp *grasp)
{
    const hand_skeleton *hand = &grasp->hand;
    const hand_bone *metacarpal = &hand->bones[bone_of(THUMB, 1)];
    gr_vec3 muscle = gr_along(bone_point(metacarpal, 0.65f), metacarpal->frame.z, 0.004f);
    float least = grasp_clearance(grasp, muscle, 0.0135f * hand->shape.girth);
    for (int row = 0; row < 2; row++) {
        gr_vec3 thumb = bone_point(metacarpal, row ? 1 : 0.7f);
        gr_vec3 side = gr_mul(gr_v3(0.033f, row ? 0.068f : 0.052f, 0.003f), hand->shape.palm);
        for (int i = 1; i <= 4; i++)
            least = least_of(least, grasp_clearance(grasp, gr_mix(thumb, side, 0.25f * (float)i),
                                                    0.013f * hand->shape.girth));
    }
    return least;
}

/* A flat thing is held with the thumb at its edge or on its face. */
static bool traps_thumb(const hand_grasp *grasp)
{
    gr_vec3 tip = bone_point(&grasp->hand.bones[bone_of(THUMB, LINKS - 1)], 1);
    return grasp->object->grip.kind == GRIP_FLAT && gr_pose_inner(&grasp->grip, tip).z < -0.003f;
}

static bool is_sound(const hand_grasp *grasp, int least_touching)
{
    int touching = 0;
    for (int digit = 0; digit < DIGITS; digit++) {
        float clearance = gr_digit_clearance(grasp, digit);
        if (clearance + grasp->slack < -DEEPEST)
            return false;
        touching += clearance < TOUCHING;
    }
    return touching >= least_touching && web_clearance(grasp) + grasp->slack > -DEEPEST;
}

/* Now and then the last fingers are tucked away first, and the object comes to lie on them. */
static void open_fingers(hand_skeleton *hand, float tuck_chance, gr_rng *rng)
{
    float open = between(rng, -0.25f, 0.1f) - 0.5f * hand->pose.cupping;
    int first_tucked =
        gr_rng_chance(rng, tuck_chance) ? MIDDLE + (int)gr_rng_below(rng, 3) : DIGITS;
    for (int digit = INDEX; digit < DIGITS; digit++) {
        float *angles = hand->pose.digits[digit];
        angles[BASE] = open;
        if (digit >= first_tucked) {
            angles[BASE] = between(rng, 0.8f, 1.3f);
            angles[MID] = between(rng, 1.3f, 1.8f);
            angles[END] = between(rng, 0.5f, 1);
        }
        gr_skeleton_move_digit(hand, digit);
    }
}

bool gr_grasp_open(hand_grasp *grasp, bool tight, gr_rng *rng)
{
    open_fingers(&grasp->hand, tight ? 0 : 0.1f, rng);
    place_object(grasp, rng);
    return grasp->grip.origin.z <= 0.1f && open_hand_clearance(grasp) + grasp->slack >= -DEEPEST;
}

bool gr_grasp_close(hand_grasp *grasp, bool tight, gr_rng *rng)
{
    if (tight)
        grasp->slack = -between(rng, 0.008f, 0.035f);
    close_fingers(grasp, rng);
    place_thumb(grasp, rng);
    if (tight)
        return !traps_thumb(grasp);
    return !traps_thumb(grasp) && is_sound(grasp, gr_rng_chance(rng, 0.5f) ? 1 : 2);
}

bool gr_grasp_try(hand_grasp *grasp, const solid *object, bool tight, gr_rng *rng)
{
    *grasp = (hand_grasp){.object = object, .left = gr_rng_chance(rng, 0.5f)};
    if (gr_rng_chance(rng, 0.35f))
        grasp->slack = between(rng, 0, gr_rng_chance(rng, 0.75f) ? 0.01f : 0.02f);
    gr_skeleton_random(&grasp->hand, rng);
    return gr_grasp_open(grasp, tight, rng) && gr_grasp_close(grasp, tight, rng);
}
