/* Levenberg-Marquardt over the skeleton's own parameters. Landmarks are much surer across the line
 * of sight than along it, so the two are weighed apart, and what is known of hands fills in. */
#include "fit.h"

#include "blend.h"

#include <string.h>

enum {
    SHIFT = 0,
    TURN = 3,
    DIGIT_ANGLES = 6,
    CUPPING = DIGIT_ANGLES + DIGITS * ANGLES,
    SIZE,
    WIDTH,
    PALM_LENGTH,
    LENGTHS,
    UNKNOWNS = LENGTHS + DIGITS
};
enum { MOST_RESIDUALS = 4 * GR_HAND_JOINTS + 2 * UNKNOWNS, MOST_STEPS = 15 };

/* A left hand is mirrored, and fitted as a right one. */
typedef struct {
    gr_vec3 targets[GR_HAND_JOINTS], rays[GR_HAND_JOINTS];
    gr_pose start; /* SHIFT and TURN are relative to it */
    bool left, measured;
    float across, along; /* the landmarks' standard deviations */
} problem;

typedef struct {
    float values[UNKNOWNS], cost;
} guess;

static gr_vec3 mirrored(gr_vec3 point, bool left)
{
    return gr_v3(left ? -point.x : point.x, point.y, point.z);
}

static angle_range range_of(int unknown)
{
    if (unknown < DIGIT_ANGLES)
        return (angle_range){-INFINITY, INFINITY};
    if (unknown < CUPPING)
        return gr_joint_range((unknown - DIGIT_ANGLES) / ANGLES, (unknown - DIGIT_ANGLES) % ANGLES);
    return unknown == CUPPING ? (angle_range){-0.05f, 0.4f}
           : unknown == SIZE  ? (angle_range){0.4f, 1.8f}
                              : (angle_range){0.75f, 1.3f};
}

static gr_pose view_of(const problem *task, const float *values)
{
    gr_vec3 turn = {values[TURN], values[TURN + 1], values[TURN + 2]};
    gr_pose view = gr_pose_turn(task->start, turn, gr_length(turn));
    /* In decimetres, so that one step suits every unknown. */
    view.origin =
        gr_along(view.origin, gr_v3(values[SHIFT], values[SHIFT + 1], values[SHIFT + 2]), 0.1f);
    return view;
}

static void build(hand_skeleton *hand, const float *values)
{
    float size = values[SIZE], girth = size * mix(1, values[WIDTH], 0.7f);
    hand->shape = (hand_shape){{size * values[WIDTH], size * values[PALM_LENGTH], girth},
                               .girth = girth,
                               .taper = 1,
                               .arm_girth = girth};
    for (int digit = 0; digit < DIGITS; digit++)
        hand->shape.length[digit] = size * values[LENGTHS + digit];
    hand->pose = (hand_pose){.cupping = values[CUPPING]};
    memcpy(hand->pose.digits, &values[DIGIT_ANGLES], sizeof hand->pose.digits);
    gr_skeleton_build(hand);
}

/* From each joint to its landmark. An unmeasured hand may be at any distance. */
static void measure(const problem *task, const float *values, gr_vec3 across[GR_HAND_JOINTS],
                    float along[GR_HAND_JOINTS])
{
    hand_skeleton hand;
    build(&hand, values);
    gr_skeleton_joints(&hand, across);
    gr_pose view = view_of(task, values);
    float mean = 0;
    for (int i = 0; i < GR_HAND_JOINTS; i++) {
        gr_vec3 miss = gr_sub(task->targets[i], gr_pose_point(&view, across[i]));
        along[i] = gr_dot(miss, task->rays[i]);
        across[i] = gr_along(miss, task->rays[i], -along[i]);
        mean += along[i] / GR_HAND_JOINTS;
    }
    for (int i = 0; i < GR_HAND_JOINTS && !task->measured; i++)
        along[i] -= mean;
}

/* Trackers disagree on where the wrist and the joints inside the palm are. */
static float trust_in(int joint)
{
    return joint <= bone_of(THUMB, 0) ? 0.4f : joint % LINKS == 1 ? 0.75f : 1;
}

/* Past two deviations, a miss counts by its size and not by its square. */
static float softened(float deviations)
{
    return 1 / sqrtf(sqrtf(1 + deviations * deviations / 4));
}

static float *add_priors(float *out, const problem *task, const float *values)
{
    static const float usual_spread[DIGITS] = {-0.1f, 0.1f, 0.01f, -0.07f, -0.18f};
    float mean_length = 0;
    for (int digit = 0; digit < DIGITS; digit++)
        mean_length += values[LENGTHS + digit] / DIGITS;
    for (int digit = 0; digit < DIGITS; digit++) {
        const float *angles = &values[DIGIT_ANGLES + digit * ANGLES];
        *out++ = (angles[SPREAD] - usual_spread[digit]) / (digit == THUMB ? 0.4f : 0.2f);
        *out++ = (angles[BASE] - 0.3f) / 0.8f;
        *out++ = (angles[MID] - 0.4f) / 0.9f;
        *out++ = (angles[END] - 0.6f * angles[MID]) / (digit == THUMB ? 0.5f : 0.2f);
        *out++ = (values[LENGTHS + digit] - mean_length) / 0.04f;
        for (int angle = BASE; angle <= MID && digit > INDEX; angle++) {
            float apart = (angles[angle] - angles[angle - ANGLES]) / 0.25f;
            *out++ = apart * softened(2 * apart);
        }
    }
    *out++ = (values[CUPPING] - 0.12f) / 0.12f;
    *out++ = (values[SIZE] - 1) / (task->measured ? 0.3f : 0.002f);
    *out++ = (values[WIDTH] - 1) / 0.05f;
    *out++ = (values[PALM_LENGTH] - 1) / 0.05f;
    *out++ = (mean_length - 1) / 0.05f;
    return out;
}

static int residuals(float out[MOST_RESIDUALS], const problem *task, guess *at)
{
    gr_vec3 across[GR_HAND_JOINTS];
    float along[GR_HAND_JOINTS], *next = out;
    measure(task, at->values, across, along);
    for (int i = 0; i < GR_HAND_JOINTS; i++) {
        gr_vec3 miss = gr_scale(across[i], trust_in(i) / task->across);
        miss = gr_scale(miss, softened(gr_length(miss)));
        float depth = along[i] * GR_MIN(trust_in(i) / task->across, 1 / task->along);
        *next++ = miss.x;
        *next++ = miss.y;
        *next++ = miss.z;
        *next++ = depth * softened(depth);
    }
    int count = (int)(add_priors(next, task, at->values) - out);
    at->cost = 0;
    for (int i = 0; i < count; i++)
        at->cost += out[i] * out[i];
    return count;
}

typedef struct {
    double curvature[UNKNOWNS][UNKNOWNS], descent[UNKNOWNS];
} normal_equations;

/* An unknown that presses against its limit is left out. */
static void linearise(normal_equations *out, const problem *task, guess *at)
{
    float base[MOST_RESIDUALS], moved[MOST_RESIDUALS], slopes[MOST_RESIDUALS][UNKNOWNS];
    int count = residuals(base, task, at);
    *out = (normal_equations){0};
    for (int j = 0; j < UNKNOWNS; j++) {
        angle_range range = range_of(j);
        float step = at->values[j] + 1e-3f > range.high ? -1e-3f : 1e-3f, descent = 0;
        guess near = *at;
        near.values[j] += step;
        residuals(moved, task, &near);
        for (int i = 0; i < count; i++)
            descent -= base[i] * (moved[i] - base[i]) / step;
        bool stuck = descent > 0 ? at->values[j] >= range.high : at->values[j] <= range.low;
        out->descent[j] = stuck ? 0 : descent;
        for (int i = 0; i < count; i++)
            slopes[i][j] = stuck ? 0 : (moved[i] - base[i]) / step;
    }
    for (int i = 0; i < count; i++)
        for (int j = 0; j < UNKNOWNS; j++)
            if (slopes[i][j] != 0)
                for (int k = 0; k < UNKNOWNS; k++)
                    out->curvature[j][k] += (double)slopes[i][j] * slopes[i][k];
}

static guess step_from(const guess *at, normal_equations system, const problem *task, float damping)
{
    guess next = *at;
    for (int j = 0; j < UNKNOWNS; j++)
        system.curvature[j][j] += damping;
    if (!gr_solve_symmetric(&system.curvature[0][0], system.descent, UNKNOWNS, 1))
        return next;
    for (int j = 0; j < UNKNOWNS; j++) {
        angle_range range = range_of(j);
        next.values[j] = GR_CLAMP(at->values[j] + (float)system.descent[j], range.low, range.high);
    }
    float unused[MOST_RESIDUALS];
    residuals(unused, task, &next);
    return next;
}

static guess descend(guess at, const problem *task)
{
    float damping = 30;
    for (int step = 0; step < MOST_STEPS; step++) {
        normal_equations system;
        linearise(&system, task, &at);
        guess next = step_from(&at, system, task, damping);
        while (!(next.cost < at.cost) && damping < 1e6f)
            next = step_from(&at, system, task, damping *= 6);
        if (!(next.cost < at.cost))
            break;
        bool settled = next.cost > 0.99f * at.cost;
        at = next;
        damping /= 3;
        if (settled)
            break;
    }
    return at;
}

static problem pose_problem(const gr_vec3 joints[GR_HAND_JOINTS], bool measured, bool left)
{
    problem task = {
        .left = left, .measured = measured, .across = 0.003f, .along = measured ? 0.006f : 0.012f};
    gr_landmarks right = {.measured = true, .side = GR_SIDE_RIGHT};
    for (int i = 0; i < GR_HAND_JOINTS; i++) {
        right.space[i] = task.targets[i] = mirrored(joints[i], left);
        task.rays[i] = gr_unit(task.targets[i]);
    }
    task.start = gr_palm_pose(&right, NULL);
    task.start.origin = task.targets[0];
    return task;
}

/* A finger that points along the line of sight may be bent either way, so start open and closed. */
static guess solve(const problem *task)
{
    guess best = {.cost = INFINITY};
    for (int closed = 0; closed < 2; closed++) {
        guess start = {0};
        for (int j = DIGIT_ANGLES; j < UNKNOWNS; j++)
            start.values[j] = j > CUPPING                                             ? 1
                              : j == CUPPING || (j - DIGIT_ANGLES) % ANGLES == SPREAD ? 0
                              : closed                                                ? 0.9f
                                                                                      : 0.2f;
        guess found = descend(start, task);
        if (!closed || found.cost < best.cost)
            best = found;
    }
    return best;
}

static void find_misses(const problem *task, const guess *at, gr_vec3 misses[GR_HAND_JOINTS],
                        float *across, float *along)
{
    float depths[GR_HAND_JOINTS], sideways = 0, lengthways = 0;
    measure(task, at->values, misses, depths);
    for (int i = 0; i < GR_HAND_JOINTS; i++) {
        sideways += gr_dot(misses[i], misses[i]) * trust_in(i) * trust_in(i);
        lengthways += depths[i] * depths[i];
    }
    *across = sqrtf(sideways / GR_HAND_JOINTS);
    *along = sqrtf(lengthways / GR_HAND_JOINTS);
}

/* Tries the side that the file gives and the one that the digits suggest, or both if it gives
 * none. Some of MediaPipe's releases swap the two, so a much better fit overrules it. */
static guess choose_side(problem *chosen, const gr_landmarks *landmarks, const gr_vec3 *joints)
{
    gr_side bent = gr_landmarks_side(&(gr_landmarks){0}, joints);
    bool left = gr_landmarks_side(landmarks, joints) == GR_SIDE_LEFT;
    *chosen = pose_problem(joints, landmarks->measured, left);
    guess best = solve(chosen);
    if (landmarks->side == bent)
        return best;
    problem other = pose_problem(joints, landmarks->measured, !left);
    guess rival = solve(&other);
    if (!(rival.cost * (landmarks->side ? 1.6f : 1) < best.cost))
        return best;
    *chosen = other;
    return rival;
}

hand_fit gr_fit_hand(const gr_landmarks *landmarks, const gr_camera *camera)
{
    gr_vec3 joints[GR_HAND_JOINTS];
    gr_landmarks_locate(landmarks, camera, joints);
    problem task;
    guess best = choose_side(&task, landmarks, joints);
    hand_fit fit = {.left = task.left};
    float along;
    find_misses(&task, &best, fit.misses, &fit.error, &along);
    /* Measured joints may be exact or rough: what the first fit missed by tells which. */
    if (task.measured) {
        task.across = GR_CLAMP(fit.error, 0.0007f, 0.003f);
        task.along = GR_CLAMP(1.2f * along, 0.001f, 0.02f);
        best = descend(best, &task);
        find_misses(&task, &best, fit.misses, &fit.error, &along);
    }
    build(&fit.hand, best.values);
    gr_pose view = view_of(&task, best.values), back = gr_pose_inverse(view);
    for (int i = 0; i < GR_HAND_JOINTS; i++)
        fit.misses[i] = gr_pose_direction(&back, fit.misses[i]);
    fit.view = (gr_pose){mirrored(view.x, fit.left), mirrored(view.y, fit.left),
                         mirrored(view.z, fit.left), mirrored(view.origin, fit.left)};
    return fit;
}

void gr_fit_pin(hand_fit *fit)
{
    gr_vec3 from = {0};
    for (int i = 1; i < GR_HAND_JOINTS; i++) {
        hand_bone *bone = &fit->hand.bones[i];
        float share = 0.8f * trust_in(i) * trust_in(i);
        gr_vec3 to = gr_along(bone_point(bone, 1), fit->misses[i], share);
        if (i % LINKS == 1)
            from = bone->frame.origin;
        bone->frame = gr_pose_aim(from, gr_sub(to, from), bone->frame.z);
        bone->length = GR_CLAMP(gr_distance(from, to), 0.7f * bone->length, 1.4f * bone->length);
        from = bone_point(bone, 1);
    }
}
