/* Telling whether a frame is a 360 one. */
#include <grabar/scene.h>
#include <grabar/space.h>

#include <stdlib.h>

static int64_t column_difference(const gr_image *frame, int a, int b)
{
    int64_t sum = 0;
    for (int y = 0; y < frame->height; y++)
        for (int c = 0; c < frame->channels; c++)
            sum += abs(gr_image_at(frame, a, y)[c] - gr_image_at(frame, b, y)[c]);
    return sum;
}

int gr_sample_wraps(gr_sample *sample, const gr_image *frame, gr_error *err)
{
    gr_camera camera;
    int known = gr_sample_camera(sample, frame->width, frame->height, &camera, err);
    if (known)
        return known < 0 ? -1 : camera.model == GR_EQUIRECTANGULAR;
    if (frame->width != 2 * frame->height)
        return 0;
    /* No more of a step than a degree makes on either side of it. */
    int last = frame->width - 1, near = GR_MIN(GR_MAX(frame->width / 360, 2), last);
    return column_difference(frame, 0, last) <=
           column_difference(frame, 0, near) + column_difference(frame, last - near, last);
}
