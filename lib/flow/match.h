/* A start for large motions. Patches on a grid are matched both ways, from the top of the pyramid
 * down, by PatchMatch (Barnes 2009; coarse to fine as in Hu 2016). The matches that hold up are
 * then spread over the rest. */
#ifndef GRABAR_FLOW_MATCH_H
#define GRABAR_FLOW_MATCH_H

#include "kernels.h"

enum { GR_SEED_STEP = 3, GR_PATCH_PLANES = 6 };

/* For each pixel, four bytes that tell its gradients. A patch is 4x4 of them, two pixels apart, so
 * the even and the odd columns of a row are kept apart. */
typedef struct {
    int width, height;
    bool wraps;
    uint32_t *words;
} gr_patches;

typedef struct {
    int u, v, cost;
    float trust; /* 0 to 1 */
} gr_seed;

typedef struct {
    int columns, rows;
    gr_seed *seeds;
} gr_grid;

static inline int gr_seed_count(int pixels)
{
    return GR_DIV_UP(pixels, GR_SEED_STEP);
}

/* The pixel of a seed, and the seed of a pixel, along one side. */
static inline int gr_seed_pixel(int seed, int seeds, int pixels)
{
    return (int)(((float)seed + 0.5f) * (float)pixels / (float)seeds);
}

static inline int gr_pixel_seed(int pixel, int seeds, int pixels)
{
    return (int)(((float)pixel + 0.5f) * (float)seeds / (float)pixels);
}

size_t gr_patches_words(int width, int height);
/* `room` holds GR_PATCH_PLANES planes of this size. */
void gr_patches_describe(const gr_patches *out, const gr_plane *grey, float *room, gr_pool *pool);

/* Matches `count` levels, from the last to the first, each into its grid. The trust of the first
 * grid's seeds says how sharply their best match stands out. */
void gr_match_levels(const gr_grid *grids, const gr_patches *from, const gr_patches *to, int count);

/* Fills two planes of the grid's size with flow in their own pixels, from those seeds that the
 * `reverse` grid and their neighbours agree with. `grey` is the matched level. */
size_t gr_spread_bytes(const gr_grid *grid);
void gr_spread_matches(const gr_plane out[2], const gr_grid *grid, const gr_grid *reverse,
                       const gr_plane *grey, void *room);

#endif
