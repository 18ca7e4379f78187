/* The panorama on a coarse grid, where gains, seams and the blend's low bands are worked out.
 *
 * Only the finest bands need the full resolution, and they switch at the seams. So a pixel of the
 * result is its frame's own, plus the smooth difference between the coarse blend and that frame.
 * This needs no pyramid of the whole picture, and warps each frame only where it shows. */
#ifndef GRABAR_PANO_SKETCH_H
#define GRABAR_PANO_SKETCH_H

#include "crew.h"
#include "warp.h"

enum {
    GR_HALVINGS = 4,
    GR_COARSEST = 1 << GR_HALVINGS, /* the grid and the swatches are whole multiples of it */
    GR_NO_OWNER = -1,
};

/* One frame, with a margin. Its `rect` may run past the right of a grid that wraps. */
typedef struct {
    gr_rect rect;
    /* RGB, repeating outwards; then 0 outside the frame, rising to its middle. */
    uint8_t (*cells)[4];
} gr_swatch;

typedef struct {
    gr_print *prints;
    gr_swatch *swatches; /* one for each */
    int count;
    int width, height;
    double cell; /* its side, in pixels of the canvas */
    bool wraps;
    int *owners;       /* of each cell; set by gr_sketch_cut */
    float (*blend)[4]; /* its RGB; set by gr_sketch_blend */
} gr_sketch;

/* Borrows the prints. Free it even after a failure. */
int gr_sketch_new(gr_sketch *out, gr_print *prints, int count, const gr_canvas *canvas,
                  const gr_crew *crew, gr_error *err);
void gr_sketch_free(gr_sketch *sketch);

/* The index in the grid of a cell of the swatch. */
static inline size_t gr_sketch_index(const gr_sketch *sketch, const gr_swatch *swatch, int x, int y)
{
    x += swatch->rect.x;
    return (size_t)(swatch->rect.y + y) * (size_t)sketch->width +
           (size_t)(x < sketch->width ? x : x - sketch->width);
}

/* The swatch's cell at a place in the grid, or NULL. */
static inline const uint8_t *gr_swatch_at(const gr_sketch *sketch, const gr_swatch *swatch, int x,
                                          int y)
{
    x += (x < swatch->rect.x && sketch->wraps ? sketch->width : 0) - swatch->rect.x;
    y -= swatch->rect.y;
    bool inside = x >= 0 && y >= 0 && x < swatch->rect.width && y < swatch->rect.height;
    return inside ? swatch->cells[y * swatch->rect.width + x] : NULL;
}

/* gains.c. Sets the gains of the prints, and applies them to the swatches. */
int gr_sketch_equalise(gr_sketch *sketch, gr_error *err);
/* seams.c. Prints are laid from `first` outwards. */
int gr_sketch_cut(gr_sketch *sketch, int first, const gr_crew *crew, gr_error *err);
/* bands.c */
int gr_sketch_blend(gr_sketch *sketch, const gr_crew *crew, gr_error *err);
/* Adds the blend's correction to a strip of a print at (x, y) of the canvas, and weights it by the
 * print's side of the seams. */
void gr_sketch_apply(const gr_sketch *sketch, int print, gr_strip *strip, int x, int y, int count);
/* Sets the flag of each print that owns any of this part of the canvas. */
void gr_sketch_find_owners(const gr_sketch *sketch, gr_rect part, bool *owns);

#endif
