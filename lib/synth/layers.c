#include "layers.h"

#include <grabar/hand.h>

#include <string.h>

#include <grabar/space.h>

size_t gr_label_frames(gr_image *hand, gr_image *mask, const gr_frame *hand_frame,
                       const gr_frame *object_frame, size_t skin_triangles)
{
    return (size_t)GR_BEST(gr_label_pixels)(hand->pixels, mask->pixels, hand_frame, object_frame,
                                            (int32_t)skin_triangles);
}

void gr_lift_digits(gr_frame *hand_frame, const uint8_t *triangle_parts, size_t skin_triangles,
                    float metres)
{
    float *depth = hand_frame->depth.values;
    for (size_t i = 0, area = gr_image_area(&hand_frame->color); i < area; i++) {
        if (depth[i] == 0 || hand_frame->triangles[i] >= skin_triangles)
            continue;
        int part = triangle_parts[hand_frame->triangles[i]] - 1;
        if (part / 2 >= GR_THUMB)
            depth[i] -= part % 2 ? 0.4f * metres : metres;
    }
}

int gr_set_frame_parts(gr_sample *sample, const gr_image *hand, const gr_frame *hand_frame,
                       const uint8_t *triangle_parts, gr_error *err)
{
    gr_image parts;
    if (gr_image_new(&parts, hand->width, hand->height, 1, err) < 0)
        return -1;
    uint8_t *restrict out = parts.pixels;
    const uint8_t *in_hand = hand->pixels;
    const uint32_t *triangles = hand_frame->triangles;
    size_t area = gr_image_area(hand);
    memset(out, 0, area);
    /* Most of a frame is not hand. */
    for (const uint8_t *run = memchr(in_hand, 255, area); run;) {
        size_t i = (size_t)(run - in_hand);
        for (; i < area && in_hand[i]; i++)
            out[i] = triangle_parts[triangles[i]];
        run = memchr(in_hand + i, 255, area - i);
    }
    return gr_sample_set(sample, "parts", &parts, err);
}

int gr_set_frame_depth(gr_sample *sample, const char *layer, const gr_frame *frame, gr_error *err)
{
    gr_map depth;
    return gr_frame_covered_depth(&depth, frame, err) < 0
               ? -1
               : gr_sample_set_depth(sample, layer, &depth, err);
}

static double to_micrometre(float metres)
{
    return round(metres * 1e6) / 1e6;
}

static int set_joints(gr_sample *sample, const char *field, const gr_vec3 joints[GR_HAND_JOINTS],
                      gr_error *err)
{
    cJSON *rows = cJSON_CreateArray();
    for (const gr_vec3 *joint = joints; joint < joints + GR_HAND_JOINTS; joint++) {
        const double point[] = {to_micrometre(joint->x), to_micrometre(joint->y),
                                to_micrometre(joint->z)};
        rows = gr_json_append(rows, cJSON_CreateDoubleArray(point, 3));
    }
    return gr_sample_set_json(sample, field, rows, err);
}

int gr_describe_scene(gr_sample *sample, const gr_synth_scene *scene, gr_error *err)
{
    if (gr_sample_set_text(sample, "object", scene->object_name, err) < 0 ||
        gr_sample_set_text(sample, "grasp", scene->grasp, err) < 0 ||
        gr_sample_set_text(sample, "side", scene->left ? "left" : "right", err) < 0 ||
        (scene->skin_tone &&
         gr_sample_set_number(sample, "skin_tone", scene->skin_tone, err) < 0) ||
        (scene->hand_mesh && gr_sample_set_text(sample, "hand_mesh", scene->hand_mesh, err) < 0) ||
        gr_sample_set_number(sample, "tightness", to_micrometre(scene->tightness), err) < 0)
        return -1;
    if (scene->other_hand &&
        (gr_sample_set_text(sample, "other_hand", scene->other_hand, err) < 0 ||
         set_joints(sample, "other_joints", scene->other_joints, err) < 0))
        return -1;
    if (scene->posed_from && gr_sample_set_text(sample, "posed_from", scene->posed_from, err) < 0)
        return -1;
    if (gr_sample_set_camera(sample, &scene->camera, err) < 0 ||
        gr_sample_set_pose(sample, "pose", &scene->object_pose, err) < 0)
        return -1;
    return set_joints(sample, "joints", scene->joints, err);
}
