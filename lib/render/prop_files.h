/* Reading the files of a mesh or a description, and those that it names. */
#ifndef GRABAR_RENDER_PROP_FILES_H
#define GRABAR_RENDER_PROP_FILES_H

#include <grabar/image.h>

#include <assimp/cfileio.h>

/* How assimp reads: within the size limit, and past a byte order mark, which would make it lose an
 * OBJ's first line. `err` gets the reason when a file cannot be opened. */
struct aiFileIO gr_prop_files(gr_error *err);

/* The path of `name`, as the file at `path` means it. Release the result with free(). */
char *gr_path_beside(const char *path, const char *name, gr_error *err);
/* The picture there, as RGB. */
int gr_texture_beside(gr_image *out, const char *path, const char *name, gr_error *err);

#endif
