#include <grabar/geom.h>

/* Gaussian elimination, which needs no pivoting for such a matrix. */
bool gr_solve_symmetric(double *a, double *b, int n, int columns)
{
    for (int k = 0; k < n; k++) {
        if (!(a[k * n + k] > 0))
            return false;
        for (int i = k + 1; i < n; i++) {
            double factor = a[k * n + i] / a[k * n + k];
            for (int j = i; j < n; j++)
                a[i * n + j] -= factor * a[k * n + j];
            for (int j = 0; j < columns; j++)
                b[i * columns + j] -= factor * b[k * columns + j];
        }
    }
    for (int i = n - 1; i >= 0; i--)
        for (int j = 0; j < columns; j++) {
            for (int k = i + 1; k < n; k++)
                b[i * columns + j] -= a[i * n + k] * b[k * columns + j];
            b[i * columns + j] /= a[i * n + i];
        }
    return true;
}
