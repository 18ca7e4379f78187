/* Levenberg-Marquardt on the eight numbers of a homography, in coordinates that are centred on the
 * inliers and scaled to their spread. */
#include "ties.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST = 5 };

typedef struct {
    double x, y, to_x, to_y, weight, sharpness; /* the last scales its squared error */
} pair;

typedef struct {
    pair *pairs;
    int count;
    double width; /* of Cauchy's loss, squared */
} problem;

typedef struct {
    double loss, normal[64], gradient[8];
} linearised;

/* `h` ends in 1. */
static linearised linearise(const problem *p, const double h[9])
{
    /* Both rows of the Jacobian are multiples of (x, y, 1) / w, so the normal matrix is made of
     * four weighted sums of that vector's outer product. */
    double sums[4][6] = {{0}}, pulls[3][3] = {{0}}, loss = 0;
    for (const pair *t = p->pairs; t < p->pairs + p->count; t++) {
        double w = 1 / (h[6] * t->x + h[7] * t->y + 1), v[3] = {t->x * w, t->y * w, w};
        double x = h[0] * v[0] + h[1] * v[1] + h[2] * w, y = h[3] * v[0] + h[4] * v[1] + h[5] * w;
        double dx = t->to_x - x, dy = t->to_y - y,
               growth = 1 + (dx * dx + dy * dy) * t->sharpness / p->width;
        double weight = t->weight * t->sharpness / growth;
        double outer[6] = {v[0] * v[0], v[0] * v[1], v[0] * w, v[1] * v[1], v[1] * w, w * w};
        double factors[4] = {weight, -weight * x, -weight * y, weight * (x * x + y * y)};
        double errors[3] = {weight * dx, weight * dy, -weight * (x * dx + y * dy)};
        loss += w > 0 ? t->weight * logf((float)growth) : INFINITY;
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 6; j++)
                sums[i][j] += factors[i] * outer[j];
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                pulls[i][j] += errors[i] * v[j];
    }
    static const int sum_of[3][3] = {{0, -1, 1}, {-1, 0, 2}, {1, 2, 3}};
    static const int product_of[3][3] = {{0, 1, 2}, {1, 3, 4}, {2, 4, 5}};
    linearised out = {.loss = loss};
    for (int i = 0; i < 8; i++) {
        out.gradient[i] = pulls[i / 3][i % 3];
        for (int j = 0; j < 8; j++)
            if (sum_of[i / 3][j / 3] >= 0)
                out.normal[8 * i + j] = sums[sum_of[i / 3][j / 3]][product_of[i % 3][j % 3]];
    }
    return out;
}

static void descend(const problem *p, double h[9], int steps)
{
    linearised here = linearise(p, h);
    double damping = 1e-5;
    for (int step = 0; step < steps; step++) {
        linearised system = here;
        for (size_t i = 0; i < 8; i++)
            system.normal[9 * i] *= 1 + damping;
        if (!gr_solve_symmetric(system.normal, system.gradient, 8, 1))
            return;
        double tried[9] = {[8] = 1};
        for (int i = 0; i < 8; i++)
            tried[i] = h[i] + system.gradient[i];
        linearised there = linearise(p, tried);
        if (!(there.loss < here.loss)) {
            damping *= 100;
            continue;
        }
        memcpy(h, tried, sizeof tried);
        if (there.loss > 0.9995 * here.loss)
            return;
        here = there;
        damping /= 10;
    }
}

/* Also gives their mean error. */
static double gather(problem *p, const gr_homography *map, const gr_ties *ties, float threshold,
                     int most)
{
    double errors = 0;
    for (int i = 0, stride = GR_DIV_UP(ties->count, most); i < ties->count; i += stride) {
        const gr_tie *tie = &ties->items[i];
        gr_vec2 a = tie->match.a, b = tie->match.b;
        /* Cutting coarse points off at the threshold would hold the fit where it is. */
        if (!gr_tie_holds(tie, map, threshold * GR_MAX(tie->blur / 1.5f, 1)))
            continue;
        p->pairs[p->count++] =
            (pair){a.x, a.y, b.x, b.y, sqrtf(tie->share), 1 / (tie->blur * tie->blur)};
        errors += sqrtf(gr_squared_gap(gr_homography_point(map, a.x, a.y), b)) / tie->blur;
    }
    return errors / GR_MAX(p->count, 1);
}

int gr_refine_homography(gr_homography *map, const gr_ties *ties, float threshold, int most,
                         int steps, gr_error *err)
{
    if (ties->count < FEWEST)
        return 0;
    problem p = {.pairs = gr_alloc((size_t)GR_MIN(ties->count, most), sizeof *p.pairs, err)};
    if (!p.pairs)
        return -1;
    double error = gather(&p, map, ties, threshold, most), spread = 1;
    pair mean = {0};
    for (const pair *t = p.pairs; t < p.pairs + p.count; t++)
        mean = (pair){mean.x + t->x / p.count,
                      mean.y + t->y / p.count,
                      mean.to_x + t->to_x / p.count,
                      mean.to_y + t->to_y / p.count,
                      0,
                      0};
    for (const pair *t = p.pairs; t < p.pairs + p.count; t++)
        spread += (fabs(t->x - mean.x) + fabs(t->y - mean.y)) / p.count;
    for (pair *t = p.pairs; t < p.pairs + p.count; t++)
        *t = (pair){(t->x - mean.x) / spread,
                    (t->y - mean.y) / spread,
                    (t->to_x - mean.to_x) / spread,
                    (t->to_y - mean.to_y) / spread,
                    t->weight,
                    t->sharpness};
    p.width = pow(1.5 * GR_MAX(error, 0.01) / spread, 2);
    if (p.count >= FEWEST) {
        gr_homography from_a = {{1, 0, -mean.x, 0, 1, -mean.y, 0, 0, spread}};
        gr_homography to_b = {{spread, 0, mean.to_x, 0, spread, mean.to_y, 0, 0, 1}};
        gr_homography to_a = gr_homography_inverse(&from_a), from_b = gr_homography_inverse(&to_b);
        gr_homography h = gr_homography_chain(map, &to_a);
        h = gr_homography_chain(&from_b, &h);
        for (int i = 0; i < 9; i++)
            h.m[i] /= h.m[8];
        descend(&p, h.m, steps);
        h = gr_homography_chain(&h, &from_a);
        *map = gr_homography_chain(&to_b, &h);
        for (int i = 0; i < 9; i++)
            map->m[i] /= spread;
    }
    free(p.pairs);
    return 0;
}
