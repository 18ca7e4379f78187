/* CVAT's XML 1.1: <image>s with shapes, or <track>s with a shape for each frame of a video. */
#ifndef GRABAR_PARSE_CVAT_H
#define GRABAR_PARSE_CVAT_H

#include <grabar/parse.h>

typedef enum { GR_CVAT_POLYGON, GR_CVAT_BOX, GR_CVAT_ELLIPSE, GR_CVAT_MASK } gr_cvat_kind;

typedef struct {
    gr_cvat_kind kind;
    size_t page; /* counting the calls of `page` from 0 */
    int label, layer;
    int track; /* -1 in an image */
    /* A polygon's points; a box's corners or an ellipse's centre and radii, and then its rotation;
     * a mask's left, top, width and height, and then its runs. */
    const double *numbers;
    size_t count;
} gr_cvat_shape;

/* Each gives -1 to stop. */
typedef struct {
    void *context;
    /* Gives the caller's index for a label. Those of <meta> come first, in their order. */
    int (*label)(void *context, const char *name, gr_error *err);
    /* An image, or with no name the next frame of the video. An unknown size is 0. */
    int (*page)(void *context, const char *name, int width, int height, gr_error *err);
    int (*shape)(void *context, const gr_cvat_shape *shape, gr_error *err);
} gr_cvat_handler;

int gr_cvat_walk(const void *data, size_t size, const gr_cvat_handler *handler, gr_error *err);

enum { GR_CVAT_OUTLINE = 360 };

/* The points around a box or an ellipse; returns their count. */
size_t gr_cvat_outline(double xy[2 * GR_CVAT_OUTLINE], gr_cvat_kind kind, const double *numbers);

#endif
