/* The JSON that one run saves for another: a panorama's alignment, which is then projected and
 * drawn with the options after FILE_MARK; and reports of scores, which are merged. */
#include "fuzz.h"

#include "../../cmd/cli/score_report.h"

#include <grabar/pano.h>

enum { MOST_DRAWN_FRAMES = 8, LARGEST_DRAWN_SIDE = 64 };

static bool is_small(const gr_mosaic *mosaic)
{
    for (int i = 0; i < mosaic->count; i++)
        if (GR_MAX(mosaic->frames[i].width, mosaic->frames[i].height) > LARGEST_DRAWN_SIDE)
            return false;
    return mosaic->count <= MOST_DRAWN_FRAMES;
}

static void draw(const gr_mosaic *mosaic, const gr_canvas *canvas, gr_pano_blend blend)
{
    gr_album *album = gr_album_new(fuzz_error());
    REQUIRE(album);
    for (int i = 0; i < mosaic->count; i++) {
        if (mosaic->frames[i].fate != GR_FRAME_USED)
            continue;
        gr_sample *frame = make_sample("a", "", mosaic->frames[i].width, mosaic->frames[i].height);
        const gr_image *image = gr_sample_rgb(frame, "image", fuzz_error());
        REQUIRE(gr_album_put(album, i, image, fuzz_error()) == 0);
        gr_sample_free(frame);
    }
    gr_image picture = {0};
    if (SUCCEEDS(gr_pano_draw(&picture, mosaic, canvas, album, &(gr_pano_look){blend, 0.5f, false},
                              NULL, (gr_pano_watch){0}, fuzz_error())))
        touch(picture.pixels, gr_image_bytes(&picture));
    gr_image_free(&picture);
    gr_album_free(album);
}

static void project(const gr_mosaic *mosaic, const char *options)
{
    gr_canvas canvas;
    gr_canvas_options plan = {number_in(options, "projection ", GR_PROJECT_SPHERICAL),
                              number_in(options, "crop ", 1), .megapixels = 0.001};
    if (!SUCCEEDS(gr_canvas_plan(&canvas, mosaic, &plan, fuzz_error())))
        return;
    REQUIRE(canvas.width > 0 && canvas.height > 0);
    REQUIRE(canvas.width <= GR_MAX_SIDE && canvas.height <= GR_MAX_SIDE);
    cJSON_Delete(gr_mosaic_json(mosaic, &canvas, fuzz_error()));
    for (int i = 0; i < mosaic->count; i++)
        gr_canvas_shows(&canvas, &mosaic->frames[i]);
    if (is_small(mosaic))
        draw(mosaic, &canvas, number_in(options, "blend ", GR_BLEND_OPACITY));
}

static bool merge(const char *path)
{
    gr_cli cli = {.name = "fuzz", .operands = &path, .operand_count = 1};
    gr_score_report report = {.settings = cJSON_CreateObject()};
    bool good = SUCCEEDS(gr_merge_reports(&cli, &report, true, fuzz_error()));
    FILE *real = stdout;
    REQUIRE(stdout = fopen("/dev/null", "w"));
    for (int json = 0; good && json < 2; json++)
        SUCCEEDS(gr_score_report_print(&cli, &report, json, fuzz_error()));
    fclose(stdout);
    stdout = real;
    gr_score_report_free(&report);
    return good;
}

bool fuzz_reports(const uint8_t *data, size_t size)
{
    slice rest = {data, size};
    gr_mosaic mosaic;
    const char *path = put_file("in.json", take_until(&rest, FILE_MARK));
    if (!SUCCEEDS(gr_mosaic_load(&mosaic, path, fuzz_error())))
        return merge(path);
    char *options = text_of(rest);
    project(&mosaic, options);
    free(options);
    gr_mosaic_free(&mosaic);
    return true;
}
