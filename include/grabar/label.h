/* Labels from depth and from annotation files: grabar-label(1). Labels from hand landmarks are in
 * label_joints.h, and the editor is in label_edit.h. */
#ifndef GRABAR_LABEL_H
#define GRABAR_LABEL_H

#include <grabar/infer.h>
#include <grabar/sample.h>

/* A hand model that is loaded when a sample first needs it. Safe from any thread. */
typedef struct gr_label_model gr_label_model;

/* `name`, a built-in model or a file, is borrowed. */
gr_label_model *gr_label_model_new(const char *name, gr_error *err);
void gr_label_model_free(gr_label_model *model);

/* Gives the sample's JSON a new `label`, {"source": source}, and returns it to be filled in. What
 * the field held before becomes its `previous`. */
cJSON *gr_label_record(gr_sample *sample, const char *source, gr_error *err);

/* The paper's baselines: the hand is seen where `depth` is known and less than `object-depth`. */
typedef struct {
    bool filtered;   /* DSP, not DS */
    bool prediction; /* make `pred`, not `mask` and `hand` */
} gr_depth_label_options;

/* Replaces the layer that it makes. */
int gr_label_from_depth(gr_sample *sample, gr_depth_label_options options, gr_label_model *model,
                        gr_error *err);

typedef enum {
    GR_MAKE_TUPLE, /* `mask` where there is an object, and else `hand` */
    GR_MAKE_HAND,
    GR_MAKE_MASK,
    GR_MAKE_CLASSES,
} gr_annotation_target;

/* Strings are borrowed for the life of the annotations. */
typedef struct {
    const char *path; /* a LabelMe, COCO or CVAT file, or a folder of LabelMe files or pictures */
    gr_annotation_target target;
    const char *labels;      /* "NAME=MEANING,...", or NULL */
    const char *class_names; /* a file of names, a list as in classes.h, or NULL */
    bool force;              /* replace a label that a sample has */
} gr_annotation_options;

/* Fails if `labels` or `class_names` is malformed; reads no annotation. */
int gr_annotation_options_check(const gr_annotation_options *options, gr_error *err);

/* All but opening and freeing is safe from any thread. */
typedef struct gr_annotations gr_annotations;

gr_annotations *gr_annotations_open(const gr_annotation_options *options, gr_error *err);
void gr_annotations_free(gr_annotations *annotations);

/* Any sample but an annotated one is left as it was. */
typedef enum { GR_ANNOTATED, GR_NOT_ANNOTATED, GR_LABEL_KEPT } gr_annotation_outcome;

/* Gives a gr_annotation_outcome, or -1. */
int gr_label_from_annotations(gr_sample *sample, gr_annotations *annotations, gr_label_model *model,
                              gr_error *err);
/* How many pictures they describe, and how many of those no sample has asked for so far. */
size_t gr_annotations_count(const gr_annotations *annotations);
size_t gr_annotations_unused(const gr_annotations *annotations);
/* The labels whose shapes were left out so far, as a list for a message; empty if there are none.
 */
void gr_annotations_left_out(const gr_annotations *annotations, char *out, size_t size);

/* LabelMe's files hold or name their photos, so they can be the input themselves. */
bool gr_annotations_have_photos(const gr_annotations *annotations);
const char *gr_annotations_key(const gr_annotations *annotations, size_t index);
int gr_annotations_add_photo(const gr_annotations *annotations, size_t index, gr_sample *sample,
                             gr_error *err);

#endif
