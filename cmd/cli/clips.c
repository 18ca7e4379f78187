#include "clips.h"

#include "conveyor.h"

#include <grabar/clip.h>
#include <string.h>

typedef struct {
    const gr_conveyor *belt;
    const gr_clip_job *job;
    gr_sample *held; /* the last good one, not yet written */
    gr_clip_cursor cursor;
    int64_t frames, pairs;
} walk;

static bool follows(const walk *w, gr_sample *sample)
{
    gr_clip_cursor cursor = w->cursor;
    return w->held && gr_clip_follows(&cursor, sample);
}

static int check(const walk *w, gr_sample *sample, gr_error *err)
{
    const gr_image *image = gr_sample_rgb(sample, "image", err);
    if (!image || !gr_sample_json(sample, err))
        return gr_name_sample(err, sample);
    const gr_image *last = follows(w, sample) ? gr_sample_rgb(w->held, "image", err) : image;
    if (!gr_image_same_size(image, last))
        return gr_fail(err, "'%s' is %dx%d, but the frame before it in its clip is %dx%d",
                       gr_sample_key(sample), image->width, image->height, last->width,
                       last->height);
    return w->job->check && w->job->check(w->job->context, sample, err) < 0
               ? gr_name_sample(err, sample)
               : 0;
}

/* Steps from the held sample to `later`, and writes and releases the held one. */
static int step(walk *w, gr_sample *later, gr_error *err)
{
    gr_sample *earlier = w->held;
    gr_writer *writer = w->belt->writer;
    if (w->job->step(w->job->context, earlier, later, err) < 0)
        return gr_name_sample(err, later ? later : earlier);
    if (earlier && !gr_writer_has(writer, gr_sample_key(earlier)) &&
        gr_writer_put(writer, earlier, err) < 0)
        return -1;
    w->frames += later != NULL;
    w->pairs += earlier && later;
    gr_sample_free(earlier);
    w->held = NULL;
    return 0;
}

/* Gives 1, or 0 at the end, or -1. */
static int take(walk *w, gr_error *err)
{
    gr_sample *sample;
    int rc = gr_reader_next(w->belt->reader, &sample, err);
    if (rc > 0 && check(w, sample, err) < 0)
        rc = GR_BAD_SAMPLE;
    if (rc >= 0 && w->held && !(sample && follows(w, sample)) && step(w, NULL, err) < 0)
        rc = -1;
    if (rc > 0 && step(w, sample, err) == 0) {
        gr_clip_follows(&w->cursor, sample);
        w->held = sample;
        return 1;
    }
    gr_sample_free(sample);
    if (rc != GR_BAD_SAMPLE || !w->belt->keep_going)
        return rc ? -1 : 0;
    gr_report_skipped(w->belt->cli, err);
    return 1;
}

static int walk_clips(const gr_conveyor *belt, gr_error *err)
{
    walk w = {.belt = belt, .job = belt->job->context};
    gr_progress progress = gr_progress_start(belt->cli, "frames", 0, belt->count);
    if (w.job->begin)
        w.job->begin(w.job->context, belt->reader);
    int rc;
    for (int64_t done = 1; (rc = take(&w, err)) > 0; done++)
        gr_progress_update(&progress, done, NULL);
    gr_progress_clear(&progress);
    gr_sample_free(w.held);
    if (rc == 0 && w.frames && !w.pairs && !gr_is_shard(gr_reader_shard(belt->reader)))
        return gr_fail(err, "no clip has two frames: give a video, a folder of frames, or several "
                            "pictures");
    return rc;
}

int gr_run_clips(gr_cli *cli, const gr_io *io, const gr_clip_job *job, gr_error *err)
{
    gr_io clips = *io;
    gr_clip_job steps = *job;
    clips.input.clip = true;
    gr_job whole = {.context = &steps, .picture = job->picture, .needs = GR_NEEDS(IMAGE)};
    return gr_run_filter_by(walk_clips, cli, &clips, &whole, err);
}
