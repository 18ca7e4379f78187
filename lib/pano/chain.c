/* Which key frames hang together, and on which base. */
#include "graph.h"

#include <stdlib.h>

enum { BASES_TRIED = 3 };

/* Prim's algorithm. */
void gr_graph_chain(gr_graph *graph)
{
    gr_key_frame *nodes = graph->nodes;
    for (int i = 0; i < graph->count; i++)
        nodes[i].uplink = nodes[i].depth = -1;
    nodes[graph->base].depth = 0;
    nodes[graph->base].to_base = gr_mat3_identity();
    for (;;) {
        const gr_link *best = NULL;
        for (size_t i = 0; i < graph->link_count; i++) {
            const gr_link *link = &graph->links[i];
            if ((nodes[link->a].depth < 0) != (nodes[link->b].depth < 0) &&
                gr_link_is_used(graph, link) && (!best || link->strength > best->strength))
                best = link;
        }
        if (!best)
            return;
        int child = nodes[best->a].depth < 0 ? best->a : best->b;
        const gr_key_frame *parent = &nodes[gr_link_other(best, child)];
        nodes[child].uplink = (int)(best - graph->links);
        nodes[child].depth = parent->depth + 1;
        nodes[child].to_base = gr_mat3_times(parent->to_base, gr_link_map(best, child));
    }
}

static int frames_reached(const gr_graph *graph)
{
    int frames = 0;
    for (int i = 0; i < graph->count; i++)
        frames += graph->nodes[i].depth >= 0 ? graph->nodes[i].followers : 0;
    return frames;
}

static int try_base(gr_graph *graph, int base, bool filter)
{
    for (int i = 0; i < graph->count; i++)
        graph->nodes[i].fate = GR_FRAME_USED;
    graph->base = base;
    gr_graph_chain(graph);
    if (filter)
        gr_graph_filter(graph);
    return frames_reached(graph);
}

/* -1 if none is left. */
static int nearest_open(const gr_graph *graph, const bool *closed, int frame)
{
    int nearest = -1;
    for (int i = 0; i < graph->count; i++)
        if (!closed[i] && (nearest < 0 || abs(graph->nodes[i].frame - frame) <
                                              abs(graph->nodes[nearest].frame - frame)))
            nearest = i;
    return nearest;
}

/* In the group of the most frames. The filters measure against the base, so one that makes them
 * drop most frames is itself the odd one, and its neighbours are tried. */
static int choose_base(gr_graph *graph, int frame)
{
    bool closed[GR_PANO_MAX_KEY_FRAMES] = {0};
    int largest = 0, base = 0;
    for (int node; (node = nearest_open(graph, closed, frame)) >= 0;) {
        int frames = try_base(graph, node, false);
        base = frames > largest ? node : base;
        largest = GR_MAX(largest, frames);
        for (int i = 0; i < graph->count; i++)
            closed[i] |= graph->nodes[i].depth >= 0;
    }
    try_base(graph, base, false);
    for (int i = 0; i < graph->count; i++)
        closed[i] = graph->nodes[i].depth < 0;
    for (int i = 0, most = 0, node;
         i < BASES_TRIED && 2 * most <= largest && (node = nearest_open(graph, closed, frame)) >= 0;
         i++) {
        int frames = try_base(graph, node, !graph->options->no_filter);
        base = frames > most ? node : base;
        most = GR_MAX(most, frames);
        closed[node] = true;
    }
    return base;
}

void gr_graph_select(gr_graph *graph, int base_frame, bool insist)
{
    bool linked[GR_PANO_MAX_KEY_FRAMES] = {0};
    int base = insist ? nearest_open(graph, linked, base_frame) : choose_base(graph, base_frame);
    bool alone = try_base(graph, base, !graph->options->no_filter) == 1 && graph->count > 1;
    for (size_t i = 0; i < graph->link_count; i++)
        linked[graph->links[i].a] = linked[graph->links[i].b] = true;
    for (int i = 0; i < graph->count; i++) {
        gr_key_frame *node = &graph->nodes[i];
        if (node->fate != GR_FRAME_USED || (node->depth >= 0 && !alone))
            continue;
        node->fate = linked[i] || node->followers > 1                  ? GR_FRAME_APART
                     : node->sight.features.count < GR_FEWEST_FEATURES ? GR_FRAME_FEATURELESS
                                                                       : GR_FRAME_UNMATCHED;
    }
}
