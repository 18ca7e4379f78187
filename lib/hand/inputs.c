#include "inputs.h"

#include <grabar/nn.h>

#define SCALED(byte) ((float)(byte) * (2.0f / 255) - 1)

static const float green[3] = {SCALED(78), SCALED(178), SCALED(119)};
static const float blue[3] = {SCALED(0), SCALED(4), SCALED(118)};

void gr_occlusion_input(float *restrict features, const float *restrict picture,
                        const float *restrict hand, const uint8_t *restrict object,
                        uint8_t object_bit, size_t pixels)
{
    for (size_t i = 0; i < pixels; i++, features += 6, picture += 3) {
        float matted[3];
        for (int c = 0; c < 3; c++)
            features[c] = matted[c] = green[c] + hand[i] * (picture[c] - green[c]);
        for (int c = 0; c < 3; c++)
            features[3 + c] = object[i] & object_bit ? blue[c] : matted[c];
    }
}

void gr_occlusion_input_backward(float *logits_gradient, const float *features_gradient,
                                 const float *picture, const float *hand, const uint8_t *object,
                                 uint8_t object_bit, size_t pixels)
{
    for (size_t i = 0; i < pixels; i++, features_gradient += GR_NN_BLOCK, picture += 3) {
        float uncovered = object[i] & object_bit ? 0.0f : 1.0f, slope = 0;
        for (int c = 0; c < 3; c++)
            slope += (features_gradient[c] + uncovered * features_gradient[3 + c]) *
                     (picture[c] - green[c]);
        /* A certain pixel would pass on slow subnormal numbers. */
        slope *= GR_MAX(hand[i] * (1 - hand[i]), 1e-9f);
        logits_gradient[i] -= slope;
        logits_gradient[pixels + i] += slope;
    }
}
