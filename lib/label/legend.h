/* The labels of an annotation set, and what each one means. */
#ifndef GRABAR_LABEL_LEGEND_H
#define GRABAR_LABEL_LEGEND_H

#include "shapes.h"

#include <grabar/label.h>

#include <stdatomic.h>

enum { GR_MAX_LABELS = 10000, GR_IGNORED_CLASS = 255 };

/* The bits of a canvas for a hand and an object. A canvas of classes holds their ids. */
enum { GR_DRAWN_HAND = 1, GR_DRAWN_FRONT = 2, GR_DRAWN_OBJECT = 4 };

/* A meaning is a class id, or a row of the table of roles, or one of these. */
enum { GR_LEFT_OUT = -1, GR_UNNAMED = -2 };

typedef struct {
    char *name;
    int64_t number; /* the file's own for it, or -1 */
    bool used;      /* by some shape */
    int meaning;
    atomic_bool left_out; /* a shape of it was */
} gr_label;

typedef struct {
    gr_label *items;
    size_t count, capacity;
} gr_labels;

typedef struct {
    bool classes;
    gr_labels found;   /* in the annotations */
    gr_labels given;   /* by --labels */
    gr_labels listed;  /* by --class-names */
    uint8_t uncovered; /* the value of pixels under no shape */
} gr_legend;

/* Free the legend even after a failure. */
int gr_legend_init(gr_legend *legend, const gr_annotation_options *options, gr_error *err);
void gr_legend_free(gr_legend *legend);
/* The index of a label, which is added if it is new; or -1. */
int gr_labels_add(gr_labels *labels, const char *name, gr_error *err);
/* The index, or -1. Letter case counts only between two labels that differ in nothing else. */
int gr_labels_find(const gr_labels *labels, const char *name);
/* Gives every label that was found its meaning. */
int gr_legend_settle(gr_legend *legend, gr_error *err);
gr_pen gr_legend_pen(const gr_legend *legend, int meaning, gr_image *canvas);
/* The names of the labels that were left out, or else of those in use. */
void gr_labels_list(const gr_labels *labels, bool left_out, char *out, size_t size);

#endif
