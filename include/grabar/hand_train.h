/* Training a hand model: tuples, their augmentation, one step, and the whole recipe. */
#ifndef GRABAR_HAND_TRAIN_H
#define GRABAR_HAND_TRAIN_H

#include <grabar/hand.h>
#include <grabar/looks.h>
#include <grabar/sample.h>
#include <grabar/train.h>

/* The bits of a tuple's truth. A pixel's class is hand if that is seen, else object if it is in the
 * object, else background. Its byte divided by GR_PART_UNIT is its value in the "parts" layer. */
enum { GR_IN_HAND = 1, GR_IN_OBJECT = 2, GR_HAND_SEEN = 4, GR_PART_UNIT = 16 };

typedef struct {
    gr_image image;     /* RGB */
    gr_image truth;     /* one channel of those bits */
    bool has_occlusion; /* else only GR_IN_HAND is known */
} gr_tuple;

typedef struct {
    gr_augmentation augmentation;
    bool window;                /* on the grasp, as the light nets see it; else the whole picture */
    const gr_image *background; /* replaces all but the hand; or NULL */
    bool closer;  /* for a varied whole picture: at the scale of a light model's first look */
    bool no_hand; /* with a background: it replaces the hand too */
} gr_tuple_style;

/* Fills `out`, whose pictures the caller has made, with a random view of a sample. */
int gr_tuple_fill(gr_tuple *out, gr_sample *sample, gr_tuple_style style, gr_rng *rng,
                  gr_error *err);

/* The loss of a tuple is the sum of these terms, each a mean over the pixels of its own output. All
 * but HAND and DICE need a tuple with occlusion. In a joint step their gradient reaches the
 * segmenter through its probability p of hand, since the occlusion net sees p * picture + (1 - p) *
 * green. */
enum {
    GR_LOSS_TOTAL,
    /* The segmenter's cross-entropy. */
    GR_LOSS_HAND,
    /* `deep` * the cross-entropy of each coarser output. Its pixel x of w takes the truth of the
     * tuple's pixel floor((x + 0.5) * width / w), and likewise down. */
    GR_LOSS_DEEP,
    /* `focus` * the cross-entropy weighted by 1 + progress^0.8 * (alpha * overlap - 0.2) (Eq. 3).
     */
    GR_LOSS_FOCUS,
    /* `smooth` * the squared angle between the Sobel gradients of the soft-argmax of 100 * the
     * logits and of the true class (Eq. 4, 5). The picture's border counts as 0, and so does any
     * pixel where either gradient is shorter than 0.5, as it has no direction. */
    GR_LOSS_SMOOTH,
    /* `parts` * the cross-entropy of the light net's output of hand parts, sampled like DEEP. A
     * pixel with no part counts as 0. */
    GR_LOSS_PARTS,
    /* `dice` * one less the soft Dice of each net's result: of the hand in the whole tuple, and of
     * the hand's odds against the object in the overlap. Unlike the others it is no mean over
     * pixels, so a small hand or a sliver in front counts as much as a large one. */
    GR_LOSS_DICE,
    GR_LOSS_COUNT
};

typedef struct {
    float deep, focus, smooth, alpha;
    /* Not in the paper: in DEEP and FOCUS, a pixel of the overlap counts 1 + this many times. */
    float overlap;
    float parts, dice; /* nor are these */
} gr_loss_weights;

#define GR_PAPER_LOSS \
    ((gr_loss_weights){.deep = 0.2f, .focus = 0.2f, .smooth = 1.0f / 30, .alpha = 0.4f})

typedef enum {
    GR_STAGE_SEGMENTER,
    GR_STAGE_OCCLUSION, /* not in the paper: that net alone, shown the true hand, at half the cost
                         */
    GR_STAGE_JOINT,
} gr_hand_stage;

typedef struct {
    int count;
    /* Fills the learner's own tuple with item `index`. Called from several threads at once. */
    int (*fetch)(void *context, int index, gr_tuple *tuple, gr_error *err);
    void *context;
    gr_hand_stage stage; /* only the gradient of the nets that it trains is written */
    gr_loss_weights weights;
    float progress;   /* j / N of Eq. 3 */
    uint64_t seed;    /* of dropout */
    const int *order; /* in which the items are dealt to ranks and threads; NULL is their own */
} gr_batch;

typedef struct gr_learner gr_learner;

typedef struct {
    int width, height; /* of tuples */
    int most_tuples;   /* in a batch: more threads than that would only take memory */
    bool no_dropout;
    gr_ranks *ranks; /* that share each batch, or NULL */
} gr_learner_options;

/* The model and the pool must outlive it. Each thread takes whole tuples. */
gr_learner *gr_learner_new(const gr_hand_model *model, gr_learner_options options, gr_pool *pool,
                           gr_error *err);
void gr_learner_free(gr_learner *learner);
/* The mean losses of a batch at the model's present weights, and the gradient of the total. Among
 * ranks, the losses are this one's part of those, and a failure is its own. */
int gr_learner_step(gr_learner *learner, const gr_batch *batch, float *gradient,
                    double losses[GR_LOSS_COUNT], gr_error *err);

typedef struct {
    int batch;
    int steps;           /* in all; 0 takes them from `epochs` */
    double epochs;       /* passes over `data` */
    int segmenter_steps; /* of those, for the segmenter alone; -1 is a fifth, or none to fine-tune
                          */
    int occlusion_steps; /* and then for the occlusion net alone */
    double real_share;   /* of each batch, when there is both `data` and `real` */
    gr_loss_weights losses;
    gr_augmentation augmentation;
    gr_optimiser_settings optimiser;

    float deviation; /* of the first weights; 0 is He's */
    uint64_t seed;
} gr_hand_recipe;

/* The paper's recipe for its architecture, and a quicker one for the light nets. */
gr_hand_recipe gr_hand_default_recipe(gr_arch arch);

typedef struct {
    const gr_dataset *data; /* or NULL, to train on `real` alone */
    const gr_dataset *const *real;
    int real_count;
    const gr_dataset *validation, *backgrounds; /* or NULL */
} gr_hand_data;

/* What the model's weights hold at first. From nothing, they are made random. */
typedef enum { GR_FROM_NOTHING, GR_FROM_MODEL, GR_FROM_BACKBONE } gr_hand_start;

/* Trains the model and sets its recipe. `training` gives
 * the files, the pool and the watcher; its optimiser and recipe are filled in here. */
int gr_hand_train(gr_hand_model *model, gr_hand_start start, const gr_hand_data *data,
                  gr_hand_recipe recipe, gr_training training, gr_error *err);

#endif
