/* Filling shapes on a picture of labels. Annotation tools disagree about the pixels along an
 * outline, so each tool's shapes follow its own rule. Everything is clipped to the canvas. */
#ifndef GRABAR_LABEL_SHAPES_H
#define GRABAR_LABEL_SHAPES_H

#include <grabar/image.h>

#include <cjson/cJSON.h>

enum { GR_MAX_SHAPE_POINTS = 100000, GR_MAX_COORDINATE = 1000000 };

/* A pixel that it touches becomes (pixel & keep) | set. */
typedef struct {
    gr_image *canvas;
    uint8_t keep, set;
} gr_pen;

static inline void gr_pen_touch(const gr_pen *pen, uint8_t *pixel)
{
    *pixel = (*pixel & pen->keep) | pen->set;
}

/* A list of numbers; {0} is empty. Release `values` with free(). */
typedef struct {
    double *values;
    size_t count, capacity;
} gr_numbers;

int gr_numbers_add(gr_numbers *numbers, double value, gr_error *err);
/* Adds those of a JSON array, and of the arrays in it. */
int gr_numbers_from_json(gr_numbers *numbers, const cJSON *array, gr_error *err);
/* Fails unless they are at least `least` pairs of x and y, within the limits. What follows takes
 * only points that have passed. */
int gr_points_check(const double *xy, size_t count, size_t least, gr_error *err);

/* LabelMe's rule, which is Pillow's: coordinates lose their fractions and name whole pixels, and
 * the outline belongs to the shape. */
void gr_fill_box(const gr_pen *pen, int left, int top, int right, int bottom);
void gr_fill_circle(const gr_pen *pen, double x, double y, double radius);
int gr_fill_stroke(const gr_pen *pen, const double from[2], const double to[2], int width,
                   gr_error *err);
int gr_fill_outlined_polygon(const gr_pen *pen, const double *xy, size_t points, gr_error *err);

/* COCO's rule: the pixels whose centres lie inside, with the outline traced in fifths of a pixel.
 */
int gr_fill_coco_polygon(const gr_pen *pen, const double *xy, size_t points, gr_error *err);

/* Runs of pixels, outside and inside in turn, which must fill `box` exactly. */
typedef enum { GR_BY_ROWS, GR_BY_COLUMNS } gr_run_order;
int gr_fill_runs(const gr_pen *pen, gr_rect box, gr_run_order order, const double *runs,
                 size_t count, gr_error *err);

#endif
