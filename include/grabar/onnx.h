/* Writing any gr_net as an ONNX model, in opset 13. */
#ifndef GRABAR_ONNX_H
#define GRABAR_ONNX_H

#include <grabar/nn.h>
#include <grabar/safetensors.h>

typedef struct {
    const char *name;
    int width, height; /* of one picture; both 0 leave them, and the batch, to each call */
    const gr_metadata *metadata;
    size_t metadata_count;
} gr_onnx_options;

/* The model has one float input, "input", and one output, "logits": the net's output 0. Both are
 * (batch, channels, height, width). The file appears whole or not at all. */
int gr_onnx_write(const char *path, const gr_net *net, const float *weights,
                  gr_onnx_options options, gr_error *err);

#endif
