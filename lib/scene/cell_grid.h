/* Sums over a window 64 pixels square round each pixel, kept for cells and interpolated. */
#ifndef GRABAR_SCENE_CELL_GRID_H
#define GRABAR_SCENE_CELL_GRID_H

#include <grabar/base.h>

enum { CELL = 16 };

/* Release `sums` with free(). */
typedef struct {
    int columns, rows, channels;
    float *sums;
} cell_grid;

/* For a picture of this size, with every sum at 0. */
int gr_cells_new(cell_grid *out, int width, int height, int channels, gr_error *err);
/* Turns each cell's sums into its window's. */
int gr_cells_widen(cell_grid *grid, gr_error *err);

/* The cell that holds a pixel. */
static inline float *cell_at(const cell_grid *grid, int x, int y)
{
    size_t cell = (size_t)(y / CELL) * (size_t)grid->columns + (size_t)(x / CELL);
    return grid->sums + cell * (size_t)grid->channels;
}

/* One channel, interpolated at a pixel. */
static inline float cell_value(const cell_grid *grid, int x, int y, int channel)
{
    x = GR_CLAMP(x - CELL / 2, 0, (grid->columns - 1) * CELL - 1);
    y = GR_CLAMP(y - CELL / 2, 0, (grid->rows - 1) * CELL - 1);
    const float *above = cell_at(grid, x, y) + channel;
    const float *below = above + (size_t)grid->columns * (size_t)grid->channels;
    float right = (float)(x % CELL) / CELL, down = (float)(y % CELL) / CELL;
    float top = above[0] + (above[grid->channels] - above[0]) * right;
    return top + (below[0] + (below[grid->channels] - below[0]) * right - top) * down;
}

#endif
