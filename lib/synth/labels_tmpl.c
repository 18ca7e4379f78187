/* Which of the hand and the object each pixel shows. */
#include "base/vec.h"
#include "layers.h"

/* Alpha is 128 or more. */
static int covers(uint32_t pixel)
{
    return (int)(pixel >> 31);
}

int ISA(gr_label_pixels)(uint8_t *restrict hand, uint8_t *restrict mask, const gr_frame *hand_frame,
                         const gr_frame *object_frame, int32_t skin_triangles)
{
    const uint32_t *hand_pixels = (const uint32_t *)hand_frame->color.pixels;
    const uint32_t *object_pixels = (const uint32_t *)object_frame->color.pixels;
    const int32_t *triangles = (const int32_t *)hand_frame->triangles;
    const float *hand_depth = hand_frame->depth.values, *object_depth = object_frame->depth.values;
    size_t area = gr_image_area(&hand_frame->color);
    int overlap = 0;
    for (size_t i = 0; i < area; i++) {
        int is_hand = covers(hand_pixels[i]) & (triangles[i] < skin_triangles);
        int is_object = covers(object_pixels[i]);
        int hand_shows = is_hand & ((is_object ^ 1) | (hand_depth[i] < object_depth[i]));
        hand[i] = (uint8_t)-is_hand;
        mask[i] = (uint8_t)(hand_shows * GR_HAND + (is_object & ~hand_shows) * GR_OBJECT);
        overlap += is_hand & is_object;
    }
    return overlap;
}
