/* Views of a rendered wall, with known homographies. */
#include "../image/pictures.h"

#include <grabar/features.h>
#include <grabar/synth.h>

enum { WIDTH = 301, HEIGHT = 243, TILE = 128, TILES_ACROSS = 3, TILES = 6 };

/* Two walls, each hung with scenes of its own. */
static gr_image walls[2];

static int hang_walls(void **state)
{
    (void)state;
    gr_synth *synth =
        gr_synth_new(&(gr_synth_options){.seed = 3, .width = TILE, .height = TILE}, &err);
    gr_synth_worker *worker = gr_synth_worker_new(synth, &err);
    for (int i = 0; i < 2 * TILES; i++) {
        gr_image *wall = &walls[i / TILES];
        if (i % TILES == 0)
            *wall = flat_picture(TILES_ACROSS * TILE, TILES / TILES_ACROSS * TILE, 1, 0);
        gr_sample *sample = gr_sample_new("scene", &err);
        assert_ok(gr_synth_sample(worker, (uint64_t)i, sample, &err));
        const gr_image *scene = gr_sample_rgb(sample, "image", &err);
        for (int y = 0; y < TILE; y++)
            gr_image_convert(&(gr_image){TILE, 1, 1,
                                         gr_image_at(wall, i % TILES_ACROSS * TILE,
                                                     i % TILES / TILES_ACROSS * TILE + y)},
                             &(gr_image){TILE, 1, 3, gr_image_at(scene, 0, y)});
        gr_sample_free(sample);
    }
    gr_synth_worker_free(worker);
    gr_synth_free(synth);
    return 0;
}

static int clear_walls(void **state)
{
    (void)state;
    gr_image_free(&walls[0]);
    gr_image_free(&walls[1]);
    return 0;
}

typedef struct {
    float tilt, roll, zoom, shift, blur, dimming;
} camera;

/* From the wall to the view. */
static gr_homography map_of(camera c)
{
    double cosine = c.zoom * cos((double)c.roll), sine = c.zoom * sin((double)c.roll);
    gr_homography centre = {{1, 0, -walls[0].width / 2.0, 0, 1, -walls[0].height / 2.0, 0, 0, 1}};
    gr_homography tilt = {{cos((double)c.tilt), 0, 0, 0, 1, 0, sin((double)c.tilt) / 900, 0, 1}};
    gr_homography turn = {
        {cosine, -sine, WIDTH / 2.0 + c.shift, sine, cosine, HEIGHT / 2.0, 0, 0, 1}};
    tilt = gr_homography_chain(&tilt, &centre);
    return gr_homography_chain(&turn, &tilt);
}

static const camera FRONT = {.zoom = 1};

/* With four bilinear samples a pixel. */
static gr_image photograph(const gr_image *wall, camera c)
{
    gr_homography map = map_of(c);
    map = gr_homography_inverse(&map);
    gr_image view = flat_picture(WIDTH, HEIGHT, 1, 0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            float sum = 0;
            for (int i = 0; i < 4; i++) {
                gr_vec2 at = gr_homography_point(&map, x + (i & 1 ? 0.25 : -0.25),
                                                 y + (i & 2 ? 0.25 : -0.25));
                if (at.x < 0 || at.y < 0 || at.x >= (float)wall->width - 1 ||
                    at.y >= (float)wall->height - 1) {
                    sum += 100;
                    continue;
                }
                const uint8_t *p = gr_image_at(wall, (int)at.x, (int)at.y), *q = p + wall->width;
                float u = at.x - (float)(int)at.x, v = at.y - (float)(int)at.y;
                sum += (1 - v) * ((1 - u) * p[0] + u * p[1]) + v * ((1 - u) * q[0] + u * q[1]);
            }
            *gr_image_at(&view, x, y) = (uint8_t)lroundf(sum / 4 * (1 - c.dimming));
        }
    assert_ok(gr_image_blur(&view, c.blur, &err));
    return view;
}

/* Frees the alignment, which is from the front to this camera. */
static void assert_aligned(gr_alignment *found, camera c, float tolerance, const char *name)
{
    gr_homography to_wall = map_of(FRONT), truth = map_of(c);
    to_wall = gr_homography_inverse(&to_wall);
    truth = gr_homography_chain(&truth, &to_wall);
    float error = 0;
    for (int i = 0; i < 4; i++) {
        double x = i & 1 ? WIDTH : 0, y = i & 2 ? HEIGHT : 0;
        gr_vec2 got = gr_homography_point(&found->homography, x, y),
                want = gr_homography_point(&truth, x, y);
        error += hypotf(got.x - want.x, got.y - want.y) / 4;
    }
    if (!found->overlaps || !(error < tolerance))
        fail_msg("%s: %d inliers, and corners %g px off", name, found->inliers.count, error);
    gr_alignment_free(found);
}

static gr_features find(const gr_image *image, gr_detector detector, int points, gr_pool *pool)
{
    gr_features features;
    assert_ok(gr_features_find(&features, image,
                               &(gr_feature_options){.detector = detector, .max_points = points},
                               pool, &err));
    return features;
}

static void every_detector_follows_turns_zooms_and_light(void **state)
{
    (void)state;
    const camera cameras[] = {{0.4f, 2.2f, 0.9f, 9, 0, 0}, {0.1f, -0.8f, 0.6f, 0, 0, 0.5f}};
    gr_image front = photograph(walls, FRONT),
             views[] = {photograph(walls, cameras[0]), photograph(walls, cameras[1])};
    for (gr_detector detector = GR_DETECTOR_ORB; detector < GR_DETECTOR_COUNT; detector++) {
        gr_features a = find(&front, detector, 500, NULL);
        for (int i = 0; i < 2; i++) {
            gr_features b = find(&views[i], detector, 500, NULL);
            gr_alignment found;
            assert_ok(gr_align_features(&found, &a, &b, NULL, NULL, NULL, &err));
            assert_aligned(&found, cameras[i], 1, gr_detector_names[detector]);
            gr_features_free(&b);
        }
        gr_features_free(&a);
    }
    gr_image_free(&front);
    gr_image_free(&views[0]);
    gr_image_free(&views[1]);
}

static gr_alignment align(const gr_image *a, const gr_image *b)
{
    gr_alignment found;
    assert_ok(gr_align_pictures(&found, (gr_feature_view){a, NULL}, (gr_feature_view){b, NULL},
                                &(gr_feature_options){.max_points = 600}, NULL, &err));
    return found;
}

static void check_default(camera c, float tolerance, const char *name)
{
    gr_image front = photograph(walls, FRONT), view = photograph(walls, c);
    gr_alignment found = align(&front, &view);
    assert_aligned(&found, c, tolerance, name);
    gr_image_free(&front);
    gr_image_free(&view);
}

static void exact_trial(gr_rng *rng)
{
    check_default((camera){0.3f, gr_rng_uniform(rng, -3, 3), 0.9f, 7.3f, 0, 0.4f}, 0.1f, "refined");
}

static void pixels_make_it_exact(void **state)
{
    (void)state;
    on_every_isa(1, exact_trial);
}

static void hard_pairs_are_aligned(void **state)
{
    (void)state;
    check_default(FRONT, 0.01f, "still");
    check_default((camera){.zoom = 1, .shift = 170}, 1, "half aside");
    check_default((camera){.zoom = 1, .roll = 0.2f, .blur = 3}, 1, "blurred");
}

static void a_pair_too_slanted_for_the_points_is_tried_from_aside(void **state)
{
    (void)state;
    const camera slanted = {.zoom = 1.1f, .tilt = 1.33f};
    gr_image front = photograph(walls, FRONT), view = photograph(walls, slanted);
    gr_features a = find(&front, GR_DETECTOR_ORB, 600, NULL),
                b = find(&view, GR_DETECTOR_ORB, 600, NULL);
    gr_alignment found;
    assert_ok(gr_align_features(&found, &a, &b, NULL, NULL, NULL, &err));
    assert_false(found.overlaps);
    gr_alignment_free(&found);
    assert_ok(gr_align_pictures(&found, (gr_feature_view){&front, &a}, (gr_feature_view){&view, &b},
                                NULL, NULL, &err));
    assert_aligned(&found, slanted, 1, "slanted");
    gr_features_free(&a);
    gr_features_free(&b);
    gr_image_free(&front);
    gr_image_free(&view);
}

static void another_wall_does_not_overlap(void **state)
{
    (void)state;
    gr_image a = photograph(walls, FRONT), b = photograph(walls + 1, FRONT);
    gr_alignment found = align(&a, &b);
    assert_false(found.overlaps);
    gr_alignment_free(&found);
    gr_image_free(&a);
    gr_image_free(&b);
}

/* The right half has a third of the contrast. */
static void points_are_spread_and_the_same_on_any_threads(void **state)
{
    (void)state;
    gr_image view = photograph(walls, FRONT), colour = flat_picture(WIDTH, HEIGHT, 3, 0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = WIDTH / 2; x < WIDTH; x++)
            *gr_image_at(&view, x, y) = (uint8_t)(80 + *gr_image_at(&view, x, y) / 3);
    gr_image_convert(&colour, &view);
    gr_pool *pool = gr_pool_new(3, &err);
    for (gr_detector detector = GR_DETECTOR_ORB; detector < GR_DETECTOR_COUNT; detector++) {
        gr_features one = find(&view, detector, 150, NULL),
                    other = find(&colour, detector, 150, pool);
        assert_int_equal(one.count, 150);
        assert_int_equal(other.count, 150);
        assert_memory_equal(one.points, other.points, 150 * sizeof *one.points);
        assert_memory_equal(one.descriptors, other.descriptors, 150 * one.descriptor_bytes);
        int faint = 0;
        for (int i = 0; i < one.count; i++)
            faint += one.points[i].x > WIDTH / 2.0f + 10;
        assert_in_range(faint, 15, 75);
        gr_features_free(&one);
        gr_features_free(&other);
    }
    gr_pool_free(pool);
    gr_image_free(&view);
    gr_image_free(&colour);
}

static void odd_size_trial(gr_rng *rng)
{
    const int sides[] = {1, 39, 40, 41, 64, 65, 97};
    int width = sides[gr_rng_below(rng, GR_COUNT(sides))],
        height = sides[gr_rng_below(rng, GR_COUNT(sides))];
    gr_image rough = noise(rng, width, height, any_channels(rng)),
             flat = flat_picture(width, height, 1, 255 * between(rng, 0, 1));
    for (gr_detector detector = GR_DETECTOR_ORB; detector < GR_DETECTOR_COUNT; detector++) {
        gr_features some = find(&rough, detector, 50, NULL), none = find(&flat, detector, 50, NULL);
        assert_int_equal(none.count, 0);
        for (const gr_keypoint *p = some.points; p && p < some.points + some.count; p++)
            assert_true(p->x > 0 && p->y > 0 && p->x < (float)width && p->y < (float)height &&
                        isfinite(p->angle));
        gr_features_free(&some);
        gr_features_free(&none);
    }
    gr_alignment found = align(&rough, &flat);
    assert_false(found.overlaps);
    gr_alignment_free(&found);
    gr_image_free(&rough);
    gr_image_free(&flat);
}

static void tiny_and_flat_pictures_are_no_error(void **state)
{
    (void)state;
    on_every_isa(8, odd_size_trial);
    gr_features features;
    assert_fails(gr_features_find(&features, &(gr_image){9000, 9000, 1, NULL}, NULL, NULL, &err),
                 "megapixels");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_detector_follows_turns_zooms_and_light),
        cmocka_unit_test(pixels_make_it_exact),
        cmocka_unit_test(hard_pairs_are_aligned),
        cmocka_unit_test(a_pair_too_slanted_for_the_points_is_tried_from_aside),
        cmocka_unit_test(another_wall_does_not_overlap),
        cmocka_unit_test(points_are_spread_and_the_same_on_any_threads),
        cmocka_unit_test(tiny_and_flat_pictures_are_no_error),
    };
    return cmocka_run_group_tests(tests, hang_walls, clear_walls);
}
