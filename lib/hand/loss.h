/* The losses of hand_train.h, for one tuple. Each writes its gradient, times `scale`. */
#ifndef GRABAR_HAND_LOSS_H
#define GRABAR_HAND_LOSS_H

#include "nn/kernels.h"

#include <grabar/hand_train.h>

enum { GR_LOSS_PLANES = 6 };

typedef struct {
    const gr_kernels *kernels;
    const gr_image *truth;
    float scale, overlap;
    float *spare; /* GR_LOSS_PLANES of the tuple's size */
} gr_loss_input;

double gr_hand_loss(gr_loss_input in, const float *logits, float *gradient);
double gr_deep_loss(gr_loss_input in, gr_shape shape, const float *logits, float *gradient);
double gr_parts_loss(gr_loss_input in, gr_shape shape, const float *logits, float *gradient);
double gr_focus_loss(gr_loss_input in, float progress, float alpha, const float *logits,
                     float *gradient);
/* These add to the gradient. */
double gr_hand_dice_loss(gr_loss_input in, const float *logits, float *gradient);
double gr_overlap_dice_loss(gr_loss_input in, const float *logits, float *gradient);
double gr_smoothness_loss(gr_loss_input in, const float *logits, float *gradient);

#endif
