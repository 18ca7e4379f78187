#include <grabar/curate.h>

#include "labels.h"

#include <string.h>

enum { SCREEN_WIDTH = 1800, TINT = 150, GROUND = 96 };

/* Of two layers that show the same, the second is used only without the first. */
static const char *const VIEWS[][2] = {
    {"image", NULL}, {"object", NULL}, {"mask", "hand"}, {"pred", "pred-hand"}, {"composite", NULL},
};

static const gr_image *decode(gr_sample *sample, const char *layer, gr_error *err)
{
    switch (gr_layer_view(layer)) {
    case GR_AS_OBJECT:
        return gr_sample_object(sample, err);
    case GR_AS_BINARY:
        return gr_sample_binary(sample, layer, err);
    case GR_AS_OCCLUSION:
        return gr_sample_occlusion(sample, layer, err);
    default:
        return gr_sample_rgb(sample, layer, err);
    }
}

static int start(gr_sample_sheet *s, gr_sample *sample, gr_error *err)
{
    s->view_count = 0;
    for (size_t i = 0; i < GR_COUNT(VIEWS); i++) {
        const char *layer = VIEWS[i][VIEWS[i][1] && !gr_sample_has(sample, VIEWS[i][0])];
        if (gr_sample_has(sample, layer))
            s->views[s->view_count++] = layer;
    }
    const gr_image *first = decode(sample, s->view_count ? s->views[0] : "image", err);
    if (!first)
        return -1;
    int longer = GR_MAX(first->width, first->height);
    int width = GR_MAX(s->tile_side * first->width / longer, 1);
    int height = GR_MAX(s->tile_side * first->height / longer, 1);
    int fitting = SCREEN_WIDTH / GR_MAX(width * s->view_count, 1);
    s->per_row = GR_CLAMP(s->per_row ? s->per_row : fitting, 1, s->capacity);
    return gr_sheet_new(&s->sheet, s->per_row * s->view_count, GR_DIV_UP(s->capacity, s->per_row),
                        width, height, err);
}

static int draw_labels(gr_image *canvas, const gr_image *labels, gr_error *err)
{
    gr_image colored;
    if (gr_image_new(&colored, labels->width, labels->height, 4, err) < 0)
        return -1;
    for (size_t i = 0; i < gr_image_area(labels); i++) {
        gr_color color = gr_occlusion_palette()->colors[GR_MIN(labels->pixels[i], GR_HAND)];
        color.a = labels->pixels[i] ? TINT : 0;
        memcpy(colored.pixels + 4 * i, &color, 4);
    }
    gr_draw_image(canvas, &colored, 0, 0);
    gr_image_free(&colored);
    return 0;
}

static int draw_view(gr_image *canvas, gr_sample *sample, const char *layer, gr_error *err)
{
    const gr_image *top = decode(sample, layer, err), *image = NULL;
    if (!top || (gr_sample_has(sample, "image") && !(image = decode(sample, "image", err))) ||
        gr_image_new(canvas, top->width, top->height, 3, err) < 0)
        return -1;
    memset(canvas->pixels, GROUND, gr_image_bytes(canvas));
    if (image)
        gr_draw_image(canvas, image, 0, 0);
    if (top->channels == 1)
        return draw_labels(canvas, top, err);
    gr_draw_image(canvas, top, 0, 0);
    return 0;
}

int gr_sample_sheet_add(gr_sample_sheet *sheet, gr_sample *sample, gr_error *err)
{
    if (sheet->count == sheet->capacity)
        return 0;
    if (!sheet->sheet.image.pixels && start(sheet, sample, err) < 0)
        return -1;
    int column = sheet->count % sheet->per_row * sheet->view_count, rc = 0;
    const char *caption = sample->key;
    for (int i = 0; rc == 0 && i < sheet->view_count; i++) {
        const char *layer = sheet->views[i];
        gr_image canvas = {0};
        if (!gr_sample_has(sample, layer))
            continue;
        if ((rc = draw_view(&canvas, sample, layer, err)) == 0)
            rc = gr_sheet_put(&sheet->sheet, column + i, sheet->count / sheet->per_row, &canvas,
                              caption ? caption : layer, err);
        caption = NULL;
        gr_image_free(&canvas);
    }
    sheet->count++;
    return rc;
}

gr_image gr_sample_sheet_picture(const gr_sample_sheet *sheet)
{
    gr_image picture = sheet->sheet.image;
    if (sheet->count)
        picture.height -= picture.height / sheet->sheet.rows *
                          (sheet->sheet.rows - GR_DIV_UP(sheet->count, sheet->per_row));
    return picture;
}

void gr_sample_sheet_free(gr_sample_sheet *sheet)
{
    if (!sheet)
        return;
    gr_sheet_free(&sheet->sheet);
}
