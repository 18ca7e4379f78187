#include "timeline_table.h"

#include "cli.h"

#include <string.h>

static void add_headings(gr_table *table, char *align, const char *const *headings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        gr_table_cell(table, "%s", headings[i]);
    memset(align + strlen(align), 'r', count);
}

#define HEADINGS(table, align, ...)                                \
    add_headings(table, align, (const char *const[]){__VA_ARGS__}, \
                 GR_COUNT(((const char *const[]){__VA_ARGS__})))

static void add_share(gr_table *table, double value)
{
    if (value >= 0)
        gr_table_cell(table, "%.3f", value);
    else
        gr_table_cell(table, "-");
}

static void add_counts(gr_table *table, const int64_t *counts, int count)
{
    for (int i = 0; i < count; i++)
        gr_table_cell(table, "%jd", (intmax_t)counts[i]);
}

/* `label` is -1 for all. */
static void add_label(gr_table *table, const gr_timeline_report *r, int label)
{
    const gr_timeline *t = r->timeline;
    const gr_label_totals *sum = label < 0 ? &t->all : &t->labels[label];
    gr_table_cell(table, "%s", label < 0 ? "all" : t->study->labels[label].name);
    add_counts(table, (int64_t[]){sum->frames, sum->detections}, 2);
    gr_table_cell(table, isnan(sum->confidence) ? "-" : "%.3f", sum->confidence);
    if (t->judged) {
        add_share(table, sum->iou);
        add_counts(table, (int64_t[]){sum->tp, sum->fp, sum->fn, sum->tn}, 4);
        add_share(table, sum->precision);
        add_share(table, sum->recall);
        add_share(table, label < 0 ? *r->coco : r->label_ap[label]);
    }
    add_counts(table, sum->events, GR_EVENT_KINDS);
    double distance = gr_label_distance(r->trails, label);
    if (r->trails)
        gr_table_cell(table, isnan(distance) ? "-" : "%.0f", distance);
}

static int print_labels(const gr_timeline_report *r, gr_error *err)
{
    const gr_timeline *t = r->timeline;
    char align[32] = "";
    gr_table table = {.align = align};
    HEADINGS(&table, align, "label", "frames", "boxes", "confidence");
    if (t->judged)
        HEADINGS(&table, align, "IoU", "TP", "FP", "FN", "TN", "precision", "recall", "AP");
    HEADINGS(&table, align, "new", "duplicate", "missing");
    if (r->trails)
        HEADINGS(&table, align, "distance");
    *align = 'l';
    for (int i = 0; i < t->study->label_count; i++)
        if (t->labels[i].detections || t->labels[i].truths)
            add_label(&table, r, i);
    add_label(&table, r, -1);
    return gr_table_print(&table, err);
}

static int print_coco(const double *figures, gr_error *err)
{
    gr_table table = {.align = "rrrrrrrrrrrr"};
    for (int i = 0; i < GR_COCO_FIGURES; i++)
        gr_table_cell(&table, "%s", gr_coco_figure_name(i));
    for (int i = 0; i < GR_COCO_FIGURES; i++)
        add_share(&table, figures[i]);
    putchar('\n');
    return gr_table_print(&table, err);
}

static int print_stretches(const gr_timeline *t, gr_error *err)
{
    const gr_reel *reel = t->study->reel;
    bool timed = !isnan(reel->frames->time), clips = reel->clip_count > 1;
    char align[32] = "", range[GR_RANGE_BYTES];
    gr_table table = {.align = align};
    HEADINGS(&table, align, "worst", "--frames");
    if (clips)
        HEADINGS(&table, align, "clip");
    if (timed)
        HEADINGS(&table, align, "seconds");
    if (t->judged)
        HEADINGS(&table, align, "FP", "FN", "mostly");
    else
        HEADINGS(&table, align, "changes", "mostly");
    align[strlen(align) - 1] = 'l';
    for (int i = 0; i < t->stretch_count; i++) {
        const gr_stretch *s = &t->stretches[i];
        gr_stretch_range(range, s, reel);
        gr_table_cell(&table, "%d", i + 1);
        gr_table_cell(&table, "%s", range);
        if (clips)
            gr_table_cell(&table, "%s", reel->clips[reel->frames[s->first].clip].name);
        if (timed)
            gr_table_cell(&table, "%.1f-%.1f", reel->frames[s->first].time,
                          reel->frames[s->last].time);
        add_counts(&table, t->judged ? (int64_t[]){s->fp, s->fn} : &s->faults, t->judged ? 2 : 1);
        gr_table_cell(&table, "%s", t->study->labels[s->label].name);
    }
    putchar('\n');
    return gr_table_print(&table, err);
}

int gr_print_timeline(const gr_timeline_report *report, gr_error *err)
{
    if (print_labels(report, err) < 0 || (report->coco && print_coco(report->coco, err) < 0))
        return -1;
    return report->timeline->stretch_count ? print_stretches(report->timeline, err) : 0;
}
