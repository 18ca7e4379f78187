/* Where a command that makes a picture and a report for each clip puts them. */
#ifndef GRABAR_CLI_RESULTS_H
#define GRABAR_CLI_RESULTS_H

#include "cli.h"

#include <limits.h>

typedef struct {
    const char *name; /* a file, a folder, "-" for standard output, or NULL for none */
    const char *extension;
    bool is_folder;
    char path[PATH_MAX]; /* the file of the current clip, or "" */
} gr_result;

/* It is a folder if it is one already, ends in a slash, or has no dot and `likely_folder` is set.
 */
gr_result gr_result_make(const char *name, const char *extension, bool likely_folder);
bool gr_result_is_stdout(const gr_result *result);
/* Whether both name one file, which need not exist yet. */
bool gr_same_output(const char *a, const char *b);
bool gr_results_collide(const gr_result *a, const gr_result *b);
/* Sets `path`. */
int gr_result_aim(gr_result *result, const char *clip, gr_error *err);
/* Fails if it could not be written; call it before the work. */
int gr_result_check(const gr_result *result, gr_error *err);
/* gr_set_outdated for every file of its kind, if it is a folder. Writing a file also clears that.
 */
int gr_result_outdate(const gr_result *result, bool outdated, gr_error *err);
/* Whether the file of the current clip is there, and not outdated. */
bool gr_result_is_done(const gr_result *result);
/* A JPEG or a PNG, by the name. */
int gr_result_write_picture(const gr_result *result, const gr_image *picture, gr_error *err);
/* On standard output it takes one line. */
int gr_result_write_json(const gr_result *result, const cJSON *json, gr_error *err);

#endif
