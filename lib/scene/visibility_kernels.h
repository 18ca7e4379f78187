#ifndef GRABAR_VISIBILITY_KERNELS_H
#define GRABAR_VISIBILITY_KERNELS_H

#include "base/dispatch.h"

/* The finest of the four scales has a sensitivity of 0, so three count. After their bands comes the
 * low-pass residue. */
enum { SCALES = 3, ORIENTATIONS = 3, DIAGONAL = 1, RESIDUE = SCALES * ORIENTATIONS, BANDS };
enum { REACH = 4, TAPS = 2 * REACH + 1, ROW_SLACK = 32 };

/* One row of each band of two pictures: weighted, at half resolution, and readable for ROW_SLACK
 * past its end. */
typedef struct {
    const float *real[BANDS], *changed[BANDS];
    float saturations[RESIDUE]; /* to the power of EXCITATION */
    int count;
} band_rows;

#define EXCITATION 1.7f

typedef struct {
    /* L* / 100. `linear` gives the light of each byte. */
    void (*lightness)(float *out, const uint8_t *rgb, const float linear[256], int count);
    /* Filters down TAPS rows. */
    void (*filter_down)(float *out, const float *const *rows, bool high, int count);
    /* Filters round every other place of a row, which goes on for REACH to each side. */
    void (*filter_across)(float *out, const float *row, bool high, int count);
    /* out = a * share_a + b * share_b. */
    void (*mix)(float *out, const float *a, const float *b, float share_a, float share_b,
                int count);
    /* Puts the mean after each of `count` values, reading one more. */
    void (*stretch)(float *out, const float *row, int count);
    void (*measure)(float *out, const band_rows *rows);
    void (*solve)(float *out, const band_rows *rows, const float *target);
} visibility_kernels;

GR_DECLARE_ISAS(visibility_kernels, gr_visibility_kernels, (void));

#endif
