/* How assimp reads files: within the size limit, and past a byte order mark, which would make it
 * lose an OBJ's first line. */
#ifndef GRABAR_RENDER_PROP_FILES_H
#define GRABAR_RENDER_PROP_FILES_H

#include <grabar/base.h>

#include <assimp/cfileio.h>

/* `err` gets the reason when a file cannot be opened. */
struct aiFileIO gr_prop_files(gr_error *err);

#endif
