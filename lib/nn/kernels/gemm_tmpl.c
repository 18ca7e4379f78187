/* The matrix product behind every convolution, forward and backward. */
#include "base/vec.h"
#include "nn/kernels.h"

/* A tile of sums fills three quarters of the registers. */
enum {
    PANEL_VECTORS = GR_NN_BLOCK / LANES,
    MAX_PANELS = LANES == 16 ? 3 : 1,
    MAX_VECTORS = MAX_PANELS * PANEL_VECTORS,
    MAX_ROWS = VECTOR_REGISTERS * 3 / 4 / MAX_VECTORS,
};

/* Weights are often read once, from main memory. Each step of each tile fetches a little of the
 * next panels, so that they arrive as these are finished. */
typedef struct {
    const char *at;
    ptrdiff_t step;
} lookahead;

INLINE ptrdiff_t offset_of(gr_offsets offsets, int i)
{
    return offsets.list ? offsets.list[i] : i * offsets.step;
}

INLINE void tile(const gr_gemm *g, int row, int panel, lookahead *ahead, const int rows,
                 const int panels)
{
    const int vectors = panels * PANEL_VECTORS, column = panel * GR_NN_BLOCK;
    const ptrdiff_t a_step = g->a_step, b_step = g->b_step, b_panel = g->b_panel;
    const float *a[MAX_ROWS];
    vf sum[MAX_ROWS][MAX_VECTORS];
    UNROLL
    for (int r = 0; r < rows; r++) {
        a[r] = g->a + offset_of(g->a_rows, row + r);
        __builtin_prefetch(g->c + offset_of(g->c_rows, row + r) + column, 1);
        UNROLL
        for (int v = 0; v < vectors; v++)
            sum[r][v] = g->bias ? vf_load(g->bias + column + v * LANES) : (vf){0};
    }
    const char *wanted = ahead->at;
    const ptrdiff_t wanted_step = ahead->step;
    for (int segment = 0; segment < g->segments; segment++) {
        const float *b = g->b + panel * b_panel + offset_of(g->b_segments, segment);
        ptrdiff_t at = offset_of(g->a_segments, segment);
        const ptrdiff_t end = at + g->depth * a_step;
        do {
            vf weights[MAX_VECTORS];
            UNROLL
            for (int v = 0; v < vectors; v++)
                weights[v] = vf_load(b + v / PANEL_VECTORS * b_panel + v % PANEL_VECTORS * LANES);
            UNROLL
            for (int p = 0; p < panels; p++)
                __builtin_prefetch(wanted + p * b_panel * (ptrdiff_t)sizeof *b, 0, 2);
            UNROLL
            for (int r = 0; r < rows; r++) {
                vf value = vf_splat(a[r][at]);
                UNROLL
                for (int v = 0; v < vectors; v++)
                    sum[r][v] += value * weights[v];
            }
            wanted += wanted_step;
            b += b_step;
            at += a_step;
        } while (at != end);
    }
    ahead->at = wanted;
    const bool add = g->add;
    UNROLL
    for (int r = 0; r < rows; r++) {
        float *c = g->c + offset_of(g->c_rows, row + r) + column;
        UNROLL
        for (int v = 0; v < vectors; v++)
            vf_store(c + v * LANES, add ? sum[r][v] + vf_load(c + v * LANES) : sum[r][v]);
    }
}

/* `count` tiles of one height, which each branch makes a constant. */
INLINE void tiles(const gr_gemm *g, int row, int rows, int count, int panel, lookahead *ahead,
                  const int panels)
{
    UNROLL
    for (int height = 1; height <= MAX_ROWS; height++)
        if (rows == height)
            for (int i = 0; i < count; i++)
                tile(g, row + i * height, panel, ahead, height, panels);
}

static void tiles_of_width(const gr_gemm *g, int row, int rows, int count, int panel, int panels,
                           lookahead *ahead)
{
    UNROLL
    for (int width = 1; width <= MAX_PANELS; width++)
        if (panels == width)
            tiles(g, row, rows, count, panel, ahead, width);
}

static void gemm(const gr_gemm *g)
{
    if (g->rows == 0)
        return;
    /* Even heights: a last tile of one row would wait on the latency of every multiply-add. */
    int count = GR_DIV_UP(g->rows, MAX_ROWS), rows = g->rows / count, taller = g->rows % count;
    ptrdiff_t step =
        g->b_step == GR_NN_BLOCK ? GR_DIV_UP(GR_NN_BLOCK * (int)sizeof(float), count) : 0;
    for (int panel = 0, left = g->columns / GR_NN_BLOCK; left > 0;) {
        int panels = left == MAX_PANELS + 1 ? left / 2 : GR_MIN(left, MAX_PANELS);
        left -= panels;
        const float *next =
            left || !g->next_b ? g->b + (left ? panel + panels : 0) * g->b_panel : g->next_b;
        lookahead ahead = {(const char *)next, step};
        if (taller)
            tiles_of_width(g, 0, rows + 1, taller, panel, panels, &ahead);
        tiles_of_width(g, taller * (rows + 1), rows, count - taller, panel, panels, &ahead);
        panel += panels;
    }
}

void ISA(gr_gemm_kernels)(gr_kernels *kernels)
{
    kernels->gemm = gemm;
}
