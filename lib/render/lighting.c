#include <grabar/render.h>

gr_lighting gr_studio_lighting(void)
{
    return (gr_lighting){.key_direction = gr_unit(gr_v3(-0.4f, -0.62f, -0.68f)),
                         .key = {0.72f, 0.7f, 0.66f},
                         .fill_direction = gr_unit(gr_v3(0.8f, 0.1f, -0.3f)),
                         .fill = {0.2f, 0.22f, 0.26f},
                         .up = {0, -1, 0},
                         .sky = {0.5f, 0.51f, 0.54f},
                         .ground = {0.17f, 0.16f, 0.15f}};
}

gr_lighting gr_lighting_seen_by(gr_lighting lighting, const gr_pose *view)
{
    lighting.key_direction = gr_pose_direction(view, lighting.key_direction);
    lighting.fill_direction = gr_pose_direction(view, lighting.fill_direction);
    lighting.up = gr_pose_direction(view, lighting.up);
    return lighting;
}
