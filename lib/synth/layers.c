#include "layers.h"

/* Alpha is 128 or more. */
static int covers(uint32_t pixel)
{
    return (int)(pixel >> 31);
}

static int label_pixels(uint8_t *restrict hand, uint8_t *restrict mask, const gr_frame *hand_frame,
                        const gr_frame *object_frame, int32_t skin_triangles)
{
    const uint32_t *hand_pixels = (const uint32_t *)hand_frame->color.pixels;
    const uint32_t *object_pixels = (const uint32_t *)object_frame->color.pixels;
    const int32_t *triangles = (const int32_t *)hand_frame->triangles;
    const float *hand_depth = hand_frame->depth.values, *object_depth = object_frame->depth.values;
    size_t area = gr_image_area(&hand_frame->color);
    int overlap = 0;
    for (size_t i = 0; i < area; i++) {
        int is_hand = covers(hand_pixels[i]) & (triangles[i] < skin_triangles);
        int is_object = covers(object_pixels[i]);
        int hand_shows = is_hand & ((is_object ^ 1) | (hand_depth[i] < object_depth[i]));
        hand[i] = (uint8_t)-is_hand;
        mask[i] = (uint8_t)(hand_shows * GR_HAND + (is_object & ~hand_shows) * GR_OBJECT);
        overlap += is_hand & is_object;
    }
    return overlap;
}

size_t gr_label_frames(gr_image *hand, gr_image *mask, const gr_frame *hand_frame,
                       const gr_frame *object_frame, size_t skin_triangles)
{
    return (size_t)label_pixels(hand->pixels, mask->pixels, hand_frame, object_frame,
                                (int32_t)skin_triangles);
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
    for (size_t i = 0, area = gr_image_area(hand); i < area; i++)
        out[i] = in_hand[i] ? triangle_parts[triangles[i]] : 0;
    return gr_sample_set(sample, "parts", &parts, err);
}

int gr_set_frame_depth(gr_sample *sample, const char *layer, const gr_frame *frame, gr_error *err)
{
    gr_map depth;
    if (gr_map_new(&depth, frame->depth.width, frame->depth.height, err) < 0)
        return -1;
    const uint32_t *pixels = (const uint32_t *)frame->color.pixels;
    size_t area = gr_image_area(&frame->color);
    for (size_t i = 0; i < area; i++)
        depth.values[i] = covers(pixels[i]) ? frame->depth.values[i] : 0;
    return gr_sample_set_depth(sample, layer, &depth, err);
}

/* Six decimals are as many as the floats hold, and print shortly. */
static double rounded(float value)
{
    return round((double)value * 1e6) / 1e6;
}

static bool add_row(cJSON *rows, const float *values, int count)
{
    double numbers[4];
    for (int i = 0; i < count; i++)
        numbers[i] = rounded(values[i]);
    return rows && cJSON_AddItemToArray(rows, cJSON_CreateDoubleArray(numbers, count));
}

static bool add_camera(cJSON *json, const gr_camera *camera)
{
    cJSON *fields = cJSON_AddObjectToObject(json, "camera");
    return cJSON_AddNumberToObject(fields, "width", camera->width) &&
           cJSON_AddNumberToObject(fields, "height", camera->height) &&
           cJSON_AddNumberToObject(fields, "fx", rounded(camera->fx)) &&
           cJSON_AddNumberToObject(fields, "fy", rounded(camera->fy)) &&
           cJSON_AddNumberToObject(fields, "cx", camera->cx) &&
           cJSON_AddNumberToObject(fields, "cy", camera->cy);
}

static bool add_pose(cJSON *json, const gr_pose *pose)
{
    cJSON *rows = cJSON_AddArrayToObject(json, "pose");
    return add_row(rows, (float[]){pose->x.x, pose->y.x, pose->z.x, pose->origin.x}, 4) &&
           add_row(rows, (float[]){pose->x.y, pose->y.y, pose->z.y, pose->origin.y}, 4) &&
           add_row(rows, (float[]){pose->x.z, pose->y.z, pose->z.z, pose->origin.z}, 4) &&
           add_row(rows, (float[]){0, 0, 0, 1}, 4);
}

static bool add_joints(cJSON *json, const gr_vec3 joints[GR_HAND_JOINTS])
{
    cJSON *rows = cJSON_AddArrayToObject(json, "joints");
    for (int i = 0; i < GR_HAND_JOINTS; i++)
        if (!add_row(rows, (float[]){joints[i].x, joints[i].y, joints[i].z}, 3))
            return false;
    return true;
}

int gr_describe_scene(gr_sample *sample, const gr_synth_scene *scene, gr_error *err)
{
    cJSON *json = gr_sample_json(sample, err);
    if (!json || gr_sample_set_text(sample, "object", scene->object_name, err) < 0 ||
        gr_sample_set_text(sample, "grasp", scene->grasp, err) < 0 ||
        gr_sample_set_text(sample, "side", scene->left ? "left" : "right", err) < 0)
        return -1;
    if (scene->posed_from && gr_sample_set_text(sample, "posed_from", scene->posed_from, err) < 0)
        return -1;
    if (!add_camera(json, &scene->camera) || !add_pose(json, &scene->object_pose) ||
        !add_joints(json, scene->joints))
        return gr_fail(err, "out of memory");
    return 0;
}
