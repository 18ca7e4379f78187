#ifndef GRABAR_SCORE_COUNTS_H
#define GRABAR_SCORE_COUNTS_H

#include <grabar/score.h>

#include "base/dispatch.h"

/* The pixels that the truth, the prediction, and both of them give to something. */
typedef struct {
    int64_t truth, predicted, both;
} gr_agreement;

/* Counts the pixels equal to `value`, among those where `within` (which may be NULL) is 255. */
GR_DECLARE_ISAS(gr_agreement, gr_count_agreement,
                (const uint8_t *truth, const uint8_t *predicted, const uint8_t *within, size_t size,
                 uint8_t value));
/* Writes 255 where both the hand and the RGBA object are, else 0, and counts those. */
GR_DECLARE_ISAS(int64_t, gr_find_overlap,
                (uint8_t * out, const uint8_t *hand, const uint8_t *object, size_t size));

#endif
