/* Joining meshes, and making a coarse one fit to be lit at its vertices. */
#ifndef GRABAR_RENDER_MESH_H
#define GRABAR_RENDER_MESH_H

#include <grabar/render.h>

/* Adds a piece, moved by a pose with orthonormal axes, which may mirror it. */
int gr_mesh_add(gr_mesh *mesh, const gr_mesh *piece, const gr_pose *pose, gr_error *err);
/* Its last step, for a piece whose vertices have been put after the mesh's own. */
void gr_mesh_take_faces(gr_mesh *mesh, const gr_mesh *piece, const gr_pose *pose);

/* Makes equal vertices one, and drops those of no triangle. The rest keep their order. */
int gr_mesh_weld(gr_mesh *mesh, gr_error *err);

/* Turns the mesh outside out, and gives the vertices at each place one normal. `inside` is a point
 * about which the surface is nearly closed. */
int gr_mesh_smooth_normals(gr_mesh *mesh, gr_vec3 inside, gr_error *err);
/* Cuts each triangle into four, which bulge as the normals say (Boubekeur and Alexa, 2008). */
int gr_mesh_subdivide(gr_mesh *mesh, gr_error *err);

#endif
