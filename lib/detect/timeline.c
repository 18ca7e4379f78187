#include "match.h"
#include "stretches.h"

#include <stdlib.h>

gr_timeline_options gr_timeline_defaults(void)
{
    return (gr_timeline_options){.min_score = -INFINITY,
                                 .min_iou = 0.5,
                                 .missing_after = 10,
                                 .stretch_count = 10,
                                 .stretch_length = 150};
}

const char *gr_label_event_name(gr_label_event_kind kind)
{
    return kind == GR_NEW_LABEL ? "new" : kind == GR_DUPLICATE ? "duplicate" : "missing";
}

/* One label of one frame, and the verdicts on its boxes. */
typedef struct {
    gr_box_run found, truth;
    gr_verdict *on_found, *on_truth;
} contest;

static void judge_detections(gr_timeline_cell *cell, const contest *c, gr_candidate *candidates,
                             double min_iou)
{
    double sum = 0;
    for (int t = 0; t < c->truth.count; t++) {
        bool ignored = c->truth.boxes[t].ignored;
        candidates[t] = (gr_candidate){.ignored = ignored};
        c->on_truth[t] = (gr_verdict){0, ignored ? GR_BOX_IGNORED : GR_BOX_WRONG};
    }
    for (int d = 0; d < cell->detections; d++) {
        double highest = gr_measure_overlaps(candidates, &c->found.boxes[d], c->truth);
        for (int t = 0; t < c->truth.count; t++)
            if (c->on_truth[t].outcome != GR_BOX_MATCHED)
                c->on_truth[t].iou = fmaxf(c->on_truth[t].iou, (float)candidates[t].iou);
        int match = gr_take_best(candidates, c->truth, min_iou, 1);
        gr_box_outcome outcome = match < 0                   ? GR_BOX_WRONG
                                 : candidates[match].ignored ? GR_BOX_IGNORED
                                                             : GR_BOX_MATCHED;
        c->on_found[d] =
            (gr_verdict){(float)(match < 0 ? highest : candidates[match].iou), outcome};
        if (outcome == GR_BOX_MATCHED)
            c->on_truth[match] = c->on_found[d];
        cell->tp += outcome == GR_BOX_MATCHED;
        cell->fp += outcome == GR_BOX_WRONG;
    }
    for (int t = 0; t < c->truth.count; t++) {
        cell->truths += !c->truth.boxes[t].ignored;
        sum += c->truth.boxes[t].ignored ? 0 : c->on_truth[t].iou;
    }
    cell->fn = cell->truths - cell->tp;
    cell->iou = cell->truths ? (float)(sum / cell->truths) : cell->fp ? 0 : NAN;
}

static gr_timeline_cell judge(const gr_timeline *t, int label, const contest *c, bool judged,
                              gr_candidate *candidates)
{
    gr_timeline_cell cell = {.label = (uint16_t)label, .confidence = NAN, .iou = NAN};
    for (int d = 0; d < c->found.count; d++) {
        bool kept = c->found.boxes[d].score >= t->options.min_score;
        c->on_found[d] = (gr_verdict){NAN, kept ? GR_BOX_UNJUDGED : GR_BOX_FILTERED};
        cell.detections += kept;
    }
    if (cell.detections)
        cell.confidence = (float)c->found.boxes->score;
    if (judged)
        judge_detections(&cell, c, candidates, t->options.min_iou);
    return cell;
}

static void fill_frames(gr_timeline *t, gr_candidate *candidates)
{
    const gr_study *study = t->study;
    gr_timeline_cell *cells = t->cells;
    gr_verdict *verdicts = t->verdicts;
    for (size_t i = 0; i < study->reel->count; i++) {
        gr_box_run found = gr_boxes_of(t->series, i), truth = gr_boxes_of(&study->truth, i);
        gr_timeline_frame frame = {cells, verdicts, .judged = study->truth.frames[i].record >= 0};
        contest c = {.on_found = verdicts, .on_truth = verdicts + found.count};
        verdicts += found.count + truth.count;
        for (int label; (label = gr_next_label(found, truth)) >= 0;) {
            c.found = gr_take_label(&found, label);
            c.truth = gr_take_label(&truth, label);
            gr_timeline_cell cell = judge(t, label, &c, frame.judged, candidates);
            c.on_found += c.found.count;
            c.on_truth += c.truth.count;
            if (cell.detections || cell.truths)
                cells[frame.cell_count++] = cell;
            frame.detections += cell.detections;
            frame.tp += cell.tp;
            frame.fp += cell.fp;
            frame.fn += cell.fn;
        }
        frame.tn = frame.judged ? study->label_count - frame.cell_count : 0;
        cells += frame.cell_count;
        t->judged += frame.judged;
        t->frames[i] = frame;
    }
}

static int add_event(gr_timeline *t, gr_label_event event, gr_error *err)
{
    if (gr_reserve(&t->events, &t->event_capacity, t->event_count + 1, sizeof event, err) < 0)
        return -1;
    t->events[t->event_count++] = event;
    t->labels[event.label].events[event.kind]++;
    return 0;
}

/* `outputs` are the frames of the detector's outputs so far, and `seen` has for each label the
 * count of those when it was last there. A label can only go missing if it was in the output so
 * many back. */
static int add_events(gr_timeline *t, const size_t *outputs, size_t count, size_t clip_start,
                      size_t *seen, gr_error *err)
{
    size_t frame = outputs[count - 1], patience = (size_t)t->options.missing_after;
    const gr_timeline_frame *now = &t->frames[frame];
    for (const gr_timeline_cell *c = now->cells; c < now->cells + now->cell_count; c++) {
        if (!c->detections)
            continue;
        if ((seen[c->label] <= clip_start &&
             add_event(t, (gr_label_event){frame, GR_NEW_LABEL, c->label, c->detections}, err) <
                 0) ||
            (c->detections > 1 &&
             add_event(t, (gr_label_event){frame, GR_DUPLICATE, c->label, c->detections}, err) < 0))
            return -1;
        seen[c->label] = count;
    }
    if (count - clip_start <= patience)
        return 0;
    const gr_timeline_frame *then = &t->frames[outputs[count - 1 - patience]];
    for (const gr_timeline_cell *c = then->cells; c < then->cells + then->cell_count; c++)
        if (seen[c->label] == count - patience &&
            add_event(t, (gr_label_event){frame, GR_MISSING_LABEL, c->label, (int32_t)patience},
                      err) < 0)
            return -1;
    return 0;
}

static int find_events(gr_timeline *t, gr_error *err)
{
    const gr_reel *reel = t->study->reel;
    size_t *outputs = gr_alloc(reel->count + (size_t)t->study->label_count, sizeof *outputs, err);
    int rc = outputs ? 0 : -1;
    for (size_t i = 0, count = 0, clip_start = 0; rc == 0 && i < reel->count; i++) {
        if (i == reel->clips[reel->frames[i].clip].first)
            clip_start = count;
        if (t->series->frames[i].record < 0 || t->series->frames[i].held)
            continue;
        outputs[count++] = i;
        rc = add_events(t, outputs, count, clip_start, outputs + reel->count, err);
    }
    free(outputs);
    return rc;
}

/* The cells behind the means of a label. */
typedef struct {
    int64_t confidences, ious, judged;
} cell_counts;

static void add_cell(gr_label_totals *to, cell_counts *counts, const gr_timeline_cell *c,
                     bool judged)
{
    to->detections += c->detections;
    to->truths += c->truths;
    to->tp += c->tp;
    to->fp += c->fp;
    to->fn += c->fn;
    to->confidence += c->detections ? c->confidence : 0;
    to->iou += isnan(c->iou) ? 0 : c->iou;
    counts->confidences += c->detections > 0;
    counts->ious += !isnan(c->iou);
    counts->judged += judged;
}

static double share(double part, int64_t whole)
{
    return whole ? part / (double)whole : NAN;
}

static void finish_totals(gr_label_totals *to, const cell_counts *counts, int64_t chances)
{
    to->tn = chances - counts->judged;
    to->confidence = share(to->confidence, counts->confidences);
    to->iou = share(to->iou, counts->ious);
    to->precision = share((double)to->tp, to->tp + to->fp);
    to->recall = share((double)to->tp, to->tp + to->fn);
}

static int sum_up(gr_timeline *t, gr_error *err)
{
    int labels = t->study->label_count;
    cell_counts *counts = gr_alloc((size_t)labels, sizeof *counts, err), all = {0};
    if (!counts)
        return -1;
    for (const gr_timeline_frame *f = t->frames; f < t->frames + t->study->reel->count; f++) {
        t->all.frames += f->detections > 0;
        for (const gr_timeline_cell *c = f->cells; c < f->cells + f->cell_count; c++) {
            add_cell(&t->labels[c->label], &counts[c->label], c, f->judged);
            add_cell(&t->all, &all, c, f->judged);
        }
    }
    for (int i = 0; i < labels; i++) {
        t->labels[i].frames = counts[i].confidences;
        finish_totals(&t->labels[i], &counts[i], (int64_t)t->judged);
        for (int kind = 0; kind < GR_EVENT_KINDS; kind++)
            t->all.events[kind] += t->labels[i].events[kind];
    }
    finish_totals(&t->all, &all, (int64_t)t->judged * labels);
    free(counts);
    return 0;
}

int gr_timeline_new(gr_timeline *out, const gr_study *study, int detector,
                    const gr_timeline_options *options, gr_error *err)
{
    *out = (gr_timeline){study, &study->detectors[detector], .options = *options};
    size_t boxes = 0, cells = 0;
    for (size_t i = 0; i < study->reel->count; i++) {
        size_t count = (size_t)out->series->frames[i].count + (size_t)study->truth.frames[i].count;
        boxes += count;
        cells += GR_MIN(count, (size_t)study->label_count);
    }
    gr_candidate *candidates = gr_alloc(GR_MAX_FRAME_BOXES, sizeof *candidates, err);
    out->frames = gr_alloc(study->reel->count, sizeof *out->frames, err);
    out->labels = gr_alloc((size_t)study->label_count, sizeof *out->labels, err);
    out->cells = gr_alloc(cells, sizeof *out->cells, err);
    out->verdicts = gr_alloc(boxes, sizeof *out->verdicts, err);
    bool ready = candidates && out->frames && out->labels && out->cells && out->verdicts;
    if (ready)
        fill_frames(out, candidates);
    free(candidates);
    return !ready || find_events(out, err) < 0 || sum_up(out, err) < 0
               ? -1
               : gr_find_stretches(out, err);
}

void gr_timeline_free(gr_timeline *timeline)
{
    if (!timeline)
        return;
    free(timeline->frames);
    free(timeline->events);
    free(timeline->stretches);
    free(timeline->labels);
    free(timeline->cells);
    free(timeline->verdicts);
    *timeline = (gr_timeline){0};
}
