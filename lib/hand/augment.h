/* What the two halves of augmentation share. */
#ifndef GRABAR_HAND_AUGMENT_H
#define GRABAR_HAND_AUGMENT_H

#include "window.h"

#include <grabar/hand_train.h>

/* Unchanged, it covers the picture's area, as in inference. `wide` lets it zoom further. */
gr_window gr_view_whole(const gr_image *from, gr_tuple_style style, bool wide, gr_rng *rng);
/* `background` may be NULL. */
int gr_change_looks(gr_tuple *out, gr_augmentation augmentation, const gr_image *background,
                    gr_rng *rng, gr_error *err);

#endif
