/* Contact sheets. */
#include <grabar/draw.h>

#include "codecs.h"

#include <math.h>
#include <string.h>

enum { GAP = 4, CAPTION = 18, TEXT = 14, PAPER = 32, LONGEST_CAPTION = 512 };

int gr_sheet_new(gr_sheet *sheet, int columns, int rows, int tile_width, int tile_height,
                 gr_error *err)
{
    *sheet = (gr_sheet){
        .columns = columns, .rows = rows, .tile_width = tile_width, .tile_height = tile_height};
    int64_t width = columns * ((int64_t)tile_width + GAP) + GAP;
    int64_t height = rows * ((int64_t)tile_height + CAPTION + GAP) + GAP;
    if (gr_check_size(width, height, err) < 0)
        return -1;
    sheet->font = gr_font_open(NULL, err);
    if (!sheet->font || gr_image_new(&sheet->image, (int)width, (int)height, 3, err) < 0) {
        gr_sheet_free(sheet);
        return -1;
    }
    memset(sheet->image.pixels, PAPER, gr_image_bytes(&sheet->image));
    return 0;
}

void gr_sheet_free(gr_sheet *sheet)
{
    if (!sheet)
        return;
    gr_image_free(&sheet->image);
    gr_font_free(sheet->font);
    *sheet = (gr_sheet){0};
}

/* Keys differ at their ends, so it is the start that goes. */
static void draw_caption(gr_sheet *sheet, const char *text, int x, int y)
{
    const gr_color ink = {230, 230, 230, 255};
    int room = sheet->tile_width;
    if (gr_text_width(sheet->font, text, TEXT) > room) {
        int dots = gr_text_width(sheet->font, "…", TEXT);
        gr_draw_text(&sheet->image, sheet->font, "…", x, y, TEXT, ink);
        x += dots;
        size_t length = strlen(text);
        text += length - GR_MIN(length, LONGEST_CAPTION);
        while (*text &&
               ((*text & 0xc0) == 0x80 || gr_text_width(sheet->font, text, TEXT) > room - dots))
            text++;
    }
    gr_draw_text(&sheet->image, sheet->font, text, x, y, TEXT, ink);
}

int gr_sheet_put(gr_sheet *sheet, int column, int row, const gr_image *image, const char *caption,
                 gr_error *err)
{
    double scale =
        fmin((double)sheet->tile_width / image->width, (double)sheet->tile_height / image->height);
    int width = (int)fmax(round(image->width * scale), 1);
    int height = (int)fmax(round(image->height * scale), 1);
    int x = GAP + column * (sheet->tile_width + GAP);
    int y = GAP + row * (sheet->tile_height + CAPTION + GAP);
    gr_image tile;
    if (gr_image_resized(&tile, image, NULL, width, height, err) < 0)
        return -1;
    gr_draw_image(&sheet->image, &tile, x + (sheet->tile_width - width) / 2,
                  y + (sheet->tile_height - height) / 2);
    draw_caption(sheet, caption ? caption : "", x, y + sheet->tile_height + 2);
    gr_image_free(&tile);
    return 0;
}
