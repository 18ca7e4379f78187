/* Canvases, blends and reports, on mosaics whose homographies are exact. */
#include "scenes.h"

enum { MOST_VIEWS = 40 };

static gr_image world;
static const gr_color RED = {255, 0, 0, 255};

typedef struct {
    gr_pano_frame frames[MOST_VIEWS];
    gr_homography base;
    gr_mosaic mosaic;
    gr_album *album;
    gr_canvas canvas;
    gr_image picture;
} stage;

static void begin(stage *s, gr_pano_motion motion)
{
    *s = (stage){.album = gr_album_new(&err)};
    gr_camera camera =
        gr_camera_make(VIEW_WIDTH, VIEW_HEIGHT, 2 * atanf(VIEW_WIDTH / 2.0f / FOCAL));
    s->mosaic = (gr_mosaic){.frames = s->frames, .motion = motion, .camera = camera};
}

/* The first is the base. `spot` is painted red. */
static void add(stage *s, gr_homography truth, double gain, gr_rect spot)
{
    int index = s->mosaic.count++;
    s->base = index ? s->base : truth;
    s->frames[index] = (gr_pano_frame){(char *)"a \"key\"",
                                       .number = index,
                                       .time = NAN,
                                       VIEW_WIDTH,
                                       VIEW_HEIGHT,
                                       GR_FRAME_USED,
                                       true,
                                       product(gr_homography_inverse(&s->base), truth)};
    gr_image view = view_of(&world, truth, s->mosaic.motion == GR_MOTION_ROTATION, gain);
    gr_draw_fill(&view, spot, RED);
    OK(gr_album_put(s->album, index, &view, &err) == 0);
    gr_image_free(&view);
}

static void draw(stage *s, gr_canvas_options options, gr_pano_blend blend)
{
    gr_image_free(&s->picture);
    OK(gr_canvas_plan(&s->canvas, &s->mosaic, &options, &err) == 0);
    OK(gr_pano_draw(&s->picture, &s->mosaic, &s->canvas, s->album,
                    &(gr_pano_look){blend, 0.25f, true}, NULL, (gr_pano_watch){0}, &err) == 0);
}

static void end(stage *s)
{
    gr_album_free(s->album);
    gr_image_free(&s->picture);
}

/* The mean difference between a frame and the panorama, at the places that the canvas gives. */
static double mismatch(stage *s, int frame)
{
    gr_image view = gr_album_get(s->album, frame);
    double sum = 0, rgb[3];
    int count = 0;
    for (int y = 3; y < VIEW_HEIGHT - 3; y += 5)
        for (int x = 3; x < VIEW_WIDTH - 3; x += 5, count++) {
            gr_vec2 p;
            assert_true(
                gr_canvas_point(&s->canvas, &s->frames[frame], (gr_vec2){x + 0.5f, y + 0.5f}, &p));
            look_up(rgb, &s->picture, p.x - 0.5, p.y - 0.5);
            sum += fabs(rgb[1] - gr_image_at(&view, x, y)[1]);
        }
    return sum / count;
}

static int count_pixels(const gr_image *picture, bool red)
{
    int count = 0;
    for (const uint8_t *p = picture->pixels; p < picture->pixels + gr_image_bytes(picture); p += 4)
        count += red ? p[0] > p[1] + 100 : !p[3];
    return count;
}

static void every_blend_and_projection_shows_each_point_where_the_canvas_says(void **state)
{
    (void)state;
    stage s;
    begin(&s, GR_MOTION_ROTATION);
    for (int i = 0; i < 3; i++)
        add(&s, turned(i == 2 ? -25 : 25 * i, 8, 0), 1, (gr_rect){0});
    for (int i = 0; i < 12; i++) {
        draw(&s, (gr_canvas_options){.projection = 1 + i % 3}, i / 3);
        for (int frame = 0; frame < 3; frame++)
            BELOW(mismatch(&s, frame), 3.0);
    }
    end(&s);
}

static void the_projection_follows_the_field_of_view(void **state)
{
    (void)state;
    stage s;
    begin(&s, GR_MOTION_ROTATION);
    for (int i = 0; i < 10; i++) {
        add(&s, i < 9 ? turned(40 * i, 0, 0) : turned(0, 50, 0), 1, (gr_rect){0});
        OK(gr_canvas_plan(&s.canvas, &s.mosaic, &(gr_canvas_options){0}, &err) == 0);
        assert_int_equal(s.canvas.projection, i < 2   ? GR_PROJECT_PLANAR
                                              : i < 9 ? GR_PROJECT_CYLINDRICAL
                                                      : GR_PROJECT_SPHERICAL);
        assert_int_equal(s.canvas.wraps, i >= 8);
        if (i < 8)
            BELOW(fabs(s.canvas.field_of_view[0] - (40 * i * DEGREE + 2 * atan(0.5))), 0.01);
    }
    add(&s, turned(0, 85, 0), 1, (gr_rect){0});
    draw(&s, (gr_canvas_options){0}, GR_BLEND_SEAMS);
    for (int frame = 0; frame < 11; frame++) /* across the join, and over the pole */
        BELOW(mismatch(&s, frame), 4.0);
    draw(&s, (gr_canvas_options){.crop = true}, GR_BLEND_FEATHER);
    assert_true(s.canvas.wraps && !count_pixels(&s.picture, false));
    /* A plane cannot hold it all, and must not try. */
    OK(gr_canvas_plan(&s.canvas, &s.mosaic, &(gr_canvas_options){.projection = GR_PROJECT_PLANAR},
                      &err) == 0);
    assert_true(s.canvas.width < 8 * FOCAL && gr_canvas_shows(&s.canvas, &s.frames[1]));
    assert_false(gr_canvas_shows(&s.canvas, &s.frames[4]));
    end(&s);
}

static void what_moves_is_kept_whole_removed_or_seen_through(void **state)
{
    (void)state;
    stage s;
    begin(&s, GR_MOTION_PLANE);
    for (int i = 0; i < 3; i++)
        add(&s, shifted(300 + 20 * i, 300), 1, (gr_rect){60 + 30 * i, 70, 30, 30});
    draw(&s, (gr_canvas_options){0}, GR_BLEND_MEDIAN);
    assert_true(s.picture.width == VIEW_WIDTH + 40 && s.picture.height == VIEW_HEIGHT);
    for (int x = 0; x < s.picture.width; x++)
        assert_memory_equal(gr_image_at(&s.picture, x, 80), gr_image_at(&world, 300 + x, 380), 3);
    draw(&s, (gr_canvas_options){0}, GR_BLEND_SEAMS);
    assert_int_equal(count_pixels(&s.picture, true) % (30 * 30), 0);
    draw(&s, (gr_canvas_options){0}, GR_BLEND_OPACITY);
    /* The last of three layers at a quarter: 0.25 of a total of 1 - 0.75^3. */
    double share = 0.25 / (1 - pow(0.75, 3)), behind = gr_image_at(&world, 470, 380)[0];
    BELOW(fabs(gr_image_at(&s.picture, 170, 80)[0] - (behind + share * (255 - behind))), 0.51);
    end(&s);
}

static void a_median_of_many_frames_leaves_no_holes(void **state)
{
    (void)state;
    stage s;
    begin(&s, GR_MOTION_PLANE);
    for (int i = 0; i < 34; i++)
        add(&s, shifted(300 + i, 300), 1, (gr_rect){6 * i, 70, 20, 20});
    draw(&s, (gr_canvas_options){0}, GR_BLEND_MEDIAN);
    assert_int_equal(count_pixels(&s.picture, false), 0);
    for (int x = 20; x < s.picture.width; x++)
        assert_memory_equal(gr_image_at(&s.picture, x, 80), gr_image_at(&world, 300 + x, 380), 3);
    end(&s);
}

static void a_step_in_exposure_is_evened_out(void **state)
{
    (void)state;
    stage s;
    begin(&s, GR_MOTION_PLANE);
    add(&s, shifted(300, 300), 1.2, (gr_rect){0});
    add(&s, shifted(450, 300), 0.7, (gr_rect){0});
    draw(&s, (gr_canvas_options){0}, GR_BLEND_SEAMS);
    for (int x = 0; x < s.picture.width; x++) {
        double got = 0, truth = 0;
        for (int y = 0; y < VIEW_HEIGHT; y++) {
            got += gr_image_at(&s.picture, x, y)[1];
            truth += gr_image_at(&world, 300 + x, 300 + y)[1];
        }
        BELOW(fabs(got / truth - sqrt(1.2 * 0.7)), 0.015);
    }
    end(&s);
}

static bool refuse(void *context, const char *stage_name, int64_t done, int64_t total)
{
    (void)stage_name, (void)done, (void)total;
    return --*(int *)context > 0;
}

static void cropping_bounding_and_cancelling(void **state)
{
    (void)state;
    stage s;
    begin(&s, GR_MOTION_PLANE);
    add(&s, shifted(300, 300), 1, (gr_rect){0});
    add(&s, shifted(450, 330), 1, (gr_rect){0});
    draw(&s, (gr_canvas_options){0}, GR_BLEND_SEAMS);
    assert_int_equal(count_pixels(&s.picture, false), 2 * 150 * 30);
    gr_vec2 outline[GR_OUTLINE_POINTS];
    assert_int_equal(gr_canvas_outline(&s.canvas, &s.frames[1], outline), 4);
    BELOW(distance(outline[2], (gr_vec2){390, 210}), 1e-3);

    draw(&s, (gr_canvas_options){.crop = true}, GR_BLEND_SEAMS);
    assert_true(s.picture.width == 390 && s.picture.height == 150 &&
                !count_pixels(&s.picture, false));
    draw(&s, (gr_canvas_options){.megapixels = 0.02}, GR_BLEND_SEAMS);
    assert_in_range(gr_image_area(&s.picture), 18000, 20000);
    BELOW(mismatch(&s, 1), 9.0);

    gr_image unfinished;
    for (int calls = 1; calls < 10; calls++)
        REFUSED(gr_pano_draw(&unfinished, &s.mosaic, &s.canvas, s.album, &(gr_pano_look){0}, NULL,
                             (gr_pano_watch){refuse, &(int){calls}}, &err) == 0,
                "cancelled");
    end(&s);
}

static void wild_homographies_give_a_bounded_picture(void **state)
{
    (void)state;
    stage s;
    begin(&s, GR_MOTION_PLANE);
    add(&s, SAME, 1, (gr_rect){0});
    add(&s, SAME, 1, (gr_rect){0});
    gr_rng rng = gr_rng_make(4, 0);
    for (int round = 0; round < 48; round++) {
        for (int i = 0; i < 9; i++)
            s.frames[1].to_base.m[i] = gr_rng_normal(&rng) * pow(10, gr_rng_uniform(&rng, -4, 4));
        s.mosaic.motion = round / 4 % 2;
        draw(&s, (gr_canvas_options){round % 4, round % 3 == 0, 0.01}, round / 8 % 4);
        assert_in_range(gr_image_area(&s.picture), 1, 10000);
    }
    end(&s);
}

static bool load_text(gr_mosaic *out, const char *text)
{
    OK(gr_file_write("report.json", text, strlen(text), GR_NO_SYNC, &err) == 0);
    return gr_mosaic_load(out, "report.json", &err) == 0;
}

static void a_report_reads_back(void **state)
{
    (void)state;
    stage s;
    begin(&s, GR_MOTION_ROTATION);
    for (int i = 0; i < 3; i++)
        add(&s, turned(33.3 * i, 1, 2), 1, (gr_rect){0});
    s.frames[1].fate = GR_FRAME_SKIPPED;
    s.frames[2].fate = GR_FRAME_TWISTED;
    s.frames[2].placed = false;
    cJSON *json = gr_mosaic_json(&s.mosaic, NULL, &err);
    char *text = cJSON_Print(json);
    gr_mosaic read;
    OK(load_text(&read, text));
    assert_memory_equal(&read.camera, &s.mosaic.camera, sizeof read.camera);
    for (int i = 0; i < 3; i++) {
        assert_string_equal(read.frames[i].key, s.frames[i].key);
        assert_true(read.frames[i].fate == s.frames[i].fate && read.frames[i].placed == (i < 2));
    }
    for (int i = 0; i < 9; i++)
        BELOW(fabs(read.frames[1].to_base.m[i] - s.frames[1].to_base.m[i]), 1e-12);
    gr_mosaic_free(&read);
    free(text);
    cJSON_Delete(json);
    end(&s);
}

#define REPORT(version, base, homography)                                                       \
    "{\"format\": \"grabar-pano\", \"version\": " version ", \"base\": " base ", \"error\": 0," \
    "\"motion\": \"plane\", \"camera\": {\"width\": 8, \"height\": 6, \"fx\": 9, \"fy\": 9,"    \
    "\"cx\": 3.5, \"cy\": 2.5}, \"frames\": [{\"key\": \"a\", \"frame\": 0, \"width\": 8,"      \
    "\"height\": 6, \"used\": true, \"reason\": null, \"homography\": " homography "}]}"

static void version_1_opens_and_faults_are_named(void **state)
{
    (void)state;
    gr_mosaic read;
    OK(load_text(&read, REPORT("1", "0", "[2, 0, 0, 0, 2, 0, 0, 0, 1]")));
    BELOW(distance(gr_homography_point(&read.frames->to_base, 1, 3), (gr_vec2){2, 6}), 1e-6);
    gr_mosaic_free(&read);
    REFUSED(load_text(&read, REPORT("2", "0", "null")), "newer");
    REFUSED(load_text(&read, REPORT("1", "1", "[1, 0, 0, 0, 1, 0, 0, 0, 1]")), "'base'");
    REFUSED(load_text(&read, REPORT("1", "0", "[1, 0, 0]")), "frame 0: 'homography' must be nine");
    REFUSED(load_text(&read, REPORT("1", "0", "[1, 0, 0, 1, 0, 0, 0, 0, 1]")), "no inverse");
    REFUSED(load_text(&read, "[]"), "'report.json': it is not a report");
}

static void a_full_album_goes_to_disk(void **state)
{
    (void)state;
    gr_album *album = gr_album_new(&err);
    gr_image large = {16384, 5461, 3, calloc(256 << 20, 1)}; /* all that it keeps in memory */
    OK(gr_album_put(album, 0, &large, &err) == 0);
    gr_image_free(&large);
    for (int i = 1; i < 3; i++) {
        gr_image part = {301, 7 * i + 30, 3, world.pixels + i};
        OK(gr_album_put(album, i, &part, &err) == 0);
        assert_memory_equal(gr_album_get(album, i).pixels, part.pixels, gr_image_bytes(&part));
    }
    assert_null(gr_album_get(album, 3).pixels);
    gr_album_free(album);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_blend_and_projection_shows_each_point_where_the_canvas_says),
        cmocka_unit_test(the_projection_follows_the_field_of_view),
        cmocka_unit_test(what_moves_is_kept_whole_removed_or_seen_through),
        cmocka_unit_test(a_median_of_many_frames_leaves_no_holes),
        cmocka_unit_test(a_step_in_exposure_is_evened_out),
        cmocka_unit_test(cropping_bounding_and_cancelling),
        cmocka_unit_test(wild_homographies_give_a_bounded_picture),
        SCRATCH_TEST(a_report_reads_back),
        SCRATCH_TEST(version_1_opens_and_faults_are_named),
        cmocka_unit_test(a_full_album_goes_to_disk),
    };
    world = paint_world(1, WORLD_WIDTH, WORLD_HEIGHT);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    gr_image_free(&world);
    return failed;
}
