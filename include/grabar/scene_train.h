/* Training a scene model: counting the labels, one step, and the whole recipe. */
#ifndef GRABAR_SCENE_TRAIN_H
#define GRABAR_SCENE_TRAIN_H

#include <grabar/looks.h>
#include <grabar/scene.h>
#include <grabar/train.h>

/* What the "classes" layers of a dataset hold, by id. */
typedef struct {
    int64_t pixels[GR_CLASS_IDS];
    int64_t pixels_around[GR_CLASS_IDS]; /* all pixels of the samples that have the id */
    size_t first_sample[GR_CLASS_IDS];   /* that has it */
    double side;                         /* the root of the frames' mean area */
    gr_classes table;                    /* the samples' class_table; empty if they have none */
} gr_census;

/* Fails unless each sample has an image and classes, and those with a table have the same one. */
int gr_census_take(gr_census *out, const gr_dataset *samples, gr_pool *pool, gr_error *err);
/* Fails, naming a sample, on an id that is neither a class nor ignored. */
int gr_census_check(const gr_census *census, const gr_dataset *samples,
                    const gr_scene_design *design, gr_error *err);
/* Eigen and Fergus: the median of the classes' frequencies over each one's own, a frequency being
 * taken within the samples that have the class. Absent and ignored ids get 0. */
void gr_median_frequency_weights(float weights[GR_CLASS_IDS], const gr_census *census,
                                 const gr_scene_design *design);

/* A training picture, and its classes at the size of each of the net's outputs. */
typedef struct {
    gr_image image; /* RGB */
    gr_image classes[GR_NET_MAX_OUTPUTS];
    int output_count;
} gr_crop;

enum { GR_SCENE_LOSS_TOTAL, GR_SCENE_LOSS_FINE, GR_SCENE_LOSS_COARSE, GR_SCENE_LOSSES };

/* The loss is the mean over all pixels of weights[class] * the cross-entropy: that of the finest
 * output, and a quarter of each other's. */
typedef struct {
    /* Fills the learner's own crop with item `index`. Called from several threads at once. */
    int (*fetch)(void *context, int index, gr_crop *crop, gr_error *err);
    void *context;
    const float *weights; /* for all GR_CLASS_IDS; 0 for those that are no class */
    uint64_t seed;        /* of dropout */
} gr_crop_batch;

typedef struct {
    int width, height, count; /* of the crops of each batch, which are all in memory at once */
    bool no_dropout;
    gr_ranks *ranks; /* that share each batch, or NULL */
} gr_crop_options;

typedef struct gr_scene_learner gr_scene_learner;

/* The model and the pool must outlive it. */
gr_scene_learner *gr_scene_learner_new(gr_scene_model *model, gr_crop_options options,
                                       gr_pool *pool, gr_error *err);
void gr_scene_learner_free(gr_scene_learner *learner);
/* The losses of a batch at the model's present weights, and the gradient of the total. Among ranks,
 * the losses are this one's part of those. */
int gr_scene_learner_step(gr_scene_learner *learner, const gr_crop_batch *batch, float *gradient,
                          double losses[GR_SCENE_LOSSES], gr_error *err);
/* Moves the model's running statistics towards those of that batch. */
void gr_scene_learner_track(gr_scene_learner *learner);

typedef struct {
    int batch;
    int steps;     /* 0 takes them from `epochs` */
    double epochs; /* each takes one crop of every sample */
    int crop;      /* their side at the net's scale; the model's size and grain may lessen it */
    const float *weights; /* of each class; NULL for median frequency */
    float balance;        /* the power that they are raised to */
    gr_augmentation augmentation;
    gr_optimiser_settings optimiser;
    uint64_t seed;
} gr_scene_recipe;

/* The paper's recipe for SegNet, and a quicker one for the others. */
gr_scene_recipe gr_scene_default_recipe(gr_scene_arch arch);
/* The usual size of a new model for those frames. */
int gr_scene_default_size(gr_scene_arch arch, const gr_census *census);

typedef struct {
    const gr_dataset *data;
    const gr_census *census;      /* of `data` */
    const gr_dataset *validation; /* or NULL */
} gr_scene_data;

/* Trains the model and sets its recipe. `training` gives the files, the pool and the watcher; its
 * optimiser and recipe are filled in here. */
int gr_scene_train(gr_scene_model *model, const gr_scene_data *data, gr_scene_recipe recipe,
                   gr_training training, gr_error *err);

#endif
