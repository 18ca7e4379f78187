/* Counting the pixels behind the measures. */
#include "score_counts.h"

#include "base/vec.h"

/* A comparison gives -1, so subtracting it counts; a lane is emptied before it can overflow. */
typedef uint8_t bytes __attribute__((vector_size(4 * LANES), aligned(1)));
enum { STEP = sizeof(bytes), BATCH = 255 * STEP };

INLINE int64_t total(bytes lanes)
{
    uint32_t sum = 0;
    for (int i = 0; i < STEP; i++)
        sum += lanes[i];
    return sum;
}

gr_agreement ISA(gr_count_agreement)(const uint8_t *truth, const uint8_t *predicted,
                                     const uint8_t *within, size_t size, uint8_t value)
{
    gr_agreement count = {0};
    size_t i = 0;
    while (size - i >= STEP) {
        bytes trues = {0}, predictions = {0}, boths = {0};
        for (size_t end = GR_MIN(i + BATCH, size); i + STEP <= end; i += STEP) {
            bytes counted = within ? *(const bytes *)(within + i) : ~(bytes){0};
            bytes t = counted & (bytes)(*(const bytes *)(truth + i) == value);
            bytes p = counted & (bytes)(*(const bytes *)(predicted + i) == value);
            trues -= t;
            predictions -= p;
            boths -= t & p;
        }
        count.truth += total(trues);
        count.predicted += total(predictions);
        count.both += total(boths);
    }
    for (; i < size; i++) {
        if (within && !within[i])
            continue;
        count.truth += truth[i] == value;
        count.predicted += predicted[i] == value;
        count.both += truth[i] == value && predicted[i] == value;
    }
    return count;
}

int64_t ISA(gr_find_overlap)(uint8_t *restrict out, const uint8_t *hand, const uint8_t *object,
                             size_t size)
{
    uint32_t count = 0;
    for (size_t i = 0; i < size; i++) {
        out[i] = (hand[i] & object[4 * i + 3] & 128) ? 255 : 0;
        count += out[i] & 1;
    }
    return count;
}
