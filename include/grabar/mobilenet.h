/* MobileNetV4-Conv-Small (Qin et al., 2024) as an encoder that starts from ImageNet's weights. */
#ifndef GRABAR_MOBILENET_H
#define GRABAR_MOBILENET_H

#include <grabar/nn.h>

enum { GR_MOBILENET_LEVELS = 6 };

/* Starts an empty net with an input of RGB in [-1, 1] and the encoder. levels[i] is its node at
 * 1 / 2^i of the input's size; they have 3, 32, 32, 64, 96 and 128 channels, and only convolutions
 * may read them. Levels 1 to 3 do not learn, and the others do at `pace`, a few hundredths: with no
 * norm to steady them, larger steps undo what they know. */
void gr_nn_mobilenet(gr_net *net, int levels[GR_MOBILENET_LEVELS], float pace);

/* Fills the encoder's part of a net's weights from timm's mobilenetv4_conv_small, a safetensors
 * file. Each batch norm becomes a fixed scale and shift. */
int gr_mobilenet_load(const gr_net *net, float *weights, const char *path, gr_error *err);

#endif
