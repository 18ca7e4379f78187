/* Text, through stb_truetype. */
#include <grabar/assets.h>
#include <grabar/draw.h>
#include <grabar/file.h>

#include "blend.h"

#include <math.h>
#include <stb_truetype.h>
#include <stdlib.h>
#include <string.h>

enum { FONT_LIMIT = 256 << 20, REPLACEMENT = 0xfffd };

struct gr_font {
    gr_mapping file;
    stbtt_fontinfo info;
};

gr_font *gr_font_open(const char *path, gr_error *err)
{
    path = path ? path : gr_font_path(err);
    gr_font *font = path ? gr_alloc(1, sizeof *font, err) : NULL;
    if (font && gr_file_map(&font->file, path, FONT_LIMIT, err) == 0) {
        int offset = font->file.size < 16 ? -1 : stbtt_GetFontOffsetForIndex(font->file.data, 0);
        if (offset >= 0 && stbtt_InitFont(&font->info, font->file.data, offset))
            return font;
        gr_error_set(err, "'%s' is not a TrueType font", path);
    }
    gr_font_free(font);
    return NULL;
}

void gr_font_free(gr_font *font)
{
    if (font)
        gr_file_unmap(&font->file);
    free(font);
}

static int next_character(const char **text)
{
    int lead = (uint8_t) * (*text)++;
    if (lead < 0x80)
        return lead;
    int more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1, code = lead & (0x3f >> more);
    if (lead < 0xc2 || lead > 0xf4)
        return REPLACEMENT;
    for (; more; more--) {
        if ((**text & 0xc0) != 0x80)
            return REPLACEMENT;
        code = code << 6 | (*(*text)++ & 0x3f);
    }
    return code;
}

static void draw_glyph(gr_image *canvas, const gr_font *font, int glyph, float scale, float x,
                       int baseline, gr_color color)
{
    gr_rect box = {0};
    uint8_t *coverage =
        stbtt_GetGlyphBitmapSubpixel(&font->info, scale, scale, x - floorf(x), 0, glyph, &box.width,
                                     &box.height, &box.x, &box.y);
    if (!coverage)
        return;
    box.x += (int)floorf(x);
    box.y += baseline;
    gr_rect part = gr_clip(box, canvas);
    for (int row = part.y; row < part.y + part.height; row++)
        for (int column = part.x; column < part.x + part.width; column++)
            gr_paint(gr_image_at(canvas, column, row), color,
                     coverage[(row - box.y) * box.width + column - box.x]);
    stbtt_FreeBitmap(coverage, NULL);
}

/* Returns the width; draws only when there is a canvas. */
static int set_line(gr_image *canvas, const gr_font *font, const char *text, int x, int y, int size,
                    gr_color color)
{
    float scale = stbtt_ScaleForPixelHeight(&font->info, (float)size), pen = 0;
    int ascent, previous = 0;
    stbtt_GetFontVMetrics(&font->info, &ascent, NULL, NULL);
    int baseline = y + (int)lroundf((float)ascent * scale);
    while (*text) {
        int glyph = stbtt_FindGlyphIndex(&font->info, next_character(&text)), advance;
        pen += scale * (float)stbtt_GetGlyphKernAdvance(&font->info, previous, glyph);
        if (canvas)
            draw_glyph(canvas, font, glyph, scale, (float)x + pen, baseline, color);
        stbtt_GetGlyphHMetrics(&font->info, glyph, &advance, NULL);
        pen += scale * (float)advance;
        previous = glyph;
    }
    return (int)ceilf(pen);
}

void gr_draw_text(gr_image *canvas, const gr_font *font, const char *text, int x, int y, int size,
                  gr_color color)
{
    set_line(canvas, font, text, x, y, size, color);
}

int gr_text_width(const gr_font *font, const char *text, int size)
{
    return set_line(NULL, font, text, 0, 0, size, (gr_color){0});
}

void gr_text_shorten(char *out, size_t room, const gr_font *font, const char *text, int size,
                     int width)
{
    static const char ellipsis[] = "\xe2\x80\xa6";
    size_t whole = strlen(text),
           length = GR_MIN(whole, GR_MIN(room - sizeof ellipsis, 4 * (size_t)width));
    for (;; length--) {
        if (length && (text[length] & 0xc0) == 0x80)
            continue;
        snprintf(out, room, "%.*s%s", (int)length, text, length < whole ? ellipsis : "");
        if (!length || gr_text_width(font, out, size) <= width)
            return;
    }
}
