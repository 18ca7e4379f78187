/* Scene models: a class for each pixel of a frame, and its uncertainty, from samples of dropout
 * (Kendall et al., Bayesian SegNet). A net takes RGB scaled to [-1, 1] and gives a plane of logits
 * for each class, at its own resolution. */
#ifndef GRABAR_SCENE_H
#define GRABAR_SCENE_H

#include <grabar/classes.h>
#include <grabar/nn.h>

/* Mobile is light, but on the pretrained encoder of mobilenet.h. */
typedef enum { GR_SCENE_LIGHT, GR_SCENE_SEGNET, GR_SCENE_MOBILE, GR_SCENE_ARCHS } gr_scene_arch;

enum {
    GR_SCENE_MIN_SIZE = 32,
    GR_SCENE_MAX_SIZE = 1024,
    GR_UNLABELLED = 255, /* never a class, and always ignored */
};

typedef struct {
    gr_scene_arch arch;
    int size;           /* frames are scaled to the area of a square with this side */
    gr_classes classes; /* 2 to GR_UNLABELLED of them */
    int ignored;        /* the id that its training left out, or GR_NONE */
} gr_scene_design;

const char *gr_scene_arch_name(gr_scene_arch arch); /* "light", "segnet", "mobile" */
int gr_scene_arch_size(gr_scene_arch arch);         /* the usual one */
void gr_scene_define(gr_net *net, gr_scene_arch arch, int classes);
/* The sides of a net's input are multiples of this. */
int gr_scene_grain(gr_scene_arch arch);
/* The size at which the net sees a frame. */
gr_shape gr_scene_input_shape(const gr_scene_design *design, int width, int height);

typedef struct {
    gr_scene_design design;
    gr_net net;
    float *weights;
    char *recipe; /* how it was trained, as JSON text, or NULL; freed with the model */
} gr_scene_model;

/* A model with random weights. */
gr_scene_model *gr_scene_model_new(const gr_scene_design *design, uint64_t seed, gr_error *err);
/* Takes the recipe and weights of a model of the same architecture. The last layers' are taken for
 * each class that the donor has by the same name. */
int gr_scene_model_inherit(gr_scene_model *model, const gr_scene_model *donor, gr_error *err);
void gr_scene_model_free(gr_scene_model *model);
/* `name` is a built-in model or a safetensors file. */
gr_scene_model *gr_scene_model_load(const char *name, gr_error *err);
/* The file appears whole or not at all. `half` stores 16-bit floats. */
int gr_scene_model_save(const gr_scene_model *model, const char *path, bool half, gr_error *err);

/* Both run from 0, where all samples are sure of one class, to 1. With p a sample's softmax: */
typedef enum {
    /* From the whole variance of the class, within samples and between them, v = 1 - |mean p|^2.
     * It is 1 - (1 - v)^2, which puts a boundary near the 0.85 that blending expects. */
    GR_UNCERTAINTY_TOTAL,
    /* The paper's, between samples alone, as a deviation: sqrt(2 mean |p - mean p|^2). */
    GR_UNCERTAINTY_DROPOUT,
} gr_uncertainty;

typedef struct {
    int samples; /* of dropout; with 1 it is off */
    uint64_t seed;
    gr_uncertainty uncertainty;
} gr_segment_options;

#define GR_SEGMENT_DEFAULTS ((gr_segment_options){.samples = 8, .seed = 1})

/* One channel each, at the frame's size. */
typedef struct {
    gr_image classes;     /* the largest of the samples' mean softmax */
    gr_image uncertainty; /* 0..1 as 0..255 */
} gr_segmentation;

typedef struct gr_scene_segmenter gr_scene_segmenter;

/* For one thread at a time. The model and the pool (which may be NULL) must outlive it, and the
 * weights must not change. It keeps its plan for as long as frames have one shape. */
gr_scene_segmenter *gr_scene_segmenter_new(const gr_scene_model *model, gr_segment_options options,
                                           gr_pool *pool, gr_error *err);
void gr_scene_segmenter_free(gr_scene_segmenter *segmenter);
/* `frame` is RGB; `wraps` joins its left and right edges. On success the caller frees *out. */
int gr_segment(gr_scene_segmenter *segmenter, const gr_image *frame, bool wraps,
               gr_segmentation *out, gr_error *err);
void gr_segmentation_free(gr_segmentation *segmentation);

/* 1 if the sample's camera is a 360 one, 0 if it is another, or -1. With no camera, a frame wraps
 * if it is twice as wide as high and its last column runs on into its first. */
int gr_sample_wraps(gr_sample *sample, const gr_image *frame, gr_error *err);

#endif
