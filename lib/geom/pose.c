#include <grabar/geom.h>

gr_pose gr_pose_chain(gr_pose outer, gr_pose inner)
{
    return (gr_pose){gr_pose_direction(&outer, inner.x), gr_pose_direction(&outer, inner.y),
                     gr_pose_direction(&outer, inner.z), gr_pose_point(&outer, inner.origin)};
}

gr_pose gr_pose_inverse(gr_pose pose)
{
    return (gr_pose){{pose.x.x, pose.y.x, pose.z.x},
                     {pose.x.y, pose.y.y, pose.z.y},
                     {pose.x.z, pose.y.z, pose.z.z},
                     gr_pose_inner(&pose, gr_v3(0, 0, 0))};
}

/* Rodrigues' formula. */
static inline gr_vec3 rotate(gr_vec3 vector, gr_vec3 axis, float cosine, float sine)
{
    gr_vec3 swung = gr_along(gr_scale(vector, cosine), gr_cross(axis, vector), sine);
    return gr_along(swung, axis, gr_dot(axis, vector) * (1 - cosine));
}

gr_pose gr_pose_turn(gr_pose pose, gr_vec3 axis, float angle)
{
    float cosine = cosf(angle), sine = sinf(angle);
    axis = gr_unit(axis);
    return (gr_pose){rotate(pose.x, axis, cosine, sine), rotate(pose.y, axis, cosine, sine),
                     rotate(pose.z, axis, cosine, sine), pose.origin};
}

gr_vec3 gr_pose_turn_between(gr_pose from, gr_pose to)
{
    gr_pose turn = gr_pose_chain(to, gr_pose_inverse(from));
    gr_vec3 sine =
        gr_scale(gr_v3(turn.y.z - turn.z.y, turn.z.x - turn.x.z, turn.x.y - turn.y.x), 0.5f);
    float cosine = (turn.x.x + turn.y.y + turn.z.z - 1) / 2;
    gr_vec3 axis = sine;
    if (cosine < -0.5f) {
        /* Near a half turn the sine vanishes, but the symmetric part's columns are the axis. */
        gr_pose back = gr_pose_inverse(turn);
        gr_vec3 pick = turn.x.x > GR_MAX(turn.y.y, turn.z.z) ? gr_v3(1, 0, 0)
                       : turn.y.y > turn.z.z                 ? gr_v3(0, 1, 0)
                                                             : gr_v3(0, 0, 1);
        axis = gr_add(gr_pose_direction(&turn, pick), gr_pose_direction(&back, pick));
        axis = gr_along(axis, pick, -2 * cosine);
        axis = gr_scale(axis, gr_dot(axis, sine) < 0 ? -1 : 1);
    }
    return gr_scale(gr_unit(axis), atan2f(gr_length(sine), cosine));
}

gr_pose gr_pose_aim(gr_vec3 origin, gr_vec3 y, gr_vec3 z_hint)
{
    y = gr_unit(y);
    gr_vec3 x = gr_cross(y, gr_unit(z_hint));
    if (gr_length(x) < 1e-3f)
        x = gr_cross(y, fabsf(y.z) < 0.9f ? gr_v3(0, 0, 1) : gr_v3(1, 0, 0));
    x = gr_unit(x);
    return (gr_pose){x, y, gr_cross(x, y), origin};
}

gr_vec3 gr_random_direction(gr_rng *rng)
{
    float z = gr_rng_uniform(rng, -1, 1), angle = gr_rng_uniform(rng, 0, 2 * GR_PI);
    float radius = sqrtf(1 - z * z);
    return gr_v3(radius * cosf(angle), radius * sinf(angle), z);
}
