/* Users' paths in files that get shared. */
#ifndef GRABAR_PATH_H
#define GRABAR_PATH_H

/* The end of `path` that a sample may hold. That is all of a path below the current folder. Of any
 * other it is the file's name, with as many folders as tell it from the rest of `paths`. */
const char *gr_shared_path(const char *path, const char *const *paths, int count);

#endif
