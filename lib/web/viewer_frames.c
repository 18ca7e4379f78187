/* A frame's picture with its boxes, and the pictures that are kept at hand. */
#include "viewer.h"

#include <math.h>
#include <stdlib.h>

enum {
    KEPT_BYTES = 96 << 20,
    LEAD_IN = 12, /* frames read before one that is reached by stepping back, to save their seeks */
};

static void *encode(gr_sample *sample, bool small, size_t *size, gr_error *err)
{
    const gr_image *image = gr_sample_rgb(sample, "image", err);
    if (!image)
        return NULL;
    double scale = (small ? 800.0 : 1920.0) / GR_MAX(image->width, image->height);
    gr_image scaled = {0};
    void *jpeg = NULL;
    if (scale >= 1 || gr_image_resized(&scaled, image, NULL, (int)ceil(image->width * scale),
                                       (int)ceil(image->height * scale), err) == 0)
        jpeg = gr_jpeg_encode(scale >= 1 ? image : &scaled, small ? 75 : 88, size, err);
    gr_image_free(&scaled);
    return jpeg;
}

/* These two need the lock. */

static gr_view_picture *find_kept(gr_viewer *viewer, size_t frame)
{
    for (gr_view_picture *p = viewer->pictures; p < viewer->pictures + GR_VIEW_KEPT_FRAMES; p++) {
        if (p->jpeg && p->frame == frame) {
            p->used = ++viewer->clock;
            return p;
        }
    }
    return NULL;
}

static gr_view_picture *make_room(gr_viewer *viewer, size_t size)
{
    for (;;) {
        gr_view_picture *oldest = NULL, *vacant = NULL;
        for (gr_view_picture *p = viewer->pictures; p < viewer->pictures + GR_VIEW_KEPT_FRAMES;
             p++) {
            if (!p->jpeg)
                vacant = p;
            else if (!oldest || p->used < oldest->used)
                oldest = p;
        }
        if (!oldest || (vacant && viewer->picture_bytes + size <= KEPT_BYTES))
            return vacant;
        viewer->picture_bytes -= oldest->size;
        free(oldest->jpeg);
        oldest->jpeg = NULL;
    }
}

/* Takes the JPEG. */
static void keep(gr_viewer *viewer, size_t frame, void *jpeg, size_t size)
{
    pthread_mutex_lock(&viewer->lock);
    gr_view_picture *slot = find_kept(viewer, frame) ? NULL : make_room(viewer, size);
    if (slot) {
        *slot = (gr_view_picture){frame, size, jpeg, ++viewer->clock};
        viewer->picture_bytes += size;
    } else {
        free(jpeg);
    }
    pthread_mutex_unlock(&viewer->lock);
}

/* Whether the frame's picture is kept. If so, it is written to `out`, unless that is NULL. */
static bool put_kept(FILE *out, gr_viewer *viewer, size_t frame)
{
    pthread_mutex_lock(&viewer->lock);
    const gr_view_picture *kept = find_kept(viewer, frame);
    if (kept && out)
        fwrite(kept->jpeg, 1, kept->size, out);
    pthread_mutex_unlock(&viewer->lock);
    return kept;
}

int gr_view_keep_frame(gr_viewer *viewer, size_t frame, gr_sample *sample, gr_error *err)
{
    if (put_kept(NULL, viewer, frame))
        return 0;
    size_t size;
    void *jpeg = encode(sample, false, &size, err);
    if (jpeg)
        keep(viewer, frame, jpeg, size);
    return jpeg ? 0 : -1;
}

/* `out` may be NULL. */
static int put_new(FILE *out, gr_viewer *viewer, size_t frame, bool small, gr_error *err)
{
    size_t size;
    gr_sample *sample = gr_footage_load(viewer->options.footage, frame, err);
    void *jpeg = sample ? encode(sample, small, &size, err) : NULL;
    gr_sample_free(sample);
    if (!jpeg)
        return -1;
    if (out)
        fwrite(jpeg, 1, size, out);
    if (small)
        free(jpeg);
    else
        keep(viewer, frame, jpeg, size);
    return 0;
}

static int put_picture(FILE *out, gr_viewer *viewer, size_t frame, gr_error *err)
{
    bool stepped_back = atomic_exchange(&viewer->last_asked, frame) == frame + 1;
    if (put_kept(out, viewer, frame))
        return 0;
    /* A fault in one of these is told if that frame is asked for. */
    for (size_t lead = stepped_back ? GR_MIN(frame, LEAD_IN) : 0; lead; lead--)
        if (put_new(NULL, viewer, frame - lead, false, err) < 0)
            break;
    return put_new(out, viewer, frame, false, err);
}

static const gr_verdict *verdict_of(const gr_timeline *timeline, size_t frame, const gr_box *box,
                                    bool truth)
{
    const gr_frame_boxes *found = &timeline->series->frames[frame];
    ptrdiff_t index = truth ? found->count + (box - timeline->study->truth.frames[frame].boxes)
                            : box - found->boxes;
    return &timeline->frames[frame].verdicts[index];
}

void gr_view_put_box(FILE *out, const gr_timeline *timeline, size_t frame, const gr_box *box,
                     bool truth)
{
    const gr_verdict *verdict = verdict_of(timeline, frame, box, truth);
    fprintf(out, "{\"label\":%d,\"outcome\":%d", box->label, (int)verdict->outcome);
    gr_view_put_number(out, "score", box->score);
    gr_view_put_number(out, "iou", round(verdict->iou * 100.0) / 100);
}

static void put_boxes(FILE *out, const gr_timeline *timeline, size_t frame, bool truth)
{
    const gr_box_series *series = truth ? &timeline->study->truth : timeline->series;
    fprintf(out, ",\"%s\":[", truth ? "truth" : "boxes");
    for (int i = 0, listed = 0; series->path && i < series->frames[frame].count; i++) {
        const gr_box *box = &series->frames[frame].boxes[i];
        if (verdict_of(timeline, frame, box, truth)->outcome == GR_BOX_FILTERED)
            continue;
        fputs(listed++ ? "," : "", out);
        gr_view_put_box(out, timeline, frame, box, truth);
        fprintf(out, ",\"box\":[%.2f,%.2f,%.2f,%.2f]}", box->x, box->y, box->width, box->height);
    }
    fputc(']', out);
}

int gr_view_put_frame(FILE *out, gr_viewer *viewer, size_t frame, bool small, gr_error *err)
{
    const gr_study *study = viewer->study;
    const gr_reel_frame *named = &study->reel->frames[frame];
    fputs("{\"key\":", out);
    gr_put_json_text(out, named->stem ? named->stem : named->key);
    fprintf(out, ",\"width\":%d,\"height\":%d,\"detectors\":[", study->sizes[frame].width,
            study->sizes[frame].height);
    for (int detector = 0; detector < study->detector_count; detector++) {
        const gr_timeline *timeline = &viewer->options.timelines[detector];
        const gr_timeline_frame *judged = &timeline->frames[frame];
        const gr_frame_boxes *found = &timeline->series->frames[frame];
        fprintf(out, "%s{\"output\":%s,\"judged\":%s,\"tp\":%d,\"fp\":%d,\"fn\":%d",
                detector ? "," : "", found->record < 0 ? "false" : "true",
                judged->judged ? "true" : "false", judged->tp, judged->fp, judged->fn);
        gr_view_put_number(out, "gap", found->gap);
        put_boxes(out, timeline, frame, false);
        put_boxes(out, timeline, frame, true);
        fputc('}', out);
    }
    fputs("]}\n", out);
    return small ? put_new(out, viewer, frame, true, err) : put_picture(out, viewer, frame, err);
}
