/* Normal equations over a graph: each node has `size` unknowns, and only the nodes of a pair are
 * coupled. Nodes are reordered to make the matrix a narrow band, so a chain or a ring of any length
 * is solved in linear time. */
#ifndef GRABAR_PANO_SYSTEM_H
#define GRABAR_PANO_SYSTEM_H

#include <grabar/base.h>

typedef struct {
    int nodes, size, band;
    int *place;
    double *matrix, *factor, *right, *answer;
} gr_system;

typedef struct {
    int a, b;
} gr_node_pair;

/* Free it even after a failure. */
int gr_system_new(gr_system *out, int nodes, int size, const gr_node_pair *pairs, int count,
                  gr_error *err);
void gr_system_free(gr_system *system);
void gr_system_clear(gr_system *system);
/* Adds to the coefficient of unknown j of node b in equation i of node a. Add to both triangles. */
void gr_system_add(gr_system *system, int a, int i, int b, int j, double value);
void gr_system_add_right(gr_system *system, int a, int i, double value);
/* With the diagonal larger by the share `damping`. False if it is not positive definite. */
bool gr_system_solve(gr_system *system, double damping);
const double *gr_system_answer(const gr_system *system, int node);

#endif
