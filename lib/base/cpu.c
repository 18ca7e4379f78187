#include <grabar/base.h>

#include <sched.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>

double gr_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int gr_cpu_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

const char *gr_isa_name(gr_isa isa)
{
    static const char *const names[GR_ISA_COUNT] = {"portable", "neon", "avx2", "avx512"};
    return names[isa];
}

bool gr_isa_supported(gr_isa isa)
{
#if defined __x86_64__ && !defined GR_PORTABLE_ONLY
    if (isa == GR_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (isa == GR_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#elif defined __aarch64__ && !defined GR_PORTABLE_ONLY
    if (isa == GR_NEON)
        return true;
#endif
    return isa == GR_PORTABLE;
}

gr_isa gr_isa_best(void)
{
    const char *limit = getenv("GRABAR_ISA");
    gr_isa best = GR_PORTABLE;
    for (gr_isa isa = GR_PORTABLE; isa < GR_ISA_COUNT; isa++) {
        if (gr_isa_supported(isa))
            best = isa;
        if (limit && strcasecmp(limit, gr_isa_name(isa)) == 0)
            break;
    }
    return best;
}
