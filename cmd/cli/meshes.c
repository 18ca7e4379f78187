#include "meshes.h"

#include <grabar/path.h>

#include <stdlib.h>

int gr_load_meshes(gr_mesh_options *options, gr_error *err)
{
    options->items = gr_alloc((size_t)options->paths.count + 1, sizeof *options->items, err);
    for (; options->items && options->count < options->paths.count; options->count++) {
        gr_synth_mesh *mesh = &options->items[options->count];
        const char *path = options->paths.items[options->count];
        /* Scans are often all called textured.obj. */
        mesh->name = gr_shared_path(path, options->paths.items, options->paths.count);
        if (gr_prop_load(&mesh->prop, path, options->size, err) < 0)
            return -1;
    }
    return options->items ? 0 : -1;
}

void gr_free_meshes(gr_mesh_options *options)
{
    while (options->count)
        gr_prop_free(&options->items[--options->count].prop);
    free(options->items);
    options->items = NULL;
}
