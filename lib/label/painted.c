/* Painted masks: a picture for each photo, whose labels are its values or its colours. */
#include "annotations.h"

#include "sample/labels.h"

/* Without --labels, whatever was painted is the hand. */
static int draw_binary(gr_drawing *drawing, const gr_bytes *file, gr_error *err)
{
    gr_image painted = {0};
    int rc = gr_decode_binary(&painted, file, err) < 0
                 ? gr_wrap(err, "say what its values mean, as in --labels 1=object,2=hand")
                 : gr_drawing_check_size(drawing, painted.width, painted.height, err);
    if (rc == 0)
        gr_image_lookup(&drawing->canvas, &painted,
                        (const uint8_t[256]){[255] = GR_DRAWN_HAND | GR_DRAWN_FRONT});
    gr_image_free(&painted);
    return rc;
}

/* A value is known by its colour, or else by its number if the file stores one. */
static int meaning_of(uint8_t *out, gr_drawing *drawing, int value, const gr_palette *palette,
                      bool numbered, gr_error *err)
{
    const gr_legend *legend = &drawing->set->legend;
    uint8_t grey = (uint8_t)value;
    gr_color c = palette->count ? palette->colors[value] : (gr_color){grey, grey, grey, 255};
    char color[8], number[4];
    snprintf(color, sizeof color, "#%02x%02x%02x", c.r, c.g, c.b);
    snprintf(number, sizeof number, "%u", grey);
    int label = gr_labels_find(&legend->found, color);
    if (label < 0 && numbered)
        label = gr_labels_find(&legend->found, number);
    gr_pen pen = {.set = legend->uncovered};
    if (label >= 0 && gr_drawing_pen(&pen, drawing, label, err) < 0)
        return -1;
    bool as_stored = numbered && !legend->given.count;
    *out = as_stored ? grey : pen.set;
    if (label >= 0 || as_stored || (numbered ? !value : !(c.r | c.g | c.b) || !c.a))
        return 0;
    const char *name = numbered ? number : color;
    return gr_fail(err, "it has the value %s; say what that means, as in --labels '%s=%s'", name,
                   name, legend->classes ? "1" : "hand");
}

static int draw_values(gr_drawing *drawing, const gr_bytes *file, gr_error *err)
{
    gr_image_info info;
    gr_palette palette = {0};
    gr_image painted;
    if (gr_image_probe(&info, file->data, file->size, err) < 0 ||
        gr_drawing_check_size(drawing, info.width, info.height, err) < 0 ||
        gr_image_decode_labels(&painted, &palette, file->data, file->size, err) < 0)
        return -1;
    bool used[256] = {0};
    uint8_t table[256] = {0};
    for (size_t i = 0; i < gr_image_area(&painted); i++)
        used[painted.pixels[i]] = true;
    int rc = 0;
    for (int value = 0; rc == 0 && value < 256; value++)
        if (used[value])
            rc = meaning_of(&table[value], drawing, value, &palette, info.indexed || !palette.count,
                            err);
    gr_image_lookup(&drawing->canvas, &painted, table);
    gr_image_free(&painted);
    return rc;
}

static int draw(gr_drawing *drawing, const gr_page *page, gr_error *err)
{
    const gr_legend *legend = &drawing->set->legend;
    gr_bytes file;
    if (gr_file_read(&file, page->path, GR_MAX_LAYER_BYTES, err) < 0)
        return -1;
    int rc = legend->classes || legend->given.count ? draw_values(drawing, &file, err)
                                                    : draw_binary(drawing, &file, err);
    gr_bytes_free(&file);
    return rc;
}

int gr_painted_add(gr_annotations *set, const char *path, const char *name, gr_error *err)
{
    static const gr_annotation_format painted = {"painted", draw};
    /* The pictures are not read yet, so the labels are taken to be those that the user names. */
    for (size_t i = 0; !set->format && i < set->legend.given.count; i++) {
        int label = gr_labels_add(&set->legend.found, set->legend.given.items[i].name, err);
        if (label < 0)
            return -1;
        set->legend.found.items[label].used = true;
    }
    set->format = &painted;
    gr_page *page = gr_add_page(set, name, err);
    return page && (page->path = gr_format(err, "%s", path)) ? 0 : -1;
}
