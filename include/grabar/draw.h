/* Drawing on RGB pictures: shapes, text, contact sheets and line charts. Everything is clipped to
 * the canvas and blended by its alpha. */
#ifndef GRABAR_DRAW_H
#define GRABAR_DRAW_H

#include <grabar/image.h>

void gr_draw_fill(gr_image *canvas, gr_rect rect, gr_color color);
/* An outline just inside `rect`. */
void gr_draw_rect(gr_image *canvas, gr_rect rect, int thickness, gr_color color);
/* Antialiased, with round ends. */
void gr_draw_line(gr_image *canvas, float x0, float y0, float x1, float y1, float thickness,
                  gr_color color);
/* A picture of any channels, with its top left corner at (x, y). */
void gr_draw_image(gr_image *canvas, const gr_image *image, int x, int y);

typedef struct gr_font gr_font;

/* A TrueType file that is trusted, or NULL for the system font that gr_font_path() finds. */
gr_font *gr_font_open(const char *path, gr_error *err);
void gr_font_free(gr_font *font);
/* One line of UTF-8, `size` pixels high, with its top left corner at (x, y). */
void gr_draw_text(gr_image *canvas, const gr_font *font, const char *text, int x, int y, int size,
                  gr_color color);
int gr_text_width(const gr_font *font, const char *text, int size);
/* Copies text, with its end replaced by an ellipsis if it is wider than `width`. */
void gr_text_shorten(char *out, size_t room, const gr_font *font, const char *text, int size,
                     int width);

/* A contact sheet: a grid of tiles, each with a caption under it. */
typedef struct {
    gr_image image; /* the result */
    int columns, rows, tile_width, tile_height;
    gr_font *font;
} gr_sheet;

int gr_sheet_new(gr_sheet *sheet, int columns, int rows, int tile_width, int tile_height,
                 gr_error *err);
/* Scales a picture of any channels to fit its tile. A long caption loses its start; NULL is none.
 */
int gr_sheet_put(gr_sheet *sheet, int column, int row, const gr_image *image, const char *caption,
                 gr_error *err);
void gr_sheet_free(gr_sheet *sheet);

typedef struct {
    const char *name;
    const float *x, *y; /* points that are not finite are left out */
    size_t count;
} gr_series;

typedef struct {
    const char *title, *x_label;
    const gr_series *series;
    int series_count;
    bool log_y;
} gr_panel;

/* A new picture of line charts, with axes, ticks and legends. */
int gr_plot(gr_image *out, const gr_panel *panels, int count, gr_error *err);

#endif
