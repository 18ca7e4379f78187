#ifndef GRABAR_TRAIN_ORTHOGONALISE_H
#define GRABAR_TRAIN_ORTHOGONALISE_H

#include "nn/kernels.h"

/* The floats of scratch that gr_orthogonalise needs. */
size_t gr_orthogonalise_scratch(int rows, int columns);
/* Moves every singular value of a matrix to about 1, in place. `rows` is a multiple of 16. */
void gr_orthogonalise(const gr_kernels *kernels, float *matrix, int rows, int columns,
                      float *scratch);

#endif
