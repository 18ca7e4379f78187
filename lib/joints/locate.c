/* From landmarks to points and a pose in the camera's space. */
#include "record.h"

enum { WRIST = 0, THUMB_TIP = 4, INDEX_KNUCKLE = 5, LITTLE_KNUCKLE = 17, PER_DIGIT = 4 };

/* MediaPipe gives two depths for each point. On grabar-synth's hands this mixture of them was the
 * nearest to the truth. */
#define WORLD_SHARE 0.25f

float gr_bones_length(const gr_vec3 points[GR_HAND_JOINTS])
{
    float length = 0;
    for (int i = 1; i < GR_HAND_JOINTS; i++)
        length += gr_distance(points[i], points[i % PER_DIGIT == 1 ? WRIST : i - 1]);
    return length;
}

int gr_landmarks_camera(const gr_landmarks *landmarks, gr_camera *camera, gr_error *err)
{
    gr_calibration own = landmarks->calibration;
    int width = own.camera.width, height = own.camera.height;
    /* With no size it is this picture's own, whose centre a crop may have put anywhere. */
    if (!width) {
        own.camera.width = camera->width;
        own.camera.height = camera->height;
    }
    if (own.camera.fx > 0 || own.field_of_view > 0)
        return gr_calibration_fit(camera, &own, camera->width, camera->height, err);
    double stretch = (double)width * camera->height / ((double)height * camera->width);
    if (width && fabs(stretch - 1) > 0.02)
        return gr_fail(err, "the landmarks are for a frame of %dx%d, and this one is %dx%d", width,
                       height, camera->width, camera->height);
    return 0;
}

int gr_landmarks_guess_camera(const gr_landmarks *landmarks, int width, int height, gr_camera *out,
                              gr_error *err)
{
    const gr_calibration *own = &landmarks->calibration;
    if (landmarks->measured && !(own->camera.fx > 0 || own->field_of_view > 0))
        return gr_fail(err,
                       "joints in the camera's space need its calibration: give --camera or --fov");
    *out = gr_camera_make(width, height, GR_USUAL_FIELD_OF_VIEW);
    return gr_landmarks_camera(landmarks, out, err);
}

static gr_vec3 mean_of(const gr_vec3 *points, int count, int stride)
{
    gr_vec3 sum = {0};
    for (int i = 0; i < count; i++, points += stride)
        sum = gr_add(sum, *points);
    return gr_scale(sum, 1 / (float)count);
}

/* Each point lies on its own ray. The depths give the hand's form, and its usual size gives the
 * distance. */
void gr_landmarks_locate(const gr_landmarks *landmarks, const gr_camera *camera,
                         gr_vec3 joints[GR_HAND_JOINTS])
{
    const gr_vec3 *image = landmarks->image, *space = landmarks->space;
    for (int i = 0; i < GR_HAND_JOINTS; i++)
        joints[i] = landmarks->measured
                        ? space[i]
                        : gr_camera_direction(camera, image[i].x * (float)camera->width - 0.5f,
                                              image[i].y * (float)camera->height - 0.5f);
    if (landmarks->measured)
        return;
    float middle = mean_of(image, GR_HAND_JOINTS, 1).z, ranges[GR_HAND_JOINTS];
    float world_middle = mean_of(space, GR_HAND_JOINTS, 1).z;
    gr_vec3 points[GR_HAND_JOINTS];
    for (int i = 0; i < GR_HAND_JOINTS; i++) {
        ranges[i] = 1 + (image[i].z - middle) * (float)camera->width / camera->fx;
        points[i] = gr_scale(joints[i], ranges[i]);
    }
    float distance = USUAL_BONES / GR_MAX(gr_bones_length(points), 1e-4f);
    float share = gr_bones_length(space) > 0 ? WORLD_SHARE : 0;
    for (int i = 0; i < GR_HAND_JOINTS; i++) {
        float range =
            (1 - share) * distance * ranges[i] + share * (distance + space[i].z - world_middle);
        joints[i] = gr_scale(joints[i], GR_MAX(range, 0.3f * distance));
    }
}

/* As if the hand were a right one. */
static gr_pose palm_frame(const gr_vec3 joints[GR_HAND_JOINTS])
{
    const gr_vec3 *knuckle = &joints[INDEX_KNUCKLE];
    gr_vec3 knuckles = mean_of(knuckle, 4, PER_DIGIT), along = gr_sub(knuckles, joints[WRIST]);
    gr_vec3 across =
        gr_along(gr_sub(knuckle[0], joints[LITTLE_KNUCKLE]),
                 gr_sub(knuckle[PER_DIGIT], joints[LITTLE_KNUCKLE - PER_DIGIT]), 0.33f);
    return gr_pose_aim(gr_mix(joints[WRIST], knuckles, 0.6f), along, gr_cross(across, along));
}

gr_side gr_landmarks_side(const gr_landmarks *landmarks, const gr_vec3 joints[GR_HAND_JOINTS])
{
    if (landmarks->side)
        return landmarks->side;
    gr_pose palm = palm_frame(joints);
    gr_vec3 tips = mean_of(&joints[THUMB_TIP], 5, PER_DIGIT);
    return gr_pose_inner(&palm, tips).z < 0 ? GR_SIDE_LEFT : GR_SIDE_RIGHT;
}

gr_pose gr_palm_pose(const gr_landmarks *landmarks, const gr_camera *camera)
{
    gr_vec3 joints[GR_HAND_JOINTS];
    gr_landmarks_locate(landmarks, camera, joints);
    gr_pose palm = palm_frame(joints);
    return gr_landmarks_side(landmarks, joints) == GR_SIDE_LEFT ? gr_pose_turn(palm, palm.y, GR_PI)
                                                                : palm;
}
