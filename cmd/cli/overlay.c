#include "overlay.h"

#include <string.h>

bool gr_open_overlay(gr_cli *cli, gr_overlay_options *options)
{
    if (options->styled && !options->boxes.paths.count && !options->boxes.options.truth.path)
        return !gr_misuse(cli, "--style and --no-legend need --detections");
    return gr_open_detections(cli, &options->boxes, 1);
}

void gr_overlay_start(gr_overlay_options *options, bool several_clips, bool window)
{
    gr_study_free(&options->study);
    gr_reel_free(&options->reel);
    options->reel = (gr_reel){.among_others = several_clips, .partial = window};
}

static int pair(gr_overlay_options *o, gr_error *err)
{
    gr_study_free(&o->study);
    return gr_study_new(&o->study, o->boxes.files, &o->reel, err);
}

int gr_overlay_frame(gr_overlay_options *options, gr_sample *sample, const gr_io *io, gr_error *err)
{
    gr_reel *reel = &options->reel;
    if (!options->boxes.files)
        return 0;
    if (gr_reel_add(reel, sample, &io->input, (int64_t)reel->count, err) < 0)
        return io->keep_going ? 0 : -1; /* the stitcher names a frame that it cannot read */
    if (!*options->clip)
        snprintf(options->clip, sizeof options->clip, "%s", reel->clips->name);
    reel->among_others |= strcmp(options->clip, reel->clips->name) != 0;
    if (reel->count != 1 || reel->frames->numbering == GR_NUMBERED)
        return 0;
    /* A question about loose frames, such as their rate, is asked before the long work. */
    bool partial = reel->partial;
    reel->partial = true;
    int rc = pair(options, err);
    reel->partial = partial;
    return rc;
}

static int check_highlight(int frame, const gr_mosaic *mosaic, gr_error *err)
{
    if (frame >= mosaic->count)
        return gr_fail(err, "--highlight %d is past the last of its %d frames; count them from 0",
                       frame, mosaic->count);
    if (frame >= 0 && !mosaic->frames[frame].placed)
        return gr_fail(err, "--highlight %d is '%s', which is not in the panorama: %s", frame,
                       gr_frame_name(&mosaic->frames[frame]),
                       gr_frame_reason(mosaic->frames[frame].fate));
    return 0;
}

static int trace(gr_trails *out, const gr_overlay_options *o, const gr_box_series *series,
                 const gr_seating *seating, cJSON *report, gr_error *err)
{
    bool truth = series == &o->study.truth;
    double min_score = truth ? -INFINITY : o->boxes.min_score;
    if (!series->path)
        return 0;
    if (gr_trails_new(out, &o->study, series, &seating->placement, min_score, err) < 0)
        return -1;
    cJSON *json = report ? gr_trails_json(out, &o->study) : NULL;
    if (!report || cJSON_AddItemToObjectCS(report, truth ? "truth" : "detections", json))
        return 0;
    cJSON_Delete(json);
    return gr_fail(err, "out of memory");
}

int gr_overlay_finish(const gr_cli *cli, gr_overlay_options *options, const gr_mosaic *mosaic,
                      const gr_canvas *canvas, gr_image *picture, cJSON *report, gr_error *err)
{
    gr_overlay_options *o = options;
    gr_seating seating = {
        .placement.period = canvas->wraps ? (float)canvas->width : 0, mosaic, canvas, NULL};
    gr_trails detections = {0}, truth = {0};
    gr_overlay overlay = {
        &seating,     &o->study,   &detections, &truth, (gr_overlay_style)o->style,
        o->highlight, o->no_legend};
    bool failed = check_highlight(o->highlight, mosaic, err) ||
                  (o->boxes.files &&
                   (pair(o, err) || gr_seating_new(&seating, mosaic, canvas, &o->reel, err) ||
                    trace(&detections, o, o->study.detectors, &seating, report, err) ||
                    trace(&truth, o, &o->study.truth, &seating, report, err))) ||
                  (picture->pixels && gr_overlay_draw(picture, &overlay, err));
    if (!failed && o->boxes.files)
        gr_note_pairing(cli, &o->study);
    gr_trails_free(&detections);
    gr_trails_free(&truth);
    gr_seating_free(&seating);
    return failed ? -1 : 0;
}

void gr_close_overlay(gr_overlay_options *options)
{
    gr_overlay_start(options, false, false);
    gr_box_files_free(options->boxes.files);
}
