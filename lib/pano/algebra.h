/* 3x3 matrices in doubles, and the solvers that LAPACK gives. */
#ifndef GRABAR_PANO_ALGEBRA_H
#define GRABAR_PANO_ALGEBRA_H

#include <grabar/geom.h>

typedef gr_homography gr_mat3;

typedef struct {
    double x, y, z;
} gr_ray;

static inline gr_mat3 gr_mat3_diagonal(double x, double y, double z)
{
    return (gr_mat3){{x, 0, 0, 0, y, 0, 0, 0, z}};
}

static inline gr_mat3 gr_mat3_identity(void)
{
    return gr_mat3_diagonal(1, 1, 1);
}

static inline gr_mat3 gr_mat3_shift(double x, double y)
{
    return (gr_mat3){{1, 0, x, 0, 1, y, 0, 0, 1}};
}

static inline gr_mat3 gr_mat3_times(gr_mat3 outer, gr_mat3 inner)
{
    return gr_homography_chain(&outer, &inner);
}

static inline gr_mat3 gr_mat3_inverse(gr_mat3 matrix)
{
    return gr_homography_inverse(&matrix);
}

/* outer middle inner^-1: a map, with other coordinates at its two ends. */
static inline gr_mat3 gr_mat3_between(gr_mat3 outer, gr_mat3 middle, gr_mat3 inner)
{
    return gr_mat3_times(outer, gr_mat3_times(middle, gr_mat3_inverse(inner)));
}

static inline gr_ray gr_mat3_ray(const gr_mat3 *matrix, gr_ray ray)
{
    const double *m = matrix->m;
    return (gr_ray){m[0] * ray.x + m[1] * ray.y + m[2] * ray.z,
                    m[3] * ray.x + m[4] * ray.y + m[5] * ray.z,
                    m[6] * ray.x + m[7] * ray.y + m[8] * ray.z};
}

static inline gr_ray gr_mat3_point(const gr_mat3 *matrix, double x, double y)
{
    return gr_mat3_ray(matrix, (gr_ray){x, y, 1});
}

static inline double gr_ray_dot(gr_ray a, gr_ray b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline gr_ray gr_ray_cross(gr_ray a, gr_ray b)
{
    return (gr_ray){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline gr_ray gr_ray_scale(gr_ray a, double factor)
{
    return (gr_ray){a.x * factor, a.y * factor, a.z * factor};
}

static inline gr_ray gr_ray_unit(gr_ray a)
{
    return gr_ray_scale(a, 1 / sqrt(gr_ray_dot(a, a) + 1e-300));
}

double gr_ray_angle(gr_ray a, gr_ray b);
double gr_mat3_determinant(const gr_mat3 *matrix);
gr_mat3 gr_mat3_scaled(gr_mat3 matrix, double factor);
/* Scaled by a positive number, to a determinant of 1 or -1. */
gr_mat3 gr_mat3_normal(gr_mat3 matrix);
/* Adds weight a b^T. */
void gr_mat3_add_outer(gr_mat3 *sum, gr_ray a, gr_ray b, double weight);
/* The rotation about this vector, by its length. */
gr_mat3 gr_mat3_turn(gr_ray vector);
gr_mat3 gr_mat3_nearest_rotation(gr_mat3 matrix);
/* Largest first. */
void gr_mat3_singular_values(double out[3], gr_mat3 matrix);
/* Of a symmetric matrix: the unit eigenvector of the least eigenvalue. */
gr_ray gr_mat3_least_axis(gr_mat3 matrix);

#endif
