/* The homography filters of ARPOV (McGowan et al., section IV-D).
 *
 * Stretch is read from the two largest singular values of K^-1 H K at unit determinant, which are
 * (1, 1) for any turn of the camera. k-means finds clusters in any data, and a long chain drifts,
 * so a frame outside the base's cluster is dropped only if the step to it is abrupt as well. */
#include "graph.h"

enum { MOST_CLUSTERS = 6, ROUNDS = 32 };

/* The ratio of the largest singular value to the least, which is the same from either end. */
#define ABRUPT 1.6
/* The elbow: the first k whose sum of squares is this share of that of one cluster. */
#define ELBOW 0.2
#define PAST_SQUARE 0.36 /* the tangent of 20 degrees */

typedef struct {
    double first, second;
} stretch;

static const stretch none = {1, 1};

static double distance(stretch a, stretch b)
{
    return hypot(a.first - b.first, a.second - b.second);
}

/* The three values multiply to 1. */
static double lopsidedness(stretch s)
{
    return s.first * s.first * s.second;
}

static gr_mat3 calibrated(gr_mat3 map, double focal)
{
    gr_mat3 to_ray = gr_mat3_diagonal(1, 1, focal);
    return gr_mat3_normal(gr_mat3_between(to_ray, map, to_ray));
}

static stretch singular_values(gr_mat3 map)
{
    double values[3];
    gr_mat3_singular_values(values, map);
    return (stretch){values[0], values[1]};
}

static stretch lesser(stretch a, stretch b)
{
    return lopsidedness(a) < lopsidedness(b) ? a : b;
}

/* Sliding along a flat scene is no stretch, any more than turning is. */
static stretch stretch_of_map(gr_mat3 map, double focal)
{
    map = calibrated(map, focal);
    stretch turned = singular_values(map);
    gr_ray centre = gr_mat3_point(&map, 0, 0);
    if (centre.z <= 0)
        return turned;
    stretch slid = singular_values(
        gr_mat3_times(gr_mat3_shift(-centre.x / centre.z, -centre.y / centre.z), map));
    return lesser(slid, turned);
}

/* A frame of another size may have been scaled or cropped, and neither is a stretch. */
static stretch stretch_of(const gr_graph *graph, int from, int to, gr_mat3 map)
{
    double ratio = (double)graph->nodes[to].sight.side / graph->nodes[from].sight.side;
    gr_mat3 uncropped = gr_mat3_times(map, gr_mat3_diagonal(ratio, ratio, 1));
    return lesser(stretch_of_map(map, graph->focal), stretch_of_map(uncropped, graph->focal));
}

static int nearest_centre(const stretch *centres, int k, stretch point)
{
    int nearest = 0;
    for (int i = 1; i < k; i++)
        if (distance(centres[i], point) < distance(centres[nearest], point))
            nearest = i;
    return nearest;
}

/* Lloyd's algorithm, from centres that are as far apart as can be. Gives the sum of squares. */
static double k_means(stretch *centres, int k, const stretch *points, int count)
{
    centres[0] = none;
    for (int c = 1; c < k; c++) {
        double farthest = -1;
        for (int i = 0; i < count; i++) {
            double away = distance(points[i], centres[nearest_centre(centres, c, points[i])]);
            centres[c] = away > farthest ? points[i] : centres[c];
            farthest = fmax(farthest, away);
        }
    }
    double squares = 0;
    for (int round = 0; round < ROUNDS; round++) {
        stretch sums[MOST_CLUSTERS] = {0};
        int members[MOST_CLUSTERS] = {0};
        squares = 0;
        for (int i = 0; i < count; i++) {
            int c = nearest_centre(centres, k, points[i]);
            sums[c] = (stretch){sums[c].first + points[i].first, sums[c].second + points[i].second};
            members[c]++;
            squares += pow(distance(points[i], centres[c]), 2);
        }
        for (int c = 0; c < k; c++)
            if (members[c])
                centres[c] = (stretch){sums[c].first / members[c], sums[c].second / members[c]};
    }
    return squares;
}

/* Marks the nodes outside the cluster that is nearest to (1, 1). */
static void find_outliers(bool *outlier, const gr_graph *graph)
{
    stretch points[GR_PANO_MAX_KEY_FRAMES], centres[MOST_CLUSTERS] = {0};
    int count = 0, k = 1, owners[GR_PANO_MAX_KEY_FRAMES];
    for (int i = 0; i < graph->count; i++)
        if (graph->nodes[i].depth >= 0) {
            points[count] = stretch_of(graph, i, graph->base, graph->nodes[i].to_base);
            owners[count++] = i;
        }
    if (count < 3) /* there is no crowd to stand out from */
        return;
    double whole = k_means(centres, 1, points, count);
    for (double left = whole; left > ELBOW * whole && k < GR_MIN(count, MOST_CLUSTERS);)
        left = k_means(centres, ++k, points, count);
    int home = nearest_centre(centres, k, none);
    for (int i = 0; i < count; i++)
        outlier[owners[i]] = nearest_centre(centres, k, points[i]) != home;
}

/* With a margin, or noise would decide for a camera that is held on its side. */
static bool runs_back(double along, double across)
{
    return along < -PAST_SQUARE * fabs(across);
}

/* The paper's test of the corners. The view is first turned to face the frame, so that one far to
 * the side, with a corner behind the other camera, does not count as twisted. */
static gr_frame_fate check_corners(const gr_sight *sight, gr_mat3 map, double focal)
{
    map = gr_mat3_times(gr_mat3_diagonal(1, 1, focal), map);
    gr_ray centre = gr_mat3_point(&map, 0, 0), ahead = {0, 0, 1}, p[4];
    gr_ray axis = gr_ray_unit(gr_ray_cross(centre, ahead));
    map = gr_mat3_times(gr_mat3_turn(gr_ray_scale(axis, gr_ray_angle(centre, ahead))), map);
    for (int i = 0; i < 4; i++) {
        gr_vec2 corner = gr_sight_corner(sight, i);
        p[i] = gr_mat3_point(&map, corner.x, corner.y);
        if (p[i].z <= 0)
            return GR_FRAME_TWISTED;
        p[i] = gr_ray_scale(p[i], 1 / p[i].z);
    }
    int upended =
        runs_back(p[2].y - p[1].y, p[2].x - p[1].x) + runs_back(p[3].y - p[0].y, p[3].x - p[0].x);
    int mirrored =
        runs_back(p[1].x - p[0].x, p[1].y - p[0].y) + runs_back(p[2].x - p[3].x, p[2].y - p[3].y);
    return upended == 2 || mirrored == 2 ? GR_FRAME_FLIPPED
           : upended || mirrored         ? GR_FRAME_TWISTED
                                         : GR_FRAME_USED;
}

/* One frame at a time, nearest the base first: those behind it look bad only through it. */
static bool drop_one(gr_graph *graph)
{
    bool outlier[GR_PANO_MAX_KEY_FRAMES] = {0};
    find_outliers(outlier, graph);
    gr_key_frame *worst = NULL;
    gr_frame_fate verdict = GR_FRAME_USED;
    for (int i = 0; i < graph->count; i++) {
        gr_key_frame *node = &graph->nodes[i];
        if (node->uplink < 0 || (worst && worst->depth <= node->depth))
            continue;
        const gr_link *link = &graph->links[node->uplink];
        gr_mat3 step = gr_link_map(link, i);
        gr_frame_fate fate = check_corners(&node->sight, step, graph->focal);
        if (fate == GR_FRAME_USED && outlier[i] &&
            lopsidedness(stretch_of(graph, i, gr_link_other(link, i), step)) > ABRUPT)
            fate = GR_FRAME_STRETCHED;
        if (fate != GR_FRAME_USED) {
            worst = node;
            verdict = fate;
        }
    }
    if (worst)
        worst->fate = verdict;
    return worst;
}

void gr_graph_filter(gr_graph *graph)
{
    while (drop_one(graph))
        gr_graph_chain(graph);
}
