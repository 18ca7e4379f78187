/* Alignment, against the homographies that the views were made with. */
#include "scenes.h"

enum { MOST_VIEWS = 96 };

static gr_image world;

typedef struct {
    gr_stitcher *stitcher;
    gr_homography truth[MOST_VIEWS];
    int count;
    gr_mosaic mosaic;
    gr_album *album;
} shoot;

static shoot begin(gr_align_options options, gr_pool *pool)
{
    shoot s = {.stitcher = gr_stitcher_new(&options, pool, (gr_pano_watch){0}, &err)};
    OK(s.stitcher);
    return s;
}

static void add_picture(shoot *s, gr_image picture, gr_homography truth)
{
    char key[16];
    snprintf(key, sizeof key, "view%d", s->count);
    gr_sample *sample = gr_sample_new(key, &err);
    OK(sample && gr_sample_set(sample, "image", &picture, &err) == 0);
    OK(gr_stitcher_add(s->stitcher, sample, &err) == 0);
    s->truth[s->count++] = truth;
}

static void add_wall(shoot *s, double x, double y, gr_homography shape)
{
    gr_homography truth = facing_wall(x, y, shape);
    add_picture(s, view_of(&world, truth, false, 1), truth);
}

static void add_turned(shoot *s, double yaw, double pitch, double roll)
{
    gr_homography truth = turned(yaw, pitch, roll);
    add_picture(s, view_of(&world, truth, true, 1), truth);
}

static void add_blank(shoot *s)
{
    add_picture(s, view_of(&world, SAME, false, 0), SAME);
}

static bool finish(shoot *s)
{
    return gr_stitcher_finish(s->stitcher, &s->mosaic, &s->album, &err) == 0;
}

static void end(shoot *s)
{
    gr_stitcher_free(s->stitcher);
    gr_mosaic_free(&s->mosaic);
    gr_album_free(s->album);
}

/* How far, in its own pixels, the worst corner of frame a is from where frame b should see it. */
static double misplacement(const shoot *s, int a, int b)
{
    assert_true(s->mosaic.frames[a].placed);
    gr_homography found =
        product(gr_homography_inverse(&s->mosaic.frames[b].to_base), s->mosaic.frames[a].to_base);
    gr_homography loop = product(product(gr_homography_inverse(&s->truth[a]), s->truth[b]), found);
    double worst = 0;
    for (int i = 0; i < 4; i++) {
        gr_vec2 corner = {i & 1 ? VIEW_WIDTH : 0, i & 2 ? VIEW_HEIGHT : 0};
        worst = fmax(worst, distance(gr_homography_point(&loop, corner.x, corner.y), corner));
    }
    return worst;
}

static void a_ring_closes_and_its_horizon_is_level(void **state)
{
    (void)state;
    shoot s = begin(gr_align_defaults(), NULL);
    for (int i = 0; i < 12; i++)
        add_turned(&s, 30 * i, 12, i % 2 ? 2 : -2);
    OK(finish(&s));
    assert_int_equal(s.mosaic.base, 6);
    assert_int_equal(s.mosaic.motion, GR_MOTION_ROTATION);
    BELOW(fabs(s.mosaic.camera.fx / FOCAL - 1), 0.005);
    gr_canvas canvas;
    OK(gr_canvas_plan(&canvas, &s.mosaic, &(gr_canvas_options){0}, &err) == 0);
    assert_true(canvas.projection == GR_PROJECT_CYLINDRICAL && canvas.wraps);
    gr_vec2 first, point;
    for (int i = 0; i < s.count; i++) {
        BELOW(misplacement(&s, i, (i + 1) % s.count), 0.6);
        BELOW(misplacement(&s, i, 6), 1.5);
        double p[3];
        gr_homography from_ray = gr_homography_inverse(&s.truth[i]);
        apply(p, &from_ray, sin(30 * i * DEGREE), 0, cos(30 * i * DEGREE));
        gr_vec2 horizon = {p[0] / p[2] + 0.5, p[1] / p[2] + 0.5};
        assert_true(gr_canvas_point(&canvas, &s.mosaic.frames[i], horizon, i ? &point : &first));
        if (i)
            BELOW(fabsf(point.y - first.y), 1.0);
    }
    assert_true(fabs(s.mosaic.frames[0].to_base.m[8] + 1) < 1e-9); /* it lies behind the base */
    end(&s);
}

static void a_flat_scene_is_joined_in_any_order_and_strays_are_told_apart(void **state)
{
    (void)state;
    gr_image other = paint_world(2, VIEW_WIDTH, VIEW_HEIGHT);
    shoot s = begin(gr_align_defaults(), NULL);
    static const int order[] = {5, 0, 3, 6, 1, 7, 2, 4};
    for (int i = 0; i < 8; i++) {
        gr_homography shape = rolled(3 * (i % 3) - 3);
        shape.m[6] = 2e-4 * (i % 2 ? 1 : -1);
        if (i == 4) {
            add_blank(&s);
            add_picture(&s, other, SAME);
        }
        add_wall(&s, 200 + 140 * (order[i] % 4), order[i] < 4 ? 200 : 305, shape);
    }
    add_wall(&s, 1200, 600, SAME);
    add_wall(&s, 1260, 600, SAME);
    OK(finish(&s));
    assert_int_equal(s.mosaic.motion, GR_MOTION_PLANE);
    for (int i = 0; i < s.count; i++) {
        gr_frame_fate fate = i == 4    ? GR_FRAME_FEATURELESS
                             : i == 5  ? GR_FRAME_UNMATCHED
                             : i >= 10 ? GR_FRAME_APART
                                       : GR_FRAME_USED;
        assert_int_equal(s.mosaic.frames[i].fate, fate);
        assert_int_equal(s.mosaic.frames[i].placed, fate == GR_FRAME_USED);
        if (fate == GR_FRAME_USED)
            BELOW(misplacement(&s, i, s.mosaic.base), 1.5);
    }
    end(&s);
}

static void the_filters_drop_odd_frames_even_at_the_median(void **state)
{
    (void)state;
    const gr_homography odd[] = {{{0.6, 0, 0, 0, 1.15, 0, 0, 0, 1}}, rolled(180)};
    for (int round = 0; round < 3; round++) {
        gr_align_options options = gr_align_defaults();
        options.no_filter = round >= 2;
        shoot s = begin(options, NULL);
        for (int i = 0; i < 5; i++)
            add_wall(&s, 400 + 25 * i, 300, i == 2 ? odd[round % 2] : rolled(i));
        OK(finish(&s));
        gr_frame_fate fate = options.no_filter ? GR_FRAME_USED
                             : round           ? GR_FRAME_FLIPPED
                                               : GR_FRAME_STRETCHED;
        for (int i = 0; i < 5; i++)
            assert_int_equal(s.mosaic.frames[i].fate, i == 2 ? fate : GR_FRAME_USED);
        if (options.no_filter)
            BELOW(misplacement(&s, 2, 1), 2.0);
        end(&s);
    }
}

static void the_filters_keep_frames_that_are_cropped_or_on_their_side(void **state)
{
    (void)state;
    shoot s = begin(gr_align_defaults(), NULL);
    for (int i = 0; i < 5; i++)
        add_wall(&s, 400 + 25 * i, 300, rolled(i == 0 ? 93 : i == 4 ? -90 : 0));
    gr_image part;
    OK(gr_image_new(&part, VIEW_WIDTH / 2, VIEW_WIDTH / 2, 3, &err) == 0);
    gr_draw_image(&part, &world, -400, -240);
    add_picture(&s, part, shifted(400, 240));
    OK(finish(&s));
    for (int i = 0; i < s.count; i++)
        BELOW(misplacement(&s, i, 2), 1.5);
    end(&s);
}

static void a_given_base_and_camera_are_kept(void **state)
{
    (void)state;
    gr_calibration lens = {.field_of_view = 2 * atanf(VIEW_WIDTH / 2.0f / FOCAL)};
    gr_align_options options = gr_align_defaults();
    options.base = 0;
    options.calibration = &lens;
    options.features.detector = GR_DETECTOR_BRISK;
    shoot s = begin(options, NULL);
    for (int i = 0; i < 3; i++)
        add_turned(&s, 20 * i, 0, 0);
    OK(finish(&s));
    assert_memory_equal(&s.mosaic.frames[0].to_base, &SAME, sizeof SAME);
    BELOW(fabs(s.mosaic.camera.fx - FOCAL), 0.01);
    BELOW(misplacement(&s, 2, 0), 1.0);
    end(&s);
}

static bool is_blurred(int frame)
{
    return frame % 3 == 2;
}

/* Out, back and out again, with a hand that stays in the same part of the frame. */
static shoot film(int frames, gr_pool *pool)
{
    gr_image hand = paint_world(3, 90, 80);
    gr_align_options options = gr_align_defaults();
    options.expected = frames;
    shoot s = begin(options, pool);
    for (int i = 0; i < frames; i++) {
        gr_homography truth =
            facing_wall(300 + 11.3 * abs((i + 18) % 36 - 18), 300 + i % 4, rolled(i % 5 * 0.3));
        gr_image view = view_of(&world, truth, false, i == 31 ? 0 : 1);
        if (is_blurred(i))
            OK(gr_image_blur(&view, 1.3f, &err) == 0);
        if (i != 31)
            gr_draw_image(&view, &hand, 80 + i % 3, 100);
        add_picture(&s, view, truth);
    }
    gr_image_free(&hand);
    OK(finish(&s));
    return s;
}

static void a_video_keeps_few_sharp_frames_and_places_them_all(void **state)
{
    (void)state;
    gr_pool *pool = gr_pool_new(3, &err);
    shoot s = film(44, pool);
    int keys = 0;
    assert_int_equal(s.mosaic.base, 22);
    for (int i = 0; i < s.count; i++) {
        bool is_key = s.mosaic.frames[i].fate == GR_FRAME_USED;
        keys += is_key;
        assert_int_equal(is_key, gr_album_get(s.album, i).pixels != NULL);
        assert_false(is_key && is_blurred(i) && i != s.count - 1);
        if (i == 31)
            assert_int_equal(s.mosaic.frames[i].fate, GR_FRAME_FEATURELESS);
        else
            BELOW(misplacement(&s, i, 22), is_blurred(i) ? 2.5 : 1.5);
    }
    assert_in_range(keys, 4, 14);
    end(&s);
    gr_pool_free(pool);
}

static void a_still_camera_is_ordinary(void **state)
{
    (void)state;
    shoot s = begin(gr_align_defaults(), NULL);
    for (int i = 0; i < 3; i++)
        add_wall(&s, 400, 300, SAME);
    OK(finish(&s));
    for (int i = 0; i < 3; i++)
        BELOW(misplacement(&s, i, 1), 0.01);
    gr_canvas canvas;
    OK(gr_canvas_plan(&canvas, &s.mosaic, &(gr_canvas_options){0}, &err) == 0);
    assert_true(canvas.width == VIEW_WIDTH && canvas.height == VIEW_HEIGHT);
    end(&s);
}

static void nothing_to_stitch_says_why(void **state)
{
    (void)state;
    static const char *const reasons[] = {"no two of the 2 frames overlap", "detail", "no frame 2"};
    for (int round = 0; round < 3; round++) {
        gr_align_options options = gr_align_defaults();
        options.base = round == 2 ? 2 : -1;
        shoot s = begin(options, NULL);
        add_wall(&s, 200, 200, SAME);
        if (round)
            add_blank(&s);
        else
            add_wall(&s, 900, 500, SAME);
        REFUSED(finish(&s), reasons[round]);
        end(&s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ring_closes_and_its_horizon_is_level),
        cmocka_unit_test(a_flat_scene_is_joined_in_any_order_and_strays_are_told_apart),
        cmocka_unit_test(the_filters_drop_odd_frames_even_at_the_median),
        cmocka_unit_test(the_filters_keep_frames_that_are_cropped_or_on_their_side),
        cmocka_unit_test(a_given_base_and_camera_are_kept),
        cmocka_unit_test(a_video_keeps_few_sharp_frames_and_places_them_all),
        cmocka_unit_test(a_still_camera_is_ordinary),
        cmocka_unit_test(nothing_to_stitch_says_why),
    };
    world = paint_world(1, WORLD_WIDTH, WORLD_HEIGHT);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    gr_image_free(&world);
    return failed;
}
