/* What the hand covers of the object, on a grid of about a millimetre and a half. */
#ifndef GRABAR_AR_CONTACT_H
#define GRABAR_AR_CONTACT_H

#include <grabar/ar.h>

typedef struct {
    const gr_camera *camera;
    gr_pose pose;
    const gr_image *object, *hand, *occlusion;
    const gr_map *depth; /* the object's */
} contact_view;

typedef struct {
    uint8_t kind;
    int32_t steps; /* through the hand in front, from where it crosses the object's outline */
    int32_t reach; /* the most steps that the hand goes on to from here */
    bool is_core;  /* well within the hand in front */
} contact_cell;

/* {0} is empty. Lengths are metres at the object's distance. */
typedef struct {
    contact_view view;
    float object_area, front_area, behind_area;
    float finger_area;      /* of the front's core */
    float hand_area;        /* of all the hand that is within its own length of the overlap */
    gr_vec3 overlap_centre; /* across the picture; z is 0 */
    /* Private. */
    int left, top, columns, rows, side; /* in pixels, and a cell's side */
    int speck;                          /* in cells */
    float cell_size;
    contact_cell *cells;
    int32_t *queue;
    size_t cell_capacity, queue_capacity;
} contact_map;

/* The view's pictures are borrowed until the next call. */
int gr_contact_measure(contact_map *map, const contact_view *view, gr_error *err);
void gr_contact_free(contact_map *map);
/* The share that fingertips cover of a disc about a point of the object. It is 0 where the object
 * hides the point, and for a finger that only crosses it on its way to somewhere else. */
float gr_contact_touch(const contact_map *map, gr_vec3 point, float radius);

#endif
