/* Making the levels of a pyramid, and moving flow between them. */
#include "kernels.h"
#include "lanes.h"

/* A difference of more than this is an edge, and no longer texture. */
#define TEXTURE_LIMIT (16.0f / 255)
/* The share of the brightness itself that stays in the texture. */
#define SHADING 0.05f
/* The step in brightness that halves a tie, and the weakest tie. */
#define EDGE (12.0f / 255)
#define LEAST_TIE 0.15f

INLINE void luma_row(float *restrict out, const uint8_t *in, size_t count, size_t channels)
{
    for (size_t x = 0; x < count; x++) {
        const uint8_t *p = in + channels * x;
        uint16_t luma = (uint16_t)(channels == 1 ? 256 * *p : 77 * p[0] + 150 * p[1] + 29 * p[2]);
        out[x] = (float)luma * (1.0f / (256 * 255));
    }
}

void ISA(gr_filter_grey)(const void *context, int first, int end)
{
    const gr_filter *f = context;
    for (int y = first; y < end; y++) {
        float *out = gr_plane_row(&f->out, y);
        const uint8_t *in = gr_image_at(f->frame, 0, y);
        if (f->frame->channels == 3)
            luma_row(out, in, (size_t)f->out.width, 3);
        else
            luma_row(out, in, (size_t)f->out.width, (size_t)f->frame->channels);
    }
    gr_plane_pad(&f->out, first, end);
}

INLINE vf blur_row(const float *at, int reach, float side)
{
    return (vf_load(at - reach) + vf_load(at + reach)) * side + vf_load(at) * (1 - 2 * side);
}

void ISA(gr_filter_blur)(const void *context, int first, int end)
{
    const gr_filter f = *(const gr_filter *)context;
    ptrdiff_t down = f.reach * f.in.stride;
    for (int y = first; y < end; y++) {
        const float *in = gr_plane_row(&f.in, y);
        float *out = gr_plane_row(&f.out, y);
        for (int x = 0; x < f.in.width; x += LANES) {
            vf sides = blur_row(in + x - down, f.reach, f.amount) +
                       blur_row(in + x + down, f.reach, f.amount);
            vf_store(out + x,
                     sides * f.amount + blur_row(in + x, f.reach, f.amount) * (1 - 2 * f.amount));
        }
    }
    gr_plane_pad(&f.out, first, end);
}

/* `in` has a pixel of margin at each end. */
static void resize_row(float *restrict out, int count, const float *in, int width)
{
    if (count == 2 * width) {
        for (ptrdiff_t x = 0; x < width; x++) {
            out[2 * x] = 0.75f * in[x] + 0.25f * in[x - 1];
            out[2 * x + 1] = 0.75f * in[x] + 0.25f * in[x + 1];
        }
        return;
    }
    float step = (float)width / (float)count;
    for (int x = 0; x < count; x++) {
        float place = ((float)x + 0.5f) * step + 0.5f;
        int right = (int)place;
        out[x] = in[right - 1] + (in[right] - in[right - 1]) * (place - (float)right);
    }
}

void ISA(gr_filter_resize)(const void *context, int first, int end)
{
    const gr_filter f = *(const gr_filter *)context;
    float *mixed = gr_plane_row(&f.scratch, first);
    for (int y = first; y < end; y++) {
        float place = ((float)y + 0.5f) * (float)f.in.height / (float)f.out.height + 0.5f;
        const float *below = gr_plane_row(&f.in, (int)place) - 1, *above = below - f.in.stride;
        float share = place - (float)(int)place;
        for (int x = 0; x < f.in.width + 2; x += LANES)
            vf_store(mixed + x - 1, vf_load(above + x) * ((1 - share) * f.amount) +
                                        vf_load(below + x) * (share * f.amount));
        resize_row(gr_plane_row(&f.out, y), f.out.width, mixed, f.in.width);
    }
    gr_plane_pad(&f.out, first, end);
}

/* Of four values, the least and the greatest cannot be the median of five. */
INLINE vf median_of_five(const float *at, ptrdiff_t step)
{
    vf a = vf_load(at - 2 * step), b = vf_load(at - step), own = vf_load(at);
    vf c = vf_load(at + step), d = vf_load(at + 2 * step);
    vf low = vf_max(vf_min(a, b), vf_min(c, d)), high = vf_min(vf_max(a, b), vf_max(c, d));
    return vf_max(vf_min(low, high), vf_min(vf_max(low, high), own));
}

void ISA(gr_filter_median)(const void *context, int first, int end)
{
    const gr_filter f = *(const gr_filter *)context;
    float *columns = gr_plane_row(&f.scratch, first);
    for (int y = first; y < end; y++) {
        const float *in = gr_plane_row(&f.in, y);
        float *out = gr_plane_row(&f.out, y);
        for (int x = -2; x < f.in.width + 2; x += LANES)
            vf_store(columns + x, median_of_five(in + x, f.in.stride));
        for (int x = 0; x < f.in.width; x += LANES)
            vf_store(out + x, median_of_five(columns + x, 1));
    }
    gr_plane_pad(&f.out, first, end);
}

INLINE vf tie(vf step)
{
    step *= 1 / EDGE;
    return LEAST_TIE + (1 - LEAST_TIE) / (1 + step * step);
}

/* The texture is a high pass that no edge can dominate, so changes of light hardly touch it. */
void ISA(gr_level_describe)(const void *context, int first, int end)
{
    const gr_level level = *(const gr_level *)context;
    const ptrdiff_t down = level.grey.stride;
    const ptrdiff_t around[] = {2, 2 * down, down + 1, down - 1};
    for (int y = first; y < end; y++) {
        const float *grey = gr_plane_row(&level.grey, y);
        for (int x = 0; x < level.grey.width; x += LANES) {
            vf own = vf_load(grey + x), sum = {0};
            UNROLL
            for (size_t i = 0; i < GR_COUNT(around); i++)
                sum += vf_limit(own - vf_load(grey + x + around[i]), vf_splat(TEXTURE_LIMIT)) +
                       vf_limit(own - vf_load(grey + x - around[i]), vf_splat(TEXTURE_LIMIT));
            vf_store(gr_plane_row(&level.texture, y) + x, sum * 0.125f + own * SHADING);
            vf_store(gr_plane_row(&level.across, y) + x, tie(vf_load(grey + x + 1) - own));
            vf_store(gr_plane_row(&level.down, y) + x, tie(vf_load(grey + x + down) - own));
        }
    }
    gr_plane_pad(&level.texture, first, end);
}
