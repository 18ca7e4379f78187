/* Marks are drawn twice, all in black and wider first, so that they stand out on any scene. */
#include <grabar/draw.h>
#include <grabar/overlay.h>

#include <stdlib.h>
#include <string.h>

static const gr_color SHADOW = {8, 8, 8, 255}, WHITE = {255, 255, 255, 255},
                      PANEL = {24, 24, 24, 225};

enum { MOST_DASHES = 400, MOST_STRIP_ROWS = 32 };

typedef struct {
    gr_image *picture;
    const gr_overlay *overlay;
    float line;   /* its thickness */
    bool shadows; /* the first of the two passes */
    bool dashed;
    gr_color color;
} pen;

static void stroke(const pen *p, gr_vec2 a, gr_vec2 b, float thickness)
{
    float period = p->overlay->seating->placement.period;
    for (int turn = period > 0 ? -1 : 0; turn <= (period > 0); turn++)
        gr_draw_line(p->picture, a.x + (float)turn * period, a.y, b.x + (float)turn * period, b.y,
                     thickness + (p->shadows ? 0.8f * p->line : 0), p->shadows ? SHADOW : p->color);
}

static gr_vec2 along(gr_vec2 from, gr_vec2 direction, float amount)
{
    return (gr_vec2){from.x + direction.x * amount, from.y + direction.y * amount};
}

static void draw_side(const pen *p, gr_vec2 a, gr_vec2 b)
{
    gr_vec2 span = {b.x - a.x, b.y - a.y};
    int dashes = (int)GR_CLAMP(hypotf(span.x, span.y) / (7 * p->line), 1, MOST_DASHES);
    if (!p->dashed)
        stroke(p, a, b, p->line);
    for (int i = 0; p->dashed && i < dashes; i++)
        stroke(p, along(a, span, ((float)i + 0.3f) / (float)dashes),
               along(a, span, ((float)i + 0.7f) / (float)dashes), p->line);
}

static void draw_path(const pen *p, const gr_vec2 *points, int count)
{
    for (int i = 0; i < count; i++)
        draw_side(p, points[i], points[(i + 1) % count]);
}

static void draw_box(const pen *p, const gr_trail_mark *mark)
{
    const gr_seating *s = p->overlay->seating;
    const gr_box *b = mark->box;
    gr_vec2 points[GR_OUTLINE_POINTS], low = {(float)b->x, (float)b->y};
    gr_vec2 high = {(float)(b->x + b->width), (float)(b->y + b->height)};
    draw_path(
        p, points,
        gr_canvas_box(s->canvas, &s->mosaic->frames[s->frames[mark->frame]], low, high, points));
}

/* The truth's is a cross. */
static void draw_dot(const pen *p, gr_vec2 at, float size)
{
    if (!p->dashed)
        stroke(p, at, at, size);
    for (int side = -1; p->dashed && side <= 1; side += 2)
        stroke(p, along(at, (gr_vec2){1, (float)side}, -size / 2),
               along(at, (gr_vec2){1, (float)side}, size / 2), p->line);
}

/* A step too short for a head is only a line. */
static void draw_arrow(const pen *p, const gr_trail_mark *mark)
{
    float head = 5 * p->line;
    if (mark->previous < 0) {
        draw_dot(p, mark->centre, 4 * p->line);
        return;
    }
    draw_side(p, along(mark->centre, mark->step, -1), mark->centre);
    for (int side = -1; mark->distance > 1.5f * head && side <= 1; side += 2) {
        gr_vec2 u = mark->step,
                back = {-u.x + 0.5f * (float)side * u.y, -u.y - 0.5f * (float)side * u.x};
        stroke(p, mark->centre, along(mark->centre, back, head / mark->distance), p->line);
    }
}

static void draw_marks(pen *p, const gr_trails *trails)
{
    const gr_overlay *o = p->overlay;
    for (size_t i = 0; i < trails->mark_count; i++) {
        const gr_trail_mark *mark = &trails->marks[i];
        p->color = o->study->labels[mark->box->label].color;
        if (o->style == GR_STYLE_BOXES)
            draw_box(p, mark);
        else if (o->style == GR_STYLE_CENTROIDS)
            draw_dot(p, mark->centre, 5 * p->line);
        else
            draw_arrow(p, mark);
    }
}

static void draw_highlight(pen p)
{
    const gr_seating *s = p.overlay->seating;
    gr_vec2 points[GR_OUTLINE_POINTS];
    p.line *= 2;
    p.color = WHITE;
    draw_path(&p, points,
              gr_canvas_outline(s->canvas, &s->mosaic->frames[p.overlay->highlight], points));
}

/* The legend. */

typedef struct {
    gr_font *font;
    int size, pitch; /* of its text, and its rows */
    int labels[GR_MAX_BOX_LABELS], count;
    int shown, rows, column_width;
    bool has_truth;
    gr_rect place;
} legend;

static void list_labels(legend *l, const gr_overlay *o)
{
    bool drawn[GR_MAX_BOX_LABELS] = {0};
    for (int side = 0; side < 2; side++) {
        const gr_trails *trails = side ? o->truth : o->detections;
        for (size_t i = 0; i < trails->trail_count; i++)
            drawn[trails->trails[i].label] = true;
    }
    for (int i = 0; i < o->study->label_count; i++)
        if (drawn[i])
            l->labels[l->count++] = i;
    l->has_truth = o->truth->mark_count;
}

/* In columns of at most `most_rows`, within `width`; then it says how many labels it leaves out. */
static void lay_out(legend *l, const gr_study *study, int width, int most_rows)
{
    int entries = l->count + l->has_truth, widest = 6 * l->size;
    for (int i = 0; i < l->count; i++)
        widest = GR_MAX(widest, gr_text_width(l->font, study->labels[l->labels[i]].name, l->size));
    l->column_width =
        GR_MIN(GR_MIN(widest, 18 * l->size) + 2 * l->size, GR_MAX(width, 4 * l->size));
    int columns = GR_CLAMP(GR_DIV_UP(entries, most_rows), 1, GR_MAX(width / l->column_width, 1));
    l->rows = GR_MIN(GR_DIV_UP(entries, columns), most_rows);
    l->shown = entries <= columns * l->rows ? l->count : columns * l->rows - 1 - l->has_truth;
    l->place =
        (gr_rect){0, 0, columns * l->column_width + l->size / 2, l->rows * l->pitch + l->size / 2};
}

/* The pixels of the scene that the legend would hide there, or SIZE_MAX if it would hide a mark. */
static size_t hidden_by(gr_rect place, const gr_image *picture, const gr_image *unmarked)
{
    size_t hidden = 0;
    for (int y = place.y; y < place.y + place.height; y++) {
        if (memcmp(gr_image_at(picture, place.x, y), gr_image_at(unmarked, place.x, y),
                   (size_t)place.width * (size_t)picture->channels) != 0)
            return SIZE_MAX;
        for (int x = place.x; x < place.x + place.width; x++)
            hidden += gr_image_at(picture, x, y)[picture->channels - 1] > 0;
    }
    return hidden;
}

/* False if it fits in none that is free of marks. */
static bool choose_corner(legend *l, const gr_image *picture, const gr_image *unmarked,
                          const gr_study *study)
{
    size_t least = SIZE_MAX;
    int gap = l->size / 2;
    lay_out(l, study, picture->width / 2, GR_MAX(picture->height / 2 / l->pitch, 2));
    int right = picture->width - l->place.width - gap,
        bottom = picture->height - l->place.height - gap;
    for (int corner = 0; corner < 4 && l->shown == l->count && right >= gap && bottom >= gap;
         corner++) {
        gr_rect place = l->place;
        place.x = corner & 1 ? right : gap;
        place.y = corner & 2 ? bottom : gap;
        size_t hidden = hidden_by(place, picture, unmarked);
        if (hidden < least)
            l->place = place;
        least = GR_MIN(least, hidden);
    }
    return least < SIZE_MAX;
}

/* Rows are added under the picture, so that no point of it moves. */
static int add_strip(legend *l, gr_image *picture, const gr_study *study, gr_error *err)
{
    lay_out(l, study, picture->width, MOST_STRIP_ROWS);
    int columns = GR_MAX(picture->width / l->column_width, 1);
    lay_out(l, study, picture->width,
            GR_MIN(GR_DIV_UP(l->count + l->has_truth, columns), MOST_STRIP_ROWS));
    l->place = (gr_rect){0, picture->height, picture->width, l->place.height};
    gr_image taller;
    if (gr_image_new(&taller, picture->width, picture->height + l->place.height, picture->channels,
                     err) < 0)
        return gr_wrap(err, "no room for the legend");
    size_t kept = gr_image_bytes(picture);
    memset(mempcpy(taller.pixels, picture->pixels, kept), 0, gr_image_bytes(&taller) - kept);
    gr_image_free(picture);
    *picture = taller;
    return 0;
}

static void draw_entry(const legend *l, gr_image *picture, int index, const char *text,
                       gr_color color)
{
    char fitted[GR_MAX_KEY];
    int x = l->place.x + l->size / 2 + index / l->rows * l->column_width;
    int y = l->place.y + l->size / 2 + index % l->rows * l->pitch;
    gr_text_shorten(fitted, sizeof fitted, l->font, text, l->size, l->column_width - 2 * l->size);
    gr_draw_fill(picture, (gr_rect){x, y + 1, l->size - 2, l->size - 2}, color);
    gr_draw_text(picture, l->font, fitted, x + l->size * 4 / 3, y, l->size, WHITE);
}

static void draw_entries(const legend *l, gr_image *picture, const gr_overlay *o)
{
    gr_draw_fill(picture, l->place, PANEL);
    int index = 0;
    for (; index < l->shown; index++)
        draw_entry(l, picture, index, o->study->labels[l->labels[index]].name,
                   o->study->labels[l->labels[index]].color);
    char more[32];
    snprintf(more, sizeof more, "and %d more", l->count - l->shown);
    if (l->shown < l->count)
        draw_entry(l, picture, index++, more, (gr_color){0});
    if (l->has_truth)
        draw_entry(l, picture, index,
                   o->style == GR_STYLE_CENTROIDS ? "cross: truth" : "dashes: truth",
                   (gr_color){0});
}

static int draw_legend(gr_image *picture, const gr_image *unmarked, const gr_overlay *o, float line,
                       gr_error *err)
{
    legend *l = gr_alloc(1, sizeof *l, err);
    if (!l || !(l->font = gr_font_open(NULL, err))) {
        free(l);
        return -1;
    }
    l->size = (int)GR_MAX(7 * line, 13);
    l->pitch = l->size * 5 / 4;
    list_labels(l, o);
    int rc =
        choose_corner(l, picture, unmarked, o->study) ? 0 : add_strip(l, picture, o->study, err);
    if (rc == 0)
        draw_entries(l, picture, o);
    gr_font_free(l->font);
    free(l);
    return rc;
}

static int draw(gr_image *picture, const gr_overlay *overlay, gr_error *err)
{
    pen p = {picture, overlay, .line = fmaxf(2, sqrtf((float)gr_image_area(picture)) / 450)};
    bool marked = overlay->detections->mark_count || overlay->truth->mark_count;
    gr_image unmarked = {0};
    if (marked && !overlay->no_legend && gr_image_copy(&unmarked, picture, err) < 0)
        return -1;
    for (int pass = 0; pass < 2; pass++) {
        p.shadows = pass == 0;
        if (overlay->highlight >= 0)
            draw_highlight(p);
        p.dashed = true;
        draw_marks(&p, overlay->truth);
        p.dashed = false;
        draw_marks(&p, overlay->detections);
    }
    int rc = unmarked.pixels ? draw_legend(picture, &unmarked, overlay, p.line, err) : 0;
    gr_image_free(&unmarked);
    return rc;
}

static uint8_t *end_of_alpha(const gr_image *picture)
{
    return picture->pixels + (picture->channels == 4 ? gr_image_bytes(picture) : 0);
}

/* Drawing leaves alpha alone. Clear ground is black and no ink is, so what has colour was drawn. */
int gr_overlay_draw(gr_image *picture, const gr_overlay *overlay, gr_error *err)
{
    if (overlay->highlight < 0 && !overlay->detections->mark_count && !overlay->truth->mark_count)
        return 0;
    for (uint8_t *p = picture->pixels, *end = end_of_alpha(picture); p < end; p += 4)
        if (!p[3])
            memset(p, 0, 3);
    int rc = draw(picture, overlay, err);
    for (uint8_t *p = picture->pixels, *end = end_of_alpha(picture); p < end; p += 4)
        if (!p[3] && (p[0] | p[1] | p[2]))
            p[3] = 255;
    return rc;
}
