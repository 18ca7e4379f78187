/* Convolutional networks: one definition serves training, inference and export.
 *
 *   gr_net    the definition: operators and named parameters, for any input size
 *   gr_plan   a net at one size: shapes, algorithms, packed weights and a memory layout
 *   gr_run    the memory for one sample; many runs may share a plan, one per thread
 *
 * A value is either features (height, width, channels: channels innermost) or planes (channels,
 * height, width). Operators compute what their PyTorch namesakes do. */
#ifndef GRABAR_NN_H
#define GRABAR_NN_H

#include <grabar/base.h>

enum {
    GR_NN_BLOCK = 16, /* features that an operator makes come in multiples of this many channels */
    GR_NET_MAX_NODES = 192,
    GR_NET_MAX_OUTPUTS = 8,
    GR_NET_MAX_PIXELS = 2048 * 2048,
    GR_NONE = -1,
};

typedef enum {
    GR_OP_INPUT,     /* features with any number of channels */
    GR_OP_CONV,      /* zero padding of dilation * ((kernel - 1) / 2) on each side */
    GR_OP_UP_CONV,   /* GR_OP_RESIZE, on features, then a 3x3 GR_OP_CONV */
    GR_OP_NORM,      /* GroupNorm (epsilon 1e-5) of a convolution, then LeakyReLU */
    GR_OP_ADD,       /* inputs[0] + inputs[1] */
    GR_OP_BROADCAST, /* inputs[0] + the one pixel of inputs[1] */
    GR_OP_GATE,      /* inputs[0] * the one plane of inputs[1] */
    GR_OP_DROPOUT,   /* the identity, unless training or sampling */
    GR_OP_CLASSIFY,  /* a 1x1 convolution with bias, from features to planes */
    GR_OP_RESIZE,    /* planes, bilinear with half-pixel centres, to the size of `like` */
    GR_OP_DOUBT,     /* one plane: 2 - 1.5 * the largest softmax probability of inputs[0] */
    GR_OP_ATTEND,    /* one pixel: inputs[0] averaged by a softmax over the plane inputs[1] */
    GR_OP_DEPTHWISE, /* GR_OP_CONV with one filter for each channel, and no bias or dilation */
    GR_OP_AFFINE,    /* a scale and a shift for each channel of a convolution, then LeakyReLU */
    /* BatchNorm (epsilon 1e-5) of a convolution, then LeakyReLU. */
    GR_OP_BATCH_NORM,
    /* LocalResponseNorm(5, 1e-4, 0.75) of the input, once taken from [-1, 1] to [0, 255]. */
    GR_OP_RESPONSE_NORM,
    GR_OP_MAX_POOL, /* 2x2, rounding the size up; it remembers where each maximum was */
    GR_OP_UNPOOL,   /* puts inputs[0] where the pool inputs[1] found its maxima, among zeros */
    GR_OP_COUNT,
} gr_op;

typedef enum { GR_FILL_RANDOM, GR_FILL_ZERO, GR_FILL_ONE } gr_fill;

typedef struct {
    char name[56]; /* NODE.weight or NODE.bias; or NODE.running_mean and NODE.running_var */
    int rank;
    int dims[4];          /* PyTorch's order: out, in, height, width */
    size_t offset, count; /* where it lies in the net's weights */
    gr_fill fill;
    float brake; /* the share of the learning rate that it forgoes, if it is pretrained or fixed */
} gr_param;

typedef struct {
    gr_op op;
    char name[40]; /* empty for an operator without parameters */
    int inputs[2]; /* earlier nodes, or GR_NONE */
    int like;      /* the node whose size a resize takes */
    int channels;
    int kernel, stride, dilation;
    int groups;
    float slope;      /* of LeakyReLU, 0..1: 0 is ReLU, 1 is none */
    float rate;       /* of dropout */
    int weight, bias; /* parameters, or GR_NONE */
    int statistics;   /* of a batch norm: the parameter of its means; its variances are the next */
} gr_node;

/* Start from {0}. Node 0 is the input; output 0 is the result, and the rest only serve training. */
typedef struct {
    gr_node nodes[GR_NET_MAX_NODES];
    gr_param params[2 * GR_NET_MAX_NODES];
    int outputs[GR_NET_MAX_OUTPUTS];
    int node_count, param_count, output_count;
    size_t weight_count;
    int frozen_nodes; /* the first ones, which get no gradient; only convolutions may read them */
} gr_net;

typedef struct {
    int channels;
    int kernel, stride, dilation; /* 0 means 3, 1 and 1 */
    bool bias;
    bool starts_at_zero;
} gr_conv;

/* Each adds a node and returns its index. gr_plan_new checks the whole. */
int gr_nn_input(gr_net *net, int channels);
int gr_nn_conv(gr_net *net, const char *name, int x, gr_conv conv);
int gr_nn_up_conv(gr_net *net, const char *name, int x, int like, gr_conv conv);
int gr_nn_norm(gr_net *net, const char *name, int x, int groups, float slope);
int gr_nn_depthwise(gr_net *net, const char *name, int x, int kernel, int stride);
int gr_nn_affine(gr_net *net, const char *name, int x, float slope);
int gr_nn_batch_norm(gr_net *net, const char *name, int x, float slope);
int gr_nn_response_norm(gr_net *net); /* directly after the input; it is frozen */
int gr_nn_max_pool(gr_net *net, int x);
int gr_nn_unpool(gr_net *net, int x, int pool);
int gr_nn_add(gr_net *net, int x, int y);
int gr_nn_broadcast(gr_net *net, int x, int pixel);
int gr_nn_gate(gr_net *net, int x, int plane);
int gr_nn_dropout(gr_net *net, int x, float rate);
int gr_nn_classify(gr_net *net, const char *name, int x, int classes);
int gr_nn_resize(gr_net *net, int planes, int like);
int gr_nn_doubt(gr_net *net, int logits);
int gr_nn_attend(gr_net *net, int x, int scores);
void gr_nn_output(gr_net *net, int planes);

const char *gr_op_name(gr_op op);

/* Fills net->weight_count weights: Gaussian with the given deviation, or He's when that is 0. */
void gr_net_randomise(const gr_net *net, float *weights, float deviation, gr_rng *rng);

typedef struct {
    int width, height, channels;
} gr_shape;

typedef struct {
    int width, height;
    gr_isa isa;          /* usually gr_isa_best() */
    int threads;         /* of the largest pool that gr_run_forward will be given; 0 means 1 */
    bool training;       /* all outputs, dropout and gradients */
    bool input_gradient; /* when training: gr_run_input_gradient too */
    bool no_dropout;     /* when training: for comparisons that chance would spoil */
    bool sampling;       /* when not training: dropout stays on, and gr_run_resample works */
} gr_plan_options;

typedef struct gr_plan gr_plan;

/* The net must outlive the plan. */
gr_plan *gr_plan_new(const gr_net *net, gr_plan_options options, gr_error *err);
void gr_plan_free(gr_plan *plan);
/* Call before the first run and whenever the weights change. They must outlive the plan. */
void gr_plan_load(gr_plan *plan, const float *weights, gr_pool *pool);
gr_shape gr_plan_shape(const gr_plan *plan, int node);
/* The multiply-adds of the node as it is defined, whichever algorithm computes it. */
double gr_plan_multiply_adds(const gr_plan *plan, int node);
/* How it is computed, such as "winograd", "fused" (into its reader) or "unused". */
const char *gr_plan_algorithm(const gr_plan *plan, int node);

/* RGB bytes as features in [-1, 1]. */
void gr_rgb_features(float *features, const uint8_t *rgb, size_t pixels);

typedef struct gr_run gr_run;

size_t gr_run_bytes(const gr_plan *plan);
/* The plan must outlive the run. Nothing below allocates or fails. */
gr_run *gr_run_new(const gr_plan *plan, gr_error *err);
void gr_run_free(gr_run *run);
/* `input` is features, and must stay until the backward pass is done. `seed` decides dropout. */
void gr_run_forward(gr_run *run, const float *input, uint64_t seed, gr_pool *pool);
/* The last input again under another seed. It repeats only the nodes from the first dropout on. */
void gr_run_resample(gr_run *run, uint64_t seed, gr_pool *pool);
const float *gr_run_output(const gr_run *run, int output);
/* The seconds that the last forward pass spent in a node. */
double gr_run_seconds(const gr_run *run, int node);

/* Training: after a forward pass, fill the gradient of every output, then go backward. That uses
 * one thread, spends the outputs, and adds to the run's own sum of weight gradients. */
float *gr_run_output_gradient(gr_run *run, int output);
void gr_run_backward(gr_run *run);
/* Features whose channels are padded to a multiple of GR_NN_BLOCK. */
const float *gr_run_input_gradient(const gr_run *run);
/* The same for a whole batch, with a run of one plan for each sample, so that a batch norm sees
 * them all. Each run keeps to one thread, and gets a seed of its own. */
void gr_runs_forward(gr_run *const *runs, int count, const float *const *inputs, uint64_t seed,
                     gr_pool *pool);
void gr_runs_backward(gr_run *const *runs, int count, gr_pool *pool);
/* Moves the running statistics among `weights` a tenth of the way to those of the last batch. */
void gr_runs_track(gr_run *const *runs, float *weights);
/* Writes the total of the runs' sums, laid out like the weights, and clears the sums. */
void gr_runs_collect(gr_run *const *runs, int count, float *gradient, gr_pool *pool);

#endif
