/* The affine warp: a vector of output pixels at a time, each gathered as one 32-bit word. */
#include "kernels.h"

#include "bytes.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "a pixel's first byte is a word's lowest");

typedef struct {
    const uint8_t *pixels;
    int width, height;
    int last_word; /* the highest offset that four bytes can be read at */
    uint32_t fill;
    bool reflect;
} source;

INLINE vi vi_select(vi mask, vi yes, vi no)
{
    return (mask & yes) | (~mask & no);
}

/* NaN becomes `low`. */
INLINE vf clamp(vf value, float low, float high)
{
    value = vf_select(value > low, value, vf_splat(low));
    return vf_select(value < high, value, vf_splat(high));
}

INLINE vf magnitude(vf value)
{
    return (vf)((vi)value & INT32_MAX);
}

/* A coordinate that counts pixel centres from 0, brought inside the picture or just outside it. */
INLINE vf locate(vf position, int side, bool reflect)
{
    float size = (float)side;
    if (!reflect)
        return clamp(position - 0.5F, -1, size);
    position = clamp(magnitude(position), 0, 1e9F);
    position -= 2 * size * vi_to_float(vf_truncate(position * (0.5F / size) + 0.5F));
    return clamp(magnitude(position) - 0.5F, 0, size - 1);
}

INLINE vu fetch(const source *in, vi x, vi y, int channels)
{
    vi inside = ((vu)x < (uint32_t)in->width) & ((vu)y < (uint32_t)in->height);
    vi offset = ((y * in->width + x) * channels) & inside;
    vi excess = offset - in->last_word;
    excess &= excess > 0;
    vu words = vu_gather(in->pixels, offset - excess) >> (vu)(8 * excess);
    return (vu)vi_select(inside, (vi)words, (vi){0} + (int32_t)in->fill);
}

INLINE vf channel_of(vu words, int channel)
{
    return vi_to_float((vi)(words >> 8 * channel & 255));
}

/* Away from the edges nothing needs checking, and a word of grey holds two neighbours. */
INLINE void fetch_corners(vu corners[4], const source *in, vi left, vi top, int channels)
{
    vi offset = (top * in->width + left) * channels;
    int below = in->width * channels;
    vi inner = (left >= 0) & (left < in->width - 1) & (top >= 0) &
               (offset <= in->last_word - below - channels);
    bool all_inner = !vi_any(~inner);
    UNROLL
    for (int i = 0; i < 4; i++)
        if (!all_inner)
            corners[i] = fetch(in, left + i % 2, top + i / 2, channels);
        else if (channels == 1 && i % 2)
            corners[i] = corners[i - 1] >> 8;
        else
            corners[i] = vu_gather(in->pixels, offset + (i / 2 * below + i % 2 * channels));
}

INLINE vu sample_bilinear(const source *in, vf x, vf y, int channels)
{
    vi left = vf_truncate(x + 1) - 1, top = vf_truncate(y + 1) - 1;
    vf across = x - vi_to_float(left), down = y - vi_to_float(top);
    vi near = (x > -1) & (x < (float)in->width) & (y > -1) & (y < (float)in->height);
    if (!vi_any(near))
        return (vu){0} + in->fill;
    vu corners[4], words = {0};
    fetch_corners(corners, in, left, top, channels);
    UNROLL
    for (int c = 0; c < channels; c++) {
        vf upper = channel_of(corners[0], c), lower = channel_of(corners[2], c);
        upper += across * (channel_of(corners[1], c) - upper);
        lower += across * (channel_of(corners[3], c) - lower);
        words |= (vu)vf_truncate(upper + 0.5F + down * (lower - upper)) << 8 * c;
    }
    return words;
}

INLINE void store_pixels(uint8_t *to, vu words, int channels, int room)
{
    if (room > LANES && channels == 1) {
        vi_store_bytes(to, (vi)(words & 255));
        return;
    }
    uint32_t lanes[LANES];
    memcpy(lanes, &words, sizeof lanes);
    size_t step = (size_t)channels;
    if (room > LANES) {
        UNROLL
        for (size_t i = 0; i < LANES; i++)
            memcpy(to + i * step, &lanes[i], 4);
        return;
    }
    for (size_t i = 0; i < LANES && i < (size_t)room; i++)
        memcpy(to + i * step, &lanes[i], step);
}

INLINE void warp_rows(gr_image out, source in, gr_warp warp, int channels)
{
    const float *m = warp.m;
    vf centres = vi_to_float(vi_lanes()) + 0.5F;
    for (int row = 0; row < out.height; row++) {
        float start_x = m[1] * ((float)row + 0.5F) + m[2];
        float start_y = m[4] * ((float)row + 0.5F) + m[5];
        for (int column = 0; column < out.width; column += LANES) {
            vf along = centres + (float)column;
            vf x = locate(m[0] * along + start_x, in.width, in.reflect);
            vf y = locate(m[3] * along + start_y, in.height, in.reflect);
            vu words = warp.nearest ? fetch(&in, vf_truncate(x + 1.5F) - 1,
                                            vf_truncate(y + 1.5F) - 1, channels)
                                    : sample_bilinear(&in, x, y, channels);
            store_pixels(gr_image_at(&out, column, row), words, channels, out.width - column);
        }
    }
}

void ISA(gr_warp_pixels)(gr_image *out, const gr_image *in, const gr_warp *warp)
{
    int size = (int)gr_image_bytes(in);
    source from = {in->pixels, in->width, in->height, GR_MAX(size - 4, 0), 0, warp->reflect};
    memcpy(&from.fill, &warp->fill, sizeof from.fill);
    uint8_t tiny[4] = {0};
    if (size < 4)
        from.pixels = memcpy(tiny, in->pixels, (size_t)size);
    if (in->channels == 1)
        warp_rows(*out, from, *warp, 1);
    else if (in->channels == 3)
        warp_rows(*out, from, *warp, 3);
    else
        warp_rows(*out, from, *warp, 4);
}
