/* Boykov and Kolmogorov, "An Experimental Comparison of Min-Cut/Max-Flow Algorithms for Energy
 * Minimization in Vision". A tree grows from each side; where they touch, flow is pushed along the
 * path, and the cells that it cuts off look for new parents. */
#include "cut.h"

#include <limits.h>
#include <stdlib.h>

enum { ROOT = 4, ORPHAN }; /* parents, beside the four directions */

typedef struct {
    int room[4]; /* for flow to the neighbour in each direction; d ^ 1 is the way back */
    int checked, depth;
    uint8_t parent;
    bool queued;
} cell;

typedef struct {
    int *items, head, count, capacity;
} ring;

typedef struct {
    uint8_t *sides;
    cell *cells;
    int steps[4], time;
    ring active, orphans;
} solver;

static void push(ring *r, int item)
{
    int at = r->head + r->count++;
    r->items[at < r->capacity ? at : at - r->capacity] = item;
}

static int pop(ring *r)
{
    int item = r->items[r->head];
    r->head = r->head + 1 < r->capacity ? r->head + 1 : 0;
    r->count--;
    return item;
}

static void activate(solver *s, int at)
{
    if (!s->cells[at].queued)
        push(&s->active, at);
    s->cells[at].queued = true;
}

static void orphan(solver *s, int at)
{
    s->cells[at].parent = ORPHAN;
    push(&s->orphans, at);
}

/* The room on the edge from a cell, in the direction in which that side's tree grows. Flow runs
 * from the old side's roots to the new side's. */
static int *outward(solver *s, int side, int at, int d)
{
    return side == GR_CUT_OLD ? &s->cells[at].room[d] : &s->cells[at + s->steps[d]].room[d ^ 1];
}

static int *from_parent(solver *s, int side, int at, int d)
{
    return outward(s, side, at + s->steps[d], d ^ 1);
}

static void augment(solver *s, int at, int d)
{
    const int ends[] = {at, at + s->steps[d]};
    int flow = *outward(s, s->sides[at], at, d);
    for (int e = 0; e < 2; e++)
        for (int i = ends[e], up; (up = s->cells[i].parent) != ROOT; i += s->steps[up])
            flow = GR_MIN(flow, *from_parent(s, s->sides[i], i, up));
    *outward(s, s->sides[at], at, d) -= flow;
    *from_parent(s, s->sides[at], at, d) += flow;
    for (int e = 0; e < 2; e++)
        for (int i = ends[e], up; (up = s->cells[i].parent) != ROOT; i += s->steps[up]) {
            *outward(s, s->sides[i], i, up) += flow;
            if ((*from_parent(s, s->sides[i], i, up) -= flow) == 0)
                orphan(s, i);
        }
}

/* INT_MAX if the cell hangs from an orphan. A good path is marked, so it is walked only once. */
static int depth_of(solver *s, int start)
{
    int depth = 0, i = start;
    for (; s->cells[i].checked != s->time && s->cells[i].parent != ROOT; depth++) {
        if (s->cells[i].parent == ORPHAN)
            return INT_MAX;
        i += s->steps[s->cells[i].parent];
    }
    depth += s->cells[i].depth;
    for (int j = start, left = depth; j != i; j += s->steps[s->cells[j].parent]) {
        s->cells[j].checked = s->time;
        s->cells[j].depth = left--;
    }
    return depth;
}

static void adopt(solver *s, int at)
{
    int side = s->sides[at], least = INT_MAX;
    cell *c = &s->cells[at];
    int parent = ORPHAN;
    for (int d = 0; d < 4; d++) {
        if (s->sides[at + s->steps[d]] != side || !*from_parent(s, side, at, d))
            continue;
        int depth = depth_of(s, at + s->steps[d]);
        parent = depth < least ? d : parent;
        least = GR_MIN(least, depth);
    }
    if (parent != ORPHAN) {
        c->parent = (uint8_t)parent;
        c->checked = s->time;
        c->depth = least + 1;
        return;
    }
    s->sides[at] = GR_CUT_OPEN;
    for (int d = 0; d < 4; d++) {
        int next = at + s->steps[d];
        if (s->sides[next] != side)
            continue;
        if (*from_parent(s, side, at, d))
            activate(s, next);
        if (s->cells[next].parent == (d ^ 1))
            orphan(s, next);
    }
}

/* Gives the direction in which the cell touches the other tree, or -1. */
static int grow(solver *s, int at)
{
    int side = s->sides[at];
    const cell *c = &s->cells[at];
    for (int d = 0; d < 4 && side != GR_CUT_OPEN; d++) {
        int next = at + s->steps[d];
        cell *n = &s->cells[next];
        if (!*outward(s, side, at, d))
            continue;
        if (s->sides[next] == GR_CUT_OPEN) {
            s->sides[next] = (uint8_t)side;
            activate(s, next);
        } else if (s->sides[next] != side) {
            return d;
        } else if (n->checked > c->checked || n->depth <= c->depth) {
            continue;
        }
        n->parent = (uint8_t)(d ^ 1);
        n->checked = c->checked;
        n->depth = c->depth + 1;
    }
    return -1;
}

static void solve(solver *s, const int *costs, int count)
{
    for (int i = 0; i < count; i++) {
        for (int d = 0; d < 4 && s->sides[i]; d++)
            s->cells[i].room[d] = s->sides[i + s->steps[d]] ? costs[i] + costs[i + s->steps[d]] : 0;
        s->cells[i].parent = ROOT;
        if (s->sides[i] > GR_CUT_OPEN)
            activate(s, i);
    }
    while (s->active.count) {
        int at = pop(&s->active);
        s->cells[at].queued = false;
        for (int d; (d = grow(s, at)) >= 0;) {
            s->time++;
            augment(s, at, d);
            while (s->orphans.count)
                adopt(s, pop(&s->orphans));
        }
    }
    for (int i = 0; i < count; i++)
        s->sides[i] = s->sides[i] == GR_CUT_OPEN ? GR_CUT_OLD : s->sides[i];
}

int gr_cut_grid(uint8_t *sides, const int *costs, int width, int height, gr_error *err)
{
    int count = width * height, *rings = gr_alloc_aligned(2 * (size_t)count, sizeof(int), err);
    cell *cells = rings ? gr_alloc((size_t)count, sizeof *cells, err) : NULL;
    if (cells)
        solve(&(solver){sides,
                        cells,
                        {-1, 1, -width, width},
                        0,
                        {rings, .capacity = count},
                        {rings + count, .capacity = count}},
              costs, count);
    free(rings);
    free(cells);
    return cells ? 0 : -1;
}
