/* Choosing the camera. */
#include "blend.h"
#include "grasp.h"

enum { TRIES = 24, RAYS_ACROSS = 9 };

#define NEAREST_CAMERA 0.24f

static gr_vec3 hand_centre(const gr_vec3 joints[GR_HAND_JOINTS], const gr_pose *frame,
                           float *extent)
{
    gr_vec3 low = gr_pose_inner(frame, joints[0]), high = low;
    for (int i = 1; i < GR_HAND_JOINTS; i++) {
        low = gr_lowest(low, gr_pose_inner(frame, joints[i]));
        high = gr_highest(high, gr_pose_inner(frame, joints[i]));
    }
    *extent = GR_MAX(high.x - low.x, high.y - low.y) + 0.025f;
    return gr_pose_point(frame, gr_mix(low, high, 0.5f));
}

/* The hand as a few balls on each bone, splatted into a grid of depths along the camera's axis. */
static void splat_hand(float depths[RAYS_ACROSS][RAYS_ACROSS], const hand_skeleton *hand,
                       const gr_pose *eye, const gr_camera *grid)
{
    for (int i = 0; i < 3 * GR_HAND_JOINTS; i++) {
        const hand_bone *bone = &hand->bones[i / 3];
        float share = (float)(i % 3 + 1) / (i / 3 == FOREARM ? 12 : 3);
        gr_vec3 ball = gr_camera_project(grid, gr_pose_inner(eye, bone_point(bone, share)));
        float radius = 1.1f * bone_radius(bone, share) * grid->fx / ball.z;
        int right = GR_MIN((int)(ball.x + radius), RAYS_ACROSS - 1),
            bottom = GR_MIN((int)(ball.y + radius), RAYS_ACROSS - 1);
        for (int row = GR_MAX((int)(ball.y - radius), 0); row <= bottom; row++)
            for (int column = GR_MAX((int)(ball.x - radius), 0); column <= right; column++) {
                gr_vec3 miss = {(float)column - ball.x, (float)row - ball.y, 0};
                if (gr_dot(miss, miss) < radius * radius &&
                    (depths[row][column] == 0 || ball.z < depths[row][column]))
                    depths[row][column] = ball.z;
            }
    }
}

/* How far along a ray it first meets the object, within a hand's length of `around`; or INFINITY.
 */
static float object_hit(const hand_grasp *grasp, gr_vec3 eye, gr_vec3 ray, float around)
{
    float along = around - 0.15f;
    for (int i = 0; i < 16 && along < around + 0.15f; i++) {
        float distance = grasp_clearance(grasp, gr_along(eye, ray, along), -grasp->slack);
        if (distance < 0.0015f)
            return along;
        along += distance;
    }
    return INFINITY;
}

/* The chance of keeping a view, from a few rays: best when both orders are well seen. */
static float merit(const hand_grasp *grasp, const gr_pose *eye, gr_vec3 centre, float extent)
{
    gr_vec3 middle = gr_pose_inner(eye, centre);
    float focal = RAYS_ACROSS * middle.z / extent, half = (RAYS_ACROSS - 1) / 2.0f;
    gr_camera grid = {.width = RAYS_ACROSS,
                      .height = RAYS_ACROSS,
                      .fx = focal,
                      .fy = focal,
                      .cx = half - focal * middle.x / middle.z,
                      .cy = half - focal * middle.y / middle.z};
    float depths[RAYS_ACROSS][RAYS_ACROSS] = {{0}};
    splat_hand(depths, &grasp->hand, eye, &grid);
    int before = 0, behind = 0;
    for (int row = 0; row < RAYS_ACROSS; row++)
        for (int column = 0; column < RAYS_ACROSS; column++) {
            if (depths[row][column] == 0)
                continue;
            gr_vec3 ray = gr_pose_direction(eye, gr_camera_ray(&grid, (float)column, (float)row));
            float hand = depths[row][column] * gr_length(ray);
            float object = object_hit(grasp, eye->origin, gr_unit(ray), hand);
            before += object < INFINITY && hand < object;
            behind += object < hand;
        }
    if (before + behind < 2)
        return 0;
    float share = (float)before / (float)(before + behind);
    return mix(0.12f, 1, ramp(0, 0.2f, share)) * mix(0.07f, 1, ramp(0.92f, 0.62f, share));
}

/* The camera's axes in the hand's frame. More often than not the arm comes from below. */
static gr_pose random_axes(const hand_grasp *grasp, gr_rng *rng)
{
    gr_vec3 forward = gr_unit(gr_mul(gr_random_direction(rng), gr_v3(1, 0.7f, 1)));
    bool looked_into = grasp->object->grip.kind == GRIP_FLAT || grasp->slack < 0;
    bool own_view = gr_rng_chance(rng, 0.2f);
    if (own_view) /* down the arm, from the thumb's side */
        forward = gr_unit(gr_along(gr_v3(-0.55f, 0.6f, 0), forward, 0.6f));
    else if (looked_into && gr_rng_chance(rng, 0.35f)) /* facing the palm */
        forward = gr_unit(gr_along(gr_v3(0, 0, -1), forward, 0.6f));
    gr_pose aimed = gr_pose_aim(gr_v3(0, 0, 0), forward, grasp->hand.bones[FOREARM].frame.y);
    gr_pose axes = {gr_scale(aimed.x, grasp->left ? 1 : -1), aimed.z, aimed.y, aimed.origin};
    float roll =
        own_view || gr_rng_chance(rng, 0.5f) ? jitter(rng, 1.6f) : between(rng, -GR_PI, GR_PI);
    return gr_pose_turn(axes, forward, roll);
}

bool gr_view_shows(const grasp_view *view, gr_vec3 point)
{
    const gr_camera *camera = &view->camera;
    gr_vec3 at = gr_camera_project(camera, gr_pose_point(&view->hand_pose, point));
    return at.z > 0 && fabsf(at.x - camera->cx) < camera->cx &&
           fabsf(at.y - camera->cy) < camera->cy;
}

bool gr_view_suits_arm(const grasp_view *view, const hand_skeleton *hand)
{
    gr_vec3 eye = gr_pose_inner(&view->hand_pose, gr_v3(0, 0, 0));
    return bone_distance(&hand->bones[FOREARM], eye) > 0.11f &&
           bone_distance(&hand->bones[UPPER_ARM], eye) > 0.09f &&
           !gr_view_shows(view, bone_point(&hand->bones[UPPER_ARM], 1));
}

/* The share of the frame's shorter side that the hand spans: now and then far, or cut off. */
static float random_span(gr_rng *rng)
{
    float choice = between(rng, 0, 1);
    return choice < 0.1f    ? between(rng, 0.17f, 0.3f)
           : choice < 0.14f ? between(rng, 0.92f, 1.2f)
                            : mix(0.3f, 0.92f, powf(between(rng, 0, 1), 0.85f));
}

static float random_view(grasp_view *view, const hand_grasp *grasp, int width, int height,
                         gr_rng *rng)
{
    gr_vec3 joints[GR_HAND_JOINTS];
    gr_skeleton_joints(&grasp->hand, joints);
    gr_pose eye = random_axes(grasp, rng);
    float extent;
    gr_vec3 centre = hand_centre(joints, &eye, &extent);
    float pixels = random_span(rng) * (float)GR_MIN(width, height);
    gr_camera camera = gr_camera_make(width, height, between(rng, 0.45f, 1.2f));
    float distance = GR_MAX(extent * camera.fx / pixels, NEAREST_CAMERA * between(rng, 1, 1.5f));
    camera.fx = camera.fy = pixels * distance / extent;
    float column = camera.cx + jitter(rng, 0.5f * ((float)width - 0.8f * pixels));
    float row = camera.cy + jitter(rng, 0.5f * ((float)height - 0.8f * pixels));
    eye.origin =
        gr_along(centre, gr_pose_direction(&eye, gr_camera_ray(&camera, column, row)), -distance);
    *view = (grasp_view){camera, gr_pose_inverse(eye)};
    if (grasp_clearance(grasp, eye.origin, 0.08f) < 0)
        return -2;
    return gr_view_suits_arm(view, &grasp->hand) ? merit(grasp, &eye, centre, extent) : -1;
}

grasp_view gr_choose_view(const hand_grasp *grasp, int width, int height, gr_rng *rng)
{
    grasp_view best = {0}, view;
    float best_merit = -INFINITY;
    for (int i = 0; i < TRIES; i++) {
        float chance = random_view(&view, grasp, width, height, rng);
        if (gr_rng_chance(rng, chance))
            return view;
        if (chance > best_merit) {
            best_merit = chance;
            best = view;
        }
    }
    return best;
}
