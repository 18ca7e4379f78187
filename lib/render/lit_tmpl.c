/* The shader for coloured and textured surfaces. */
#include "raster.h"
#include "shading.h"

/* In 65536ths. */
INLINE vu fixed_fraction(vf value)
{
    return (vu) __builtin_convertvector(vf_fraction(value) * 65536, vi) & 0xffff;
}

INLINE vf3 texture_color(const gr_image *textures, const vf *in)
{
    vi numbers = __builtin_convertvector(in[LIT_TEXTURE] + 0.5f, vi);
    if (!vi_any(numbers > 0))
        return vf3_splat(gr_v3(1, 1, 1));
    vu u = fixed_fraction(in[LIT_U]), v = fixed_fraction(in[LIT_V]);
    vi texels = {0};
    UNROLL
    for (int i = 0; i < LANES; i++) {
        const gr_image *texture = &textures[GR_MAX(numbers[i] - 1, 0)];
        const uint8_t *texel = gr_image_at(texture, (int)(u[i] * (uint32_t)texture->width >> 16),
                                           (int)(v[i] * (uint32_t)texture->height >> 16));
        texels[i] = texel[0] | texel[1] << 8 | texel[2] << 16;
    }
    return vf3_scale(unpack_bytes(texels | (numbers <= 0)), vf_splat(1.0f / 255));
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
    vf3 color = vf3_mul(vf3_from(in + LIT_COLOR), texture_color(context->textures, in));
    vf gloss = in[LIT_GLOSS];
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
