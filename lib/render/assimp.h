/* assimp, loaded on demand: linking it would add 55 ms to the start of runs that read no mesh. */
#ifndef GRABAR_RENDER_ASSIMP_H
#define GRABAR_RENDER_ASSIMP_H

#include <grabar/base.h>

#include <assimp/cimport.h>
#include <assimp/material.h>

typedef struct {
    __typeof__(aiImportFileEx) *import;
    __typeof__(aiGetErrorString) *error;
    __typeof__(aiReleaseImport) *release;
    __typeof__(aiGetMaterialTexture) *material_texture;
    __typeof__(aiGetMaterialColor) *material_color;
} assimp_calls;

/* The library then stays loaded. */
int gr_assimp_open(assimp_calls *out, gr_error *err);

#endif
