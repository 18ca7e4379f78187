/* Finding the data that grabar ships with or takes from the system. */
#ifndef GRABAR_ASSETS_H
#define GRABAR_ASSETS_H

#include <grabar/base.h>

/* A path such as "share/grabar", made absolute. It starts one folder above libgrabar.so, or above
 * the program if that has the library built in. */
int gr_installed_path(char *out, size_t room, const char *relative, gr_error *err);

/* The file of a built-in model (share/grabar/NAME.safetensors), or `name` itself when it is the
 * path of a file. The error lists the built-in models. Release the result with free(). */
char *gr_model_path(const char *name, gr_error *err);
/* Their names, as in "hand, scene". */
int gr_built_in_models(char *list, size_t room, gr_error *err);

typedef struct {
    const char *name, *text;
} gr_built_in;

/* The descriptions of the built-in objects, ending with {0}; and one of them, or NULL. */
const gr_built_in *gr_built_in_objects(void);
const gr_built_in *gr_find_object(const char *name);

/* The TrueType font for text in pictures: $GRABAR_FONT, or DejaVu Sans. */
const char *gr_font_path(gr_error *err);

#endif
