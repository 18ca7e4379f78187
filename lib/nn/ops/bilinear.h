#ifndef GRABAR_NN_BILINEAR_H
#define GRABAR_NN_BILINEAR_H

#include <grabar/base.h>

/* The two source pixels of an output pixel, with half-pixel centres and edges repeated. */
typedef struct {
    int at[2];
    float weight[2];
} gr_lerp;

static inline gr_lerp gr_lerp_at(int output, int from_length, int to_length)
{
    float position = ((float)output + 0.5f) * ((float)from_length / (float)to_length) - 0.5f;
    position = GR_MAX(position, 0);
    int low = GR_MIN((int)position, from_length - 1);
    float beyond = position - (float)low;
    return (gr_lerp){{low, GR_MIN(low + 1, from_length - 1)}, {1 - beyond, beyond}};
}

#endif
