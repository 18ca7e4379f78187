#include "system.h"

#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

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
