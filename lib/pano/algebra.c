#include "algebra.h"

#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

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

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double gr_median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return count ? values[count / 2] : 0;
}

/* Numbers the nodes breadth first from `start` (Cuthill and McKee), and returns the last one. */
static int order_nodes(int *place, int *queue, int nodes, const gr_node_pair *pairs, int count,
                       int start)
{
    for (int i = 0; i < nodes; i++)
        place[i] = -1;
    for (int head = 0, tail = 0; head < nodes; head++) {
        if (head == tail) {
            while (place[start] >= 0)
                start = (start + 1) % nodes;
            queue[place[start] = tail++] = start;
        }
        for (const gr_node_pair *p = pairs; p < pairs + count; p++) {
            int other = p->a == queue[head] ? p->b : p->b == queue[head] ? p->a : -1;
            if (other >= 0 && place[other] < 0)
                queue[place[other] = tail++] = other;
        }
    }
    return queue[nodes - 1];
}

static size_t unknowns(const gr_system *system)
{
    return (size_t)system->nodes * (size_t)system->size;
}

int gr_system_new(gr_system *out, int nodes, int size, const gr_node_pair *pairs, int count,
                  gr_error *err)
{
    *out = (gr_system){nodes, size, .place = gr_alloc(2 * (size_t)nodes, sizeof(int), err)};
    if (!out->place)
        return -1;
    int far_end = order_nodes(out->place, out->place + nodes, nodes, pairs, count, 0), reach = 0;
    order_nodes(out->place, out->place + nodes, nodes, pairs, count, far_end);
    for (const gr_node_pair *p = pairs; p < pairs + count; p++)
        reach = GR_MAX(reach, abs(out->place[p->a] - out->place[p->b]));
    out->band = (reach + 1) * size;
    size_t entries = unknowns(out) * (size_t)out->band;
    if (!(out->matrix = gr_alloc(2 * (entries + unknowns(out)), sizeof(double), err)))
        return -1;
    out->right = out->matrix + entries;
    out->factor = out->right + unknowns(out);
    out->answer = out->factor + entries;
    return 0;
}

void gr_system_free(gr_system *system)
{
    free(system->place);
    free(system->matrix);
    *system = (gr_system){0};
}

void gr_system_clear(gr_system *system)
{
    memset(system->matrix, 0, (size_t)(system->factor - system->matrix) * sizeof(double));
}

void gr_system_add(gr_system *system, int a, int i, int b, int j, double value)
{
    int row = system->place[a] * system->size + i, column = system->place[b] * system->size + j;
    if (row >= column)
        system->matrix[(size_t)column * (size_t)system->band + (size_t)(row - column)] += value;
}

void gr_system_add_right(gr_system *system, int a, int i, double value)
{
    system->right[system->place[a] * system->size + i] += value;
}

bool gr_system_solve(gr_system *system, double damping)
{
    size_t n = unknowns(system);
    memcpy(system->factor, system->matrix,
           (size_t)(system->factor - system->matrix) * sizeof(double));
    for (size_t i = 0; i < n; i++) {
        double *diagonal = &system->factor[i * (size_t)system->band];
        *diagonal += damping * (*diagonal + 1);
    }
    return LAPACKE_dpbsv_work(LAPACK_COL_MAJOR, 'L', (int)n, system->band - 1, 1, system->factor,
                              system->band, system->answer, (int)n) == 0;
}

const double *gr_system_answer(const gr_system *system, int node)
{
    return system->answer + system->place[node] * system->size;
}
