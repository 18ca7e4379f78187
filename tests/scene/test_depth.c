/* Depth in a marble hall, whose frames, flow and depth are all cast exactly. */
#include "../flow/marble.h"
#include "../image/pictures.h"

#include <grabar/depth.h>

enum { WIDTH = 125, HEIGHT = 63, AREA = WIDTH * HEIGHT, MOST_FRAMES = 6 };

#define DEGREE (GR_PI / 180)

typedef struct {
    gr_camera camera;
    gr_pose poses[MOST_FRAMES];
    int frames;
    gr_knowledge known;
    float pose_error; /* of the given rotations */
    float flow_noise;
    bool blank_ceiling;
    float ceiling_noise;
    bool streaked; /* nothing changes along z */
    int fused;
    /* Results. */
    gr_move moves[MOST_FRAMES];
    float depths[MOST_FRAMES][AREA];
} drive;

/* The point that a pixel sees, and the wall that it lies on. */
static gr_vec3 cast(const drive *d, int frame, int pixel, int *wall)
{
    static const float LOW[] = {-5, -4, -9}, HIGH[] = {4, 2, 14};
    const gr_pose *pose = &d->poses[frame];
    int row = pixel / WIDTH;
    gr_vec3 ray = gr_pose_direction(
        pose, gr_camera_direction(&d->camera, (float)(pixel % WIDTH), (float)row));
    float from[] = {pose->origin.x, pose->origin.y, pose->origin.z},
          along[] = {ray.x, ray.y, ray.z};
    float range = INFINITY;
    for (int i = 0; i < 3; i++) {
        float reach = ((along[i] > 0 ? HIGH[i] : LOW[i]) - from[i]) / along[i];
        if (reach > 0 && reach < range)
            range = reach, *wall = 2 * i + (along[i] > 0);
    }
    return gr_along(pose->origin, ray, range);
}

enum { CEILING = 2, FLOOR };

static void draw(uint8_t *rgb, const drive *d, int frame, gr_rng *rng)
{
    for (int i = 0, wall = 0; i < AREA; i++, rgb += 3) {
        gr_vec3 p = cast(d, frame, i, &wall);
        p.z = d->streaked ? 0 : p.z;
        float value =
            marble(1.2f * (wall < 2 ? p.y : p.x), 1.2f * (wall < 4 ? p.z : p.y), (uint32_t)wall);
        memset(rgb,
               (int)(d->blank_ceiling && wall == CEILING
                         ? 200 + d->ceiling_noise * gr_rng_normal(rng)
                         : value),
               3);
    }
}

static void trace(gr_vec2 *flow, const drive *d, int from, int to, gr_rng *rng)
{
    for (int i = 0, wall; i < AREA; i++) {
        gr_vec2 pixel;
        int row = i / WIDTH;
        bool shows = gr_camera_pixel(&d->camera,
                                     gr_pose_inner(&d->poses[to], cast(d, from, i, &wall)), &pixel);
        float across = pixel.x - (float)(i % WIDTH);
        flow[i].x = !shows                                  ? GR_UNKNOWN_FLOW
                    : d->camera.model == GR_EQUIRECTANGULAR ? remainderf(across, WIDTH)
                                                            : across;
        flow[i].y = pixel.y - (float)row + d->flow_noise * gr_rng_normal(rng);
        flow[i].x += d->flow_noise * gr_rng_normal(rng);
    }
}

static void run(drive *d)
{
    static uint8_t rgb[3 * AREA];
    static gr_vec2 flows[2][AREA];
    gr_rng rng = gr_rng_make(1, 0);
    gr_image frame = {WIDTH, HEIGHT, 3, rgb};
    gr_depth_settings settings = gr_depth_defaults();
    settings.fused = d->fused ? d->fused : settings.fused;
    draw(rgb, d, 0, &rng);
    gr_ranger *ranger = gr_ranger_new(&d->camera, &frame, &settings, NULL, &err);
    assert_non_null(ranger);
    for (int i = 1; i < d->frames; i++) {
        draw(rgb, d, i, &rng);
        trace(flows[0], d, i - 1, i, &rng);
        trace(flows[1], d, i, i - 1, &rng);
        gr_pose pose = gr_pose_chain(gr_pose_inverse(d->poses[i - 1]), d->poses[i]);
        d->moves[i] =
            (gr_move){gr_pose_turn(pose, gr_v3(1, 1, 0), d->pose_error), .known = d->known};
        if (d->known == GR_KNOWN_DISTANCE)
            d->moves[i].pose = gr_pose_at(gr_v3(0, gr_length(pose.origin), 0));
        gr_ranger_step(ranger, &frame, &(gr_flow){WIDTH, HEIGHT, flows[0]},
                       &(gr_flow){WIDTH, HEIGHT, flows[1]}, &d->moves[i],
                       &(gr_map){WIDTH, HEIGHT, d->depths[i - 1]});
    }
    gr_ranger_depth(ranger, &(gr_map){WIDTH, HEIGHT, d->depths[d->frames - 1]});
    gr_ranger_free(ranger);
}

static drive *start(gr_camera camera, int frames, gr_vec3 step, float turn)
{
    static drive d;
    d = (drive){.camera = camera, .frames = frames, .known = GR_KNOWN_ROUGHLY};
    for (int i = 0; i < frames; i++)
        d.poses[i] = gr_pose_turn(gr_pose_at(gr_scale(step, (float)i)), gr_v3(0.3f, 1, 0.2f),
                                  turn * (float)i);
    return &d;
}

static gr_camera pinhole(void)
{
    return gr_camera_make(WIDTH, HEIGHT, 90 * DEGREE);
}

typedef struct {
    float known, mean, worst; /* shares */
} score;

static score judge(const drive *d, int frame)
{
    score s = {0};
    for (int i = 0, wall; i < AREA; i++) {
        gr_vec3 point = gr_pose_inner(&d->poses[frame], cast(d, frame, i, &wall));
        float truth = d->camera.model == GR_EQUIRECTANGULAR ? gr_length(point) : point.z;
        float depth = d->depths[frame][i], error = depth == 0 ? 0 : fabsf(depth / truth - 1);
        assert_true(depth >= 0);
        s = (score){s.known + (float)(depth != 0), s.mean + error, fmaxf(s.worst, error)};
    }
    return (score){s.known / AREA, s.mean / fmaxf(s.known, 1), s.worst};
}

static void assert_good(const drive *d, int frame, float known, float mean)
{
    score s = judge(d, frame);
    if (!(s.known > known && s.mean < mean && s.worst < 0.35f))
        fail_msg("%s, model %d, frame %d: %g known, errors of %g, at worst %g",
                 getenv("GRABAR_ISA"), d->camera.model, frame, s.known, s.mean, s.worst);
}

static void through_every_lens(gr_rng *rng)
{
    gr_camera cameras[] = {pinhole(), pinhole(), pinhole(), gr_camera_360(WIDTH, HEIGHT)};
    cameras[1].distortion[0] = -0.08f;
    cameras[2].model = GR_FISHEYE;
    for (size_t i = 0; i < GR_COUNT(cameras); i++) {
        drive *d =
            start(cameras[i], 3, gr_v3(gr_rng_uniform(rng, 0.5f, 0.7f), 0, 0.6f), 3 * DEGREE);
        d->known = GR_KNOWN_EXACTLY;
        run(d);
        for (int frame = 0; frame < d->frames; frame++)
            assert_good(d, frame, 0.5f, 0.01f);
    }
}

static void every_frame_gets_its_depth(void **state)
{
    (void)state;
    on_every_isa(1, through_every_lens);
}

static void assert_move_found(const drive *d)
{
    gr_pose want = d->poses[1], got = d->moves[1].pose;
    float turn = gr_length(gr_pose_turn_between(want, got)) / DEGREE;
    float miss = gr_distance(want.origin, got.origin);
    if (!(turn < 0.1f && miss < 0.02f))
        fail_msg("model %d: %g degrees and %g m off", d->camera.model, turn, miss);
}

static void a_distance_is_enough_whichever_way_the_camera_goes(void **state)
{
    (void)state;
    gr_rng rng = gr_rng_make(3, 0);
    for (int trial = 0; trial < 12; trial++) {
        gr_vec3 step = gr_scale(gr_random_direction(&rng), 0.8f);
        drive *d = start(trial % 2 ? pinhole() : gr_camera_360(WIDTH, HEIGHT), 2, step,
                         gr_rng_uniform(&rng, -8, 8) * DEGREE);
        d->known = GR_KNOWN_DISTANCE;
        d->flow_noise = 0.05f;
        run(d);
        assert_move_found(d);
    }
}

static void rough_poses_are_corrected_and_wrong_ones_noticed(void **state)
{
    (void)state;
    drive *d = start(pinhole(), 2, gr_v3(0.1f, 0, 1), DEGREE);
    d->pose_error = 0.7f * DEGREE;
    run(d);
    assert_move_found(d);
    assert_true(d->moves[1].judged && !d->moves[1].contradicted);
    d->pose_error = 6 * DEGREE;
    run(d);
    assert_true(d->moves[1].contradicted);
}

/* Even if it turns. */
static void a_standing_camera_knows_nothing(void **state)
{
    (void)state;
    drive *d = start(pinhole(), 3, gr_v3(0, 0, 0), 2 * DEGREE);
    d->flow_noise = 0.1f;
    run(d);
    for (int frame = 0; frame < d->frames; frame++)
        assert_true(judge(d, frame).known == 0);
}

static void a_camera_that_stops_keeps_its_depths(void **state)
{
    (void)state;
    drive *d = start(pinhole(), 5, gr_v3(0, 0, 1), 0);
    for (int i = 2; i < d->frames; i++)
        d->poses[i] = gr_pose_turn(d->poses[1], gr_v3(0, 1, 0), (float)i * 0.3f * DEGREE);
    run(d);
    assert_good(d, 4, 0.9f * judge(d, 1).known, 0.04f);
    assert_true(d->depths[1][HEIGHT / 2 * WIDTH + WIDTH / 2] == 0); /* the point of travel */
}

/* Without the advance, a mean over these frames would be a fifth too far. */
static void fusion_lessens_noise_and_adds_no_lag(void **state)
{
    (void)state;
    drive *d = start(pinhole(), MOST_FRAMES, gr_v3(0, 0, 0.5f), 0);
    d->flow_noise = 0.15f;
    d->fused = 1;
    run(d);
    score alone = judge(d, MOST_FRAMES - 1);
    d->fused = 0;
    run(d);
    score fused = judge(d, MOST_FRAMES - 1);
    assert_true(fused.mean < 0.8f * alone.mean && fused.known > alone.known);
}

static void noise_is_not_taken_for_a_surface(void **state)
{
    (void)state;
    drive *d = start(gr_camera_360(WIDTH, HEIGHT), 3, gr_v3(0, 0, 0.7f), 0);
    d->blank_ceiling = true;
    d->ceiling_noise = 2;
    run(d);
    int known = 0;
    for (int i = 0; i < 8 * WIDTH; i++)
        known += d->depths[1][i] != 0;
    assert_in_range(known, 0, WIDTH / 4);
    assert_good(d, 1, 0.4f, 0.01f);
}

/* The share of a wall with a depth, of its pixels that lie `margin` or more within it. */
static float known_within(const drive *d, int frame, int wanted, int margin)
{
    int all = 0, known = 0;
    for (int i = 0; i < AREA; i++) {
        bool within = true;
        for (int k = 0, wall = 0; k < 9; k++) {
            int x = GR_CLAMP(i % WIDTH + margin * (k % 3 - 1), 0, WIDTH - 1);
            int y = GR_CLAMP(i / WIDTH + margin * (k / 3 - 1), 0, HEIGHT - 1);
            cast(d, frame, y * WIDTH + x, &wall);
            within &= wall == wanted;
        }
        all += within;
        known += within && d->depths[frame][i] != 0;
    }
    assert_true(all > 100);
    return (float)known / (float)all;
}

static void an_edge_lends_no_depth_to_the_sky_beside_it(void **state)
{
    (void)state;
    drive *d = start(pinhole(), 3, gr_v3(0, 0, 0.7f), DEGREE);
    d->blank_ceiling = true;
    run(d);
    assert_float_equal(known_within(d, 1, CEILING, 3), 0, 0);
    assert_true(known_within(d, 1, FLOOR, 3) > 0.7f);
}

/* Any flow along them fits the frames. */
static void streaks_along_the_way_have_no_depth(void **state)
{
    (void)state;
    drive *d = start(pinhole(), 3, gr_v3(0, 0, 0.7f), DEGREE);
    d->streaked = true;
    run(d);
    assert_float_equal(known_within(d, 1, FLOOR, 6), 0, 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_frame_gets_its_depth),
        cmocka_unit_test(a_distance_is_enough_whichever_way_the_camera_goes),
        cmocka_unit_test(rough_poses_are_corrected_and_wrong_ones_noticed),
        cmocka_unit_test(a_standing_camera_knows_nothing),
        cmocka_unit_test(a_camera_that_stops_keeps_its_depths),
        cmocka_unit_test(fusion_lessens_noise_and_adds_no_lag),
        cmocka_unit_test(noise_is_not_taken_for_a_surface),
        cmocka_unit_test(an_edge_lends_no_depth_to_the_sky_beside_it),
        cmocka_unit_test(streaks_along_the_way_have_no_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
