/* The frame of a COCO dataset: its images, its categories, and the ids that link annotations to
 * them. What an annotation holds is the caller's. */
#ifndef GRABAR_PARSE_COCO_H
#define GRABAR_PARSE_COCO_H

#include <grabar/parse.h>

/* Ids are numbers, but some tools write them as strings. Either kind is compared as text. */
typedef struct {
    const char *text; /* in the document */
    size_t length;
} gr_coco_id;

gr_coco_id gr_coco_id_of(gr_json value);
/* -1 unless it is a whole number. */
int64_t gr_coco_id_number(gr_coco_id id);

/* `image` and `category` give the caller's index for theirs; each gives -1 to stop. */
typedef struct {
    void *context;
    /* A missing name is NULL, and a missing size 0. */
    int (*image)(void *context, gr_coco_id id, const char *name, int width, int height,
                 gr_error *err);
    int (*category)(void *context, gr_coco_id id, const char *name, gr_error *err);
    int (*annotation)(void *context, gr_json annotation, int image, int category, gr_error *err);
} gr_coco_handler;

/* `lists` are the images, the categories and the annotations. */
int gr_coco_walk(const gr_json lists[3], const gr_coco_handler *handler, gr_error *err);
/* For a bare list of results: each id that they use comes once, with no name. */
int gr_coco_walk_results(gr_json results, const gr_coco_handler *handler, gr_error *err);

/* A walk over the `counts` of an RLE, packed or not: runs outside and inside in turn, by columns.
 */
typedef struct {
    const char *packed;
    const cJSON *next;
    size_t count;
    double run, before; /* the current one, and the last */
} gr_coco_runs;

gr_coco_runs gr_coco_runs_of(const cJSON *counts);
/* Gives 1, 0 at the end, or -1. */
int gr_coco_next_run(gr_coco_runs *walk, gr_error *err);
/* The corners of the box around a `segmentation`, and the pixels of an RLE; NaN for polygons. */
int gr_coco_mask_extent(double corners[4], double *area, const cJSON *mask, gr_error *err);

#endif
