/* Choosing between a camera that turns and one that moves before a flat scene.
 *
 * Free homographies fit any neighbours best, but their errors compound until a long chain folds
 * over. Rotations never do. So both are fitted, and the homographies are kept only where they are
 * both better and tame; the rotations are otherwise bent a little, to take up parallax. */
#include "adjust.h"

#include "base/median.h"

#include <stdlib.h>

#define USUAL_FOCAL 0.87 /* a field of view of 60 degrees */
#define KNEE 1.5         /* pixels */
/* A link may differ from the chain between its ends by this angle, and this share of the way. */
#define LOOP_SLACK 0.05
#define LOOP_DRIFT 0.25
/* It is dropped if its error stays over this many pixels, and this many times the usual. */
#define STRAY_PIXELS 3.0
#define STRAY_TIMES 5.0
/* Homographies must divide the error by the least gain. The surer they are, the more they may
 * change a frame's area: a pair has no chain to drift along. */
#define LEAST_GAIN 1.5
#define CLEAR_GAIN 8.0
#define USUAL_BULGE 4.0
#define CLEAR_BULGE 25.0
#define PAIR_BULGE 1e3

double gr_graph_guess_focal(const gr_graph *graph)
{
    double best = USUAL_FOCAL, least = INFINITY;
    for (int step = -24; step <= 48; step++) {
        double change = 0.05 * step, focal = USUAL_FOCAL * exp(change), cost = 0;
        gr_mat3 to_ray = gr_mat3_diagonal(1, 1, focal);
        for (size_t i = 0; i < graph->link_count; i++) {
            /* At unit determinant, only a rotation has squares that sum to as little as 3. */
            gr_mat3 map = gr_mat3_normal(gr_mat3_between(to_ray, graph->links[i].map, to_ray));
            double squares = -3;
            for (int k = 0; k < 9; k++)
                squares += map.m[k] * map.m[k];
            cost += fmin(sqrt(fmax(squares, 0)), 1) + 0.02 * fabs(change);
        }
        best = cost < least && graph->link_count ? focal : best;
        least = fmin(least, cost);
    }
    return best;
}

static gr_ray ray_of(gr_vec2 point, double focal)
{
    return gr_ray_unit((gr_ray){point.x, point.y, focal});
}

/* The rotation that best takes the rays of `node` to those of the other end. */
static gr_mat3 link_rotation(const gr_link *link, int node, double focal)
{
    gr_mat3 sum = {{0}};
    for (int i = 0; i < link->count; i++)
        gr_mat3_add_outer(&sum, ray_of(link->in_b[i], focal), ray_of(link->in_a[i], focal), 1);
    gr_mat3 a_to_b = gr_mat3_nearest_rotation(sum);
    return node == link->a ? a_to_b : gr_mat3_inverse(a_to_b);
}

static int parent_of(const gr_graph *graph, int node)
{
    return gr_link_other(&graph->links[graph->nodes[node].uplink], node);
}

static void chain_rotations(gr_fit *fit, const gr_graph *graph)
{
    gr_mat3 to_ray = gr_mat3_diagonal(1, 1, graph->focal);
    for (int i = 0; i < graph->count; i++)
        fit->maps[i] = gr_mat3_identity();
    for (int depth = 1; depth < graph->count; depth++)
        for (int i = 0; i < graph->count; i++)
            if (graph->nodes[i].depth == depth)
                fit->maps[i] = gr_mat3_times(
                    fit->maps[parent_of(graph, i)],
                    link_rotation(&graph->links[graph->nodes[i].uplink], i, graph->focal));
    for (int i = 0; i < graph->count; i++)
        fit->maps[i] = gr_mat3_times(fit->maps[i], to_ray);
}

static double angle_between(const gr_fit *fit, int a, gr_vec2 in_a, int b, gr_vec2 in_b)
{
    return gr_ray_angle(gr_mat3_point(&fit->maps[a], in_a.x, in_a.y),
                        gr_mat3_point(&fit->maps[b], in_b.x, in_b.y));
}

static bool is_in_chain(const gr_graph *graph, size_t index)
{
    const gr_link *link = &graph->links[index];
    return graph->nodes[link->a].uplink == (int)index || graph->nodes[link->b].uplink == (int)index;
}

/* Drift explains a small disagreement with the chain. A large one is a match on something that
 * repeats, or that is carried along with the camera. */
static bool closes_a_loop(const gr_fit *chained, const gr_graph *graph, const gr_link *link)
{
    double way = 0, gap = 0;
    for (int a = link->a, b = link->b; a != b;) {
        int *deeper = graph->nodes[a].depth > graph->nodes[b].depth ? &a : &b;
        int parent = parent_of(graph, *deeper);
        way += angle_between(chained, *deeper, (gr_vec2){0}, parent, (gr_vec2){0});
        *deeper = parent;
    }
    for (int i = 0; i < link->count; i++)
        gap += angle_between(chained, link->a, link->in_a[i], link->b, link->in_b[i]) / link->count;
    return gap < LOOP_SLACK / graph->focal + LOOP_DRIFT * way;
}

static double error_of(const gr_fit *fit, const gr_graph *graph, size_t index)
{
    const gr_link *link = &graph->links[index];
    return gr_link_error(graph, link, gr_fit_relative(fit, link->a, link->b));
}

/* `errors` is scratch. */
static double usual_error(const gr_fit *fit, const gr_graph *graph, double *errors)
{
    size_t count = 0;
    for (size_t i = 0; i < graph->link_count; i++)
        if (fit->active[i])
            errors[count++] = error_of(fit, graph, i);
    return gr_median_of(errors, count);
}

/* Plain squares first, which pull a loop shut however wide its gap. */
static int settle(gr_fit *fit, const gr_graph *graph, gr_fit_model model, double *errors,
                  gr_error *err)
{
    if (gr_fit_adjust(fit, graph, model, INFINITY, err) < 0 ||
        gr_fit_adjust(fit, graph, model, KNEE, err) < 0)
        return -1;
    double limit = fmax(STRAY_PIXELS, STRAY_TIMES * usual_error(fit, graph, errors));
    bool dropped = false;
    for (size_t i = 0; i < graph->link_count; i++)
        if (fit->active[i] && !is_in_chain(graph, i) && error_of(fit, graph, i) > limit) {
            fit->active[i] = false;
            dropped = true;
        }
    return dropped ? gr_fit_adjust(fit, graph, model, KNEE, err) : 0;
}

/* The most that any corner's area grows or shrinks on the base's plane. */
static double bulge(const gr_fit *fit, const gr_graph *graph)
{
    double most = 1;
    for (int i = 0; i < graph->count; i++) {
        gr_mat3 map = gr_mat3_normal(gr_fit_relative(fit, i, graph->base));
        for (int k = 0; k < 4 && graph->nodes[i].fate == GR_FRAME_USED; k++) {
            gr_vec2 corner = gr_sight_corner(&graph->nodes[i].sight, k);
            double shrink = pow(gr_mat3_point(&map, corner.x, corner.y).z, 3);
            most = shrink > 0 ? fmax(most, fmax(shrink, 1 / shrink)) : INFINITY;
        }
    }
    return most;
}

static bool is_flat(const gr_fit *plane, const gr_fit *turn, const gr_graph *graph, double *errors)
{
    int used = 0;
    for (int i = 0; i < graph->count; i++)
        used += graph->nodes[i].fate == GR_FRAME_USED;
    double gain = usual_error(turn, graph, errors) / (usual_error(plane, graph, errors) + 1e-3);
    /* Through a very long lens, turning and sliding look alike. */
    bool slides = gr_rigid_focal(&turn->maps[graph->base]) > 5 * USUAL_FOCAL;
    double tame = used == 2 ? PAIR_BULGE : gain > CLEAR_GAIN ? CLEAR_BULGE : USUAL_BULGE;
    return (gain > LEAST_GAIN || slides) && bulge(plane, graph) < tame;
}

static int refine(gr_graph *graph, gr_fit *turn, gr_fit *plane, double *errors, gr_error *err)
{
    chain_rotations(turn, graph);
    for (size_t i = 0; i < graph->link_count; i++)
        turn->active[i] = plane->active[i] =
            gr_link_is_used(graph, &graph->links[i]) &&
            (is_in_chain(graph, i) || closes_a_loop(turn, graph, &graph->links[i]));
    for (int i = 0; i < graph->count; i++)
        plane->maps[i] = graph->nodes[i].depth < 0 ? gr_mat3_identity() : graph->nodes[i].to_base;
    bool may_be_flat = isfinite(bulge(plane, graph));
    if (settle(turn, graph, GR_FIT_RIGID, errors, err) < 0 ||
        (may_be_flat && settle(plane, graph, GR_FIT_FREE, errors, err) < 0))
        return -1;
    gr_fit *fit = may_be_flat && is_flat(plane, turn, graph, errors) ? plane : turn;
    graph->motion = fit == plane ? GR_MOTION_PLANE : GR_MOTION_ROTATION;
    graph->focal = gr_rigid_focal(&turn->maps[graph->base]);
    if (fit == turn && gr_fit_adjust(turn, graph, GR_FIT_FLEX, KNEE, err) < 0)
        return -1;
    for (int i = 0; i < graph->count; i++)
        graph->nodes[i].to_base = gr_fit_relative(fit, i, graph->base);
    graph->error =
        usual_error(fit, graph, errors) / gr_sight_pixels(&graph->nodes[graph->base].sight);
    return 0;
}

int gr_graph_refine(gr_graph *graph, gr_error *err)
{
    size_t nodes = (size_t)graph->count, links = graph->link_count;
    gr_mat3 *maps = gr_alloc(2 * nodes, sizeof *maps, err);
    bool *active = gr_alloc(2 * links, sizeof *active, err);
    double *errors = gr_alloc(links, sizeof *errors, err);
    int rc = maps && active && errors ? refine(graph, &(gr_fit){maps, active},
                                               &(gr_fit){maps + nodes, active + links}, errors, err)
                                      : -1;
    free(maps);
    free(active);
    free(errors);
    return rc;
}
