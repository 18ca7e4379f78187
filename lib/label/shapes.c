#include "shapes.h"

#include <math.h>
#include <stdlib.h>

int gr_numbers_add(gr_numbers *numbers, double value, gr_error *err)
{
    if (gr_reserve(&numbers->values, &numbers->capacity, numbers->count + 1, sizeof value, err) < 0)
        return -1;
    numbers->values[numbers->count++] = value;
    return 0;
}

int gr_numbers_from_json(gr_numbers *numbers, const cJSON *array, gr_error *err)
{
    if (!cJSON_IsArray(array))
        return gr_fail(err, "its points or counts are missing, or are not all numbers");
    for (const cJSON *item = array->child; item; item = item->next)
        if ((cJSON_IsNumber(item) ? gr_numbers_add(numbers, item->valuedouble, err)
                                  : gr_numbers_from_json(numbers, item, err)) < 0)
            return -1;
    return 0;
}

int gr_points_check(const double *xy, size_t count, size_t least, gr_error *err)
{
    if (count % 2 || count / 2 < least || count / 2 > GR_MAX_SHAPE_POINTS)
        return gr_fail(err, "it has %zu coordinates, and needs an x and a y for %zu to %d points",
                       count, least, GR_MAX_SHAPE_POINTS);
    for (size_t i = 0; i < count; i++)
        if (!(fabs(xy[i]) <= GR_MAX_COORDINATE))
            return gr_fail(err, "the coordinate %g is past the limit of %d", xy[i],
                           GR_MAX_COORDINATE);
    return 0;
}

void gr_fill_box(const gr_pen *pen, int left, int top, int right, int bottom)
{
    const gr_pen own = *pen; /* so that the compiler need not read it again after each store */
    left = GR_MAX(left, 0);
    right = GR_MIN(right, own.canvas->width - 1);
    bottom = GR_MIN(bottom, own.canvas->height - 1);
    for (int y = GR_MAX(top, 0); y <= bottom; y++) {
        uint8_t *row = gr_image_at(own.canvas, 0, y);
        for (int x = left; x <= right; x++)
            gr_pen_touch(&own, row + x);
    }
}

/* In half pixels from the centre, the rim is walked from the side to the top, each time to the
 * neighbour that best fits the ellipse's equation. A row is as wide as where the walk enters it. */
void gr_fill_circle(const gr_pen *pen, double x, double y, double radius)
{
    int left = (int)(x - radius), top = (int)(y - radius);
    int a = (int)(x + radius) - left, b = (int)(y + radius) - top;
    static const int steps[3][2] = {{0, 2}, {-2, 2}, {-2, 0}};
    const double aa = (double)a * a, bb = (double)b * b;
    for (int u = a, v = b % 2, filled = -1; a + b > 0 && v <= b;) {
        for (int side = -1; v > filled && side <= 1; side += 2) {
            int row = top + (b + side * v) / 2;
            gr_fill_box(pen, left + (a - u) / 2, row, left + (a + u) / 2, row);
        }
        filled = v;
        const int *best = NULL;
        double least = INFINITY;
        for (int i = 0; i < (u > 1 ? 3 : 1); i++) {
            double p = u + steps[i][0], q = v + steps[i][1];
            double miss = fabs(bb * p * p + aa * q * q - aa * bb);
            if (!best || miss < least)
                best = steps[i], least = miss;
        }
        u += best[0];
        v += best[1];
    }
}

static int round_half_in(double x)
{
    return (int)copysign(ceil(fabs(x) - 0.5), x);
}

int gr_fill_stroke(const gr_pen *pen, const double from[2], const double to[2], int width,
                   gr_error *err)
{
    int x = (int)from[0], y = (int)from[1], dx = (int)to[0] - x, dy = (int)to[1] - y;
    if (!dx && !dy) {
        gr_fill_box(pen, x, y, x, y);
        return 0;
    }
    /* An even width has one more pixel to the right and below. */
    int half = width / 2, rest = (width - 1) / 2;
    double more = half / hypot(dx, dy), less = rest / hypot(dx, dy);
    double ax = x - round_half_in(less * dy), ay = y + round_half_in(more * dx);
    double bx = x + round_half_in(more * dy), by = y - round_half_in(less * dx);
    const double corners[] = {ax, ay, ax + dx, ay + dy, bx + dx, by + dy, bx, by};
    return gr_fill_outlined_polygon(pen, corners, 4, err);
}

typedef struct {
    int x, y, top, bottom;
    float slope;
} side;

/* In floats and in two roundings, since a crossing often falls on a half. */
static float crossing(const side *s, int y)
{
    volatile float run = (float)(y - s->y) * s->slope;
    return run + (float)s->x;
}

static bool has_corner(const side *s, int y)
{
    return s->slope != 0 && (y == s->top || y == s->bottom);
}

/* The point of a sharp, flat corner would be cut off from the next row; this reaches over to it. */
static float corner_crossing(const side *sides, const side *s, int y)
{
    float x = crossing(s, y);
    int next = y == s->bottom ? y - 1 : y + 1;
    for (const side *other = sides; other < s; other++) {
        if (!has_corner(other, y) || next < other->top || next > other->bottom ||
            roundf(crossing(other, y)) != roundf(x))
            continue;
        float low = fminf(crossing(s, next), crossing(other, next));
        float high = fmaxf(crossing(s, next), crossing(other, next));
        return x > high + 1 ? roundf(high) + 1 : x < low - 1 ? roundf(low) - 1 : x;
    }
    return x;
}

static int by_float(const void *first, const void *second)
{
    float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

static void fill_row(const gr_pen *pen, const side *sides, size_t count, int y, bool is_last,
                     float *found)
{
    size_t n = 0;
    for (const side *s = sides; s < sides + count; s++) {
        if (y < s->top || y > s->bottom)
            continue;
        /* A side's lower end counts twice: it is drawn, and does not change what is inside. */
        bool twice = y == s->bottom && !is_last;
        float x = !twice && has_corner(s, y) ? corner_crossing(sides, s, y) : crossing(s, y);
        for (int i = 0; i <= twice; i++)
            found[n++] = x;
    }
    qsort(found, n, sizeof *found, by_float);
    for (size_t i = 0; i + 1 < n; i += 2)
        gr_fill_box(pen, (int)lroundf(found[i]), y, round_half_in(found[i + 1]), y);
}

int gr_fill_outlined_polygon(const gr_pen *pen, const double *xy, size_t points, gr_error *err)
{
    side *sides = gr_alloc(points, sizeof *sides + 2 * sizeof(float), err);
    if (!sides)
        return -1;
    size_t count = 0;
    int top = (int)xy[1], bottom = top;
    for (size_t i = 0; i < points; i++) {
        const double *end = xy + 2 * ((i + 1) % points);
        int x = (int)xy[2 * i], y = (int)xy[2 * i + 1], x1 = (int)end[0], y1 = (int)end[1];
        top = GR_MIN(top, y);
        bottom = GR_MAX(bottom, y);
        if (y == y1)
            gr_fill_box(pen, GR_MIN(x, x1), y, GR_MAX(x, x1), y);
        else
            sides[count++] =
                (side){x, y, GR_MIN(y, y1), GR_MAX(y, y1), (float)(x1 - x) / (float)(y1 - y)};
    }
    for (int y = GR_MAX(top, 0); y <= GR_MIN(bottom, pen->canvas->height - 1); y++)
        fill_row(pen, sides, count, y, y == bottom, (float *)(sides + points));
    free(sides);
    return 0;
}

enum { FINE = 5 }; /* steps in a pixel; its centre lies between steps 2 and 3 */

/* The traced line's second coordinate, `t` steps along its first. */
static int traced(int start, double slope, int t)
{
    volatile double rise = slope * t;
    return (int)(start + rise + 0.5);
}

/* The fine row at which the line from a to b passes from fine column u to u + 1. */
static int fine_crossing(const int a[2], const int b[2], int u)
{
    bool steep = abs(b[0] - a[0]) < abs(b[1] - a[1]);
    if (a[steep] > b[steep])
        return fine_crossing(b, a, u);
    int length = b[steep] - a[steep];
    double slope = (double)(b[!steep] - a[!steep]) / length;
    if (!steep)
        return GR_MIN(traced(a[1], slope, u - a[0]), traced(a[1], slope, u + 1 - a[0]));
    int before = 0;
    for (int after = length; after - before > 1;) {
        int middle = before + (after - before) / 2;
        *((traced(a[0], slope, middle) > u) == (a[0] > u) ? &before : &after) = middle;
    }
    return a[1] + before;
}

/* Every side flips what lies below it. The flips are marked, and then summed down the columns. */
int gr_fill_coco_polygon(const gr_pen *pen, const double *xy, size_t points, gr_error *err)
{
    const int size[2] = {pen->canvas->width, pen->canvas->height};
    int low[2] = {size[0], size[1]}, high[2] = {0, 0};
    for (size_t i = 0; i < 2 * points; i++) {
        low[i % 2] = GR_MIN(low[i % 2], GR_MAX((int)xy[i] - 1, 0));
        high[i % 2] = GR_MAX(high[i % 2], GR_MIN((int)xy[i] + 2, size[i % 2]));
    }
    if (low[0] >= high[0] || low[1] >= high[1])
        return 0;
    size_t width = (size_t)(high[0] - low[0]);
    uint8_t *flips = gr_alloc(width, (size_t)(high[1] - low[1]) + 1, err);
    if (!flips)
        return -1;
    for (size_t i = 0; i < points; i++) {
        const double *from = xy + 2 * i, *to = xy + 2 * ((i + 1) % points);
        const int a[2] = {traced(0, from[0], FINE), traced(0, from[1], FINE)};
        const int b[2] = {traced(0, to[0], FINE), traced(0, to[1], FINE)};
        int first = GR_MAX((GR_MIN(a[0], b[0]) + 2) / FINE, low[0]);
        for (int x = first; x < high[0] && FINE * x + 2 < GR_MAX(a[0], b[0]); x++) {
            int y = (fine_crossing(a, b, FINE * x + 2) + 2) / FINE;
            flips[(size_t)(GR_CLAMP(y, low[1], high[1]) - low[1]) * width + (size_t)(x - low[0])] ^=
                1;
        }
    }
    const gr_pen own = *pen;
    uint8_t *inside = flips;
    for (int y = low[1]; y < high[1]; y++, inside += width) {
        uint8_t *row = gr_image_at(own.canvas, low[0], y);
        for (size_t x = 0; x < width; x++) {
            row[x] = inside[x] ? (row[x] & own.keep) | own.set : row[x];
            inside[width + x] ^= inside[x];
        }
    }
    free(flips);
    return 0;
}

int gr_fill_runs(const gr_pen *pen, gr_rect box, gr_run_order order, const double *runs,
                 size_t count, gr_error *err)
{
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(runs[i] >= 0) || runs[i] != floor(runs[i]))
            return gr_fail(err, "its RLE has a run of %g pixels", runs[i]);
        total += runs[i];
    }
    if (total != (double)box.width * box.height)
        return gr_fail(err, "its RLE covers %.0f pixels, not %dx%d", total, box.width, box.height);
    int64_t at = 0, length = order == GR_BY_ROWS ? box.width : box.height;
    for (size_t i = 0; i < count; i++) {
        int64_t end = at + (int64_t)runs[i];
        while (i % 2 && at < end) {
            int line = (int)(at / length), first = (int)(at % length);
            int last = (int)GR_MIN(length, first + end - at) - 1;
            if (order == GR_BY_ROWS)
                gr_fill_box(pen, box.x + first, box.y + line, box.x + last, box.y + line);
            else
                gr_fill_box(pen, box.x + line, box.y + first, box.x + line, box.y + last);
            at += last - first + 1;
        }
        at = end;
    }
    return 0;
}
