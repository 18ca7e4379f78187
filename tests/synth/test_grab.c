/* The grab scene's JSON must tell the truth about its pictures. */
#include "scenes.h"

#include <grabar/gadget.h>
#include <grabar/grab_scene.h>
#include <grabar/marker.h>
#include <grabar/space.h>

enum { FRAMES = 30, WIDTH = 480, HEIGHT = 360 };

static gr_pose pose_in(gr_sample *sample, const char *field)
{
    gr_pose pose = {0};
    assert_int_equal(gr_sample_pose(sample, field, &pose, &err), 1);
    return pose;
}

static void check_marker(gr_sample *sample, const gr_camera *camera, gr_marker_finder *finder)
{
    const gr_marker *found;
    assert_int_equal(gr_find_markers(finder, gr_sample_rgb(sample, "image", &err), &found, &err),
                     1);
    assert_int_equal(found->id, 0);
    gr_pose pose = pose_in(sample, "marker_pose");
    for (int i = 0; i < 4; i++) {
        gr_vec3 at = gr_camera_project(camera, gr_pose_point(&pose, gr_marker_corner(0.05f, i)));
        assert_true(hypotf(at.x - found->corners[i].x, at.y - found->corners[i].y) < 0.5f);
    }
}

static bool is_covered(gr_sample *sample, const gr_camera *camera, gr_vec3 on_phone)
{
    gr_pose pose = pose_in(sample, "pose");
    gr_vec3 at = gr_camera_project(camera, gr_pose_point(&pose, on_phone));
    const gr_image *mask = gr_sample_occlusion(sample, "mask", &err);
    return *gr_image_at(mask, (int)lroundf(at.x), (int)lroundf(at.y)) == GR_HAND;
}

/* The thumb hides the button while it is pressed, and nothing ever hides a slider. */
static void check_controls(gr_sample *sample, const gr_camera *camera, const gr_gadget *phone,
                           bool pressed)
{
    for (int i = 0; i < phone->control_count; i++) {
        const gr_control *control = &phone->controls[i];
        for (int step = 0; step <= 8; step++)
            assert_int_equal(
                is_covered(sample, camera, gr_mix(control->from, control->to, (float)step / 8)),
                pressed && control->kind == GR_BUTTON);
    }
}

static void the_clip_agrees_with_its_json(void **state)
{
    (void)state;
    static const char *const events[FRAMES] = {
        [8] = "grab", [22] = "press", [23] = "lift", [26] = "press", [28] = "lift"};
    studio in = open_studio((gr_synth_options){.seed = 1, .width = WIDTH, .height = HEIGHT});
    gr_grab_scene *scene = gr_grab_scene_new(in.synth, FRAMES, &err);
    gr_marker_finder *finder = gr_marker_finder_new((gr_dictionary){6, 250}, &err);
    gr_gadget *phone = gr_gadget_load("phone", 0, &err);
    gr_camera camera = gr_camera_make(WIDTH, HEIGHT, GR_PI / 3);
    gr_vec3 grip = {0}, waiting = {0, 0, 0.4f};
    float farthest = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        gr_sample *sample = gr_sample_new("frame", &err);
        OK(gr_grab_scene_frame(scene, in.worker, frame, sample, &err));
        OK(gr_sample_check(sample, &err));
        check_marker(sample, &camera, finder);
        const cJSON *event = cJSON_GetObjectItem(gr_sample_json(sample, &err), "events")->child;
        assert_string_equal(event ? event->child->valuestring : "",
                            events[frame] ? events[frame] : "");
        if (frame != 23) /* the thumb is just leaving */
            check_controls(sample, &camera, phone, frame == 22 || frame == 26 || frame == 27);
        gr_pose marker = pose_in(sample, "marker_pose");
        gr_vec3 place = pose_in(sample, "pose").origin;
        if (frame <= 8) {
            assert_true(gr_distance(place, waiting) < 1e-5f);
            grip = gr_pose_inner(&marker, place);
        }
        assert_true(gr_distance(gr_pose_inner(&marker, place), grip) < 1e-5f);
        farthest = GR_MAX(farthest, gr_distance(place, waiting));
        gr_sample_free(sample);
    }
    assert_true(farthest > 0.08f);
    gr_gadget_free(phone);
    gr_marker_finder_free(finder);
    gr_grab_scene_free(scene);
    close_studio(&in);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_clip_agrees_with_its_json)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
