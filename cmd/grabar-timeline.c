#include <grabar/overlay.h>

#include "cli/conveyor.h"
#include "cli/detections.h"
#include "cli/results.h"
#include "cli/timeline_table.h"

#include <stdlib.h>
#include <string.h>

typedef enum { PICTURE, CSV, EXPORT, EXPORT_TRUTH, SAMPLES, OUTPUTS } output;

typedef struct {
    gr_cli *cli;
    gr_io io;
    gr_detection_options boxes;
    gr_timeline_options options;
    const char *paths[OUTPUTS], *alignment, *size;
    int width, height;
    bool json, summary, has_frames;

    gr_dataset *dataset; /* kept only to write its samples */
    gr_mosaic mosaic;
    gr_canvas canvas;
    gr_reel reel;
    gr_study study;
    gr_timeline timeline;
    gr_trails trails;
    double coco[GR_COCO_FIGURES], *label_ap;
    gr_timeline_report report;
} analysis;

static bool is_stdout(const char *path)
{
    return path && !strcmp(path, "-");
}

static int keep_samples(analysis *a, gr_error *err)
{
    gr_selection selection;
    if (!(a->dataset = gr_open_input(a->cli, &a->io, err)) ||
        gr_selection_parse(&selection, &a->io.input, err) < 0)
        return -1;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < gr_dataset_count(a->dataset); i++) {
        gr_sample *sample = gr_dataset_load(a->dataset, i, err);
        rc = sample ? gr_reel_add(&a->reel, sample, &a->io.input,
                                  gr_selection_place(&selection, (int64_t)i), err)
                    : -1;
        gr_sample_free(sample);
    }
    return rc;
}

static int read_frames(analysis *a, gr_error *err)
{
    gr_input input = a->io.input;
    input.names = a->cli->operands;
    input.name_count = a->cli->operand_count;
    input.skip = a->io.keep_going ? gr_report_skipped : NULL;
    input.skip_context = a->cli;
    if (a->paths[SAMPLES])
        return keep_samples(a, err);
    if (gr_check_input(a->cli, &input, GR_NEEDS(IMAGE), err) < 0)
        return -1;
    gr_progress progress = gr_progress_start(a->cli, "frames", 0, -1);
    int rc = gr_reel_read(&a->reel, &input, gr_show_reading, &progress, err);
    gr_progress_clear(&progress);
    return rc;
}

static int imply_frames(analysis *a, gr_error *err)
{
    if (!a->size && a->alignment) {
        a->width = a->mosaic.camera.width;
        a->height = a->mosaic.camera.height;
    }
    if (gr_reel_imply(&a->reel, a->boxes.files, a->io.input.fps, a->width, a->height, err) < 0)
        return -1;
    return gr_reel_select(&a->reel, &a->io.input, err);
}

static int trace(analysis *a, gr_error *err)
{
    gr_seating seating;
    int rc = gr_seating_new(&seating, &a->mosaic, &a->canvas, &a->reel, err) < 0
                 ? gr_wrap(err, "'%s'", a->alignment)
                 : gr_trails_new(&a->trails, &a->study, a->study.detectors, &seating.placement,
                                 a->options.min_score, err);
    gr_seating_free(&seating);
    a->report.trails = &a->trails;
    return rc;
}

static int analyse(analysis *a, gr_error *err)
{
    if ((a->alignment &&
         (gr_mosaic_load(&a->mosaic, a->alignment, err) < 0 ||
          gr_canvas_plan(&a->canvas, &a->mosaic, &(gr_canvas_options){0}, err) < 0)) ||
        (a->has_frames ? read_frames(a, err) : imply_frames(a, err)) < 0 ||
        gr_adopt_own_truth(&a->boxes, &a->reel, err) < 0 ||
        gr_study_new(&a->study, a->boxes.files, &a->reel, err) < 0)
        return -1;
    if (a->paths[EXPORT_TRUTH] && !a->study.truth.path)
        return gr_fail(err, "the samples have no true boxes for --export-truth; give --truth");
    gr_box_files_free(a->boxes.files);
    a->boxes.files = NULL;
    gr_note_pairing(a->cli, &a->study);
    a->report.timeline = &a->timeline;
    if (gr_timeline_new(&a->timeline, &a->study, 0, &a->options, err) < 0 ||
        (a->alignment && trace(a, err) < 0))
        return -1;
    if (!a->study.truth.path)
        return 0;
    a->report.coco = a->coco;
    a->report.label_ap = a->label_ap = gr_alloc((size_t)a->study.label_count, sizeof(double), err);
    return a->label_ap ? gr_coco_figures(a->coco, a->label_ap, &a->study, 0, err) : -1;
}

static int write_text(analysis *a, output kind, gr_error *err)
{
    const char *path = a->paths[kind];
    const gr_box_series *series = kind == EXPORT_TRUTH ? &a->study.truth : a->study.detectors;
    gr_atomic file = {0};
    if (!path)
        return 0;
    if (!is_stdout(path) && gr_atomic_open(&file, path, err) < 0)
        return -1;
    gr_remove_on_interrupt(file.temporary);
    FILE *stream = file.stream ? file.stream : stdout;
    int rc = 0;
    if (kind == CSV)
        gr_timeline_write_csv(stream, &a->report);
    else if (gr_has_extension(path, "json"))
        rc = gr_write_coco(stream, &a->study, series, a->options.min_score, err);
    else
        gr_write_box_lines(stream, &a->study, series, a->options.min_score);
    rc =
        rc < 0 ? gr_wrap(err, "cannot write '%s'", path) : gr_atomic_commit(&file, GR_NO_SYNC, err);
    gr_atomic_discard(&file);
    return rc;
}

static int write_samples(analysis *a, gr_error *err)
{
    gr_writer *writer =
        gr_open_output(&a->io.output, gr_dataset_reader(a->dataset), (int64_t)a->reel.count, err);
    gr_progress progress = gr_progress_start(a->cli, "samples", 0, (int64_t)a->reel.count);
    bool failed = !writer;
    for (size_t i = 0; !failed && i < a->reel.count; i++) {
        gr_sample *sample = gr_dataset_load(a->dataset, i, err);
        failed = !sample || gr_sample_set_boxes(sample, &a->study, i, a->options.min_score, err) ||
                 gr_writer_put(writer, sample, err);
        gr_sample_free(sample);
        gr_progress_update(&progress, (int64_t)i + 1, "writing");
    }
    gr_progress_clear(&progress);
    failed = failed || gr_writer_finish(writer, err);
    gr_writer_free(writer);
    return failed ? -1 : 0;
}

static int write_picture(analysis *a, gr_error *err)
{
    gr_result result = gr_result_make(a->paths[PICTURE], "png", false);
    gr_image picture;
    bool failed = gr_timeline_draw(&picture, &a->report, err) ||
                  gr_result_aim(&result, "timeline", err) ||
                  gr_result_write_picture(&result, &picture, err);
    gr_image_free(&picture);
    return failed ? -1 : 0;
}

static int run(analysis *a, gr_error *err)
{
    a->io.output.path = a->paths[SAMPLES];
    for (int i = 0; i < OUTPUTS; i++)
        if (i != SAMPLES && a->paths[i] && !is_stdout(a->paths[i]) &&
            gr_check_writable(a->paths[i], false, err) < 0)
            return -1;
    if ((a->paths[SAMPLES] && gr_check_output(a->cli, &a->io.output, err) < 0) ||
        analyse(a, err) < 0 || write_text(a, EXPORT, err) < 0 ||
        write_text(a, EXPORT_TRUTH, err) < 0 || write_text(a, CSV, err) < 0 ||
        (a->paths[PICTURE] && write_picture(a, err) < 0) ||
        (a->dataset && write_samples(a, err) < 0))
        return -1;
    for (int i = 0; i < OUTPUTS; i++)
        if (is_stdout(a->paths[i]))
            return 0;
    if (!a->json)
        return gr_print_timeline(&a->report, err);
    gr_timeline_write_json(stdout, &a->report, a->summary);
    return 0;
}

static void release(analysis *a)
{
    free(a->label_ap);
    gr_trails_free(&a->trails);
    gr_timeline_free(&a->timeline);
    gr_study_free(&a->study);
    gr_reel_free(&a->reel);
    gr_mosaic_free(&a->mosaic);
    gr_dataset_free(a->dataset);
    gr_box_files_free(a->boxes.files);
}

/* These give the exit status of a refusal, or 0. */
static int check_outputs(analysis *a)
{
    int printed = a->json;
    for (int i = 0; i < OUTPUTS; i++) {
        const char *path = a->paths[i];
        printed += is_stdout(path);
        if (!path || (is_stdout(path) && i != PICTURE))
            continue;
        gr_error err;
        bool is_read = gr_is_detection_input(path, &a->boxes) || gr_is_within(path, a->alignment);
        if ((i != SAMPLES && gr_check_not_input(path, a->cli, &a->io, &err) < 0) ||
            (is_read && gr_refuse_input(path, &err)))
            return gr_report(a->cli, &err);
        if (i == PICTURE && !gr_is_picture_output(path))
            return gr_misuse(
                a->cli,
                "-o draws a .png or a .jpg, not '%s'; see also --csv, --export and --samples",
                path);
        if ((i == EXPORT || i == EXPORT_TRUTH) && !gr_has_extension(path, "json") &&
            !gr_has_extension(path, "jsonl"))
            return gr_misuse(a->cli, "boxes are exported as .json (COCO) or .jsonl, not '%s'",
                             path);
        for (int j = 0; j < i; j++)
            if (gr_same_output(a->paths[j], path))
                return gr_misuse(a->cli, "two outputs cannot both go to '%s'", path);
    }
    if (printed > 1)
        return gr_misuse(a->cli, "only one of --json and the outputs named - can be printed");
    if (!a->paths[SAMPLES] && a->io.output.keep)
        return gr_misuse(a->cli, "--keep needs --samples");
    return a->summary && !a->json ? gr_misuse(a->cli, "--summary needs --json") : 0;
}

static int check_inputs(analysis *a)
{
    gr_strings *paths = &a->boxes.paths;
    const char *truth = a->boxes.options.truth.path;
    gr_error err;
    if (gr_input_check(&a->io.input, &err) < 0)
        return gr_misuse(a->cli, "%s", err.message);
    if (a->size && !gr_parse_size(a->size, 1, GR_MAX_SIDE, &a->width, &a->height))
        return gr_misuse(a->cli, "--size takes WIDTHxHEIGHT, such as 760x428, not '%s'", a->size);
    bool truth_alone =
        truth && strcmp(truth, "own") != 0 && a->paths[EXPORT_TRUTH] && !a->paths[EXPORT];
    if (!paths->count && !truth_alone && !gr_choose_own_detections(a->cli, &a->boxes))
        return a->cli->status;
    if (a->paths[EXPORT_TRUTH] && !truth && strcmp(*paths->items, "own") != 0)
        return gr_misuse(a->cli, "--export-truth needs --truth");
    a->has_frames = a->cli->operand_count || gr_has_layers(&a->io.input) || a->io.input.live ||
                    a->paths[SAMPLES] || (paths->count && !strcmp(*paths->items, "own")) ||
                    (truth && !strcmp(truth, "own"));
    int piped = a->has_frames ? 0 : a->size ? gr_spare_stdin() : gr_await_stdin(a->cli, &err);
    if (piped < 0)
        return gr_report(a->cli, &err);
    a->has_frames |= piped;
    if (a->has_frames ? a->size != NULL : a->io.input.time_offset != 0 || a->io.input.shard)
        return gr_misuse(a->cli, a->has_frames
                                     ? "--size is for when no frames are named"
                                     : "--time-offset and --shard need frames; see --log-start");
    return 0;
}

int main(int argc, char **argv)
{
    gr_cli cli = {
        .name = "timeline",
        .usage = "[OPTION...] [INPUT...]",
        .summary = "Show where a detector fails: its boxes against the truth, frame by frame.",
        .examples =
            "grabar-timeline headset.mp4 --detections detic.json --truth boxes.json -o "
            "timeline.png\n"
            "grabar-timeline --detections results.json --truth instances.json --json --summary\n"
            "grabar-timeline photos/ --detections labels/ --names data.yaml --export coco.json\n"
            "grabar-timeline walk.mp4 --detections walk.jsonl --alignment pano.json --csv -\n",
    };
    analysis a = {&cli, .boxes = GR_DETECTION_DEFAULTS, .options = gr_timeline_defaults()};
    const gr_option options[] = {
        GR_TIMELINE_OPTIONS(&a.options),
        GR_PATH(0, "alignment", &a.alignment,
                "a report of grabar-pano, to measure how objects move"),
        GR_TEXT(0, "size", &a.size, "of the frames, when none are named", .value = "N|WxH"),
        GR_DETECTION_OPTIONS(&a.boxes),
        GR_HEADING("Output"),
        GR_FLAG(0, "json", &a.json, "print JSON, not a table"),
        GR_FLAG(0, "summary", &a.summary, "without its frames and events"),
        GR_PATH(0, "csv", &a.paths[CSV], "write a row for each frame and label; - prints them"),
        GR_PATH('o', "output", &a.paths[PICTURE], "draw the timeline, as a .png or .jpg"),
        GR_PATH(0, "export", &a.paths[EXPORT], "write the detections as COCO (.json) or .jsonl"),
        GR_PATH(0, "export-truth", &a.paths[EXPORT_TRUTH], "and the truth"),
        GR_PATH(0, "samples", &a.paths[SAMPLES],
                "write the samples with their boxes; - pipes them on"),
        GR_TEXT(0, "keep", &a.io.output.keep, "drop their other layers", .value = "LAYER,..."),
        GR_FLAG(0, "force", &a.io.output.force, "replace the samples that are there"),
        GR_INPUT_OPTIONS(&a.io),
        GR_END,
    };
    if (!gr_parse(&cli, argc, argv, options) || check_outputs(&a) || check_inputs(&a) ||
        !gr_open_detections(&cli, &a.boxes, 1))
        return cli.status;
    a.options.min_score = a.boxes.min_score;
    gr_error err;
    int rc = run(&a, &err);
    release(&a);
    return gr_finish(&cli, rc, &err);
}
