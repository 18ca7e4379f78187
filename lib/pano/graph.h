/* The key frames of a clip, and the links between those that overlap.
 *
 * Maps here are in unit coordinates: the optical axis is (0, 0), and the frame's longer side is 1.
 * So frames of several sizes, and the smaller copies that are matched, need no special care. */
#ifndef GRABAR_PANO_GRAPH_H
#define GRABAR_PANO_GRAPH_H

#include "algebra.h"
#include "crew.h"

/* A frame as it is matched. */
typedef struct {
    gr_image grey;
    gr_mat3 to_unit;   /* from the pixels of `grey` */
    gr_vec2 low, high; /* its corners */
    int side;          /* the longer one, in the pixels of the frame itself */
    gr_features features;
} gr_sight;

typedef struct {
    int frame; /* its index in the mosaic */
    gr_sight sight;
    int followers; /* the frames that were placed by it, and itself */
    /* The key frame that it was followed from through a video, or -1; and the map to it. */
    int anchor;
    gr_mat3 to_anchor;
    gr_frame_fate fate;
    /* Set by gr_graph_chain: the link towards the base, or -1, and how many there are to go. */
    int uplink, depth;
    gr_mat3 to_base;
} gr_key_frame;

enum { GR_LINK_POINTS = 192 };

typedef struct {
    int a, b;
    gr_mat3 map; /* from a to b */
    double strength;
    int count;
    gr_vec2 in_a[GR_LINK_POINTS], in_b[GR_LINK_POINTS];
} gr_link;

typedef struct {
    const gr_align_options *options;
    gr_crew crew;
    gr_key_frame *nodes; /* in the frames' order, with room for GR_PANO_MAX_KEY_FRAMES */
    int count;
    gr_link *links;
    size_t link_count, link_capacity;
    int base;
    double focal; /* the base's; given, or else estimated */
    gr_pano_motion motion;
    double error;
} gr_graph;

static inline int gr_link_other(const gr_link *link, int node)
{
    return link->a == node ? link->b : link->a;
}

/* The map from `node`, which is one of its ends, to the other. */
static inline gr_mat3 gr_link_map(const gr_link *link, int node)
{
    return link->a == node ? link->map : gr_mat3_inverse(link->map);
}

static inline bool gr_link_is_used(const gr_graph *graph, const gr_link *link)
{
    return graph->nodes[link->a].fate == GR_FRAME_USED &&
           graph->nodes[link->b].fate == GR_FRAME_USED;
}

static inline gr_feature_view gr_sight_view(const gr_sight *sight)
{
    return (gr_feature_view){&sight->grey, &sight->features};
}

/* The map between the matched pixels of two frames, from that between their unit coordinates. */
static inline gr_mat3 gr_sight_pixel_map(const gr_sight *a, const gr_sight *b, gr_mat3 a_to_b)
{
    return gr_mat3_times(gr_mat3_inverse(b->to_unit), gr_mat3_times(a_to_b, a->to_unit));
}

/* Corners 0 to 3, clockwise from the top left. */
static inline gr_vec2 gr_sight_corner(const gr_sight *sight, int i)
{
    return (gr_vec2){i == 1 || i == 2 ? sight->high.x : sight->low.x,
                     i >= 2 ? sight->high.y : sight->low.y};
}

static inline bool gr_sight_holds(const gr_sight *sight, gr_ray p)
{
    return p.x >= sight->low.x * p.z && p.x <= sight->high.x * p.z && p.y >= sight->low.y * p.z &&
           p.y <= sight->high.y * p.z;
}

/* How many of the matched pixels make a unit. */
static inline double gr_sight_pixels(const gr_sight *sight)
{
    return 1 / sight->to_unit.m[0];
}

/* The point (i, j) of an n by n grid over the frame. */
static inline gr_vec2 gr_sight_grid(const gr_sight *sight, int i, int j, int n)
{
    return (gr_vec2){sight->low.x + (sight->high.x - sight->low.x) * (i + 0.5f) / n,
                     sight->low.y + (sight->high.y - sight->low.y) * (j + 0.5f) / n};
}

enum { GR_FEWEST_FEATURES = 12 };

/* links.c. Finds the features of the nodes, and links them. */
int gr_graph_link(gr_graph *graph, gr_error *err);

/* chain.c. Hangs the used nodes on the base by their strongest links; those that it cannot reach
 * get a depth of -1. */
void gr_graph_chain(gr_graph *graph);
/* Chooses the base, as near as it can be to this frame, and gives every node its fate. */
void gr_graph_select(gr_graph *graph, int base_frame, bool insist);

/* filter.c. Drops stretched, flipped and twisted nodes, and leaves the rest chained. */
void gr_graph_filter(gr_graph *graph);

/* motion.c. A first focal length, from the links alone. */
double gr_graph_guess_focal(const gr_graph *graph);
/* Chooses the motion, and refines `to_base` of all the used nodes together. */
int gr_graph_refine(gr_graph *graph, gr_error *err);

#endif
