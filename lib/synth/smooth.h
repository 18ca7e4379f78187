/* Making a coarse mesh fit to be lit at its vertices. */
#ifndef GRABAR_SYNTH_SMOOTH_H
#define GRABAR_SYNTH_SMOOTH_H

#include <grabar/render.h>

/* Turns the mesh outside out, and gives the vertices at each place one normal. `inside` is a point
 * about which the surface is nearly closed. */
int gr_mesh_smooth_normals(gr_mesh *mesh, gr_vec3 inside, gr_error *err);
/* Cuts each triangle into four, which bulge as the normals say (Boubekeur and Alexa, 2008). */
int gr_mesh_subdivide(gr_mesh *mesh, gr_error *err);

#endif
