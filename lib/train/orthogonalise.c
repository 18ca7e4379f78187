/* Five Newton-Schulz steps X = (a + b A + c A A) X, where A = X X', with the coefficients of Muon
 * (Jordan et al., 2024). They trade an exact limit for a steep start: values end near 0.7 to 1.2.
 */
#include "orthogonalise.h"

#include <math.h>

#define LINEAR 3.4445f
#define CUBIC (-4.7750f)
#define QUINTIC 2.0315f

enum { STEPS = 5 };

size_t gr_orthogonalise_scratch(int rows, int columns)
{
    return 2 * (size_t)rows * (columns + rows);
}

/* c = a b, or a' b, with b and c `width` wide. */
static void multiply(const gr_kernels *kernels, float *c, int rows, const float *a, bool transposed,
                     const float *b, int depth, int width)
{
    kernels->gemm(&(gr_gemm){.rows = rows,
                             .columns = width,
                             .depth = depth,
                             .segments = 1,
                             .a = a,
                             .a_rows.step = transposed ? 1 : depth,
                             .a_step = transposed ? rows : 1,
                             .b = b,
                             .b_step = width,
                             .b_panel = GR_NN_BLOCK,
                             .c = c,
                             .c_rows.step = width});
}

void gr_orthogonalise(const gr_kernels *kernels, float *matrix, int rows, int columns,
                      float *scratch)
{
    /* It works on the transpose, whose width suits the kernel. */
    ptrdiff_t count = (ptrdiff_t)rows * columns, square = (ptrdiff_t)rows * rows;
    float *x = scratch, *next = x + count, *gram = next + count, *factor = gram + square;
    double squares = 1e-30;
    for (ptrdiff_t i = 0; i < count; i++)
        squares += (double)matrix[i] * matrix[i];
    float scale = (float)(1 / sqrt(squares));
    for (ptrdiff_t row = 0; row < rows; row++)
        for (ptrdiff_t column = 0; column < columns; column++)
            x[column * rows + row] = matrix[row * columns + column] * scale;
    for (int step = 0; step < STEPS; step++) {
        multiply(kernels, gram, rows, x, true, x, columns, rows);
        multiply(kernels, factor, rows, gram, false, gram, rows, rows);
        kernels->mix(factor, factor, QUINTIC, gram, CUBIC, square);
        for (ptrdiff_t i = 0; i < square; i += rows + 1)
            factor[i] += LINEAR;
        multiply(kernels, next, columns, x, false, factor, rows, rows);
        float *spent = x;
        x = next;
        next = spent;
    }
    for (ptrdiff_t row = 0; row < rows; row++)
        for (ptrdiff_t column = 0; column < columns; column++)
            matrix[row * columns + column] = x[column * rows + row];
}
