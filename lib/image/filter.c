/* Blur, and the median and morphology of masks. */
#include "codecs.h"
#include "kernels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WINDOW = 255, MAX_BLUR_RADIUS = 300 };

static void gaussian(float *weights, int radius, float sigma)
{
    float sum = 0;
    for (int i = -radius; i <= radius; i++) {
        weights[radius + i] = expf(-(float)(i * i) / (2 * sigma * sigma));
        sum += weights[radius + i];
    }
    for (int i = 0; i <= 2 * radius; i++)
        weights[i] /= sum;
}

int gr_image_blur(gr_image *image, float sigma, gr_error *err)
{
    if (!(sigma >= 0 && 3 * sigma <= MAX_BLUR_RADIUS))
        return gr_fail(err, "a blur's sigma must be 0 to %d, not %g", MAX_BLUR_RADIUS / 3, sigma);
    int radius = (int)lroundf(3 * sigma), taps = 2 * radius + 1;
    if (radius == 0)
        return 0;
    float weights[2 * MAX_BLUR_RADIUS + 1] = {0};
    gaussian(weights, radius, sigma);

    size_t channels = (size_t)image->channels, row_size = (size_t)image->width * channels;
    gr_image padded = {image->width, image->height + 2 * radius, image->channels, NULL};
    padded.pixels = gr_alloc_plain(gr_image_bytes(&padded), err);
    float *row = gr_alloc(row_size + (size_t)taps * channels, sizeof *row, err);
    bool ready = padded.pixels && row;
    if (ready) {
        for (int y = 0; y < padded.height; y++)
            memcpy(gr_image_at(&padded, 0, y),
                   gr_image_at(image, 0, GR_CLAMP(y - radius, 0, image->height - 1)), row_size);
        GR_BEST(gr_convolve)(image, &padded, weights, taps, row);
    }
    free(row);
    gr_image_free(&padded);
    return ready ? 0 : -1;
}

typedef enum { ANY, MOST, ALL } quorum;

static int vote(gr_image *mask, int side, quorum rule, gr_error *err)
{
    if (side < 1 || side > MAX_WINDOW || side % 2 == 0)
        return gr_fail(err, "a filter's size must be odd and 1 to %d, not %d", MAX_WINDOW, side);
    int needed = rule == ANY ? 1 : rule == MOST ? side * side / 2 + 1 : side * side;
    gr_image before;
    uint16_t *rows = gr_alloc((size_t)mask->width + (size_t)side + GR_SLACK, 3 * sizeof *rows, err);
    int rc = rows ? gr_image_copy(&before, mask, err) : -1;
    if (rc == 0) {
        GR_BEST(gr_count_windows)(mask, &before, side, needed, rows);
        gr_image_free(&before);
    }
    free(rows);
    return rc;
}

int gr_mask_median(gr_image *mask, int side, gr_error *err)
{
    return vote(mask, side, MOST, err);
}

int gr_mask_dilate(gr_image *mask, int side, gr_error *err)
{
    return vote(mask, side, ANY, err);
}

int gr_mask_erode(gr_image *mask, int side, gr_error *err)
{
    return vote(mask, side, ALL, err);
}

int gr_mask_close(gr_image *mask, int side, gr_error *err)
{
    return gr_mask_dilate(mask, side, err) < 0 ? -1 : gr_mask_erode(mask, side, err);
}
