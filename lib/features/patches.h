/* Exact matches, made by comparing the pixels around points once a homography is roughly known. */
#ifndef GRABAR_FEATURES_PATCHES_H
#define GRABAR_FEATURES_PATCHES_H

#include "stages.h"

enum { GR_PATCH_RADIUS = 7 };

/* In the pixels of two levels. */
typedef struct {
    const gr_level *a, *b;
    float ax[GR_BATCH], ay[GR_BATCH];
    float bx[GR_BATCH], by[GR_BATCH];                             /* a guess, and then the answer */
    float xx[GR_BATCH], xy[GR_BATCH], yx[GR_BATCH], yy[GR_BATCH]; /* as in gr_local_map */
    float likeness[GR_BATCH]; /* the correlation there; 0 where a patch cannot fix a point */
} gr_patches;

/* Slides each patch of a over b to where it fits best, whatever the brightness and contrast. */
GR_DECLARE_ISAS(void, gr_slide_patches, (gr_patches * patches));

#endif
