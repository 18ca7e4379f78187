/* Geodesic distances by raster scans (Toivanen, 1996), and what is decided with them. */
#include "joints_edges.h"
#include "tuple.h"

#include <stdlib.h>

/* How much longer a path is for each level of colour that it crosses, in millimetres. */
#define EDGE_COST 0.35f
/* How far from the stand-in a pixel can be, and still be taken for part of that hand. */
#define FARTHEST 30.0f

static int color_change(const uint8_t *a, const uint8_t *b)
{
    return abs(a[0] - b[0]) + abs(a[1] - b[1]) + abs(a[2] - b[2]);
}

/* `way` is 1 from the top left, and -1 from the bottom right. */
static void scan(gr_map *values, gr_map *costs, const hand_view *view, float per_level, int way)
{
    static const int columns[] = {-1, 0, -1, 1}, rows[] = {0, -1, -1, -1};
    int width = costs->width, height = costs->height;
    const float steps[] = {view->millimetres, 1.414f * view->millimetres};
    const uint8_t *colors = view->photo.pixels;
    float *cost = costs->values;
    for (int y = way > 0 ? 0 : height - 1; y >= 0 && y < height; y += way)
        for (int x = way > 0 ? 0 : width - 1; x >= 0 && x < width; x += way) {
            size_t here = (size_t)y * (size_t)width + (size_t)x;
            for (int i = 0; i < 4 && cost[here] > 0; i++) {
                int column = x + way * columns[i], row = y + way * rows[i];
                if (column < 0 || column >= width || row < 0 || row >= height)
                    continue;
                size_t there = (size_t)row * (size_t)width + (size_t)column;
                float total = cost[there] + steps[i / 2];
                if (cost[there] < 0 || total >= cost[here])
                    continue;
                total += per_level / 3 * (float)color_change(colors + 3 * here, colors + 3 * there);
                if (total >= cost[here])
                    continue;
                cost[here] = total;
                if (values)
                    values->values[here] = values->values[there];
            }
        }
}

void gr_spread(gr_map *values, gr_map *costs, const hand_view *view, float per_level)
{
    /* Straight paths are found in one scan each way; those that bend round edges need more. */
    for (int pass = 0; pass < (per_level > 0 ? 4 : 2); pass++)
        scan(values, costs, view, per_level, pass % 2 ? -1 : 1);
}

void gr_distance_to_change(hand_view *view, float most)
{
    size_t width = (size_t)view->photo.width, area = gr_image_area(&view->photo);
    const float *values = view->values.values;
    float *costs = view->costs.values;
    for (size_t i = 0; i < area; i++)
        costs[i] = values[i] == 0 ? WALL : most;
    for (size_t i = 0; i < area; i++) {
        if (values[i] == 0)
            continue;
        const size_t before[] = {i % width ? i - 1 : i, i >= width ? i - width : i};
        for (int side = 0; side < 2; side++)
            if (values[before[side]] != 0 && values[before[side]] != values[i])
                costs[i] = costs[before[side]] = GR_MIN(view->millimetres / 2, most);
    }
    gr_spread(NULL, &view->costs, view, 0);
}

void gr_extend_depth(hand_view *view, const gr_image *hand)
{
    for (size_t i = 0, area = gr_image_area(hand); i < area; i++)
        view->costs.values[i] = !hand->pixels[i] ? WALL : view->depth.values[i] > 0 ? 0 : FARTHEST;
    gr_spread(&view->depth, &view->costs, view, EDGE_COST / 4);
}

/* Every pixel of the overlap offers its own answer, at a price that rises within `doubt`
 * millimetres of the boundary. So the sure answers spread as far as the photo's edges let them, and
 * where there is no edge the boundary stays. */
void gr_decide_occlusion(gr_image *front, hand_view *view, const gr_image *hand,
                         const gr_image *object, const gr_map *object_depth, float doubt)
{
    size_t area = gr_image_area(front);
    float *shown = view->values.values, *costs = view->costs.values;
    for (size_t i = 0; i < area; i++) {
        bool covered = gr_object_covers(object, i);
        float near = view->depth.values[i], far = object_depth->values[i];
        shown[i] = !covered || !hand->pixels[i] ? 0 : near > 0 && near < far ? GR_HAND : GR_OBJECT;
    }
    gr_distance_to_change(view, doubt);
    for (size_t i = 0; i < area; i++)
        if (shown[i] != 0)
            costs[i] = object_depth->values[i] > 0 ? 3 * (doubt - costs[i]) : FARTHEST;
    gr_spread(&view->values, &view->costs, view, EDGE_COST);
    for (size_t i = 0; i < area; i++)
        costs[i] = shown[i] != 0 ? 0 : 3.5f * view->millimetres;
    gr_spread(&view->values, &view->costs, view, 0);
    for (size_t i = 0; i < area; i++)
        front->pixels[i] = shown[i] == GR_HAND ? 255 : 0;
}
