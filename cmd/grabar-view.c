#include <grabar/viewer.h>

#include "cli/detections.h"
#include "cli/serve.h"

#include <math.h>

enum { SHORT_CLIP = 300 }; /* frames; a report stitches such a clip whole */

typedef struct {
    gr_io io;
    gr_detection_options boxes;
    gr_timeline_options timeline;
    uint64_t seed;
    const char *output;
    int port, panoramas, pictures;
} settings;

typedef struct {
    gr_footage *footage;
    gr_reel reel;
    gr_study study;
    gr_timeline timelines[GR_MAX_DETECTORS];
} analysis;

static void show_indexing(void *progress, int64_t done, int64_t total)
{
    ((gr_progress *)progress)->total = total;
    gr_progress_update(progress, done, "indexing");
}

static int open_clip(analysis *a, gr_cli *cli, const gr_io *io, gr_error *err)
{
    gr_input input = io->input;
    input.names = cli->operands;
    input.name_count = cli->operand_count;
    const char *video = gr_input_video(&input);
    gr_progress progress = gr_progress_start(cli, "frames", 0, -1);
    a->footage = video ? gr_footage_from_video(&input, show_indexing, &progress, err)
                       : gr_footage_from_dataset(gr_open_input(cli, io, err), err);
    int rc = a->footage ? gr_reel_add_footage(&a->reel, a->footage, &input, err) : -1;
    gr_progress_clear(&progress);
    if (rc == 0 && a->reel.clip_count > 1)
        return gr_fail(err, "'%s' and '%s' are two clips: view one at a time",
                       a->reel.clips[0].name, a->reel.clips[1].name);
    if (rc == 0 && !gr_footage_seeks(a->footage))
        gr_note(cli, "'%s' does not state its frames' times, so going back is slow; an MP4 does",
                video);
    return rc;
}

static int analyse(analysis *a, gr_cli *cli, settings *s, gr_error *err)
{
    if (open_clip(a, cli, &s->io, err) < 0 || gr_adopt_own_truth(&s->boxes, &a->reel, err) < 0 ||
        gr_study_new(&a->study, s->boxes.files, &a->reel, err) < 0)
        return -1;
    gr_note_pairing(cli, &a->study);
    s->timeline.min_score = s->boxes.min_score;
    for (int i = 0; i < a->study.detector_count; i++)
        if (gr_timeline_new(&a->timelines[i], &a->study, i, &s->timeline, err) < 0)
            return -1;
    return 0;
}

static bool show_stage(void *progress, const char *stage, int64_t done, int64_t total)
{
    ((gr_progress *)progress)->total = total;
    gr_progress_update(progress, done, stage);
    return true;
}

/* Frames that do not join are often the very ones that a detector fails on: no reason to stop. */
static void stitch_for_report(const gr_cli *cli, gr_viewer *viewer, const analysis *a, int count)
{
    const gr_timeline *timeline = a->timelines;
    int whole = a->reel.count <= SHORT_CLIP;
    for (int i = -whole; i < GR_MIN(count - whole, timeline->stretch_count); i++) {
        gr_stretch part = i < 0 ? (gr_stretch){.last = a->reel.count - 1} : timeline->stretches[i];
        gr_progress progress = gr_progress_start(cli, "frames", 0, -1);
        gr_error why;
        int rc = gr_viewer_stitch(viewer, part.first, part.last,
                                  (gr_pano_watch){show_stage, &progress}, &why);
        gr_progress_clear(&progress);
        if (rc < 0)
            gr_note(cli, "no panorama of frames %jd to %jd: %s",
                    (intmax_t)a->reel.frames[part.first].number,
                    (intmax_t)a->reel.frames[part.last].number, why.message);
    }
}

static int write_report(gr_atomic *file, const gr_cli *cli, gr_viewer *viewer, gr_error *err)
{
    gr_progress progress = gr_progress_start(cli, "frames", 0, -1);
    int rc = gr_viewer_write_report(file->stream, viewer, "",
                                    (gr_pano_watch){show_stage, &progress}, err);
    gr_progress_clear(&progress);
    return rc < 0 ? -1 : gr_atomic_commit(file, GR_NO_SYNC, err);
}

static int run(gr_cli *cli, settings *s, gr_error *err)
{
    gr_atomic file = {0};
    if (s->output && gr_atomic_open(&file, s->output, err) < 0)
        return -1;
    gr_remove_on_interrupt(file.temporary);
    analysis a = {0};
    gr_viewer *viewer = NULL;
    int rc = -1;
    if (analyse(&a, cli, s, err) == 0) {
        gr_viewer_options options = {a.footage, a.timelines, cli->threads, s->seed, s->pictures};
        viewer = gr_viewer_new(&options, err);
    }
    if (viewer && s->output) {
        stitch_for_report(cli, viewer, &a, s->panoramas);
        rc = write_report(&file, cli, viewer, err);
    } else if (viewer) {
        gr_site site = gr_viewer_site(viewer);
        rc = gr_serve(cli, &site, s->port, err);
    }
    gr_viewer_free(viewer);
    for (size_t i = 0; i < GR_COUNT(a.timelines); i++)
        gr_timeline_free(&a.timelines[i]);
    gr_study_free(&a.study);
    gr_reel_free(&a.reel);
    gr_footage_free(a.footage);
    gr_atomic_discard(&file);
    return rc;
}

static int check(gr_cli *cli, settings *s, bool has_panoramas)
{
    gr_error err;
    if (gr_input_check(&s->io.input, &err) < 0)
        return gr_misuse(cli, "%s", err.message);
    if (s->io.input.live)
        return gr_misuse(cli, "--live has no end to view: record the video first");
    if (!s->boxes.paths.count && !gr_choose_own_detections(cli, &s->boxes))
        return cli->status;
    if (!s->output)
        return has_panoramas ? gr_misuse(cli, "--panoramas needs -o") : 0;
    if (s->port)
        return gr_misuse(cli, "-o starts no server, so it takes no --port");
    if (!gr_has_extension(s->output, "html") && !gr_has_extension(s->output, "htm"))
        return gr_misuse(cli, "-o writes a page, so name it .html, not '%s'", s->output);
    if (gr_check_not_input(s->output, cli, &s->io, &err) < 0 ||
        (gr_is_detection_input(s->output, &s->boxes) && gr_refuse_input(s->output, &err)))
        return gr_report(cli, &err);
    return 0;
}

int main(int argc, char **argv)
{
    gr_cli cli = {
        .name = "view",
        .usage = "[OPTION...] [INPUT...]",
        .summary =
            "Find where a detector fails: the timeline, the video and its panoramas, linked\n"
            "in a browser. Give --detections twice to compare two detectors.",
        .examples = "grabar-view headset.mp4 --detections detic.json --truth boxes.json\n"
                    "grabar-view headset.mp4 --detections old.jsonl --detections new.jsonl\n"
                    "grabar-view headset.mp4 --detections detic.json -o report.html\n",
    };
    settings s = {.io.input.clip = true,
                  .boxes = GR_DETECTION_DEFAULTS,
                  .timeline = gr_timeline_defaults(),
                  .pictures = 200,
                  .panoramas = 3};
    bool has_panoramas = false;
    const gr_option options[] = {
        GR_PORT_OPTION(&s.port),
        GR_PATH('o', "output", &s.output, "write one page to share, and start no server"),
        GR_INT(0, "panoramas", &s.panoramas, "how many it gets, of the worst stretches", .min = 0,
               .max = GR_VIEW_MAX_PANORAMAS, .given = &has_panoramas),
        GR_INT(0, "pictures", &s.pictures, "how many frames a report can show", .min = 1,
               .max = 5000),
        GR_SEED(&s.seed),
        GR_TIMELINE_OPTIONS(&s.timeline),
        GR_DETECTION_OPTIONS(&s.boxes),
        GR_INPUT_OPTIONS(&s.io),
        GR_END,
    };
    if (!gr_parse(&cli, argc, argv, options) || check(&cli, &s, has_panoramas) ||
        !gr_open_detections(&cli, &s.boxes, GR_MAX_DETECTORS))
        return cli.status;
    gr_error err;
    int rc = run(&cli, &s, &err);
    gr_box_files_free(s.boxes.files);
    return gr_finish(&cli, rc, &err);
}
