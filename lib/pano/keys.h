/* Choosing the key frames of a long clip, as its frames come. */
#ifndef GRABAR_PANO_KEYS_H
#define GRABAR_PANO_KEYS_H

#include "graph.h"

/* A decoded frame. Each holder counts as a user. */
typedef struct {
    int users, frame;
    gr_sample *sample;
    const gr_image *rgb; /* the sample's; NULL if it cannot be decoded */
    gr_sight sight;
    double sharpness;
    gr_mat3 to_anchor;
} gr_shot;

/* Drops one user, and clears the pointer. */
void gr_shot_release(gr_shot **shot);
/* Finds the sharpness and the few features that following takes. Safe from any thread. */
int gr_shot_study(gr_shot *shot, const gr_align_options *options, gr_error *err);

/* Where a frame lies: by a key frame's node, or nowhere if that is -1. */
typedef struct {
    int node;
    gr_mat3 to_node;
} gr_tether;

/* Starts as {graph, album}. */
typedef struct {
    gr_graph *graph;
    gr_album *album;
    gr_shot *last, *best; /* the latest frame, and the sharpest that would do as the next key */
    int anchor;           /* the node that those two are measured against */
    gr_mat3 chained[GR_PANO_MAX_KEY_FRAMES]; /* to the first node of the same unbroken run */
    int run_start;
} gr_key_chooser;

/* Makes the shot a key frame with no known neighbour. */
int gr_keys_take(gr_key_chooser *keys, gr_shot *shot, gr_error *err);
/* Follows the clip to its next frame. This or an earlier one may become a key frame. */
int gr_keys_follow(gr_key_chooser *keys, gr_shot *shot, bool must_be_key, gr_tether *out,
                   gr_error *err);
/* Covers the clip's end. */
int gr_keys_finish(gr_key_chooser *keys, gr_error *err);
void gr_keys_free(gr_key_chooser *keys);

#endif
