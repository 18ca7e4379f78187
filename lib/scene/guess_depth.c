#include "guess_depth.h"

#include "region.h"

#include <stdlib.h>

#define NO_GUESS (-1.0f)

typedef struct {
    uint16_t x, y;
} place;

/* `hole` has room for the whole frame. */
static void fill_hole(gr_map *guesses, place *hole, const gr_outdoor_layers *in, int x, int y)
{
    static const int steps[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    const size_t width = (size_t)guesses->width;
    uint8_t own = *gr_image_at(in->classes, x, y);
    size_t count = 1, borders = 0;
    double log_sum = 0;
    hole[0] = (place){(uint16_t)x, (uint16_t)y};
    guesses->values[(size_t)y * width + (size_t)x] = NO_GUESS;
    for (size_t next = 0; next < count; next++)
        for (int i = 0; i < 4; i++) {
            x = hole[next].x + steps[i][0];
            y = hole[next].y + steps[i][1];
            x = in->wraps ? gr_wrap_column(x, guesses->width) : x;
            size_t at = (size_t)y * width + (size_t)x;
            if (x < 0 || y < 0 || x == guesses->width || y == guesses->height ||
                in->classes->pixels[at] != own || guesses->values[at] != 0)
                continue;
            if (in->depth->values[at] > 0) {
                log_sum += logf(in->depth->values[at]);
                borders++;
            } else {
                guesses->values[at] = NO_GUESS;
                hole[count++] = (place){(uint16_t)x, (uint16_t)y};
            }
        }
    float guess = borders ? fmaxf((float)exp(log_sum / (double)borders), 1e-9f) : NO_GUESS;
    for (size_t i = 0; i < count; i++)
        guesses->values[hole[i].y * width + hole[i].x] = guess;
}

int gr_guess_depth(gr_map *out, const gr_outdoor_layers *in, const bool wanted[GR_CLASS_IDS],
                   gr_rect box, gr_error *err)
{
    int width = in->frame->width;
    size_t area = gr_image_area(in->frame);
    place *hole = NULL;
    *out = (gr_map){width, in->frame->height, NULL};
    for (int y = box.y; y < box.y + box.height; y++)
        for (int i = 0; i < box.width; i++) {
            int x = gr_wrap_column(box.x + i, width);
            size_t at = (size_t)y * (size_t)width + (size_t)x;
            if (in->depth->values[at] > 0 || !wanted[in->classes->pixels[at]])
                continue;
            if (!hole && (!(out->values = gr_alloc(area, sizeof(float), err)) ||
                          !(hole = gr_alloc_aligned(area, sizeof *hole, err)))) {
                gr_map_free(out);
                return -1;
            }
            if (out->values[at] == 0)
                fill_hole(out, hole, in, x, y);
        }
    free(hole);
    return 0;
}
