#include "cell_grid.h"

#include <stdlib.h>

static size_t size_of(const cell_grid *grid)
{
    return (size_t)grid->columns * (size_t)grid->rows * (size_t)grid->channels;
}

int gr_cells_new(cell_grid *out, int width, int height, int channels, gr_error *err)
{
    /* One more each way, so that every pixel has cells on both sides. */
    *out = (cell_grid){GR_DIV_UP(width, CELL) + 1, GR_DIV_UP(height, CELL) + 1, channels, NULL};
    return (out->sums = gr_alloc(size_of(out), sizeof *out->sums, err)) ? 0 : -1;
}

/* Along `count` places that are `step` numbers apart; the outer two cells count half. */
static void widen_line(float *restrict out, const float *in, int count, size_t step)
{
    for (int at = 0; at < count; at++)
        for (int from = GR_MAX(at - 2, 0); from <= GR_MIN(at + 2, count - 1); from++)
            for (size_t i = 0; i < step; i++)
                out[(size_t)at * step + i] +=
                    (abs(from - at) == 2 ? 0.5f : 1) * in[(size_t)from * step + i];
}

int gr_cells_widen(cell_grid *grid, gr_error *err)
{
    size_t row = (size_t)grid->columns * (size_t)grid->channels, size = size_of(grid);
    float *across = gr_alloc(size, sizeof *across, err);
    if (!across)
        return -1;
    for (size_t at = 0; at < size; at += row)
        widen_line(across + at, grid->sums + at, grid->columns, (size_t)grid->channels);
    for (size_t i = 0; i < size; i++)
        grid->sums[i] = 0;
    widen_line(grid->sums, across, grid->rows, row);
    free(across);
    return 0;
}
