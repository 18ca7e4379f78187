/* A picture's file, in the format that its name asks for. */
#ifndef GRABAR_ENCODE_H
#define GRABAR_ENCODE_H

#include <grabar/image.h>

/* Whether the name is that of a PNG or a JPEG. */
bool gr_can_encode(const char *name);
/* A JPEG for .jpg or .jpeg, and else a PNG. Free it. */
void *gr_encode_for(const gr_image *image, const char *name, size_t *size, gr_error *err);

#endif
