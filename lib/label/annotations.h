/* The inside of an annotation set. Opening one lists its pictures and labels; the shapes are read
 * when a sample asks for them. */
#ifndef GRABAR_LABEL_ANNOTATIONS_H
#define GRABAR_LABEL_ANNOTATIONS_H

#include "legend.h"

#include <grabar/parse.h>

#define GR_MAX_ANNOTATION_BYTES ((size_t)1 << 34)

/* What is drawn on one picture. */
typedef struct {
    char *key;  /* from the picture's name; NULL if it has only a number */
    char *path; /* of its own file, in a format with one for each picture */
    int64_t number;
    int width, height; /* 0 if they are not given */
    size_t first, count;
    atomic_bool used;
} gr_page;

/* A shape, in a format with one file for all pictures. */
typedef struct {
    size_t page, order;
    int label, layer; /* higher layers are drawn later */
    int kind;
    size_t start, size; /* in `file` or in `numbers` */
} gr_mark;

typedef struct {
    gr_annotations *set;
    gr_image canvas;
    cJSON *classes; /* the ids of the labels drawn so far */
} gr_drawing;

typedef struct {
    const char *name; /* the `source` of its labels */
    int (*draw)(gr_drawing *drawing, const gr_page *page, gr_error *err);
} gr_annotation_format;

struct gr_annotations {
    gr_annotation_options options;
    const gr_annotation_format *format;
    gr_legend legend;
    gr_page *pages;
    size_t page_count, page_capacity;
    gr_mark *marks;
    size_t mark_count, mark_capacity;
    char *path; /* of the one file, or of the folder */
    gr_mapping file;
    gr_numbers numbers;
    /* How a page without a key finds its sample. */
    enum { GR_BY_KEY, GR_BY_FRAME, GR_BY_NUMBER_IN_KEY } pairing;
    gr_page **sorted;
};

/* `name` is the picture's or the page's own file, or NULL. The result lasts until the next call. */
gr_page *gr_add_page(gr_annotations *set, const char *name, gr_error *err);
/* Fills in its order, and notes that its label is used. */
int gr_add_mark(gr_annotations *set, gr_mark mark, gr_error *err);
/* Gives 1 and the pen for a shape with this label, 0 if the shape is left out, or -1. */
int gr_drawing_pen(gr_pen *pen, gr_drawing *drawing, int label, gr_error *err);
/* Fails unless a page of this size, where 0 is unknown, fits the canvas. */
int gr_drawing_check_size(const gr_drawing *drawing, int width, int height, gr_error *err);

/* Each adds a file's pages and sets the format. The first gives 0 if the JSON is of another kind,
 * and else 1 or -1. `name` is the file's path within the set. */
int gr_labelme_add(gr_annotations *set, const char *path, const char *name, gr_json json,
                   gr_error *err);
int gr_coco_read(gr_annotations *set, gr_json json, gr_error *err);
int gr_cvat_read(gr_annotations *set, gr_error *err);
int gr_painted_add(gr_annotations *set, const char *path, const char *name, gr_error *err);

/* Gives 1 and a new canvas, 0 if no page is the sample's, or -1. */
int gr_annotations_draw(gr_drawing *drawing, gr_sample *sample, gr_error *err);

#endif
