/* The measures of one sample. */
#include "score_counts.h"

#include <math.h>

static double iou(gr_agreement a)
{
    int64_t either = a.truth + a.predicted - a.both;
    return either ? (double)a.both / (double)either : 1;
}

static double dice(gr_agreement a)
{
    int64_t sum = a.truth + a.predicted;
    return sum ? 2 * (double)a.both / (double)sum : 1;
}

static int check_layers(const gr_score_layers *in, gr_error *err)
{
    const gr_image *pictures[] = {in->object, in->hand, in->mask, in->pred_hand, in->pred};
    const char *names[] = {"object", "hand", "mask", "pred-hand", "pred"};
    const gr_image *first = NULL;
    for (size_t i = 0; i < GR_COUNT(names); i++) {
        if (!pictures[i])
            continue;
        first = first ? first : pictures[i];
        if (gr_image_expect(pictures[i], names[i], first->width, first->height, i ? 1 : 4, err) < 0)
            return -1;
    }
    return 0;
}

static void score_overlap(gr_score *out, const gr_score_layers *in, gr_isa isa)
{
    uint8_t overlap[8192];
    gr_agreement sum = {0};
    const uint8_t *truth = in->mask->pixels, *predicted = in->pred ? in->pred->pixels : truth;
    out->overlap = 0;
    for (size_t at = 0, area = gr_image_area(in->hand); at < area; at += sizeof overlap) {
        size_t size = GR_MIN(sizeof overlap, area - at);
        out->overlap += GR_FOR_ISA(gr_find_overlap, isa)(overlap, in->hand->pixels + at,
                                                         in->object->pixels + 4 * at, size);
        gr_agreement some =
            GR_FOR_ISA(gr_count_agreement, isa)(truth + at, predicted + at, overlap, size, GR_HAND);
        sum.truth += some.truth;
        sum.predicted += some.predicted;
        sum.both += some.both;
    }
    if (!out->overlap)
        return;
    out->values[GR_HAND_IN_FRONT] = dice((gr_agreement){sum.truth, out->overlap, sum.truth});
    if (in->pred)
        out->values[GR_ODSC] = dice(sum);
}

static double iou_of(const gr_image *truth, const gr_image *predicted, int value, gr_isa isa)
{
    if (!truth || !predicted)
        return NAN;
    return iou(GR_FOR_ISA(gr_count_agreement, isa)(truth->pixels, predicted->pixels, NULL,
                                                   gr_image_area(truth), (uint8_t)value));
}

int gr_score_sample(gr_score *out, const gr_score_layers *layers, gr_error *err)
{
    if (check_layers(layers, err) < 0)
        return -1;
    gr_isa isa = gr_isa_best();
    *out = (gr_score){.values = {[GR_ODSC] = NAN, [GR_HAND_IN_FRONT] = NAN}, .overlap = -1};
    if (layers->object && layers->hand && layers->mask)
        score_overlap(out, layers, isa);
    out->values[GR_HAND_IOU] = iou_of(layers->hand, layers->pred_hand, 255, isa);
    for (int value = GR_BACKGROUND; value <= GR_HAND; value++)
        out->values[GR_CLASS_IOU + value] = iou_of(layers->mask, layers->pred, value, isa);
    return 0;
}
