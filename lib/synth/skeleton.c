#include "skeleton.h"

#include "blend.h"

/* An adult hand about 185 mm long. Lengths run between joint centres, and to the centre of the
 * fingertip's curve. */
static const struct {
    gr_vec3 root, knuckle;
    float lengths[LINKS - 1], radii[LINKS + 1], rest_spread, cupping;
} anatomy[DIGITS] = {
    {{0.004f, 0.004f, 0.002f},
     {0.018f, 0.020f, 0.007f},
     {0.044f, 0.032f, 0.021f},
     {0.0160f, 0.0155f, 0.0122f, 0.0104f, 0.0086f},
     0,
     0},
    {{0.013f, 0.018f, 0},
     {0.026f, 0.088f, 0},
     {0.043f, 0.025f, 0.017f},
     {0.0135f, 0.0112f, 0.0095f, 0.0081f, 0.0071f},
     0.24f,
     0},
    {{0.003f, 0.018f, -0.001f},
     {0.005f, 0.091f, -0.003f},
     {0.047f, 0.029f, 0.018f},
     {0.0135f, 0.0112f, 0.0097f, 0.0083f, 0.0073f},
     0.03f,
     0},
    {{-0.007f, 0.018f, 0},
     {-0.0145f, 0.086f, -0.001f},
     {0.044f, 0.027f, 0.018f},
     {0.0135f, 0.0105f, 0.0090f, 0.0078f, 0.0069f},
     -0.18f,
     0.5f},
    {{-0.016f, 0.018f, 0.002f},
     {-0.032f, 0.077f, 0.003f},
     {0.035f, 0.020f, 0.016f},
     {0.0130f, 0.0098f, 0.0081f, 0.0071f, 0.0063f},
     -0.44f,
     1},
};

static const gr_vec3 THUMB_DIRECTION = {0.66f, 0.62f, 0.42f}, THUMB_PAD = {-0.75f, 0.55f, 0.37f};
static const gr_vec3 DISTAL = {0, 1, 0}, PALMAR = {0, 0, 1};

angle_range gr_joint_range(int digit, int angle)
{
    static const angle_range thumb[ANGLES] = {
        {-0.55f, 0.35f}, {-0.55f, 1.05f}, {-0.15f, 0.95f}, {-0.3f, 1.35f}};
    static const angle_range finger[ANGLES] = {
        {0, 0}, {-0.3f, 1.55f}, {-0.05f, 1.85f}, {-0.1f, 1.3f}};
    static const angle_range spread[DIGITS] = {
        {0, 0}, {-0.1f, 0.35f}, {-0.15f, 0.18f}, {-0.28f, 0.1f}, {-0.55f, 0.1f}};
    return digit == THUMB ? thumb[angle] : angle == SPREAD ? spread[digit] : finger[angle];
}

static gr_pose flex(gr_pose frame, float angle)
{
    float cosine = cosf(angle), sine = sinf(angle);
    return (gr_pose){frame.x, gr_along(gr_scale(frame.y, cosine), frame.z, sine),
                     gr_along(gr_scale(frame.z, cosine), frame.y, -sine), frame.origin};
}

/* Opposition swings the thumb round the hand's long axis, and turns its pad to the fingers. */
static gr_pose thumb_base(const float angles[ANGLES], gr_vec3 origin)
{
    gr_pose frame = gr_pose_aim(origin, THUMB_DIRECTION, THUMB_PAD);
    frame = gr_pose_turn(frame, gr_cross(DISTAL, THUMB_DIRECTION), angles[SPREAD]);
    frame = gr_pose_turn(frame, DISTAL, -angles[BASE]);
    return gr_pose_turn(frame, frame.y, -0.3f * angles[BASE]);
}

/* Flexed fingers lose their spread, and lean towards the base of the thumb. */
static gr_pose finger_base(const hand_skeleton *hand, int digit, gr_vec3 origin)
{
    const float *angles = hand->pose.digits[digit];
    float cupping = hand->pose.cupping * anatomy[digit].cupping;
    float roll = 0.05f * ((float)digit - 1.7f) + 0.4f * cupping;
    gr_pose frame = flex(gr_pose_turn(gr_pose_at(origin), DISTAL, roll), angles[BASE] + cupping);
    return gr_pose_turn(frame, frame.z,
                        -angles[SPREAD] * (1 - 0.7f * ramp(0.2f, 1.4f, angles[BASE])));
}

static float radius_at(const hand_shape *shape, int digit, int joint)
{
    return anatomy[digit].radii[joint] * shape->girth * mix(1, shape->taper, (float)joint / LINKS);
}

void gr_skeleton_move_digit(hand_skeleton *hand, int digit)
{
    float *angles = hand->pose.digits[digit];
    for (int i = 0; i < ANGLES; i++) {
        angle_range range = gr_joint_range(digit, i);
        angles[i] = GR_CLAMP(angles[i], range.low, range.high);
    }
    hand_bone *bones = &hand->bones[bone_of(digit, 0)];
    gr_vec3 knuckle = bone_point(&bones[0], 1);
    bones[1].frame =
        digit == THUMB ? thumb_base(angles, knuckle) : finger_base(hand, digit, knuckle);
    for (int link = 2; link < LINKS; link++) {
        bones[link].frame = flex(bones[link - 1].frame, angles[link]);
        bones[link].frame.origin = bone_point(&bones[link - 1], 1);
    }
}

static void build_digit(hand_skeleton *hand, int digit)
{
    const hand_shape *shape = &hand->shape;
    hand_bone *bones = &hand->bones[bone_of(digit, 0)];
    gr_vec3 root = gr_mul(anatomy[digit].root, shape->palm);
    gr_vec3 span = gr_sub(gr_mul(anatomy[digit].knuckle, shape->palm), root);
    bones[0].frame =
        flex(gr_pose_aim(root, span, PALMAR), 0.5f * hand->pose.cupping * anatomy[digit].cupping);
    for (int link = 0; link < LINKS; link++) {
        bones[link].length =
            link ? anatomy[digit].lengths[link - 1] * shape->length[digit] : gr_length(span);
        bones[link].base_radius = radius_at(shape, digit, link);
        bones[link].tip_radius = radius_at(shape, digit, link + 1);
    }
    gr_skeleton_move_digit(hand, digit);
}

void gr_skeleton_move_arm(hand_skeleton *hand)
{
    const hand_pose *pose = &hand->pose;
    float girth = hand->shape.arm_girth;
    gr_pose arm = gr_pose_aim(gr_v3(0, 0, 0), gr_v3(0, -1, 0), PALMAR);
    arm = gr_pose_turn(flex(arm, pose->wrist_flexion), PALMAR, pose->wrist_deviation);
    hand->bones[FOREARM] = (hand_bone){arm, 0.26f, 0.019f * girth, 0.038f * girth};
    gr_vec3 hinge = gr_v3(cosf(pose->elbow_direction), 0, sinf(pose->elbow_direction));
    arm = gr_pose_turn(arm, gr_pose_direction(&arm, hinge), pose->elbow_flexion);
    arm.origin = bone_point(&hand->bones[FOREARM], 1);
    hand->bones[UPPER_ARM] = (hand_bone){arm, 0.40f, 0.038f * girth, 0.044f * girth};
}

void gr_skeleton_build(hand_skeleton *hand)
{
    for (int digit = 0; digit < DIGITS; digit++)
        build_digit(hand, digit);
    gr_skeleton_move_arm(hand);
}

void gr_skeleton_rest(hand_skeleton *hand)
{
    *hand = (hand_skeleton){.shape = {{1, 1, 1}, {1, 1, 1, 1, 1}, 1, 1, 1}};
    for (int digit = 0; digit < DIGITS; digit++)
        hand->pose.digits[digit][SPREAD] = anatomy[digit].rest_spread;
    gr_skeleton_build(hand);
}

static hand_shape random_shape(gr_rng *rng)
{
    float size = between(rng, 0.88f, 1.1f), stoutness = 1.045f + jitter(rng, 0.16f);
    hand_shape shape = {.girth = size * stoutness};
    shape.palm =
        gr_v3(size * mix(1, stoutness, 0.8f), size * (1 + jitter(rng, 0.07f)), shape.girth);
    shape.taper = between(rng, 0.9f, 1.06f);
    shape.arm_girth = shape.girth * between(rng, 0.92f, 1.1f);
    float length = size * (1 + jitter(rng, 0.09f));
    for (int digit = 0; digit < DIGITS; digit++)
        shape.length[digit] = length * (1 + jitter(rng, 0.04f));
    return shape;
}

void gr_skeleton_random(hand_skeleton *hand, gr_rng *rng)
{
    hand_shape shape = random_shape(rng);
    gr_skeleton_random_like(hand, &shape, rng);
}

void gr_skeleton_random_like(hand_skeleton *hand, const hand_shape *shape, gr_rng *rng)
{
    *hand = (hand_skeleton){.shape = *shape};
    hand_pose *pose = &hand->pose;
    pose->cupping = between(rng, 0, 0.3f);
    pose->wrist_flexion = jitter(rng, 0.7f) - 0.2f;
    pose->wrist_deviation = jitter(rng, 0.4f) - 0.08f;
    pose->elbow_flexion = between(rng, 0.1f, 1.3f);
    pose->elbow_direction = between(rng, -0.4f, 2.8f);
    float spread = gr_rng_chance(rng, 0.65f) ? between(rng, 0.03f, 0.4f) : between(rng, 0.4f, 1);
    for (int digit = INDEX; digit < DIGITS; digit++)
        pose->digits[digit][SPREAD] = anatomy[digit].rest_spread * spread + jitter(rng, 0.04f);
    gr_skeleton_build(hand);
}

void gr_skeleton_joints(const hand_skeleton *hand, gr_vec3 joints[GR_HAND_JOINTS])
{
    joints[0] = hand->bones[FOREARM].frame.origin;
    for (int joint = 1; joint < GR_HAND_JOINTS; joint++) {
        const hand_bone *bone = &hand->bones[joint];
        bool is_tip = joint % LINKS == 0;
        joints[joint] = bone_point(bone, is_tip ? 1 + 0.6f * bone->tip_radius / bone->length : 1);
    }
}
