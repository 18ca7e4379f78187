/* Which sample each place of each batch gets. It depends on the seed and the step alone. */
#ifndef GRABAR_HAND_FEED_H
#define GRABAR_HAND_FEED_H

#include <grabar/hand_train.h>

typedef struct {
    const gr_hand_data *data;
    const gr_hand_recipe *recipe;
    size_t main_count, real_count;
    size_t occlusion_count; /* samples, of either kind, that can train the occlusion net */
    uint32_t fingerprint;   /* of all the keys */
    size_t real_occlusion_count;
    int step;
    gr_hand_stage stage;
    bool has_window; /* the model does */
} gr_feed;

/* Counts the samples, and checks that each has the layers that training needs. */
int gr_feed_open(gr_feed *feed, const gr_hand_data *data, const gr_hand_recipe *recipe,
                 gr_error *err);
/* A gr_batch's order: the costly items first, so that each rank and thread gets as many. */
void gr_feed_order(const gr_feed *feed, int *order);
/* A gr_batch's fetch, whose context is the feed. */
int gr_feed_fetch(void *context, int index, gr_tuple *tuple, gr_error *err);

/* Adds val_odsc and val_hand_iou, where the samples have the layers for them, to a JSON object. */
int gr_hand_validate(const gr_hand_model *model, const gr_dataset *samples, gr_pool *pool,
                     gr_ranks *ranks, cJSON *scores, gr_error *err);
/* The same check of layers as for training data. Returns how many samples have occlusion, or -1. */
int64_t gr_check_training_layers(const gr_dataset *samples, gr_error *err);

#endif
