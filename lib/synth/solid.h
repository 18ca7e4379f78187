/* An object to grasp: its signed distance, its mesh and the ways to hold it. */
#ifndef GRABAR_SYNTH_SOLID_H
#define GRABAR_SYNTH_SOLID_H

#include <grabar/render.h>

enum { MAX_OUTLINE = 12, MAX_PARTS = 12 };

typedef struct {
    gr_vec3 color;
    float gloss;
    bool printed; /* shows the sample's pattern */
} solid_paint;

typedef struct {
    float radius, y;
} outline_point;

/* An outline turned about the y axis. It runs anticlockwise, from the axis back to the axis or in a
 * closed loop. Pulling the four quarters apart by `half_x` and `half_z` makes boxes and slabs. */
typedef struct {
    gr_pose pose;
    outline_point outline[MAX_OUTLINE];
    int count;
    float half_x, half_z;
    bool half_turn; /* only the side of positive x */
    solid_paint paint;
    gr_vec3 box_centre, box_half; /* bounds, in the part's own frame */
} solid_part;

typedef enum { GRIP_POWER, GRIP_HANDLE, GRIP_TRIGGER, GRIP_FLAT, GRIP_PINCH } grip_kind;

/* In the object's frame. `up` leaves the grip on the thumb's side. `facing` points along the
 * fingers in a power, handle or trigger grip, and away from the palm in a flat grip or a pinch. */
typedef struct {
    grip_kind kind;
    gr_vec3 centre, up, facing;
    float spin;      /* how far the object may turn about `up` */
    float slide;     /* how far the hand may move along it */
    gr_vec3 trigger; /* where the index finger goes, in a trigger grip */
} solid_grip;

/* Either parts, or a user's mesh as a grid. */
typedef struct {
    solid_part parts[MAX_PARTS];
    int part_count;
    const gr_distance_grid *grid;
    solid_grip grip;
} solid;

float gr_solid_distance(const solid *object, gr_vec3 point);
/* Replaces `mesh` with the parts' surfaces. */
int gr_solid_mesh(gr_mesh *mesh, const solid *object, gr_error *err);

/* Each adds a part. */
void gr_solid_lathe(solid *object, gr_pose pose, const outline_point *outline, int count,
                    solid_paint paint);
void gr_solid_rod(solid *object, gr_vec3 from, gr_vec3 to, float radius, solid_paint paint);
/* `corner` is the radius of the four edges that run along y. */
void gr_solid_box(solid *object, gr_pose pose, gr_vec3 half, float corner, solid_paint paint);
/* About the pose's y axis. */
void gr_solid_ring(solid *object, gr_pose pose, float radius, float thickness, bool half_turn,
                   solid_paint paint);

/* Procedural objects. */
typedef struct {
    const char *name;
    void (*build)(solid *object, gr_rng *rng);
    bool held_out;
} solid_family;

/* NULL past the last. */
const solid_family *gr_solid_family(int index);

#endif
