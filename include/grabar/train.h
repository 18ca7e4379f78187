/* The training loop, for any task: optimisers, the schedule, checkpoints, the log and its plot. */
#ifndef GRABAR_TRAIN_H
#define GRABAR_TRAIN_H

#include <grabar/nn.h>
#include <grabar/ranks.h>

#include <cjson/cJSON.h>

typedef enum { GR_SGD, GR_ADAMW, GR_MUON } gr_method;

/* As PyTorch's SGD (decay added to the gradient) and AdamW (second moment 0.99, epsilon 1e-8).
 * Muon steps along the orthogonalised Nesterov momentum of each filter bank larger than 1x1, scaled
 * to AdamW's size, and leaves the other weights, and pretrained ones, to AdamW. */
typedef struct {
    gr_method method;
    float rate, momentum, weight_decay;
    float clip_norm; /* a longer gradient is scaled down to this; 0 leaves it */
    int warm_up;     /* steps of rising rate, for gr_train */
} gr_optimiser_settings;

gr_optimiser_settings gr_default_optimiser(gr_method method);

typedef struct gr_optimiser gr_optimiser;

/* For the weights of these nets, one after another. The pool must outlive it. */
gr_optimiser *gr_optimiser_new(gr_optimiser_settings settings, const gr_net *nets, int net_count,
                               gr_pool *pool, gr_error *err);
void gr_optimiser_free(gr_optimiser *optimiser);
/* From now on each rank updates a part of the weights, and hands it to the others. */
int gr_optimiser_share(gr_optimiser *optimiser, gr_ranks *ranks, gr_error *err);
/* Gives every rank the moments of the others' parts. */
void gr_optimiser_gather(const gr_optimiser *optimiser);
/* All that it remembers, to save or restore. */
float *gr_optimiser_moments(const gr_optimiser *optimiser, size_t *count);
/* The Euclidean length of a gradient. */
double gr_gradient_length(const float *gradient, size_t count, gr_pool *pool);

typedef struct {
    float *weights;
    const float *gradient;
    size_t first, end; /* the weights of whole nets; the rest stay as they are */
    double length;     /* of that gradient; needed for clipping alone */
    int step;          /* from 0, which forgets the moments */
    float rate;
} gr_update;

void gr_optimiser_update(gr_optimiser *optimiser, gr_update update);

/* The share of the base rate at a step: a linear warm-up, times (1 - step / steps) ^ 0.9. */
float gr_schedule(int step, int steps, int warm_up);

/* Sample number `draw` of an endless sequence that shuffles `count` samples anew each epoch. */
size_t gr_epoch_order(size_t count, uint64_t draw, uint64_t seed);

enum { GR_MAX_STAGES = 3, GR_MAX_LOSSES = 8 };

/* Each stage has a schedule of its own. */
typedef struct {
    const char *name;
    int steps;
    size_t first, end; /* the weights that it trains */
} gr_stage;

typedef struct {
    int step; /* in the whole run, from 0 */
    int stage, stage_step;
} gr_position;

/* What is learnt. For a run to resume exactly, a gradient must depend on the weights and the
 * position alone. */
typedef struct {
    const gr_net *nets;
    int net_count;
    float *weights; /* of one net after another */
    size_t weight_count;
    gr_stage stages[GR_MAX_STAGES];
    const char *loss_names[GR_MAX_LOSSES]; /* the first is the total */
    void *context;
    /* Losses start at 0; those that stay so are not logged. Among ranks, the gradient is that of
     * the whole batch, and the losses are this rank's part. */
    int (*gradient)(void *context, gr_position at, float *gradient, double *losses, gr_error *err);
    /* Optional: follows each update, to change the weights that have no gradient. */
    void (*updated)(void *context);
    /* Optional: adds scores, named val_*, to a line of the log. */
    int (*validate)(void *context, gr_position at, cJSON *line, gr_error *err);
    uint32_t validation_crc; /* of what it scores; all ranks must have the same */
} gr_lesson;

typedef struct {
    gr_optimiser_settings optimiser;
    int validations;     /* spread over the run; the last is at its end */
    const cJSON *recipe; /* an object; a checkpoint made under another is refused */
    const char *checkpoint, *log, *plot;
    double checkpoint_seconds;
    bool resume; /* from the checkpoint, which must exist */
    gr_pool *pool;
    /* Optional. Called before each step, with the latest line of the log or NULL. Returning false
     * saves a checkpoint and fails. */
    bool (*watch)(void *context, int step, int steps, const cJSON *line);
    void *watch_context;
    gr_ranks *ranks; /* that share each batch, or NULL; the files are the leader's */
} gr_training;

/* Trains the lesson's weights. The checkpoint stays, for the caller to remove once the result is
 * safe. A loss that is not finite is an error, and leaves the last checkpoint as it was. */
int gr_train(const gr_lesson *lesson, const gr_training *training, gr_error *err);

#endif
