/* LabelMe: a JSON file for each picture, with `shapes` that are drawn in order. */
#include "annotations.h"

#include "sample/layer.h"
#include "sample/names.h"

#include <grabar/json.h>

#include <b64/cdecode.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* LabelMe's own sizes for shapes without an area. */
enum { LINE_WIDTH = 10, POINT_RADIUS = 5 };

/* The trees of some of a file's members. The photo in `imageData` is passed over unless named. */
static int parse_members(cJSON **trees, gr_json json, const char *const *keys, gr_error *err)
{
    gr_json found[4];
    int rc = gr_json_members(found, json, keys, err);
    for (int i = 0; rc == 0 && keys[i]; i++)
        rc = (trees[i] = gr_json_parse(found[i], err)) ? 0 : -1;
    return rc;
}

static int read_members(cJSON **trees, const char *path, const char *const *keys, gr_error *err)
{
    gr_mapping file;
    gr_json json;
    int rc = gr_json_map(&json, &file, path, GR_MAX_ANNOTATION_BYTES, err) < 0
                 ? -1
                 : parse_members(trees, json, keys, err);
    gr_file_unmap(&file);
    return rc;
}

static int from_base64(gr_bytes *out, const char *text, gr_error *err)
{
    size_t length = strlen(text);
    if (length > GR_MAX_LAYER_BYTES)
        return gr_fail(err, "a picture in it is larger than %d MiB", GR_MAX_LAYER_BYTES >> 20);
    if (!gr_bytes_extend(out, length, err))
        return -1;
    base64_decodestate state;
    base64_init_decodestate(&state);
    out->size = (size_t)base64_decode_block(text, (int)length, (char *)out->data, &state);
    return 0;
}

/* A PNG of 0 and 1, whose top left corner is the first point. */
static int fill_mask(const gr_pen *pen, const cJSON *shape, const double *xy, gr_error *err)
{
    const char *text = gr_text_in(shape, "mask");
    gr_bytes file = {0};
    gr_image mask = {0};
    int rc = text ? from_base64(&file, text, err) : gr_fail(err, "it has no 'mask'");
    if (rc == 0)
        rc = gr_image_decode_labels(&mask, NULL, file.data, file.size, err);
    for (int y = 0; y < mask.height; y++) {
        const uint8_t *row = gr_image_at(&mask, 0, y);
        for (int x = 0, start = 0; x <= mask.width; x++) {
            if (x < mask.width && row[x])
                continue;
            if (x > start)
                gr_fill_box(pen, (int)xy[0] + start, (int)xy[1] + y, (int)xy[0] + x - 1,
                            (int)xy[1] + y);
            start = x + 1;
        }
    }
    gr_image_free(&mask);
    gr_bytes_free(&file);
    return rc;
}

/* Some of LabelMe's offshoots give all four corners. */
static void fill_rectangle(const gr_pen *pen, const double *xy, size_t points)
{
    double low[2] = {xy[0], xy[1]}, high[2] = {xy[0], xy[1]};
    for (size_t i = 0; i < 2 * points; i++) {
        low[i % 2] = fmin(low[i % 2], xy[i]);
        high[i % 2] = fmax(high[i % 2], xy[i]);
    }
    gr_fill_box(pen, (int)low[0], (int)low[1], (int)high[0], (int)high[1]);
}

typedef enum { POLYGON, RECTANGLE, CIRCLE, LINES, POINTS, MASK } shape_kind;

static const struct {
    const char *name;
    shape_kind kind;
    size_t least_points;
} SHAPES[] = {
    {"polygon", POLYGON, 3}, {"oriented_rectangle", POLYGON, 4},
    {"circle", CIRCLE, 2},   {"rectangle", RECTANGLE, 2},
    {"line", LINES, 2},      {"linestrip", LINES, 1},
    {"point", POINTS, 1},    {"points", POINTS, 1},
    {"mask", MASK, 1},
};

static int fill(const gr_pen *pen, const cJSON *shape, shape_kind kind, const double *xy,
                size_t points, gr_error *err)
{
    switch (kind) {
    case POLYGON:
        return gr_fill_outlined_polygon(pen, xy, points, err);
    case RECTANGLE:
        fill_rectangle(pen, xy, points);
        return 0;
    case CIRCLE:
        gr_fill_circle(pen, xy[0], xy[1], hypot(xy[2] - xy[0], xy[3] - xy[1]));
        return 0;
    case LINES:
        for (size_t i = 1; i < points; i++)
            if (gr_fill_stroke(pen, xy + 2 * i - 2, xy + 2 * i, LINE_WIDTH, err) < 0)
                return -1;
        return 0;
    case POINTS:
        for (size_t i = 0; i < points; i++)
            gr_fill_circle(pen, xy[2 * i], xy[2 * i + 1], POINT_RADIUS);
        return 0;
    default:
        return fill_mask(pen, shape, xy, err);
    }
}

static int draw_shape(gr_drawing *drawing, const cJSON *shape, gr_numbers *xy, gr_error *err)
{
    const char *name = gr_text_in(shape, "label"), *type = gr_text_in(shape, "shape_type");
    int label = name ? gr_labels_find(&drawing->set->legend.found, name) : -1;
    gr_pen pen;
    int rc = label < 0 ? gr_fail(err, "the file changed while it was being read")
                       : gr_drawing_pen(&pen, drawing, label, err);
    if (rc <= 0)
        return rc;
    size_t row = 0;
    while (type && row < GR_COUNT(SHAPES) && strcmp(type, SHAPES[row].name) != 0)
        row++;
    if (row == GR_COUNT(SHAPES))
        return gr_fail(err, "'%s' is not one of LabelMe's shapes", type);
    xy->count = 0;
    if (gr_numbers_from_json(xy, cJSON_GetObjectItemCaseSensitive(shape, "points"), err) < 0 ||
        gr_points_check(xy->values, xy->count, SHAPES[row].least_points, err) < 0)
        return -1;
    return fill(&pen, shape, SHAPES[row].kind, xy->values, xy->count / 2, err);
}

static int draw(gr_drawing *drawing, const gr_page *page, gr_error *err)
{
    cJSON *shapes = NULL;
    gr_numbers xy = {0};
    int rc = read_members(&shapes, page->path, (const char *const[]){"shapes", NULL}, err), n = 1;
    for (const cJSON *shape = rc < 0 ? NULL : shapes->child; rc == 0 && shape;
         shape = shape->next, n++)
        if (draw_shape(drawing, shape, &xy, err) < 0)
            rc = gr_wrap(err, "shape %d", n);
    free(xy.values);
    cJSON_Delete(shapes);
    return rc;
}

static const gr_annotation_format LABELME = {"labelme", draw};

static int add_labels(gr_labels *labels, const cJSON *shapes, gr_error *err)
{
    for (const cJSON *shape = shapes->child; shape; shape = shape->next) {
        const char *name = gr_text_in(shape, "label");
        int label = name ? gr_labels_add(labels, name, err) : gr_fail(err, "a shape has no label");
        if (label < 0)
            return -1;
        labels->items[label].used = true;
    }
    return 0;
}

/* Only for a file that is named alone. In a folder, LabelMe finds a photo's file by its stem, and
 * copied files keep a stale imagePath. */
static const char *photo_name(const cJSON *image_path, const char *json_path)
{
    const char *name = cJSON_GetStringValue(image_path);
    name = gr_base_name(name && gr_is_picture_name(name) ? name : json_path);
    const char *backslash = strrchr(name, '\\');
    return backslash ? backslash + 1 : name;
}

int gr_labelme_add(gr_annotations *set, const char *path, const char *name, gr_json json,
                   gr_error *err)
{
    enum { SHAPE_LIST, WIDTH, HEIGHT, PHOTO, MEMBERS };
    static const char *const keys[] = {"shapes", "imageWidth", "imageHeight", "imagePath", NULL};
    cJSON *trees[MEMBERS] = {0};
    if (!gr_json_is_object(json))
        return 0;
    int rc = parse_members(trees, json, keys, err);
    if (rc == 0 && cJSON_IsArray(trees[SHAPE_LIST])) {
        gr_page *page = gr_add_page(set, name ? name : photo_name(trees[PHOTO], path), err);
        rc = page && (page->path = gr_format(err, "%s", path)) ? 1 : -1;
        if (rc > 0) {
            page->width = trees[WIDTH] ? trees[WIDTH]->valueint : 0;
            page->height = trees[HEIGHT] ? trees[HEIGHT]->valueint : 0;
            set->format = &LABELME;
            rc = add_labels(&set->legend.found, trees[SHAPE_LIST], err) < 0 ? -1 : 1;
        }
    }
    for (int i = 0; i < MEMBERS; i++)
        cJSON_Delete(trees[i]);
    return rc;
}

bool gr_annotations_have_photos(const gr_annotations *annotations)
{
    return annotations->format == &LABELME;
}

static int read_photo(gr_bytes *out, const char *json_path, const char *name, gr_error *err)
{
    int folder = *name == '/' ? 0 : (int)(gr_base_name(json_path) - json_path);
    char *path = gr_format(err, "%.*s%s", folder, json_path, name);
    if (!path)
        return -1;
    for (char *slash = path + folder; (slash = strchr(slash, '\\'));)
        *slash = '/';
    int rc = gr_file_read(out, path, GR_MAX_LAYER_BYTES, err);
    free(path);
    return rc;
}

int gr_annotations_add_photo(const gr_annotations *annotations, size_t index, gr_sample *sample,
                             gr_error *err)
{
    const char *path = annotations->pages[index].path;
    cJSON *trees[2] = {0};
    gr_bytes photo = {0};
    int rc = read_members(trees, path, (const char *const[]){"imageData", "imagePath", NULL}, err);
    const char *data = cJSON_GetStringValue(trees[0]), *name = cJSON_GetStringValue(trees[1]);
    if (rc == 0)
        rc = data && *data ? from_base64(&photo, data, err)
             : name        ? read_photo(&photo, path, name, err)
                           : gr_fail(err, "it has no imageData or imagePath");
    cJSON_Delete(trees[0]);
    cJSON_Delete(trees[1]);
    const char *suffix = !photo.size             ? "image.png"
                         : photo.data[0] == 0xff ? "image.jpg"
                         : photo.data[0] == 'B'  ? "image.bmp"
                                                 : "image.png";
    gr_layer *layer =
        rc < 0 ? NULL
               : gr_sample_add(sample, suffix, gr_format(err, "the photo of '%s'", path), err);
    if (layer) {
        layer->bytes = photo;
        return 0;
    }
    gr_bytes_free(&photo);
    return gr_wrap(err, "cannot read the photo of '%s'", path);
}
