#include <grabar/pano.h>
#include <grabar/parts.h>

#include "cli/camera.h"
#include "cli/conveyor.h"
#include "cli/overlay.h"
#include "cli/results.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    gr_cli *cli;
    gr_io io;
    gr_camera_options camera;
    gr_align_options align;
    gr_canvas_options canvas;
    gr_pano_look look;
    gr_overlay_options overlay;
    int window;
    gr_result picture, report, alignment;
    gr_pool *pool;
    gr_parts *parts;
    gr_part part;
    gr_progress progress;
    const char *stage;
} stitching;

static bool show_progress(void *context, const char *stage, int64_t done, int64_t total)
{
    stitching *s = context;
    if (!s->stage || strcmp(s->stage, stage) != 0) {
        gr_progress_clear(&s->progress);
        s->progress =
            gr_progress_start(s->cli, strcmp(stage, "reading") ? "steps" : "frames", done, total);
    }
    s->stage = stage;
    gr_progress_update(&s->progress, done, stage);
    return true;
}

static int next_frame(void *context, gr_sample **out, gr_error *err)
{
    stitching *s = context;
    int rc = gr_parts_read(s->parts, out, err);
    if (rc <= 0 || gr_overlay_frame(&s->overlay, *out, &s->io, err) == 0)
        return rc;
    gr_sample_free(*out);
    *out = NULL;
    return -1;
}

static int align(stitching *s, gr_mosaic *mosaic, gr_album **album, gr_error *err)
{
    gr_pano_watch watch = {show_progress, s};
    if (s->alignment.name) {
        if (gr_mosaic_load(mosaic, s->alignment.path, err) < 0)
            return -1;
        *album = gr_album_collect(mosaic, next_frame, s, s->pool, watch, err);
        /* Detections may sit on frames after the last one that is drawn. */
        int rc = *album ? 0 : -1;
        for (gr_sample *rest;
             *album && s->overlay.boxes.files && (rc = next_frame(s, &rest, err)) > 0;)
            gr_sample_free(rest);
        return rc;
    }
    s->align.expected = s->part.expected;
    gr_stitcher *stitcher = gr_stitcher_new(&s->align, s->pool, watch, err);
    gr_sample *sample;
    int rc = stitcher ? 0 : -1;
    while (rc == 0 && (rc = next_frame(s, &sample, err)) > 0)
        rc = gr_stitcher_add(stitcher, sample, err);
    if (rc == 0)
        rc = gr_stitcher_finish(stitcher, mosaic, album, err);
    gr_stitcher_free(stitcher);
    /* A clip's last window may well be one frame. */
    if (rc == 0 && mosaic->count == 1 && !s->window)
        return gr_fail(err, "nothing to stitch: there is only one frame");
    return rc;
}

/* Neighbours that were dropped for one reason share a line, when they are many. */
static void name_dropped(const stitching *s, const gr_mosaic *mosaic, const gr_canvas *canvas)
{
    const gr_pano_frame *frames = mosaic->frames;
    for (int i = 0, end; i < mosaic->count; i = end) {
        gr_frame_fate fate = frames[i].fate;
        for (end = i + 1; end < mosaic->count && frames[end].fate == fate;)
            end++;
        end = fate > GR_FRAME_SKIPPED && end - i > GR_PANO_SHORT_CLIP ? end : i + 1;
        if (end - i > 1)
            gr_note(s->cli, "%s: dropped %d frames, '%s' to '%s', each as %s", s->part.name,
                    end - i, gr_frame_name(&frames[i]), gr_frame_name(&frames[end - 1]),
                    gr_frame_reason(fate));
        else if (fate > GR_FRAME_SKIPPED)
            gr_note(s->cli, "%s: dropped '%s': %s", s->part.name, gr_frame_name(&frames[i]),
                    gr_frame_reason(fate));
        else if (fate == GR_FRAME_USED && !s->canvas.crop && !gr_canvas_shows(canvas, &frames[i]))
            gr_note(s->cli, "%s: '%s' lies outside the %s projection; try --projection spherical",
                    s->part.name, gr_frame_name(&frames[i]),
                    gr_projection_names[canvas->projection]);
    }
}

static void summarise(const stitching *s, const gr_mosaic *mosaic, const gr_canvas *canvas)
{
    int used = 0, placed = 0;
    for (int i = 0; i < mosaic->count; i++) {
        used += mosaic->frames[i].fate == GR_FRAME_USED;
        placed += mosaic->frames[i].placed;
    }
    char keys[64] = "", scale[96] = "";
    if (used < placed)
        snprintf(keys, sizeof keys, " (%d key frames)", used);
    if (canvas->scale < 1)
        snprintf(scale, sizeof scale, ", scaled by %.2g to fit --megapixels", canvas->scale);
    gr_note(s->cli, "%s: %d of %d frames%s, %s%s, %dx%d%s", s->part.name, placed, mosaic->count,
            keys, gr_projection_names[canvas->projection], canvas->wraps ? ", a full circle" : "",
            canvas->width, canvas->height, scale);
}

static int write_results(stitching *s, const gr_mosaic *mosaic, gr_album *album, gr_error *err)
{
    gr_canvas canvas;
    gr_image picture = {0};
    cJSON *report = NULL;
    int highlight = s->overlay.highlight;
    if (s->window && highlight >= mosaic->count) /* a clip's last window may be short */
        s->overlay.highlight = -1;
    bool failed =
        gr_canvas_plan(&canvas, mosaic, &s->canvas, err) ||
        (s->report.name && !(report = gr_mosaic_json(mosaic, &canvas, err))) ||
        (s->picture.name && (gr_pano_draw(&picture, mosaic, &canvas, album, &s->look, s->pool,
                                          (gr_pano_watch){show_progress, s}, err))) ||
        gr_overlay_finish(s->cli, &s->overlay, mosaic, &canvas, &picture, report, err) ||
        (s->picture.name && gr_result_write_picture(&s->picture, &picture, err)) ||
        (report && gr_result_write_json(&s->report, report, err));
    s->overlay.highlight = highlight;
    gr_image_free(&picture);
    cJSON_Delete(report);
    if (failed)
        return -1;
    name_dropped(s, mosaic, &canvas);
    summarise(s, mosaic, &canvas);
    return 0;
}

static int check_result(const stitching *s, const gr_result *result, gr_error *err)
{
    const char *path = result->path;
    if (*path && gr_check_not_input(path, s->cli, &s->io, err) < 0)
        return -1;
    if (gr_is_detection_input(path, &s->overlay.boxes) || gr_is_within(path, s->camera.text) ||
        gr_same_file(path, s->alignment.path))
        return gr_refuse_input(path, err);
    if (result->is_folder && access(path, F_OK) == 0 && !s->io.output.force && !s->io.output.resume)
        return gr_fail(err, "'%s' exists; use --force to replace it, or --resume", path);
    return result->is_folder ? gr_make_folders(result->name, err) : 0;
}

/* A report that is only printed is no reason to draw a picture again. */
static bool is_done(const stitching *s)
{
    bool drawn = gr_result_is_done(&s->picture), reported = gr_result_is_done(&s->report);
    return s->picture.name ? drawn && (reported || !*s->report.path) : reported;
}

/* Gives 1 if there is work to do, or 0 if --resume finds it done. */
static int check_results(stitching *s, gr_error *err)
{
    const char *name = s->part.name;
    if (gr_result_aim(&s->alignment, name, err) < 0 || gr_result_aim(&s->picture, name, err) < 0 ||
        gr_result_aim(&s->report, name, err) < 0)
        return -1;
    if (s->io.output.resume && is_done(s))
        return 0;
    return check_result(s, &s->picture, err) < 0 || check_result(s, &s->report, err) < 0 ? -1 : 1;
}

static int make_panorama(stitching *s, gr_error *err)
{
    gr_mosaic mosaic = {0};
    gr_album *album = NULL;
    int rc = check_results(s, err);
    if (rc > 0 && (rc = align(s, &mosaic, &album, err)) == 0)
        rc = write_results(s, &mosaic, album, err);
    gr_progress_clear(&s->progress);
    gr_album_free(album);
    gr_mosaic_free(&mosaic);
    return rc < 0 ? gr_wrap(err, "%s", s->part.name) : 0;
}

/* The option that cannot serve several panoramas, or NULL. */
static const char *single_use(const stitching *s)
{
    if (s->picture.name && !s->picture.is_folder)
        return "-o";
    if (s->report.name && !s->report.is_folder && !gr_result_is_stdout(&s->report))
        return "--report";
    return s->alignment.name && !s->alignment.is_folder ? "--alignment" : NULL;
}

static int outdate(const stitching *s, bool outdated, gr_error *err)
{
    return gr_result_outdate(&s->picture, outdated, err) < 0
               ? -1
               : gr_result_outdate(&s->report, outdated, err);
}

static int run(stitching *s, gr_error *err)
{
    gr_input input = s->io.input;
    input.names = s->cli->operands;
    input.name_count = s->cli->operand_count;
    input.skip = s->align.skip = s->io.keep_going ? gr_report_skipped : NULL;
    input.skip_context = s->align.skip_context = s->cli;
    if (gr_result_check(&s->picture, err) < 0 || gr_result_check(&s->report, err) < 0 ||
        gr_check_input(s->cli, &input, GR_NEEDS(IMAGE), err) < 0 ||
        !(s->parts = gr_parts_open(&input, s->window, err)) ||
        !(s->pool = gr_pool_new(s->cli->threads, err)))
        return -1;
    if (single_use(s) && (s->window || gr_parts_inputs(s->parts) > 1)) {
        gr_misuse(s->cli, "each %s gives a panorama, so %s must name a folder",
                  s->window ? "window" : "input", single_use(s));
        return 0;
    }
    if (s->io.output.force && outdate(s, true, err) < 0)
        return -1;
    for (int rc, made = 0; (rc = gr_parts_next(s->parts, &s->part, err));) {
        if (rc > 0 && made++ && single_use(s))
            return gr_fail(err, "the input has another clip, '%s', so %s must name a folder",
                           s->part.name, single_use(s));
        gr_overlay_start(&s->overlay, gr_parts_inputs(s->parts) > 1, s->window);
        if (rc < 0 || make_panorama(s, err) < 0)
            gr_report(s->cli, err);
    }
    /* What is still marked is not this job's, unless another shard has yet to replace it. */
    return s->cli->status || input.shard ? 0 : outdate(s, false, err);
}

/* On false, it has said why. */
static bool choose_results(stitching *s, const char *report, bool json, const char *alignment)
{
    const char *picture = s->io.output.path || report || json ? s->io.output.path : "-";
    s->picture = gr_result_make(picture, "png", true);
    s->alignment = gr_result_make(alignment, "json", false);
    bool beside = s->picture.is_folder && !(alignment && gr_same_file(alignment, picture));
    s->report = gr_result_make(json     ? "-"
                               : report ? report
                               : beside ? picture
                                        : NULL,
                               "json", !picture || s->picture.is_folder);
    s->report.is_folder |= !json && !report && beside;
    bool streams = gr_result_is_stdout(&s->picture);
    if (json && report)
        gr_misuse(s->cli, "give --json or --report, not both");
    else if (s->io.output.force && s->io.output.resume)
        gr_misuse(s->cli, "give --force or --resume, not both");
    else if (streams && isatty(STDOUT_FILENO))
        gr_misuse(s->cli, "a picture is not written to a terminal: use -o");
    else if (picture && !streams && !s->picture.is_folder && !gr_is_picture_output(picture))
        gr_misuse(s->cli, "-o takes a .png, a .jpg or a folder, not '%s'", picture);
    else if (gr_results_collide(&s->picture, &s->report))
        gr_misuse(s->cli, "the picture and the report cannot both go to '%s'", picture);
    s->look.transparent =
        !picture || streams || s->picture.is_folder || gr_has_extension(picture, "png");
    return !s->cli->status;
}

int main(int argc, char **argv)
{
    gr_cli cli = {
        .name = "pano",
        .usage = "[OPTION...] [INPUT...]",
        .summary = "Stitch the frames of each clip into a panorama.",
        .examples = "grabar-pano photos/ -o pano.png --report pano.json\n"
                    "grabar-pano photos/ --alignment pano.json --blend median --crop -o empty.jpg\n"
                    "grabar-pano headset.mp4 --frames 240:390:30 --blend opacity -o stack.png\n"
                    "grabar-pano headset.mp4 --frames 240:390 --detections detic.json --style "
                    "arrows -o pano.png\n"
                    "grabar-pano walks/*.mp4 --window 150 --shard 0/4 -o panoramas/\n",
    };
    stitching s = {&cli, .align = gr_align_defaults(), .look.opacity = 0.5f,
                   .overlay = GR_OVERLAY_DEFAULTS};
    gr_feature_options *features = &s.align.features;
    *features = (gr_feature_options){.ratio = 0.8f, .threshold = 3};
    s.canvas.megapixels = GR_PANO_MEGAPIXELS;
    const char *report = NULL, *alignment = NULL;
    int detector = 0, projection = 0, blend = 0;
    bool json = false, aligns = false, has_blend = false, has_opacity = false;
    const gr_option options[] = {
        GR_INT(0, "window", &s.window, "make a panorama of every N frames", .min = 2,
               .max = GR_PANO_MAX_FRAMES),
        GR_HEADING("Aligning"),
        GR_CHOICE(0, "detector", &detector, "of keypoints", .choices = gr_detector_names,
                  .given = &aligns),
        GR_FLOAT(0, "ratio", &features->ratio, "of Lowe's test; lower is stricter", .min = 0.05,
                 .max = 1, .given = &aligns),
        GR_FLOAT(0, "ransac-threshold", &features->threshold, "how far off an inlier may be",
                 .min = 0.1, .max = 100, .value = "PIXELS", .given = &aligns),
        GR_INT(0, "base", &s.align.base, "the frame to align to, from 0 (default: the median)",
               .min = 0, .max = GR_PANO_MAX_FRAMES - 1, .given = &aligns),
        GR_FLAG(0, "no-filter", &s.align.no_filter, "keep stretched, flipped and twisted frames",
                .given = &aligns),
        GR_FLAG(0, "all-frames", &s.align.all_frames, "use every frame, not only key frames",
                .given = &aligns),
        GR_CAMERA_OPTIONS(&s.camera),
        GR_SEED(&features->seed),
        GR_PATH(0, "alignment", &alignment, "redraw from this report, without matching"),
        GR_HEADING("Drawing"),
        GR_CHOICE(0, "projection", &projection, "the surface; auto goes by the field of view",
                  .choices = gr_projection_names),
        GR_CHOICE(0, "blend", &blend, "how frames meet", .choices = gr_pano_blend_names,
                  .given = &has_blend),
        GR_FLOAT(0, "opacity", &s.look.opacity, "of each frame; implies --blend opacity",
                 .min = 0.01, .max = 1, .given = &has_opacity),
        GR_FLAG(0, "crop", &s.canvas.crop, "keep the largest rectangle without gaps"),
        GR_DOUBLE(0, "megapixels", &s.canvas.megapixels, "scale a larger picture down to this",
                  .min = 0.001, .max = 268),
        GR_OVERLAY_OPTIONS(&s.overlay),
        GR_INPUT_OPTIONS(&s.io),
        GR_HEADING("Output"),
        GR_PATH('o', "output", &s.io.output.path, "a .png or .jpg, or a folder for many"),
        GR_PATH(0, "report", &report, "write the alignment, as JSON"),
        GR_FLAG(0, "json", &json, "print each report as a line"),
        GR_FLAG(0, "force", &s.io.output.force, "replace the panoramas that the folder holds"),
        GR_FLAG(0, "resume", &s.io.output.resume, "make only those that it lacks"),
        GR_END,
    };
    if (!gr_parse(&cli, argc, argv, options) || !gr_open_camera(&cli, &s.camera) ||
        !choose_results(&s, report, json, alignment))
        return cli.status;
    features->detector = (gr_detector)detector;
    s.align.calibration = s.camera.text || s.camera.degrees != 0 ? &s.camera.calibration : NULL;
    s.canvas.projection = (gr_projection)projection;
    s.look.blend = has_opacity && !has_blend ? GR_BLEND_OPACITY : (gr_pano_blend)blend;
    s.align.may_end_early = s.window;
    if (s.window && GR_MAX(s.align.base, s.overlay.highlight) >= s.window)
        return gr_misuse(&cli, "%s counts within each window, so it must be under %d",
                         s.align.base >= s.window ? "--base" : "--highlight", s.window);
    if (has_opacity && s.look.blend != GR_BLEND_OPACITY)
        return gr_misuse(&cli, "--opacity needs --blend opacity");
    if (alignment && (aligns || s.align.calibration))
        return gr_misuse(&cli, "--alignment matches nothing, so it takes no options for aligning");

    if (!gr_open_overlay(&cli, &s.overlay))
        return cli.status;

    gr_error err;
    int rc = run(&s, &err);
    gr_close_overlay(&s.overlay);
    gr_parts_free(s.parts);
    gr_pool_free(s.pool);
    return gr_finish(&cli, rc, &err);
}
