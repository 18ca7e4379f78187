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

/* A column of tiles. Weights are often read once, from main memory: each step of each tile fetches
 * a little of the next panels, so that they arrive as these are finished. */
typedef struct {
    int row, panel;
    const char *ahead;
    ptrdiff_t ahead_step;
} cursor;

/* What each copy of the loop knows when it is compiled. */
typedef struct {
    int rows, panels;
} form;

INLINE ptrdiff_t offset_of(gr_offsets offsets, int i)
{
    return offsets.list ? offsets.list[i] : i * offsets.step;
}

/* One test for the whole tile: its depth is often only 16, so it must start at little cost. */
INLINE void find_rows(float **rows, const float *base, gr_offsets offsets, int first, const form f)
{
    if (offsets.list) {
        UNROLL
        for (int r = 0; r < f.rows; r++)
            rows[r] = (float *)base + offsets.list[first + r];
    } else {
        UNROLL
        for (int r = 0; r < f.rows; r++)
            rows[r] = r ? rows[r - 1] + offsets.step : (float *)base + first * offsets.step;
    }
}

INLINE void multiply(vf sum[MAX_ROWS][MAX_VECTORS], float *const *a, ptrdiff_t at, const float *b,
                     ptrdiff_t b_panel, const form f)
{
    vf weights[MAX_VECTORS];
    UNROLL
    for (int v = 0; v < f.panels * PANEL_VECTORS; v++)
        weights[v] = vf_load(b + v / PANEL_VECTORS * b_panel + v % PANEL_VECTORS * LANES);
    UNROLL
    for (int r = 0; r < f.rows; r++) {
        vf value = vf_splat(a[r][at]);
        UNROLL
        for (int v = 0; v < f.panels * PANEL_VECTORS; v++)
            sum[r][v] += value * weights[v];
    }
}

INLINE void tile(const gr_gemm *g, cursor *at, const form f)
{
    const int vectors = f.panels * PANEL_VECTORS, column = at->panel * GR_NN_BLOCK;
    const ptrdiff_t a_step = g->a_step, b_step = g->b_step;
    float *a[MAX_ROWS], *c[MAX_ROWS];
    vf sum[MAX_ROWS][MAX_VECTORS] = {0};
    if (g->add) {
        find_rows(c, g->c + column, g->c_rows, at->row, f);
        UNROLL
        for (int i = 0; i < f.rows * f.panels; i++)
            __builtin_prefetch(c[i / f.panels] + i % f.panels * GR_NN_BLOCK, 1);
    }
    if (g->bias) {
        UNROLL
        for (int i = 0; i < f.rows * vectors; i++)
            sum[i / vectors][i % vectors] = vf_load(g->bias + column + i % vectors * LANES);
    }
    find_rows(a, g->a, g->a_rows, at->row, f);
    for (int segment = 0; segment < g->segments; segment++) {
        const float *b = g->b + at->panel * g->b_panel + offset_of(g->b_segments, segment);
        ptrdiff_t k = offset_of(g->a_segments, segment);
        const ptrdiff_t end = k + g->depth * a_step;
        do {
            for (int p = 0; p < f.panels; p++)
                __builtin_prefetch(at->ahead + p * g->b_panel * (ptrdiff_t)sizeof *b, 0, 2);
            at->ahead += at->ahead_step;
            multiply(sum, a, k, b, g->b_panel, f);
            b += b_step;
            k += a_step;
        } while (k != end);
    }
    find_rows(c, g->c + column, g->c_rows, at->row, f);
    if (g->add) {
        UNROLL
        for (int i = 0; i < f.rows * vectors; i++)
            sum[i / vectors][i % vectors] += vf_load(c[i / vectors] + i % vectors * LANES);
    }
    UNROLL
    for (int i = 0; i < f.rows * vectors; i++)
        vf_store(c[i / vectors] + i % vectors * LANES, sum[i / vectors][i % vectors]);
    at->row += f.rows;
}

/* Each branch makes the form a constant. */
static void tiles(const gr_gemm *g, cursor *at, int count, int rows, int panels)
{
    cursor here = *at;
    UNROLL
    for (int i = 0; i < MAX_ROWS * MAX_PANELS; i++) {
        const form f = {i % MAX_ROWS + 1, i / MAX_ROWS + 1};
        if (f.rows == rows && f.panels == panels)
            for (int done = 0; done < count; done++)
                tile(g, &here, f);
    }
    *at = here;
}

static void gemm(const gr_gemm *g)
{
    if (g->rows == 0)
        return;
    /* Even heights: a last tile of one row would wait on the latency of every multiply-add. */
    int count = GR_DIV_UP(g->rows, MAX_ROWS), rows = g->rows / count, taller = g->rows % count;
    int ahead_step =
        g->b_step == GR_NN_BLOCK ? GR_DIV_UP(GR_NN_BLOCK * (int)sizeof(float), count) : 0;
    for (int panel = 0, left = g->columns / GR_NN_BLOCK; left > 0;) {
        int panels = left == MAX_PANELS + 1 ? left / 2 : GR_MIN(left, MAX_PANELS);
        left -= panels;
        const float *next = left ? g->b + (panel + panels) * g->b_panel : g->next_b;
        cursor at = {0, panel, (const char *)(next ? next : g->b), ahead_step};
        if (taller)
            tiles(g, &at, taller, rows + 1, panels);
        tiles(g, &at, count - taller, rows, panels);
        panel += panels;
    }
}

void ISA(gr_gemm_kernels)(gr_kernels *kernels)
{
    kernels->gemm = gemm;
}
