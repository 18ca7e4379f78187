#include "assimp.h"

#include "base/symbol.h"

int gr_assimp_open(assimp_calls *out, gr_error *err)
{
    void *library = dlopen(GR_ASSIMP, RTLD_LAZY);
    if (!library)
        return gr_fail(err, "reading a mesh needs assimp: %s", dlerror());
    *out = (assimp_calls){GR_SYMBOL(library, aiImportFileEx), GR_SYMBOL(library, aiGetErrorString),
                          GR_SYMBOL(library, aiReleaseImport),
                          GR_SYMBOL(library, aiGetMaterialTexture),
                          GR_SYMBOL(library, aiGetMaterialColor)};
    return 0;
}
