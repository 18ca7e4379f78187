/* Once the rotation is removed, a still point's two rays lie in one plane with the direction of
 * travel. That direction is so the smallest eigenvector of the sum of n n', with n the rays' cross
 * product; here Gauss-Newton finds it and the rotation together, with weights that leave out moving
 * things. Errors are in pixels. */
#include "egomotion.h"

enum { LEAST_PAIRS = 24, SCOUTING_PAIRS = 200, ROUNDS = 12, LAST_ROUNDS = 6 };

#define NOISE 0.4f         /* of good flow */
#define WIDEST_SCALE 24.0f /* of the weights, in the first round */
#define CLEAR_PARALLAX 3.0f
#define MOVING_SHARE 0.2f /* of the points show parallax, unless the camera stands */
#define CLEAR_GAIN 0.85f  /* a correction must cut the cost to this share */
#define WRONG_TURN (3 * GR_PI / 180)
#define WRONG_HEADING (30 * GR_PI / 180)

/* Every `step`th of the pairs. */
typedef struct {
    const gr_ray_pair *pairs;
    int count, step;
    float pixel;
} evidence;

static inline gr_vec3 turned(const gr_pose *pose, const gr_ray_pair *pair)
{
    return gr_pose_direction(pose, pair->later);
}

static inline void accumulate(double *normal, double *sums, const float *slopes, int n, float error,
                              float weight)
{
    for (int i = 0; i < n; i++) {
        sums[i] -= weight * slopes[i] * error;
        for (int j = i; j < n; j++)
            normal[i * n + j] += weight * slopes[i] * slopes[j];
    }
}

static inline float weight_of(float squared_error, float scale)
{
    float spread = 1 + squared_error / (scale * scale);
    return 1 / (spread * spread);
}

static float scale_of(int round, int rounds, float widest)
{
    return widest * powf(2 * NOISE / widest, (float)round / (float)(rounds - 1));
}

static void turn(gr_pose *pose, const double by[3])
{
    gr_vec3 axis = gr_v3((float)by[0], (float)by[1], (float)by[2]);
    *pose = gr_pose_turn(*pose, axis, gr_length(axis));
}

/* The rotation that alone explains the most. */
static gr_pose fit_rotation(const evidence *e)
{
    gr_pose pose = gr_pose_at(gr_v3(0, 0, 0));
    for (int round = 0; round < ROUNDS; round++) {
        double normal[9] = {0}, step[3] = {0};
        float scale = scale_of(round, ROUNDS, 8 * WIDEST_SCALE) * e->pixel;
        for (int i = 0; i < e->count; i += e->step) {
            gr_vec3 q = turned(&pose, &e->pairs[i]), miss = gr_sub(q, e->pairs[i].earlier);
            float weight = weight_of(gr_dot(miss, miss), scale);
            accumulate(normal, step, (float[]){0, q.z, -q.y}, 3, miss.x, weight);
            accumulate(normal, step, (float[]){-q.z, 0, q.x}, 3, miss.y, weight);
            accumulate(normal, step, (float[]){q.y, -q.x, 0}, 3, miss.z, weight);
        }
        if (gr_solve_symmetric(normal, step, 3, 1))
            turn(&pose, step);
    }
    return pose;
}

/* The share of the points that the rotation leaves further apart than `pixels`. */
static float share_beyond(const evidence *e, const gr_pose *pose, float pixels)
{
    int beyond = 0;
    for (int i = 0; i < e->count; i++)
        beyond += gr_distance(turned(pose, &e->pairs[i]), e->pairs[i].earlier) > pixels * e->pixel;
    return (float)beyond / (float)e->count;
}

/* The origin is a unit vector. */
static gr_pose refine(const evidence *e, gr_pose pose, int rounds, float widest)
{
    for (int round = 0; round < rounds; round++) {
        double normal[25] = {0}, step[5] = {0};
        float scale = scale_of(round, rounds, widest) * e->pixel;
        gr_pose aside = gr_pose_aim(pose.origin, pose.origin, gr_v3(0, 1, 0));
        for (int i = 0; i < e->count; i += e->step) {
            gr_vec3 r = e->pairs[i].earlier, q = turned(&pose, &e->pairs[i]), n = gr_cross(r, q);
            gr_vec3 plane = gr_cross(pose.origin, r), by_turn = gr_cross(q, plane);
            float inverse = 1 / (gr_dot(plane, plane) + 1e-3f), error = gr_dot(pose.origin, n);
            float slopes[] = {by_turn.x, by_turn.y, by_turn.z, gr_dot(aside.x, n),
                              gr_dot(aside.z, n)};
            accumulate(normal, step, slopes, 5, error,
                       inverse * weight_of(error * error * inverse, scale));
        }
        if (!gr_solve_symmetric(normal, step, 5, 1))
            break;
        turn(&pose, step);
        pose.origin = gr_unit(
            gr_along(gr_along(pose.origin, aside.x, (float)step[3]), aside.z, (float)step[4]));
    }
    return pose;
}

/* From 0 to 1. A point off its plane counts against a move, and so does one behind the camera, but
 * less: drifting clouds are a little behind it. */
static float cost(const evidence *e, const gr_pose *pose)
{
    float sum = 0;
    int count = 0;
    for (int i = 0; i < e->count; i += e->step, count++) {
        gr_vec3 r = e->pairs[i].earlier, n = gr_cross(r, turned(pose, &e->pairs[i]));
        gr_vec3 plane = gr_cross(pose->origin, r);
        float off = gr_dot(pose->origin, n), behind = fminf(gr_dot(plane, n), 0) / 8;
        float error =
            (off * off + behind * behind) / ((gr_dot(plane, plane) + 1e-3f) * e->pixel * e->pixel);
        sum += error / (error + 4 * NOISE * NOISE);
    }
    return sum / (float)count;
}

static gr_pose search(const evidence *all, const evidence *few, gr_pose rotation)
{
    static const gr_vec3 HEADINGS[] = {{0, 0, 1},  {1, 0, 0},  {0, 1, 0},  {1, 1, 1},
                                       {-1, 1, 1}, {1, -1, 1}, {-1, -1, 1}};
    gr_pose best = rotation;
    float least = INFINITY;
    for (size_t i = 0; i < GR_COUNT(HEADINGS); i++) {
        rotation.origin = gr_unit(HEADINGS[i]);
        gr_pose pose = refine(few, rotation, ROUNDS, WIDEST_SCALE);
        for (int side = 0; side < 2; side++, pose.origin = gr_scale(pose.origin, -1)) {
            float now = cost(few, &pose);
            best = now < least ? pose : best;
            least = fminf(now, least);
        }
    }
    return refine(all, best, LAST_ROUNDS, 4 * NOISE);
}

static bool far_apart(const gr_pose *a, const gr_pose *b)
{
    return gr_length(gr_pose_turn_between(*a, *b)) > WRONG_TURN ||
           gr_dot(a->origin, b->origin) < cosf(WRONG_HEADING);
}

/* The given pose, unless one near it explains the frames clearly better. */
static gr_pose correct(const evidence *all, gr_move *move, const gr_pose *seen)
{
    gr_pose given = move->pose;
    given.origin = gr_unit(given.origin);
    gr_pose near = refine(all, given, ROUNDS, WIDEST_SCALE / 4);
    float given_cost = cost(all, &given), seen_cost = cost(all, seen);
    float near_cost = cost(all, &near);
    if (!(near_cost < seen_cost)) {
        near = *seen;
        near_cost = seen_cost;
    }
    bool far = far_apart(&given, &near);
    move->contradicted = move->judged && far && given_cost > 2 * seen_cost;
    return !far && near_cost < CLEAR_GAIN * given_cost ? near : given;
}

void gr_find_move(gr_move *move, const gr_ray_pair *pairs, int count, float pixel, gr_vec3 heading)
{
    const evidence all = {pairs, count, 1, pixel};
    const evidence few = {pairs, count, GR_DIV_UP(count, SCOUTING_PAIRS) | 1, pixel};
    float distance = gr_length(move->pose.origin);
    bool has_pose = move->known != GR_KNOWN_DISTANCE;
    move->judged = move->contradicted = false;
    if (!has_pose)
        move->pose = gr_pose_at(gr_scale(heading, distance));
    if (move->known == GR_KNOWN_EXACTLY || count < LEAST_PAIRS)
        return;
    gr_pose rotation = fit_rotation(&few);
    if (distance == 0 || share_beyond(&all, &rotation, NOISE) < MOVING_SHARE) {
        move->pose = rotation;
        return;
    }
    gr_pose seen = search(&all, &few, rotation);
    move->judged =
        share_beyond(&all, &rotation, CLEAR_PARALLAX) > MOVING_SHARE && cost(&all, &seen) < 0.35f;
    move->pose = has_pose ? correct(&all, move, &seen) : seen;
    move->pose.origin = gr_scale(move->pose.origin, distance);
}
