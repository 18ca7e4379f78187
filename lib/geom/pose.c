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
