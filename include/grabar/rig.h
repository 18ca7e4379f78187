/* A glTF mesh that is bound to named joints. */
#ifndef GRABAR_RIG_H
#define GRABAR_RIG_H

#include <grabar/render.h>

enum { GR_MAX_RIG_JOINTS = 32, GR_MAX_RIG_TRIANGLES = 500000 };

/* As the file's scene shows it, in the file's own units. */
typedef struct {
    gr_prop prop;                        /* the rigged meshes, without normals */
    gr_pose joints[GR_MAX_RIG_JOINTS];   /* with axes of unit length, perhaps mirrored */
    float (*weights)[GR_MAX_RIG_JOINTS]; /* for each vertex, with a sum of 1 */
} gr_rig;

/* Each of the `count` names, in lower case with hyphens, must be that of one node. The file may use
 * capitals, other separators and a prefix. The weights of any other joint go to its nearest named
 * ancestor, or else to the first name. Leaves *out empty on failure. */
int gr_rig_load(gr_rig *out, const char *path, const char *const *names, int count, gr_error *err);
void gr_rig_free(gr_rig *rig);

#endif
