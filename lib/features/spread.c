/* Choosing peaks all over the frame. Each counts for less the more stronger ones share its cell and
 * level, so a busy corner or a hand cannot take them all, and faint noise gets few. The first few
 * of each larger region, on any level, count for more, which spreads even a small choice. */
#include "stages.h"

#include "cells.h"

#include <stdlib.h>
#include <string.h>

enum { CELLS = 48, REGIONS = 12, FIRST_FEW = 16, GRADES = 2048 };

typedef struct {
    uint32_t index;
    uint16_t grade;
    uint16_t cell : 12, region : 4; /* the cells of all levels are numbered as one */
} entry;

/* Positive floats are in the order of their bits. There are 64 grades to a halving, from 4096 down.
 */
static uint16_t grade_of(float merit)
{
    int32_t bits;
    memcpy(&bits, &merit, sizeof bits);
    return (uint16_t)GR_CLAMP((127 + 12) * 64 - (bits >> 17), 0, GRADES - 1);
}

/* Turns the count of each grade into the place of its first. */
static void line_up(int counts[GRADES])
{
    for (int grade = 0, before = 0; grade < GRADES; grade++) {
        before += counts[grade];
        counts[grade] = before - counts[grade];
    }
}

/* Leaves each peak's final grade in its `place`, and counts them. */
static void grade_peaks(int counts[GRADES], gr_peaks *peaks, const gr_stack *stack, entry *sorted)
{
    gr_cells cells[GR_MAX_LEVELS], regions[GR_MAX_LEVELS];
    float favour[GR_MAX_LEVELS]; /* fine points are placed more exactly */
    for (int i = 0; i < stack->count; i++) {
        cells[i] = gr_cells_make(stack->levels[i].width, stack->levels[i].height, CELLS);
        regions[i] = gr_cells_make(stack->levels[0].width, stack->levels[0].height, REGIONS);
        regions[i].density.x *= stack->levels[i].step.x;
        regions[i].density.y *= stack->levels[i].step.y;
        favour[i] = 1 / sqrtf(stack->levels[i].scale);
    }
    int places[GRADES] = {0}, taken[GR_MAX_LEVELS * CELLS] = {0}, firsts[REGIONS] = {0};
    gr_peak *items = peaks->items;
    for (size_t i = 0; i < peaks->count; i++)
        places[items[i].place = grade_of(items[i].strength * favour[items[i].level])]++;
    line_up(places);
    for (size_t i = 0; i < peaks->count; i++) {
        int cell = items[i].level * CELLS + gr_cell_of(&cells[items[i].level], items[i].at);
        sorted[places[items[i].place]++] =
            (entry){(uint32_t)i, (uint16_t)items[i].place, cell,
                    gr_cell_of(&regions[items[i].level], items[i].at)};
    }
    /* Dividing its merit by its ranks adds grades. */
    for (const entry *e = sorted; e < sorted + peaks->count; e++) {
        int ranks = (2 + taken[e->cell]++) * (2 + firsts[e->region]);
        firsts[e->region] += firsts[e->region] < FIRST_FEW;
        int grade = e->grade + grade_of(1) - grade_of((float)ranks);
        counts[items[e->index].place = GR_MIN(grade, GRADES - 1)]++;
    }
}

int gr_peaks_spread(gr_peaks *peaks, const gr_stack *stack, int count, gr_error *err)
{
    entry *sorted = gr_alloc(peaks->count, sizeof *sorted, err);
    if (!sorted)
        return -1;
    int places[GRADES] = {0};
    grade_peaks(places, peaks, stack, sorted);
    free(sorted);
    line_up(places);
    size_t kept = 0;
    for (size_t i = 0; i < peaks->count; i++) {
        gr_peak peak = peaks->items[i];
        if (places[peak.place] >= count)
            continue;
        peak.place = places[peak.place]++;
        peaks->items[kept++] = peak;
    }
    peaks->count = kept;
    return 0;
}
