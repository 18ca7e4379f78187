/* The stages of finding markers. At each level of a pyramid, the pixels darker than their
 * surroundings are marked (dark_tmpl.c), and their outlines suggest quadrilaterals (outline.c).
 * Those are fitted to the edges of the full picture (edges.c), and read (read.c). */
#ifndef GRABAR_MARKER_STAGES_H
#define GRABAR_MARKER_STAGES_H

#include <grabar/marker.h>

#include "base/dispatch.h"

/* Clockwise on the screen. */
typedef struct {
    gr_vec2 corners[4];
} gr_quad;

/* Twice the triangle's area; positive if it runs clockwise on the screen. */
static inline float gr_turn(gr_vec2 a, gr_vec2 b, gr_vec2 c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static inline float gr_span(gr_vec2 a, gr_vec2 b)
{
    return sqrtf((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y));
}

/* How far a quadrilateral reaches, on average, from the side that starts at this corner. */
static inline float gr_quad_depth(const gr_quad *quad, int side)
{
    const gr_vec2 *c = quad->corners;
    gr_vec2 a = c[side], b = c[(side + 1) % 4];
    return (gr_turn(a, b, c[(side + 2) % 4]) + gr_turn(a, b, c[(side + 3) % 4])) /
           (2 * gr_span(a, b));
}

/* Whether it is convex, and at least `least` across, but not a sliver. */
bool gr_quad_is_plausible(const gr_quad *quad, float least);

/* A picture of bits with a clear frame. Pixel (x, y) is bit ((y + 1) << shift) + 64 + x. */
typedef struct {
    uint64_t *words;
    int width, height, shift;
} gr_bit_plane;

static inline size_t gr_plane_words(const gr_bit_plane *plane)
{
    return (size_t)(plane->height + 3) << (plane->shift - 6);
}

static inline uint64_t *gr_plane_row(const gr_bit_plane *plane, int y)
{
    return plane->words + ((size_t)(y + 1) << (plane->shift - 6)) + 1;
}

/* Sets each pixel that is darker than its surroundings by more than `noise` levels and a small
 * share of them, in a plane that is clear. */
#define GR_DARK_SCRATCH(width) ((size_t)GR_ROUND_UP(width, 64) + 128)
GR_DECLARE_ISAS(void, gr_mark_dark,
                (const gr_bit_plane *plane, const gr_image *grey, int noise, uint8_t *scratch));
/* Averages blocks of 2x2. An odd last row or column is left out. */
GR_DECLARE_ISAS(void, gr_halve, (gr_image * out, const gr_image *in));
/* The index of the code that differs from `bits` in the fewest places, and that count. */
GR_DECLARE_ISAS(int, gr_nearest_code,
                (const uint64_t *codes, int count, uint64_t bits, int *differences));

/* Walks the outer outlines of a plane, from the top. */
typedef struct {
    gr_bit_plane plane;
    uint64_t *visited; /* as large as the plane, and clear at the start */
    size_t word;       /* where to go on; 0 at the start */
} gr_outliner;

/* The next outline whose hull is about a quadrilateral, at least `least` across. Here the corner of
 * the top left pixel is (0, 0). Very long outlines are left to a smaller level. The plane may be
 * erased between calls. */
bool gr_next_quad(gr_outliner *outliner, float least, gr_quad *out);
/* Clears a quadrilateral and the pixels that touch it. */
void gr_plane_erase(const gr_bit_plane *plane, const gr_quad *quad);

/* Moves each side of a marker `cells` wide to the edge from dark to light that is near it: quickly
 * from within a cell, or precisely from much nearer. False, with no change, if there is none.
 * `blackness` is black over white, or 1 if that is not known. */
typedef enum { GR_FIT_QUICKLY, GR_FIT_PRECISELY } gr_edge_care;
bool gr_fit_edges(gr_quad *quad, const gr_image *grey, int cells, gr_edge_care care,
                  float blackness);

enum { GR_MAX_LEVELS = 12 };

typedef struct {
    gr_image levels[GR_MAX_LEVELS];
    int count;
} gr_pyramid;

typedef struct {
    gr_dictionary dictionary;
    int correctable;          /* bits */
    uint64_t codes[4 * 1000]; /* each id's, as read from each of its corners */
    gr_isa isa;
} gr_codebook;

void gr_codebook_fill(gr_codebook *book, gr_dictionary dictionary);
/* Gives 4 times the id, plus the marker's corner that is the quadrilateral's first; or -1. */
int gr_read_marker(const gr_codebook *book, const gr_pyramid *pyramid, const gr_quad *quad,
                   float *blackness);

#endif
