/* Reading input a clip at a time, or a window of a clip, for work that gives one result for each.
 *
 * Every name of the input is read apart, as a clip or as several, so a bad one costs no other and
 * `frames` counts within each. Pictures named one after another are one clip. `shard` deals out the
 * parts, and changes neither their names nor their frames. Videos are decoded for speed, and their
 * colours may be a level or two from a gr_reader's. */
#ifndef GRABAR_PARTS_H
#define GRABAR_PARTS_H

#include <grabar/sample.h>

typedef struct {
    /* Fit to name a file, and like no other part's: the clip's name, then "-2" and so on if that is
     * taken, and for a window "-000240", the number of its first frame. */
    char name[GR_MAX_KEY];
    int expected; /* frames; an estimate, or 0 if unknown */
} gr_part;

typedef struct gr_parts gr_parts;

/* Touches no file. `window` is the most frames of a part, or 0. The input's `skip`, if set, gets
 * the bad samples; else one fails its part. */
gr_parts *gr_parts_open(const gr_input *input, int window, gr_error *err);
void gr_parts_free(gr_parts *parts);
/* How many inputs are read apart. */
int gr_parts_inputs(const gr_parts *parts);
/* Leaves the rest of this part, whose samples must have been freed. Gives 1 and the next, 0 at the
 * end, or -1 for input that cannot be read; call it again to go on. */
int gr_parts_next(gr_parts *parts, gr_part *out, gr_error *err);
/* Gives 1 and the part's next sample, 0 at its end, or -1. */
int gr_parts_read(gr_parts *parts, gr_sample **out, gr_error *err);

#endif
