/* Line charts. */
#include <grabar/draw.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PANEL_WIDTH = 560, PANEL_HEIGHT = 360, LEFT = 68, RIGHT = 28, TOP = 58, BOTTOM = 48 };
enum { TEXT = 14, TITLE = 18, SWATCH = 16, MOST_TICKS = 32, FEW_POINTS = 30 };

static const gr_color INK = {40, 40, 40, 255}, GRID = {226, 226, 226, 255};
/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
static const gr_color COLORS[] = {{0, 114, 178, 255}, {213, 94, 0, 255},    {0, 158, 115, 255},
                                  {230, 159, 0, 255}, {204, 121, 167, 255}, {86, 180, 233, 255},
                                  {0, 0, 0, 255}};

/* On a logarithmic axis, `low` and `high` are logarithms. */
typedef struct {
    double low, high;
    bool log;
    int start, length; /* in pixels; the length is negative upwards */
} axis;

typedef struct {
    gr_image *canvas;
    const gr_font *font;
    gr_rect area;
    axis x, y;
} chart;

static double scaled(const axis *a, double value)
{
    return a->log ? log10(value) : value;
}

static float position(const axis *a, double value)
{
    return (float)(a->start + a->length * (scaled(a, value) - a->low) / (a->high - a->low));
}

static bool is_drawn(const chart *c, const gr_series *series, size_t i)
{
    return isfinite(series->x[i]) && isfinite(scaled(&c->y, series->y[i]));
}

static void include(axis *a, double value)
{
    a->low = fmin(a->low, scaled(a, value));
    a->high = fmax(a->high, scaled(a, value));
}

static void pad(axis *a, double share)
{
    if (a->low > a->high)
        a->low = a->high = 0.5;
    double margin = a->low < a->high ? share * (a->high - a->low) : fmax(0.1 * fabs(a->low), 0.5);
    a->low -= margin;
    a->high += margin;
}

static void fit_axes(chart *c, const gr_panel *panel)
{
    c->x = (axis){INFINITY, -INFINITY, false, c->area.x, c->area.width};
    c->y = (axis){INFINITY, -INFINITY, panel->log_y, c->area.y + c->area.height, -c->area.height};
    for (int s = 0; s < panel->series_count; s++)
        for (size_t i = 0; i < panel->series[s].count; i++)
            if (is_drawn(c, &panel->series[s], i)) {
                include(&c->x, panel->series[s].x[i]);
                include(&c->y, panel->series[s].y[i]);
            }
    pad(&c->x, 0.02);
    pad(&c->y, 0.05);
}

/* Powers of ten, with their doubles and halves while there is room. */
static int log_ticks(double ticks[MOST_TICKS], const axis *a)
{
    static const double multiples[] = {1, 2, 5};
    double decades = a->high - a->low;
    int count = 0;
    for (int power = (int)floor(a->low); power <= a->high; power += (int)ceil(decades / 8))
        for (int i = 0; i < (decades < 3 ? 3 : 1); i++) {
            double value = multiples[i] * pow(10, power);
            if (log10(value) >= a->low && log10(value) <= a->high)
                ticks[count++] = value;
        }
    return count;
}

static int list_ticks(double ticks[MOST_TICKS], const axis *a)
{
    if (a->log && a->high - a->low >= 1)
        return log_ticks(ticks, a);
    double low = a->log ? pow(10, a->low) : a->low, high = a->log ? pow(10, a->high) : a->high;
    double least = (high - low) / 7, unit = pow(10, floor(log10(least)));
    double step = unit * (least <= unit ? 1 : least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);
    int count = 0;
    for (; count < MOST_TICKS; count++) {
        ticks[count] = (ceil(low / step) + count) * step;
        if (ticks[count] > high)
            break;
    }
    return count;
}

static void draw_centred(const chart *c, const char *text, int x, int y, int size)
{
    gr_draw_text(c->canvas, c->font, text, x - gr_text_width(c->font, text, size) / 2, y, size,
                 INK);
}

static void draw_axes(const chart *c)
{
    gr_rect area = c->area;
    double ticks[MOST_TICKS];
    char label[32];
    for (int i = 0, count = list_ticks(ticks, &c->x); i < count; i++) {
        int x = (int)position(&c->x, ticks[i]);
        snprintf(label, sizeof label, "%.8g", ticks[i]);
        gr_draw_fill(c->canvas, (gr_rect){x, area.y, 1, area.height}, GRID);
        gr_draw_fill(c->canvas, (gr_rect){x, area.y + area.height, 1, 4}, INK);
        draw_centred(c, label, x, area.y + area.height + 7, TEXT);
    }
    for (int i = 0, count = list_ticks(ticks, &c->y); i < count; i++) {
        int y = (int)position(&c->y, ticks[i]);
        snprintf(label, sizeof label, "%g", ticks[i]);
        gr_draw_fill(c->canvas, (gr_rect){area.x, y, area.width, 1}, GRID);
        gr_draw_fill(c->canvas, (gr_rect){area.x - 4, y, 4, 1}, INK);
        gr_draw_text(c->canvas, c->font, label, area.x - 8 - gr_text_width(c->font, label, TEXT),
                     y - TEXT / 2, TEXT, INK);
    }
    gr_draw_rect(c->canvas, area, 1, INK);
}

static void draw_series(const chart *c, const gr_series *series, gr_color color)
{
    size_t points = 0;
    for (size_t i = 0; i < series->count; i++)
        points += is_drawn(c, series, i);
    float last_x = NAN, last_y = NAN;
    for (size_t i = 0; i < series->count; i++) {
        if (!is_drawn(c, series, i))
            continue;
        float x = position(&c->x, series->x[i]), y = position(&c->y, series->y[i]);
        gr_draw_line(c->canvas, last_x, last_y, x, y, 1.5F, color);
        if (points <= FEW_POINTS)
            gr_draw_line(c->canvas, x, y, x, y, 5, color);
        last_x = x;
        last_y = y;
    }
}

/* In rows above the chart, where it hides no data; the chart gives up the room for more rows. */
static void draw_legend(chart *c, const gr_panel *panel)
{
    int x = c->area.x;
    for (int s = 0; s < panel->series_count; s++) {
        const char *name = panel->series[s].name;
        if (!name)
            continue;
        int width = SWATCH + 5 + gr_text_width(c->font, name, TEXT);
        if (x > c->area.x && x + width > c->area.x + c->area.width && c->area.height > 8 * TEXT) {
            x = c->area.x;
            c->area.y += TEXT + 3;
            c->area.height -= TEXT + 3;
        }
        int y = c->area.y - TEXT - 7;
        gr_draw_fill(c->canvas, (gr_rect){x, y + TEXT / 2 - 1, SWATCH, 3},
                     COLORS[s % GR_COUNT(COLORS)]);
        gr_draw_text(c->canvas, c->font, name, x + SWATCH + 5, y, TEXT, INK);
        x += width + TEXT;
    }
}

static void draw_panel(gr_image *canvas, const gr_font *font, const gr_panel *panel, int x, int y)
{
    chart c = {.canvas = canvas, .font = font};
    c.area = (gr_rect){x + LEFT, y + TOP, PANEL_WIDTH - LEFT - RIGHT, PANEL_HEIGHT - TOP - BOTTOM};
    int middle = c.area.x + c.area.width / 2;
    draw_centred(&c, panel->title ? panel->title : "", middle, y + 12, TITLE);
    draw_centred(&c, panel->x_label ? panel->x_label : "", middle, y + PANEL_HEIGHT - 23, TEXT);
    draw_legend(&c, panel);
    fit_axes(&c, panel);
    draw_axes(&c);
    for (int s = 0; s < panel->series_count; s++)
        draw_series(&c, &panel->series[s], COLORS[s % GR_COUNT(COLORS)]);
}

int gr_plot(gr_image *out, const gr_panel *panels, int count, gr_error *err)
{
    *out = (gr_image){0};
    int columns = count > 1 ? (int)ceil(sqrt(count)) : 1, rows = GR_DIV_UP(count, columns);
    gr_font *font = gr_font_open(NULL, err);
    int rc = font ? gr_image_new(out, columns * PANEL_WIDTH, rows * PANEL_HEIGHT, 3, err) : -1;
    if (rc == 0) {
        memset(out->pixels, 255, gr_image_bytes(out));
        for (int i = 0; i < count; i++)
            draw_panel(out, font, &panels[i], i % columns * PANEL_WIDTH,
                       i / columns * PANEL_HEIGHT);
    }
    gr_font_free(font);
    return rc;
}
