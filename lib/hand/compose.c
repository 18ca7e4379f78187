/* The composite is the object over the frame, less the matte of the hand in front of it.
 *
 * Only pixels well inside the object say who is in front, and the rim takes its answer from them.
 * Outside the object a mask says "hand" whether the hand is before or behind, and a prediction
 * misses the outline by a pixel; blurring those in would eat the object's edge or leave a hairline
 * of it across the fingers. */
#include <grabar/compose.h>
#include <grabar/sample.h>

#include "compose_kernels.h"

#include <math.h>
#include <string.h>

enum { MARGIN = 2 }; /* room for a silhouette's smoothed edge */

static const gr_color SILHOUETTE_COLOR = {36, 116, 220, 255};
static const float SILHOUETTE_SIGMA = 0.6F;

gr_compose_style gr_compose_defaults(void)
{
    return (gr_compose_style){.softness = -1, .opacity = 0.5F};
}

static int expect_map(const gr_map *map, const char *name, const gr_image *frame, gr_error *err)
{
    const gr_image *shape = map ? &(gr_image){map->width, map->height, 1, NULL} : NULL;
    return gr_image_expect(shape, name, frame->width, frame->height, 1, err);
}

static const gr_image *front_layer(const gr_compose_layers *in, gr_compose_method method)
{
    if (method != GR_COMPOSE_OCCLUSION)
        return in->hand;
    return in->probability ? in->probability : in->occlusion;
}

static int check_layers(const gr_image *out, const gr_compose_layers *in, gr_compose_method method,
                        gr_error *err)
{
    int width = out->width, height = out->height;
    if (gr_image_expect(out, "composite", width, height, 3, err) < 0 ||
        gr_image_expect(in->frame, "image", width, height, 3, err) < 0 ||
        gr_image_expect(in->object, "object", width, height, 4, err) < 0)
        return -1;
    if (method == GR_COMPOSE_OVER)
        return 0;
    if (method == GR_COMPOSE_DEPTH)
        return expect_map(in->depth, "depth", out, err) < 0
                   ? -1
                   : expect_map(in->object_depth, "object-depth", out, err);
    return gr_image_expect(front_layer(in, method),
                           method == GR_COMPOSE_OCCLUSION ? "occlusion" : "hand", width, height, 1,
                           err);
}

static bool is_clear(const uint8_t *rgba, size_t count)
{
    uint32_t any = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t pixel;
        memcpy(&pixel, rgba + 4 * i, sizeof pixel);
        any |= pixel;
    }
    gr_color merged;
    memcpy(&merged, &any, sizeof merged);
    return merged.a == 0;
}

/* The rectangle round everything visible, with no width if there is nothing. */
static gr_rect find_object(const gr_image *object)
{
    int left = object->width, right = 0, top = object->height, bottom = 0;
    for (int y = 0; y < object->height; y++) {
        if (is_clear(gr_image_at(object, 0, y), (size_t)object->width))
            continue;
        top = GR_MIN(top, y);
        bottom = y + 1;
        while (!is_clear(gr_image_at(object, 0, y), (size_t)left))
            left = GR_MAX(left - 16, 0);
        while (!is_clear(gr_image_at(object, right, y), (size_t)(object->width - right)))
            right = GR_MIN(right + 16, object->width);
    }
    if (!bottom)
        return (gr_rect){0};
    left = GR_MAX(left - MARGIN, 0);
    top = GR_MAX(top - MARGIN, 0);
    return (gr_rect){left, top, GR_MIN(right + MARGIN, object->width) - left,
                     GR_MIN(bottom + MARGIN, object->height) - top};
}

/* Whether every pixel is either clear or solid white. */
static bool is_silhouette(const gr_image *object, gr_rect box)
{
    for (int y = box.y; y < box.y + box.height; y++) {
        const uint8_t *p = gr_image_at(object, box.x, y);
        for (int x = 0; x < box.width; x++, p += 4)
            if (p[3] && (p[0] & p[1] & p[2] & p[3]) != 255)
                return false;
    }
    return true;
}

static void read_alpha(gr_image *alpha, const gr_image *object, gr_rect box)
{
    for (int y = 0; y < box.height; y++)
        gr_image_channel(&(gr_image){box.width, 1, 1, gr_image_at(alpha, 0, y)},
                         &(gr_image){box.width, 1, 4, gr_image_at(object, box.x, box.y + y)}, 3);
}

/* Odds of three to one are as good as certain, and must not leave a ghost of the loser. */
static void saturate(uint8_t *probabilities, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int16_t stretched = (int16_t)(2 * probabilities[i] - 127);
        probabilities[i] = (uint8_t)GR_CLAMP(stretched, 0, 255);
    }
}

static void read_front(gr_image *front, const gr_compose_layers *in, gr_compose_method method,
                       gr_rect box)
{
    for (int y = 0; y < box.height; y++) {
        uint8_t *row = gr_image_at(front, 0, y);
        size_t at = (size_t)(box.y + y) * (size_t)in->frame->width + (size_t)box.x;
        if (method != GR_COMPOSE_DEPTH) {
            memcpy(row, front_layer(in, method)->pixels + at, (size_t)box.width);
            continue;
        }
        const float *scene = in->depth->values + at, *object = in->object_depth->values + at;
        for (int x = 0; x < box.width; x++)
            row[x] = scene[x] > 0 && scene[x] < object[x] ? 255 : 0;
    }
    if (method == GR_COMPOSE_OCCLUSION && in->probability)
        saturate(front->pixels, gr_image_area(front));
    else if (method == GR_COMPOSE_OCCLUSION)
        gr_image_threshold(front, front, GR_HAND);
}

static void keep_trusted(uint8_t *restrict votes, const uint8_t *front, const uint8_t *weights,
                         size_t count)
{
    for (size_t i = 0; i < count; i++)
        votes[i] = front[i] & weights[i];
}

static int cut_out_hand(gr_matte *m, const gr_compose_layers *in, const gr_compose_style *style,
                        gr_rect box, gr_error *err)
{
    if (gr_image_new(&m->front, box.width, box.height, 1, err) < 0 ||
        gr_image_new(&m->votes, box.width, box.height, 1, err) < 0)
        return -1;
    float sigma = style->softness;
    if (sigma < 0)
        sigma = fmaxf(0.8F, sqrtf((float)gr_image_area(in->frame)) / 640);
    int rim = (int)fmaxf(1, roundf(sigma / 2));
    read_front(&m->front, in, style->method, box);
    if (gr_mask_erode(&m->weights, 2 * rim + 1, err) < 0)
        return -1;
    keep_trusted(m->votes.pixels, m->front.pixels, m->weights.pixels, gr_image_area(&m->votes));
    if (gr_image_blur(&m->votes, sigma, err) < 0 || gr_image_blur(&m->weights, sigma, err) < 0)
        return -1;
    float strength = style->method == GR_COMPOSE_TRANSPARENT ? 1 - style->opacity : 1;
    GR_BEST(gr_cut_matte)(m, strength);
    return 0;
}

static const gr_color *flat_color(const gr_compose_style *style, bool silhouette)
{
    return style->color.a ? &style->color : silhouette ? &SILHOUETTE_COLOR : NULL;
}

static int blend_box(gr_image *out, gr_matte *m, const gr_compose_layers *in,
                     const gr_compose_style *style, gr_rect box, gr_error *err)
{
    if (gr_image_new(&m->alpha, box.width, box.height, 1, err) < 0 ||
        gr_image_new(&m->weights, box.width, box.height, 1, err) < 0)
        return -1;
    read_alpha(&m->alpha, in->object, box);
    gr_image_threshold(&m->weights, &m->alpha, 128);
    bool silhouette = is_silhouette(in->object, box);
    if (silhouette && style->softness != 0 && gr_image_blur(&m->alpha, SILHOUETTE_SIGMA, err) < 0)
        return -1;
    if (style->method != GR_COMPOSE_OVER && cut_out_hand(m, in, style, box, err) < 0)
        return -1;
    const gr_color *flat = flat_color(style, silhouette);
    gr_isa isa = gr_isa_best();
    for (int y = 0; y < box.height; y++)
        GR_FOR_ISA(gr_blend_row, isa)
    (gr_image_at(out, box.x, box.y + y), gr_image_at(in->object, box.x, box.y + y), flat,
     gr_image_at(&m->alpha, 0, y), (size_t)box.width);
    return 0;
}

int gr_compose(gr_image *out, const gr_compose_layers *layers, const gr_compose_style *style,
               gr_error *err)
{
    if (check_layers(out, layers, style->method, err) < 0)
        return -1;
    if (out->pixels != layers->frame->pixels)
        memcpy(out->pixels, layers->frame->pixels, gr_image_bytes(out));
    gr_rect box = find_object(layers->object);
    gr_matte matte = {0};
    int rc = box.width ? blend_box(out, &matte, layers, style, box, err) : 0;
    gr_image_free(&matte.alpha);
    gr_image_free(&matte.front);
    gr_image_free(&matte.weights);
    gr_image_free(&matte.votes);
    return rc;
}

int gr_paint_object(gr_image *out, const gr_image *object, const gr_compose_style *style,
                    gr_error *err)
{
    gr_rect box = find_object(object);
    const gr_color *flat = box.width ? flat_color(style, is_silhouette(object, box)) : NULL;
    if (!flat)
        return 0;
    if (gr_image_copy(out, object, err) < 0)
        return -1;
    for (size_t i = 0, area = gr_image_area(out); i < area; i++)
        memcpy(out->pixels + 4 * i, flat, 3);
    return 1;
}
