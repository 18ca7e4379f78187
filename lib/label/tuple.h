/* What every source of labels does to complete a tuple. */
#ifndef GRABAR_LABEL_TUPLE_H
#define GRABAR_LABEL_TUPLE_H

#include <grabar/label.h>

static inline bool gr_object_covers(const gr_image *object, size_t pixel)
{
    return object->pixels[4 * pixel + 3] >= GR_COVERED;
}

/* The model's prediction for a sample, with its probability, and from its `hand` if it has one. */
int gr_label_predict(gr_label_model *model, gr_sample *sample, bool with_object, gr_prediction *out,
                     gr_error *err);
/* A new picture of the whole hand: `hand`, or else `pred-hand`, or else the model's. Gives the word
 * that `label` records for it, or NULL. */
const char *gr_label_find_hand(gr_image *out, gr_sample *sample, gr_label_model *model,
                               gr_error *err);
/* Sets "mask" or "pred". `hand` and `front` are 0 or not; `front` counts only where the hand and
 * the sample's object meet. */
int gr_label_set_occlusion(gr_sample *sample, const char *layer, const gr_image *hand,
                           const gr_image *front, gr_error *err);
/* Adds a text to a record, which is NULL if making it failed. */
int gr_label_note(cJSON *record, const char *field, const char *text, gr_error *err);

#endif
