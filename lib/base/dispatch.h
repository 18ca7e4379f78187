/* Choosing among the builds of a *_tmpl.c file (see vec.h) at run time. */
#ifndef GRABAR_DISPATCH_H
#define GRABAR_DISPATCH_H

#include <grabar/base.h>

/* Declares every build of a function: GR_DECLARE_ISAS(void, gr_blur, (float *row, int n)); */
#define GR_DECLARE_ISAS(result, name, parameters)                                      \
    result name##_portable parameters, name##_neon parameters, name##_avx2 parameters, \
        name##_avx512 parameters

/* The build of that function for a supported instruction set. GR_PORTABLE_ONLY goes with
 * `make ISAS=portable`. */
#if defined __x86_64__ && !defined GR_PORTABLE_ONLY
#define GR_FOR_ISA(name, isa) \
    ((isa) == GR_AVX512 ? name##_avx512 : (isa) == GR_AVX2 ? name##_avx2 : name##_portable)
#elif defined __aarch64__ && !defined GR_PORTABLE_ONLY
#define GR_FOR_ISA(name, isa) ((isa) == GR_NEON ? name##_neon : name##_portable)
#else
#define GR_FOR_ISA(name, isa) ((void)(isa), name##_portable)
#endif

/* Its build for this CPU. */
#define GR_BEST(name) GR_FOR_ISA(name, gr_isa_best())

#endif
