/* Frames are laid one by one, and each is cut against all that lies there already, along the path
 * where the two differ least (Kwatra et al., "Graphcut Textures"). A moving thing then shows whole
 * or not at all. */
#include "cut.h"
#include "sketch.h"

#include <stdlib.h>
#include <string.h>

enum {
    EDGE_ZONE = 72, /* a seam this near a frame's edge leaves the blend little room */
    EDGE_COST = 24,
    LENGTH_COST = 2,
    SPREAD = 2, /* cells past the frames' edges that get an owner, for the pixels between cells */
};

/* The swatch that is being laid, with a rim of one cell. */
typedef struct {
    gr_sketch *sketch;
    uint8_t (*laid)[4]; /* the owner's cell, over the whole grid */
    int width, height;
    uint8_t *sides;
    int *differences, *costs;
} layer;

/* Gives whether the print shows anything new. */
static bool compare(layer *l, int print)
{
    const gr_swatch *swatch = &l->sketch->swatches[print];
    bool adds = false;
    for (int y = 0; y < swatch->rect.height; y++)
        for (int x = 0; x < swatch->rect.width; x++) {
            int at = (y + 1) * l->width + x + 1, squares = 0;
            const uint8_t *old = l->laid[gr_sketch_index(l->sketch, swatch, x, y)];
            const uint8_t *own = swatch->cells[y * swatch->rect.width + x];
            l->sides[at] = own[3] ? (old[3] ? GR_CUT_OPEN : GR_CUT_NEW)
                                  : (old[3] ? GR_CUT_OLD : GR_CUT_ABSENT);
            adds |= l->sides[at] == GR_CUT_NEW;
            l->costs[at] = LENGTH_COST + EDGE_COST;
            if (l->sides[at] != GR_CUT_OPEN)
                continue;
            for (int c = 0; c < 3; c++)
                squares += (own[c] - old[c]) * (own[c] - old[c]);
            l->differences[at] = (int)sqrtf((float)squares) + squares / 32;
            l->costs[at] -= EDGE_COST * GR_MIN(GR_MIN(own[3], old[3]), EDGE_ZONE) / EDGE_ZONE;
        }
    return adds;
}

/* The blend reaches sideways, so a cell costs the most that differs around it. */
static void add_differences(layer *l)
{
    for (int at = l->width + 1; at < l->width * (l->height - 1) - 1; at++) {
        int most = 0;
        for (int row = at - l->width; row <= at + l->width; row += l->width)
            for (int i = row - 1; i <= row + 1; i++)
                most = GR_MAX(most, l->differences[i]);
        l->costs[at] += most;
    }
}

static int lay(layer *l, int print, gr_error *err)
{
    gr_sketch *sketch = l->sketch;
    const gr_swatch *swatch = &sketch->swatches[print];
    l->width = swatch->rect.width + 2;
    l->height = swatch->rect.height + 2;
    memset(l->sides, GR_CUT_ABSENT, (size_t)l->width * (size_t)l->height);
    memset(l->differences, 0, (size_t)l->width * (size_t)l->height * sizeof(int));
    if (!compare(l, print))
        return 0;
    add_differences(l);
    if (gr_cut_grid(l->sides, l->costs, l->width, l->height, err) < 0)
        return -1;
    for (int y = 0; y < swatch->rect.height; y++)
        for (int x = 0; x < swatch->rect.width; x++)
            if (l->sides[(y + 1) * l->width + x + 1] == GR_CUT_NEW) {
                size_t at = gr_sketch_index(sketch, swatch, x, y);
                memcpy(l->laid[at], swatch->cells[y * swatch->rect.width + x], sizeof *l->laid);
                sketch->owners[at] = print;
            }
    return 0;
}

/* `marks` is, for each cell, 0 if it has no owner. */
static void spread_owners(gr_sketch *sketch, uint8_t (*marks)[4])
{
    int width = sketch->width, count = width * sketch->height;
    for (int round = 0; round < SPREAD; round++) {
        for (int i = 0; i < count; i++) {
            if (marks[i][3])
                continue;
            int x = i % width;
            const int around[] = {x ? i - 1 : -1, x + 1 < width ? i + 1 : -1, i - width, i + width};
            for (int k = 0; k < 4; k++)
                if (around[k] >= 0 && around[k] < count && marks[around[k]][3])
                    sketch->owners[i] = sketch->owners[around[k]];
        }
        for (int i = 0; i < count; i++)
            marks[i][3] = sketch->owners[i] != GR_NO_OWNER;
    }
}

static int lay_all(layer *l, int first, const gr_crew *crew, gr_error *err)
{
    gr_sketch *sketch = l->sketch;
    for (int i = 0; i < sketch->width * sketch->height; i++)
        sketch->owners[i] = GR_NO_OWNER;
    for (int turn = 0, done = 0; done < sketch->count; turn++) {
        int print = turn % 2 ? first + (turn + 1) / 2 : first - turn / 2;
        if (print >= 0 && print < sketch->count &&
            (gr_crew_tell(crew, "cutting", done++, sketch->count, err) < 0 ||
             lay(l, print, err) < 0))
            return -1;
    }
    spread_owners(sketch, l->laid);
    return 0;
}

int gr_sketch_cut(gr_sketch *sketch, int first, const gr_crew *crew, gr_error *err)
{
    size_t cells = (size_t)sketch->width * (size_t)sketch->height, largest = 0;
    for (const gr_swatch *p = sketch->swatches; p < sketch->swatches + sketch->count; p++)
        largest = GR_MAX(largest, (size_t)(p->rect.width + 2) * (size_t)(p->rect.height + 2));
    layer l = {sketch, gr_alloc(cells, 4, err), .sides = gr_alloc(largest, 1, err),
               .differences = gr_alloc(largest, sizeof(int), err),
               .costs = gr_alloc(largest, sizeof(int), err)};
    sketch->owners = gr_alloc(cells, sizeof(int), err);
    bool ready = l.laid && l.sides && l.differences && l.costs && sketch->owners;
    int rc = ready ? lay_all(&l, first, crew, err) : -1;
    free(l.laid);
    free(l.sides);
    free(l.differences);
    free(l.costs);
    return rc;
}
