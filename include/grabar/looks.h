/* Varying the looks of an RGB picture, for training. */
#ifndef GRABAR_LOOKS_H
#define GRABAR_LOOKS_H

#include <grabar/image.h>

#include <math.h>

#define GR_DEGREES ((float)M_PI / 180)

typedef enum {
    GR_AUGMENT_NONE,
    GR_AUGMENT_PAPER,  /* flip, rotation, sharpness, brightness and contrast */
    GR_AUGMENT_STRONG, /* and zoom, any angle, colour, gamma, blur and noise */
} gr_augmentation;

/* As likely to divide as to multiply, by up to `most`. */
static inline float gr_rng_factor(gr_rng *rng, float most)
{
    return powf(most, gr_rng_uniform(rng, -1, 1));
}

/* Changes its sharpness and then its colours, in place. */
int gr_vary_looks(gr_image *image, gr_augmentation augmentation, gr_rng *rng, gr_error *err);

/* Moves each pixel's colour by a 3x3 matrix, then each channel through a curve. */
typedef struct {
    float matrix[3][3];
    float gain[3], gamma, contrast, noise;
} gr_grading;

gr_grading gr_grading_choose(bool strong, gr_rng *rng);
/* A turn about the grey axis, and a stretch away from it. */
void gr_grading_set_colour(gr_grading *g, float saturation, float hue);
void gr_grade(gr_image *image, gr_grading g, gr_rng *rng);
float gr_mean_level(const gr_image *image); /* 0..1, from a sample of its bytes */

#endif
