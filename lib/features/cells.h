/* A frame cut into cells that are about square. */
#ifndef GRABAR_FEATURES_CELLS_H
#define GRABAR_FEATURES_CELLS_H

#include <grabar/geom.h>

typedef struct {
    int columns, rows;
    gr_vec2 density; /* cells in a pixel */
} gr_cells;

/* At most `count` of them. */
static inline gr_cells gr_cells_make(int width, int height, int count)
{
    int columns = (int)lroundf(sqrtf((float)count * (float)width / (float)height));
    columns = GR_CLAMP(columns, 1, count);
    int rows = count / columns;
    return (gr_cells){columns, rows, {(float)columns / (float)width, (float)rows / (float)height}};
}

static inline int gr_cell_column(const gr_cells *cells, float x)
{
    return (int)GR_CLAMP(x * cells->density.x, 0.0f, (float)cells->columns - 1);
}

static inline int gr_cell_row(const gr_cells *cells, float y)
{
    return (int)GR_CLAMP(y * cells->density.y, 0.0f, (float)cells->rows - 1);
}

/* A point outside the frame gets the nearest cell. */
static inline int gr_cell_of(const gr_cells *cells, gr_vec2 at)
{
    return gr_cell_row(cells, at.y) * cells->columns + gr_cell_column(cells, at.x);
}

#endif
