/* Choosing peaks all over the frame. Each counts for less the more stronger ones share its cell and
 * level, so a busy corner or a hand cannot take them all, and faint noise gets few. */
#include "stages.h"

#include "cells.h"

#include <stdlib.h>
#include <string.h>

enum { CELLS = 48 };

typedef struct {
    uint32_t index;
    uint16_t key;  /* lower is better */
    uint16_t cell; /* of all levels */
} entry;

/* Positive floats are in the order of their bits. */
static uint16_t key_of(float merit)
{
    uint32_t bits;
    memcpy(&bits, &merit, sizeof bits);
    return (uint16_t) ~(bits >> 15);
}

static float merit_of(uint16_t key)
{
    uint32_t bits = (uint32_t)(uint16_t)~key << 15;
    float merit;
    memcpy(&merit, &bits, sizeof merit);
    return merit;
}

static void sort_by_byte(entry *out, const entry *in, size_t count, int shift)
{
    uint32_t starts[257] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(in[i].key >> shift & 255) + 1]++;
    for (int i = 0; i < 256; i++)
        starts[i + 1] += starts[i];
    for (size_t i = 0; i < count; i++)
        out[starts[in[i].key >> shift & 255]++] = in[i];
}

static void sort(entry *entries, size_t count)
{
    sort_by_byte(entries + count, entries, count, 0);
    sort_by_byte(entries, entries + count, count, 8);
}

int gr_peaks_spread(gr_peaks *peaks, const gr_stack *stack, int count, gr_error *err)
{
    size_t all = peaks->count;
    entry *entries = gr_alloc(2 * all, sizeof *entries, err);
    if (!entries)
        return -1;
    gr_cells cells[GR_MAX_LEVELS];
    float favour[GR_MAX_LEVELS]; /* fine points are placed more exactly */
    for (int i = 0; i < stack->count; i++) {
        cells[i] = gr_cells_make(stack->levels[i].width, stack->levels[i].height, CELLS);
        favour[i] = 1 / sqrtf(stack->levels[i].scale);
    }
    for (size_t i = 0; i < all; i++) {
        gr_peak *peak = &peaks->items[i];
        int cell = peak->level * CELLS + gr_cell_of(&cells[peak->level], peak->at);
        entries[i] =
            (entry){(uint32_t)i, key_of(peak->strength * favour[peak->level]), (uint16_t)cell};
        peak->place = -1;
    }
    sort(entries, all);
    int taken[GR_MAX_LEVELS * CELLS] = {0};
    for (entry *e = entries; e < entries + all; e++)
        e->key = key_of(merit_of(e->key) / (float)(2 + taken[e->cell]++));
    sort(entries, all);

    for (size_t i = 0; i < all && i < (size_t)count; i++)
        peaks->items[entries[i].index].place = (int)i;
    size_t kept = 0;
    for (size_t i = 0; i < all; i++) {
        peaks->items[kept] = peaks->items[i];
        kept += peaks->items[i].place >= 0;
    }
    peaks->count = kept;
    free(entries);
    return 0;
}
