#include <grabar/ar.h>

int gr_sample_set_drawing(gr_sample *sample, const gr_frame *frame, gr_error *err)
{
    gr_image color;
    gr_map depth;
    if (gr_image_copy(&color, &frame->color, err) < 0 ||
        gr_sample_set(sample, "object", &color, err) < 0 ||
        gr_frame_covered_depth(&depth, frame, err) < 0)
        return -1;
    gr_sample_drop(sample, "pred");
    gr_sample_drop(sample, "pred-prob");
    int shows = 0;
    for (size_t i = 0, area = gr_image_area(&frame->color); i < area; i++)
        shows |= frame->depth.values[i] > 0;
    return gr_sample_set_depth(sample, "object-depth", &depth, err) < 0 ? -1 : shows;
}
