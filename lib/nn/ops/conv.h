/* What the three convolution algorithms share. */
#ifndef GRABAR_NN_CONV_H
#define GRABAR_NN_CONV_H

#include "nn/operator.h"

/* One direction of a convolution. Backward, it reads the step's gradient and writes its input's. */
typedef struct {
    const gr_step *step, *from;
    bool backward;
    int in_channels;
    gr_shape to_shape;  /* channels padded */
    int blocks, slices; /* tasks: parts of the picture, times parts of the channels */
    /* Set by gr_pass_bind: */
    const gr_run *run;
    const float *packed, *bias;
    float *to, *moments;
    bool add;
} gr_pass;

gr_pass gr_pass_of(const gr_step *step, bool backward);
/* Cuts `units` into blocks of at most `most`, and slices the channels if threads would idle. */
void gr_pass_split(gr_pass *pass, int units, int most, int threads);
void gr_pass_bind(gr_pass *pass, const gr_run *run);

typedef struct {
    int first, end; /* units */
    int channel, channels;
    float *moments; /* cleared, for these channels, or NULL */
} gr_share;

/* What one task of a bound pass has to do. */
gr_share gr_pass_share(const gr_pass *pass, int units, int task);

/* Reserves the moments, and `taps` packed values for each pair of channels. */
void gr_conv_reserve(gr_step *step, const gr_pass *forward, int taps);
/* The taps of GR_NN_BLOCK outputs of a pass, from `channel` on, for one of its inputs. */
void gr_conv_gather(const gr_plan *plan, const gr_pass *pass, int input, int channel, float *to,
                    ptrdiff_t tap_pitch);
/* The reverse, for the forward pass. */
void gr_conv_scatter(const gr_step *step, int input, int channel, const float *from,
                     ptrdiff_t tap_pitch, float *weights);

/* Packed as [panel of outputs][tap][input][16], and summed as [tap][input][output]. */
void gr_conv_pack_taps(const gr_plan *plan, const gr_step *step);
void gr_conv_unpack_taps(const gr_plan *plan, const gr_step *step, const float *sum,
                         float *gradient);

void gr_conv_bias_backward(const gr_run *run, const gr_step *step);

#endif
