#include "backdrop.h"

#include <string.h>

static void cover_marker(gr_image *mask, const gr_hold_input *input)
{
    gr_vec2 centre;
    if (!input->hand || !gr_camera_pixel(&input->camera, input->hand->origin, &centre))
        return;
    float radius = 1.2f * input->marker_size * input->camera.fx / gr_length(input->hand->origin);
    for (int y = 0; y < mask->height; y++) {
        float half = sqrtf(radius * radius - ((float)y - centre.y) * ((float)y - centre.y));
        if (!(half > 0))
            continue;
        int left = (int)GR_CLAMP(centre.x - half, 0, (float)mask->width);
        int right = (int)GR_CLAMP(centre.x + half + 1, 0, (float)mask->width);
        memset(gr_image_at(mask, left, y), 255, (size_t)GR_MAX(right - left, 0));
    }
}

/* From the pixel before the gap to the one after it. */
static void bridge(uint8_t *row, int from, int to, int width)
{
    if (to - from == width)
        return;
    const uint8_t *before = row + 3 * (from ? from - 1 : to);
    const uint8_t *after = to < width ? row + 3 * to : before;
    for (int x = from; x < to; x++)
        for (int c = 0; c < 3; c++)
            row[3 * x + c] =
                (uint8_t)(before[c] + (after[c] - before[c]) * (x - from) / (to - from));
}

int gr_backdrop_update(gr_image *backdrop, const gr_image *frame, const gr_image *hand,
                       const gr_hold_input *input, bool first, gr_error *err)
{
    gr_image near;
    if (gr_image_copy(&near, hand, err) < 0)
        return -1;
    /* The hand's blurred edge must stay out too. */
    int width = frame->width, margin = GR_MIN(GR_MAX(width, frame->height) / 64, 127);
    int status = gr_mask_dilate(&near, 2 * margin + 1, err);
    cover_marker(&near, input);
    for (int y = 0; status == 0 && y < frame->height; y++) {
        const uint8_t *row = gr_image_at(&near, 0, y);
        for (int from = 0, to; from < width; from = to) {
            const uint8_t *end = memchr(row + from, row[from] ^ 255, (size_t)(width - from));
            to = end ? (int)(end - row) : width;
            if (!row[from])
                memcpy(gr_image_at(backdrop, from, y), gr_image_at(frame, from, y),
                       3 * (size_t)(to - from));
            else if (first)
                bridge(gr_image_at(backdrop, 0, y), from, to, width);
        }
    }
    gr_image_free(&near);
    return status;
}
