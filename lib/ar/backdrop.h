/* What screens show: each pixel as it was last seen without the hand. */
#ifndef GRABAR_AR_BACKDROP_H
#define GRABAR_AR_BACKDROP_H

#include <grabar/ar.h>

/* Takes the frame's pixels that are clear of the hand and of what it wears. For the `first` frame,
 * the others are guessed from their row. */
int gr_backdrop_update(gr_image *backdrop, const gr_image *frame, const gr_image *hand,
                       const gr_hold_input *input, bool first, gr_error *err);

#endif
