/* Local response normalisation of the input (Krizhevsky et al., 2012). Its constants suit values
 * from 0 to 255, so the input is brought back to those first. */
#include "nn/operator.h"

#include <math.h>

#define ALPHA 1e-4f

enum { WINDOW = 5 };

static float level_of(float value)
{
    return 127.5f * value + 127.5f;
}

static void read_span(const gr_run *run, const gr_step *step, gr_span span)
{
    int channels = step->shape.channels;
    for (ptrdiff_t i = 0; i < span.count; i++) {
        const float *pixel = run->input + (span.first + i * span.step) * channels;
        for (int c = 0; c < channels; c++) {
            float squares = 0;
            for (int k = GR_MAX(c - WINDOW / 2, 0); k < GR_MIN(c + WINDOW / 2 + 1, channels); k++)
                squares += level_of(pixel[k]) * level_of(pixel[k]);
            float root = sqrtf(1 + ALPHA / WINDOW * squares);
            span.to[i * span.pitch + c] = level_of(pixel[c]) / (root * sqrtf(root)); /* ^ 0.75 */
        }
    }
}

const gr_operator gr_response_norm = {.algorithm = "fused", .read = read_span};
