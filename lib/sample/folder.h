/* What a folder that is being written holds, and how its samples are replaced. */
#ifndef GRABAR_SAMPLE_FOLDER_H
#define GRABAR_SAMPLE_FOLDER_H

#include "index.h"
#include "names.h"

#define GR_UNSAVED ".unsaved" /* the journal of a save by the editor */

enum { GR_MAX_PATH = 2 * GR_MAX_NAME };

char *gr_within(char out[GR_MAX_PATH], const char *folder, const char *name);
/* With its slash, or empty. */
char *gr_parent_of(char out[GR_MAX_PATH], const char *path);

/* A missing one is no error. */
int gr_remove_file(const char *path, gr_error *err);
int gr_remove_tree(const char *path, gr_error *err);

/* These list and group the files of the samples in a folder, and in it and its clips. Plain
 * pictures and the like are not among them. Free the index even after a failure. */
int gr_folder_samples(gr_index *files, const char *folder, gr_error *err);
int gr_folder_held(gr_index *held, const char *folder, gr_error *err);
bool gr_holds_clip(const char *folder);
/* Whether it holds that sample's JSON. */
bool gr_folder_holds(const char *folder, const char *key);

/* The files of a sample while it is written. Its JSON is written first, under a hidden name that
 * tells readers to pass over the layers, and is renamed last. */
typedef struct {
    char json[GR_MAX_PATH], hidden_json[GR_MAX_PATH];
    char hidden_layer[GR_MAX_PATH]; /* each in turn */
} gr_pending;

int gr_pending_name(gr_pending *pending, const char *folder, const char *key, gr_error *err);
/* Removes what there is of that sample, if it was begun and not finished. */
int gr_pending_remove(const char *folder, const char *key, gr_error *err);

/* New samples gather in `staging`, a hidden folder inside `folder`. This puts them in the place of
 * those with their keys, and with `all`, of every sample. */
int gr_replace_samples(const char *folder, const char *staging, bool all, gr_error *err);
/* Completes each such replacement that was interrupted. */
int gr_finish_replacements(const char *folder, gr_error *err);
/* Lists the staging folders in `folder`, and their journals. */
int gr_list_replacements(gr_index *names, const char *folder, gr_error *err);

#endif
