/* The cheapest cut through a grid. */
#ifndef GRABAR_PANO_CUT_H
#define GRABAR_PANO_CUT_H

#include <grabar/base.h>

typedef enum { GR_CUT_ABSENT, GR_CUT_OPEN, GR_CUT_OLD, GR_CUT_NEW } gr_cut_side;

/* Gives each open cell one of the two sides, and GR_CUT_OLD where it makes no difference. Parting
 * two neighbours costs the sum of their costs, which are below 1 << 16. The cells of the grid's rim
 * must be absent. */
int gr_cut_grid(uint8_t *sides, const int *costs, int width, int height, gr_error *err);

#endif
