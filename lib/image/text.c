/* Text, through stb_truetype. */
#include <grabar/assets.h>
#include <grabar/draw.h>
#include <grabar/file.h>

#include "blend.h"

#include <fribidi/fribidi.h>
#include <math.h>
#include <stb_truetype.h>
#include <stdlib.h>
#include <string.h>

enum { FONT_LIMIT = 256 << 20, REPLACEMENT = 0xfffd, MOST_CHARACTERS = 4096 };

#define EAST_ASIAN_FONT "/usr/share/fonts-droid-fallback/truetype/DroidSansFallback.ttf"

struct gr_font {
    gr_mapping file;
    stbtt_fontinfo info;
    gr_font *more; /* for the characters that it lacks, or NULL */
};

static gr_font *open_file(const char *path, gr_error *err)
{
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

gr_font *gr_font_open(const char *path, gr_error *err)
{
    gr_error ignored;
    gr_font *font = open_file(path ? path : gr_font_path(err), err);
    if (font)
        font->more = open_file(EAST_ASIAN_FONT, &ignored);
    return font;
}

void gr_font_free(gr_font *font)
{
    if (!font)
        return;
    gr_font_free(font->more);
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

/* In the order that they show, with Arabic letters in their joined forms. Returns their count. */
static int list_characters(FriBidiChar shown[MOST_CHARACTERS], const char *text)
{
    FriBidiChar typed[MOST_CHARACTERS];
    FriBidiParType direction = FRIBIDI_PAR_ON;
    int count = 0;
    for (; *text && count < MOST_CHARACTERS; count++) {
        int code = next_character(&text);
        typed[count] = code < ' ' ? ' ' : (FriBidiChar)code;
    }
    return count && fribidi_log2vis(typed, count, &direction, shown, NULL, NULL, NULL) ? count : 0;
}

/* Returns the width; draws only when there is a canvas. */
static int set_line(gr_image *canvas, const gr_font *font, const char *text, int x, int y, int size,
                    gr_color color)
{
    FriBidiChar codes[MOST_CHARACTERS];
    float own_scale = stbtt_ScaleForPixelHeight(&font->info, (float)size), pen = 0;
    float em = own_scale / stbtt_ScaleForMappingEmToPixels(&font->info, 1);
    int ascent, previous = 0;
    stbtt_GetFontVMetrics(&font->info, &ascent, NULL, NULL);
    int baseline = y + (int)lroundf((float)ascent * own_scale);
    for (int i = 0, count = list_characters(codes, text); i < count; i++) {
        int glyph = stbtt_FindGlyphIndex(&font->info, (int)codes[i]), advance;
        int other =
            glyph || !font->more ? 0 : stbtt_FindGlyphIndex(&font->more->info, (int)codes[i]);
        const gr_font *face = other ? font->more : font;
        float scale = other ? stbtt_ScaleForMappingEmToPixels(&face->info, em) : own_scale;
        pen += own_scale * (float)stbtt_GetGlyphKernAdvance(&font->info, previous, glyph);
        previous = glyph;
        glyph = other ? other : glyph;
        if (canvas)
            draw_glyph(canvas, face, glyph, scale, (float)x + pen, baseline, color);
        stbtt_GetGlyphHMetrics(&face->info, glyph, &advance, NULL);
        pen += scale * (float)advance;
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
    /* No character of four bytes at most is narrower than a sixth of its height. */
    size_t whole = strlen(text), most = (size_t)GR_MAX(width, 0) * 24 / (size_t)size;
    size_t length = GR_MIN(whole, GR_MIN(room - sizeof ellipsis, most));
    for (;; length--) {
        if (length && (text[length] & 0xc0) == 0x80)
            continue;
        snprintf(out, room, "%.*s%s", (int)length, text, length < whole ? ellipsis : "");
        if (!length || gr_text_width(font, out, size) <= width)
            return;
    }
}
