/* Which crop each place of each batch gets. It depends on the seed and the step alone. */
#ifndef GRABAR_SCENE_SEGMENT_FEED_H
#define GRABAR_SCENE_SEGMENT_FEED_H

#include <grabar/scene_train.h>

typedef struct {
    const gr_scene_data *data;
    const gr_scene_recipe *recipe;
    const gr_scene_design *design;
    const float *weights; /* by id */
    int step;
} gr_crop_feed;

/* A gr_crop_batch's fetch, whose context is the feed. */
int gr_crop_fetch(void *context, int index, gr_crop *crop, gr_error *err);

void gr_count_ids(int64_t counts[GR_CLASS_IDS], const gr_image *classes);

#endif
