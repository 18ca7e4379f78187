/* Nonlinear scale spaces: a picture is blurred within its regions, and hardly across their edges.
 */
#ifndef GRABAR_FEATURES_DIFFUSION_H
#define GRABAR_FEATURES_DIFFUSION_H

#include "stages.h"

#define GR_FIRST_SIGMA 1.6f /* the blur of a level of scale 1 */

enum {
    GR_PLANE_PAD = 16,  /* floats on either side of a row, which repeat its ends */
    GR_MAX_REACH = 32,  /* of a filter */
    GR_LINE_BLOCK = 16, /* rows or columns solved at once */
};

static inline int gr_plane_stride(int width)
{
    return GR_ROUND_UP(width, 16) + 2 * GR_PLANE_PAD;
}

/* In floats, for a thread. */
static inline size_t gr_plane_scratch(int width, int height)
{
    return 2 * (size_t)GR_LINE_BLOCK * (size_t)gr_plane_stride(GR_MAX(width, height));
}

/* One pass over planes of a level's size. Past an edge, the edge repeats. */
typedef struct {
    const gr_level *level;
    float *out, *out_y;
    const float *in, *second;
    float amount;
} gr_plane_pass;

/* Lines `from` to `to` of a pass. */
typedef void gr_plane_kernel(const gr_plane_pass *pass, int from, int to, float *scratch);

#define GR_PLANE_KERNEL(name) \
    GR_DECLARE_ISAS(void, name, (const gr_plane_pass *pass, int from, int to, float *scratch))

/* A Gaussian with a sigma of `amount`, up to 2. */
GR_PLANE_KERNEL(gr_plane_blur);
/* Perona and Malik's 1 / (1 + |gradient|^2 / amount^2). */
GR_PLANE_KERNEL(gr_plane_conductance);
/* An explicit step of `amount` in time, with the conductance in `second`. */
GR_PLANE_KERNEL(gr_plane_step);
/* The halves of an implicit step by additive operator splitting: first the columns, which it takes
 * for lines, and then the rows, which add to `out`. */
GR_PLANE_KERNEL(gr_plane_solve_columns);
GR_PLANE_KERNEL(gr_plane_solve_rows);
/* Scharr's derivatives with taps `amount` apart, and times that. Also packs the level's samples:
 * from the top, 11 signed bits each of 8 dx and 8 dy, and 10 bits of 4 times `second`. */
GR_PLANE_KERNEL(gr_plane_gradient);
/* The determinant of the same derivatives of dx, `in`, and dy, `second`. */
GR_PLANE_KERNEL(gr_plane_hessian);
/* The means of 2x2 pixels of `in`, whose stride is `amount`. */
GR_PLANE_KERNEL(gr_plane_halve);

#endif
