#include "loss.h"

#include <math.h>
#include <string.h>

#define BETA 0.2f /* Eq. 3 */
#define TAU 0.8f
#define GAMMA 100.0f /* Eq. 4 */
#define SHORTEST_EDGE 0.5f
#define DICE_FLOOR \
    0.001 /* of the pixels, added above and below, so that empty against empty is 1 */

static float class_of(int truth)
{
    int seen = truth / GR_HAND_SEEN & 1, in_object = truth / GR_IN_OBJECT & 1;
    return (float)(seen * GR_HAND + (in_object & ~seen) * GR_OBJECT);
}

static void fill_classes(float *restrict labels, const uint8_t *restrict truth, size_t pixels)
{
    for (size_t i = 0; i < pixels; i++)
        labels[i] = class_of(truth[i]);
}

static bool overlaps(int truth)
{
    return (truth & (GR_IN_HAND | GR_IN_OBJECT)) == (GR_IN_HAND | GR_IN_OBJECT);
}

double gr_hand_loss(gr_loss_input in, const float *logits, float *gradient)
{
    size_t pixels = gr_image_area(in.truth);
    const uint8_t *restrict truth = in.truth->pixels;
    float *labels = in.spare, *weights = labels + pixels, each = in.scale / (float)pixels;
    for (size_t i = 0; i < pixels; i++) {
        labels[i] = (float)(truth[i] & GR_IN_HAND);
        weights[i] = each;
    }
    return in.kernels->cross_entropy(gradient, logits, labels, weights, pixels, 2);
}

/* The cross-entropy of an output smaller than the tuple, against its classes or its parts. */
static double coarse_loss(gr_loss_input in, gr_shape shape, bool parts, const float *logits,
                          float *gradient)
{
    size_t pixels = (size_t)shape.width * shape.height, i = 0;
    float *labels = in.spare, *weights = labels + pixels, each = in.scale / (float)pixels;
    for (int y = 0; y < shape.height; y++) {
        const uint8_t *row =
            gr_image_at(in.truth, 0, (2 * y + 1) * in.truth->height / (2 * shape.height));
        for (int x = 0; x < shape.width; x++, i++) {
            int truth = row[(2 * x + 1) * in.truth->width / (2 * shape.width)],
                part = truth / GR_PART_UNIT;
            labels[i] = parts ? (float)(part - 1) : class_of(truth);
            weights[i] =
                each * (parts ? (float)(part > 0) : 1 + (float)overlaps(truth) * in.overlap);
        }
    }
    return in.kernels->cross_entropy(gradient, logits, labels, weights, pixels, shape.channels);
}

double gr_deep_loss(gr_loss_input in, gr_shape shape, const float *logits, float *gradient)
{
    return coarse_loss(in, shape, false, logits, gradient);
}

double gr_parts_loss(gr_loss_input in, gr_shape shape, const float *logits, float *gradient)
{
    return coarse_loss(in, shape, true, logits, gradient);
}

double gr_focus_loss(gr_loss_input in, float progress, float alpha, const float *logits,
                     float *gradient)
{
    size_t pixels = gr_image_area(in.truth);
    const uint8_t *restrict truth = in.truth->pixels;
    float focus = powf(progress, TAU), each = in.scale / (float)pixels,
          *weights = in.spare + pixels;
    float inside = each * (1 + focus * (alpha - BETA)) * (1 + in.overlap),
          outside = each * (1 - focus * BETA);
    fill_classes(in.spare, truth, pixels);
    for (size_t i = 0; i < pixels; i++)
        weights[i] = overlaps(truth[i]) ? inside : outside;
    return in.kernels->cross_entropy(gradient, logits, in.spare, weights, pixels, 3);
}

/* Of the second of two planes of logits against the truth's bit `wanted`, in the pixels that have
 * all the bits of `region`. */
static double dice_loss(gr_loss_input in, int region, int wanted, const float *logits,
                        float *gradient)
{
    size_t pixels = gr_image_area(in.truth);
    const uint8_t *restrict truth = in.truth->pixels;
    float *restrict shares = in.spare + pixels;
    double sizes = DICE_FLOOR * (double)pixels, shared = sizes;
    in.kernels->softmax(in.spare, logits, pixels, 2, 1);
    for (size_t i = 0; i < pixels; i++)
        if ((truth[i] & region) == region) {
            sizes += shares[i] + (truth[i] & wanted ? 1.0 : 0);
            shared += truth[i] & wanted ? 2 * shares[i] : 0;
        }
    float if_false = (float)(in.scale * shared / (sizes * sizes)),
          if_true = if_false - (float)(in.scale * 2 / sizes);
    for (size_t i = 0; i < pixels; i++) {
        float slope =
            GR_MAX(shares[i] * (1 - shares[i]), 1e-9f) * (truth[i] & wanted ? if_true : if_false);
        slope = (truth[i] & region) == region ? slope : 0;
        gradient[i] -= slope;
        gradient[pixels + i] += slope;
    }
    return in.scale * (1 - shared / sizes);
}

double gr_hand_dice_loss(gr_loss_input in, const float *logits, float *gradient)
{
    return dice_loss(in, 0, GR_IN_HAND, logits, gradient);
}

double gr_overlap_dice_loss(gr_loss_input in, const float *logits, float *gradient)
{
    size_t skipped = GR_OBJECT * gr_image_area(in.truth);
    return dice_loss(in, GR_IN_HAND | GR_IN_OBJECT, GR_HAND_SEEN, logits + skipped,
                     gradient + skipped);
}

typedef struct {
    float x, y;
} vector;

static vector sobel(const float *at, ptrdiff_t width)
{
    const float *above = at - width, *below = at + width;
    return (vector){above[1] - above[-1] + 2 * (at[1] - at[-1]) + below[1] - below[-1],
                    below[-1] - above[-1] + 2 * (below[0] - above[0]) + below[1] - above[1]};
}

static void sobel_backward(float *at, ptrdiff_t width, vector gradient)
{
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            at[y * width + x] +=
                gradient.x * (float)(x * (y ? 1 : 2)) + gradient.y * (float)(y * (x ? 1 : 2));
}

/* atan2 gives the same angle as the paper's arccos, without its infinite slope at the ends. */
static float turn_edge(const float *truth, const float *soft, float *soft_gradient, ptrdiff_t width,
                       float weight)
{
    vector wanted = sobel(truth, width);
    if (wanted.x == 0 && wanted.y == 0)
        return 0;
    vector edge = sobel(soft, width);
    float length2 = edge.x * edge.x + edge.y * edge.y;
    if (length2 < SHORTEST_EDGE * SHORTEST_EDGE)
        return 0;
    float angle =
        atan2f(wanted.x * edge.y - wanted.y * edge.x, wanted.x * edge.x + wanted.y * edge.y);
    float pull = weight * 2 * angle / length2;
    sobel_backward(soft_gradient, width, (vector){-edge.y * pull, edge.x * pull});
    return weight * angle * angle;
}

/* Whether the truth is the same in the eight pixels from here on, and all around them. */
static bool is_flat(const uint8_t *truth, ptrdiff_t width)
{
    uint64_t first, other, differences = 0;
    memcpy(&first, truth, sizeof first);
    for (int i = 0; i < 9; i++) {
        memcpy(&other, truth + (i / 3 - 1) * width + i % 3 - 1, sizeof other);
        differences |= other ^ first;
    }
    return !differences;
}

double gr_smoothness_loss(gr_loss_input in, const float *logits, float *gradient)
{
    ptrdiff_t width = in.truth->width, pixels = width * in.truth->height;
    float *labels = in.spare, *soft = labels + pixels, *soft_gradient = soft + pixels,
          *shares = soft_gradient + pixels;
    double loss = 0;
    fill_classes(labels, in.truth->pixels, pixels);
    in.kernels->softmax(shares, logits, pixels, 3, GAMMA);
    in.kernels->mix(soft, shares + pixels, GR_OBJECT, shares + 2 * pixels, GR_HAND, pixels);
    memset(soft_gradient, 0, pixels * sizeof *soft_gradient);
    for (ptrdiff_t row = width; row < pixels - width; row += width)
        for (ptrdiff_t first = row + 1, end = row + width - 1; first < end; first += 8)
            if (first + 8 > end || !is_flat(in.truth->pixels + first, width))
                for (ptrdiff_t i = first; i < GR_MIN(first + 8, end); i++)
                    loss += turn_edge(labels + i, soft + i, soft_gradient + i, width,
                                      in.scale / (float)pixels);
    for (ptrdiff_t i = 0; i < pixels; i++)
        for (int k = 0; soft_gradient[i] != 0 && k < 3; k++)
            gradient[k * pixels + i] +=
                soft_gradient[i] * GAMMA * shares[k * pixels + i] * ((float)k - soft[i]);
    return loss;
}
