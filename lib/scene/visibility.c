/* The wavelet pyramids of two pictures, and their rows brought to one resolution. */
#include <grabar/visibility.h>

#include "region.h"
#include "visibility_kernels.h"

#include <math.h>
#include <stdlib.h>

enum { LEVELS = SCALES + 1, PICTURES = 2, SCRATCH_ROWS = PICTURES * BANDS + 1 };

#define DIAGONAL_SENSITIVITY 0.8f
#define RESIDUE_SENSITIVITY 0.35f

/* Of the scales that count; the second row is the diagonal's. */
static const float SATURATIONS[2][SCALES] = {{0.8f, 1.9f, 4.6f}, {0.5f, 1.1f, 2.7f}};

typedef struct {
    gr_map smooth[LEVELS + 1]; /* the lightness, and its halvings */
    gr_map bands[RESIDUE];
} pyramid;

typedef struct {
    visibility_kernels kernels;
    const gr_image *pictures[PICTURES];
    const gr_map *target;
    gr_map *out;
    pyramid pyramids[PICTURES];
    float linear[256], sensitivities[BANDS], saturations[RESIDUE];
    int level; /* that is being made */
    float *scratch;
    size_t stride;
} predictor;

static int mirror(int at, int count)
{
    while (count > 1 && (at < 0 || at >= count))
        at = at < 0 ? -at : 2 * (count - 1) - at;
    return count > 1 ? at : 0;
}

static float *row_of(const gr_map *map, int y)
{
    return map->values + (size_t)y * (size_t)map->width;
}

static float *scratch_row(const predictor *p, int thread, int row)
{
    return p->scratch + (size_t)(thread * SCRATCH_ROWS + row) * p->stride;
}

static void light_row(void *context, int y, int thread)
{
    (void)thread;
    const predictor *p = context;
    for (int i = 0; i < PICTURES; i++)
        p->kernels.lightness(row_of(&p->pyramids[i].smooth[0], y),
                             gr_image_at(p->pictures[i], 0, y), p->linear, p->pictures[i]->width);
}

static void split_picture_row(const predictor *p, const pyramid *pyr, int y, float *row)
{
    const gr_map *in = &pyr->smooth[p->level - 1], *smooth = &pyr->smooth[p->level];
    const gr_map *bands = p->level > 1 ? pyr->bands + (p->level - 2) * ORIENTATIONS : NULL;
    const float *rows[TAPS];
    for (int i = 0; i < TAPS; i++)
        rows[i] = row_of(in, mirror(2 * y + i - REACH, in->height));
    for (int high = 0; high <= (bands != NULL); high++) {
        p->kernels.filter_down(row, rows, high, in->width);
        for (int i = 1; i <= REACH; i++) {
            row[-i] = row[mirror(-i, in->width)];
            row[in->width - 1 + i] = row[mirror(in->width - 1 + i, in->width)];
        }
        p->kernels.filter_across(row_of(high ? &bands[2] : smooth, y), row, false, smooth->width);
        if (bands)
            p->kernels.filter_across(row_of(&bands[high ? DIAGONAL : 0], y), row, true,
                                     smooth->width);
    }
}

static void split_row(void *context, int y, int thread)
{
    const predictor *p = context;
    for (int i = 0; i < PICTURES; i++)
        split_picture_row(p, &p->pyramids[i], y, scratch_row(p, thread, 0) + REACH);
}

/* Row y of a band that is `doublings` times halved again, bilinearly. */
static void enlarge(const predictor *p, float *out, float *spare, const gr_map *band, int doublings,
                    float weight, int y)
{
    int top = y >> doublings, count = band->width;
    float down = (float)(y - (top << doublings)) / (float)(1 << doublings);
    float *from = doublings % 2 ? spare : out, *to = doublings % 2 ? out : spare;
    p->kernels.mix(from, row_of(band, top), row_of(band, GR_MIN(top + 1, band->height - 1)),
                   weight * (1 - down), weight * down, count);
    for (int i = 0; i < doublings; i++, count *= 2) {
        from[count] = from[count - 1];
        p->kernels.stretch(to, from, count);
        float *done = to;
        to = from;
        from = done;
    }
}

static bool is_wanted(const float *target, int count)
{
    int any = 0;
    for (int x = 0; x < count; x++)
        any |= target[x] > 0;
    return any;
}

static void compare_row(void *context, int y, int thread)
{
    const predictor *p = context;
    band_rows rows = {.count = p->out->width};
    if (p->target && !is_wanted(row_of(p->target, y), rows.count)) {
        memset(row_of(p->out, y), 0, (size_t)rows.count * sizeof(float));
        return;
    }
    memcpy(rows.saturations, p->saturations, sizeof rows.saturations);
    for (int i = 0; i < PICTURES; i++)
        for (int band = 0; band < BANDS; band++) {
            const pyramid *pyr = &p->pyramids[i];
            float *row = scratch_row(p, thread, 1 + i * BANDS + band);
            enlarge(p, row, scratch_row(p, thread, 0),
                    band == RESIDUE ? &pyr->smooth[LEVELS] : &pyr->bands[band],
                    GR_MIN(band / ORIENTATIONS + 1, SCALES), p->sensitivities[band], y);
            (i ? rows.changed : rows.real)[band] = row;
        }
    if (p->target)
        p->kernels.solve(row_of(p->out, y), &rows, row_of(p->target, y));
    else
        p->kernels.measure(row_of(p->out, y), &rows);
}

static void set_constants(predictor *p)
{
    for (int i = 0; i < 256; i++) {
        float shown = (float)i / 255;
        p->linear[i] = shown <= 0.04045f ? shown / 12.92f : powf((shown + 0.055f) / 1.055f, 2.4f);
    }
    for (int band = 0; band < RESIDUE; band++) {
        int scale = band / ORIENTATIONS;
        bool diagonal = band % ORIENTATIONS == DIAGONAL;
        p->sensitivities[band] = 40 * expf(-powf((float)(SCALES - 1 - scale) / 1.5f, 6)) *
                                 (diagonal ? DIAGONAL_SENSITIVITY : 1);
        p->saturations[band] = powf(SATURATIONS[diagonal][scale], EXCITATION);
    }
    p->sensitivities[RESIDUE] = RESIDUE_SENSITIVITY;
}

static int make_pyramid(pyramid *pyr, int width, int height, gr_error *err)
{
    for (int level = 0; level <= LEVELS; level++) {
        if (gr_map_new(&pyr->smooth[level], width, height, err) < 0)
            return -1;
        for (int o = 0; level > 1 && o < ORIENTATIONS; o++)
            if (gr_map_new(&pyr->bands[(level - 2) * ORIENTATIONS + o], width, height, err) < 0)
                return -1;
        width = GR_DIV_UP(width, 2);
        height = GR_DIV_UP(height, 2);
    }
    return 0;
}

static void free_pyramid(pyramid *pyr)
{
    for (int level = 0; level <= LEVELS; level++)
        gr_map_free(&pyr->smooth[level]);
    for (int band = 0; band < RESIDUE; band++)
        gr_map_free(&pyr->bands[band]);
}

static bool is_half(const gr_map *map, const gr_image *picture)
{
    return map->width == GR_DIV_UP(picture->width, 2) &&
           map->height == GR_DIV_UP(picture->height, 2);
}

static int predict(predictor *p, gr_pool *pool, gr_error *err)
{
    const gr_image *real = p->pictures[0];
    for (int i = 0; i < PICTURES; i++)
        if (gr_image_expect(p->pictures[i], "picture", real->width, real->height, 3, err) < 0)
            return -1;
    if (!is_half(p->out, real) || (p->target && !is_half(p->target, real)))
        return gr_fail(err, "a map of visibility must be half the size of its pictures");
    p->kernels = GR_BEST(gr_visibility_kernels)();
    p->stride = (size_t)real->width + 2 * (size_t)ROW_SLACK;
    p->scratch =
        gr_alloc(p->stride * SCRATCH_ROWS, (size_t)gr_pool_threads(pool) * sizeof(float), err);
    bool ready = p->scratch;
    for (int i = 0; i < PICTURES && ready; i++)
        ready = make_pyramid(&p->pyramids[i], real->width, real->height, err) == 0;
    if (ready) {
        set_constants(p);
        gr_run_rows(pool, real->height, light_row, p);
        for (p->level = 1; p->level <= LEVELS; p->level++)
            gr_run_rows(pool, p->pyramids[0].smooth[p->level].height, split_row, p);
        gr_run_rows(pool, p->out->height, compare_row, p);
    }
    for (int i = 0; i < PICTURES; i++)
        free_pyramid(&p->pyramids[i]);
    free(p->scratch);
    return ready ? 0 : -1;
}

int gr_visibility(gr_map *out, const gr_image *real, const gr_image *changed, gr_pool *pool,
                  gr_error *err)
{
    return gr_visibility_opacity(out, real, changed, NULL, pool, err);
}

int gr_visibility_opacity(gr_map *out, const gr_image *real, const gr_image *opaque,
                          const gr_map *target, gr_pool *pool, gr_error *err)
{
    return predict(&(predictor){.pictures = {real, opaque}, .target = target, .out = out}, pool,
                   err);
}
