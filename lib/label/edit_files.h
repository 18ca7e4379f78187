/* A sample of a folder, whose label files are changed where they lie. */
#ifndef GRABAR_LABEL_EDIT_FILES_H
#define GRABAR_LABEL_EDIT_FILES_H

#include <grabar/label_edit.h>
#include <grabar/lock.h>

/* With the label files that are on the disk now, which the dataset may not know of. Fails if a file
 * of it leads out of `root`, a real path. */
gr_sample *gr_edit_load(const gr_dataset *dataset, size_t index, const char *root,
                        char revision[GR_REVISION_BYTES], gr_error *err);
/* The file that a layer was read from, or NULL. Release it with free(). */
char *gr_edit_path(const gr_sample *sample, const char *layer);
/* Writes a layer that was set, or with "json" the JSON, under a hidden name. `old` is its
 * gr_edit_path() from before. */
int gr_edit_stage(gr_atomic *out, gr_sample *sample, const char *layer, const char *old,
                  gr_error *err);
/* Puts those that were staged in the places of `old`, all or none. Discard them afterwards. */
int gr_edit_commit(const gr_sample *sample, gr_atomic *files, char *const *old, size_t count,
                   gr_error *err);
/* Finishes an interrupted commit in the sample's folder. Gives 1 if there was one, 0 or -1. */
int gr_edit_finish(const gr_sample *sample, gr_error *err);
/* Both need this lock, which the editors of one folder share. */
int gr_edit_lock(gr_locks *editors, const char *root, gr_error *err);
void gr_edit_revision(char out[GR_REVISION_BYTES], const gr_sample *sample);

#endif
