/* The shader for coloured and textured surfaces. */
#include "raster.h"
#include "shading.h"

/* The two texels round a coordinate, which repeats, and the 256ths that go to the second. */
typedef struct {
    vi first, second;
    vu share;
} texel_pair;

INLINE texel_pair texels_round(vf coordinate, vi count)
{
    vf place = vf_saturate(vf_fraction(coordinate)) * __builtin_convertvector(count, vf);
    vi fixed = __builtin_convertvector(place * 256 + 128, vi);
    fixed &= (vu)fixed <= (vu)(count << 8) + 128; /* not a number */
    vi second = fixed >> 8;
    return (texel_pair){second - 1 + (count & (second == 0)), second & (second != count),
                        (vu)fixed & 255};
}

INLINE uint32_t texel_at(const uint8_t *texel)
{
    uint16_t red_green;
    __builtin_memcpy(&red_green, texel, sizeof red_green);
    return red_green | (uint32_t)texel[2] << 16;
}

INLINE vu mix_texels(vu a, vu b, vu share)
{
    vu red_blue = (a & 0xff00ff) * (256 - share) + (b & 0xff00ff) * share + 0x800080;
    vu green = (a & 0xff00) * (256 - share) + (b & 0xff00) * share + 0x8000;
    return (red_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

INLINE vf3 texture_color(const lit_context *context, const vf *in)
{
    vi numbers = __builtin_convertvector(in[LIT_TEXTURE] + 0.5f, vi);
    if (!vi_any(numbers > 0))
        return vf3_splat(gr_v3(1, 1, 1));
    /* On a sliver, rounding can carry a number past those of its corners. */
    numbers &= (vu)numbers <= (uint32_t)context->last_texture;
    const gr_image white = {1, 1, 3, (uint8_t[]){255, 255, 255}};
    const uint8_t *pixels[LANES];
    int32_t sides[2][LANES];
    for (int i = 0; i < LANES; i++) {
        const gr_image *texture = numbers[i] ? &context->textures[numbers[i] - 1] : &white;
        texture = texture->pixels ? texture : &white;
        pixels[i] = texture->pixels;
        sides[0][i] = texture->width;
        sides[1][i] = texture->height;
    }
    vi width, height;
    __builtin_memcpy(&width, sides[0], sizeof width);
    __builtin_memcpy(&height, sides[1], sizeof height);
    texel_pair x = texels_round(in[LIT_U], width), y = texels_round(in[LIT_V], height);
    vi above = y.first * width, below = y.second * width;
    const vu places[] = {(vu)(above + x.first) * 3, (vu)(above + x.second) * 3,
                         (vu)(below + x.first) * 3, (vu)(below + x.second) * 3};
    vu texels[4];
    for (int i = 0; i < LANES; i++) {
        UNROLL
        for (int k = 0; k < 4; k++)
            texels[k][i] = texel_at(pixels[i] + places[k][i]);
    }
    vu mixed = mix_texels(mix_texels(texels[0], texels[1], x.share),
                          mix_texels(texels[2], texels[3], x.share), y.share);
    return vf3_scale(unpack_bytes((vi)mixed), vf_splat(1.0f / 255));
}

INLINE vf3 shade(const lit_context *context, const gr_varyings *fragments)
{
    vf in[GR_VARYINGS];
    load_records(in, GR_VARYINGS, fragments, sizeof *fragments);
    const gr_lighting *lighting = context->lighting;
    vf3 ray = {in[LIT_RAY], in[LIT_RAY + 1], {0}};
    ray.z = vf_sqrt(vf_positive(1 - vf3_dot(ray, ray)));
    /* An open mesh shows its back, which is lit like its front. */
    vf3 normal = vf3_unit(vf3_from(in + LIT_NORMAL));
    normal = vf3_scale(normal, vf_select(vf3_dot(normal, ray) > 0.2f, vf_splat(-1), vf_splat(1)));
    vf key = vf_positive(vf3_dot(normal, vf3_splat(lighting->key_direction)));
    vf fill = vf_positive(vf3_dot(normal, vf3_splat(lighting->fill_direction)));
    vf3 light = vf3_along(ambient_light(lighting, normal), vf3_splat(lighting->key), key);
    light = vf3_along(light, vf3_splat(lighting->fill), fill);
    vf3 color = vf3_mul(vf3_from(in + LIT_COLOR), texture_color(context, in));
    vf gloss = vf_positive(in[LIT_GLOSS]);
    light = vf3_mix(light, vf3_splat(gr_v3(1, 1, 1)), gloss - in[LIT_GLOSS]);
    vf shine = highlight(normal, ray, lighting->key_direction, 6 + 40 * gloss) * gloss;
    return vf3_along(vf3_mul(vf3_mul(color, color), light), vf3_splat(lighting->key),
                     shine * vf_saturate(4 * key));
}

void ISA(gr_shade_lit)(const void *context, const gr_varyings *fragments, int count,
                       uint32_t *colors)
{
    for (int i = 0; i < count; i += LANES)
        store_colors(colors + i, shade(context, fragments + i));
}
