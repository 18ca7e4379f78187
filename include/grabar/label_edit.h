/* Correcting the labels of a folder of samples in place: what lies behind grabar-label --edit. */
#ifndef GRABAR_LABEL_EDIT_H
#define GRABAR_LABEL_EDIT_H

#include <grabar/label.h>

enum { GR_MAX_EDIT_PIXELS = 1 << 25, GR_REVISION_BYTES = 17 };

/* The bits of a pixel that is being edited. The second counts only where hand and object meet. */
enum { GR_EDIT_HAND = 1, GR_EDIT_FRONT = 2 };

/* All of it is borrowed for the life of the editor. */
typedef struct {
    const char *folder;
    const gr_dataset *dataset; /* of that folder alone */
    gr_label_model *model;
    bool force;   /* labels from other sources may be changed */
    bool by_name; /* else the least certain come first, which runs the model on them all */
    int threads;
    gr_dataset_progress *progress;                    /* may be NULL */
    void (*skip)(void *context, const gr_error *why); /* if set, a bad sample is left out */
    void *context;
} gr_edit_options;

/* All but opening and freeing is safe from any thread. */
typedef struct gr_editor gr_editor;

/* Finishes the saves that a kill interrupted, without which the folder cannot be read. */
int gr_editor_recover(const char *folder, gr_error *err);
gr_editor *gr_editor_open(const gr_edit_options *options, gr_error *err);
void gr_editor_free(gr_editor *editor);

typedef enum {
    GR_EDIT_UNLABELLED,
    GR_EDIT_LABELLED, /* by another source, and `force` lets it be changed */
    GR_EDIT_SAVED,    /* by this editor or an earlier one */
    GR_EDIT_LOCKED,
} gr_edit_status;

typedef struct {
    const char *key;
    gr_edit_status status;
    float doubt; /* the share of its pixels that the model expects to be wrong; -1 if unknown */
} gr_edit_summary;

/* Samples are numbered in the order in which they should be looked at. */
size_t gr_editor_count(const gr_editor *editor);
gr_edit_summary gr_editor_summary(gr_editor *editor, size_t index);
const char *gr_editor_folder(const gr_editor *editor);

typedef struct {
    gr_sample *sample;
    const gr_image *frame, *object; /* the sample's; `object` may be NULL */
    gr_image marks;
    gr_image probability; /* that the hand is seen; may be empty */
    const char *start;    /* where the marks came from: "label", "pred" or "model" */
    bool locked, hand_locked;
    char revision[GR_REVISION_BYTES];
} gr_edit_sheet;

/* Free the sheet even after a failure. */
int gr_editor_read(gr_edit_sheet *out, gr_editor *editor, size_t index, gr_error *err);
void gr_edit_sheet_free(gr_edit_sheet *sheet);

/* Saves a byte of marks for each pixel, and updates `revision`. Each file is replaced whole, and is
 * on the disk on return. It is refused, with a message, if it would change a locked label, or if
 * the label has changed since `revision` was read. */
enum { GR_EDIT_REFUSED = -2 };
int gr_editor_write(gr_editor *editor, size_t index, const uint8_t *marks, size_t size,
                    char revision[GR_REVISION_BYTES], gr_error *err);

#endif
