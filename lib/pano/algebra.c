#include "algebra.h"

#include <lapacke.h>

enum { WORK = 64 };

double gr_ray_angle(gr_ray a, gr_ray b)
{
    gr_ray cross = gr_ray_cross(a, b);
    return atan2(sqrt(gr_ray_dot(cross, cross)), gr_ray_dot(a, b));
}

double gr_mat3_determinant(const gr_mat3 *matrix)
{
    const double *m = matrix->m;
    return gr_ray_dot((gr_ray){m[0], m[1], m[2]},
                      gr_ray_cross((gr_ray){m[3], m[4], m[5]}, (gr_ray){m[6], m[7], m[8]}));
}

gr_mat3 gr_mat3_scaled(gr_mat3 matrix, double factor)
{
    for (int i = 0; i < 9; i++)
        matrix.m[i] *= factor;
    return matrix;
}

gr_mat3 gr_mat3_normal(gr_mat3 matrix)
{
    return gr_mat3_scaled(matrix, 1 / cbrt(fabs(gr_mat3_determinant(&matrix))));
}

void gr_mat3_add_outer(gr_mat3 *sum, gr_ray a, gr_ray b, double weight)
{
    const double rows[] = {a.x, a.y, a.z}, columns[] = {b.x, b.y, b.z};
    for (int i = 0; i < 9; i++)
        sum->m[i] += weight * rows[i / 3] * columns[i % 3];
}

gr_mat3 gr_mat3_turn(gr_ray vector)
{
    double angle = sqrt(gr_ray_dot(vector, vector)), c = cos(angle);
    gr_ray axis = gr_ray_unit(vector), s = gr_ray_scale(axis, sin(angle));
    gr_mat3 out = {{c, -s.z, s.y, s.z, c, -s.x, -s.y, s.x, c}};
    gr_mat3_add_outer(&out, axis, axis, 1 - c);
    return out;
}

/* LAPACK's error handler ends the process, so it is never given a NaN. */
static gr_mat3 finite_or_identity(gr_mat3 matrix)
{
    for (int i = 0; i < 9; i++)
        if (!isfinite(matrix.m[i]))
            return gr_mat3_identity();
    return matrix;
}

/* LAPACK reads columns where we write rows, so it decomposes the transpose, and U and V swap. */
static void decompose(gr_mat3 *u, double values[3], gr_mat3 *v_transposed, gr_mat3 matrix)
{
    double work[WORK];
    matrix = finite_or_identity(matrix);
    LAPACKE_dgesvd_work(LAPACK_COL_MAJOR, 'A', 'A', 3, 3, matrix.m, 3, values, v_transposed->m, 3,
                        u->m, 3, work, WORK);
}

gr_mat3 gr_mat3_nearest_rotation(gr_mat3 matrix)
{
    gr_mat3 u, v;
    double values[3];
    decompose(&u, values, &v, matrix);
    double sign = gr_mat3_determinant(&u) * gr_mat3_determinant(&v) < 0 ? -1 : 1;
    return gr_mat3_times(u, gr_mat3_times(gr_mat3_diagonal(1, 1, sign), v));
}

void gr_mat3_singular_values(double out[3], gr_mat3 matrix)
{
    gr_mat3 u, v;
    decompose(&u, out, &v, matrix);
}

gr_ray gr_mat3_least_axis(gr_mat3 matrix)
{
    double values[3], work[WORK];
    matrix = finite_or_identity(matrix);
    LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'L', 3, matrix.m, 3, values, work, WORK);
    return (gr_ray){matrix.m[0], matrix.m[1], matrix.m[2]};
}
