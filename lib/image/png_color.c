/* From a PNG's samples to 8-bit grey, RGB or RGBA. Gamma and colour profiles are not applied. */
#include "codecs.h"

#include <stdlib.h>
#include <string.h>

/* A table of the colours of one-sample pixels of up to 8 bits. */
static gr_palette colors_of(const gr_png *png)
{
    gr_palette palette = png->palette;
    for (unsigned i = (unsigned)palette.count; i < 256; i++) {
        uint8_t grey = png->info.indexed ? 0 : (uint8_t)(i * 255 / ((1U << png->info.bits) - 1));
        palette.colors[i] = (gr_color){grey, grey, grey, png->keyed && i == png->key[0] ? 0 : 255};
    }
    return palette;
}

static inline void expand_indices(uint8_t *out, const uint8_t *in, size_t count,
                                  const gr_palette *palette, size_t channels)
{
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * channels, &palette->colors[in[i]], channels);
}

static void expand_samples(gr_image *out, const uint8_t *in, const gr_png *png)
{
    size_t sample_size = (size_t)png->info.bits / 8, channels = (size_t)out->channels;
    bool grey = png->samples <= 2, has_alpha = png->samples % 2 == 0;
    for (size_t i = 0, count = gr_image_area(out); i < count; i++) {
        uint8_t v[4] = {0};
        bool is_key = png->keyed;
        for (int s = 0; s < png->samples; s++, in += sample_size) {
            v[s] = in[0];
            is_key = is_key && png->key[s] == (sample_size == 2 ? in[0] * 256U + in[1] : in[0]);
        }
        uint8_t *to = out->pixels + i * channels;
        for (size_t c = 0; c < GR_MIN(channels, 3); c++)
            to[c] = v[grey ? 0 : c];
        if (channels == 4)
            to[3] = has_alpha ? v[png->samples - 1] : is_key ? 0 : 255;
    }
}

int gr_png_decode(gr_image *out, const gr_png *png, gr_error *err)
{
    const gr_image_info *info = &png->info;
    uint8_t *samples = gr_png_samples(png, err);
    if (!samples)
        return -1;
    if (info->bits == 8 && png->samples == info->channels) {
        *out = (gr_image){info->width, info->height, info->channels, samples};
        return 0;
    }
    int rc = gr_image_new(out, info->width, info->height, info->channels, err);
    if (rc == 0 && png->samples == 1 && info->bits <= 8) {
        gr_palette palette = colors_of(png);
        if (out->channels == 1)
            expand_indices(out->pixels, samples, gr_image_area(out), &palette, 1);
        else if (out->channels == 3)
            expand_indices(out->pixels, samples, gr_image_area(out), &palette, 3);
        else
            expand_indices(out->pixels, samples, gr_image_area(out), &palette, 4);
    } else if (rc == 0) {
        expand_samples(out, samples, png);
    }
    free(samples);
    return rc;
}
