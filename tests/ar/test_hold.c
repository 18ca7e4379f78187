/* The grab loop on painted hands: a palm behind the object, and fingers before it. */
#include "../render/rays.h"

#include <grabar/ar.h>
#include <grabar/space.h>

#include <stdio.h>

enum { SIDE = 128, FPS = 30 };

#define FINGER_RADIUS 0.009f

/* In the frame of the object as it waits. */
typedef struct {
    gr_vec3 from, to;
} finger;

typedef struct {
    gr_gadget *gadget;
    gr_hold *hold;
    gr_camera camera;
    gr_pose waiting, moved;       /* `moved` is where the hand has taken that frame */
    bool palm, spread, untracked; /* `spread` is straight fingers, behind the object */
    finger fingers[2];
    float noise; /* the share of 4x4 blocks, and of whole frames, whose front is wrong */
    gr_rng rng;
    int frame;
    char log[1024];
    gr_sample *sample; /* the last */
} scene;

static scene *start(const char *name, bool detect)
{
    scene *s = gr_alloc(1, sizeof *s, &err);
    s->gadget = gr_gadget_load(name, 0, &err);
    s->camera = gr_camera_make(SIDE, SIDE, 0.55f);
    s->waiting = s->moved = gr_pose_upright(gr_v3(0, 0, GR_WAITING_DISTANCE), gr_v3(0, 0, 0));
    s->hold = gr_hold_new(s->gadget, NULL, (gr_hold_options){s->waiting, detect, detect}, &err);
    assert_non_null(s->hold);
    return s;
}

static void finish(scene *s)
{
    gr_sample_free(s->sample);
    gr_hold_free(s->hold);
    gr_gadget_free(s->gadget);
    free(s);
}

static gr_vec3 pixel_of(const scene *s, gr_vec3 point)
{
    gr_vec3 pixel = gr_camera_project(&s->camera, gr_pose_point(&s->moved, point));
    return gr_v3(pixel.x, pixel.y, 0);
}

static void paint(gr_image *image, const scene *s, finger f, float radius, uint8_t value)
{
    gr_vec3 from = pixel_of(s, f.from), to = pixel_of(s, f.to);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            gr_vec3 at = {(float)x, (float)y, 0};
            if (gr_distance(at, gr_mix(from, to, gr_segment_share(from, to, at))) <
                radius * s->camera.fx / s->moved.origin.z)
                *gr_image_at(image, x, y) = value;
        }
}

static void add_noise(scene *s, gr_image *mask, const gr_image *hand)
{
    if (s->frame % 7 == 3)
        memset(mask->pixels, 0, gr_image_bytes(mask));
    for (int block = 0; block < SIDE * SIDE / 16; block++)
        for (int i = gr_rng_chance(&s->rng, s->noise) ? 0 : 16; i < 16; i++) {
            int x = block % (SIDE / 4) * 4 + i % 4, y = block / (SIDE / 4) * 4 + i / 4;
            *gr_image_at(mask, x, y) ^= *gr_image_at(hand, x, y) & GR_HAND;
        }
}

static gr_image blank(int channels, int level)
{
    gr_image image;
    OK(gr_image_new(&image, SIDE, SIDE, channels, &err));
    memset(image.pixels, level, gr_image_bytes(&image));
    return image;
}

static void log_events(scene *s)
{
    const cJSON *event;
    cJSON_ArrayForEach(event, cJSON_GetObjectItem(gr_sample_json(s->sample, &err), "events"))
    {
        const char *type = cJSON_GetStringValue(cJSON_GetObjectItem(event, "type"));
        const char *control = cJSON_GetStringValue(cJSON_GetObjectItem(event, "control"));
        char entry[64];
        size_t used = strlen(s->log),
               length = (size_t)snprintf(entry, sizeof entry, "%s%s%s ", type, control ? ":" : "",
                                         control ? control : "");
        bool goes_on = (!strcmp(type, "slide") || !strcmp(type, "turn")) && used >= length &&
                       !strcmp(s->log + used - length, entry);
        if (!goes_on)
            snprintf(s->log + used, sizeof s->log - used, "%s", entry);
    }
}

/* The frame's grey is its number. The marker lies askew on the wrist. */
static void step(scene *s, gr_cue cue)
{
    gr_image image = blank(3, s->frame % 256), hand = blank(1, 0), mask = blank(1, 0);
    if (s->palm)
        paint(&hand, s, (finger){{0.01f, -0.02f, 0}, {0.05f, -0.12f, 0}}, 0.04f, 255);
    if (s->spread)
        paint(&hand, s, (finger){{-0.06f, -0.03f, 0}, {-0.075f, 0.02f, 0}}, 0.02f, 255);
    for (int i = 0; i < 2; i++)
        if (gr_distance(s->fingers[i].from, s->fingers[i].to) > 0) {
            paint(&hand, s, s->fingers[i], FINGER_RADIUS, 255);
            paint(&mask, s, s->fingers[i], FINGER_RADIUS, GR_HAND);
        }
    if (s->noise > 0)
        add_noise(s, &mask, &hand);
    gr_sample_free(s->sample);
    s->sample = gr_sample_new("a", &err);
    OK(gr_sample_set(s->sample, "image", &image, &err));
    OK(gr_sample_set(s->sample, "hand", &hand, &err));
    OK(gr_sample_set(s->sample, "mask", &mask, &err));
    gr_pose marker =
        gr_pose_chain(s->moved, gr_pose_of(gr_v3(0.05f, -0.12f, 0.02f), gr_v3(20, -30, 40)));
    gr_hold_input input = {s->camera, (double)s->frame++ / FPS, s->untracked ? NULL : &marker, cue,
                           0};
    OK(gr_hold_frame(s->hold, s->sample, &input, &err));
    log_events(s);
}

static void stay(scene *s, int frames)
{
    for (int i = 0; i < frames; i++)
        step(s, GR_CUE_NONE);
}

static void close_hand(scene *s)
{
    s->palm = true;
    s->spread = false;
    s->fingers[0] = (finger){{-0.06f, -0.06f, 0}, {-0.015f, -0.058f, 0}};
}

static void open_hand(scene *s)
{
    s->palm = s->spread = true;
    s->fingers[0] = (finger){0};
}

static scene *holding(const char *name)
{
    scene *s = start(name, false);
    s->palm = true;
    step(s, GR_CUE_GRAB);
    s->log[0] = 0;
    return s;
}

/* From the right, or with a negative `side` from the left. */
static void touch(scene *s, gr_vec3 point, float side, int frames)
{
    s->fingers[1] =
        (finger){{side * 0.1f, point.y, point.z}, gr_add(point, gr_v3(-side * 0.002f, 0, 0))};
    stay(s, frames);
}

static void let_up(scene *s)
{
    s->fingers[1] = (finger){0};
    stay(s, 6);
}

static const gr_control *control(const scene *s, const char *name)
{
    return &s->gadget->controls[gr_gadget_control(s->gadget, name)];
}

static float value(const scene *s, const char *name)
{
    return gr_hold_state(s->hold)->values[gr_gadget_control(s->gadget, name)];
}

static void press(scene *s, const char *name)
{
    touch(s, control(s, name)->from, 1, 6);
    let_up(s);
}

static void assert_object_at(const scene *s, gr_pose expected)
{
    gr_pose pose;
    assert_int_equal(gr_sample_pose(s->sample, "pose", &pose, &err), 1);
    assert_float_equal(gr_distance(pose.origin, expected.origin), 0, 1e-5);
    assert_float_equal(gr_distance(pose.x, expected.x) + gr_distance(pose.y, expected.y), 0, 1e-4);
}

static const uint8_t *color_at(const scene *s, gr_vec3 point)
{
    gr_vec3 pixel = pixel_of(s, point);
    return gr_image_at(gr_sample_object(s->sample, &err), (int)lroundf(pixel.x),
                       (int)lroundf(pixel.y));
}

static void the_object_waits_follows_and_stays(void **state)
{
    (void)state;
    scene *s = start("phone", true);
    close_hand(s);
    for (int i = 10; i >= 0; i--) { /* a closed hand that is still on its way */
        s->moved.origin.x = 0.005f * (float)i;
        stay(s, 1);
    }
    assert_string_equal(s->log, "");
    assert_object_at(s, s->waiting);
    stay(s, 6);
    assert_string_equal(s->log, "grab ");
    gr_pose far = gr_pose_upright(gr_v3(0.02f, -0.01f, 0.45f), gr_v3(10, 20, -15));
    s->moved = far;
    stay(s, 2);
    assert_object_at(s, far);
    s->untracked = true;
    stay(s, 2);
    assert_object_at(s, far);
    s->untracked = false;
    open_hand(s);
    stay(s, 8);
    assert_string_equal(s->log, "grab release ");
    s->moved = s->waiting;
    stay(s, 1);
    assert_object_at(s, far);
    gr_hold_reset(s->hold);
    stay(s, 1);
    assert_object_at(s, s->waiting);
    finish(s);
}

static void a_hand_only_behind_or_only_before_is_no_grab(void **state)
{
    (void)state;
    scene *s = start("phone", true);
    s->palm = true;
    stay(s, 12);
    s->palm = false;
    touch(s, control(s, "power")->from, 1, 12);
    assert_string_equal(s->log, "");
    finish(s);
}

static void curling_round_the_edges_holds_with_nothing_in_front(void **state)
{
    (void)state;
    scene *s = start("phone", true);
    open_hand(s);
    stay(s, 12);
    assert_string_equal(s->log, "");
    s->spread = false;
    stay(s, 30);
    assert_string_equal(s->log, "grab ");
    s->palm = false; /* the hand has left the picture */
    stay(s, 8);
    assert_string_equal(s->log, "grab release ");
    finish(s);
}

static void a_cued_release_needs_the_hand_to_open(void **state)
{
    (void)state;
    scene *s = start("phone", true);
    close_hand(s);
    stay(s, 8);
    step(s, GR_CUE_RELEASE);
    stay(s, 12);
    assert_string_equal(s->log, "grab release ");
    open_hand(s);
    stay(s, 1);
    close_hand(s);
    stay(s, 8);
    assert_string_equal(s->log, "grab release grab ");
    finish(s);
}

static void a_finger_that_rests_on_a_button_has_not_pressed_it(void **state)
{
    (void)state;
    scene *s = start("lightsaber", false);
    touch(s, control(s, "power")->from, 1, 1);
    step(s, GR_CUE_GRAB);
    stay(s, 6);
    let_up(s);
    assert_string_equal(s->log, "grab ");
    assert_int_equal(color_at(s, gr_v3(0, 0.108f, 0))[3], 0);
    press(s, "power");
    assert_string_equal(s->log, "grab press:power lift:power ");
    assert_int_equal(color_at(s, gr_v3(0, 0.108f, 0))[3], 255);
    press(s, "power");
    assert_float_equal(value(s, "power"), 0, 0);
    finish(s);
}

static void a_button_on_the_far_side_cannot_be_pressed(void **state)
{
    (void)state;
    scene *s = holding("walkie-talkie");
    s->moved = gr_pose_upright(s->waiting.origin, gr_v3(0, 180, 0));
    press(s, "power");
    assert_string_equal(s->log, "");
    finish(s);
}

static void sliders_go_to_the_fingertip_and_ignore_the_rest_of_it(void **state)
{
    (void)state;
    scene *s = holding("phone");
    const gr_control *fade = control(s, "fade"), *filter = control(s, "filter");
    for (int i = 4; i >= 1; i--) {
        touch(s, gr_mix(fade->from, fade->to, (float)i / 4), 1, 3);
        assert_float_equal(value(s, "fade"), i / 4.0, 0.04);
    }
    let_up(s);
    touch(s, gr_mix(filter->from, filter->to, 0.7f), 1, 4);
    assert_string_equal(s->log, "slide:fade slide:filter ");
    assert_float_equal(value(s, "filter"), 0.75, 0);
    assert_float_equal(value(s, "fade"), 0.25, 0.04);
    finish(s);
}

static void the_walkie_talkie_scrolls_once_it_is_on(void **state)
{
    (void)state;
    scene *s = holding("walkie-talkie");
    const gr_control *strip = control(s, "channel");
    for (int stroke = 0; stroke < 3; stroke++) {
        for (int i = 0; i <= 4; i++)
            touch(s, gr_mix(strip->from, strip->to, 0.3f + 0.1f * (float)i), -1, i ? 1 : 3);
        let_up(s);
        assert_float_equal(value(s, "channel"), 0.4 * stroke, 1e-6);
        if (!stroke)
            press(s, "power");
    }
    assert_string_equal(s->log, "press:power lift:power slide:channel ");
    finish(s);
}

static void the_camera_keeps_its_picture(void **state)
{
    (void)state;
    scene *s = holding("camera");
    s->palm = false;
    stay(s, 30);
    press(s, "shutter");
    stay(s, 20);
    assert_string_equal(s->log, "press:shutter lift:shutter ");
    assert_in_range(*color_at(s, gr_v3(-0.034f, -0.017f, 0.014f)), 31, 33);
    assert_in_range(*color_at(s, gr_v3(-0.03f, 0.015f, 0.014f)), s->frame - 3, s->frame - 1);
    finish(s);
}

static void the_knob_adds_up_its_turns_and_stays(void **state)
{
    (void)state;
    scene *s = start("knob", true);
    for (int grip = 1; grip <= 2; grip++) {
        s->fingers[0] = (finger){{0.08f, 0, 0.02f}, {0.012f, 0, 0.02f}};
        stay(s, 8);
        for (int i = 1; i <= 6; i++) {
            s->moved = gr_pose_upright(s->waiting.origin, gr_v3(0, 0, -10 * (float)i));
            stay(s, 1);
        }
        s->fingers[0] = (finger){0};
        stay(s, 1);
        s->moved = s->waiting; /* back again, before the release is certain */
        stay(s, 8);
        assert_float_equal(value(s, "dial"), grip / 3.0, 0.002);
        assert_object_at(s, s->waiting);
    }
    assert_string_equal(s->log, "grab turn:dial release grab turn:dial release ");
    finish(s);
}

/* Every seventh frame has no front at all, and the others have wrong blocks. */
static void noisy_masks_give_the_same_events(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 4; seed++) {
        scene *s = start("phone", true);
        s->rng = gr_rng_make(seed, 0);
        s->noise = 0.06f;
        s->frame = (int)seed;
        s->palm = true;
        stay(s, 15);
        assert_string_equal(s->log, "");
        close_hand(s);
        stay(s, 20);
        touch(s, control(s, "power")->from, 1, 15);
        let_up(s);
        open_hand(s);
        stay(s, 15);
        assert_string_equal(s->log, "grab press:power lift:power release ");
        finish(s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_object_waits_follows_and_stays),
        cmocka_unit_test(a_hand_only_behind_or_only_before_is_no_grab),
        cmocka_unit_test(curling_round_the_edges_holds_with_nothing_in_front),
        cmocka_unit_test(a_cued_release_needs_the_hand_to_open),
        cmocka_unit_test(a_finger_that_rests_on_a_button_has_not_pressed_it),
        cmocka_unit_test(a_button_on_the_far_side_cannot_be_pressed),
        cmocka_unit_test(sliders_go_to_the_fingertip_and_ignore_the_rest_of_it),
        cmocka_unit_test(the_walkie_talkie_scrolls_once_it_is_on),
        cmocka_unit_test(the_camera_keeps_its_picture),
        cmocka_unit_test(the_knob_adds_up_its_turns_and_stays),
        cmocka_unit_test(noisy_masks_give_the_same_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
