#include <grabar/geom.h>

bool gr_homography_of_square(gr_homography *out, const gr_vec2 corners[4])
{
    double x[4], y[4], turns[4];
    for (int i = 0; i < 4; i++) {
        x[i] = corners[i].x;
        y[i] = corners[i].y;
    }
    for (int i = 0; i < 4; i++) {
        int next = (i + 1) % 4, last = (i + 3) % 4;
        turns[i] = (x[next] - x[i]) * (y[last] - y[i]) - (y[next] - y[i]) * (x[last] - x[i]);
        if (!isnormal(turns[i]))
            return false;
    }
    /* A corner's projective weight is in proportion to the triangle that leaves it out. */
    double right = turns[3] / turns[2], down = turns[1] / turns[2];
    *out = (gr_homography){{right * x[1] - x[0], down * x[3] - x[0], x[0], right * y[1] - y[0],
                            down * y[3] - y[0], y[0], right - 1, down - 1, 1}};
    return true;
}

gr_homography gr_homography_chain(const gr_homography *outer, const gr_homography *inner)
{
    gr_homography out = {{0}};
    for (int i = 0; i < 9; i++)
        for (int k = 0; k < 3; k++)
            out.m[i] += outer->m[i / 3 * 3 + k] * inner->m[k * 3 + i % 3];
    return out;
}

gr_homography gr_homography_inverse(const gr_homography *map)
{
    const double *m = map->m;
    gr_homography out;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            int r1 = (row + 1) % 3 * 3, r2 = (row + 2) % 3 * 3;
            int c1 = (column + 1) % 3, c2 = (column + 2) % 3;
            out.m[column * 3 + row] = m[r1 + c1] * m[r2 + c2] - m[r1 + c2] * m[r2 + c1];
        }
    double determinant = m[0] * out.m[0] + m[1] * out.m[3] + m[2] * out.m[6];
    for (int i = 0; i < 9; i++)
        out.m[i] /= determinant;
    return out;
}
