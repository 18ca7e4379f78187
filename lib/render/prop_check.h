/* assimp trusts a file's counts and structure: it takes gigabytes, hangs or crashes on some small
 * files. These refuse them first. Messages give the cause; the caller adds the file's name. */
#ifndef GRABAR_RENDER_PROP_CHECK_H
#define GRABAR_RENDER_PROP_CHECK_H

#include <grabar/file.h>

int gr_check_ply(const gr_mapping *file, gr_error *err);
int gr_check_gltf(const gr_mapping *file, gr_error *err);

#endif
