#include "look.h"
#include "solid.h"

#include <grabar/family.h>

#include <stdlib.h>
#include <strings.h>

enum { PRINT_SIDE = 256, PRINT_SHAPES = 14 };

int gr_family_find(const char *name)
{
    const solid_family *family;
    for (int i = 0; (family = gr_solid_family(i)); i++)
        if (!strcasecmp(family->name, name))
            return i;
    return -1;
}

static int draw_print(gr_prop *prop, gr_rng *rng, gr_error *err)
{
    if (!(prop->textures = gr_alloc(1, sizeof *prop->textures, err)))
        return -1;
    prop->texture_count = 1;
    pattern_set *patterns = gr_alloc(1, sizeof *patterns, err);
    int status = patterns ? gr_image_new(prop->textures, PRINT_SIDE, PRINT_SIDE, 3, err) : -1;
    if (status == 0) {
        gr_patterns_make(patterns);
        status = GR_BEST(gr_draw_clutter)(prop->textures, patterns,
                                          &(clutter_plan){.shapes = PRINT_SHAPES}, rng, err);
    }
    free(patterns);
    return status;
}

int gr_family_prop(gr_prop *out, int family, uint64_t seed, float size, gr_error *err)
{
    *out = (gr_prop){0};
    gr_rng rng = gr_rng_make(seed, 0);
    solid object = {0};
    gr_solid_family(family)->build(&object, &rng);
    if (gr_solid_mesh(&out->mesh, &object, err) < 0 || draw_print(out, &rng, err) < 0) {
        gr_prop_free(out);
        return -1;
    }
    gr_mesh_centre(&out->mesh, size > 0 ? size / gr_mesh_length(&out->mesh) : 1);
    return 0;
}
