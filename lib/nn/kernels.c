#include "kernels.h"

gr_kernels gr_kernels_for(gr_isa isa)
{
    gr_kernels kernels = {0};
    GR_FOR_ISA(gr_gemm_kernels, isa)(&kernels);
    GR_FOR_ISA(gr_winograd_kernels, isa)(&kernels);
    GR_FOR_ISA(gr_depthwise_kernels, isa)(&kernels);
    GR_FOR_ISA(gr_feature_kernels, isa)(&kernels);
    GR_FOR_ISA(gr_plane_kernels, isa)(&kernels);
    return kernels;
}
