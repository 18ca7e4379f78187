/* The nets see a large frame at a fraction of its size. Along the hand's outline, each pixel's
 * odds move by whether its colour is nearer that of the hand or of the background close by. */
#include "odds.h"

#include <math.h>
#include <stdlib.h>

enum {
    CELLS_ACROSS = 64,
    SAMPLES = 4, /* along a cell's side */
    SURE = 12,   /* odds this far from even say whose colour a pixel has */
    LEAST = 3,   /* samples that make a colour */
};
#define PULL 32.0f  /* of the odds, at most */
#define FAINT 40.0f /* colours this far apart pull half as hard */

typedef struct {
    float sums[2][4]; /* of background and hand: red, green, blue and the count */
} cell;

typedef struct {
    cell *cells;
    int side, columns, rows;
} grid;

static void sample_colours(grid g, const gr_image *odds, const gr_image *frame)
{
    int step = GR_DIV_UP(g.side, SAMPLES);
    for (int y = step / 2; y < frame->height; y += step)
        for (int column = 0, x = step / 2; column < g.columns; column++) {
            cell *into = &g.cells[y / g.side * g.columns + column];
            for (; x < GR_MIN((column + 1) * g.side, frame->width); x += step) {
                int lean = *gr_image_at(odds, x, y) - GR_LIKELY;
                if (abs(lean) < SURE)
                    continue;
                const uint8_t *rgb = gr_image_at(frame, x, y);
                float *sums = into->sums[lean > 0];
                for (int c = 0; c < 3; c++)
                    sums[c] += (float)rgb[c];
                sums[3]++;
            }
        }
}

/* Of the 3x3 cells around one. */
static cell gather(grid g, int column, int row)
{
    cell all = {0};
    for (int y = GR_MAX(row - 1, 0); y < GR_MIN(row + 2, g.rows); y++)
        for (int x = GR_MAX(column - 1, 0); x < GR_MIN(column + 2, g.columns); x++)
            for (int i = 0; i < 8; i++)
                all.sums[i / 4][i % 4] += g.cells[y * g.columns + x].sums[i / 4][i % 4];
    return all;
}

static void pull_cell(gr_image *odds, const gr_image *frame, gr_rect area, cell near)
{
    float axis[3], length2 = FAINT * FAINT, middle = 0;
    for (int c = 0; c < 3; c++) {
        float back = near.sums[0][c] / near.sums[0][3], hand = near.sums[1][c] / near.sums[1][3];
        axis[c] = hand - back;
        length2 += axis[c] * axis[c];
        middle += axis[c] * (hand + back) / 2;
    }
    float scale = 2 * PULL / length2;
    for (int y = area.y; y < GR_MIN(area.y + area.height, frame->height); y++) {
        uint8_t *row = gr_image_at(odds, 0, y);
        const uint8_t *rgb = gr_image_at(frame, area.x, y);
        for (int x = area.x; x < GR_MIN(area.x + area.width, frame->width); x++, rgb += 3) {
            float along =
                axis[0] * (float)rgb[0] + axis[1] * (float)rgb[1] + axis[2] * (float)rgb[2];
            float level = (float)row[x] + 0.5f + GR_CLAMP((along - middle) * scale, -PULL, PULL);
            row[x] = (uint8_t)GR_CLAMP(level, 0.0f, 255.0f);
        }
    }
}

int gr_refine_outline(gr_image *odds, const gr_image *frame, gr_error *err)
{
    grid g = {.side = GR_MAX((int)lround(sqrt((double)gr_image_area(frame)) / CELLS_ACROSS), 2)};
    g.columns = GR_DIV_UP(frame->width, g.side);
    g.rows = GR_DIV_UP(frame->height, g.side);
    g.cells = gr_alloc((size_t)g.columns * g.rows, sizeof *g.cells, err);
    if (!g.cells)
        return -1;
    sample_colours(g, odds, frame);
    for (int row = 0; row < g.rows; row++)
        for (int column = 0; column < g.columns; column++) {
            cell near = gather(g, column, row);
            if (near.sums[0][3] >= LEAST && near.sums[1][3] >= LEAST)
                pull_cell(odds, frame, (gr_rect){column * g.side, row * g.side, g.side, g.side},
                          near);
        }
    free(g.cells);
    return 0;
}
