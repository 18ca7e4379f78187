/* The parts of a path, and the order of names. */
#ifndef GRABAR_BASE_PATH_H
#define GRABAR_BASE_PATH_H

#include <grabar/base.h>

const char *gr_base_name(const char *path);
/* The length of the name without its last extension, and without all of them. */
size_t gr_stem_length(const char *name);
size_t gr_first_dot_length(const char *name);
/* 0 unless one path ends with the whole of the other; more the longer that is; most if equal. */
size_t gr_path_agreement(const char *a, const char *b);
/* The last run of digits, or -1. */
int64_t gr_last_number(const char *key);

/* Like strcmp, with runs of digits compared as numbers. */
int gr_natural_compare(const char *a, const char *b);

#endif
