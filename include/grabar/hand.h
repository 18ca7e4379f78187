/* GrabAR (Tang et al.): a hand segmenter, and a net that tells which of hand and object is seen.
 *
 * segmenter   in:  RGB scaled to [-1, 1]
 *             out: logits of background and hand
 * occlusion   in:  the hand on flat green, then the same with the object over it in flat blue
 *             out: logits of background, object and hand */
#ifndef GRABAR_HAND_H
#define GRABAR_HAND_H

#include <grabar/nn.h>

/* Mobile is light, but for a segmenter on the pretrained encoder of mobilenet.h. */
typedef enum { GR_ARCH_LIGHT, GR_ARCH_PAPER, GR_ARCH_MOBILE, GR_ARCH_COUNT } gr_arch;
typedef enum { GR_SEGMENTER, GR_OCCLUSION, GR_HAND_NETS } gr_hand_net;

enum { GR_HAND_MIN_SIZE = 32, GR_HAND_MAX_SIZE = 1024 };

/* A sample's "parts" layer holds 1 + 2 * region on the hand's outer side, one more on the palm's
 * side, and 0 elsewhere. A base is a finger's first link, and an end the other two. */
typedef enum {
    GR_ARM,
    GR_PALM,
    GR_THUMB,
    GR_INDEX_BASE,
    GR_INDEX_END,
    GR_FINGER_BASE,
    GR_FINGER_END,
    GR_HAND_REGIONS,
} gr_hand_region;

enum { GR_HAND_PARTS = 2 * GR_HAND_REGIONS };

typedef struct {
    gr_arch arch;
    int size; /* the side of the squares that it trains on, and of its window */
    /* For ablations: the occlusion net lacks its global context, or its detail enhancement. */
    bool no_gc, no_de;
} gr_hand_design;

const char *gr_arch_name(gr_arch arch);        /* "light", "paper", "mobile" */
const char *gr_hand_net_name(gr_hand_net net); /* "hand", "occlusion" */
int gr_arch_size(gr_arch arch);                /* the usual one */
/* Whether, after a look at the whole frame, both nets work in a square window on the grasp. */
bool gr_arch_has_window(gr_arch arch);
void gr_hand_define(gr_net *net, gr_hand_design design, gr_hand_net which);

typedef struct {
    gr_hand_design design;
    gr_net nets[GR_HAND_NETS];
    float *weights[GR_HAND_NETS]; /* consecutive parts of one array of weight_count */
    size_t weight_count;
    char *recipe; /* how it was trained, as JSON text, or NULL; freed with the model */
} gr_hand_model;

/* A model whose weights are yet to be filled. */
gr_hand_model *gr_hand_model_new(gr_hand_design design, gr_error *err);
/* Gaussian weights with the given deviation, or He's when that is 0. */
void gr_hand_model_randomise(gr_hand_model *model, float deviation, uint64_t seed);
/* A mobile model whose encoder is read from the file `backbone`. Its occlusion net is that of
 * `donor`, a light or mobile model, unless that is NULL. The other weights are random. */
gr_hand_model *gr_hand_model_on_backbone(gr_hand_design design, const char *backbone,
                                         const gr_hand_model *donor, uint64_t seed, gr_error *err);
void gr_hand_model_free(gr_hand_model *model);
/* `name` is a built-in model or a safetensors file. */
gr_hand_model *gr_hand_model_load(const char *name, gr_error *err);
/* The file appears whole or not at all. `half` stores 16-bit floats. */
int gr_hand_model_save(const gr_hand_model *model, const char *path, bool half, gr_error *err);

#endif
