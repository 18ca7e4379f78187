/* Poses from four corners. The two first guesses are those of Collins and Bartoli, "Infinitesimal
 * plane-based pose estimation", 2014; Levenberg-Marquardt then minimises the error in pixels. */
#include "sighting.h"

#include <string.h>

enum { MOST_STEPS = 30 };

gr_vec3 gr_marker_corner(float size, int corner)
{
    return gr_v3(corner == 1 || corner == 2 ? size / 2 : -size / 2,
                 corner < 2 ? size / 2 : -size / 2, 0);
}

gr_pose gr_pose_nudge(gr_pose pose, const double change[GR_DOF])
{
    gr_vec3 turn = gr_v3((float)change[3], (float)change[4], (float)change[5]);
    pose.origin = gr_add(pose.origin, gr_v3((float)change[0], (float)change[1], (float)change[2]));
    return gr_pose_turn(pose, turn, gr_length(turn));
}

void gr_pose_change(double change[GR_DOF], gr_pose from, gr_pose to)
{
    gr_vec3 shift = gr_sub(to.origin, from.origin), turn = gr_pose_turn_between(from, to);
    memcpy(change, (double[]){shift.x, shift.y, shift.z, turn.x, turn.y, turn.z},
           GR_DOF * sizeof *change);
}

static gr_vec2 see(const gr_pose *view, gr_vec3 point)
{
    gr_vec3 inner = gr_pose_inner(view, point);
    return (gr_vec2){inner.x / inner.z, inner.y / inner.z};
}

bool gr_sighting_make(gr_sighting *out, const gr_marker *marker, float size,
                      const gr_camera *camera)
{
    gr_vec3 rays[4];
    for (int i = 0; i < 4; i++)
        rays[i] = gr_camera_direction(camera, marker->corners[i].x, marker->corners[i].y);
    /* The centre is where the diagonals cross. */
    gr_vec3 centre = gr_unit(gr_cross(gr_cross(rays[0], gr_sub(rays[2], rays[0])),
                                      gr_cross(rays[1], gr_sub(rays[3], rays[1]))));
    gr_pose aimed = gr_pose_aim(gr_v3(0, 0, 0), centre, gr_v3(1, 0, 0));
    *out = (gr_sighting){.view = {aimed.z, aimed.x, aimed.y, aimed.origin}, .size = size};
    for (int i = 0; i < 4; i++) {
        gr_vec3 next = gr_sub(rays[(i + 1) % 4], rays[i]),
                last = gr_sub(rays[(i + 3) % 4], rays[i]);
        if (!(gr_dot(rays[i], centre) > 0 && gr_dot(gr_cross(next, last), rays[i]) > 0))
            return false;
        gr_vec2 pixel = marker->corners[i], at = out->corners[i] = see(&out->view, rays[i]);
        gr_vec2 right = see(&out->view, gr_camera_direction(camera, pixel.x + 1, pixel.y));
        gr_vec2 down = see(&out->view, gr_camera_direction(camera, pixel.x, pixel.y + 1));
        float a = right.x - at.x, b = down.x - at.x, c = right.y - at.y, d = down.y - at.y;
        float area = a * d - b * c;
        if (!isnormal(area))
            return false;
        memcpy(out->to_pixels[i], (float[]){d / area, -b / area, -c / area, a / area},
               sizeof out->to_pixels[i]);
    }
    return size > 0;
}

static gr_bowl measure(const gr_sighting *s, const gr_pose *pose)
{
    gr_bowl bowl = {0};
    for (int i = 0; i < 4; i++) {
        gr_vec3 arm = gr_pose_direction(pose, gr_marker_corner(s->size, i));
        gr_vec3 point = gr_add(pose->origin, arm);
        float depth = gr_dot(point, s->view.z);
        if (!(depth > 0))
            return (gr_bowl){.cost = INFINITY};
        gr_vec2 at = see(&s->view, point);
        for (int axis = 0; axis < 2; axis++) {
            const float *w = s->to_pixels[i][axis];
            double miss = w[0] * (s->corners[i].x - at.x) + w[1] * (s->corners[i].y - at.y);
            gr_vec3 shift =
                gr_pose_direction(&s->view, gr_v3(w[0], w[1], -w[0] * at.x - w[1] * at.y));
            shift = gr_scale(shift, 1 / depth);
            gr_vec3 turn = gr_cross(arm, shift);
            const double slopes[GR_DOF] = {shift.x, shift.y, shift.z, turn.x, turn.y, turn.z};
            bowl.cost += miss * miss;
            for (int j = 0; j < GR_DOF; j++) {
                bowl.pull[j] += slopes[j] * miss;
                for (int k = 0; k < GR_DOF; k++)
                    bowl.stiffness[j][k] += slopes[j] * slopes[k];
            }
        }
    }
    return bowl;
}

static gr_bowl with_prior(gr_bowl bowl, const gr_pose *pose, const gr_pose_prior *prior)
{
    if (!prior)
        return bowl;
    double back[GR_DOF];
    gr_pose_change(back, *pose, prior->pose);
    for (int j = 0; j < GR_DOF; j++)
        for (int k = 0; k < GR_DOF; k++) {
            bowl.stiffness[j][k] += prior->stiffness[j][k];
            bowl.pull[j] += prior->stiffness[j][k] * back[k];
            bowl.cost += back[j] * prior->stiffness[j][k] * back[k];
        }
    return bowl;
}

gr_bowl gr_sighting_refine(const gr_sighting *sighting, gr_pose *pose, const gr_pose_prior *prior)
{
    gr_bowl here = with_prior(measure(sighting, pose), pose, prior);
    double damping = 1e-6;
    for (int i = 0; i < MOST_STEPS; i++) {
        gr_bowl step = here;
        for (int j = 0; j < GR_DOF; j++)
            step.stiffness[j][j] *= 1 + damping;
        if (!gr_solve_symmetric((double *)step.stiffness, step.pull, GR_DOF, 1))
            break;
        double promise = 0;
        for (int j = 0; j < GR_DOF; j++)
            promise += step.pull[j] * here.pull[j];
        if (promise < 1e-7)
            break;
        gr_pose next = gr_pose_nudge(*pose, step.pull);
        next = gr_pose_aim(next.origin, next.y, next.z); /* or rounding would add up over a clip */
        gr_bowl there = with_prior(measure(sighting, &next), &next, prior);
        damping *= there.cost < here.cost ? 0.3 : 20;
        if (there.cost < here.cost) {
            *pose = next;
            here = there;
        }
    }
    return measure(sighting, pose);
}

bool gr_sighting_poses(gr_marker_fit fits[2], const gr_sighting *sighting)
{
    gr_homography map;
    if (!gr_homography_of_square(&map, sighting->corners))
        return false;
    /* At the centre, the picture's slopes are the marker's x and y axes over its distance. They
     * lack only their z, which makes them orthonormal, with either sign. */
    const double *m = map.m, scale = 1 / ((m[6] / 2 + m[7] / 2 + m[8]) * sighting->size);
    gr_vec3 x = gr_v3((float)(m[0] * scale), (float)(m[3] * scale), 0);
    gr_vec3 y = gr_v3((float)(-m[1] * scale), (float)(-m[4] * scale), 0);
    float xx = gr_dot(x, x), yy = gr_dot(y, y), xy = gr_dot(x, y);
    float square = (xx + yy + hypotf(xx - yy, 2 * xy)) / 2;
    x.z = sqrtf(GR_MAX(square - xx, 0));
    y.z = copysignf(sqrtf(GR_MAX(square - yy, 0)), -xy);
    for (int i = 0; i < 2; i++) {
        x.z = -x.z;
        y.z = -y.z;
        gr_pose guess = gr_pose_aim(gr_v3(0, 0, 1 / sqrtf(square)), y, gr_cross(x, y));
        fits[i].pose = gr_pose_chain(sighting->view, guess);
        fits[i].error = (float)sqrt(gr_sighting_refine(sighting, &fits[i].pose, NULL).cost / 4);
    }
    if (fits[1].error < fits[0].error) {
        gr_marker_fit better = fits[1];
        fits[1] = fits[0];
        fits[0] = better;
    }
    return isfinite(fits[0].error);
}

bool gr_marker_poses(gr_marker_fit fits[2], const gr_marker *marker, float size,
                     const gr_camera *camera)
{
    gr_sighting sighting;
    return gr_sighting_make(&sighting, marker, size, camera) && gr_sighting_poses(fits, &sighting);
}
