/* Tuples from photos of empty hands and their landmarks: grabar-label --joints.
 *
 * grabar's own hand is fitted to the landmarks and an object is put in its grip. Depth decides
 * which is in front, and the boundary is then moved to the photo's edges. A sample with `object`
 * and `object-depth` keeps that object. One with `hand` keeps it, and any other gets a `hand` cut
 * from the photo round the fitted one. grabar-joints(5) has the files, the method and its accuracy.
 */
#ifndef GRABAR_LABEL_JOINTS_H
#define GRABAR_LABEL_JOINTS_H

#include <grabar/label.h>
#include <grabar/synth.h>

/* Strings, meshes and the model are borrowed for the life of the labeller. */
typedef struct {
    const char *joints; /* --joints PATH: a file or folder of landmarks, or "own" */
    uint64_t seed;      /* --seed: with the key, it chooses the object and its place */
    /* --objects, --mesh and --mesh-size: what to put in the grip, as in gr_synth_options. */
    const char *objects;
    const gr_synth_mesh *meshes;
    int mesh_count;
    /* --camera or --fov, or NULL. The landmarks' own camera comes first, then this, then the
     * sample's, and then a field of view of 60 degrees. */
    const gr_calibration *camera;
    bool open_hands; /* --open-hands: an open hand is not skipped, and the object rests on it */
    gr_label_model *model; /* --model: helps to cut out a hand; may be NULL */
} gr_joint_label_options;

/* Any sample but a labelled one is left as it was: skip it, and count it by its outcome. */
typedef enum {
    GR_JOINTS_LABELLED,
    GR_JOINTS_NO_HAND,
    GR_JOINTS_POOR_FIT,
    GR_JOINTS_HOLDS_NOTHING,
    GR_JOINTS_OUTCOMES
} gr_joint_outcome;

/* Words to put after a count of samples, such as "holding nothing". */
const char *gr_joint_outcome_name(gr_joint_outcome outcome);

/* What all threads share. */
typedef struct gr_joint_labeller gr_joint_labeller;

gr_joint_labeller *gr_joint_labeller_new(const gr_joint_label_options *options, gr_error *err);
void gr_joint_labeller_free(gr_joint_labeller *labeller);

/* Safe from any thread. Needs `image`, and gives a gr_joint_outcome or -1. A labelled sample gets
 * `mask`, in place of any that it had, and those of `hand`, `object` and `object-depth` that it
 * lacked. Its JSON gets `side` and `label`: {"source": "joints", "hand": "given" or "photo",
 * "object": "given" or "placed", "fit_error": metres}. A placed object adds "seed" there, and the
 * fields `object`, `grasp`, `camera` and `pose`. What `label` held before is kept as "previous". */
int gr_label_from_joints(const gr_joint_labeller *labeller, gr_sample *sample, gr_error *err);

#endif
