/* The pixel loops of optical flow. Each works on the rows from `first` up to `end`, and pads what
 * it writes unless it says otherwise. */
#ifndef GRABAR_FLOW_KERNELS_H
#define GRABAR_FLOW_KERNELS_H

#include <grabar/flow.h>
#include <grabar/image.h>

#include "base/dispatch.h"
#include "plane.h"

#define GR_DECLARE_BAND_TASK(name) \
    GR_DECLARE_ISAS(void, name, (const void *context, int first, int end))

enum { GR_LEAST_BAND = 16 };

/* One frame at one size. Intensities run from 0 to 1. */
typedef struct {
    gr_plane grey;
    gr_plane texture;      /* what is compared between frames */
    gr_plane across, down; /* how firmly each pixel's flow is tied to the next one's, up to 1 */
} gr_level;

typedef struct {
    gr_plane out, in;
    const gr_image *frame;
    gr_plane scratch; /* as wide as `in`, and as high as `out` */
    float amount;
    int reach;
} gr_filter;

/* Runs one kernel over the rows of `filter.out`. */
void gr_filter_run(gr_pool *pool, gr_band_task *kernel, gr_filter filter);
/* A light blur, by way of a spare plane: the two change places. */
void gr_filter_soften(gr_pool *pool, gr_plane *plane, gr_plane *spare, int reach);

/* From `frame`. */
GR_DECLARE_BAND_TASK(gr_filter_grey);
/* By the taps `amount`, 1 - 2 `amount`, `amount`, which lie `reach` apart, in both directions. */
GR_DECLARE_BAND_TASK(gr_filter_blur);
/* Bilinear, times `amount`. */
GR_DECLARE_BAND_TASK(gr_filter_resize);
/* The median of five across, of the medians of five down. */
GR_DECLARE_BAND_TASK(gr_filter_median);
/* The context is a gr_level, whose other planes are made from `grey`. */
GR_DECLARE_BAND_TASK(gr_level_describe);

/* The state of TV-L1 on one level. */
typedef struct {
    const gr_level *from, *to;
    gr_plane flow[2], spare[2];
    gr_plane dual[2][2]; /* of each component, across and down */
    gr_plane data[3];    /* the residual is data[0] u + data[1] v + data[2] */
    float lambda, theta, tau;
    bool plain;
    int steps; /* of the pass in hand */
} gr_tvl1;

/* Samples the texture of `to` along the flow, into spare[0]. */
GR_DECLARE_BAND_TASK(gr_tvl1_warp);
/* From spare[0] to `data`, which is not padded. */
GR_DECLARE_BAND_TASK(gr_tvl1_linearise);
/* Takes `steps` iterations while the rows are in the cache. Towards a neighbouring band it takes
 * fewer and fewer; gr_tvl1_mend then makes those up at the row where two bands meet. Bands have at
 * least 2 `steps` rows. The flow is not padded. */
GR_DECLARE_BAND_TASK(gr_tvl1_iterate);
GR_DECLARE_ISAS(void, gr_tvl1_mend, (const gr_tvl1 *state, int row));
/* Gives each pixel, in `spare`, the flow of a neighbour that fits it much better than its own. */
GR_DECLARE_BAND_TASK(gr_tvl1_snap);

#endif
