/* The number formats of stored tensors. Stored values are little-endian, at any alignment. */
#ifndef GRABAR_DTYPE_H
#define GRABAR_DTYPE_H

#include "base/dispatch.h"

#include <grabar/safetensors.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensors are stored as they lie");

static inline const char *gr_dtype_name(gr_dtype dtype)
{
    return dtype == GR_F32 ? "F32" : dtype == GR_F16 ? "F16" : "BF16";
}

static inline size_t gr_dtype_size(gr_dtype dtype)
{
    return dtype == GR_F32 ? 4 : 2;
}

/* Both return whether every stored value is finite. */
GR_DECLARE_ISAS(bool, gr_dtype_decode, (float *to, const void *from, gr_dtype dtype, size_t count));
GR_DECLARE_ISAS(bool, gr_dtype_encode, (void *to, const float *from, gr_dtype dtype, size_t count));

#endif
