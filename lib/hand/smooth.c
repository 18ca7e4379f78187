/* A running average of the odds, which forgets wherever the picture changes. The picture is
 * averaged by the same weights, so a slow movement builds up until it, too, is noticed. */
#include "odds.h"

#include <grabar/infer.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS_ACROSS = 64 }; /* a cell averages away the sensor's noise */
#define MEMORY 0.9f
/* Changes of a cell's level: noise lies below the first, and the second leaves no memory. */
#define STILL 3.0f
#define MOVED 12.0f
/* The same for a pixel's odds: the nets may learn something from a change elsewhere. */
enum { WAVER = 32, TURN = 96 };

void gr_smoother_clear(gr_smoother *smoother)
{
    gr_odds_free(&smoother->odds);
    free(smoother->levels);
    *smoother = (gr_smoother){0};
}

/* The frame's colours and the object's alpha, a pixel for each cell. */
static int shrink(gr_image *cells, const gr_image *frame, const gr_image *alpha, gr_error *err)
{
    double side = GR_MAX(sqrt((double)gr_image_area(frame)) / CELLS_ACROSS, 1);
    int width = (int)ceil(frame->width / side), height = (int)ceil(frame->height / side);
    if (gr_image_resized(&cells[0], frame, NULL, width, height, err) < 0 ||
        gr_image_new(&cells[1], width, height, 1, err) < 0)
        return -1;
    memset(cells[1].pixels, 0, gr_image_area(&cells[1]));
    return alpha->pixels ? gr_image_resize(&cells[1], alpha, NULL, err) : 0;
}

static float level_of(const gr_image *cells, size_t cell, int channel)
{
    return channel < 3 ? cells[0].pixels[3 * cell + channel] : cells[1].pixels[cell];
}

static void measure_change(float *change, const float *levels, const gr_image *cells)
{
    for (size_t i = 0; i < gr_image_area(cells); i++) {
        change[i] = 0;
        for (int c = 0; c < 4; c++) {
            float step = fabsf(level_of(cells, i, c) - levels[4 * i + c]);
            change[i] += c < 3 ? step / 3 : step / 8;
        }
    }
}

/* Moves the levels towards the cells, and leaves each cell's memory, as 0..255, in cells[1]. */
static void update_levels(float *levels, const float *change, gr_image *cells)
{
    int width = cells->width, height = cells->height;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            size_t i = (size_t)y * width + x;
            float near = 0;
            for (int v = GR_MAX(y - 1, 0); v < GR_MIN(y + 2, height); v++)
                for (int u = GR_MAX(x - 1, 0); u < GR_MIN(x + 2, width); u++)
                    near = GR_MAX(near, change[v * width + u]);
            float memory = MEMORY * GR_CLAMP((MOVED - near) / (MOVED - STILL), 0.0f, 1.0f);
            for (int c = 0; c < 4; c++)
                levels[4 * i + c] += (1 - memory) * (level_of(cells, i, c) - levels[4 * i + c]);
            cells[1].pixels[i] = (uint8_t)(255 * memory);
        }
}

static void remember(gr_image *odds, gr_image *past, const gr_image *memory)
{
    uint8_t *restrict now = odds->pixels, *restrict before = past->pixels;
    const uint8_t *restrict share = memory->pixels;
    for (size_t i = 0, area = now ? gr_image_area(odds) : 0; i < area; i++) {
        int gap = before[i] - now[i], trust = GR_CLAMP(TURN - abs(gap), 0, TURN - WAVER);
        enum { WHOLE = 256 * (TURN - WAVER) };
        before[i] = now[i] =
            (uint8_t)((unsigned)(now[i] * WHOLE + gap * trust * share[i] + WHOLE / 2) / WHOLE);
    }
}

static int start(gr_smoother *smoother, const gr_image *cells, const gr_odds *odds, gr_error *err)
{
    gr_smoother_clear(smoother);
    size_t count = gr_image_area(cells);
    smoother->levels = gr_alloc(count, 5 * sizeof(float), err);
    if (!smoother->levels || gr_image_copy(&smoother->odds.hand, &odds->hand, err) < 0 ||
        (odds->front.pixels && gr_image_copy(&smoother->odds.front, &odds->front, err) < 0)) {
        gr_smoother_clear(smoother);
        return -1;
    }
    for (size_t i = 0; i < 4 * count; i++)
        smoother->levels[i] = level_of(cells, i / 4, (int)(i % 4));
    return 0;
}

static int carry_on(gr_smoother *smoother, gr_image *cells, gr_odds *odds, gr_error *err)
{
    gr_image memory;
    float *change = smoother->levels + 4 * gr_image_area(cells);
    measure_change(change, smoother->levels, cells);
    update_levels(smoother->levels, change, cells);
    if (gr_image_new(&memory, odds->hand.width, odds->hand.height, 1, err) < 0)
        return -1;
    gr_image_resize_nearest(&memory, &cells[1]);
    if (!odds->known_hand)
        remember(&odds->hand, &smoother->odds.hand, &memory);
    remember(&odds->front, &smoother->odds.front, &memory);
    gr_image_free(&memory);
    return 0;
}

int gr_smooth(gr_smoother *smoother, const gr_image *frame, gr_odds *odds, gr_error *err)
{
    gr_image cells[2] = {0};
    bool continues = smoother->levels && gr_image_same_size(&smoother->odds.hand, frame) &&
                     !smoother->odds.front.pixels == !odds->front.pixels;
    int rc = shrink(cells, frame, &odds->alpha, err);
    if (rc == 0)
        rc = continues ? carry_on(smoother, cells, odds, err) : start(smoother, cells, odds, err);
    gr_image_free(&cells[0]);
    gr_image_free(&cells[1]);
    return rc;
}
