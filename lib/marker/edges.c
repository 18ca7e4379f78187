/* Sub-pixel sides. Each is crossed along columns, or along rows if it is steep, and a line is
 * fitted to where those pass from dark to light. */
#include "stages.h"

enum { FEW_CROSSINGS = 6, MOST_CROSSINGS = 32, CROSSINGS_FOR_A_BEND = 24, LEAST_CONTRAST = 8 };

/* Where the greatest rise among `count` pixels is half done, or -1. The area under a blurred step
 * does not depend on the blur; the foot and top of a long step are left out, as noise rules there.
 */
static float find_rise(const uint8_t *pixels, ptrdiff_t step, int count, float blackness)
{
    /* A level and a place in one number need no branches. Counting places down makes the shortest
     * of equal rises win. */
    enum { PLACES = 0xffff };
    int lowest = pixels[0] << 16 | PLACES, foot = 0, best = 0;
    for (int i = 1; i < count; i++) {
        int value = pixels[i * step] << 16 | (PLACES - i), rise = value - (lowest & ~PLACES);
        foot = rise > best ? lowest : foot;
        best = GR_MAX(best, rise);
        lowest = GR_MIN(lowest, value);
    }
    int contrast = best >> 16, first = ~foot & PLACES, last = ~best & PLACES;
    if (contrast < LEAST_CONTRAST)
        return -1;
    /* Blur lifts the foot where the border is thin, but the edge is still halfway from black. */
    int low = 32 * (foot >> 16), top = low + 32 * contrast, black = (int)(blackness * (float)top);
    int middle = GR_MAX((GR_MIN(low, black) + top) / 2, low + 8 * contrast);
    int trim = GR_MIN(last - first - 1, 4) * contrast;
    int range = 2 * (middle - low - trim), high = middle + range / 2, dark = 0;
    for (int i = first + 1; i < last; i++)
        dark += GR_CLAMP(high - 32 * pixels[i * step], 0, range);
    return (float)first + 0.5f + (float)dark / (float)range;
}

/* Places run from -1 to 1 between the side's ends; offsets are from the side, in pixels. */
typedef struct {
    float places[MOST_CROSSINGS], offsets[MOST_CROSSINGS];
    int count;
} crossings;

/* Gives the offsets at both ends and the scatter. Stray crossings lose their weight, and a clear
 * bend, from the lens or the paper, is followed. */
static float fit_crossings(const crossings *c, float least_bend, float ends[2])
{
    float weights[MOST_CROSSINGS], misses[MOST_CROSSINGS], scatter = 0;
    for (int i = 0; i < c->count; i++)
        weights[i] = 1;
    for (int round = 0;; round++) {
        float n = 0, s = 0, s2 = 0, s3 = 0, s4 = 0, v = 0, vs = 0, vs2 = 0;
        for (int i = 0; i < c->count; i++) {
            float w = weights[i], place = c->places[i], square = place * place;
            n += w, s += w * place, s2 += w * square, s3 += w * square * place;
            s4 += w * square * square;
            w *= c->offsets[i];
            v += w, vs += w * place, vs2 += w * square;
        }
        double fit[3] = {v, vs, vs2};
        if (c->count < CROSSINGS_FOR_A_BEND ||
            !gr_solve_symmetric((double[]){n, s, s2, s, s2, s3, s2, s3, s4}, fit, 3, 1) ||
            fabs(fit[2]) < least_bend + 3 * scatter) {
            fit[1] = (n * vs - s * v) / (n * s2 - s * s);
            fit[0] = (v - fit[1] * s) / n;
            fit[2] = 0;
        }
        float level = (float)fit[0], slope = (float)fit[1], bend = (float)fit[2], worst = 0;
        ends[0] = level - slope + bend;
        ends[1] = level + slope + bend;
        scatter = 0;
        for (int i = 0; i < c->count; i++) {
            misses[i] = fabsf(c->offsets[i] - level - c->places[i] * (slope + bend * c->places[i]));
            scatter += weights[i] * misses[i];
            worst = GR_MAX(worst, misses[i]);
        }
        scatter /= n;
        if (round == 3 || (worst < 0.3f && (round || bend == 0)))
            return scatter;
        float inverse = 1 / (0.2f + 2.5f * scatter);
        for (int i = 0; i < c->count; i++) {
            float square = misses[i] * misses[i] * inverse * inverse;
            weights[i] = 1 / (1 + square * square);
        }
    }
}

static gr_vec2 swap_if(bool swap, gr_vec2 point)
{
    return swap ? (gr_vec2){point.y, point.x} : point;
}

/* Gives two points of the fitted side. */
static bool fit_side(gr_vec2 line[2], const gr_quad *quad, int side, const gr_image *grey,
                     int cells, gr_edge_care care, float blackness)
{
    gr_vec2 a = quad->corners[side], b = quad->corners[(side + 1) % 4];
    bool steep = fabsf(b.y - a.y) > fabsf(b.x - a.x);
    a = swap_if(steep, a);
    b = swap_if(steep, b);
    int width = steep ? grey->height : grey->width, height = steep ? grey->width : grey->height;
    ptrdiff_t right = steep ? grey->width : 1, down = steep ? 1 : grey->width;
    int outwards = (b.x > a.x) == steep ? 1 : -1;

    float run = b.x - a.x, inverse = 1 / run;
    float cell = gr_quad_depth(quad, side) * gr_span(a, b) * fabsf(inverse) / (float)cells;
    float reach =
        care == GR_FIT_QUICKLY ? 0.7f * cell + 1.2f : GR_MIN(0.6f * cell + 0.7f, 0.3f * cell + 3);
    /* Blur rounds the corners. */
    float skip = GR_MAX(0.7f * fabsf(run) / (float)cells, 1.0f), usable = fabsf(run) - 2 * skip;
    int tries =
        GR_CLAMP((int)usable + 1, 3, care == GR_FIT_QUICKLY ? FEW_CROSSINGS : MOST_CROSSINGS);
    float first = GR_MIN(a.x, b.x) + skip + 0.5f, pitch = usable / (float)(tries - 1);

    crossings c;
    c.count = 0;
    for (int i = 0; i < tries; i++) {
        int x = GR_CLAMP((int)(first + pitch * (float)i), 0, width - 1);
        float share = ((float)x - a.x) * inverse, y = a.y + (b.y - a.y) * share;
        int top = GR_MAX((int)(y - reach + 0.5f), 0);
        int bottom = GR_MIN((int)(y + reach + 0.5f), height - 1),
            from = outwards > 0 ? top : bottom;
        float rise = top < bottom ? find_rise(grey->pixels + x * right + from * down,
                                              outwards * down, bottom - top + 1, blackness)
                                  : -1;
        if (rise < 0)
            continue;
        c.places[c.count] = 2 * share - 1;
        c.offsets[c.count++] = (float)from + (float)outwards * rise - y;
    }
    /* Along a row of pixels, one stair of a sharp edge looks like a bend. */
    float ends[2], least_bend = 0.15f + 1.2f / (1 + (b.y - a.y) * (b.y - a.y));
    if (c.count < 3 || 3 * c.count < 2 * tries ||
        !(fit_crossings(&c, least_bend, ends) < 0.25f + 0.12f * cell))
        return false;
    line[0] = swap_if(steep, (gr_vec2){a.x, a.y + ends[0]});
    line[1] = swap_if(steep, (gr_vec2){b.x, b.y + ends[1]});
    return true;
}

bool gr_fit_edges(gr_quad *quad, const gr_image *grey, int cells, gr_edge_care care,
                  float blackness)
{
    gr_vec2 lines[4][2];
    for (int side = 0; side < 4; side++)
        if (!fit_side(lines[side], quad, side, grey, cells, care, blackness))
            return false;
    gr_quad fitted;
    for (int i = 0; i < 4; i++) {
        const gr_vec2 *line = lines[i], *before = lines[(i + 3) % 4];
        float start = gr_turn(before[0], before[1], line[0]);
        float share = start / (start - gr_turn(before[0], before[1], line[1]));
        if (!(fabsf(share) < 0.5f))
            return false;
        fitted.corners[i] = (gr_vec2){line[0].x + (line[1].x - line[0].x) * share,
                                      line[0].y + (line[1].y - line[0].y) * share};
    }
    if (!gr_quad_is_plausible(&fitted, 0.9f * (float)cells))
        return false;
    *quad = fitted;
    return true;
}
