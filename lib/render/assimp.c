#include "assimp.h"

#include <dlfcn.h>

#define FIND(library, name) ((__typeof__(name) *)dlsym(library, #name))

int gr_assimp_open(assimp_calls *out, gr_error *err)
{
    void *library = dlopen(GR_ASSIMP, RTLD_LAZY);
    if (!library)
        return gr_fail(err, "reading a mesh needs assimp: %s", dlerror());
    *out = (assimp_calls){FIND(library, aiImportFileEx), FIND(library, aiGetErrorString),
                          FIND(library, aiReleaseImport), FIND(library, aiGetMaterialTexture),
                          FIND(library, aiGetMaterialColor)};
    return 0;
}
