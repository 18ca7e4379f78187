/* Finding room for an object in a hand whose pose is given. The hand is a set of balls. The object
 * starts in the grip, and is pushed by those that it meets and drawn by the pads that are near. */
#include "blend.h"
#include "grasp.h"

enum { PALM = DIGITS, ARM, MOST_BALLS = 72, ROUNDS = 16, PUSH_ONLY_ROUNDS = 6 };

/* A pad this near holds the object: a mimed grip does not quite touch. */
#define NEAR 0.009f
/* The three joints of a finger that holds something add up to this angle or more. */
#define LEAST_BEND 0.9f
/* The object turns as if its mass lay this far from the grip. */
#define GYRATION 0.04f

typedef struct {
    gr_vec3 centre, inner; /* `inner` points out of the palm's side */
    float radius;
    int owner; /* the digit of a pad, PALM, or ARM for what cannot hold */
} ball;

typedef struct {
    ball balls[MOST_BALLS];
    int count;
} ball_set;

static float bend_of(const hand_skeleton *hand, int digit)
{
    const float *angles = hand->pose.digits[digit];
    return angles[BASE] + angles[MID] + angles[END];
}

static gr_vec3 tip_of(const hand_skeleton *hand, int digit)
{
    return bone_point(&hand->bones[bone_of(digit, LINKS - 1)], 1);
}

bool gr_hand_is_open(const hand_skeleton *hand)
{
    float bend = 0;
    for (int digit = INDEX; digit < DIGITS; digit++)
        bend += bend_of(hand, digit) / (DIGITS - 1);
    float gap = gr_distance(tip_of(hand, THUMB), tip_of(hand, INDEX));
    return bend < LEAST_BEND &&
           (bend_of(hand, INDEX) < LEAST_BEND || gap > 0.08f * hand->shape.girth);
}

gr_vec3 gr_hand_hollow(const hand_skeleton *hand)
{
    gr_vec3 sum = {0};
    float total = 0;
    for (int digit = INDEX; digit < DIGITS; digit++) {
        const hand_bone *bones = &hand->bones[bone_of(digit, 0)];
        float weight = 0.05f + ramp(0.8f, 2.2f, bend_of(hand, digit));
        /* Straighter fingers close round something larger, whose centre is further from them. */
        float lift = mix(0.045f, 0.008f, ramp(0.3f, 3.2f, bend_of(hand, digit)));
        for (int link = 0; link < LINKS; link++) {
            gr_vec3 middle = bone_point(&bones[link], link ? 0.5f : 0.7f);
            sum = gr_along(sum, gr_along(middle, bones[link].frame.z, lift), weight);
            total += weight;
        }
    }
    return gr_scale(sum, 1 / total);
}

static void add_row(ball_set *set, const hand_bone *bone, int count, float reach, float pad,
                    int owner)
{
    for (int i = 1; i <= count; i++) {
        float share = reach * (float)i / (float)count;
        set->balls[set->count++] = (ball){gr_along(bone_point(bone, share), bone->frame.z, pad),
                                          bone->frame.z, bone_radius(bone, share), owner};
    }
}

static void make_balls(ball_set *set, const hand_skeleton *hand)
{
    set->count = 0;
    for (int digit = 0; digit < DIGITS; digit++) {
        const hand_bone *bones = &hand->bones[bone_of(digit, 0)];
        add_row(set, &bones[0], digit == THUMB ? 1 : 4, 1, 0.003f, PALM);
        add_row(set, &bones[1], 3, 1, 0, digit == THUMB ? PALM : ARM);
        add_row(set, &bones[2], 2, 1, 0, digit);
        add_row(set, &bones[3], 2, 1, 0, digit);
    }
    gr_vec3 web = gr_mix(bone_point(&hand->bones[bone_of(THUMB, 1)], 0.9f),
                         bone_point(&hand->bones[bone_of(INDEX, 0)], 0.65f), 0.5f);
    set->balls[set->count++] = (ball){web, {0, 0, 1}, 0.013f * hand->shape.girth, PALM};
    add_row(set, &hand->bones[FOREARM], 7, 0.8f, 0, ARM);
}

static float gap_to(const hand_grasp *grasp, const ball *from)
{
    return grasp_clearance(grasp, from->centre, from->radius);
}

/* Out of the object, towards a ball at this gap. */
static gr_vec3 normal_at(const hand_grasp *grasp, const ball *at, float gap)
{
    const float step = 0.001f;
    gr_vec3 c = at->centre;
    return gr_unit(gr_v3(grasp_clearance(grasp, gr_v3(c.x + step, c.y, c.z), at->radius) - gap,
                         grasp_clearance(grasp, gr_v3(c.x, c.y + step, c.z), at->radius) - gap,
                         grasp_clearance(grasp, gr_v3(c.x, c.y, c.z + step), at->radius) - gap));
}

/* Closes a share of the gap to a ball, by the least shift and turn that will do it. */
static void nudge(hand_grasp *grasp, const ball *by, float gap, float share)
{
    gr_vec3 normal = normal_at(grasp, by, gap), pivot = grasp->grip.origin;
    gr_vec3 lever = gr_scale(gr_cross(gr_sub(by->centre, pivot), normal), 1 / GYRATION);
    float shift = share * gap / (1 + gr_dot(lever, lever));
    gr_pose motion = gr_pose_turn(gr_pose_at(gr_along(pivot, normal, shift)), lever,
                                  shift * gr_length(lever) / GYRATION);
    motion = gr_pose_chain(motion, gr_pose_at(gr_scale(pivot, -1)));
    grasp->object_pose = gr_pose_chain(motion, grasp->object_pose);
    grasp->grip = gr_pose_chain(motion, grasp->grip);
}

/* For each digit and the palm, the nearest ball and its gap. */
typedef struct {
    const ball *balls[ARM + 1];
    float gaps[ARM + 1], least;
} contacts;

static contacts push_out(hand_grasp *grasp, const ball_set *set, float share)
{
    contacts near = {.least = INFINITY};
    for (int owner = 0; owner <= ARM; owner++) {
        near.balls[owner] = set->balls;
        near.gaps[owner] = INFINITY;
    }
    for (const ball *each = set->balls; each < set->balls + set->count; each++) {
        float gap = gap_to(grasp, each);
        near.least = GR_MIN(near.least, gap);
        if (gap < near.gaps[each->owner]) {
            near.balls[each->owner] = each;
            near.gaps[each->owner] = gap;
        }
        if (gap < 0 && share > 0)
            nudge(grasp, each, gap, share);
    }
    return near;
}

static bool is_held(const hand_grasp *grasp, const contacts *near, bool resting)
{
    gr_vec3 normals[ARM];
    int touching = 0, digits = 0;
    for (int owner = 0; owner <= PALM; owner++) {
        const ball *pad = near->balls[owner];
        if (near->gaps[owner] > (resting ? 2 * NEAR : NEAR))
            continue;
        normals[touching] = normal_at(grasp, pad, near->gaps[owner]);
        float facing = -gr_dot(normals[touching], pad->inner);
        if (facing < -0.6f && owner != THUMB)
            return false; /* against the back of a finger */
        digits += facing > -0.2f && owner != PALM;
        touching += facing > -0.2f;
    }
    bool opposed = false;
    for (int a = 0; a < touching; a++)
        for (int b = 0; b < a; b++)
            opposed |= gr_dot(normals[a], normals[b]) < -0.2f;
    if (grasp->object->grip.kind == GRIP_PINCH)
        return opposed && digits >= 2 && near->gaps[THUMB] < NEAR &&
               GR_MIN(near->gaps[INDEX], near->gaps[MIDDLE]) < NEAR;
    return resting ? touching >= 2 : opposed && digits >= 2;
}

static gr_pose start_pinch(const hand_skeleton *hand, gr_rng *rng)
{
    gr_vec3 thumb = tip_of(hand, THUMB);
    gr_vec3 finger =
        gr_mix(tip_of(hand, INDEX), tip_of(hand, MIDDLE), gr_rng_chance(rng, 0.7f) ? 0 : 0.5f);
    gr_vec3 centre = gr_mix(thumb, finger, 0.5f);
    gr_pose frame =
        gr_pose_aim(centre, gr_sub(finger, thumb), gr_sub(centre, gr_v3(0.01f, 0.06f, 0)));
    return gr_pose_turn(frame, frame.y, jitter(rng, 0.9f));
}

static gr_pose start_grip(const hand_skeleton *hand, grip_kind kind, gr_rng *rng)
{
    if (kind == GRIP_PINCH)
        return start_pinch(hand, rng);
    gr_pose frame = gr_grip_in_hand(kind, &hand->shape, rng);
    gr_vec3 hollow = gr_add(gr_hand_hollow(hand), jitter3(rng, 0.008f));
    frame.origin = gr_v3(frame.origin.x, GR_MIN(hollow.y, frame.origin.y + 0.015f), hollow.z);
    return frame;
}

bool gr_grasp_settle(hand_grasp *grasp, hold_rules rules, gr_rng *rng)
{
    const solid_grip *grip = &grasp->object->grip;
    if (grip->kind == GRIP_PINCH && bend_of(&grasp->hand, INDEX) < LEAST_BEND)
        return false;
    ball_set set;
    make_balls(&set, &grasp->hand);
    gr_pose start = grasp->grip = start_grip(&grasp->hand, grip->kind, rng);
    grasp->object_pose =
        gr_pose_chain(start, gr_pose_inverse(gr_grip_in_object(grip, grasp->left, rng)));
    for (int round = ROUNDS; round > 0; round--) {
        contacts near = push_out(grasp, &set, round > PUSH_ONLY_ROUNDS ? 0.5f : 0.3f);
        if (round < ROUNDS - 3 && near.least < -rules.sink - 0.008f)
            return false;
        for (int owner = 0; owner <= PALM && round > PUSH_ONLY_ROUNDS; owner++) {
            float gap = gap_to(grasp, near.balls[owner]);
            if (gap > 0.002f && gap < 0.035f && (owner != PALM || grip->kind != GRIP_PINCH))
                nudge(grasp, near.balls[owner], gap, 0.1f);
        }
    }
    contacts near = push_out(grasp, &set, 0);
    return near.least > -rules.sink && gr_distance(grasp->grip.origin, start.origin) < 0.035f &&
           gr_dot(grasp->grip.x, start.x) > 0.7f && is_held(grasp, &near, rules.resting);
}
