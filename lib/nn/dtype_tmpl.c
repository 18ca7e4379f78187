/* Converting floats from and to their stored formats, a vector at a time. No step does arithmetic
 * on a subnormal float, which some processors are slow at and others flush to zero. */
#include "dtype.h"

#include "base/vec.h"

#include <string.h>

typedef uint16_t vh __attribute__((vector_size(2 * LANES)));

#define SIGN 0x80000000u
#define EXPONENT 0x7f800000u
#define HALF_EXPONENT 0x7c00u
#define HALF_SHIFT 13                   /* the bits of fraction that a half lacks */
#define HALF_REBIAS ((127u - 15) << 23) /* between the two formats' exponents */
#define HALF_SMALLEST_NORMAL 0x1p-14f
#define HALF_OVERFLOW 65520.0f /* halfway from the largest half to the next power of two */

INLINE vu pick(vi mask, vu yes, vu no)
{
    return (vu)vf_select(mask, (vf)yes, (vf)no);
}

INLINE vu widen_half(vu half)
{
    vu exponent = half & HALF_EXPONENT, magnitude = half & 0x7fff;
    vu normal = (magnitude << HALF_SHIFT) + HALF_REBIAS;
    vf subnormal = __builtin_convertvector((vi)magnitude, vf) * 0x1p-24f;
    vu special = (vu)(exponent == HALF_EXPONENT) & EXPONENT;
    return pick(exponent == 0, (vu)subnormal, normal) | special | ((half << 16) & SIGN);
}

/* To the nearest, and to the even one of two. */
INLINE vu shift_rounding(vu bits, int shift)
{
    return (bits + ((1u << (shift - 1)) - 1) + ((bits >> shift) & 1)) >> shift;
}

INLINE vu narrow_half(vu bits)
{
    vf magnitude = (vf)(bits & ~SIGN);
    vu normal = shift_rounding((vu)magnitude - HALF_REBIAS, HALF_SHIFT);
    /* Floats just above a half lie as far apart as subnormal halves do, so the sum rounds. */
    vu subnormal = (vu)(magnitude + 0.5f) - (vu)vf_splat(0.5f);
    vu finite = pick(magnitude < HALF_SMALLEST_NORMAL, subnormal, normal);
    return pick(magnitude < HALF_OVERFLOW, finite, (vu){0} + HALF_EXPONENT) | ((bits & SIGN) >> 16);
}

INLINE vi not_finite(vu bits)
{
    return (bits & EXPONENT) == EXPONENT;
}

/* These two convert up to a vector of values, and mark the lanes that are not finite. */
INLINE vi decode(char *to, const char *from, gr_dtype dtype, size_t count)
{
    vu bits = {0};
    if (dtype == GR_F32) {
        memcpy(&bits, from, 4 * count);
    } else {
        vh stored = {0};
        memcpy(&stored, from, 2 * count);
        bits = __builtin_convertvector(stored, vu);
        bits = dtype == GR_F16 ? widen_half(bits) : bits << 16;
    }
    memcpy(to, &bits, 4 * count);
    return not_finite(bits);
}

INLINE vi encode(char *to, const char *from, gr_dtype dtype, size_t count)
{
    if (dtype == GR_F32)
        return decode(to, from, dtype, count);
    vu bits = {0};
    memcpy(&bits, from, 4 * count);
    vu narrow = dtype == GR_F16 ? narrow_half(bits) : shift_rounding(bits, 16);
    vh stored = __builtin_convertvector(narrow, vh);
    memcpy(to, &stored, 2 * count);
    return not_finite(bits) | not_finite(dtype == GR_F16 ? widen_half(narrow) : narrow << 16);
}

INLINE bool convert(char *to, const char *from, gr_dtype dtype, size_t count, bool encoding)
{
    size_t to_size = encoding ? gr_dtype_size(dtype) : 4;
    size_t from_size = encoding ? 4 : gr_dtype_size(dtype);
    vi bad = {0};
    for (; count >= LANES; count -= LANES, to += LANES * to_size, from += LANES * from_size)
        bad |= encoding ? encode(to, from, dtype, LANES) : decode(to, from, dtype, LANES);
    if (count)
        bad |= encoding ? encode(to, from, dtype, count) : decode(to, from, dtype, count);
    return !vi_any(bad);
}

bool ISA(gr_dtype_decode)(float *to, const void *from, gr_dtype dtype, size_t count)
{
    return convert((char *)to, from, dtype, count, false);
}

bool ISA(gr_dtype_encode)(void *to, const float *from, gr_dtype dtype, size_t count)
{
    return convert(to, (const char *)from, dtype, count, true);
}
