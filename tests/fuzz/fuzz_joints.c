/* Hand landmarks. The input is a sample's JSON, and then a bundle: one file, or a folder's. */
#include "fuzz.h"

#include <grabar/joints.h>

static void locate(const gr_landmarks *landmarks)
{
    gr_camera camera;
    if (!SUCCEEDS(gr_landmarks_guess_camera(landmarks, 64, 48, &camera, fuzz_error())))
        return;
    gr_vec3 joints[GR_HAND_JOINTS];
    gr_landmarks_locate(landmarks, &camera, joints);
    REQUIRE(gr_landmarks_side(landmarks, joints) != GR_SIDE_UNKNOWN);
    gr_pose palm = gr_palm_pose(landmarks, &camera);
    REQUIRE(isfinite(palm.x.x + palm.y.y + palm.z.z + palm.origin.x + palm.origin.z));
    for (int i = 0; i < GR_HAND_JOINTS; i++)
        REQUIRE(isfinite(joints[i].x + joints[i].y + joints[i].z));
}

static bool read_joints(const char *path, gr_sample *sample)
{
    gr_joints *joints = gr_joints_open(path, fuzz_error());
    if (!accepted(joints))
        return false;
    gr_landmarks landmarks;
    int found = gr_joints_find(joints, sample, &landmarks, fuzz_error());
    bool good = SUCCEEDS(found) && found;
    if (good)
        locate(&landmarks);
    for (size_t i = 0; i < gr_joints_count(joints); i++) {
        const char *name;
        found = gr_joints_at(joints, i, &landmarks, &name, fuzz_error());
        if (SUCCEEDS(found) && found)
            locate(&landmarks);
        touch_text(name);
    }
    gr_joints_free(joints);
    return good;
}

bool fuzz_joints(const uint8_t *data, size_t size)
{
    slice bundle = {data, size};
    char *json = text_of(take_until(&bundle, FILE_MARK)), *first = put_bundle(bundle, "in");
    gr_sample *sample = make_sample("a", json, 2, 1);
    bool good = read_joints(first ? first : "own", sample);
    good |= read_joints("in", sample);
    gr_sample_free(sample);
    free(first);
    free(json);
    return good;
}
