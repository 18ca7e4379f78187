/* A timeline as JSON and as CSV. */
#include "report.h"

#include "writing.h"

#include <string.h>

float gr_distance_at(const gr_trails *trails, size_t *cursor, size_t frame, int label)
{
    float sum = NAN;
    for (; trails && *cursor < trails->mark_count; ++*cursor) {
        const gr_trail_mark *m = &trails->marks[*cursor];
        if (m->frame > frame || (m->frame == frame && m->box->label > label))
            break;
        if (m->frame == frame && m->box->label == label && m->previous >= 0)
            sum = (isnan(sum) ? 0 : sum) + m->distance;
    }
    return sum;
}

double gr_label_distance(const gr_trails *trails, int label)
{
    double sum = NAN;
    for (size_t i = 0; trails && i < trails->trail_count; i++)
        if (label < 0 || trails->trails[i].label == label)
            sum = (isnan(sum) ? 0 : sum) + trails->trails[i].length;
    return sum;
}

static void write_outcomes(FILE *file, bool judged, int64_t tp, int64_t fp, int64_t fn, int64_t tn)
{
    if (judged)
        fprintf(file, ",\"tp\":%jd,\"fp\":%jd,\"fn\":%jd,\"tn\":%jd", (intmax_t)tp, (intmax_t)fp,
                (intmax_t)fn, (intmax_t)tn);
    else
        fputs(",\"tp\":null,\"fp\":null,\"fn\":null,\"tn\":null", file);
}

/* `label` is -1 for all. */
static void write_totals(FILE *file, const gr_timeline_report *r, int label)
{
    const gr_timeline *t = r->timeline;
    const gr_label_totals *sum = label < 0 ? &t->all : &t->labels[label];
    const double *ap = label < 0 ? r->coco : r->label_ap ? r->label_ap + label : NULL;
    fprintf(file, "\"frames\":%jd,\"detections\":%jd", (intmax_t)sum->frames,
            (intmax_t)sum->detections);
    gr_write_number(file, ",\"confidence\":", sum->confidence, GR_FLOAT_DIGITS);
    gr_write_number(file, ",\"truths\":", t->judged ? (double)sum->truths : NAN, GR_DOUBLE_DIGITS);
    gr_write_number(file, ",\"iou\":", sum->iou, GR_FLOAT_DIGITS);
    write_outcomes(file, t->judged, sum->tp, sum->fp, sum->fn, sum->tn);
    gr_write_number(file, ",\"precision\":", sum->precision, GR_DOUBLE_DIGITS);
    gr_write_number(file, ",\"recall\":", sum->recall, GR_DOUBLE_DIGITS);
    gr_write_number(file, ",\"ap\":", ap && *ap >= 0 ? *ap : NAN, GR_DOUBLE_DIGITS);
    for (int kind = 0; kind < GR_EVENT_KINDS; kind++)
        fprintf(file, ",\"%s\":%jd", gr_label_event_name(kind), (intmax_t)sum->events[kind]);
    gr_write_number(file, ",\"distance\":", gr_label_distance(r->trails, label), GR_FLOAT_DIGITS);
    putc('}', file);
}

static void write_source(FILE *file, const char *before, const gr_box_series *series)
{
    fputs(before, file);
    if (!series->path) {
        fputs("null", file);
        return;
    }
    gr_write_text(file, "{\"path\":", series->path);
    gr_write_text(file, ",\"format\":", series->format);
    fprintf(file, ",\"records\":%zu,\"unpaired_records\":%zu,\"silent_frames\":%zu",
            series->records, series->unpaired, series->silent);
    gr_write_number(file, ",\"max_gap\":", series->max_gap > 0 ? series->max_gap : NAN,
                    GR_FLOAT_DIGITS);
    putc('}', file);
}

static void write_stretches(FILE *file, const gr_timeline *t)
{
    const gr_reel *reel = t->study->reel;
    for (const gr_stretch *s = t->stretches; s < t->stretches + t->stretch_count; s++) {
        const gr_reel_frame *first = &reel->frames[s->first], *last = &reel->frames[s->last];
        char range[GR_RANGE_BYTES];
        gr_stretch_range(range, s, reel);
        gr_write_text(file, s > t->stretches ? ",\n{\"frames\":" : "\n{\"frames\":", range);
        gr_write_text(file, ",\"clip\":", reel->clips[first->clip].name);
        fprintf(file, ",\"first\":%jd,\"last\":%jd", (intmax_t)first->number,
                (intmax_t)last->number);
        gr_write_number(file, ",\"start\":", first->time, GR_DOUBLE_DIGITS);
        gr_write_number(file, ",\"end\":", last->time, GR_DOUBLE_DIGITS);
        fprintf(file, ",\"faults\":%jd", (intmax_t)s->faults);
        gr_write_number(file, ",\"fp\":", t->judged ? (double)s->fp : NAN, GR_DOUBLE_DIGITS);
        gr_write_number(file, ",\"fn\":", t->judged ? (double)s->fn : NAN, GR_DOUBLE_DIGITS);
        gr_write_text(file, ",\"label\":", t->study->labels[s->label].name);
        putc('}', file);
    }
}

static void write_where(FILE *file, bool first, const gr_reel_frame *frame)
{
    gr_write_text(file, first ? "\n{\"key\":" : ",\n{\"key\":", frame->key);
    fprintf(file, ",\"frame\":%jd", (intmax_t)frame->number);
    gr_write_number(file, ",\"time\":", frame->time, GR_DOUBLE_DIGITS);
}

static void write_events(FILE *file, const gr_timeline *t)
{
    for (const gr_label_event *e = t->events; e < t->events + t->event_count; e++) {
        write_where(file, e == t->events, &t->study->reel->frames[e->frame]);
        gr_write_text(file, ",\"kind\":", gr_label_event_name(e->kind));
        gr_write_text(file, ",\"label\":", t->study->labels[e->label].name);
        fprintf(file, ",\"count\":%d}", e->count);
    }
}

static void write_frames(FILE *file, const gr_timeline_report *r)
{
    const gr_timeline *t = r->timeline;
    for (size_t i = 0, cursor = 0; i < t->study->reel->count; i++) {
        const gr_timeline_frame *f = &t->frames[i];
        const gr_frame_boxes *boxes = &t->series->frames[i];
        write_where(file, i == 0, &t->study->reel->frames[i]);
        fprintf(file, ",\"output\":%s", boxes->record < 0 ? "false" : "true");
        if (t->series->max_gap > 0)
            gr_write_number(file,
                            ",\"gap\":", boxes->record < 0 ? NAN : round(boxes->gap * 1e6) / 1e6,
                            GR_FLOAT_DIGITS);
        fprintf(file, ",\"detections\":%d", f->detections);
        write_outcomes(file, f->judged, f->tp, f->fp, f->fn, f->tn);
        fputs(",\"labels\":{", file);
        for (const gr_timeline_cell *c = f->cells; c < f->cells + f->cell_count; c++) {
            gr_write_text(file, c > f->cells ? "," : "", t->study->labels[c->label].name);
            fprintf(file, ":{\"detections\":%d", c->detections);
            gr_write_number(file, ",\"confidence\":", c->confidence, GR_FLOAT_DIGITS - 1);
            if (f->judged) {
                gr_write_number(file, ",\"iou\":", c->iou, GR_FLOAT_DIGITS - 1);
                fprintf(file, ",\"truths\":%d,\"tp\":%d,\"fp\":%d,\"fn\":%d", c->truths, c->tp,
                        c->fp, c->fn);
            }
            if (r->trails)
                gr_write_number(file,
                                ",\"distance\":", gr_distance_at(r->trails, &cursor, i, c->label),
                                GR_FLOAT_DIGITS - 1);
            putc('}', file);
        }
        fputs("}}", file);
    }
}

void gr_timeline_write_json(FILE *file, const gr_timeline_report *report, bool summary)
{
    const gr_timeline *t = report->timeline;
    const gr_study *study = t->study;
    fprintf(file, "{\"count\":%zu,\"judged\":%zu", study->reel->count, t->judged);
    write_source(file, ",\n\"detections\":", t->series);
    write_source(file, ",\n\"truth\":", &study->truth);
    fputs(",\n\"coco\":", file);
    for (int i = 0; report->coco && i < GR_COCO_FIGURES; i++) {
        gr_write_text(file, i ? "," : "{", gr_coco_figure_name(i));
        gr_write_number(file, ":", report->coco[i], GR_DOUBLE_DIGITS);
    }
    fputs(report->coco ? "},\n\"all\":{" : "null,\n\"all\":{", file);
    write_totals(file, report, -1);
    fputs(",\n\"labels\":[", file);
    for (int i = 0; i < study->label_count; i++) {
        gr_write_text(file, i ? ",\n{\"name\":" : "\n{\"name\":", study->labels[i].name);
        gr_write_color(file, ",\"color\":", study->labels[i].color);
        putc(',', file);
        write_totals(file, report, i);
    }
    fputs("],\n\"stretches\":[", file);
    write_stretches(file, t);
    putc(']', file);
    if (report->trails) {
        fputs(",\n\"trails\":", file);
        gr_write_trails(file, report->trails, study);
    }
    if (!summary) {
        fputs(",\n\"events\":[", file);
        write_events(file, t);
        fputs("],\n\"frames\":[", file);
        write_frames(file, report);
        putc(']', file);
    }
    fputs("}\n", file);
}

static void put_value(FILE *file, double value, int digits)
{
    putc(',', file);
    if (!isnan(value))
        fprintf(file, "%.*g", digits, value);
}

/* `label` is NULL in the row of a frame that has no other. */
static void put_row(FILE *file, const gr_timeline *t, size_t frame, const char *label,
                    const gr_timeline_cell *c, float distance)
{
    const gr_reel_frame *at = &t->study->reel->frames[frame];
    gr_put_csv_text(file, at->key);
    fprintf(file, ",%jd", (intmax_t)at->number);
    put_value(file, at->time, GR_DOUBLE_DIGITS);
    fprintf(file, ",%d,", t->series->frames[frame].record >= 0);
    gr_put_csv_text(file, label ? label : "");
    fprintf(file, ",%d", c->detections);
    put_value(file, c->confidence, GR_FLOAT_DIGITS - 1);
    put_value(file, c->iou, GR_FLOAT_DIGITS - 1);
    int tn = !label ? t->frames[frame].tn : !c->detections && !c->truths;
    if (t->frames[frame].judged)
        fprintf(file, ",%d,%d,%d,%d,%d", c->truths, c->tp, c->fp, c->fn, tn);
    else
        fputs(",,,,,", file);
    put_value(file, distance, GR_FLOAT_DIGITS - 1);
    putc(',', file);
}

/* Every label has a row in a judged frame, so that its true negatives show. */
void gr_timeline_write_csv(FILE *file, const gr_timeline_report *report)
{
    const gr_timeline *t = report->timeline;
    static const gr_timeline_cell nothing = {.confidence = NAN, .iou = NAN};
    uint8_t events[GR_MAX_BOX_LABELS];
    fputs("key,frame,time,output,label,detections,confidence,iou,truths,tp,fp,fn,tn,distance,"
          "events\n",
          file);
    for (size_t i = 0, cursor = 0, event = 0; i < t->study->reel->count; i++) {
        const gr_timeline_frame *f = &t->frames[i];
        memset(events, 0, (size_t)t->study->label_count);
        for (; event < t->event_count && t->events[event].frame == i; event++)
            events[t->events[event].label] |= 1U << t->events[event].kind;
        int rows = 0;
        for (int label = 0, next = 0; label < t->study->label_count; label++) {
            bool present = next < f->cell_count && f->cells[next].label == label;
            if (!present && !f->judged && !events[label])
                continue;
            put_row(file, t, i, t->study->labels[label].name,
                    present ? &f->cells[next++] : &nothing,
                    gr_distance_at(report->trails, &cursor, i, label));
            for (int kind = 0, count = 0; kind < GR_EVENT_KINDS; kind++)
                if (events[label] >> kind & 1)
                    fprintf(file, "%s%s", count++ ? " " : "", gr_label_event_name(kind));
            putc('\n', file);
            rows++;
        }
        if (!rows) {
            put_row(file, t, i, NULL, &nothing, NAN);
            putc('\n', file);
        }
    }
}
