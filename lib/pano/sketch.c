#include "sketch.h"

#include <stdlib.h>
#include <string.h>

enum { FRAME_CELLS = 30000, MOST_CELLS = 2000000, MARGIN = GR_COARSEST, WORD_SLACK = 8 };

/* Where no owner has a pixel after all, the other frames fill in. */
#define LEAST_WEIGHT 1e-6f

typedef struct {
    gr_sketch *sketch;
    const gr_canvas *canvas;
} sketcher;

static gr_rect swatch_rect(const gr_sketch *sketch, gr_rect place)
{
    int low[] = {place.x, place.y}, high[] = {place.x + place.width, place.y + place.height};
    const int sizes[] = {sketch->width, sketch->height};
    for (int i = 0; i < 2; i++) {
        low[i] = (int)floor((low[i] / sketch->cell - MARGIN) / GR_COARSEST) * GR_COARSEST;
        high[i] = (int)ceil((high[i] / sketch->cell + MARGIN) / GR_COARSEST) * GR_COARSEST;
        if (i == 0 && sketch->wraps) {
            int width = GR_MIN(high[0] - low[0], sizes[0]);
            low[0] = (low[0] + sizes[0]) % sizes[0];
            high[0] = low[0] + width;
        } else {
            low[i] = GR_MAX(low[i], 0);
            high[i] = GR_MIN(high[i], sizes[i]);
        }
    }
    return (gr_rect){low[0], low[1], high[0] - low[0], high[1] - low[1]};
}

static void fill_swatch(gr_swatch *swatch, const gr_print *print, const gr_columns *columns,
                        const sketcher *s)
{
    gr_warp_kernels kernels = gr_warp_kernels_best();
    for (int y = 0; y < swatch->rect.height; y++) {
        float down = gr_canvas_down(s->canvas, (swatch->rect.y + y + 0.5) * s->sketch->cell);
        for (int x = 0; x < swatch->rect.width; x += GR_STRIP) {
            gr_rays rays = gr_rays_at(columns, down, x, swatch->rect.width);
            gr_strip strip;
            kernels.warp(&strip, print, &rays, true);
            uint8_t(*cells)[4] = swatch->cells + y * swatch->rect.width + x;
            for (int i = 0; i < rays.count; i++) {
                for (int c = 0; c < 3; c++)
                    cells[i][c] = (uint8_t)(strip.color[c][i] + 0.5f);
                cells[i][3] = strip.weight[i] > 0 ? (uint8_t)(1 + 254 * sqrtf(strip.weight[i])) : 0;
            }
        }
    }
}

static int make_swatch(void *context, int index, int thread, gr_error *err)
{
    (void)thread;
    const sketcher *s = context;
    const gr_print *print = &s->sketch->prints[index];
    gr_swatch *swatch = &s->sketch->swatches[index];
    gr_rect rect = swatch->rect = swatch_rect(s->sketch, print->place);
    double cell = s->sketch->cell, scale = sqrt((double)print->place.width * print->place.height /
                                                (double)gr_image_area(&print->picture)) /
                                           cell;
    gr_print small = *print;
    small.picture.width = (int)ceil(print->picture.width * fmin(scale, 1));
    small.picture.height = (int)ceil(print->picture.height * fmin(scale, 1));
    for (int i = 0; i < 3; i++) {
        small.from_ray[i] *= (float)small.picture.width / (float)print->picture.width;
        small.from_ray[3 + i] *= (float)small.picture.height / (float)print->picture.height;
    }
    gr_columns columns = {0};
    bool ready =
        (small.picture.pixels = gr_alloc(gr_image_bytes(&small.picture) + WORD_SLACK, 1, err)) &&
        (swatch->cells = gr_alloc((size_t)rect.width * (size_t)rect.height, 4, err)) &&
        gr_image_resize(&small.picture, &print->picture, NULL, err) == 0 &&
        gr_columns_new(&columns, s->canvas, (rect.x + 0.5) * cell, cell, rect.width, err) == 0;
    if (ready)
        fill_swatch(swatch, &small, &columns, s);
    free(columns.across);
    free(small.picture.pixels);
    return ready ? 0 : -1;
}

int gr_sketch_new(gr_sketch *out, gr_print *prints, int count, const gr_canvas *canvas,
                  const gr_crew *crew, gr_error *err)
{
    double area = 0;
    for (int i = 0; i < count; i++)
        area += (double)prints[i].place.width * prints[i].place.height / count;
    double cell = fmax(
        2, sqrt(fmax(area / FRAME_CELLS, (double)canvas->width * canvas->height / MOST_CELLS)));
    *out = (gr_sketch){prints, gr_alloc((size_t)count, sizeof(gr_swatch), err),
                       .wraps = canvas->wraps};
    if (!out->swatches)
        return -1;
    out->count = count;
    out->width = GR_ROUND_UP((int)ceil(canvas->width / cell), GR_COARSEST);
    out->cell = canvas->wraps ? (double)canvas->width / out->width : cell;
    out->height = GR_ROUND_UP((int)ceil(canvas->height / out->cell), GR_COARSEST);
    return gr_crew_run(crew, "warping", count, make_swatch, &(sketcher){out, canvas}, err);
}

void gr_sketch_free(gr_sketch *sketch)
{
    for (int i = 0; i < sketch->count; i++)
        free(sketch->swatches[i].cells);
    free(sketch->swatches);
    free(sketch->owners);
    free(sketch->blend);
    *sketch = (gr_sketch){0};
}

/* In cells, with their centres at whole numbers. */
static double grid_place(const gr_sketch *sketch, int pixel)
{
    return (pixel + 0.5) / sketch->cell - 0.5;
}

static int grid_column(const gr_sketch *sketch, int x)
{
    if (!sketch->wraps)
        return GR_CLAMP(x, 0, sketch->width - 1);
    return x < 0 ? x + sketch->width : x < sketch->width ? x : x - sketch->width;
}

void gr_sketch_find_owners(const gr_sketch *sketch, gr_rect part, bool *owns)
{
    int top = GR_MAX((int)floor(grid_place(sketch, part.y)), 0);
    int bottom = GR_MIN((int)grid_place(sketch, part.y + part.height - 1) + 1, sketch->height - 1);
    int right = (int)grid_place(sketch, part.x + part.width - 1) + 1;
    for (int y = top; y <= bottom; y++)
        for (int x = (int)floor(grid_place(sketch, part.x)); x <= right; x++) {
            int owner = sketch->owners[y * sketch->width + grid_column(sketch, x)];
            if (owner != GR_NO_OWNER)
                owns[owner] = true;
        }
}

typedef float quad __attribute__((vector_size(16)));

/* The correction, and then 1 if the print owns the cell. */
static quad cell_change(const gr_sketch *sketch, int print, int x, int y)
{
    size_t at = (size_t)y * (size_t)sketch->width + (size_t)x;
    const uint8_t *own = gr_swatch_at(sketch, &sketch->swatches[print], x, y);
    const float *blend = sketch->blend[at];
    if (!own || sketch->owners[at] == GR_NO_OWNER)
        return (quad){0};
    return (quad){blend[0] - own[0], blend[1] - own[1], blend[2] - own[2],
                  sketch->owners[at] == print};
}

void gr_sketch_apply(const gr_sketch *sketch, int print, gr_strip *strip, int x, int y, int count)
{
    double row = GR_CLAMP(grid_place(sketch, y), 0, sketch->height - 1),
           start = grid_place(sketch, x);
    int upper = (int)row, lower = GR_MIN(upper + 1, sketch->height - 1), first = (int)floor(start);
    float down = (float)(row - upper), offset = (float)(start - first),
          step = (float)(1 / sketch->cell);
    quad left = {0}, right = {0};
    for (int i = 0, loaded = -2; i < count; i++) {
        float place = offset + (float)i * step;
        int column = (int)place;
        for (; loaded < column; loaded++) {
            int at = grid_column(sketch, first + loaded + 2);
            quad above = cell_change(sketch, print, at, upper);
            left = right;
            right = above + (cell_change(sketch, print, at, lower) - above) * down;
        }
        quad change = left + (right - left) * (place - (float)column);
        for (int c = 0; c < 3; c++)
            strip->color[c][i] += change[c];
        /* Squaring narrows the fade, which would else double fine detail across a whole cell. */
        strip->weight[i] = strip->weight[i] > 0 ? change[3] * change[3] + LEAST_WEIGHT : 0;
    }
}
