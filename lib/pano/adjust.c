/* A link's error is measured in both frames' own pixels, so shrinking the panorama gains nothing.
 * It depends on the relative map G alone: the points are summed once over G's nine entries, and
 * only those sums are carried to the unknowns. A frame's map M moves to M (I + sum x_k B_k). */
#include "adjust.h"

#include "base/median.h"
#include "system.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 40, MOST_UNKNOWNS = 8, HOLD_GRID = 3 };

/* Matches share their errors, from parallax and the lens, so a link counts as this many points. */
#define LINK_WEIGHT 20.0
#define HOLD_WEIGHT 1.0
#define FOCAL_WEIGHT 10.0 /* on its logarithm */
#define GIVEN_FOCAL_WEIGHT 1e9
#define SHORTEST_FOCAL 0.2
#define LONGEST_FOCAL 50.0
#define BEHIND 1e4 /* the error of a point that lands behind the camera */
#define SETTLED 1e-3

typedef struct {
    gr_fit *fit;
    const gr_graph *graph;
    gr_fit_model model;
    double knee;
    gr_mat3 *start;
    gr_system system;
} problem;

/* Points of one frame, and where they should land in another. */
typedef struct {
    const gr_vec2 *from, *to;
    int count;
    double pixels, weight, knee;
} evidence;

/* J^T J and J^T r over the entries of a map. */
typedef struct {
    double curvature[9][9], slope[9];
} sums;

/* Huber's loss. `out` may be NULL. */
static double measure(sums *out, const gr_mat3 *map, const evidence *e)
{
    double cost = 0, moments[4][9] = {0}, slope[9] = {0};
    for (int i = 0; i < e->count; i++) {
        gr_ray q = gr_mat3_point(map, e->from[i].x, e->from[i].y);
        if (!(q.z > 0)) {
            cost += BEHIND * fmin(BEHIND, 2 * e->knee);
            continue;
        }
        double w = 1 / q.z, u = q.x * w, v = q.y * w, dx = u - e->to[i].x, dy = v - e->to[i].y;
        double error = e->pixels * sqrt(dx * dx + dy * dy), bent = GR_MIN(error, e->knee);
        cost += bent * (2 * error - bent);
        if (!out)
            continue;
        /* The rows of J are (p, 0, -u p) and (0, p, -v p). */
        double weight = error > bent ? bent / error : 1,
               p[] = {e->from[i].x * w, e->from[i].y * w, w};
        double pulls[] = {dx, dy, -u * dx - v * dy};
        for (int k = 0; k < 9; k++) {
            double outer = weight * p[k / 3] * p[k % 3];
            moments[0][k] += outer;
            moments[1][k] -= outer * u;
            moments[2][k] -= outer * v;
            moments[3][k] += outer * (u * u + v * v);
            slope[k] += weight * pulls[k / 3] * p[k % 3];
        }
    }
    static const int moment_of_block[3][3] = {{0, -1, 1}, {-1, 0, 2}, {1, 2, 3}};
    double share = e->weight / e->count, scale = share * e->pixels * e->pixels;
    for (int i = 0; out && i < 9; i++) {
        out->slope[i] = scale * slope[i];
        for (int j = 0; j < 9; j++) {
            int moment = moment_of_block[i / 3][j / 3];
            out->curvature[i][j] = moment < 0 ? 0 : scale * moments[moment][i % 3 * 3 + j % 3];
        }
    }
    return share * cost;
}

static gr_mat3 basis(const problem *p, int node, int k)
{
    gr_mat3 out = {{0}};
    if (p->model != GR_FIT_RIGID) {
        out.m[k] = 1;
        return out;
    }
    double f = gr_rigid_focal(&p->fit->maps[node]);
    const gr_mat3 turns_and_zoom[] = {{{0, 0, 0, 0, 0, -f, 0, 1 / f, 0}},
                                      {{0, 0, f, 0, 0, 0, -1 / f, 0, 0}},
                                      {{0, -1, 0, 1, 0, 0, 0, 0, 0}},
                                      gr_mat3_diagonal(0, 0, 1)};
    return turns_and_zoom[k];
}

static double dot9(const double *a, const double *b)
{
    double sum = 0;
    for (int i = 0; i < 9; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The cost of a map from one node to another, or to something fixed if `to` is -1. */
static double add_term(problem *p, bool derive, int from, int to, gr_mat3 map, const evidence *e)
{
    if (!derive)
        return measure(NULL, &map, e);
    sums s;
    double cost = measure(&s, &map, e);
    int size = p->system.size, count = to < 0 ? size : 2 * size, ends[] = {from, to};
    gr_mat3 changes[2 * MOST_UNKNOWNS];
    for (int i = 0; i < count; i++)
        changes[i] = i < size ? gr_mat3_times(map, basis(p, from, i))
                              : gr_mat3_scaled(gr_mat3_times(basis(p, to, i - size), map), -1);
    for (int i = 0; i < count; i++) {
        double bent[9];
        for (int k = 0; k < 9; k++)
            bent[k] = dot9(s.curvature[k], changes[i].m);
        gr_system_add_right(&p->system, ends[i / size], i % size, -dot9(s.slope, changes[i].m));
        for (int j = 0; j < count; j++)
            gr_system_add(&p->system, ends[i / size], i % size, ends[j / size], j % size,
                          dot9(bent, changes[j].m));
    }
    return cost;
}

static double add_prior(problem *p, bool derive, int node)
{
    const gr_sight *sight = &p->graph->nodes[node].sight;
    if (p->model == GR_FIT_FLEX) {
        gr_vec2 grid[HOLD_GRID * HOLD_GRID];
        for (int i = 0; i < HOLD_GRID * HOLD_GRID; i++)
            grid[i] = gr_sight_grid(sight, i % HOLD_GRID, i / HOLD_GRID, HOLD_GRID);
        evidence e = {grid, grid, GR_COUNT(grid), gr_sight_pixels(sight), HOLD_WEIGHT, INFINITY};
        gr_mat3 moved = gr_mat3_times(gr_mat3_inverse(p->start[node]), p->fit->maps[node]);
        return add_term(p, derive, node, -1, moved, &e);
    }
    if (p->model == GR_FIT_FREE)
        return 0;
    double weight = p->graph->options->calibration ? GIVEN_FOCAL_WEIGHT : FOCAL_WEIGHT;
    double off = log(gr_rigid_focal(&p->fit->maps[node]) / p->graph->focal);
    if (derive) {
        gr_system_add(&p->system, node, 3, node, 3, weight);
        gr_system_add_right(&p->system, node, 3, -weight * off);
    }
    return weight * off * off;
}

/* With `derive`, it also sets up the normal equations. */
static double total_cost(problem *p, bool derive)
{
    const gr_graph *graph = p->graph;
    double cost = 0;
    if (derive)
        gr_system_clear(&p->system);
    for (size_t i = 0; i < graph->link_count; i++) {
        const gr_link *link = &graph->links[i];
        for (int side = 0; side < 2 && p->fit->active[i]; side++) {
            int from = side ? link->b : link->a, to = gr_link_other(link, from);
            evidence e = {side ? link->in_b : link->in_a,
                          side ? link->in_a : link->in_b,
                          link->count,
                          gr_sight_pixels(&graph->nodes[to].sight),
                          LINK_WEIGHT / 2 * sqrt((double)link->count / GR_LINK_POINTS),
                          p->knee};
            cost += add_term(p, derive, from, to, gr_fit_relative(p->fit, from, to), &e);
        }
    }
    for (int i = 0; i < graph->count; i++)
        if (graph->nodes[i].fate == GR_FRAME_USED)
            cost += add_prior(p, derive, i);
    return cost;
}

static gr_mat3 moved(gr_fit_model model, gr_mat3 map, const double *step)
{
    gr_mat3 change = gr_mat3_identity();
    if (model != GR_FIT_RIGID) {
        for (int k = 0; k < MOST_UNKNOWNS; k++)
            change.m[k] += step[k];
        return gr_mat3_times(map, change);
    }
    double before = gr_rigid_focal(&map), after = before * exp(step[3]);
    if (after != before)
        after = GR_CLAMP(after, fmin(before, SHORTEST_FOCAL), fmax(before, LONGEST_FOCAL));
    change = gr_mat3_times(gr_mat3_turn((gr_ray){step[0], step[1], step[2]}),
                           gr_mat3_diagonal(1, 1, after));
    return gr_mat3_times(gr_mat3_times(map, gr_mat3_diagonal(1, 1, 1 / before)), change);
}

static int descend(problem *p, gr_mat3 *before, gr_error *err)
{
    size_t bytes = (size_t)p->graph->count * sizeof *before;
    double damping = 1e-7, cost = total_cost(p, true);
    for (int step = 0; step < MOST_STEPS && damping < 1e3; step++) {
        if (gr_crew_tell(&p->graph->crew, "adjusting", step, -1, err) < 0)
            return -1;
        memcpy(before, p->fit->maps, bytes);
        bool solved = gr_system_solve(&p->system, damping);
        for (int i = 0; solved && i < p->graph->count; i++)
            p->fit->maps[i] = moved(p->model, before[i], gr_system_answer(&p->system, i));
        double now = solved ? total_cost(p, false) : INFINITY;
        if (!(now <= cost)) {
            memcpy(p->fit->maps, before, bytes);
            damping *= 30;
            continue;
        }
        if (now >= cost * (1 - SETTLED))
            break;
        damping = fmax(damping / 10, 1e-10);
        cost = total_cost(p, true);
    }
    return 0;
}

int gr_fit_adjust(gr_fit *fit, const gr_graph *graph, gr_fit_model model, double knee,
                  gr_error *err)
{
    problem p = {fit, graph, model, knee, .start = NULL};
    gr_node_pair *pairs = gr_alloc(graph->link_count, sizeof *pairs, err);
    int count = 0, rc = -1;
    for (size_t i = 0; pairs && i < graph->link_count; i++)
        if (fit->active[i])
            pairs[count++] = (gr_node_pair){graph->links[i].a, graph->links[i].b};
    if (pairs && (p.start = gr_alloc(2 * (size_t)graph->count, sizeof *p.start, err)) &&
        gr_system_new(&p.system, graph->count, model == GR_FIT_RIGID ? 4 : MOST_UNKNOWNS, pairs,
                      count, err) == 0) {
        memcpy(p.start, fit->maps, (size_t)graph->count * sizeof *p.start);
        rc = descend(&p, p.start + graph->count, err);
    }
    gr_system_free(&p.system);
    free(p.start);
    free(pairs);
    return rc;
}

double gr_link_error(const gr_graph *graph, const gr_link *link, gr_mat3 a_to_b)
{
    double errors[GR_LINK_POINTS];
    for (int i = 0; i < link->count; i++) {
        gr_ray q = gr_mat3_point(&a_to_b, link->in_a[i].x, link->in_a[i].y);
        errors[i] = q.z > 0 ? hypot(q.x / q.z - link->in_b[i].x, q.y / q.z - link->in_b[i].y) : 1;
    }
    return gr_median_of(errors, (size_t)link->count) *
           gr_sight_pixels(&graph->nodes[link->b].sight);
}
