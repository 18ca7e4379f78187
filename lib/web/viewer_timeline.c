/* The session, and each detector's timeline in the columns that the page draws from. */
#include "viewer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NO_PERCENT = 255, HAS_OUTPUT = 1, JUDGED = 2 };

void gr_view_put_number(FILE *out, const char *name, double number)
{
    fprintf(out, ",\"%s\":", name);
    gr_put_json_number(out, number, 10);
}

static void put_totals(FILE *out, const gr_label_totals *totals)
{
    fprintf(out, "{\"detections\":%jd,\"tp\":%jd,\"fp\":%jd,\"fn\":%jd",
            (intmax_t)totals->detections, (intmax_t)totals->tp, (intmax_t)totals->fp,
            (intmax_t)totals->fn);
    gr_view_put_number(out, "confidence", totals->confidence);
    gr_view_put_number(out, "iou", totals->iou);
    gr_view_put_number(out, "precision", totals->precision);
    gr_view_put_number(out, "recall", totals->recall);
    fputc('}', out);
}

/* A report is for others, so it gets no more of a path than tells the detectors apart. */
static const char *short_name(const gr_study *study, int detector)
{
    const char *path = study->detectors[detector].path, *name = path + strlen(path);
    const char *other = study->detector_count > 1 ? study->detectors[!detector].path : "";
    const char *twin = other + strlen(other);
    while (name > path && twin > other && name[-1] == twin[-1])
        name--, twin--;
    for (name -= name > path; name > path && name[-1] != '/';)
        name--;
    return name;
}

static void put_detector(FILE *out, const gr_viewer *viewer, int detector)
{
    const gr_timeline *timeline = &viewer->options.timelines[detector];
    fprintf(out, "%s{\"name\":", detector ? "," : "");
    gr_put_json_text(out, short_name(viewer->study, detector));
    gr_view_put_number(out, "ap", viewer->ap[detector]);
    fputs(",\"all\":", out);
    put_totals(out, &timeline->all);
    fputs(",\"labels\":[", out);
    for (int label = 0; label < viewer->study->label_count; label++) {
        fputs(label ? "," : "", out);
        put_totals(out, &timeline->labels[label]);
    }
    fputs("],\"stretches\":[", out);
    for (int i = 0; i < timeline->stretch_count; i++) {
        const gr_stretch *s = &timeline->stretches[i];
        fprintf(out,
                "%s{\"first\":%zu,\"last\":%zu,\"faults\":%jd,\"fp\":%jd,\"fn\":%jd,\"label\":%d}",
                i ? "," : "", s->first, s->last, (intmax_t)s->faults, (intmax_t)s->fp,
                (intmax_t)s->fn, s->label);
    }
    fputs("]}", out);
}

static void put_lists(FILE *out, const gr_viewer *viewer)
{
    const gr_study *study = viewer->study;
    fputs(",\"labels\":[", out);
    for (int i = 0; i < study->label_count; i++) {
        gr_color c = study->labels[i].color;
        fprintf(out, "%s{\"color\":\"#%02x%02x%02x\",\"name\":", i ? "," : "", c.r, c.g, c.b);
        gr_put_json_text(out, study->labels[i].name);
        fputc('}', out);
    }
    fputs("],\"detectors\":[", out);
    for (int i = 0; i < study->detector_count; i++)
        put_detector(out, viewer, i);
    fputs("],\"features\":[", out);
    for (int i = 0; gr_detector_names[i]; i++)
        fprintf(out, "%s\"%s\"", i ? "," : "", gr_detector_names[i]);
    fputs("],\"panoramas\":[", out);
    for (int i = 0; i < viewer->panorama_count; i++)
        fprintf(out, "%s\"%s\"", i ? "," : "", viewer->panoramas[i]->key);
    fputc(']', out);
}

void gr_view_put_session(FILE *out, const gr_viewer *viewer, const bool *pictures,
                         const char *address)
{
    const gr_study *study = viewer->study;
    const gr_reel *reel = study->reel;
    fputs("{\"name\":", out);
    gr_put_json_text(out, reel->clips->name);
    fprintf(out,
            ",\"count\":%zu,\"width\":%d,\"height\":%d,\"truth\":%s,\"levels\":%d"
            ",\"scores\":[%.17g,%.17g]",
            reel->count, study->sizes->width, study->sizes->height,
            study->truth.path ? "true" : "false", GR_VIEW_LEVELS, viewer->scores[0],
            viewer->scores[1]);
    gr_view_put_number(out, "minIou", viewer->options.timelines->options.min_iou);
    put_lists(out, viewer);
    if (pictures) {
        fputs(",\"pictures\":[", out);
        for (size_t i = 0, listed = 0; i < reel->count; i++)
            if (pictures[i])
                fprintf(out, "%s%zu", listed++ ? "," : "", i);
        fputs("],\"address\":", out);
        gr_put_json_text(out, address);
    }
    fputs("}\n", out);
    for (size_t i = 0; i < reel->count; i++)
        fwrite(&(double){(double)reel->frames[i].number}, sizeof(double), 1, out);
    for (size_t i = 0; i < reel->count; i++)
        fwrite(&reel->frames[i].time, sizeof(double), 1, out);
}

/* In the order in which they are sent, the widest first, so that each is aligned. */
typedef struct {
    uint32_t *frame, *faults, *event_frame, *event_count;
    uint16_t *event_label, *detections, *tp, *fp, *fn;
    uint8_t *confidence, *iou, *event_kind, *flags;
} columns;

static void *take(uint8_t **next, size_t count, size_t size)
{
    return (*next += count * size) - count * size;
}

static columns lay_out(uint8_t *block, size_t cells, size_t frames, size_t events)
{
    columns c;
    c.frame = take(&block, cells, 4);
    c.faults = take(&block, frames, 4);
    c.event_frame = take(&block, events, 4);
    c.event_count = take(&block, events, 4);
    c.event_label = take(&block, events, 2);
    c.detections = take(&block, cells, 2);
    c.tp = take(&block, cells, 2);
    c.fp = take(&block, cells, 2);
    c.fn = take(&block, cells, 2);
    c.confidence = take(&block, cells, 1);
    c.iou = take(&block, cells, 1);
    c.event_kind = take(&block, events, 1);
    c.flags = block;
    return c;
}

static uint8_t percent(double share)
{
    return isnan(share) ? NO_PERCENT : (uint8_t)lround(100 * GR_CLAMP(share, 0, 1));
}

/* Rounding must not give an IoU that fails the colour of one that passes. */
static uint8_t iou_percent(float iou, double least)
{
    uint8_t rounded = percent(iou), passing = (uint8_t)ceil(100 * least - 1e-9);
    return iou < (float)least ? GR_MIN(rounded, passing - 1) : rounded;
}

/* `next` is the place of each label's first cell, and is used up. */
static void fill(const columns *c, const gr_viewer *viewer, const gr_timeline *timeline,
                 size_t *next)
{
    double low = viewer->scores[0], range = viewer->scores[1] - low;
    for (size_t i = 0; i < viewer->study->reel->count; i++) {
        const gr_timeline_frame *frame = &timeline->frames[i];
        c->faults[i] = (uint32_t)frame->faults;
        c->flags[i] = (timeline->series->frames[i].record < 0 ? 0 : HAS_OUTPUT) |
                      (frame->judged ? JUDGED : 0);
        for (int k = 0; k < frame->cell_count; k++) {
            const gr_timeline_cell *cell = &frame->cells[k];
            size_t at = next[cell->label]++;
            c->frame[at] = (uint32_t)i;
            c->detections[at] = cell->detections;
            c->tp[at] = cell->tp;
            c->fp[at] = cell->fp;
            c->fn[at] = cell->fn;
            c->confidence[at] = percent((cell->confidence - low) / range);
            c->iou[at] = iou_percent(cell->iou, timeline->options.min_iou);
        }
    }
    for (size_t i = 0; i < timeline->event_count; i++) {
        const gr_label_event *event = &timeline->events[i];
        c->event_frame[i] = (uint32_t)event->frame;
        c->event_count[i] = (uint32_t)event->count;
        c->event_label[i] = (uint16_t)event->label;
        c->event_kind[i] = (uint8_t)event->kind;
    }
}

int gr_view_put_track(FILE *out, const gr_viewer *viewer, int detector, gr_error *err)
{
    const gr_timeline *timeline = &viewer->options.timelines[detector];
    size_t frames = viewer->study->reel->count, labels = (size_t)viewer->study->label_count;
    size_t *starts = gr_alloc(labels + 1, sizeof *starts, err);
    if (!starts)
        return -1;
    for (size_t i = 0; i < frames; i++)
        for (int k = 0; k < timeline->frames[i].cell_count; k++)
            starts[timeline->frames[i].cells[k].label + 1]++;
    fprintf(out, "{\"events\":%zu,\"starts\":[0", timeline->event_count);
    for (size_t label = 0; label < labels; label++)
        fprintf(out, ",%zu", starts[label + 1] += starts[label]);
    fputs("]}\n", out);
    size_t cells = starts[labels], size = 14 * cells + 5 * frames + 11 * timeline->event_count;
    uint8_t *block = gr_alloc(size, 1, err);
    int rc = block ? 0 : -1;
    if (block) {
        columns c = lay_out(block, cells, frames, timeline->event_count);
        fill(&c, viewer, timeline, starts);
        fwrite(block, 1, size, out);
    }
    free(block);
    free(starts);
    return rc;
}
