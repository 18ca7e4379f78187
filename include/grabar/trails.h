/* Detections in a panorama: where each box lies, and how each object moves once the camera's motion
 * is removed. */
#ifndef GRABAR_TRAILS_H
#define GRABAR_TRAILS_H

#include <grabar/detect.h>
#include <grabar/geom.h>

/* From the frames of a study to a panorama. Both sides use the points of image.h. */
typedef struct {
    /* False if the frame is not in the panorama, or the point shows nowhere. */
    bool (*point)(const void *context, size_t frame, double x, double y, gr_vec2 *out);
    const void *context;
    float period; /* the width of a panorama that closes a circle, or 0 */
} gr_placement;

typedef struct {
    size_t frame;
    const gr_box *box; /* the study's */
    /* Clockwise from the top left. In a closed circle they stay beside the centre, and so may lie
     * past the panorama's sides. */
    gr_vec2 corners[4], centre;
    int32_t trail;
    int32_t previous; /* the mark before it in its trail, or -1 */
    gr_vec2 step;     /* from that mark's centre, by the shorter way round */
    float distance;   /* its length */
} gr_trail_mark;

typedef struct {
    int32_t label, count;
    int32_t first, last; /* marks */
    float length;        /* the sum of its steps */
    float shift;         /* straight from its first mark to its last */
} gr_trail;

/* {0} is empty. */
typedef struct {
    gr_trail_mark *marks; /* by frame, then as the frame's boxes */
    size_t mark_count, mark_capacity;
    gr_trail *trails;
    size_t trail_count, trail_capacity;
} gr_trails;

/* Each output of the detector is placed once, by the nearest of its frames that is in the panorama.
 * Each box continues the nearest free trail of its label, or starts one. This is quick: call it
 * again when `min_score` changes; -INFINITY keeps all. Free the trails even after a failure. */
int gr_trails_new(gr_trails *out, const gr_study *study, const gr_box_series *series,
                  const gr_placement *placement, double min_score, gr_error *err);
void gr_trails_free(gr_trails *trails);
/* {"labels", "boxes", "trails"}, as grabar-pano(1) describes them; NULL when out of memory. */
cJSON *gr_trails_json(const gr_trails *trails, const gr_study *study);

#endif
