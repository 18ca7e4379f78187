/* The surfaces that an object's description is built from. */
#ifndef GRABAR_RENDER_SHAPE_H
#define GRABAR_RENDER_SHAPE_H

#include <grabar/render.h>

enum { MAX_SHAPE_POINTS = 64 };

/* An outline of (radius, z) turned about the z axis. It runs from back to front along the outside.
 * Pulling the four quarters apart by `stretch` makes a box. */
typedef struct {
    gr_vec2 outline[MAX_SHAPE_POINTS];
    int count;
    gr_vec2 stretch;
    bool half_turn; /* only the side of positive y */
    int steps;      /* in a quarter turn, up to 16; or 0 for as many as look round from close by */
} turned_shape;

/* `corner` is the radius of the edges that run along z, and `bevel` that of the others. */
turned_shape gr_shape_box(gr_vec3 size, float corner, float bevel);
/* Adds the shape's surface, with the colour, gloss and texture of `paint`. The texture spans the
 * shape as it is seen from the front. */
int gr_shape_add(gr_mesh *mesh, const turned_shape *shape, gr_vertex paint, gr_error *err);

#endif
