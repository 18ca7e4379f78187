/* What the two nets are shown, in training and in inference alike. */
#ifndef GRABAR_HAND_INPUTS_H
#define GRABAR_HAND_INPUTS_H

#include <grabar/image.h>

/* From the segmenter's input and the probability of hand. A pixel is in the object if its byte has
 * the bit `object_bit`. */
void gr_occlusion_input(float *features, const float *picture, const float *hand,
                        const uint8_t *object, uint8_t object_bit, size_t pixels);

/* Adds to the gradient of the segmenter's two planes of logits what flows back through that. */
void gr_occlusion_input_backward(float *logits_gradient, const float *features_gradient,
                                 const float *picture, const float *hand, const uint8_t *object,
                                 uint8_t object_bit, size_t pixels);

#endif
