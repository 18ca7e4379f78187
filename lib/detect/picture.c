/* The timeline as a picture: panels one under another, on one axis of frames. */
#include "report.h"

#include <grabar/draw.h>

#include <stdlib.h>
#include <string.h>

enum { NAMES = 220, PLOT = 1200, MARGIN = 24, WIDTH = NAMES + PLOT + MARGIN };
enum {
    TEXT = 14,
    TITLE = 17,
    ROW = 17,
    HEADING = 38,
    BARS = 130,
    AXIS = 44,
    MOST_ROWS = 60,
    RAMP = 120
};

typedef enum { CONFIDENCE, IOU, DISTANCE } measure;

static const gr_color INK = {40, 40, 40, 255}, FAINT = {110, 110, 110, 255},
                      EMPTY = {244, 244, 244, 255};
static const gr_color SILENT = {205, 205, 205, 255}, WORST = {213, 94, 0, 255},
                      WHITE = {255, 255, 255, 255};
static const gr_color EVENT_COLORS[GR_EVENT_KINDS] = {
    {0, 158, 80, 255}, {230, 159, 0, 255}, {215, 30, 40, 255}};
/* Low, middle and high. A low IoU is a failure, and so stands out. */
static const gr_color RAMPS[][3] = {
    [CONFIDENCE] = {{208, 228, 245, 255}, {80, 155, 205, 255}, {8, 48, 107, 255}},
    [IOU] = {{213, 70, 20, 255}, {245, 220, 130, 255}, {0, 110, 120, 255}},
    [DISTANCE] = {{222, 214, 238, 255}, {150, 110, 195, 255}, {60, 0, 110, 255}},
};

typedef struct {
    gr_image *canvas;
    gr_font *font;
    const gr_timeline_report *report;
    const gr_timeline *timeline;
    size_t frames;
    int y;
    int labels[MOST_ROWS], rows;
    int row_of[GR_MAX_BOX_LABELS]; /* or -1 */
    float sums[MOST_ROWS][PLOT], counts[MOST_ROWS][PLOT];
} drawing;

/* A frame has the columns from its own up to the next one's, and at least one. */
static int column_of(const drawing *d, size_t frame)
{
    return (int)(frame * PLOT / GR_MAX(d->frames, 1));
}

static int column_after(const drawing *d, size_t frame)
{
    return GR_MAX(column_of(d, frame + 1), column_of(d, frame) + 1);
}

static void draw_right(const drawing *d, const char *text, int right, int y, gr_color color)
{
    gr_draw_text(d->canvas, d->font, text, right - gr_text_width(d->font, text, TEXT), y, TEXT,
                 color);
}

static void start_panel(drawing *d, const char *title)
{
    d->y += HEADING;
    gr_draw_text(d->canvas, d->font, title, NAMES, d->y - TITLE - 5, TITLE, INK);
}

/* In the heading, from right to left. Returns where the next one ends. */
static int draw_key(const drawing *d, int right, const char *text, gr_color color)
{
    int y = d->y - TEXT - 6, left = right - gr_text_width(d->font, text, TEXT) - TEXT - 4;
    draw_right(d, text, right, y, INK);
    gr_draw_fill(d->canvas, (gr_rect){left, y + 1, TEXT - 2, TEXT - 2}, color);
    return left - TEXT;
}

static void draw_events(drawing *d)
{
    const gr_timeline *t = d->timeline;
    start_panel(d, "Events");
    for (int kind = 0; kind < GR_EVENT_KINDS; kind++) {
        draw_right(d, gr_label_event_name(kind), NAMES - 8, d->y + kind * ROW + 1, INK);
        gr_draw_fill(d->canvas, (gr_rect){NAMES, d->y + kind * ROW, PLOT, ROW - 1}, EMPTY);
    }
    for (const gr_label_event *e = t->events; e < t->events + t->event_count; e++) {
        int x = (column_of(d, e->frame) + column_after(d, e->frame) - 1) / 2,
            thick = e->kind == GR_DUPLICATE && d->frames > PLOT ? 1 : 2;
        gr_draw_fill(d->canvas, (gr_rect){NAMES + x, d->y + (int)e->kind * ROW, thick, ROW - 1},
                     EVENT_COLORS[e->kind]);
    }
    d->y += GR_EVENT_KINDS * ROW;
}

/* A rank stands on its bar, or else after it if there is room. */
static void draw_stretches(drawing *d)
{
    const gr_timeline *t = d->timeline;
    bool covered[2 * PLOT] = {0};
    draw_right(d, "worst stretches", NAMES - 8, d->y + 1, INK);
    gr_draw_fill(d->canvas, (gr_rect){NAMES, d->y, PLOT, ROW - 1}, EMPTY);
    for (const gr_stretch *s = t->stretches; s < t->stretches + t->stretch_count; s++) {
        int left = column_of(d, s->first), width = GR_MAX(column_after(d, s->last) - left - 1, 2);
        gr_draw_fill(d->canvas, (gr_rect){NAMES + left, d->y, width, ROW - 1}, WORST);
        memset(covered + left, true, (size_t)width);
    }
    for (int i = 0; i < t->stretch_count; i++) {
        int left = column_of(d, t->stretches[i].first),
            right = column_after(d, t->stretches[i].last);
        char rank[16];
        snprintf(rank, sizeof rank, "%d", i + 1);
        int text = gr_text_width(d->font, rank, TEXT);
        if (right - left > text + 2) {
            gr_draw_text(d->canvas, d->font, rank, NAMES + (left + right - text) / 2, d->y + 1,
                         TEXT, WHITE);
        } else if (!memchr(covered + right + 2, true, (size_t)text + 2)) {
            gr_draw_text(d->canvas, d->font, rank, NAMES + right + 2, d->y + 1, TEXT, INK);
            memset(covered + right, true, (size_t)text + 4);
        }
    }
    d->y += ROW;
}

static gr_color shade(measure m, float share)
{
    float at = 2 * GR_CLAMP(share, 0, 1), mix = at < 1 ? at : at - 1;
    gr_color a = RAMPS[m][at >= 1], b = RAMPS[m][1 + (at >= 1)];
    return (gr_color){(uint8_t)(a.r + (b.r - a.r) * mix), (uint8_t)(a.g + (b.g - a.g) * mix),
                      (uint8_t)(a.b + (b.b - a.b) * mix), 255};
}

static void draw_ramp(const drawing *d, measure m, float top, const char *absent)
{
    char high[32];
    snprintf(high, sizeof high, m == DISTANCE ? "%.0f px" : "%.3g", top);
    int y = d->y - TEXT - 6, left = NAMES + PLOT - gr_text_width(d->font, high, TEXT) - 5 - RAMP;
    draw_right(d, high, NAMES + PLOT, y, INK);
    for (int x = 0; x < RAMP; x++)
        gr_draw_fill(d->canvas, (gr_rect){left + x, y + 1, 1, TEXT - 2},
                     shade(m, (float)x / (RAMP - 1)));
    draw_right(d, "0", left - 5, y, INK);
    if (absent)
        draw_key(d, left - 2 * TEXT - 5, absent, SILENT);
}

/* Where frames share a column it has their mean, or their longest distance. Returns the scale's
 * top. */
static float gather(drawing *d, measure m)
{
    float top = 1;
    memset(d->sums, 0, sizeof d->sums);
    memset(d->counts, 0, sizeof d->counts);
    for (size_t i = 0, cursor = 0; i < d->frames; i++) {
        const gr_timeline_frame *f = &d->timeline->frames[i];
        for (const gr_timeline_cell *c = f->cells; c < f->cells + f->cell_count; c++) {
            float value = m == CONFIDENCE ? c->confidence
                          : m == IOU      ? c->iou
                                          : gr_distance_at(d->report->trails, &cursor, i, c->label);
            int row = d->row_of[c->label];
            if (row < 0 || isnan(value))
                continue;
            top = fmaxf(top, value);
            for (int x = column_of(d, i); x < column_after(d, i); x++) {
                d->sums[row][x] =
                    m == DISTANCE ? fmaxf(d->sums[row][x], value) : d->sums[row][x] + value;
                d->counts[row][x] = m == DISTANCE ? 1 : d->counts[row][x] + 1;
            }
        }
    }
    return top;
}

static void draw_name(const drawing *d, const gr_box_label *label, int y)
{
    char name[GR_MAX_KEY];
    gr_text_shorten(name, sizeof name, d->font, label->name, TEXT, NAMES - 2 * TEXT - 4);
    draw_right(d, name, NAMES - TEXT - 6, y + 1, INK);
    gr_draw_fill(d->canvas, (gr_rect){NAMES - TEXT, y + 3, TEXT - 4, TEXT - 4}, label->color);
}

static void draw_matrix(drawing *d, measure m, const char *title)
{
    const gr_timeline *t = d->timeline;
    const gr_box_series *series = m == IOU ? &t->study->truth : t->series;
    bool known[PLOT] = {0};
    for (size_t i = 0; i < d->frames; i++)
        for (int x = column_of(d, i); x < column_after(d, i); x++)
            known[x] |= series->frames[i].record >= 0;
    start_panel(d, title);
    float top = gather(d, m);
    draw_ramp(d, m, top, !series->silent ? NULL : m == IOU ? "no truth" : "no output");
    for (int row = 0; row < d->rows; row++, d->y += ROW) {
        draw_name(d, &t->study->labels[d->labels[row]], d->y);
        for (int x = 0; x < PLOT; x++) {
            float count = d->counts[row][x];
            gr_draw_fill(d->canvas, (gr_rect){NAMES + x, d->y, 1, ROW - 1},
                         count > 0  ? shade(m, d->sums[row][x] / count / top)
                         : known[x] ? EMPTY
                                    : SILENT);
        }
    }
}

/* From the bottom: the mean counts of each column's frames. */
static void draw_bars(drawing *d)
{
    static const char *const names[] = {"false positive", "false negative", "true positive",
                                        "true negative"};
    static const gr_color colors[] = {
        {213, 70, 20, 255}, {240, 175, 40, 255}, {0, 110, 120, 255}, {190, 215, 220, 255}};
    const gr_timeline *t = d->timeline;
    int kinds = t->judged ? 4 : 1, right = NAMES + PLOT;
    float *frames = d->counts[0];
    memset(d->sums, 0, sizeof d->sums);
    memset(d->counts, 0, sizeof d->counts);
    for (size_t i = 0; i < d->frames; i++) {
        const gr_timeline_frame *f = &t->frames[i];
        const int32_t counts[] = {t->judged ? f->fp : f->detections, f->fn, f->tp, f->tn};
        for (int x = column_of(d, i); (f->judged || !t->judged) && x < column_after(d, i); x++) {
            frames[x]++;
            for (int kind = 0, sum = 0; kind < kinds; kind++)
                d->sums[kind][x] += (float)(sum += counts[kind]);
        }
    }
    /* True negatives may be cut off, as with many labels they would flatten the rest. */
    float tallest[2] = {1, 1};
    for (int x = 0; x < PLOT; x++)
        for (int i = 0; frames[x] > 0 && i < 2; i++)
            tallest[i] = fmaxf(tallest[i], d->sums[GR_MAX(kinds - 1 - i, 0)][x] / frames[x]);
    float top = ceilf(fminf(tallest[0], 2 * tallest[1]));
    start_panel(d, t->judged ? "Outcomes per frame" : "Detections per frame");
    gr_draw_fill(d->canvas, (gr_rect){NAMES, d->y, PLOT, BARS}, EMPTY);
    for (int kind = kinds; kind--;) {
        if (t->judged)
            right = draw_key(d, right, names[kind], colors[kind]);
        for (int x = 0; x < PLOT; x++) {
            int height = frames[x] > 0
                             ? (int)lroundf(fminf(d->sums[kind][x] / frames[x] / top, 1) * BARS)
                             : 0;
            gr_draw_fill(d->canvas, (gr_rect){NAMES + x, d->y + BARS - height, 1, height},
                         colors[t->judged ? kind : 2]);
        }
    }
    char text[32];
    snprintf(text, sizeof text, "%.0f", top);
    draw_right(d, text, NAMES - 8, d->y, INK);
    d->y += BARS;
    draw_right(d, "0", NAMES - 8, d->y - TEXT, INK);
}

static void draw_axis(const drawing *d)
{
    const gr_reel *reel = d->timeline->study->reel;
    size_t step = 1;
    for (int i = 0; step * 12 < d->frames; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    draw_right(d, reel->by_record ? "record" : "frame", NAMES - 30, d->y + 7, FAINT);
    for (size_t i = 0; i < d->frames; i += step) {
        const gr_reel_frame *frame = &reel->frames[i];
        int x = NAMES + (column_of(d, i) + column_after(d, i) - 1) / 2;
        char lines[2][32] = {"", ""};
        snprintf(lines[0], sizeof *lines, "%jd", (intmax_t)frame->number);
        if (!isnan(frame->time))
            snprintf(lines[1], sizeof *lines, "%.12g s", round(frame->time * 100) / 100);
        gr_draw_fill(d->canvas, (gr_rect){x, d->y, 1, 5}, INK);
        for (int line = 0; line < 2; line++)
            draw_right(d, lines[line], x + gr_text_width(d->font, lines[line], TEXT) / 2,
                       d->y + 7 + line * (TEXT + 1), line ? FAINT : INK);
    }
    for (size_t i = 1; i < reel->clip_count && reel->clip_count < PLOT / 8; i++)
        gr_draw_fill(
            d->canvas,
            (gr_rect){NAMES + column_of(d, reel->clips[i].first), HEADING, 1, d->y - HEADING}, INK);
}

static int64_t weight_of(const drawing *d, int label)
{
    return d->timeline->labels[label].detections + d->timeline->labels[label].truths;
}

/* The labels with most boxes, in the study's order. Returns how many have any. */
static int choose_rows(drawing *d)
{
    int count = d->timeline->study->label_count, present = 0;
    for (int i = 0; i < count; i++) {
        int ahead = 0;
        for (int j = 0; j < count && ahead < MOST_ROWS; j++)
            ahead +=
                weight_of(d, j) > weight_of(d, i) || (weight_of(d, j) == weight_of(d, i) && j < i);
        present += weight_of(d, i) > 0;
        d->row_of[i] = weight_of(d, i) && ahead < MOST_ROWS ? d->rows++ : -1;
        if (d->row_of[i] >= 0)
            d->labels[d->row_of[i]] = i;
    }
    return present;
}

static int draw(drawing *d, gr_error *err)
{
    bool judged = d->timeline->judged, moved = d->report->trails;
    int present = choose_rows(d), matrices = 1 + judged + moved;
    int height =
        (2 + matrices) * HEADING + (GR_EVENT_KINDS + 1 + matrices * d->rows) * ROW + BARS + AXIS;
    if (gr_image_new(d->canvas, WIDTH, height, 3, err) < 0)
        return -1;
    memset(d->canvas->pixels, 255, gr_image_bytes(d->canvas));
    char title[96] = "Confidence";
    if (present > d->rows)
        snprintf(title, sizeof title, "Confidence, for the %d commonest of %d labels", d->rows,
                 present);
    draw_events(d);
    draw_stretches(d);
    draw_matrix(d, CONFIDENCE, title);
    if (judged)
        draw_matrix(d, IOU, "IoU with the truth");
    if (moved)
        draw_matrix(d, DISTANCE, "Distance moved in the panorama");
    draw_bars(d);
    draw_axis(d);
    return 0;
}

int gr_timeline_draw(gr_image *out, const gr_timeline_report *report, gr_error *err)
{
    *out = (gr_image){0};
    drawing *d = gr_alloc(1, sizeof *d, err);
    if (!d)
        return -1;
    d->canvas = out;
    d->report = report;
    d->timeline = report->timeline;
    d->frames = report->timeline->study->reel->count;
    int rc = (d->font = gr_font_open(NULL, err)) ? draw(d, err) : -1;
    gr_font_free(d->font);
    free(d);
    return rc;
}
