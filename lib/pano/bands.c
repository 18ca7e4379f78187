/* Multi-band blending (Burt and Adelson): each octave of detail fades across a seam over a width
 * of its own size. */
#include "sketch.h"

#include <stdlib.h>

/* RGB, and a weight. */
typedef float quad __attribute__((vector_size(16)));

typedef struct {
    int width, height;
    bool wraps;
    quad *cells;
} plane;

typedef struct {
    plane levels[GR_HALVINGS + 1];
} pyramid;

/* One allocation, zeroed, which the first level's cells point to. */
static int pyramid_new(pyramid *out, int width, int height, bool wraps, gr_error *err)
{
    quad *cells = gr_alloc((size_t)width * (size_t)height / 3 * 4 + 4, sizeof(quad), err);
    *out = (pyramid){0};
    for (int l = 0; cells && l <= GR_HALVINGS; l++) {
        out->levels[l] = (plane){width >> l, height >> l, wraps, cells};
        cells += (size_t)(width >> l) * (size_t)(height >> l);
    }
    return cells ? 0 : -1;
}

static quad *row_of(const plane *p, int y)
{
    return p->cells + (size_t)GR_CLAMP(y, 0, p->height - 1) * (size_t)p->width;
}

static int column_of(const plane *p, int x)
{
    return x < 0 ? (p->wraps ? p->width - 1 : 0) : x < p->width ? x : p->wraps ? 0 : p->width - 1;
}

/* By the filter (1 3 3 1) / 8. */
static void halve(plane *out, const plane *in)
{
    for (int y = 0; y < out->height; y++) {
        const quad *rows[] = {row_of(in, 2 * y - 1), row_of(in, 2 * y), row_of(in, 2 * y + 1),
                              row_of(in, 2 * y + 2)};
        quad *to = row_of(out, y), taps[4] = {0};
        for (int x = -1; x < out->width; x++) {
            for (int k = 0; k < 2; k++) {
                int at = column_of(in, 2 * x + 1 + k);
                taps[k] = taps[k + 2];
                taps[k + 2] = rows[0][at] + rows[3][at] + 3 * (rows[1][at] + rows[2][at]);
            }
            if (x >= 0)
                to[x] = (taps[0] + taps[3] + 3 * (taps[1] + taps[2])) / 64;
        }
    }
}

/* Adds the bilinear enlargement of `coarse`, times `factor`. */
static void add_doubled(plane *fine, const plane *coarse, quad factor)
{
    factor /= 16;
    for (int y = 0; y < fine->height; y++) {
        const quad *near = row_of(coarse, y / 2), *far = row_of(coarse, y / 2 + (y % 2 ? 1 : -1));
        quad *to = row_of(fine, y), here = 3 * near[0] + far[0];
        quad before = 3 * near[column_of(coarse, -1)] + far[column_of(coarse, -1)];
        for (int x = 0; x < coarse->width; x++) {
            quad after = 3 * near[column_of(coarse, x + 1)] + far[column_of(coarse, x + 1)];
            to[2 * x] += (3 * here + before) * factor;
            to[2 * x + 1] += (3 * here + after) * factor;
            before = here;
            here = after;
        }
    }
}

/* Gives whether the print owns any cell. */
static bool load(plane *out, const gr_sketch *sketch, int print)
{
    const gr_swatch *swatch = &sketch->swatches[print];
    bool any = false;
    for (int y = 0, i = 0; y < out->height; y++)
        for (int x = 0; x < out->width; x++, i++) {
            const uint8_t *cell = swatch->cells[i];
            bool owns = sketch->owners[gr_sketch_index(sketch, swatch, x, y)] == print;
            out->cells[i] = (quad){cell[0], cell[1], cell[2], owns};
            any |= owns;
        }
    return any;
}

static int add_print(pyramid *sum, const gr_sketch *sketch, int print, gr_error *err)
{
    gr_rect rect = sketch->swatches[print].rect;
    pyramid own;
    if (pyramid_new(&own, rect.width, rect.height, sketch->wraps && rect.width == sketch->width,
                    err))
        return -1;
    for (int l = 0, any = load(own.levels, sketch, print); any && l <= GR_HALVINGS; l++) {
        plane *band = &own.levels[l], *total = &sum->levels[l];
        if (l < GR_HALVINGS) {
            halve(band + 1, band);
            add_doubled(band, band + 1, (quad){-1, -1, -1, 0});
        }
        for (int y = 0; y < band->height; y++) {
            quad *from = row_of(band, y), *to = row_of(total, (rect.y >> l) + y);
            for (int x = 0, at = rect.x >> l; x < band->width; x++, at++) {
                quad value = from[x];
                value[3] = 1;
                to[at < total->width ? at : at - total->width] += value * from[x][3];
            }
        }
    }
    free(own.levels[0].cells);
    return 0;
}

int gr_sketch_blend(gr_sketch *sketch, const gr_crew *crew, gr_error *err)
{
    pyramid sum;
    if (pyramid_new(&sum, sketch->width, sketch->height, sketch->wraps, err) < 0)
        return -1;
    sketch->blend = (float(*)[4])sum.levels[0].cells;
    for (int i = 0; i < sketch->count; i++)
        if (gr_crew_tell(crew, "blending", i, sketch->count, err) < 0 ||
            add_print(&sum, sketch, i, err) < 0)
            return -1;
    for (int l = GR_HALVINGS; l >= 0; l--) {
        plane *band = &sum.levels[l];
        for (int i = 0; i < band->width * band->height; i++)
            band->cells[i] /= GR_MAX(band->cells[i][3], 1e-20f);
        if (l < GR_HALVINGS)
            add_doubled(band, band + 1, (quad){1, 1, 1, 0});
    }
    return 0;
}
