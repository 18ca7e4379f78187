/* --mesh and --mesh-size, for the commands that put users' objects in a hand. */
#ifndef GRABAR_CLI_MESHES_H
#define GRABAR_CLI_MESHES_H

#include "cli.h"

#include <grabar/synth.h>

/* {0} before parsing. */
typedef struct {
    gr_strings paths;
    float size;
    gr_synth_mesh *items;
    int count;
} gr_mesh_options;

#define GR_MESH_OPTIONS(options)                                                                  \
    GR_LIST(0, "mesh", &(options)->paths, "hold this OBJ, STL, PLY or glTF mesh",                 \
            .value = "FILE"),                                                                     \
        GR_FLOAT(0, "mesh-size", &(options)->size, "each mesh's longest side", .value = "METRES", \
                 .min = 0.01, .max = 2)

/* Free the meshes even after a failure. */
int gr_load_meshes(gr_mesh_options *options, gr_error *err);
void gr_free_meshes(gr_mesh_options *options);

#endif
