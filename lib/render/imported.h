/* A file that assimp has read, for the loaders of props and rigs. */
#ifndef GRABAR_RENDER_IMPORTED_H
#define GRABAR_RENDER_IMPORTED_H

#include "assimp.h"

#include <grabar/render.h>

#include <assimp/postprocess.h>
#include <assimp/scene.h>

typedef struct {
    assimp_calls calls;
    const struct aiScene *scene;
    const char *path;
} imported;

typedef struct {
    gr_vec3 color;
    int texture;
    unsigned coordinates; /* which of a mesh's sets the texture uses */
} prop_material;

bool gr_is_gltf(const char *path);
/* `steps` are assimp's, besides validating and triangulating. Release the scene after success. */
int gr_import(imported *in, const char *path, unsigned steps, gr_error *err);
/* Adds the material's texture, if it has one, for which the prop must have room. */
int gr_import_material(prop_material *out, gr_prop *prop, const imported *in, unsigned index,
                       gr_error *err);
int gr_import_part(gr_mesh *mesh, const imported *in, const struct aiMesh *part,
                   prop_material material, gr_error *err);

#endif
