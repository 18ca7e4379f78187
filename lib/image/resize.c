/* Resizing and warping: the weights and the checks around the kernels. */
#include "kernels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int plan_axis(gr_axis *axis, int inputs, int outputs, bool antialias, gr_error *err)
{
    double ratio = (double)inputs / outputs, radius = antialias ? GR_MAX(ratio, 1) : 1;
    int taps = GR_MIN((int)ceil(2 * radius), inputs);
    *axis = (gr_axis){.count = outputs, .taps = taps};
    axis->first = gr_alloc((size_t)outputs, sizeof *axis->first, err);
    axis->weights = gr_alloc((size_t)outputs * (size_t)taps, sizeof *axis->weights, err);
    if (!axis->first || !axis->weights)
        return -1;
    for (int i = 0; i < outputs; i++) {
        double centre = (i + 0.5) * ratio, sum = 0;
        int first = GR_CLAMP((int)(centre - radius + 0.5), 0, inputs - taps);
        float *weights = axis->weights + (size_t)i * (size_t)taps;
        for (int t = 0; t < taps; t++) {
            double weight = radius - fabs(first + t + 0.5 - centre);
            weights[t] = (float)GR_MAX(weight, 0);
            sum += weights[t];
        }
        for (int t = 0; t < taps; t++)
            weights[t] /= (float)sum;
        axis->first[i] = first;
    }
    return 0;
}

static void free_axis(gr_axis *axis)
{
    free(axis->first);
    free(axis->weights);
}

/* Pictures of bytes, or maps whose floats are passed as the pixels of one channel. */
static int resize(gr_image *out, const gr_image *in, const gr_rect *from, bool floats,
                  gr_error *err)
{
    gr_rect part = from ? *from : (gr_rect){0, 0, in->width, in->height};
    if (part.x < 0 || part.y < 0 || part.width < 1 || part.height < 1 ||
        part.width > in->width - part.x || part.height > in->height - part.y)
        return gr_fail(err, "%dx%d at (%d, %d) is not a part of a picture of %dx%d", part.width,
                       part.height, part.x, part.y, in->width, in->height);
    size_t channels = (size_t)in->channels, pixel = floats ? sizeof(float) : channels;
    size_t stride = (size_t)in->width * pixel, row = (size_t)out->width * pixel;
    const uint8_t *corner = in->pixels + (size_t)part.y * stride + (size_t)part.x * pixel;
    if (part.width == out->width && part.height == out->height) {
        for (size_t y = 0; y < (size_t)out->height; y++)
            memcpy(out->pixels + y * row, corner + y * stride, row);
        return 0;
    }
    gr_resampling job = {
        .width = part.width,
        .channels = in->channels,
        .floats = floats,
        .in = corner,
        .stride = (size_t)in->width * channels,
        .out = out->pixels,
        .row_room = (size_t)GR_MAX(part.width, out->width) * channels + GR_SLACK,
    };
    job.scratch = gr_alloc(3 * job.row_room, sizeof *job.scratch, err);
    bool ready = job.scratch && plan_axis(&job.across, part.width, out->width, !floats, err) == 0 &&
                 plan_axis(&job.down, part.height, out->height, !floats, err) == 0;
    if (ready)
        GR_BEST(gr_resample)(&job);
    free_axis(&job.across);
    free_axis(&job.down);
    free(job.scratch);
    return ready ? 0 : -1;
}

int gr_image_resize(gr_image *out, const gr_image *in, const gr_rect *from, gr_error *err)
{
    return resize(out, in, from, false, err);
}

int gr_image_resized(gr_image *out, const gr_image *in, const gr_rect *from, int width, int height,
                     gr_error *err)
{
    if (gr_image_new(out, width, height, in->channels, err) == 0 &&
        gr_image_resize(out, in, from, err) == 0)
        return 0;
    gr_image_free(out);
    return -1;
}

int gr_map_resize(gr_map *out, const gr_map *in, const gr_rect *from, gr_error *err)
{
    return resize(&(gr_image){out->width, out->height, 1, (uint8_t *)out->values},
                  &(gr_image){in->width, in->height, 1, (uint8_t *)in->values}, from, true, err);
}

void gr_image_warp(gr_image *out, const gr_image *in, const gr_warp *warp)
{
    GR_BEST(gr_warp_pixels)(out, in, warp);
}

void gr_image_resize_nearest(gr_image *out, const gr_image *in)
{
    gr_warp along = {.m = {(float)in->width / (float)out->width}, .nearest = true, .reflect = true};
    gr_image from = {in->width, 1, in->channels, NULL}, to = {out->width, 1, in->channels, NULL};
    for (int y = 0; y < out->height; y++) {
        uint8_t *row = gr_image_at(in, 0, (int)((y + 0.5) * in->height / out->height));
        to.pixels = gr_image_at(out, 0, y);
        if (row == from.pixels) {
            memcpy(to.pixels, gr_image_at(out, 0, y - 1), gr_image_bytes(&to));
            continue;
        }
        from.pixels = row;
        gr_image_warp(&to, &from, &along);
    }
}
