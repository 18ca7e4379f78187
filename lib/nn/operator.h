/* What operators share with the planner and the runner.
 *
 * A plan is a list of steps, each a node bound to the operator that computes it. Another device
 * is another table of operators; nets, plans and the order of work stay the same.
 *
 * Pointwise steps are usually fused: they are never stored, and whichever step reads them computes
 * the few rows that it needs, in cache. A norm thus costs no pass of its own: the convolution
 * before it leaves moments, its own forward step turns those into a scale and a shift, and the
 * next layer applies them as it loads. A batch norm pools the moments of all runs there. */
#ifndef GRABAR_NN_OPERATOR_H
#define GRABAR_NN_OPERATOR_H

#include "kernels.h"
#include "relay.h"

typedef struct gr_step gr_step;

/* Pixels first, first + step, ... of some features, to be written or added to `to`. */
typedef struct {
    ptrdiff_t first, step;
    int count;
    float *to;
    ptrdiff_t pitch;
    bool add;
    const float *gate; /* a plane to multiply by, or NULL */
} gr_span;

typedef struct {
    const char *algorithm;
    bool makes_planes;
    /* Its backward pass may find the gradient of input 0 in the same memory as its own. */
    bool in_place;
    /* Optional: checks the inputs and states the memory that the step needs. */
    int (*prepare)(gr_plan *plan, gr_step *step, gr_error *err);
    /* Optional: turn the weights into step->packed, and summed gradients back into weights. */
    void (*pack)(const gr_plan *plan, const gr_step *step);
    void (*unpack)(const gr_plan *plan, const gr_step *step, const float *sum, float *gradient);
    void (*forward)(gr_run *run, const gr_step *step);
    /* Pointwise operators only; their `forward` is optional, and fills their state. */
    void (*read)(const gr_run *run, const gr_step *step, gr_span span);
    void (*backward)(gr_run *run, const gr_step *step);
    /* For one that looks across samples in training. The runs of a batch meet before its forward
     * step; and before its backward step, once each has done `tally`. */
    void (*meet_forward)(gr_run *const *runs, int count, const gr_step *step);
    void (*tally)(gr_run *run, const gr_step *step);
    void (*meet_backward)(gr_run *const *runs, int count, const gr_step *step);
} gr_operator;

/* A stretch of a run's arena, in use from one moment to another. */
typedef struct {
    size_t size, offset;
    int first, last;
} gr_buffer;

struct gr_step {
    const gr_node *node;
    const gr_operator *op;
    gr_step *in[2];
    gr_shape shape;
    int readers;            /* the steps that use it; an output counts as one */
    const gr_step *reader;  /* the last of them, or NULL for an output */
    bool fused;             /* computed by its readers */
    bool has_gradient;      /* false for frozen steps, and an input that needs none */
    bool adds[2];           /* the gradient of that input already holds something */
    gr_buffer value, state; /* the state is the operator's own */
    gr_buffer own_gradient; /* empty when it borrows its reader's */
    gr_buffer *gradient;
    int moment_blocks;       /* of a convolution: its state is this many [2][channels] */
    size_t packed_size;      /* of the weights as the forward pass wants them */
    size_t back_packed_size; /* and as the backward pass does */
    float *packed, *back_packed;
    size_t sum_size, weight_sum, bias_sum; /* in a run's sums; sum_size 0 means as the weights */
    size_t statistics;                     /* there too: a batch's means, then its variances */
    void *tables;                          /* freed with the plan */
};

struct gr_plan {
    const gr_net *net;
    gr_plan_options options;
    gr_kernels kernels;
    gr_ranks *ranks; /* that share its batches, or NULL */
    const float *weights;
    float *packed;
    size_t arena_size, scratch_size, sums_size;
    int first_sampled; /* the first step that gr_run_resample repeats */
    gr_step steps[GR_NET_MAX_NODES];
};

struct gr_run {
    const gr_plan *plan;
    const gr_kernels *kernels;
    const float *input;
    uint64_t seed;
    gr_pool *pool;
    float *arena, *scratch, *sums;
    gr_relay *relay; /* during its last backward pass of a step among ranks */
    int parcel;      /* the next that the pass will finish */
    double seconds[GR_NET_MAX_NODES];
};

extern const gr_operator gr_direct_conv, gr_winograd_conv, gr_up_conv, gr_norm, gr_add,
    gr_broadcast, gr_gate, gr_dropout, gr_classify, gr_resize, gr_doubt, gr_attend,
    gr_depthwise_conv, gr_affine, gr_batch_norm, gr_response_norm, gr_max_pool, gr_unpool;

bool gr_winograd_pays(const gr_step *step, bool training);
/* Gives every buffer its offset. */
void gr_plan_arena(gr_plan *plan);

/* gr_runs_collect for the nodes from `first` up to `end`. */
typedef struct {
    gr_run *const *runs;
    int count;
    float *gradient;
    int first, end;
} gr_collection;

void gr_collect(gr_collection nodes, gr_pool *pool);
/* The run's backward pass is done with this node and all later ones. */
void gr_relay_passed(gr_run *run, int node);

static inline int gr_pixels(const gr_step *step)
{
    return step->shape.width * step->shape.height;
}

static inline bool gr_same_size(const gr_step *a, const gr_step *b)
{
    return a->shape.width == b->shape.width && a->shape.height == b->shape.height;
}

/* Whether the runs of a batch meet at this step. */
static inline bool gr_meets(const gr_step *step)
{
    return step->op->meet_forward && step->has_gradient && step->readers;
}

static inline int gr_padded(int channels)
{
    return GR_ROUND_UP(channels, GR_NN_BLOCK);
}

/* A pitch that keeps rows of this length from falling into the same few cache sets. */
static inline int gr_spread(int length)
{
    return length % 64 ? length : length + GR_NN_BLOCK;
}

static inline void gr_need_scratch(gr_plan *plan, size_t size)
{
    plan->scratch_size = GR_MAX(plan->scratch_size, GR_ROUND_UP(size, GR_NN_BLOCK));
}

static inline float *gr_scratch(const gr_run *run, int thread)
{
    return run->scratch + thread * run->plan->scratch_size;
}

static inline float *gr_value(const gr_run *run, const gr_step *step)
{
    return run->arena + step->value.offset;
}

static inline float *gr_state(const gr_run *run, const gr_step *step)
{
    return run->arena + step->state.offset;
}

static inline float *gr_gradient(const gr_run *run, const gr_step *step)
{
    return run->arena + step->gradient->offset;
}

static inline const float *gr_weights(const gr_plan *plan, int param)
{
    return param == GR_NONE ? NULL : plan->weights + plan->net->params[param].offset;
}

/* Where part i starts when `total` is cut into even parts. */
static inline int gr_part(int total, int parts, int i)
{
    return (int)((int64_t)total * i / parts);
}

/* Reading a span of dense pixels: the kernel's arguments, and the call. */
gr_transfer gr_span_transfer(gr_span span, const float *pixels, int channels);
void gr_read_stored(const gr_run *run, const float *pixels, int channels, gr_span span);
/* Reads features, whether stored or fused. */
void gr_read(const gr_run *run, const gr_step *step, gr_span span);

/* Consecutive pixels of features, dense: where they are stored, or else computed into `spare`. */
const float *gr_dense(const gr_run *run, const gr_step *step, int first, int count, float *spare);

/* Pixels x + i * step, y + j * step of some features or their gradient. Outside is zero. */
typedef struct {
    const gr_step *of;
    bool gradient;
    int x, y, columns, rows, step;
    ptrdiff_t pitch;
} gr_patch;

void gr_read_patch(const gr_run *run, gr_patch p, float *to);

/* Part of the gradient of an input made of planes, ready to be added to. */
float *gr_plane_gradient(const gr_run *run, const gr_step *step, int input, size_t first,
                         size_t count);

/* Pixels of a step that fit in the first-level cache. */
static inline int gr_chunk(const gr_step *step)
{
    return GR_MAX(4096 / step->shape.channels, 16);
}

/* Calls `work` on each chunk of a step's pixels, on the run's threads, with a chunk of scratch. */
typedef void gr_chunk_work(const gr_run *run, const gr_step *step, int first, int count,
                           float *spare);
void gr_each_chunk(const gr_run *run, const gr_step *step, const gr_step *over,
                   gr_chunk_work *work);

#endif
