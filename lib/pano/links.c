/* The match graph. Neighbours in time are matched first. Other pairs get a quick look at their
 * strongest points, and only each frame's likeliest partners are matched in full, as in Brown and
 * Lowe's "Automatic Panoramic Image Stitching". Whatever is then still apart is tried harder. */
#include "graph.h"

#include <stdlib.h>

enum {
    PIXELS_PER_POINT = 300, /* matching takes the square of the points */
    FEWEST_POINTS = 900,
    MOST_POINTS = 1500,
    PROBE_POINTS = 400,
    PROBES_PER_NODE = 64, /* about; in a longer clip, a loop shows in several pairs */
    FEWEST_PROBE_MATCHES = 6,
    PARTNERS = 3,
    MOST_RETRIES = 16,
    THINNING_GRID = 12,
    MOST_PER_CELL = 12,
    ASSUMED_GRID = 5,
};

#define PROBE_RATIO 0.7f
#define SEARCH_RADIUS 0.03f /* units */
#define FOLLOWED 1e6 /* a link that was followed frame by frame outranks any that is only seen */

typedef struct {
    int a, b;
    gr_link link; /* with no points if it failed */
} attempt;

typedef struct {
    gr_graph *graph;
    gr_feature_options options;
    attempt *attempts;
    int attempt_count;
    /* For each pair of nodes, both ways round. */
    int *likeness;
    bool *tried;
    int group[GR_PANO_MAX_KEY_FRAMES]; /* equal for nodes that are joined */
} linker;

static int find_features(void *context, int index, int thread, gr_error *err)
{
    (void)thread;
    linker *l = context;
    gr_sight *sight = &l->graph->nodes[index].sight;
    gr_features_free(&sight->features);
    return gr_features_find(&sight->features, &sight->grey, &l->options, NULL, err);
}

/* Takes inliers from all parts of the frame in turn, so that no busy patch outvotes the rest. */
static void thin_out(gr_link *link, const gr_matches *inliers, const gr_sight *a, const gr_sight *b)
{
    for (int turn = 0; turn < MOST_PER_CELL; turn++) {
        int seen[THINNING_GRID][THINNING_GRID] = {0};
        for (int i = 0; i < inliers->count && link->count < GR_LINK_POINTS; i++) {
            const gr_match *m = &inliers->items[i];
            int x = (int)(m->a.x * THINNING_GRID / a->grey.width);
            int y = (int)(m->a.y * THINNING_GRID / a->grey.height);
            if (seen[GR_CLAMP(y, 0, THINNING_GRID - 1)][GR_CLAMP(x, 0, THINNING_GRID - 1)]++ !=
                turn)
                continue;
            link->in_a[link->count] = gr_homography_point(&a->to_unit, m->a.x, m->a.y);
            link->in_b[link->count++] = gr_homography_point(&b->to_unit, m->b.x, m->b.y);
        }
    }
}

/* Frees the pair. */
static void make_link(attempt *t, gr_alignment *pair, const gr_graph *graph)
{
    const gr_sight *a = &graph->nodes[t->a].sight, *b = &graph->nodes[t->b].sight;
    t->link = (gr_link){t->a, t->b, .count = 0};
    if (pair->overlaps) {
        t->link.map = gr_mat3_normal(gr_mat3_between(b->to_unit, pair->homography, a->to_unit));
        t->link.strength = pair->inliers.count * (pair->coverage + 0.1);
        thin_out(&t->link, &pair->inliers, a, b);
    }
    gr_alignment_free(pair);
}

/* Two key frames that do not match each other are still joined by the frames between them. */
static void assume_link(gr_link *link, const gr_key_frame *node)
{
    link->map = gr_mat3_normal(node->to_anchor);
    for (int i = 0; i < ASSUMED_GRID * ASSUMED_GRID; i++) {
        gr_vec2 p = gr_sight_grid(&node->sight, i % ASSUMED_GRID, i / ASSUMED_GRID, ASSUMED_GRID);
        gr_ray q = gr_mat3_point(&link->map, p.x, p.y);
        if (q.z > 0 && fabs(q.x) < q.z && fabs(q.y) < q.z) {
            link->in_a[link->count] = p;
            link->in_b[link->count++] = (gr_vec2){(float)(q.x / q.z), (float)(q.y / q.z)};
        }
    }
}

static int match(void *context, int index, int thread, gr_error *err)
{
    (void)thread;
    linker *l = context;
    attempt *t = &l->attempts[index];
    const gr_key_frame *node = &l->graph->nodes[t->a];
    const gr_sight *a = &node->sight, *b = &l->graph->nodes[t->b].sight;
    bool followed = node->anchor == t->b;
    gr_prior prior = {.radius = SEARCH_RADIUS * (float)gr_sight_pixels(b)};
    if (followed)
        prior.homography = gr_sight_pixel_map(a, b, node->to_anchor);
    gr_alignment pair;
    if (gr_align_features(&pair, &a->features, &b->features, followed ? &prior : NULL, &l->options,
                          NULL, err) < 0)
        return -1;
    int rc = pair.overlaps ? gr_alignment_refine(&pair, gr_sight_view(a), gr_sight_view(b),
                                                 &l->options, NULL, err)
                           : 0;
    make_link(t, &pair, l->graph);
    if (followed && !t->link.count)
        assume_link(&t->link, node);
    t->link.strength += followed ? FOLLOWED : 0;
    return GR_MIN(rc, 0);
}

static int keep_link(linker *l, const gr_link *link, gr_error *err)
{
    gr_graph *graph = l->graph;
    if (link->count < 4)
        return 0;
    if (gr_reserve(&graph->links, &graph->link_capacity, graph->link_count + 1, sizeof *link, err))
        return -1;
    graph->links[graph->link_count++] = *link;
    for (int i = 0, joined = l->group[link->a], into = l->group[link->b]; i < graph->count; i++)
        l->group[i] = l->group[i] == joined ? into : l->group[i];
    return 0;
}

static void plan(linker *l, int a, int b)
{
    int n = l->graph->count;
    if (l->tried[a * n + b])
        return;
    l->tried[a * n + b] = l->tried[b * n + a] = true;
    l->attempts[l->attempt_count].a = a;
    l->attempts[l->attempt_count++].b = b;
}

static int match_planned(linker *l, gr_error *err)
{
    if (gr_crew_run(&l->graph->crew, "matching", l->attempt_count, match, l, err) < 0)
        return -1;
    for (int i = 0; i < l->attempt_count; i++)
        if (keep_link(l, &l->attempts[i].link, err) < 0)
            return -1;
    l->attempt_count = 0;
    return 0;
}

static int probe(void *context, int a, int thread, gr_error *err)
{
    (void)thread;
    linker *l = context;
    const gr_key_frame *nodes = l->graph->nodes;
    int n = l->graph->count, stride = GR_DIV_UP(n, 2 * PROBES_PER_NODE);
    gr_feature_options strict = l->options;
    strict.ratio = strict.ratio > 0 ? fminf(strict.ratio, PROBE_RATIO) : PROBE_RATIO;
    gr_features in_a = gr_features_first(&nodes[a].sight.features, PROBE_POINTS);
    for (int b = 0; b < a; b++) {
        if (l->tried[a * n + b] || ((a + b) % stride && l->group[a] == l->group[b]))
            continue;
        gr_features in_b = gr_features_first(&nodes[b].sight.features, PROBE_POINTS);
        gr_matches matches;
        if (gr_features_match(&matches, &in_a, &in_b, NULL, &strict, NULL, err) < 0)
            return -1;
        l->likeness[a * n + b] = l->likeness[b * n + a] = matches.count;
        gr_matches_free(&matches);
    }
    return 0;
}

/* The node most like `a`, of all or of those that it is not joined to, which is then forgotten. */
static int take_likeliest(linker *l, int a, bool apart)
{
    int n = l->graph->count, *likeness = l->likeness + a * n, best = -1;
    for (int b = 0, most = FEWEST_PROBE_MATCHES - 1; b < n; b++)
        if (likeness[b] > most && (!apart || l->group[a] != l->group[b]))
            most = likeness[best = b];
    if (best >= 0)
        likeness[best] = 0;
    return best;
}

static int match_likeliest(linker *l, bool apart, gr_error *err)
{
    for (int a = 0; a < l->graph->count; a++)
        for (int k = 0, b; k < PARTNERS && (b = take_likeliest(l, a, apart)) >= 0; k++)
            plan(l, a, b);
    return match_planned(l, err);
}

/* This is slow, so it is kept for neighbours that nothing else joins. */
static int retry(linker *l, gr_error *err)
{
    gr_graph *graph = l->graph;
    for (int i = 1, retries = 0; i < graph->count && retries < MOST_RETRIES; i++) {
        const gr_sight *a = &graph->nodes[i].sight, *b = &graph->nodes[i - 1].sight;
        if (l->group[i] == l->group[i - 1])
            continue;
        gr_alignment pair;
        if (gr_crew_tell(&graph->crew, "retrying", retries++, -1, err) < 0 ||
            gr_align_pictures(&pair, gr_sight_view(a), gr_sight_view(b), &l->options,
                              graph->crew.pool, err) < 0)
            return -1;
        attempt t = {.a = i, .b = i - 1};
        make_link(&t, &pair, graph);
        if (keep_link(l, &t.link, err) < 0)
            return -1;
    }
    return 0;
}

static int link_all(linker *l, gr_error *err)
{
    gr_graph *graph = l->graph;
    l->options = graph->options->features;
    if (!l->options.max_points && graph->count > 2) {
        size_t points = gr_image_area(&graph->nodes->sight.grey) / PIXELS_PER_POINT;
        l->options.max_points = (int)GR_CLAMP(points, FEWEST_POINTS, MOST_POINTS);
    }
    if (gr_crew_run(&graph->crew, "detecting", graph->count, find_features, l, err) < 0)
        return -1;
    for (int i = 1; i < graph->count; i++) {
        l->group[i] = i;
        plan(l, i, graph->nodes[i].anchor >= 0 ? graph->nodes[i].anchor : i - 1);
    }
    if (graph->count == 2 && graph->nodes[1].anchor < 0)
        return retry(l, err); /* a lone pair has no other links to lean on */
    if (match_planned(l, err) < 0 ||
        gr_crew_run(&graph->crew, "comparing", graph->count, probe, l, err) < 0 ||
        match_likeliest(l, false, err) < 0 || match_likeliest(l, true, err) < 0)
        return -1;
    return retry(l, err);
}

int gr_graph_link(gr_graph *graph, gr_error *err)
{
    size_t n = (size_t)graph->count;
    linker l = {graph, .attempts = gr_alloc_aligned(n * PARTNERS, sizeof(attempt), err),
                .likeness = gr_alloc(n * n, sizeof(int), err),
                .tried = gr_alloc(n * n, sizeof(bool), err)};
    int rc = l.attempts && l.likeness && l.tried ? link_all(&l, err) : -1;
    free(l.attempts);
    free(l.likeness);
    free(l.tried);
    return rc;
}
