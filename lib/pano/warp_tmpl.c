#include "warp.h"

#include "base/vec_math.h"
#include "image/bytes.h"

#define ABSENT 1e9f

INLINE vf with_gain(vf value, float gain)
{
    if (gain <= 1)
        return value * gain;
    vf power = value * value * (1.0f / (255 * 255));
    power *= power;
    return value * gain / vf_sqrt(vf_sqrt(vf_sqrt(1 + gr_gain_shoulder(gain) * power * power)));
}

INLINE void sample(gr_strip *out, int at, const gr_print *print, vf x, vf y)
{
    const gr_image *picture = &print->picture;
    x = vf_within(x - 0.5f, 0, (float)picture->width - 1);
    y = vf_within(y - 0.5f, 0, (float)picture->height - 1);
    vi column = vf_truncate(x), row = vf_truncate(y), upper = (row * picture->width + column) * 3;
    vi lower = upper + ((row < picture->height - 1) & (picture->width * 3));
    vf right = x - vi_to_float(column), down = y - vi_to_float(row);
    const vu words[] = {vu_gather(picture->pixels, upper), vu_gather(picture->pixels + 3, upper),
                        vu_gather(picture->pixels, lower), vu_gather(picture->pixels + 3, lower)};
    UNROLL
    for (int c = 0; c < 3; c++) {
        vf v[4];
        UNROLL
        for (int i = 0; i < 4; i++)
            v[i] = vi_to_float((vi)(words[i] >> 8 * c & 255));
        vf top = v[0] + (v[1] - v[0]) * right, bottom = v[2] + (v[3] - v[2]) * right;
        vf_store(out->color[c] + at, with_gain(top + (bottom - top) * down, print->gain[c]));
    }
}

static bool warp(gr_strip *out, const gr_print *print, const gr_rays *rays, bool extend)
{
    const float *m = print->from_ray, down = rays->down;
    float width = (float)print->picture.width, height = (float)print->picture.height;
    bool any = false;
    for (int i = 0; i < rays->count; i += LANES) {
        vf across = vf_load(rays->across + i), ahead = vf_load(rays->ahead + i);
        vf z = across * m[6] + ahead * m[8] + down * m[7], inverse = 1 / vf_max(z, vf_splat(1e-9f));
        vf x = (across * m[0] + ahead * m[2] + down * m[1]) * inverse;
        vf y = (across * m[3] + ahead * m[5] + down * m[4]) * inverse;
        vf inset_x = vf_min(x, width - x), inset_y = vf_min(y, height - y);
        vi inside = (z > 0) & (inset_x >= 0) & (inset_y >= 0);
        vf weight = inset_x * inset_y * (4 / (width * height)) + 1e-7f;
        vf_store(out->weight + i, vf_select(inside, weight, vf_splat(0)));
        any |= vi_any(inside);
        if (print->picture.pixels && (extend || vi_any(inside)))
            sample(out, i, print, x, y);
        else
            for (int c = 0; c < 3; c++)
                vf_store(out->color[c] + i, vf_splat(0));
    }
    return any;
}

static void add(gr_strip *sum, const gr_strip *strip, float opacity, int count)
{
    for (int i = 0; i < count; i += LANES) {
        vf weight = vf_load(strip->weight + i), kept = vf_splat(1);
        if (opacity > 0) {
            weight = vf_select(weight > 0, vf_splat(opacity), weight);
            kept -= weight;
        }
        vf_store(sum->weight + i, vf_load(sum->weight + i) * kept + weight);
        for (int c = 0; c < 3; c++)
            vf_store(sum->color[c] + i,
                     vf_load(sum->color[c] + i) * kept + vf_load(strip->color[c] + i) * weight);
    }
}

static void median(gr_strip *out, const gr_strip *strips, int strip_count, int count)
{
    for (int i = 0; i < count; i += LANES) {
        vf sorted[3][GR_MOST_IN_MEDIAN];
        vi present = {0};
        int filled = 0;
        for (const gr_strip *strip = strips; strip < strips + strip_count; strip++) {
            vi inside = vf_load(strip->weight + i) > 0;
            if (!vi_any(inside))
                continue;
            present -= inside;
            for (int c = 0; c < 3; c++) {
                vf value = vf_select(inside, vf_load(strip->color[c] + i), vf_splat(ABSENT));
                for (int k = 0; k < filled; k++) {
                    vf held = sorted[c][k];
                    sorted[c][k] = vf_min(held, value);
                    value = vf_max(held, value);
                }
                sorted[c][filled] = value;
            }
            filled++;
        }
        vi low = (present - 1) >> 1, high = present >> 1, any = present > 0;
        vf_store(out->weight + i, vi_to_float(-any));
        for (int c = 0; c < 3; c++) {
            vf sum = {0};
            for (int k = 0; k <= filled / 2 && k < filled; k++)
                sum -= vi_to_float(((low == k) + (high == k)) & any) * sorted[c][k];
            vf_store(out->color[c] + i, sum / 2);
        }
    }
}

static void store(uint8_t *out, int channels, const gr_strip *sum, int count)
{
    int32_t words[GR_STRIP];
    for (int i = 0; i < count; i += LANES) {
        vf weight = vf_load(sum->weight + i), inverse = 1 / vf_max(weight, vf_splat(1e-30f));
        vi word = (weight > 0) & ~0xffffff;
        for (int c = 0; c < 3; c++)
            word |= vf_truncate(vf_within(vf_load(sum->color[c] + i) * inverse + 0.5f, 0, 255))
                    << 8 * c;
        memcpy(words + i, &word, sizeof word);
    }
    if (channels == 4)
        memcpy(out, words, 4 * (size_t)count);
    for (int i = 0; channels == 3 && i < count; i++)
        memcpy(out + 3 * i, words + i, 3);
}

gr_warp_kernels ISA(gr_warp_kernels_of)(void)
{
    return (gr_warp_kernels){warp, add, median, store};
}
