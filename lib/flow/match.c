#include "match.h"

#include "tvl1.h"

#include <stdlib.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { REACH = 3, WIDEST_SCOURING = 24, NO_MATCH = 1 << 20 };

/* A match is trusted if the cost beside it is higher by this share of its own, noise included. */
#define LEAST_RISE 0.15f
enum { NOISE = 64 };

/* Gradients under this are mostly noise, and are not raised to full strength. */
#define FAINT (3.0f / 255)
/* What each pixel of difference from a neighbouring seed costs, up to a few of them. */
enum { TIE = 12, MOST_TIED = 4 };

static ptrdiff_t half_row(int width)
{
    return (width + 2 * REACH + 1) / 2;
}

size_t gr_patches_words(int width, int height)
{
    return (size_t)(2 * half_row(width) * (height + 2 * REACH));
}

typedef struct {
    const gr_patches *out;
    const gr_plane *grey;
    gr_plane planes[GR_PATCH_PLANES]; /* right, left, down and up, their sum, and a spare */
} describing;

static void rectify(const void *context, int first, int end)
{
    const describing *d = context;
    ptrdiff_t down = d->grey->stride;
    for (int y = first; y < end; y++) {
        const float *grey = gr_plane_row(d->grey, y);
        for (int i = 0; i < 4; i++) {
            float *restrict out = gr_plane_row(&d->planes[i], y);
            ptrdiff_t step = (i < 2 ? 1 : down) * (i % 2 ? -1 : 1);
            for (int x = 0; x < d->grey->width; x++)
                out[x] = GR_MAX(grey[x + step] - grey[x - step], 0.0f);
        }
        float *restrict sum = gr_plane_row(&d->planes[4], y);
        for (int x = 0; x < d->grey->width; x++)
            sum[x] = fabsf(grey[x + 1] - grey[x - 1]) + fabsf(grey[x + down] - grey[x - down]);
    }
    for (int i = 0; i < 5; i++)
        gr_plane_pad(&d->planes[i], first, end);
}

static void pack(const void *context, int first, int end)
{
    const describing *d = context;
    ptrdiff_t half = half_row(d->out->width);
    for (int row = first; row < end; row++) {
        const float *in[5];
        for (int i = 0; i < 5; i++)
            in[i] = gr_plane_row(&d->planes[i], row - REACH) - REACH;
        uint32_t *restrict even = d->out->words + 2 * half * row, *restrict odd = even + half;
        for (ptrdiff_t x = 0; x < half; x++) {
            uint32_t words[2] = {0};
#pragma GCC unroll 2
            for (int k = 0; k < 2; k++) {
                float gain = 128 / (in[4][2 * x + k] + FAINT);
#pragma GCC unroll 4
                for (int i = 0; i < 4; i++)
                    words[k] |= (uint32_t)(int)GR_MIN(in[i][2 * x + k] * gain, 255.0f) << 8 * i;
            }
            even[x] = words[0];
            odd[x] = words[1];
        }
    }
}

void gr_patches_describe(const gr_patches *out, const gr_plane *grey, float *room, gr_pool *pool)
{
    describing d = {.out = out, .grey = grey};
    for (size_t i = 0; i < GR_PATCH_PLANES; i++)
        d.planes[i] = gr_plane_in(room + i * gr_plane_room(out->width, out->height), out->width,
                                  out->height, out->wraps);
    gr_each_band(pool, out->height, GR_LEAST_BAND, rectify, &d);
    for (int i = 0; i < 5; i++)
        gr_filter_soften(pool, &d.planes[i], &d.planes[GR_PATCH_PLANES - 1], 1);
    gr_filter_soften(pool, &d.planes[4], &d.planes[GR_PATCH_PLANES - 1], 2);
    gr_each_band(pool, out->height + 2 * REACH, GR_LEAST_BAND, pack, &d);
}

/* The search for one seed. */
typedef struct {
    gr_patches to;
    ptrdiff_t half;
    const uint32_t *own;
    int x, y;
    int near_u[4], near_v[4];
    gr_seed best;
    int best_total;
} search;

static inline const uint32_t *patch_at(const uint32_t *words, ptrdiff_t half, int x, int y)
{
    return words + (2 * y + (x & 1)) * half + (x >> 1);
}

static inline int difference(const uint32_t *a, const uint32_t *b, ptrdiff_t step)
{
#ifdef __SSE2__
    __m128i sums = _mm_setzero_si128();
#pragma GCC unroll 4
    for (int j = 0; j < 4; j++)
        sums = _mm_add_epi32(sums, _mm_sad_epu8(_mm_loadu_si128((const __m128i *)(a + j * step)),
                                                _mm_loadu_si128((const __m128i *)(b + j * step))));
    return _mm_cvtsi128_si32(sums) + _mm_extract_epi16(sums, 4);
#else
    int sum = 0;
    for (int j = 0; j < 4; j++)
        for (int i = 0; i < 16; i++)
            sum += abs(((const uint8_t *)(a + j * step))[i] - ((const uint8_t *)(b + j * step))[i]);
    return sum;
#endif
}

static inline int cost_of(const search *s, int u, int v)
{
    int x = s->x + u, y = s->y + v;
    if ((unsigned)x >= (unsigned)s->to.width) {
        if (!s->to.wraps || 2 * abs(u) > s->to.width)
            return NO_MATCH;
        x = gr_wrap_column(x, s->to.width);
    }
    if ((unsigned)y >= (unsigned)s->to.height)
        return NO_MATCH;
    return difference(s->own, patch_at(s->to.words, s->half, x, y), 4 * s->half);
}

static inline int strain(const search *s, int u, int v)
{
    int sum = 0;
    for (int i = 0; i < 4; i++)
        sum += GR_MIN(abs(s->near_u[i] - u) + abs(s->near_v[i] - v), MOST_TIED);
    return TIE * sum;
}

static inline void consider(search *s, int u, int v)
{
    int cost = cost_of(s, u, v);
    if (cost >= s->best_total)
        return;
    int total = cost + strain(s, u, v);
    if (total < s->best_total) {
        s->best = (gr_seed){u, v, cost, 0};
        s->best_total = total;
    }
}

static inline void aim(search *s, const gr_grid *grid, const gr_patches *from, int column, int row)
{
    s->x = gr_seed_pixel(column, grid->columns, from->width);
    s->y = gr_seed_pixel(row, grid->rows, from->height);
    s->own = patch_at(from->words, s->half, s->x, s->y);
}

/* On the top level, tries every place within a quarter of the frame. */
static void scour(const gr_grid *grid, const gr_patches *from, const gr_patches *to)
{
    search s = {.to = *to, .half = half_row(to->width)};
    int radius = GR_MIN(GR_MAX(to->width, to->height) / 4, WIDEST_SCOURING);
    for (int row = 0; row < grid->rows; row++)
        for (int column = 0; column < grid->columns; column++) {
            aim(&s, grid, from, column, row);
            s.best_total = NO_MATCH;
            for (int v = GR_MAX(-radius, -s.y); v <= radius && s.y + v < to->height; v++)
                for (int u = -radius; u <= radius; u++)
                    consider(&s, u, v);
            grid->seeds[row * grid->columns + column] = s.best;
        }
}

/* Takes the flow of the nearest seed on the level above. */
static void inherit(const gr_grid *grid, const gr_patches *from, const gr_patches *to)
{
    search s = {.to = *to, .half = half_row(to->width)};
    const gr_grid *above = grid + 1;
    float across = (float)from->width / (float)from[1].width;
    float down = (float)from->height / (float)from[1].height;
    for (int row = 0; row < grid->rows; row++)
        for (int column = 0; column < grid->columns; column++) {
            gr_seed seed =
                above->seeds[gr_pixel_seed(row, above->rows, grid->rows) * above->columns +
                             gr_pixel_seed(column, above->columns, grid->columns)];
            seed.u = (int)((float)seed.u * across);
            seed.v = (int)((float)seed.v * down);
            aim(&s, grid, from, column, row);
            seed.cost = cost_of(&s, seed.u, seed.v);
            grid->seeds[row * grid->columns + column] = seed;
        }
}

static inline void improve(search *s, const gr_grid *grid, int column, int row, int radius,
                           uint64_t *chance)
{
    gr_seed *line = grid->seeds + row * grid->columns, *own = line + column;
    int last = grid->columns - 1;
    const gr_seed *near[4] = {column ? own - 1 : line + (s->to.wraps ? last : 0),
                              column < last ? own + 1 : line + (s->to.wraps ? 0 : last),
                              row ? own - grid->columns : own,
                              row + 1 < grid->rows ? own + grid->columns : own};
    for (int i = 0; i < 4; i++) {
        s->near_u[i] = near[i]->u;
        s->near_v[i] = near[i]->v;
    }
    s->best = *own;
    s->best_total = own->cost + strain(s, own->u, own->v);
    for (int i = 0; i < 4; i++)
        if (s->near_u[i] != s->best.u || s->near_v[i] != s->best.v)
            consider(s, s->near_u[i], s->near_v[i]);
    for (; radius > 1; radius /= 2) {
        *chance = *chance * 6364136223846793005U + 1442695040888963407U;
        uint64_t span = 2 * (uint64_t)radius + 1;
        consider(s, s->best.u + (int)((*chance >> 48) * span >> 16) - radius,
                 s->best.v + (int)((*chance >> 32 & 0xffff) * span >> 16) - radius);
    }
    for (int step = -1; step <= 1; step += 2) {
        consider(s, s->best.u + step, s->best.v);
        consider(s, s->best.u, s->best.v + step);
    }
    *own = s->best;
}

/* Sweeps go forwards and backwards in turn, so a good match spreads every way. */
static void sweep(const gr_grid *grid, const gr_patches *from, const gr_patches *to, int sweeps,
                  int radius)
{
    search s = {.to = *to, .half = half_row(to->width)};
    uint64_t chance = 1;
    for (int pass = 0; pass < sweeps; pass++)
        for (int j = 0; j < grid->rows; j++)
            for (int i = 0; i < grid->columns; i++) {
                int column = pass % 2 ? grid->columns - 1 - i : i;
                int row = pass % 2 ? grid->rows - 1 - j : j;
                aim(&s, grid, from, column, row);
                improve(&s, grid, column, row, radius, &chance);
            }
}

/* A patch on a straight edge, or on nothing, fits as well a little further on. */
static void judge(const gr_grid *grid, const gr_patches *from, const gr_patches *to)
{
    static const int ASIDE[][2] = {{2, 0}, {0, 2}, {2, 2}, {2, -2}};
    search s = {.to = *to, .half = half_row(to->width)};
    for (int row = 0; row < grid->rows; row++)
        for (int column = 0; column < grid->columns; column++) {
            gr_seed *seed = &grid->seeds[row * grid->columns + column];
            int least = 2 * NO_MATCH;
            aim(&s, grid, from, column, row);
            for (size_t i = 0; i < GR_COUNT(ASIDE); i++) {
                int sum = cost_of(&s, seed->u + ASIDE[i][0], seed->v + ASIDE[i][1]) +
                          cost_of(&s, seed->u - ASIDE[i][0], seed->v - ASIDE[i][1]);
                least = GR_MIN(least, sum);
            }
            float rise = (float)(least - 2 * seed->cost) / (float)(2 * (seed->cost + NOISE));
            seed->trust = least < NO_MATCH && rise > LEAST_RISE ? GR_MIN(rise, 1.0f) : 0;
        }
}

void gr_match_levels(const gr_grid *grids, const gr_patches *from, const gr_patches *to, int count)
{
    for (int level = count - 1; level >= 0; level--) {
        int side = GR_MAX(to[level].width, to[level].height);
        (level == count - 1 ? scour : inherit)(&grids[level], &from[level], &to[level]);
        /* The wide searches of the middle levels find small things that move far. */
        sweep(&grids[level], &from[level], &to[level], level ? 4 : 2, level ? side / 6 : 4);
    }
    judge(grids, from, to);
}
