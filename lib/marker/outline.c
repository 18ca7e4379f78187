/* Outlines run along the cracks between pixels. A vertex has the number of the pixel below and
 * right of it. */
#include "stages.h"

#include "base/vec.h"

#include <string.h>

enum { RIGHT, DOWN, LEFT, UP, SADDLE };
enum { MOST_STEPS = 2048, MOST_POINTS = 96, MOST_SLENDER = 10 };

/* The clockwise way on from a vertex, by which of its pixels are dark, from the top left in bit 0.
 */
static const uint8_t WAYS[16] = {RIGHT, LEFT,   UP, LEFT, DOWN,  DOWN,  SADDLE, DOWN,
                                 RIGHT, SADDLE, UP, LEFT, RIGHT, RIGHT, UP,     RIGHT};

/* A heading is 16 times the last way, plus ANTICLOCKWISE or not. Add the pixels for an index. */
enum { ANTICLOCKWISE = 64 };

typedef struct {
    int32_t step[2 * ANTICLOCKWISE];
    uint8_t heading[2 * ANTICLOCKWISE];
} compass;

static void set_compass(compass *c, int shift)
{
    const int32_t steps[] = {1, 1 << shift, -1, -(1 << shift)};
    for (int index = 0; index < 2 * ANTICLOCKWISE; index++) {
        int sense = index & ANTICLOCKWISE, way = WAYS[(sense ? ~index : index) & 15];
        if (way == SADDLE) /* turning outwards joins pixels that touch at a corner */
            way = (index / 16 + (sense ? 1 : 3)) % 4;
        c->step[index] = steps[way];
        c->heading[index] = (uint8_t)(sense + 16 * way);
    }
}

static unsigned pair_at(const uint8_t *bytes, uint32_t bit)
{
    uint16_t word;
    memcpy(&word, bytes + (bit >> 3), sizeof word);
    return word >> (bit & 7) & 3;
}

/* Walks both ways round at once, since each step must wait for the last. Gives the places up to
 * where the walkers meet; or 0 if that is too many, or one rises above the start, as only a hole's
 * can. */
static size_t walk(uint32_t path[][2], const gr_outliner *o, const compass *c, uint32_t start)
{
    const uint8_t *above = (const uint8_t *)o->plane.words;
    const uint8_t *below = above + (1 << (o->plane.shift - 3));
    uint64_t *visited = o->visited;
    uint32_t back = (1U << o->plane.shift) + 1, first = start - back; /* to the top left pixel */
    uint32_t at[2] = {first, first};
    size_t length = 0, headings[2] = {0, ANTICLOCKWISE};
    do {
        UNROLL

        for (int i = 0; i < 2; i++) {
            uint32_t vertex = path[length][i] = at[i] + back;
            size_t index = headings[i] + (pair_at(above, at[i]) | pair_at(below, at[i]) << 2);
            visited[vertex / 64] |= (uint64_t)1 << vertex % 64;
            at[i] += (uint32_t)c->step[index];
            headings[i] = c->heading[index];
        }
    } while (++length < MOST_STEPS && at[0] != at[1] && GR_MIN(at[0], at[1]) > first);
    path[length][0] = path[length][1] = at[0] + back;
    return at[0] == at[1] ? length + 1 : 0;
}

/* The last vector is filled up with repeats. */
typedef struct {
    float x[MOST_POINTS], y[MOST_POINTS];
    int count;
} cloud;

/* The point that is furthest from `from`: in any direction, or along `slope`. */
INLINE gr_vec2 greatest(const cloud *points, gr_vec2 from, bool any, gr_vec2 slope)
{
    enum { INDEX = 127 }; /* rides in the last bits of each value */
    vf best = vf_splat(-INFINITY);
    for (int i = 0; i < points->count; i += LANES) {
        vf x = vf_load(points->x + i) - from.x, y = vf_load(points->y + i) - from.y;
        vf value = any ? x * x + y * y : x * slope.x + y * slope.y;
        best = vf_max(best, (vf)(((vi)(value + 0.5f) & ~INDEX) | (vi_lanes() + i)));
    }
    for (int lane = 1; lane < LANES; lane++)
        best[0] = GR_MAX(best[0], best[lane]);
    int index = ((vi)best)[0] & INDEX;
    return (gr_vec2){points->x[index], points->y[index]};
}

/* The point that lies furthest to the left of the line from a to b, and gr_turn's measure of it. */
static float furthest(gr_vec2 *out, const cloud *points, gr_vec2 a, gr_vec2 b)
{
    *out = greatest(points, a, false, (gr_vec2){b.y - a.y, a.x - b.x});
    return gr_turn(b, a, *out);
}

static gr_vec2 remotest(const cloud *points, gr_vec2 from)
{
    return greatest(points, from, true, from);
}

bool gr_quad_is_plausible(const gr_quad *quad, float least)
{
    const gr_vec2 *c = quad->corners;
    for (int i = 0; i < 4; i++) {
        gr_vec2 a = c[i], b = c[(i + 1) % 4];
        float span = gr_span(a, b), depth = gr_quad_depth(quad, i);
        if (!(gr_turn(a, b, c[(i + 2) % 4]) > 0 && depth >= least && span <= MOST_SLENDER * depth &&
              span <= 3 * gr_span(c[(i + 2) % 4], c[(i + 3) % 4])))
            return false;
    }
    return true;
}

/* The hull alone counts, so a border may be broken. */
static bool span_hull(gr_quad *out, const cloud *points, float least)
{
    gr_vec2 a = remotest(points, (gr_vec2){points->x[0], points->y[0]}), b = remotest(points, a),
            left, right;
    float to_left = furthest(&left, points, a, b);
    float to_right = furthest(&right, points, b, a);
    if (to_left + to_right < least * gr_span(a, b))
        return false;
    if (to_left < to_right)
        *out = (gr_quad){{b, right, a, left}};
    else
        *out = (gr_quad){{a, left, b, right}};
    /* In a steep view the longest chord may be a side, and the last corner by the second. */
    gr_vec2 *c = out->corners, beyond;
    float gain = GR_MIN(to_left, to_right);
    if (furthest(&beyond, points, c[0], c[1]) > gain)
        *out = (gr_quad){{c[0], beyond, c[1], c[2]}};
    else if (furthest(&beyond, points, c[1], c[2]) > gain)
        *out = (gr_quad){{c[0], c[1], beyond, c[2]}};
    if (!gr_quad_is_plausible(out, least))
        return false;
    for (int i = 0; i < 4; i++) {
        float bulge = furthest(&beyond, points, c[i], c[(i + 1) % 4]);
        if (bulge > (1 + 0.12f * gr_quad_depth(out, i)) * gr_span(c[i], c[(i + 1) % 4]))
            return false;
    }
    return true;
}

static bool path_is_quad(gr_quad *out, uint32_t path[][2], size_t length, int shift, float least)
{
    cloud points;
    size_t stride = GR_DIV_UP(2 * length, MOST_POINTS), count = 0;
    for (size_t step = 0; step < length || count % LANES || !count; step += stride)
        for (int i = 0; i < 2; i++, count++) {
            uint32_t vertex = path[GR_MIN(step, length - 1)][i];
            points.x[count] = (float)((int)(vertex & ((1U << shift) - 1)) - 64);
            points.y[count] = (float)((int)(vertex >> shift) - 1);
        }
    points.count = (int)count;
    return span_hull(out, &points, least);
}

bool gr_next_quad(gr_outliner *o, float least, gr_quad *out)
{
    compass c;
    set_compass(&c, o->plane.shift);
    const uint64_t *words = o->plane.words;
    size_t row = (size_t)1 << (o->plane.shift - 6), end = row * (size_t)(o->plane.height + 1);
    for (size_t i = GR_MAX(o->word, row + 1); i < end; i++) {

        uint64_t beside =
            (words[i] | words[i - row]) << 1 | (words[i - 1] | words[i - row - 1]) >> 63;
        uint64_t tops = words[i] & ~(beside | words[i - row]);
        while ((tops &= ~o->visited[i])) {
            uint32_t path[MOST_STEPS + 1][2];
            size_t length = walk(path, o, &c, (uint32_t)(64 * i) + (uint32_t)__builtin_ctzll(tops));
            if (length && (float)length >= 2.5f * least &&
                path_is_quad(out, path, length, o->plane.shift, least)) {
                o->word = i;
                return true;
            }
        }
    }
    return false;
}

void gr_plane_erase(const gr_bit_plane *plane, const gr_quad *quad)
{
    const gr_vec2 *c = quad->corners;
    float top = GR_MIN(GR_MIN(c[0].y, c[1].y), GR_MIN(c[2].y, c[3].y));
    float bottom = GR_MAX(GR_MAX(c[0].y, c[1].y), GR_MAX(c[2].y, c[3].y));
    for (int y = GR_MAX((int)top, 0); y <= GR_MIN((int)bottom, plane->height - 1); y++) {
        float left = INFINITY, right = -INFINITY, middle = GR_CLAMP((float)y + 0.5f, top, bottom);
        for (int i = 0; i < 4; i++) {
            gr_vec2 a = c[i], b = c[(i + 1) % 4];
            if ((a.y - middle) * (b.y - middle) > 0 || a.y == b.y)
                continue;
            float x = a.x + (b.x - a.x) * (middle - a.y) / (b.y - a.y);
            left = GR_MIN(left, x);
            right = GR_MAX(right, x);
        }
        uint64_t *words = gr_plane_row(plane, y);
        int last = (int)GR_CLAMP(right + 0.5f, -1.0f, (float)plane->width - 1);
        for (int x = (int)GR_CLAMP(left - 0.5f, 0.0f, (float)plane->width); x <= last;
             x = (x | 63) + 1)
            words[x / 64] &= ~(~0ULL >> (63 - GR_MIN(last - x, 63)) << x % 64);
    }
}
