/* The descriptions in objects/, which the Makefile turns into strings. */
#include <grabar/assets.h>

#include <strings.h>

const gr_built_in *gr_built_in_objects(void)
{
    static const gr_built_in objects[] = {
#include "objects.inc"
        {0},
    };
    return objects;
}

const gr_built_in *gr_find_object(const char *name)
{
    for (const gr_built_in *object = gr_built_in_objects(); object->name; object++)
        if (!strcasecmp(object->name, name))
            return object;
    return NULL;
}
